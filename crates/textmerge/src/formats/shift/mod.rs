//! Moving one annotation file to a new text.
//!
//! Each outside format has a file of its name. Those that embed their documents share `document/`,
//! and `embedded.rs` hands each document to its format.

mod brat;
pub(super) mod corpus;
pub(super) mod corrections;
mod doccano;
mod document;
mod embedded;
mod entry;
mod folder;
mod label_studio;
mod lists;
mod mover;
mod native;
mod ner_annotator;
mod prodigy;
mod rows;
mod spacy;
mod stale;
mod uploads;

pub use entry::{read_and_shift, shift, shift_documents, shift_files};
