//! `merge-file --resolve` beside `--words`, on the files that git leaves in conflict.

use std::fs;

use anyhow::Result;

use super::{Args, report};
use crate::measure::{Cost, measure};
use crate::replay;
use crate::tools::Tools;

const DEFAULT_SAMPLE: usize = 2000;
const NAMES: [&str; 3] = ["ours", "base", "theirs"];

/// A process takes a few milliseconds, so only the best of several runs says much about one file.
const RUNS: usize = 3;

pub(super) fn run(tools: &Tools, args: &Args) -> Result<()> {
    let files = replay::conflicted_files(tools, args.sample.unwrap_or(DEFAULT_SAMPLE))?;
    let blobs =
        replay::blobs(tools.git(), files.iter().flat_map(|file| &file.blobs).map(String::as_str))?;
    let folder = tempfile::tempdir()?;
    let (mut by_rules, mut by_words, mut ratios) = (Vec::new(), Vec::new(), Vec::new());
    for file in &files {
        for (name, blob) in NAMES.iter().zip(&file.blobs) {
            fs::write(folder.path().join(name), &blobs[blob.as_str()])?;
        }
        let cost = |option: &str| -> Result<Cost> {
            let mut command = tools.textmerge();
            command.current_dir(folder.path());
            command.args(["merge-file", "-p", "-q", option, "--path", &file.path]).args(NAMES);
            let runs = (0..RUNS).map(|_| Ok(measure(&mut command)?.cost));
            let costs = runs.collect::<Result<Vec<Cost>>>()?;
            Ok(costs.into_iter().min_by_key(|cost| cost.wall).unwrap_or_default())
        };
        let (rules, words) = (cost("--resolve=all")?, cost("--words")?);
        ratios.push(rules.wall.div_duration_f64(words.wall));
        by_rules.push(rules);
        by_words.push(words);
    }
    let work = format!("merge-file --resolve=all, a process for each of {} files", files.len());
    report(&work, by_rules.into_iter().sum(), "--words", by_words.into_iter().sum());
    ratios.sort_by(f64::total_cmp);
    if let Some(worst) = ratios.last() {
        let [median, high] = [50, 99].map(|percent| ratios[ratios.len() * percent / 100]);
        println!(
            "  one file takes {median:.2}x the time at the median, {high:.2}x at the 99th percentile, {worst:.2}x at most"
        );
    }
    Ok(())
}
