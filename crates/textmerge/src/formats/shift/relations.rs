//! Relations between spans: doccano's, by the spans' ids, and Prodigy's, by tokens and by copies
//! of the spans.

use std::borrow::Cow;

use foldhash::HashSet;

use super::document::{Rewrite, Stored, Survivor};
use super::tokens::Renumbering;
use crate::formats::Error;
use crate::formats::json::{Node, Object};

/// Prodigy's two ends: the field with a token's index, and the one with a span.
const ENDS: [(&str, &str); 2] = [("head", "head_span"), ("child", "child_span")];

/// A relation, and whether its spans survive.
pub(super) type Relation<'a> = (Node<'a>, bool);

/// Moves the spans that relations hold, and adds them to `survivors`.
pub(super) fn shift_ends<'a>(
    rewrite: &mut Rewrite<'a>,
    deleted: &[Cow<str>],
    survivors: &mut Vec<Survivor<'a>>,
) -> Result<Vec<Relation<'a>>, Error> {
    let deleted: HashSet<_> = deleted.iter().map(|id| &**id).collect();
    let mut relations = Vec::new();
    for node in rewrite.document.fields.items("relations") {
        let relation = node.object();
        let get = |name: &str| relation.as_ref()?.get(name);
        let mut survives =
            !["from_id", "to_id"].into_iter().filter_map(get).any(|id| deleted.contains(&*id.id()));
        for span in ENDS.iter().filter_map(|(_, span)| Stored::parse(get(span)?)) {
            let new = rewrite.shift_span(&span, false)?;
            survives &= new.is_some();
            survivors.extend(new.map(|new| (span, new)));
        }
        relations.push((node, survives));
    }
    Ok(relations)
}

/// Brings token indices up to date, and removes the relations that have lost an end.
pub(super) fn finish(rewrite: &mut Rewrite, relations: &[Relation], tokens: Option<&Renumbering>) {
    let fields = &rewrite.document.fields;
    let Some(key) = fields.position("relations").map(|index| fields.fields[index].0) else {
        return;
    };
    let mut gone = Vec::new();
    for &(node, survives) in relations {
        let survives =
            survives && node.object().is_none_or(|relation| renumber(rewrite, &relation, tokens));
        if !survives {
            rewrite.set_aside(key, node, None);
        }
        gone.push(!survives);
    }
    let nodes: Vec<_> = relations.iter().map(|&(node, _)| node).collect();
    rewrite.patch.remove_items(&nodes, |index| gone[index]);
}

/// Whether both ends can still be named.
fn renumber(rewrite: &mut Rewrite, relation: &Object, tokens: Option<&Renumbering>) -> bool {
    let mut stale = Vec::new();
    for (name, span) in ENDS {
        let Some(old) = relation.get(name).and_then(Node::whole_number) else { continue };
        let span = relation.get(span);
        match tokens.and_then(|tokens| tokens.token(old, span)) {
            Some(new) => rewrite.patch.update(relation, name, new),
            None if tokens.is_none() && span.is_some() => stale.push(name),
            None => return false,
        }
    }
    rewrite.patch.remove_fields(relation, &stale);
    true
}
