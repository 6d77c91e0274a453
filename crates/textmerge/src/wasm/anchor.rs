//! Spans from one text to another.

use std::fmt::Display;

use spanshift_core::{ByteOffset, Offset, Span, TextIndex, Utf16Offset};
use wasm_bindgen::prelude::*;

use super::Outcome;
use crate::anchor::{Alignment, Placement, Quote};

/// A JSON array of `each` of the spans whose ends are `offsets`. It is written by hand, since a
/// serializer would be a tenth of this entry point.
pub(super) fn for_spans<O: Offset, E: Display>(
    offsets: &[usize],
    mut each: impl FnMut(Span<O>) -> Result<String, E>,
) -> Outcome<String> {
    let mut items = Vec::new();
    for (index, &[start, end]) in offsets.as_chunks().0.iter().enumerate() {
        let wrong = |error: &dyn Display| JsError::new(&format!("spans[{index}]: {error}"));
        let span = Span::new(O::new(start), O::new(end)).map_err(|error| wrong(&error))?;
        items.push(each(span).map_err(|error| wrong(&error))?);
    }
    Ok(format!("[{}]", items.join(",")))
}

/// `span` as a JSON object, with one more field.
pub(super) fn span_with<O: Offset>(span: Span<O>, field: &str, word: &str) -> String {
    format!(r#"{{"start":{},"end":{},"{field}":"{word}"}}"#, span.start().get(), span.end().get())
}

fn placed(placement: Placement<Utf16Offset>) -> String {
    span_with(placement.span, "status", placement.status.as_str())
}

#[wasm_bindgen]
pub fn reanchor(old: &str, changed: &str, offsets: &[usize]) -> Outcome<String> {
    let alignment = Alignment::new(old, changed)?;
    for_spans(offsets, |span| alignment.place(span).map(placed))
}

#[wasm_bindgen(js_name = findQuote)]
pub fn find_quote(
    text: &str,
    prefix: &str,
    exact: &str,
    suffix: &str,
    near: Option<usize>,
) -> Outcome<String> {
    let (index, mut quote) = (TextIndex::new(text), Quote::new(prefix, exact, suffix));
    if let Some(near) = near {
        // It is a place in a text that is gone, so it may be anywhere in this one.
        let at = |near| index.convert::<_, ByteOffset>(Utf16Offset(near));
        quote = quote.near(at(near).or_else(|_| at(near - 1)).unwrap_or(ByteOffset(text.len())));
    }
    let found = quote.find(text)?;
    Ok(placed(Placement::new(index.convert_span(found.span)?, found.status)))
}
