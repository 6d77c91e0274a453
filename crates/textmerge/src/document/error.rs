//! What a history refuses.

/// Why a [`History`](super::History) refused a revision or a question. It is left as it was.
///
/// Revisions are named as they display.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A question names a revision that was never added.
    #[error("unknown revision '{revision}'")]
    UnknownRevision {
        /// The revision.
        revision: String,
    },

    /// A new revision names a parent that was never added.
    #[error("revision '{revision}' has the unknown parent '{parent}'; add parents first")]
    UnknownParent {
        /// The new revision.
        revision: String,
        /// Its parent.
        parent: String,
    },

    /// A new revision has the id of an earlier one.
    #[error("revision '{revision}' has already been added")]
    DuplicateRevision {
        /// The id.
        revision: String,
    },

    /// A new revision is longer than [`MAX_TEXT_LEN`](crate::merge::MAX_TEXT_LEN).
    #[error("revision '{revision}' is longer than the limit of 1023 MiB")]
    TooLong {
        /// The new revision.
        revision: String,
    },

    /// Spans do not fit the revision that they were given for.
    #[error("the spans do not fit revision '{revision}'")]
    Spans {
        /// The revision.
        revision: String,
        /// What is wrong with them.
        source: crate::anchor::Error,
    },

    /// A saved history cannot be read.
    #[error("cannot load the history: {reason}")]
    #[non_exhaustive]
    Damaged {
        /// What is wrong with it, and where.
        reason: String,
    },

    /// A saved history ends in the middle of a write.
    #[error("the history's last write is cut short; its first {whole} bytes hold the earlier ones")]
    #[non_exhaustive]
    CutShort {
        /// The length to which the file can be cut, so that it loads and takes more revisions.
        whole: usize,
    },

    /// Two revisions cannot be merged by lines.
    #[error(transparent)]
    Merge(#[from] crate::merge::Error),
}
