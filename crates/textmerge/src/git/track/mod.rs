//! Following spans from one revision to another, across renames and moves between files.
//!
//! Only the two trees are compared, so the commits need share no history.

mod arrivals;
mod changes;
mod heirs;
mod lines;
mod trees;
mod work_tree;

use std::fmt;
use std::path::Path;
use std::sync::Arc;

use bstr::ByteSlice;
use spanshift_core::{ByteOffset, Span, TextIndex, TextOffset};

use self::changes::Changes;
use self::trees::Trees;
use super::{ObjectId, Repository};
use crate::anchor::{self, Alignment, Placement, Status};
use crate::formats::track::{self, Destination, Revisions, Version};
use crate::formats::{Error, ErrorKind, ShiftOptions, Shifted, decode, with_file};

/// Moves annotations from one commit to another, or to the work tree.
///
/// ```no_run
/// use textmerge::formats::ShiftOptions;
/// use textmerge::git::{Repository, Tracker};
///
/// let repository = Repository::open(".")?;
/// let (reviewed, pushed) = (repository.resolve_commit("v1")?, repository.resolve_commit("v2")?);
/// let tracker = Tracker::new(&repository, reviewed, Some(pushed))?;
///
/// let comments = br#"{"path": "src/lib.rs", "line": 12, "body": "Why?"}"#;
/// print!("{}", tracker.track(comments, &ShiftOptions::default())?.contents());
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Tracker<'r> {
    changes: Changes<'r>,
}

/// A span's file and place in the new revision, and what became of it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tracked<O = ByteOffset> {
    /// The path from the top of the repository.
    pub path: Vec<u8>,
    /// Its place there. Path and span are the old ones if its file is gone.
    pub span: Span<O>,
    /// What became of it.
    pub status: Status,
}

impl<'r> Tracker<'r> {
    /// A tracker from the commit `from` to the commit `to`, or with `None` to the work tree as it
    /// is on disk, new files that git does not ignore included.
    ///
    /// # Errors
    ///
    /// If a commit cannot be read, or `to` is `None` and there is no work tree.
    pub fn new(
        repository: &'r Repository,
        from: ObjectId,
        to: Option<ObjectId>,
    ) -> Result<Self, super::Error> {
        Ok(Self { changes: Changes::new(Trees::new(repository, from, to)?) })
    }

    /// Moves a file of review comments, in native JSON Lines, or of SARIF results.
    ///
    /// # Errors
    ///
    /// If the file is broken, names a place that the old commit does not have or a file that is not
    /// UTF-8, or the repository cannot be read.
    pub fn track(&self, spans: &[u8], options: &ShiftOptions) -> Result<Shifted, Error> {
        track::track(self, spans, options)
    }

    /// As [`track`](Self::track), reading `spans`, which is `-` for standard input.
    ///
    /// # Errors
    ///
    /// As for [`track`](Self::track), and if the file cannot be read.
    pub fn track_file(&self, spans: &Path, options: &ShiftOptions) -> Result<Shifted, Error> {
        with_file(spans, |bytes| self.track(bytes, options))
    }

    /// Follows `spans` of the file that the old commit has at `path`.
    ///
    /// # Errors
    ///
    /// If there is no such file, it is not UTF-8, a span does not fit it, or the repository cannot
    /// be read.
    pub fn track_spans<O: TextOffset>(
        &self,
        path: &[u8],
        spans: &[Span<O>],
    ) -> Result<Vec<Tracked<O>>, Error> {
        let text = self.old_text(path)?;
        let old = TextIndex::new(&text);
        let bytes: Result<Vec<_>, _> = spans.iter().map(|&span| old.convert_span(span)).collect();
        let destinations = self.follow(path, &text, &bytes.map_err(anchor::Error::from)?)?;
        let mut indices = foldhash::HashMap::default();
        let convert = |(destination, &span): (_, &Span<O>)| {
            let Some((version, placed)): &Destination = destination else {
                return Ok(Tracked { path: path.to_vec(), span, status: Status::Deleted });
            };
            let new = indices.entry(&version.path).or_insert_with(|| TextIndex::new(&version.text));
            let span = new.convert_span(placed.span).map_err(anchor::Error::from)?;
            Ok(Tracked { path: version.path.clone(), span, status: placed.status })
        };
        destinations.iter().zip(spans).map(convert).collect()
    }

