//! The single pass over the commits, newest first, which deals them out to chains.

use std::cmp::Reverse;
use std::collections::hash_map::Entry;
use std::collections::{BinaryHeap, HashMap};

use crate::{History, Options};

/// A commit's place on a chain: a line of commits in which each is the first parent of the last.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Place {
    pub chain: u32,
    pub position: u32,
}

/// A commit, ready to have its changes listed.
#[derive(Clone)]
pub(super) struct Visit<C> {
    pub commit: C,
    pub place: Place,
    /// Empty at a root or a boundary, and where they could not be read.
    pub parents: Vec<C>,
}

/// Commits that were reached but not yet visited.
pub(super) struct Frontier<C> {
    /// By time, then by index in `reached`.
    order: BinaryHeap<(i64, Reverse<usize>)>,
    /// Each commit with the place that it is offered. Of several children that have it as their
    /// first parent, the one on the oldest chain wins, which keeps the main line in one piece.
    reached: Vec<(C, Option<Place>)>,
    indexes: HashMap<C, usize>,
    chains: u32,
}

impl<C: Clone + Eq + std::hash::Hash> Frontier<C> {
    pub(super) fn new() -> Self {
        Self { order: BinaryHeap::new(), reached: Vec::new(), indexes: HashMap::new(), chains: 0 }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.order.is_empty()
    }

    /// Adds `commit`, unless it was reached before.
    ///
    /// The pass reads commits that no file may need, so it ignores errors. A file that does need
    /// the commit asks again, and reports them.
    pub(super) fn reach<H>(&mut self, history: &mut H, commit: &C, offer: Option<Place>)
    where
        H: History<Commit = C> + ?Sized,
    {
        match self.indexes.entry(commit.clone()) {
            Entry::Occupied(entry) => {
                let (_, place) = &mut self.reached[*entry.get()];
                *place = (*place).into_iter().chain(offer).min();
            }
            Entry::Vacant(entry) => {
                let time = history.time(commit).unwrap_or(i64::MAX);
                self.order.push((time, Reverse(*entry.insert(self.reached.len()))));
                self.reached.push((commit.clone(), offer));
            }
        }
    }

    pub(super) fn visit<H>(&mut self, history: &mut H, options: &Options) -> Option<Visit<C>>
    where
        H: History<Commit = C> + ?Sized,
    {
        let (_, Reverse(index)) = self.order.pop()?;
        let (commit, offer) = self.reached[index].clone();
        let place = offer.unwrap_or_else(|| {
            self.chains += 1;
            Place { chain: self.chains - 1, position: 0 }
        });
        let mut parents = Vec::new();
        if history.is_boundary(&commit).unwrap_or(true)
            || options.parents(history, &commit, &mut parents).is_err()
        {
            parents.clear();
        }
        let mut next = Some(Place { position: place.position + 1, ..place });
        for parent in &parents {
            self.reach(history, parent, next.take());
        }
        Some(Visit { commit, place, parents })
    }
}
