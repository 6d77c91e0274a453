//! Changed-path Bloom filters, which say that a commit left a path as its first parent has it.

use smallvec::SmallVec;

/// The hashes of a path and of each folder above it, all of which a change adds to the filter.
#[derive(Clone, Debug)]
pub(crate) struct BloomKey {
    hashes: SmallVec<[(u32, u32); 4]>,
    is_ascii: bool,
}

impl BloomKey {
    pub(crate) fn new(path: &[u8]) -> Self {
        let ends = [path.len()].into_iter().chain(memchr::memrchr_iter(b'/', path));
        let hash = |end| (murmur3(0x293a_e76f, &path[..end]), murmur3(0x7e64_6e2c, &path[..end]));
        Self { hashes: ends.map(hash).collect(), is_ascii: path.is_ascii() }
    }
}

/// The filters of one commit-graph file: its `BIDX` and `BDAT` chunks.
pub(super) struct Filters<'a> {
    pub(super) ends: &'a [u8],
    pub(super) data: &'a [u8],
}

impl Filters<'_> {
    /// `Some` if the filter of the file's `nth` commit rules the path out. Whatever is absent,
    /// unknown or out of bounds rules nothing out.
    pub(super) fn rule_out(&self, nth: usize, key: &BloomKey) -> Option<()> {
        let word = |bytes: &[u8], nth: usize| {
            bytes.as_chunks::<4>().0.get(nth).map(|word| u32::from_be_bytes(*word))
        };
        let (version, probes) = (word(self.data, 0)?, word(self.data, 1)?);
        // Version 1 hashed bytes above 127 differently from one processor to the next.
        if !(version == 2 || version == 1 && key.is_ascii) || probes > 64 {
            return None;
        }
        let start = nth.checked_sub(1).map_or(Some(0), |before| word(self.ends, before))?;
        let filter = self.data.get(12..)?.get(start as usize..word(self.ends, nth)? as usize)?;
        let bits = u32::try_from(filter.len()).ok()?.checked_mul(8).filter(|&bits| bits > 0)?;
        let lacks = |&(first, step): &(u32, u32)| {
            (0..probes).any(|probe| {
                let bit = first.wrapping_add(probe.wrapping_mul(step)) % bits;
                filter[bit as usize / 8] >> (bit % 8) & 1 == 0
            })
        };
        // A filter of more than one byte was made for a change, so it cannot be blank.
        let is_sound = || filter.len() == 1 || filter.iter().any(|&byte| byte != 0);
        (key.hashes.iter().any(lacks) && is_sound()).then_some(())
    }
}

/// The 32-bit `MurmurHash3`.
fn murmur3(seed: u32, bytes: &[u8]) -> u32 {
    let scramble =
        |word: u32| word.wrapping_mul(0xcc9e_2d51).rotate_left(15).wrapping_mul(0x1b87_3593);
    let (words, tail) = bytes.as_chunks::<4>();
    let mut hash = words.iter().fold(seed, |hash, word| {
        let mixed = (hash ^ scramble(u32::from_le_bytes(*word))).rotate_left(13);
        mixed.wrapping_mul(5).wrapping_add(0xe654_6b64)
    });
    hash ^= scramble(tail.iter().rev().fold(0, |word, &byte| word << 8 | u32::from(byte)));
    hash ^= bytes.len() as u32;
    hash = (hash ^ hash >> 16).wrapping_mul(0x85eb_ca6b);
    hash = (hash ^ hash >> 13).wrapping_mul(0xc2b2_ae35);
    hash ^ hash >> 16
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn murmur3_gives_the_published_values() {
        assert_eq!(murmur3(1, b""), 0x514e_28b7);
        assert_eq!(murmur3(0, b"The quick brown fox jumps over the lazy dog"), 0x2e4f_f723);
    }

    #[test]
    fn only_a_sound_filter_rules_a_path_out() {
        let rules_out = |version: u8, end: u8, filter: &[u8], path: &str| {
            let data = [&[0, 0, 0, version, 0, 0, 0, 7, 0, 0, 0, 10], filter].concat();
            let filters = Filters { ends: &[0, 0, 0, end], data: &data };
            filters.rule_out(0, &BloomKey::new(path.as_bytes())).is_some()
        };
        assert!(rules_out(1, 1, &[0], "a"), "a commit that changed nothing");
        assert!(rules_out(2, 1, &[0], "ü"));
        assert!(!rules_out(1, 1, &[0], "ü"));
        assert!(!rules_out(2, 1, &[0xff], "a"), "a commit that changed too much");
        assert!(!rules_out(2, 0, &[], "a"), "no filter");
        assert!(!rules_out(2, 2, &[0], "a"), "past the chunk");
        assert!(!rules_out(2, 2, &[0, 0], "a"), "wiped");
        assert!(!rules_out(3, 1, &[0], "a"), "a later version");
    }
}
