//! The blame that an index stores under `--ignore-refactoring`, which serves as a checkpoint.
//!
//! Layers cannot hold those answers, since they depend on which branches a blame can reach.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use blame_core::{History, Hunk, RangeSet};
use foldhash::HashMap;

use super::TreeBlame;
use crate::git::blame::record::{self, FileBlame};
use crate::git::blame::{BlameHunk, File, PreparedBlame};
use crate::git::{Error, ObjectId};

impl TreeBlame<'_> {
    /// The same blame from what the index has stored, if any of that can be trusted.
    pub(super) fn resumed_from_index(&self) -> Result<Option<Self>, Error> {
        let options = &self.options;
        let applies = options.index
            && options.ignores_refactoring()
            && options.horizon.iter().all(|&tip| tip == self.commit)
            && self.earlier.is_empty()
            && self.parts.is_empty();
        let indexes = &self.repository.store()?.indexes;
        let Some(stored) = applies.then(|| indexes.rows()).flatten() else { return Ok(None) };
        let rows = self.files.iter().filter_map(|(path, _)| stored.get(path));
        let rows = rows.filter_map(|row| serde_json::from_slice::<FileBlame>(row).ok());
        let mut resumed = self.clone();
        resumed.options.horizon.clear();
        Ok((resumed.resume_from(rows.collect())?.trusted > 0).then_some(resumed))
    }
}

impl PreparedBlame<'_> {
    /// What [`hunks`](Self::hunks) gives, if the index has stored a blame to start from.
    pub(in crate::git::blame) fn stored_hunks(
        &self,
        lines: &[Range<u32>],
    ) -> Result<Option<Vec<BlameHunk>>, Error> {
        let (options, count) = (&self.options, self.line_count());
        let is_stored = || Ok::<_, Error>(self.repository.store()?.indexes.rows().is_some());
        if !(options.index && options.ignores_refactoring() && self.can_carry() && is_stored()?)
            || lines.iter().any(|it| it.start > it.end || it.end > count)
        {
            return Ok(None);
        }
        let whole = match self.commit.is_null() {
            true => Some(self.carried(&mut Default::default())?),
            false => self.committed_from_index()?,
        };
        let lines = RangeSet::from_iter(lines.iter().cloned());
        let clip =
            |all: Vec<_>| lines.iter().flat_map(|it| Hunk::within(&all, it.clone())).collect();
        Ok(whole.map(clip))
    }

    fn committed_from_index(&self) -> Result<Option<Vec<BlameHunk>>, Error> {
        let Self { repository, commit, .. } = *self;
        let tree = TreeBlame {
            repository,
            commit,
            options: self.options.clone(),
            fingerprint: record::fingerprint(repository, &self.options, commit)?,
            files: vec![(self.path.clone(), self.version.entry())],
            earlier: Default::default(),
            listed: usize::MAX,
            left_out: 0,
            parts: Default::default(),
        };
        let files = tree.resumed_from_index()?.map(|tree| tree.files()).transpose()?;
        let Some(FileBlame { mut hunks, .. }) = files.into_iter().flatten().next() else {
            return Ok(None);
        };
        // A row does not hold the version before each origin.
        self.with_history(|history, _, commits| {
            let mut known = HashMap::<_, Option<(ObjectId, Arc<[u8]>)>>::default();
            for hunk in &mut hunks {
                let (commit, path) = (commits.index(hunk.commit), hunk.orig_path.clone());
                if !known.contains_key(&(commit, path.clone()))
                    && let Some(version) = history.version(&commit, &path)?
                {
                    let file = File { commit, path: path.clone(), version };
                    blame_core::ancestors(
                        history,
                        &file,
                        &self.options.for_walk(),
                        |_, _, olds| {
                            let previous =
                                olds.first().map(|old| (commits.id(old.commit), old.path.clone()));
                            known.insert((commit, path.clone()), previous);
                            ControlFlow::Break(())
                        },
                    )?;
                }
                hunk.previous = known.get(&(commit, path)).cloned().flatten();
            }
            Ok(())
        })?;
        Ok(Some(hunks))
    }
}
