//! doccano: lists of spans beside the text, and relations that name their ends by id.

use std::borrow::Cow;

use foldhash::HashSet;

use crate::formats::json::Node;

/// The fields that list spans, over doccano's releases and kinds of project.
pub(super) const LISTS: &[&str] = &["label", "labels", "entities", "annotations"];

/// Whether `relation` names one of the `deleted` spans.
pub(super) fn has_lost_an_end(relation: Node, deleted: &HashSet<Cow<str>>) -> bool {
    let Some(relation) = relation.object() else { return false };
    let mut ends = ["from_id", "to_id"].into_iter().filter_map(|name| relation.get(name));
    ends.any(|id| deleted.contains(&id.id()))
}
