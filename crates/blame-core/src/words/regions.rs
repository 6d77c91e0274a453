//! Finding where two texts differ by comparing bytes, so that only those parts are cut into words.

use std::ops::Range;

use memchr::memmem::Finder;

use super::token::is_space;
use crate::diff::{common_prefix, common_suffix};

/// How many bytes are looked up to find the texts in step again: about a line, which few texts
/// have twice.
const PROBE: usize = 64;

/// How many equal bytes a region takes in on each side. Equal bytes need not be the same words:
/// a sentence put before another may start as that one does.
const CONTEXT: usize = 80;

/// A shorter equal stretch would be taken in as context anyway.
const LEAST_EQUAL: usize = 2 * CONTEXT + PROBE;

/// The bytes `old` of one text gave way to the bytes `new` of the other.
#[derive(Clone, Debug)]
pub(super) struct Region {
    pub(super) old: Range<usize>,
    pub(super) new: Range<usize>,
}

/// The regions, in order, outside of which the texts are equal. None cuts a token.
pub(super) fn changed(old: &[u8], new: &[u8]) -> Vec<Region> {
    let mut regions = Vec::new();
    let mut stack = vec![Region { old: 0..old.len(), new: 0..new.len() }];
    while let Some(Region { old: mut was, new: mut is }) = stack.pop() {
        let head = common_prefix(&old[was.clone()], &new[is.clone()]);
        (was.start, is.start) = (was.start + head, is.start + head);
        let tail = common_suffix(&old[was.clone()], &new[is.clone()]);
        (was.end, is.end) = (was.end - tail, is.end - tail);
        if let Some((x, y)) = in_step(&old[was.clone()], &new[is.clone()]) {
            let (x, y) = (was.start + x, is.start + y);
            stack.push(Region { old: x..was.end, new: y..is.end });
            stack.push(Region { old: was.start..x, new: is.start..y });
        } else if !was.is_empty() || !is.is_empty() {
            push_with_context(Region { old: was, new: is }, new, &mut regions);
        }
    }
    regions
}

/// A place in each text, within a long stretch that both have and neither has twice. As in a
/// patience diff, that cannot confuse a passage with a copy of it.
fn in_step(old: &[u8], new: &[u8]) -> Option<(usize, usize)> {
    if old.len().min(new.len()) < LEAST_EQUAL {
        return None;
    }
    [4, 2, 6, 3, 5, 1, 7].into_iter().find_map(|eighths| {
        let x = (old.len() - PROBE) / 8 * eighths;
        let finder = Finder::new(&old[x..x + PROBE]);
        let y = finder.find(new)?;
        let ahead = common_prefix(&old[x..old.len().min(x + LEAST_EQUAL)], &new[y..]);
        let behind = common_suffix(&old[x.saturating_sub(LEAST_EQUAL)..x], &new[..y]);
        let is_unique = || {
            finder.find(&new[y + 1..]).is_none()
                && finder.find(old) == Some(x)
                && finder.find(&old[x + 1..]).is_none()
        };
        (ahead + behind >= LEAST_EQUAL && is_unique()).then_some((x, y))
    })
}

/// Widens `region` to places where a token follows white space, and joins it to the last one if
/// they then meet.
fn push_with_context(region: Region, new: &[u8], regions: &mut Vec<Region>) {
    let starts_token = |&at: &usize| is_space(new[at - 1]) && !is_space(new[at]);
    let passed = regions.last().map_or(0, |last| last.new.end);
    let start = (passed + 1..region.new.start.saturating_sub(CONTEXT)).rfind(starts_token);
    let end = (passed.max(region.new.end + CONTEXT)..new.len()).find(starts_token);
    let end = end.unwrap_or(new.len());
    // If this reaches into the next region, that one is joined to it and sets the end again.
    let old_end = region.old.end + (end - region.new.end);
    match (start, regions.last_mut()) {
        (None, Some(last)) => (last.old.end, last.new.end) = (old_end, end),
        (start, _) => {
            let start = start.unwrap_or(0);
            let old_start = region.old.start - (region.new.start - start);
            regions.push(Region { old: old_start..old_end, new: start..end });
        }
    }
}

/// Where the bytes `new` are in the old text, if they touch none of `regions`.
pub(super) fn unchanged(regions: &[Region], new: &Range<usize>) -> Option<Range<usize>> {
    let passed = regions.partition_point(|region| region.new.end <= new.start);
    if regions.get(passed).is_some_and(|next| next.new.start < new.end) {
        return None;
    }
    let last = regions[..passed].last();
    let start = last.map_or(new.start, |last| last.old.end + (new.start - last.new.end));
    Some(start..start + new.len())
}
