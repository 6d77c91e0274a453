//! Trees: their entries, and finding a path in them.

use std::cmp::Ordering;
use std::ops::Range;

use foldhash::HashMap;
use gix::objs::Kind;

use super::reader::LastLookup;
use super::{Bytes, Reader};
use crate::git::{Error, ObjectId};

/// What a tree's entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    File,
    Executable,
    Link,
    Submodule,
    Tree,
}

impl Mode {
    /// Git's reading of any mode bits, old and odd ones too.
    pub(crate) fn from_bits(bits: u32) -> Self {
        match bits & 0o170_000 {
            0o100_000 if bits & 0o100 == 0 => Self::File,
            0o100_000 => Self::Executable,
            0o120_000 => Self::Link,
            0o040_000 => Self::Tree,
            _ => Self::Submodule,
        }
    }

    /// Whether it is a file, executable or not.
    pub(crate) fn is_regular(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }

    /// Whether it names a blob.
    pub(crate) fn is_blob(self) -> bool {
        self.is_regular() || self == Self::Link
    }
}

/// What a tree has under some name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub(crate) mode: Mode,
    pub(crate) id: ObjectId,
}

/// An entry as it is stored.
#[derive(Clone, Copy)]
pub(super) struct RawEntry<'a> {
    mode: &'a [u8],
    pub(super) name: &'a [u8],
    id: &'a [u8],
    /// How many bytes it takes.
    pub(super) len: usize,
}

impl RawEntry<'_> {
    fn mode(&self) -> Mode {
        Mode::from_bits(self.mode.iter().fold(0, |bits, digit| bits << 3 | u32::from(digit & 7)))
    }

    pub(super) fn entry(&self) -> Entry {
        Entry { mode: self.mode(), id: ObjectId(gix::ObjectId::from_bytes_or_panic(self.id)) }
    }

    /// The order of a tree's entries, in which a folder's name ends in a slash.
    pub(super) fn order(&self, other: &Self) -> Ordering {
        let shared = self.name.len().min(other.name.len());
        let next = |entry: &Self| match entry.name.get(shared) {
            Some(&byte) => byte,
            None if entry.mode() == Mode::Tree => b'/',
            None => 0,
        };
        self.name[..shared].cmp(&other.name[..shared]).then_with(|| next(self).cmp(&next(other)))
    }
}

/// A tree's bytes, and the name to blame if they are malformed.
#[derive(Clone)]
pub(super) struct Tree {
    pub(super) id: ObjectId,
    pub(super) data: Bytes,
}

impl Tree {
    /// Up to so many bytes, some eight entries, are read one by one in no more time than it takes to
    /// find an entry's start from behind.
    const NEAR: usize = 320;

