//! The options that decide how a blame is shown.

use std::io::{self, IsTerminal};

use textmerge::git::{BlameFormat, BlameStyle, Config};

use crate::failure::Failure;

// As in `super::options`, an option outranks its `--no-` form because it came later.
#[derive(Debug, clap::Args)]
#[command(next_help_heading = "Output")]
pub(super) struct Display {
    /// For programs: each commit's details once
    #[arg(short = 'p', long)]
    porcelain: bool,

    /// For programs: the details with every line
    #[arg(long)]
    line_porcelain: bool,

    /// For programs: hunks without their text, as they are found
    #[arg(long)]
    incremental: bool,

    /// Separate the fields by tabs, as git annotate does
    #[arg(short = 'c')]
    annotate: bool,

    /// Leave the names of boundary commits blank
    #[arg(short = 'b')]
    blank_boundary: bool,

    /// Show the original path even if it never differs
    #[arg(short = 'f', long)]
    show_name: bool,

    /// Show the original line number
    #[arg(short = 'n', long)]
    show_number: bool,

    /// Show the author's address instead of the name
    #[arg(short = 'e', long)]
    show_email: bool,

    #[arg(long, hide = true)]
    no_show_email: bool,

    /// Leave out the author and the date
    #[arg(short = 's')]
    suppress_author: bool,

    /// Show commits' full names
    #[arg(short = 'l')]
    long_names: bool,

    /// Show DIGITS digits of each commit's name
    #[arg(long, value_name = "DIGITS", require_equals = true)]
    abbrev: Option<Option<isize>>,

    #[arg(long, hide = true)]
    no_abbrev: bool,

    /// Show dates as they are stored
    #[arg(short = 't')]
    raw_time: bool,

    /// iso, iso-strict, rfc, short, default, human, relative, raw, unix or format:PATTERN; add
    /// -local for your own zone
    #[arg(long, value_name = "FORMAT")]
    date: Option<String>,

    /// The same as --date=relative
    #[arg(long, overrides_with = "date")]
    relative_date: bool,

    /// Convert names and summaries to ENCODING, or with none, not at all
    #[arg(long, value_name = "ENCODING")]
    encoding: Option<String>,

    /// Colour a line whose commit is that of the line before
    #[arg(long)]
    color_lines: bool,

    /// Colour lines by their age
    #[arg(long)]
    color_by_age: bool,

    /// Show each hunk's score for -M and -C
    #[arg(long)]
    score_debug: bool,

    /// End with counts of the work done
    #[arg(long)]
    pub(super) show_stats: bool,

    /// Report progress on standard error even if it is not a terminal
    #[arg(long)]
    progress: bool,

    #[arg(long, hide = true)]
    no_progress: bool,
}

impl Display {
    pub(super) fn format(&self) -> BlameFormat {
        match self {
            Self { incremental: true, .. } => BlameFormat::Incremental,
            Self { line_porcelain: true, .. } => BlameFormat::LinePorcelain,
            Self { porcelain: true, .. } => BlameFormat::Porcelain,
            Self { annotate: true, .. } => BlameFormat::Annotate,
            _ => BlameFormat::Human,
        }
    }

    pub(super) fn shows_progress(&self) -> Result<bool, Failure> {
        let for_people = matches!(self.format(), BlameFormat::Human | BlameFormat::Annotate);
        if self.progress && !for_people {
            return Err(Failure::fatal(
                "--progress can't be used with --incremental or porcelain formats",
            ));
        }
        Ok(self.progress || for_people && !self.no_progress && io::stderr().is_terminal())
    }

    pub(super) fn style(&self, config: &Config) -> Result<BlameStyle, Failure> {
        let mut style = BlameStyle::from_config(config)?
            .format(self.format())
            .raw_time(self.raw_time)
            .show_author(!self.suppress_author)
            .show_name(self.show_name)
            .show_number(self.show_number)
            .show_score(self.score_debug);
        if self.show_email || self.no_show_email {
            style = style.show_email(self.show_email);
        }
        if self.blank_boundary {
            style = style.blank_boundary(true);
        }
        if self.color_lines || self.color_by_age {
            style = style.color_lines(self.color_lines).color_by_age(self.color_by_age);
        }
        if let Some(date) = self.date.as_deref().or(self.relative_date.then_some("relative")) {
            style = style.date(date.parse()?);
        }
        if let Some(encoding) = &self.encoding {
            style = style.encoding(encoding);
        }
        Ok(match self.abbrev {
            _ if self.long_names => style.abbrev(0),
            // A negative count is too few digits, like any other below the least.
            Some(Some(digits)) => style.abbrev(digits.try_into().unwrap_or(1)),
            None if self.no_abbrev => style.abbrev(0),
            _ => style,
        })
    }
}
