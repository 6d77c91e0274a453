//! Line diffs that are git's, hunk for hunk.
//!
//! Blame and merge are only as exact as the diff under them, so each [`Algorithm`] breaks ties as
//! git 2.56 does. The diff itself is internal; this module exports the choice of algorithm.

// The pipeline: `lines` and `intern` turn text into tokens. One of `myers` (after `prune`),
// `minimal`, `patience` and `histogram` finds hunks. `slide` settles those that could stand in
// several places, asking `indent` where nothing else decides. `differ` runs the stages.

mod algorithm;
mod differ;
#[cfg(feature = "git")]
mod fuzzy;
mod histogram;
mod hunk;
mod indent;
mod intern;
#[cfg(feature = "git")]
mod layout;
mod lines;
mod minimal;
mod myers;
mod patience;
mod prune;
mod scan;
mod search;
mod slide;
#[cfg(test)]
mod tests;
mod text;
mod tokenized;

pub use algorithm::{Algorithm, UnknownAlgorithm};
pub(crate) use differ::{Differ, Side};
#[cfg(feature = "git")]
pub(crate) use fuzzy::similar_lines;
pub(crate) use hunk::Hunk;
pub(crate) use intern::{Interner, Token, Whitespace};
#[cfg(feature = "git")]
pub(crate) use layout::relaid_lines;
pub(crate) use lines::{Lines, MAX_TEXT_LEN, is_binary, split_lines};
pub(crate) use scan::{common_prefix, common_suffix};
pub(crate) use text::{TextOptions, common_tail, diff_texts};
pub(crate) use tokenized::{Tokenized, tokenize};
