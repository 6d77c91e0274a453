//! The files of the two revisions.

use super::work_tree::WorkTree;
use crate::git::store::{Bytes, Entry, Reader, Store};
use crate::git::{Error, ObjectId, Repository};

/// A file that the two revisions do not have alike.
pub(super) struct Changed {
    pub(super) path: Vec<u8>,
    /// What it was, here or under the name that it had.
    pub(super) old: Option<Entry>,
    pub(super) new: Option<Entry>,
}

enum Target<'r> {
    Tree(ObjectId),
    WorkTree(Box<WorkTree<'r>>),
}

/// Links and submodules hold no spans, and count as missing.
pub(super) struct Trees<'r> {
    store: &'r Store,
    old: ObjectId,
    new: Target<'r>,
}

fn regular(entry: Option<Entry>) -> Option<Entry> {
    entry.filter(|entry| entry.mode.is_regular())
}

impl<'r> Trees<'r> {
    pub(super) fn new(
        repository: &'r Repository,
        from: ObjectId,
        to: Option<ObjectId>,
    ) -> Result<Self, Error> {
        let store = repository.store()?;
        let tree = |commit| store.read(|mut reader| reader.tree_of(reader.commits().index(commit)));
        let new = match to {
            Some(commit) => Target::Tree(tree(commit)?),
            None => Target::WorkTree(Box::new(WorkTree::new(repository)?)),
        };
        Ok(Self { store, old: tree(from)?, new })
    }

    pub(super) fn reader(&self) -> Reader<'r> {
        self.store.reader()
    }

    pub(super) fn old_entry(&self, path: &[u8]) -> Result<Option<Entry>, Error> {
        self.reader().entry(self.old, path).map(regular)
    }

    pub(super) fn blob(&self, entry: Entry) -> Result<Bytes, Error> {
        self.reader().blob(entry.id)
    }

    pub(super) fn new_contents(&self, path: &[u8]) -> Result<Option<Bytes>, Error> {
        match &self.new {
            Target::Tree(tree) => {
                let entry = regular(self.reader().entry(*tree, path)?);
                entry.map(|entry| self.blob(entry)).transpose()
            }
            Target::WorkTree(work_tree) => work_tree.read(path),
        }
    }

    pub(super) fn changed(&self) -> Result<Vec<Changed>, Error> {
        let mut files = Vec::new();
        let visit = |path: &[u8], old, new| {
            files.push(Changed { path: path.to_vec(), old: regular(old), new: regular(new) });
        };
        match &self.new {
            Target::Tree(tree) => self.reader().diff_trees(Some(self.old), Some(*tree), visit)?,
            Target::WorkTree(work_tree) => work_tree.diff(self.reader().files(self.old)?, visit)?,
        }
        Ok(files)
    }
}
