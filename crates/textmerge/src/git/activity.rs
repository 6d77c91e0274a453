//! The latest commits of a history, which tell who is still active and who is one person.

use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use foldhash::HashSet;

use crate::git::{CommitReader, Error, ObjectId, Repository};
use crate::people::Roster;

/// A year covers a long leave, and the people who turn up once for each release.
const ACTIVE_SECONDS: i64 = 365 * 86_400;

/// The search goes on for this many old commits in a row, since recent ones may lie behind a wrong
/// clock. Git allows for 5, and these cost no more than a millisecond or two.
const SLOP: usize = 200;

/// How many commits tell who is one person. That is all of most histories, and takes a tenth of a
/// second at most, which even the blame of one file can spare.
const EVIDENCE: usize = 10_000;

pub(super) struct Latest {
    /// From when on a commit makes its people active.
    pub(super) since: i64,
    /// The commits that were made since then.
    pub(super) commits: Vec<ObjectId>,
}

impl Repository {
    /// The history of `tip` back to `since`, which by default is a year before `tip` was committed.
    pub(super) fn latest_commits(
        &self,
        tip: ObjectId,
        mut since: Option<i64>,
    ) -> Result<Latest, Error> {
        let (mut commits, mut old_in_a_row) = (Vec::new(), 0);
        self.newest_first(tip, |commit, time| {
            let is_recent = time >= *since.get_or_insert(time - ACTIVE_SECONDS);
            commits.extend(is_recent.then_some(commit));
            old_in_a_row = if is_recent { 0 } else { old_in_a_row + 1 };
            Ok(if old_in_a_row < SLOP { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(Latest { since: since.unwrap_or_default(), commits })
    }

    /// The signatures in the history of `tip`. Every command starts from these, so that its paths and
    /// options do not decide who is one person. The commits that it has read itself are
    /// passed over, and it adds their signatures.
    pub(super) fn roster(
        &self,
        tip: ObjectId,
        reader: &mut CommitReader<'_>,
        is_read: impl Fn(ObjectId) -> bool,
    ) -> Result<Roster, Error> {
        let (mut roster, mut count) = (Roster::default(), 0);
        self.newest_first(tip, |commit, _| {
            if !is_read(commit) {
                let details = reader.read(commit)?;
                for signer in [&details.author].into_iter().chain(&details.co_authors) {
                    roster.add(&signer.name, signer.address(), signer.time);
                }
            }
            count += 1;
            Ok(if count < EVIDENCE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(roster)
    }

    /// Visits `tip` and its ancestors, each with its committer's date.
    fn newest_first(
        &self,
        tip: ObjectId,
        mut visit: impl FnMut(ObjectId, i64) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let mut graph = self.store()?.reader();
        let tip = graph.commits().index(tip);
        let (mut queue, mut seen) =
            (BinaryHeap::from([(graph.time(tip)?, tip)]), HashSet::default());
        let mut parents = Vec::new();
        while let Some((time, commit)) = queue.pop()
            && visit(graph.commits().id(commit), time)?.is_continue()
        {
            graph.parents(commit, |parent| parents.push(parent))?;
            for parent in parents.drain(..).filter(|&parent| seen.insert(parent)) {
                queue.push((graph.time(parent)?, parent));
            }
        }
        Ok(())
    }
}
