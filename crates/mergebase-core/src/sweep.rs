//! Merge bases in a history that was numbered beforehand.
//!
//! Number the commits depth first, first parents first, each after its parents. Then a commit's
//! *span*, the run of numbers just below its own that are all its ancestors, is long: for a commit
//! on the main line it is the whole history. So a topic's fork point is known to be an ancestor of
//! the main line at a glance, where a [`Walker`](crate::Walker) must walk the main line down to it.

use std::collections::BinaryHeap;

/// A history in which every commit has a rank above those of its parents.
pub(crate) trait Ranked {
    type Id: Copy + Ord;

    fn rank(&self, commit: Self::Id) -> i64;

    /// How many of the ranks just below the commit's belong to its ancestors alone.
    fn span(&self, commit: Self::Id) -> u32;

    fn parents(&self, commit: Self::Id) -> impl Iterator<Item = Self::Id>;
}

/// The span of a commit of this `rank`, given the rank and the span of each parent.
pub(crate) fn span_over(rank: i64, parents: &mut [(i64, u32)]) -> u32 {
    parents.sort_unstable();
    let touching = |low: i64, &(rank, span): &(i64, u32)| {
        if rank >= low - 1 { low.min(rank - i64::from(span)) } else { low }
    };
    u32::try_from(rank - parents.iter().rev().fold(rank, touching)).unwrap_or(0)
}

pub(crate) fn is_ancestor<R: Ranked>(history: &R, ancestor: R::Id, descendant: R::Id) -> bool {
    let mut lineage = Lineage::of(history, &[descendant]);
    let place = (history.rank(ancestor), ancestor);
    loop {
        if let Some(answer) = lineage.probe(place) {
            return answer;
        }
    }
}

/// The best commits that are ancestors of one of `left` and of one of `right`, highest first.
///
/// Walking one side costs about as much as it has commits of its own. Which side has fewer is not
/// known, so the two ways race.
pub(crate) fn bases<R: Ranked>(history: &R, left: &[R::Id], right: &[R::Id]) -> Vec<R::Id> {
    let mut searches = [Search::new(history, right, left), Search::new(history, left, right)];
    loop {
        for search in &mut searches {
            if !(0..16).all(|_| search.step()) {
                return std::mem::take(&mut search.bases);
            }
        }
    }
}

/// A commit's place in a total order in which parents are lower.
type Place<R> = (i64, <R as Ranked>::Id);

/// The ancestors of some commits, found from the top down and only as far as they are asked for.
struct Lineage<'a, R: Ranked> {
    history: &'a R,
    /// A commit may be here more than once.
    queue: BinaryHeap<Place<R>>,
    /// Every rank from here up to the last commit passed is an ancestor's.
    floor: i64,
}

impl<'a, R: Ranked> Lineage<'a, R> {
    fn of(history: &'a R, tips: &[R::Id]) -> Self {
        let queue = tips.iter().map(|&tip| (history.rank(tip), tip)).collect();
        Self { history, queue, floor: i64::MAX }
    }

    fn top(&self) -> Option<Place<R>> {
        self.queue.peek().copied()
    }

    fn remove(&mut self, top: Place<R>) {
        while self.top() == Some(top) {
            self.queue.pop();
        }
    }

    /// Replaces the highest commit with its parents.
    fn pass(&mut self, top @ (_, commit): Place<R>) {
        let mut parents = self.history.parents(commit).map(|id| (self.history.rank(id), id));
        // Overwriting the top is cheaper than removing it, and a parent is often the next top.
        if let (Some(parent), Some(mut slot)) = (parents.next(), self.queue.peek_mut()) {
            *slot = parent;
        }
        self.remove(top);
        parents.for_each(|parent| self.queue.push(parent));
    }

    /// Whether `place` is an ancestor's, or `None` after one more step towards knowing. No place
    /// may be higher than the one before.
    fn probe(&mut self, place: Place<R>) -> Option<bool> {
        match self.top() {
            _ if place.0 >= self.floor => Some(true),
            Some(top @ (rank, commit)) if top > place => {
                if let span @ 1.. = self.history.span(commit) {
                    self.floor = self.floor.min(rank - i64::from(span));
                }
                self.pass(top);
                None
            }
            top => Some(top == Some(place)),
        }
    }
}

/// Walks one side down to its common ancestors with the other.
struct Search<'a, R: Ranked> {
    own: Lineage<'a, R>,
    other: Lineage<'a, R>,
    /// The ancestors of `bases`.
    pruned: Lineage<'a, R>,
    bases: Vec<R::Id>,
}

impl<'a, R: Ranked> Search<'a, R> {
    fn new(history: &'a R, own: &[R::Id], other: &[R::Id]) -> Self {
        let [own, other, pruned] = [own, other, &[]].map(|tips| Lineage::of(history, tips));
        Self { own, other, pruned, bases: Vec::new() }
    }

    /// Visits one commit at most. Returns whether there is more to do.
    fn step(&mut self) -> bool {
        let Some(top) = self.own.top() else { return false };
        match self.other.probe(top) {
            None => {}
            Some(false) if self.other.top().is_none() => return false,
            Some(false) => self.own.pass(top),
            Some(true) => {
                let Some(is_pruned) = self.pruned.probe(top) else { return true };
                self.own.remove(top);
                if !is_pruned {
                    self.pruned.queue.push(top);
                    self.bases.push(top.1);
                }
            }
        }
        true
    }
}
