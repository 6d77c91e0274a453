//! Following one entry of a tree through a pack's deltas, without rebuilding the trees.
//!
//! A blame wants some 40 bytes of each of thousands of trees, which in git/git have 20 KB or more.
//! So only the entry and the bytes just before it are carried from a base to its deltas:
//!
//! ```text
//! base     ... a.c 11 | b.c 22 | c.c 33 | ...     the excerpt for c.c is `b.c 22 | c.c 33`
//! delta    copy up to `c.c`, insert 44, copy the rest
//! result   ...          b.c 22 | c.c 44           which is the next excerpt
//! ```
//!
//! The earlier bytes prove where the entry starts. Where the excerpt and the delta do not show the
//! entry, as where a tree lacks it, the tree is rebuilt after all.

use std::ops::Range;
use std::sync::Arc;

use blame_core::diff::MAX_TEXT_LEN;
use gix::objs::Kind;

use super::delta::{Piece, Pieces};
use super::pack::Stored;
use super::reader::Scratch;
use super::tree::Tree;
use super::{Cache, Entry, Object, Reader};
use crate::git::ObjectId;

/// How many bytes are kept before an entry. One whole neighbour is nearly always proof enough, and
/// the other four outlast what a chain of deltas deletes.
const MARGIN: usize = 192;

/// Room for some 10,000 excerpts, which is more than the chains that one walk has open.
pub(super) const BUDGET: usize = 2 << 20;

/// By the number of a pack, an offset in it, and the entry's name.
pub(super) type Excerpts = Cache<(u32, u64, Arc<[u8]>), Excerpt>;

/// The part of a tree that ends with the wanted entry.
#[derive(Clone)]
pub(super) struct Excerpt {
    tree_size: usize,
    /// Where `bytes` start in the tree.
    start: usize,
    bytes: Arc<[u8]>,
    /// Whether they prove the entry's start wherever they stand, and not just at a tree's start.
    is_movable: bool,
    entry: Entry,
}

impl Excerpt {
    /// The excerpt for `name`, if `part` shows it. That lies at `start` of a tree of `tree_size`.
    fn find(part: &Tree, start: usize, tree_size: usize, name: &[u8]) -> Option<Self> {
        let (at, found) = part.locate(name, (start == 0).then_some(0)).ok()??;
        let from = at.saturating_sub(MARGIN);
        Some(Self {
            tree_size,
            start: start + from,
            bytes: part.data[from..at + found.len].into(),
            is_movable: part.sure_start(from..at).is_some(),
            entry: found.entry(),
        })
    }

    fn range(&self) -> Range<usize> {
        self.start..self.start + self.bytes.len()
    }

    /// The excerpt of what `delta` makes of this tree.
    fn after(&self, delta: &[u8], name: &[u8]) -> Option<Self> {
        let pieces = Pieces::new(delta, self.tree_size, MAX_TEXT_LEN).ok()?;
        let (own, tree_size) = (self.range(), pieces.left);
        let (mut rest, mut start, mut is_repeated) = (pieces.clone(), None, false);
        // To the end, so that a malformed delta is left to the reader that reports it.
        while let Some(piece) = rest.read().ok()? {
            match piece {
                Piece::Copy(copied) if copied.start <= own.start && own.end <= copied.end => {
                    start.get_or_insert(tree_size - rest.left - (copied.end - own.start));
                }
                // A malformed tree may have the name twice, and git takes the first.
                Piece::Insert(bytes) if start.is_none() => {
                    is_repeated |= bytes
                        .windows(name.len() + 1)
                        .any(|it| it.ends_with(b"\0") && it.starts_with(name));
                }
                _ => {}
            }
        }
        match start.filter(|&start| self.is_movable || start == 0 && own.start == 0) {
            Some(start) => (!is_repeated).then(|| Self { tree_size, start, ..self.clone() }),
            None => self.patched(pieces, name),
        }
    }

