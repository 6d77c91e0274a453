//! Follow text through its history: who wrote each line, where two histories parted, where an
//! annotation went, and what the merge of two versions is.
//!
//! | You have | You want | Go to |
//! |---|---|---|
//! | Three texts | Their merge | [`merge`] |
//! | Two texts, and spans on the first | The spans on the second | [`anchor`] |
//! | The same, with the spans in an annotation file | The file brought up to date | `formats` |
//! | The revisions of a page or a buffer | Blame of lines and words, merges and spans | [`document`] |
//! | A git repository | The same, with git's answers | `git` |
//! | An editor | Who wrote each line, as it is typed | `lsp` |
//! | Who wrote how many lines of each file | A summary, CSV or a web page | `report` |
//! | A history, a graph or edits of your own kind | The algorithms alone | [`blame_core`], [`mergebase_core`], [`spanshift_core`] |
//!
//! ```
//! use textmerge::document::History;
//!
//! let mut page = History::new();
//! page.add("first", [], "Tea\nis\ngood\n")?;
//! page.add("ours", ["first"], "Coffee\nis\ngood\n")?;
//! page.add("theirs", ["first"], "Tea\nis\nhot\n")?;
//!
//! let merged = page.merge(&"ours", &"theirs", &Default::default(), &Default::default())?;
//! assert_eq!(merged.text, "Coffee\nis\nhot\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! # Features
//!
//! The modules `formats`, `report`, `git` and `lsp` each come with the feature of that name. `git`
//! brings the first two, and `cli`, the default, brings all and the command. A library should turn
//! default features off and ask for what it needs: merges, spans and documents need none. To
//! settle conflicts in code, and not just in prose and data, add `grammars`.
//!
//! # Conventions
//!
//! Text is bytes in blame and merge, and only `\n` ends a line. Paths in a repository are bytes,
//! from the top of the tree. A [`LineNumber`](blame_core::LineNumber) counts from 1, and a plain
//! `u32` line is an index from 0. An offset has a type that names its unit. Ranges exclude their
//! end.

pub use blame_core;
pub use mergebase_core;
pub use spanshift_core::{self, anchor};
#[cfg(feature = "formats")]
pub use threads::set_threads;

#[cfg(any(feature = "python", feature = "wasm-merge"))]
mod bindings;
#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
pub mod document;
#[cfg(feature = "formats")]
mod fold;
#[cfg(feature = "formats")]
pub mod formats;
mod generated;
#[cfg(feature = "git")]
pub mod git;
#[cfg(feature = "formats")]
mod io;
pub mod layout;
#[cfg(feature = "lsp")]
pub mod lsp;
pub mod merge;
#[cfg(any(feature = "formats", feature = "report"))]
mod output;
#[cfg(feature = "report")]
mod people;
#[cfg(feature = "python")]
mod python;
#[cfg(feature = "report")]
pub mod report;
mod syntax;
mod threads;
mod tree;
#[cfg(any(feature = "wasm-anchor", feature = "wasm-merge"))]
mod wasm;
