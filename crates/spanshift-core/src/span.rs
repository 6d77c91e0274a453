//! The two value types: a stretch of text, and the replacement of one.

use std::ops::Range;

use crate::{Error, Offset};

/// The half-open stretch `[start, end)` of a text. It may be empty, and is never reversed.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Span<O = usize> {
    start: O,
    end: O,
}

impl<O: Offset> Span<O> {
    /// The span `[start, end)`.
    ///
    /// # Errors
    ///
    /// [`Error::Reversed`] if `end` is before `start`.
    #[inline]
    pub fn new(start: O, end: O) -> Result<Self, Error> {
        if start > end {
            return Err(Error::Reversed { start: start.get(), end: end.get() });
        }
        Ok(Self { start, end })
    }

    /// The empty span at `offset`.
    #[inline]
    pub fn empty(offset: O) -> Self {
        Self { start: offset, end: offset }
    }

    /// The span from the lesser of two offsets to the greater, such as a selection's two ends.
    #[inline]
    pub fn between(a: O, b: O) -> Self {
        Self { start: a.min(b), end: a.max(b) }
    }

    /// For callers that have shown `start <= end`.
    #[inline]
    pub(crate) fn ordered(start: usize, end: usize) -> Self {
        debug_assert!(start <= end);
        Self { start: O::new(start), end: O::new(end) }
    }

    /// The same numbers under another offset type.
    #[inline]
    pub(crate) fn cast<P: Offset>(self) -> Span<P> {
        Span::ordered(self.start.get(), self.end.get())
    }

    /// The offset of the first unit.
    #[inline]
    pub fn start(self) -> O {
        self.start
    }

    /// The offset just past the last unit.
    #[inline]
    pub fn end(self) -> O {
        self.end
    }

    /// The number of units covered.
    #[inline]
    pub fn len(self) -> usize {
        self.end.get() - self.start.get()
    }

    /// Whether the span covers nothing.
    #[inline]
    pub fn is_empty(self) -> bool {
        self.start == self.end
    }

    /// The span as plain numbers, for slicing.
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start.get()..self.end.get()
    }
}

impl<O: Offset> TryFrom<Range<O>> for Span<O> {
    type Error = Error;

    fn try_from(range: Range<O>) -> Result<Self, Error> {
        Self::new(range.start, range.end)
    }
}

/// The replacement of a span by `new_len` units. Only lengths matter here, so it holds no text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Edit<O = usize> {
    old: Span<O>,
    new_len: usize,
}

impl<O: Offset> Edit<O> {
    /// The edit that replaces `[start, end)` by `new_len` units.
    ///
    /// # Errors
    ///
    /// [`Error::Reversed`] if `end` is before `start`, and [`Error::Overflow`] if the new text
    /// would end past `usize::MAX`.
    #[inline]
    pub fn new(start: O, end: O, new_len: usize) -> Result<Self, Error> {
        let old = Span::new(start, end)?;
        start.get().checked_add(new_len).ok_or(Error::Overflow)?;
        Ok(Self { old, new_len })
    }

    /// For callers that have shown that the new text's end does not overflow.
    pub(crate) fn fitting(old: Span<O>, new_len: usize) -> Self {
        Self { old, new_len }
    }

    /// What is replaced. It is empty for an insertion.
    #[inline]
    pub fn replaced(self) -> Span<O> {
        self.old
    }

    /// The length of what takes its place. It is zero for a deletion.
    #[inline]
    pub fn new_len(self) -> usize {
        self.new_len
    }
}
