//! What `resolve` did and what is left, which also serializes as `docs/conflicts.md` describes.

use std::fmt;
use std::io::{self, Write};
use std::ops::Range;

use serde::{Deserialize, Serialize, Serializer};

use super::OperationKind;
use crate::git::{CommitReader, Error, ObjectId, Signature};
use crate::merge::Rule;
use crate::output::json::{self, Bytes, Lines, Version};

/// The result of [`Repository::resolve_conflicts`](crate::git::Repository::resolve_conflicts), of
/// undoing it, or an entry of its log.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ResolveReport {
    /// What git was doing.
    pub operation: OperationKind,
    /// `HEAD`, unless the branch has no commit.
    pub ours: Option<ObjectId>,
    /// The commit whose version is theirs, if that is known.
    pub theirs: Option<ObjectId>,
    /// In the log, when it was, in seconds since 1970.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub time: Option<i64>,
    #[serde(rename = "clean")]
    pub(super) is_clean: bool,
    /// The files that were in conflict, and those that took an edit, in order of path.
    pub files: Vec<ResolvedFile>,
}

impl ResolveReport {
    /// Whether no conflict is left among the paths that were asked for.
    pub fn is_clean(&self) -> bool {
        self.is_clean
    }

    /// Writes what `resolve --json` prints.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_json(&self, out: impl Write) -> io::Result<()> {
        #[derive(Serialize)]
        struct Document<'a> {
            version: Version<1>,
            #[serde(flatten)]
            report: &'a ResolveReport,
        }
        json::write_line(out, &Document { version: Version, report: self })
    }
}

/// One file of a [`ResolveReport`].
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ResolvedFile {
    /// From the top of the work tree.
    #[serde(flatten, serialize_with = "json::path")]
    pub path: Vec<u8>,
    /// What became of it.
    pub status: FileStatus,
    /// What the rules did, in order.
    pub settled: Vec<Settlement>,
    /// The conflicts that are left, in order.
    pub conflicts: Vec<ExplainedConflict>,
    /// Why they are left, where there is more to say than that the sides disagree.
    pub notes: Vec<Note>,
    /// In a dry run, what the work tree has and would have.
    #[serde(flatten, serialize_with = "new_text")]
    pub(super) texts: Option<[Vec<u8>; 2]>,
}

impl ResolvedFile {
    pub(super) fn new(path: Vec<u8>, status: FileStatus) -> Self {
        let (settled, conflicts, notes) = Default::default();
        Self { path, status, settled, conflicts, notes, texts: None }
    }

    /// In a dry run, what would be written in its place, if anything would.
    pub fn text(&self) -> Option<&[u8]> {
        self.texts.as_ref().map(|[_, new]| &new[..])
    }
}

/// What became of a file. It displays as in the JSON.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum FileStatus {
    /// It has no conflict left, and is staged.
    Resolved,
    /// One side deleted it, and all edits of the other went elsewhere or are superseded. The deletion
    /// is staged.
    Deleted,
    /// It had no conflict, took an edit from another file, and is staged.
    Updated,
    /// It is still in conflict, though some may be settled.
    Conflict,
    /// It is again as git left it.
    Restored,
}

impl FileStatus {
    pub(in crate::git::merge) fn is_finished(self) -> bool {
        matches!(self, Self::Resolved | Self::Deleted)
    }
}

impl fmt::Display for FileStatus {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Resolved => "resolved",
            Self::Deleted => "deleted",
            Self::Updated => "updated",
            Self::Conflict => "conflict",
            Self::Restored => "restored",
        })
    }
}

/// Lines that a rule wrote. It displays for a person: `lines 3-9 settled by moved (f, from a.py)`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Settlement {
    /// The rule.
    #[serde(serialize_with = "displayed")]
    pub rule: Rule,
    /// Its lines in the result, from 0.
    #[serde(flatten, serialize_with = "lines")]
    pub lines: Range<u32>,
    /// For an edit from another file, the name of the definition.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "json::lossy_or_null")]
    pub name: Option<Vec<u8>>,
    /// For an edit from another file, that file's path.
    #[serde(flatten, serialize_with = "from_path")]
    pub from: Option<Vec<u8>>,
    /// For superseded text, the commit that held it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub commit: Option<CommitSummary>,
}

impl Settlement {
    pub(super) fn new(rule: Rule, lines: Range<u32>) -> Self {
        Self { rule, lines, name: None, from: None, commit: None }
    }
}

