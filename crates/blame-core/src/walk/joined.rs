//! Choosing one origin for a line that joins several old ones.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use crate::{Hunk, LineNumber};

/// Later is greater: by time, then by having crossed fewer diffs, then by place in the file.
type Age = (i64, Reverse<u32>, LineNumber);

/// The newest origin so far of each joined line. It is final only when the walk ends.
pub(crate) struct Joined<C, P>(BTreeMap<LineNumber, (Age, Hunk<C, P>)>);

impl<C: Clone, P: Clone> Joined<C, P> {
    pub(crate) fn new() -> Self {
        Self(BTreeMap::new())
    }

    /// Offers `hunk`, whose commit has this `time` and lies `depth` diffs back, to each of its lines.
    pub(crate) fn offer(&mut self, hunk: &Hunk<C, P>, time: i64, depth: u32) {
        for offset in 0..hunk.lines {
            let start = LineNumber::from_index(hunk.start.index() + offset);
            let orig_start = LineNumber::from_index(hunk.orig_start.index().saturating_add(offset));
            let age = (time, Reverse(depth), orig_start);
            if self.0.get(&start).is_none_or(|(newest, _)| *newest < age) {
                self.0.insert(start, (age, Hunk { start, lines: 1, orig_start, ..hunk.clone() }));
            }
        }
    }

    pub(crate) fn take(&mut self) -> impl Iterator<Item = Hunk<C, P>> + use<C, P> {
        std::mem::take(&mut self.0).into_values().map(|(_, hunk)| hunk)
    }
}
