//! Development tasks, run as `cargo xtask`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

mod api;
mod bench;
mod dist;
mod fixtures;
mod measure;
mod merge_queries;
mod npm;
mod origins;
mod package;
mod parity;
mod reformat;
mod replay;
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
    /// Write the snapshots of the public API
    Api(api::Args),
    /// Package the crates, then install and use them outside the checkout
    Package,
    /// Build a release: the wheel, an archive of the command, the extension and the npm package
    Dist(dist::Args),
    /// Build only the npm package and its example page
    Npm,
    /// Score --ignore-format on a commit that ran a formatter
    Reformat(reformat::Args),
    #[command(hide = true)]
    Relay(measure::Relay),
}

fn main() -> anyhow::Result<()> {
    match Task::parse() {
        Task::Fixtures(args) => fixtures::run(&args),
        Task::Parity(args) => parity::run(&args),
        Task::Bench(args) => bench::run(&args),
        Task::Api(args) => api::run(&args),
        Task::Dist(args) => dist::run(&args),
        Task::Npm => npm::run(),
        Task::Package => package::run(),
        Task::Reformat(args) => reformat::run(&args),
        Task::Relay(args) => measure::relay(&args),
    }
}
