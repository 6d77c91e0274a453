//! Code actions: the history of the selected lines, and the file before a change.

use std::collections::BTreeSet;
use std::ops::Range;

use serde::Deserialize;
use serde_json::{Value, json};

use super::document::{Positions, uri_of};
use super::origins::Origins;
use super::pages::{Note, Page, Version, file_name};
use super::queue::Job;
use super::{conflicts, hints};
use crate::git::{BlameHunk, Error};

pub(super) const HISTORY: &str = "textmerge.history";
pub(super) const OPEN_BEFORE: &str = "textmerge.openBefore";

pub(super) const SHALLOW: &str =
    "this clone's history is cut at that commit; `git fetch --unshallow` brings the rest";

/// The actions for a selection. Each command's argument is the request's document and range.
pub(super) fn list(
    origins: &mut Origins,
    job: &Job,
    positions: &Positions,
    as_literals: bool,
) -> Result<Value, Error> {
    // An editor that asks for some kinds, as for fixes on saving, wants none of ours.
    let asks_for_kinds =
        job.params["context"]["only"].as_array().is_some_and(|only| !only.is_empty());
    let Some(lines) = selected(job, positions).filter(|_| !asks_for_kinds) else {
        return Ok(json!([]));
    };
    let Some(hunk) = latest(origins, job, positions, lines.clone())? else { return Ok(json!([])) };
    let arguments =
        json!([{"textDocument": job.params["textDocument"], "range": job.params["range"]}]);
    let command =
        |title: String, name| json!({"title": title, "command": name, "arguments": arguments});
    let title = match lines.len() {
        1 => format!("Show the history of line {}", lines.end),
        _ => format!("Show the history of lines {} to {}", lines.start + 1, lines.end),
    };
    let mut commands = vec![command(title, HISTORY)];
    if hunk.previous.is_some() || origins.edit_of(&job.text, &hunk)?.before.is_some() {
        let change = match hunk.commit {
            commit if commit.is_null() => "the uncommitted change".to_owned(),
            commit => hints::label("{id} ({subject})", commit, origins.details(commit)?),
        };
        commands.push(command(format!("Open the file as it was before {change}"), OPEN_BEFORE));
    }
    let conflict =
        conflicts::shown(origins, job)?.into_iter().find(|it| it.lines.contains(&lines.start));
    commands.extend(conflict.into_iter().flat_map(|it| it.commands));
    let action =
        |it: Value| if as_literals { json!({"title": it["title"], "command": it}) } else { it };
    Ok(commands.into_iter().map(action).collect())
}

pub(super) fn history(
    origins: &mut Origins,
    job: &Job,
    positions: &Positions,
) -> Result<Page, Error> {
    let lines = selected(job, positions).ok_or_else(|| refusal("no line is selected"))?;
    let (file, mut text) = (origins.prepare(&job.text)?, Vec::new());
    for change in file.history([lines.clone()])? {
        file.write_change(&change, false, &mut text)?;
        text.push(b'\n');
    }
    let name = format!("{}.{}-{}.diff", file_name(origins.path()), lines.start + 1, lines.end);
    Ok(Page { name, text, line: 0, note: None })
}

/// The page, and a remark if the line itself is not on it.
pub(super) fn open_before(
    origins: &mut Origins,
    job: &Job,
    positions: &Positions,
) -> Result<(Page, Option<String>), Error> {
    let lines = selected(job, positions).ok_or_else(|| refusal("no line is selected"))?;
    let hunk = latest(origins, job, positions, lines)?.ok_or_else(|| refusal("it has no blame"))?;
    let edit = origins.edit_of(&job.text, &hunk)?;
    let before = edit.before.ok_or_else(|| match origins.repository.is_cut_at(hunk.commit) {
        true => refusal(SHALLOW),
        false => refusal("the file began with that change"),
    })?;
    let remark = (!edit.is_rewrite).then(|| match hunk.commit {
        commit if commit.is_null() => "the line is new; this is where it was put in".to_owned(),
        commit => format!("the line began with {commit:.8}; this is where it was put in"),
    });
    Ok((page_of(origins, Version::new(before.commit, &before.path), before.line)?, remark))
}

/// The `version` that a request names, as `textmerge/history` gave it.
pub(super) fn version(origins: &Origins, job: &Job) -> Result<Page, Error> {
    let version = Version::deserialize(&job.params["version"]);
    page_of(origins, version.map_err(|error| Error::other("bad version", error))?, 0)
}

fn page_of(origins: &Origins, version: Version, line: u32) -> Result<Page, Error> {
    let (repository, path) = (origins.repository, version.path());
    let text = repository.prepare_blame(version.commit, &path, &origins.options)?.text().to_vec();
    // The editor knows the language by the name, as with `Makefile`. The folder's has the commit.
    let name = file_name(&path);
    let note = repository.work_tree().map(|top| Note { top: uri_of(top), version });
    Ok(Page { name, text, line, note })
}

/// The selected lines. A selection that ends where a line starts has nothing of that line.
pub(super) fn selected(job: &Job, positions: &Positions) -> Option<Range<u32>> {
    let bytes = positions.span(&job.params["range"])?;
    let last = positions.line_at(bytes.end.saturating_sub(1).max(bytes.start));
    let lines = positions.line_at(bytes.start)..positions.line_count().min(last + 1);
    (!lines.is_empty()).then_some(lines)
}

/// The first of `lines` that the latest change among them wrote. With words on and nothing
/// selected, the change is that of the word at the cursor, as in the hover.
fn latest(
    origins: &mut Origins,
    job: &Job,
    positions: &Positions,
    lines: Range<u32>,
) -> Result<Option<BlameHunk>, Error> {
    if let Some(cursor) = positions.span(&job.params["range"]).filter(Range::is_empty)
        && job.settings.words
        && let Some(word) =
            origins.words(&job.text, positions)?.iter().find(|it| it.bytes.contains(&cursor.start))
        && let Some(hunk) = origins.written_by(word.commit, &job.text, positions, lines.start)?
    {
        return Ok(Some(hunk));
    }
    let mut dated = Vec::new();
    for hunk in origins.hunks(&job.text, positions)?.iter().filter_map(|h| h.clipped(lines.clone()))
    {
        if hunk.commit.is_null() {
            return Ok(Some(hunk));
        }
        dated.push((origins.details(hunk.commit)?.committer.time, hunk));
    }
    let newest = dated.iter().map(|(time, _)| *time).max();
    dated.retain(|(time, _)| Some(*time) == newest);
    // A rebase gives many commits one time.
    let mut tips = Vec::from_iter(BTreeSet::from_iter(dated.iter().map(|(_, hunk)| hunk.commit)));
    if tips.len() > 1 {
        tips = origins.repository.independent(&tips)?;
    }
    Ok(dated.into_iter().map(|(_, hunk)| hunk).find(|hunk| tips.contains(&hunk.commit)))
}

fn refusal(cause: &'static str) -> Error {
    Error::other("nothing to show", cause)
}
