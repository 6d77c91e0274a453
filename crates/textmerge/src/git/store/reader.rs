//! Reading objects, with one thread's caches.

use std::sync::Arc;

use blame_core::diff::MAX_TEXT_LEN;
use foldhash::HashSet;
use gix::objs::{Find, FindHeader, Kind};
use sirocco::inflate::Decoder;

use super::cache::Cache;
use super::excerpt::{self, Excerpts};
use super::pack::{Pack, Stored};
use super::tree::LargeTrees;
use super::{CommitIndex, Commits, Entry, Store, delta};
use crate::git::{Error, ObjectId};
use crate::threads::lock;

/// An object's content, shared with the cache.
pub(crate) type Bytes = Arc<Vec<u8>>;

#[derive(Clone)]
pub(crate) struct Object {
    pub(crate) kind: Kind,
    pub(crate) data: Bytes,
}

/// Of the two caches. Larger ones save few deltas, and cost more in fresh pages than they save.
const BUDGETS: [usize; 2] = [8 << 20, 4 << 20];

/// Room for the trees of a merge, for each file that it changes: both sides' folders, those of the
/// merges near it, and their bases. The most is enough for the 5,000 folders of Linux.
const ROOM_PER_FILE: usize = 4 << 10;
const MOST_ROOM: usize = 64 << 20;

/// Where room was made, only every eighth small tree of a chain is kept. Such a tree takes no longer
/// to rebuild than to cache, and whole chains of them would push out the trees in use.
const SMALL_TREE: usize = 2 << 10;
const THINNING: usize = 8;

/// What a reader keeps between reads. It goes back to the store for the next reader.
pub(super) struct Scratch {
    /// Trees and commits have a cache of their own, so that large blobs do not push them out.
    /// The key is the number of a pack, and an offset in it.
    pub(super) caches: [Cache<(u32, u64), Object>; 2],
    pub(super) excerpts: Excerpts,
    pub(super) decoder: Decoder,
    pub(super) delta: Vec<u8>,
}

impl Scratch {
    pub(super) fn new() -> Self {
        let decoder = Decoder::new(sirocco::Format::Zlib);
        let excerpts = Cache::new(excerpt::BUDGET);
        Self { caches: BUDGETS.map(Cache::new), excerpts, decoder, delta: Vec::new() }
    }
}

/// One thread's way into a repository's objects, trees and commits. Replace refs are applied.
pub(crate) struct Reader<'a> {
    store: &'a Store,
    pub(super) commits: Arc<Commits>,
    /// `None` only while it is dropped.
    scratch: Option<Box<Scratch>>,
    /// For packs that came after the store was opened. Making it takes 50 KB, so it waits for one.
    fallback: Option<Box<gix::odb::store::Handle<Arc<gix::odb::Store>>>>,
    /// The pack that had the last object.
    last_pack: usize,
    /// How many threads work side by side, this one included.
    threads: usize,
    budgets: [usize; 2],
    /// Whether the objects on the way to one that is asked for are kept. Each costs fresh pages.
    pub(crate) keeps_chains: bool,
    /// Whether only one path is sought in each tree, so that an [`excerpt`] is cheaper than the whole.
    pub(crate) follows_one_path: bool,
    pub(super) last_lookup: LastLookup,
    pub(super) large_trees: LargeTrees,
    /// Whether its commit-graph is known to be sound.
    pub(super) trusts_graph: bool,
    /// Until then, the commits on which that was found to be right.
    pub(super) vouched: HashSet<CommitIndex>,
}

/// The trees on the way to the last path that was looked up. Neighbouring commits share most of
/// them, and a search ends at the first that it knows.
#[derive(Default)]
pub(super) struct LastLookup {
    pub(super) path: Vec<u8>,
    pub(super) trees: Vec<ObjectId>,
    pub(super) found: Option<Entry>,
}

/// Why a pack did not give an object.
enum UnpackError {
    Damaged(&'static str),
    TooLarge(u64),
}

impl From<&'static str> for UnpackError {
    fn from(reason: &'static str) -> Self {
        Self::Damaged(reason)
    }
}

