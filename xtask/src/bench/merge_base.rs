//! `merge-base`: one query as a process, a batch of all merges, and `Dag` beside gix in process.

use anyhow::{Result, ensure};

use super::{Args, report};
use crate::measure::{Cost, measure};
use crate::merge_queries::{self, as_line, has_commit_graph};
use crate::tools::{Tools, cargo, sample};

pub(super) fn run(tools: &Tools, args: &Args) -> Result<()> {
    let merges = merge_queries::merges(tools)?;
    if merges.is_empty() {
        println!("merge-base: the repository has no merges");
        return Ok(());
    }
    let default = if has_commit_graph(tools)? { 500 } else { 50 };
    let picks = sample((0..merges.len()).collect(), args.sample.unwrap_or(default).max(1));
    let picked: Vec<_> = picks.iter().map(|&pick| merges[pick].clone()).collect();

    one_by_one(tools, "--no-all", &picked)?;
    let (sampled, answers) = one_by_one(tools, "--all", &picked)?;

    let mut batch = tools.textmerge();
    batch.args(["merge-base", "--all", "--stdin"]).stdin(merge_queries::input(&merges)?);
    let batch = measure(&mut batch)?;
    let lines = String::from_utf8(batch.stdout)?;
    let lines: Vec<_> = lines.lines().collect();
    let agree = picks.iter().zip(&answers).all(|(&pick, gits)| lines.get(pick) == Some(&&**gits));
    ensure!(batch.status.success() && agree, "the batch's answers are not git's");
    let scale = merges.len() as f64 / picks.len() as f64;
    let gits =
        Cost { wall: sampled.wall.mul_f64(scale), cpu: sampled.cpu.mul_f64(scale), ..sampled };
    let work = format!("merge-base --all --stdin, {} merges (git's cost scaled up)", merges.len());
    report(&work, batch.cost, "git", gits);

    let mut in_process = cargo();
    in_process.args(["bench", "--quiet", "--package", "textmerge", "--bench", "dag_and_gix"]);
    in_process.env("TEXTMERGE_BENCH_REPO", &tools.repo).stdin(merge_queries::input(&picked)?);
    ensure!(in_process.status()?.success(), "the comparison with gix failed");
    Ok(())
}

/// Runs a process of each program for each query, in turn. Returns git's cost and its answers.
fn one_by_one(tools: &Tools, mode: &str, queries: &[String]) -> Result<(Cost, Vec<String>)> {
    let (mut our_costs, mut git_costs, mut answers) = (Vec::new(), Vec::new(), Vec::new());
    for query in queries {
        let args = || ["merge-base", mode].into_iter().chain(query.split(' '));
        let ours = measure(tools.textmerge().args(args()))?;
        let gits = measure(tools.git().args(args()))?;
        ensure!(ours.stdout == gits.stdout, "the answers to {query} differ");
        our_costs.push(ours.cost);
        git_costs.push(gits.cost);
        answers.push(as_line(&gits.stdout));
    }
    let gits = git_costs.into_iter().sum();
    let work = format!("merge-base {mode}, a process for each of {} merges", queries.len());
    report(&work, our_costs.into_iter().sum(), "git", gits);
    Ok((gits, answers))
}
