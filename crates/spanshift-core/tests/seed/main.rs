//! The span-shift rule on the cases of `fixtures/spanshift.json`.

mod cases;

use serde_json::json;
use spanshift_core::{Edit, Error, Span, shift_span};

/// The result, written as a fixture's `expected` is. A deleted span is `null`.
fn run(spans: &[(usize, usize)], replaced: (usize, usize), new_length: usize) -> String {
    let shift = |&(start, end): &(usize, usize)| {
        let edit = Edit::new(replaced.0, replaced.1, new_length)?;
        Ok(shift_span(Span::new(start, end)?, edit)?.map(|span| [span.start(), span.end()]))
    };
    match spans.iter().map(shift).collect::<Result<Vec<_>, Error>>() {
        Ok(spans) => json!(spans).to_string(),
        Err(error) => json!({ "error": error.to_string() }).to_string(),
    }
}
