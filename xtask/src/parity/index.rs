//! `blame` and `blame-tree` from an index, beside git, at random commits.

use std::ffi::OsString;

use anyhow::Result;
use bstr::ByteSlice;

use super::{Args, Tally, difference, first_difference};
use crate::tools::{self, Tools};

/// The index is built in layers, and lacks the last few commits.
const INDEXED: [usize; 4] = [600, 60, 15, 5];

pub(super) fn check(tools: &Tools, args: &Args) -> Result<Tally> {
    let (tools, _clone) = tools.shared_clone()?;
    let line = tools.git_text(["rev-list", "--first-parent", "HEAD"])?;
    let line: Vec<_> = line.lines().collect();
    for back in INDEXED {
        tools::stdout(tools.textmerge().args(["index", "-w", line[back.min(line.len() - 1)]]))?;
    }
    let commits = tools.git_text(["rev-list", "HEAD"])?;
    let commits: Vec<_> = commits.lines().collect();
    // Every seventh commit, so that ignored ones meet merges, renames and each other.
    let list = tools.repo.join("ignored");
    std::fs::write(&list, commits.iter().step_by(7).copied().collect::<Vec<_>>().join("\n"))?;
    let ignore = format!("--ignore-revs-file={}", list.display());
    let options: [&[&str]; 8] = [
        &["--line-porcelain"],
        &["--incremental"],
        &["-p", "-w"],
        &["-p", &ignore],
        &["-p", "-L1,+5"],
        &["-p", "--first-parent"],
        &["-p", "-M"],
        &["--incremental", "--diff-algorithm=histogram"],
    ];
    let count = args.sample.unwrap_or(400);
    let mut picks = tools::sample(commits.clone(), count.saturating_sub(options.len()));
    picks.extend(line.iter().take(options.len()));
    let picks: Vec<_> = (0..).zip(picks).collect();

    let mut tally = Tally::default();
    tally.extend(
        tools::parallel_map(&picks, |&(number, commit)| {
            // Half the time a file that was just changed, which is likely to have a long history.
            let mut git = tools.git();
            if (number / options.len()).is_multiple_of(2) {
                git.args(["diff-tree", "-m", "--root", "--no-commit-id", "--diff-filter=d"]);
            } else {
                git.arg("ls-tree");
            }
            let files = tools::stdout(git.args(["-r", "-z", "--name-only", commit]))?;
            let files: Vec<_> = files.split_str("\0").filter(|file| !file.is_empty()).collect();
            let Some(file) = fastrand::Rng::with_seed(number as u64).choice(files) else {
                return Ok(None);
            };
            let words = [&["blame"], options[number % options.len()], &[commit, "--"]].concat();
            let words =
                words.into_iter().map(OsString::from).chain([file.to_os_str_lossy().into()]);
            difference(&tools, &words.collect::<Vec<_>>()).map(Some)
        })?
        .into_iter()
        .flatten(),
    );
    for (_, commit) in picks.iter().rev().step_by(options.len()).take(2) {
        let [with, without] = ["textmerge.index=true", "textmerge.index=false"].map(|setting| {
            tools::stdout(tools.textmerge().args([
                "-c",
                setting,
                "blame-tree",
                "--format=jsonl",
                commit,
            ]))
        });
        let place = first_difference(&with?, &without?);
        tally.extend([place.map(|place| format!("blame-tree {commit}, beside a walk: {place}"))]);
    }
    Ok(tally)
}
