//! How a line is recognised in another file, and how much finding it there counts.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

/// How many letters and digits `line` has, with a byte for a letter beyond ASCII.
pub(super) fn weight(line: &[u8]) -> usize {
    line.iter().filter(|byte| byte.is_ascii_alphanumeric() || !byte.is_ascii()).count()
}

/// Moved code is often indented anew, so the white space around a line is left out.
pub(super) fn hash(line: &[u8]) -> u64 {
    FixedState::default().hash_one(line.trim_ascii())
}
