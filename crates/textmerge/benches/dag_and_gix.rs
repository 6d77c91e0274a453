//! `Dag` beside gix's merge-base, in one process, on the pairs that `cargo xtask bench` sends.
//!
//! The `Dag` is built beforehand, and gix has the commit-graph if there is one. gix is timed with
//! and without keeping its parsed commits between queries, and the faster counts.

use std::error::Error;
use std::io::{self, Write};
use std::time::{Duration, Instant};

use gix::ObjectId;
use textmerge::mergebase_core::Dag;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

fn main() -> Result<()> {
    let mut out = io::stdout();
    let Some(path) = std::env::var_os("TEXTMERGE_BENCH_REPO") else {
        return Ok(writeln!(out, "run `cargo xtask bench REPO --only merge-base`")?);
    };
    let repository = gix::discover(path)?;
    let mut pairs = Vec::new();
    for line in io::stdin().lines() {
        let ids = line?.split(' ').map(str::parse).collect::<std::result::Result<Vec<_>, _>>()?;
        pairs.extend(ids.first_chunk::<2>());
    }

    let mut commits = Vec::new();
    for info in repository.rev_walk(pairs.as_flattened().iter().copied()).all()? {
        commits.push(info.map(|info| (info.id, info.parent_ids))?);
    }
    let start = Instant::now();
    let dag = Dag::from_parents(commits)?;
    let built = start.elapsed();

    let (ours, our_answers) =
        time(&pairs, |[x, y]| Ok(dag.merge_bases(&x, &y)?.into_iter().copied().collect()))?;
    let commit_graph = repository.commit_graph_if_enabled()?;
    let mut graph = repository.revision_graph(commit_graph.as_ref());
    let (theirs, their_answers) = time(&pairs, |[x, y]| {
        let bases = repository.merge_bases_many_with_graph(x, &[y], &mut graph)?;
        Ok(bases.into_iter().map(gix::Id::detach).collect())
    })?;
    if our_answers != their_answers {
        return Err("the answers differ".into());
    }
    let (fresh, _) = time(&pairs, |[x, y]| {
        let mut graph = repository.revision_graph(commit_graph.as_ref());
        let bases = repository.merge_bases_many_with_graph(x, &[y], &mut graph)?;
        Ok(bases.into_iter().map(gix::Id::detach).collect())
    })?;

    writeln!(out, "merge bases in process, {} pairs", pairs.len())?;
    writeln!(out, "  Dag        {ours:.2?}, after {built:.2?} to build {} commits", dag.len())?;
    writeln!(
        out,
        "  gix        {theirs:.2?} with one graph, {fresh:.2?} with a new one each time"
    )?;
    Ok(writeln!(out, "  ratio      {:.2}x wall", theirs.min(fresh).div_duration_f64(ours))?)
}

/// The better of two passes over `pairs`, and the sorted bases of each.
fn time(
    pairs: &[[ObjectId; 2]],
    mut query: impl FnMut([ObjectId; 2]) -> Result<Vec<ObjectId>>,
) -> Result<(Duration, Vec<Vec<ObjectId>>)> {
    let mut pass = || -> Result<_> {
        let start = Instant::now();
        let answers = pairs.iter().map(|&pair| query(pair)).collect::<Result<Vec<_>>>()?;
        Ok((start.elapsed(), answers))
    };
    let (time, mut answers) = pass()?.min(pass()?);
    answers.iter_mut().for_each(|bases| bases.sort_unstable());
    Ok((time, answers))
}
