//! The saved form of a history, which `docs/library.md` describes.
//!
//! It holds each revision's edits of its first parent, and no blame, so the two cannot disagree.
//! The edits are the diff that blame needs, which is why loading need not make the texts.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use blame_core::Pairing;
use blame_core::diff::Lines;
use serde::{Deserialize, Deserializer, Serialize, Serializer, de};

use super::store::{Cursor, Index};
use super::{Error, History};

#[derive(Serialize, Deserialize)]
#[serde(rename = "History")]
pub(super) struct Saved<'a, Id> {
    version: FormatVersion,
    pairing: Pairing,
    revisions: Vec<SavedRevision<'a, Id>>,
}

/// One line of JSON, in a file or between replicas. Only JSON can leave out a field, so this is not
/// [`Saved`], which is for any of serde's formats.
#[derive(Serialize, Deserialize)]
#[serde(expecting = "a saved history")]
pub(super) struct Part<'a, Id> {
    version: FormatVersion,
    pairing: Pairing,
    revisions: Vec<SavedRevision<'a, Id>>,
    /// Revisions that its writer left out, each with the [`digest`] of its text.
    #[serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")]
    shared: Vec<(Id, String)>,
}

/// FNV-1a, of 64 bits. It tells apart two texts that got one id by mistake.
pub(super) fn digest(text: &str) -> String {
    let step = |hash: u64, byte| (hash ^ u64::from(byte)).wrapping_mul(0x100_0000_01b3);
    format!("{:016x}", text.bytes().fold(0xcbf2_9ce4_8422_2325, step))
}

#[derive(Serialize, Deserialize)]
#[serde(rename = "Revision")]
struct SavedRevision<'a, Id> {
    id: Id,
    parents: Vec<Id>,
    edits: Vec<SavedEdit<'a>>,
}

/// The lines `start..end` of the first parent, counted from 0, became `text`.
#[derive(Serialize, Deserialize, PartialEq)]
#[serde(rename = "Edit")]
struct SavedEdit<'a> {
    start: u32,
    end: u32,
    text: Cow<'a, str>,
}

/// Checked as it is read, so that a newer format is reported as that and not as a missing field.
#[derive(Serialize)]
#[serde(transparent)]
struct FormatVersion(u32);

impl FormatVersion {
    const CURRENT: u32 = 1;
}

impl<'de> Deserialize<'de> for FormatVersion {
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

impl<Id> History<Id> {
    /// The revisions at `indexes`, with each id as `name` gives it.
    pub(super) fn saved<'a, Name>(
        &'a self,
        indexes: impl IntoIterator<Item = Index>,
        name: impl Fn(&'a Id) -> Name,
    ) -> Saved<'a, Name> {
        let revisions = indexes.into_iter().map(|index| SavedRevision {
            id: name(&self.ids[index]),
            parents: self
                .ids_of(&self.store.revisions[index].parents)
                .into_iter()
                .map(&name)
                .collect(),
            edits: self.saved_edits(index),
        });
        let (version, pairing) = (FormatVersion(FormatVersion::CURRENT), self.store.pairing);
        Saved { version, pairing, revisions: revisions.collect() }
    }

    fn saved_edits(&self, index: Index) -> Vec<SavedEdit<'_>> {
        let edits = self.store.revisions[index].edits.iter().map(|edit| SavedEdit {
            start: edit.old.start,
            end: edit.old.end,
            text: Cow::Borrowed(self.store.new_text(edit)),
        });
        edits.collect()
    }
}

impl<Id: Serialize> Saved<'_, Id> {
    pub(super) fn write_line(
        self,
        shared: Vec<(Id, String)>,
        mut out: impl Write,
    ) -> io::Result<()> {
        let Self { version, pairing, revisions } = self;
        let mut line = serde_json::to_vec(&Part { version, pairing, revisions, shared })?;
        line.push(b'\n');
        out.write_all(&line)
    }
}

/// The objects of a file, to which each append added one.
pub(super) fn parts<'de, Id: Deserialize<'de>>(
    file: &'de [u8],
) -> impl Iterator<Item = Result<Part<'de, Id>, Error>> {
    let json = file.strip_prefix("\u{feff}".as_bytes()).unwrap_or(file);
    let mut parts = serde_json::Deserializer::from_slice(json).into_iter();
    std::iter::from_fn(move || {
        Some(parts.next()?.map_err(|error| match error.is_eof() {
            true => Error::CutShort { whole: file.len() - json.len() + parts.byte_offset() },
            false => Error::Damaged { reason: error.to_string() },
        }))
    })
}

impl<Id: Serialize> Serialize for History<Id> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        self.saved(0..self.ids.len(), |id| id).serialize(serializer)
    }
}

