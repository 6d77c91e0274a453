//! One step back from a line: the edit that wrote it, and where the line was before.

use std::ops::Range;
use std::sync::Arc;

use blame_core::Change;
use blame_core::diff::{Lines, similar_lines};

use crate::git::{BlameHunk, BlameOptions, Error, ObjectId, PreparedBlame, Repository};
use crate::output::text::{printable, readable, shorten};

/// The most lines of each side that an excerpt has, and their length. A hover has room for these.
const MOST_LINES: u32 = 5;
const LONGEST_LINE: usize = 160;

/// A line of a file in some commit.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LinePlace {
    /// The commit.
    pub commit: ObjectId,
    /// The file's path in it.
    pub path: Arc<[u8]>,
    /// The line's index, from 0.
    pub line: u32,
}

/// The edit that wrote a line, from [`PreparedBlame::edit_of`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LineEdit {
    /// The line that it replaced, or else the place where it was put in. `None` if it began with
    /// its file.
    pub before: Option<LinePlace>,
    /// Whether it replaced lines, and did not only add some.
    pub is_rewrite: bool,
    /// A few lines of the diff around it, each after `-`, `+` or a space.
    pub excerpt: String,
}

impl Repository {
    /// Whether `commit` has parents that are hidden, as where a shallow clone ends.
    pub fn is_cut_at(&self, commit: ObjectId) -> bool {
        self.store().is_ok_and(|store| store.overrides.is_cut(commit))
            && (self.commit_reader().and_then(|mut reader| reader.read(commit)))
                .is_ok_and(|details| !details.parents.is_empty())
    }
}

impl PreparedBlame<'_> {
    /// The edit that wrote the first line of `hunk`, which is one of this file's. With
    /// [`ignore_refactoring`](crate::git::BlameOptions::ignore_refactoring), a line that was edited
    /// as it moved leads to the file that it came from.
    ///
    /// If a commit made `a`, `limit = 1` into `a`, `new`, `limit = 2`, then the third line leads to
    /// the parent's second, which it resembles.
    ///
    /// # Errors
    ///
    /// If a version of the file is missing or damaged.
    pub fn edit_of(&self, hunk: &BlameHunk) -> Result<LineEdit, Error> {
        let (line, new) = (hunk.orig_start.index(), self.text_at(hunk.commit, &hunk.orig_path)?);
        let (new, moved) = (Lines::new(&new), self.moved_from(hunk)?);
        let previous = moved.clone().map(|(file, _)| file).or(hunk.previous.clone());
        let old = previous.as_ref().map(|(commit, path)| self.text_at(*commit, path));
        let old = old.transpose()?.unwrap_or_default();
        let old = Lines::new(&old);
        let change = moved.map(|(_, change)| change).unwrap_or_else(|| {
            let changes = old.diff(&new, self.options.diff);
            let last = changes.into_iter().take_while(|it| it.new.start <= line).last();
            match last.unwrap_or(Change { old: 0..0, new: 0..0 }) {
                change if change.new.contains(&line) => change,
                // This diff keeps the line, though the blame's own did not.
                Change { old, new } => {
                    let kept = old.end + (line - new.end);
                    Change { old: kept..kept + 1, new: line..line + 1 }
                }
            }
        });
        let change = Change {
            old: change.old.start.min(old.len())..change.old.end.min(old.len()),
            new: change.new.start.min(new.len())..change.new.end.min(new.len()),
        };
        let pairs = similar_lines(&old, &new, std::slice::from_ref(&change));
        let abreast = change.old.start + line.saturating_sub(change.new.start);
        let abreast = abreast.min(change.old.end.saturating_sub(1)).max(change.old.start);
        let old_line = pairs.iter().find(|pair| pair.new == line).map_or(abreast, |pair| pair.old);

        let (removed, added) = (around(old_line, &change.old), around(line, &change.new));
        let above = added.start.saturating_sub(u32::from(added.start == change.new.start));
        let below = new.len().min(added.end + u32::from(added.end == change.new.end));
        let mut excerpt = String::new();
        for (sign, text, lines) in [
            (' ', &new, above..added.start),
            ('-', &old, removed),
            ('+', &new, added.clone()),
            (' ', &new, added.end..below),
        ] {
            for line in lines {
                let line = printable(readable(text.line(line)).trim_end());
                excerpt += &format!("{sign}{}\n", shorten(&line, LONGEST_LINE));
            }
        }
        let line = old_line.min(old.len().saturating_sub(1));
        let before = previous.map(|(commit, path)| LinePlace { commit, path, line });
        Ok(LineEdit { before, is_rewrite: !change.old.is_empty(), excerpt })
    }

    /// The file from which the commit of `hunk` took its first line, and the two passages.
    fn moved_from(&self, hunk: &BlameHunk) -> Result<Option<(Version, Change)>, Error> {
        if hunk.commit.is_null() || !self.options.ignores_refactoring() {
            return Ok(None);
        }
        // Only this one commit is wanted of the line's history.
        let parents = self.repository.parents_of(hunk.commit)?.into_iter();
        let options = parents.fold(self.options.clone(), BlameOptions::exclude);
        let file = self.repository.prepare_blame(hunk.commit, &hunk.orig_path, &options)?;
        let line = hunk.orig_start.index();
        let latest = file.history(std::iter::once(line..line + 1))?.into_iter().next();
        Ok(latest.filter(|it| it.commit == hunk.commit && it.from.is_some()).and_then(|it| {
            it.previous.zip(it.changes.into_iter().find(|change| change.new.contains(&line)))
        }))
    }
}

type Version = (ObjectId, Arc<[u8]>);

/// At most [`MOST_LINES`] of `lines`, with `line` in the middle if it can be.
fn around(line: u32, lines: &Range<u32>) -> Range<u32> {
    let start = line.saturating_sub(MOST_LINES / 2).min(lines.end.saturating_sub(MOST_LINES));
    let start = start.max(lines.start);
    start..lines.end.min(start + MOST_LINES)
}
