//! The merge-base rule on the cases of `fixtures/mergebase.json`.

mod cases;

use mergebase_core::merge_bases;
use serde_json::json;

/// The result, written as a fixture's `expected` is.
fn run(parents: &[(&str, &[&str])], x: &str, y: &str) -> String {
    let parents = parents.iter().map(|&(commit, parents)| (commit, parents.iter().copied()));
    match merge_bases(parents, &x, &y) {
        Ok(bases) => json!(bases).to_string(),
        Err(error) => json!({ "error": error.to_string() }).to_string(),
    }
}
