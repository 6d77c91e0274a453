//! Files of review comments: our own rows, and whatever GitHub and GitLab send.
//!
//! Pages are taken apart into rows, and each row is written back on a line, with the comments in
//! it moved, at whatever depth they are.

use super::batch::{Answers, Batch, Ticket};
use super::passed::PassedOver;
use super::revisions::{History, Job};
use super::source::Newlines;
use super::thread::{Asked, LEFT_SIDE, Reason};
use super::{github, gitlab, native};
use crate::anchor::Status;
use crate::formats::file::SpanFile;
use crate::formats::json::patch::Patch;
use crate::formats::json::{Node, Object};
use crate::formats::row::{row_object, set_status, was_deleted};
use crate::formats::{Error, Format, Passage, Shifted};

enum Forge<'a> {
    GitHub(github::Comment<'a>),
    GitLab(gitlab::Note<'a>),
}

enum Entry<'a> {
    /// An earlier run found it deleted, so its position may mean nothing now.
    Deleted(Node<'a>),
    Native(Object<'a>, Ticket),
    /// With whether it has lines on the left side.
    Forge(Forge<'a>, Result<(Asked, bool), Reason>),
}

impl<'a> Forge<'a> {
    /// Appends the comments at any depth of `node`. The limit on nesting bounds the recursion.
    fn collect(node: Node<'a>, is_nested: bool, out: &mut Vec<Self>) {
        let Some(object) = node.object() else {
            return node.array().into_iter().flatten().for_each(|it| Self::collect(it, true, out));
        };
        let before = out.len();
        match gitlab::Note::new(&object) {
            Some(note) => out.push(Self::GitLab(note)),
            None => {
                out.extend(github::Comment::all(&object, is_nested).into_iter().map(Self::GitHub))
            }
        }
        // One of our own rows may carry anything.
        let is_own = !is_nested
            && object.get("path").is_some()
            && object.get("comments").is_none_or(|it| !it.raw().starts_with('{'));
        if out.len() == before && !is_own {
            object.fields.iter().for_each(|&(_, value)| Self::collect(value, true, out));
        }
    }

    fn object(&self) -> &Object<'a> {
        match self {
            Self::GitHub(comment) => &comment.object,
            Self::GitLab(note) => &note.object,
        }
    }
}

/// `nodes`, with each array replaced by its items.
fn rows<'a>(nodes: &[Node<'a>]) -> Vec<Node<'a>> {
    nodes.iter().flat_map(|node| node.array().map_or(vec![*node], |items| rows(&items))).collect()
}

/// Whether `row` is a forge's, even if no comment in it is on a diff.
fn is_response(row: &Object) -> bool {
    let is_graphql = |(key, _): &(Node, Node)| matches!(key.raw(), "\"data\"" | "\"extensions\"");
    row.get("path").is_none()
        && (gitlab::is_discussion(row)
            || row.object("data").is_some() && row.fields.iter().all(is_graphql))
}

/// Whether `file` comes from a forge, whatever other format it looks like.
pub(super) fn is_from_forge(file: &SpanFile) -> bool {
    rows(&file.rows).into_iter().any(|row| {
        let mut comments = Vec::new();
        Forge::collect(row, false, &mut comments);
        !comments.is_empty() || row.object().is_some_and(|row| is_response(&row))
    })
}

pub(super) fn track(file: &SpanFile, job: &Job, history: &dyn History) -> Result<Shifted, Error> {
    let (mut batch, mut asked) = (Batch::new(history), Vec::new());
    for row in rows(&file.rows) {
        let entries = ask(row, file, (job, history), &mut batch);
        asked.push((row, entries.map_err(|error| error.on_line(file.line_of(row)))?));
    }
    let answers = batch.run(&Newlines::default(), file.options.review)?;
    let out = Shifted::new(Format::Native);
    let mut writer = Writer { file, job, answers, passed: PassedOver::default(), out };
    for (row, entries) in &asked {
        let mut patch = Patch::new(row.raw());
        entries.iter().try_for_each(|entry| writer.write(&mut patch, entry))?;
        patch.finish_row(&mut writer.out.contents);
    }
    writer.passed.report("left as it is", &mut writer.out);
    Ok(writer.out)
}

