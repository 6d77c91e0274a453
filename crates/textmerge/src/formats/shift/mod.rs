//! Moving one annotation file to a new text.

mod brat;
pub(super) mod corpus;
pub(super) mod corrections;
mod document;
mod label_studio;
pub(super) mod native;
mod relations;
mod tokens;

use std::ops::Range;
use std::path::Path;

use spanshift_core::{ByteOffset, LineEnds, Span, TextIndex, Unit};

use super::json::{self, Node};
use super::quote::Offsets;
use super::shift::corrections::Corrections;
use super::text::{decode_annotations, read_text, with_file};
use super::{Error, ErrorKind, Format, Passage, Shifted};
use crate::anchor::{Alignment, Placement};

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

/// Moves the annotation file `spans` from the text `old` to the text `new`.
///
/// Where the file embeds its documents, those whose text is `old` get the text `new`.
///
/// # Errors
///
/// If the file is broken, a span does not fit `old`, a stored quote is not the text at its offsets,
/// or the file embeds documents and none is `old`.
pub fn shift(old: &str, new: &str, spans: &[u8], options: &ShiftOptions) -> Result<Shifted, Error> {
    let text = decode_annotations(spans)?;
    File::parse(&text, options)?.shift(old, new)
}

/// Does what [`shift`] does with the annotation file at `spans`, or standard input for `-`.
///
/// # Errors
///
/// As for [`shift`], and if the file cannot be read.
pub fn read_and_shift(
    old: &str,
    new: &str,
    spans: &Path,
    options: &ShiftOptions,
) -> Result<Shifted, Error> {
    with_file(spans, |spans| shift(old, new, spans, options))
}

/// Gives the documents that `spans` embeds their corrected texts, and moves their annotations.
///
/// # Errors
///
/// As for [`shift`], and if the format embeds no documents, or a correction matches none.
pub fn shift_documents(
    corrections: &Corrections,
    spans: &[u8],
    options: &ShiftOptions,
) -> Result<Shifted, Error> {
    let text = decode_annotations(spans)?;
    let file = File::parse(&text, options)?;
    file.require_documents()?;
    document::shift(&file, &document::parse(&file)?, corrections)
}

/// Does what the `shift` command does with three files, any one of which may be `-` for standard
/// input. Nothing is written.
///
/// Where `spans` embeds its documents, `old` may be left out, and `new` may hold the corrections
/// of many in any form that [`Corrections::read`] takes.
///
/// # Errors
///
/// As for [`shift`] and [`shift_documents`], and if a file cannot be read or is not UTF-8.
pub fn shift_files(
    old: Option<&Path>,
    new: &Path,
    spans: &Path,
    options: &ShiftOptions,
) -> Result<Shifted, Error> {
    with_file(spans, |bytes| {
        let text = decode_annotations(bytes)?;
        let file = File::parse(&text, options)?;
        if let Some(old) = old.filter(|_| !file.embeds_documents()) {
            return file.shift(&read_text(old)?, &read_text(new)?);
        }
        file.require_documents()?;
        let documents = document::parse(&file)?;
        if let Some(old) = old.filter(|&old| old != spans) {
            let text = (!old.is_dir()).then(|| read_text(old)).transpose()?;
            if let Some(text) =
                text.as_ref().filter(|text| documents.iter().any(|d| d.has_text(text)))
            {
                return document::shift(
                    &file,
                    &documents,
                    &Corrections::of_text(text, &read_text(new)?),
                );
            }
            let texts =
                text.map_or_else(|| Corrections::read(old), |text| Corrections::parse(&text));
            texts
                .and_then(|texts| texts.require_unchanged(&documents))
                .map_err(|error| error.in_file(old))?;
        }
        document::shift(&file, &documents, &Corrections::read(new)?)
    })
}

/// An annotation file whose format is known.
pub(crate) struct File<'a> {
    pub(crate) text: &'a str,
    pub(crate) format: Format,
    /// Empty unless the format is JSON.
    pub(crate) rows: Vec<Node<'a>>,
    pub(crate) options: &'a ShiftOptions,
    lines: TextIndex<'a>,
}

impl<'a> File<'a> {
    pub(crate) fn parse(text: &'a str, options: &'a ShiftOptions) -> Result<Self, Error> {
        let format = options.format.or_else(|| Format::is_brat(text).then_some(Format::Brat));
        let rows = if format == Some(Format::Brat) { Vec::new() } else { json::rows(text)? };
        let format = format.unwrap_or_else(|| Format::of_rows(&rows));
        Ok(Self {
            text,
            format,
            rows,
            options,
            lines: TextIndex::with_line_ends(text, LineEnds::Lf),
        })
    }

    pub(crate) fn unit(&self) -> Unit {
        self.options.unit.unwrap_or(self.format.unit())
    }

    /// The line, from 1, that `node` starts on.
    pub(crate) fn line_of(&self, node: Node) -> usize {
        let start = ByteOffset(node.range_in(self.text).start);
        self.lines.position::<_, ByteOffset>(start).map_or(0, |position| position.line) + 1
    }

    fn embeds_documents(&self) -> bool {
        matches!(self.format, Format::Spacy | Format::Doccano | Format::LabelStudio)
    }

    fn require_documents(&self) -> Result<(), Error> {
        if self.embeds_documents() {
            return Ok(());
        }
        let message =
            format!("a {} file does not hold its text; give the old text too", self.format);
        Err(Error::new(ErrorKind::Texts, message))
    }

    fn shift(&self, old: &str, new: &str) -> Result<Shifted, Error> {
        match self.format {
            Format::Native => native::shift(self, &Mover::new(old, new, self)?),
            Format::Brat => brat::shift(self.text, &Mover::new(old, new, self)?),
            Format::Sarif => {
                let message =
                    "SARIF results lie in the files of a repository; use `textmerge track`";
                Err(Error::new(ErrorKind::Unsupported, message))
            }
            _ => document::shift(self, &document::parse(self)?, &Corrections::of_text(old, new)),
        }
    }
}

/// Carries stored offsets from one text to another.
pub(crate) struct Mover<'a> {
    pub(crate) old: Offsets<'a>,
    pub(crate) new: Offsets<'a>,
    pub(crate) review: bool,
    alignment: Alignment<'a>,
}

impl<'a> Mover<'a> {
    pub(crate) fn new(old: &'a str, new: &'a str, file: &File) -> Result<Self, Error> {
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
