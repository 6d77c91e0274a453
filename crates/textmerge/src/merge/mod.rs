//! Three-way merge of texts, with the results of `git merge-file`.
//!
//! [`Merge`] divides three texts into [`Region`]s, and [`Merge::render`] writes those out, with
//! conflict markers or without. [`Rules`] settle conflicts that git would leave. To merge two revisions of a history, and keep their authors and
//! annotations, see [`document`](crate::document).
//!
//! ```
//! use textmerge::merge::{Merge, MergeOptions, RegionKind, RenderOptions};
//!
//! let base = b"tea\nmilk\nsugar\n";
//! let ours = b"coffee\nmilk\nsugar\n";
//! let theirs = b"tea\nmilk\nhoney\n";
//! let merge = Merge::new(base, ours, theirs, &MergeOptions::default())?;
//!
//! let kinds: Vec<_> = merge.regions().map(|region| region.kind).collect();
//! assert_eq!(kinds, [RegionKind::Ours, RegionKind::Unchanged, RegionKind::Theirs]);
//!
//! let merged = merge.render(&RenderOptions::default());
//! assert_eq!(merged.text, b"coffee\nmilk\nhoney\n");
//! assert!(merged.conflicts.is_empty());
//! # Ok::<(), textmerge::merge::Error>(())
//! ```

mod chunk;
#[cfg(feature = "git")]
pub(crate) mod markers;
#[cfg(feature = "git")]
pub(crate) mod moved;
mod options;
mod recursive;
mod render;
mod resolve;
mod rule;
#[cfg(feature = "git")]
pub(crate) mod superseded;
mod surplus;
mod three_way;

pub use options::{Favor, MergeOptions, RenderOptions, Style};
pub(crate) use recursive::{Lineage, Settings, base_label, virtual_base};
pub use render::{Conflict, Rendered, Resolution};
pub use rule::{Rule, Rules, UnknownRule};
pub use three_way::{Error, Excerpt, Input, Merge, Region, RegionKind};

/// The longest text that can be merged, in bytes: 1023 MiB, as in git.
pub const MAX_TEXT_LEN: usize = blame_core::diff::MAX_TEXT_LEN;
