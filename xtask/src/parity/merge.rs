//! Replays real merges: `merge-file` beside `git merge-file`, `merge` beside `git merge-tree`, and
//! `--words` beside what people committed.

use std::collections::HashSet;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};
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

/// Prints how much `--words` settles and how well. It fails below the documented floor of 15% and
/// 75%, given enough conflicts to tell.
pub(super) fn words(tools: &Tools, args: &Args) -> Result<Tally> {
    let merges = merges(tools, args)?;
    let files: Vec<_> = merges.iter().flat_map(CommitMerge::three_way_files).collect();
    let outcomes = parallel_map(&files, |(blobs, committed)| {
        let gits = tools.git().args(merge_file_args(&[], blobs)).output()?;
        if !matches!(gits.status.code(), Some(1..=127)) {
            return Ok(None);
        }
        let ours = tools.textmerge().args(merge_file_args(&["--words"], blobs)).output()?;
        Ok(Some(ours.status.success().then_some((committed.clone(), ours.stdout))))
    })?;
    let conflicted = outcomes.iter().flatten().count();
    let settled: Vec<_> = outcomes.into_iter().flatten().flatten().collect();
    let committed = replay::blobs(tools.git(), settled.iter().map(|(name, _)| name.as_str()))?;
    let is_equal = |(name, text): &&(String, Vec<u8>)| {
        committed.get(name.as_str()).is_some_and(|committed| visible(committed).eq(visible(text)))
    };
    let (settled, equal) = (settled.len(), settled.iter().filter(is_equal).count());
    let percent = |part: usize, whole: usize| 100.0 * part as f64 / whole.max(1) as f64;
    let (recall, precision) = (percent(settled, conflicted), percent(equal, settled));
    println!(
        "words: git leaves {conflicted} of {} files in conflict; {settled} settled \
         ({recall:.1}%), of which {equal} equal the commit apart from white space ({precision:.1}%)",
        files.len(),
    );
    ensure!(conflicted < 500 || recall >= 15.0 && precision >= 75.0, "--words is below its floor");
    Ok(Tally { compared: conflicted, ..Tally::default() })
}

fn visible(text: &[u8]) -> impl Iterator<Item = &u8> {
    text.iter().filter(|byte| !byte.is_ascii_whitespace())
}
