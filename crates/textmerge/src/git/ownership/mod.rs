//! From the blame of a tree to an ownership report.

mod credit;
mod survival;

use std::collections::BTreeMap;
use std::io::Write;
use std::ops::ControlFlow;

use serde::Serialize;
pub use survival::SurvivalOptions;

use self::credit::Credits;
use crate::git::activity::Latest;
use crate::git::{Error, FileBlame, ObjectId, Repository, Signature, TreeBlame, TreeItem, date};
use crate::output::json;
use crate::output::text::{count, readable};
use crate::report::{BlameLinks, Ownership};

/// Counts the lines of a tree by person, after the mailmap, and by the year of the author's date.
///
/// ```no_run
/// use textmerge::git::{BlameOptions, Repository};
///
/// let repository = Repository::open(".")?;
/// let tree = repository.blame_tree(repository.resolve_commit("HEAD")?, &BlameOptions::default())?;
/// let counter = repository.ownership_counter()?.exclude_bots(true).activity(true);
/// counter.count(&tree, |_| {})?.write_csv(std::io::stdout())?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
#[must_use]
pub struct OwnershipCounter<'r> {
    credits: Credits<'r>,
    ownership: Ownership,
    activity: bool,
    active_since: Option<i64>,
    authors_in_rows: bool,
}

impl Repository {
    /// A counter that gives each line to the author of its commit.
    ///
    /// # Errors
    ///
    /// As for [`commit_reader`](Self::commit_reader).
    pub fn ownership_counter(&self) -> Result<OwnershipCounter<'_>, Error> {
        Ok(OwnershipCounter {
            credits: Credits::new(self)?,
            ownership: Ownership::new(),
            activity: false,
            active_since: None,
            authors_in_rows: false,
        })
    }
}

