//! What can go wrong in a repository.

use std::io;
use std::path::PathBuf;

/// Why work on a repository failed.
///
/// Where clients match on git's wording, the message is git's.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Neither the directory nor any above it holds a repository.
    #[error("not a git repository (or any of the parent directories): {}", directory.display())]
    NoRepository {
        /// Where the search began.
        directory: PathBuf,
    },

    /// A path that was named as the git directory is not one.
    #[error("not a git repository: '{}'", path.display())]
    NotAGitDir {
        /// The path, as given.
        path: PathBuf,
    },

    /// A setting has a value that its key does not allow.
    #[error("bad {expected} config value '{value}' for '{key}'")]
    InvalidConfig {
        /// The setting's key.
        key: String,
        /// Its value.
        value: String,
        /// The kind of value that the key takes, such as `boolean`.
        expected: &'static str,
    },

    /// Text is not a full hexadecimal object name.
    #[error("'{text}' is not an object name of 40 or 64 hexadecimal digits")]
    InvalidObjectId {
        /// The text.
        text: String,
    },

    /// A revision names nothing.
    #[error("bad revision '{revision}'")]
    UnknownRevision {
        /// The revision, as given.
        revision: String,
    },

    /// A revision names a tree or a blob where a commit is needed.
    #[error("'{revision}' is not a commit")]
    NotACommit {
        /// The revision, as given.
        revision: String,
    },

    /// A path leads out of the repository.
    #[error("'{}' is outside repository at '{}'", path.display(), root.display())]
    OutsideRepository {
        /// The path, as given.
        path: PathBuf,
        /// The top of the work tree, or the git directory if there is none.
        root: PathBuf,
    },

    /// A file or directory could not be read.
    #[error("cannot read '{}'", path.display())]
    Io {
        /// The file or directory.
        path: PathBuf,
        /// The system's reason.
        source: io::Error,
    },

    /// Any other failure to read the repository.
    #[error("{context}")]
    Other {
        /// What could not be done.
        context: String,
        /// Why not.
        source: Box<dyn std::error::Error + Send + Sync>,
    },
}

impl Error {
    /// Wraps an error of the git library. `context` reads like "cannot read the index".
    pub(crate) fn other(
        context: impl Into<String>,
        source: impl Into<Box<dyn std::error::Error + Send + Sync>>,
    ) -> Self {
        Self::Other { context: context.into(), source: source.into() }
    }

    pub(crate) fn io(path: impl Into<PathBuf>, source: io::Error) -> Self {
        Self::Io { path: path.into(), source }
    }
}
