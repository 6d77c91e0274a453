//! What differs between the two revisions. Each part is worked out when a span first needs it.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::arrivals::Arrivals;
use super::work_tree::WorkTree;
use crate::git::store::{Bytes, Entry, Reader, RenameSources, Store};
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
            let renames = self.pair_renames(&mut files)?;
            Ok(Listing { files, renames })
        })
    }

    /// Gives each deleted file to the new file that best continues it. If it was split, the other
    /// parts count as new, and what went there is found as moved.
    fn pair_renames(&self, files: &mut [Changed]) -> Result<HashMap<Vec<u8>, Vec<u8>>, Error> {
        let deleted = files.iter().filter(|file| file.new.is_none());
        let sources = RenameSources::new(
            deleted.filter_map(|file| Some((file.path.clone(), file.old?))).collect(),
        );
        let name = |path: &'_ [u8]| path.rsplit(|&byte| byte == b'/').next().map(<[u8]>::to_vec);
        let mut reader = self.store.reader();
        let mut heirs = HashMap::<&[u8], ([bool; 2], usize, Entry)>::default();
        for (index, file) in files.iter().enumerate() {
            let (None, Some(new)) = (file.old, file.new) else { continue };
            let contents = |_: &mut Reader| match self.new_contents(&file.path) {
                Err(Error::ObjectTooLarge { .. }) => Ok(Bytes::default()),
                contents => Ok(contents?.unwrap_or_default()),
            };
            if let Some((source, old)) = sources.find(&mut reader, &file.path, new, contents)? {
                let claim = ([old.id == new.id, name(source) == name(&file.path)], index, old);
                let best = heirs.entry(source).or_insert(claim);
                *best = if claim.0 > best.0 { claim } else { *best };
            }
        }
        let pair = |(source, (_, index, old)): (&[u8], (_, usize, _))| {
            files[index].old = Some(old);
            (source.to_vec(), files[index].path.clone())
        };
        Ok(heirs.into_iter().map(pair).collect())
    }
}