impl<'a> Reader<'a> {
    /// Git writes no chain of deltas longer than 4,095, so one of this length is a loop.
    pub(super) const MAX_CHAIN: usize = 100_000;

    pub(super) fn new(store: &'a Store, scratch: Box<Scratch>) -> Self {
        let (commits, scratch) = (store.commits(), Some(scratch));
        Self {
            store,
            commits,
            scratch,
            fallback: None,
            last_pack: 0,
            threads: 1,
            budgets: BUDGETS,
            keeps_chains: true,
            follows_one_path: false,
            last_lookup: LastLookup::default(),
            large_trees: LargeTrees::default(),
            trusts_graph: false,
            vouched: HashSet::default(),
        }
    }

    /// Makes this reader one of `threads` that share the room for caches.
    pub(crate) fn among(mut self, threads: usize) -> Self {
        self.set_threads(threads);
        self
    }

    /// Widens the cache of trees for work on many merges that each change so many `files`. Each opens
    /// much the same folders, and would otherwise rebuild them all from the ends of their chains.
    pub(crate) fn make_room_for_merges_of(&mut self, files: usize) {
        let room = files.saturating_mul(ROOM_PER_FILE).min(MOST_ROOM);
        if room > self.budgets[0] {
            self.budgets[0] = room;
            self.set_threads(self.threads);
        }
    }

    fn set_threads(&mut self, threads: usize) {
        self.threads = threads;
        let budgets = self.budgets.map(|budget| self.share(budget));
        let caches = self.scratch.iter_mut().flat_map(|scratch| &mut scratch.caches);
        caches.zip(budgets).for_each(|(cache, budget)| cache.set_budget(budget));
    }

    /// This thread's part of a cache's `budget`. Up to four threads get it whole, and more share
    /// what four would have. Each still keeps its chain of deltas, which is what saves the most.
    pub(crate) fn share(&self, budget: usize) -> usize {
        budget / self.threads.max(4) * 4
    }

    /// Another reader that numbers commits as this one does.
    pub(crate) fn sibling(&self) -> Self {
        self.store.reader_of(&self.commits)
    }

