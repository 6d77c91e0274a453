//! An index: its layers as one table of commits, paths and nodes.

use std::fmt;
use std::ops::Range;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use super::codec::{Cursor, Damaged};
use super::layer::{CommitRecord, Counts, Layer, NONE, OCTOPUS, OpenError, Section};
use super::node::Node;

/// What a history's commits did to its files, for [`Indexed`](super::Indexed) to look up.
///
/// It numbers its commits from 0, and has every ancestor of each. Opening it reads only the
/// layers' headers. A lookup checks the bytes that it reads; where they are wrong it gives `None`,
/// and the index [is damaged](Self::is_damaged) from then on.
pub struct Index {
    key: u64,
    pub(super) layers: Vec<Arc<Layer>>,
    is_damaged: AtomicBool,
}

/// Where each layer has the entries of one path. An entry is a commit that has the path otherwise
/// than its first parent, and the node that the file is the same as from there on.
pub(super) struct PathEntries {
    /// One of the path's numbers. It has one in each layer that has entries for it.
    pub number: Option<u32>,
    ranges: Vec<Range<usize>>,
}

/// A file's last entry.
#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub commit: u32,
    /// [`NONE`] if the commit deleted the file.
    pub node: u32,
}

impl Entry {
    pub(super) fn read(row: &[u8; 8]) -> Self {
        let row = u64::from_le_bytes(*row);
        Self { commit: row as u32, node: (row >> 32) as u32 }
    }
}

impl Index {
    /// An index of no commits. `key` stands for whatever its answers depend on, such as the options
    /// of the diff: layers that are built on it open under no other.
    pub fn new(key: u64) -> Self {
        Self { key, layers: Vec::new(), is_damaged: AtomicBool::new(false) }
    }

    /// Puts a layer on top, as a [`Builder`](super::Builder) made it: a vector, or a mapped file.
    ///
    /// # Errors
    ///
    /// If its header is damaged, is of an unknown version, or was made for other layers below.
    pub fn push(
        &mut self,
        layer: impl AsRef<[u8]> + Send + Sync + UnwindSafe + RefUnwindSafe + 'static,
    ) -> Result<(), OpenError> {
        self.layers.push(Arc::new(Layer::open(Box::new(layer), self.stamp(), self.end())?));
        Ok(())
    }

    /// The index of the lowest `layers` layers.
    pub fn bottom(&self, layers: usize) -> Self {
        Self { layers: self.layers.iter().take(layers).cloned().collect(), ..Self::new(self.key) }
    }

    /// How many commits it has.
    pub fn commit_count(&self) -> u32 {
        self.end().commits
    }

    /// Whether a lookup has met damage. Answers that rest on a `None` from one must be dropped.
    pub fn is_damaged(&self) -> bool {
        self.is_damaged.load(Ordering::Relaxed)
    }

    /// Checks every checksum now.
    pub fn is_intact(&self) -> bool {
        let check = |layer: &Arc<Layer>| layer.blocks.get(0..layer.blocks.len()).map(drop);
        self.sound(self.layers.iter().try_for_each(check));
        !self.is_damaged()
    }

    /// The number of the commit that has this [name](super::Indexable::commit_name).
    pub fn find(&self, name: &[u8]) -> Option<u32> {
        let mut found = self.layers.iter().map(|layer| layer.find_commit(name));
        self.sound(found.find_map(Result::transpose)?)
    }

    /// The name of a commit.
    #[inline]
    pub fn name(&self, commit: u32) -> Option<&[u8]> {
        Some(self.record(commit)?.name)
    }

    /// The [time](crate::History::time) of a commit.
    #[inline]
    pub fn time(&self, commit: u32) -> Option<i64> {
        Some(self.record(commit)?.time)
    }

    /// Hands `each` the parents of a commit, in order.
    #[inline]
    pub fn parents(&self, commit: u32, mut each: impl FnMut(u32)) -> Option<()> {
        let [first, second] = self.record(commit)?.parents;
        let mut give = |parent| (parent < self.commit_count()).then(|| each(parent)).ok_or(Damaged);
        let mut list = || {
            if first != NONE {
                give(first)?;
            }
            if second & OCTOPUS == 0 {
                give(second)?;
            } else if second != NONE {
                let layer = self.layer_of_commit(commit)?;
                let mut others = layer.string(Section::Octopuses, second & !OCTOPUS)?;
                while !others.is_empty() {
                    give(others.number()?)?;
                }
            }
            Ok(())
        };
        self.sound(list())
    }

