//! Conflicts: who wrote each side, and what `resolve` would do.

use std::ops::Range;

use blame_core::diff::{self, Lines};
use serde_json::{Value, json};

use super::document::Positions;
use super::origins::Origins;
use super::pages::{Page, file_name};
use super::queue::Job;
use crate::git::{
    CommitSummary, Error, ExplainedConflict, FileStatus, ResolveOptions, ResolveReport,
};
use crate::merge::Rules;
use crate::output::text::{count, one_line, readable, shorten};

pub(super) const EXPLAIN: &str = "textmerge.explainConflicts";
pub(super) const RESOLVE: &str = "textmerge.resolve";

/// The longest subject in a title, in characters, so that both sides fit above a line of code.
const LONGEST_SUBJECT: usize = 40;

/// Whether `text` is worth asking git about, which alone knows how long its markers are.
pub(super) fn may_have_conflict(text: &str) -> bool {
    text.match_indices("<<<<<<<").any(|(at, _)| at == 0 || text.as_bytes()[at - 1] == b'\n')
}

/// The conflicts of a file as it is on disk.
pub(super) struct Conflicts {
    saved: Vec<u8>,
    explained: Vec<ExplainedConflict>,
    /// A dry run.
    plan: ResolveReport,
}

fn options(origins: &Origins) -> ResolveOptions {
    ResolveOptions::default().paths([[b":(top,literal)", origins.path()].concat()])
}

/// Those of the buffer's file, which are read again when it has been saved.
fn conflicts<'a>(origins: &'a mut Origins, job: &Job) -> Result<Option<&'a Conflicts>, Error> {
    let Some(saved) = may_have_conflict(&job.text).then(|| origins.saved()).flatten() else {
        return Ok(None);
    };
    if origins.conflicts.as_ref().is_none_or(|known| known.saved != saved) {
        let (options, repository) = (options(origins).dry_run(true), origins.repository);
        // Under no rules, every conflict is left and so explained.
        let files = repository.resolve_conflicts(&options.clone().rules(Rules::NONE))?.files;
        let own = files.into_iter().find(|file| file.path == origins.path());
        let explained = own.map(|file| file.conflicts).unwrap_or_default();
        let plan = repository.resolve_conflicts(&options)?;
        origins.conflicts = Some(Conflicts { saved, explained, plan });
    }
    Ok(origins.conflicts.as_ref())
}

impl Conflicts {
    /// Each conflict whose first and last markers the buffer still has, with its lines there.
    fn within(&self, buffer: &[u8]) -> Vec<(Range<u32>, &ExplainedConflict)> {
        let changes = Lines::new(&self.saved).diff(&Lines::new(buffer), diff::Options::default());
        let follow = |line: u32| match changes.iter().rfind(|it| it.old.start <= line) {
            Some(change) => line.checked_sub(change.old.end).map(|past| change.new.end + past),
            None => Some(line),
        };
        let place = |it: &ExplainedConflict| {
            let lines = it.lines.as_ref()?;
            Some(follow(lines.start)?..follow(lines.end.checked_sub(1)?)? + 1)
        };
        self.explained.iter().filter_map(|it| Some((place(it)?, it))).collect()
    }

    /// The title of the offer to resolve, if that would do anything to what the buffer holds.
    fn offer(&self, path: &[u8], buffer: &[u8]) -> Option<String> {
        let file =
            self.plan.files.iter().find(|it| it.path == path).filter(|_| buffer == self.saved)?;
        match file.status {
            FileStatus::Conflict if file.settled.is_empty() => None,
            FileStatus::Conflict => {
                Some(format!("Resolve, leaving {}", count(file.conflicts.len(), "conflict")))
            }
            _ => Some("Resolve and stage this file".to_owned()),
        }
    }
}

/// One conflict of the buffer.
pub(super) struct Shown {
    pub(super) lines: Range<u32>,
    /// The commands that go with it.
    pub(super) commands: Vec<Value>,
    pub(super) explanation: String,
}

