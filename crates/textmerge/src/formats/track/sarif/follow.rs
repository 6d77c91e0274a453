//! Following the locations of one run.

use foldhash::HashMap;

use super::checkout::{Checkout, Has};
use super::location::{Location, Role};
use super::run::Run;
use crate::formats::Error;
use crate::formats::json::Node;
use crate::formats::track::batch::{Answer, Answers, Batch, Misfit, Ticket};
use crate::formats::track::revisions::{History, Job, Step};

/// The files of the repository that a run names.
pub(super) struct Files<'a> {
    pub(super) checkout: Checkout,
    paths: HashMap<&'a str, String>,
}

impl<'a> Files<'a> {
    pub(super) fn new(run: &'a Run, job: &Job, has: Has) -> Result<Self, Error> {
        let evidence = run.evidence();
        let checkout = Checkout::infer(&evidence, job, has)?;
        let mut paths = HashMap::default();
        for address in evidence.addresses.into_keys() {
            if let Some(path) = checkout.path(address)
                && has(path.as_bytes())?
            {
                paths.insert(address, path);
            }
        }
        Ok(Self { checkout, paths })
    }

    pub(super) fn path(&self, location: &Location) -> Option<&str> {
        self.paths.get(location.address.as_deref()?).map(String::as_str)
    }
}

/// The run's `revisionId` that is a commit of this repository, and that commit.
pub(super) fn scanned_commit<'a>(
    run: &Run<'a>,
    history: &dyn History,
) -> Option<(Node<'a>, String)> {
    run.revision_ids().find_map(|id| Some((id, history.resolve(&id.string()?)?)))
}

/// From the revision of `run` to that of `job`.
pub(super) fn step(run: &Run, job: &Job, history: &dyn History) -> Result<Step, Error> {
    let named = scanned_commit(run, history).map(|(id, _)| id).or(run.revision_ids().next());
    Ok(job.step(job.start(history, named.and_then(Node::string).as_deref())?))
}

/// What became of a location.
pub(super) enum Fate<'a> {
    /// Its file is not in the old revision.
    Outside,
    Misfit(&'a Misfit),
    /// The answer for each of its parts. Only a context may have none.
    Followed(&'a Answer, Vec<Option<&'a Answer>>),
}

/// A location that has been asked about: a ticket for each region that could be read.
pub(super) struct Asked<'a> {
    pub(super) location: &'a Location<'a>,
    tickets: Option<Vec<Result<Ticket, &'a Misfit>>>,
}

impl<'a> Asked<'a> {
    pub(super) fn all(
        locations: &'a [Location<'a>],
        files: &Files,
        step: &Step,
        batch: &mut Batch<'a>,
    ) -> Vec<Self> {
        let ask = |location: &'a Location<'a>| {
            let tickets = files.path(location).map(|path| {
                let regions = location.parts.iter().map(|part| part.region.as_ref());
                regions.map(|region| Ok(batch.ask(step, path, region?.clone()))).collect()
            });
            Self { location, tickets }
        };
        locations.iter().map(ask).collect()
    }

    /// A location moves whole or not at all, but for its context, which can be made anew.
    pub(super) fn fate<'s>(&'s self, answers: &'s Answers) -> Fate<'s> {
        let Some(tickets) = &self.tickets else { return Fate::Outside };
        let mut parts = Vec::new();
        for (part, ticket) in self.location.parts.iter().zip(tickets) {
            match ticket.and_then(|ticket| answers[ticket].as_ref()) {
                Err(misfit) if part.role != Role::Context => return Fate::Misfit(misfit),
                answer => parts.push(answer.ok()),
            }
        }
        parts[0].map_or(Fate::Outside, |first| Fate::Followed(first, parts))
    }
}
