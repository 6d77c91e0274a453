//! Commits under small numbers: from a blame index or the commit-graph where those have them, and
//! parsed once otherwise.

use std::ops::Range;
use std::sync::{Arc, Mutex, OnceLock};

use blame_core::index::Index;
use bstr::ByteSlice;
use foldhash::HashMap;
use gix::objs::Kind;
use mergebase_core::Graph;
use smallvec::SmallVec;

use super::commit_graph::CommitGraph;
use super::{BloomKey, IndexKind, Reader};
use crate::git::{Error, ObjectId};
use crate::threads::lock;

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

pub(super) struct Header {
    pub(super) tree: ObjectId,
    pub(super) parents: SmallVec<[CommitIndex; 2]>,
    pub(super) time: i64,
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
        let mut numbers = lock(&self.numbers);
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

    /// As [`id`](Self::id), for a commit whose [note](Reader::note) will be asked for. A search of the
    /// index by name reads a few blocks of each layer, which over ten layers is half of a long blame.
    pub(crate) fn remembered_id(&self, commit: CommitIndex) -> ObjectId {
        let id = self.id(commit);
        if self.indexed.contains(&commit.0) {
            lock(&self.numbers).entry(id).or_insert(commit);
        }
        id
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

    pub(crate) fn has_filters(&self) -> bool {
        self.graph.files().any(|file| file.has_filters())
    }
}

/// Callers do not see it, since [`Store::read_indexed`](super::Store::read_indexed) starts again.
fn damaged_index() -> Error {
    Error::other("cannot read the index", blame_core::index::OpenError::Damaged)
}

impl Reader<'_> {
    /// The table whose numbers this reader takes and gives.
    pub(crate) fn commits(&self) -> &Arc<Commits> {
        &self.commits
    }

    /// Hands `each` the parents of `commit` in order, with grafts and shallow cuts applied.
    #[inline]
    pub(crate) fn parents(
        &mut self,
        commit: CommitIndex,
        mut each: impl FnMut(CommitIndex),
    ) -> Result<(), Error> {
        self.vouch_for(commit)?;
        let commits = &*self.commits;
        if let Some((index, number)) = commits.in_index(commit) {
            let each = |parent| each(CommitIndex(commits.indexed.start + parent));
            return index.parents(number, each).ok_or_else(damaged_index);
        }
        let graph = &commits.graph;
        let Some((file, nth)) = graph.locate(commit.0) else {
            self.header(commit)?.parents.iter().copied().for_each(each);
            return Ok(());
        };
        let (len, mut in_range) = (graph.len(), true);
        let listed = file.parents(nth, |parent| {
            in_range &= parent < len;
            match CommitIndex(parent) {
                _ if !in_range => {}
                parent if commits.stored.is_some() => each(commits.index(commits.id(parent))),
                parent => each(parent),
            }
        });
        listed.filter(|()| in_range).ok_or(Error::DamagedCommitGraph)
    }

    /// The committer's date in seconds, or 0 where it is malformed.
    #[inline]
    pub(crate) fn time(&mut self, commit: CommitIndex) -> Result<i64, Error> {
        if let Some((index, number)) = self.commits.in_index(commit) {
            return index.time(number).ok_or_else(damaged_index);
        }
        self.vouch_for(commit)?;
        match self.commits.graph.locate(commit.0) {
            Some((file, nth)) => Ok(file.record(nth).time as i64),
            None => Ok(self.header(commit)?.time),
        }
    }

    /// The commit's top tree.
    pub(crate) fn tree_of(&mut self, mut commit: CommitIndex) -> Result<ObjectId, Error> {
        if self.commits.in_index(commit).is_some() {
            // Work on an index does not count towards checking the commit-graph.
            let (id, audited) = (self.commits.id(commit), self.store().audit.verdict());
            let sound = audited.filter(|audited| audited.has_graph_of(&self.commits));
            match sound.and_then(|sound| sound.graph.find(id.as_bytes())) {
                Some(position) => commit = CommitIndex(position),
                None => return Ok(self.parse(id)?.tree),
            }
        }
        self.vouch_for(commit)?;
        match self.commits.graph.locate(commit.0) {
            Some((file, nth)) => {
                Ok(ObjectId(gix::ObjectId::from_bytes_or_panic(file.record(nth).tree)))
            }
            None => Ok(self.header(commit)?.tree),
        }
    }

