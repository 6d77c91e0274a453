//! spaCy: what `Doc.to_json` writes, and the training pairs of its manual.
//!
//! `Doc.from_json` is strict about the former. Every span must start and end with a token, white
//! space must be tokens as `document/white_space.rs` has it, and entities must not overlap.

use std::collections::BTreeMap;
use std::ops::Range;

use super::document::rewrite::Rewrite;
use super::document::tokens::Renumbering;
use crate::formats::json::{Node, Object};

/// The fields that list spans. Prodigy has the first of them.
pub(super) const LISTS: &[&str] = &["spans", "ents", "entities", "sents"];

/// The fields that may be an object of named lists of spans.
pub(super) const GROUPS: &[&str] = &["spans", "underscore_span"];

/// The text and the annotations of a row such as `["text", {"entities": [...]}]`.
pub(super) fn training_pair(row: Node<'_>) -> Option<(Node<'_>, Object<'_>)> {
    let [text, fields] = row.array()?[..] else { return None };
    Some((text, fields.object()?))
}

/// Whether `Doc.to_json` wrote this. Its tokens, unlike Prodigy's, do not quote their text.
pub(super) fn is_doc(document: &Object) -> bool {
    let first = document.items("tokens").first().and_then(|token| token.object());
    first.is_some_and(|token| token.get("text").is_none())
}

/// Sentences and custom attributes are moved like annotations, but not counted among them.
pub(super) fn is_annotation_list(name: &str) -> bool {
    !matches!(name, "sents" | "underscore_span")
}

/// The entities of a document so far, as the end for each start.
#[derive(Default)]
pub(super) struct Entities(BTreeMap<usize, usize>);

impl Entities {
    /// Adds an entity, unless it overlaps another.
    pub(super) fn admit(&mut self, new: &Range<usize>) -> bool {
        let is_free = self.0.range(..new.end).next_back().is_none_or(|(_, &end)| end <= new.start);
        if is_free {
            self.0.insert(new.start, new.end);
        }
        is_free
    }
}

/// Moves the custom attributes of tokens, which name a token by its start.
pub(super) fn shift_token_attributes(rewrite: &mut Rewrite, tokens: &Renumbering) {
    let attributes = rewrite.document.fields.object("underscore_token");
    for (key, list) in attributes.into_iter().flat_map(|attributes| attributes.fields) {
        let items = list.array().unwrap_or_default();
        let mut gone = vec![false; items.len()];
        for (&item, gone) in items.iter().zip(&mut gone) {
            let Some(start) = item.object().and_then(|item| item.get("start")) else { continue };
            if let Some(new) = start.whole_number().and_then(|start| tokens.start(start)) {
                rewrite.patch.replace(start, new);
            } else {
                *gone = true;
                rewrite.set_aside(key, item, None);
            }
        }
        rewrite.patch.remove_items(&items, |index| gone[index]);
    }
}
