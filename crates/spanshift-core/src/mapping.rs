//! What edits do to a span. Change sets and the live set both rest on this one definition.

use crate::{Offset, Span};

/// The largest offset that can be mapped. Differences of offsets then fit an `isize`, and no text
/// in memory is longer.
pub(crate) const MAX_OFFSET: usize = isize::MAX as usize;

/// Which neighbour a position follows when text is inserted at it, or replaced around it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Stick {
    /// It stays with the text on its left, so it ends up before the new text.
    Left,
    /// It stays with the text on its right, so it ends up after the new text.
    Right,
}

/// What happens to a span that has an end strictly inside replaced text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Overlap {
    /// That end goes to the side of the new text that it sticks to. With the default stickiness,
    /// the span keeps the part of it that survives.
    #[default]
    Clip,
    /// The rule of [`shift_span`](crate::shift_span): the span keeps its start, and its end moves
    /// by the change in length. Each edit of a change set is judged against the original span.
    KeepStart,
}

/// How a span responds to edits at and across its ends.
///
/// By default, text inserted at either end stays outside the span, and overlaps are clipped.
///
/// ```
/// use spanshift_core::{ChangeSet, Edit, Policy, Span, Stick};
///
/// let typed_at_the_end = ChangeSet::new(4, [Edit::new(4, 4, 1)?])?;
/// let bold = Policy::default().end(Stick::Right);
/// assert_eq!(typed_at_the_end.map_span(Span::new(0, 4)?, bold)?.span.range(), 0..5);
/// # Ok::<(), spanshift_core::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Policy {
    start: Stick,
    end: Stick,
    overlap: Overlap,
}

impl Default for Policy {
    fn default() -> Self {
        Self { start: Stick::Right, end: Stick::Left, overlap: Overlap::Clip }
    }
}

impl Policy {
    /// Sets what the span's start sticks to. With [`Stick::Left`], the span grows at its start.
    #[must_use]
    pub fn start(self, start: Stick) -> Self {
        Self { start, ..self }
    }

    /// Sets what the span's end sticks to. With [`Stick::Right`], the span grows at its end.
    #[must_use]
    pub fn end(self, end: Stick) -> Self {
        Self { end, ..self }
    }

    /// Sets what happens to a span that is partly replaced.
    #[must_use]
    pub fn overlap(self, overlap: Overlap) -> Self {
        Self { overlap, ..self }
    }
}

/// What edits did to the text under a span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Fate {
    /// It covers the same text, at whatever offset.
    Intact,
    /// Text under it was inserted, removed or replaced.
    Edited,
    /// Nothing of it is left.
    Deleted,
}

/// A span after edits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(bound(serialize = "O: Offset", deserialize = "O: Offset")))]
#[non_exhaustive]
pub struct Mapped<O = usize> {
    /// Its place in the new text. A deleted span is empty, where its text was.
    pub span: Span<O>,
    /// What happened to its text.
    pub fate: Fate,
}

/// An edit with its place in both texts.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Hunk {
    pub(crate) start: usize,
    pub(crate) end: usize,
    pub(crate) new_start: usize,
    pub(crate) new_end: usize,
}

impl Hunk {
    /// The hunk that ends every list: it lies past all offsets, and carries the total shift.
    pub(crate) fn sentinel(last: Option<&Self>) -> Self {
        let shift = last.map_or(0, |last| last.new_end.wrapping_sub(last.end));
        let new = usize::MAX.wrapping_add(shift);
        Self { start: usize::MAX, end: usize::MAX, new_start: new, new_end: new }
    }

    pub(crate) fn inverted(self) -> Self {
        Self { start: self.new_start, end: self.new_end, new_start: self.start, new_end: self.end }
    }

    /// Moves `offset` as the hunks before this one move it.
    #[inline]
    pub(crate) fn shift(&self, offset: usize) -> usize {
        offset.wrapping_add(self.new_start).wrapping_sub(self.start)
    }

    /// Whether a position ends up after this hunk's new text without having been replaced.
    #[inline]
    pub(crate) fn is_before(&self, offset: usize, stick: Stick) -> bool {
        self.end < offset || self.end == offset && (self.start < self.end || stick == Stick::Right)
    }

    /// Maps a position for which this is the first hunk that is not before it.
    #[inline]
    pub(crate) fn map(&self, offset: usize, stick: Stick) -> usize {
        match stick {
            _ if offset <= self.start => self.shift(offset),
            Stick::Left => self.new_start,
            Stick::Right => self.new_end,
        }
    }
}

/// Maps `span` through `hunks`, which end with a sentinel. `next` finds the index of the first hunk
/// that is not before a position.
#[inline]
pub(crate) fn map_span<O: Offset>(
    hunks: &[Hunk],
    span: Span<O>,
    policy: Policy,
    next: impl Fn(usize, Stick) -> usize,
) -> Mapped<O> {
    let (start, end) = (span.start().get(), span.end().get());
    let (i, j) = (next(start, policy.start), next(end, policy.end));
    let (first, last) = (&hunks[i], &hunks[j]);
    // `i > j` is an empty span at an insertion, whose ends would cross. It stays with its end.
    if i >= j && end <= last.start {
        let span = Span::ordered(last.shift(start), last.shift(end));
        return Mapped { span, fate: Fate::Intact };
    }
    let (new_start, new_end) = match policy.overlap {
        Overlap::Clip => (first.map(start, policy.start), last.map(end, policy.end)),
        Overlap::KeepStart if end <= last.start => (first.shift(start), last.shift(end)),
        Overlap::KeepStart => (first.shift(start), last.new_end.saturating_sub(last.end - end)),
    };
    if new_start < new_end {
        Mapped { span: Span::ordered(new_start, new_end), fate: Fate::Edited }
    } else {
        Mapped { span: Span::empty(O::new(first.map(start, Stick::Left))), fate: Fate::Deleted }
    }
}
