//! The calls that move one annotation file.

use std::path::Path;

use super::corrections::Corrections;
use super::document::Document;
use super::mover::Mover;
use super::{brat, embedded, native, rows, uploads};
use crate::formats::error::{Error, ErrorKind};
use crate::formats::file::SpanFile;
use crate::formats::format::Format;
use crate::formats::options::ShiftOptions;
use crate::formats::shifted::Shifted;
use crate::formats::text::{decode_annotations, read_text, with_file};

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
    shift_to_text(&SpanFile::parse(&text, options)?, old, new)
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
    let file = SpanFile::parse(&text, options)?;
    require_documents(&file)?;
    correct(&file, &rows::documents(&file)?, corrections)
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
        let file = SpanFile::parse(&text, options)?;
        if let Some(old) = old.filter(|_| !file.format.embeds_documents()) {
            return shift_to_text(&file, &read_text(old)?, &read_text(new)?);
        }
        require_documents(&file)?;
        shift_embedded(&file, old.filter(|&old| old != spans), new)
    })
}

fn shift_embedded(file: &SpanFile, old: Option<&Path>, new: &Path) -> Result<Shifted, Error> {
    let (mut documents, field) = (rows::documents(file)?, rows::text_field(file));
    let field = field.as_deref();
    let has_uploads = documents.iter().any(|document| document.is_upload);
    if let Some(old) = old {
        let texts = if old.is_dir() {
            if has_uploads {
                let texts = uploads::of_folders(&mut documents, old, new)?;
                return embedded::shift(file, &documents, &texts);
            }
            Corrections::read(old)
        } else {
            let text = read_text(old)?;
            if has_uploads || documents.iter().any(|document| document.has_text(&text)) {
                return shift_one_text(file, documents, Some(old), &text, &read_text(new)?);
            }
            Corrections::parse(&text, field)
        };
        texts
            .and_then(|texts| texts.require_unchanged(&documents))
            .map_err(|error| error.in_file(old))?;
    }
    correct(file, &documents, &Corrections::read_field(new, field)?)
}

fn correct(
    file: &SpanFile,
    documents: &[Document],
    corrections: &Corrections,
) -> Result<Shifted, Error> {
    embedded::shift(file, documents, &corrections.match_up(documents)?)
}

/// Moves the documents whose text is `old`, the contents of the file `name`.
fn shift_one_text(
    file: &SpanFile,
    mut documents: Vec<Document>,
    name: Option<&Path>,
    old: &str,
    new: &str,
) -> Result<Shifted, Error> {
    if documents.iter().any(|document| document.has_text(old))
        || !documents.iter().any(|document| document.is_upload)
    {
        return correct(file, &documents, &Corrections::of_text(old, new));
    }
    let texts = uploads::of_text(&mut documents, name, old, new)?;
    embedded::shift(file, &documents, &texts)
}

fn require_documents(file: &SpanFile) -> Result<(), Error> {
    if file.format.embeds_documents() {
        return Ok(());
    }
    let message = format!(
        "a {} file does not hold its text; give the old text too, or name its field with --text-field",
        file.format
    );
    Err(Error::new(ErrorKind::Texts, message))
}

fn shift_to_text(file: &SpanFile, old: &str, new: &str) -> Result<Shifted, Error> {
    match file.format {
        Format::Native => native::shift(file, &Mover::new(old, new, file, None)?),
        Format::Brat => brat::shift(file.text, &Mover::new(old, new, file, None)?),
        Format::Sarif => {
            let message = "SARIF results lie in the files of a repository; use `textmerge track`";
            Err(Error::new(ErrorKind::Unsupported, message))
        }
        _ => shift_one_text(file, rows::documents(file)?, None, old, new),
    }
}
