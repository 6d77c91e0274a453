//! Span mapping beside `@codemirror/state`, and re-anchoring beside Python's diff-match-patch.
//!
//! Each part runs if its variable is set; `docs/performance.md` has the set-up.
//!
//! - `TEXTMERGE_BENCH_NODE`: a folder whose `node_modules` has `@codemirror/state`.
//! - `TEXTMERGE_BENCH_PYTHON` and `TEXTMERGE_BENCH_CASES`: a Python that has `diff-match-patch`, and
//!   JSON Lines of `{"old": "...", "new": "...", "spans": [{"span": [start, end]}]}`.
//!
//! The growth of re-anchoring with the size of the text is always measured.
#![allow(clippy::print_stdout)]

use std::hint::black_box;
use std::io::{Seek, Write};
use std::process::{Command, Stdio};
use std::time::Instant;
use std::{env, fs};

use fastrand::Rng;
use serde::Deserialize;
use serde_json::json;
use textmerge::anchor::reanchor;
use textmerge::spanshift_core::{ChangeSet, CharOffset, Edit, Fate, Policy, Span, SpanSet};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Maps spans through edits in groups of each given size, and prints the best time, its group size,
/// and the sum of the surviving starts. Building the set is not timed.
const CODEMIRROR: &str = "
const { ChangeSet, RangeSet, RangeValue } = require('@codemirror/state');
const { len, spans, edits, groups } = JSON.parse(require('fs').readFileSync(0));
const mark = Object.assign(new (class extends RangeValue {})(), { startSide: 1, endSide: -1 });
const first = RangeSet.of(spans.map(([from, to]) => mark.range(from, to)), true);
const runs = groups.map((size) => {
  let [set, length, sum] = [first, len, 0];
  const start = performance.now();
  for (let at = 0; at < edits.length; at += size) {
    const group = edits.slice(at, at + size);
    const specs = group.map(([from, to, n]) => ({ from, to, insert: 'x'.repeat(n) }));
    const changes = ChangeSet.of(specs, length);
    [set, length] = [set.map(changes), changes.newLength];
  }
  const seconds = (performance.now() - start) / 1000;
  for (const range = set.iter(); range.value; range.next()) sum += range.from;
  return [seconds, size, sum];
});
console.log(JSON.stringify(runs.sort((a, b) => a[0] - b[0])[0]));
";

/// Prints the seconds that a diff and `diff_xIndex` of each end of each span take.
const DIFF_MATCH_PATCH: &str = "
import json, sys, time
from diff_match_patch import diff_match_patch
cases = [json.loads(line) for line in sys.stdin.buffer]
dmp, start = diff_match_patch(), time.perf_counter()
for case in cases:
    diffs = dmp.diff_main(case['old'], case['new'])
    ends = [dmp.diff_xIndex(diffs, at) for span in case['spans'] for at in span['span']]
print(time.perf_counter() - start)
";

fn main() -> Result {
    if let Some(folder) = env::var_os("TEXTMERGE_BENCH_NODE") {
        let mut node = Command::new("node");
        node.args(["-e", CODEMIRROR]).current_dir(folder);
        batch(&mut node)?;
        live(&mut node)?;
    }
    if let Some((python, cases)) =
        env::var_os("TEXTMERGE_BENCH_PYTHON").zip(env::var_os("TEXTMERGE_BENCH_CASES"))
    {
        real_edits(
            Command::new(python).args(["-c", DIFF_MATCH_PATCH]),
            &fs::read_to_string(cases)?,
        )?;
    }
    growth()
}

/// The least of five timings of `work`, in seconds, and its result. `prepare` is not timed.
fn best<I, T>(prepare: impl Fn() -> I, work: impl Fn(&mut I) -> Result<T>) -> Result<(f64, I, T)> {
    let mut runs = Vec::new();
    for _ in 0..5 {
        let mut input = prepare();
        let start = Instant::now();
        let result = black_box(work(&mut input)?);
        runs.push((start.elapsed().as_secs_f64(), input, result));
    }
    Ok(runs.into_iter().min_by(|a, b| a.0.total_cmp(&b.0)).ok_or("no runs")?)
}

fn run_peer<T: for<'a> Deserialize<'a>>(peer: &mut Command, input: &str) -> Result<T> {
    let mut file = tempfile::tempfile()?;
    file.write_all(input.as_bytes())?;
    file.rewind()?;
    Ok(serde_json::from_slice(&peer.stdin(file).stderr(Stdio::inherit()).output()?.stdout)?)
}

fn report(work: &str, ours: f64, peer: &str, theirs: f64) {
    let [our_ms, their_ms] = [ours, theirs].map(|seconds| 1000.0 * seconds);
    println!("{work}: {our_ms:.2} ms; {peer}: {their_ms:.0} ms; {:.0}x", theirs / ours);
}

/// Spans in random order, each longer than any edit so that none is deleted.
fn random_spans(rng: &mut Rng, count: usize, len: usize) -> Vec<Span> {
    let span = |start: usize| Span::between(start, start + 8 + start * 7919 % 24);
    (0..count).map(|_| rng.usize(..len - 32)).map(span).collect()
}

/// Runs the peer, checks that it agrees with us to within its different handling of overlaps, and
/// returns its time and its best group size.
fn codemirror(
    node: &mut Command,
    len: usize,
    spans: &[Span],
    edits: &[Edit],
    groups: &[usize],
    our_sum: usize,
) -> Result<(f64, usize)> {
    let spans: Vec<_> = spans.iter().map(|span| [span.start(), span.end()]).collect();
    let edits: Vec<_> =
        edits.iter().map(|e| [e.replaced().start(), e.replaced().end(), e.new_len()]).collect();
    let input = json!({"len": len, "spans": spans, "edits": edits, "groups": groups});
    let (seconds, group, sum): (f64, usize, usize) = run_peer(node, &input.to_string())?;
    if sum.abs_diff(our_sum) > spans.len() / 10 {
        return Err(format!("the starts sum to {our_sum} here and {sum} in CodeMirror").into());
    }
    Ok((seconds, group))
}

