//! Annotation files: reading one, moving its spans to a new text, and writing it back.
//!
//! Only what a shift makes stale is rewritten. Every other field keeps its exact spelling.
//!
//! ```
//! use textmerge::anchor::Status;
//! use textmerge::formats::{ShiftOptions, shift};
//!
//! let brat = b"T1\tCity 3 7\tPari\n";
//! let shifted = shift("in Pari today", "Back in Paris today", brat, &ShiftOptions::default())?;
//! assert_eq!(shifted.contents(), "T1\tCity 8 13\tParis\n");
//! assert_eq!(shifted.count(Status::Edited), 1);
//! # Ok::<(), textmerge::formats::Error>(())
//! ```

mod detect;
mod edits;
mod error;
mod file;
mod format;
mod json;
mod options;
mod quote;
mod row;
mod save;
mod shift;
mod shifted;
mod text;
#[cfg(feature = "git")]
pub(crate) mod track;

pub use edits::Edits;
pub use error::{Error, ErrorKind};
pub use format::{Format, UnknownFormat};
pub use options::ShiftOptions;
pub use save::{refuse_overwrite, side_file};
pub use shift::corpus::{Corpus, shift_corpus, shift_corpus_partly};
pub use shift::corrections::Corrections;
pub use shift::{read_and_shift, shift, shift_documents, shift_files};
pub use shifted::{ChangedSpan, Passage, Shifted};
pub use text::decode;
#[cfg(feature = "git")]
pub(crate) use text::with_file;
#[cfg(feature = "git")]
pub use track::{BaselineState, Baselined};
