//! Which versions meet at each path of the merged tree. No text is merged yet.

use std::collections::BTreeMap;

use foldhash::{HashMap, HashSet};

use super::folders::FolderRenames;
use super::objects::{Objects, Tree, leaf, subtree};
use super::paths::Path;
use super::renames::Renames;
use super::status::MergeStatus;
use super::survey::{Place, SideChanges, Survey};
use crate::git::Error;

/// What a merge does about renames.
#[derive(Debug, Clone, Copy)]
pub(super) struct RenameRules {
    /// `merge.renameLimit`, or `None` if renames are not sought.
    pub(super) limit: Option<usize>,
    /// How a file ends that has to follow a renamed folder, or `None` if it stays.
    pub(super) followed_folder: Option<MergeStatus>,
}

/// One file in the base, on our side and on theirs.
pub(super) type Versions = [Option<Place>; 3];

/// A renamed file that is merged by itself.
#[derive(Debug, Clone, PartialEq, Eq)]
pub(super) struct Renamed {
    pub(super) versions: Versions,
    /// What markers call each version. A new path is the one after any move with its folder.
    pub(super) paths: [Path; 3],
}

/// What is merged at one path.
#[derive(Debug, Clone, Default)]
pub(super) struct Slot {
    pub(super) versions: Versions,
    /// For each side, a file that it renamed to this path and that is merged first, to stand for
    /// its version. That is where the other side has another file here, or chose another name.
    pub(super) first: [Option<Box<Renamed>>; 2],
    /// The conflict that the names alone make, whatever the contents.
    pub(super) obstacle: Option<MergeStatus>,
}

impl Slot {
    /// Where both sides have the same file at `path`, git takes ours, with whatever a rename
    /// merges into it, and does not look at what one would merge into theirs.
    fn prefer_ours_if_alike(&mut self, path: &[u8]) {
        let is_here = self.versions[1].as_ref().is_some_and(|ours| ours.path == path);
        if is_here && self.versions[1] == self.versions[2] {
            self.first[1] = None;
            self.versions[2].take_if(|_| self.first[0].is_some());
        }
    }

    /// Whether the merge leaves a file here.
    pub(super) fn survives(&self) -> bool {
        match self.versions.each_ref().map(|place| place.as_ref().map(|place| place.entry)) {
            [_, None, None] => false,
            [base, side, None] | [base, None, side] => side != base || self.obstacle.is_some(),
            _ => true,
        }
    }
}

pub(super) struct Plan {
    /// Every path that a side changed.
    pub(super) slots: BTreeMap<Path, Slot>,
    /// Where each file went that left its path. Of two new names, this is ours.
    pub(super) moves: HashMap<Path, Path>,
    /// For each side, the deleted and the added files that are in no rename.
    pub(super) unpaired: [[Vec<Place>; 2]; 2],
}

impl Plan {
    /// `trees` are the base, ours and theirs.
    pub(super) fn new(
        objects: &mut Objects,
        trees: [Tree; 3],
        rules: RenameRules,
    ) -> Result<Self, Error> {
        let Survey { files, sides, .. } = Survey::new(objects, trees)?;
        let slots = files.into_iter().map(|(path, files)| {
            let versions = files.map(|entry| Some(Place { entry: entry?, path: path.clone() }));
            (path, Slot { versions, ..Slot::default() })
        });
        let mut find = |side: usize| {
            rules.limit.map(|limit| Renames::find(objects, &sides[side], limit)).transpose()
        };
        let [ours, theirs] = [find(0)?, find(1)?].map(Option::unwrap_or_default);
        let (renames, unpaired) = ([ours.files, theirs.files], [ours.unpaired, theirs.unpaired]);
        let mut plan = Self { slots: slots.collect(), moves: HashMap::default(), unpaired };

        if let Some(status) = rules.followed_folder {
            let mut folders = [ours.folders, theirs.folders];
            FolderRenames::drop_shared(&mut folders);
            for (side, old, new) in strays(objects, trees, &sides, &renames, &folders)? {
                plan.follow_folder(side, old, new, status);
            }
        }
        let mut by_source = BTreeMap::<_, [Option<Path>; 2]>::new();
        for (side, renames) in renames.into_iter().enumerate() {
            for [old, new] in renames {
                let new = plan.moves.get(&new.path).cloned().unwrap_or(new.path);
                // Its folder may have taken it back to where it was.
                if new != old.path {
                    by_source.entry(old.path).or_default()[side] = Some(new);
                }
            }
        }
        by_source.into_iter().for_each(|(old, new)| plan.follow_rename(old, new));
        plan.slots.iter_mut().for_each(|(path, slot)| slot.prefer_ours_if_alike(path));
        Ok(plan)
    }

    /// Whether the merge leaves a file inside a folder `path`.
    pub(super) fn has_folder(&self, path: &[u8]) -> bool {
        // `0` is the character after the slash.
        let inside = [path, b"/"].concat()..[path, b"0"].concat();
        self.slots.range(inside).any(|(_, slot)| slot.survives())
    }