    /// The shared part of a commit's [note](super::Indexable::note), and its own.
    pub fn note(&self, commit: u32) -> Option<(&[u8], &[u8])> {
        let at = self.record(commit)?.note;
        self.sound(self.layer_of_commit(commit).and_then(|layer| {
            let mut own = layer.string(Section::Notes, at)?;
            let Cursor(shared) = layer.string(Section::Notes, own.number()?)?;
            Ok((shared, own.0))
        }))
    }

    /// What a lookup found, or `None` once its damage is noted.
    #[inline]
    pub(super) fn sound<T>(&self, found: Result<T, Damaged>) -> Option<T> {
        found.map_err(|Damaged| self.is_damaged.store(true, Ordering::Relaxed)).ok()
    }

    pub(super) fn stamp(&self) -> u64 {
        self.layers.last().map_or(self.key, |layer| layer.stamp)
    }

    #[inline]
    pub(super) fn end(&self) -> Counts {
        self.layers.last().map_or(Counts::default(), |layer| layer.end)
    }

    #[inline]
    pub(super) fn record(&self, commit: u32) -> Option<CommitRecord<'_>> {
        self.sound(self.layer_of_commit(commit).ok()?.commit(commit))
    }

    #[inline]
    fn layer(&self, has: impl Fn(Counts) -> bool) -> Result<&Layer, Damaged> {
        self.layers.iter().map(|layer| &**layer).find(|layer| has(layer.end)).ok_or(Damaged)
    }

    #[inline]
    fn layer_of_commit(&self, commit: u32) -> Result<&Layer, Damaged> {
        self.layer(|end| commit < end.commits)
    }

    #[inline]
    pub(super) fn layer_of_node(&self, address: u32) -> Result<&Layer, Damaged> {
        self.layer(|end| address < end.nodes)
    }

    #[inline]
    pub(super) fn node(&self, address: u32) -> Result<Node<'_>, Damaged> {
        let layer = self.layer_of_node(address)?;
        Node::read(address, layer.string(Section::Nodes, address - layer.first.nodes)?)
    }

    pub(super) fn path_name(&self, path: u32) -> Result<&[u8], Damaged> {
        self.layer(|end| path < end.paths)?.path_name(path)
    }

    pub(super) fn entries(&self, path: &[u8]) -> Result<PathEntries, Damaged> {
        let mut entries = PathEntries { number: None, ranges: Vec::new() };
        for layer in &self.layers {
            let number = layer.find_path(path)?;
            entries.number = entries.number.or(number);
            entries.ranges.push(number.map_or(Ok(0..0), |number| layer.entries(number))?);
        }
        Ok(entries)
    }

    /// The last entry of a path along first parents from `commit`, unless there is no file.
    ///
    /// A chain's commits have consecutive numbers, so one search covers it. If it has no entry, the
    /// search goes on from where it branched off.
    pub(super) fn last_entry(
        &self,
        path: &PathEntries,
        mut commit: u32,
    ) -> Result<Option<Entry>, Damaged> {
        while commit != NONE {
            let nth = self.layers.iter().position(|layer| commit < layer.end.commits);
            let nth = nth.ok_or(Damaged)?;
            let layer = &self.layers[nth];
            let chain = layer.commit(commit)?.chain;
            let rows = layer.blocks.get_again(path.ranges[nth].clone())?.as_chunks().0;
            let earlier = &rows[..rows.partition_point(|row| Entry::read(row).commit <= commit)];
            if let Some(entry) = earlier.last().map(Entry::read).filter(|e| e.commit >= chain) {
                return Ok((entry.node != NONE).then_some(entry));
            }
            if !(layer.first.commits..=commit).contains(&chain) {
                return Err(Damaged);
            }
            commit = layer.commit(chain)?.parents[0];
            if (chain..NONE).contains(&commit) {
                return Err(Damaged);
            }
        }
        Ok(None)
    }
}

impl fmt::Debug for Index {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Index")
            .field("layers", &self.layers.len())
            .field("commits", &self.commit_count())
            .finish_non_exhaustive()
    }
}