impl OwnershipCounter<'_> {
    /// Leaves out programs such as `dependabot[bot]`, by their names and addresses.
    pub fn exclude_bots(mut self, yes: bool) -> Self {
        self.credits.excludes_bots = yes;
        self
    }

    /// Leaves out whoever has `pattern` in their name, their address or `Name <address>`, as plain
    /// text or as a regular expression. The case of A to Z does not count. Call it again for more.
    ///
    /// # Errors
    ///
    /// If `pattern` is no regular expression.
    pub fn exclude_author(mut self, pattern: &str) -> Result<Self, Error> {
        self.credits.exclude(pattern).map(|()| self)
    }

    /// Divides a commit's lines in each file evenly between its author and those of its
    /// `Co-authored-by` trailers, as far as they are not left out. What does not divide goes to the
    /// first of them, one line each.
    pub fn co_authors(mut self, yes: bool) -> Self {
        self.credits.counts_co_authors = yes;
        self
    }

    /// Counts words in place of lines.
    pub fn words(mut self, yes: bool) -> Self {
        self.ownership.counts_words = yes;
        self
    }

    /// Finds out who is [active](Ownership::set_active): whoever is credited with a commit that was
    /// written and committed in the year before the tree's, or later. It need not have left any line.
    pub fn activity(self, activity: bool) -> Self {
        Self { activity, ..self }
    }

    /// As [`activity`](Self::activity), since this time in seconds from 1970.
    pub fn active_since(self, seconds: i64) -> Self {
        Self { active_since: Some(seconds), ..self }
    }

    /// Makes [`write_rows`](Self::write_rows) give each file its lines by person and year. It has no
    /// effect on words.
    pub fn authors_in_rows(self, authors_in_rows: bool) -> Self {
        Self { authors_in_rows, ..self }
    }

    /// Blames and counts every text file of `tree`. The [notes](Ownership::notes) say what was left
    /// out, and give the [caveats](Repository::report_caveats). `progress` sees every entry.
    ///
    /// # Errors
    ///
    /// As for [`TreeBlame::stream`] and [`TreeBlame::stream_words`].
    pub fn count(
        mut self,
        tree: &TreeBlame<'_>,
        progress: impl FnMut(&TreeItem),
    ) -> Result<Ownership, Error> {
        // Who is one person is known only once every file is blamed.
        let mut files = Vec::new();
        stream(tree, self.ownership.counts_words, progress, |item| {
            let (path, totals) = match item {
                TreeItem::Text(file) => (&file.path, line_totals(file)),
                TreeItem::Words(file) => {
                    (&file.path, totals(file.runs.iter().map(|run| (run.commit, run.words))))
                }
                _ => return Ok(()),
            };
            totals.iter().try_for_each(|&(commit, _)| self.credits.meet(commit))?;
            files.push((path.clone(), totals));
            Ok(())
        })?;
        let latest = self.identify(tree)?;
        if self.activity || self.active_since.is_some() {
            self.credits.find_active(&latest, &mut self.ownership);
        }
        for (path, totals) in files {
            self.add(&path, &totals);
        }
        self.ownership.blame = Some(self.links(tree));
        self.ownership.notes = self.notes(tree)?;
        Ok(self.ownership)
    }

    /// As [`count`](Self::count), but writes the rows of `blame-tree --json` as they come, or
    /// [with their authors](Self::authors_in_rows), at the end. It returns the notes.
    ///
    /// # Errors
    ///
    /// As for [`count`](Self::count), and if `out` fails.
    pub fn write_rows(
        mut self,
        tree: &TreeBlame<'_>,
        mut out: impl Write,
        progress: impl FnMut(&TreeItem),
    ) -> Result<Vec<String>, Error> {
        let failed = |error| Error::other("cannot write the rows", error);
        let mut held = Vec::new();
        stream(tree, self.ownership.counts_words, progress, |item| match item {
            TreeItem::Text(file) if self.authors_in_rows => {
                held.push(file.clone());
                file.hunks.iter().try_for_each(|hunk| self.credits.meet(hunk.commit))
            }
            TreeItem::Text(file) => json::write_line(&mut out, file).map_err(failed),
            TreeItem::Words(file) => json::write_line(&mut out, file).map_err(failed),
            _ => Ok(()),
        })?;
        if !held.is_empty() {
            self.identify(tree)?;
        }
        for file in &held {
            let row = Row { file, authors: self.row_authors(file) };
            json::write_line(&mut out, &row).map_err(failed)?;
        }
        self.notes(tree)
    }

    /// Settles who is one person. Every format reads the latest commits for that, so that all agree.
    fn identify(&mut self, tree: &TreeBlame<'_>) -> Result<Latest, Error> {
        let latest = self.credits.repository.latest_commits(&[tree.commit], self.active_since)?;
        latest.commits.iter().try_for_each(|&commit| self.credits.meet(commit))?;
        self.credits.identify(tree.commit)?;
        Ok(latest)
    }

    fn add(&mut self, path: &[u8], totals: &[(ObjectId, u32)]) {
        let mut shares = Vec::new();
        for (signer, year, lines) in self.credits.divide(totals) {
            let signer = &mut self.credits.signers[signer];
            // Only those who have lines enter the report, so this cannot be done any earlier.
            let enter = || self.ownership.author(&signer.name, &signer.email);
            shares.push((*signer.in_report.get_or_insert_with(enter), year, lines));
        }
        self.ownership.add_file(path, shares);
    }

    fn row_authors(&mut self, file: &FileBlame) -> Vec<RowAuthor> {
        let mut shares = BTreeMap::<_, u32>::new();
        for (signer, year, lines) in self.credits.divide(&line_totals(file)) {
            let signer = &self.credits.signers[signer];
            *shares.entry((&signer.name, &signer.email, year)).or_default() += lines;
        }
        let authors = shares.into_iter().map(|((name, email, year), lines)| RowAuthor {
            name: readable(name),
            email: readable(email),
            year,
            lines,
        });
        authors.collect()
    }

    fn links(&self, tree: &TreeBlame<'_>) -> BlameLinks {
        let words = if self.ownership.counts_words { " --words" } else { "" };
        let origins = if tree.options.ignores_refactoring() { " --ignore-refactoring" } else { "" };
        BlameLinks {
            command: format!("textmerge blame{words}{origins} {:.12} --", tree.commit),
            url: self.credits.repository.blame_url(tree.commit),
        }
    }

    fn notes(&self, tree: &TreeBlame<'_>) -> Result<Vec<String>, Error> {
        let mut notes = self.credits.notes(self.ownership.unit());
        notes.extend(self.credits.repository.report_caveats(tree.commit, &tree.options)?);
        if tree.left_out > 0 {
            notes.push(format!("left out {}", count(tree.left_out, "generated or vendored file")));
        }
        Ok(notes)
    }
}

/// Hands every entry of `tree` to `progress` and to `each`, until that fails.
fn stream(
    tree: &TreeBlame<'_>,
    by_words: bool,
    mut progress: impl FnMut(&TreeItem),
    mut each: impl FnMut(&TreeItem) -> Result<(), Error>,
) -> Result<(), Error> {
    let mut outcome = Ok(());
    let sink = |item| {
        progress(&item);
        outcome = each(&item);
        if outcome.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    };
    if by_words { tree.stream_words(sink) } else { tree.stream(sink) }?;
    outcome
}

fn line_totals(file: &FileBlame) -> Vec<(ObjectId, u32)> {
    totals(file.hunks.iter().map(|hunk| (hunk.commit, hunk.lines)))
}

/// Adds up the runs of each commit before they are divided. If it has three of one line each, and a
/// co-author, the author gets 2 and the co-author 1. Run by run, the co-author would get nothing.
fn totals(runs: impl Iterator<Item = (ObjectId, u32)>) -> Vec<(ObjectId, u32)> {
    let mut totals = BTreeMap::<_, u32>::new();
    runs.for_each(|(commit, count)| *totals.entry(commit).or_default() += count);
    totals.into_iter().collect()
}

/// The year in which `author` wrote, by their own clock.
fn year(author: &Signature) -> i32 {
    date::year(author.time, author.zone_number()).try_into().unwrap_or(i32::MAX)
}

#[derive(Serialize)]
struct Row<'f> {
    #[serde(flatten)]
    file: &'f FileBlame,
    authors: Vec<RowAuthor>,
}

#[derive(Serialize)]
struct RowAuthor {
    name: String,
    email: String,
    year: i32,
    lines: u32,
}
