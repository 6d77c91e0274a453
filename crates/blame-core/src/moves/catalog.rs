//! Every change of every file on any branch, as far back as some line needs.
//!
//! A blame follows one parent of a merge where both have a line, so it never sees that the other
//! branch wrote it first. This pass takes all parents. It goes by generation, which puts a commit
//! after its ancestors under any clock: a line that is passed to a lower one cannot come back.
//! A commit's files are listed only once a path is sought that it may have changed.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::hash::Hash;
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use foldhash::{HashMap, HashSet};

use super::Code;
use super::digest::Digest;
use crate::diff::Lines;
use crate::log::Generations;
use crate::{BlameError, Change, File, Options};

/// Earlier text is sought in the changes of a year before, in seconds, and in at most so many.
/// Whoever types a line again after longer than that has written it.
const WINDOW: u64 = 366 * 24 * 60 * 60;
const MOST_CHANGES: usize = 100;

/// The changes of so many commits before count however old they are, for a project that rests.
const LAST_COMMITS: usize = 256;

/// What one commit did to one file. At least one side is there.
pub(super) struct FileChange<C, P, V> {
    pub(super) old: Option<File<C, P, V>>,
    pub(super) new: Option<File<C, P, V>>,
    digest: OnceLock<Box<Digest>>,
}

pub(super) type FileChanges<C, P, V> = Vec<Arc<FileChange<C, P, V>>>;

impl<C: Clone + Eq + Hash, P: Clone + Eq + Hash, V: Clone + Eq + Hash> FileChange<C, P, V> {
    pub(super) fn new(old: Option<File<C, P, V>>, new: Option<File<C, P, V>>) -> Self {
        Self { old, new, digest: OnceLock::new() }
    }

    pub(super) fn path(&self) -> &P {
        &self.new.as_ref().or(self.old.as_ref()).expect("a change has a side").path
    }

    pub(super) fn list<H: Code<Commit = C, Path = P, Version = V>>(
        history: &mut H,
        parent: Option<&C>,
        commit: &C,
    ) -> Result<Option<FileChanges<C, P, V>>, H::Error> {
        let Some(differences) = history.differences(parent, commit)? else { return Ok(None) };
        let changes = differences.into_iter().filter_map(|(path, old, new)| {
            let file = |(commit, version): (&C, V)| File {
                commit: commit.clone(),
                path: path.clone(),
                version,
            };
            let (old, new) = (parent.zip(old).map(file), Some(commit).zip(new).map(file));
            (old.is_some() || new.is_some()).then(|| Arc::new(Self::new(old, new)))
        });
        Ok(Some(changes.collect()))
    }

    /// Makes one change of a deleted file and the new one that the walk takes for its rename.
    pub(super) fn join_renamed<H: Code<Commit = C, Path = P, Version = V>>(
        history: &mut H,
        parent: &C,
        mut files: FileChanges<C, P, V>,
    ) -> Result<FileChanges<C, P, V>, H::Error> {
        if files.iter().all(|file| file.new.is_some()) {
            return Ok(files);
        }
        let mut renamed = HashSet::default();
        for file in &mut files {
            if let (None, Some(new)) = (&file.old, &file.new)
                && let Some(old) = history.renamed_from(new, parent)?
            {
                renamed.insert(old.path.clone());
                *file = Arc::new(Self::new(Some(old), Some(new.clone())));
            }
        }
        files.retain(|file| match (&file.old, &file.new) {
            (Some(old), Some(new)) => old.version != new.version,
            (Some(old), None) => !renamed.contains(&old.path),
            _ => true,
        });
        Ok(files)
    }

    pub(super) fn known_digest(&self) -> Option<&Digest> {
        self.digest.get().map(Box::as_ref)
    }

    /// As much again as its own size is allowed for its paths and its places in tables.
    pub(super) fn memory(&self) -> usize {
        2 * size_of::<Self>() + self.known_digest().map_or(0, Digest::memory)
    }

