//! The options that decide a blame's answers, in groups. A command takes those that it has use for.

use std::ffi::OsString;
use std::path::PathBuf;

use blame_core::diff::Algorithm;
use clap::builder::{OsStringValueParser, TypedValueParser};
use clap::{ArgAction, ValueHint};

use crate::cli::failure::Failure;
use crate::cli::flags::switch;
use crate::cli::messages;
use crate::git::{BlameOptions, BlamePlan, Error, Repository, parse_date, unknown_zone};

// The grammar undoes any option whose `--no-` form follows. Only a `--no-` form that also overrides
// a setting or a default is declared here.

const COMPARING: &str = "What counts as a change";
pub(crate) const WALKING: &str = "Which history";
pub(crate) const TRACING: &str = "Where lines come from";

#[derive(Debug, clap::Args)]
#[command(next_help_heading = COMPARING)]
pub(crate) struct Comparing {
    /// Ignore white space when comparing lines
    #[arg(short = 'w')]
    ignore_whitespace: bool,

    /// See through changes of layout alone: wrapping, trailing commas, quote style
    #[arg(long)]
    ignore_format: bool,

    #[arg(long, hide = true)]
    no_ignore_format: bool,

    /// See through layout, moves, renames, reverts and squashed copies [default in reports]
    #[arg(long)]
    ignore_refactoring: bool,

    #[arg(long, hide = true)]
    no_ignore_refactoring: bool,

    /// myers, minimal, patience or histogram [default: diff.algorithm, or myers]
    #[arg(long, value_name = "NAME", overrides_with_all = ["minimal", "no_minimal"])]
    diff_algorithm: Option<Algorithm>,

    /// The same as --diff-algorithm=minimal
    #[arg(long)]
    minimal: bool,

    #[arg(long, hide = true)]
    no_minimal: bool,

    /// Let indentation place a change that could stand in several places [default]
    #[arg(long)]
    indent_heuristic: bool,

    #[arg(long, hide = true)]
    no_indent_heuristic: bool,
}

impl Comparing {
    pub(crate) fn apply(&self, mut options: BlameOptions) -> BlameOptions {
        let algorithm = match switch(self.minimal, self.no_minimal) {
            Some(true) => Some(Algorithm::Minimal),
            Some(false) => Some(Algorithm::Myers),
            None => self.diff_algorithm,
        };
        if let Some(algorithm) = algorithm {
            options = options.algorithm(algorithm);
        }
        if let Some(yes) = switch(self.indent_heuristic, self.no_indent_heuristic) {
            options = options.indent_heuristic(yes);
        }
        if let Some(yes) = switch(self.ignore_format, self.no_ignore_format) {
            options = options.ignore_format(yes);
        }
        if let Some(yes) = switch(self.ignore_refactoring, self.no_ignore_refactoring) {
            options = options.ignore_refactoring(yes);
        }
        options.ignore_whitespace(self.ignore_whitespace)
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = WALKING)]
pub(crate) struct Walking {
    /// Stop at commits older than DATE, such as 2024-05-01 or 3.weeks
    #[arg(long, visible_alias = "after", value_name = "DATE")]
    since: Option<String>,

    /// The same in seconds since 1970, however few.
    #[arg(long, hide = true, overrides_with = "since")]
    max_age: Option<String>,

    /// Follow only the first parent of a merge
    #[arg(long)]
    first_parent: bool,

    /// Follow the file through renames [default]
    #[arg(long)]
    follow: bool,

    #[arg(long, hide = true)]
    no_follow: bool,

    /// Take commits' parents from FILE, which has a commit and its parents on each line
    #[arg(short = 'S', value_name = "FILE", value_hint = ValueHint::FilePath)]
    ancestry: Option<PathBuf>,

    /// Read each version as what the file's textconv program prints [default]
    #[arg(long)]
    textconv: bool,

    #[arg(long, hide = true)]
    no_textconv: bool,
}

impl Walking {
    pub(crate) fn apply(
        &self,
        mut options: BlameOptions,
        repository: &Repository,
    ) -> Result<BlameOptions, Failure> {
        if let Some(date) = &self.since {
            if let Some(zone) = unknown_zone(date) {
                messages::warn(format_args!(
                    "unknown zone '{zone}' in --since, so the time is local; write one like +0530"
                ));
            }
            options = options.since(parse_date(date));
        }
        if let Some(age) = &self.max_age {
            options = options.since(age.parse().map_err(|_| {
                Failure::fatal(format_args!("'{age}': not a number of seconds since epoch"))
            })?);
        }
        if let Some(file) = &self.ancestry {
            options = options.grafts_file(repository, file)?;
        }
        Ok(options
            .first_parent(self.first_parent)
            .follow_renames(self.follow || !self.no_follow)
            .textconv(self.textconv || !self.no_textconv))
    }
}

