//! Development tasks, run as `cargo xtask`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

mod bench;
mod fixtures;
mod measure;
mod merge_queries;
mod origins;
mod parity;
mod reformat;
mod tools;

use clap::Parser;

/// Development tasks for textmerge.
#[derive(Debug, Parser)]
#[command(bin_name = "cargo xtask")]
enum Task {
    /// Generate the snapshot tests from fixtures/
    Fixtures(fixtures::Args),
    /// Compare textmerge with git on a repository, and list each difference
    Parity(parity::Args),
    /// Time textmerge beside its peers on a repository
    Bench(bench::Args),
    /// Score --ignore-format on a commit that ran a formatter
    Reformat(reformat::Args),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Fixtures(args) => fixtures::run(&args),
        Task::Parity(args) => parity::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Reformat(args) => reformat::run(&args),
    }
}
