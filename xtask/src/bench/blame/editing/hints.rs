//! The language server after a keystroke, beside `git blame --contents` on the same buffer.

use std::fs;
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use bstr::ByteSlice;
use serde_json::{Value, json};

use super::server::{Server, work_tree};
use crate::bench::Args;
use crate::bench::blame::files::Picks;
use crate::bench::blame::{in_turn, with_bloom_filters};
use crate::origins;
use crate::tools::Tools;

const KEYSTROKES: usize = 101;

pub(crate) fn run(tools: &Tools, _: &Args) -> Result<()> {
    [false, true].into_iter().try_for_each(|sees_through| measure(tools, sees_through))
}

fn measure(tools: &Tools, sees_through: bool) -> Result<()> {
    let (tools, _graph) = with_bloom_filters(tools)?;
    let (tools, _clone) = tools.shared_clone()?;
    let tree = work_tree(&tools)?;
    let read = |file: &bstr::BString| {
        let path = tree.join(file.to_path_lossy());
        Some((fs::read_to_string(&path).ok()?, path))
    };
    let busiest = Picks::of(&tools, 30)?.busiest;
    let nearest =
        busiest.iter().filter_map(read).min_by_key(|(text, _)| text.lines().count().abs_diff(3000));
    let (text, path) = nearest.context("there is no text file")?;
    let mut lines: Vec<_> = text.split_inclusive('\n').map(str::to_owned).collect();

    let settings = json!({"format": "{id}", "ignoreRefactoring": sees_through, "index": false});
    let mut server = Server::start(&tools, &settings)?;
    let document = server.open(&path, &text)?;
    let at = |line: usize| json!({"line": line, "character": 0});
    let whole =
        json!({"textDocument": document, "range": {"start": at(0), "end": at(lines.len())}});
    let start = Instant::now();
    let mut hints = server.ask("textDocument/inlayHint", whole.clone())?;
    let first = start.elapsed();

    let (mut rng, mut times) = (fastrand::Rng::with_seed(1), Vec::<Duration>::new());
    for _ in 0..KEYSTROKES {
        let line = rng.usize(..lines.len());
        lines[line].insert(0, 'x');
        let change = json!({"range": {"start": at(line), "end": at(line)}, "text": "x"});
        let start = Instant::now();
        server.tell(
            "textDocument/didChange",
            json!({"textDocument": document, "contentChanges": [change]}),
        )?;
        hints = server.ask("textDocument/inlayHint", whole.clone())?;
        times.push(start.elapsed());
    }
    server.stop()?;

    fs::write(&path, lines.concat())?;
    let mut git = tools.git();
    git.current_dir(&tree).args(["blame", "-p", "--contents"]).arg(&path).arg("--").arg(&path);
    let [gits] = in_turn(3, [&mut git])?;
    let commits: Vec<_> =
        origins::of_porcelain(&gits.stdout)?.into_iter().map(|origin| origin.0).collect();
    let starts = (0..commits.len()).filter(|&line| line == 0 || commits[line] != commits[line - 1]);
    let expected = starts.map(|line| {
        (line as u64, commits[line].to_string()[..8].replace("00000000", "Not committed yet"))
    });
    let reply: Value = serde_json::from_slice(&hints)?;
    let hints = reply["result"].as_array().context("there are no hints")?;
    let found = hints.iter().filter_map(|hint| {
        Some((hint["position"]["line"].as_u64()?, hint["label"].as_str()?.to_owned()))
    });
    ensure!(sees_through || found.eq(expected), "the hints are not git's blame");

    times.sort();
    let (median, slow) = (times[KEYSTROKES / 2], times[KEYSTROKES * 95 / 100]);
    let mode = if sees_through { ", through refactorings" } else { "" };
    println!(
        "all {} hints of a file of {} lines, after a keystroke{mode}",
        hints.len(),
        lines.len()
    );
    println!("  {:<10} {median:.2?}; 95% within {slow:.2?}; {first:.1?} on opening", "textmerge");
    println!("  {:<10} {:.1?}", "git", gits.cost.wall);
    println!("  {:<10} {:.0}x wall", "ratio", gits.cost.wall.div_duration_f64(median));
    Ok(())
}
