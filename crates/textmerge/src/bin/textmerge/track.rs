//! `textmerge track`: move review comments and SARIF results between revisions.

use std::ffi::OsString;
use std::path::PathBuf;

use textmerge::formats::{refuse_overwrite, side_file};
use textmerge::git::Tracker;

use crate::annotations::{Report, SpanArgs};
use crate::failure::Outcome;
use crate::globals::Globals;

const EXAMPLES: &str = "\
Examples:
  textmerge track --from HEAD comments.jsonl
  textmerge track --from topic@{1} --to topic comments.jsonl -o comments.jsonl
  textmerge track --from v1.0 --to v1.1 --show results.sarif > moved.sarif";

/// Move review comments or SARIF results from one revision to another
#[derive(Debug, clap::Args)]
#[command(after_help = EXAMPLES)]
pub(crate) struct Args {
    /// The revision that the spans are on
    #[arg(long, value_name = "REV")]
    from: OsString,

    /// The revision to move them to [default: the work tree, or HEAD if there is none]
    #[arg(long, value_name = "REV")]
    to: Option<OsString>,

    /// JSON Lines with "path" and "line" or offsets, or a SARIF log; - is standard input
    spans: PathBuf,

    #[command(flatten)]
    common: SpanArgs,
}

pub(crate) fn run(globals: &Globals, args: &Args) -> Outcome {
    let repository = globals.open()?;
    let resolve = |revision: &OsString| repository.resolve_commit(revision.as_encoded_bytes());
    let to = args.to.clone().or_else(|| repository.work_tree().is_none().then(|| "HEAD".into()));
    let tracker =
        Tracker::new(&repository, resolve(&args.from)?, to.as_ref().map(resolve).transpose()?)?;
    let shifted = tracker.track_file(&args.spans, &args.common.options())?;
    if let Some((output, top)) = args.common.output().zip(repository.work_tree()) {
        for path in shifted.paths() {
            refuse_overwrite(output, [&*top.join(path)])?;
        }
    }
    // Both formats mark a deleted span, so the side file is never written.
    let side = side_file(&args.spans);
    let mut report = Report::new(&args.common);
    report.add(&args.spans, &shifted, &side);
    report.finish(|| args.common.write(&shifted, &side))
}
