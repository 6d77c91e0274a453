//! `history -L` beside `git log -L`: the commits that they share, and the time.

use std::collections::HashSet;

use anyhow::{Result, ensure};
use bstr::ByteSlice;

use crate::bench::Args;
use crate::bench::blame::files::{Picks, summarize};
use crate::bench::blame::{in_turn, with_bloom_filters};
use crate::tools::{self, Tools};

/// About the length of a function.
const LINES: usize = 20;

pub(crate) fn run(tools: &Tools, args: &Args) -> Result<()> {
    let (tools, _graph) = with_bloom_filters(tools)?;
    let (tools, _clone) = tools.shared_clone()?;
    tools::stdout(tools.textmerge().args(["index", "--quiet", "HEAD"]))?;
    let mut rng = fastrand::Rng::with_seed(1);
    let (mut plain, mut indexed, mut shared, mut all) = (Vec::new(), Vec::new(), 0, 0);
    for file in Picks::of(&tools, args.sample.unwrap_or(10))?.busiest {
        let file = file.to_str_lossy();
        let count = tools.git_text(["cat-file", "blob", &format!("HEAD:{file}")])?.lines().count();
        let start = 1 + rng.usize(..=count.saturating_sub(LINES));
        let range = format!("-L{start},{}", count.min(start + LINES - 1));
        let [mut without, mut with] = [false, true].map(|index| {
            let mut ours = tools.textmerge();
            ours.args(["-c", &format!("textmerge.index={index}"), "history", &range, "--", &file]);
            ours
        });
        let [without, with] = in_turn(3, [&mut without, &mut with])?;
        let log = ["log", "-s", "--format=%H", &format!("{range}:{file}")];
        let [gits] = in_turn(1, [tools.git().args(log)])?;
        ensure!(with.stdout == without.stdout, "the index changed the history of {file}");

        let [ours, theirs] = [&with.stdout, &gits.stdout].map(|list| {
            list.lines().filter_map(|line| line.fields().next()).collect::<HashSet<_>>()
        });
        shared += ours.intersection(&theirs).count();
        all += ours.union(&theirs).count();
        plain.push((without.cost, gits.cost));
        indexed.push((with.cost, gits.cost));
    }
    summarize(&format!("history of {LINES} lines of the most-changed files"), "git", &plain);
    summarize("the same with an index", "git", &indexed);
    println!("  both list {shared} of the {all} commits that either does");
    Ok(())
}
