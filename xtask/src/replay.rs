//! The merges of a real history, as work for `parity` and `bench`.

use std::collections::HashMap;
use std::io::{BufRead, Read};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::merge_queries::input;
use crate::tools::{Tools, parallel_map, sample, stdout};

/// A commit with two parents.
#[derive(Debug)]
pub(crate) struct CommitMerge {
    pub(crate) id: String,
    pub(crate) ours: String,
    pub(crate) theirs: String,
    pub(crate) bases: Vec<String>,
    /// The files that differ from some base on both sides.
    pub(crate) files: Vec<FileMerge>,
}

/// One path of a [`CommitMerge`].
#[derive(Clone, Debug)]
pub(crate) struct FileMerge {
    pub(crate) path: String,
    /// The blobs of ours, the base and theirs, if all three are regular files and all differ.
    pub(crate) blobs: Option<[String; 3]>,
}

impl CommitMerge {
    /// The files that `merge-file` could have merged, with the name of what was committed.
    pub(crate) fn three_way_files(&self) -> impl Iterator<Item = (&[String; 3], String)> {
        let files = self.files.iter().filter(|_| self.bases.len() == 1);
        files.filter_map(|file| Some((file.blobs.as_ref()?, format!("{}:{}", self.id, file.path))))
    }
}

/// A fixed sample of `count` merges below `HEAD`, and as many criss-cross merges again, which are
/// too rare to leave to chance.
pub(crate) fn merges(tools: &Tools, count: usize) -> Result<Vec<CommitMerge>> {
    let list = ["rev-list", "--min-parents=2", "--max-parents=2", "--parents", "HEAD"];
    let list = tools.git_text(list)?;
    let commits: Vec<Vec<&str>> = list.lines().map(|line| line.split(' ').collect()).collect();
    // Our own bases only choose the work, and `parity --only merge-base` checks them.
    let queries = commits.iter().map(|ids| ids[1..].join(" "));
    let bases = batch(tools.textmerge().args(["merge-base", "--all", "--stdin"]), queries)?;
    let merges = commits.iter().zip(str::from_utf8(&bases)?.lines()).map(|(ids, bases)| {
        let [id, ours, theirs] = [0, 1, 2].map(|index| ids[index].to_owned());
        let bases = bases.split_whitespace().map(str::to_owned).collect();
        CommitMerge { id, ours, theirs, bases, files: Vec::new() }
    });
    let (criss_cross, plain) = merges.partition(|merge| merge.bases.len() > 1);
    let mut merges: Vec<_> =
        [plain, criss_cross].into_iter().flat_map(|m| sample(m, count)).collect();
    list_files(tools, &mut merges)?;
    Ok(merges)
}

/// A file that `git merge-file` leaves in conflict.
#[derive(Debug)]
pub(crate) struct ConflictedFile {
    pub(crate) path: String,
    /// Ours, the base and theirs.
    pub(crate) blobs: [String; 3],
    /// The name of what was committed.
    pub(crate) committed: String,
}

/// Those of a fixed sample of `count` merges.
pub(crate) fn conflicted_files(tools: &Tools, count: usize) -> Result<Vec<ConflictedFile>> {
    let merges = merges(tools, count)?;
    let files: Vec<_> = merges.iter().flat_map(CommitMerge::three_way_files).collect();
    let conflicted = parallel_map(&files, |(blobs, committed)| {
        let output = tools.git().args(["merge-file", "-p", "--object-id"]).args(*blobs).output()?;
        let (_, path) = committed.split_once(':').context("a committed file has no path")?;
        Ok(matches!(output.status.code(), Some(1..=127)).then(|| ConflictedFile {
            path: path.to_owned(),
            blobs: (*blobs).clone(),
            committed: committed.clone(),
        }))
    })?;
    Ok(conflicted.into_iter().flatten().collect())
}

/// Git's combined diff lists the files in which a commit differs from all its parents, so each
/// base is presented as the child of the two sides.
fn list_files(tools: &Tools, merges: &mut [CommitMerge]) -> Result<()> {
    // `--always` prints a header for each query, which tells whose files follow.
    let owners: Vec<usize> = merges
        .iter()
        .enumerate()
        .flat_map(|(i, merge)| merge.bases.iter().map(move |_| i))
        .collect();
    let queries = merges.iter().flat_map(|merge| {
        merge.bases.iter().map(|base| format!("{base} {} {}", merge.ours, merge.theirs))
    });
    let flags = ["diff-tree", "--stdin", "-c", "--raw", "-r", "--no-renames", "--always", "-z"];
    let output = batch(tools.git().args(flags), queries)?;
    let mut fields = output.split(|&byte| byte == 0).filter(|field| !field.is_empty());
    let (mut owners, mut owner) = (owners.into_iter(), 0);
    while let Some(field) = fields.next() {
        let Some(record) = str::from_utf8(field)?.strip_prefix("::") else {
            owner = owners.next().context("git diff-tree printed too many commits")?;
            continue;
        };
        let Ok(path) = str::from_utf8(fields.next().context("a record has no path")?) else {
            continue;
        };
        let words: Vec<&str> = record.split(' ').collect();
        let is_three_way = words[..3].iter().all(|m| m.starts_with("100"))
            && (words[3] != words[4] && words[3] != words[5] && words[4] != words[5]);
        let blobs = is_three_way.then(|| [3, 5, 4].map(|index| words[index].to_owned()));
        let files = &mut merges[owner].files;
        if files.iter().all(|file| file.path != path) {
            files.push(FileMerge { path: path.to_owned(), blobs });
        }
    }
    ensure!(owners.next().is_none(), "git diff-tree printed too few commits");
    Ok(())
}

/// The contents of those of `names` that name a blob. `git` is a bare git command.
pub(crate) fn blobs<'a>(
    mut git: Command,
    names: impl IntoIterator<Item = &'a str>,
) -> Result<HashMap<&'a str, Vec<u8>>> {
    let mut names: Vec<&str> = names.into_iter().filter(|name| !name.contains('\n')).collect();
    names.sort_unstable();
    names.dedup();
    let output = batch(git.args(["cat-file", "--batch", "--buffer"]), names.iter().copied())?;
    let mut output = &output[..];
    let mut blobs = HashMap::new();
    for name in names {
        let mut header = String::new();
        output.read_line(&mut header)?;
        let mut words = header.trim_end().rsplit(' ');
        if let Some(Ok(size)) = words.next().map(str::parse::<usize>) {
            let mut contents = vec![0; size + 1];
            output.read_exact(&mut contents)?;
            contents.pop();
            blobs.extend((words.next() == Some("blob")).then_some((name, contents)));
        }
    }
    Ok(blobs)
}

/// The output of a command that reads one query a line.
fn batch(command: &mut Command, queries: impl Iterator<Item: Into<String>>) -> Result<Vec<u8>> {
    // Git's batch commands want the last line ended too.
    let lines: Vec<String> = queries.map(Into::into).chain([String::new()]).collect();
    stdout(command.stdin(input(&lines)?))
}
