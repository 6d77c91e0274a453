//! What can be wrong with a graph or a query.

use std::fmt::Debug;

/// Why a [`Dag`](crate::Dag) refused a commit or a query. The graph is left as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error<K> {
    /// A query names a commit that is in the graph neither as a commit nor as a parent.
    #[error("unknown commit {0:?}")]
    UnknownCommit(K),

    /// A commit would be its own proper ancestor. Each of these has the next as a parent, and the
    /// last has the first. The least comes first.
    #[error("the parents form a cycle: {}", describe_cycle(.0))]
    Cycle(Vec<K>),

    /// A commit that has parents was given again with other parents.
    #[error("commit {0:?} is listed twice, with different parents")]
    ConflictingParents(K),

    /// The graph would have more than 4,294,967,294 commits or parent links.
    #[error("the graph has too many commits or parent links: the limit is 4,294,967,294 of each")]
    TooLarge,
}

impl<K: Ord> Error<K> {
    pub(crate) fn cycle(mut commits: Vec<K>) -> Self {
        let least = (0..commits.len()).min_by_key(|&index| &commits[index]).unwrap_or(0);
        commits.rotate_left(least);
        Self::Cycle(commits)
    }
}

fn describe_cycle(commits: &[impl Debug]) -> String {
    const SHOWN: usize = 20;
    let mut steps: Vec<_> = commits.iter().take(SHOWN).map(|key| format!("{key:?}")).collect();
    if commits.len() > SHOWN {
        steps.push(format!("({} more)", commits.len() - SHOWN));
    }
    steps.extend(steps.first().cloned());
    steps.join(" -> ")
}
