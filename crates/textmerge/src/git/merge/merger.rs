//! Carrying out the plan for one path.

use super::content::{Blob, Combined, Version, combine, obvious};
use super::objects::Objects;
use super::plan::{Slot, Versions};
use super::policy::Policy;
use super::status::MergeStatus;
use super::survey::Place;
use crate::git::Error;
use crate::git::store::Mode;
use crate::merge::Settings;

/// One merge of two trees: the real one, or one that makes a virtual base.
pub(super) struct Round {
    pub(super) settings: Settings,
    /// What markers call the base, ours and theirs.
    pub(super) names: [Vec<u8>; 3],
}

pub(super) struct Merger<'a> {
    pub(super) objects: Objects<'a>,
    pub(super) policy: Policy,
}

impl Merger<'_> {
    pub(super) fn read(&mut self, place: Option<&Place>) -> Result<Version, Error> {
        let Some(Place { path, entry }) = place else { return Ok(None) };
        if entry.mode == Mode::Submodule {
            return Err(Error::Submodule { path: path.clone() });
        }
        Ok(Some(Blob { mode: entry.mode, text: self.objects.blob(entry.id)? }))
    }

    fn read_all(&mut self, [base, ours, theirs]: &Versions) -> Result<[Version; 3], Error> {
        Ok([self.read(base.as_ref())?, self.read(ours.as_ref())?, self.read(theirs.as_ref())?])
    }

    /// Merges the contents of `slot`. The status leaves its obstacle out.
    pub(super) fn merge(
        &mut self,
        path: &[u8],
        slot: &Slot,
        round: &Round,
    ) -> Result<Combined, Error> {
        let mut versions = self.read_all(&slot.versions)?;
        for (side, file) in slot.first.iter().enumerate() {
            let Some(file) = file else { continue };
            let own = versions[1 + side].take();
            let texts = self.read_all(&file.versions)?;
            // Its markers may end up between those of the merge with the other file.
            let settings =
                labelled(round, file.paths.each_ref().map(|path| &path[..])).with_longer_markers(1);
            let mut merged = self.combine(&file.paths[0], texts, settings)?;
            if merged.status == MergeStatus::Binary
                && slot.obstacle == Some(MergeStatus::RenameRename)
            {
                merged.version = own;
            }
            if slot.versions[2 - side].is_none() {
                return Ok(merged);
            }
            versions[1 + side] = merged.version;
        }
        if let [Some(_), kept, None] | [Some(_), None, kept] = &versions
            && kept.is_some()
            && slot.obstacle.is_some()
        {
            // A rename counts as a change, so a deletion does not win over it.
            return Ok(Combined::without_markers(kept.clone(), MergeStatus::ModifyDelete));
        }
        let paths =
            slot.versions.each_ref().map(|place| place.as_ref().map_or(path, |it| &it.path));
        self.combine(path, versions, labelled(round, paths))
    }

    fn combine(
        &mut self,
        path: &[u8],
        mut versions: [Version; 3],
        settings: Settings,
    ) -> Result<Combined, Error> {
        let [base, ours, theirs] = versions.each_ref().map(|it| it.as_ref().map(|it| &it.text));
        if self.policy.renormalizes && obvious(base, ours, theirs).is_none() {
            let mut normal = versions.clone();
            for blob in normal.iter_mut().flatten().filter(|blob| blob.mode.is_regular()) {
                blob.text = self.policy.renormalize(path, &blob.text)?;
            }
            // A changed file that the other side deleted is left as it is stored.
            let is_merged = ours.is_some() && theirs.is_some();
            if is_merged || obvious(&normal[0], &normal[1], &normal[2]).is_some() {
                versions = normal;
            }
        }
        let settings = self.policy.for_path(path, settings)?;
        Ok(combine(versions, &settings, self.policy.driver(path)?))
    }
}

/// Git labels a side with its revision, and with its path too if the file was renamed.
fn labelled(round: &Round, paths: [&[u8]; 3]) -> Settings {
    let is_renamed = paths.iter().any(|&other| other != paths[0]);
    round.settings.clone().labelled([0, 1, 2].map(|nth| match is_renamed {
        true => [&round.names[nth][..], paths[nth]].join(&b':'),
        false => round.names[nth].clone(),
    }))
}
