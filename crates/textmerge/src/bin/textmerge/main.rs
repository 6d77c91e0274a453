//! The `textmerge` command. Each subcommand has a module with its `Args` and its `run`.

mod failure;

use std::process::ExitCode;

use failure::{Failure, Outcome};

fn run() -> Outcome {
    Err(Failure::usage("no command"))
}

fn main() -> ExitCode {
    run().unwrap_or_else(Failure::report)
}
