//! Sets of lines, as sorted ranges that neither overlap nor touch.

use std::ops::Range;

use crate::BlameError;

/// The set of `lines`, which a caller chose from a file of `count` lines.
pub(crate) fn checked<E>(
    lines: impl IntoIterator<Item = Range<u32>>,
    count: u32,
) -> Result<Vec<Range<u32>>, BlameError<E>> {
    let mut ranges: Vec<Range<u32>> = lines.into_iter().collect();
    for &Range { start, end } in &ranges {
        if start > end {
            return Err(BlameError::ReversedRange { start, end });
        } else if end > count {
            return Err(BlameError::PastTheEnd { end, lines: count });
        }
    }
    join(&mut ranges);
    Ok(ranges)
}

/// Makes a set of any ranges.
pub(crate) fn join(ranges: &mut Vec<Range<u32>>) {
    ranges.retain(|range| !range.is_empty());
    ranges.sort_unstable_by_key(|range| range.start);
    ranges.dedup_by(|next, range| {
        let touches = next.start <= range.end;
        if touches {
            range.end = range.end.max(next.end);
        }
        touches
    });
}

/// Whether `set` has a line of `lines`, or if those are none, the lines on both sides of them.
pub(crate) fn touches(set: &[Range<u32>], lines: &Range<u32>) -> bool {
    let next = set.get(set.partition_point(|range| range.end <= lines.start));
    next.is_some_and(|range| range.start < lines.end)
}
