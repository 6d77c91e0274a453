//! How to read an annotation file.

use spanshift_core::Unit;

use super::{Edits, Format};

/// How to read an annotation file.
#[derive(Clone, Debug, Default)]
pub struct ShiftOptions {
    pub(crate) format: Option<Format>,
    pub(crate) unit: Option<Unit>,
    pub(crate) review: bool,
    pub(crate) text_field: Option<String>,
    pub(crate) span_fields: Vec<String>,
    skipped_fields: Vec<String>,
    pub(crate) edits: Option<Edits>,
    pub(crate) keep_going: bool,
    #[cfg(feature = "git")]
    pub(crate) keep_absent: bool,
}

impl ShiftOptions {
    /// Sets the file's format. By default it is told from the contents.
    #[must_use]
    pub fn format(self, format: impl Into<Option<Format>>) -> Self {
        Self { format: format.into(), ..self }
    }

    /// Sets what offsets count. By default it is code points, and UTF-16 units for doccano and
    /// NER Annotator.
    #[must_use]
    pub fn unit(self, unit: impl Into<Option<Unit>>) -> Self {
        Self { unit: unit.into(), ..self }
    }

    /// Sets whether [`Shifted::changes`](super::Shifted::changes) is filled in. By default it is not.
    #[must_use]
    pub fn review(self, review: bool) -> Self {
        Self { review, ..self }
    }

    /// Names the field that holds each document's text. Dots divide the keys of nested objects.
    #[must_use]
    pub fn text_field(self, path: impl Into<String>) -> Self {
        Self { text_field: Some(path.into()), ..self }
    }

    /// Names one more field of each document that holds spans, beside those of its format. Dots
    /// divide the keys of nested objects, and arrays are passed through.
    #[must_use]
    pub fn span_field(mut self, path: impl Into<String>) -> Self {
        self.span_fields.push(path.into());
        self
    }

    /// Names one more field that holds no offsets into the text and no copy of a span, though it
    /// seems to. It is left as it is, with no warning.
    #[must_use]
    pub fn skip_field(mut self, path: impl Into<String>) -> Self {
        self.skipped_fields.push(path.into());
        self
    }

    /// Sets the exact edits. By default the texts are aligned to find them.
    #[must_use]
    pub fn edits(self, edits: impl Into<Option<Edits>>) -> Self {
        Self { edits: edits.into(), ..self }
    }

    /// Sets whether a bad file in a corpus is listed in [`Corpus::errors`](super::Corpus::errors),
    /// while the others move. By default it is an error of the whole.
    #[must_use]
    pub fn keep_going(self, keep_going: bool) -> Self {
        Self { keep_going, ..self }
    }

    /// Sets whether a SARIF log keeps the findings that are gone, marked `absent` or `deleted`.
    /// By default it does not, since GitHub's code scanning would take them for open.
    #[cfg(feature = "git")]
    #[must_use]
    pub fn keep_absent(self, keep_absent: bool) -> Self {
        Self { keep_absent, ..self }
    }

    /// Whether a field with this `key` is skipped, at whatever depth.
    pub(crate) fn skips_key(&self, key: &str) -> bool {
        self.skipped_fields.iter().any(|skipped| skipped.rsplit('.').next() == Some(key))
    }

    pub(crate) fn skips(&self, path: &str) -> bool {
        self.skipped_fields.iter().any(|skipped| skipped == path)
    }
}
