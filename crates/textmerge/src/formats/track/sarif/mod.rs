//! SARIF 2.1.0: moving a log to another revision, and comparing it with a later one.
//!
//! `run` and `location` read a log, `checkout` finds the repository among its paths, `follow` asks
//! where each location went, and `write` puts that in the log. For a `baseline`, each finding
//! of the new scan and of the `moved` old one is a `sighting`, and `matching` pairs those.

mod absent;
mod baseline;
mod bases;
mod checkout;
mod follow;
mod location;
mod matching;
mod moved;
mod remarks;
mod run;
mod sighting;
mod write;

pub(super) use baseline::compare;
pub(super) use run::runs;

use self::follow::{Asked, Files, scanned_commit, step};
use self::remarks::Remarks;
use self::write::{Spelling, mark, write_locations};
use super::batch::Batch;
use super::revisions::{History, Job};
use crate::anchor::Status;
use crate::formats::file::SpanFile;
use crate::formats::json::patch::Patch;
use crate::formats::json::quoted;
use crate::formats::{Error, Format, Shifted};

pub(super) fn track(file: &SpanFile, job: &Job, history: &dyn History) -> Result<Shifted, Error> {
    let (mut patch, mut out) = (Patch::new(file.text), Shifted::new(Format::Sarif));
    let (mut remarks, review) = (Remarks::default(), file.options.review);
    for run in &runs(file)? {
        if run.object.get("externalPropertyFileReferences").is_some() {
            out.warn("a run keeps some properties in other files, which were not moved");
        }
        let (step, mut batch) = (step(run, job, history)?, Batch::new(history));
        let revisions = batch.revisions(&step)?;
        let files = Files::new(run, job, &|path| revisions.has_old(path))?;
        let mut ask = |locations| Asked::all(locations, &files, &step, &mut batch);
        let asked: Vec<_> = run.findings.iter().map(|finding| ask(&finding.locations)).collect();
        let shared = ask(&run.shared);
        let answers = batch.run(&run.newlines, review)?;

        for (finding, asked) in run.findings.iter().zip(&asked) {
            if let Some(main) = write_locations(&mut patch, asked, &answers, Spelling::Own) {
                main.record(&mut out, review, || file.line_of(finding.object.node));
                mark(&mut patch, &finding.object, main.status);
                if main.status == Status::Deleted {
                    patch.update(&finding.object, "baselineState", "\"absent\"");
                }
            }
        }
        write_locations(&mut patch, &shared, &answers, Spelling::Own);
        for asked in asked.iter().flatten().chain(&shared) {
            remarks.add((file, run), asked, &answers, &mut out);
        }
        // The old name would send the next pass to the wrong revision. The work tree has none.
        if let Some((id, _)) = scanned_commit(run, history) {
            patch.replace(id, quoted(job.to.as_deref().unwrap_or_default()));
        }
    }
    remarks.check()?;
    remarks.report(&mut out);
    out.contents = patch.finish_file();
    Ok(out)
}
