//! Moving a file that embeds its documents: each goes to the code of its format.

use rayon::prelude::*;

use super::document::Document;
use super::lists::Lists;
use super::rewrite::Rewrite;
use super::{label_studio, leaks, prodigy, spacy, squad, stale, tokens};
use crate::formats::json::{Patch, one_line};
use crate::formats::{Error, Format, Shifted, SpanFile};
use crate::threads;

/// Gives each of `documents` its new text, if `texts` has one.
pub(super) fn shift(
    file: &SpanFile,
    documents: &[Document],
    texts: &[Option<impl AsRef<str> + Sync>],
) -> Result<Shifted, Error> {
    let parts = documents.par_iter().zip(texts).map(|(document, text)| {
        let shifted = shift_document(file, document, text.as_ref().map(AsRef::as_ref));
        shifted.map_err(|error| error.on_line(file.line_of(document.row)))
    });
    let parts: Vec<_> = threads::install(|| parts.collect());
    // What was one JSON document stays one, so that the program that wrote it can load it.
    let keeps_layout = file.is_array()
        || matches!(file.format, Format::LabelStudio | Format::NerAnnotator | Format::Squad);
    let (mut shifted, mut whole) = (Shifted::new(file.format), Patch::new(file.text));
    let mut has_field = vec![documents.is_empty(); file.options.span_fields.len()];
    for (document, part) in documents.iter().zip(parts) {
        let (mut part, found) = part?;
        has_field.iter_mut().zip(found).for_each(|(has, found)| *has |= found);
        let row = std::mem::take(&mut part.contents);
        if keeps_layout {
            whole.replace(document.row, row);
        } else {
            shifted.contents.extend([&*one_line(&row), "\n"]);
        }
        shifted.append(part);
    }
    let untouched = texts.iter().filter(|text| text.is_none()).count();
    if untouched > 0 {
        shifted.note(format!("{untouched} of {} documents got no new text", documents.len()));
    }
    for (path, _) in file.options.span_fields.iter().zip(has_field).filter(|(_, has)| !has) {
        shifted.note(format!("no document has the field \"{path}\""));
    }
    stale::warn(&mut shifted);
    leaks::report(&mut shifted);
    if keeps_layout {
        shifted.contents = whole.finish_file();
    }
    Ok(shifted)
}

/// The document's new row, and which of the named span fields it has.
fn shift_document(
    file: &SpanFile,
    document: &Document,
    new: Option<&str>,
) -> Result<(Shifted, Vec<bool>), Error> {
    let mut rewrite = Rewrite::new(file, document, new.unwrap_or(&document.text))?;
    // Without its text, nothing of an upload can be checked.
    if new.is_some() || !document.is_upload {
        rewrite.is_spacy_doc = rewrite.mover.is_changed && spacy::is_doc(&document.fields);
        let mut lists = Lists::default();
        if document.fields.object("data").is_some() && file.format == Format::LabelStudio {
            label_studio::shift_task(&mut rewrite)?;
        } else {
            lists.shift_known(&mut rewrite)?;
        }
        if file.format == Format::Squad {
            squad::shift_answers(&mut rewrite, &mut lists)?;
        }
        lists.shift_named(&mut rewrite)?;
        if rewrite.mover.is_changed {
            shift_tokens_and_relations(&mut rewrite, lists)?;
            spacy::shift_links(&mut rewrite)?;
            rewrite.find_stale();
        }
    }
    rewrite.finish()
}

/// A relation's spans cut the tokens, and the new tokens then number the relation's ends.
fn shift_tokens_and_relations<'a>(
    rewrite: &mut Rewrite<'a>,
    mut lists: Lists<'a>,
) -> Result<(), Error> {
    let relations = rewrite.document.fields.list("relations");
    let (key, relations) = relations.filter(|_| !rewrite.file.options.skips("relations")).unzip();
    let relations = relations.unwrap_or_default();
    let mut gone = Vec::with_capacity(relations.len());
    for &relation in &relations {
        let has_spans = prodigy::shift_ends(rewrite, relation, &mut lists.survivors)?;
        gone.push(!has_spans || relation.object().is_some_and(|it| lists.has_lost_an_end(&it)));
    }
    let tokens = tokens::shift(rewrite, &lists.survivors)?;
    prodigy::renumber_spans(rewrite, &lists.survivors, tokens.as_ref());
    if let Some(tokens) = &tokens {
        spacy::shift_token_attributes(rewrite, tokens);
    }
    for (&relation, gone) in relations.iter().zip(&mut gone) {
        *gone = *gone || !prodigy::renumber_ends(rewrite, relation, tokens.as_ref());
        if let Some(key) = key.filter(|_| *gone) {
            rewrite.set_aside(key, relation, None);
        }
    }
    rewrite.patch.remove_items(&relations, |index| gone[index]);
    Ok(())
}
