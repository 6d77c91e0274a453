//! `textmerge blame-tree`: the blame of every file.

mod checkpoint;
mod items;
mod report;

use std::ffi::OsString;
use std::io::{self, BufWriter, Write};
use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::process::ExitCode;

use bstr::ByteVec;
use textmerge::git::{ObjectId, Repository, TreeBlame};

use crate::blame;
use crate::failure::{Failure, Outcome};
use crate::globals::Globals;

const EXAMPLES: &str = "\
Examples:
  textmerge blame-tree                        Lines by author
  textmerge blame-tree -w v1.0 -- src         The same for one folder of a release
  textmerge blame-tree --by folder --depth 2  Lines by folder
  textmerge blame-tree --format html --exclude-generated -o ownership.html
  textmerge blame-tree --format jsonl --checkpoint blame.jsonl -o blame.jsonl
                                              Bring a stored result up to date";

/// Blame every file of a commit in one pass over history
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The commit whose files are blamed, or a range such as v1.0..main [default: HEAD]
    #[arg(value_name = "REV")]
    revisions: Vec<OsString>,

    /// Blame only these files, folders or wildcards
    #[arg(last = true, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<OsString>,

    /// What to print
    #[arg(long, value_enum, default_value = "summary")]
    format: Format,

    /// Write to FILE, which is replaced only once the result is whole
    #[arg(short, long, value_name = "FILE")]
    output: Option<PathBuf>,

    /// Start from an earlier result in jsonl, and walk only what it does not settle
    #[arg(long, value_name = "FILE")]
    checkpoint: Option<PathBuf>,

    /// Work on N threads [default: one for each core]
    #[arg(short = 'j', long, value_name = "N")]
    threads: Option<NonZeroUsize>,

    /// Show no progress bar on a terminal
    #[arg(long)]
    no_progress: bool,

    #[command(flatten)]
    options: blame::Options,

    #[command(flatten)]
    report: report::ReportFlags,
}

#[derive(Clone, Copy, Debug, clap::ValueEnum)]
enum Format {
    /// A table of lines by author, folder or year
    Summary,
    /// One JSON object for each file, with its hunks
    Jsonl,
    /// Lines by file, author and year, for a spreadsheet
    Csv,
    /// One web page, with a tree map, code age and authors
    Html,
}

pub(crate) fn run(globals: &Globals, args: &Args) -> Outcome {
    args.report.check(args.format)?;
    let repository = globals.open()?;
    let (options, start) = args.options.resolve(&repository, &args.revisions)?;
    let commit = start.map_or_else(|| blame::head(&repository), |(_, commit)| Ok(commit))?;
    let mut tree = repository.blame_tree(commit, &options)?;
    let magic = if globals.literal_pathspecs { &b":(literal)"[..] } else { b"" };
    tree.select(args.paths.iter().map(|path| [magic, &Vec::from_os_str_lossy(path)].concat()))?;
    if let count @ 1.. = args.report.exclude(&mut tree)? {
        let plural = if count == 1 { "" } else { "s" };
        crate::messages::say(format_args!("left out {count} generated or vendored file{plural}"));
    }
    if let Some(threads) = args.threads {
        tree.set_threads(threads);
    }
    if let Some(path) = &args.checkpoint {
        checkpoint::resume(&mut tree, path)?;
    }
    if let Some(path) = &args.output {
        let mut result = Vec::new();
        write(&repository, commit, &tree, args, &mut result)?;
        textmerge::write_atomically(path, &result).map_err(|error| {
            Failure::fatal(format_args!("cannot write '{}': {error}", path.display()))
        })?;
    } else {
        let mut stdout = BufWriter::with_capacity(1 << 16, io::stdout().lock());
        write(&repository, commit, &tree, args, &mut stdout)?;
        stdout.flush()?;
    }
    Ok(ExitCode::SUCCESS)
}

fn write(
    repository: &Repository,
    commit: ObjectId,
    tree: &TreeBlame<'_>,
    args: &Args,
    out: &mut impl Write,
) -> Result<(), Failure> {
    match args.format {
        Format::Jsonl => {
            let mut row = Vec::new();
            let skipped = items::each_file(tree, !args.no_progress, |file| {
                row.clear();
                serde_json::to_writer(&mut row, &file)?;
                row.push(b'\n');
                Ok(out.write_all(&row)?)
            })?;
            skipped.warn();
        }
        format => {
            let mut counter = repository.ownership_counter()?;
            items::each_file(tree, !args.no_progress, |file| Ok(counter.add(&file)?))?.warn();
            args.report.write(
                &counter.finish(),
                format,
                &report::title(repository, commit),
                out,
            )?;
        }
    }
    Ok(())
}
