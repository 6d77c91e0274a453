//! `textmerge blame`: a drop-in for `git blame`.

mod batches;
mod display;
pub(super) mod options;

use std::ffi::OsString;
use std::io::{self, IsTerminal, Write};
use std::mem::ManuallyDrop;
use std::ops::{ControlFlow, Range};
use std::path::PathBuf;
use std::process::ExitCode;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};
use std::{env, slice};

use batches::Batches;
use bstr::ByteSlice;
use display::{Display, Progress};
use options::{Direction, Options, bytes};

use crate::cli::failure::{Failure, Outcome};
use crate::cli::globals::Globals;
use crate::cli::{flags, messages};
use crate::git::{BlameFormat, BlameStyle, Contents, Error, IndexSetup, PreparedBlame, Repository};

/// What `--contents -` read, and whether output has begun: for handing a failed blame on to git.
pub(crate) static INPUT: OnceLock<Vec<u8>> = OnceLock::new();
pub(crate) static HAS_WRITTEN: AtomicBool = AtomicBool::new(false);

/// A person notices a wait of this length.
const SLOW: Duration = Duration::from_millis(300);

const USAGE: &str = "textmerge blame [OPTIONS] [REV]... [--] FILE";

const EXAMPLES: &str = "\
Examples:
  textmerge blame README.md                      With the changes in the work tree
  textmerge blame -L :parse v1.0 -- src/read.c   One function, as of a tag
  textmerge blame --ignore-format app.py         See through formatters
  textmerge blame --ignore-refactoring app.py    And through moves, renames and reverts
  textmerge blame --words notes.md               Who wrote each word
  textmerge blame --incremental --contents - f   An editor's buffer, streamed";

/// Show the commit that last changed each line of a file, as git blame does
#[derive(Debug, clap::Args)]
#[command(override_usage = USAGE, after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The commit to start from, or a range such as v1.0..main; then the file, unless -- follows.
    /// With no commit, uncommitted changes are included
    #[arg(value_name = "REV")]
    operands: Vec<OsString>,

    /// The file
    #[arg(last = true, value_name = "FILE", value_hint = clap::ValueHint::FilePath)]
    after_dashes: Vec<OsString>,

    /// Only these lines: START,END or :FUNCTION. An end is a number or a /regex/, and END can be
    /// +COUNT or -COUNT
    #[arg(short = 'L', value_name = "RANGE")]
    ranges: Vec<OsString>,

    /// Blame the text of FILE, or with - of standard input, as a change on top of REV
    #[arg(long, value_name = "FILE")]
    contents: Option<PathBuf>,

    #[command(flatten)]
    options: Options,

    #[command(flatten)]
    direction: Direction,

    #[command(flatten)]
    display: Display,

    #[command(flatten)]
    output: flags::Output,
}

pub(crate) fn run(globals: &Globals, args: &Args) -> Outcome {
    let format = args.display.format()?;
    let output = args.output.anchored()?;
    // The system takes back its caches faster than they can be dropped.
    let repository = ManuallyDrop::new(globals.open()?);
    let style = args.display.style(repository.config(), output.is_terminal())?.format(format);
    let shows_progress = args.display.shows_progress(format)?;
    let blame = args.prepare(&repository, &output)?;
    let lines = line_ranges(&blame, &args.ranges)?;
    if format == BlameFormat::Incremental {
        // Editors read each entry as it comes, so none may wait for a slow walk to find the next.
        let is_quick = repository.has_index() && !blame.seeks_other_lines();
        match output.path() {
            Some(_) => output.write(|out| Ok(stream(&blame, lines, &style, out)?))?,
            // Git can fetch what is missing, so a wrapper must be able to hand it the whole blame.
            None if repository.config().is_partial_clone() => {
                let mut whole = Vec::new();
                let outcome = stream(&blame, lines, &style, &mut whole);
                HAS_WRITTEN.store(outcome.is_ok(), Ordering::Relaxed);
                outcome?;
                io::stdout().write_all(&whole)?;
            }
            None if is_quick => {
                let mut out = Batches::new(io::stdout().lock());
                let streamed = stream(&blame, lines, &style, &mut out);
                let flushed = out.finish();
                streamed?;
                flushed?;
            }
            None => stream(&blame, lines, &style, &mut io::stdout().lock())?,
        }
        return Ok(ExitCode::SUCCESS);
    }

    if args.display.words.is_some() {
        if !blame.has_words() {
            messages::say("note: the file is not UTF-8 text, so it is blamed by lines");
        }
        if blame.has_words() || format == BlameFormat::Json {
            let words = blame.words(lines)?;
            output.page("blame", globals, repository.config(), |out| {
                Ok(blame.writer(&style)?.write_words(&words, out)?)
            })?;
            return Ok(ExitCode::SUCCESS);
        }
    }

    let mut progress = shows_progress.then(|| Progress::new(&lines));
    let start = Instant::now();
    let hunks = blame.hunks_with_progress(lines, move |done| {
        if let Some(progress) = &mut progress {
            progress.reach(done);
        }
    })?;
    let is_slow = start.elapsed() >= SLOW;
    output.page("blame", globals, repository.config(), |out| {
        let mut writer = blame.writer(&style)?;
        HAS_WRITTEN.store(true, Ordering::Relaxed);
        writer.write(&hunks, out)?;
        if args.display.show_stats {
            let work = blame.work();
            writeln!(out, "num read blob: {}\nnum get patch: {}", work.blobs, work.diffs)?;
            writeln!(out, "num commits: {}", work.commits)?;
        }
        Ok(())
    })?;
    let walks_anyway =
        args.direction.reverse || args.display.show_stats || blame.seeks_other_lines();
    if is_slow && !walks_anyway && output.is_terminal() {
        suggest_index(&repository);
    }
    Ok(ExitCode::SUCCESS)
}

