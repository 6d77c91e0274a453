//! Reading a graph for a walk: counting the work, and checking the generations.

use crate::Graph;

/// Why a walk was cut short.
pub(super) enum Stop<E> {
    Graph(E),
    /// A parent's generation is not below its child's.
    Misordered,
}

pub(super) type Step<T, G> = Result<T, Stop<<G as Graph>::Error>>;

/// A generation, where an unknown one is above all others, as its commit is in the history.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Generation(u64);

impl Generation {
    pub(super) const UNKNOWN: Self = Self(u64::MAX);

    pub(super) fn is_known(self) -> bool {
        self != Self::UNKNOWN
    }

    /// Fails unless a parent of this commit may have the generation `parent`.
    pub(super) fn check_parent<E>(self, parent: Self) -> Result<(), Stop<E>> {
        if parent < self || !self.is_known() { Ok(()) } else { Err(Stop::Misordered) }
    }
}

#[derive(Clone, Debug)]
pub(super) struct Reader<G> {
    pub(super) graph: G,
    pub(super) visited: u64,
    pub(super) trusts_generations: bool,
}

impl<G: Graph> Reader<G> {
    pub(super) fn generation(&mut self, commit: G::Id) -> Step<Generation, G> {
        if !self.trusts_generations {
            return Ok(Generation::UNKNOWN);
        }
        let generation = self.graph.generation(commit).map_err(Stop::Graph)?;
        Ok(generation.map_or(Generation::UNKNOWN, Generation))
    }

    pub(super) fn time(&mut self, commit: G::Id) -> Step<i64, G> {
        self.graph.time(commit).map_err(Stop::Graph)
    }

    /// Replaces the contents of `parents`.
    pub(super) fn parents(&mut self, commit: G::Id, parents: &mut Vec<G::Id>) -> Step<(), G> {
        self.visited += 1;
        parents.clear();
        self.graph.parents(commit, parents).map_err(Stop::Graph)
    }
}