    /// Whether a Bloom filter shows that `commit` has the path as its first parent does. Only the
    /// checksum can vouch for a filter, so none shows anything before that is known.
    #[inline]
    pub(crate) fn is_unchanged(&self, commit: CommitIndex, path: &BloomKey) -> bool {
        let located = self.commits.graph.locate(commit.0).filter(|_| self.trusts_graph);
        located.is_some_and(|(file, nth)| file.is_unchanged(nth, path))
    }

    /// What the index keeps of the commit `id`: the part that it shares with others, and its own.
    pub(crate) fn note(&self, id: ObjectId) -> Option<(&[u8], &[u8])> {
        let (index, _) = self.commits.stored()?;
        let known = lock(&self.commits.numbers).get(&id).copied();
        let number =
            known.map_or_else(|| index.find(id.as_bytes()), |it| self.commits.number_in_index(it));
        let note = number.and_then(|number| index.note(number));
        if index.is_damaged() {
            self.store().indexes.mark_damaged(&self.commits);
        }
        note
    }

    fn header(&mut self, commit: CommitIndex) -> Result<&Header, Error> {
        let parsed = match self.commits.other(commit) {
            (_, header) if header.get().is_some() => None,
            &(id, _) => Some(self.parse(id)?),
        };
        Ok(self.commits.other(commit).1.get_or_init(|| parsed.expect("it was not there")))
    }

    pub(super) fn parse(&mut self, id: ObjectId) -> Result<Header, Error> {
        let data = self.read(id, Kind::Commit)?;
        let width = self.hash_kind().len_in_hex();
        let mut lines = data.lines_with_terminator().peekable();
        let mut field = |name: &str| {
            let line = lines.next_if(|line| line.starts_with_str(name))?;
            Some(&line[name.len()..])
        };
        let name = |value: &[u8]| {
            let hex = value.strip_suffix(b"\n").filter(|hex| hex.len() == width);
            let named = hex.and_then(ObjectId::from_hex);
            named.ok_or_else(|| Error::damaged(id, "its tree or a parent is malformed"))
        };
        let tree = name(field("tree ").unwrap_or_default())?;
        let mut parents = SmallVec::new();
        while let Some(parent) = field("parent ") {
            parents.push(self.commits.index(name(parent)?));
        }
        if let Some(grafted) = self.store().overrides.grafts.get(&id) {
            parents = grafted.iter().map(|&parent| self.commits.index(parent)).collect();
        }
        let time = field("author").and_then(|_| field("committer")).and_then(committer_time);
        Ok(Header { tree, parents, time: time.unwrap_or(0) })
    }
}

/// The number after the last `>`. Git reads it as unsigned, so one before 1970 is very late.
fn committer_time(line: &[u8]) -> Option<i64> {
    let date = line[line.rfind_byte(b'>')? + 1..].trim_ascii_start();
    let digits = &date[..date.iter().take_while(|byte| byte.is_ascii_digit()).count()];
    if date.starts_with(b"-") && date.get(1).is_some_and(|digit| (b'1'..=b'9').contains(digit)) {
        return Some(i64::MAX);
    }
    (!digits.is_empty())
        .then(|| digits.to_str().ok().and_then(|s| s.parse().ok()).unwrap_or(i64::MAX))
}

/// The commits as a graph for `mergebase-core`.
impl Graph for Reader<'_> {
    type Id = CommitIndex;
    type Error = Error;

    #[inline]
    fn parents(
        &mut self,
        commit: CommitIndex,
        parents: &mut Vec<CommitIndex>,
    ) -> Result<(), Error> {
        Reader::parents(self, commit, |parent| parents.push(parent))
    }

    #[inline]
    fn generation(&mut self, commit: CommitIndex) -> Result<Option<u64>, Error> {
        self.vouch_for(commit)?;
        self.vouch_for_absence(commit)?;
        Ok(self.commits.generation(commit))
    }

    #[inline]
    fn time(&mut self, commit: CommitIndex) -> Result<i64, Error> {
        Reader::time(self, commit)
    }
}
