//! A region's way from its old text to its new one.
//!
//! Only the text inside a region is aligned. An edge that was at the start or the end of a line is
//! put there again afterwards, so a comment on whole lines stays one on whole lines:
//!
//! ```text
//! old   ⟦    total = a + b⟧          followed: `total = a + b`
//! new   ⟦  total = a + b  # sum⟧     found, and made whole again
//! ```

use std::ops::Range;

use spanshift_core::{ByteOffset, Span, Unit};

use super::region::{Bounds, Edge, LineNames, Region};
use super::snippet::Snippet;
use super::source::{Position, Source};
use crate::anchor::{Placement, Status};
use crate::formats::Error;
use crate::formats::json::Object;
use crate::formats::json::patch::Patch;

/// A region in its old text.
pub(super) struct Reading<'a> {
    region: &'a Region<'a>,
    source: &'a Source<'a>,
    pub(super) bounds: Bounds,
    snippet: Option<Snippet>,
}

/// A region in its new text, in every form that a format may store.
#[derive(Debug)]
pub(super) struct Spot {
    pub(super) start: Position,
    pub(super) end: Position,
    pub(super) offsets: Range<usize>,
    pub(super) bytes: Range<usize>,
    /// The new quote, if there was one and it is stale.
    pub(super) quote: Option<String>,
    pub(super) has_foreign_quote: bool,
    /// Whether the columns might be others if they counted another unit.
    pub(super) depends_on_unit: bool,
}

impl<'a> Reading<'a> {
    pub(super) fn new(region: &'a Region<'a>, source: &'a Source<'a>) -> Result<Self, Error> {
        let bounds = region.bounds(source)?;
        let snippet = Snippet::check(region, source, &bounds.bytes)?;
        Ok(Self { region, source, bounds, snippet })
    }

    fn text(&self) -> &str {
        &self.source.text[self.bounds.bytes.clone()]
    }

    /// What is aligned: the region, without white space at the edges of lines.
    pub(super) fn followed(&self) -> Span<ByteOffset> {
        let Bounds { bytes, edges: [first, last] } = &self.bounds;
        let text = self.text();
        let end = bytes.start + if *last == Edge::Text { text } else { text.trim_end() }.len();
        let start = bytes.end - if *first == Edge::Text { text } else { text.trim_start() }.len();
        Span::between(ByteOffset(start.min(end)), ByteOffset(end))
    }

    /// The region in `new`, given where the [`followed`](Self::followed) part was `placed`.
    pub(super) fn land(&self, new: &Source, placed: Placement) -> (Spot, Status) {
        let found = placed.span.range();
        // A blank line follows its neighbour, and is gone if no blank line is there.
        let is_blank_line =
            self.bounds.edges == [Edge::LineStart, Edge::LineEnd(0)] && self.followed().is_empty();
        if placed.status == Status::Deleted
            || is_blank_line && !new.text[new.whole_lines(&found)].trim().is_empty()
        {
            return (
                Spot { quote: None, ..self.spot(new, found, [Edge::Text; 2]) },
                Status::Deleted,
            );
        }
        let snap = |byte, edge| match edge {
            Edge::Text => byte,
            Edge::LineStart => new.line_around(byte).start,
            Edge::LineEnd(_) => new.line_around(byte).end,
        };
        let start = snap(found.start, self.bounds.edges[0]);
        let bytes = start..snap(found.end, self.bounds.edges[1]).max(start);
        let is_same = new.text[bytes.clone()] == *self.text();
        let status = if is_same { placed.status } else { placed.status.max(Status::Edited) };
        (self.spot(new, bytes, self.bounds.edges), status)
    }

    fn spot(&self, new: &Source, bytes: Range<usize>, edges: [Edge; 2]) -> Spot {
        let (old, unit) = (self.source, self.region.unit);
        let reach = |byte: usize, edge| {
            let beyond = if let Edge::LineEnd(beyond) = edge { beyond } else { 0 };
            let at = new.position(byte, unit);
            let byte = new.text.ceil_char_boundary((byte + beyond).min(new.next_line(byte)));
            (byte, Position { column: at.column + beyond, ..at })
        };
        let (start, end) = (reach(bytes.start, edges[0]), reach(bytes.end, edges[1]));
        let reached = start.0.min(end.0)..end.0;
        let offsets = new.offsets(unit).write(reached.clone());
        let counted = |offset: usize| offset.saturating_sub(self.region.uncounted(new, unit));
        let quote = self.snippet.and_then(|snippet| {
            let quote = snippet.of(new, &bytes);
            if quote == snippet.of(old, &self.bounds.bytes) { None } else { quote }
        });
        let [before, after] = [(old, &self.bounds.bytes), (new, &bytes)].map(|(source, bytes)| {
            let lines = source.whole_lines(bytes);
            let is_ascii = source.offsets(Unit::Char).write(lines.clone()).len() == lines.len();
            (is_ascii, (bytes.start.saturating_sub(lines.start), bytes.len(), lines.len()))
        });
        Spot {
            start: start.1,
            end: end.1,
            offsets: counted(offsets.start)..counted(offsets.end),
            bytes: reached,
            quote,
            has_foreign_quote: self.snippet == Some(Snippet::Foreign),
            depends_on_unit: edges.contains(&Edge::Text)
                && !(before.0 && after.0)
                && before.1 != after.1,
        }
    }
}

impl Spot {
    /// Updates the lines and columns that `object` has, and adds those that it now needs.
    pub(super) fn write_lines(&self, patch: &mut Patch, object: &Object, names: LineNames) {
        let [line, column, end_line, end_column] = names;
        if object.get(line).is_none() {
            return;
        }
        patch.update(object, line, self.start.line);
        patch.update(object, column, self.start.column);
        if object.get(end_line).is_some() || self.end.line != self.start.line {
            patch.set(object, end_line, self.end.line);
        }
        patch.update(object, end_column, self.end.column);
    }
}