    /// Searches each stretch of the result that the inserted bytes and this excerpt make up.
    fn patched(&self, mut pieces: Pieces<'_>, name: &[u8]) -> Option<Self> {
        let (own, tree_size) = (self.range(), pieces.left);
        let (mut start, mut stretch) = (0, Vec::new());
        let search = |start, stretch: &mut Vec<u8>| {
            // Most are only the new hash of some other entry.
            let may_hold = stretch.len() > name.len() + self.entry.id.as_bytes().len();
            let part = may_hold.then(|| Tree { id: self.entry.id, data: stretch.clone().into() });
            stretch.clear();
            Self::find(&part?, start, tree_size, name)
        };
        while let Some(piece) = pieces.read().ok()? {
            let (known, unknown_after) = match piece {
                Piece::Insert(bytes) => (bytes, 0),
                Piece::Copy(copied) => {
                    let [from, to] =
                        [own.start, own.end].map(|at| at.clamp(copied.start, copied.end));
                    let within = |at: usize| at.clamp(own.start, own.end) - own.start;
                    (&self.bytes[within(from)..within(to)], copied.end - to)
                }
            };
            let at = tree_size - pieces.left - unknown_after - known.len();
            if at != start + stretch.len() {
                if let Some(found) = search(start, &mut stretch) {
                    return Some(found);
                }
                start = at;
            }
            stretch.extend_from_slice(known);
        }
        search(start, &mut stretch)
    }
}

impl Reader<'_> {
    /// The entry called `name` of the tree `id`, if that is packed and the excerpts lead to it.
    /// `None` says nothing: the caller then reads the tree, and meets whatever fault there is.
    pub(super) fn follow(&mut self, id: ObjectId, name: &[u8]) -> Option<Entry> {
        let store = self.store();
        let id = Some(store.overrides.replacement(id)).filter(|id| id.0.kind() == store.hash)?;
        let (number, pack, mut at) = (0..).zip(&store.packs).find_map(|(number, pack)| {
            let pack = pack.get(store.hash)?;
            Some((number, pack, pack.offset_of(&id.0)?))
        })?;
        let Scratch { caches: [trees, _], excerpts, decoder, delta } = self.scratch();
        let name = Arc::<[u8]>::from(name);
        let mut deltas = smallvec::SmallVec::<[_; 8]>::new();
        let mut excerpt = loop {
            if let Some(excerpt) = excerpts.get(&(number, at, name.clone())) {
                break excerpt;
            }
            let entry = pack.entry(at).ok().filter(|entry| entry.size <= MAX_TEXT_LEN as u64)?;
            let data = match (trees.get(&(number, at)), entry.stored) {
                (Some(Object { kind: Kind::Tree, data }), _) => data,
                (None, Stored::Delta(base)) if deltas.len() < Self::MAX_CHAIN => {
                    deltas.push((std::mem::replace(&mut at, base), entry));
                    continue;
                }
                (None, Stored::Whole(kind @ Kind::Tree)) => {
                    let mut data = Vec::new();
                    entry.inflate(decoder, &mut data).ok()?;
                    let data = Arc::new(data);
                    trees.insert((number, at), Object { kind, data: data.clone() }, data.len());
                    data
                }
                _ => return None,
            };
            let size = data.len();
            let excerpt = Excerpt::find(&Tree { id, data }, 0, size, &name)?;
            excerpts.insert((number, at, name.clone()), excerpt.clone(), excerpt.bytes.len());
            break excerpt;
        };
        while let Some((at, entry)) = deltas.pop() {
            entry.inflate(decoder, delta).ok()?;
            let next = excerpt.after(delta, &name)?;
            let is_shared = Arc::ptr_eq(&next.bytes, &excerpt.bytes);
            let bytes = size_of::<Excerpt>() + if is_shared { 0 } else { next.bytes.len() };
            excerpts.insert((number, at, name.clone()), next.clone(), bytes);
            excerpt = next;
        }
        Some(excerpt.entry)
    }
}

#[cfg(test)]
mod tests {
    use fastrand::Rng;

    use super::super::delta;
    use super::*;

    /// A name that ends as the wanted entry starts, so that a delta can copy that into it.
    const NAMES: [&str; 3] = ["wanted", "x 100644 wanted", "unwanted"];

    fn hash(rng: &mut Rng) -> Vec<u8> {
        (0..20).map(|_| if rng.u8(..40) == 0 { 0 } else { rng.u8(..) }).collect()
    }

