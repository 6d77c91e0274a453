//! `blame-diff` beside what a bot runs today: git's diff, and a blame for each file.

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use crate::bench::blame::{in_turn, with_bloom_filters};
use crate::bench::{Args, report};
use crate::tools::Tools;

pub(crate) fn run(tools: &Tools, _: &Args) -> Result<()> {
    const BASE: &str = "HEAD~10";
    let (tools, _graph) = with_bloom_filters(tools)?;
    let [ours] = in_turn(3, [tools.textmerge().args(["blame-diff", "--format=jsonl", BASE])])?;
    let mut our_lines = 0;
    for row in serde_json::Deserializer::from_slice(&ours.stdout).into_iter::<serde_json::Value>() {
        let hunks = row?["hunks"].as_array().cloned().unwrap_or_default();
        our_lines += hunks.iter().filter_map(|hunk| hunk["lines"].as_u64()).sum::<u64>();
    }

    let [diff] = in_turn(1, [tools.git().args(["diff", "-M", "-U0", BASE, "HEAD"])])?;
    let (mut cost, mut processes, mut git_lines) = (diff.cost, 1, 0);
    for file in String::from_utf8_lossy(&diff.stdout).split("\ndiff --git ") {
        let Some(path) = file.lines().find_map(|line| line.strip_prefix("--- a/")) else {
            continue;
        };
        let old_sides =
            file.lines().filter_map(|line| line.strip_prefix("@@ -")?.split(' ').next());
        let removed = old_sides.map(|side| side.split_once(',').unwrap_or((side, "1")));
        let ranges = removed.filter(|(_, count)| *count != "0");
        let ranges: Vec<_> = ranges.map(|(start, count)| format!("-L{start},+{count}")).collect();
        if !ranges.is_empty() {
            let mut blame = tools.git();
            blame.arg("blame").args(ranges).args([BASE, "--", path.trim_end()]);
            let [run] = in_turn(1, [&mut blame])?;
            git_lines += run.stdout.lines().count();
            (cost, processes) = ([cost, run.cost].into_iter().sum(), processes + 1);
        }
    }
    ensure!(our_lines == git_lines as u64, "we blame {our_lines} lines, and git {git_lines}");
    report(
        &format!("blame-diff of ten first parents, beside {processes} processes"),
        ours.cost,
        "git",
        cost,
    );
    Ok(())
}
