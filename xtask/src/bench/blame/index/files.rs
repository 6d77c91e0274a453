//! The blame of single files from the index.

use std::process::Command;
use std::time::Duration;

use anyhow::{Context, Result, ensure};
use bstr::{BString, ByteSlice};

use super::table::{Target, geometric_mean, row};
use super::{WITH, WITHOUT};
use crate::bench::blame::files::Picks;
use crate::bench::blame::in_turn;
use crate::measure::{Run, measure_apart};
use crate::origins;
use crate::tools::{self, Tools};

/// A file is long if git takes this much.
pub(super) const LONG: Duration = Duration::from_millis(300);

pub(super) fn blame(
    mut program: Command,
    setting: &str,
    words: &[&str],
    file: &BString,
) -> Command {
    program.args(["-c", setting, "blame"]).args(words).arg("--").arg(file.to_os_str_lossy());
    program
}

/// Takes the long ones of the `count` most-changed files, and `count` others at random.
pub(super) fn run(tools: &Tools, revisions: [&str; 2], count: usize) -> Result<()> {
    let (mut long, mut plain, mut walls) = (Vec::new(), Vec::new(), Vec::new());
    for file in Picks::of(tools, count)?.busiest {
        for revision in revisions {
            // It fails where the file has another name in the older commit.
            let gits = measure_apart(&blame(tools.git(), WITH, &[revision], &file))?;
            if !gits.status.success() || gits.cost.wall < LONG {
                continue;
            }
            let ours = beside(tools, &[revision], &file, &gits)?;
            plain.push(gits.cost.wall.div_duration_f64(ours));
            walls.push(ours.as_secs_f64() * 1e3);
            long.push((revision, file.clone()));
        }
    }
    if long.is_empty() {
        println!("  git blames each of the most-changed files in under {LONG:?}");
    } else {
        let (count, wall) = (long.len(), geometric_mean(&walls));
        let work = format!("{count} long files, at the tip and 500 back, {wall:.1} ms");
        row(&work, geometric_mean(&plain), "times git", Target::None);
        in_open_repository(tools, &long)?;
    }

    let mut ratios = Vec::new();
    for file in tools::sample(origins::text_files(tools)?, count) {
        let [mut with, mut without] =
            [WITH, WITHOUT].map(|setting| blame(tools.textmerge(), setting, &["HEAD"], &file));
        let [with, without] = in_turn(7, [&mut with, &mut without])?;
        ensure!(with.stdout == without.stdout, "the index changed the blame of {file}");
        ratios.push(without.cost.wall.div_duration_f64(with.cost.wall));
    }
    let work = format!("{} files at random", ratios.len());
    row(&work, geometric_mean(&ratios), "times ours without", Target::AtLeast(1.0));
    let least = ratios.into_iter().fold(f64::INFINITY, f64::min);
    row("  the one that gains least", least, "times ours without", Target::None);
    Ok(())
}

/// Our time for what git printed.
fn beside(tools: &Tools, words: &[&str], file: &BString, gits: &Run) -> Result<Duration> {
    let [ours] = in_turn(7, [&mut blame(tools.textmerge(), WITH, words, file)])?;
    ensure!(ours.stdout == gits.stdout, "the blames of {file} with {words:?} differ");
    Ok(ours.cost.wall)
}

fn in_open_repository(tools: &Tools, files: &[(&str, BString)]) -> Result<()> {
    let mut timer = tools.isolated(&tools::build_release(&["--example=time_blame"])?);
    for (revision, file) in files {
        timer.arg(revision).arg(file.to_os_str_lossy());
    }
    let times = String::from_utf8(tools::stdout(&mut timer)?)?;
    for (column, work) in ["a file's first blame", "its later ones"].into_iter().enumerate() {
        let time = |line: &str| line.split(' ').nth(column)?.parse::<u32>().ok();
        let mut times = times.lines().map(time).collect::<Option<Vec<_>>>().context("no time")?;
        times.sort_unstable();
        let median = f64::from(times[times.len() / 2]) / 1e3;
        row(&format!("  in an open repository, {work}"), median, "ms, median", Target::AtMost(1.0));
    }
    Ok(())
}
