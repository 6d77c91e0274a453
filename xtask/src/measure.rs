//! What a process costs.

use std::fmt;
use std::io::Read;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result};

/// The cost of one process or several. CPU time and memory are zero where the system hides them.
#[derive(Clone, Copy, Debug, Default)]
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

/// Runs `command` once.
pub(crate) fn measure(command: &mut Command) -> Result<Run> {
    let start = Instant::now();
    let spawned = command.stdout(Stdio::piped()).spawn();
    let mut child = spawned.with_context(|| format!("cannot run {command:?}"))?;
    let mut stdout = Vec::new();
    child.stdout.take().expect("it was piped").read_to_end(&mut stdout)?;
    let (status, cost) = wait(child)?;
    Ok(Run { status, stdout, cost: Cost { wall: start.elapsed(), ..cost } })
}

#[cfg(unix)]
fn wait(child: Child) -> Result<(ExitStatus, Cost)> {
    let wait4::ResUse { status, rusage } = wait4::Wait4::wait4(child)?;
    let cpu = rusage.utime + rusage.stime;
    Ok((status, Cost { cpu, peak_bytes: rusage.maxrss, ..Cost::default() }))
}

#[cfg(not(unix))]
fn wait(mut child: Child) -> Result<(ExitStatus, Cost)> {
    Ok((child.wait()?, Cost::default()))
}
