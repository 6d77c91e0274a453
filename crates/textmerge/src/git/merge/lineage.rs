//! One file through the merge bases of two commits.

use gix::prelude::ObjectIdExt;

use super::content::{self, Blob, Version};
use super::locate::{Place, Places, Trees};
use super::policy::Policy;
use super::status::MergeStatus;
use crate::git::store::Mode;
use crate::git::{Error, ObjectId};
use crate::merge::{Lineage, Settings};

pub(super) struct FileLineage<'a> {
    pub(super) trees: Trees<'a>,
    pub(super) places: Places,
    pub(super) policy: Policy,
}

impl FileLineage<'_> {
    pub(super) fn read(&mut self, place: Option<&Place>) -> Result<Version, Error> {
        let Some(Place { path, entry, .. }) = place else { return Ok(None) };
        if entry.mode == Mode::Submodule {
            return Err(Error::Submodule { path: path.clone() });
        }
        Ok(Some(Blob { mode: entry.mode, text: self.trees.reader.blob(entry.id)? }))
    }
}

impl Lineage for FileLineage<'_> {
    type Id = ObjectId;
    type Version = Version;
    type Error = Error;

    fn bases(&mut self, one: ObjectId, others: &[ObjectId]) -> Result<Vec<ObjectId>, Error> {
        // The order of the arguments decides that of bases made in the same second.
        let mut bases = match *others {
            [other] => self.trees.repository.merge_bases(other, one)?,
            _ => self.trees.repository.merge_bases_many(one, others)?,
        };
        bases.reverse();
        Ok(bases)
    }

    fn version(&mut self, commit: ObjectId) -> Result<Version, Error> {
        let place = self.trees.locate_earlier(commit, &self.places)?;
        self.read(place.as_ref())
    }

    fn name(&mut self, commit: ObjectId) -> String {
        commit.0.attach(&self.trees.repository.gix()).shorten_or_id().to_string()
    }

    /// A conflict that markers cannot show leaves the older base, so that it comes up again.
    fn merge(&mut self, versions: [Version; 3], settings: &Settings) -> Result<Version, Error> {
        let base = versions[0].clone();
        let combined = content::combine(versions, settings, self.policy.driver);
        Ok(match combined.status {
            MergeStatus::ModifyDelete | MergeStatus::Binary | MergeStatus::Type => base,
            _ => combined.version,
        })
    }
}
