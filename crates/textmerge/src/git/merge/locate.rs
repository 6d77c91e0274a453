//! Finding one file in the base and on both sides, under whatever names.

use super::renames::Renames;
use super::status::MergeStatus;
use crate::git::store::{Entry, Mode, Reader};
use crate::git::{Error, ObjectId, Repository};

/// A file in a commit.
#[derive(Debug, Clone)]
pub(super) struct Place {
    pub(super) commit: ObjectId,
    pub(super) path: Vec<u8>,
    pub(super) entry: Entry,
}

/// Where the file is.
#[derive(Debug, Clone, Default)]
pub(super) struct Places {
    /// In the newest base that has it under the name that the merge of the bases gives it.
    pub(super) base: Option<Place>,
    /// On our side and on theirs.
    pub(super) sides: [Option<Place>; 2],
    /// Another file, which this side has under the name that the other side renamed ours to.
    pub(super) rival: Option<(usize, Place)>,
    /// Whether a side has made a folder of the merged path.
    meets_folder: bool,
}

impl Places {
    /// The sides' names for the file that are not the base's.
    fn new_paths(&self) -> impl Iterator<Item = &[u8]> {
        let paths = self.sides.iter().flatten().map(|place| &place.path[..]);
        paths.filter(|path| self.base.as_ref().is_none_or(|base| base.path != *path))
    }

    /// The file's name after the merge. Of two new names, the one that was `asked` for wins.
    pub(super) fn merged_path(&self, asked: &[u8]) -> Vec<u8> {
        let is_new = self.new_paths().any(|path| path == asked);
        let base = self.base.as_ref().map(|base| &base.path[..]);
        self.new_paths().next().or(base).filter(|_| !is_new).unwrap_or(asked).to_vec()
    }

    /// The conflict that the names alone make, whatever the contents.
    pub(super) fn obstacle(&self) -> Option<MergeStatus> {
        let paths: Vec<_> = self.new_paths().collect();
        match paths[..] {
            _ if self.meets_folder => Some(MergeStatus::Type),
            _ if self.base.is_none() => None,
            [ours, theirs] if ours != theirs => Some(MergeStatus::RenameRename),
            [_] if self.sides.iter().any(Option::is_none) => Some(MergeStatus::RenameDelete),
            _ => None,
        }
    }
}

/// Reads paths and renames in commits.
pub(super) struct Trees<'a> {
    pub(super) repository: &'a Repository,
    pub(super) reader: Reader<'a>,
    follows_renames: bool,
}

impl<'a> Trees<'a> {
    pub(super) fn new(
        repository: &'a Repository,
        reader: Reader<'a>,
        follows_renames: bool,
    ) -> Self {
        Self { repository, reader, follows_renames }
    }

    /// Finds the file that is called `path` on either side or in one of `bases`.
    pub(super) fn locate(
        &mut self,
        sides: [ObjectId; 2],
        bases: &[ObjectId],
        path: &[u8],
    ) -> Result<Places, Error> {
        let named = [self.file(sides[0], path)?, self.file(sides[1], path)?];
        let mut places = Places::default();
        let in_base =
            bases.iter().find_map(|&base| self.file(base, path).transpose()).transpose()?;
        if in_base.is_none() && named.iter().all(Option::is_none) {
            return Err(Error::NoSuchPath { path: path.to_vec(), commit: sides[0] });
        }
        places.base = match in_base {
            Some(found) => self.across_bases(found, bases)?,
            None => self.renamed_from(sides, &named, bases)?,
        };
        places.sides = match &places.base {
            Some(base) => {
                [self.heir(base, sides[0], sides[1])?, self.heir(base, sides[1], sides[0])?]
            }
            None => named,
        };
        let merged = places.merged_path(path);
        for (side, commit) in sides.into_iter().enumerate() {
            let Some(entry) = self.entry(commit, &merged)? else { continue };
            if entry.mode == Mode::Tree {
                let before = bases.first().map(|&base| self.entry(base, &merged)).transpose()?;
                places.meets_folder |= before.flatten() != Some(entry);
            } else if places.sides[side].as_ref().is_none_or(|own| own.path != merged) {
                places.rival = Some((side, Place { commit, path: merged.clone(), entry }));
            }
        }
        Ok(places)
    }

