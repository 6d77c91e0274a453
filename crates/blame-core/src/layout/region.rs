//! Groups hunks into regions that no text crosses, so that each can be aligned alone.
//!
//! After reformatting, a line diff pairs lines such as `}` by chance, in the wrong places, and the
//! old and the new form of one statement fall into different hunks. Only an unchanged line that
//! cannot have been paired by chance separates two regions.

use std::cell::LazyCell;

use foldhash::HashSet;

use crate::diff::{Hunk, Lines};

/// A shorter line may be a piece that a formatter split off.
const LANDMARK_BYTES: usize = 16;

/// So many unchanged lines of text in a row are not chance, whatever they say.
const LONG_GAP: usize = 40;

pub(super) fn regions<'a>(
    old: &'a Lines,
    new: &'a Lines,
    hunks: &'a [Hunk],
) -> impl Iterator<Item = &'a [Hunk]> {
    let changed: LazyCell<HashSet<&[u8]>, _> = LazyCell::new(move || {
        let old_lines = hunks.iter().flat_map(|hunk| hunk.old.clone()).map(|line| old.line(line));
        let new_lines = hunks.iter().flat_map(|hunk| hunk.new.clone()).map(|line| new.line(line));
        let texts = old_lines.chain(new_lines).map(<[u8]>::trim_ascii);
        texts.filter(|text| text.len() >= LANDMARK_BYTES).collect()
    });
    hunks.chunk_by(move |above, below| {
        let gap = (above.new.end..below.new.start).map(|line| new.line(line).trim_ascii());
        gap.filter(|text| !text.is_empty()).enumerate().all(|(count, text)| {
            count < LONG_GAP && (text.len() < LANDMARK_BYTES || changed.contains(text))
        })
    })
}

/// The lines of `region`, widened at each end to the nearest unchanged line of text.
pub(super) fn with_context(new: &Lines, region: &[Hunk]) -> Hunk {
    let (first, last) = (&region[0], &region[region.len() - 1]);
    let has_text = |&line: &u32| !new.line(line).trim_ascii().is_empty();
    let above = (0..first.new.start).rfind(has_text).map_or(0, |line| first.new.start - line);
    let below = (last.new.end..new.len()).find(has_text).map_or(0, |line| line + 1 - last.new.end);
    Hunk {
        old: first.old.start - above..last.old.end + below,
        new: first.new.start - above..last.new.end + below,
    }
}

/// Whether `line` of the new side is in one of the region's hunks.
pub(super) fn is_changed(region: &[Hunk], line: u32) -> bool {
    let hunk = region.get(region.partition_point(|hunk| hunk.new.end <= line));
    hunk.is_some_and(|hunk| hunk.new.contains(&line))
}
