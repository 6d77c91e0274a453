//! `textmerge shift`: move annotations from an old text to a new one.

use std::path::{Path, PathBuf};

use crate::cli::annotations::{Moved, SpanArgs, summary};
use crate::cli::failure::{Failure, Outcome};
use crate::cli::messages::say;
use crate::formats::{self, Corpus, Edits, Format, ShiftOptions};
use crate::output::text::with_causes;

const EXAMPLES: &str = "\
Examples:
  textmerge shift old.txt new.txt spans.jsonl > moved.jsonl
  textmerge shift --show old.txt new.txt doc.ann -o doc.ann
  textmerge shift corrected.jsonl export.jsonl -o fixed.jsonl
  textmerge shift --text-field body --span-field mentions corrected.jsonl rows.jsonl
  textmerge shift --edits edits.jsonl old.txt new.txt doc.ann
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
    /// OLD may be left out for Web Annotations with quotes, and where SPANS embeds its documents.
    /// NEW may then correct many: JSON Lines
    /// with "text" and perhaps "id", a folder of ID.txt, or one text a line.
    #[arg(value_name = "PATH", required = true, num_args = 1..=3)]
    paths: Vec<PathBuf>,

    /// native, brat, spacy, prodigy, doccano, label-studio, ner-annotator, squad or w3c [default: told from SPANS]
    #[arg(long, value_name = "NAME")]
    format: Option<Format>,

    /// Add deleted spans that the format cannot mark to FILE, or for a corpus to a folder [default: beside SPANS or OLD, with .deleted]
    #[arg(long, value_name = "FILE")]
    deleted: Option<PathBuf>,

    /// Follow the exact edits in FILE: JSON Lines with "start", "end", and "text" or "new_len"
    #[arg(long, value_name = "FILE")]
    edits: Option<PathBuf>,

    /// Take each document's text from the field NAME; dots divide nested keys
    #[arg(long, value_name = "NAME")]
    text_field: Option<String>,

    /// Also move the spans in the field NAME of each document; may be repeated
    #[arg(long, value_name = "NAME")]
    span_field: Vec<String>,

    /// Leave the field NAME as it is with no warning, though it looks like offsets or has old text; may be repeated
    #[arg(long, value_name = "NAME")]
    skip_field: Vec<String>,

    /// In a corpus, write the files that can be moved even if others are bad
    #[arg(short, long)]
    keep_going: bool,

    #[command(flatten)]
    common: SpanArgs,
}

impl Args {
    fn options(&self) -> Result<ShiftOptions, Failure> {
        let edits = self.edits.as_ref().map(Edits::read).transpose()?;
        let options = self.common.options(self.format).edits(edits);
        let options = self.text_field.iter().fold(options, ShiftOptions::text_field);
        let options = self.span_field.iter().fold(options, ShiftOptions::span_field);
        Ok(self.skip_field.iter().fold(options, ShiftOptions::skip_field))
    }
}

pub(crate) fn run(args: &Args) -> Outcome {
    args.common.threads.apply();
    let (old, new, spans) = match &args.paths[..] {
        [new, spans] => (None, new, spans),
        [old, new, spans] => (Some(&**old), new, spans),
        _ => return Err(Failure::usage("shift takes OLD NEW SPANS")),
    };
    if args.paths.iter().chain(&args.edits).filter(|&path| path == Path::new("-")).count() > 1 {
        return Err(Failure::usage("only one file can be standard input"));
    }
    if spans.is_dir() {
        return run_corpus(args, old, new, spans);
    }
    if args.keep_going {
        return Err(Failure::usage("--keep-going is for a corpus, where SPANS is a folder"));
    }
    let output = args.common.output.path();
    let shifted = &formats::shift_files(old, new, spans, &args.options()?)?;
    let side = args.deleted.clone().unwrap_or_else(|| shifted.side_file(output));
    let files = [Moved { path: spans.clone(), side, shifted }];
    args.common.finish(&files, &summary(|status| shifted.count(status)), || {
        // Standard output is a file too, if the shell made it one.
        let redirected = || std::fs::canonicalize("/dev/stdout").ok().filter(|it| it.is_file());
        if args.deleted.is_none()
            && let Some(output) = output.map(PathBuf::from).or_else(redirected)
        {
            shifted.check_side_file(&output)?;
        }
        args.common.write(&files[0])
    })
}

fn run_corpus(args: &Args, old: Option<&Path>, new: &Path, spans: &Path) -> Outcome {
    let Some(old) = old.filter(|old| old.is_dir() && new.is_dir()) else {
        return Err(Failure::usage("SPANS is a folder, so OLD and NEW must be folders too"));
    };
    let Some(output) = args.common.output.path() else {
        return Err(Failure::usage("a corpus needs -o FOLDER"));
    };
    // Every bad file is named, even if none is to be written.
    let corpus = formats::shift_corpus(old, new, spans, &args.options()?.keep_going(true))?;
    let errors = corpus.errors();
    errors.iter().for_each(|error| say(format_args!("error: {}", with_causes(error))));
    let all = errors.len() + corpus.files().len();
    let bad = format!("{} of {all} files could not be moved", errors.len());
    if !errors.is_empty() && !args.keep_going {
        return Err(Failure::fatal(format!(
            "{bad}, so none was written; --keep-going writes the rest"
        )));
    }
    corpus.notes().iter().for_each(say);
    let files = corpus.files().map(|(name, shifted)| {
        let side = Corpus::side_file(name, shifted, output, args.deleted.as_deref());
        Moved { path: spans.join(name), side, shifted }
    });
    let summary = summary(|status| corpus.files().map(|(_, file)| file.count(status)).sum());
    let status = args.common.finish(&Vec::from_iter(files), &summary, || {
        if args.common.strict && !corpus.warnings().is_empty() {
            return Err(Failure::error(
                1,
                format!("{summary}; with --strict, nothing was written"),
            ));
        }
        Ok(corpus.save_with_side_files(output, args.deleted.as_deref())?)
    })?;
    if errors.is_empty() { Ok(status) } else { Err(Failure::error(128, bad)) }
}
