//! Earlier results, and which of them can be trusted.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::TreeBlame;
use crate::git::blame::record::FileBlame;
use crate::git::blame::scope::Scope;
use crate::git::store::{CommitIndex, Entry, Reader};
use crate::git::{Error, ObjectId};
use crate::io::decode;
use crate::io::rows::{self, Broken};

/// The rows that a blame may start from, each with the file's entry in the row's commit.
pub(super) type Rows = HashMap<Arc<[u8]>, (FileBlame, Entry)>;

/// Results of earlier runs, for [`TreeBlame::resume_from`].
///
/// Collect it from [`FileBlame`]s, or [`parse`](Self::parse) what `blame-tree --format jsonl`
/// wrote. The rows may be of any commits, and need not cover every file.
#[derive(Clone, Debug, Default)]
pub struct Checkpoint {
    rows: Vec<FileBlame>,
    unreadable: Vec<StaleReason>,
}

impl Checkpoint {
    /// Reads rows of JSON. This cannot fail: what is not a row is set aside, and
    /// [`TreeBlame::resume_from`] reports it.
    pub fn parse(bytes: &[u8]) -> Self {
        let mut checkpoint = Self::default();
        // A row that is cut inside a character must not cost the others.
        let (text, ..) = decode::encoding(bytes).decode(bytes);
        for row in rows::objects(&text) {
            match row {
                Ok(row) => checkpoint.rows.push(row),
                Err(Broken { line, reason, .. }) => {
                    checkpoint.unreadable.push(StaleReason::Unreadable { line, reason })
                }
            }
        }
        checkpoint
    }
}

impl FromIterator<FileBlame> for Checkpoint {
    fn from_iter<I: IntoIterator<Item = FileBlame>>(rows: I) -> Self {
        Self { rows: rows.into_iter().collect(), unreadable: Vec::new() }
    }
}

/// Why a row of a checkpoint is not used.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum StaleReason {
    /// It is cut short, or is not a row of `blame-tree`.
    #[non_exhaustive]
    Unreadable {
        /// Its line in the file, from 1.
        line: usize,
        /// What is wrong with it.
        reason: String,
    },
    /// Its hunks do not cover its file.
    Incomplete,
    /// It was made with other options, or under other grafts, replace refs or shallow cuts. Or
    /// wrong clocks make a range such as `A..B` end elsewhere from its commit.
    OtherOptions,
    /// The repository does not have its commit, or the commit does not have its file.
    OtherHistory,
    /// Refactorings are ignored, and a branch that its commit lacks may have had its lines first.
    OtherBranches,
}

impl fmt::Display for StaleReason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Unreadable { line, reason } => {
                write!(f, "cut short or damaged (line {line}: {reason})")
            }
            Self::Incomplete => f.write_str("cut short (the hunks do not cover the file)"),
            Self::OtherOptions => {
                f.write_str("made with other options, or at another depth of history")
            }
            Self::OtherBranches => f.write_str("of files that other branches may have had first"),
            Self::OtherHistory => f.write_str("of a commit or a file that this repository lacks"),
        }
    }
}

/// What a blame makes of a checkpoint.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CheckpointUse {
    /// How many rows it trusts.
    pub trusted: usize,
    /// Each reason for which it computes rows again, and how many they are. Of unreadable rows,
    /// the first stands for all.
    pub stale: Vec<(StaleReason, usize)>,
}

