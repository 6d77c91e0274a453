//! The index, from which a blame needs no walk: using it, and keeping it.

mod indexer;
mod source;

use blame_core::index::{Fit, Indexed};
pub use indexer::{IndexSummary, Indexer};

use super::BlameOptions;
use super::history::GitHistory;
use crate::git::store::Reader;
use crate::git::{Error, Repository};

/// What a walk should be given: the repository, with its index if the reader has one.
pub(super) type IndexedHistory<'a> = Indexed<GitHistory<'a>>;

impl<'a> GitHistory<'a> {
    /// This history, with as much of its reader's index as is sound under its options.
    pub(super) fn indexed(self) -> IndexedHistory<'a> {
        let options = self.context.options;
        let Some((index, kind)) = self.reader.commits().stored().cloned() else {
            return Indexed::new(self, None, Fit::default());
        };
        let fit = Fit::default()
            .diffs(kind.diff == options.diff)
            .layout(kind.layout == options.index_kind().layout)
            .renames(options.follow_renames)
            .unbounded(options.is_unbounded());
        Indexed::new(self, Some(index), fit)
    }
}

impl Repository {
    /// Runs `work` with a reader that has the index for `options`, if there is one, and once more
    /// without if that turns out to be damaged. [`Context::publish`](super::context::Context::publish)
    /// lets no hunk out after that, so work that streams need only skip what it has sent.
    pub(super) fn read_history<T>(
        &self,
        options: &BlameOptions,
        work: impl FnMut(Reader<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        // An index knows only the parents that the repository gives.
        if options.index && options.grafts.is_empty() && !options.is_reverse() {
            self.store()?.read_indexed(&options.index_kind(), work)
        } else {
            self.store()?.read(work)
        }
    }
}
