//! The commits behind each side of a conflict, and those that a backport lacks.

use std::ops::Range;

use blame_core::Change;
use blame_core::diff::{self, Lines};
use bstr::ByteSlice;
use foldhash::HashSet;

use super::conflict::ConflictedFile;
use super::history::{FileChange, History, Log};
use super::workspace::Workspace;
use super::{CommitSummary, ExplainedConflict, Operation, OperationKind};
use crate::git::merge::side::Side::{Ours, Theirs};
use crate::git::merge::side::{BASE, Side};
use crate::git::store::Entry;
use crate::git::{BlameOptions, CommitReader, Error, ObjectId, Repository, Uncommitted};
use crate::merge::{Conflict, markers};

/// Blame cannot see a deletion, and each search for one reads the file's versions. Each side of a
/// file gets this many.
const MOST_SEARCHES: usize = 20;

pub(super) struct Explainer<'a> {
    repository: &'a Repository,
    operation: &'a Operation,
    history: &'a History,
    paths: &'a [Vec<u8>],
    /// What led to the base of a cherry-pick, and is not in the branch. It is read when first needed.
    lacking: Option<Log>,
    commits: CommitReader<'a>,
}

/// How one version of a file came to differ from another.
struct Descent<'a> {
    tip: ObjectId,
    /// Their ancestors are left out.
    excluded: &'a [ObjectId],
    /// The file's path at `tip`.
    path: &'a [u8],
    changes: &'a [FileChange],
    old: &'a [u8],
    new: &'a [u8],
}

impl<'a> Explainer<'a> {
    pub(super) fn new(
        repository: &'a Repository,
        operation: &'a Operation,
        history: &'a History,
        paths: &'a [Vec<u8>],
    ) -> Result<Self, Error> {
        let commits = repository.commit_reader()?;
        Ok(Self { repository, operation, history, paths, lacking: None, commits })
    }

    /// `written` are the conflicts of the text that will replace the file, if any will.
    pub(super) fn explain(
        &mut self,
        workspace: &mut Workspace,
        file: &ConflictedFile,
        written: Option<Vec<Conflict>>,
    ) -> Vec<ExplainedConflict> {
        let (places, conflicts): (Vec<_>, _) = match written {
            Some(written) => (written.iter().map(|it| Some(it.lines.clone())).collect(), written),
            None => {
                let Some(merge) = file.merge(&file.by_lines) else { return Vec::new() };
                let merged = merge.render(&file.render);
                // A person or an earlier run may have settled some, and so moved the others.
                let on_disk = file.on_disk.clone().unwrap_or_default();
                let on_disk = workspace.attributes.clean(&file.path, on_disk).unwrap_or_default();
                let lines = merged.conflicts.iter().map(|it| it.lines.clone());
                (markers::follow(&merged.text, lines, &on_disk, &file.render), merged.conflicts)
            }
        };
        let unexplained = |lines: Option<_>| ExplainedConflict {
            lines: lines.filter(|_| file.deleter.is_none()),
            ..ExplainedConflict::default()
        };
        let mut explained: Vec<_> = places.into_iter().map(unexplained).collect();
        // The conflicts are worth listing even where the history is damaged or cut short.
        if let Err(error) = self.fill(workspace, file, &conflicts, &mut explained) {
            self.repository.warnings.warn(format!("a conflict is not explained: {error}"));
        }
        explained
    }

    fn fill(
        &mut self,
        workspace: &mut Workspace,
        file: &ConflictedFile,
        conflicts: &[Conflict],
        explained: &mut [ExplainedConflict],
    ) -> Result<(), Error> {
        if conflicts.is_empty() {
            return Ok(());
        }
        for side in Side::BOTH {
            let commits = self.behind(workspace, file, side, conflicts)?;
            for (conflict, commits) in explained.iter_mut().zip(commits) {
                let summaries = self.summaries(commits)?;
                *[&mut conflict.ours, &mut conflict.theirs][side] = summaries;
            }
        }
        if let Operation { kind: OperationKind::CherryPick, bases, tips: [Some(head), _] } =
            self.operation
            && let [base] = bases[..]
            && let Some(path) = path_in(workspace, base, *head, &file.path, file.stages[1])?
        {
            // Only the lines that the branch has otherwise: it may have the rest by another backport.
            let [new, ours, theirs] = &file.versions;
            let old = if file.deleter == Some(Ours) { theirs } else { ours };
            let log = match &self.lacking {
                Some(log) => log,
                None => self.lacking.insert(Log::read(workspace, base, &[*head], self.paths)?),
            };
            let changes = log.of(&file.path);
            let descent = Descent { tip: base, excluded: &[*head], path: &path, changes, old, new };
            let authors = descent.authors(workspace, conflicts.iter().map(|it| &it.base))?;
            for (conflict, commits) in explained.iter_mut().zip(authors) {
                conflict.missing = self.summaries(commits)?;
            }
        }
        Ok(())
    }

