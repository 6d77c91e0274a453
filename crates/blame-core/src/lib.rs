#![doc = include_str!("../README.md")]

mod error;
mod history;
mod hunk;
mod options;
mod shared;
mod single;
mod step;
mod walk;

pub use error::BlameError;
pub use history::{Change, File, FileOf, History, LinePair, ReportChange, Sources};
pub use hunk::{Hunk, LineNumber, coalesce};
pub use options::{CopyScope, Options};
pub use shared::SharedWalk;
pub use single::{blame, blame_lines};
pub use step::{LineEdit, Pairing, StepError, step};
pub use walk::{Earlier, HunkOf};
