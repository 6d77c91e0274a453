//! Merging counts, as a check on merging texts.

use std::hash::Hash;

use foldhash::HashMap;

/// How often each item occurs in the base, ours, theirs and the result.
pub(super) struct Counts<T>(pub(super) HashMap<T, [isize; 4]>);

impl<T: Hash + Eq> Counts<T> {
    pub(super) fn new(items: [impl Iterator<Item = T>; 4]) -> Self {
        let mut counts: HashMap<T, [isize; 4]> = HashMap::default();
        for (version, items) in items.into_iter().enumerate() {
            items.for_each(|item| counts.entry(item).or_default()[version] += 1);
        }
        Self(counts)
    }

    /// Whether each item is in the result as often as the changes of both sides say. What both add or
    /// both remove may be one change or two.
    pub(super) fn add_up(&self) -> bool {
        self.0.values().all(|&[base, ours, theirs, merged]| {
            let [ours, theirs, merged] = [ours, theirs, merged].map(|count| count - base);
            let both = ours + theirs;
            match (ours.signum(), theirs.signum()) {
                (1, 1) => (ours.max(theirs)..=both).contains(&merged),
                (-1, -1) => (both..=ours.min(theirs)).contains(&merged),
                _ => merged == both,
            }
        })
    }
}
