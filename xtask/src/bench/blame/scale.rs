//! How `blame-tree` grows with commits and with files, on generated histories.

use std::fmt::Write as _;
use std::io::{BufWriter, Write};
use std::process::Stdio;

use anyhow::{Context, Result, bail, ensure};
use tempfile::TempDir;

use super::tree::blame_tree;
use super::{GRAPHS, in_turn};
use crate::bench::{Args, report};
use crate::measure::Cost;
use crate::origins::{self, Rows};
use crate::tools::{self, Tools};

pub(super) const COMMITS: usize = 10_000;
const FILES: usize = 1_000;
const LINES: usize = 60;

/// `git fast-import` makes each blob a delta of the one before, whatever its file, which is the
/// worst case. A clone has deltas within each file.
const PACKS: [&str; 2] = ["as imported", "repacked"];

pub(crate) fn run(tools: &Tools, _: &Args) -> Result<()> {
    let base = costs(tools, COMMITS, FILES)?;
    for (work, commits, files) in [("commits", 10 * COMMITS, FILES), ("files", COMMITS, 10 * FILES)]
    {
        for ((pack, base), larger) in PACKS.into_iter().zip(base).zip(costs(tools, commits, files)?)
        {
            let size = format!("{COMMITS} commits and {FILES} files {pack}");
            report(
                &format!("blame-tree, {size}, and ten times the {work}"),
                base,
                "ten times",
                larger,
            );
        }
    }
    Ok(())
}

/// A new repository with the history of [`write_history`].
pub(super) fn generate(tools: &Tools, commits: usize, files: usize) -> Result<(Tools, TempDir)> {
    let folder = tempfile::tempdir()?;
    let mut tools = tools.clone();
    tools.repo = folder.path().to_owned();
    tools.git_text(["init", "--quiet", "--bare", "--initial-branch=main"])?;
    let mut import = tools.git().args(["fast-import", "--quiet"]).stdin(Stdio::piped()).spawn()?;
    write_history(BufWriter::new(import.stdin.take().context("no pipe")?), commits, files)?;
    ensure!(import.wait()?.success(), "git fast-import failed");
    Ok((tools, folder))
}

/// The cost with each of [`PACKS`].
fn costs(tools: &Tools, commits: usize, files: usize) -> Result<[Cost; 2]> {
    let (tools, _folder) = generate(tools, commits, files)?;
    let imported = cost(&tools, &path(files / 2))?;
    tools.git_text(["repack", "-adfq"])?;
    Ok([imported, cost(&tools, &path(files / 2))?])
}

/// Checks the answer for `file`.
fn cost(tools: &Tools, file: &str) -> Result<Cost> {
    let [run] = in_turn(3, [&mut blame_tree(tools, GRAPHS[1].1)])?;
    let gits = tools::stdout(tools.git().args(["blame", "-p", "HEAD", "--", file]))?;
    match Rows::parse(&run.stdout)?.difference(&file.into(), &origins::of_porcelain(&gits)?) {
        Some(difference) => bail!("the answers differ: {difference}"),
        None => Ok(run.cost),
    }
}

pub(super) fn path(file: usize) -> String {
    format!("part{}/module{}/file{file}.txt", file / 400, file / 20 % 20)
}

/// Each commit rewrites a line in each of two files. Every tenth merges the one before from a branch.
fn write_history(mut out: impl Write, commits: usize, files: usize) -> Result<()> {
    let mut rng = fastrand::Rng::with_seed(1);
    let mut writers = vec![[0; LINES]; files];
    let mut changed: Vec<usize> = (0..files).collect();
    for commit in 1..=commits {
        writeln!(out, "commit refs/heads/main\nmark :{commit}")?;
        writeln!(out, "committer C <c@example.com> {} +0000\ndata 0", 1_000_000_000 + commit)?;
        if commit % 10 == 0 {
            writeln!(out, "from :{}\nmerge :{}", commit - 2, commit - 1)?;
        } else if commit > 1 {
            changed.clear();
        }
        for _ in 0..2 {
            let file = rng.usize(..files);
            writers[file][rng.usize(..LINES)] = commit;
            changed.push(file);
        }
        for &file in &changed {
            let mut text = String::new();
            for (line, writer) in writers[file].iter().enumerate() {
                writeln!(text, "line {line} of file {file}, as commit {writer} wrote it")?;
            }
            writeln!(out, "M 100644 inline {}\ndata {}\n{text}", path(file), text.len())?;
        }
    }
    Ok(out.flush()?)
}
