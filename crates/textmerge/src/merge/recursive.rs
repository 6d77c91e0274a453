//! The base of a merge in a history, which is itself a merge if there are several merge bases.
//!
//! As in `git merge`, the bases are merged one after another, oldest first. Each such merge has
//! bases of its own, and keeps its conflicts, with longer markers the deeper it lies.

use std::hash::Hash;

use blame_core::diff::Algorithm;
use foldhash::HashMap;

use super::{Error, Input, Merge, MergeOptions, RenderOptions, Rendered, Rules};

/// One file through a history.
pub(crate) trait Lineage {
    type Id: Copy + Eq + Hash;
    /// The file in one revision. The default stands for no file.
    type Version: Clone + Default + Eq;
    type Error;

    /// The merge bases of `one` and an imagined merge of `others`, oldest first.
    fn bases(&mut self, one: Self::Id, others: &[Self::Id]) -> Result<Vec<Self::Id>, Self::Error>;

    fn version(&mut self, revision: Self::Id) -> Result<Self::Version, Self::Error>;

    /// A revision's name in a conflict marker.
    fn name(&mut self, revision: Self::Id) -> String;

    /// Merges base, ours and theirs into a version that will only serve as a base.
    fn merge(
        &mut self,
        versions: [Self::Version; 3],
        settings: &Settings,
    ) -> Result<Self::Version, Self::Error>;
}

/// The options of a merge of two revisions.
#[derive(Debug, Clone)]
pub(crate) struct Settings {
    pub(crate) merge: MergeOptions,
    pub(crate) render: RenderOptions,
}

impl Settings {
    /// The caller's options, with the defaults of `git merge`.
    pub(crate) fn new(merge: &MergeOptions, render: &RenderOptions) -> Self {
        let mut settings = Self { merge: merge.clone(), render: render.clone() };
        settings.merge.algorithm.get_or_insert(Algorithm::Histogram);
        settings.render.as_git_merge = true;
        settings
    }

    /// Gives the base, ours and theirs these labels, unless the caller chose others.
    pub(crate) fn labelled(mut self, labels: [impl Into<Vec<u8>>; 3]) -> Self {
        for (slot, label) in self.render.labels.iter_mut().zip(labels) {
            slot.get_or_insert_with(|| label.into());
        }
        self
    }

    /// For a merge whose result may be quoted between the markers of another.
    pub(crate) fn with_longer_markers(mut self, extra: usize) -> Self {
        let size = self.render.marker_size.unwrap_or(RenderOptions::MARKER_SIZE);
        self.render.marker_size = Some((usize::from(size) + extra).try_into().unwrap_or(u16::MAX));
        self
    }

    /// Merges the texts of the base, ours and theirs.
    pub(crate) fn run(&self, [base, ours, theirs]: [&[u8]; 3]) -> Result<Rendered, Error> {
        Ok(Merge::new(base, ours, theirs, &self.merge)?.render(&self.render))
    }

    /// A base must not take sides or guess, since either would hide a conflict from the real merge.
    /// But the replicas of a note have made those very guesses, and built on them.
    fn nested(&self, depth: usize, base_label: String) -> Self {
        let mut nested = self.clone().with_longer_markers(2 * depth);
        if !self.merge.syncs_note {
            nested.merge.rules = Rules::NONE;
        }
        nested.render.favor = None;
        nested.render = (nested.render.label(Input::Base, base_label))
            .label(Input::Ours, RenderOptions::INNER_LABELS[0])
            .label(Input::Theirs, RenderOptions::INNER_LABELS[1]);
        nested
    }
}

/// Git's name for the merge of `bases`.
pub(crate) fn base_label<L: Lineage>(lineage: &mut L, bases: &[L::Id]) -> String {
    match *bases {
        [] => "empty tree".to_owned(),
        [base] => lineage.name(base),
        _ => "merged common ancestors".to_owned(),
    }
}

/// A list of bases that is being merged.
struct PendingMerge<L: Lineage> {
    bases: Vec<L::Id>,
    /// The merge of the first `done` bases.
    merged: L::Version,
    done: usize,
    /// The version of the next base, while the merge of it waits for a base of its own.
    incoming: L::Version,
    /// Whether a merge further out has more to merge, and so may need this result again.
    may_recur: bool,
}

impl<L: Lineage> PendingMerge<L> {
    fn new(lineage: &mut L, bases: Vec<L::Id>, may_recur: bool) -> Result<Self, L::Error> {
        let merged = match bases.first() {
            Some(&first) => lineage.version(first)?,
            None => L::Version::default(),
        };
        Ok(Self { bases, merged, done: 1, incoming: L::Version::default(), may_recur })
    }
}

/// The file in the merge of `bases`, which are given oldest first.
///
/// With the bases `[A, B, C]`, A and B are merged over their own bases, and the result is merged
/// with C over the bases of C and that imagined merge. Either list may again hold several, and the
/// merge that needs it waits on a stack until it is one version.
///
/// Two replicas that keep merging each other nest without bound, so that stack is not the call stack.
/// Three would take exponential time, so it remembers what it may be asked again.
pub(crate) fn virtual_base<L: Lineage>(
    lineage: &mut L,
    bases: Vec<L::Id>,
    settings: &Settings,
) -> Result<L::Version, L::Error> {
    let mut known: HashMap<(Vec<L::Id>, usize), L::Version> = HashMap::default();
    let mut waiting: Vec<PendingMerge<L>> = Vec::new();
    let mut pending = PendingMerge::new(lineage, bases, false)?;
    loop {
        if let Some(&next) = pending.bases.get(pending.done) {
            pending.incoming = lineage.version(next)?;
            if pending.incoming == pending.merged {
                pending.done += 1;
                continue;
            }
            let key = (lineage.bases(next, &pending.bases[..pending.done])?, waiting.len() + 1);
            let may_recur = pending.may_recur || pending.done + 1 < pending.bases.len();
            let remembered = known.get(&key).cloned();
            let mut inner = PendingMerge::new(lineage, key.0, may_recur)?;
            if let Some(merged) = remembered {
                (inner.merged, inner.done) = (merged, inner.bases.len());
            }
            waiting.push(std::mem::replace(&mut pending, inner));
            continue;
        }
        // This list is one version now, and serves as the base of the merge that waited for it.
        let depth = waiting.len();
        let Some(outer) = waiting.pop() else { return Ok(pending.merged) };
        let PendingMerge { bases, merged: base, may_recur, .. } =
            std::mem::replace(&mut pending, outer);
        let nested = settings.nested(depth, base_label(lineage, &bases));
        if may_recur {
            known.insert((bases, depth), base.clone());
        }
        let [ours, theirs] = [&mut pending.merged, &mut pending.incoming].map(std::mem::take);
        pending.merged = lineage.merge([base, ours, theirs], &nested)?;
        pending.done += 1;
    }
}
