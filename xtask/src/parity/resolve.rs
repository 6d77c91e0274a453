//! How many of the files that git leaves in conflict the rules settle, and how often that gives
//! what people committed.

use std::collections::BTreeMap;

use anyhow::{Result, ensure};

use super::{Args, Tally};
use crate::replay::{self, ConflictedFile};
use crate::tools::{Tools, parallel_map};

/// Only about one merge in seven has a conflict.
const DEFAULT_SAMPLE: usize = 2000;

/// Each option, with the least that it must settle and get equal, in percent.
const OPTIONS: [(&str, f64, f64); 3] =
    [("--words", 10.0, 75.0), ("--resolve", 20.0, 75.0), ("--resolve=all", 45.0, 75.0)];

/// Fewer files than this say too little to fail the check.
const MIN_FILES: usize = 500;

/// A file that an option has merged cleanly.
struct Settled {
    /// To the commit, apart from white space.
    is_equal: bool,
    rules: Vec<String>,
}

pub(super) fn check(tools: &Tools, args: &Args) -> Result<Tally> {
    let files = replay::conflicted_files(tools, args.sample.unwrap_or(DEFAULT_SAMPLE))?;
    let committed = replay::blobs(tools.git(), files.iter().map(|file| file.committed.as_str()))?;
    let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole.max(1) as f64;
    println!("resolve: git leaves {} files in conflict", files.len());
    println!("  {:<16} {:>14} {:>16}", "", "settled", "of those, equal");
    let mut is_enough = true;
    for (option, least_settled, least_equal) in OPTIONS {
        let settled = parallel_map(&files, |file| {
            settle(tools, file, option, committed.get(file.committed.as_str()))
        })?;
        let settled: Vec<&Settled> = settled.iter().flatten().collect();
        let row = |name: &str, settled: &[&Settled]| {
            let (count, equal) = (settled.len(), settled.iter().filter(|it| it.is_equal).count());
            let (recall, precision) = (percent(count, files.len()), percent(equal, count));
            println!("  {name:<16} {count:>6} {recall:>6.1}% {equal:>8} {precision:>6.1}%");
            recall >= least_settled && precision >= least_equal
        };
        is_enough &= row(option, &settled);
        let mut by_rule: BTreeMap<&str, Vec<&Settled>> = BTreeMap::new();
        for file in settled.into_iter().filter(|_| option == "--resolve=all") {
            file.rules.iter().for_each(|rule| by_rule.entry(rule).or_default().push(file));
        }
        by_rule.iter().for_each(|(rule, settled)| _ = row(&format!("  {rule}"), settled));
    }
    ensure!(is_enough || files.len() < MIN_FILES, "an option is below its floor");
    Ok(Tally { compared: files.len(), ..Tally::default() })
}

fn settle(
    tools: &Tools,
    file: &ConflictedFile,
    option: &str,
    committed: Option<&Vec<u8>>,
) -> Result<Option<Settled>> {
    let flags = ["merge-file", "-p", "--object-id", option, "--path", &file.path];
    let output = tools.textmerge().args(flags).args(&file.blobs).output()?;
    let report = String::from_utf8_lossy(&output.stderr);
    ensure!(matches!(output.status.code(), Some(0..=127)), "{}: {report}", file.committed);
    let mut rules: Vec<_> =
        report.lines().filter_map(|line| line.rsplit(' ').next()).map(str::to_owned).collect();
    rules.sort_unstable();
    rules.dedup();
    let is_equal = committed.is_some_and(|text| visible(text).eq(visible(&output.stdout)));
    Ok(output.status.success().then_some(Settled { is_equal, rules }))
}

fn visible(text: &[u8]) -> impl Iterator<Item = &u8> {
    text.iter().filter(|byte| !byte.is_ascii_whitespace())
}
