//! Following many places at once: each file is aligned once, and all of them in parallel.

use std::collections::BTreeMap;
use std::ops::Index;
use std::sync::Arc;

use rayon::prelude::*;

use super::region::Region;
use super::revisions::{History, Revisions, Step};
use super::source::{Newlines, Source};
use super::spot::{Reading, Spot};
use crate::anchor::Status;
use crate::formats::{Error, ErrorKind, Passage, Shifted};

/// What became of one place.
#[derive(Debug)]
pub(super) struct Answer {
    pub(super) status: Status,
    /// The old path and the new one.
    pub(super) paths: [String; 2],
    /// `None` if the file is gone, or was asked for as a whole.
    pub(super) spot: Option<Spot>,
    /// The old text and the new, if they were asked for.
    pub(super) passages: Option<Box<[Passage; 2]>>,
}

impl Answer {
    /// The new path, if it is another.
    pub(super) fn renamed(&self) -> Option<&str> {
        (self.paths[0] != self.paths[1]).then_some(&self.paths[1])
    }

    /// Counts the annotation that is on `line` of its file.
    pub(super) fn record(&self, out: &mut Shifted, review: bool, line: impl FnOnce() -> usize) {
        out.paths.extend(self.paths.iter().cloned());
        out.record(self.status, review, || {
            let [old, new] = self.passages.as_deref().cloned().unwrap_or_default();
            (line(), old, new)
        });
    }
}

/// Why one place could not be followed. The others still can.
#[derive(Debug, Clone)]
pub(super) struct Misfit {
    pub(super) kind: ErrorKind,
    pub(super) message: String,
}

impl From<Error> for Misfit {
    fn from(error: Error) -> Self {
        Self { kind: error.kind(), message: error.to_string() }
    }
}

/// The claim to one of the [`Answers`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Ticket(usize);

pub(super) struct Answers(Vec<Result<Answer, Misfit>>);

impl Index<Ticket> for Answers {
    type Output = Result<Answer, Misfit>;

    fn index(&self, ticket: Ticket) -> &Self::Output {
        &self.0[ticket.0]
    }
}

/// A region of `None` is the file as a whole.
type Request<'a> = (Ticket, Option<Region<'a>>);

pub(super) struct Batch<'a> {
    history: &'a dyn History,
    revisions: BTreeMap<Step, Arc<dyn Revisions + 'a>>,
    /// By step and path.
    requests: BTreeMap<(Step, String), Vec<Request<'a>>>,
    len: usize,
}

impl<'a> Batch<'a> {
    pub(super) fn new(history: &'a dyn History) -> Self {
        Self { history, revisions: BTreeMap::new(), requests: BTreeMap::new(), len: 0 }
    }

    pub(super) fn revisions(&mut self, step: &Step) -> Result<Arc<dyn Revisions + 'a>, Error> {
        if !self.revisions.contains_key(step) {
            self.revisions.insert(step.clone(), self.history.revisions(step)?);
        }
        Ok(self.revisions[step].clone())
    }

    pub(super) fn ask(&mut self, step: &Step, path: &str, region: Option<Region<'a>>) -> Ticket {
        let ticket = Ticket(self.len);
        self.len += 1;
        self.requests.entry((step.clone(), path.to_owned())).or_default().push((ticket, region));
        ticket
    }

    /// With `review`, answers have their passages. Only a repository that cannot be read is an error.
    pub(super) fn run(mut self, newlines: &Newlines, review: bool) -> Result<Answers, Error> {
        let mut files = Vec::new();
        for ((step, path), requests) in std::mem::take(&mut self.requests) {
            files.push((self.revisions(&step)?, path, requests));
        }
        let answered = files.par_iter().map(|(revisions, path, requests)| {
            OldFile { revisions: &**revisions, path, newlines, review }.answer(requests)
        });
        let answered: Vec<Result<_, _>> = answered.collect();
        let mut answers: Vec<_> =
            answered.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
        answers.sort_by_cached_key(|&(ticket, _)| ticket);
        Ok(Answers(answers.into_iter().map(|(_, answer)| answer).collect()))
    }
}

