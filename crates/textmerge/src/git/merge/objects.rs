//! The repository's trees and blobs, and those of virtual bases, which exist only in memory.

use std::collections::BTreeMap;

use bstr::ByteSlice;
use foldhash::HashMap;
use gix::objs::tree::EntryKind;
use gix::objs::{Kind, TreeRef, WriteTo};

use crate::git::store::{Bytes, Entry, Mode, Reader};
use crate::git::{Error, ObjectId};

/// A tree. `None` is the empty one.
pub(super) type Tree = Option<ObjectId>;

/// A folder's entries by name.
pub(super) type Listing = BTreeMap<Vec<u8>, Entry>;

pub(super) struct Objects<'a> {
    reader: Reader<'a>,
    blobs: HashMap<ObjectId, Bytes>,
    trees: HashMap<ObjectId, Listing>,
}

/// The tree that `entry` is, if it is one.
pub(super) fn subtree(entry: Option<Entry>) -> Tree {
    entry.filter(|entry| entry.mode == Mode::Tree).map(|entry| entry.id)
}

/// `entry`, unless it is a folder.
pub(super) fn leaf(entry: Option<Entry>) -> Option<Entry> {
    entry.filter(|entry| entry.mode != Mode::Tree)
}

impl<'a> Objects<'a> {
    pub(super) fn new(reader: Reader<'a>) -> Self {
        Self { reader, blobs: HashMap::default(), trees: HashMap::default() }
    }

    pub(super) fn tree_of(&mut self, commit: ObjectId) -> Result<Tree, Error> {
        let commit = self.reader.commits().index(commit);
        self.reader.tree_of(commit).map(Some)
    }

    pub(super) fn blob(&mut self, id: ObjectId) -> Result<Bytes, Error> {
        self.blobs.get(&id).cloned().map_or_else(|| self.reader.blob(id), Ok)
    }

    pub(super) fn list(&mut self, tree: Tree) -> Result<Listing, Error> {
        let Some(id) = tree else { return Ok(Listing::new()) };
        if let Some(listing) = self.trees.get(&id) {
            return Ok(listing.clone());
        }
        let data = self.reader.read(id, Kind::Tree)?;
        let tree = TreeRef::from_bytes(&data, self.reader.hash_kind())
            .map_err(|_| Error::damaged(id, "an entry of the tree is malformed"))?;
        let entries = tree.entries.iter().map(|entry| {
            let mode = Mode::from_bits(entry.mode.value().into());
            (entry.filename.to_vec(), Entry { mode, id: ObjectId(entry.oid.into()) })
        });
        Ok(entries.collect())
    }

    /// What `tree` has at `path`: a file or a folder.
    pub(super) fn entry(
        &mut self,
        mut tree: Tree,
        mut path: &[u8],
    ) -> Result<Option<Entry>, Error> {
        while let Some(id) = tree {
            let Some(listing) = self.trees.get(&id) else { return self.reader.entry(id, path) };
            let Some((name, rest)) = path.split_once_str("/") else {
                return Ok(listing.get(path).copied());
            };
            (tree, path) = (subtree(listing.get(name).copied()), rest);
        }
        Ok(None)
    }

    pub(super) fn file(&mut self, tree: Tree, path: &[u8]) -> Result<Option<Entry>, Error> {
        self.entry(tree, path).map(leaf)
    }

    pub(super) fn add_blob(&mut self, text: Bytes) -> Result<ObjectId, Error> {
        let id = self.hash(Kind::Blob, &text)?;
        self.blobs.insert(id, text);
        Ok(id)
    }

    /// `tree` with each of `files` put in or, for `None`, taken out.
    pub(super) fn edit(
        &mut self,
        tree: Tree,
        files: Vec<(&[u8], Option<Entry>)>,
    ) -> Result<Tree, Error> {
        let mut listing = self.list(tree)?;
        let mut folders = BTreeMap::<_, Vec<_>>::new();
        for (path, entry) in files {
            match (path.split_once_str("/"), entry) {
                (Some((name, rest)), _) => folders.entry(name).or_default().push((rest, entry)),
                (None, Some(entry)) => _ = listing.insert(path.to_vec(), entry),
                (None, None) if subtree(listing.get(path).copied()).is_some() => {}
                (None, None) => _ = listing.remove(path),
            }
        }
        for (name, files) in folders {
            let old = subtree(listing.get(name).copied());
            match self.edit(old, files)? {
                Some(id) => _ = listing.insert(name.to_vec(), Entry { mode: Mode::Tree, id }),
                None if old.is_some() => _ = listing.remove(name),
                None => {}
            }
        }
        (!listing.is_empty()).then(|| self.add_tree(listing)).transpose()
    }

    /// It gets the name that git would give it, so that it equals a stored tree with its files.
    fn add_tree(&mut self, listing: Listing) -> Result<ObjectId, Error> {
        let stored = |(name, entry): (&Vec<u8>, &Entry)| {
            let kind = match entry.mode {
                Mode::File => EntryKind::Blob,
                Mode::Executable => EntryKind::BlobExecutable,
                Mode::Link => EntryKind::Link,
                Mode::Submodule => EntryKind::Commit,
                Mode::Tree => EntryKind::Tree,
            };
            gix::objs::tree::Entry { mode: kind.into(), filename: name[..].into(), oid: entry.id.0 }
        };
        let mut tree = gix::objs::Tree { entries: listing.iter().map(stored).collect() };
        tree.entries.sort_unstable();
        let mut data = Vec::new();
        tree.write_to(&mut data).map_err(|error| Error::other("cannot make a tree", error))?;
        let id = self.hash(Kind::Tree, &data)?;
        self.trees.insert(id, listing);
        Ok(id)
    }

    fn hash(&self, kind: Kind, data: &[u8]) -> Result<ObjectId, Error> {
        let id = gix::objs::compute_hash(self.reader.hash_kind(), kind, data);
        id.map(ObjectId).map_err(|error| Error::other("cannot hash a merged file", error))
    }
}
