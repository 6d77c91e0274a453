//! `track`: lines taken from the commit that wrote them to `HEAD`, with git's blame as the truth.
//!
//! Blame follows a line commit by commit and `track` sees only the two ends, so they need not
//! always agree. The misses count as differences only if there are too many.

use std::collections::BTreeMap;
use std::io::{Seek, Write};

use anyhow::Result;
use bstr::{BString, ByteSlice};
use serde_json::{Value, json};

use super::{Args, Tally};
use crate::origins::{self, Origin};
use crate::tools::{self, Tools, parallel_map, sample};

const LEAST_PERCENT: f64 = 99.0;
/// A distinctive line has this many letters and digits, and is in its file only once, then and now.
const DISTINCTIVE: usize = 15;
/// The most commits that are tried for one file.
const COMMITS: usize = 6;

pub(super) fn check(tools: &Tools, args: &Args) -> Result<Tally> {
    let files = sample(origins::text_files(tools)?, args.sample.unwrap_or(150));
    let mut tally = Tally::default();
    tally.extend(parallel_map(&files, |path| check_file(tools, path))?.into_iter().flatten());
    let percent = 100.0 - 100.0 * tally.differences.len() as f64 / tally.compared.max(1) as f64;
    if percent >= LEAST_PERCENT {
        tally.differences.drain(..).for_each(|miss| println!("track: missed {miss}"));
    }
    println!("track: {percent:.2}% of distinctive lines arrived where blame has them");
    Ok(tally)
}

/// A file's lines, and whether each is distinctive. A file that is not UTF-8 has none.
fn distinctive(tools: &Tools, revision: &str, path: &BString) -> Result<Vec<bool>> {
    let blob =
        tools::stdout(tools.git().args(["cat-file", "blob", &format!("{revision}:{path}")]))?;
    let lines: Vec<_> = blob.to_str().unwrap_or_default().split('\n').map(str::trim).collect();
    let mut counts = BTreeMap::<_, usize>::new();
    lines.iter().for_each(|line| *counts.entry(line).or_default() += 1);
    let is_long = |line: &str| line.chars().filter(|c| c.is_alphanumeric()).count() >= DISTINCTIVE;
    Ok(lines.iter().map(|line| counts[line] == 1 && is_long(line)).collect())
}

fn check_file(tools: &Tools, path: &BString) -> Result<Vec<Option<String>>> {
    let now = distinctive(tools, "HEAD", path)?;
    let blame = tools::stdout(tools.git().args(["blame", "-p", "HEAD", "--"]).arg(path.to_str()?))?;
    let mut by_source = BTreeMap::<_, Vec<_>>::new();
    for (index, origin) in origins::of_porcelain(&blame)?.into_iter().enumerate() {
        let (commit, source, line): Origin = origin;
        if now.get(index) == Some(&true) {
            by_source.entry((commit, source)).or_default().push((line as usize, index + 1));
        }
    }
    let mut outcomes = Vec::new();
    for ((commit, source), mut lines) in sample(by_source.into_iter().collect(), COMMITS) {
        let then = distinctive(tools, &commit, &source)?;
        lines.retain(|&(line, _)| then.get(line - 1) == Some(&true));
        let mut rows = tempfile::tempfile()?;
        for (line, _) in &lines {
            writeln!(rows, "{}", json!({"path": source.to_str()?, "line": line}))?;
        }
        rows.rewind()?;
        let mut track = tools.textmerge();
        let output = tools::stdout(
            track.args(["track", "--from", &commit, "--to", "HEAD", "-"]).stdin(rows),
        )?;
        for (row, (line, expected)) in output.lines().zip(lines) {
            let row: Value = serde_json::from_slice(row)?;
            let arrived = row["path"] == path.to_str()?
                && row["line"] == expected
                && row["status"] != "deleted";
            outcomes.push(
                (!arrived)
                    .then(|| format!("{commit}:{source}:{line} is {path}:{expected}, not {row}")),
            );
        }
    }
    Ok(outcomes)
}
