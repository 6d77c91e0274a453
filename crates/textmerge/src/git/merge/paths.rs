//! Taking paths apart, and the order in which git meets folders.

use bstr::ByteSlice;

/// A path from the top of a tree, which itself has the empty path.
pub(super) type Path = Vec<u8>;

/// The folder that holds `path`.
pub(super) fn parent(path: &[u8]) -> &[u8] {
    &path[..path.rfind_byte(b'/').unwrap_or(0)]
}

/// The folders above `path`, nearest first and without the top.
pub(super) fn ancestors(path: &[u8]) -> impl Iterator<Item = &[u8]> {
    path.rfind_iter("/").map(|slash| &path[..slash])
}

pub(super) fn join(folder: &[u8], rest: &[u8]) -> Path {
    if folder.is_empty() { rest.to_vec() } else { [folder, rest].join(&b'/') }
}

/// `items` as they come out of a chained hash table keyed by the FNV-1 hash of their `path`.
///
/// Git keeps folders in such a table, and of two files that are equally like a deleted one, it
/// takes the one that it meets first. So this order decides which file gets the other side's edits.
pub(super) fn in_hash_order<T>(items: Vec<T>, path: impl Fn(&T) -> &[u8]) -> Vec<T> {
    let mut buckets = 64;
    // Within a bucket the newest comes first, and each growth of the table turns that round.
    let arrange = |table: &mut Vec<(usize, T)>, buckets: usize| {
        table.reverse();
        table.sort_by_key(|&(hash, _)| hash % buckets);
    };
    let mut table = Vec::new();
    for item in items {
        let hash = (path(&item).iter())
            .fold(0x811c_9dc5_u32, |hash, &byte| hash.wrapping_mul(0x0100_0193) ^ u32::from(byte));
        table.push((hash as usize, item));
        if table.len() > buckets * 4 / 5 {
            arrange(&mut table, buckets);
            buckets *= 4;
        }
    }
    arrange(&mut table, buckets);
    table.into_iter().map(|(_, item)| item).collect()
}
