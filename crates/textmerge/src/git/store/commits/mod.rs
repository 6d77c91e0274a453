//! Commits under small numbers: from a blame index or the commit-graph where those have them, and
//! parsed once otherwise.

mod read;

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use blame_core::index::Index;
use foldhash::HashMap;
use smallvec::SmallVec;

use super::graph::CommitGraph;
use super::{BloomKey, IndexKind};
use crate::git::{Error, ObjectId};

/// A commit's number in a [`Commits`] table. Numbers are dense from 0: those of the commit-graph,
/// those of the index, and the rest. A commit that is in both goes by the index's. Their order
/// means nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CommitIndex(pub(crate) u32);

/// The commits seen so far. Threads share it, and it only grows.
#[derive(Default)]
pub(crate) struct Commits {
    pub(super) graph: Arc<CommitGraph>,
    stored: Option<(Arc<Index>, IndexKind)>,
    /// The numbers of the index's commits.
    indexed: Range<u32>,
    others: boxcar::Vec<(ObjectId, OnceLock<Header>)>,
    numbers: Mutex<HashMap<ObjectId, CommitIndex>>,
}

struct Header {
    tree: ObjectId,
    parents: SmallVec<[CommitIndex; 2]>,
    time: i64,
}

impl Commits {
    pub(super) fn new(graph: CommitGraph) -> Self {
        Self { indexed: graph.len()..graph.len(), graph: Arc::new(graph), ..Self::default() }
    }

    /// A new table on the same commit-graph, which takes from `index` the commits that it has.
    pub(super) fn with_index(&self, index: Index, kind: IndexKind) -> Self {
        let indexed = self.graph.len()..self.graph.len() + index.commit_count();
        let stored = Some((Arc::new(index), kind));
        Self { graph: self.graph.clone(), stored, indexed, ..Self::default() }
    }

    pub(super) fn has_graph_of(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.graph, &other.graph)
    }

    pub(crate) fn stored(&self) -> Option<&(Arc<Index>, IndexKind)> {
        self.stored.as_ref()
    }

    /// Fails if the index was found damaged. Since then, numbers and names may have been wrong.
    #[inline]
    pub(crate) fn check_index(&self) -> Result<(), Error> {
        match &self.stored {
            Some((index, _)) if index.is_damaged() => Err(damaged_index()),
            _ => Ok(()),
        }
    }

    #[inline]
    pub(crate) fn number_in_index(&self, commit: CommitIndex) -> Option<u32> {
        self.indexed.contains(&commit.0).then(|| commit.0 - self.indexed.start)
    }

    /// The commit that has `number` in the index.
    #[inline]
    pub(crate) fn of_index(&self, number: u32) -> Option<CommitIndex> {
        (number < self.indexed.len() as u32).then(|| CommitIndex(self.indexed.start + number))
    }

    #[inline]
    fn in_index(&self, commit: CommitIndex) -> Option<(&Index, u32)> {
        self.number_in_index(commit).and_then(|number| Some((&*self.stored.as_ref()?.0, number)))
    }

    /// The number of `id`. Whether it names a commit shows only when the commit is read.
    pub(crate) fn index(&self, id: ObjectId) -> CommitIndex {
        if let Some(number) = self.stored.as_ref().and_then(|(index, _)| index.find(id.as_bytes()))
        {
            return CommitIndex(self.indexed.start + number);
        } else if let Some(position) = self.graph.find(id.as_bytes()) {
            return CommitIndex(position);
        }
        let mut numbers = self.numbers.lock().unwrap_or_else(PoisonError::into_inner);
        let add = || CommitIndex(self.indexed.end + self.others.push((id, OnceLock::new())) as u32);
        *numbers.entry(id).or_insert_with(add)
    }

    /// The name of `commit`. Where the index is damaged it is null, and
    /// [`check_index`](Self::check_index) fails.
    #[inline]
    pub(crate) fn id(&self, commit: CommitIndex) -> ObjectId {
        if let Some((index, number)) = self.in_index(commit) {
            let id = index.name(number).and_then(ObjectId::from_bytes);
            return id.unwrap_or(ObjectId(gix::hash::Kind::Sha1.null()));
        }
        match self.graph.locate(commit.0) {
            Some((file, nth)) => ObjectId(gix::ObjectId::from_bytes_or_panic(file.id(nth))),
            None => self.other(commit).0,
        }
    }

    fn other(&self, commit: CommitIndex) -> &(ObjectId, OnceLock<Header>) {
        &self.others[(commit.0 - self.indexed.end) as usize]
    }

    /// A number above those of all the commit's ancestors: its corrected date, or in older
    /// commit-graphs its level. `None` outside the commit-graph, and no commit inside it has an
    /// ancestor outside. A table with an index has none.
    #[inline]
    pub(crate) fn generation(&self, commit: CommitIndex) -> Option<u64> {
        self.graph.generation(commit.0).filter(|_| self.stored.is_none())
    }

    /// The commit-graph's corrected date, with or without an index.
    #[inline]
    pub(crate) fn corrected_date(&self, commit: CommitIndex) -> Option<u64> {
        let position = match self.number_in_index(commit) {
            Some(_) => self.graph.find(self.id(commit).as_bytes())?,
            None => commit.0,
        };
        self.graph.generation(position).filter(|_| self.graph.has_corrected_dates)
    }

    /// How many commits the commit-graph has.
    pub(crate) fn graph_len(&self) -> u32 {
        self.graph.len()
    }

    /// Whether a Bloom filter shows that `commit` has the path as its first parent does.
    #[inline]
    pub(crate) fn is_unchanged(&self, commit: CommitIndex, path: &BloomKey) -> bool {
        self.graph.locate(commit.0).is_some_and(|(file, nth)| file.is_unchanged(nth, path))
    }

    pub(crate) fn has_filters(&self) -> bool {
        self.graph.files().any(|file| file.has_filters())
    }
}

/// Callers do not see it, since [`Store::read_indexed`](super::Store::read_indexed) starts again.
fn damaged_index() -> Error {
    Error::other("cannot read the index", blame_core::index::OpenError::Damaged)
}
