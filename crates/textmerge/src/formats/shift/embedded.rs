//! Moving a file that embeds its documents: each goes to the code of its format.
//!
//! People mix the fields of spaCy, Prodigy and doccano, so a row of one is read with the names of all.

use foldhash::HashSet;
use rayon::prelude::*;

use super::corrections::Corrections;
use super::document::Document;
use super::document::rewrite::{Rewrite, Survivor};
use super::document::stored::Stored;
use super::document::tokens;
use super::{doccano, label_studio, prodigy, spacy};
use crate::formats::error::Error;
use crate::formats::file::SpanFile;
use crate::formats::format::Format;
use crate::formats::json::patch::Patch;
use crate::formats::json::{Node, one_line};
use crate::formats::shifted::Shifted;

pub(super) fn shift(
    file: &SpanFile,
    documents: &[Document],
    corrections: &Corrections,
) -> Result<Shifted, Error> {
    let texts = corrections.match_up(documents)?;
    let untouched = texts.iter().filter(|text| text.is_none()).count();
    let parts: Vec<_> = (documents.par_iter().zip(texts))
        .map(|(document, text)| {
            let shifted = shift_document(file, document, text.unwrap_or(&document.text));
            shifted.map_err(|error| error.on_line(file.line_of(document.row)))
        })
        .collect();
    // Label Studio imports a JSON document, so its layout stays. The others import JSON Lines.
    let keeps_layout = file.format == Format::LabelStudio;
    let (mut shifted, mut whole) = (Shifted::new(file.format), Patch::new(file.text));
    for (document, part) in documents.iter().zip(parts) {
        let mut part = part?;
        let row = std::mem::take(&mut part.contents);
        if keeps_layout {
            whole.replace(document.row, row);
        } else {
            shifted.contents.extend([&*one_line(&row), "\n"]);
        }
        shifted.append(part);
    }
    if untouched > 0 {
        shifted.note(format!("{untouched} of {} documents got no new text", documents.len()));
    }
    if keeps_layout {
        shifted.contents = whole.finish_file();
    }
    Ok(shifted)
}

fn shift_document(file: &SpanFile, document: &Document, new: &str) -> Result<Shifted, Error> {
    let mut rewrite = Rewrite::new(file, document, new)?;
    if document.fields.object("data").is_some() && file.format == Format::LabelStudio {
        label_studio::shift_task(&mut rewrite)?;
    } else {
        shift_lists(&mut rewrite)?;
    }
    Ok(rewrite.finish())
}

/// Each list of spans, with its key.
fn span_lists<'a>(rewrite: &Rewrite<'a>) -> Vec<(Node<'a>, Vec<Node<'a>>)> {
    let fields = &rewrite.document.fields;
    let is_known = |key: Node| {
        key.string().is_some_and(|key| [spacy::LISTS, doccano::LISTS].concat().contains(&&*key))
    };
    // JSON-MIN names each list after the user's control.
    let any_name = rewrite.file.format == Format::LabelStudio;
    let known = fields.fields.iter().copied().filter(|&(key, _)| any_name || is_known(key));
    let lists = known.chain(spacy::span_groups(fields));
    lists.filter_map(|(key, list)| Some((key, list.array()?))).collect()
}

/// A document whose lists of spans are fields beside its text.
fn shift_lists(rewrite: &mut Rewrite) -> Result<(), Error> {
    let (mut survivors, mut deleted) = (Vec::<Survivor>::new(), HashSet::default());
    for (key, items) in span_lists(rewrite) {
        let mut gone = vec![false; items.len()];
        for (index, &item) in items.iter().enumerate() {
            let Some(span) = Stored::parse(item) else {
                rewrite.require_no_offsets(item)?;
                continue;
            };
            if let Some(new) = rewrite.shift_span(&span, spacy::is_annotation_list(key))? {
                survivors.push((span, new));
            } else {
                gone[index] = true;
                rewrite.set_aside(key, item, Some(&span));
                deleted.extend(span.get("id").map(Node::id));
            }
        }
        rewrite.patch.remove_items(&items, |index| gone[index]);
    }
    if !rewrite.is_changed() {
        return Ok(());
    }

    // A relation's spans cut the tokens, and the new tokens then number the relation's ends.
    let (key, relations) = rewrite.document.fields.list("relations").unzip();
    let relations = relations.unwrap_or_default();
    let mut gone = Vec::with_capacity(relations.len());
    for &relation in &relations {
        let has_spans = prodigy::shift_ends(rewrite, relation, &mut survivors)?;
        gone.push(!has_spans || doccano::has_lost_an_end(relation, &deleted));
    }
    let tokens = tokens::shift(rewrite, &survivors)?;
    prodigy::renumber_spans(rewrite, &survivors, tokens.as_ref());
    for (&relation, gone) in relations.iter().zip(&mut gone) {
        *gone = *gone || !prodigy::renumber_ends(rewrite, relation, tokens.as_ref());
        if let Some(key) = key.filter(|_| *gone) {
            rewrite.set_aside(key, relation, None);
        }
    }
    rewrite.patch.remove_items(&relations, |index| gone[index]);
    Ok(())
}
