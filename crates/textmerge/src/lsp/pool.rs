//! The threads that workers run on. However many documents are asked about at once, only so many
//! blames are in memory.

use std::collections::VecDeque;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Condvar, Mutex};
use std::time::Duration;
use std::{io, thread};

use crate::threads::{lock, unpoisoned};

type Work = Box<dyn FnOnce() + Send>;

pub(super) struct Pool {
    most_threads: usize,
    state: Arc<Mutex<State>>,
}

#[derive(Default)]
struct State {
    threads: usize,
    waiting: VecDeque<Work>,
}

impl Pool {
    pub(super) fn new(most_threads: usize) -> Self {
        Self { most_threads, state: Arc::default() }
    }

    /// Runs `work` now, or when a thread is free.
    pub(super) fn run(&self, work: impl FnOnce() + Send + 'static) -> io::Result<()> {
        let mut state = lock(&self.state);
        if state.threads < self.most_threads {
            let shared = self.state.clone();
            thread::Builder::new().spawn(move || {
                while let Some(work) = next(&shared) {
                    // The panic has been reported, and the thread is still needed.
                    let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(work));
                }
            })?;
            state.threads += 1;
        }
        state.waiting.push_back(Box::new(work));
        Ok(())
    }
}

/// The next work for a thread, which is counted out if there is none.
fn next(state: &Mutex<State>) -> Option<Work> {
    let mut state = lock(state);
    let work = state.waiting.pop_front();
    state.threads -= usize::from(work.is_none());
    work
}

/// A file's first answer takes tens of megabytes. With two at once, one slow file blocks no other.
pub(super) static WALKS: Gate = Gate::new(2);

/// Lets only so many threads do something at once.
pub(super) struct Gate {
    free: Mutex<usize>,
    entries: AtomicUsize,
    places: usize,
    wake: Condvar,
}

/// A place inside a [`Gate`], which is given up when it is dropped.
pub(super) struct Pass<'a>(&'a Gate);

impl Gate {
    const fn new(places: usize) -> Self {
        Self {
            free: Mutex::new(places),
            entries: AtomicUsize::new(0),
            places,
            wake: Condvar::new(),
        }
    }

    pub(super) fn enter(&self) -> Pass<'_> {
        *unpoisoned(self.wake.wait_while(lock(&self.free), |free| *free == 0)) -= 1;
        self.entries.fetch_add(1, Ordering::Relaxed);
        Pass(self)
    }

    /// Returns once nobody is inside, and nobody has entered for the length of `pause`.
    pub(super) fn wait_for_quiet(&self, pause: Duration) {
        loop {
            let before = self.entries.load(Ordering::Relaxed);
            thread::sleep(pause);
            if *lock(&self.free) == self.places && self.entries.load(Ordering::Relaxed) == before {
                return;
            }
        }
    }
}

impl Drop for Pass<'_> {
    fn drop(&mut self) {
        *lock(&self.0.free) += 1;
        self.0.wake.notify_one();
    }
}

#[cfg(test)]
mod tests {
    use std::sync::mpsc;

    use super::*;

    #[test]
    fn a_burst_waits_for_its_few_threads() {
        let (pool, gate, (sender, done)) =
            (Pool::new(3), Arc::new(Mutex::new(())), mpsc::channel());
        let closed = lock(&gate);
        for _ in 0..50 {
            let (gate, sender) = (gate.clone(), sender.clone());
            let work = move || {
                drop(lock(&gate));
                sender.send(thread::current().id()).unwrap();
            };
            pool.run(work).unwrap();
        }
        drop((closed, sender));
        let threads: Vec<_> = done.iter().collect();
        assert_eq!(threads.len(), 50);
        assert!(foldhash::HashSet::from_iter(threads).len() <= 3);
    }
}
