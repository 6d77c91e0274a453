//! Re-anchoring: the input is two texts around a form feed. A span that is kept or moved covers
//! the same text.
#![no_main]

use textmerge::anchor::{Status, reanchor};
use textmerge::spanshift_core::{ByteOffset, Span};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let Some((old, new)) = input.split_once('\x0c') else { return };
    let starts = old.char_indices().map(|(at, _)| at);
    let bounds: Vec<_> = starts.chain([old.len()]).map(ByteOffset).collect();
    let pairs = [0, 1, 3, 9].into_iter().flat_map(|len| bounds.iter().zip(bounds.iter().skip(len)));
    let spans: Vec<_> = pairs.map(|(&start, &end)| Span::between(start, end)).collect();
    for (span, placed) in spans.iter().zip(reanchor(old, new, &spans).unwrap()) {
        let text = &new[placed.span.range()];
        if matches!(placed.status, Status::Kept | Status::Moved) {
            assert_eq!(text, &old[span.range()]);
        }
    }
});
