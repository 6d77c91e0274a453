//! One walk over the three trees of a merge, which lists what each side did.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashMap;

use super::objects::{Objects, Tree, leaf, subtree};
use super::paths::{Path, in_hash_order, join};
use crate::git::Error;
use crate::git::store::{Entry, MAX_DEPTH};

/// A file in one of the trees.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Place {
    pub(super) path: Path,
    pub(super) entry: Entry,
}

/// Whether the merge needs to know where a deleted folder went.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Need {
    No,
    /// Its files tell where a folder above it went.
    ForAncestor,
    /// The other side added a file to it.
    ForItself,
}

/// What one side deleted and added, in the order in which git meets it.
#[derive(Default)]
pub(super) struct SideChanges {
    /// With whether a rename of it would change the merge: the other side changed the file too, or
    /// added to a folder that went with it.
    pub(super) deleted: Vec<(Place, bool)>,
    pub(super) added: Vec<Place>,
    pub(super) deleted_folders: HashMap<Path, Need>,
}

#[derive(Default)]
pub(super) struct Survey {
    /// The base's, our and their file at each path where the three differ.
    pub(super) files: BTreeMap<Path, [Option<Entry>; 3]>,
    pub(super) sides: [SideChanges; 2],
    /// The folders that only one side changed. Git reads them last.
    put_off: [Vec<Folder>; 2],
    may_put_off: [bool; 2],
}

struct Folder {
    path: Path,
    trees: [Tree; 3],
    depth: usize,
    /// The side that still has this folder or one above it, which the other side deleted.
    keeper: Option<usize>,
    /// Whether the keeper has added a file to such a folder, here or above.
    has_strays: bool,
}

impl Folder {
    /// The side that made every change in the folder.
    fn only_changer(&self) -> Option<usize> {
        let [base, ours, theirs] = self.trees;
        [theirs, ours].iter().position(|&other| other == base)
    }
}

impl Survey {
    /// `trees` are the base, ours and theirs.
    pub(super) fn new(objects: &mut Objects, trees: [Tree; 3]) -> Result<Self, Error> {
        let mut survey = Self { may_put_off: [true; 2], ..Self::default() };
        let top = Folder { path: Path::new(), trees, depth: 0, keeper: None, has_strays: false };
        survey.read(objects, top)?;
        for side in 0..2 {
            survey.may_put_off[side] = false;
            let folders = std::mem::take(&mut survey.put_off[side]);
            for folder in in_hash_order(folders, |folder| &folder.path) {
                survey.read(objects, folder)?;
            }
        }
        Ok(survey)
    }

    /// The limit on depth bounds the recursion.
    fn read(&mut self, objects: &mut Objects, mut folder: Folder) -> Result<(), Error> {
        if folder.depth >= MAX_DEPTH {
            return Err(Error::other(
                "cannot merge",
                format!("a folder lies over {MAX_DEPTH} deep"),
            ));
        }
        let rows = differing_entries(objects, folder.trees)?;
        let is_stray = |entries: &[Option<Entry>; 3], side: usize| {
            (0..3).all(|nth| leaf(entries[nth]).is_some() == (nth == 1 + side))
        };
        folder.has_strays |=
            folder.keeper.is_some_and(|side| rows.iter().any(|(_, row)| is_stray(row, side)));
        for (name, entries) in rows {
            let path = join(&folder.path, &name);
            for side in (0..2).filter(|&side| folder.has_strays && is_stray(&entries, side)) {
                self.sides[1 - side].deleted_folders.insert(folder.path.clone(), Need::ForItself);
            }
            self.note_file(&path, entries.map(leaf), folder.has_strays);
            let trees = entries.map(subtree);
            if trees != [None; 3] {
                self.enter(objects, Folder { path, trees, depth: folder.depth + 1, ..folder })?;
            }
        }
        Ok(())
    }

    fn note_file(&mut self, path: &[u8], files: [Option<Entry>; 3], has_strays: bool) {
        for (side, changes) in self.sides.iter_mut().enumerate() {
            let place = |entry| Place { path: path.to_vec(), entry };
            match (files[0], files[1 + side]) {
                (Some(old), None) => {
                    changes.deleted.push((place(old), has_strays || files[2 - side] != files[0]));
                }
                (None, Some(new)) => changes.added.push(place(new)),
                _ => {}
            }
        }
        if files != [None; 3] {
            self.files.insert(path.to_vec(), files);
        }
    }

    fn enter(&mut self, objects: &mut Objects, mut folder: Folder) -> Result<(), Error> {
        let trees = folder.trees;
        for side in (0..2).filter(|side| trees[0].is_some() && trees[1 + side].is_none()) {
            let need = if folder.has_strays { Need::ForAncestor } else { Need::No };
            self.sides[side].deleted_folders.insert(folder.path.clone(), need);
            folder.keeper = trees[2 - side].map(|_| 1 - side).or(folder.keeper);
        }
        let is_also_file = self.files.contains_key(&folder.path);
        let changer = folder.only_changer().filter(|&side| self.may_put_off[side]);
        match changer {
            Some(side) if !folder.has_strays && !is_also_file => self.put_off[side].push(folder),
            _ => self.read(objects, folder)?,
        }
        Ok(())
    }
}

type Row = (Vec<u8>, [Option<Entry>; 3]);

/// The names that the three folders do not have alike, in git's order of a tree.
fn differing_entries(objects: &mut Objects, trees: [Tree; 3]) -> Result<Vec<Row>, Error> {
    let listings = [objects.list(trees[0])?, objects.list(trees[1])?, objects.list(trees[2])?];
    let names: BTreeSet<_> = listings.iter().flat_map(BTreeMap::keys).collect();
    let mut rows: Vec<Row> = (names.into_iter())
        .map(|name| (name, listings.each_ref().map(|listing| listing.get(name).copied())))
        .filter(|(_, [base, ours, theirs])| base != ours || base != theirs)
        .map(|(name, entries)| (name.clone(), entries))
        .collect();
    rows.sort_by_cached_key(|(name, entries)| {
        [&name[..], if entries.map(leaf) == [None; 3] { b"/" } else { b"" }].concat()
    });
    Ok(rows)
}
