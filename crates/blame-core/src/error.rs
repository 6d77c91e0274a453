//! Why a walk failed.

/// Why a blame has no answer. `E` is the history's own error.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum BlameError<E> {
    /// The history could not be read.
    #[error(transparent)]
    History(#[from] E),
    /// The commit does not have the file.
    #[error("the commit has no such file")]
    NoSuchFile,
    /// A range of lines ends before it starts.
    #[error("the range of lines {start}..{end} is reversed")]
    #[non_exhaustive]
    ReversedRange {
        /// The index of its first line.
        start: u32,
        /// The index after its last line.
        end: u32,
    },
    /// A range of lines ends after the file does.
    #[error("line {end} is past the end of the file, which has {lines} lines")]
    #[non_exhaustive]
    PastTheEnd {
        /// The number of the range's last line.
        end: u32,
        /// How many lines the file has.
        lines: u32,
    },
    /// The history gave changes that are not a diff.
    #[error("a diff's changes are out of order, or have unequal runs of lines between them")]
    InvalidDiff,
    /// A commit is its own ancestor.
    #[error("the history has a cycle: a commit is its own ancestor")]
    Cycle,
}
