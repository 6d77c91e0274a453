//! The findings of an old scan, moved to the revision of a new one.

use foldhash::HashMap;

use super::follow::{Asked, Fate, Files, step};
use super::location::Finding;
use super::matching::Sighting;
use super::run::Run;
use super::sighting::{Describer, first_line, main_location};
use crate::anchor::Status;
use crate::formats::Error;
use crate::formats::file::SpanFile;
use crate::formats::track::batch::{Answer, Answers, Batch};
use crate::formats::track::passed::PassedOver;
use crate::formats::track::region::Region;
use crate::formats::track::revisions::{History, Job};

pub(super) struct MovedRun<'a> {
    pub(super) describer: Describer<'a>,
    /// Those that stood at the time, with their locations.
    pub(super) findings: Vec<(&'a Finding<'a>, Vec<Asked<'a>>)>,
    pub(super) answers: Answers,
}

impl<'a> MovedRun<'a> {
    /// The run, and a sighting for each of its findings.
    pub(super) fn new(
        (file, run): (&SpanFile, &'a Run<'a>),
        (job, history): (&Job, &'a dyn History),
        misfits: &mut PassedOver,
    ) -> Result<(Self, Vec<Sighting>), Error> {
        let (step, mut batch) = (step(run, job, history)?, Batch::new(history));
        let revisions = batch.revisions(&step)?;
        let describer = Describer::new(run, Files::new(run, job, &|path| revisions.has_old(path))?);
        let mut sightings = describer.sightings(file, |path| revisions.old_text(path), misfits)?;

        let (mut findings, mut lines, mut by_line) = (Vec::new(), Vec::new(), HashMap::default());
        for finding in run.standing() {
            let files = &describer.files;
            findings.push((finding, Asked::all(&finding.locations, files, &step, &mut batch)));
            // A formatter may remove the very characters that a finding is on, but not its line.
            let place = main_location(finding).and_then(|it| files.path(it).zip(first_line(it)));
            lines.push(place.map(|(path, line)| {
                let region = Region::whole_lines([line; 2]);
                *by_line.entry((path, line)).or_insert_with(|| batch.ask(&step, path, Some(region)))
            }));
        }
        let answers = batch.run(&run.newlines, false)?;
        for ((sighting, (_, asked)), line) in sightings.iter_mut().zip(&findings).zip(lines) {
            let main = asked.iter().find(|asked| asked.location.is_main());
            let region = match main.map(|main| main.fate(&answers)) {
                Some(Fate::Followed(region, _)) => Some(region),
                _ => None,
            };
            relocate(sighting, region, line.and_then(|ticket| answers[ticket].as_ref().ok()));
        }
        Ok((Self { describer, findings, answers }, sightings))
    }
}

/// Puts `sighting` where its `region` and the `line` that it starts on went.
fn relocate(sighting: &mut Sighting, region: Option<&Answer>, line: Option<&Answer>) {
    (sighting.start, sighting.line) = (None, None);
    let Some(any) = line.or(region) else { return };
    let is_line_gone = line.is_some_and(|line| line.status == Status::Deleted);
    // A word such as `eval` that turns up elsewhere when its line is gone is another call.
    let is_short =
        region.and_then(|it| it.spot.as_ref()).is_some_and(|it| it.start.line == it.end.line);
    let worst = if is_line_gone && is_short { Status::Kept } else { Status::Ambiguous };
    let region = region.filter(|region| region.status <= worst);
    let path = &region.unwrap_or(any).paths[1];
    let line = line.filter(|line| !is_line_gone && line.paths[1] == *path);
    let [start, whole] = [region, line].map(|answer| Some(answer?.spot.as_ref()?.bytes.clone()));
    sighting.kind[2].clone_from(path);
    sighting.start = start.map(|bytes| bytes.start);
    sighting.line = whole.map(|bytes| bytes.start..=bytes.end);
    sighting.is_intact = region.is_some_and(|region| region.status <= Status::Moved);
}
