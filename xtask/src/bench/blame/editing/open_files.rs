//! The language server's memory with 500 open files, beside `git blame` of each.

use std::time::{Duration, Instant};
use std::{fs, thread};

use anyhow::{Result, ensure};
use serde_json::{Value, json};

use super::server::{Server, work_tree};
use crate::bench::{Args, report};
use crate::measure::{Cost, measure};
use crate::tools::Tools;

const FILES: usize = 500;

/// How long the server may take over its index.
const PATIENCE: Duration = Duration::from_secs(600);

pub(crate) fn run(tools: &Tools, args: &Args) -> Result<()> {
    let (tools, _clone) = tools.shared_clone()?;
    let tree = work_tree(&tools)?;
    let listed = tools.git_text(["ls-tree", "-rz", "--name-only", "HEAD"])?;
    let mut names = Vec::from_iter(listed.split_terminator('\0'));
    fastrand::Rng::with_seed(1).shuffle(&mut names);
    // A name is put in a URI as it is.
    let plain = names.into_iter().filter(|name| !name.contains(['%', '#', '?']));
    let read = |name| Some((name, fs::read_to_string(tree.join(name)).ok()?));
    let files = Vec::from_iter(plain.filter_map(read).take(FILES));

    let sample = &files[..files.len().min(args.sample.unwrap_or(FILES))];
    let blame = |(name, _): &(&str, _)| {
        Ok(measure(tools.git().args(["blame", "--incremental", "HEAD", "--", name]))?.cost)
    };
    let gits: Cost = sample.iter().map(blame).sum::<Result<_>>()?;
    let scale = |time: Duration| time.mul_f64(files.len() as f64 / sample.len() as f64);
    let gits = Cost { wall: scale(gits.wall), cpu: scale(gits.cpu), ..gits };

    let plain = json!({"ignoreRefactoring": false, "index": false});
    for (mode, settings) in [("git's answer", plain), ("by default", Value::Null)] {
        let (start, mut server) = (Instant::now(), Server::start(&tools, &settings)?);
        let open = |(name, text): &(&str, String)| server.open(&tree.join(name), text);
        let documents = files.iter().map(open).collect::<Result<Vec<_>>>()?;
        let at = |line: u32| json!({"line": line, "character": 0});
        for (id, document) in (1..).zip(documents) {
            let range = json!({"start": at(0), "end": at(u32::MAX)});
            server.send(
                id,
                "textDocument/inlayHint",
                json!({"textDocument": document, "range": range}),
            )?;
        }
        let mut answered = 0;
        while answered < files.len() {
            let message: Value = serde_json::from_slice(&server.receive()?)?;
            ensure!(message["error"].is_null(), "{message}");
            answered += usize::from(message["method"].is_null());
        }
        let wall = start.elapsed();
        while settings.is_null() && !tools.repo.join("textmerge/manifest").exists() {
            ensure!(start.elapsed() < wall + PATIENCE, "the server built no index");
            thread::sleep(Duration::from_millis(100));
        }
        let work = format!("the hints of {} files at once, {mode}", files.len());
        report(&work, Cost { wall, ..server.stop()? }, "git", gits);
    }
    Ok(())
}
