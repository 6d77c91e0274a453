//! Replays real merges: `merge-file` beside `git merge-file`, and `merge` beside `git merge-tree`.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};
use serde::Deserialize;

use super::{Args, Tally, difference, first_difference};
use crate::replay::{self, CommitMerge};
use crate::tools::{Tools, parallel_map, sample};

const DEFAULT_SAMPLE: usize = 200;
/// Hundreds of files can differ from one of the bases of a criss-cross.
const FILES_PER_MERGE: usize = 10;

/// Each style under the default algorithm, and each other algorithm under one style.
const SETTINGS: [&[&str]; 6] = [
    &[],
    &["--diff3"],
    &["--zdiff3"],
    &["--diff-algorithm=histogram"],
    &["--diff-algorithm=patience", "--diff3"],
    &["--diff-algorithm=minimal", "--zdiff3"],
];

fn merges(tools: &Tools, args: &Args) -> Result<Vec<CommitMerge>> {
    replay::merges(tools, args.sample.unwrap_or(DEFAULT_SAMPLE))
}

fn merge_file_args<'a>(flags: &[&'a str], blobs: &'a [String; 3]) -> Vec<&'a str> {
    let blobs = blobs.each_ref().map(String::as_str);
    [&["merge-file", "-p", "--object-id"], flags, &blobs].concat()
}

pub(super) fn merge_file(tools: &Tools, args: &Args) -> Result<Tally> {
    let merges = merges(tools, args)?;
    let files = merges.iter().flat_map(CommitMerge::three_way_files);
    let commands: Vec<_> =
        files.flat_map(|(blobs, _)| SETTINGS.map(|flags| merge_file_args(flags, blobs))).collect();
    let mut tally = Tally::default();
    tally.extend(parallel_map(&commands, |command| difference(tools, command))?);
    Ok(tally)
}

pub(super) fn merge(tools: &Tools, args: &Args) -> Result<Tally> {
    let mut merges = merges(tools, args)?;
    merges.retain(|merge| !merge.files.is_empty());
    let criss_cross = merges.iter().filter(|merge| merge.bases.len() > 1).count();
    println!("merge: {} merges, {criss_cross} of them with several bases", merges.len());
    // `git merge-tree` stores its result, which must not land in the repository.
    let scratch = tempfile::tempdir()?;
    let objects =
        tools.git_text(["rev-parse", "--path-format=absolute", "--git-path", "objects"])?;
    let git = || scratch_git(tools, scratch.path(), objects.trim_end());
    let mut tally = Tally::default();
    tally.extend(parallel_map(&merges, |merge| compare(tools, &git, merge))?.into_iter().flatten());
    Ok(tally)
}

fn scratch_git(tools: &Tools, scratch: &Path, objects: &str) -> Command {
    let mut git = tools.git();
    git.env("GIT_OBJECT_DIRECTORY", scratch).env("GIT_ALTERNATE_OBJECT_DIRECTORIES", objects);
    git
}

/// What `merge --format json` says about where the file is.
#[derive(Deserialize)]
struct Placed {
    path: String,
}

/// For each file of `merge`, how our text or cleanliness differs from git's.
fn compare(
    tools: &Tools,
    git: &impl Fn() -> Command,
    merge: &CommitMerge,
) -> Result<Vec<Option<String>>> {
    let sides = [&merge.ours, &merge.theirs];
    let flags = ["merge-tree", "--write-tree", "--name-only", "--no-messages", "-z"];
    let output = git().args(flags).args(sides).output()?;
    let output = String::from_utf8_lossy(&output.stdout);
    let (tree, conflicted) = output.split_once('\0').context("git merge-tree gave no tree")?;
    let conflicted: HashSet<&str> = conflicted.split('\0').collect();

    let run = |flags: &[&str], path: &str| {
        tools.textmerge().arg("merge").args(flags).args(sides).args(["--", path]).output()
    };
    let mut results = Vec::new();
    // Those that git leaves in conflict are the hardest, so none of them is passed over.
    let (hard, rest): (Vec<_>, _) =
        merge.files.iter().partition(|file| conflicted.contains(file.path.as_str()));
    for file in hard.into_iter().chain(sample(rest, FILES_PER_MERGE)) {
        // Only a file that some side lacks can have been renamed.
        let placed = match file.blobs {
            Some(_) => None,
            None => serde_json::from_slice(&run(&["--format=json"], &file.path)?.stdout).ok(),
        };
        let path = placed.map_or_else(|| file.path.clone(), |Placed { path }| path);
        results.push((format!("{tree}:{path}"), path, run(&[], &file.path)?));
    }
    let texts = replay::blobs(git(), results.iter().map(|(name, ..)| name.as_str()))?;
    let differences = results.iter().map(|(name, path, ours)| {
        let is_clean = !conflicted.contains(path.as_str());
        let text = texts.get(name.as_str()).map_or(&[][..], Vec::as_slice);
        let stderr = String::from_utf8_lossy(&ours.stderr);
        // Git keeps a file and a link of one name side by side, so neither is its text.
        let place =
            if stderr.contains("submodule") || !is_clean && stderr.contains("CONFLICT (type)") {
                None
            } else if ours.status.success() == is_clean {
                first_difference(&ours.stdout, text)
            } else {
                Some(format!("{} {stderr}", ours.status))
            };
        let state = if is_clean { "clean" } else { "in conflict" };
        place.map(|place| format!("{} {path}, {state} for git: {place}", merge.id))
    });
    Ok(differences.collect())
}
