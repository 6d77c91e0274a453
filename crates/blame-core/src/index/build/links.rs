//! What the file of each entry descends from.

use std::cmp::Reverse;

use super::entries::{Entries, Place};
use super::pool::{BuildError, Built, Pool, Stage};
use crate::FileOf;
use crate::index::codec::Damaged;
use crate::index::indexable::{Indexable, bytes_of};
use crate::walk::Lineage;

/// Most entries take a microsecond, and a few seek a rename for milliseconds.
const ENTRIES_PER_JOB: usize = 256;

/// A file of a parent, with the numbers that an index gives its parts.
pub(super) struct Source<H: Indexable> {
    pub file: FileOf<H>,
    pub commit: u32,
    pub path: u32,
    pub place: Place,
}

pub(super) enum Link<H: Indexable> {
    Deleted,
    /// A parent has the same version. The place is always that of a node.
    Same(Place),
    /// The entry is a node. `None` if its sources are not known.
    Node(Option<Box<[Source<H>]>>),
}

/// The link of each entry.
pub(super) fn find<H>(pool: &mut Pool<'_, H>, entries: &Entries<'_, H>) -> Built<Vec<Link<H>>, H>
where
    H: Indexable<Commit: Send + Sync, Path: Send + Sync, Version: Send + Sync, Error: Send>,
{
    // By commit, since the files that one renames have the same candidates.
    let mut order: Vec<u32> = (0..entries.list.len() as u32).collect();
    let rank = |nth: u32| entries.commits.get(entries.list[nth as usize].commit).rank;
    order.sort_by_cached_key(|&nth| Reverse(rank(nth)));
    let jobs: Vec<_> = order.chunks(ENTRIES_PER_JOB).collect();
    let found = pool.map(Stage::Renames, &jobs, |history, job| {
        job.iter().map(|&nth| link(history, entries, nth)).collect::<Result<Vec<_>, _>>()
    })?;

    let mut links: Vec<Link<H>> = order.iter().map(|_| Link::Deleted).collect();
    // Oldest first, so that whatever a link leads to leads straight to its node already.
    for (mut link, &nth) in found.into_iter().flatten().rev().zip(order.iter().rev()) {
        let shorten = |place: &mut Place| {
            if let Place::New(entry) = *place
                && let Link::Same(node) = links[entry as usize]
            {
                *place = node;
            }
        };
        match &mut link {
            Link::Same(place) => shorten(place),
            Link::Node(Some(olds)) => olds.iter_mut().for_each(|old| shorten(&mut old.place)),
            Link::Node(None) | Link::Deleted => {}
        }
        links[nth as usize] = link;
    }
    Ok(links)
}

fn link<H: Indexable>(history: &mut H, entries: &Entries<'_, H>, nth: u32) -> Built<Link<H>, H> {
    let Some(file) = entries.file(nth) else { return Ok(Link::Deleted) };
    let entry = &entries.list[nth as usize];
    let commit = entries.commits.get(entry.commit);
    let own_path = (&*entries.paths[entry.path as usize].name, Some(entry.path));
    let mut versions = Vec::new();
    for &parent in &commit.parent_numbers {
        let old = entries.last(own_path, parent)?.map(|(_, version)| version);
        versions.push(old.filter(|old| history.descends(&file.version, old)));
    }
    let source = |old: FileOf<H>| -> Result<Option<Source<H>>, Damaged> {
        let renamed = (old.path != file.path).then(|| bytes_of(&old.path));
        let (name, nth) = renamed.as_ref().map_or(own_path, |name| (name, entries.path(name)));
        let path = match nth {
            Some(nth) => Some(entries.base.end().paths + nth),
            None => entries.base.entries(name)?.number,
        };
        let parent = commit.parents.iter().position(|parent| *parent == old.commit);
        let Some((parent, path)) = parent.zip(path) else { return Ok(None) };
        let commit = commit.parent_numbers[parent];
        let last = entries.last((name, nth), commit)?.filter(|last| last.1 == old.version);
        Ok(last.map(|(place, _)| Source { file: old, commit, path, place }))
    };
    let lineage = Lineage::of(history, &file, &commit.parents, versions);
    // A file too large to search for is one that no blame would have asked about.
    if lineage.is_err() && matches!(history.is_text(&file), Ok(false)) {
        return Ok(Link::Node(None));
    }
    Ok(match lineage.map_err(BuildError::History)? {
        Lineage::Same(old) => source(old)?.map_or(Link::Node(None), |old| Link::Same(old.place)),
        Lineage::Changed(parents) => {
            let olds = parents.into_iter().filter_map(|parent| parent.file);
            Link::Node(olds.map(source).collect::<Result<_, _>>()?)
        }
        Lineage::Boundary => Link::Node(None),
    })
}
