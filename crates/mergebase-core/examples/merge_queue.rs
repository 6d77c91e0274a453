//! A merge queue that decides how to land each branch, and records the merges that it makes.

use std::error::Error;
use std::io::{self, Write};

use mergebase_core::Dag;

fn main() -> Result<(), Box<dyn Error>> {
    let history = [("v2", "v1"), ("fix", "v2"), ("docs", "v1"), ("more-docs", "docs")];
    let mut dag = Dag::from_parents(history.map(|(c, p)| (c.to_owned(), [p.to_owned()])))?;
    let mut main = "v2".to_owned();
    let mut out = io::stdout().lock();

    for branch in ["fix", "more-docs", "docs"] {
        let counts = dag.ahead_behind(branch, &main)?;
        if counts.ahead == 0 {
            writeln!(out, "{branch}: already landed")?;
        } else if counts.behind == 0 {
            writeln!(out, "{branch}: fast-forward")?;
            main = branch.to_owned();
        } else {
            let bases = dag.merge_bases(branch, &main)?;
            writeln!(out, "{branch}: merge {} commits from {bases:?}", counts.ahead)?;
            let merge = format!("merge-{branch}");
            dag.insert(merge.clone(), [main, branch.to_owned()])?;
            main = merge;
        }
    }
    Ok(())
}
