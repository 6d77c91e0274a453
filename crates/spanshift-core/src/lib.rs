//! Map spans and positions through text edits.

mod error;
mod offset;
mod rule;
mod span;

pub use error::Error;
pub use offset::{ByteOffset, CharOffset, Offset, Utf16Offset};
pub use rule::shift_span;
pub use span::{Edit, Span};
