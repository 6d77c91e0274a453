//! A commit's parents, time and tree, from wherever they are cheapest to get.

use std::sync::Arc;

use bstr::ByteSlice;
use gix::objs::Kind;
use smallvec::SmallVec;

use super::{CommitIndex, Commits, Header, damaged_index};
use crate::git::store::Reader;
use crate::git::{Error, ObjectId};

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
        match self.commits.graph.locate(commit.0) {
            Some((file, nth)) => Ok(file.record(nth).time as i64),
            None => Ok(self.header(commit)?.time),
        }
    }

    /// The commit's top tree.
    pub(crate) fn tree_of(&mut self, mut commit: CommitIndex) -> Result<ObjectId, Error> {
        if self.commits.in_index(commit).is_some() {
            // Work on an index does not count towards checking the commit-graph.
            let (id, audited) = (self.commits.id(commit), self.store().audited.get());
            let sound = audited.filter(|audited| audited.has_graph_of(&self.commits));
            match sound.and_then(|sound| sound.graph.find(id.as_bytes())) {
                Some(position) => commit = CommitIndex(position),
                None => return Ok(self.parse(id)?.tree),
            }
        }
        match self.commits.graph.locate(commit.0) {
            Some((file, nth)) => {
                Ok(ObjectId(gix::ObjectId::from_bytes_or_panic(file.record(nth).tree)))
            }
            None => Ok(self.header(commit)?.tree),
        }
    }

    /// What the index keeps of the commit `id`: the part that it shares with others, and its own.
    pub(crate) fn note(&self, id: ObjectId) -> Option<(&[u8], &[u8])> {
        let (index, _) = self.commits.stored()?;
        let note = index.find(id.as_bytes()).and_then(|number| index.note(number));
        if index.is_damaged() {
            self.store().indexes.condemn(&self.commits);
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
