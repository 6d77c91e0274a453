//! What a new scan did not look at. There, a lack of results shows nothing.

use std::collections::BTreeMap;

use foldhash::HashMap;

use super::Run;
use super::message::words;
use crate::formats::json::{Node, Object, brief};
use crate::output::text::count;

pub(super) struct Gaps {
    /// For each new run, whether its tool got to look at all that it did before.
    pub(super) has_finished: Vec<bool>,
    /// A line for each scan that the new log lacks, in whole or in part.
    pub(super) lines: Vec<String>,
}

impl Gaps {
    pub(super) fn new(old: &[Run], new: &[Run]) -> Self {
        let mut known = HashMap::<_, usize>::default();
        for run in old {
            errors(run).for_each(|it| *known.entry((&run.tool, identity(&it))).or_default() += 1);
        }
        let mut gaps = Self { has_finished: Vec::new(), lines: missing_runs(old, new) };
        for run in new {
            // An error that the old scan had too, such as a file that never parsed, hides nothing new.
            let fresh = errors(run).find(|error| {
                let left = known.get_mut(&(&run.tool, identity(error))).filter(|left| **left > 0);
                left.map(|left| *left -= 1).is_none()
            });
            let has_finished = fresh.is_none() && says_it_finished(run);
            if !has_finished && !run.is_external {
                let cause = fresh.and_then(|error| error.object("message")?.string("text"));
                let cause = cause.and_then(|text| Some(format!(": {}", text.lines().next()?)));
                let (tool, cause) = (brief(&run.tool), cause.unwrap_or_default());
                gaps.lines.push(format!("{tool}: the scan did not finish{cause}"));
            }
            gaps.has_finished.push(has_finished);
        }
        if gaps.lines.is_empty() && new.iter().all(|run| run.is_external) {
            gaps.lines.push("the log has no run, so the scan did not finish".into());
        }
        gaps
    }
}

/// A tool that scans each language or folder in a run of its own must have as many runs as it had, in all
/// and of each category.
fn missing_runs(old: &[Run], new: &[Run]) -> Vec<String> {
    let mut counts = BTreeMap::<_, [usize; 2]>::new();
    for (side, runs) in [old, new].into_iter().enumerate() {
        for run in runs.iter().filter(|run| !run.is_external) {
            counts.entry((&run.tool, None)).or_default()[side] += 1;
            // GitHub adds a category to a log that it stores, which the tool's own then lacks.
            let names_any = || new.iter().any(|it| it.tool == run.tool && category(it).is_some());
            if let Some(category) = category(run).filter(|_| names_any()) {
                counts.entry((&run.tool, Some(category))).or_default()[side] += 1;
            }
        }
    }
    let missing = counts.into_iter().filter(|(_, [old, new])| new < old);
    let line = |((tool, category), [old, new]): ((&String, Option<String>), [usize; 2])| {
        let of = category.map(|it| format!(" of '{}'", brief(&it))).unwrap_or_default();
        let (tool, old) = (brief(tool), count(old, "run"));
        format!("{tool}: the scan did not finish: the old log has {old}{of}, and the new has {new}")
    };
    missing.map(line).collect()
}

/// What follows the last slash of the id names the one run.
fn category(run: &Run) -> Option<String> {
    let id = run.object.object("automationDetails")?.string("id")?;
    id.rsplit_once('/').map(|(category, _)| category.to_owned())
}

fn invocations<'a>(run: &Run<'a>) -> impl Iterator<Item = Object<'a>> + use<'a> {
    run.object.items("invocations").into_iter().filter_map(Node::object)
}

fn says_it_finished(run: &Run) -> bool {
    let has_failed =
        |it: Object| it.get("executionSuccessful").is_some_and(|it| it.raw() == "false");
    run.object.get("results").is_some_and(|list| list.raw().starts_with('['))
        && !invocations(run).any(has_failed)
}

/// Its notifications of errors. Semgrep calls a run successful even if it could read no rule.
fn errors<'a>(run: &Run<'a>) -> impl Iterator<Item = Object<'a>> + use<'a> {
    let lists = ["toolExecutionNotifications", "toolConfigurationNotifications"];
    let all = invocations(run).flat_map(move |it| lists.map(|name| it.items(name)).concat());
    all.filter_map(Node::object).filter(|it| it.string("level").is_some_and(|it| it == "error"))
}

/// The words of a notification's id, file and message, but for folders and numbers, which change when
/// code moves.
fn identity(error: &Object) -> Vec<String> {
    let file = || {
        let place = error.items("locations").first()?.object()?.object("physicalLocation")?;
        place.object("artifactLocation")?.string("uri")
    };
    let [id, text] = [("descriptor", "id"), ("message", "text")]
        .map(|(outer, inner)| error.object(outer)?.string(inner));
    let texts = [file(), text];
    let parts = texts.iter().flatten().flat_map(|text| text.split_whitespace());
    let names = parts.filter_map(|part| part.rsplit(['/', '\\']).next()).flat_map(words);
    let names = names.filter(|word| !word.starts_with(|c: char| c.is_ascii_digit()));
    id.as_deref().into_iter().chain(names).map(String::from).collect()
}
