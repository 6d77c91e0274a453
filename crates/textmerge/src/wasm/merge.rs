//! The three-way merge, and merge bases.

use std::ops::Range;

use bstr::ByteVec;
use mergebase_core::Dag;
use serde::Serialize;
use wasm_bindgen::prelude::*;

use super::Outcome;
use crate::bindings::{Key, NamedOptions};
use crate::merge::{Conflict, Merge, MergeOptions, RenderOptions, Resolution};

#[derive(Serialize)]
struct Region {
    lines: Range<u32>,
    base: Range<u32>,
    ours: Range<u32>,
    theirs: Range<u32>,
    #[serde(skip_serializing_if = "Option::is_none")]
    rule: Option<String>,
}

pub(super) fn read_options(json: &str) -> Outcome<(MergeOptions, RenderOptions)> {
    serde_json::from_str::<NamedOptions>(json)?.convert().map_err(|fault| JsError::new(&fault))
}

/// The conflicts and the resolutions as a line of JSON, and then the text, which so is not escaped.
pub(super) fn merged(
    text: &str,
    conflicts: Vec<Conflict>,
    resolutions: Vec<Resolution>,
) -> Outcome<String> {
    let open =
        |Conflict { lines, base, ours, theirs }| Region { lines, base, ours, theirs, rule: None };
    let settled = |Resolution { rule, lines, base, ours, theirs }| Region {
        rule: Some(rule.to_string()),
        ..open(Conflict { lines, base, ours, theirs })
    };
    let conflicts = Vec::from_iter(conflicts.into_iter().map(open));
    let resolutions = Vec::from_iter(resolutions.into_iter().map(settled));
    Ok(serde_json::to_string(&[conflicts, resolutions])? + "\n" + text)
}

#[wasm_bindgen]
pub fn merge(base: &str, ours: &str, theirs: &str, options: &str) -> Outcome<String> {
    let (options, render) = read_options(options)?;
    let result = Merge::new(base.as_bytes(), ours.as_bytes(), theirs.as_bytes(), &options)?;
    let result = result.render(&render);
    merged(&result.text.into_string_lossy(), result.conflicts, result.resolutions)
}

/// `question` is each commit with its parents, and then the two commits.
#[wasm_bindgen(js_name = mergeBases)]
pub fn merge_bases(question: &str) -> Outcome<String> {
    let (parents, a, b): (Vec<(Key, Vec<Key>)>, Key, Key) = serde_json::from_str(question)?;
    Ok(serde_json::to_string(&Dag::from_parents(parents)?.merge_bases(&a, &b)?)?)
}
