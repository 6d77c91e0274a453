//! Reading, decoding and atomic writing, each written once.

pub(crate) mod atomic;
pub(crate) mod read;
#[cfg(feature = "git")]
pub(crate) mod rows;
