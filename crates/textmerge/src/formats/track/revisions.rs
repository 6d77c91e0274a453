//! What tracking needs of a repository, and what the user asked of it.

use std::sync::Arc;

use spanshift_core::{ByteOffset, Span};

use crate::anchor::Placement;
use crate::formats::{Error, ErrorKind};

/// A commit's full name.
pub(crate) type Commit = String;

/// One version of a file.
#[derive(Debug)]
pub(crate) struct Version {
    pub(crate) path: Vec<u8>,
    pub(crate) text: String,
}

/// Where a span went, unless its file is gone.
pub(crate) type Destination = Option<(Arc<Version>, Placement)>;

/// Two versions of a set of files.
pub(crate) trait Revisions: Send + Sync {
    /// Whether the old version has a file at `path`.
    fn has_old(&self, path: &[u8]) -> Result<bool, Error>;

    fn has_new(&self, path: &[u8]) -> Result<bool, Error>;

    fn old_text(&self, path: &[u8]) -> Result<String, Error>;

    fn new_text(&self, path: &[u8]) -> Result<String, Error>;

    /// The path that a file has now, unless it is gone, and whether its contents changed.
    fn follow_file(&self, path: &[u8]) -> Result<Option<(Vec<u8>, bool)>, Error>;

    /// Follows `spans`, which fit `old`, the old text of `path`.
    fn follow(
        &self,
        path: &[u8],
        old: &str,
        spans: &[Span<ByteOffset>],
    ) -> Result<Vec<Destination>, Error>;
}

/// From one commit to another, or with `None` to the work tree.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Step {
    pub(crate) from: Commit,
    pub(crate) to: Option<Commit>,
}

/// A repository.
pub(crate) trait History: Sync {
    /// The commit called `name`, if it is there.
    fn resolve(&self, name: &str) -> Option<Commit>;

    fn merge_base(&self, one: &str, other: &str) -> Result<Option<Commit>, Error>;

    fn revisions(&self, step: &Step) -> Result<Arc<dyn Revisions + '_>, Error>;
}

/// Where annotations are to go, and what is known of where they were made.
#[derive(Debug, Clone, Default)]
pub(crate) struct Job {
    /// The commit of annotations that name none.
    pub(crate) from: Option<Commit>,
    /// `None` for the work tree.
    pub(crate) to: Option<Commit>,
    /// The branch that a change under review is meant for.
    pub(crate) merge_into: Option<Commit>,
    /// The folder of the repository that relative paths start in, if the user said.
    pub(crate) base: Option<String>,
    /// Where the checkouts were that absolute paths name, if the user said.
    pub(crate) roots: Vec<String>,
    /// The folder of the repository that the user is in.
    pub(crate) current: String,
    /// Where the checkout is on this machine.
    pub(crate) work_tree: Option<String>,
}

impl Job {
    pub(super) fn step(&self, from: Commit) -> Step {
        Step { from, to: self.to.clone() }
    }

    /// The user's commit, or else the one that an annotation has `named`.
    pub(crate) fn start(
        &self,
        history: &dyn History,
        named: Option<&str>,
    ) -> Result<Commit, Error> {
        let message = match (&self.from, named) {
            (Some(from), _) => return Ok(from.clone()),
            (None, Some(name)) => match history.resolve(name) {
                Some(commit) => return Ok(commit),
                None => not_fetched(name),
            },
            (None, None) => "this names no commit; say with --from which revision it is on".into(),
        };
        Err(Error::new(ErrorKind::Texts, message))
    }
}

pub(super) fn not_fetched(commit: &str) -> String {
    format!("the repository has no commit {commit}; after a force-push, fetch it by that name")
}