/// Tells a fault of one file, such as its encoding, from one of the repository.
pub(super) fn of_one_file<T>(result: Result<T, Error>) -> Result<Result<T, Misfit>, Error> {
    match result {
        Err(error) if error.kind() == ErrorKind::Io => Err(error),
        result => Ok(result.map_err(Misfit::from)),
    }
}

struct OldFile<'a> {
    revisions: &'a dyn Revisions,
    path: &'a str,
    newlines: &'a Newlines,
    review: bool,
}

type Answered = Vec<(Ticket, Result<Answer, Misfit>)>;

impl OldFile<'_> {
    fn answer(&self, requests: &[Request]) -> Result<Answered, Error> {
        let (mut answers, mut regions) = (Vec::new(), Vec::new());
        // A file that is only named need not be text.
        let mut whole = None;
        for (ticket, region) in requests {
            match (region, &whole) {
                (Some(region), _) => regions.push((*ticket, region)),
                (None, known) => {
                    let fate = known.clone().map_or_else(|| of_one_file(self.whole()), Ok)?;
                    whole = Some(fate.clone());
                    answers.push((*ticket, fate.map(|(status, path)| self.bare(status, path))));
                }
            }
        }
        if !regions.is_empty() {
            match of_one_file(self.regions(&regions))? {
                Ok(found) => answers.extend(found),
                Err(misfit) => answers.extend(regions.iter().map(|it| (it.0, Err(misfit.clone())))),
            }
        }
        Ok(answers)
    }

    fn bare(&self, status: Status, new_path: String) -> Answer {
        Answer { status, paths: [self.path.to_owned(), new_path], spot: None, passages: None }
    }

    /// The status and the new path of the file as a whole.
    fn whole(&self) -> Result<(Status, String), Error> {
        let Some((path, is_edited)) = self.revisions.follow_file(self.path.as_bytes())? else {
            return Ok((Status::Deleted, self.path.to_owned()));
        };
        let status = match (is_edited, path == self.path.as_bytes()) {
            (true, _) => Status::Edited,
            (false, true) => Status::Kept,
            (false, false) => Status::Moved,
        };
        Ok((status, String::from_utf8_lossy(&path).into_owned()))
    }

    fn regions(&self, regions: &[(Ticket, &Region)]) -> Result<Answered, Error> {
        let text = self.revisions.old_text(self.path.as_bytes())?;
        let old = Source::new(&text, self.newlines);
        let (mut answers, mut readings) = (Vec::new(), Vec::new());
        for &(ticket, region) in regions {
            match Reading::new(region, &old) {
                Ok(reading) => readings.push((ticket, reading)),
                Err(error) => answers.push((ticket, Err(error.about(self.path).into()))),
            }
        }
        let spans: Vec<_> = readings.iter().map(|(_, reading)| reading.followed()).collect();
        let destinations = self.revisions.follow(self.path.as_bytes(), &text, &spans)?;

        let mut sources = BTreeMap::new();
        for ((ticket, reading), destination) in readings.iter().zip(&destinations) {
            let mut answer = self.bare(Status::Deleted, self.path.to_owned());
            let mut after = Passage::default();
            if let Some((version, placed)) = destination {
                let new = sources.entry(&version.path);
                let new = new.or_insert_with(|| Source::new(&version.text, self.newlines));
                let (spot, status) = reading.land(new, *placed);
                if self.review {
                    after = Passage::new(&version.text, spot.bytes.clone());
                }
                answer.paths[1] = String::from_utf8_lossy(&version.path).into_owned();
                (answer.status, answer.spot) = (status, Some(spot));
            }
            let before = || Passage::new(&text, reading.bounds.bytes.clone());
            answer.passages = self.review.then(|| Box::new([before(), after]));
            answers.push((*ticket, Ok(answer)));
        }
        Ok(answers)
    }
}
