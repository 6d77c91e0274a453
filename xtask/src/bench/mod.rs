//! `cargo xtask bench`: our cost as a ratio to a peer's in the same run. One module a kind of work.

mod blame;
mod merge_base;
mod merge_file;
mod resolve;

use anyhow::Result;
use clap::builder::PossibleValuesParser;

use crate::measure::Cost;
use crate::tools::{self, Tools};

type Benchmark = fn(&Tools, &Args) -> Result<()>;

/// Each kind's name for `--only`, and its benchmark.
const KINDS: &[(&str, Benchmark)] = &[
    ("waits", blame::index::waits::run),
    ("blame", blame::files::beside_git),
    ("gix-blame", blame::files::beside_gix),
    ("ignore-format", blame::ignoring::beside_plain),
    ("refactoring", blame::refactoring::accuracy),
    ("refactoring-cost", blame::refactoring::cost),
    ("reindent", blame::ignoring::reindented),
    ("blame-tree", blame::tree::beside_git),
    ("checkpoint", blame::tree::from_checkpoint),
    ("survival", blame::tree::survival),
    ("blame-scale", blame::scale::run),
    ("index", blame::index::run),
    ("index-scale", blame::index::scale::run),
    ("hints", blame::editing::hints::run),
    ("open-files", blame::editing::open_files::run),
    ("history", blame::editing::history::run),
    ("blame-diff", blame::editing::review::run),
    ("words", blame::words::beside_wikiwho),
    ("words-cost", blame::words::beside_lines),
    ("merge-base", merge_base::run),
    ("merge-file", merge_file::run),
    ("merge-limits", merge_file::limits),
    ("resolve", resolve::run),
];

#[derive(Debug, clap::Args)]
pub(crate) struct Args {
    #[command(flatten)]
    tools: tools::Args,

    /// Time only this kind of work; may be repeated
    #[arg(long, value_name = "KIND")]
    #[arg(value_parser = PossibleValuesParser::new(KINDS.iter().map(|kind| kind.0)))]
    only: Vec<String>,

    /// Let a fixed random sample of N files or merges stand for a slow peer's whole time
    #[arg(long, value_name = "N")]
    sample: Option<usize>,
}

/// Prints both costs, and the peer's divided by ours: above 1, we are ahead.
fn report(work: &str, ours: Cost, peer: &str, theirs: Cost) {
    println!("{work}\n  {:<10} {ours}\n  {peer:<10} {theirs}", "textmerge");
    println!(
        "  {:<10} {:.2}x wall, {:.2}x CPU, {:.2}x memory",
        "ratio",
        theirs.wall.div_duration_f64(ours.wall),
        theirs.cpu.div_duration_f64(ours.cpu),
        theirs.peak_bytes as f64 / ours.peak_bytes as f64,
    );
}

pub(crate) fn run(args: &Args) -> Result<()> {
    let tools = Tools::new(&args.tools)?;
    for (name, benchmark) in KINDS {
        if args.only.is_empty() || args.only.iter().any(|only| only == name) {
            benchmark(&tools, args)?;
        }
    }
    Ok(())
}
