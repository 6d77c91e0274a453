//! A document's text, as it is embedded and as a text file has it.

use std::borrow::Cow;

use crate::formats::json::{Node, Object};
use crate::formats::text::BOM;

/// One row of a file that embeds its documents.
pub(crate) struct Document<'a> {
    pub(crate) row: Node<'a>,
    /// Its place among the rows, of which some may be empty.
    pub(crate) index: usize,
    /// The object that holds its annotations.
    pub(crate) fields: Object<'a>,
    pub(crate) id: Option<Node<'a>>,
    pub(crate) text: Cow<'a, str>,
    pub(crate) text_node: Node<'a>,
    /// Whether `text_node` is only an address. So is `text`, until the file is found.
    pub(crate) is_upload: bool,
}

impl Document<'_> {
    /// Whether a text file with these contents holds this document.
    pub(crate) fn has_text(&self, file: &str) -> bool {
        self.text == file || self.text == as_embedded(file, &self.text)
    }
}

/// A text file's contents without what an editor adds and the embedded `text` does not have: a
/// byte order mark, and a last line end.
pub(crate) fn as_embedded<'a>(mut file: &'a str, text: &str) -> &'a str {
    if !text.starts_with(BOM) {
        file = file.strip_prefix(BOM).unwrap_or(file);
    }
    let line = file.strip_suffix("\r\n").or_else(|| file.strip_suffix('\n'));
    line.filter(|_| !text.ends_with('\n')).unwrap_or(file)
}
