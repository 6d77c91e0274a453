//! `textmerge index`: building, checking and removing the index that makes blame instant.

use std::ffi::OsString;
use std::io::{self, Write};
use std::num::NonZeroUsize;
use std::process::ExitCode;
use std::time::Duration;

use blame_core::index::Stage;
use indicatif::{HumanBytes, HumanCount, ProgressBar};

use crate::cli::blame::options::{Options, TRACING, WALKING, bytes};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::globals::Globals;
use crate::cli::{flags, messages};
use crate::git::{BlameOptions, IndexSummary, Repository};

const EXAMPLES: &str = "\
Examples:
  textmerge index                  Index all branches and tags, or what is new on them
  textmerge index -w               Serve blame -w too, from now on
  textmerge index main             Index one branch
  textmerge setup index            Build it, and have git keep it fresh
  textmerge index --drop           Remove the index";

/// Git's next few changes to references, as in a rebase, come within this time.
const PAUSE: Duration = Duration::from_millis(500);

/// Build or extend the index from which blame needs no walk through history
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
// A script may pass all of a blame's options, but only those that compare lines shape the index.
#[command(mut_args = |arg| match arg.get_help_heading() {
    Some(TRACING | WALKING) => arg.hide(true),
    _ => arg,
})]
pub(crate) struct Args {
    /// The commits to index, with their ancestors [default: HEAD, all branches and all tags]
    #[arg(value_name = "REV", conflicts_with_all = ["verify", "drop"])]
    revisions: Vec<OsString>,

    /// Check the index against history, and change nothing
    #[arg(long, conflicts_with = "drop")]
    verify: bool,

    /// Remove the index
    #[arg(long)]
    drop: bool,

    /// For hooks: update the index quietly on one thread, if there is one and no other update waits
    #[arg(long, conflicts_with_all = ["verify", "drop", "revisions"])]
    refresh: bool,

    #[command(flatten)]
    threads: flags::Threads,

    /// Print nothing but errors
    #[arg(short, long)]
    quiet: bool,

    #[command(flatten)]
    progress: flags::Progress,

    #[command(flatten)]
    options: Options,
}

pub(crate) fn run(globals: &Globals, args: &Args) -> Outcome {
    if args.refresh {
        close_inherited_files();
        crate::set_threads(NonZeroUsize::MIN);
    }
    args.threads.apply();
    free_memory_at_once();
    let repository = globals.open()?;
    if args.drop {
        repository.indexer().remove()?;
        return Ok(ExitCode::SUCCESS);
    } else if args.refresh {
        repository.indexer().refresh(PAUSE)?;
        return Ok(ExitCode::SUCCESS);
    }
    let mut indexer = repository.indexer();
    let bar = if args.quiet { ProgressBar::hidden() } else { args.progress.bar("")? };
    let progress = show_in(bar);
    let summary = if args.verify {
        indexer.verify(progress)?
    } else {
        let options = args.options.comparing.apply(BlameOptions::from_config(repository.config())?);
        for (_, commit) in repository.resolve_range(&bytes(&args.revisions))?.included {
            indexer = indexer.commit(commit);
        }
        indexer.serve(&options).update(progress)?
    };
    if !args.quiet {
        report(&repository, summary, args.verify)?;
    }
    Ok(ExitCode::SUCCESS)
}

/// A refresh outlives the git that started it. It must not keep the locks and pipes of whoever
/// started that, and a shell cannot close descriptors above 9 for it. Call this before opening a file.
#[allow(unsafe_code)]
fn close_inherited_files() {
    #[cfg(unix)]
    {
        use std::os::fd::{FromRawFd, OwnedFd, RawFd};
        let listed = std::fs::read_dir("/dev/fd").into_iter().flatten().flatten();
        let paths: Vec<_> = listed.map(|entry| entry.path()).collect();
        // The listing's own descriptor is among them, and is closed by now.
        for path in paths.iter().filter(|path| path.metadata().is_ok()) {
            let number = path.file_name().and_then(|name| name.to_str()?.parse::<RawFd>().ok());
            if let Some(number) = number.filter(|&number| number > 2) {
                // SAFETY: it is open, and nothing owns it: this process has opened no file yet.
                drop(unsafe { OwnedFd::from_raw_fd(number) });
            }
        }
    }
}

/// The allocator keeps what is freed for a second, in which a build's next stage takes as much again.
/// No delay costs git/git a fifth more CPU time, but even 10 ms adds 80 MiB at 130,000 commits.
pub(super) fn free_memory_at_once() {
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
}

pub(super) fn show_in(bar: ProgressBar) -> impl FnMut(Stage, usize, usize) {
    move |stage, done, total| {
        bar.set_length(total as u64);
        bar.set_position(done as u64);
        bar.set_message(match stage {
            Stage::Commits => "1/3 Reading commits",
            Stage::Renames => "2/3 Following files",
            _ => "3/3 Diffing versions",
        });
    }
}

pub(super) fn report(
    repository: &Repository,
    IndexSummary { commits, added, bytes: size, .. }: IndexSummary,
    is_verified: bool,
) -> Result<(), Failure> {
    let plural = if commits == 1 { "" } else { "s" };
    let [commits, added] = [commits, added].map(|count| HumanCount(count as u64));
    let state = if is_verified { "all sound".to_owned() } else { format!("{added} new") };
    writeln!(io::stdout(), "{commits} commit{plural} indexed, {state}, {}", HumanBytes(size))?;
    if repository.config().boolean("textmerge.index")? == Some(false) {
        messages::warn("no blame uses the index while textmerge.index is false");
    }
    Ok(())
}
