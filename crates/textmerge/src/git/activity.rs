//! The latest commits of a history, which tell who is still active and who is one person.

use std::collections::BinaryHeap;
use std::ops::ControlFlow;

use foldhash::HashSet;

use crate::git::{CommitDetails, Error, ObjectId, Repository, Signature};
use crate::people::{Aliases, Role, Roster};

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

/// What tells who is one person: the people of the latest commits, so that a command's paths and options do
/// not decide it, and those of any other commit that the command reads.
#[derive(Debug, Default)]
pub(super) struct Evidence {
    roster: Roster,
    commits: HashSet<ObjectId>,
}

impl Evidence {
    /// The `details` must be in UTF-8.
    pub(super) fn add(&mut self, commit: ObjectId, details: &CommitDetails) {
        if self.commits.insert(commit) {
            for (nth, signer) in details.signers().enumerate() {
                let role = if nth == 0 { Role::Author } else { Role::CoAuthor };
                self.roster.add(&signer.name, signer.address(), role, signer.time);
            }
        }
    }

    /// Adds the author of a commit that is yet to be made.
    pub(super) fn add_user(&mut self, user: &Signature) {
        self.roster.add(&user.name, user.address(), Role::Author, user.time);
    }

    /// Adds the latest commits in the history of `tips`, and settles who is one person.
    pub(super) fn aliases(
        &mut self,
        repository: &Repository,
        tips: &[ObjectId],
    ) -> Result<Aliases, Error> {
        let (mut reader, mut count) = (repository.commit_reader()?.encoding("UTF-8"), 0);
        repository.newest_first(tips, |commit, _| {
            if !self.commits.contains(&commit) {
                self.add(commit, &reader.read(commit)?);
            }
            count += 1;
            Ok(if count < EVIDENCE { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(self.roster.aliases())
    }
}

impl Repository {
    /// The history of `tips` back to `since`, which by default is a year before the first was committed.
    pub(super) fn latest_commits(
        &self,
        tips: &[ObjectId],
        since: Option<i64>,
    ) -> Result<Latest, Error> {
        let mut graph = self.store()?.reader();
        let first = graph.commits().index(tips[0]);
        let since = since.unwrap_or(graph.time(first)? - ACTIVE_SECONDS);
        drop(graph);
        let (mut commits, mut old_in_a_row) = (Vec::new(), 0);
        self.newest_first(tips, |commit, time| {
            let is_recent = time >= since;
            commits.extend(is_recent.then_some(commit));
            old_in_a_row = if is_recent { 0 } else { old_in_a_row + 1 };
            Ok(if old_in_a_row < SLOP { ControlFlow::Continue(()) } else { ControlFlow::Break(()) })
        })?;
        Ok(Latest { since, commits })
    }

    /// Visits `tips` and their ancestors, each with its committer's date.
    fn newest_first(
        &self,
        tips: &[ObjectId],
        mut visit: impl FnMut(ObjectId, i64) -> Result<ControlFlow<()>, Error>,
    ) -> Result<(), Error> {
        let mut graph = self.store()?.reader();
        let (mut queue, mut seen) = (BinaryHeap::new(), HashSet::default());
        for &tip in tips {
            let tip = graph.commits().index(tip);
            if seen.insert(tip) {
                queue.push((graph.time(tip)?, tip));
            }
        }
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
