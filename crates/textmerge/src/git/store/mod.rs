//! Reading objects, trees and commits quickly, from many threads.
//!
//! gix finds the repository and reads loose objects. Packs and the commit-graph are read here,
//! because a walk through history needs a delta-base cache that hands out objects without copying
//! them, and parts of the commit-graph that gix does not read.

mod ancestry_index;
mod audit;
mod bloom;
mod cache;
mod candidates;
mod commit_graph;
mod commits;
mod delta;
mod excerpt;
mod indexes;
mod map;
mod overrides;
mod pack;
mod pack_index;
mod reader;
mod renames;
mod similarity;
mod sorted;
mod tree;
mod tree_diff;

use std::fs;
use std::path::PathBuf;
use std::sync::{Arc, Mutex};

use blame_core::diff::MAX_TEXT_LEN;
use gix::odb::loose;

use self::audit::Audit;
use self::commit_graph::CommitGraph;
use self::pack::LazyPack;
use self::reader::Scratch;
use super::{Error, ObjectId};
use crate::threads::lock;

pub(super) use ancestry_index::AncestryIndex;
pub(crate) use blame_core::diff::is_binary;
pub(crate) use bloom::BloomKey;
pub(crate) use cache::{Cache, Memo, RenamedFrom};
pub(crate) use candidates::{PieceIndex, best_sources};
pub(crate) use commits::{CommitIndex, Commits};
pub(crate) use indexes::{IndexKind, IndexWriter, Indexes, Sharing, digest};
pub(crate) use overrides::{Overrides, parse_grafts};
pub(crate) use reader::{Bytes, Object, Reader};
pub(crate) use renames::{RenameSources, file_name};
pub(crate) use similarity::{Fingerprint, LEAST_FOR_NAMESAKE};
pub(crate) use tree::{Entry, Mode};
pub(crate) use tree_diff::{Difference, MAX_DEPTH};

/// What all readers of a repository share.
pub(crate) struct Store {
    hash: gix::hash::Kind,
    packs: Vec<LazyPack>,
    loose: Vec<loose::Store>,
    odb: Arc<gix::odb::Store>,
    is_partial: bool,
    pub(crate) overrides: Overrides,
    pub(crate) indexes: Indexes,
    pub(super) memo: Memo,
    pub(super) ancestry: AncestryIndex,
    /// The table on the commit-graph.
    commits: Arc<Commits>,
    audit: Audit,
    /// The caches of finished readers, which make a second call cheap.
    idle: Mutex<Vec<Box<Scratch>>>,
    /// The sizes of the trees that were searched for a name, summed.
    #[cfg(test)]
    pub(crate) searched: std::sync::atomic::AtomicUsize,
}

impl Store {
    /// Opens the objects in `directories`. `gix` finds those that come later.
    pub(super) fn open(
        gix: &gix::Repository,
        directories: &[PathBuf],
        overrides: Overrides,
        uses_graph: bool,
        indexes: Indexes,
    ) -> Self {
        let (odb, hash) = (gix.objects.store(), gix.object_hash());
        let graph =
            (uses_graph && overrides.is_empty()).then(|| CommitGraph::open(directories, hash));
        let graph = graph.unwrap_or_default();
        let packs: Vec<_> =
            directories.iter().flat_map(|objects| LazyPack::list(objects)).collect();
        let limited =
            loose::Options { alloc_limit_bytes: Some(MAX_TEXT_LEN), ..Default::default() };
        let commits = Arc::new(Commits::new(graph));
        Self {
            hash,
            is_partial: packs.iter().any(|pack| pack.path().with_extension("promisor").exists()),
            packs,
            loose: directories
                .iter()
                .map(|objects| loose::Store::at_opts(objects, hash, limited))
                .collect(),
            odb,
            indexes,
            memo: Memo::default(),
            ancestry: AncestryIndex::default(),
            overrides,
            audit: Audit::new(&commits),
            commits,
            idle: Mutex::default(),
            #[cfg(test)]
            searched: 0.into(),
        }
    }

