//! Annotation files.

use std::path::PathBuf;

use pyo3::prelude::*;
use spanshift_core::Unit;

use super::call;
use super::fault::{Fault, Outcome};
use crate::anchor::Status;
use crate::bindings::choose;
use crate::formats::{self, Corrections, Edits, ShiftOptions};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(super) struct Options {
    format: Option<String>,
    unit: Option<String>,
    text_field: Option<String>,
    span_fields: Vec<String>,
    skip_fields: Vec<String>,
    /// As JSON.
    edits: Option<String>,
    strict: bool,
    keep_absent: bool,
}

impl Options {
    pub(super) fn strict(&self) -> Strict {
        Strict(self.strict)
    }

    pub(super) fn convert(self) -> Outcome<ShiftOptions> {
        let units = [("char", Unit::Char), ("utf16", Unit::Utf16), ("byte", Unit::Byte)];
        let edits = self.edits.map(|edits| Edits::parse(edits.as_bytes())).transpose();
        let mut options = ShiftOptions::default()
            .edits(edits.map_err(|error| error.in_file("edits"))?)
            .review(self.strict)
            .keep_absent(self.keep_absent)
            .format(self.format.map(|name| name.parse()).transpose()?)
            .unit(
                self.unit
                    .map(|name| choose("unit", &name, &units).map_err(Fault::input))
                    .transpose()?,
            );
        options = self.text_field.into_iter().fold(options, ShiftOptions::text_field);
        options = self.span_fields.into_iter().fold(options, ShiftOptions::span_field);
        Ok(self.skip_fields.into_iter().fold(options, ShiftOptions::skip_field))
    }
}

/// Whether a result is refused as `--strict` refuses it.
#[derive(Clone, Copy)]
pub(super) struct Strict(bool);

impl Strict {
    pub(super) fn check(self, shifted: &formats::Shifted) -> Outcome<Shifted> {
        if !self.0 || shifted.passes_strict() {
            return Ok(Shifted::new(shifted));
        }
        let doubtful = shifted.changes().iter().filter(|it| it.status >= Status::Ambiguous);
        let spans =
            doubtful.map(|it| format!("line {}: '{}' is {}", it.line, it.old.text, it.status));
        let reasons: Vec<_> = spans.chain(shifted.warnings().iter().cloned()).collect();
        let file = shifted.source.as_ref().map(|path| format!("{}: ", path.display()));
        Err(Fault::strict(file.unwrap_or_default() + &reasons.join("\n")))
    }
}

#[derive(IntoPyObject)]
pub(super) struct Shifted {
    contents: String,
    format: String,
    removed: String,
    counts: Vec<(&'static str, usize)>,
    notes: Vec<String>,
    warnings: Vec<String>,
}

impl Shifted {
    fn new(shifted: &formats::Shifted) -> Self {
        Self {
            contents: shifted.contents().to_owned(),
            format: shifted.format().to_string(),
            removed: shifted.removed().to_owned(),
            counts: Status::ALL.map(|status| (status.as_str(), shifted.count(status))).into(),
            notes: shifted.notes().to_vec(),
            warnings: shifted.warnings().to_vec(),
        }
    }
}

#[pyfunction]
pub(super) fn shift(
    py: Python<'_>,
    old: String,
    new: String,
    file: &[u8],
    options: Options,
) -> PyResult<Shifted> {
    let file = file.to_vec();
    call::on_thread(py, move |_| {
        options.strict().check(&formats::shift(&old, &new, &file, &options.convert()?)?)
    })
}

#[derive(FromPyObject)]
pub(super) enum Texts {
    InOrder(Vec<String>),
    ById(Vec<(String, String)>),
}

#[pyfunction]
pub(super) fn shift_documents(
    py: Python<'_>,
    texts: Texts,
    file: &[u8],
    options: Options,
) -> PyResult<Shifted> {
    let file = file.to_vec();
    let texts = match texts {
        Texts::InOrder(texts) => Corrections::in_order(texts),
        Texts::ById(texts) => Corrections::by_id(texts),
    };
    call::on_thread(py, move |_| {
        options.strict().check(&formats::shift_documents(&texts, &file, &options.convert()?)?)
    })
}

/// Files or folders. The saving is done on the caller's thread, so none follows an interrupt.
#[pyfunction]
pub(super) fn shift_files(
    py: Python<'_>,
    old: Option<PathBuf>,
    new: PathBuf,
    file: PathBuf,
    output: PathBuf,
    deleted: Option<PathBuf>,
    options: Options,
) -> PyResult<Vec<(PathBuf, Shifted)>> {
    let (strict, options) = (options.strict(), options.convert()?);
    if file.is_dir() {
        let old =
            old.ok_or_else(|| Fault::input("a folder of annotations needs a folder of old texts"))?;
        let corpus =
            call::on_thread(py, move |_| Ok(formats::shift_corpus(&old, &new, &file, &options)?))?;
        let written = corpus.files().map(|(name, shifted)| {
            // Only files are returned, so each tells of the folders too.
            let mut file = strict.check(shifted)?;
            file.notes.extend_from_slice(corpus.notes());
            file.warnings.extend_from_slice(corpus.warnings());
            Ok((output.join(name), file))
        });
        let written = written.collect::<Outcome<_>>()?;
        if strict.0 && !corpus.warnings().is_empty() {
            return Err(Fault::strict(corpus.warnings().join("\n")).into());
        }
        call::inline(py, || Ok(corpus.save_with_side_files(&output, deleted.as_deref())?))?;
        return Ok(written);
    }
    let shifted = call::on_thread(py, move |_| {
        Ok(formats::shift_files(old.as_deref(), &new, &file, &options)?)
    })?;
    let written = strict.check(&shifted)?;
    call::inline(py, || {
        let default =
            || shifted.check_side_file(&output).map(|()| shifted.side_file(Some(&output)));
        Ok(shifted.save(Some(&output), &deleted.map_or_else(default, Ok)?)?)
    })?;
    Ok(vec![(output, written)])
}
