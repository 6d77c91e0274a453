//! The hover: all about the commit under the cursor.

use std::sync::Arc;

use bstr::ByteSlice;
use serde_json::{Value, json};

use super::actions::SHALLOW;
use super::conflicts;
use super::document::Positions;
use super::origins::{Origins, UNCOMMITTED};
use super::queue::Job;
use crate::git::{BlameHunk, DateFormat, Error, LinePlace, ObjectId};
use crate::output::text::printable;

/// The paragraphs of a hover, as Markdown or as plain text.
struct Hover {
    is_markdown: bool,
    paragraphs: Vec<String>,
}

impl Hover {
    /// Adds what someone else wrote.
    fn quote(&mut self, language: &str, text: &str) {
        let text = printable(text.trim_end_matches('\n'));
        if !text.is_empty() {
            self.paragraphs.push(if self.is_markdown { fenced(language, &text) } else { text });
        }
    }

    fn links(&mut self, links: Vec<(String, String)>) {
        let link = |(title, url)| if self.is_markdown { format!("[{title}]({url})") } else { url };
        let line = Vec::from_iter(links.into_iter().map(link)).join(" · ");
        self.paragraphs.extend(Some(line).filter(|line| !line.is_empty()));
    }

    fn into_value(self) -> Value {
        let kind = if self.is_markdown { "markdown" } else { "plaintext" };
        json!({"contents": {"kind": kind, "value": self.paragraphs.join("\n\n")}})
    }
}

pub(super) fn hover(
    origins: &mut Origins,
    job: &Job,
    positions: &Positions,
    is_markdown: bool,
) -> Result<Value, Error> {
    let Some(offset) = positions.offset(&job.params["position"]) else { return Ok(Value::Null) };
    let runs = match job.settings.words {
        true => origins.words(&job.text, positions)?,
        false => origins.lines(&job.text, positions)?,
    };
    // The cursor can stand after a last line that has no line end.
    let at_end = runs.last().filter(|_| !job.text.ends_with('\n'));
    let Some(run) = runs.iter().find(|run| run.bytes.contains(&offset)).or(at_end) else {
        return Ok(Value::Null);
    };
    let line = positions.line_at(offset.min(run.bytes.end - 1));
    let mut hover = Hover { is_markdown, paragraphs: Vec::new() };
    if let Some(it) = conflicts::shown(origins, job)?.iter().find(|it| it.lines.contains(&line)) {
        hover.quote("text", &format!("Conflict\n{}", it.explanation));
        if run.commit.is_null() {
            return Ok(hover.into_value());
        }
    }
    let hunk = origins.written_by(run.commit, &job.text, positions, line)?;
    let edit = hunk.as_ref().map(|hunk| origins.edit_of(&job.text, hunk)).transpose()?;
    let excerpt = edit.as_ref().map_or("", |edit| &edit.excerpt);
    let mut commit = Some(run.commit);
    if run.commit.is_null() {
        hover.paragraphs.push(UNCOMMITTED.to_owned());
        hover.quote("diff", excerpt);
        let replaced = edit.as_ref().filter(|it| it.is_rewrite).and_then(|it| it.before.as_ref());
        commit = replaced.map(|place| origin_of(origins, place)).transpose()?.flatten();
        if let Some(commit) = commit {
            hover.paragraphs.push("Before this edit:".to_owned());
            hover.quote("text", &description(origins, commit)?);
        }
    } else {
        hover.quote("text", &(description(origins, run.commit)? + &passed_over(origins, hunk)?));
        if origins.repository.is_cut_at(run.commit) {
            hover.paragraphs.push(format!("The line may be older: {SHALLOW}."));
        } else if !excerpt.is_empty() {
            hover.paragraphs.push("---".to_owned());
            hover.quote("diff", excerpt);
        }
    }
    hover.links(commit.map(|commit| links(origins, commit)).unwrap_or_default());
    Ok(hover.into_value())
}

fn origin_of(origins: &Origins, place: &LinePlace) -> Result<Option<ObjectId>, Error> {
    let file = origins.repository.prepare_blame(place.commit, &place.path, &origins.options)?;
    Ok(file.hunks(std::iter::once(place.line..place.line + 1))?.first().map(|hunk| hunk.commit))
}

fn description(origins: &mut Origins, commit: ObjectId) -> Result<String, Error> {
    let details = origins.details(commit)?;
    let author = &details.author;
    let date = |format: DateFormat| format.format(author.time, author.zone_number());
    Ok(format!(
        "commit {commit}\nAuthor: {} <{}>\nDate:   {} ({})\n\n{}",
        author.name.as_bstr(),
        author.email.as_deref().unwrap_or_default().as_bstr(),
        date(DateFormat::default()),
        date(DateFormat::RELATIVE),
        details.message.trim_ascii().replace("\r\n", "\n").as_bstr(),
    ))
}

fn links(origins: &Origins, commit: ObjectId) -> Vec<(String, String)> {
    let repository = origins.repository;
    let page =
        repository.commit_url(commit).map(|url| (format!("Open {commit:.8} on the web"), url));
    // The rest of the hover is worth showing where history is cut or damaged.
    let pull =
        repository.resolve_commit("HEAD").and_then(|tip| repository.pull_request(commit, tip));
    let pull = pull.ok().flatten().map(|it| (format!("Pull request #{}", it.number), it.url));
    page.into_iter().chain(pull).collect()
}

/// A paragraph on the commits that only refactored the lines of `hunk`, if any did.
fn passed_over(origins: &mut Origins, hunk: Option<BlameHunk>) -> Result<String, Error> {
    let (mut text, mut path) = (String::new(), Arc::from(origins.path()));
    for step in hunk.into_iter().flat_map(|hunk| hunk.passed_over) {
        if text.is_empty() {
            text += "\n\nPassed over:";
        }
        text += &format!("\n{:.8} {}", step.commit, step.reason);
        if step.from != path {
            text += &format!(" from {}", step.from.as_bstr());
        }
        text += &match step.commit.is_null() {
            true => format!(": {UNCOMMITTED}"),
            false => format!(": {}", origins.details(step.commit)?.summary.trim_ascii().as_bstr()),
        };
        path = step.from;
    }
    Ok(text)
}

/// `text` in a fence that nothing in it can close, so that no link, image or markup takes effect.
fn fenced(language: &str, text: &str) -> String {
    let longest = text.split(|c| c != '`').map(str::len).max().unwrap_or(0);
    let fence = "`".repeat(longest.max(2) + 1);
    format!("{fence}{language}\n{text}\n{fence}")
}
