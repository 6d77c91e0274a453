//! What `--ignore-format` and `--ignore-rev` cost.

use std::fs;

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use super::files::{Picks, blame, summarize};
use super::{GRAPHS, in_turn, with_bloom_filters};
use crate::bench::{Args, report};
use crate::measure::Cost;
use crate::tools::Tools;

const LINES: usize = 100_000;

pub(crate) fn beside_plain(tools: &Tools, _: &Args) -> Result<()> {
    let (tools, _clone) = with_bloom_filters(tools)?;
    let mut costs = Vec::new();
    for file in &Picks::new(&tools)?.busiest {
        let [mut plain, mut ignoring] = [&["-p"][..], &["-p", "--ignore-format"]]
            .map(|flags| blame(tools.textmerge(), GRAPHS[0].1, flags, file));
        let [plain, ignoring] = in_turn(3, [&mut plain, &mut ignoring])?;
        costs.push((plain.cost, ignoring.cost));
    }
    summarize("blame of the ten most-changed files, and with --ignore-format", "ignoring", &costs);
    Ok(())
}

pub(crate) fn reindented(tools: &Tools, _: &Args) -> Result<()> {
    for flag in ["--ignore-format", "--ignore-rev=HEAD"] {
        let work = format!("blame {flag} of {} re-indented lines, and of {LINES}", LINES / 10);
        report(&work, cost(tools, flag, LINES / 10)?, "ten times", cost(tools, flag, LINES)?);
    }
    Ok(())
}

fn cost(tools: &Tools, flag: &str, lines: usize) -> Result<Cost> {
    let folder = tempfile::tempdir()?;
    let mut tools = tools.clone();
    tools.repo = folder.path().to_owned();
    tools.git_text(["init", "--quiet"])?;
    for indent in ["", "    "] {
        let line = |n: usize| format!("{indent}value_{n} = compute(item_{n}, {});\n", n % 97);
        fs::write(folder.path().join("f"), (0..lines).map(line).collect::<String>())?;
        tools.git_text(["add", "f"])?;
        tools.git_text([
            "-c",
            "user.name=C",
            "-c",
            "user.email=c@example.com",
            "commit",
            "-qmc",
        ])?;
    }
    let [run] = in_turn(3, [tools.textmerge().args(["blame", flag, "HEAD", "--", "f"])])?;
    ensure!(run.stdout.lines().all(|line| line.starts_with(b"^")), "a line lost its origin");
    Ok(run.cost)
}
