//! `textmerge shift`: move annotations from an old text to a new one.

use std::path::{Path, PathBuf};

use textmerge::formats::{self, side_file};

use crate::annotations::{Report, SpanArgs};
use crate::failure::{Failure, Outcome};

const EXAMPLES: &str = "\
Examples:
  textmerge shift old.txt new.txt spans.jsonl > moved.jsonl
  textmerge shift --show old.txt new.txt doc.ann -o doc.ann
  textmerge shift corrected.jsonl export.jsonl -o fixed.jsonl
  textmerge shift --strict corpus/ corrected/ corpus/ -o corrected/";

/// Move annotations from an old text to a new one
#[derive(Debug, clap::Args)]
#[command(
    override_usage = "textmerge shift [OPTIONS] OLD NEW SPANS\n       textmerge shift [OPTIONS] NEW SPANS",
    after_help = EXAMPLES
)]
pub(crate) struct Args {
    /// The old text, the new text and the annotation file, or three folders; - is standard input
    ///
    /// Where SPANS embeds its documents, OLD may be left out. NEW may then correct many: JSON Lines
    /// with "text" and perhaps "id", a folder of ID.txt, or one text a line.
    #[arg(value_name = "PATH", required = true, num_args = 1..=3)]
    paths: Vec<PathBuf>,

    /// Add deleted spans that the format cannot mark to FILE [default: OUT.deleted, or SPANS.deleted]
    #[arg(long, value_name = "FILE")]
    deleted: Option<PathBuf>,

    #[command(flatten)]
    common: SpanArgs,
}

pub(crate) fn run(args: &Args) -> Outcome {
    let (old, new, spans) = match &args.paths[..] {
        [new, spans] => (None, new, spans),
        [old, new, spans] => (Some(&**old), new, spans),
        _ => return Err(Failure::usage("shift takes OLD NEW SPANS")),
    };
    if args.paths.iter().filter(|&path| path == Path::new("-")).count() > 1 {
        return Err(Failure::usage("only one file can be standard input"));
    }
    if spans.is_dir() {
        return run_corpus(args, old, new, spans);
    }
    let output = args.common.output();
    let named =
        output.filter(|path| path.is_file() || !path.exists()).or(spans.is_file().then_some(spans));
    let side =
        args.deleted.clone().unwrap_or_else(|| side_file(named.unwrap_or(Path::new("spans"))));
    // A file that embeds its documents may be named as its own old text.
    let texts = old.filter(|old| old != spans).into_iter().chain([&**new]);
    output.map_or(Ok(()), |output| formats::refuse_overwrite(output, texts.clone()))?;
    formats::refuse_overwrite(&side, texts.chain([&**spans]).chain(output))?;
    if output == Some(&side) {
        return Err(Failure::usage("--deleted and --output must be different files"));
    }

    let shifted = formats::shift_files(old, new, spans, &args.common.options())?;
    let mut report = Report::new(&args.common);
    report.add(spans, &shifted, &side);
    report.finish(|| args.common.write(&shifted, &side))
}

fn run_corpus(args: &Args, old: Option<&Path>, new: &Path, spans: &Path) -> Outcome {
    let Some(old) = old.filter(|old| old.is_dir() && new.is_dir()) else {
        return Err(Failure::usage("SPANS is a folder, so OLD and NEW must be folders too"));
    };
    let Some(output) = args.common.output().filter(|_| args.deleted.is_none()) else {
        return Err(Failure::usage("a corpus needs -o FOLDER, and takes no --deleted"));
    };
    let corpus = formats::shift_corpus(old, new, spans, &args.common.options())?;
    let mut report = Report::new(&args.common);
    for (name, shifted) in corpus.files() {
        report.add(&spans.join(name), shifted, &side_file(output.join(name)));
    }
    report.finish(|| Ok(corpus.save(output)?))
}
