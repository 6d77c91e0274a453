//! What a process costs.

use std::ffi::OsString;
use std::io::Read;
use std::path::PathBuf;
use std::process::{self, Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};
use std::{env, fmt, fs};

use anyhow::{Context, Result};

/// The cost of one process or several. CPU time and memory are zero where the system hides them.
#[derive(Clone, Copy, Debug, Default, serde::Serialize, serde::Deserialize)]
pub(crate) struct Cost {
    pub(crate) wall: Duration,
    pub(crate) cpu: Duration,
    pub(crate) peak_bytes: u64,
}

/// The cost of running one after the other.
impl std::iter::Sum for Cost {
    fn sum<I: Iterator<Item = Self>>(costs: I) -> Self {
        costs.fold(Self::default(), |sum, cost| Self {
            wall: sum.wall + cost.wall,
            cpu: sum.cpu + cost.cpu,
            peak_bytes: sum.peak_bytes.max(cost.peak_bytes),
        })
    }
}

impl fmt::Display for Cost {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mebibytes = self.peak_bytes as f64 / f64::from(1 << 20);
        write!(f, "{:.2?} wall, {:.2?} CPU, {mebibytes:.1} MiB", self.wall, self.cpu)
    }
}

/// A finished process.
#[derive(Debug)]
pub(crate) struct Run {
    pub(crate) status: ExitStatus,
    pub(crate) stdout: Vec<u8>,
    pub(crate) cost: Cost,
}

/// Runs `command` once. Linux counts this process's peak memory as the child's too, so where
/// memory matters use [`measure_apart`].
pub(crate) fn measure(command: &mut Command) -> Result<Run> {
    let start = Instant::now();
    let spawned = command.stdout(Stdio::piped()).spawn();
    let mut child = spawned.with_context(|| format!("cannot run {command:?}"))?;
    let mut stdout = Vec::new();
    child.stdout.take().expect("it was piped").read_to_end(&mut stdout)?;
    let (status, cost) = wait(child)?;
    Ok(Run { status, stdout, cost: Cost { wall: start.elapsed(), ..cost } })
}

/// Runs `command` once with no input, as the child of a fresh and small process.
pub(crate) fn measure_apart(command: &Command) -> Result<Run> {
    let report = tempfile::NamedTempFile::new()?.into_temp_path();
    let mut relay = Command::new(env::current_exe()?);
    relay.arg("relay").arg(&report).arg("--").arg(command.get_program()).args(command.get_args());
    for (name, value) in command.get_envs() {
        match value {
            Some(value) => relay.env(name, value),
            None => relay.env_remove(name),
        };
    }
    let ended = relay.current_dir(command.get_current_dir().unwrap_or(".".as_ref())).output()?;
    if !ended.status.success() {
        eprint!("{}", String::from_utf8_lossy(&ended.stderr));
    }
    let cost = serde_json::from_slice(&fs::read(&report)?);
    let cost = cost.with_context(|| format!("cannot run {command:?}"))?;
    Ok(Run { status: ended.status, stdout: ended.stdout, cost })
}

#[derive(Debug, clap::Args)]
pub(crate) struct Relay {
    report: PathBuf,
    program: OsString,
    arguments: Vec<OsString>,
}

/// The other end of [`measure_apart`]. It exits as the program does.
pub(crate) fn relay(args: &Relay) -> Result<()> {
    let start = Instant::now();
    let (status, cost) = wait(Command::new(&args.program).args(&args.arguments).spawn()?)?;
    fs::write(&args.report, serde_json::to_vec(&Cost { wall: start.elapsed(), ..cost })?)?;
    process::exit(status.code().with_context(|| status.to_string())?)
}

#[cfg(unix)]
pub(crate) fn wait(child: Child) -> Result<(ExitStatus, Cost)> {
    let wait4::ResUse { status, rusage } = wait4::Wait4::wait4(child)?;
    let cpu = rusage.utime + rusage.stime;
    Ok((status, Cost { cpu, peak_bytes: rusage.maxrss, ..Cost::default() }))
}

#[cfg(not(unix))]
pub(crate) fn wait(mut child: Child) -> Result<(ExitStatus, Cost)> {
    Ok((child.wait()?, Cost::default()))
}
