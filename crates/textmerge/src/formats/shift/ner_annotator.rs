//! NER Annotator: one object, with `classes` and with spaCy's training pairs under `annotations`.

use crate::formats::json::Node;

/// The pairs of an export, or else `rows` themselves. A passage that was skipped is `null`.
pub(super) fn pairs<'a>(rows: &[Node<'a>]) -> Vec<Node<'a>> {
    let pairs = |row: Node<'a>| {
        let export =
            row.object().filter(|row| row.get("classes").is_some() && row.get("text").is_none())?;
        Some(export.list("annotations")?.1)
    };
    let is_export = rows.first().is_some_and(|&row| pairs(row).is_some());
    if is_export {
        rows.iter().flat_map(|&row| pairs(row).unwrap_or_else(|| vec![row])).collect()
    } else {
        rows.to_vec()
    }
}

pub(super) fn is_skipped(pair: Node) -> bool {
    pair.raw() == "null"
}
