//! Line diffs that are git's, hunk for hunk. They come from [`blame_core::diff`].

pub(crate) use blame_core::diff::parts::*;
pub use blame_core::diff::{Algorithm, UnknownAlgorithm};