fn batch(node: &mut Command) -> Result {
    let (mut rng, len) = (Rng::with_seed(1), 10_000_000);
    let spans = random_spans(&mut rng, 1_000_000, len);
    // From last to first, so that the peer can apply them in groups with the same offsets.
    let starts: Vec<_> = (0..10_000).rev().map(|index| 1000 * index + rng.usize(..950)).collect();
    let edits =
        starts.into_iter().map(|start| Edit::new(start, start + rng.usize(..4), rng.usize(..4)));
    let edits: Vec<_> = edits.collect::<std::result::Result<_, _>>()?;
    let map = |spans: &mut Vec<Span>| {
        Ok(ChangeSet::new(len, edits.iter().copied())?.map_spans(spans, Policy::default())?)
    };
    let (ours, mapped, fates) = best(|| spans.clone(), map)?;
    assert!(!fates.contains(&Fate::Deleted));
    let sum = mapped.iter().map(|span| span.start()).sum();
    let (theirs, group) =
        codemirror(node, len, &spans, &edits, &[1, 4, 10, 20, 40, 100, 400, 20], sum)?;
    report(
        "1,000,000 spans through 10,000 edits",
        ours,
        &format!("CodeMirror, {group} edits at a time"),
        theirs,
    );
    Ok(())
}

fn live(node: &mut Command) -> Result {
    let (mut rng, len) = (Rng::with_seed(2), 1_000_000);
    let (spans, mut set, mut edits) =
        (random_spans(&mut rng, 100_000, len), SpanSet::new(), Vec::new());
    for &span in &spans {
        set.insert(span, ())?;
    }
    for _ in 0..10_000 {
        let (start, deletes) = (rng.usize(..len - 10_000), rng.bool());
        edits.push(Edit::new(start, start + usize::from(deletes), usize::from(!deletes))?);
    }
    let apply =
        |set: &mut SpanSet<()>| Ok(edits.iter().try_for_each(|&edit| set.apply(edit).map(drop))?);
    let (ours, set, ()) = best(|| set.clone(), apply)?;
    let sum = set.iter().map(|entry| entry.span.start()).sum();
    let (theirs, _) = codemirror(node, len, &spans, &edits, &[1; 5], sum)?;
    report("10,000 single edits over 100,000 live spans", ours, "CodeMirror", theirs);
    Ok(())
}

#[derive(Deserialize)]
struct Case {
    old: String,
    new: String,
    spans: Vec<CaseSpan>,
}

#[derive(Deserialize)]
struct CaseSpan {
    span: [CharOffset; 2],
}

fn real_edits(python: &mut Command, file: &str) -> Result {
    let cases: Vec<Case> =
        file.lines().map(serde_json::from_str).collect::<std::result::Result<_, _>>()?;
    let place = |case: &Case| {
        let spans: Vec<_> =
            case.spans.iter().map(|at| Span::between(at.span[0], at.span[1])).collect();
        reanchor(&case.old, &case.new, &spans).map(|placed| drop(black_box(placed)))
    };
    let (ours, ..) = best(|| (), |()| Ok(cases.iter().try_for_each(place)?))?;
    report(
        &format!("re-anchoring {} edits", cases.len()),
        ours,
        "diff-match-patch",
        run_peer(python, file)?,
    );
    Ok(())
}

/// Text of `len` bytes with Zipf's word frequencies, and a copy in which 1% of words are changed
/// and 2% of paragraphs are moved or deleted. There is a span on every tenth word.
fn edited_text(len: usize) -> (String, String, Vec<Span<CharOffset>>) {
    let mut rng = Rng::with_seed(3);
    let words: Vec<String> =
        (0..50_000).map(|_| (0..rng.usize(2..10)).map(|_| rng.lowercase()).collect()).collect();
    let (mut old, mut new, mut spans) = (String::new(), Vec::new(), Vec::new());
    while old.len() < len {
        let mut paragraph = String::new();
        for index in 1..=72 {
            let word: &str = &words[(words.len() as f64).powf(rng.f64()) as usize - 1];
            if index % 10 == 0 {
                spans
                    .push(Span::between(CharOffset(old.len()), CharOffset(old.len() + word.len())));
            }
            let space = if index == 72 {
                ".\n\n"
            } else if index % 12 == 0 {
                ". "
            } else {
                " "
            };
            old.extend([word, space]);
            paragraph.extend([word, if rng.u8(..100) == 0 { "s" } else { "" }, space]);
        }
        match rng.u8(..100) {
            0 => {}
            1 => new.insert(rng.usize(..=new.len()), paragraph),
            _ => new.push(paragraph),
        }
    }
    (old, new.concat(), spans)
}

fn growth() -> Result {
    for megabytes in [1, 3, 10] {
        let (old, new, spans) = edited_text(megabytes * 1_000_000);
        let (seconds, ..) = best(|| (), |()| Ok(reanchor(&old, &new, &spans)?))?;
        let (ms, count) = (1000.0 * seconds, spans.len());
        println!(
            "re-anchoring {megabytes} MB, {count} spans: {ms:.0} ms, {:.1} ms a MB",
            ms / megabytes as f64
        );
    }
    Ok(())
}
