//! `textmerge blame-diff`: who wrote the lines that a change removes or rewrites.

use std::ffi::OsString;
use std::process::ExitCode;

use bstr::ByteSlice;

use crate::cli::blame::options::Options;
use crate::cli::failure::{Failure, Outcome};
use crate::cli::globals::Globals;
use crate::cli::{flags, messages};
use crate::git::{DiffTip, ObjectId, Repository, ReviewOptions};
use crate::output::json;

/// As many people and commits as fit on one screen together.
const TOP: usize = 10;

const EXAMPLES: &str = "\
Examples:
  textmerge blame-diff main...topic           Whom to ask for a review of a branch
  textmerge blame-diff                        The same for what is staged
  textmerge blame-diff 1a2b3c4^ 1a2b3c4       Which commits a fix corrects
  textmerge blame-diff --format jsonl -w v1.0 -- src";

/// Say who wrote the lines that a change removes or rewrites, and whom to ask for a review
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES, mut_arg("root", |root| root.hide(true)), mut_arg("top", flags::top(&TOP.to_string())))]
pub(crate) struct Args {
    /// The commit before the change; or BASE..TIP; or MAIN...TIP, for what TIP did since they parted
    /// [default: HEAD]
    base: Option<OsString>,

    /// The commit after the change [default: HEAD, or if BASE is HEAD, what is staged]
    tip: Option<OsString>,

    /// End the change at what is staged
    #[arg(long, alias = "cached", conflicts_with = "tip")]
    staged: bool,

    /// Count as active whoever has a commit since DATE, such as 2024-05-01 or 2.years [default: a
    /// year before TIP]
    #[arg(long, value_name = "DATE", value_parser = flags::past_date)]
    active_since: Option<i64>,

    /// Only these files, folders or wildcards
    #[arg(last = true, value_name = "PATH", value_hint = clap::ValueHint::AnyPath)]
    paths: Vec<OsString>,

    #[command(flatten)]
    format: flags::Format<Format>,

    #[arg(long)]
    top: Option<usize>,

    #[command(flatten)]
    output: flags::Output,

    #[command(flatten)]
    threads: flags::Threads,

    #[command(flatten)]
    options: Options,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, clap::ValueEnum)]
enum Format {
    /// The people to ask for a review, and the commits that the change corrects
    Summary,
    /// The rows of blame-tree for BASE, with hunks for just the lines that go
    Jsonl,
    /// The summary as one JSON object
    Json,
}

pub(crate) fn run(globals: &Globals, args: &Args) -> Outcome {
    let format = args.format.get()?;
    if args.top.is_some() && format != Format::Summary {
        return Err(Failure::usage("--top needs the summary"));
    }
    if args.active_since.is_some() && format == Format::Jsonl {
        return Err(Failure::usage("--active-since needs the summary or --json"));
    }
    args.threads.apply();
    let repository = globals.open()?;
    let mut options = args.options.resolve(&repository)?;
    if format != Format::Jsonl {
        options = options.for_report();
    }
    let (base, tip) = args.change(&repository)?;
    let mut review = ReviewOptions::default().files_only(format == Format::Jsonl);
    if let Some(seconds) = args.active_since {
        review = review.active_since(seconds);
    }
    if let Some(main) = args.main() {
        review = review.merge_into(repository.resolve_commit(main)?);
    }
    let blame = repository.review(base, tip, &globals.pathspecs(&args.paths), &options, &review)?;
    args.output.write(|mut out| {
        match format {
            Format::Summary => blame.write_summary(args.top.unwrap_or(TOP), &mut out)?,
            Format::Json => json::write_line(&mut out, &blame)?,
            Format::Jsonl => {
                for file in &blame.files {
                    json::write_line(&mut out, file)?;
                }
            }
        }
        Ok(())
    })?;
    if blame.skipped > 0 {
        messages::warn(format_args!("binary files and submodules left out: {}", blame.skipped));
    }
    repository.report_caveats(base, &options)?.into_iter().for_each(messages::say);
    Ok(ExitCode::SUCCESS)
}

impl Args {
    /// The MAIN of MAIN...TIP.
    fn main(&self) -> Option<&[u8]> {
        let range = self.base.as_ref().filter(|_| self.tip.is_none())?;
        let (main, _) = range.as_encoded_bytes().split_once_str("...")?;
        Some(if main.is_empty() { b"HEAD" } else { main })
    }

    fn change(&self, repository: &Repository) -> Result<(ObjectId, DiffTip), Failure> {
        let name = self.base.as_ref().map_or(&b"HEAD"[..], |base| base.as_encoded_bytes());
        let tip = self.tip.as_ref().map(|tip| tip.as_encoded_bytes());
        let [base, last] = repository.resolve_change(name, tip)?;
        if self.staged && last != repository.resolve_commit("HEAD")? {
            return Err(Failure::usage("with --staged, a range must end at HEAD"));
        }
        // From HEAD to HEAD nothing changes, so that can only mean the next commit.
        let is_head = matches!(name, b"HEAD" | b"@") && tip.is_none();
        let is_staged = self.staged || is_head && repository.work_tree().is_some();
        Ok((base, if is_staged { DiffTip::Staged } else { DiffTip::Commit(last) }))
    }
}
