//! Change sets: spans stay inside the text, and an inverse leads back to the old length.
#![no_main]

use textmerge::spanshift_core::{ByteOffset, ChangeSet, Edit, Policy, Span};

type Input = (usize, Vec<(usize, usize, usize)>, Vec<(usize, usize)>);

libfuzzer_sys::fuzz_target!(|input: Input| {
    let (len, edits, spans) = input;
    let edit = |(start, end, new_len)| Edit::new(ByteOffset(start), ByteOffset(end), new_len).ok();
    let edits = edits.into_iter().filter_map(edit);
    let Ok(changes) = ChangeSet::from_sequence(ByteOffset(len), edits) else { return };
    assert_eq!(changes.compose(&changes.invert()).unwrap().new_len(), ByteOffset(len));
    for (start, end) in spans {
        let span = Span::between(ByteOffset(start), ByteOffset(end));
        if let Ok(mapped) = changes.map_span(span, Policy::default()) {
            assert!(mapped.span.end() <= changes.new_len());
        }
    }
});