impl TreeBlame<'_> {
    /// Starts from `checkpoint`, and walks only the history that it does not settle. The results
    /// are those of a fresh run, also after merges of old branches and after a rebase.
    ///
    /// Of several rows for one path, the last that can be trusted counts.
    ///
    /// # Errors
    ///
    /// If the repository cannot be opened for reading. A bad row is no error.
    pub fn resume_from(&mut self, checkpoint: Checkpoint) -> Result<CheckpointUse, Error> {
        let mut reader = self.repository.store()?.reader();
        let mut stale = BTreeMap::new();
        if let Some(first) = checkpoint.unreadable.first() {
            stale.insert(first.clone(), checkpoint.unreadable.len());
        }
        let mut trusted = 0;
        let range_from = |reader: &mut Reader<'_>, commit| {
            Scope::new(reader, &self.options, commit, &[]).ok()?.range
        };
        let range = range_from(&mut reader, self.commit);
        let mut has_other_range = HashMap::default();
        let (mut merged_since, nothing) = (HashMap::default(), HashSet::default());
        for rows in group_by_commit(checkpoint.rows) {
            let rev = rows[0].rev;
            let has_other_range = range.as_ref().is_some_and(|ours| {
                *has_other_range.entry(rev).or_insert_with(|| {
                    range_from(&mut reader, rev).is_some_and(|theirs| ours.contradicts(&theirs))
                })
            });
            // Earlier text may turn up in any commit that was merged since.
            let merged = match self.options.ignores_refactoring() && self.options.horizon.is_empty()
            {
                true => merged_since
                    .entry(rev)
                    .or_insert_with(|| self.merged_since(&mut reader, rev).ok().flatten())
                    .as_ref(),
                false => Some(&nothing),
            };
            let mut files = Listing::new(&mut reader, rev, rows.len());
            for row in rows {
                let verdict = if row.options != self.fingerprint || has_other_range {
                    Err(StaleReason::OtherOptions)
                } else if !row.is_whole() {
                    Err(StaleReason::Incomplete)
                } else {
                    let entry = files.entry(&mut reader, &row.path);
                    entry.filter(|entry| entry.id == row.blob).ok_or(StaleReason::OtherHistory)
                };
                match verdict {
                    Ok(_)
                        if merged
                            .is_none_or(|merged| row.paths().any(|it| merged.contains(it))) =>
                    {
                        *stale.entry(StaleReason::OtherBranches).or_default() += 1;
                    }
                    Ok(entry) => {
                        trusted += 1;
                        self.earlier.insert(row.path.clone(), (row, entry));
                    }
                    Err(reason) => *stale.entry(reason).or_default() += 1,
                }
            }
        }
        Ok(CheckpointUse { trusted, stale: stale.into_iter().collect() })
    }

    /// The paths that the commits merged since `rev` change. `None` unless `rev` is among the first
    /// parents of the tree's commit.
    fn merged_since(
        &self,
        reader: &mut Reader<'_>,
        rev: ObjectId,
    ) -> Result<Option<HashSet<Vec<u8>>>, Error> {
        let scope = Scope::new(reader, &self.options.clone().exclude(rev), self.commit, &[])?;
        let parents = |reader: &mut Reader<'_>, commit| {
            let mut parents = Vec::<CommitIndex>::new();
            scope.next(reader, commit, &mut parents).map(|_| parents)
        };
        let [mut commit, rev] = [self.commit, rev].map(|id| reader.commits().index(id));
        let (mut merged, mut seen, mut paths) =
            (Vec::new(), HashSet::default(), HashSet::default());
        while commit != rev {
            let all = parents(reader, commit)?;
            if all.is_empty() || scope.is_outside(reader, commit)? || !seen.insert(commit) {
                return Ok(None);
            }
            merged.extend(all.iter().skip(1).filter(|_| !self.options.first_parent));
            commit = all[0];
        }
        while let Some(commit) = merged.pop() {
            if seen.insert(commit) && !scope.is_outside(reader, commit)? {
                let all = parents(reader, commit)?;
                if all.len() <= 1 {
                    let old = all.first().map(|&parent| reader.tree_of(parent)).transpose()?;
                    let new = reader.tree_of(commit)?;
                    reader
                        .diff_trees(old, Some(new), |path, _, _| _ = paths.insert(path.to_vec()))?;
                }
                merged.extend(all);
            }
        }
        Ok(Some(paths))
    }
}

/// Runs of rows that have the same commit.
fn group_by_commit(rows: Vec<FileBlame>) -> Vec<Vec<FileBlame>> {
    let mut groups = Vec::<Vec<FileBlame>>::new();
    for row in rows {
        match groups.last_mut().filter(|group| group[0].rev == row.rev) {
            Some(group) => group.push(row),
            None => groups.push(vec![row]),
        }
    }
    groups
}

/// The files of a row's commit.
enum Listing {
    Unreadable,
    /// For a few rows, each is looked up in the tree.
    Tree(ObjectId),
    /// For many, since a lookup costs as much as the folders on its way are large.
    Files(HashMap<Vec<u8>, Entry>),
}

impl Listing {
    fn new(reader: &mut Reader<'_>, commit: ObjectId, rows: usize) -> Self {
        // A commit-graph may still list a commit whose objects were pruned.
        let index =
            reader.read(commit, gix::objs::Kind::Commit).map(|_| reader.commits().index(commit));
        match index.and_then(|index| reader.tree_of(index)) {
            Ok(tree) if rows < 256 => Self::Tree(tree),
            Ok(tree) => reader
                .files(tree)
                .map_or(Self::Unreadable, |f| Self::Files(f.into_iter().collect())),
            Err(_) => Self::Unreadable,
        }
    }

    fn entry(&mut self, reader: &mut Reader<'_>, path: &[u8]) -> Option<Entry> {
        match self {
            Self::Unreadable => None,
            Self::Tree(tree) => reader.entry(*tree, path).ok()?,
            Self::Files(files) => files.get(path).copied(),
        }
    }
}
