//! Git repositories: opening one, naming its revisions, and asking about its history.
//!
//! Everything starts from a [`Repository`], which threads can share.
//!
//! ```no_run
//! use textmerge::git::Repository;
//!
//! let repository = Repository::open(".")?;
//! println!("{}", repository.resolve_commit("HEAD~2")?);
//! # Ok::<(), textmerge::git::Error>(())
//! ```

mod ancestry;
mod blame;
mod blame_output;
mod blob;
mod config;
mod content;
mod date;
mod details;
mod error;
mod id;
mod ignore_revs;
mod line_range;
mod merge;
mod open;
mod ownership;
mod references;
mod reftable;
mod repository;
mod revision;
mod revision_range;
mod store;
mod track;

pub use blame::{
    BlameHunk, BlameOptions, BlameStart, BlameWork, Checkpoint, CheckpointUse, Distrust, FileBlame,
    PreparedBlame, TreeBlame, TreeItem, Uncommitted,
};
pub use blame_output::{BlameFormat, BlameStyle, BlameWriter};
pub use config::Config;
pub use content::Contents;
pub use date::{DateFormat, parse_date};
pub use details::{CommitDetails, CommitReader, Signature};
pub use error::Error;
pub use id::ObjectId;
pub use merge::{MergeSide, MergeStatus, MergedFile};
pub use open::OpenOptions;
pub use ownership::OwnershipCounter;
pub use repository::Repository;
pub use revision_range::RevisionRange;
pub use track::{Tracked, Tracker};
