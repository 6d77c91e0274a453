//! How to read an annotation file.

use spanshift_core::Unit;

use super::format::Format;

/// How to read an annotation file.
#[derive(Clone, Debug, Default)]
pub struct ShiftOptions {
    pub(crate) format: Option<Format>,
    pub(crate) unit: Option<Unit>,
    pub(crate) review: bool,
}

impl ShiftOptions {
    /// Sets the file's format. By default it is told from the contents.
    #[must_use]
    pub fn format(self, format: impl Into<Option<Format>>) -> Self {
        Self { format: format.into(), ..self }
    }

    /// Sets what offsets count. By default it is code points, and UTF-16 units for doccano.
    #[must_use]
    pub fn unit(self, unit: impl Into<Option<Unit>>) -> Self {
        Self { unit: unit.into(), ..self }
    }

    /// Sets whether [`Shifted::changes`] is filled in. By default it is not.
    #[must_use]
    pub fn review(self, review: bool) -> Self {
        Self { review, ..self }
    }
}