    fn slot(&mut self, path: &[u8]) -> &mut Slot {
        self.slots.entry(path.to_vec()).or_default()
    }

    fn follow_folder(&mut self, side: usize, old: Path, new: Path, status: MergeStatus) {
        let version = self.slot(&old).versions[1 + side].take();
        let slot = self.slot(&new);
        slot.versions[1 + side] = version;
        slot.obstacle = (!status.is_clean()).then_some(status);
        self.moves.insert(old, new);
    }

    /// Brings the versions of the file at `old` to the name that each side gave it.
    fn follow_rename(&mut self, old: Path, new: [Option<Path>; 2]) {
        let mut file = std::mem::take(&mut self.slot(&old).versions);
        match &new {
            [Some(ours), Some(theirs)] if ours == theirs => {
                // Git's markers show no paths where the sides agree on one.
                self.slot(ours).versions[0] =
                    file[0].take().map(|base| Place { path: ours.clone(), ..base });
            }
            [Some(ours), Some(theirs)] => {
                file[1] = self.slot(ours).versions[1].clone();
                file[2] = self.slot(theirs).versions[2].clone();
                let file = Renamed { versions: file, paths: [&old, ours, theirs].map(Path::clone) };
                for (side, path) in [ours, theirs].into_iter().enumerate() {
                    self.slot(path).first[side] = Some(Box::new(file.clone()));
                    self.slot(path).obstacle = Some(MergeStatus::RenameRename);
                }
            }
            [Some(path), None] => self.follow_one_side(0, &old, path, file),
            [None, Some(path)] => self.follow_one_side(1, &old, path, file),
            [None, None] => {}
        }
        let is_gone = self.slot(&old).versions == [None, None, None];
        self.moves
            .extend(new.into_iter().flatten().next().filter(|_| is_gone).map(|new| (old, new)));
    }

    fn follow_one_side(&mut self, side: usize, old: &[u8], new: &[u8], mut file: Versions) {
        let (own, other) = (1 + side, 2 - side);
        let slot = self.slot(new);
        file[own] = slot.versions[own].clone();
        let is_regular = |nth: usize| file[nth].as_ref().map(|it| it.entry.mode.is_regular());
        let is_taken = slot.versions[other].is_some();
        if file[other].is_none() {
            slot.obstacle = Some(MergeStatus::RenameDelete);
            slot.versions[0] = file[0].take().filter(|_| !is_taken);
        } else if is_regular(own) != is_regular(other) {
            // A link in the place of a file is a new file. The old one counts as deleted.
            slot.obstacle = slot.obstacle.or((!is_taken).then_some(MergeStatus::ModifyDelete));
            slot.versions[0] = file[0].take();
            self.slot(old).versions[other] = file[other].take();
        } else if is_taken {
            let paths = [0, 1, 2].map(|nth| if nth == own { new } else { old }.to_vec());
            slot.first[side] = Some(Box::new(Renamed { versions: file, paths }));
        } else {
            slot.versions = file;
        }
    }
}

/// The files that a side added to a folder which the other renamed: the side, and the old and the
/// new path. A file stays if anything stands in its way.
fn strays(
    objects: &mut Objects,
    trees: [Tree; 3],
    sides: &[SideChanges; 2],
    renames: &[Vec<[Place; 2]>; 2],
    folders: &[FolderRenames; 2],
) -> Result<Vec<(usize, Path, Path)>, Error> {
    let bound_for = [0, 1].map(|side| {
        let mut bound_for = BTreeMap::<_, Vec<_>>::new();
        for place in &sides[side].added {
            if let Some((folder, new)) = folders[1 - side].apply(&place.path) {
                bound_for.entry(new).or_default().push((folder, &place.path));
            }
        }
        bound_for
    });
    let mut strays = Vec::new();
    for side in 0..2 {
        let renamed: HashSet<_> =
            renames[side].iter().map(|[old, new]| (&old.path, &new.path)).collect();
        let seeks_renames = sides[side].deleted.iter().any(|&(_, matters)| matters);
        for (new, comers) in &bound_for[side] {
            let [(folder, old)] = comers[..] else { continue };
            let (base, other) =
                (objects.entry(trees[0], new)?, objects.entry(trees[2 - side], new)?);
            // Git opens a folder that only this side deleted just to seek renames. Unopened, it
            // is still in the way.
            let is_unopened = subtree(base).is_some() && base == other && !seeks_renames;
            let is_blocked = is_unopened
                || folders[side].has(folder)
                || bound_for[1 - side].contains_key(old)
                || objects.entry(trees[1 + side], new)?.is_some()
                || leaf(base).is_some() && !renamed.contains(&(new, old));
            if !is_blocked {
                strays.push((side, old.clone(), new.clone()));
            }
        }
    }
    Ok(strays)
}
