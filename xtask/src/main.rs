//! Development tasks, run as `cargo xtask`.
#![allow(clippy::print_stdout, clippy::print_stderr)]

fn main() {}