fn ask<'a>(
    row: Node<'a>,
    file: &SpanFile,
    place: (&Job, &dyn History),
    batch: &mut Batch<'a>,
) -> Result<Vec<Entry<'a>>, Error> {
    let (object, mut comments) = (row_object(row)?, Vec::new());
    if was_deleted(&object) {
        return Ok(vec![Entry::Deleted(row)]);
    }
    Forge::collect(row, false, &mut comments);
    if comments.is_empty() && !is_response(&object) {
        let ticket = native::ask(&object, file, place, batch)?;
        return Ok(vec![Entry::Native(object, ticket)]);
    }
    let ask = |comment: Forge<'a>| {
        let thread = match &comment {
            _ if was_deleted(comment.object()) => return Ok(Entry::Deleted(comment.object().node)),
            Forge::GitHub(comment) => comment.thread(),
            Forge::GitLab(note) => note.thread(),
        };
        let asked = match thread {
            Ok(thread) => thread.ask(place, batch)?.map(|it| (it, thread.left.lines.is_some())),
            Err(error) => Err(error.to_string()),
        };
        Ok(Entry::Forge(comment, asked))
    };
    comments.into_iter().map(ask).collect()
}

struct Writer<'a> {
    file: &'a SpanFile<'a>,
    job: &'a Job,
    answers: Answers,
    passed: PassedOver,
    out: Shifted,
}

impl Writer<'_> {
    /// A fault in one of our own rows is an error, since whoever wrote it can mend it.
    fn write(&mut self, patch: &mut Patch, entry: &Entry) -> Result<(), Error> {
        let (file, review) = (self.file, self.file.options.review);
        match entry {
            Entry::Deleted(node) => {
                let describe = || (file.line_of(*node), Passage::default(), Passage::default());
                self.out.record(Status::Deleted, review, describe);
            }
            Entry::Native(row, ticket) => {
                let line = || file.line_of(row.node);
                let answer = self.answers[*ticket].as_ref();
                let answer =
                    answer.map_err(|it| Error::new(it.kind, &it.message).on_line(line()))?;
                native::write(patch, row, answer, self.job);
                answer.record(&mut self.out, review, line);
            }
            Entry::Forge(comment, Err(reason)) => {
                self.passed.add(file.line_of(comment.object().node), reason)
            }
            Entry::Forge(comment, Ok((asked, has_left))) => {
                self.write_forge(patch, comment, asked, *has_left)
            }
        }
        Ok(())
    }

    fn write_forge(&mut self, patch: &mut Patch, comment: &Forge, asked: &Asked, has_left: bool) {
        let (file, out) = (self.file, &mut self.out);
        let line = || file.line_of(comment.object().node);
        let moved = match asked.moved(&self.answers) {
            Ok(moved) => moved,
            Err(reason) => return self.passed.add(line(), reason),
        };
        let has_diff_lines = match comment {
            Forge::GitHub(comment) => {
                comment.write(patch, &moved, self.job);
                comment.has_diff_position()
            }
            Forge::GitLab(note) => {
                note.write(patch, &moved, self.job);
                note.has_suggestions()
            }
        };
        set_status(patch, comment.object(), moved.worst.status);
        moved.worst.record(out, file.options.review, line);
        if has_diff_lines {
            out.note(
                "GitHub's \"position\" and GitLab's \"suggestions\" still describe the old diff",
            );
        }
        if has_left && moved.left.is_none() {
            out.note(format!("some comments have lines on both sides, and {LEFT_SIDE}"));
        }
        asked.remark.iter().for_each(|remark| out.note(remark));
    }
}
