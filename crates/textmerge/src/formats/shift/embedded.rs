//! Moving a file that embeds its documents: each goes to the code of its format.

use std::collections::BTreeSet;

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::document::{self, Document};
use super::lists::Lists;
use super::lost::LostText;
use super::rewrite::{Rewrite, Rewritten};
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
    let texts: Vec<Option<&str>> =
        texts.iter().map(|text| text.as_ref().map(AsRef::as_ref)).collect();
    let parts = documents.par_iter().zip(&texts).map(|(document, &text)| {
        let shifted = shift_document(file, document, text);
        shifted.map_err(|error| error.on_line(file.line_of(document.row)))
    });
    let parts: Vec<_> = threads::install(|| parts.collect());
    let parts = parts.into_iter().collect::<Result<Vec<_>, _>>()?;
    // What was one JSON document stays one, so that the program that wrote it can load it.
    let keeps_layout = file.is_array()
        || matches!(file.format, Format::LabelStudio | Format::NerAnnotator | Format::Squad);
    let (mut shifted, mut whole) = (Shifted::new(file.format), Patch::new(file.text));
    shifted.leaks = find_leaks(file, documents, &texts, &parts)?;
    let mut has_field = vec![documents.is_empty(); file.options.span_fields.len()];
    for (document, part) in documents.iter().zip(parts) {
        let Rewritten { out: mut part, has_field: found, .. } = part;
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

/// The fields that still have lost text. Rows with the same old text, such as the questions on one
/// paragraph, give away each other's spans, and so do the objects around them.
fn find_leaks(
    file: &SpanFile,
    documents: &[Document],
    texts: &[Option<&str>],
    parts: &[Rewritten],
) -> Result<BTreeSet<String>, Error> {
    let around = document::surroundings(&file.rows, documents);
    let mut by_old_text = HashMap::<&str, Vec<usize>>::default();
    for (index, document) in documents.iter().enumerate() {
        by_old_text.entry(&document.text).or_default().push(index);
    }
    let search = |(old, mut group): (&str, Vec<usize>)| {
        let spans = |&index: &usize| parts[index].replaced.iter().copied();
        let shared: HashMap<_, _> =
            group.iter().flat_map(spans).map(|span| (span.old, span)).collect();
        group.sort_by_key(|&index| texts[index]);
        let (mut untouched, changed) =
            group.split_at(group.partition_point(|&index| texts[index].is_none()));
        let mut found = BTreeSet::new();
        for alike in changed.chunk_by(|&a, &b| texts[a] == texts[b]) {
            let mut lost = LostText::new(old, texts[alike[0]].unwrap_or(old));
            let all: HashSet<_> =
                alike.iter().flat_map(spans).chain(shared.values().copied()).collect();
            all.into_iter().for_each(|span| lost.add(span));
            // A text may be corrected in only one of its rows, but is not hidden by that.
            let exposed = if lost.has_masks { std::mem::take(&mut untouched) } else { &[] };
            let rows = alike.iter().chain(exposed);
            let rows = rows.flat_map(|&index| [&*parts[index].out.contents, &*around[index]]);
            found.extend(leaks::search(rows, &lost, file.options)?);
        }
        Ok(found)
    };
    let groups = Vec::from_iter(by_old_text).into_par_iter();
    let found: Result<Vec<_>, Error> = threads::install(|| groups.map(search).collect());
    Ok(found?.into_iter().flatten().collect())
}

fn shift_document<'a>(
    file: &'a SpanFile,
    document: &'a Document,
    new: Option<&'a str>,
) -> Result<Rewritten<'a>, Error> {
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
    Ok(rewrite.finish())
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
