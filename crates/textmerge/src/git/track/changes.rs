//! What differs between the two revisions. Each part is worked out when a span first needs it.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::arrivals::Arrivals;
use super::heirs;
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

pub(super) struct Listing {
    pub(super) files: Vec<Changed>,
    /// The new path of each renamed file.
    renames: HashMap<Vec<u8>, Vec<u8>>,
}

/// A value that is made once, by work that may fail.
struct Lazy<T>(Mutex<Option<Arc<T>>>);

impl<T> Lazy<T> {
    /// `make` must not wait for rayon's pool, whose threads may all be waiting here.
    fn get(&self, make: impl FnOnce() -> Result<T, Error>) -> Result<Arc<T>, Error> {
        let mut value = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match &*value {
            Some(value) => value.clone(),
            None => value.insert(Arc::new(make()?)).clone(),
        })
    }
}

pub(super) struct Changes<'r> {
    store: &'r Store,
    old_tree: ObjectId,
    target: Target<'r>,
    listing: Lazy<Listing>,
    arrivals: Lazy<Arrivals>,
}

impl<'r> Changes<'r> {
    pub(super) fn new(
        repository: &'r Repository,
        from: ObjectId,
        to: Option<ObjectId>,
    ) -> Result<Self, Error> {
        let store = repository.store()?;
        let tree = |commit| store.read(|mut reader| reader.tree_of(reader.commits().index(commit)));
        let target = match to {
            Some(commit) => Target::Tree(tree(commit)?),
            None => Target::WorkTree(Box::new(WorkTree::new(repository)?)),
        };
        Ok(Self {
            store,
            old_tree: tree(from)?,
            target,
            listing: Lazy(Mutex::default()),
            arrivals: Lazy(Mutex::default()),
        })
    }

    pub(super) fn reader(&self) -> Reader<'r> {
        self.store.reader()
    }

    fn entry(&self, tree: ObjectId, path: &[u8]) -> Result<Option<Entry>, Error> {
        Ok(self.store.reader().entry(tree, path)?.filter(|entry| entry.mode.is_regular()))
    }

    pub(super) fn old_entry(&self, path: &[u8]) -> Result<Option<Entry>, Error> {
        self.entry(self.old_tree, path)
    }

    pub(super) fn blob(&self, entry: Entry) -> Result<Bytes, Error> {
        self.store.reader().blob(entry.id)
    }

    pub(super) fn new_contents(&self, path: &[u8]) -> Result<Option<Bytes>, Error> {
        match &self.target {
            Target::Tree(tree) => {
                self.entry(*tree, path)?.map(|entry| self.blob(entry)).transpose()
            }
            Target::WorkTree(work_tree) => Ok(work_tree.read(path)?.map(Arc::new)),
        }
    }

    /// The new path and contents of the old file at `path`, unless it is gone.
    pub(super) fn successor(&self, path: &[u8]) -> Result<Option<(Vec<u8>, Bytes)>, Error> {
        if let Some(contents) = self.new_contents(path)? {
            return Ok(Some((path.to_vec(), contents)));
        }
        let listing = self.listing()?;
        let Some(renamed) = listing.renames.get(path) else { return Ok(None) };
        Ok(self.new_contents(renamed)?.map(|contents| (renamed.clone(), contents)))
    }

    pub(super) fn arrivals(&self) -> Result<Arc<Arrivals>, Error> {
        self.arrivals.get(|| Arrivals::new(self))
    }

    pub(super) fn listing(&self) -> Result<Arc<Listing>, Error> {
        self.listing.get(|| {
            let mut files = Vec::new();
            match &self.target {
                Target::Tree(tree) => self.store.reader().diff_trees(
                    Some(self.old_tree),
                    Some(*tree),
                    |path, old, new| {
                        files.push(Changed { path: path.to_vec(), old, new });
                    },
                )?,
                Target::WorkTree(work_tree) => {
                    files = work_tree.changes(self.store.reader().files(self.old_tree)?)?
                }
            }
            for Changed { old, new, .. } in &mut files {
                [old, new]
                    .into_iter()
                    .for_each(|entry| *entry = entry.filter(|entry| entry.mode.is_regular()));
            }
            // If a file was split, the parts other than its heir count as new, and what went there
            // is found as moved.
            let mut renames = HashMap::default();
            for (old, new) in heirs::pair(self, &files)? {
                files[new].old = files[old].old;
                renames.insert(files[old].path.clone(), files[new].path.clone());
            }
            Ok(Listing { files, renames })
        })
    }
}