fn suggest_index(repository: &Repository) {
    let wants_advice = env::var_os("GIT_ADVICE").is_none_or(|it| it != "0" && it != "false");
    if wants_advice && io::stderr().is_terminal() && IndexSetup::new(repository).take_hint() {
        messages::say("hint: `textmerge setup index` makes blame instant in this repository");
    }
}

impl Args {
    /// The revisions and the file, in any of the four orders that git takes.
    fn revisions_and_file(
        &self,
        repository: &Repository,
    ) -> Result<(&[OsString], &OsString), Failure> {
        let is_revision = |name: &OsString| repository.resolve(name.as_encoded_bytes()).is_ok();
        match (&self.operands[..], &self.after_dashes[..]) {
            (revisions, [file]) => Ok((revisions, file)),
            ([], [file, revision]) => Ok((slice::from_ref(revision), file)),
            ([file, revision], []) if is_revision(revision) => {
                Ok((slice::from_ref(revision), file))
            }
            ([only], []) if repository.work_tree().is_none() && is_revision(only) => {
                Err(Failure::fatal("missing <path> to blame"))
            }
            ([revisions @ .., file], []) => Ok((revisions, file)),
            _ => Err(Failure::usage(format_args!("name one file\nusage: {USAGE}"))),
        }
    }

    fn prepare<'r>(
        &self,
        repository: &'r Repository,
        output: &flags::Output,
    ) -> Result<PreparedBlame<'r>, Failure> {
        let (revisions, file) = self.revisions_and_file(repository)?;
        let mut path = repository.path_from_top(file)?;
        // `f/` and `f/.` can only name a folder, so they must not find the file `f`.
        let name = file.as_encoded_bytes();
        if !path.is_empty() && (name.ends_with(b"/") || name.ends_with(b"/.")) {
            path.push(b'/');
        }
        // The figures of `--show-stats` are those of git's walk.
        let options = self.options.resolve(repository)?.use_index(!self.display.show_stats);
        let plan = self.direction.plan(repository, revisions, options)?;
        output.spare(file.as_ref())?;
        // Filters expect to run at the top.
        if let Some(top) = repository.work_tree() {
            env::set_current_dir(top)?;
        }
        if let Some(contents) = &self.contents {
            output.spare(contents)?;
        }
        let contents = match &self.contents {
            Some(file) if file.as_os_str() == "-" => Some(Contents::Bytes(standard_input()?)),
            file => file.as_deref().map(Contents::File),
        };
        plan.prepare(&path, contents).map_err(|error| match (error, plan.start_name()) {
            (Error::NoSuchPath { .. }, Some(name)) => {
                Failure::fatal(format_args!("no such path {} in {name}", path.as_bstr()))
            }
            (error, _) => error.into(),
        })
    }
}

/// The lines that the values of `-L` choose in `file`.
pub(super) fn line_ranges(
    file: &PreparedBlame,
    ranges: &[OsString],
) -> Result<Vec<Range<u32>>, Failure> {
    file.line_ranges(&bytes(ranges)).map_err(|error| match error {
        Error::MalformedLineRange { .. } => Failure::usage(error),
        error => error.into(),
    })
}

fn standard_input() -> Result<&'static [u8], Failure> {
    let text = crate::io::read::read_limited("-", crate::merge::MAX_TEXT_LEN as u64)
        .map_err(|error| Failure::fatal(format_args!("failed to read from stdin: {error}")))?;
    Ok(INPUT.get_or_init(|| text))
}

fn stream(
    blame: &PreparedBlame,
    lines: Vec<Range<u32>>,
    style: &BlameStyle,
    mut out: &mut dyn Write,
) -> Result<(), Error> {
    let mut writer = blame.writer(style)?;
    let mut written = Ok(());
    blame.stream(lines, |hunk| {
        HAS_WRITTEN.store(true, Ordering::Relaxed);
        written = writer.write(&[hunk], &mut out);
        if written.is_ok() { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
    })?;
    written
}
