//! Sharing a stage's jobs among threads, each with a history of its own.

use std::num::NonZeroUsize;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::{panic, thread};

use crate::History;
use crate::index::codec::Damaged;

/// A long part of the work on an index, in the order in which they come.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Listing what each commit changed.
    Commits,
    /// Finding what each changed file descends from.
    Renames,
    /// Comparing each version of a file with those before it.
    Diffs,
}

/// Why a layer could not be made. `E` is the history's own error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BuildError<E> {
    /// The history could not be read.
    #[error(transparent)]
    History(E),
    /// The history broke its contract, as this says.
    #[error("the history is invalid: {0}")]
    Invalid(&'static str),
    /// The index that was to be extended is damaged.
    #[error("the index is damaged")]
    Damaged,
    /// The format cannot hold so much.
    #[error("the index would be larger than 4 GiB")]
    TooLarge,
}

impl<E> From<Damaged> for BuildError<E> {
    fn from(Damaged: Damaged) -> Self {
        Self::Damaged
    }
}

pub(super) type Built<T, H> = Result<T, BuildError<<H as History>::Error>>;

pub(super) struct Pool<'a, H> {
    open: &'a (dyn Fn() -> H + Sync),
    threads: usize,
    progress: &'a mut dyn FnMut(Stage, usize, usize),
    /// The calling thread's.
    history: H,
}

impl<'a, H: History<Error: Send>> Pool<'a, H> {
    pub(super) fn new(
        open: &'a (dyn Fn() -> H + Sync),
        threads: NonZeroUsize,
        progress: &'a mut dyn FnMut(Stage, usize, usize),
    ) -> Self {
        Self { open, threads: threads.get(), progress, history: open() }
    }

    pub(super) fn history(&mut self) -> &mut H {
        &mut self.history
    }

    /// Says that the first stage has yet to begin, and will have at least so many commits.
    pub(super) fn report_found(&mut self, commits: usize) {
        (self.progress)(Stage::Commits, 0, commits);
    }

    /// What `work` gives for each of `jobs`, in order. A job stays on one thread, since its
    /// items need much the same data.
    pub(super) fn map<T: Sync, R: Send>(
        &mut self,
        stage: Stage,
        jobs: &[&[T]],
        work: impl Fn(&mut H, &[T]) -> Built<R, H> + Sync,
    ) -> Built<Vec<R>, H> {
        let (next, done) = (AtomicUsize::new(0), AtomicUsize::new(0));
        let total = jobs.iter().map(|job| job.len()).sum();
        let run = |history: &mut H, tell: &mut dyn FnMut(usize)| {
            let mut results = Vec::new();
            while let number = next.fetch_add(1, Relaxed)
                && let Some(job) = jobs.get(number)
            {
                let result = work(history, job);
                if result.is_err() {
                    next.store(jobs.len(), Relaxed);
                }
                results.push((number, result));
                tell(done.fetch_add(job.len(), Relaxed) + job.len());
            }
            results
        };
        let open = self.open;
        (self.progress)(stage, 0, total);
        let mut results = thread::scope(|scope| {
            // A thread that cannot start leaves its share to the others.
            let help = || run(&mut open(), &mut drop);
            let helpers: Vec<_> = (1..self.threads.min(jobs.len()))
                .map_while(|_| thread::Builder::new().spawn_scoped(scope, help).ok())
                .collect();
            let mut results =
                run(&mut self.history, &mut |done| (self.progress)(stage, done, total));
            for helper in helpers {
                results.extend(helper.join().unwrap_or_else(|cause| panic::resume_unwind(cause)));
            }
            results
        });
        results.sort_unstable_by_key(|(number, _)| *number);
        results.into_iter().map(|(_, result)| result).collect()
    }
}
