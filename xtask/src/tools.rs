//! The two programs that are compared, and the repository that they run in.

use std::env;
use std::ffi::OsStr;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread;

use anyhow::{Context, Result, ensure};

/// The release of git whose answers are ours.
const REFERENCE_VERSION: &str = "git version 2.56";

/// The published crates, each after those that it depends on.
pub(crate) const CRATES: [&str; 4] =
    ["blame-core", "mergebase-core", "spanshift-core", "textmerge"];

pub(crate) const VERSION: &str = env!("CARGO_PKG_VERSION");

/// The top of the workspace.
pub(crate) fn workspace() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR")).parent().expect("xtask is inside the workspace")
}

/// Writes a generated file of the workspace, or if `check` is set only looks at it. Returns whether
/// it now holds `text`.
pub(crate) fn update_generated(name: &str, text: &str, check: bool) -> Result<bool> {
    let path = workspace().join(name);
    let old = std::fs::read_to_string(&path).unwrap_or_default();
    if old.lines().eq(text.lines()) {
        println!("{name}: up to date");
    } else if check {
        println!("{name}: stale");
        for (sign, these, those) in [('-', &*old, text), ('+', text, &*old)] {
            let those: std::collections::HashSet<_> = those.lines().collect();
            let only = these.lines().filter(|line| !those.contains(line));
            only.take(20).for_each(|line| println!("  {sign} {line}"));
        }
        return Ok(false);
    } else {
        std::fs::write(&path, text).with_context(|| name.to_owned())?;
        println!("{name}: written");
    }
    Ok(true)
}

/// Cargo, to be run at the top of the workspace.
pub(crate) fn cargo() -> Command {
    let mut command = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()));
    command.current_dir(workspace());
    command
}

/// Where cargo puts what it builds.
pub(crate) fn target_directory() -> Result<PathBuf> {
    let metadata = stdout(cargo().args(["metadata", "--no-deps", "--format-version=1"]))?;
    let metadata: serde_json::Value = serde_json::from_slice(&metadata)?;
    Ok(metadata["target_directory"].as_str().context("cargo names no target folder")?.into())
}

#[derive(Debug, clap::Args)]
#[group(skip)]
pub(crate) struct Args {
    /// Any clone, bare or not. It is only read
    repo: PathBuf,

    /// The textmerge to run [default: a fresh release build]
    #[arg(long, value_name = "FILE")]
    textmerge: Option<PathBuf>,
}

/// Git (`REF_GIT`, or the one on the path), textmerge and a repository.
#[derive(Clone, Debug)]
pub(crate) struct Tools {
    pub(crate) repo: PathBuf,
    git: PathBuf,
    textmerge: PathBuf,
}

impl Tools {
    pub(crate) fn new(args: &Args) -> Result<Self> {
        let real = |path: &Path| path.canonicalize().with_context(|| path.display().to_string());
        let repo = real(&args.repo)?;
        let build = || build_release(&["--package=textmerge"]);
        let tools = Self::installed(repo, args.textmerge.as_deref().map_or_else(build, real)?);
        let version = tools.git_text(["--version"])?;
        if !version.starts_with(REFERENCE_VERSION) {
            eprintln!("warning: {} is not {REFERENCE_VERSION}; set REF_GIT", version.trim());
        }
        Ok(tools)
    }

    /// Any release of git, beside this `textmerge`.
    pub(crate) fn installed(repo: PathBuf, textmerge: PathBuf) -> Self {
        Self {
            repo,
            git: env::var_os("REF_GIT").map_or_else(|| "git".into(), PathBuf::from),
            textmerge,
        }
    }

    /// A bare clone that borrows the repository's objects, for work that writes.
    pub(crate) fn shared_clone(&self) -> Result<(Self, tempfile::TempDir)> {
        let folder = tempfile::tempdir()?;
        stdout(
            self.git().args(["clone", "--quiet", "--bare", "--shared", "."]).arg(folder.path()),
        )?;
        Ok((Self { repo: folder.path().to_owned(), ..self.clone() }, folder))
    }

    /// Git, to be run in the repository.
    pub(crate) fn git(&self) -> Command {
        self.isolated(&self.git)
    }

    /// Our binary, to be run in the repository.
    pub(crate) fn textmerge(&self) -> Command {
        self.isolated(&self.textmerge)
    }

    /// What git prints; it must succeed.
    pub(crate) fn git_text(&self, args: impl IntoIterator<Item: AsRef<OsStr>>) -> Result<String> {
        Ok(String::from_utf8_lossy(&stdout(self.git().args(args))?).into_owned())
    }

    /// A command that the user's own settings do not reach.
    pub(crate) fn isolated(&self, program: &Path) -> Command {
        let mut command = Command::new(program);
        for (name, _) in env::vars_os() {
            if name.to_string_lossy().starts_with("GIT_") {
                command.env_remove(name);
            }
        }
        command
            .current_dir(&self.repo)
            .stdin(Stdio::null())
            .env("GIT_CONFIG_GLOBAL", if cfg!(windows) { "NUL" } else { "/dev/null" })
            .envs([("GIT_CONFIG_NOSYSTEM", "1"), ("LC_ALL", "C"), ("TZ", "UTC")]);
        command
    }
}

/// Runs a command that must succeed.
pub(crate) fn succeed(command: &mut Command) -> Result<()> {
    let status = command.status().with_context(|| format!("cannot run {command:?}"))?;
    ensure!(status.success(), "{command:?}: {status}");
    Ok(())
}

/// The standard output of a command that must succeed.
pub(crate) fn stdout(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot run {command:?}"))?;
    let stderr = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success(), "{command:?}: {}\n{stderr}", output.status);
    Ok(output.stdout)
}

/// Builds the one executable that cargo's `selection` names, and returns its path.
pub(crate) fn build_release(selection: &[&str]) -> Result<PathBuf> {
    let mut build = cargo();
    build.args(["build", "--release"]).args(selection);
    build.arg("--message-format=json-render-diagnostics").stderr(Stdio::inherit());
    serde_json::Deserializer::from_slice(&stdout(&mut build)?)
        .into_iter::<serde_json::Value>()
        .filter_map(|message| Some(PathBuf::from(message.ok()?["executable"].as_str()?)))
        .last()
        .context("cargo built no executable")
}

/// `work` applied to each item on every core, with the results in the items' order.
pub(crate) fn parallel_map<T: Sync, R: Send>(
    items: &[T],
    work: impl Fn(&T) -> Result<R> + Sync,
) -> Result<Vec<R>> {
    let next = AtomicUsize::new(0);
    let worker = || -> Result<Vec<(usize, R)>> {
        let indexes = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indexes.map_while(|index| Some(work(items.get(index)?).map(|done| (index, done)))).collect()
    };
    let cores = thread::available_parallelism().map_or(1, usize::from);
    let mut results = Vec::with_capacity(items.len());
    thread::scope(|scope| -> Result<()> {
        for handle in (0..cores).map(|_| scope.spawn(worker)).collect::<Vec<_>>() {
            results.extend(handle.join().expect("a worker panicked")?);
        }
        Ok(())
    })?;
    results.sort_by_key(|&(index, _)| index);
    Ok(results.into_iter().map(|(_, result)| result).collect())
}

/// At most `count` of `items`, the same ones on every run.
pub(crate) fn sample<T>(mut items: Vec<T>, count: usize) -> Vec<T> {
    if count < items.len() {
        fastrand::Rng::with_seed(1).shuffle(&mut items);
        items.truncate(count);
    }
    items
}
