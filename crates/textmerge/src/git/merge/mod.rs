//! The merge of one file between two commits, as `git merge` would make it.
//!
//! `locate` follows the file through renames, `lineage` reads it in the merge bases, `content`
//! merges its three versions under the `policy` of the settings and attributes.

mod content;
mod lineage;
mod locate;
mod policy;
mod renames;
mod result;
mod status;

pub use result::{MergeSide, MergedFile};
pub use status::MergeStatus;

use self::content::{Combined, Version};
use self::lineage::FileLineage;
use self::locate::{Place, Places, Trees};
use self::policy::Policy;
use super::{Error, Repository};
use crate::merge::{MergeOptions, RenderOptions, Settings, base_label, virtual_base};

impl Repository {
    /// Merges the file `path` of the revisions `ours` and `theirs` as `git merge` would, and
    /// changes nothing in the repository.
    ///
    /// The path is from the top of the tree, and may be the file's name on either side or in the
    /// base. Several merge bases are first merged into one; with none, the base is empty. Options
    /// that are not set come from git's settings and from the path's attributes.
    ///
    /// ```no_run
    /// use textmerge::git::{BlameOptions, Repository};
    ///
    /// let repository = Repository::open(".")?;
    /// let (options, render) = Default::default();
    /// let merged = repository.merge("main", "topic", "README.md", &options, &render)?;
    /// println!("{}: {} conflicts", merged.status, merged.conflicts.len());
    /// for hunk in merged.blame(&repository, &BlameOptions::default())? {
    ///     println!("{} lines from line {}: {:.8}", hunk.lines, hunk.start, hunk.commit);
    /// }
    /// # Ok::<(), textmerge::git::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchPath`] if neither side and no base has the file, [`Error::Submodule`], and
    /// others if a revision, a setting or an object is bad. A conflict is not an error.
    pub fn merge(
        &self,
        ours: impl AsRef<[u8]>,
        theirs: impl AsRef<[u8]>,
        path: impl AsRef<[u8]>,
        options: &MergeOptions,
        render: &RenderOptions,
    ) -> Result<MergedFile, Error> {
        let (names, path) = ([ours.as_ref(), theirs.as_ref()], path.as_ref());
        let sides = [self.resolve_commit(names[0])?, self.resolve_commit(names[1])?];
        let bases = self.merge_bases(sides[0], sides[1])?;
        let follows_renames = policy::follows_renames(self.config())?;
        self.store()?.read(|reader| {
            let mut trees = Trees::new(self, reader, follows_renames);
            let places = trees.locate(sides, &bases, path)?;
            let policy = Policy::new(self, &places.merged_path(path), options, render)?;
            let lineage = FileLineage { trees, places, policy };
            FileMerge { lineage, names }.run(bases.iter().rev().copied().collect(), path)
        })
    }
}

struct FileMerge<'a> {
    lineage: FileLineage<'a>,
    /// The revisions as the caller named them.
    names: [&'a [u8]; 2],
}

impl FileMerge<'_> {
    /// `bases` are oldest first.
    fn run(mut self, bases: Vec<super::ObjectId>, asked: &[u8]) -> Result<MergedFile, Error> {
        let places = self.lineage.places.clone();
        let settings = self.lineage.policy.settings.clone();
        let base_name = base_label(&mut self.lineage, &bases).into_bytes();
        let base = virtual_base(&mut self.lineage, bases.clone(), &settings)?;
        let ours = self.lineage.read(places.sides[0].as_ref())?;
        let theirs = self.lineage.read(places.sides[1].as_ref())?;
        let sides = [(&places.sides[0], &ours), (&places.sides[1], &theirs)]
            .map(|(place, version)| Some(MergeSide::new(place.as_ref()?, version.as_ref()?)));

        let obstacle = places.obstacle();
        let nests = matches!(obstacle, Some(MergeStatus::RenameRename)) || places.rival.is_some();
        let labelled = self.labelled(&settings, &base_name, &places);
        let labelled = labelled.with_longer_markers(usize::from(nests));
        // A rename counts as a change, so a deletion does not win over it.
        let base = base.filter(|_| obstacle != Some(MergeStatus::RenameDelete));
        let mut combined = self.combine([base, ours, theirs], &labelled);
        if let Some((side, rival)) = &places.rival {
            let labels = [&base_name[..], self.names[0], self.names[1]];
            combined = self.collide(combined.version, *side, rival, &settings.labelled(labels))?;
        }
        let status = match obstacle {
            Some(obstacle) if combined.version.is_some() => obstacle,
            _ => combined.status,
        };
        let [ours, theirs] = sides;
        Ok(MergedFile {
            path: places.merged_path(asked),
            status,
            text: combined.version.map(content::Blob::into_text).unwrap_or_default(),
            conflicts: combined.conflicts,
            resolutions: combined.resolutions,
            bases: bases.into_iter().rev().collect(),
            ours,
            theirs,
        })
    }

    fn combine(&self, versions: [Version; 3], settings: &Settings) -> Combined {
        content::combine(versions, settings, self.lineage.policy.driver)
    }

    /// Git labels a side with its revision, and with its path too if the file was renamed.
    fn labelled(&self, settings: &Settings, base_name: &[u8], places: &Places) -> Settings {
        let names = [base_name, self.names[0], self.names[1]];
        match [&places.base, &places.sides[0], &places.sides[1]] {
            [Some(base), Some(ours), Some(theirs)]
                if base.path != ours.path || base.path != theirs.path =>
            {
                let paths = [&base.path, &ours.path, &theirs.path];
                settings.clone().labelled([0, 1, 2].map(|i| [names[i], b":", paths[i]].concat()))
            }
            _ => settings.clone().labelled(names),
        }
    }

    /// Merges the renamed file with the `rival` that `side` has put under its new name.
    fn collide(
        &mut self,
        renamed: Version,
        side: usize,
        rival: &Place,
        settings: &Settings,
    ) -> Result<Combined, Error> {
        let mut versions = [None, renamed.clone(), renamed];
        versions[1 + side] = self.lineage.read(Some(rival))?;
        Ok(self.combine(versions, settings))
    }
}
