//! Commits under small numbers, from the commit-graph where it has them and parsed once otherwise.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use bstr::ByteSlice;
use foldhash::HashMap;
use gix::objs::Kind;
use smallvec::SmallVec;

use super::graph::CommitGraph;
use super::{BloomKey, Reader};
use crate::git::{Error, ObjectId};

/// A commit's number in a [`Commits`] table. Numbers are dense from 0, those of the commit-graph
/// first. Their order means nothing.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct CommitIndex(pub(crate) u32);

/// The commits seen so far. Threads share it, and it only grows.
#[derive(Default)]
pub(crate) struct Commits {
    pub(super) graph: CommitGraph,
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
        Self { graph, ..Self::default() }
    }

    /// The number of `id`. Whether it names a commit shows only when the commit is read.
    pub(crate) fn index(&self, id: ObjectId) -> CommitIndex {
        if let Some(position) = self.graph.find(id.as_bytes()) {
            return CommitIndex(position);
        }
        let mut numbers = self.numbers.lock().unwrap_or_else(PoisonError::into_inner);
        let add = || CommitIndex(self.graph.len() + self.others.push((id, OnceLock::new())) as u32);
        *numbers.entry(id).or_insert_with(add)
    }

    pub(crate) fn id(&self, commit: CommitIndex) -> ObjectId {
        match self.graph.locate(commit.0) {
            Some((file, nth)) => ObjectId(gix::ObjectId::from_bytes_or_panic(file.id(nth))),
            None => self.other(commit).0,
        }
    }

    fn other(&self, commit: CommitIndex) -> &(ObjectId, OnceLock<Header>) {
        &self.others[(commit.0 - self.graph.len()) as usize]
    }

    /// A number above those of all the commit's ancestors: its corrected date, or in older
    /// commit-graphs its level. `None` outside the commit-graph, and no commit inside it has an
    /// ancestor outside.
    #[inline]
    pub(crate) fn generation(&self, commit: CommitIndex) -> Option<u64> {
        self.graph.generation(commit.0)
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
        let graph = &self.commits.graph;
        let Some((file, nth)) = graph.locate(commit.0) else {
            self.header(commit)?.parents.iter().copied().for_each(each);
            return Ok(());
        };
        let (len, mut in_range) = (graph.len(), true);
        let listed = file.parents(nth, |parent| {
            in_range &= parent < len;
            in_range.then(|| each(CommitIndex(parent)));
        });
        listed.filter(|()| in_range).ok_or(Error::DamagedCommitGraph)
    }

    /// The committer's date in seconds, or 0 where it is malformed.
    #[inline]
    pub(crate) fn time(&mut self, commit: CommitIndex) -> Result<i64, Error> {
        match self.commits.graph.locate(commit.0) {
            Some((file, nth)) => Ok(file.record(nth).time as i64),
            None => Ok(self.header(commit)?.time),
        }
    }

    /// The commit's top tree.
    pub(crate) fn tree_of(&mut self, commit: CommitIndex) -> Result<ObjectId, Error> {
        match self.commits.graph.locate(commit.0) {
            Some((file, nth)) => {
                Ok(ObjectId(gix::ObjectId::from_bytes_or_panic(file.record(nth).tree)))
            }
            None => Ok(self.header(commit)?.tree),
        }
    }

    fn header(&mut self, commit: CommitIndex) -> Result<&Header, Error> {
        let parsed = match self.commits.other(commit) {
            (_, header) if header.get().is_some() => None,
            &(id, _) => Some(self.parse(id)?),
        };
        Ok(self.commits.other(commit).1.get_or_init(|| parsed.expect("it was not there")))
    }

    fn parse(&mut self, id: ObjectId) -> Result<Header, Error> {
        let data = self.read(id, Kind::Commit)?;
        let width = self.hash_kind().len_in_hex();
        let mut lines = data.lines_with_terminator().peekable();
        let mut field = |name: &str| {
            let line = lines.next_if(|line| line.starts_with_str(name))?;
            Some(&line[name.len()..])
        };
        let name = |value: &[u8]| {
            let hex = value.strip_suffix(b"\n").filter(|hex| hex.len() == width);
            let named = hex.and_then(|hex| gix::ObjectId::from_hex(hex).ok()).map(ObjectId);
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
