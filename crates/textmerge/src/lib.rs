//! Follow text through its history.

pub use blame_core;
pub use mergebase_core;
pub use spanshift_core;

pub mod anchor;
mod atomic;
pub mod diff;
pub mod document;
pub mod formats;
#[cfg(feature = "git")]
pub mod git;
pub mod graph_file;
#[cfg(feature = "git")]
mod json;
pub mod merge;
pub mod report;

pub use atomic::write_atomically;