    pub(crate) fn reader(&self) -> Reader<'_> {
        Reader::new(self, lock(&self.idle).pop().unwrap_or_else(|| Box::new(Scratch::new())))
    }

    /// A reader that numbers commits as `commits` does.
    pub(crate) fn reader_of(&self, commits: &Arc<Commits>) -> Reader<'_> {
        let mut reader = self.reader();
        reader.commits = commits.clone();
        reader
    }

    /// A reader that has the [notes](Reader::note) of some index, if there is one.
    pub(crate) fn reader_with_notes(&self) -> Reader<'_> {
        let plain = self.commits();
        self.reader_of(&self.indexes.open(None, &plain).unwrap_or(plain))
    }

    fn commits(&self) -> Arc<Commits> {
        self.audit.verdict().unwrap_or(&self.commits).clone()
    }

    /// Runs `work`, and once more without the commit-graph if it fails and that is damaged.
    pub(crate) fn read<T>(
        &self,
        mut work: impl FnMut(Reader<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let was_audited = self.audit.verdict().is_some();
        match work(self.reader()) {
            Err(_) if !was_audited && !self.audit_graph() => work(self.reader()),
            result => result,
        }
    }

    /// As [`read`](Self::read), with the index that does most for `kind`. If that is found damaged,
    /// the result is dropped and `work` runs again without it.
    pub(crate) fn read_indexed<T>(
        &self,
        kind: &IndexKind,
        mut work: impl FnMut(Reader<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.read(|plain| {
            if let Some(commits) = self.indexes.open(Some(kind), plain.commits()) {
                drop(plain);
                let result = work(self.reader_of(&commits));
                if commits.check_index().is_ok() {
                    return result;
                }
                self.indexes.mark_damaged(&commits);
                return work(self.reader());
            }
            work(plain)
        })
    }

    /// Gives back the pages of the packs that were read so far. Work that reads all of history
    /// once would otherwise end up holding all of them.
    pub(crate) fn release_packs(&self) {
        self.packs.iter().for_each(LazyPack::release);
    }

    /// Does that, and drops the caches of finished readers.
    pub(crate) fn rest(&self) {
        lock(&self.idle).clear();
        self.release_packs();
    }

    /// The error for an object that was found nowhere.
    fn why_absent(&self, id: ObjectId) -> Error {
        match self.packs.iter().find_map(|pack| pack.unusable_index(self.hash)) {
            Some(index) => Error::other(
                format!("cannot find object {id}"),
                format!(
                    "the pack index {} is cut short or unreadable; `git index-pack` rebuilds it \
                     from the pack",
                    index.display()
                ),
            ),
            None if self.is_partial => Error::ObjectNotFetched { id },
            None => Error::MissingObject { id },
        }
    }

    /// The loose object `id`, if there is a sound one within the limit of size.
    fn loose(&self, id: ObjectId) -> Option<Object> {
        let mut data = Vec::new();
        let kind =
            self.loose.iter().find_map(|db| Some(db.try_find(&id.0, &mut data).ok()??.kind))?;
        Some(Object { kind, data: Arc::new(data) })
    }

    /// How many objects the packs have, which is git's estimate of the repository's size.
    pub(crate) fn packed_objects(&self) -> usize {
        self.packs.iter().filter_map(|pack| pack.get(self.hash)).map(|pack| pack.index.len()).sum()
    }

    /// The most leading hexadecimal digits that one of `ids` shares with another object. Fewer
    /// than two may be reported as none.
    pub(crate) fn longest_shared_prefix(&self, ids: &mut [ObjectId]) -> usize {
        let mut longest = 0;
        let mut compare = |id: &ObjectId, other: &[u8]| {
            let difference = id.as_bytes().iter().zip(other).map(|(a, b)| a ^ b);
            if let Some((at, bits)) = difference.enumerate().find(|&(_, bits)| bits != 0) {
                longest = longest.max(2 * at + usize::from(bits < 16));
            }
        };
        ids.sort_unstable();
        for pack in self.packs.iter().filter_map(|pack| pack.get(self.hash)) {
            for id in &*ids {
                pack.index.neighbours(id.as_bytes()).for_each(|other| compare(id, other));
            }
        }
        for ids in ids.chunk_by(|a, b| a.as_bytes()[0] == b.as_bytes()[0]) {
            for other in self.loose_names(&format!("{:.2}", ids[0])) {
                ids.iter().for_each(|id| compare(id, other.as_bytes()));
            }
        }
        longest
    }

    /// The loose objects whose names start with these two digits.
    fn loose_names(&self, digits: &str) -> impl Iterator<Item = ObjectId> {
        let folders = self.loose.iter().flat_map(move |db| fs::read_dir(db.path().join(digits)));
        let files = folders.flatten().flatten();
        files.filter_map(move |file| format!("{digits}{}", file.file_name().to_str()?).parse().ok())
    }
}
