//! Making an index's next layer.
//!
//! 1. [`commits`] finds the commits that the index lacks, and numbers them in chains.
//! 2. [`entries`] lists what each did to its first parent's files.
//! 3. [`links`] finds, as the walk would, what each of those files descends from.
//! 4. [`contents`] diffs those that are nodes.
//! 5. [`write`] lays all that out, and adds the snapshots.
//!
//! Threads share the three steps in the middle. The bytes do not depend on how many there are.
//!
//! Entries outnumber all else by far, so a build keeps three pairs of words for each and no more: the
//! entry, its link, and at the end its stored form.

mod commits;
mod contents;
mod entries;
mod links;
mod pool;
mod write;

use std::fmt;
use std::num::NonZeroUsize;

pub use pool::{BuildError, Stage};

use self::commits::Commits;
use self::entries::Entries;
use self::pool::Pool;
use super::indexable::Indexable;
use super::stack::Index;

/// A layer is made again, with all above it, unless it has this many times their commits. So a
/// million commits lie in at most 13 layers, and most often in 3 or 4, if those may be of any size.
const GROWTH: usize = 3;

/// What to store so that an [`Index`] has some more commits.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Update {
    /// How many of the lowest layers stay.
    pub kept: usize,
    /// The layer that takes the place of the others.
    pub layer: Vec<u8>,
    /// How many commits the index then has.
    pub commits: usize,
    /// How many of them it did not have.
    pub added: usize,
}

/// Indexes a history, of which `open` gives each thread its own.
#[must_use]
pub struct Builder<F> {
    open: F,
    threads: NonZeroUsize,
    layout: bool,
    max_commits: usize,
}

impl<H, F> Builder<F>
where
    H: Indexable<Commit: Send + Sync, Path: Send + Sync, Version: Send + Sync, Error: Send>,
    F: Fn() -> H + Sync,
{
    /// A builder that works on the calling thread alone.
    pub fn new(open: F) -> Self {
        Self { open, threads: NonZeroUsize::MIN, layout: false, max_commits: usize::MAX }
    }

    /// Works on up to this many threads.
    pub fn threads(self, threads: NonZeroUsize) -> Self {
        Self { threads, ..self }
    }

    /// Stores [`History::reformatted_lines`](crate::History::reformatted_lines) too.
    pub fn layout(self, yes: bool) -> Self {
        Self { layout: yes, ..self }
    }

    /// Makes no layer of more than this many commits, which bounds the memory and the time of an
    /// update. Where more are missing it adds the oldest, so update again until none is.
    pub fn max_commits(self, commits: NonZeroUsize) -> Self {
        Self { max_commits: commits.get(), ..self }
    }

    /// Adds `tips` and their ancestors to `index`. Gives `None` if it has them all.
    ///
    /// Small layers are folded into the new one. Of their commits, those stay that are ancestors of
    /// `tips` or of `live`, so what was rebased away does not pile up. `progress` hears how much of
    /// a stage is done, and of how much.
    ///
    /// # Errors
    ///
    /// If the history fails or breaks its contract, `index` is damaged, or it would pass 4 GiB.
    pub fn update(
        &self,
        index: &Index,
        tips: &[H::Commit],
        live: &[H::Commit],
        progress: &mut dyn FnMut(Stage, usize, usize),
    ) -> Result<Option<Update>, BuildError<H::Error>> {
        let mut pool = Pool::new(&self.open, self.threads, progress);
        let mut commits = Commits::find(&mut pool, index, tips, self.max_commits)?;
        let added = commits.list.len();
        if added == 0 {
            return Ok(None);
        }
        let (mut kept, mut above) = (index.layers.len(), added);
        for layer in index.layers.iter().rev() {
            let count = (layer.end.commits - layer.first.commits) as usize;
            if count >= GROWTH * above || count + above > self.max_commits {
                break;
            }
            (kept, above) = (kept - 1, above + count);
        }
        let base = index.bottom(kept);
        if kept < index.layers.len() {
            let reached = Commits::find(&mut pool, &base, live, usize::MAX)?.list.into_iter();
            let staying = reached.filter(|commit| index.find(&commit.name).is_some());
            let tips: Vec<_> = tips.iter().cloned().chain(staying.map(|c| c.id)).collect();
            commits = Commits::find(&mut pool, &base, &tips, usize::MAX)?;
        }
        let entries = Entries::list(&mut pool, &base, &commits)?;
        let links = links::find(&mut pool, &entries)?;
        let contents = contents::find(&mut pool, &entries, &links, self.layout)?;
        let layer = write::layer(entries, links, contents)?;
        if index.is_damaged() || base.is_damaged() {
            return Err(BuildError::Damaged);
        }
        let commits = base.commit_count() as usize + commits.list.len();
        Ok(Some(Update { kept, layer, commits, added }))
    }
}

impl<F> fmt::Debug for Builder<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("threads", &self.threads)
            .field("layout", &self.layout)
            .field("max_commits", &self.max_commits)
            .finish_non_exhaustive()
    }
}