pub(super) fn shown(origins: &mut Origins, job: &Job) -> Result<Vec<Shown>, Error> {
    if !may_have_conflict(&job.text) {
        return Ok(Vec::new());
    }
    let (path, buffer) = (origins.path().to_vec(), origins.encode(&job.text)?.unwrap_or_default());
    let Some(conflicts) = conflicts(origins, job)? else { return Ok(Vec::new()) };
    let arguments = json!([{"textDocument": job.params["textDocument"]}]);
    let command =
        |title: &str, name| json!({"title": title, "command": name, "arguments": arguments});
    let offer = conflicts.offer(&path, &buffer);
    let show = |(lines, conflict): (Range<u32>, &ExplainedConflict)| {
        let sides =
            format!("Ours: {} · Theirs: {}", briefly(&conflict.ours), briefly(&conflict.theirs));
        let mut commands = vec![command(&sides, EXPLAIN)];
        commands.extend(offer.as_deref().map(|title| command(title, RESOLVE)));
        Shown { lines, commands, explanation: explanation(conflict) }
    };
    Ok(conflicts.within(&buffer).into_iter().map(show).collect())
}

fn briefly(commits: &[CommitSummary]) -> String {
    let Some(newest) = commits.first() else { return "no commit".to_owned() };
    let [name, subject] = [&newest.author.name, &newest.summary]
        .map(|text| shorten(&one_line(&readable(text.trim_ascii())), LONGEST_SUBJECT));
    let more =
        if commits.len() > 1 { format!(" and {} more", commits.len() - 1) } else { String::new() };
    format!("{name}, “{subject}”{more}")
}

fn explanation(conflict: &ExplainedConflict) -> String {
    let lists =
        [("ours", &conflict.ours), ("theirs", &conflict.theirs), ("missing", &conflict.missing)];
    let rows =
        lists.iter().flat_map(|(side, all)| all.iter().map(move |it| format!("{side:8}{it}\n")));
    rows.collect()
}

pub(super) fn lenses(
    origins: &mut Origins,
    job: &Job,
    positions: &Positions,
) -> Result<Value, Error> {
    let lenses = shown(origins, job)?.into_iter().flat_map(|Shown { lines, commands, .. }| {
        let at = positions.position(positions.bytes(lines).start);
        commands
            .into_iter()
            .map(move |it| json!({"range": {"start": at, "end": at}, "command": it}))
    });
    Ok(lenses.collect())
}

/// Every conflict's commits, and then what `resolve --dry-run` prints.
pub(super) fn explain(origins: &mut Origins, job: &Job) -> Result<Page, Error> {
    let mut text = String::new();
    for Shown { lines, explanation, .. } in shown(origins, job)? {
        text += &format!("Conflict in lines {}-{}\n{explanation}\n", lines.start + 1, lines.end);
    }
    let name = format!("{}.conflicts.diff", file_name(origins.path()));
    let known = conflicts(origins, job)?.ok_or_else(|| refusal("it has no conflict"))?;
    text += &format!("What textmerge resolve would do:\n{}", known.plan);
    Ok(Page { name, text: text.into(), line: 0, note: None })
}

/// Runs `resolve` on the file, and says how that went.
pub(super) fn resolve(origins: &mut Origins, job: &Job) -> Result<String, Error> {
    let saved = origins.saved().ok_or_else(|| refusal("it is not in the work tree"))?;
    if origins.encode(&job.text)? != Some(saved) {
        return Err(refusal("it has changes that are not saved"));
    }
    let report = origins.repository.resolve_conflicts(&options(origins))?;
    let settled =
        report.files.iter().any(|it| it.status != FileStatus::Conflict || !it.settled.is_empty());
    let left =
        count(report.files.iter().map(|file| file.conflicts.len()).sum::<usize>(), "conflict");
    let undo = "`textmerge resolve --undo` takes it back";
    Ok(match (settled, report.is_clean()) {
        (false, _) => "nothing could be resolved".to_owned(),
        (true, true) => format!("the file is resolved; {undo}"),
        (true, false) => format!("resolved in part, leaving {left}; {undo}"),
    })
}

fn refusal(cause: &'static str) -> Error {
    Error::other("cannot resolve the file", cause)
}
