//! The index beside its targets: what it costs, and what it saves.

mod files;
pub(crate) mod scale;
mod table;
pub(crate) mod waits;

use std::fs;
use std::process::Command;
use std::time::Instant;

use anyhow::{Context, Result, ensure};

use self::table::{Target, row};
use super::files::blame;
use super::tree::blame_tree;
use super::{GRAPHS, in_turn, with_bloom_filters};
use crate::bench::Args;
use crate::measure::{Cost, measure};
use crate::origins;
use crate::tools::{self, Tools};

const WITH: &str = "textmerge.index=true";
const WITHOUT: &str = "textmerge.index=false";

pub(crate) fn run(tools: &Tools, args: &Args) -> Result<()> {
    let counts = tools.git_text(["count-objects", "-v"])?;
    let packs = counts.lines().find_map(|line| line.strip_prefix("size-pack: ")?.parse().ok());
    let packs: f64 = packs.context("git gives no size of the packs")?;
    let (tools, _graph) = with_bloom_filters(tools)?;
    let (tools, _clone) = tools.shared_clone()?;
    let line = tools.git_text(["rev-list", "--first-parent", "--max-count=501", "HEAD"])?;
    let line: Vec<_> = line.lines().collect();
    let back = |commits: usize| line[commits.min(line.len() - 1)];

    println!("index");
    let [walked] = in_turn(1, [&mut blame_tree(&tools, WITHOUT)])?;
    let share = |cost: Cost| cost.wall.div_duration_f64(walked.cost.wall);
    let built = index(&tools, back(20))?;
    row(&format!("building it, {built}"), share(built), "blame-trees", Target::AtMost(6.0));
    let gibibytes = built.peak_bytes as f64 / f64::from(1 << 30);
    row("  its peak memory", gibibytes, "GiB", Target::AtMost(2.0));
    let more = index(&tools, "HEAD")?;
    let work = format!("20 more first parents, {:.1?}", more.wall);
    row(&work, share(more), "blame-trees", Target::AtMost(0.25));
    let files = fs::read_dir(tools.repo.join("textmerge"))?;
    let bytes = files.map(|file| Ok(file?.metadata()?.len())).sum::<Result<u64>>()? as f64;
    let work = format!("its size, {:.1} MiB", bytes / f64::from(1 << 20));
    row(&work, bytes / 1024.0 / packs, "of the packs", Target::AtMost(0.25));

    for (place, revision) in [("the tip", back(0)), ("500 back", back(500))] {
        let [indexed] = in_turn(3, [blame_tree(&tools, WITH).arg(revision)])?;
        let [walked] = in_turn(1, [blame_tree(&tools, WITHOUT).arg(revision)])?;
        ensure!(indexed.stdout == walked.stdout, "the index changed blame-tree {revision}");
        let work = format!("blame-tree at {place}, {:.1?}", indexed.cost.wall);
        let ratio = walked.cost.wall.div_duration_f64(indexed.cost.wall);
        row(&work, ratio, "times ours without", Target::AtLeast(5.0));
        if revision == back(0) {
            let ratio = gits_tree(&tools, args)? / indexed.cost.wall.as_secs_f64();
            row(
                "  the same; the target is for git/git",
                ratio,
                "times git",
                Target::AtLeast(300.0),
            );
        }
    }
    files::run(&tools, [back(0), back(500)], args.sample.unwrap_or(20))
}

fn index(tools: &Tools, revision: &str) -> Result<Cost> {
    let [run] = in_turn(1, [tools.textmerge().args(["index", "--quiet", revision])])?;
    Ok(run.cost)
}

/// The seconds that git takes for every text file on every core, scaled from a sample.
fn gits_tree(tools: &Tools, args: &Args) -> Result<f64> {
    let files = origins::text_files(tools)?;
    let picks = tools::sample(files.clone(), args.sample.map_or(300, |count| 10 * count).max(1));
    let git = |file: &_| -> Command { blame(tools.git(), GRAPHS[0].1, &["-p"], file) };
    let start = Instant::now();
    tools::parallel_map(&picks, |file| measure(&mut git(file)))?;
    Ok(start.elapsed().as_secs_f64() * files.len() as f64 / picks.len() as f64)
}