#[derive(Debug, clap::Args)]
#[command(next_help_heading = TRACING)]
struct Tracing {
    /// Give the lines that REV changed to similar older lines
    #[arg(long, value_name = "REV")]
    ignore_rev: Vec<OsString>,

    /// Ignore the commits that FILE lists; an empty name forgets the earlier files
    #[arg(long, value_name = "FILE", value_hint = ValueHint::FilePath)]
    #[arg(value_parser = OsStringValueParser::new().map(PathBuf::from))]
    ignore_revs_file: Vec<PathBuf>,

    /// Do not read the files of blame.ignoreRevsFile
    #[arg(long)]
    no_ignore_revs_file: bool,

    /// Follow lines that moved within the file, in runs of 20 letters and digits, or 30 with -M30
    #[arg(short = 'M', value_name = "SCORE", num_args = 0..=1, action = ArgAction::Append)]
    moves: Vec<String>,

    /// Follow lines from files that the same commit changed, in runs of 40, or 30 with -C30. Twice:
    /// also from any file, in the commit that made this one. Three times: in any commit
    #[arg(short = 'C', value_name = "SCORE", num_args = 0..=1, action = ArgAction::Append)]
    copies: Vec<String>,

    /// The same as -C -C
    #[arg(long)]
    find_copies_harder: bool,

    /// Do not mark commits without parents as boundaries
    #[arg(long)]
    root: bool,

    #[arg(long, hide = true)]
    no_root: bool,
}

impl Tracing {
    /// The repository's settings, with these options on top.
    fn resolve(&self, repository: &Repository) -> Result<BlameOptions, Failure> {
        let settings = match self.no_ignore_revs_file {
            true => BlameOptions::from_config(repository.config())?,
            false => repository.blame_options()?,
        };
        let mut options = settings.ignore_revs_files(repository, &self.ignore_revs_file)?;
        for name in &self.ignore_rev {
            let commit = repository.resolve_commit(name.as_encoded_bytes()).map_err(|_| {
                Failure::fatal(format_args!("cannot find revision {} to ignore", name.display()))
            })?;
            options = options.ignore_revision(commit);
        }
        if let Some(yes) = switch(self.root, self.no_root) {
            options = options.show_root(yes);
        }
        if !self.moves.is_empty() {
            options = options.moves(score(&self.moves).unwrap_or(BlameOptions::MOVE_SCORE));
        }
        let level = self.copies.len().max(if self.find_copies_harder { 2 } else { 0 });
        Ok(options.copy_level(level, score(&self.copies).unwrap_or(BlameOptions::COPY_SCORE)))
    }
}

/// The last score given. As in git, 0 and whatever is not a number mean the default.
fn score(values: &[String]) -> Option<u32> {
    values.iter().rfind(|value| !value.is_empty())?.parse().ok().filter(|&score| score > 0)
}

// All the groups.
#[derive(Debug, clap::Args)]
pub(crate) struct Options {
    #[command(flatten)]
    pub(crate) comparing: Comparing,

    #[command(flatten)]
    tracing: Tracing,

    #[command(flatten)]
    walking: Walking,
}

impl Options {
    pub(crate) fn resolve(&self, repository: &Repository) -> Result<BlameOptions, Failure> {
        self.walking.apply(self.comparing.apply(self.tracing.resolve(repository)?), repository)
    }
}

#[derive(Debug, Default, clap::Args)]
pub(crate) struct Direction {
    /// Walk forward through START..END, and show the last commit that has each line
    #[arg(long, help_heading = WALKING)]
    pub(crate) reverse: bool,
}

impl Direction {
    /// Where a blame of `revisions`, which may hold ranges, starts and stops.
    pub(crate) fn plan<'r>(
        &self,
        repository: &'r Repository,
        revisions: &[OsString],
        options: BlameOptions,
    ) -> Result<BlamePlan<'r>, Failure> {
        let plan = match self.reverse {
            true => repository.plan_reverse_blame(&bytes(revisions), options),
            false => repository.plan_blame(&bytes(revisions), options),
        };
        plan.map_err(|error| match error {
            Error::NotACommit { revision } => {
                Failure::fatal(format_args!("Non commit {revision}?"))
            }
            error => error.into(),
        })
    }
}

pub(crate) fn bytes(words: &[OsString]) -> Vec<&[u8]> {
    words.iter().map(|word| word.as_encoded_bytes()).collect()
}
