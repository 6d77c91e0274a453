//! The ways in which the merge of a file can end.

use std::fmt;

/// How the merge of a file ended. It displays as in the JSON of `textmerge merge`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MergeStatus {
    /// The text is the merge of both sides.
    Clean,
    /// The file is deleted, with no conflict. The text is empty.
    Deleted,
    /// The text has conflict markers.
    Content,
    /// Both sides added the file, differently. They are merged over an empty base.
    AddAdd,
    /// One side deleted the file and the other changed it. The text is the changed version.
    ModifyDelete,
    /// One side deleted the file and the other renamed it. The text is the renamed version.
    RenameDelete,
    /// The sides gave the file different names. The text is their merge.
    RenameRename,
    /// Both sides changed a binary file or a symbolic link. The text is ours.
    Binary,
    /// The path is a file on one side, and a link or a folder on the other. The text is ours, or
    /// that of the side with the file.
    Type,
    /// One side put the file in a folder that the other renamed. It has followed the folder, which
    /// git asks to have confirmed unless `merge.directoryRenames` is true. The text is the merge.
    FileLocation,
}

impl MergeStatus {
    /// Whether git would commit the result without asking.
    pub fn is_clean(self) -> bool {
        matches!(self, Self::Clean | Self::Deleted)
    }
}

impl fmt::Display for MergeStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Clean => "clean",
            Self::Deleted => "deleted",
            Self::Content => "content",
            Self::AddAdd => "add/add",
            Self::ModifyDelete => "modify/delete",
            Self::RenameDelete => "rename/delete",
            Self::RenameRename => "rename/rename",
            Self::Binary => "binary",
            Self::Type => "type",
            Self::FileLocation => "file location",
        })
    }
}
