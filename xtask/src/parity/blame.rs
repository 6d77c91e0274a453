//! `blame` and `blame-tree` beside `git blame`.

use std::ffi::OsString;
use std::fs;

use anyhow::Result;
use bstr::{BString, ByteSlice};

use super::{Args, Tally, difference, first_difference};
use crate::origins::{self, Rows};
use crate::tools::{self, Tools};

/// Every text file, with and without `-w`: the bytes of `--line-porcelain`, and the rows of
/// `blame-tree`.
pub(super) fn plain(tools: &Tools, args: &Args) -> Result<Tally> {
    let files = files(tools, args)?;
    let mut tally = Tally::default();
    for flags in [&[][..], &["-w"]] {
        let mut tree = tools.textmerge();
        let rows =
            Rows::parse(&tools::stdout(tree.args(["blame-tree", "--format=jsonl"]).args(flags))?)?;
        let outcomes = tools::parallel_map(&files, |path| {
            let args = arguments(&[&["--line-porcelain"], flags].concat(), path);
            let gits = tools::stdout(tools.git().args(&args))?;
            let ours = tools.textmerge().args(&args).output()?.stdout;
            let in_rows = rows.difference(path, &origins::of_porcelain(&gits)?);
            Ok([
                first_difference(&ours, &gits).map(|place| format!("{args:?}: {place}")),
                in_rows.map(|place| format!("blame-tree {flags:?} {place}")),
            ])
        })?;
        tally.extend(outcomes.into_iter().flatten());
    }
    Ok(tally)
}

/// Every text file under the options that change the walk.
pub(super) fn with_options(tools: &Tools, args: &Args) -> Result<Tally> {
    // Every seventh commit, so that ignored ones meet merges, renames and each other.
    let folder = tempfile::tempdir()?;
    let list = folder.path().join("ignored");
    let commits = tools.git_text(["rev-list", "HEAD"])?;
    fs::write(&list, commits.lines().step_by(7).collect::<Vec<_>>().join("\n"))?;
    let ignore = format!("--ignore-revs-file={}", list.display());

    let files = files(tools, args)?;
    let mut tally = Tally::default();
    for flags in [
        &["--incremental"][..],
        &["--line-porcelain", "-M"],
        &["--line-porcelain", "-C"],
        &["--incremental", "-w", "-C", "-C"],
        &["--incremental", &ignore],
    ] {
        tally.extend(tools::parallel_map(&files, |path| {
            difference(tools, &arguments(flags, path))
        })?);
    }
    Ok(tally)
}

fn files(tools: &Tools, args: &Args) -> Result<Vec<BString>> {
    Ok(tools::sample(origins::text_files(tools)?, args.sample.unwrap_or(usize::MAX)))
}

fn arguments(flags: &[&str], path: &BString) -> Vec<OsString> {
    let words = [&["blame"], flags, &["HEAD", "--"]].concat().into_iter().map(OsString::from);
    words.chain([path.to_os_str_lossy().into_owned()]).collect()
}
