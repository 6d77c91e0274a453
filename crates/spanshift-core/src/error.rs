//! What can be wrong with a span, an edit or an offset.

/// Why a span, an edit or an offset was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A range ends before it starts.
    #[error("start {start} is after end {end}")]
    Reversed {
        /// The range's start.
        start: usize,
        /// The range's end.
        end: usize,
    },
    /// An offset would be too large to represent.
    #[error("the offset would overflow")]
    Overflow,
}
