//! A numbered copy of the part of a [`Graph`] that many queries are about.

use std::hash::Hash;

use foldhash::HashMap;

use crate::Graph;
use crate::sweep::{self, Ranked};

/// The rank of a commit whose parents are still being numbered.
const OPEN: u32 = u32::MAX;

/// Answers many merge-base queries about a [`Graph`], each in a few microseconds, at the price of
/// reading the whole history below their commits once. A [`Dag`](crate::Dag) has this built in.
///
/// Add the tip of the main line first: queries are quickest where first parents lead to it.
///
/// ```
/// # use std::convert::Infallible;
/// # use mergebase_core::{Graph, Index};
/// # struct Halves;
/// # impl Graph for Halves {
/// #     type Id = u64;
/// #     type Error = Infallible;
/// #     fn parents(&mut self, commit: u64, parents: &mut Vec<u64>) -> Result<(), Infallible> {
/// #         parents.extend((commit > 1).then_some(commit / 2));
/// #         Ok(())
/// #     }
/// # }
/// let mut index = Index::new();
/// for tip in [40, 43] {
///     index.add(Halves, tip)?;
/// }
/// assert_eq!(index.merge_bases_many(40, &[43]), Some(vec![10]));
/// assert_eq!(index.is_ancestor(5, 43), Some(true));
/// assert_eq!(index.is_ancestor(5, 44), None);
/// # Ok::<(), Infallible>(())
/// ```
#[derive(Clone, Debug)]
pub struct Index<Id> {
    ranks: HashMap<Id, u32>,
    /// By rank.
    commits: Vec<Numbered<Id>>,
    parents: Vec<u32>,
}

#[derive(Clone, Debug)]
struct Numbered<Id> {
    id: Id,
    span: u32,
    /// Where its parents end, and those of the next commit start.
    parents_end: usize,
}

impl<Id> Default for Index<Id> {
    fn default() -> Self {
        Self { ranks: HashMap::default(), commits: Vec::new(), parents: Vec::new() }
    }
}

impl<Id: Copy + Eq + Hash> Index<Id> {
    /// An empty index.
    pub fn new() -> Self {
        Self::default()
    }

    /// Reads `tip` and those of its ancestors that are not here yet.
    ///
    /// A commit stays out if its history has a cycle, or would be the 4,294,967,295th.
    ///
    /// # Errors
    ///
    /// The graph's. The index then holds some of the ancestors, and can still be used.
    pub fn add<G: Graph<Id = Id>>(&mut self, mut graph: G, tip: Id) -> Result<(), G::Error> {
        let mut stack = vec![tip];
        let outcome = self.number(&mut graph, &mut stack);
        for commit in stack {
            if self.ranks.get(&commit) == Some(&OPEN) {
                self.ranks.remove(&commit);
            }
        }
        outcome
    }

    /// As [`Walker::merge_bases_many`](crate::Walker::merge_bases_many), but in no promised order.
    /// `None` if one of the commits is not in the index.
    pub fn merge_bases_many(&self, one: Id, others: &[Id]) -> Option<Vec<Id>> {
        let others = others.iter().map(|other| self.ranks.get(other).copied());
        let bases =
            sweep::bases(self, &[*self.ranks.get(&one)?], &others.collect::<Option<Vec<_>>>()?);
        Some(bases.into_iter().map(|rank| self.commits[rank as usize].id).collect())
    }

    /// As [`Walker::is_ancestor`](crate::Walker::is_ancestor). `None` if one of the commits is not
    /// in the index.
    pub fn is_ancestor(&self, ancestor: Id, descendant: Id) -> Option<bool> {
        Some(sweep::is_ancestor(self, *self.ranks.get(&ancestor)?, *self.ranks.get(&descendant)?))
    }

    /// Each commit comes to the top of `stack` twice: to put its parents above it, and once they
    /// are numbered, to be numbered.
    fn number<G: Graph<Id = Id>>(
        &mut self,
        graph: &mut G,
        stack: &mut Vec<Id>,
    ) -> Result<(), G::Error> {
        let (mut parents, mut ranked) = (Vec::new(), Vec::new());
        while let Some(&commit) = stack.last() {
            if *self.ranks.entry(commit).or_insert(OPEN) != OPEN {
                stack.pop();
                continue;
            }
            parents.clear();
            ranked.clear();
            graph.parents(commit, &mut parents)?;
            for parent in parents.iter().rev() {
                match self.ranks.get(parent) {
                    None => stack.push(*parent),
                    Some(&OPEN) => return Ok(()),
                    Some(&rank) => ranked.push((i64::from(rank), self.span(rank))),
                }
            }
            let rank = self.commits.len() as u32;
            if rank == OPEN {
                break;
            } else if ranked.len() == parents.len() {
                self.parents.extend(ranked.iter().map(|&(rank, _)| rank as u32));
                let span = sweep::span_over(rank.into(), &mut ranked);
                self.commits.push(Numbered { id: commit, span, parents_end: self.parents.len() });
                self.ranks.insert(commit, rank);
                stack.pop();
            }
        }
        Ok(())
    }
}

impl<Id> Ranked for Index<Id> {
    type Id = u32;

    fn rank(&self, commit: u32) -> i64 {
        commit.into()
    }

    fn span(&self, commit: u32) -> u32 {
        self.commits[commit as usize].span
    }

    fn parents(&self, commit: u32) -> impl Iterator<Item = u32> {
        let end = |commit: u32| self.commits[commit as usize].parents_end;
        self.parents[commit.checked_sub(1).map_or(0, end)..end(commit)].iter().copied()
    }
}
