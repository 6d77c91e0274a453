//! The merge-base queries that parity and the benchmark put to a repository.

use std::fs::File;
use std::io::{Seek, Write};

use anyhow::Result;

use crate::tools::Tools;

/// The parents of each merge in the history of `HEAD`, as a line of object names.
pub(crate) fn merges(tools: &Tools) -> Result<Vec<String>> {
    let listing = tools.git_text(["rev-list", "--merges", "--parents", "HEAD"])?;
    Ok(listing.lines().filter_map(|line| Some(line.split_once(' ')?.1.to_owned())).collect())
}

/// `count` lines of `width` commits each, from all references, the same ones on every run.
pub(crate) fn random(tools: &Tools, count: usize, width: usize) -> Result<Vec<String>> {
    let listing = tools.git_text(["rev-list", "--all"])?;
    let commits: Vec<_> = listing.lines().collect();
    let mut rng = fastrand::Rng::with_seed(1);
    let mut query =
        || (0..width).map(|_| rng.choice(&commits).copied()).collect::<Option<Vec<_>>>();
    Ok((0..count).filter_map(|_| Some(query()?.join(" "))).collect())
}

/// `queries` as a standard input.
pub(crate) fn input(queries: &[String]) -> Result<File> {
    let mut file = tempfile::tempfile()?;
    file.write_all(queries.join("\n").as_bytes())?;
    file.rewind()?;
    Ok(file)
}

/// Git's answer to one query, as `--stdin` would write it.
pub(crate) fn as_line(stdout: &[u8]) -> String {
    String::from_utf8_lossy(stdout).trim_end().replace('\n', " ")
}

pub(crate) fn has_commit_graph(tools: &Tools) -> Result<bool> {
    let info = tools.git_text(["rev-parse", "--git-path", "objects/info"])?;
    let info = tools.repo.join(info.trim_end());
    Ok(info.join("commit-graph").exists() || info.join("commit-graphs").exists())
}
