//! Pack deltas: a result is never larger than the limit.
#![no_main]

#[path = "../../../crates/textmerge/src/git/store/delta.rs"]
mod delta;

libfuzzer_sys::fuzz_target!(|input: (&[u8], &[u8])| {
    const LIMIT: usize = 1 << 20;
    if let Ok(result) = delta::apply(input.0, input.1, LIMIT) {
        assert!(result.len() <= LIMIT);
    }
});
