//! What became of a span.

use std::fmt;

/// What became of a span. Where several apply, it is the last in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Status {
    /// The same text in its old order, at whatever offset.
    Kept,
    /// The same text, found out of its old order or in another file.
    Moved,
    /// The text under it changed, even by white space.
    Edited,
    /// Two or more places are equally good. Its place is the best guess.
    Ambiguous,
    /// Its text is gone, and nothing took its place. It is empty, where its text was.
    Deleted,
}

impl Status {
    /// The word that files use for it, such as `kept`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Moved => "moved",
            Self::Edited => "edited",
            Self::Ambiguous => "ambiguous",
            Self::Deleted => "deleted",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}
