//! A file's text as blame sees it: through attributes, filters and `textconv`.

mod attributes;
pub(in crate::git) mod drivers;
mod textconv;
mod uncommitted;

pub(in crate::git) use attributes::{Attribute, Attributes};
pub(in crate::git) use textconv::Textconv;
pub use uncommitted::Contents;
