//! What a tree has under a name.

use crate::git::ObjectId;

/// What a tree's entry is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Mode {
    File,
    Executable,
    Link,
    Submodule,
    Tree,
}

impl Mode {
    /// Git's reading of any mode bits, old and odd ones too.
    pub(crate) fn from_bits(bits: u32) -> Self {
        match bits & 0o170_000 {
            0o100_000 if bits & 0o100 == 0 => Self::File,
            0o100_000 => Self::Executable,
            0o120_000 => Self::Link,
            0o040_000 => Self::Tree,
            _ => Self::Submodule,
        }
    }

    /// Whether it is a file, executable or not.
    pub(crate) fn is_regular(self) -> bool {
        matches!(self, Self::File | Self::Executable)
    }

    /// Whether it names a blob.
    pub(crate) fn is_blob(self) -> bool {
        self.is_regular() || self == Self::Link
    }
}

/// What a tree has under some name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Entry {
    pub(crate) mode: Mode,
    pub(crate) id: ObjectId,
}
