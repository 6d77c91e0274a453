//! The lists of spans beside a document's text: those of the known formats, and those that the user
//! names.
//!
//! People mix the fields of spaCy, Prodigy and doccano, so a row of one is read with the names of all.

use std::borrow::Cow;

use foldhash::HashSet;

use super::keys::{names_offsets, names_one_end};
use super::rewrite::{Rewrite, Survivor};
use super::stored::StoredSpan;
use super::{label_studio, spacy, squad};
use crate::formats::json::{Node, Object};
use crate::formats::{Error, Format};

/// The fields that list spans, over doccano's releases and kinds of project.
const DOCCANO_LISTS: &[&str] = &["label", "labels", "entities", "annotations"];

/// What became of the spans of one document.
#[derive(Default)]
pub(super) struct Lists<'a> {
    pub(super) survivors: Vec<Survivor<'a>>,
    /// The ids of those that were deleted.
    deleted: HashSet<Cow<'a, str>>,
}

impl<'a> Lists<'a> {
    pub(super) fn shift_known(&mut self, rewrite: &mut Rewrite<'a>) -> Result<(), Error> {
        let fields = &rewrite.document.fields;
        let is_known = |key: &str| spacy::LISTS.contains(&key) || DOCCANO_LISTS.contains(&key);
        // JSON-MIN names each list after the user's control.
        let is_min = rewrite.file.format == Format::LabelStudio;
        for &(key, value) in &fields.fields {
            let name = key.string().unwrap_or_default();
            let is_group = spacy::GROUPS.contains(&&*name);
            if !(is_min || is_group || is_known(&name)) || rewrite.file.options.skips(&name) {
                continue;
            }
            let groups = value.object().filter(|_| is_group).map(|groups| groups.fields);
            for (key, list) in groups.unwrap_or_else(|| vec![(key, value)]) {
                let items = list.array().unwrap_or_default();
                if is_known(&name) || is_group || label_studio::are_regions(&items) {
                    self.shift_list(rewrite, key, &items, spacy::is_annotation_list(&name))?;
                }
            }
        }
        Ok(())
    }

    /// Returns for each item whether it is gone.
    pub(super) fn shift_list(
        &mut self,
        rewrite: &mut Rewrite<'a>,
        key: Node,
        items: &[Node<'a>],
        is_counted: bool,
    ) -> Result<Vec<bool>, Error> {
        let mut gone = vec![false; items.len()];
        // spaCy refuses entities that overlap, as two do if their words became one.
        let mut entities =
            (rewrite.is_spacy_doc && key.raw() == "\"ents\"").then(spacy::Entities::default);
        for (&item, gone) in items.iter().zip(&mut gone) {
            let Some(span) = StoredSpan::parse(item) else {
                rewrite.require_no_offsets(item)?;
                continue;
            };
            if rewrite.file.format == Format::LabelStudio
                && label_studio::pass_over(rewrite, &span, None)?
            {
                continue;
            }
            if let Some(new) = rewrite.shift_span(&span, is_counted, entities.as_mut())? {
                self.survivors.push((span, new));
            } else {
                *gone = true;
                rewrite.set_aside(key, item, Some(&span).filter(|_| is_counted));
                self.deleted.extend(span.get("id").map(Node::id));
            }
        }
        rewrite.patch.remove_items(items, |index| gone[index]);
        Ok(gone)
    }

    /// Whether one of doccano's relations, which name their ends by id, names a deleted span.
    pub(super) fn has_lost_an_end(&self, relation: &Object) -> bool {
        let mut ends = ["from_id", "to_id"].into_iter().filter_map(|name| relation.get(name));
        ends.any(|id| self.deleted.contains(&id.id()))
    }

    /// Moves the spans in each field that the options name.
    pub(super) fn shift_named(&mut self, rewrite: &mut Rewrite<'a>) -> Result<(), Error> {
        for (index, path) in rewrite.file.options.span_fields.iter().enumerate() {
            let mut found = Vec::new();
            let within = path
                .strip_prefix(squad::PARAGRAPHS)
                .filter(|_| rewrite.file.format == Format::Squad);
            find(rewrite.document.fields.node, within.unwrap_or(path), &mut found);
            rewrite.has_field[index] = !found.is_empty();
            for (key, value) in found {
                if let Some(lost) = self.shift_within(rewrite, key, value, value)? {
                    rewrite.set_aside(key, value, Some(&lost));
                    rewrite.patch.replace(value, "null");
                }
            }
        }
        Ok(())
    }

    /// Moves `node` if it is a span, and else the spans in it. A deleted span takes with it the item
    /// of the nearest list that it is in, and is returned if there is none. `holder` is that item, or
    /// else the whole field.
    fn shift_within(
        &mut self,
        rewrite: &mut Rewrite<'a>,
        key: Node<'a>,
        node: Node<'a>,
        holder: Node<'a>,
    ) -> Result<Option<StoredSpan<'a>>, Error> {
        // `"answer_start": [3, 9]` has the starts of two spans.
        if node.raw().starts_with('[') && key.string().is_some_and(|key| names_one_end(&key)) {
            return Ok(None);
        }
        if let Some(mut span) = StoredSpan::parse(node) {
            span.item = holder;
            if rewrite.has_shifted(&span) {
                return Ok(None);
            }
            let Some(new) = rewrite.shift_span(&span, true, None)? else { return Ok(Some(span)) };
            self.survivors.push((span, new));
            return Ok(None);
        }
        let mut lost = None;
        for (key, value) in node.object().into_iter().flat_map(|object| object.fields) {
            // An array of numbers that was not named is a span only if its key says so.
            let is_tuple = value.raw().starts_with('[') && StoredSpan::parse(value).is_some();
            if !is_tuple || key.string().is_some_and(|key| names_offsets(&key, true)) {
                lost = lost.or(self.shift_within(rewrite, key, value, holder)?);
            }
        }
        let items = node.array().unwrap_or_default();
        let mut gone = Vec::with_capacity(items.len());
        for &item in &items {
            let lost = self.shift_within(rewrite, key, item, item)?;
            if let Some(lost) = &lost {
                rewrite.set_aside(key, item, Some(lost));
                self.deleted.extend(item.object().and_then(|item| item.get("id")).map(Node::id));
            }
            gone.push(lost.is_some());
        }
        rewrite.patch.remove_items(&items, |index| gone[index]);
        Ok(lost)
    }
}

/// Appends the keys and values at `path`, in which dots divide keys and arrays are passed through.
fn find<'a>(node: Node<'a>, path: &str, found: &mut Vec<(Node<'a>, Node<'a>)>) {
    node.array().into_iter().flatten().for_each(|item| find(item, path, found));
    for (key, value) in node.object().into_iter().flat_map(|object| object.fields) {
        match path.strip_prefix(&*key.string().unwrap_or_default()) {
            Some("") => found.push((key, value)),
            Some(rest) if rest.starts_with('.') => find(value, &rest[1..], found),
            _ => {}
        }
    }
}
