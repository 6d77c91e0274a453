//! Label Studio's tasks: a text under `data`, and sets of results that point into it.

use std::borrow::Cow;

use foldhash::HashSet;

use super::document::rewrite::Rewrite;
use super::document::stored::Stored;
use crate::formats::error::{Error, ErrorKind};
use crate::formats::json::{Node, Object};

/// Each list of results, with its key.
fn result_lists<'a>(task: &Object<'a>) -> impl Iterator<Item = (Node<'a>, Vec<Node<'a>>)> {
    let sets = ["annotations", "completions", "predictions", "drafts"].map(|name| task.items(name));
    sets.into_iter().flatten().filter_map(|set| set.object()?.list("result"))
}

/// The field of `data` that a result names as its target. The name is that of a tag in the
/// project's configuration, which we do not have, so it may be no field's.
fn target<'a>(data: &Object<'a>, result: &Object) -> Option<Node<'a>> {
    data.get(&result.string("to_name")?).filter(|field| field.is_string())
}

/// The text of a task: the field called `text`, or else that which its results name, or else the
/// longest.
pub(super) fn text_of<'a>(task: &Object<'a>) -> Option<Node<'a>> {
    let data = task.object("data")?;
    let mut results = result_lists(task).flat_map(|(_, results)| results);
    let strings = data.fields.iter().map(|&(_, value)| value).filter(|value| value.is_string());
    (data.get("text").filter(|text| text.is_string()))
        .or_else(|| results.find_map(|result| target(&data, &result.object()?)))
        .or_else(|| strings.max_by_key(|text| text.raw().len()))
}

pub(super) fn shift_task(rewrite: &mut Rewrite) -> Result<(), Error> {
    for (key, items) in result_lists(&rewrite.document.fields) {
        let results: Vec<_> = items.iter().map(|item| item.object()).collect();
        let (mut seen, mut deleted) = (HashSet::default(), HashSet::<Cow<str>>::default());
        let mut gone = vec![false; items.len()];
        for (index, result) in
            results.iter().enumerate().filter_map(|(i, r)| Some((i, r.as_ref()?)))
        {
            let Some(span) = span_of(rewrite, result)? else { continue };
            // Each control that describes a region repeats it, under the same id.
            let id = result.get("id").map(Node::id);
            let is_first = id.clone().is_none_or(|id| seen.insert(id));
            if rewrite.shift_span(&span, is_first)?.is_none() {
                gone[index] = true;
                rewrite.set_aside(key, result.node, is_first.then_some(&span));
                deleted.extend(id);
            }
        }
        for (result, gone) in results.iter().zip(&mut gone).filter(|(_, gone)| !**gone) {
            let Some(result) = result else { continue };
            let mut ids =
                ["id", "from_id", "to_id"].into_iter().filter_map(|name| result.get(name));
            *gone = ids.any(|id| deleted.contains(&id.id()));
            if *gone {
                rewrite.set_aside(key, result.node, None);
            }
        }
        rewrite.patch.remove_items(&items, |index| gone[index]);
    }
    Ok(())
}

/// The span of a result, if it has one in the document's text.
fn span_of<'a>(rewrite: &Rewrite, result: &Object<'a>) -> Result<Option<Stored<'a>>, Error> {
    let Some(value) = result.get("value") else { return Ok(None) };
    let Some(span) = Stored::parse(value) else {
        return rewrite.require_no_offsets(value).map(|()| None);
    };
    let target = rewrite.document.fields.object("data").and_then(|data| target(&data, result));
    let is_elsewhere =
        target.is_some_and(|text| !std::ptr::eq(text.raw(), rewrite.document.text_node.raw()));
    // Regions of audio have a start and an end too, in seconds.
    if is_elsewhere || result.get("original_length").is_some() {
        return Ok(None);
    }
    if span.get("startOffset").is_none() {
        return Ok(Some(span));
    }
    if !rewrite.is_changed() {
        return Ok(None);
    }
    let message = "regions of HTML and of paragraphs cannot be moved, only those of plain text";
    Err(Error::new(ErrorKind::Unsupported, message).on_line(rewrite.file.line_of(result.node)))
}
