//! Comparing a new scan with an old one, whose findings are first moved to the new revision.

use foldhash::{HashMap, HashSet};

use super::absent::Host;
use super::follow::{Files, scanned_commit};
use super::location::Finding;
use super::matching::{Sighting, pair};
use super::moved::MovedRun;
use super::run::Run;
use super::sighting::{Describer, first_line, main_location};
use crate::formats::file::SpanFile;
use crate::formats::json::brief;
use crate::formats::json::patch::Patch;
use crate::formats::track::baselined::{BaselineState, Baselined};
use crate::formats::track::passed::PassedOver;
use crate::formats::track::revisions::{History, Job, Step};
use crate::formats::{Error, Format, Shifted};

/// A file and its runs.
pub(in crate::formats::track) type Log<'a> = (&'a SpanFile<'a>, &'a [Run<'a>]);

/// The runs of one log, and a sighting for each finding that stands in them, in order.
struct Scan<R> {
    runs: Vec<R>,
    sightings: Vec<Sighting>,
}

pub(in crate::formats::track) fn compare(
    [old_log, new_log]: [Log; 2],
    job: &Job,
    history: &dyn History,
) -> Result<Baselined, Error> {
    // A scan that names HEAD may have been of uncommitted work.
    let head = history.resolve("HEAD");
    let scanned = new_log.1.iter().find_map(|run| Some(scanned_commit(run, history)?.1));
    let to = job.to.clone().or(scanned.filter(|commit| Some(commit) != head.as_ref()));
    let job = &Job { to, ..job.clone() };

    let mut out = Baselined { log: Shifted::new(Format::Sarif), counts: [0; 4], new: Vec::new() };
    let old = old_scan(old_log, (job, history), &mut out.log)?;
    let new = new_scan(new_log, (job, history), &mut out.log)?;
    let sightings = old.sightings.iter().chain(&new.sightings);
    out.log.paths.extend(sightings.map(|sighting| sighting.kind[2].clone()));

    let pairs = pair(&old.sightings, &new.sightings);
    let mut results = mark(&old, &new, &pairs, &mut out);
    add_absent(&old, &new, &pairs, &mut results, &mut out);
    out.log.contents = with_results(new_log.0, new_log.1, &results);
    Ok(out)
}

fn old_scan<'a>(
    (file, runs): Log<'a>,
    place: (&Job, &'a dyn History),
    out: &mut Shifted,
) -> Result<Scan<MovedRun<'a>>, Error> {
    let mut misfits = PassedOver::default();
    let runs = runs.iter().map(|run| MovedRun::new((file, run), place, &mut misfits));
    let scan = Scan::new(runs)?;
    misfits.report("this result of the old log was matched by its line or message", out);
    Ok(scan)
}

fn new_scan<'a>(
    (file, runs): Log<'a>,
    (job, history): (&Job, &dyn History),
    out: &mut Shifted,
) -> Result<Scan<Describer<'a>>, Error> {
    // Only the new side of this step is read, so any commit will do for the old.
    let any = job.to.clone().or_else(|| history.resolve("HEAD"));
    let from = any.map_or_else(|| job.start(history, None), Ok)?;
    let revisions = history.revisions(&Step { from, to: job.to.clone() })?;
    let mut misfits = PassedOver::default();
    let scan = Scan::new(runs.iter().map(|run| {
        let describer = Describer::new(run, Files::new(run, job, &|path| revisions.has_new(path))?);
        let sightings = describer.sightings(file, |path| revisions.new_text(path), &mut misfits)?;
        Ok((describer, sightings))
    }))?;
    misfits.report("this result was matched by its line or message", out);
    Ok(scan)
}

impl<R> Scan<R> {
    fn new(runs: impl Iterator<Item = Result<(R, Vec<Sighting>), Error>>) -> Result<Self, Error> {
        let (runs, sightings): (_, Vec<_>) = runs.collect::<Result<_, _>>()?;
        Ok(Self { runs, sightings: sightings.into_iter().flatten().collect() })
    }
}

/// The JSON of each result of each new run, with its state.
fn mark(
    old: &Scan<MovedRun>,
    new: &Scan<Describer>,
    pairs: &[Option<usize>],
    out: &mut Baselined,
) -> Vec<Vec<String>> {
    let old_findings: Vec<_> = old.runs.iter().flat_map(|run| &run.findings).collect();
    let level = |finding: &Finding| finding.object.string("level").map(String::from);
    let mut verdicts = new.sightings.iter().zip(pairs);
    let mut mark = |finding: &Finding| {
        let state = match (!finding.is_absent()).then(|| verdicts.next()).flatten() {
            None => BaselineState::Absent,
            Some((sighting, None)) => {
                out.new.push(headline(finding, sighting));
                BaselineState::New
            }
            Some((sighting, &Some(at))) => {
                let is_same = sighting.message == old.sightings[at].message
                    && level(finding) == level(old_findings[at].0);
                if is_same { BaselineState::Unchanged } else { BaselineState::Updated }
            }
        };
        out.counts[state as usize] += 1;
        let mut patch = Patch::new(finding.object.node.raw());
        patch.set(&finding.object, "baselineState", format_args!("\"{state}\""));
        patch.finish()
    };
    new.runs.iter().map(|it| it.run.findings.iter().map(&mut mark).collect()).collect()
}

/// Appends each old finding with no match to the `results` of its tool's first run.
fn add_absent(
    old: &Scan<MovedRun>,
    new: &Scan<Describer>,
    pairs: &[Option<usize>],
    results: &mut [Vec<String>],
    out: &mut Baselined,
) {
    let mut hosts = HashMap::default();
    for (describer, results) in new.runs.iter().zip(results) {
        // A run with no list of results did not get to look, so nothing is absent from it.
        if describer.run.object.get("results").is_some_and(|list| list.raw().starts_with('[')) {
            hosts.entry(&describer.tool).or_insert_with(|| (Host::new(describer), results));
        }
    }
    let matched: HashSet<_> = pairs.iter().flatten().collect();
    let findings = old.runs.iter().flat_map(|run| run.findings.iter().map(move |it| (run, it)));
    for (_, (run, (finding, asked))) in findings.enumerate().filter(|it| !matched.contains(&it.0)) {
        let Some((host, results)) = hosts.get_mut(&run.describer.tool) else {
            let tool = brief(&run.describer.tool);
            out.log.warn(format!(
                "the new log has no results of the tool '{tool}', so its old ones were left out"
            ));
            continue;
        };
        results.push(host.adopt(&run.describer, finding, (asked, &run.answers)));
        out.counts[BaselineState::Absent as usize] += 1;
    }
}

fn headline(
    finding: &Finding,
    Sighting { kind: [_, rule, path], message, .. }: &Sighting,
) -> String {
    let line = main_location(finding).and_then(first_line);
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{path}{line}: {rule} {}", message.lines().next().unwrap_or_default())
}

/// `file`, with each of `lists` as the results of its run, spaced as they were.
fn with_results(file: &SpanFile, runs: &[Run], lists: &[Vec<String>]) -> String {
    let mut patch = Patch::new(file.text);
    for (run, list) in runs.iter().zip(lists).filter(|(_, list)| !list.is_empty()) {
        let Some(results) = run.object.get("results") else { continue };
        let inside = results.raw().trim_start_matches('[').trim_end_matches(']');
        let before = &inside[..inside.len() - inside.trim_start().len()];
        let after = &inside[inside.trim_end().len()..];
        patch.replace(
            results,
            format_args!("[{before}{}{after}]", list.join(&format!(",{before}"))),
        );
    }
    patch.finish_file()
}
