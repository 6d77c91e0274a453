//! The saved form of a history, which `docs/documents.md` describes.
//!
//! It holds each revision's edits of its first parent, and no blame: that is worked out again as
//! the revisions are loaded, so it cannot disagree with the texts.

use std::borrow::Cow;
use std::fmt::Display;

use blame_core::Pairing;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::{Error, History};
use crate::diff::Lines;

#[derive(Serialize, Deserialize)]
#[serde(rename = "History")]
struct Saved<'a, Id> {
    version: Version,
    pairing: Pairing,
    revisions: Vec<SavedRevision<'a, Id>>,
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Revision")]
struct SavedRevision<'a, Id> {
    id: Id,
    parents: Vec<Id>,
    edits: Vec<SavedEdit<'a>>,
}

/// The lines `start..end` of the first parent, counted from 0, became `text`.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Edit")]
struct SavedEdit<'a> {
    start: u32,
    end: u32,
    text: Cow<'a, str>,
}

/// Checked as it is read, so that a newer format is reported as that and not as a missing field.
#[derive(Serialize)]
#[serde(transparent)]
struct Version(u32);

impl Version {
    const CURRENT: u32 = 1;
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            Self::CURRENT => Ok(Self(Self::CURRENT)),
            found => Err(de::Error::custom(format_args!(
                "the history has format version {found}, and this release reads version {}",
                Self::CURRENT
            ))),
        }
    }
}

impl<Id: Serialize> Serialize for History<Id> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let revisions = self.ids.iter().zip(&self.store.revisions).map(|(id, revision)| {
            let edits = revision.edits.iter().map(|edit| SavedEdit {
                start: edit.lines.start,
                end: edit.lines.end,
                text: Cow::Borrowed(&edit.new.text),
            });
            SavedRevision { id, parents: self.ids_of(&revision.parents), edits: edits.collect() }
        });
        let (version, pairing) = (Version(Version::CURRENT), self.store.pairing);
        Saved { version, pairing, revisions: revisions.collect() }.serialize(serializer)
    }
}

impl<'de, Id: Deserialize<'de> + Ord + Clone + Display> Deserialize<'de> for History<Id> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = Saved::<Id>::deserialize(deserializer)?;
        let mut history = Self::with_pairing(saved.pairing);
        for SavedRevision { id, parents, edits } in saved.revisions {
            let text = |old: &str| apply(old, &edits).ok_or_else(|| Damage::Edits(id.to_string()));
            history.add_with(id.clone(), parents, text).map_err(de::Error::custom)?;
        }
        Ok(history)
    }
}

#[derive(Debug, thiserror::Error)]
enum Damage {
    #[error("the edits of revision '{0}' are out of order, or go past the end of its parent")]
    Edits(String),
    #[error(transparent)]
    Revision(#[from] Error),
}

fn apply(old: &str, edits: &[SavedEdit]) -> Option<String> {
    let lines = Lines::new(old.as_bytes());
    let mut text = String::with_capacity(old.len());
    let mut passed = 0;
    for edit in edits {
        if ![passed, edit.start, edit.end, lines.len()].is_sorted() {
            return None;
        }
        text.push_str(&old[lines.offset(passed)..lines.offset(edit.start)]);
        text.push_str(&edit.text);
        passed = edit.end;
    }
    text.push_str(&old[lines.offset(passed)..]);
    Some(text)
}
