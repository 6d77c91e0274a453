//! Which commits changed which files, arranged so that a file can jump to its next change.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::Skip;
use super::frontier::{Place, Visit};
use crate::History;

/// The changes of some consecutive visits.
pub(super) struct Batch<H: History + ?Sized> {
    visits: Vec<Visit<H::Commit>>,
    /// For each visit, how many of `paths` it changed, or `None` if files must ask for themselves.
    counts: Vec<Option<usize>>,
    paths: Vec<H::Path>,
    /// For each of `paths`, its version in each parent.
    versions: Vec<Option<H::Version>>,
}

impl<H: History + ?Sized> Batch<H> {
    pub(super) fn read(history: &mut H, visits: Vec<Visit<H::Commit>>) -> Self {
        let (mut paths, mut versions) = (Vec::new(), Vec::new());
        let list = |Visit { commit, parents, .. }: &Visit<H::Commit>| {
            let (first_path, first_version) = (paths.len(), versions.len());
            let mut report = |path, old: &[Option<H::Version>]| {
                paths.push(path);
                versions.extend_from_slice(old);
            };
            if !parents.is_empty()
                && history.changed_files(commit, parents, &mut report).unwrap_or(false)
                && versions.len() - first_version == (paths.len() - first_path) * parents.len()
            {
                return Some(paths.len() - first_path);
            }
            paths.truncate(first_path);
            versions.truncate(first_version);
            None
        };
        let counts = visits.iter().map(list).collect();
        Self { visits, counts, paths, versions }
    }
}

/// A line of commits in which each is the first parent of the one before.
struct Chain<C> {
    commits: Vec<C>,
    /// The positions of the commits whose changes are not listed, where every file stops.
    unlisted: Vec<u32>,
    /// The first parent of the last commit.
    next: Option<C>,
}

/// Where a change's versions are: in which batch, and where in it.
struct Versions {
    batch: u32,
    range: Range<u32>,
}

pub(super) struct Table<H: History + ?Sized> {
    places: HashMap<H::Commit, Place>,
    chains: Vec<Chain<H::Commit>>,
    changes: HashMap<H::Path, BTreeMap<Place, Versions>>,
    versions: Vec<Box<[Option<H::Version>]>>,
}

impl<H: History + ?Sized> Table<H> {
    pub(super) fn new() -> Self {
        let (places, changes) = (HashMap::new(), HashMap::new());
        Self { places, chains: Vec::new(), changes, versions: Vec::new() }
    }

    /// How many batches were added.
    pub(super) fn batches(&self) -> usize {
        self.versions.len()
    }

    /// Adds the next batch. Batches must come in the order of their visits.
    pub(super) fn add(&mut self, batch: Batch<H>) {
        let number = self.versions.len() as u32;
        let (mut paths, mut first_version) = (batch.paths.into_iter(), 0);
        for (Visit { commit, place, parents }, changed) in
            batch.visits.into_iter().zip(batch.counts)
        {
            if place.position == 0 {
                self.chains.push(Chain { commits: Vec::new(), unlisted: Vec::new(), next: None });
            }
            let chain = &mut self.chains[place.chain as usize];
            chain.commits.push(commit.clone());
            chain.next = parents.first().cloned();
            self.places.insert(commit, place);
            let Some(changed) = changed else {
                chain.unlisted.push(place.position);
                continue;
            };
            for path in paths.by_ref().take(changed) {
                let range = first_version..first_version + parents.len() as u32;
                first_version = range.end;
                self.changes
                    .entry(path)
                    .or_default()
                    .insert(place, Versions { batch: number, range });
            }
        }
        self.versions.push(batch.versions.into());
    }

    /// What `commit` did to `path`, or `None` if the commit is not in the table.
    pub(super) fn skip(&self, commit: &H::Commit, path: &H::Path) -> Option<Skip<H>> {
        let place = *self.places.get(commit)?;
        let chain = &self.chains[place.chain as usize];
        let unlisted = chain.unlisted.get(chain.unlisted.partition_point(|&p| p < place.position));
        let limit = Place { position: unlisted.copied().unwrap_or(u32::MAX), ..place };
        let change = self.changes.get(path).and_then(|changes| changes.range(place..limit).next());
        let stop = match change {
            Some((at, Versions { batch, range })) if *at == place => {
                let versions = &self.versions[*batch as usize];
                return Some(Skip::Changed(
                    versions[range.start as usize..range.end as usize].into(),
                ));
            }
            Some((at, _)) => *at,
            None => limit,
        };
        let older = chain.commits.get(stop.position as usize).or(chain.next.as_ref());
        Some(older.filter(|_| stop != place).cloned().map_or(Skip::Unknown, Skip::To))
    }
}
