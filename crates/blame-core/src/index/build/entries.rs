//! What each commit of a new layer did to its first parent's files.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use foldhash::HashMap;

use super::commits::{Commit, Commits};
use super::pool::{BuildError, Built, Pool, Stage};
use crate::index::codec::Damaged;
use crate::index::indexable::{Indexable, Name};
use crate::index::layer::NONE;
use crate::index::lookup::version_of;
use crate::index::stack::Index;
use crate::{File, FileOf};

/// Neighbours share most of their trees. Each job starts with cold ones, which at this size is
/// lost in the rest, and twenty merges are still work for two threads.
const COMMITS_PER_JOB: usize = 64;

pub(super) struct Entry<V> {
    /// An index into [`Entries::paths`].
    pub path: u32,
    pub commit: u32,
    /// `None` if the commit deleted the file.
    pub version: Option<V>,
}

pub(super) struct Path<P> {
    pub name: Box<[u8]>,
    pub id: P,
    pub entries: Range<usize>,
}

/// Where a file was last changed.
#[derive(Clone, Copy)]
pub(super) enum Place {
    /// At this entry of the new layer.
    New(u32),
    /// At the node with this address in the layers below.
    Old(u32),
}

pub(super) struct Entries<'a, H: Indexable> {
    pub base: &'a Index,
    pub commits: &'a Commits<H::Commit>,
    /// In order of name.
    pub paths: Vec<Path<H::Path>>,
    /// In order of path, and then of commit.
    pub list: Vec<Entry<H::Version>>,
    /// For each commit, the shared part of its note and its own.
    pub notes: Vec<[Vec<u8>; 2]>,
}

impl<'a, H: Indexable<Commit: Sync, Version: Send, Error: Send>> Entries<'a, H> {
    pub(super) fn list(
        pool: &mut Pool<'_, H>,
        base: &'a Index,
        commits: &'a Commits<H::Commit>,
    ) -> Built<Self, H> {
        let names = Mutex::new(HashMap::<Box<[u8]>, u32>::default());
        let number_of = |name: &[u8]| {
            let mut names = names.lock().unwrap_or_else(PoisonError::into_inner);
            let next = names.len() as u32;
            names.get(name).copied().unwrap_or_else(|| *names.entry(name.into()).or_insert(next))
        };
        // Newest first, since stores keep old data as deltas against new.
        let numbered: Vec<_> = (commits.first..).zip(&commits.list).collect();
        let jobs: Vec<_> = numbered.rchunks(COMMITS_PER_JOB).collect();
        let found = pool.map(Stage::Commits, &jobs, |history, job| {
            let (mut list, mut notes) = (Vec::new(), Vec::new());
            for &(commit, Commit { id, parents, .. }) in job.iter().rev() {
                let mut report = |name: &[u8], version| {
                    list.push(Entry { path: number_of(name), commit, version });
                };
                let [shared, own] = notes.push_mut([Vec::new(), Vec::new()]);
                (history.differences(parents.first(), id, &mut report))
                    .and_then(|()| history.note(id, shared, own))
                    .map_err(BuildError::History)?;
            }
            Ok((list, notes))
        })?;
        let (mut list, mut notes) = (Vec::new(), Vec::new());
        for (more, their_notes) in found {
            list.extend(more);
            notes.extend(their_notes);
        }
        notes.reverse();
        if list.len() >= NONE as usize {
            return Err(BuildError::TooLarge);
        }

        let mut names = Vec::from_iter(names.into_inner().unwrap_or_else(PoisonError::into_inner));
        names.sort_unstable();
        let mut sorted = vec![0; names.len()];
        (0..).zip(&names).for_each(|(nth, (_, number))| sorted[*number as usize] = nth);
        list.iter_mut().for_each(|entry| entry.path = sorted[entry.path as usize]);
        list.sort_unstable_by_key(|entry| (entry.path, entry.commit, entry.version.is_none()));
        list.dedup_by_key(|entry| (entry.path, entry.commit));
        let (mut paths, mut end) = (Vec::new(), 0);
        for ((name, _), own) in names.into_iter().zip(list.chunk_by(|a, b| a.path == b.path)) {
            let id = H::Path::read(&name).ok_or(BuildError::Invalid("a path has no name"))?;
            paths.push(Path { name, id, entries: end..end + own.len() });
            end += own.len();
        }
        Ok(Self { base, commits, paths, list, notes })
    }
}

impl<H: Indexable> Entries<'_, H> {
    /// The file of the `nth` entry, unless it is a deletion.
    pub(super) fn file(&self, nth: u32) -> Option<FileOf<H>> {
        let Entry { path, commit, version } = &self.list[nth as usize];
        Some(File {
            version: version.clone()?,
            commit: self.commits.get(*commit).id.clone(),
            path: self.paths[*path as usize].id.clone(),
        })
    }

    /// The index in [`Self::paths`] of the path called `name`.
    pub(super) fn path(&self, name: &[u8]) -> Option<u32> {
        self.paths.binary_search_by(|path| (*path.name).cmp(name)).ok().map(|nth| nth as u32)
    }

    /// What `commit` has under `name`, which is the [`path`](Self::path) `nth`. This is
    /// [`Index::last_entry`] for a layer that is not written yet.
    pub(super) fn last(
        &self,
        (name, nth): (&[u8], Option<u32>),
        mut commit: u32,
    ) -> Result<Option<(Place, H::Version)>, Damaged> {
        let range = nth.map_or(0..0, |nth| self.paths[nth as usize].entries.clone());
        let own = &self.list[range.clone()];
        while commit >= self.commits.first {
            let chain = self.commits.get(commit).chain;
            let last = own.partition_point(|entry| entry.commit <= commit).checked_sub(1);
            if let Some(last) = last.filter(|&last| own[last].commit >= chain) {
                let place = Place::New((range.start + last) as u32);
                return Ok(own[last].version.clone().map(|version| (place, version)));
            }
            let Some(&parent) = self.commits.get(chain).parent_numbers.first() else {
                return Ok(None);
            };
            commit = parent;
        }
        let Some(entry) = self.base.last_entry(&self.base.entries(name)?, commit)? else {
            return Ok(None);
        };
        Ok(Some((Place::Old(entry.node), version_of(&self.base.node(entry.node)?)?)))
    }
}