    pub(super) fn digest<H: Code<Commit = C, Path = P, Version = V>>(
        &self,
        history: &mut H,
    ) -> Result<&Digest, H::Error> {
        if let Some(digest) = self.digest.get() {
            return Ok(digest);
        }
        let mut read = |file: &Option<_>| match file {
            Some(file) => history.text(file),
            None => Ok(Some(Arc::default())),
        };
        let new = read(&self.new)?;
        let old = if new.is_some() { read(&self.old)? } else { None };
        let digest = match (old.zip(new), self.old.as_ref().zip(self.new.as_ref())) {
            (None, _) => Digest::default(),
            (Some(_), Some((old, new))) => {
                let mut changes = Vec::new();
                let [old, new] = history.compare(old, new, &mut changes)?;
                Digest::new(&old.lines(), &new.lines(), changes)
            }
            (Some((old, new)), None) => {
                let (old, new) = (Lines::new(&old), Lines::new(&new));
                Digest::new(&old, &new, vec![Change { old: 0..old.len(), new: 0..new.len() }])
            }
        };
        Ok(self.digest.get_or_init(|| Box::new(digest)))
    }
}

/// A change, with the generation of its commit and how many commits the pass had visited before.
struct Entry<C, P, V> {
    generation: u64,
    place: usize,
    change: Arc<FileChange<C, P, V>>,
}

struct Visit<C> {
    generation: u64,
    /// The commit and its parent, until its changes are listed. Merges and boundaries have none.
    unlisted: Option<(C, Option<C>)>,
}

pub(super) struct Catalog<C, P, V> {
    options: Options,
    /// Those that the pass has still to start from.
    tips: Vec<C>,
    generations: Generations<C>,
    reached: HashSet<C>,
    /// By generation, and then by arrival.
    waiting: BTreeMap<(u64, Reverse<usize>), C>,
    /// Highest generation first.
    visited: Vec<Visit<C>>,
    /// For each path, the visits among which all its changes are listed.
    searched: HashMap<P, Range<usize>>,
    by_commit: HashMap<C, (u64, FileChanges<C, P, V>)>,
    /// Highest generation first.
    by_path: HashMap<P, Vec<Entry<C, P, V>>>,
}

impl<C: Clone + Eq + Hash, P: Clone + Eq + Hash, V: Clone + Eq + Hash> Catalog<C, P, V> {
    pub(super) fn new(tips: Vec<C>, options: Options) -> Self {
        let (reached, waiting, visited, searched, by_commit, by_path) = Default::default();
        let generations = Generations::new();
        Self { options, tips, generations, reached, waiting, visited, searched, by_commit, by_path }
    }

    pub(super) fn changes(&self, commit: &C) -> Option<FileChanges<C, P, V>> {
        self.by_commit.get(commit).map(|(_, changes)| changes.clone())
    }

    /// Of the changes that are listed.
    pub(super) fn memory(&self) -> usize {
        self.by_commit.values().flat_map(|(_, changes)| changes).map(|it| it.memory()).sum()
    }

    /// The change that left `file`, if it is listed.
    pub(super) fn change(&self, file: &File<C, P, V>) -> Option<Arc<FileChange<C, P, V>>> {
        let (generation, entries) =
            (self.by_commit.get(&file.commit)?.0, self.by_path.get(&file.path)?);
        let from = &entries[entries.partition_point(|entry| entry.generation > generation)..];
        let mut alike = from.iter().take_while(|entry| entry.generation == generation);
        alike.find(|entry| entry.change.new.as_ref() == Some(file)).map(|it| it.change.clone())
    }

    pub(super) fn of_path(&self, path: &P) -> FileChanges<C, P, V> {
        self.by_path.get(path).into_iter().flatten().map(|entry| entry.change.clone()).collect()
    }

