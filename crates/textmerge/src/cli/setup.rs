//! `textmerge setup`: make git use textmerge, in its merges, for the index or through a wrapper.

use std::path::PathBuf;
use std::process::ExitCode;
use std::{env, io};

use crate::cli::failure::Outcome;
use crate::cli::globals::Globals;
use crate::cli::messages::{say, warn};
use crate::cli::wrapper::GitWrapper;
use crate::cli::{flags, index};
use crate::git::{DriverSetup, IndexSetup};
use crate::merge::Rules;

const EXAMPLES: &str = "\
Examples:
  textmerge setup merge-driver
  textmerge setup merge-driver --global --resolve=all
  textmerge setup merge-driver --undo
  textmerge setup index
  textmerge setup git-wrapper ~/.local/share/textmerge/bin";

/// Make git use textmerge
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    #[command(subcommand)]
    what: What,
}

#[derive(Debug, clap::Subcommand)]
enum What {
    MergeDriver(DriverArgs),
    Index(IndexArgs),
    GitWrapper(WrapperArgs),
}

pub(crate) fn run(globals: &Globals, args: &Args) -> Outcome {
    match &args.what {
        What::GitWrapper(args) => git_wrapper(args),
        What::Index(args) => set_up_index(globals, args),
        What::MergeDriver(args) => merge_driver(globals, args),
    }
}

/// Have git merge, pull, rebase and cherry-pick run `textmerge resolve` on what they leave
///
/// Git merges first, with your -X options and rerere. This installs the merge strategy
/// git-merge-textmerge on the path, and defines a driver for paths with the attribute
/// merge=textmerge. Run it again to upgrade an earlier set-up.
#[derive(Debug, clap::Args)]
struct DriverArgs {
    /// For every repository of the user, and not just this one
    #[arg(long)]
    global: bool,

    /// Choose the rules, by setting textmerge.resolve: default, all, or a list of them
    #[arg(long, value_name = "RULES", conflicts_with = "undo")]
    resolve: Option<Rules>,

    /// Remove the settings again
    #[arg(long)]
    undo: bool,
}

fn merge_driver(globals: &Globals, args: &DriverArgs) -> Outcome {
    let (setup, scope) = match args.global {
        true => (DriverSetup::for_user(), "for all of your repositories"),
        false => (DriverSetup::for_repository(&globals.open()?), "for this repository"),
    };
    if args.undo {
        let state = if setup.undo()? { "is no longer" } else { "was not" };
        say(format_args!("Merging with textmerge {state} set up {scope}."));
    } else {
        if let Some(displaced) = setup.install(&own_path()?, args.resolve)? {
            warn(format_args!("pull.twohead was '{displaced}'; --undo brings that back"));
        }
        say(format_args!("Merging with textmerge is set up {scope}."));
    }
    // Settings of another scope may have the last word.
    let config = globals.config()?;
    let [strategy, driver] = ["pull.twohead", "merge.default"]
        .map(|key| config.string(key).as_deref() == Some(DriverSetup::NAME));
    match (args.undo, strategy || args.undo && driver) {
        (true, true) if args.global => warn("it is still on here; undo that without --global"),
        (true, true) => warn("it is still on here; undo that with --global"),
        (false, false) => warn("it is off here, because pull.twohead is also set elsewhere"),
        (false, true) if driver => warn(format_args!(
            "an earlier set-up still takes the place of git's merge; run this {} --global too",
            if args.global { "without" } else { "with" }
        )),
        _ => {}
    }
    Ok(ExitCode::SUCCESS)
}

/// Build the blame index, and have git keep it fresh
///
/// It is updated in the background after each commit, merge, rebase and fetch. Your own hooks stay
/// as they are.
#[derive(Debug, clap::Args)]
struct IndexArgs {
    /// Remove the hook and the index
    #[arg(long)]
    undo: bool,

    #[command(flatten)]
    threads: flags::Threads,

    #[command(flatten)]
    progress: flags::Progress,
}

fn set_up_index(globals: &Globals, args: &IndexArgs) -> Outcome {
    args.threads.apply();
    index::free_memory_at_once();
    let repository = globals.open()?;
    let setup = IndexSetup::new(&repository);
    if args.undo {
        let state = if setup.undo()? { "is no longer" } else { "was not" };
        repository.indexer().remove()?;
        say(format_args!("The index {state} set up for this repository. Any index is removed."));
        return Ok(ExitCode::SUCCESS);
    }
    let summary = repository.indexer().update(index::show_in(args.progress.bar("")?))?;
    index::report(&repository, summary, false)?;
    if setup.install(&own_path()?)? {
        say("Git now keeps the index of this repository fresh.");
        return Ok(ExitCode::SUCCESS);
    }
    warn(format!(
        "this git is too old to run a hook beside yours. Until it is upgraded, add this line to \
         your hook reference-transaction, just after its #! line:\n    {}",
        IndexSetup::line_for_hook()
    ));
    Ok(ExitCode::FAILURE)
}

/// Install a git in DIR that sends blame to textmerge, and everything else to the real git
#[derive(Debug, clap::Args)]
struct WrapperArgs {
    /// The folder, which is made if need be. Put it first on the path, or name its git in an editor
    #[arg(value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    folder: PathBuf,

    /// Remove the wrapper
    #[arg(long)]
    undo: bool,
}

fn git_wrapper(args: &WrapperArgs) -> Outcome {
    let wrapper = GitWrapper::new(std::path::absolute(&args.folder)?);
    let program = wrapper.program();
    if args.undo {
        let outcome = if wrapper.remove()? { "is removed" } else { "was not installed" };
        say(format_args!("{} {outcome}", program.display()));
    } else {
        let real = wrapper.install(&own_path()?)?;
        say(format_args!(
            "{} now sends blame to textmerge, and the rest to {}\n\
             Put its folder first on the path, or name it as git in your editor.",
            program.display(),
            real.display()
        ));
    }
    Ok(ExitCode::SUCCESS)
}

/// The path by which git is to run this program.
///
/// It is a full path, since an editor may run git with another `PATH`. A link on the `PATH` comes
/// first: package managers keep that across upgrades, and move the file behind it.
fn own_path() -> io::Result<PathBuf> {
    let program = env::current_exe()?;
    let folders = env::var_os("PATH").unwrap_or_default();
    let name = format!("textmerge{}", env::consts::EXE_SUFFIX);
    let link = (env::split_paths(&folders).map(|folder| folder.join(&name))).find(|link| {
        link.is_absolute() && same_file::is_same_file(link, &program).unwrap_or(false)
    });
    Ok(link.unwrap_or(program))
}