/// A conflict that is left, with the commits behind it. Each list is newest first.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ExplainedConflict {
    /// Its lines in the work tree, from 0 and with the markers. `None` if it has no markers, or
    /// it has been edited.
    #[serde(flatten, serialize_with = "optional_lines")]
    pub lines: Option<Range<u32>>,
    /// The commits that made our side.
    pub ours: Vec<CommitSummary>,
    /// The commits that made their side.
    pub theirs: Vec<CommitSummary>,
    /// In a cherry-pick, the earlier commits that the change builds on and the branch lacks.
    pub missing: Vec<CommitSummary>,
}

/// A commit, its author and its subject. It displays as `1a2b3c4d Ada Alder, 2024-05-01: Subject`.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CommitSummary {
    /// Its name.
    pub commit: ObjectId,
    /// Who wrote it.
    pub author: Signature,
    /// The first line of its message.
    #[serde(serialize_with = "json::lossy")]
    pub summary: Vec<u8>,
}

impl CommitSummary {
    pub(super) fn read(reader: &mut CommitReader, commit: ObjectId) -> Result<Self, Error> {
        let details = reader.read(commit)?;
        Ok(Self { commit, author: details.author, summary: details.summary })
    }
}

/// Why a conflict is left. It displays as a sentence.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Note {
    /// The kind of reason.
    pub reason: Reason,
    /// The definition that it is about.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "json::lossy_or_null")]
    pub name: Option<Vec<u8>>,
    /// For [`Reason::MissingName`], the name or the import.
    #[serde(skip_serializing_if = "Option::is_none", serialize_with = "json::lossy_or_null")]
    pub needs: Option<Vec<u8>>,
    /// Where the definition may have gone, in the version of the side that moved it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub candidates: Vec<Location>,
}

impl Note {
    pub(super) fn new(reason: Reason) -> Self {
        Self { reason, name: None, needs: None, candidates: Vec::new() }
    }
}

/// The kind of a [`Note`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, Serialize)]
#[serde(rename_all = "kebab-case")]
#[non_exhaustive]
pub enum Reason {
    /// The file is not as git left it.
    Edited,
    /// Rerere has a resolution for it.
    Recorded,
    /// It is binary, too long, a link or a submodule.
    NotText,
    /// One side has no such file, and the other changed it.
    ModifyDelete,
    /// The sides disagree about its name, its folder or its mode.
    NameOrMode,
    /// Its `merge` attribute names another way to merge it.
    Attribute,
    /// It is generated or has no parser, or an attribute turns the rules off.
    NoRules,
    /// It has no stages, and its markers show no base.
    NoBase,
    /// It has no stages, and its markers are nested or out of order.
    BadMarkers,
    /// The result would not pass the judge.
    Refused,
    /// One side edited a definition that the other has nowhere.
    NoPlace,
    /// The definition has several places, or one that is too unlike it.
    UncertainPlace,
    /// The edit conflicts with what was changed at the new place, or the judge refuses it there.
    PlaceChanged,
    /// The file of the new place may not be written.
    PlaceUnavailable,
    /// The edit needs a name that the new place lacks, or has in another sense.
    MissingName,
    /// One side moved a definition or a line that the other deleted.
    MovedAndDeleted,
    /// The rules would bring back a line that both sides wrote, and one has since deleted.
    TakenBack,
}

/// Lines of a file.
#[derive(Debug, Clone, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Location {
    /// From the top of the work tree.
    #[serde(flatten, serialize_with = "json::path")]
    pub path: Vec<u8>,
    /// From 0.
    #[serde(flatten, serialize_with = "lines")]
    pub lines: Range<u32>,
}

fn displayed<S: Serializer>(rule: &Rule, serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_str(rule)
}

fn lines<S: Serializer>(lines: &Range<u32>, serializer: S) -> Result<S::Ok, S::Error> {
    Lines::from(lines).serialize(serializer)
}

fn optional_lines<S: Serializer>(lines: &Option<Range<u32>>, to: S) -> Result<S::Ok, S::Error> {
    lines.as_ref().map(Lines::from).serialize(to)
}

fn from_path<S: Serializer>(path: &Option<Vec<u8>>, serializer: S) -> Result<S::Ok, S::Error> {
    path.as_ref().map(|path| Bytes("from", path)).serialize(serializer)
}

fn new_text<S: Serializer>(texts: &Option<[Vec<u8>; 2]>, to: S) -> Result<S::Ok, S::Error> {
    texts.as_ref().map(|[_, new]| Bytes("text", new)).serialize(to)
}
