//! The blame step on the cases of `fixtures/blame.json`.

mod cases;

use blame_core::LineEdit::{self, Add, Keep, Remove};
use blame_core::{Pairing, step};
use serde_json::json;

/// The result, written as a fixture's `expected` is.
fn run(labels: &[&str], script: &[LineEdit<&str>], commit: &str, pairing: Pairing) -> String {
    match step(labels, script.iter().copied(), commit, pairing) {
        Ok(labels) => json!(labels).to_string(),
        Err(error) => json!({ "error": error.to_string() }).to_string(),
    }
}
