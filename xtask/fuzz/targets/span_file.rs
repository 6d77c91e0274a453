//! Span files of any format: the input is the old text, the new text and the file, between form
//! feeds. What is written fits the new text.
#![no_main]

use textmerge::formats::{ShiftOptions, shift};

libfuzzer_sys::fuzz_target!(|input: &str| {
    let [old, new, spans] = input.splitn(3, '\x0c').collect::<Vec<_>>()[..] else { return };
    let options = ShiftOptions::default().review(true);
    if let Ok(shifted) = shift(old, new, spans.as_bytes(), &options) {
        shift(new, new, shifted.contents().as_bytes(), &options.format(shifted.format())).unwrap();
    }
});