    /// The entry that starts at byte `at`, or `None` at the end.
    #[inline]
    pub(super) fn entry_at(&self, at: usize) -> Result<Option<RawEntry<'_>>, Error> {
        let rest = &self.data[at..];
        if rest.is_empty() {
            return Ok(None);
        }
        let parse = || {
            let space = rest.iter().position(|&byte| byte == b' ')?;
            let len = self.entry_len(rest)?;
            let (head, id) = rest[..len].split_at(len - self.id.as_bytes().len());
            let name = head.get(space + 1..head.len() - 1)?;
            Some(RawEntry { mode: &rest[..space], name, id, len })
        };
        parse()
            .map(Some)
            .ok_or_else(|| Error::damaged(self.id, "an entry of the tree is malformed"))
    }

    /// How many bytes the entry at the start of `rest` takes.
    #[inline]
    fn entry_len(&self, rest: &[u8]) -> Option<usize> {
        Some(first_zero(rest)? + 1 + self.id.as_bytes().len()).filter(|&len| len <= rest.len())
    }

    /// The start of the entry that holds byte `target`, going on from the entry at `at`.
    #[inline]
    pub(super) fn skip_to(&self, mut at: usize, target: usize) -> usize {
        if target > at + Self::NEAR {
            at = self.sure_start(at..target).unwrap_or(at);
        }
        while let Some(len) = self.entry_len(&self.data[at..]).filter(|len| at + len <= target) {
            at += len;
        }
        at
    }

    /// The start of a late entry in `bytes`, or at their end, that those bytes prove on their own.
    ///
    /// A zero either ends a name, or is part of the hash that follows one. So a zero that comes more
    /// than a hash's length after the last one ends a name, and an entry starts after its hash.
    pub(super) fn sure_start(&self, bytes: Range<usize>) -> Option<usize> {
        let width = self.id.as_bytes().len();
        let last_zero = |end| memchr::memrchr(0, &self.data[bytes.start..][..end]);
        let mut zero = last_zero(bytes.len().checked_sub(width)?)?;
        while let Some(earlier) = last_zero(zero).filter(|earlier| zero - earlier <= width) {
            zero = earlier;
        }
        (zero >= width).then_some(bytes.start + zero + 1 + width)
    }

    fn table(&self) -> Result<HashMap<Box<[u8]>, Entry>, Error> {
        let (mut table, mut at) = (HashMap::default(), 0);
        while let Some(raw) = self.entry_at(at)? {
            table.entry(raw.name.into()).or_insert(raw.entry());
            at += raw.len;
        }
        Ok(table)
    }

    fn find(&self, name: &[u8]) -> Result<Option<Entry>, Error> {
        Ok(self.locate(name, Some(0))?.map(|(_, found)| found.entry()))
    }

    /// The entry called `name`, and where it starts. `first` is where the first entry starts. Where
    /// the bytes are only a part of a tree that is unknown, and an entry that is there may be missed.
    pub(super) fn locate(
        &self,
        name: &[u8],
        mut first: Option<usize>,
    ) -> Result<Option<(usize, RawEntry<'_>)>, Error> {
        // Searching bytes is faster than parsing them, and most lookups of a missing name end here.
        for hit in memchr::memmem::find_iter(&self.data, name) {
            if self.data.get(hit + name.len()) == Some(&0) && hit > 0 && self.data[hit - 1] == b' '
            {
                let Some(from) = first.or_else(|| self.sure_start(0..hit)) else { break };
                let at = *first.insert(self.skip_to(from, hit));
                if let Some(found) = self.entry_at(at)?.filter(|entry| entry.name == name) {
                    return Ok(Some((at, found)));
                }
            }
        }
        Ok(None)
    }
}

/// Tables of the large trees that were searched last. A search reads the whole tree, so without them
/// work on each file of a flat folder would be quadratic.
#[derive(Default)]
pub(super) struct LargeTrees(Vec<Searched>);

struct Searched {
    id: ObjectId,
    times: usize,
    table: Option<HashMap<Box<[u8]>, Entry>>,
}

impl LargeTrees {
    /// A smaller tree, of up to some 400 entries, is searched in about a microsecond.
    const BYTES: usize = 16 << 10;
    /// A table costs about as much as this many searches.
    const SEARCHES: usize = 32;
    /// A commit and its parents, with two large folders on the way in each.
    const KEPT: usize = 6;

    fn find(&mut self, tree: &Tree, name: &[u8]) -> Result<Option<Entry>, Error> {
        if tree.data.len() < Self::BYTES {
            return tree.find(name);
        }
        let known = self.0.iter().position(|searched| searched.id == tree.id);
        let first = Searched { id: tree.id, times: 0, table: None };
        let searched = known.map_or(first, |nth| self.0.remove(nth));
        self.0.truncate(Self::KEPT - 1);
        let searched = self.0.insert_mut(0, searched);
        searched.times += 1;
        if searched.times == Self::SEARCHES {
            // A malformed tree fails only the searches that meet the fault.
            searched.table = tree.table().ok();
        }
        match &searched.table {
            Some(table) => Ok(table.get(name).copied()),
            None => tree.find(name),
        }
    }
}

/// Where the first zero byte is. Names are too short for `memchr` to earn its call.
#[inline]
fn first_zero(bytes: &[u8]) -> Option<usize> {
    const ONES: u128 = u128::MAX / 0xff;
    let (words, tail) = bytes.as_chunks::<16>();
    for (nth, word) in words.iter().enumerate() {
        let word = u128::from_le_bytes(*word);
        let zeros = word.wrapping_sub(ONES) & !word & ONES << 7;
        if zeros != 0 {
            return Some(16 * nth + zeros.trailing_zeros() as usize / 8);
        }
    }
    tail.iter().position(|&byte| byte == 0).map(|at| 16 * words.len() + at)
}

