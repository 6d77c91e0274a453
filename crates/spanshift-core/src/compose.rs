//! Building lists of hunks, and composing two of them.

use std::ops::Range;

use crate::mapping::Hunk;

/// Hunks in their one canonical form: none is a no-op, and no two insertions or two deletions
/// touch. Other hunks that touch stay apart, as a span may end between them.
#[derive(Default)]
pub(crate) struct HunkList(Vec<Hunk>);

impl HunkList {
    /// Appends an edit that starts at or after the end of the last.
    pub(crate) fn push(&mut self, Range { start, end }: Range<usize>, new_len: usize) {
        if start == end && new_len == 0 {
            return;
        }
        let new_start = self.0.last().map_or(start, |last| last.new_end + (start - last.end));
        let new_end = new_start + new_len;
        match self.0.last_mut() {
            Some(last) if last.start == end || last.new_start == new_end => {
                (last.end, last.new_end) = (end, new_end);
            }
            _ => self.0.push(Hunk { start, end, new_start, new_end }),
        }
    }

    pub(crate) fn finish(self) -> Vec<Hunk> {
        self.0
    }
}

/// The hunks of `first` followed by `second`.
///
/// Both lists are laid over the text between them, where each hunk is a range with a length on its
/// far side. Ranges that overlap there become one hunk.
pub(crate) fn compose(mut first: &[Hunk], mut second: &[Hunk]) -> Vec<Hunk> {
    let mut list = HunkList::default();
    // An old offset is its middle offset plus `to_old`, wrapping, and likewise for a new one.
    let (mut to_old, mut to_new) = (0_usize, 0_usize);
    while let Some((_, Range { start, .. })) = earliest(first, second) {
        let (old_start, new_start) = (start.wrapping_add(to_old), start.wrapping_add(to_new));
        let mut group_end = None;
        while let Some((in_first, range)) = earliest(first, second)
            && group_end.is_none_or(|end| range.start < end)
        {
            group_end = group_end.max(Some(range.end));
            if in_first {
                to_old = first[0].end.wrapping_sub(range.end);
                first = &first[1..];
            } else {
                to_new = second[0].new_end.wrapping_sub(range.end);
                second = &second[1..];
            }
        }
        let end = group_end.unwrap_or(start);
        list.push(old_start..end.wrapping_add(to_old), end.wrapping_add(to_new) - new_start);
    }
    list.finish()
}

/// The next range in the middle text, and whether it comes from `first`.
fn earliest(first: &[Hunk], second: &[Hunk]) -> Option<(bool, Range<usize>)> {
    let a = first.first().map(|hunk| (true, hunk.new_start..hunk.new_end));
    let b = second.first().map(|hunk| (false, hunk.start..hunk.end));
    a.into_iter().chain(b).min_by_key(|(_, range)| (range.start, range.end))
}
