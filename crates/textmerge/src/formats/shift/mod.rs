//! Moving one annotation file to a new text.
//!
//! `brat`, `native` and `web` files lie beside their text. The other formats embed theirs: `document` finds
//! it in each row, and `embedded` hands that to the code of its format, which works on a `rewrite`.
//! In all of them, `copies` of a span's old text are rewritten, and `leaks` of what is `lost` are named.
//! Both go by what `keys` say of their fields, and by the `masks` in the new text.

mod brat;
mod copies;
mod corpus;
mod corrections;
mod document;
mod embedded;
mod folded;
mod keys;
mod label_studio;
mod leaks;
mod lists;
mod lost;
mod masks;
mod native;
mod prodigy;
mod rewrite;
mod spacy;
pub(super) mod squad;
mod stale;
mod stored;
mod tokens;
pub(super) mod web;

use std::ops::Range;
use std::path::Path;

use spanshift_core::{ByteOffset, ChangeSet, Fate, Mapped, Policy, Span, Unit};

pub use self::corpus::{Corpus, shift_corpus};
pub use self::corrections::Corrections;
use self::document::Document;
use super::quote::{Offsets, advice};
use super::text::{decode_annotations, read_text, with_file};
use super::{Error, ErrorKind, Format, Passage, ShiftOptions, Shifted, SpanFile};
use crate::anchor::{Alignment, Placement, Status};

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
    correct(&file, &document::documents(&file)?, corrections)
}

/// Does what the `shift` command does with three files, any one of which may be `-` for standard
/// input. Nothing is written.
///
/// Where `spans` embeds its documents, `old` may be left out, and `new` may hold the corrections
/// of many in any form that [`Corrections::read`] takes. Web Annotations with quotes need no
/// `old` either.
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
    // A file that embeds its documents may be named as its own old text.
    let other_old = old.filter(|&old| old != spans);
    let mut shifted = with_file(spans, |bytes| {
        let text = decode_annotations(bytes)?;
        let file = SpanFile::parse(&text, options)?;
        if let Some(old) = old.filter(|_| !file.format.embeds_documents()) {
            return shift_to_text(&file, &read_text(old)?, &read_text(new)?);
        }
        if file.format == Format::WebAnnotation {
            return web::shift(&file, &Offsets::new(&read_text(new)?, file.unit()), None);
        }
        require_documents(&file)?;
        shift_embedded(&file, other_old, new)
    })?;
    let edits = options.edits.as_ref().and_then(|edits| edits.path.as_deref());
    shifted.texts = [other_old, Some(new), edits].into_iter().flatten().map(Into::into).collect();
    shifted.source = Some(spans.to_owned());
    shifted.old_text = other_old.map(Into::into);
    Ok(shifted)
}

fn shift_embedded(file: &SpanFile, old: Option<&Path>, new: &Path) -> Result<Shifted, Error> {
    let (mut documents, field) = (document::documents(file)?, document::text_field(file));
    let field = field.as_deref();
    let has_uploads = documents.iter().any(|document| document.is_upload);
    if let Some(old) = old {
        let texts = if old.is_dir() {
            if has_uploads {
                let texts = label_studio::uploads_of_folders(&mut documents, old, new)?;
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
    let texts = label_studio::uploads_of_text(&mut documents, name, old, new)?;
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
    Err(Error::texts(message))
}

/// Whether `bytes` neither cut a word of `text` nor have white space at an end.
fn is_whole_words(text: &str, bytes: Range<usize>) -> bool {
    // Scripts without capitals often have no spaces, and then any place may end a word.
    let is_letter = |c: char| c.is_lowercase() || c.is_uppercase() || c.is_ascii_digit();
    let cuts = |at: usize| text[..at].ends_with(is_letter) && text[at..].starts_with(is_letter);
    !cuts(bytes.start) && !cuts(bytes.end) && text[bytes.clone()].trim().len() == bytes.len()
}

fn shift_to_text(file: &SpanFile, old: &str, new: &str) -> Result<Shifted, Error> {
    match file.format {
        Format::Native => native::shift(file, &Mover::new(old, new, file, None)?),
        Format::Brat => brat::shift(file, &Mover::new(old, new, file, None)?),
        Format::WebAnnotation => {
            let mover = Mover::new(old, new, file, None)?;
            web::shift(file, &mover.new, Some(&mover))
        }
        Format::Sarif => {
            let message = "SARIF results lie in the files of a repository; use `textmerge track`";
            Err(Error::new(ErrorKind::Unsupported, message))
        }
        _ => shift_one_text(file, document::documents(file)?, None, old, new),
    }
}

/// Two texts, how they correspond, and what offsets into them count.
struct Mover<'a> {
    old: Offsets<'a>,
    new: Offsets<'a>,
    review: bool,
    is_changed: bool,
    /// The other unit that the offsets may count, if the user named none and it would matter.
    rival_unit: Option<Unit>,
    method: Method<'a>,
}

enum Method<'a> {
    Aligned(Box<Alignment<'a>>),
    Exact(ChangeSet<ByteOffset>),
}

impl<'a> Mover<'a> {
    /// `id` is that of the document, where the file has many.
    fn new(old: &'a str, new: &'a str, file: &SpanFile, id: Option<&str>) -> Result<Self, Error> {
        let is_changed = old != new;
        let edits = file.options.edits.as_ref().filter(|edits| is_changed || edits.name(id));
        let [old, new] = [old, new].map(|text| Offsets::new(text, file.unit()));
        let method = match edits {
            Some(edits) => Method::Exact(edits.checked(id, &old, &new)?),
            None => Method::Aligned(Box::new(Alignment::new(old.text(), new.text())?)),
        };
        // Only a character of four bytes is two UTF-16 units.
        let matters = is_changed
            && file.options.unit.is_none()
            && old.text().bytes().any(|byte| byte >= 0xf0);
        let rival_unit =
            matters.then(|| if file.unit() == Unit::Char { Unit::Utf16 } else { Unit::Char });
        Ok(Self { old, new, review: file.options.review, is_changed, rival_unit, method })
    }

    /// Says so if a span with no quote, which was read as `bytes`, could count in another unit.
    fn check_unit(&self, bytes: Range<usize>, out: &mut Shifted) {
        let Some(rival) = self.rival_unit else { return };
        let other = self.old.bytes(&self.old.write(bytes.clone()), rival).map(|span| span.range());
        let Some(other) = other.ok().filter(|other| *other != bytes) else { return };
        let [is_whole, is_other_whole] =
            [bytes, other].map(|it| is_whole_words(self.old.text(), it));
        if is_other_whole && !is_whole {
            out.warn(format!("warning: after an emoji or the like, spans cut words that they would fit in another unit; are these {}", advice(rival)));
        } else if is_other_whole == is_whole {
            out.note(format!("after an emoji or the like, spans fit two units, and were read as {}; or are these {}", self.old.unit, advice(rival)));
        }
    }

    fn place(&self, old: Span<ByteOffset>) -> Result<Placement, Error> {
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

    /// What [`Shifted::record`] shows of the span on `line`, which went from `old` to `new`.
    fn passages(
        &self,
        line: usize,
        old: Range<usize>,
        new: Range<usize>,
    ) -> (usize, Passage, Passage) {
        (line, Passage::new(self.old.text(), old), Passage::new(self.new.text(), new))
    }
}
