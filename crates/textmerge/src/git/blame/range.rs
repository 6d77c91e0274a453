//! The commits of a range such as `A..B`, as git's revision walk takes them.
//!
//! Git does not prove that no excluded commit reaches a commit of the range. It walks both sides
//! by date, and trusts the dates soon after only older, excluded commits are left. Under a clock
//! that was wrong for longer than that, the range keeps commits that it should not. Blame shows
//! which commits those are, so the walk here gives up at the same point.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use foldhash::{HashMap, HashSet};
use mergebase_core::Graph;

use crate::git::store::CommitIndex;

/// How many old, excluded commits in a row end the walk.
const PATIENCE: u8 = 5;

/// What a walk has decided. The range is the commits that it met and did not put outside.
#[derive(Default)]
pub(super) struct CommitRange {
    outside: HashSet<CommitIndex>,
    /// Of every commit that was met. Exclusion spreads through these, and no further.
    parents: HashMap<CommitIndex, Vec<CommitIndex>>,
}

impl CommitRange {
    /// The history of `tips` without that of `excluded`, or of any commit older than `since`.
    pub(super) fn new<G: Graph<Id = CommitIndex>>(
        graph: G,
        tips: &[CommitIndex],
        excluded: &[CommitIndex],
        since: Option<i64>,
        first_parent: bool,
    ) -> Result<Self, G::Error> {
        let mut walk = Walk {
            graph,
            range: Self::default(),
            queue: BinaryHeap::new(),
            waiting_inside: HashSet::default(),
        };
        for &commit in tips.iter().chain(excluded) {
            walk.meet(commit)?;
        }
        excluded.iter().for_each(|&commit| walk.exclude(commit));

        let (mut patience, mut last_inside) = (PATIENCE, i64::MAX);
        while let Some((time, _, commit)) = walk.queue.pop().filter(|_| patience > 0) {
            if since.is_some_and(|since| time < since) {
                walk.exclude(commit);
            }
            let is_inside = walk.waiting_inside.remove(&commit);
            let mut parents = walk.range.parents[&commit].clone();
            parents.truncate(if is_inside && first_parent { 1 } else { usize::MAX });
            for parent in parents {
                walk.meet(parent)?;
            }
            if is_inside {
                last_inside = time;
            } else if walk.waiting_inside.is_empty()
                && walk.queue.peek().is_none_or(|next| next.0 < last_inside)
            {
                patience -= 1;
            } else {
                patience = PATIENCE;
            }
        }
        Ok(walk.range)
    }

    pub(super) fn contains(&self, commit: CommitIndex) -> bool {
        self.parents.contains_key(&commit) && !self.outside.contains(&commit)
    }

    /// The first parent of `commit`, if the walk came that far.
    pub(super) fn first_parent(&self, commit: CommitIndex) -> Option<CommitIndex> {
        self.parents.get(&commit)?.first().copied()
    }

    /// Whether a commit is inside one and outside the other. For ranges with the same excluded
    /// commits, only wrong clocks can cause that.
    pub(super) fn contradicts(&self, other: &Self) -> bool {
        self.outside.iter().any(|&commit| other.contains(commit))
            || other.outside.iter().any(|&commit| self.contains(commit))
    }
}

struct Walk<G> {
    graph: G,
    range: CommitRange,
    /// Newest first, and of equal dates the one met first.
    queue: BinaryHeap<(i64, Reverse<usize>, CommitIndex)>,
    waiting_inside: HashSet<CommitIndex>,
}

impl<G: Graph<Id = CommitIndex>> Walk<G> {
    fn meet(&mut self, commit: CommitIndex) -> Result<(), G::Error> {
        if self.range.parents.contains_key(&commit) {
            return Ok(());
        }
        let mut parents = Vec::new();
        self.graph.parents(commit, &mut parents)?;
        self.queue.push((self.graph.time(commit)?, Reverse(self.range.parents.len()), commit));
        if self.range.outside.contains(&commit) {
            parents.iter().for_each(|&parent| self.exclude(parent));
        } else {
            self.waiting_inside.insert(commit);
        }
        self.range.parents.insert(commit, parents);
        Ok(())
    }

    fn exclude(&mut self, commit: CommitIndex) {
        let mut stack = vec![commit];
        while let Some(commit) = stack.pop() {
            if self.range.outside.insert(commit) {
                self.waiting_inside.remove(&commit);
                stack.extend(self.range.parents.get(&commit).into_iter().flatten());
            }
        }
    }
}
