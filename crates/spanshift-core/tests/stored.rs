//! Values that an earlier release stored must stay readable.
#![cfg(feature = "serde")]

use serde::{Deserialize, Serialize};
use serde_json::{Value, from_str};
use spanshift_core::{ByteOffset, ChangeSet, ContentChange, Mapped, Policy, Span, Unit};

#[derive(Serialize, Deserialize)]
struct Sample {
    change_set: ChangeSet,
    mapped: Mapped,
    unit: Unit,
    content_change: ContentChange,
}

#[test]
fn the_stored_sample_opens_and_is_written_back_the_same() {
    let stored = include_str!("samples/values-v1.json");
    let sample: Sample = from_str(stored).unwrap();
    let mapped = sample.change_set.map_span(Span::new(3, 7).unwrap(), Policy::default());
    assert_eq!(mapped, Ok(sample.mapped));
    let mut text = String::from("😀?");
    sample.content_change.apply::<ByteOffset>(&mut text).unwrap();
    assert_eq!(text, "😀!");
    assert_eq!(serde_json::to_value(&sample).unwrap(), from_str::<Value>(stored).unwrap());
}

#[test]
fn invariants_and_the_version_are_checked_on_reading() {
    assert!(from_str::<Span>(r#"{"start": 2, "end": 1}"#).is_err());
    let later = from_str::<ChangeSet>(r#"{"version": 2, "old_len": 0, "edits": []}"#);
    assert!(later.unwrap_err().to_string().contains("version 2"));
    let past = r#"{"version": 1, "old_len": 0, "edits": [{"start": 0, "end": 1, "new_len": 0}]}"#;
    assert!(from_str::<ChangeSet>(past).is_err());
}
