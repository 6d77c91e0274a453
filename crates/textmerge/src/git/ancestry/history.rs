//! A repository's commits as a graph for `mergebase-core`.

use mergebase_core::Graph;

use crate::git::Error;
use crate::git::store::{CommitIndex, Reader};

pub(super) struct History<'a>(pub(super) Reader<'a>);

impl Graph for History<'_> {
    type Id = CommitIndex;
    type Error = Error;

    #[inline]
    fn parents(
        &mut self,
        commit: CommitIndex,
        parents: &mut Vec<CommitIndex>,
    ) -> Result<(), Error> {
        self.0.parents(commit, |parent| parents.push(parent))
    }

    #[inline]
    fn generation(&mut self, commit: CommitIndex) -> Result<Option<u64>, Error> {
        Ok(self.0.commits().generation(commit))
    }

    #[inline]
    fn time(&mut self, commit: CommitIndex) -> Result<i64, Error> {
        self.0.time(commit)
    }
}
