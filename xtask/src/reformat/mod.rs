//! `cargo xtask reformat`: how well `--ignore-format` sees through a formatter's commit.
//!
//! The truth is taken from the names and numbers of the two versions, matched in order by git.

mod plant;

use std::collections::HashSet;
use std::fs;
use std::path::PathBuf;

use anyhow::{Context, Result};
use tempfile::TempDir;

use crate::tools::{self, Tools, parallel_map, stdout};

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    #[command(flatten)]
    tools: tools::Args,

    /// The commit that ran the formatter
    #[arg(default_value = "HEAD")]
    commit: String,

    /// List every miss
    #[arg(long)]
    verbose: bool,
}

#[derive(Default)]
struct Score {
    rewritten: usize,
    lost: Vec<String>,
    misplaced: Vec<String>,
    planted: usize,
    missed: Vec<String>,
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let tools = Tools::new(&args.tools)?;
    let (commit, parent) = (&args.commit, format!("{}^", args.commit));
    let paths =
        tools.git_text(["diff", "--name-only", "-z", "--diff-filter=M", &parent, commit])?;
    let paths: Vec<_> = paths.split_terminator('\0').collect();
    let scores = parallel_map(&paths, |path| {
        let text = |commit| tools.git_text(["show", &format!("{commit}:{path}")]);
        let file = File { tools: &tools, parent: &parent, path, folder: TempDir::new()? };
        file.score(&text(&parent)?, &text(commit)?)
    })?;

    let total = |count: fn(&Score) -> usize| scores.iter().map(count).sum::<usize>();
    let (rewritten, planted) = (total(|s| s.rewritten), total(|s| s.planted));
    let (lost, misplaced) = (total(|s| s.lost.len()), total(|s| s.misplaced.len()));
    for score in scores.iter().filter(|_| args.verbose) {
        score.lost.iter().for_each(|line| println!("lost {line}"));
        score.misplaced.iter().for_each(|line| println!("misplaced {line}"));
        score.missed.iter().for_each(|line| println!("missed {line}"));
    }
    println!(
        "{} files, {rewritten} rewritten lines: {:.2}% right, {lost} lost, {misplaced} misplaced",
        paths.len(),
        100.0 * (rewritten - lost - misplaced) as f64 / rewritten as f64,
    );
    println!("{} of {planted} planted edits credited", planted - total(|s| s.missed.len()));
    Ok(())
}

/// A commit and a line in it; `None` for a line that is new.
type Origin = Option<(String, usize)>;

struct File<'a> {
    tools: &'a Tools,
    parent: &'a str,
    path: &'a str,
    folder: TempDir,
}

impl File<'_> {
    fn score(&self, old: &str, new: &str) -> Result<Score> {
        let before = self.blame(old, &["--ignore-format"])?;
        let (plain, found) = (self.blame(new, &[])?, self.blame(new, &["--ignore-format"])?);
        let mut score = Score::default();
        let mut lines: Vec<_> = new.split_inclusive('\n').map(str::to_owned).collect();
        let describe = |at: usize, line: &str| format!("{}:{}: {}", self.path, at + 1, line.trim());

        let mut rewritten = Vec::new();
        for (at, parts) in self.truth(old, new)?.into_iter().enumerate() {
            let Some(parts) = parts.filter(|p| !p.is_empty() && plain[at].is_none()) else {
                continue;
            };
            rewritten.push(at);
            if found[at].is_none() {
                score.lost.push(describe(at, &lines[at]));
            } else if !parts.iter().any(|&part| before[part] == found[at]) {
                score.misplaced.push(describe(at, &lines[at]));
            }
        }
        score.rewritten = rewritten.len();

        let edits = plant::plant(&mut lines, &rewritten);
        let found = self.blame(&lines.concat(), &["--ignore-format"])?;
        score.planted = edits.len();
        for (at, kind) in edits.into_iter().filter(|&(at, _)| found[at].is_some()) {
            score.missed.push(format!("{kind} {}", describe(at, &lines[at])));
        }
        Ok(score)
    }

    /// The origin of each line of `text`, as a change on top of the parent.
    fn blame(&self, text: &str, flags: &[&str]) -> Result<Vec<Origin>> {
        let contents = self.write("contents", text)?;
        let mut blame = self.tools.textmerge();
        blame.args(["blame", "-p", "--contents"]).arg(contents).args(flags);
        let output = stdout(blame.args([self.parent, "--", self.path]))?;
        let header = |line: &str| {
            let mut words = line.split(' ');
            let commit = words.next().filter(|w| w.len() >= 40 && !w.starts_with('\t'))?;
            let origin = (commit.to_owned(), words.next()?.parse().ok()?);
            Some(commit.bytes().any(|digit| digit != b'0').then_some(origin))
        };
        Ok(String::from_utf8_lossy(&output).split('\n').filter_map(header).collect())
    }

    /// For each new line, the old lines that its words come from; `None` if one of them is new.
    fn truth(&self, old: &str, new: &str) -> Result<Vec<Option<HashSet<usize>>>> {
        let (old_words, new_words) = (words(old), words(new));
        let list = |name, words: &[(usize, &str)]| {
            self.write(name, &words.iter().flat_map(|word| [word.1, "\n"]).collect::<String>())
        };
        let mut diff = self.tools.git();
        diff.args(["diff", "--no-index", "--minimal", "-U0"]);
        let diff = diff.arg(list("old", &old_words)?).arg(list("new", &new_words)?).output()?;

        let (mut removed, mut added) = (HashSet::new(), HashSet::new());
        for line in String::from_utf8_lossy(&diff.stdout).lines().filter(|l| l.starts_with("@@")) {
            for (side, range) in [&mut removed, &mut added].into_iter().zip(line.split(' ').skip(1))
            {
                let (start, count) = range[1..].split_once(',').unwrap_or((&range[1..], "1"));
                let start: usize = start.parse()?;
                side.extend(start..start + count.parse::<usize>()?);
            }
        }
        let mut kept = (1..).zip(&old_words).filter(|(number, _)| !removed.contains(number));
        let mut truth = vec![Some(HashSet::new()); new.split_inclusive('\n').count()];
        for (number, &(line, _)) in (1..).zip(&new_words) {
            if added.contains(&number) {
                truth[line] = None;
            } else {
                let (_, &(old_line, _)) = kept.next().context("git's diff does not add up")?;
                truth[line].iter_mut().for_each(|parts| parts.extend([old_line]));
            }
        }
        Ok(truth)
    }

    fn write(&self, name: &str, text: &str) -> Result<PathBuf> {
        let path = self.folder.path().join(name);
        fs::write(&path, text)?;
        Ok(path)
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// Each name or number, with the index of its line.
fn words(text: &str) -> Vec<(usize, &str)> {
    let lines = text.split('\n').enumerate();
    let words =
        lines.flat_map(|(at, line)| line.split(|c| !is_word(c)).map(move |word| (at, word)));
    words.filter(|(_, word)| !word.is_empty()).collect()
}
