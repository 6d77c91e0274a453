//! The texts and blames of all revisions, in little more room than their changes take.
//!
//! Each revision holds its edits of its first parent. Now and then one also holds a snapshot, so
//! that any revision is a bounded number of edits away from one.

use std::convert::Infallible;
use std::ops::Range;

use blame_core::Pairing;
use mergebase_core::Graph;
use smallvec::SmallVec;

use crate::diff::{Hunk, Lines, TextOptions, diff_texts};
use crate::merge::{Parent, inherit};

/// At most this many revisions are replayed to read one.
const MAX_CHAIN: u32 = 64;

/// A revision's number, in the order of adding, so that parents come first.
pub(super) type Index = usize;

/// The revision that wrote a line, and the line's index there.
pub(super) type Label = (u32, u32);

/// A text with the label of each line.
#[derive(Debug, Clone, Default)]
pub(super) struct Snapshot {
    pub(super) text: String,
    pub(super) labels: Vec<Label>,
}

/// Some lines of the first parent, and what took their place.
#[derive(Debug, Clone)]
pub(super) struct Edit {
    pub(super) lines: Range<u32>,
    bytes: Range<usize>,
    pub(super) new: Snapshot,
}

#[derive(Debug, Clone)]
pub(super) struct Revision {
    pub(super) parents: SmallVec<[Index; 2]>,
    pub(super) edits: Vec<Edit>,
    snapshot: Option<Box<Snapshot>>,
    /// How many revisions must be replayed to read this one.
    chain: u32,
}

#[derive(Debug, Clone, Default)]
pub(super) struct Store {
    pub(super) pairing: Pairing,
    pub(super) revisions: Vec<Revision>,
}

impl Snapshot {
    pub(super) fn as_parent(&self) -> Parent<'_, Label> {
        Parent { text: self.text.as_bytes(), labels: &self.labels }
    }

    /// Writes this text after `edits` into `out`.
    fn apply(&self, edits: &[Edit], out: &mut Self) {
        out.text.clear();
        out.labels.clear();
        let (mut byte, mut line) = (0, 0);
        for edit in edits {
            out.text.push_str(&self.text[byte..edit.bytes.start]);
            out.text.push_str(&edit.new.text);
            out.labels.extend_from_slice(&self.labels[line..edit.lines.start as usize]);
            out.labels.extend_from_slice(&edit.new.labels);
            (byte, line) = (edit.bytes.end, edit.lines.end as usize);
        }
        out.text.push_str(&self.text[byte..]);
        out.labels.extend_from_slice(&self.labels[line..]);
    }

    /// The edits that make `new` of this text.
    fn edits_to(&self, new: &Self) -> Vec<Edit> {
        let [old_lines, new_lines] = [self, new].map(|it| Lines::new(it.text.as_bytes()));
        let bytes =
            |lines: &Lines, run: &Range<u32>| lines.offset(run.start)..lines.offset(run.end);
        let edit = |hunk: Hunk| Edit {
            bytes: bytes(&old_lines, &hunk.old),
            new: Self {
                text: new.text[bytes(&new_lines, &hunk.new)].to_owned(),
                labels: hunk.slices(&self.labels, &new.labels).1.to_vec(),
            },
            lines: hunk.old,
        };
        let hunks = diff_texts(self.text.as_bytes(), new.text.as_bytes(), TextOptions::default());
        hunks.into_iter().map(edit).collect()
    }
}

impl Store {
    pub(super) fn read(&self, index: Index) -> Snapshot {
        let mut pending = Vec::new();
        let mut current = Snapshot::default();
        let mut next = Some(index);
        while let Some(revision) = next.map(|index| &self.revisions[index]) {
            if let Some(snapshot) = &revision.snapshot {
                current.clone_from(snapshot);
                break;
            }
            pending.push(&revision.edits);
            next = revision.parents.first().copied();
        }
        let mut spare = Snapshot::default();
        for edits in pending.into_iter().rev().filter(|edits| !edits.is_empty()) {
            current.apply(edits, &mut spare);
            std::mem::swap(&mut current, &mut spare);
        }
        current
    }

    /// Adds a revision, given what [`read`](Self::read) gives for each of its parents.
    pub(super) fn push(&mut self, parents: SmallVec<[Index; 2]>, olds: &[Snapshot], text: String) {
        let known: Vec<_> = olds.iter().map(Snapshot::as_parent).collect();
        let inherited = inherit(text.as_bytes(), &known, TextOptions::default(), self.pairing);
        let own = self.revisions.len() as u32;
        let labels = (0..).zip(inherited).map(|(line, label)| label.unwrap_or((own, line)));
        let new = Snapshot { labels: labels.collect(), text };
        let edits = olds.first().unwrap_or(&Snapshot::default()).edits_to(&new);
        // A later parent with the same text lends its labels even to lines that no edit covers.
        let is_relabelled = olds.iter().position(|old| old.text == new.text) > Some(0);
        let chain = parents.first().map_or(0, |&parent| self.revisions[parent].chain) + 1;
        let snapshot = (is_relabelled || chain > MAX_CHAIN).then(|| Box::new(new));
        let chain = if snapshot.is_some() { 0 } else { chain };
        self.revisions.push(Revision { parents, edits, snapshot, chain });
    }
}

impl Graph for &Store {
    type Id = Index;
    type Error = Infallible;

    fn parents(&mut self, index: Index, parents: &mut Vec<Index>) -> Result<(), Infallible> {
        parents.extend(&self.revisions[index].parents);
        Ok(())
    }

    fn generation(&mut self, index: Index) -> Result<Option<u64>, Infallible> {
        Ok(Some(index as u64 + 1))
    }
}