    /// Looks again, in the lines that other files gained, for spans that did not come through whole.
    fn follow_moves(
        &self,
        path: &[u8],
        old: &str,
        home: Option<&Version>,
        spans: &[Span<ByteOffset>],
        found: &mut [Destination],
    ) -> Result<(), Error> {
        let status = |found: &Destination| {
            found.as_ref().map_or(Status::Deleted, |(_, placed)| placed.status)
        };
        if found.iter().all(|found| status(found) <= Status::Moved) {
            return Ok(());
        }
        let Some(joined) = self.changes.with_lost_lines(path, old, home)? else {
            return Ok(());
        };
        let alignment = Alignment::new(old, &joined.text)?;
        for (&span, found) in
            spans.iter().zip(found).filter(|(_, found)| status(found) > Status::Moved)
        {
            let placed = alignment.place(span)?;
            let is_better = match status(found) {
                Status::Deleted => placed.status != Status::Deleted,
                _ => placed.status <= Status::Moved,
            };
            if let Some((version, span)) = joined.locate(placed.span).filter(|_| is_better) {
                *found = Some((version, Placement::new(span, placed.status.max(Status::Moved))));
            }
        }
        Ok(())
    }
}

impl fmt::Debug for Tracker<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Tracker").finish_non_exhaustive()
    }
}

impl From<super::Error> for Error {
    fn from(error: super::Error) -> Self {
        Self::new(ErrorKind::Io, "cannot read the repository").caused_by(error)
    }
}

/// `revision` is `old` or `new`.
fn text_of(bytes: &[u8], path: &[u8], revision: &str) -> Result<String, Error> {
    let name = |error: Error| {
        let message = error.in_file(path.to_path_lossy());
        Error::new(ErrorKind::Encoding, format_args!("in the {revision} revision, {message}"))
    };
    Ok(decode(bytes).map_err(name)?.to_owned())
}

impl Revisions for Tracker<'_> {
    fn has(&self, path: &[u8]) -> Result<bool, Error> {
        Ok(self.changes.trees.old_entry(path)?.is_some())
    }

    fn old_text(&self, path: &[u8]) -> Result<String, Error> {
        let entry = self.changes.trees.old_entry(path)?.ok_or_else(|| {
            Error::new(
                ErrorKind::Texts,
                format_args!("the old revision has no file '{}'", path.as_bstr()),
            )
        })?;
        text_of(&self.changes.trees.blob(entry)?, path, "old")
    }

    fn follow_file(&self, path: &[u8]) -> Result<Option<(Vec<u8>, bool)>, Error> {
        let Some((old, (new_path, new))) =
            self.changes.trees.old_entry(path)?.zip(self.changes.successor(path)?)
        else {
            return Ok(None);
        };
        Ok(Some((new_path, self.changes.trees.blob(old)? != new)))
    }

    fn follow(
        &self,
        path: &[u8],
        old: &str,
        spans: &[Span<ByteOffset>],
    ) -> Result<Vec<Destination>, Error> {
        let (mut found, mut home) = (vec![None; spans.len()], None);
        if let Some((new_path, bytes)) = self.changes.successor(path)? {
            let least = if new_path == path { Status::Kept } else { Status::Moved };
            let version =
                Arc::new(Version { text: text_of(&bytes, &new_path, "new")?, path: new_path });
            let alignment = Alignment::new(old, &version.text)?;
            for (&span, found) in spans.iter().zip(&mut found) {
                let Placement { span, status, .. } = alignment.place(span)?;
                *found = Some((version.clone(), Placement::new(span, status.max(least))));
            }
            home = Some(version.clone());
        }
        self.follow_moves(path, old, home.as_deref(), spans, &mut found)?;
        Ok(found)
    }
}
