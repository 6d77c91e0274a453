//! Carrying stored offsets from one text to another.

use std::ops::Range;

use spanshift_core::{ByteOffset, ChangeSet, Fate, Mapped, Policy, Span};

use crate::anchor::{Alignment, Placement, Status};
use crate::formats::error::Error;
use crate::formats::file::SpanFile;
use crate::formats::quote::Offsets;
use crate::formats::shifted::Passage;

/// Two texts, how they correspond, and what offsets into them count.
pub(crate) struct Mover<'a> {
    pub(crate) old: Offsets<'a>,
    pub(crate) new: Offsets<'a>,
    pub(crate) review: bool,
    pub(crate) is_changed: bool,
    method: Method<'a>,
}

enum Method<'a> {
    Aligned(Box<Alignment<'a>>),
    Exact(ChangeSet<ByteOffset>),
}

impl<'a> Mover<'a> {
    /// `id` is that of the document, where the file has many.
    pub(crate) fn new(
        old: &'a str,
        new: &'a str,
        file: &SpanFile,
        id: Option<&str>,
    ) -> Result<Self, Error> {
        let is_changed = old != new;
        let edits = file.options.edits.as_ref().filter(|edits| is_changed || edits.name(id));
        let [old, new] = [old, new].map(|text| Offsets::new(text, file.unit()));
        let method = match edits {
            Some(edits) => Method::Exact(edits.checked(id, &old, &new)?),
            None => Method::Aligned(Box::new(Alignment::new(old.text(), new.text())?)),
        };
        Ok(Self { old, new, review: file.options.review, is_changed, method })
    }

    pub(crate) fn place(&self, old: Span<ByteOffset>) -> Result<Placement, Error> {
        let changes = match &self.method {
            Method::Aligned(alignment) => return Ok(alignment.place(old)?),
            Method::Exact(changes) => changes,
        };
        let mapped = changes.map_span(old, Policy::default());
        let Mapped { span, fate, .. } = mapped.map_err(crate::anchor::Error::from)?;
        let status = match fate {
            Fate::Deleted => Status::Deleted,
            Fate::Edited if self.old.text()[old.range()] != self.new.text()[span.range()] => {
                Status::Edited
            }
            Fate::Edited | Fate::Intact => Status::Kept,
        };
        Ok(Placement::new(span, status))
    }

    pub(crate) fn passages(
        &self,
        line: usize,
        old: Range<usize>,
        new: Range<usize>,
    ) -> (usize, Passage, Passage) {
        (line, Passage::new(self.old.text(), old), Passage::new(self.new.text(), new))
    }
}