    /// For each conflict, the commits of `side` that made it what it is.
    fn behind(
        &mut self,
        workspace: &mut Workspace,
        file: &ConflictedFile,
        side: Side,
        conflicts: &[Conflict],
    ) -> Result<Vec<Vec<ObjectId>>, Error> {
        let Operation { kind, bases, tips } = self.operation;
        let for_all = |commit: Option<ObjectId>| Ok(vec![Vec::from_iter(commit); conflicts.len()]);
        match (kind, side) {
            (OperationKind::Revert, Theirs) => return for_all(bases.first().copied()),
            (OperationKind::Merge, _) | (_, Ours) => {}
            (_, Theirs) => return for_all(tips[Theirs]),
        }
        let changes = self.history.0[side].of(&file.path);
        if file.deleter == Some(side) {
            let deletion = changes.iter().find(|it| it.blob.is_none());
            return for_all(deletion.map(|change| change.commit));
        }
        let Some(tip) = tips[side].filter(|_| !bases.is_empty() || *kind == OperationKind::Merge)
        else {
            return for_all(None);
        };
        let base = bases.first().copied().unwrap_or(tip);
        let Some(path) = path_in(workspace, tip, base, &file.path, file.stages[side])? else {
            return for_all(None);
        };
        let (old, new, excluded) =
            (&file.versions[BASE], &file.versions[side], &self.operation.before(side));
        let descent = Descent { tip, excluded, path: &path, changes, old, new };
        descent.authors(workspace, conflicts.iter().map(|it| [&it.ours, &it.theirs][side]))
    }

    /// Each commit once, newest first.
    fn summaries(&mut self, commits: Vec<ObjectId>) -> Result<Vec<CommitSummary>, Error> {
        let mut seen = HashSet::default();
        let distinct = commits.into_iter().filter(|id| !id.is_null() && seen.insert(*id));
        let summaries = distinct.map(|id| CommitSummary::read(&mut self.commits, id));
        let mut summaries = summaries.collect::<Result<Vec<_>, _>>()?;
        summaries.sort_by_key(|commit| std::cmp::Reverse(commit.author.time));
        Ok(summaries)
    }
}

impl Descent<'_> {
    /// For each of `places` in the new version, the commits that wrote or deleted lines there.
    fn authors<'p>(
        &self,
        workspace: &mut Workspace,
        places: impl Iterator<Item = &'p Range<u32>>,
    ) -> Result<Vec<Vec<ObjectId>>, Error> {
        let options = diff::Options::default().algorithm(diff::Algorithm::Histogram);
        let old = Lines::new(self.old);
        let hunks = old.diff(&Lines::new(self.new), options.indent_heuristic(false));
        let places: Vec<_> = places.map(|lines| within(&hunks, lines)).collect();

        let options = BlameOptions::default().show_root(true).read_ahead(false);
        let options = self.excluded.iter().copied().fold(options, BlameOptions::exclude);
        let text = Uncommitted::new(self.new, [self.tip]);
        let written = places.iter().flatten().map(|it| it.new.clone()).filter(|it| !it.is_empty());
        let blame =
            workspace.repository.prepare_blame(text, self.path, &options)?.hunks(written)?;

        let (mut all, mut searches) = (Vec::new(), 0);
        for hunks in places {
            let mut commits = Vec::new();
            for hunk in hunks {
                if !hunk.new.is_empty() {
                    let origins = blame_core::Hunk::within(&blame, hunk.new.clone());
                    commits.extend(origins.filter(|it| !it.boundary).map(|it| it.commit));
                }
                let lost =
                    hunk.old.clone().map(|line| old.line(line)).max_by_key(|line| line.len());
                if let Some(line) =
                    lost.filter(|_| hunk.old.len() > hunk.new.len() && searches < MOST_SEARCHES)
                {
                    searches += 1;
                    commits.extend(self.deleter(workspace, line)?);
                }
            }
            all.push(commits);
        }
        Ok(all)
    }

    /// The newest commit that has `line` less often than each of its parents.
    fn deleter(&self, workspace: &mut Workspace, line: &[u8]) -> Result<Option<ObjectId>, Error> {
        let mut count = |blob: ObjectId| -> Result<usize, Error> {
            Ok(workspace.reader.blob(blob)?.find_iter(line).count())
        };
        for change in self.changes {
            let own = change.blob.map_or(Ok(0), &mut count)?;
            let before =
                change.parents.iter().copied().map(&mut count).collect::<Result<Vec<_>, _>>()?;
            if before.into_iter().min() > Some(own) {
                return Ok(Some(change.commit));
            }
        }
        Ok(None)
    }
}

/// The parts of `hunks` that lie within `lines` of the new version, or failing that, those that
/// touch them.
fn within(hunks: &[Change], lines: &Range<u32>) -> Vec<Change> {
    let first = hunks.partition_point(|it| it.new.end < lines.start);
    let near = hunks[first..].iter().take_while(|it| it.new.start <= lines.end);
    let cut = |it: &Change| {
        let new = it.new.start.max(lines.start)..it.new.end.min(lines.end);
        (it.new.is_empty() || !new.is_empty()).then(|| Change { old: it.old.clone(), new })
    };
    let parts: Vec<_> = near.clone().filter_map(cut).collect();
    if parts.is_empty() { near.cloned().collect() } else { parts }
}

/// Where `commit` has the file that is now at `path`. If it was renamed since `other`, it is found
/// by its `entry`.
fn path_in(
    workspace: &mut Workspace,
    commit: ObjectId,
    other: ObjectId,
    path: &[u8],
    entry: Option<Entry>,
) -> Result<Option<Vec<u8>>, Error> {
    if workspace.entry(Some(commit), path)?.is_some_and(|it| it.mode.is_regular()) {
        return Ok(Some(path.to_vec()));
    }
    let (trees, mut found) = ([workspace.tree_of(other)?, workspace.tree_of(commit)?], None);
    workspace.reader.diff_trees(Some(trees[0]), Some(trees[1]), |path, _, new| {
        if new.is_some() && new == entry {
            found.get_or_insert_with(|| path.to_vec());
        }
    })?;
    Ok(found)
}
