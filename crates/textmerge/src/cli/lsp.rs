//! `textmerge lsp`: the language server.

use std::io;
use std::process::ExitCode;

use crate::cli::failure::Outcome;
use crate::cli::globals::Globals;

const SETTINGS: &str = "\
Settings, in initializationOptions or under \"textmerge\":
  hints             \"hunk\" (the default), \"line\" or \"off\"
  format            With {author}, {email}, {age}, {date}, {subject} and {id}
  ignoreWhitespace  As blame -w
  ignoreFormat      As blame --ignore-format
  ignoreRefactoring As blame --ignore-refactoring; false gives git's answer
  index             false builds no index in the background
  words             Who wrote each word

Examples:
  textmerge lsp     The command to give your editor";

/// Show who wrote each line in an editor, as a language server on standard input and output
#[derive(Debug, clap::Args)]
#[command(after_help = SETTINGS)]
pub(crate) struct Args {
    /// Always so. Some editors add it.
    #[arg(long, hide = true)]
    stdio: bool,

    /// Some editors add it. The server ends with its input, so it need not watch the process.
    #[arg(long = "clientProcessId", hide = true, value_name = "PID")]
    client_process_id: Option<String>,
}

pub(crate) fn run(_: &Globals, _: &Args) -> Outcome {
    // The allocator is set for commands that end at once. A server lives long and has many idle
    // threads, whose freed pages would be a third of its memory.
    mimalloc::option_set(mimalloc::sys::mi_option_purge_delay, 0);
    // Huge pages would add a fifth. A kernel that refuses only costs that memory.
    #[cfg(target_os = "linux")]
    let _ = rustix::thread::disable_transparent_huge_pages(true);
    let was_shut_down = crate::lsp::serve(io::stdin().lock(), io::stdout())?;
    Ok(if was_shut_down { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}
