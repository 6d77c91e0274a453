//! Asking the history what some commits changed.

use std::ops::ControlFlow;

use super::frontier::Visit;
use crate::History;

/// The changes of some commits.
pub(super) struct Batch<H: History + ?Sized> {
    /// Each with how many of `paths` it changed, or `None` if files must ask for themselves.
    pub visits: Vec<(Visit<H::Commit>, Option<usize>)>,
    pub paths: Vec<H::Path>,
    /// For each of `paths`, its version in each parent.
    pub versions: Vec<Option<H::Version>>,
}

impl<H: History + ?Sized> Batch<H> {
    /// Lists the changes of each visit, but for merges on side branches that have more than `limit`.
    ///
    /// A branch that merges the main line changes much, and only its own few files will ask. Where
    /// many do after all, the table calls for another try with a higher limit.
    pub(super) fn read(history: &mut H, visits: Vec<Visit<H::Commit>>, limit: usize) -> Self {
        let mut batch = Self { visits: Vec::new(), paths: Vec::new(), versions: Vec::new() };
        for visit in visits {
            let is_side_merge = visit.place.chain > 0 && visit.parents.len() > 1;
            let count = batch.list(history, &visit, if is_side_merge { limit } else { usize::MAX });
            batch.visits.push((visit, count));
        }
        batch
    }

    fn list(&mut self, history: &mut H, visit: &Visit<H::Commit>, limit: usize) -> Option<usize> {
        let Visit { commit, parents, .. } = visit;
        let (paths, versions) = (self.paths.len(), self.versions.len());
        let mut is_whole = true;
        let mut report = |path, old: &[Option<H::Version>]| {
            is_whole &= self.paths.len() - paths < limit && old.len() == parents.len();
            self.paths.push(path);
            self.versions.extend_from_slice(old);
            if is_whole { ControlFlow::Continue(()) } else { ControlFlow::Break(()) }
        };
        if !parents.is_empty()
            && history.changed_files(commit, parents, &mut report).unwrap_or(false)
            && is_whole
        {
            return Some(self.paths.len() - paths);
        }
        self.paths.truncate(paths);
        self.versions.truncate(versions);
        None
    }
}
