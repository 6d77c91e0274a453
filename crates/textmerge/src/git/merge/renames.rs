//! Renames as a merge sees them: unlike in blame, no two files share a source or a target.
//!
//! Files are paired in three rounds: the same content, then the same file name and 75% alike, then
//! the most alike of all, from 50%. As in git, the last two rounds pass over deleted files whose
//! rename would not change the merge, so those take no target from one that would.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::folders::{FolderRenames, Votes};
use super::objects::Objects;
use super::paths::{join, parent};
use super::survey::{Place, SideChanges};
use crate::git::Error;
use crate::git::store::{Fingerprint, LEAST_FOR_NAMESAKE, PieceIndex, best_sources, file_name};

/// What one side renamed.
#[derive(Default)]
pub(super) struct Renames {
    /// Sources and targets.
    pub(super) files: Vec<[Place; 2]>,
    pub(super) folders: FolderRenames,
    /// The deleted files that are in no pair, and then the added ones.
    pub(super) unpaired: [Vec<Place>; 2],
}

impl Renames {
    /// With more than `limit` squared pairs to score, the last round is left out.
    pub(super) fn find(
        objects: &mut Objects,
        changes: &SideChanges,
        limit: usize,
    ) -> Result<Self, Error> {
        // A merge never takes an empty file for renamed.
        let counts = |place: &Place| !place.entry.id.0.is_empty_blob();
        let sources = changes.deleted.iter().filter(|(place, _)| counts(place));
        let mut pairing = Pairing {
            matters: sources.clone().map(|&(_, matters)| matters).collect(),
            sources: sources.map(|(place, _)| Some(place)).collect(),
            targets: changes.added.iter().filter(|place| counts(place)).map(Some).collect(),
            pairs: Vec::new(),
            votes: Votes::new(&changes.deleted_folders),
        };
        if pairing.matters.contains(&true) {
            pairing.by_content();
            pairing.by_name(objects)?;
            pairing.by_likeness(objects, limit)?;
        }
        let unpaired = [pairing.sources, pairing.targets]
            .map(|places| places.into_iter().flatten().cloned().collect());
        Ok(Self { files: pairing.pairs, folders: pairing.votes.finish(), unpaired })
    }
}

/// The renames among `deleted` and `added`, whether or not a merge would seek them.
pub(super) fn all_renames(
    objects: &mut Objects,
    [deleted, added]: [Vec<Place>; 2],
    limit: usize,
) -> Result<Vec<[Place; 2]>, Error> {
    let deleted = deleted.into_iter().map(|place| (place, true)).collect();
    let changes = SideChanges { deleted, added, ..SideChanges::default() };
    Ok(Renames::find(objects, &changes, limit)?.files)
}

/// A file leaves `sources` or `targets` when it is paired.
struct Pairing<'a> {
    sources: Vec<Option<&'a Place>>,
    matters: Vec<bool>,
    targets: Vec<Option<&'a Place>>,
    pairs: Vec<[Place; 2]>,
    votes: Votes<'a>,
}

fn free<'a>(places: &[Option<&'a Place>]) -> Vec<(usize, &'a Place)> {
    places.iter().enumerate().filter_map(|(index, place)| Some((index, (*place)?))).collect()
}

/// The index of the only file with each file name, or `None` where several have it.
fn by_file_name<'a>(places: &[(usize, &'a Place)]) -> HashMap<&'a [u8], Option<usize>> {
    let mut names = HashMap::default();
    for &(index, place) in places {
        names.entry(file_name(&place.path)).and_modify(|only| *only = None).or_insert(Some(index));
    }
    names
}

/// Only regular files are ever alike, and none that is too large to read.
fn fingerprint(objects: &mut Objects, place: &Place) -> Result<Fingerprint, Error> {
    Fingerprint::of(place.entry.mode.is_regular().then(|| objects.blob(place.entry.id)))
}

impl<'a> Pairing<'a> {
    /// Pairs the two, if both are still free.
    fn pair(&mut self, source: usize, target: usize) {
        if let (Some(old), Some(new)) = (self.sources[source], self.targets[target]) {
            (self.sources[source], self.targets[target]) = (None, None);
            self.votes.count(&old.path, &new.path);
            self.pairs.push([old.clone(), new.clone()]);
        }
    }

    fn wanted(&self) -> Vec<(usize, &'a Place)> {
        free(&self.sources).into_iter().filter(|&(index, _)| self.matters[index]).collect()
    }

    /// Each target in turn gets the first free source with its file name, or else the first free
    /// one. Git looks at 100.
    fn by_content(&mut self) {
        let key = |place: &Place| (place.entry.id, place.entry.mode.is_regular());
        let mut same = HashMap::<_, Vec<_>>::default();
        for source in free(&self.sources).into_iter().rev() {
            same.entry(key(source.1)).or_default().push(source);
        }
        for (target, place) in free(&self.targets) {
            let Some(sources) = same.get_mut(&key(place)).filter(|it| !it.is_empty()) else {
                continue;
            };
            let is_namesake =
                |&nth: &usize| file_name(&sources[nth].1.path) == file_name(&place.path);
            let namesake = (0..sources.len()).rev().take(100).find(is_namesake);
            self.pair(sources.remove(namesake.unwrap_or(sources.len() - 1)).0, target);
        }
    }

    /// Where several files have a name, the one in the folder's likely new place is tried.
    fn by_name(&mut self, objects: &mut Objects) -> Result<(), Error> {
        let targets = free(&self.targets);
        let (old_names, new_names) = (by_file_name(&free(&self.sources)), by_file_name(&targets));
        let by_path: HashMap<_, _> = targets.iter().map(|&(at, new)| (&new.path, at)).collect();
        let guesses = self.votes.guesses();
        for (source, old) in self.wanted() {
            let name = file_name(&old.path);
            let guess = || by_path.get(&join(guesses.get(parent(&old.path))?, name)).copied();
            let target = old_names[name].and(new_names.get(name).copied().flatten()).or_else(guess);
            let Some((target, new)) = target.and_then(|at| Some((at, self.targets[at]?))) else {
                continue;
            };
            let [old, new] = [fingerprint(objects, old)?, fingerprint(objects, new)?];
            if old.likeness(&new, LEAST_FOR_NAMESAKE) >= LEAST_FOR_NAMESAKE {
                self.pair(source, target);
            }
        }
        Ok(())
    }

    /// Each target names its four best sources, and the best of all those pairs are taken first.
    fn by_likeness(&mut self, objects: &mut Objects, limit: usize) -> Result<(), Error> {
        let (sources, targets) = (self.wanted(), free(&self.targets));
        if !(1..=limit.saturating_mul(limit)).contains(&sources.len().saturating_mul(targets.len()))
        {
            return Ok(());
        }
        let index = PieceIndex::new(sources.iter().map(|(_, old)| fingerprint(objects, old)))?;
        let mut candidates = Vec::new();
        for (target, new) in targets {
            let likenesses = index.likenesses(&fingerprint(objects, new)?);
            let is_namesake = |nth: usize| file_name(&sources[nth].1.path) == file_name(&new.path);
            let best = best_sources(&likenesses, is_namesake);
            candidates.extend(best.map(|(rank, nth)| (rank, sources[nth].0, target)));
        }
        candidates.sort_by_key(|&(rank, ..)| Reverse(rank));
        candidates.into_iter().for_each(|(_, source, target)| self.pair(source, target));
        Ok(())
    }
}
