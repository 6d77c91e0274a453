//! A comment on a diff, as forges have them.
//!
//! A diff has two sides. Lines on the right are those of the head of the change. Lines on the left
//! are those of its base, so they move only when the change is rebased, and then as the base does.

use std::borrow::Cow;

use super::batch::{Answer, Answers, Batch, Ticket};
use super::region::Region;
use super::revisions::{Commit, History, Job, Step, not_fetched};
use crate::anchor::Status;
use crate::formats::Error;
use crate::formats::json::quoted;

/// The first and the last line, from 1.
pub(super) type LineRange = [usize; 2];

/// A comment's place on one side of its diff.
#[derive(Default)]
pub(super) struct Side<'a> {
    pub(super) commit: Option<Cow<'a, str>>,
    pub(super) path: Cow<'a, str>,
    pub(super) lines: Option<LineRange>,
}

/// With no lines on either side, it is about the whole file.
pub(super) struct Thread<'a> {
    pub(super) left: Side<'a>,
    pub(super) right: Side<'a>,
    /// Whether its lines are those of its own commit and no other, whatever the user gives.
    pub(super) is_outdated: bool,
    /// Whether it has been moved before, which leaves the user to know its revision best.
    pub(super) was_moved: bool,
}

pub(super) struct Asked {
    right: Ticket,
    /// With the new base.
    left: Option<(Ticket, Commit)>,
    /// What to say if the commit that it names and the user's differ.
    pub(super) remark: Option<String>,
    is_left_only: bool,
}

/// What became of a thread.
pub(super) struct Moved<'a> {
    /// The side that has its worst status.
    pub(super) worst: &'a Answer,
    pub(super) right: &'a Answer,
    /// With the new base.
    pub(super) left: Option<(&'a Answer, &'a str)>,
}

/// Why a comment is passed through.
pub(super) type Reason = String;

pub(super) const LEFT_SIDE: &str =
    "the left side of a diff moves only with --merge-into, which names the branch that it is of";

impl Thread<'_> {
    /// The commit that its right side is of, and any remark on that choice.
    fn head(
        &self,
        job: &Job,
        history: &dyn History,
    ) -> Result<Result<(Commit, Option<String>), Reason>, Error> {
        let from = job.from.as_ref().filter(|_| !self.is_outdated);
        let named = self.right.commit.as_deref().filter(|_| !self.was_moved || from.is_none());
        Ok(match (named.map(|name| history.resolve(name).ok_or(name)), from) {
            (Some(Ok(own)), _) => {
                let remark =
                    "some comments name another commit than --from, and were moved from their own";
                let remark = from.filter(|&from| *from != own).map(|_| remark.into());
                Ok((own, remark))
            }
            (Some(Err(name)), Some(from)) => {
                let remark =
                    format!("the repository has no commit {name}, so --from was taken for it");
                Ok((from.clone(), Some(remark)))
            }
            (Some(Err(name)), None) => Err(not_fetched(name)),
            (None, _) if self.is_outdated => {
                Err("it is outdated, and names no original commit".into())
            }
            (None, _) => Ok((job.start(history, None)?, None)),
        })
    }

    pub(super) fn ask(
        &self,
        (job, history): (&Job, &dyn History),
        batch: &mut Batch,
    ) -> Result<Result<Asked, Reason>, Error> {
        let is_left_only = self.left.lines.is_some() && self.right.lines.is_none();
        if is_left_only && job.merge_into.is_none() {
            return Ok(Err(LEFT_SIDE.into()));
        }
        let (head, remark) = match self.head(job, history)? {
            Ok(head) => head,
            Err(reason) => return Ok(Err(reason)),
        };
        let mut left = None;
        if let Some((lines, branch)) = self.left.lines.zip(job.merge_into.as_deref()) {
            let base_of =
                |tip: Option<Commit>| tip.map_or(Ok(None), |tip| history.merge_base(&tip, branch));
            let named = self.left.commit.as_deref().and_then(|name| history.resolve(name));
            let from = named.or(base_of(Some(head.clone()))?);
            let to = base_of(job.to.clone().or_else(|| history.resolve("HEAD")))?;
            let Some((from, to)) = from.zip(to) else {
                return Ok(Err("its commit has no merge base with that of --merge-into".into()));
            };
            let step = Step { from, to: Some(to.clone()) };
            left = Some((batch.ask(&step, &self.left.path, Some(Region::whole_lines(lines))), to));
        }
        let right =
            batch.ask(&job.step(head), &self.right.path, self.right.lines.map(Region::whole_lines));
        Ok(Ok(Asked { right, left, remark, is_left_only }))
    }
}

impl Asked {
    pub(super) fn moved<'a>(&'a self, answers: &'a Answers) -> Result<Moved<'a>, &'a str> {
        let answer = |ticket| answers[ticket].as_ref().map_err(|misfit| &*misfit.message);
        let left = self.left.as_ref().map(|(ticket, base)| answer(*ticket).map(|it| (it, &**base)));
        let (left, right) = (left.transpose()?, answer(self.right));
        match left {
            // The change may delete the file, and then only its base has it.
            Some((only, _)) if self.is_left_only => {
                let right = right.ok().filter(|it| it.status != Status::Deleted).unwrap_or(only);
                Ok(Moved { worst: only, right, left })
            }
            _ => {
                let right = right?;
                let worse = left.map(|it| it.0).filter(|left| left.status > right.status);
                Ok(Moved { worst: worse.unwrap_or(right), right, left })
            }
        }
    }
}

/// The new lines of a side. If its file is gone, it has none.
pub(super) fn lines_of(answer: &Answer) -> Option<LineRange> {
    answer.spot.as_ref().map(|spot| [spot.start.line, spot.end.line])
}

/// The JSON for the new head. The work tree has no name.
pub(super) fn head_json(job: &Job) -> String {
    job.to.as_deref().map_or("null".into(), quoted)
}
