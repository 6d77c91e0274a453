//! Dividing a merge at the unchanged lines that are truly unchanged.
//!
//! Across a formatter, a diff of lines pairs blank lines and lone brackets by chance. The chunks on
//! both sides of such a line make sense only together.

use std::ops::Range;

use super::LayoutMerge;
use crate::merge::chunk::Chunk;
use crate::merge::resolve::draft::Draft;
use crate::merge::resolve::overlap::{BASE, OURS, THEIRS};

/// Chunks with a token on each side that all three files share, or an end of the file.
pub(crate) struct Group {
    pub(crate) chunks: Range<usize>,
    /// The gap after the one token and the gap before the other, in each file.
    pub(crate) gaps: [[u32; 3]; 2],
    /// How many bytes of those gaps and between them lie before the first chunk, and after the last.
    pub(crate) borders: [usize; 2],
}

impl LayoutMerge<'_> {
    pub(crate) fn groups(&self, Draft { files, chunks, .. }: &Draft) -> Vec<Group> {
        let (mut groups, mut first, mut from) = (Vec::new(), 0, [0; 3]);
        for next in 0..=chunks.len() {
            let bytes = [BASE, OURS, THEIRS].map(|version| {
                let lines = |chunk: &Chunk| chunk.ranges()[version].clone();
                let start = next.checked_sub(1).map_or(0, |last| lines(&chunks[last]).end);
                let end = chunks.get(next).map_or(files[version].len(), |chunk| lines(chunk).start);
                files[version].offset(start)..files[version].offset(end)
            });
            let end = (next == chunks.len()).then(|| self.texts.each_ref().map(|text| text.len()));
            let Some(to) = self.anchors(&bytes).next().or(end) else { continue };
            if first < next {
                let ours = self.texts[OURS].bytes_with_gaps(&(from[OURS]..to[OURS]));
                let start = files[OURS].offset(chunks[first].ours.start);
                let borders = [start - ours.start, ours.end - bytes[OURS].start];
                groups.push(Group { chunks: first..next, gaps: [from, to], borders });
            }
            (first, from) = (next, self.anchors(&bytes).next_back().unwrap_or(to).map(|at| at + 1));
        }
        groups
    }

    /// The tokens within `bytes`, which are equal stretches of the three files, that are the same
    /// token in all three. A diff of lines also pairs a `}` with another block's `}`.
    fn anchors(&self, bytes: &[Range<usize>; 3]) -> impl DoubleEndedIterator<Item = [u32; 3]> {
        let base = &self.texts[BASE];
        (base.before(bytes[BASE].start)..base.before(bytes[BASE].end)).filter_map(move |at| {
            let [ours, theirs] = [OURS, THEIRS].map(|side| self.places[side][at as usize]);
            let anchor = [at, ours?, theirs?];
            let within = |version: usize| {
                let span = &self.texts[version].spans[anchor[version] as usize];
                let offset = (span.start as usize).checked_sub(bytes[version].start);
                offset.filter(|_| span.end as usize <= bytes[version].end)
            };
            let offset = within(BASE)?;
            [OURS, THEIRS].iter().all(|&side| within(side) == Some(offset)).then_some(anchor)
        })
    }
}
