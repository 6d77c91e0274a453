//! spaCy: what `Doc.to_json` writes, and the training pairs of its manual.

use crate::formats::json::{Node, Object};

/// The fields that list spans. Prodigy has the first of them.
pub(super) const LISTS: &[&str] = &["spans", "ents", "entities", "sents"];

/// The text and the annotations of a row such as `["text", {"entities": [...]}]`.
pub(super) fn training_pair(row: Node<'_>) -> Option<(Node<'_>, Object<'_>)> {
    let [text, fields] = row.array()?[..] else { return None };
    Some((text, fields.object()?))
}

/// The named lists of spans that `spans` holds where it is an object, each with its key.
pub(super) fn span_groups<'a>(document: &Object<'a>) -> Vec<(Node<'a>, Node<'a>)> {
    document.object("spans").map(|groups| groups.fields).unwrap_or_default()
}

/// Sentences are moved like annotations, but not counted among them.
pub(super) fn is_annotation_list(key: Node) -> bool {
    key.raw() != "\"sents\""
}
