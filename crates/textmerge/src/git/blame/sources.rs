//! The other files of a parent that a file or its lines may have come from.

use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use blame_core::Sources;
use foldhash::HashMap;

use crate::git::store::{CommitIndex, Entry, Mode, Reader, RenameSources};
use crate::git::{Error, ObjectId, Repository};

/// A commit and a parent of it.
type Edge = (CommitIndex, CommitIndex);

/// Threads share it, so that a commit that renames many files is compared once.
pub(super) struct SourceFiles<'r> {
    repository: &'r Repository,
    uncommitted: CommitIndex,
    /// The index, which is the tree of the uncommitted commit. A conflicted path has `None`.
    staged: OnceLock<HashMap<Vec<u8>, Option<Entry>>>,
    deleted: Mutex<HashMap<Edge, Arc<RenameSources>>>,
}

impl<'r> SourceFiles<'r> {
    const BUDGET: usize = 128 << 20;

    pub(super) fn new(repository: &'r Repository, uncommitted: CommitIndex) -> Self {
        Self { repository, uncommitted, staged: OnceLock::new(), deleted: Mutex::default() }
    }

    /// The files of `parent` that `commit` deleted.
    pub(super) fn deleted(
        &self,
        reader: &mut Reader<'_>,
        edge: Edge,
    ) -> Result<Arc<RenameSources>, Error> {
        let known = || self.deleted.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(sources) = known().get(&edge) {
            return Ok(sources.clone());
        }
        let mut files = Vec::new();
        self.changes(reader, edge, |path, old, is_deleted| {
            files.extend(is_deleted.then(|| (path.to_vec(), old)));
        })?;
        let mut known = known();
        if known.len().is_multiple_of(64)
            && known.values().map(|sources| sources.memory()).sum::<usize>() > Self::BUDGET
        {
            known.clear();
        }
        Ok(known.entry(edge).or_insert_with(|| Arc::new(RenameSources::new(files))).clone())
    }

    /// The files of `parent` that `-C` searches, in order.
    pub(super) fn for_copies(
        &self,
        reader: &mut Reader<'_>,
        edge: Edge,
        which: Sources,
    ) -> Result<Vec<(Vec<u8>, Entry)>, Error> {
        if which == Sources::All {
            let tree = reader.tree_of(edge.1)?;
            return reader.files(tree);
        }
        let mut files = Vec::new();
        self.changes(reader, edge, |path, old, _| files.push((path.to_vec(), old)))?;
        Ok(files)
    }

    /// Visits each file of the parent that the commit changed, and says whether it deleted it.
    fn changes(
        &self,
        reader: &mut Reader<'_>,
        (commit, parent): Edge,
        mut visit: impl FnMut(&[u8], Entry, bool),
    ) -> Result<(), Error> {
        let old_tree = Some(reader.tree_of(parent)?);
        if commit != self.uncommitted {
            let new_tree = Some(reader.tree_of(commit)?);
            return reader.diff_trees(old_tree, new_tree, |path, old, new| {
                old.into_iter().for_each(|old| visit(path, old, new.is_none()));
            });
        }
        let staged = self.staged()?;
        reader.diff_trees(old_tree, None, |path, old, _| {
            let new = staged.get(path);
            old.filter(|_| new != Some(&old))
                .into_iter()
                .for_each(|old| visit(path, old, new.is_none()));
        })
    }

    fn staged(&self) -> Result<&HashMap<Vec<u8>, Option<Entry>>, Error> {
        if let Some(staged) = self.staged.get() {
            return Ok(staged);
        }
        let index = self.repository.gix().index_or_empty();
        let index = index.map_err(|error| Error::other("cannot read the index", error))?;
        let files = index.entries().iter().map(|staged| {
            let entry =
                Entry { mode: Mode::from_bits(staged.mode.bits()), id: ObjectId(staged.id) };
            (staged.path(&index).to_vec(), (staged.stage_raw() == 0).then_some(entry))
        });
        Ok(self.staged.get_or_init(|| files.collect()))
    }
}