    pub(crate) fn store(&self) -> &'a Store {
        self.store
    }

    pub(super) fn scratch(&mut self) -> &mut Scratch {
        self.scratch.as_mut().expect("not dropped")
    }

    pub(crate) fn hash_kind(&self) -> gix::hash::Kind {
        self.store.hash
    }

    /// The content of the blob `id`.
    pub(crate) fn blob(&mut self, id: ObjectId) -> Result<Bytes, Error> {
        self.read(id, Kind::Blob)
    }

    /// The content of `id`, which must be of this `kind`.
    pub(crate) fn read(&mut self, id: ObjectId, kind: Kind) -> Result<Bytes, Error> {
        let object = self.find(id, kind)?;
        if object.kind == kind {
            Ok(object.data)
        } else {
            Err(Error::damaged(id, format!("it is a {}, not a {kind}", object.kind)))
        }
    }

    /// The object `id`, of whatever kind.
    pub(crate) fn object(&mut self, id: ObjectId) -> Result<Object, Error> {
        self.find(id, Kind::Commit)
    }

    /// The size of `id` where a pack tells it, which spares rebuilding the object.
    pub(crate) fn packed_size(&mut self, id: ObjectId) -> Option<u64> {
        let id = self.store.overrides.replacement(id);
        let mut packs = self.store.packs.iter().filter_map(|pack| pack.get(self.store.hash));
        let entry = packs.find_map(|pack| pack.entry(pack.offset_of(&id.0)?).ok())?;
        entry.object_size(&mut self.scratch.as_mut()?.decoder)
    }

    fn find(&mut self, id: ObjectId, likely: Kind) -> Result<Object, Error> {
        let store = self.store;
        let id = store.overrides.replacement(id);
        if id.0.kind() != store.hash {
            return Err(Error::MissingObject { id });
        }
        let mut damage = None;
        let (last, count) = (self.last_pack, store.packs.len());
        for number in (last..count.min(last + 1)).chain((0..count).filter(|&n| n != last)) {
            let Some(pack) = store.packs[number].get(store.hash) else { continue };
            let Some(offset) = pack.offset_of(&id.0) else { continue };
            self.last_pack = number;
            match self.unpack(pack, number as u32, offset, likely) {
                Ok(object) => return Ok(object),
                Err(UnpackError::TooLarge(size)) => return Err(Error::ObjectTooLarge { id, size }),
                Err(UnpackError::Damaged(reason)) => {
                    damage = Some((reason, store.packs[number].path()))
                }
            }
        }
        match damage {
            // Like git, look for a sound copy before giving up.
            Some((reason, pack)) => (store.loose(id))
                .ok_or_else(|| Error::damaged(id, format!("{reason} in {}", pack.display()))),
            None => self.find_elsewhere(id),
        }
    }

    fn unpack(
        &mut self,
        pack: &Pack,
        number: u32,
        offset: u64,
        likely: Kind,
    ) -> Result<Object, UnpackError> {
        let Scratch { caches, decoder, delta, .. } =
            &mut **self.scratch.as_mut().expect("not dropped");
        let cache = &mut caches[usize::from(likely == Kind::Blob)];
        let mut deltas = smallvec::SmallVec::<[_; 8]>::new();
        let mut at = offset;
        let mut object = loop {
            if let Some(object) = cache.get(&(number, at)) {
                break object;
            }
            let entry = pack.entry(at)?;
            if entry.size > MAX_TEXT_LEN as u64 {
                return Err(UnpackError::TooLarge(entry.size));
            }
            match entry.stored {
                Stored::Delta(base) if deltas.len() < Self::MAX_CHAIN => {
                    deltas.push((std::mem::replace(&mut at, base), entry));
                }
                Stored::Delta(_) => return Err("a delta is its own base".into()),
                Stored::Whole(kind) => {
                    let mut data = Vec::new();
                    entry.inflate(decoder, &mut data)?;
                    let object = Object { kind, data: Arc::new(data) };
                    // A commit is read once, and is seldom a base.
                    if kind != Kind::Commit || !deltas.is_empty() {
                        cache.insert((number, at), object.clone(), object.data.len());
                    }
                    break object;
                }
            }
        };
        while let Some((at, entry)) = deltas.pop() {
            entry.inflate(decoder, delta)?;
            object.data = Arc::new(delta::apply(&object.data, delta, MAX_TEXT_LEN)?);
            let is_crowded = self.budgets != BUDGETS && object.kind == Kind::Tree;
            let is_thinned =
                is_crowded && object.data.len() < SMALL_TREE && deltas.len() % THINNING != 0;
            if self.keeps_chains && !is_thinned || deltas.is_empty() {
                cache.insert((number, at), object.clone(), object.data.len());
            }
        }
        Ok(object)
    }

    fn find_elsewhere(&mut self, id: ObjectId) -> Result<Object, Error> {
        if let Some(object) = self.store.loose(id) {
            return Ok(object);
        } else if id.0 == self.store.hash.empty_tree() {
            return Ok(Object { kind: Kind::Tree, data: Bytes::default() });
        }
        let fallback = self.fallback.get_or_insert_with(|| self.store.odb.to_handle_arc().into());
        fallback.ignore_replacements = true;
        let size = fallback.try_header(&id.0).ok().flatten().map_or(0, |header| header.size);
        if size > MAX_TEXT_LEN as u64 {
            return Err(Error::ObjectTooLarge { id, size });
        }
        let mut buffer = Vec::new();
        match fallback.try_find(&id.0, &mut buffer) {
            Ok(Some(found)) => Ok(Object { kind: found.kind, data: Arc::new(found.data.to_vec()) }),
            Ok(None) => Err(self.store.why_absent(id)),
            Err(error) => Err(Error::damaged(id, error.to_string())),
        }
    }
}

impl Drop for Reader<'_> {
    fn drop(&mut self) {
        self.budgets = BUDGETS;
        self.set_threads(1);
        lock(&self.store.idle).extend(self.scratch.take());
    }
}
