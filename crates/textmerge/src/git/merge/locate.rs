//! From any name of a file to its place in the merged tree.

use super::objects::{Objects, Tree};
use super::paths::Path;
use super::plan::{Plan, RenameRules, Slot};
use super::renames::all_renames;
use super::status::MergeStatus;
use super::survey::{Place, Survey};
use crate::git::{Error, ObjectId};

/// One file of a merge.
pub(super) struct Located {
    pub(super) path: Path,
    pub(super) slot: Slot,
    /// The file on our side and on theirs, under whatever name.
    pub(super) sides: [Option<Place>; 2],
}

/// Finds the file that is called `asked` in the result, on either side or in one of `bases`.
/// `trees` are the merged bases, ours and theirs.
pub(super) fn locate(
    objects: &mut Objects,
    trees: [Tree; 3],
    bases: &[ObjectId],
    asked: &[u8],
    rules: RenameRules,
) -> Result<Option<Located>, Error> {
    let plan = Plan::new(objects, trees, rules)?;
    let mut search = Search { objects, trees, plan, limit: rules.limit };
    let mut path = asked.to_vec();
    if !search.plan.slots.contains_key(asked) && search.objects.file(trees[0], asked)?.is_none() {
        let Some(later) = search.after_bases(bases, asked)? else { return Ok(None) };
        path = later;
    }
    search.follow(path).map(Some)
}

struct Search<'a, 'o> {
    objects: &'a mut Objects<'o>,
    trees: [Tree; 3],
    plan: Plan,
    limit: Option<usize>,
}

impl Search<'_, '_> {
    /// The name that the merge of `bases` gives to the file `path` of one of them.
    fn after_bases(&mut self, bases: &[ObjectId], path: &[u8]) -> Result<Option<Path>, Error> {
        for &base in bases {
            let tree = self.objects.tree_of(base)?;
            if self.objects.file(tree, path)?.is_some() {
                let [changes, _] = Survey::new(self.objects, [tree, self.trees[0], tree])?.sides;
                let deleted = changes.deleted.into_iter().map(|(place, _)| place).collect();
                let rename = self.rename([deleted, changes.added], path)?;
                return Ok(Some(rename.map_or(path.to_vec(), |[_, new]| new.path)));
            }
        }
        Ok(None)
    }

    /// The rename from or to `path` among deleted and added files.
    fn rename(&mut self, files: [Vec<Place>; 2], path: &[u8]) -> Result<Option<[Place; 2]>, Error> {
        let is_named = |place: &Place| place.path == path;
        let Some(limit) = self.limit.filter(|_| files.iter().flatten().any(is_named)) else {
            return Ok(None);
        };
        let renames = all_renames(self.objects, files, limit)?;
        Ok(renames.into_iter().find(|rename| rename.iter().any(is_named)))
    }

    fn slot(&mut self, path: &[u8]) -> Result<Slot, Error> {
        if let Some(slot) = self.plan.slots.get(path) {
            return Ok(slot.clone());
        }
        let unchanged = self.objects.file(self.trees[0], path)?;
        let place = unchanged.map(|entry| Place { path: path.to_vec(), entry });
        Ok(Slot { versions: [place.clone(), place.clone(), place], ..Slot::default() })
    }

    fn follow(&mut self, mut path: Path) -> Result<Located, Error> {
        // The plan leaves out the rename of a file that the other side did not touch. That changes
        // no text, but tells the file's new name, and where the other side has it.
        let mut untouched = [None, None];
        for side in 0..2 {
            let [mut deleted, added] = std::mem::take(&mut self.plan.unpaired[side]);
            deleted
                .retain(|old| self.plan.slots[&old.path].versions[2 - side].as_ref() == Some(old));
            if let Some([old, new]) = self.rename([deleted, added], &path)? {
                (untouched[1 - side], path) = (Some(old), new.path);
            }
        }
        if self.slot(&path)?.versions[1..] == [None, None] {
            path = self.plan.moves.remove(&path).unwrap_or(path);
        }
        let mut slot = self.slot(&path)?;
        if slot.survives() && self.plan.has_folder(&path) {
            slot.obstacle = Some(MergeStatus::Type);
        }
        let [_, ours, theirs] =
            slot.first.iter().flatten().next().map_or(&slot.versions, |it| &it.versions);
        let [our_old, their_old] = untouched;
        Ok(Located { sides: [ours.clone().or(our_old), theirs.clone().or(their_old)], path, slot })
    }
}
