//! What `shift` and `track` share: their options, their output and their summary.

use std::path::PathBuf;
use std::process::ExitCode;

use spanshift_core::Unit;

use crate::anchor::Status;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::flags;
use crate::cli::messages::say;
use crate::formats::{Format, Passage, ShiftOptions, Shifted};
use crate::output::text::{count, one_line};

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
pub(crate) enum UnitName {
    Char,
    Byte,
    Utf16,
}

impl From<UnitName> for Unit {
    fn from(name: UnitName) -> Self {
        match name {
            UnitName::Char => Self::Char,
            UnitName::Byte => Self::Byte,
            UnitName::Utf16 => Self::Utf16,
        }
    }
}

#[derive(Debug, clap::Args)]
pub(crate) struct SpanArgs {
    /// What offsets and columns count [default: char; utf16 for doccano and ner-annotator]
    #[arg(long, value_name = "UNIT")]
    unit: Option<UnitName>,

    #[command(flatten)]
    pub(crate) output: flags::Output,

    /// Print each changed span before and after, in context, on standard error
    #[arg(long)]
    pub(crate) show: bool,

    /// If any span is deleted, ambiguous or left stale, write nothing and exit with 1
    #[arg(long)]
    pub(crate) strict: bool,

    /// Print no summary unless something was removed
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    pub(crate) threads: flags::Threads,
}

impl SpanArgs {
    pub(crate) fn options(&self, format: Option<Format>) -> ShiftOptions {
        let unit = self.unit.map(Unit::from);
        ShiftOptions::default().unit(unit).format(format).review(self.show || self.strict)
    }

    pub(crate) fn write(&self, Moved { shifted, side, .. }: &Moved) -> Result<(), Failure> {
        shifted.save(self.output.path(), side)?;
        match self.output.path() {
            Some(_) => Ok(()),
            None => self.output.write(|out| Ok(out.write_all(shifted.contents().as_bytes())?)),
        }
    }

    /// Prints the review of `files`, calls `write` unless `--strict` forbids it, and prints their
    /// notes and the `summary`.
    pub(crate) fn finish(
        &self,
        files: &[Moved],
        summary: &str,
        write: impl FnOnce() -> Result<(), Failure>,
    ) -> Outcome {
        files.iter().for_each(|file| file.review(self.show));
        if self.strict && !files.iter().all(|file| file.shifted.passes_strict()) {
            files.iter().for_each(Moved::say_notes);
            return Err(Failure::error(
                1,
                format!("{summary}; with --strict, nothing was written"),
            ));
        }
        write()?;
        files.iter().for_each(Moved::say_notes);
        if !self.quiet {
            let has = |status| files.iter().any(|file| file.shifted.count(status) > 0);
            let is_doubtful = has(Status::Ambiguous) || has(Status::Deleted);
            let hint = if is_doubtful && !self.show { " (--show lists them)" } else { "" };
            say(format_args!("{summary}{hint}"));
        }
        Ok(ExitCode::SUCCESS)
    }
}

/// An annotation file that was moved, with its path and that of its side file.
pub(crate) struct Moved<'a> {
    pub(crate) path: PathBuf,
    pub(crate) side: PathBuf,
    pub(crate) shifted: &'a Shifted,
}

impl Moved<'_> {
    /// Prints the spans that are in doubt, or `all` that changed.
    fn review(&self, all: bool) {
        for change in
            self.shifted.changes().iter().filter(|it| all || it.status >= Status::Ambiguous)
        {
            let (path, old, new) = (self.path.display(), marked(&change.old), marked(&change.new));
            say(format_args!("{path}:{}: {}\n  - {old}\n  + {new}", change.line, change.status));
        }
    }

    fn say_notes(&self) {
        let (path, shifted) = (self.path.display(), self.shifted);
        shifted.notes().iter().for_each(|note| say(format_args!("{path}: {note}")));
        if !shifted.removed().is_empty() {
            say(format_args!(
                "{path}: {} cannot mark a deleted span, so {} and {} went to {}, with their old text",
                shifted.format(),
                count(shifted.count(Status::Deleted), "deleted span"),
                count(shifted.removed_dependents(), "dependent annotation"),
                self.side.display(),
            ));
        }
    }
}

/// A line such as `3 spans: 2 kept, 1 edited`.
pub(crate) fn summary(spans: impl Fn(Status) -> usize) -> String {
    let total = count(Status::ALL.into_iter().map(&spans).sum::<usize>(), "span");
    let found = Status::ALL.into_iter().filter(|&status| spans(status) > 0);
    let counts: Vec<_> = found.map(|status| format!("{} {status}", spans(status))).collect();
    if counts.is_empty() { total } else { format!("{total}: {}", counts.join(", ")) }
}

/// A passage on one line, with its span in brackets.
fn marked(Passage { before, text, after, .. }: &Passage) -> String {
    one_line(&format!("{before}⟦{text}⟧{after}"))
}
