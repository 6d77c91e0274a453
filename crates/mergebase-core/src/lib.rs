//! Merge bases and ancestry queries over any commit graph.
//!
//! A commit is its own ancestor. The *merge bases* of two commits are their common ancestors that
//! are not an ancestor of another common ancestor.
//!
//! | To query | Use |
//! |---|---|
//! | Parent lists, once | [`merge_bases`] |
//! | A graph held in memory, which may grow and which threads share | [`Dag`] |
//! | A store of your own, reading only what the query needs | [`Graph`] and [`Walker`] |
//! | A store of your own, thousands of times | [`Graph`] and [`Index`] |
//!
//! ```
//! use mergebase_core::Dag;
//!
//! let mut dag = Dag::from_parents([(2, vec![1]), (3, vec![1]), (4, vec![2, 3])])?;
//! dag.insert(5, [3, 2])?;
//! assert_eq!(dag.merge_bases(&4, &5)?, [&2, &3]);
//! assert!(dag.is_ancestor(&1, &5)?);
//! assert_eq!(dag.ahead_behind(&4, &2)?.ahead, 2);
//! # Ok::<(), mergebase_core::Error<u32>>(())
//! ```
//!
//! Nothing recurses, so a history can be of any depth. With the `serde` feature, a [`Dag`] is read
//! and written as a map from each commit to its parents.

mod dag;
mod diagram;
mod error;
mod graph;
mod index;
mod sweep;
mod walk;

pub use dag::Dag;
pub use diagram::Diagram;
pub use error::Error;
pub use graph::Graph;
pub use index::Index;
pub use walk::{AheadBehind, Walker};

/// The merge bases of `x` and `y`, sorted, in the graph given by each commit's `parents`.
///
/// A parent with no entry of its own is a root. For more than one query, build a [`Dag`].
///
/// ```
/// let parents = [("B", vec!["A"]), ("C", vec!["B"]), ("D", vec!["B"]),
///                ("E", vec!["C", "D"]), ("F", vec!["D"])];
/// // A and B are common ancestors too, but they are ancestors of D.
/// assert_eq!(mergebase_core::merge_bases(parents, &"E", &"F")?, ["D"]);
/// # Ok::<(), mergebase_core::Error<&str>>(())
/// ```
///
/// # Errors
///
/// [`Error::UnknownCommit`] if `x` or `y` is not in the graph, and those of [`Dag::from_parents`].
pub fn merge_bases<K: Ord + Clone>(
    parents: impl IntoIterator<Item = (K, impl IntoIterator<Item = K>)>,
    x: &K,
    y: &K,
) -> Result<Vec<K>, Error<K>> {
    Ok(Dag::from_parents(parents)?.merge_bases(x, y)?.into_iter().cloned().collect())
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct ReadmeExamples;
