//! Running git and textmerge, apart from the settings of whoever runs the tests.

use std::env;
use std::ffi::OsStr;
use std::io::Write;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::OnceLock;

use bstr::{BString, ByteSlice};

use super::EPOCH;

/// How a process ended.
#[derive(Debug, PartialEq, Eq)]
pub(crate) struct Output {
    pub(crate) status: i32,
    pub(crate) stdout: BString,
    pub(crate) stderr: BString,
}

impl Output {
    /// Standard output as text, of a process that must have succeeded.
    #[track_caller]
    pub(crate) fn success(self) -> String {
        assert_eq!(self.status, 0, "{}", self.stderr);
        self.stdout.to_string()
    }

    /// Asserts the status, and that standard error holds `message`.
    #[track_caller]
    pub(crate) fn assert_fails(&self, status: i32, message: &str) {
        assert!(self.status == status && self.stderr.contains_str(message), "{self:#?}");
    }
}

/// Git, to be run in `directory`.
pub(crate) fn git_command(directory: &Path) -> Command {
    isolated(env::var_os("REF_GIT").unwrap_or_else(|| "git".into()), directory)
}

/// Our binary, to be run in `directory`.
pub(crate) fn textmerge_command(directory: &Path) -> Command {
    isolated(env!("CARGO_BIN_EXE_textmerge"), directory)
}

fn isolated(program: impl AsRef<OsStr>, directory: &Path) -> Command {
    let mut command = Command::new(program);
    for (name, _) in env::vars_os().filter(|(name, _)| name.to_string_lossy().starts_with("GIT_")) {
        command.env_remove(name);
    }
    for role in ["AUTHOR", "COMMITTER"] {
        command.env(format!("GIT_{role}_NAME"), "Cam Committer");
        command.env(format!("GIT_{role}_EMAIL"), "cam@example.com");
        command.env(format!("GIT_{role}_DATE"), format!("{EPOCH} +0000"));
    }
    command
        .current_dir(directory)
        .env("GIT_CONFIG_GLOBAL", if cfg!(windows) { "NUL" } else { "/dev/null" })
        .envs([("GIT_CONFIG_NOSYSTEM", "1"), ("LC_ALL", "C"), ("TZ", "UTC")])
        .env_remove("NO_COLOR");
    command
}

/// Runs `command` to its end, with empty input.
pub(crate) fn run(command: &mut Command) -> Output {
    run_with_input(command, b"")
}

/// Runs `command` to its end, with `input` on standard input.
pub(crate) fn run_with_input(command: &mut Command, input: impl AsRef<[u8]>) -> Output {
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    let (mut stdin, input) = (child.stdin.take().unwrap(), input.as_ref());
    let output = std::thread::scope(|scope| {
        // A process may stop before it has read everything.
        scope.spawn(move || drop(stdin.write_all(input)));
        child.wait_with_output().unwrap()
    });
    let status = output.status.code().unwrap_or_else(|| panic!("{command:?}: {}", output.status));
    Output { status, stdout: output.stdout.into(), stderr: output.stderr.into() }
}

/// Asserts that textmerge and git both succeed and print the same, and returns our output.
#[track_caller]
pub(crate) fn assert_agrees(directory: &Path, args: &[impl AsRef<OsStr>], input: &[u8]) -> Output {
    assert_exits_alike(directory, args, input, |_| 0)
}

/// As [`assert_agrees`], where both must end with the `status` that goes with git's output.
#[track_caller]
pub(crate) fn assert_exits_alike(
    directory: &Path,
    args: &[impl AsRef<OsStr>],
    input: &[u8],
    status: impl FnOnce(&[u8]) -> i32,
) -> Output {
    let ours = run_with_input(textmerge_command(directory).args(args), input);
    let gits = run_with_input(git_command(directory).args(args), input);
    let args: Vec<_> = args.iter().map(AsRef::as_ref).collect();
    assert!(
        ours.status == gits.status && ours.stdout == gits.stdout,
        "{args:?}\n--- textmerge, status {}\n{}{}\n--- git, status {}\n{}{}",
        ours.status,
        ours.stdout,
        ours.stderr,
        gits.status,
        gits.stdout,
        gits.stderr,
    );
    assert_eq!(ours.status, status(&gits.stdout), "both of {args:?}: {}", ours.stderr);
    ours
}

/// Whether git is version `major.minor` or later. Where `REQUIRE_REF_GIT` is set, as in CI, it must
/// be, so that no comparison is skipped there.
#[track_caller]
pub(crate) fn git_at_least(major: u32, minor: u32) -> bool {
    static VERSION: OnceLock<(u32, u32)> = OnceLock::new();
    let version = VERSION.get_or_init(|| {
        let text = run(git_command(Path::new(".")).arg("--version")).success();
        let mut numbers = text.split([' ', '.']).filter_map(|word| word.trim().parse().ok());
        (numbers.next().unwrap(), numbers.next().unwrap())
    });
    let is_recent = *version >= (major, minor);
    assert!(is_recent || env::var_os("REQUIRE_REF_GIT").is_none(), "needs git {major}.{minor}");
    is_recent
}
