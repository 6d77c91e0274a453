//! Blame's options, and its results as plain values.

use std::path::PathBuf;
use std::sync::Arc;

use blame_core::CopyScope;
use bstr::ByteSlice;
use foldhash::HashMap;
use pyo3::prelude::*;

use super::fault::{Fault, Outcome};
use crate::git::{
    BlameHunk, BlameOptions, CommitDetails, CommitReader, ObjectId, Repository, Signature,
};

#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub(super) struct Options {
    ignore_whitespace: bool,
    ignore_format: Option<bool>,
    /// `None` for those that git's settings name.
    ignore_revs_files: Option<Vec<PathBuf>>,
    ignore_revs: Vec<String>,
    moves: bool,
    copies: usize,
    first_parent: bool,
    since: Option<i64>,
}

impl Options {
    /// The library's options, and the commit that `revision`, which may be a range, starts from.
    pub(super) fn convert(
        self,
        repository: &Repository,
        revision: &str,
    ) -> Outcome<(BlameOptions, ObjectId)> {
        let mut options = BlameOptions::from_config(repository.config())?
            .ignore_whitespace(self.ignore_whitespace)
            .first_parent(self.first_parent);
        options = self.ignore_format.into_iter().fold(options, BlameOptions::ignore_format);
        options = self.since.into_iter().fold(options, BlameOptions::since);
        if self.moves {
            options = options.moves(BlameOptions::MOVE_SCORE);
        }
        let scopes = [CopyScope::ChangedFiles, CopyScope::AnyFileAtCreation, CopyScope::AnyFile];
        if let Some(&scope) = scopes[..self.copies.min(scopes.len())].last() {
            options = options.copies(scope, BlameOptions::COPY_SCORE);
        }
        let files =
            self.ignore_revs_files.map_or_else(|| repository.configured_ignore_revs_files(), Ok)?;
        options = repository
            .read_ignore_revs(&files)?
            .into_iter()
            .fold(options, BlameOptions::ignore_revision);
        for name in &self.ignore_revs {
            options = options.ignore_revision(repository.resolve_commit(name)?);
        }
        let range = repository.resolve_range(&[revision])?;
        let [(_, start)] = range.included[..] else {
            return Err(Fault::input(format_args!("'{revision}' does not end at one commit")));
        };
        Ok((range.excluded.iter().map(|end| end.1).fold(options, BlameOptions::exclude), start))
    }
}

/// Name, address, seconds since 1970, and the zone as in `-0330`.
type Person = (String, String, i64, i32);

pub(super) fn lossy(bytes: &[u8]) -> String {
    bytes.to_str_lossy().into_owned()
}

#[derive(IntoPyObject)]
pub(super) struct Commit {
    id: String,
    author: Person,
    committer: Person,
    co_authors: Vec<Person>,
    summary: String,
    message: String,
    trailers: Vec<(String, String)>,
    parents: Vec<String>,
}

impl Commit {
    pub(super) fn new(id: ObjectId, details: &CommitDetails) -> Self {
        let person = |one: &Signature| {
            (
                lossy(&one.name),
                lossy(one.email.as_deref().unwrap_or_default()),
                one.time,
                one.zone_number(),
            )
        };
        Self {
            id: id.to_string(),
            author: person(&details.author),
            committer: person(&details.committer),
            co_authors: details.co_authors.iter().map(person).collect(),
            summary: lossy(&details.summary),
            message: lossy(&details.message),
            trailers: details
                .trailers()
                .iter()
                .map(|one| (lossy(&one.key), lossy(&one.value)))
                .collect(),
            parents: details.parents.iter().map(ObjectId::to_string).collect(),
        }
    }
}

/// Hunks or runs of words, with each path and commit once and named by its place in a list.
#[derive(Default, IntoPyObject)]
pub(super) struct Table {
    paths: Vec<Vec<u8>>,
    /// Each name with its author's name, address and time. Uncommitted text has no time.
    commits: Vec<(String, String, String, Option<i64>)>,
    /// Path, start, length, commit, original path and original start.
    rows: Vec<(usize, usize, usize, usize, usize, u32)>,
}

pub(super) struct TableBuilder<'r> {
    pub(super) table: Table,
    reader: CommitReader<'r>,
    paths: HashMap<Arc<[u8]>, usize>,
    commits: HashMap<ObjectId, usize>,
}

impl<'r> TableBuilder<'r> {
    pub(super) fn new(repository: &'r Repository) -> Outcome<Self> {
        let reader = repository.commit_reader()?;
        Ok(Self {
            table: Table::default(),
            reader,
            paths: HashMap::default(),
            commits: HashMap::default(),
        })
    }

    pub(super) fn add(&mut self, path: &Arc<[u8]>, hunks: &[BlameHunk]) -> Outcome<()> {
        for hunk in hunks {
            let place = (hunk.start.get() as usize, hunk.lines as usize);
            self.add_row(path, place, hunk.commit, (&hunk.orig_path, hunk.orig_start.get()))?;
        }
        Ok(())
    }

    pub(super) fn add_row(
        &mut self,
        path: &Arc<[u8]>,
        (start, len): (usize, usize),
        commit: ObjectId,
        (orig_path, orig_start): (&Arc<[u8]>, u32),
    ) -> Outcome<()> {
        let row =
            (self.path(path), start, len, self.commit(commit)?, self.path(orig_path), orig_start);
        self.table.rows.push(row);
        Ok(())
    }

    fn path(&mut self, path: &Arc<[u8]>) -> usize {
        *self.paths.entry(path.clone()).or_insert_with(|| {
            self.table.paths.push(path.to_vec());
            self.table.paths.len() - 1
        })
    }

    fn commit(&mut self, id: ObjectId) -> Outcome<usize> {
        if let Some(&place) = self.commits.get(&id) {
            return Ok(place);
        }
        self.table.commits.push(if id.is_null() {
            (id.to_string(), "Not Committed Yet".into(), "not.committed.yet".into(), None)
        } else {
            let Signature { name, email, time, .. } = self.reader.read(id)?.author;
            (id.to_string(), lossy(&name), lossy(&email.unwrap_or_default()), Some(time))
        });
        Ok(*self.commits.entry(id).or_insert(self.table.commits.len() - 1))
    }
}
