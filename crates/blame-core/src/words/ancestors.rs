//! The revisions that one descends from.

use std::ops::Range;

/// A revision and its ancestors, as sorted ranges of their numbers. A history with no open or
/// abandoned branch needs one range, however long it is.
#[derive(Clone, Debug, Default)]
pub(super) struct Ancestors(Vec<Range<u32>>);

impl Ancestors {
    /// Past this the oldest ranges are dropped, which only forgets what they deleted. It bounds
    /// the cost of a revision in a history with very many abandoned drafts.
    const MAX_RANGES: usize = 256;

    pub(super) fn new<'a>(revision: u32, parents: impl Iterator<Item = &'a Self>) -> Self {
        let mut ranges: Vec<_> = parents.flat_map(|parent| &parent.0).cloned().collect();
        ranges.push(revision..revision + 1);
        ranges.sort_by_key(|range| range.start);
        ranges.dedup_by(|next, range| {
            let touches = next.start <= range.end;
            if touches {
                range.end = range.end.max(next.end);
            }
            touches
        });
        Self(ranges[ranges.len().saturating_sub(Self::MAX_RANGES)..].to_vec())
    }

    pub(super) fn contains(&self, revision: u32) -> bool {
        let passed = self.0.partition_point(|range| range.end <= revision);
        self.0.get(passed).is_some_and(|range| range.start <= revision)
    }
}
