//! The Bloom chunks of a commit-graph: filters with every bit set rule nothing out.
#![no_main]

#[path = "../../../crates/textmerge/src/git/store/bloom.rs"]
mod bloom;

libfuzzer_sys::fuzz_target!(|input: (u8, &[u8], &[u8], &[u8])| {
    let (nth, path, ends, data) = input;
    let key = bloom::BloomKey::new(path);
    if (bloom::Filters { ends, data }).rule_out(nth.into(), &key).is_some() {
        assert!(data[12..].iter().any(|&byte| byte != 0xff));
    }
});