    /// A delta that copies each run of 16 bytes or more from its first place in the base.
    fn delta_between(base: &[u8], new: &[u8]) -> Vec<u8> {
        let size = |len: usize| [len as u8 | 0x80, (len >> 7) as u8];
        let (mut delta, mut rest) = ([size(base.len()), size(new.len())].concat(), new);
        while !rest.is_empty() {
            let shared = |at: usize| blame_core::diff::common_prefix(&base[at..], rest);
            let at = (0..base.len()).rev().max_by_key(|&at| shared(at)).unwrap();
            let len = if shared(at) < 16 { 1 } else { shared(at) };
            match len {
                1 => delta.extend([1, rest[0]]),
                _ => delta.extend([0xb3, at as u8, (at >> 8) as u8, len as u8, (len >> 8) as u8]),
            }
            rest = &rest[len..];
        }
        delta
    }

    #[test]
    fn an_earlier_entry_of_the_same_name_is_not_passed_over() {
        let row = |name: &str| [b"100644 ", name.as_bytes(), b"\0", &[7; 20]].concat();
        let data = Arc::new(["a", "b", "c", "d", "e", "f", "g", "h", "w"].map(row).concat());
        let (size, id) = (data.len(), ObjectId::from_bytes(&[1; 20]).unwrap());
        let excerpt = Excerpt::find(&Tree { id, data }, 0, size, b"w").unwrap();
        let number = |len: usize| [len as u8 | 0x80, (len >> 7) as u8];
        for (name, is_followed) in [("v", true), ("w", false)] {
            let new = row(name);
            let sizes = [number(size), number(size + new.len())].concat();
            let copy = [0xb0, size as u8, (size >> 8) as u8];
            let delta = [&sizes[..], &[new.len() as u8], &new, &copy].concat();
            assert_eq!(excerpt.after(&delta, b"w").is_some(), is_followed);
        }
    }

    #[test]
    fn an_excerpt_has_the_entry_of_the_rebuilt_tree_or_gives_up() {
        let (rng, mut followed) = (&mut Rng::with_seed(1), 0);
        let id = ObjectId::from_bytes(&[1; 20]).unwrap();
        let whole = |entries: &[(String, Vec<u8>)]| {
            let row =
                |(name, id): &(String, Vec<u8>)| [b"100644 ", name.as_bytes(), b"\0", id].concat();
            Tree { id, data: Arc::new(entries.iter().flat_map(row).collect()) }
        };
        let find = |tree: &Tree| Excerpt::find(tree, 0, tree.data.len(), b"wanted");
        for _ in 0..40 {
            let mut entries = Vec::from_iter((0..14).map(|n| (format!("f{n}"), hash(rng))));
            entries[rng.usize(..14)].0 = NAMES[0].into();
            let mut tree = whole(&entries);
            let mut excerpt = find(&tree);
            for step in 0..20 {
                let at = rng.usize(..entries.len());
                match rng.u8(..8) {
                    0 if entries.len() > 2 => drop(entries.remove(at)),
                    1 => entries.insert(at, (format!("new{step}"), hash(rng))),
                    2 => entries[at].0 = NAMES[rng.usize(1..3)].into(),
                    _ => entries[at].1 = hash(rng),
                }
                let next = whole(&entries);
                let delta = delta_between(&tree.data, &next.data);
                assert_eq!(delta::apply(&tree.data, &delta, 1 << 14).as_ref(), Ok(&*next.data));
                excerpt = excerpt.and_then(|excerpt| excerpt.after(&delta, b"wanted"));
                if let Some(excerpt) = &excerpt {
                    let expected = entries.iter().find(|(name, _)| name == NAMES[0]);
                    assert_eq!(Some(excerpt.entry.id.as_bytes()), expected.map(|it| &it.1[..]));
                    assert_eq!(*excerpt.bytes, next.data[excerpt.range()]);
                    followed += 1;
                }
                (excerpt, tree) = (excerpt.or_else(|| find(&next)), next);
            }
        }
        assert!(followed > 500, "{followed}");
    }
}
