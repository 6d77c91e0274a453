//! Following ranges of lines back through one diff.

use std::collections::HashSet;
use std::ops::Range;

use crate::walk::is_diff;
use crate::{BlameError, Change, FileOf, History, LinePair, ranges};

/// What a diff does to some lines of its new side.
pub(super) struct Trace {
    /// The changes that touch them.
    pub edits: Vec<Change>,
    /// What they were on the old side.
    pub lines: Vec<Range<u32>>,
}

/// A kept line goes to its old place, and a change that touches any of `lines` adds all that it
/// removed. If the old lines `2..5` became `2..3`, the lines `1..4` go back to `1..6`.
pub(super) fn trace<H: History + ?Sized>(
    history: &mut H,
    [old, new]: [&FileOf<H>; 2],
    lines: &[Range<u32>],
    ignore_format: bool,
) -> Result<Trace, BlameError<H::Error>> {
    let mut changes = Vec::new();
    history.diff(old, new, &mut changes)?;
    if !is_diff(&changes) {
        return Err(BlameError::InvalidDiff);
    }
    let touches = |change: &Change| ranges::touches(lines, &change.new);
    let mut edits: Vec<_> = changes.iter().filter(|change| touches(change)).cloned().collect();
    let mut old_lines = kept(lines, &changes);
    if ignore_format && !edits.is_empty() {
        // A line may have been wrapped into a neighbouring change, so all of them are asked about.
        let all: Vec<_> = changes.iter().map(|change| change.new.clone()).collect();
        let mut pairs = Vec::new();
        history.reformatted_lines(old, new, &changes, &all, &mut pairs)?;
        pairs.sort();
        let followed =
            pairs.iter().filter(|pair| ranges::touches(lines, &(pair.new..pair.new + 1)));
        old_lines.extend(followed.map(|pair| pair.old..pair.old + 1));

        let relaid: HashSet<u32> = pairs.iter().map(|pair| pair.old).collect();
        let rests = std::mem::take(&mut edits).into_iter().flat_map(|edit| between(&edit, &pairs));
        for rest in rests.filter(touches) {
            old_lines.push(rest.old.clone());
            // Formatters also add and drop blank lines, and lines of brackets alone.
            let mut weight = u64::from(!rest.old.is_empty() && !rest.new.is_empty());
            weight += history.weight(new, rest.new.clone())?;
            for line in rest.old.clone().filter(|line| !relaid.contains(line)) {
                weight += history.weight(old, line..line + 1)?;
            }
            edits.extend((weight > 0).then_some(rest));
        }
    }
    old_lines.extend(edits.iter().map(|edit| edit.old.clone()));
    ranges::join(&mut old_lines);
    Ok(Trace { edits, lines: old_lines })
}

/// The old places of those of `lines` that `changes` keep.
fn kept(lines: &[Range<u32>], changes: &[Change]) -> Vec<Range<u32>> {
    let mut found = Vec::new();
    for range in lines {
        let first = changes.partition_point(|change| change.new.end <= range.start);
        let mut ends = first.checked_sub(1).map_or((0, 0), |nth| {
            let Change { old, new } = &changes[nth];
            (old.end, new.end)
        });
        let mut later = changes[first..].iter();
        while ends.1 < range.end {
            let next = later.next();
            let end = next.map_or(range.end, |change| change.new.start.min(range.end));
            let start = range.start.max(ends.1).min(end);
            found.push(ends.0 + (start - ends.1)..ends.0 + (end - ends.1));
            let Some(Change { old, new }) = next else { break };
            ends = (old.end, new.end);
        }
    }
    found
}

/// The parts of `change` that lie between its reformatted lines, which are in the sorted `pairs`.
fn between(change: &Change, pairs: &[LinePair]) -> Vec<Change> {
    let own = &pairs[pairs.partition_point(|pair| pair.new < change.new.start)..];
    let (mut old, mut new, mut rests) = (change.old.start, change.new.start, Vec::new());
    for pair in own.iter().take_while(|pair| pair.new < change.new.end) {
        let is_ahead = (old..change.old.end).contains(&pair.old);
        let old_end = if is_ahead { pair.old } else { old };
        rests.push(Change { old: old..old_end, new: new..pair.new.max(new) });
        (old, new) = (old_end + u32::from(is_ahead), pair.new + 1);
    }
    rests.push(Change { old: old..change.old.end, new: new..change.new.end });
    rests.retain(|rest| !rest.old.is_empty() || !rest.new.is_empty());
    rests
}
