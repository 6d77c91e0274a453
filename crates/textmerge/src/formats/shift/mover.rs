//! Carrying stored offsets from one text to another.

use std::ops::Range;

use spanshift_core::{ByteOffset, Span};

use crate::anchor::{Alignment, Placement};
use crate::formats::error::Error;
use crate::formats::file::SpanFile;
use crate::formats::quote::Offsets;
use crate::formats::shifted::Passage;

/// Two texts, their alignment, and what offsets into them count.
pub(crate) struct Mover<'a> {
    pub(crate) old: Offsets<'a>,
    pub(crate) new: Offsets<'a>,
    pub(crate) review: bool,
    alignment: Alignment<'a>,
}

impl<'a> Mover<'a> {
    pub(crate) fn new(old: &'a str, new: &'a str, file: &SpanFile) -> Result<Self, Error> {
        let alignment = Alignment::new(old, new)?;
        let [old, new] = [old, new].map(|text| Offsets::new(text, file.unit()));
        Ok(Self { old, new, review: file.options.review, alignment })
    }

    pub(crate) fn place(&self, span: Span<ByteOffset>) -> Result<Placement, Error> {
        Ok(self.alignment.place(span)?)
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
