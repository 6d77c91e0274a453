//! Following the spans of one file: into what became of that file, and then into the others.

use std::sync::Arc;

use bstr::ByteSlice;
use spanshift_core::{ByteOffset, Span};

use super::changes::Changes;
use crate::anchor::{Alignment, Placement, Status};
use crate::formats::track::{Destination, Revisions, Version};
use crate::formats::{Error, ErrorKind, decode};

/// `revision` is `old` or `new`.
fn text_of(bytes: &[u8], path: &[u8], revision: &str) -> Result<String, Error> {
    let name = |error: Error| {
        let message = error.in_file(path.to_path_lossy());
        Error::new(ErrorKind::Encoding, format_args!("in the {revision} revision, {message}"))
    };
    Ok(decode(bytes).map_err(name)?.to_owned())
}

fn missing(path: &[u8], revision: &str) -> Error {
    let message = format!("the {revision} revision has no file '{}'", path.as_bstr());
    Error::new(ErrorKind::Texts, message)
}

impl Revisions for Changes<'_> {
    fn has_old(&self, path: &[u8]) -> Result<bool, Error> {
        Ok(self.trees.old_entry(path)?.is_some())
    }

    fn has_new(&self, path: &[u8]) -> Result<bool, Error> {
        match self.trees.new_contents(path) {
            Err(crate::git::Error::ObjectTooLarge { .. }) => Ok(true),
            contents => Ok(contents?.is_some()),
        }
    }

    fn old_text(&self, path: &[u8]) -> Result<String, Error> {
        let entry = self.trees.old_entry(path)?.ok_or_else(|| missing(path, "old"))?;
        text_of(&self.trees.blob(entry)?, path, "old")
    }

    fn new_text(&self, path: &[u8]) -> Result<String, Error> {
        text_of(&self.trees.new_contents(path)?.ok_or_else(|| missing(path, "new"))?, path, "new")
    }

    fn follow_file(&self, path: &[u8]) -> Result<Option<(Vec<u8>, bool)>, Error> {
        let old = self.trees.old_entry(path)?.ok_or_else(|| missing(path, "old"))?;
        let Some((new_path, new)) = self.successor(path)? else { return Ok(None) };
        Ok(Some((new_path, self.trees.blob(old)? != new)))
    }

    fn follow(
        &self,
        path: &[u8],
        old: &str,
        spans: &[Span<ByteOffset>],
    ) -> Result<Vec<Destination>, Error> {
        let (mut found, mut home) = (vec![None; spans.len()], None);
        if let Some((new_path, bytes)) = self.successor(path)? {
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

impl Changes<'_> {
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
        let Some(joined) = self.with_lost_lines(path, old, home)? else {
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
