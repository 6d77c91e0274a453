//! The serialized forms of the types that have invariants, which are checked as they are read.

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::{ChangeSet, Edit, Offset, Span};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
#[serde(rename = "Span")]
struct StoredSpan {
    start: usize,
    end: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Edit")]
struct StoredEdit {
    start: usize,
    end: usize,
    new_len: usize,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "ChangeSet", bound = "O: Offset")]
struct StoredChangeSet<O> {
    version: u32,
    old_len: usize,
    edits: Vec<Edit<O>>,
}

/// As `{"start": 1, "end": 4}`.
impl<O: Offset> Serialize for Span<O> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        StoredSpan { start: self.start().get(), end: self.end().get() }.serialize(serializer)
    }
}

impl<'de, O: Offset> Deserialize<'de> for Span<O> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredSpan { start, end } = StoredSpan::deserialize(deserializer)?;
        Self::new(O::new(start), O::new(end)).map_err(D::Error::custom)
    }
}

/// As `{"start": 1, "end": 4, "new_len": 2}`.
impl<O: Offset> Serialize for Edit<O> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let range = self.replaced().range();
        StoredEdit { start: range.start, end: range.end, new_len: self.new_len() }
            .serialize(serializer)
    }
}

impl<'de, O: Offset> Deserialize<'de> for Edit<O> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredEdit { start, end, new_len } = StoredEdit::deserialize(deserializer)?;
        Self::new(O::new(start), O::new(end), new_len).map_err(D::Error::custom)
    }
}

/// As `{"version": 1, "old_len": 9, "edits": [...]}`.
impl<O: Offset> Serialize for ChangeSet<O> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let (old_len, edits) = (self.old_len().get(), self.edits().collect());
        StoredChangeSet { version: VERSION, old_len, edits }.serialize(serializer)
    }
}

impl<'de, O: Offset> Deserialize<'de> for ChangeSet<O> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let StoredChangeSet { version, old_len, edits } = Deserialize::deserialize(deserializer)?;
        if version != VERSION {
            let message = format!("change set has version {version}; this release reads {VERSION}");
            return Err(D::Error::custom(message));
        }
        Self::new(O::new(old_len), edits).map_err(D::Error::custom)
    }
}
