//! Word authorship: its accuracy and speed beside WikiWho, and its cost beside blame by lines.

mod cases;

use std::io::{Seek, Write};
use std::process::{Command, Stdio};
use std::{env, iter};

use anyhow::{Result, ensure};
use bstr::ByteSlice;
use serde::Deserialize;

use self::cases::{Case, Kind};
use super::files::{Picks, blame};
use super::{GRAPHS, in_turn, with_bloom_filters};
use crate::bench::{Args, report};
use crate::tools::{self, Tools};

/// The seconds that a history took, and where each run of its last text starts, with its origin.
#[derive(Deserialize)]
struct Answer(f64, Vec<(usize, usize)>);

/// Both programs are timed inside their own process, with the texts in memory. `WIKIWHO_PYTHON`
/// names a Python that has `pip install wikiwho`.
pub(crate) fn beside_wikiwho(tools: &Tools, args: &Args) -> Result<()> {
    let ours =
        tools::build_release(&["--package=blame-core", "--example=timed_words", "--all-features"])?;
    let mut real = cases::real(tools)?;
    real.truncate(args.sample.unwrap_or(usize::MAX));
    let mut pages: Vec<_> = real.iter().filter_map(|case| case.texts.last().cloned()).collect();
    pages.sort_by_key(|page| std::cmp::Reverse(page.len()));
    let generated = [Kind::Edits, Kind::Rewrapped, Kind::Moved, Kind::Reverted].map(|kind| {
        let cases =
            pages.iter().zip(0..).filter_map(|(page, seed)| cases::generated(page, kind, seed));
        (format!("{kind:?}").to_lowercase(), cases.take(12).collect::<Vec<_>>())
    });
    for (name, cases) in generated.into_iter().chain([("real".into(), real)]) {
        if cases.is_empty() {
            println!("words, {name}: the repository has no such pages");
            continue;
        }
        println!("words, {name}, {} histories", cases.len());
        let own = score("textmerge", &mut Command::new(&ours), &cases)?;
        if let Some(python) = env::var_os("WIKIWHO_PYTHON") {
            let script = tools::workspace().join("xtask/src/bench/blame/words/wikiwho_peer.py");
            let peers = score("WikiWho", Command::new(python).arg(script), &cases)?;
            println!("  {:<10} {:.0}x", "ratio", peers / own);
        }
    }
    Ok(())
}

/// Prints how many words `program` gets right, and returns the seconds that it took.
fn score(name: &str, program: &mut Command, cases: &[Case]) -> Result<f64> {
    let mut input = tempfile::tempfile()?;
    input.write_all(&serde_json::to_vec(
        &cases.iter().map(|case| &case.texts).collect::<Vec<_>>(),
    )?)?;
    input.rewind()?;
    let answers: Vec<Answer> =
        serde_json::from_slice(&tools::stdout(program.stdin(Stdio::from(input)))?)?;
    ensure!(answers.len() == cases.len(), "{name} left out a history");
    let (mut right, mut all) = (0, 0);
    for (case, Answer(_, runs)) in iter::zip(cases, &answers) {
        for (at, allowed) in &case.words {
            let run = runs[..runs.partition_point(|run| run.0 <= *at)].last();
            right += usize::from(run.is_some_and(|run| allowed.contains(&run.1)));
            all += 1;
        }
    }
    let seconds = answers.iter().map(|answer| answer.0).sum();
    println!(
        "  {name:<10} {:.2}% of {all} words, {:.1} ms",
        100.0 * right as f64 / all as f64,
        1e3 * seconds
    );
    Ok(seconds)
}

/// `blame --words --json` beside `blame --json`, neither with an index.
pub(crate) fn beside_lines(tools: &Tools, _: &Args) -> Result<()> {
    let (tools, _clone) = with_bloom_filters(tools)?;
    for file in &Picks::new(&tools)?.busiest {
        let [mut words, mut lines] = [&["--words", "--json"][..], &["--json"]].map(|flags| {
            let mut program = tools.textmerge();
            program.args(["-c", "textmerge.index=false"]);
            blame(program, GRAPHS[0].1, flags, file)
        });
        let [words, lines] = in_turn(3, [&mut words, &mut lines])?;
        report(&format!("blame --words, {}", file.as_bstr()), words.cost, "by lines", lines.cost);
    }
    Ok(())
}