    /// The file in some merge base, at any depth: under one of its known names, or else renamed.
    pub(super) fn locate_earlier(
        &mut self,
        commit: ObjectId,
        places: &Places,
    ) -> Result<Option<Place>, Error> {
        let Some(base) = &places.base else {
            let added = places.sides.iter().flatten().next();
            return added.map_or(Ok(None), |added| self.file(commit, &added.path));
        };
        let known = || [base].into_iter().chain(places.sides.iter().flatten());
        for place in known() {
            if let Some(found) = self.file(commit, &place.path)? {
                return Ok(Some(found));
            }
        }
        for place in known() {
            if let Some(found) = self.source(commit, place, None)? {
                return Ok(Some(found));
            }
        }
        Ok(None)
    }

    /// The file of one of the bases that a side renamed to the one it has in `named`.
    fn renamed_from(
        &mut self,
        sides: [ObjectId; 2],
        named: &[Option<Place>; 2],
        bases: &[ObjectId],
    ) -> Result<Option<Place>, Error> {
        for &base in bases {
            for (place, other) in named.iter().zip([sides[1], sides[0]]) {
                let Some(place) = place else { continue };
                if let Some(found) = self.source(base, place, Some(other))?
                    && let Some(found) = self.across_bases(found, bases)?
                {
                    return Ok(Some(found));
                }
            }
        }
        Ok(None)
    }

    /// What the merge of `bases` makes of `place`, a file in one of them: another may have renamed
    /// or deleted it since the two parted.
    fn across_bases(
        &mut self,
        mut place: Place,
        bases: &[ObjectId],
    ) -> Result<Option<Place>, Error> {
        for &other in bases {
            if self.file(other, &place.path)?.is_some() {
                continue;
            }
            let fork = self.repository.merge_base(place.commit, &[other])?;
            let before = fork.map(|fork| self.file(fork, &place.path)).transpose()?;
            let Some(before) = before.flatten() else { continue };
            match self.heir(&before, other, place.commit)? {
                Some(renamed) => place = renamed,
                None if before.entry == place.entry => return Ok(None),
                None => {}
            }
        }
        Ok(Some(place))
    }

    /// What `side` has made of `base`. `other` is the other side.
    fn heir(
        &mut self,
        base: &Place,
        side: ObjectId,
        other: ObjectId,
    ) -> Result<Option<Place>, Error> {
        let same_name = self.file(side, &base.path)?;
        if same_name.is_some() || !self.follows_renames {
            return Ok(same_name);
        }
        let renames = self.renames(base.commit, side, Some(other))?;
        let target = renames.target_of(&mut self.reader, &base.path)?;
        target.map_or(Ok(None), |path| self.file(side, &path))
    }

    /// The file of the commit `old` that was renamed to `place`.
    fn source(
        &mut self,
        old: ObjectId,
        place: &Place,
        other: Option<ObjectId>,
    ) -> Result<Option<Place>, Error> {
        if !self.follows_renames {
            return Ok(None);
        }
        let renames = self.renames(old, place.commit, other)?;
        let source = renames.source_of(&mut self.reader, &place.path)?;
        source.map_or(Ok(None), |path| self.file(old, &path))
    }

    fn renames(
        &mut self,
        old: ObjectId,
        new: ObjectId,
        other: Option<ObjectId>,
    ) -> Result<Renames, Error> {
        let (old, new) = (self.tree(old)?, self.tree(new)?);
        let other = other.map(|other| self.tree(other)).transpose()?;
        Renames::new(&mut self.reader, old, new, other)
    }

    fn tree(&mut self, commit: ObjectId) -> Result<ObjectId, Error> {
        let commit = self.reader.commits().index(commit);
        self.reader.tree_of(commit)
    }

    fn entry(&mut self, commit: ObjectId, path: &[u8]) -> Result<Option<Entry>, Error> {
        let tree = self.tree(commit)?;
        self.reader.entry(tree, path)
    }

    fn file(&mut self, commit: ObjectId, path: &[u8]) -> Result<Option<Place>, Error> {
        let entry = self.entry(commit, path)?.filter(|entry| entry.mode != Mode::Tree);
        Ok(entry.map(|entry| Place { commit, path: path.to_vec(), entry }))
    }
}