    /// The changes at the path of `file` in which its earlier text is sought, newest first.
    /// `lists_all` says that most other paths will be asked for too.
    pub(super) fn before<H: Code<Commit = C, Path = P, Version = V>>(
        &mut self,
        history: &mut H,
        file: &File<C, P, V>,
        lists_all: bool,
    ) -> Result<FileChanges<C, P, V>, BlameError<H::Error>> {
        while let Some(tip) = self.tips.last().cloned() {
            self.reach(history, tip, u64::MAX)?;
            self.tips.pop();
        }
        let own = self.generations.below(u64::MAX, history, &file.commit)?;
        while self.next_generation().is_some_and(|next| next >= own) {
            self.visit(history, lists_all)?;
        }
        // The window starts at the commit before, since uncommitted text has no time.
        let first = self.visited.partition_point(|visit| visit.generation >= own);
        let latest = self.visited.get(first).map(|visit| visit.generation);
        let latest = latest.or(self.next_generation()).unwrap_or(0);
        let is_near = |generation: u64, place: usize| {
            generation >= latest.saturating_sub(WINDOW) || place < first + LAST_COMMITS
        };
        while self.next_generation().is_some_and(|next| is_near(next, self.visited.len())) {
            self.visit(history, lists_all)?;
        }
        if !lists_all {
            let start = self.visited.partition_point(|visit| visit.generation > own);
            let end = self.visited.partition_point(|visit| is_near(visit.generation, usize::MAX));
            let end = end.max(first + LAST_COMMITS).min(self.visited.len());
            self.search(history, &file.path, start..end)?;
        }
        let entries = self.by_path.get(&file.path).map_or(&[][..], Vec::as_slice);
        let older = &entries[entries.partition_point(|entry| entry.generation >= own)..];
        let near = older.iter().take_while(|entry| is_near(entry.generation, entry.place));
        Ok(near.take(MOST_CHANGES).map(|entry| entry.change.clone()).collect())
    }

    fn next_generation(&self) -> Option<u64> {
        self.waiting.last_key_value().map(|(&(generation, _), _)| generation)
    }

    fn reach<H: Code<Commit = C>>(
        &mut self,
        history: &mut H,
        commit: C,
        child: u64,
    ) -> Result<(), BlameError<H::Error>> {
        if !self.reached.contains(&commit) {
            let generation = self.generations.below(child, history, &commit)?;
            self.reached.insert(commit.clone());
            self.waiting.insert((generation, Reverse(self.reached.len())), commit);
        }
        Ok(())
    }

    /// Visits the next commit. After an error it still waits, so that all who need it fail alike.
    fn visit<H: Code<Commit = C, Path = P, Version = V>>(
        &mut self,
        history: &mut H,
        lists: bool,
    ) -> Result<(), BlameError<H::Error>> {
        let Some((&key, commit)) = self.waiting.last_key_value() else { return Ok(()) };
        let (generation, commit, mut parents) = (key.0, commit.clone(), Vec::new());
        let mut unlisted = None;
        if !history.is_boundary(&commit)? {
            self.options.parents(history, &commit, &mut parents)?;
            for parent in &parents {
                self.reach(history, parent.clone(), generation)?;
            }
            unlisted = (parents.len() <= 1).then(|| (commit, parents.pop()));
        }
        if let Some(edge) = unlisted.take_if(|_| lists) {
            self.list(history, edge, generation, self.visited.len())?;
        }
        self.waiting.remove(&key);
        self.visited.push(Visit { generation, unlisted });
        Ok(())
    }

    /// Lists those of the visits `places` that may have changed `path`.
    fn search<H: Code<Commit = C, Path = P, Version = V>>(
        &mut self,
        history: &mut H,
        path: &P,
        places: Range<usize>,
    ) -> Result<(), H::Error> {
        let done = self.searched.get(path).cloned().unwrap_or(places.start..places.start);
        for place in (places.start..done.start).chain(done.end..places.end) {
            let Visit { generation, unlisted: Some(edge) } = &self.visited[place] else { continue };
            if history.may_differ(&edge.0, path)? {
                self.list(history, edge.clone(), *generation, place)?;
                self.visited[place].unlisted = None;
            }
        }
        self.searched.insert(path.clone(), places.start.min(done.start)..places.end.max(done.end));
        Ok(())
    }

    fn list<H: Code<Commit = C, Path = P, Version = V>>(
        &mut self,
        history: &mut H,
        (commit, parent): (C, Option<C>),
        generation: u64,
        place: usize,
    ) -> Result<(), H::Error> {
        let Some(changes) = FileChange::list(history, parent.as_ref(), &commit)? else {
            return Ok(());
        };
        for change in &changes {
            let entries = self.by_path.entry(change.path().clone()).or_default();
            let at = entries.partition_point(|entry| entry.place <= place);
            entries.insert(at, Entry { generation, place, change: change.clone() });
        }
        self.by_commit.insert(commit, (generation, changes));
        Ok(())
    }
}
