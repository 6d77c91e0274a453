//! The dates of `--since`: any text is some moment.
#![no_main]

libfuzzer_sys::fuzz_target!(|text: &str| {
    textmerge::git::parse_date(text);
});
