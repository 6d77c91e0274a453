//! What can be wrong with a span, an edit or an offset.

use crate::Unit;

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
    /// An offset lies past the end of the text.
    #[error("{offset} is past the end of the text, at {len}")]
    PastEnd {
        /// The offset.
        offset: usize,
        /// The length of the text, in the offset's unit.
        len: usize,
    },
    /// An offset lies inside the encoding of one code point.
    #[error("{offset} is inside a character, counting {unit}")]
    InsideCharacter {
        /// The offset.
        offset: usize,
        /// What it counts.
        unit: Unit,
    },
    /// A position names a line that the text does not have.
    #[error("there is no line {line}: the last is {last}, counting from 0")]
    NoSuchLine {
        /// The line, from 0.
        line: usize,
        /// The last line of the text, from 0.
        last: usize,
    },
    /// A position's column lies past the end of its line.
    #[error("column {column} is past the end of its line, at {len}")]
    PastLineEnd {
        /// The column, from 0.
        column: usize,
        /// The length of the line without its line end, in the column's unit.
        len: usize,
    },
    /// Two edits of one change set replace the same text.
    #[error("two edits overlap at {offset}")]
    OverlappingEdits {
        /// Where the later edit starts.
        offset: usize,
    },
    /// The second of two change sets does not apply to the result of the first.
    #[error("the first change leaves a text of length {first}, but the second needs {second}")]
    LengthMismatch {
        /// The length of the first change set's result.
        first: usize,
        /// The length that the second applies to.
        second: usize,
    },
}
