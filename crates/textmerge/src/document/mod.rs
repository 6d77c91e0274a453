//! The history of one document, held in memory, with no git.
//!
//! A wiki or an editor adds each revision to a [`History`], and asks it who wrote each line or word,
//! where two revisions parted, where an annotation went, and what their merge is. Where git has an
//! answer for the same history, it is that one. Serde saves and loads it, and
//! [`append_json`](History::append_json) adds to what is saved. Replicas [`join`](History::join).
//!
//! ```
//! use textmerge::document::History;
//!
//! let mut page = History::new();
//! page.add("ada", [], "Tea\nis\ngood\n")?;
//! page.add("bo", ["ada"], "Coffee\nis\ngood\n")?;
//! page.add("cy", ["ada"], "Tea\nis\nhot\n")?;
//!
//! let merged = page.merge(&"bo", &"cy", &Default::default(), &Default::default())?;
//! assert_eq!(merged.text, "Coffee\nis\nhot\n");
//! let authors: Vec<_> = merged.origins.iter().flatten().map(|line| *line.revision).collect();
//! assert_eq!(authors, ["bo", "ada", "cy"]);
//!
//! // A merge is only a proposal until it is added.
//! page.add("both", ["bo", "cy"], merged.text)?;
//! let saved = serde_json::to_string(&page)?;
//! let loaded: History<&str> = serde_json::from_str(&saved)?;
//! assert_eq!(loaded.text(&"both")?, "Coffee\nis\nhot\n");
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod history;
mod merge;
mod saved;
mod store;
mod sync;
mod words;

pub use history::{Error, History, Origin};
pub use merge::{AnnotatedMerge, Merged};
pub use words::WordRun;
