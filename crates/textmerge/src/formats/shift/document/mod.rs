//! What the formats that embed their documents have in common.

pub(super) mod rewrite;
pub(super) mod stored;
mod text;
pub(super) mod tokens;
mod white_space;

pub(super) use text::{Document, as_embedded};
