//! The span-shift rule: one span through one edit.

use crate::{Edit, Error, Offset, Span};

/// Moves `span` through `edit`, where delta is the edit's change in length.
///
/// - A span that ends at or before the edit's start stays, an empty span at an insertion included.
/// - A span that starts at or after the edit's end moves by delta.
/// - Any other keeps its start, and its end moves by delta. It is deleted, and the result is
///   `None`, where that end would not pass its start.
///
/// ```
/// use spanshift_core::{Edit, Span, shift_span};
///
/// let edit = Edit::new(4, 5, 2)?; // One unit becomes two.
/// assert_eq!(shift_span(Span::new(1, 4)?, edit)?, Some(Span::new(1, 4)?));
/// assert_eq!(shift_span(Span::new(5, 7)?, edit)?, Some(Span::new(6, 8)?));
/// assert_eq!(shift_span(Span::new(2, 6)?, edit)?, Some(Span::new(2, 7)?));
///
/// assert_eq!(shift_span(Span::new(1, 3)?, Edit::new(0, 10, 0)?)?, None);
/// # Ok::<(), spanshift_core::Error>(())
/// ```
///
/// # Errors
///
/// [`Error::Overflow`] if the span would end past `usize::MAX`.
pub fn shift_span<O: Offset>(span: Span<O>, edit: Edit<O>) -> Result<Option<Span<O>>, Error> {
    let (start, end) = (span.start().get(), span.end().get());
    let replaced = edit.replaced().range();
    // An offset that would fall below zero has not passed the start either, so zero stands for it.
    let plus_delta = |offset: usize| match edit.new_len().checked_sub(replaced.len()) {
        Some(growth) => offset.checked_add(growth).ok_or(Error::Overflow),
        None => Ok(offset.saturating_sub(replaced.len() - edit.new_len())),
    };
    if end <= replaced.start {
        Ok(Some(span))
    } else if start >= replaced.end {
        Ok(Some(Span::ordered(plus_delta(start)?, plus_delta(end)?)))
    } else {
        let end = plus_delta(end)?;
        Ok((end > start).then(|| Span::ordered(start, end)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shift(span: [usize; 2], [start, end, len]: [usize; 3]) -> Result<Option<[usize; 2]>, Error> {
        let shifted = shift_span(Span::new(span[0], span[1])?, Edit::new(start, end, len)?)?;
        Ok(shifted.map(|span| [span.start(), span.end()]))
    }

    #[test]
    fn an_empty_span_at_an_insertion_stays() {
        assert_eq!(shift([4, 4], [4, 4, 3]), Ok(Some([4, 4])));
        assert_eq!(shift([4, 6], [4, 4, 3]), Ok(Some([7, 9])));
    }

    #[test]
    fn an_end_that_would_not_pass_the_start_is_a_deletion() {
        assert_eq!(shift([1, 3], [0, 10, 0]), Ok(None));
        assert_eq!(shift([2, 5], [2, 5, 0]), Ok(None));
        assert_eq!(shift([2, 5], [2, 5, 1]), Ok(Some([2, 3])));
    }

    #[test]
    fn bad_input_is_a_typed_error() {
        assert_eq!(shift([3, 1], [0, 0, 0]), Err(Error::Reversed { start: 3, end: 1 }));
        assert_eq!(shift([0, 1], [5, 4, 0]), Err(Error::Reversed { start: 5, end: 4 }));
        assert_eq!(shift([0, 1], [5, 5, usize::MAX]), Err(Error::Overflow));
        assert_eq!(shift([1, usize::MAX], [0, 0, 1]), Err(Error::Overflow));
        assert_eq!(shift([1, usize::MAX], [0, 1, 1]), Ok(Some([1, usize::MAX])));
    }
}
