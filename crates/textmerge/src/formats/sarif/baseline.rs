//! Comparing a new scan with an old one, whose findings have been moved to the new revision.

use std::borrow::Cow;
use std::fmt;

use foldhash::{HashMap, HashSet};

use super::Run;
use super::gaps::Gaps;
use super::location::{Location, SarifResult, Verdict};
use super::matching::{Finding, pair};
use super::write::{Spelling, write_locations};
use crate::formats::json::{Node, Object, Patch, brief, quoted};
use crate::formats::region::Skipped;
use crate::formats::{Format, Shifted, SpanFile};

/// How a result stands to the earlier scan. It displays as SARIF's `baselineState`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BaselineState {
    /// The earlier scan did not have it, or had it as passed or suppressed, as less severe, or in fewer
    /// places.
    New,
    /// The earlier scan had it, wherever it was then.
    Unchanged,
    /// The earlier scan had it, and it is no worse now: its message changed, its level fell, it has fewer
    /// places, or it has passed or been suppressed.
    Updated,
    /// Only the earlier scan has it.
    Absent,
}

impl fmt::Display for BaselineState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::New => "new",
            Self::Unchanged => "unchanged",
            Self::Updated => "updated",
            Self::Absent => "absent",
        })
    }
}

/// A SARIF log that has been compared with an earlier one, by `git::Tracker::baseline`.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Baselined {
    pub(crate) log: Shifted,
    counts: [usize; 4],
    new: Vec<String>,
}

impl Baselined {
    /// The new log, with a `baselineState` on each result, and the notes about both logs.
    pub fn log(&self) -> &Shifted {
        &self.log
    }

    /// How many results have `state`.
    pub fn count(&self, state: BaselineState) -> usize {
        self.counts[state as usize]
    }

    /// Each new result that is a problem, as a compiler would print it:
    /// `src/app.py:12: F401 unused import`. One that passed or is suppressed is left out, and a scan
    /// that is missing or did not finish gets a line. So a gate should fail if there is any.
    pub fn new_results(&self) -> impl Iterator<Item = &str> {
        self.new.iter().map(String::as_str)
    }
}

/// The runs of one log, and a finding for each result that stands in them, in order.
#[derive(Default)]
pub(crate) struct Scan<'a> {
    pub(crate) runs: Vec<Run<'a>>,
    pub(crate) findings: Vec<Finding>,
    /// The results that do not fit the revision that was scanned.
    pub(crate) misfits: Skipped,
}

/// Marks the results of `new`, the scan in `file`, and counts those of `old` that it no longer has.
pub(crate) fn compare(old: &Scan, new: &Scan, file: &SpanFile) -> Baselined {
    let mut out = Baselined { log: Shifted::new(Format::Sarif), counts: [0; 4], new: Vec::new() };
    old.misfits
        .report("this result of the old log was matched by its line or message", &mut out.log);
    new.misfits.report("this result was matched by its line or message", &mut out.log);
    out.log.paths.extend(old.findings.iter().chain(&new.findings).map(|it| it.path.clone()));

    let pairs = pair(&old.findings, &new.findings);
    let keeps_absent = file.options.keep_absent;
    let mut results = mark(old, new, &pairs, keeps_absent, &mut out);
    let gaps = Gaps::new(&old.runs, &new.runs);
    let runs = new.runs.iter().zip(&mut results).zip(gaps.has_finished);
    let finished = runs.filter_map(|(run, has_finished)| has_finished.then_some(run));
    add_absent(old, finished.collect(), &pairs, keeps_absent, &mut out);
    let settled = out.count(BaselineState::New) - out.new.len();
    if settled > 0 {
        out.log.note(format!("new results that passed, only inform or are suppressed: {settled}"));
    }
    out.new.extend(gaps.lines);
    out.log.contents = with_results(file, &new.runs, &results);
    out
}

/// The JSON of each result of each new run, with its state.
fn mark(
    old: &Scan,
    new: &Scan,
    pairs: &[Option<usize>],
    keeps_absent: bool,
    out: &mut Baselined,
) -> Vec<Vec<String>> {
    let mut verdicts = new.findings.iter().zip(pairs);
    let mut mark = |result: &SarifResult| {
        let state = match (!result.is_absent()).then(|| verdicts.next()).flatten() {
            None => BaselineState::Absent,
            Some((finding, &Some(at))) if !finding.is_worse_than(&old.findings[at]) => {
                let old = &old.findings[at];
                let is_same = finding.message == old.message && finding.weight() == old.weight();
                if is_same { BaselineState::Unchanged } else { BaselineState::Updated }
            }
            Some((finding, _)) => {
                out.new.extend(
                    (finding.verdict > Verdict::Settled).then(|| headline(result, finding)),
                );
                BaselineState::New
            }
        };
        out.counts[state as usize] += 1;
        let mut patch = Patch::new(result.object.node.raw());
        patch.set(&result.object, "baselineState", format_args!("\"{state}\""));
        (keeps_absent || state != BaselineState::Absent).then(|| patch.finish())
    };
    new.runs.iter().map(|run| run.results.iter().filter_map(&mut mark).collect()).collect()
}

