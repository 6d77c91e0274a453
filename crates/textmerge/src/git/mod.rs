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
mod blob;
mod config;
mod error;
mod id;
mod open;
mod references;
mod reftable;
mod repository;
mod revision;
#[allow(dead_code, unused_imports)]
mod store;

pub use blame::{
    BlameHunk, BlameOptions, BlameStart, Checkpoint, CheckpointUse, Distrust, FileBlame,
    PreparedBlame, TreeBlame, TreeItem, Uncommitted,
};
pub use config::Config;
pub use error::Error;
pub use id::ObjectId;
pub use open::OpenOptions;
pub use repository::Repository;
