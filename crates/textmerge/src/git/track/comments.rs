//! Moving a file of review comments, each of which may be on a commit of its own.
//!
//! All rows are read first, so that each file is aligned only once. Then each row is written back on
//! a line, with the comments in it moved, at whatever depth they are.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use rayon::prelude::*;

use super::changes::{Changes, Revisions};
use super::{Tracker, not_fetched};
use crate::anchor::Status;
use crate::formats::comments::{ForgeComment, MovedThread, Thread, failure, native, or_null, rows};
use crate::formats::json::{Node, Object, Patch};
use crate::formats::region::{Followed, Outcome, Region, Request, Skipped};
use crate::formats::{Error, Format, Passage, Shifted, SpanFile};
use crate::git::ObjectId;
use crate::threads;

const LEFT_SIDE: &str =
    "the left side of a diff moves only with --merge-into, which names the branch that it is of";

const NO_COMMIT: &str = "it names no commit; say with --from which revision it is on";

/// Names a request and its outcome: its revisions, and its index among the requests for those.
type RequestId = (Revisions, usize);

/// Why a comment is passed through.
type Reason = String;

/// A comment that has been read.
enum Comment<'a> {
    /// An earlier run found it deleted, so its position may mean nothing now.
    Deleted(Node<'a>),
    Native(Object<'a>, RequestId),
    Forge(ForgeComment<'a>, Result<Box<ThreadRequests>, Reason>),
}

struct ThreadRequests {
    right: RequestId,
    /// With the new base, and the tip of the branch that it is on.
    left: Option<(RequestId, [String; 2])>,
    is_left_only: bool,
    /// What to tell the user if it moves.
    notes: Vec<String>,
}

pub(super) fn track(tracker: &Tracker, file: &SpanFile) -> Result<Shifted, Error> {
    let mut reader = Reader { tracker, file, requests: BTreeMap::new() };
    let mut read = Vec::new();
    for row in rows(&file.rows) {
        read.push((row, reader.row(row).map_err(|error| error.on_line(file.line_of(row)))?));
    }
    // One comment with no commit stops no other, but if none has one, `--from` was forgotten.
    let mut comments = read.iter().flat_map(|(_, comments)| comments);
    if reader.requests.is_empty()
        && comments.any(|it| matches!(it, Comment::Forge(_, Err(reason)) if reason == NO_COMMIT))
    {
        tracker.start(None)?;
    }
    let writer = Writer {
        file,
        outcomes: reader.follow()?,
        head: tracker.to.map(|id| id.to_string()),
        names_commits: tracker.from.is_none(),
    };
    let (mut out, mut skipped) = (Shifted::new(Format::Native), Skipped::default());
    for (row, comments) in &read {
        match failure(*row) {
            Some(message) if comments.is_empty() => {
                return Err(Error::syntax(message).on_line(file.line_of(*row)));
            }
            Some(message) => out.warn(format!("{message}; some comments may be missing")),
            None => {}
        }
        let mut patch = Patch::new(row.raw());
        for comment in comments {
            writer.write(comment, &mut patch, &mut skipped, &mut out)?;
        }
        patch.finish_row(&mut out.contents);
    }
    skipped.report("left as it is", &mut out);
    Ok(out)
}

struct Reader<'a> {
    tracker: &'a Tracker<'a>,
    file: &'a SpanFile<'a>,
    requests: BTreeMap<Revisions, Batch<'a>>,
}

/// Two revisions, and the requests for them.
type Batch<'a> = (Arc<Changes<'a>>, Vec<Request<'a>>);

impl<'a> Reader<'a> {
    fn row(&mut self, row: Node<'a>) -> Result<Vec<Comment<'a>>, Error> {
        let object = row.row()?;
        if object.was_deleted() {
            return Ok(vec![Comment::Deleted(row)]);
        }
        match ForgeComment::all(row) {
            Some(comments) => comments.into_iter().map(|comment| self.forge(comment)).collect(),
            None => Ok(vec![self.native(object)?]),
        }
    }

    fn native(&mut self, row: Object<'a>) -> Result<Comment<'a>, Error> {
        let (given, region) = native::parse(&row, self.file.unit())?;
        let from = self.tracker.start(row.string("commit").as_deref())?;
        let revisions = Revisions { from, to: self.tracker.to };
        for path in self.tracker.folders.candidates(&given) {
            if self.batch(revisions)?.0.has_old(&path)? {
                return Ok(Comment::Native(
                    row,
                    self.request(revisions, path.into(), Some(region))?,
                ));
            }
        }
        Err(Error::texts(format!(
            "the old revision has no file '{given}'; paths start at the top of the repository"
        )))
    }

    fn forge(&mut self, comment: ForgeComment<'a>) -> Result<Comment<'a>, Error> {
        if comment.object().was_deleted() {
            return Ok(Comment::Deleted(comment.object().node));
        }
        let requests = match comment.thread() {
            Ok(thread) => self.thread(thread)?.map(Box::new),
            Err(error) => Err(error.to_string()),
        };
        Ok(Comment::Forge(comment, requests))
    }

    fn thread(&mut self, thread: Thread<'a>) -> Result<Result<ThreadRequests, Reason>, Error> {
        let (tracker, mut notes) = (self.tracker, Vec::new());
        let is_left_only = thread.left.lines.is_some() && thread.right.lines.is_none();
        if thread.left.lines.is_some() && tracker.merge_into.is_none() {
            if is_left_only {
                return Ok(Err(LEFT_SIDE.into()));
            }
            notes.push(format!("some comments have lines on both sides, and {LEFT_SIDE}"));
        }
        let head = match old_head(tracker, &thread, &mut notes) {
            Ok(Some(head)) => head,
            Ok(None) => match tracker.from {
                Some(from) => from,
                None => return Ok(Err(NO_COMMIT.into())),
            },
            Err(reason) => return Ok(Err(reason)),
        };
        let mut left = None;
        if let Some((lines, branch)) = thread.left.lines.zip(tracker.merge_into) {
            let base_of = |tip| tracker.repository.merge_base(tip, &[branch]);
            let named = thread.left.commit.and_then(|name| tracker.resolve(&name));
            let from = named.or(base_of(head)?);
            let to = tracker.to.or_else(|| tracker.resolve("HEAD")).map(base_of).transpose()?;
            let Some((from, base)) = from.zip(to.flatten()) else {
                return Ok(Err("its commit has no merge base with that of --merge-into".into()));
            };
            let (revisions, region) =
                (Revisions { from, to: Some(base) }, Region::whole_lines(lines));
            let id = self.request(revisions, thread.left.path, Some(region))?;
            left = Some((id, [base, branch].map(|commit| commit.to_string())));
        }
        let revisions = Revisions { from: head, to: tracker.to };
        let region = thread.right.lines.map(Region::whole_lines);
        let right = self.request(revisions, thread.right.path, region)?;
        Ok(Ok(ThreadRequests { right, left, is_left_only, notes }))
    }

    fn batch(&mut self, revisions: Revisions) -> Result<&mut Batch<'a>, Error> {
        Ok(match self.requests.entry(revisions) {
            Entry::Occupied(batch) => batch.into_mut(),
            Entry::Vacant(batch) => batch.insert((self.tracker.changes(revisions)?, Vec::new())),
        })
    }

    fn request(
        &mut self,
        revisions: Revisions,
        path: Cow<'a, str>,
        region: Option<Region<'a>>,
    ) -> Result<RequestId, Error> {
        let (_, requests) = self.batch(revisions)?;
        requests.push(Request { path, region });
        Ok((revisions, requests.len() - 1))
    }

    fn follow(self) -> Result<BTreeMap<Revisions, Vec<Outcome>>, Error> {
        let review = self.file.options.review;
        let followed = self.requests.par_iter().map(|(&revisions, (changes, requests))| {
            Ok((revisions, changes.follow_all(requests, &[], review)?))
        });
        threads::install(|| followed.collect::<Vec<_>>()).into_iter().collect()
    }
}

/// The commit that the right side of `thread` is of, or `None` to leave that to the user.
fn old_head(
    tracker: &Tracker,
    thread: &Thread,
    notes: &mut Vec<String>,
) -> Result<Option<ObjectId>, Reason> {
    let from = tracker.from.filter(|_| !thread.is_outdated);
    let named = thread.right.commit.as_deref().filter(|_| !thread.was_moved || from.is_none());
    let Some(name) = named else {
        let outdated = "it is outdated, and names no original commit";
        return if thread.is_outdated { Err(outdated.into()) } else { Ok(None) };
    };
    let own = tracker.resolve(name);
    match (own, from) {
        (None, None) => return Err(not_fetched(name)),
        (None, Some(_)) => {
            notes.push(format!("the repository has no commit {name}, so --from was taken for it"))
        }
        (Some(own), Some(from)) if own != from => notes.push(
            "some comments name another commit than --from, and were moved from their own".into(),
        ),
        (Some(_), _) => {}
    }
    Ok(own)
}

struct Writer<'a> {
    file: &'a SpanFile<'a>,
    outcomes: BTreeMap<Revisions, Vec<Outcome>>,
    head: Option<String>,
    /// Whether `commit` in our own rows is ours. With `--from`, it may mean something else.
    names_commits: bool,
}

impl Writer<'_> {
    fn outcome(&self, (revisions, index): RequestId) -> Result<&Followed, Error> {
        self.outcomes[&revisions][index].as_ref().map_err(Error::clone)
    }

    /// A fault in one of our own rows is an error, since whoever wrote it can mend it.
    fn write(
        &self,
        comment: &Comment,
        patch: &mut Patch,
        skipped: &mut Skipped,
        out: &mut Shifted,
    ) -> Result<(), Error> {
        let (file, review) = (self.file, self.file.options.review);
        match comment {
            Comment::Deleted(node) => {
                let describe = || (file.line_of(*node), Passage::default(), Passage::default());
                out.record(Status::Deleted, review, describe);
            }
            Comment::Native(row, id) => {
                let line = || file.line_of(row.node);
                let followed = self.outcome(*id).map_err(|error| error.on_line(line()))?;
                if self.names_commits {
                    patch.update(row, "commit", or_null(self.head.as_deref()));
                }
                native::write(patch, row, followed);
                followed.record(out, review, line);
            }
            Comment::Forge(comment, Err(reason)) => {
                skipped.add(file.line_of(comment.object().node), reason)
            }
            Comment::Forge(comment, Ok(requests)) => {
                let line = || file.line_of(comment.object().node);
                match self.moved(requests) {
                    Ok(moved) => {
                        comment.write(patch, &moved, out);
                        moved.worst.record(out, review, line);
                        requests.notes.iter().for_each(|note| out.note(note));
                    }
                    Err(error) => skipped.add(line(), error),
                }
            }
        }
        Ok(())
    }

    fn moved<'s>(&'s self, requests: &'s ThreadRequests) -> Result<MovedThread<'s>, Error> {
        let left = requests.left.as_ref().map(|(id, _)| self.outcome(*id)).transpose()?;
        let right = self.outcome(requests.right);
        let (worst, right) = match left {
            // The change may delete the file, and then only its base has it.
            Some(left) if requests.is_left_only => {
                (left, right.ok().filter(|right| right.status != Status::Deleted).unwrap_or(left))
            }
            _ => {
                let right = right?;
                (left.filter(|left| left.status > right.status).unwrap_or(right), right)
            }
        };
        let base = requests.left.as_ref().map(|(_, base)| base);
        Ok(MovedThread { worst, right, left, head: self.head.as_deref(), base })
    }
}
