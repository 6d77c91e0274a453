//! The walk's end of the pipeline that reads ahead for it.

use std::sync::mpsc::Receiver;

use foldhash::HashSet;

use super::File;
use crate::git::ObjectId;
use crate::git::store::{Bytes, Cache, CommitIndex};

/// The versions that some commits' diffs need.
pub(super) struct Batch<T> {
    pub(super) commits: Vec<CommitIndex>,
    /// That of the last commit.
    pub(super) time: i64,
    pub(super) blobs: Vec<T>,
}

type Batches = Receiver<Batch<(ObjectId, Bytes)>>;

/// Starts the pipeline at a file, if there are cores and threads for it.
type Start<'a> = &'a (dyn Fn(&File) -> Option<Batches> + Sync);

/// A walk gets help once it has rebuilt this many versions. A shorter one is over before two
/// threads could have started and warmed their caches.
const PATIENCE: u64 = 12;

pub(super) struct Supply<'a> {
    start: Option<Start<'a>>,
    /// Where the walk began.
    first: Option<File>,
    batches: Option<Batches>,
    passed: HashSet<CommitIndex>,
    time: i64,
    blobs: Cache<ObjectId, Bytes>,
}

impl<'a> Supply<'a> {
    pub(super) fn new(start: Start<'a>) -> Self {
        let (passed, blobs) = (HashSet::default(), Cache::new(1 << 20));
        Self { start: Some(start), first: None, batches: None, passed, time: i64::MAX, blobs }
    }

    /// Waits until the pipeline has passed `file`, whose commit has this `time`. The walk has read
    /// `blobs` versions so far.
    pub(super) fn catch_up(&mut self, file: &File, time: i64, blobs: u64) {
        let first = self.first.get_or_insert_with(|| file.clone());
        if let Some(start) = self.start.take_if(|_| blobs >= PATIENCE) {
            self.batches = start(first);
        }
        // Copied lines take the walk to commits that the pipeline never passes.
        while self.time >= time
            && !self.passed.contains(&file.commit)
            && let Some(batch) = self.batches.as_ref().and_then(|batches| batches.recv().ok())
        {
            self.time = batch.time;
            self.passed.extend(batch.commits);
            for (id, blob) in batch.blobs {
                self.blobs.insert(id, blob.clone(), blob.len());
            }
        }
    }

    pub(super) fn blob(&mut self, id: ObjectId) -> Option<Bytes> {
        self.blobs.get(&id)
    }
}
