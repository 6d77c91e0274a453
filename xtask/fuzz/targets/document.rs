//! Saved document histories: one that loads saves, and loads again the same.
#![no_main]

use textmerge::document::History;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if let Ok(history) = serde_json::from_slice::<History<String>>(bytes) {
        let saved = serde_json::to_string(&history).unwrap();
        let loaded: History<String> = serde_json::from_str(&saved).unwrap();
        assert_eq!(serde_json::to_string(&loaded).unwrap(), saved);
    }
});
