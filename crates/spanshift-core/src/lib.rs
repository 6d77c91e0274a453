#![doc = include_str!("../README.md")]

#[cfg(feature = "anchor")]
pub mod anchor;
mod change_set;
mod compose;
mod error;
mod lsp;
mod mapping;
mod offset;
mod rule;
mod span;
mod span_set;
#[cfg(feature = "serde")]
mod stored;
mod text_index;
mod tree;

pub use change_set::ChangeSet;
pub use error::Error;
pub use lsp::ContentChange;
pub use mapping::{Fate, Mapped, Overlap, Policy, Stick};
pub use offset::{ByteOffset, CharOffset, Offset, TextOffset, Unit, Utf16Offset};
pub use rule::shift_span;
pub use span::{Edit, Span};
pub use span_set::{Entry, SpanId, SpanSet};
pub use text_index::{LineEnds, Position, TextIndex};
