//! The trait through which queries read a history.

use std::hash::Hash;

/// A history that a [`Walker`](crate::Walker) reads one commit at a time.
///
/// Only [`parents`](Self::parents) decides the answers. Generations let a walk stop early, and
/// times guide it where there are none. A walk may ask about a commit more than once, so keep
/// what is costly to load.
///
/// ```
/// use std::convert::Infallible;
/// use mergebase_core::{Graph, Walker};
///
/// /// An endless binary tree, in which the parent of n is n / 2.
/// struct Halves;
///
/// impl Graph for Halves {
///     type Id = u64;
///     type Error = Infallible;
///
///     fn parents(&mut self, commit: u64, parents: &mut Vec<u64>) -> Result<(), Infallible> {
///         parents.extend((commit > 1).then_some(commit / 2));
///         Ok(())
///     }
///
///     fn generation(&mut self, commit: u64) -> Result<Option<u64>, Infallible> {
///         Ok(Some(commit))
///     }
/// }
///
/// let mut walker = Walker::new(Halves);
/// assert_eq!(walker.merge_bases(4_000_000, 4_000_003)?, [1_000_000]);
/// assert!(walker.visited() <= 5);
/// # Ok::<(), Infallible>(())
/// ```
pub trait Graph {
    /// The name of a commit: an index or a hash.
    type Id: Copy + Eq + Hash;

    /// Why a commit could not be read. It ends the query.
    type Error;

    /// Appends the parents of `commit` to `parents`, which is empty.
    ///
    /// # Errors
    ///
    /// If the commit cannot be read.
    fn parents(&mut self, commit: Self::Id, parents: &mut Vec<Self::Id>)
    -> Result<(), Self::Error>;

    /// A number greater than that of each of the commit's parents, if one is known.
    ///
    /// The newest part of a history may go without, but if a commit has a generation, so must its
    /// parents. A walk that sees these rules broken starts again and ignores all generations.
    ///
    /// # Errors
    ///
    /// If the commit cannot be read.
    fn generation(&mut self, _commit: Self::Id) -> Result<Option<u64>, Self::Error> {
        Ok(None)
    }

    /// When the commit was made. Among commits of equal or unknown generation, the latest is
    /// visited first. A wrong clock can slow a query down, but cannot change its answer.
    ///
    /// # Errors
    ///
    /// If the commit cannot be read.
    fn time(&mut self, _commit: Self::Id) -> Result<i64, Self::Error> {
        Ok(0)
    }
}

impl<G: Graph + ?Sized> Graph for &mut G {
    type Id = G::Id;
    type Error = G::Error;

    fn parents(&mut self, commit: G::Id, parents: &mut Vec<G::Id>) -> Result<(), G::Error> {
        (**self).parents(commit, parents)
    }

    fn generation(&mut self, commit: G::Id) -> Result<Option<u64>, G::Error> {
        (**self).generation(commit)
    }

    fn time(&mut self, commit: G::Id) -> Result<i64, G::Error> {
        (**self).time(commit)
    }
}