fn headline(result: &SarifResult, Finding { rule, path, message, .. }: &Finding) -> String {
    let line = result.main().and_then(Location::first_line);
    let line = line.map(|line| format!(":{line}")).unwrap_or_default();
    format!("{path}{line}: {rule} {}", message.lines().next().unwrap_or_default())
}

/// Counts each old result with no match, and perhaps appends it to the results of its tool's first
/// `finished` run.
fn add_absent(
    old: &Scan,
    finished: Vec<(&Run, &mut Vec<String>)>,
    pairs: &[Option<usize>],
    keeps_absent: bool,
    out: &mut Baselined,
) {
    let mut targets = HashMap::default();
    for (run, results) in finished {
        let model = run.locations().find(|location| location.path.is_some());
        targets.entry(&run.tool).or_insert_with(|| (model, rule_indices(run), results));
    }
    let mut is_matched = {
        let matched: HashSet<_> = pairs.iter().flatten().collect();
        (0..).map(move |index| matched.contains(&index))
    };
    for run in &old.runs {
        let old_rules = rule_indices(run);
        for result in run.standing().filter(|_| is_matched.next() == Some(false)) {
            let Some((model, new_rules, results)) = targets.get_mut(&run.tool) else {
                let tool = brief(&run.tool);
                out.log.warn(format!(
                    "the new log has no results of the tool '{tool}', so its old ones were left out"
                ));
                continue;
            };
            out.counts[BaselineState::Absent as usize] += 1;
            if !keeps_absent {
                continue;
            }
            let mut patch = Patch::new(result.object.node.raw());
            write_locations(&mut patch, &result.locations, Spelling::Like(*model));
            make_absent(&mut patch, run, &result.object, [&old_rules, new_rules]);
            results.push(patch.finish());
        }
    }
}

/// The index of each of a run's rules, by its id.
type RuleIndices<'a> = HashMap<Cow<'a, str>, usize>;

fn rule_indices<'a>(run: &Run<'a>) -> RuleIndices<'a> {
    run.rules
        .iter()
        .zip(0..)
        .filter_map(|(rule, at)| Some((rule.object()?.string("id")?, at)))
        .collect()
}

/// These refer to tables of the old run, or would change code that is no longer at fault.
const LEFT_BEHIND: [&str; 11] = [
    "rule",
    "fixes",
    "codeFlows",
    "stacks",
    "graphs",
    "graphTraversals",
    "taxa",
    "webRequest",
    "webResponse",
    "provenance",
    "guid",
];

/// Marks `result` as absent, and cuts its ties to its old `run`, so that it can go into a new one.
fn make_absent(patch: &mut Patch, run: &Run, result: &Object, [old, new]: [&RuleIndices; 2]) {
    // Some tools list only the rules that found something, so this one may be gone.
    let index = run.rule_id(result).and_then(|id| new.get(&*id).copied());
    let mut removed = LEFT_BEHIND.to_vec();
    match index {
        Some(index) => patch.update(result, "ruleIndex", index),
        None => removed.push("ruleIndex"),
    }
    patch.remove_fields(result, &removed);
    let locations = [result.items("locations"), result.items("relatedLocations")].concat();
    let logical = locations.into_iter().filter_map(Node::object);
    for logical in logical.flat_map(|it| it.items("logicalLocations")).filter_map(Node::object) {
        ["index", "parentIndex"].iter().for_each(|name| patch.update(&logical, name, -1));
    }
    if let Some(id) = run.rule_id(result) {
        patch.set(result, "ruleId", quoted(&id));
        if let Some(message) = result.object("message").filter(|it| it.get("text").is_none())
            && let Some(rule) = old.get(&*id).and_then(|&index| run.rules[index].object())
            && let Some((strings, id)) = rule.object("messageStrings").zip(message.string("id"))
            && let Some(text) = strings.object(&id).and_then(|string| string.get("text"))
        {
            patch.set(&message, "text", text.raw());
        }
    }
    patch.set(result, "baselineState", "\"absent\"");
}

/// `file`, with each of `lists` as the results of its run, spaced as they were.
fn with_results(file: &SpanFile, runs: &[Run], lists: &[Vec<String>]) -> String {
    let mut patch = Patch::new(file.text);
    for (run, list) in
        runs.iter().zip(lists).filter(|(run, list)| !(list.is_empty() && run.results.is_empty()))
    {
        let Some(results) = run.object.get("results") else { continue };
        let inside = results.raw().trim_start_matches('[').trim_end_matches(']');
        let before = &inside[..inside.len() - inside.trim_start().len()];
        let after = &inside[inside.trim_end().len()..];
        let list = list.join(&format!(",{before}"));
        patch.replace(results, format_args!("[{before}{list}{after}]"));
    }
    patch.finish_file()
}
