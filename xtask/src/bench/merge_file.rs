//! `merge-file`: real merges as processes and in process, and generated ones of extreme shapes.

use std::fs;
use std::io::{Seek, Write};
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};

use super::{Args, report};
use crate::measure::{Cost, measure_apart};
use crate::replay::{self, CommitMerge};
use crate::tools::{Tools, cargo};

const DEFAULT_SAMPLE: usize = 300;
const NAMES: [&str; 3] = ["ours", "base", "theirs"];

pub(super) fn run(tools: &Tools, args: &Args) -> Result<()> {
    let merges = replay::merges(tools, args.sample.unwrap_or(DEFAULT_SAMPLE))?;
    let files: Vec<_> = merges.iter().flat_map(CommitMerge::three_way_files).collect();
    let names = files.iter().flat_map(|(blobs, _)| blobs.iter().map(String::as_str));
    let blobs = replay::blobs(tools.git(), names)?;
    let texts: Vec<[&[u8]; 3]> = (files.iter())
        .map(|(names, _)| names.each_ref().map(|name| &blobs[name.as_str()][..]))
        .filter(|texts| texts.iter().all(|text| !text.contains(&0)))
        .collect();
    if texts.is_empty() {
        println!("merge-file: the repository has no file that both sides of a merge changed");
        return Ok(());
    }

    // As a merge driver, the command runs in a work tree and reads its settings.
    let folder = tempfile::tempdir()?;
    ensure!(tools.git().args(["init", "--quiet"]).arg(folder.path()).status()?.success());
    for (flags, mode) in [(&["-p"][..], "to standard output"), (&[], "in place")] {
        let costs = texts.iter().map(|texts| both(tools, folder.path(), texts, flags));
        let (ours, gits): (Vec<_>, Vec<_>) = costs.collect::<Result<_>>()?;
        let work = format!("merge-file {mode}, a process for each of {} merges", texts.len());
        report(&work, ours.into_iter().sum(), "git", gits.into_iter().sum());
    }

    let mut input = tempfile::tempfile()?;
    for text in texts.as_flattened() {
        input.write_all(&[text, &b"\0"[..]].concat())?;
    }
    input.rewind()?;
    let mut peers = cargo();
    peers.args(["bench", "--quiet", "--package", "xtask", "--features", "merge-peers"]);
    peers.args(["--bench", "merge_peers"]).stdin(input);
    ensure!(peers.status()?.success(), "the comparison with other libraries failed");
    Ok(())
}

/// Our cost and git's for one merge, whose results must agree.
fn both(tools: &Tools, folder: &Path, texts: &[&[u8]; 3], flags: &[&str]) -> Result<(Cost, Cost)> {
    let run = |mut program: Command| -> Result<_> {
        NAMES.iter().zip(texts).try_for_each(|(name, text)| fs::write(folder.join(name), text))?;
        let run =
            measure_apart(program.current_dir(folder).arg("merge-file").args(flags).args(NAMES))?;
        Ok((run.cost, (run.status, run.stdout, fs::read(folder.join(NAMES[0]))?)))
    };
    let ((ours, our_result), (gits, git_result)) = (run(tools.textmerge())?, run(tools.git())?);
    ensure!(our_result == git_result, "the results differ; run `cargo xtask parity`");
    Ok((ours, gits))
}

/// Ours, the base and theirs, from a function of the side's name and the line's index.
fn generate(lines: usize, mut line: impl FnMut(&str, usize) -> String) -> [String; 3] {
    NAMES.map(|side| (0..lines).map(|index| line(side, index) + "\n").collect())
}

fn alternate(lines: usize) -> [String; 3] {
    generate(lines, |side, index| format!("{} {index}", if index % 2 == 0 { "line" } else { side }))
}

pub(super) fn limits(tools: &Tools, _: &Args) -> Result<()> {
    let folder = tempfile::tempdir()?;
    let time = |work: &str, texts: [String; 3], algorithm: &str| -> Result<()> {
        let flags = ["-p", &format!("--diff-algorithm={algorithm}")];
        let (ours, gits) =
            both(tools, folder.path(), &texts.each_ref().map(String::as_bytes), &flags)?;
        report(&format!("merge-file, {algorithm}: {work}"), ours, "git", gits);
        Ok(())
    };
    for lines in [100_000, 400_000] {
        time(&format!("{lines} lines, every second one changed"), alternate(lines), "myers")?;
    }
    time("20000 lines, every second one changed", alternate(20_000), "histogram")?;
    let long = generate(1_000_000, |side, index| match (side, index % 1000) {
        ("ours", 0) | ("theirs", 500) => format!("{side} {index}"),
        _ => format!("line number {index} of a long file"),
    });
    time("1000000 lines, 1000 changed on each side", long, "myers")?;
    let wide = generate(1, |side, _| "word ".repeat(10_000_000) + side);
    time("one line of 50 MB", wide, "myers")?;
    let mut rng = fastrand::Rng::with_seed(1);
    let noise = generate(100_000, |_, _| rng.u8(0..4).to_string());
    time("100000 random lines of four values", noise, "myers")
}
