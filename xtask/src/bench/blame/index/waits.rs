//! The four waits that a person meets: a long file in both formats from the index, and a long and a
//! young file without one.

use anyhow::{Result, ensure};
use bstr::BString;

use super::files::{LONG, blame};
use super::table::{Target, geometric_mean, row};
use super::{WITH, WITHOUT};
use crate::bench::Args;
use crate::bench::blame::files::Picks;
use crate::bench::blame::{in_turn, with_bloom_filters};
use crate::measure::Cost;
use crate::tools::{self, Tools};

pub(crate) fn run(tools: &Tools, args: &Args) -> Result<()> {
    let (tools, _graph) = with_bloom_filters(tools)?;
    let (tools, _clone) = tools.shared_clone()?;
    tools::stdout(tools.textmerge().args(["index", "--quiet", "HEAD"]))?;
    let Picks { busiest, youngest } = Picks::of(&tools, args.sample.unwrap_or(10))?;
    let mut long = Vec::new();
    for file in &busiest {
        let [gits] = in_turn(1, [&mut blame(tools.git(), WITH, &["HEAD"], file)])?;
        long.extend((gits.cost.wall >= LONG).then(|| file.clone()));
    }
    println!("waits, of {} long files and {} young ones", long.len(), youngest.len());
    if long.is_empty() {
        println!("  git needs {LONG:?} for none, so the most-changed files stand for long ones");
        long = busiest;
    }
    for (work, files, setting, format, runs, target) in [
        ("a long file from the index, -p", &long, WITH, "-p", [9, 1], 100.0),
        ("the same with --incremental", &long, WITH, "--incremental", [9, 1], 80.0),
        ("a long file with no index", &long, WITHOUT, "-p", [3, 1], 7.0),
        ("a young file with no index", &youngest, WITHOUT, "-p", [15, 15], 1.3),
    ] {
        let costs = files.iter().map(|file| compare(&tools, (setting, format, file), runs));
        let costs = costs.collect::<Result<Vec<_>>>()?;
        let mean =
            |of: fn(&[Cost; 2]) -> f64| geometric_mean(&Vec::from_iter(costs.iter().map(of)));
        let wall = mean(|[ours, _]| ours.wall.as_secs_f64() * 1e3);
        let in_cpu = mean(|[ours, gits]| gits.cpu.div_duration_f64(ours.cpu));
        let ratio = mean(|[ours, gits]| gits.wall.div_duration_f64(ours.wall));
        let work = format!("{work}, {wall:.1} ms, {in_cpu:.2}x in CPU time");
        row(&work, ratio, "times git", Target::AtLeast(target));
    }
    Ok(())
}

/// Our cost and git's, each the median of so many `runs`.
fn compare(
    tools: &Tools,
    (setting, format, file): (&str, &str, &BString),
    runs: [usize; 2],
) -> Result<[Cost; 2]> {
    let command = |program| blame(program, setting, &[format, "HEAD"], file);
    let [ours] = in_turn(runs[0], [&mut command(tools.textmerge())])?;
    let [gits] = in_turn(runs[1], [&mut command(tools.git())])?;
    ensure!(ours.stdout == gits.stdout, "the blames of {file} with {format} differ");
    Ok([ours.cost, gits.cost])
}
