//! An annotation file after its spans have moved.

use std::collections::BTreeSet;
use std::ops::Range;

use super::format::Format;
use crate::anchor::Status;

/// How many characters of context a [`Passage`] has on each side.
const CONTEXT: usize = 30;

/// A rewritten annotation file, and what happened to its spans.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shifted {
    pub(crate) format: Format,
    pub(crate) contents: String,
    pub(crate) removed: String,
    pub(crate) dependents: usize,
    pub(crate) paths: BTreeSet<String>,
    /// The fields that seem to hold offsets and were not moved, until they become a warning.
    pub(crate) stale: BTreeSet<String>,
    counts: [usize; 5],
    changes: Vec<ChangedSpan>,
    notes: Vec<String>,
    warnings: Vec<String>,
}

/// A span that was not simply kept, for review.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChangedSpan {
    /// Its line in the annotation file, from 1.
    pub line: usize,
    /// What became of it.
    pub status: Status,
    /// It in the old text.
    pub old: Passage,
    /// It in the new text, or the place where it was.
    pub new: Passage,
}

/// A span's text with a little of what surrounds it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    /// What comes before it.
    pub before: String,
    /// Its text.
    pub text: String,
    /// What comes after it.
    pub after: String,
}

impl Passage {
    pub(crate) fn new(text: &str, bytes: Range<usize>) -> Self {
        let (before, after) = (&text[..bytes.start], &text[bytes.end..]);
        let start = before.char_indices().nth_back(CONTEXT - 1).map_or(0, |(at, _)| at);
        let after = after.chars().take(CONTEXT).collect();
        Self { before: before[start..].to_owned(), text: text[bytes].to_owned(), after }
    }
}

impl Shifted {
    pub(crate) fn new(format: Format) -> Self {
        Self {
            format,
            contents: String::new(),
            removed: String::new(),
            dependents: 0,
            paths: BTreeSet::new(),
            stale: BTreeSet::new(),
            counts: [0; 5],
            changes: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The format that the file was read in, and is written in.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The new file.
    pub fn contents(&self) -> &str {
        &self.contents
    }

    /// What [`contents`](Self::contents) no longer has, because its format cannot mark a span as
    /// deleted: those spans, and what depends on them. It is empty if nothing was removed.
    ///
    /// For brat these are the original lines. For the others it is JSON Lines.
    pub fn removed(&self) -> &str {
        &self.removed
    }

    /// How many relations and other records were removed because they depend on a deleted span.
    pub fn removed_dependents(&self) -> usize {
        self.dependents
    }

    /// The files of a repository that tracked spans were in or went to, in order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(String::as_str)
    }

    /// How many spans have `status`.
    pub fn count(&self, status: Status) -> usize {
        self.counts[status as usize]
    }

    /// The spans that were not simply kept, in order, if the options asked for a review.
    pub fn changes(&self) -> &[ChangedSpan] {
        &self.changes
    }

    /// What else the user should know, such as a field that could not be brought up to date.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The [`notes`](Self::notes) that tell of something left stale, which `--strict` refuses.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// Counts a span. With `review`, a changed one is also described.
    pub(crate) fn record(
        &mut self,
        status: Status,
        review: bool,
        describe: impl FnOnce() -> (usize, Passage, Passage),
    ) {
        self.counts[status as usize] += 1;
        if review && status != Status::Kept {
            let (line, old, new) = describe();
            self.changes.push(ChangedSpan { line, status, old, new });
        }
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Adds a note that is also a warning.
    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.note(&*warning);
            self.warnings.push(warning);
        }
    }

    /// Adds the result of the next part of the same file.
    pub(crate) fn append(&mut self, mut part: Self) {
        self.contents.push_str(&part.contents);
        self.removed.push_str(&part.removed);
        self.dependents += part.dependents;
        self.counts.iter_mut().zip(part.counts).for_each(|(count, more)| *count += more);
        self.stale.extend(part.stale);
        self.changes.append(&mut part.changes);
        self.warnings.append(&mut part.warnings);
        part.notes.into_iter().for_each(|note| self.note(note));
    }
}
