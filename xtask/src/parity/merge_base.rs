//! `merge-base` on the parents of every merge and on random commits, in each of its modes.

use anyhow::{Result, ensure};

use super::{Args, Tally, difference};
use crate::merge_queries::{self, as_line, has_commit_graph};
use crate::tools::{Tools, parallel_map, sample, stdout};

const RANDOM_PAIRS: usize = 2000;

/// Without a commit-graph, git can take a second for one query.
const SAMPLE_WITHOUT_GRAPH: usize = 200;

pub(super) fn check(tools: &Tools, args: &Args) -> Result<Tally> {
    let default = if has_commit_graph(tools)? { usize::MAX } else { SAMPLE_WITHOUT_GRAPH };
    let limit = args.sample.unwrap_or(default);
    let merges = sample(merge_queries::merges(tools)?, limit);
    let pairs = merge_queries::random(tools, limit.min(RANDOM_PAIRS), 2)?;
    println!("merge-base: {} merges and {} random pairs", merges.len(), pairs.len());

    let mut tally = Tally::default();
    let queries = [merges, pairs.clone()].concat();
    let answers = compare_batch(tools, "--all", &queries, &mut tally)?;
    // Only where there are several bases does git have one to choose.
    let several = queries.into_iter().zip(answers).filter(|(_, bases)| bases.contains(' '));
    let several: Vec<_> = several.map(|(query, _)| query).collect();
    compare_batch(tools, "--no-all", &several, &mut tally)?;

    let triples = merge_queries::random(tools, pairs.len().div_ceil(20), 3)?;
    let modes = [
        ("--no-all", &triples[..]),
        ("--octopus --all", &triples),
        ("--independent", &triples),
        ("--is-ancestor", &pairs[..triples.len()]),
    ];
    for (mode, queries) in modes {
        tally.extend(parallel_map(queries, |query| {
            difference(tools, &Vec::from_iter(format!("merge-base {mode} {query}").split(' ')))
        })?);
    }
    Ok(tally)
}

/// Compares one `--stdin` with a git process for each query, and returns our answers.
fn compare_batch(
    tools: &Tools,
    mode: &str,
    queries: &[String],
    tally: &mut Tally,
) -> Result<Vec<String>> {
    let mut batch = tools.textmerge();
    batch.args(["merge-base", mode, "--stdin"]).stdin(merge_queries::input(queries)?);
    let ours: Vec<_> = String::from_utf8(stdout(&mut batch)?)?.lines().map(String::from).collect();
    ensure!(ours.len() == queries.len(), "{} answers to {} queries", ours.len(), queries.len());
    let gits = parallel_map(queries, |query| {
        Ok(as_line(&tools.git().args(["merge-base", mode]).args(query.split(' ')).output()?.stdout))
    })?;
    tally.extend(queries.iter().zip(&ours).zip(gits).map(|((query, ours), gits)| {
        (*ours != gits).then(|| format!("{mode} {query}: {ours:?}, git's is {gits:?}"))
    }));
    Ok(ours)
}