impl Reader<'_> {
    pub(super) fn tree(&mut self, id: ObjectId) -> Result<Tree, Error> {
        Ok(Tree { id, data: self.read(id, Kind::Tree)? })
    }

    /// What the tree `top` has at `path`: a file, a link, a submodule or a folder.
    pub(crate) fn entry(&mut self, top: ObjectId, path: &[u8]) -> Result<Option<Entry>, Error> {
        let mut last = std::mem::take(&mut self.last_lookup);
        if last.path != path {
            last = LastLookup { path: path.to_vec(), ..LastLookup::default() };
        }
        let mut found = Some(Entry { mode: Mode::Tree, id: top });
        let mut depth = 0;
        for name in path.split(|&byte| byte == b'/').filter(|name| !name.is_empty()) {
            let Some(Entry { mode: Mode::Tree, id }) = found else {
                found = None;
                break;
            };
            match last.trees.get_mut(depth) {
                Some(known) if *known == id => {
                    (found, depth) = (last.found, last.trees.len());
                    break;
                }
                Some(known) => *known = id,
                None => last.trees.push(id),
            }
            depth += 1;
            found = self.search(id, name)?;
        }
        last.trees.truncate(depth);
        self.last_lookup = LastLookup { found, ..last };
        Ok(found)
    }

    fn search(&mut self, id: ObjectId, name: &[u8]) -> Result<Option<Entry>, Error> {
        if let Some(entry) = self.follows_one_path.then(|| self.follow(id, name)).flatten() {
            return Ok(Some(entry));
        }
        let tree = self.tree(id)?;
        #[cfg(test)]
        if !self.large_trees.0.iter().any(|it| it.id == id && it.table.is_some()) {
            self.store().searched.fetch_add(tree.data.len(), std::sync::atomic::Ordering::Relaxed);
        }
        self.large_trees.find(&tree, name)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sure_start_is_a_start_whatever_the_hashes_hold() {
        let (mut rng, mut proved) = (fastrand::Rng::with_seed(1), 0);
        for zeros in [0, 1, 8, 100, 255] {
            let (mut data, mut starts) = (Vec::new(), vec![0]);
            for _ in 0..60 {
                data.extend(format!("100644 {}\0", "n".repeat(rng.usize(1..16))).bytes());
                data.extend((0..20).map(|_| if rng.u8(..) < zeros { 0 } else { rng.u8(1..) }));
                starts.push(data.len());
            }
            let tree = Tree { id: ObjectId::from_bytes(&[1; 20]).unwrap(), data: data.into() };
            for end in 0..=tree.data.len() {
                let start = tree.sure_start(rng.usize(..=end)..end);
                assert!(start.is_none_or(|start| start <= end && starts.contains(&start)));
                proved += usize::from(start.is_some());
                assert_eq!(Some(&tree.skip_to(0, end)), starts.iter().rfind(|&&at| at <= end));
            }
        }
        assert!(proved > 5000, "{proved}");
    }

    #[test]
    fn a_large_tree_that_is_searched_often_gets_a_table_with_the_same_answers() {
        let entry = |n: u32| [format!("100644 f{n:04}\0").into_bytes(), vec![n as u8; 20]].concat();
        let tree = |number: u8| Tree {
            id: ObjectId::from_bytes(&[number; 20]).unwrap(),
            data: Bytes::new((0..1000).flat_map(|n| entry(2 * n + u32::from(number))).collect()),
        };
        let (trees, mut large) = ([tree(0), tree(1)], LargeTrees::default());
        for name in (0..200).map(|n| format!("f{n:04}").into_bytes()) {
            for tree in &trees {
                assert_eq!(large.find(tree, &name).unwrap(), tree.find(&name).unwrap());
            }
        }
        assert_eq!(large.0.iter().filter(|searched| searched.table.is_some()).count(), 2);
    }
}
