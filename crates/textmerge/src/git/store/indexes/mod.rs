//! The blame indexes in `textmerge/`: finding the one that serves a blame, and doing without it.
//!
//! Layers are never changed, and the manifest is replaced whole. So a reader takes no lock, and
//! what it has mapped stays as it is when a writer deletes it.

mod manifest;
mod rows;
mod sharing;
mod writer;

use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::sync::{Arc, Mutex};
use std::time::SystemTime;

use blame_core::index::OpenError;

use self::manifest::{ListedIndex, Unusable};
use self::rows::StoredRows;
use super::commits::Commits;
use super::overrides::Overrides;
use crate::git::error::Warnings;
use crate::threads::lock;

pub(crate) use manifest::{IndexKind, digest};
pub(crate) use sharing::Sharing;
pub(crate) use writer::IndexWriter;

pub(crate) struct Indexes {
    folder: PathBuf,
    /// What `textmerge.index` says.
    pub(crate) is_on: bool,
    /// An index holds only under the overrides that it was built under.
    history: u64,
    state: Mutex<State>,
    warnings: Warnings,
}

/// A manifest's bytes and its date. A repair writes the same bytes again.
type ManifestStamp = (Vec<u8>, Option<SystemTime>);

#[derive(Default)]
struct State {
    seen: Option<ManifestStamp>,
    /// Each index that holds, with its table of commits once it is opened.
    usable: Vec<(ListedIndex, Option<Arc<Commits>>)>,
}

impl Indexes {
    pub(in crate::git) fn new(
        folder: PathBuf,
        is_on: bool,
        overrides: &Overrides,
        warnings: Warnings,
    ) -> Self {
        let history = digest(overrides.describe().join("\n").as_bytes());
        Self { folder, is_on, history, state: Mutex::default(), warnings }
    }

    pub(crate) fn folder(&self) -> &Path {
        &self.folder
    }

    /// The stored blame under `--ignore-refactoring`, if there is one that may be used.
    pub(crate) fn rows(&self) -> Option<StoredRows> {
        StoredRows::open(&self.folder).filter(|_| self.is_on)
    }

    /// `plain` with the commits of the index that does most for `wanted`, or of any.
    ///
    /// The manifest is read each time, so a repository that stays open sees each update.
    pub(super) fn open(&self, wanted: Option<&IndexKind>, plain: &Commits) -> Option<Arc<Commits>> {
        let mut state = self.is_on.then(|| lock(&self.state))?;
        let mut seen = read_manifest(&self.folder);
        loop {
            let opened = self
                .refresh(&mut state, &seen)
                .and_then(|()| self.open_best(&mut state, wanted, plain));
            let Err(cause) = opened else { return opened.ok()? };
            // A writer may have folded the layer away since the manifest was read.
            let now = read_manifest(&self.folder);
            if now.as_ref().ok() == seen.as_ref().ok() {
                self.give_up(&mut state, &cause);
                return None;
            }
            seen = now;
        }
    }

    fn open_best(
        &self,
        state: &mut State,
        wanted: Option<&IndexKind>,
        plain: &Commits,
    ) -> Result<Option<Arc<Commits>>, Unusable> {
        let best = state.usable.iter_mut().rev().max_by_key(|(listed, opened)| match wanted {
            Some(wanted) => (listed.kind.covers(wanted), listed.kind.diff == wanted.diff),
            None => (opened.is_some(), false),
        });
        let Some((listed, opened)) = best else { return Ok(None) };
        if !opened.as_ref().is_some_and(|commits| commits.has_graph_of(plain)) {
            let index = listed.open(&self.folder)?;
            *opened = Some(Arc::new(plain.with_index(index, listed.kind.clone())));
        }
        Ok(opened.clone())
    }

    /// Brings `state` up to date with the manifest.
    fn refresh(
        &self,
        state: &mut State,
        seen: &io::Result<Option<ManifestStamp>>,
    ) -> Result<(), Unusable> {
        let now = seen.as_ref().unwrap_or(&Some(ManifestStamp::default())).clone();
        if state.seen != now {
            (state.seen, state.usable) = (now, Vec::new());
            if let Some((bytes, _)) =
                seen.as_ref().map_err(|error| io::Error::from(error.kind()))?
            {
                let holding = manifest::parse(bytes)?.into_iter();
                let holding = holding.filter(|listed| listed.history == self.history);
                state.usable = holding.map(|listed| (listed, None)).collect();
            }
        }
        Ok(())
    }

    /// Uses no index until they are written again, since that of `commits` was found damaged.
    pub(super) fn mark_damaged(&self, commits: &Arc<Commits>) {
        let mut state = lock(&self.state);
        if state.usable.iter().flat_map(|(_, opened)| opened).any(|own| Arc::ptr_eq(own, commits)) {
            self.give_up(&mut state, &OpenError::Damaged.into());
        }
    }

    fn give_up(&self, state: &mut State, cause: &Unusable) {
        state.usable.clear();
        self.warnings.warn(format!(
            "did without the index in {}: {cause}; `textmerge index` builds it anew",
            self.folder.display()
        ));
    }

    /// Waits until no other process writes the indexes.
    pub(crate) fn writer(&self, sharing: Sharing) -> io::Result<IndexWriter> {
        IndexWriter::lock(&self.folder, self.history, sharing)
    }

    /// Has `writer`, which may have waited long for its lock, write under this store's overrides.
    pub(crate) fn adopt(&self, writer: &mut IndexWriter) {
        writer.history = self.history;
    }

    /// Whether an index was built, and not dropped since. It may be of no use.
    pub(crate) fn exist(&self) -> bool {
        self.folder.join(manifest::FILE).exists()
    }

    /// Takes the one place in line for the next update, until the file is dropped. `None` if
    /// another process has it.
    pub(crate) fn join_queue(&self, sharing: Sharing) -> io::Result<Option<std::fs::File>> {
        let file = writer::lock_file(&self.folder.join(writer::QUEUE), sharing)?;
        match file.try_lock() {
            Ok(()) => Ok(Some(file)),
            Err(std::fs::TryLockError::WouldBlock) => Ok(None),
            Err(std::fs::TryLockError::Error(error)) => Err(error),
        }
    }
}

fn read_manifest(folder: &Path) -> io::Result<Option<ManifestStamp>> {
    use io::ErrorKind::{NotADirectory, NotFound};
    let mut file = match std::fs::File::open(folder.join(manifest::FILE)) {
        Err(error) if matches!(error.kind(), NotFound | NotADirectory) => return Ok(None),
        file => file?,
    };
    let mut bytes = Vec::new();
    file.read_to_end(&mut bytes)?;
    Ok(Some((bytes, file.metadata()?.modified().ok())))
}
