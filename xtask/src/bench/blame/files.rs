//! The blame of one file: the most changed ones, young ones, and single lines.

use std::collections::HashMap;
use std::process::Command;

use anyhow::{Result, ensure};
use bstr::{BString, ByteSlice};

use super::{GRAPHS, in_turn, with_bloom_filters};
use crate::bench::{Args, report};
use crate::measure::Cost;
use crate::origins;
use crate::tools::{self, Tools};

pub(crate) fn beside_git(tools: &Tools, _: &Args) -> Result<()> {
    let (tools, _clone) = with_bloom_filters(tools)?;
    let Picks { busiest, youngest } = Picks::new(&tools)?;
    for (graph, setting) in GRAPHS {
        for (work, files, flags, times) in [
            ("the ten most-changed files", &busiest, &["-p"][..], 3),
            ("one line of each of those", &busiest, &["-p", "-L1,1"], 3),
            ("the ten youngest files", &youngest, &["-p"], 15),
        ] {
            let mut costs = Vec::new();
            for file in files {
                let [mut ours, mut git] = [tools.textmerge(), tools.git()]
                    .map(|program| blame(program, setting, flags, file));
                let [ours, gits] = in_turn(times, [&mut ours, &mut git])?;
                ensure!(ours.stdout == gits.stdout, "the blames of {file} differ");
                costs.push((ours.cost, gits.cost));
            }
            summarize(&format!("blame, {work}, {graph}"), "git", &costs);
        }
    }
    Ok(())
}

/// gix-blame's answers are not always git's, so this counts the lines on which it agrees.
pub(crate) fn beside_gix(tools: &Tools, _: &Args) -> Result<()> {
    let peer =
        tools::build_release(&["--package=xtask", "--bin=gix-blame", "--features=gix-blame"])?;
    let (tools, _clone) = with_bloom_filters(tools)?;
    let (mut costs, mut lines, mut agreed) = (Vec::new(), 0, 0);
    for file in &Picks::new(&tools)?.busiest {
        let mut ours = blame(tools.textmerge(), GRAPHS[0].1, &["-p"], file);
        let [ours, theirs] =
            in_turn(1, [&mut ours, tools.isolated(&peer).arg(file.to_os_str_lossy())])?;
        let origins = origins::of_porcelain(&ours.stdout)?;
        lines += origins.len();
        let pairs = origins.iter().zip(theirs.stdout.lines());
        agreed += pairs
            .filter(|((commit, _, line), own)| format!("{commit} {line}").as_bytes() == *own)
            .count();
        costs.push((ours.cost, theirs.cost));
    }
    summarize("blame, the ten most-changed files, Bloom commit-graph", "gix-blame", &costs);
    println!("  gix-blame agrees on {agreed} of {lines} lines");
    Ok(())
}

pub(super) fn blame(
    mut program: Command,
    setting: &str,
    flags: &[&str],
    file: &BString,
) -> Command {
    program
        .args(["-c", setting, "blame"])
        .args(flags)
        .args(["HEAD", "--"])
        .arg(file.to_os_str_lossy());
    program
}

pub(super) fn summarize(work: &str, peer: &str, costs: &[(Cost, Cost)]) {
    report(
        work,
        costs.iter().map(|cost| cost.0).sum(),
        peer,
        costs.iter().map(|cost| cost.1).sum(),
    );
    let ratios = costs.iter().map(|(ours, theirs)| theirs.wall.div_duration_f64(ours.wall));
    let mean = (ratios.clone().map(f64::ln).sum::<f64>() / costs.len() as f64).exp();
    let least = ratios.fold(f64::INFINITY, f64::min);
    println!("  {:<10} {mean:.2}x wall as a geometric mean, {least:.2}x at least", "by file");
}

pub(super) struct Picks {
    pub(super) busiest: Vec<BString>,
    pub(super) youngest: Vec<BString>,
}

impl Picks {
    pub(super) fn new(tools: &Tools) -> Result<Self> {
        Self::of(tools, 10)
    }

    pub(super) fn of(tools: &Tools, count: usize) -> Result<Self> {
        let mut log = tools.git();
        log.args(["log", "-z", "--no-merges", "--no-renames", "--format=", "--name-only", "HEAD"]);
        let log = tools::stdout(&mut log)?;
        // For each path, how many commits changed it and how far down the log the first of them is.
        let mut changes = HashMap::<&[u8], (usize, usize)>::new();
        for (depth, path) in log.split_str("\0").enumerate() {
            let seen = changes.entry(path).or_default();
            *seen = (seen.0 + 1, depth);
        }
        let mut files = origins::text_files(tools)?;
        let of = |file: &BString| changes.get(file.as_slice()).copied().unwrap_or((0, usize::MAX));
        files.sort_by_key(|file| of(file).1);
        let youngest = files.iter().take(count).cloned().collect();
        files.sort_by_key(|file| std::cmp::Reverse(of(file).0));
        files.truncate(count);
        Ok(Self { busiest: files, youngest })
    }
}
