//! A file's text as blame sees it: through attributes, filters and `textconv`.

mod attributes;
mod textconv;
mod uncommitted;

pub(super) use attributes::{Attribute, Attributes};
pub(super) use textconv::Textconv;
pub use uncommitted::Contents;
