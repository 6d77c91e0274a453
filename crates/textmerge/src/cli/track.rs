//! `textmerge track`: move review comments and SARIF results between revisions.

use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use crate::cli::annotations::{Moved, SpanArgs, summary};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::globals::Globals;
use crate::cli::messages::say;
use crate::formats::BaselineState::{Absent, New, Unchanged, Updated};
use crate::formats::{Format, Shifted};
use crate::git::{Repository, Tracker};

const EXAMPLES: &str = "\
Examples:
  textmerge track --from topic@{1} --to topic comments.jsonl -o comments.jsonl
  gh api --paginate repos/OWNER/REPO/pulls/12/comments | textmerge track --to HEAD -
  textmerge track --from v1.0 --to v1.1 --show results.sarif > moved.sarif
  textmerge track --from main --baseline main.sarif new.sarif --fail-on-new -o out.sarif";

/// Move review comments or SARIF results from one revision to another
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The revision that the spans are on [default: the commit that each names]
    #[arg(long, value_name = "REV")]
    from: Option<OsString>,

    /// The revision to move them to [default: the work tree, or HEAD if there is none]
    #[arg(long, value_name = "REV")]
    to: Option<OsString>,

    /// Comments from GitHub or GitLab, JSON Lines with "path" and "line" or offsets, or a SARIF
    /// log; - is standard input
    spans: PathBuf,

    /// native, which takes in GitHub and GitLab, or sarif [default: told from SPANS]
    #[arg(long, value_name = "NAME")]
    format: Option<Format>,

    /// Move the findings of OLD_LOG, and mark those of SPANS, a new scan, as new or not
    #[arg(long, value_name = "OLD_LOG")]
    baseline: Option<PathBuf>,

    /// List the findings that are new or worse, and the scans that are missing, and exit with 1 if there is any
    #[arg(long, requires = "baseline")]
    fail_on_new: bool,

    /// Also write the SARIF results that are gone; GitHub would keep those open
    #[arg(long)]
    keep_absent: bool,

    /// The folder that relative paths start in, such as the one that was scanned
    #[arg(long, value_name = "DIR", value_hint = clap::ValueHint::DirPath)]
    base: Option<PathBuf>,

    /// Where the checkout was that absolute paths name; once for each log [default: told from the paths]
    #[arg(long, value_name = "PATH")]
    root: Vec<String>,

    /// The branch that the reviewed change is for, to move comments on the left side of its diff
    #[arg(long, value_name = "REV", conflicts_with = "baseline")]
    merge_into: Option<OsString>,

    #[command(flatten)]
    common: SpanArgs,
}

pub(crate) fn run(globals: &Globals, args: &Args) -> Outcome {
    args.common.threads.apply();
    let repository = globals.open()?;
    let tracker = args.tracker(&repository)?;
    let options = args.common.options(args.format).keep_absent(args.keep_absent);
    let finish = |shifted: &Shifted, summary: &str| {
        // Every format marks a deleted span, so the side file is never written.
        let files = [Moved { path: args.spans.clone(), side: shifted.side_file(None), shifted }];
        args.common.finish(&files, summary, || args.common.write(&files[0]))
    };
    let Some(old) = &args.baseline else {
        let shifted = tracker.track_file(&args.spans, &options)?;
        return finish(&shifted, &summary(|status| shifted.count(status)));
    };
    if [old, &args.spans] == [Path::new("-"); 2] {
        return Err(Failure::usage("only one of the logs can be standard input"));
    }
    let compared = tracker.baseline_files(old, &args.spans, &options)?;

    if args.fail_on_new || args.common.show {
        compared.new_results().for_each(|result| say(format_args!("new: {result}")));
    }
    let counts = [New, Unchanged, Updated, Absent].map(|it| format!("{} {it}", compared.count(it)));
    finish(compared.log(), &counts.join(", "))?;
    Ok(ExitCode::from(u8::from(args.fail_on_new && compared.new_results().next().is_some())))
}

impl Args {
    fn tracker<'r>(&self, repository: &'r Repository) -> Result<Tracker<'r>, Failure> {
        let resolve = |revision: &Option<OsString>| {
            revision.as_ref().map(|it| repository.resolve_commit(it.as_encoded_bytes())).transpose()
        };
        let head = || repository.work_tree().is_none().then(|| "HEAD".into());
        let to = resolve(&self.to.clone().or_else(head))?;
        let mut tracker = Tracker::new(repository, resolve(&self.from)?, to)?;
        if let Some(folder) = &self.base {
            tracker = tracker.base(repository.path_from_top(folder)?);
        }
        tracker = self.root.iter().map(String::as_str).fold(tracker, Tracker::root);
        if let Some(branch) = resolve(&self.merge_into)? {
            tracker = tracker.merge_into(branch);
        }
        Ok(tracker)
    }
}