impl<'de, Id: Deserialize<'de> + Ord + Clone + Display> Deserialize<'de> for History<Id> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let saved = Saved::<Id>::deserialize(deserializer)?;
        let mut history = Self::with_pairing(saved.pairing);
        history.load(saved, &mut Cursor::default()).map_err(de::Error::custom)?;
        Ok(history)
    }
}

impl<Id: Ord + Clone + Display> History<Id> {
    /// Writes the revisions after the first `saved` as one line of JSON, in one write. Put after
    /// what holds those, it makes a file for [`read_json`](Self::read_json).
    ///
    /// ```
    /// use textmerge::document::History;
    ///
    /// let (mut page, mut file) = (History::new(), Vec::new());
    /// page.add(1, [], "Tea\n")?;
    /// page.append_json(0, &mut file)?;
    ///
    /// let mut page = History::read_json(&file)?;
    /// let saved = page.revisions().len();
    /// page.add(2, [1], "Tea\nis good\n")?;
    /// page.append_json(saved, &mut file)?;
    /// assert_eq!(History::<u32>::read_json(&file)?.text(&2)?, "Tea\nis good\n");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    ///
    /// # Errors
    ///
    /// Those of `out`, or if the history has fewer than `saved` revisions.
    pub fn append_json(&self, saved: usize, out: impl Write) -> io::Result<()>
    where
        Id: Serialize,
    {
        if saved > self.ids.len() {
            let message = format!("{saved} revisions cannot be saved of {}", self.ids.len());
            return Err(io::Error::new(io::ErrorKind::InvalidInput, message));
        }
        self.saved(saved..self.ids.len(), |id| id).write_line(Vec::new(), out)
    }

    /// Loads a history that was saved as JSON, with all that [`append_json`](Self::append_json)
    /// has put after it. An empty file is an empty history, and the parts may overlap.
    ///
    /// # Errors
    ///
    /// [`Error::CutShort`] if the last append did not finish, [`Error::Damaged`], or the errors of
    /// [`add`](Self::add).
    pub fn read_json<'de>(file: &'de [u8]) -> Result<Self, Error>
    where
        Id: Deserialize<'de>,
    {
        let (mut history, mut cursor) = (None, Cursor::default());
        for part in parts(file) {
            let part = part?;
            history
                .get_or_insert_with(|| Self::with_pairing(part.pairing))
                .load_part(part, &mut cursor)?;
        }
        Ok(history.unwrap_or_default())
    }

    /// Its edits would make texts that nobody wrote, if what it leaves out were another text here.
    pub(super) fn load_part(&mut self, part: Part<Id>, cursor: &mut Cursor) -> Result<(), Error> {
        let Part { version, pairing, revisions, shared } = part;
        for (id, theirs) in shared {
            if self.text(&id).is_ok_and(|text| digest(&text) != theirs) {
                return Err(Error::duplicate(&id));
            }
        }
        self.load(Saved { version, pairing, revisions }, cursor)
    }

    /// Adds the revisions of `saved` that are new.
    pub(super) fn load(&mut self, saved: Saved<Id>, cursor: &mut Cursor) -> Result<(), Error> {
        if saved.pairing != self.store.pairing {
            return Err(Error::OtherPairing);
        }
        for SavedRevision { id, parents, edits } in saved.revisions {
            let parents = self.admit(&id, parents)?;
            if let Some(&known) = self.indexes.get(&id) {
                let is_same =
                    self.store.revisions[known].parents == parents && self.comes_of(known, &edits);
                is_same.then_some(()).ok_or_else(|| Error::duplicate(&id))?;
                continue;
            }
            let diff = edits.iter().map(|edit| (edit.start..edit.end, &*edit.text));
            if parents.len() < 2 && self.store.push_diff(parents.first().copied(), diff, cursor) {
                self.name_last(id);
                continue;
            }
            // A merge needs a diff with each parent, and edits from another writer may be no diff.
            let olds: Vec<_> = parents.iter().map(|&index| self.store.read(index)).collect();
            let text =
                apply(olds.first().map_or("", |first| &first.text), &edits).ok_or_else(|| {
                    let fault = "are out of order, or go past the end of its parent";
                    Error::Damaged { reason: format!("the edits of revision '{id}' {fault}") }
                })?;
            self.push(id, parents, &olds, &text)?;
        }
        Ok(())
    }

    /// Whether `edits` of its first parent give the revision at `index`.
    fn comes_of(&self, index: Index, edits: &[SavedEdit]) -> bool {
        let text = |&index: &Index| self.store.text(index, &mut Cursor::default());
        let old = || self.store.revisions[index].parents.first().map(text).unwrap_or_default();
        self.saved_edits(index) == edits || apply(&old(), edits) == Some(text(&index))
    }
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
