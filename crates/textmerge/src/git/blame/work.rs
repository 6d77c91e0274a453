//! The count of what a blame took.

/// What a blame took, from [`PreparedBlame::work`](super::PreparedBlame::work): the figures of `--show-stats`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct BlameWork {
    /// How many versions of files were read.
    pub blobs: u64,
    /// How many versions were compared with a parent's.
    pub diffs: u64,
    /// How many commits those comparisons were for.
    pub commits: u64,
}
