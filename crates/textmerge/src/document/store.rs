//! The texts and blames of all revisions, in little more room than their changes take.
//!
//! Each line is stored once, with its label, when a revision adds it. A revision holds its edits of
//! its first parent's list of lines. Now and then one also holds the whole list, so that any
//! revision is a bounded number of edits away from one.

use std::convert::Infallible;
use std::ops::Range;

use blame_core::diff::{self, Kept, Lines};
use blame_core::{Change, LineEdit, Pairing, step};
use foldhash::HashSet;
use mergebase_core::Graph;
use smallvec::SmallVec;

use crate::merge::MAX_TEXT_LEN;

/// At most this many revisions are replayed to read one.
const MAX_CHAIN: u32 = 64;

/// A revision's number, in the order of adding, so that parents come first.
pub(super) type Index = usize;

/// The revision that wrote a line, and the line's index there.
pub(super) type Label = (u32, u32);

/// A place in [`Store::lines`].
type LineId = usize;

#[derive(Debug, Clone)]
struct Line {
    /// Where it starts in [`Store::text`]. It ends where the next starts.
    start: usize,
    label: Label,
}

/// A text with the label of each line.
#[derive(Debug, Clone, Default)]
pub(super) struct Snapshot {
    pub(super) text: String,
    pub(super) labels: Vec<Label>,
}

/// Some lines of the first parent, and those that took their place.
#[derive(Debug, Clone)]
pub(super) struct Edit {
    pub(super) old: Range<u32>,
    new: Range<LineId>,
}

#[derive(Debug, Clone)]
pub(super) struct Revision {
    pub(super) parents: SmallVec<[Index; 2]>,
    pub(super) edits: Vec<Edit>,
    /// The length of the longest path to a root.
    pub(super) depth: u32,
    whole: Option<Box<[LineId]>>,
    /// How many revisions must be replayed to read this one.
    chain: u32,
}

#[derive(Debug, Clone)]
pub(super) struct Store {
    pub(super) pairing: Pairing,
    pub(super) revisions: Vec<Revision>,
    lines: Vec<Line>,
    text: String,
}

/// The lines of the revision that was read last, from which its child is one step.
#[derive(Debug, Default)]
pub(super) struct Cursor {
    at: Option<Index>,
    lines: Vec<LineId>,
    spare: Vec<LineId>,
}

impl Cursor {
    /// The lines of a revision, or of the empty text.
    fn seek(&mut self, store: &Store, index: Option<Index>) -> &[LineId] {
        let (mut pending, mut next) = (SmallVec::<[&[Edit]; 2]>::new(), index);
        while next != self.at {
            match next.map(|index| &store.revisions[index]) {
                Some(Revision { whole: None, edits, parents, .. }) => {
                    pending.push(edits);
                    next = parents.first().copied();
                }
                start => {
                    self.lines.clear();
                    self.lines
                        .extend_from_slice(start.and_then(|it| it.whole.as_deref()).unwrap_or(&[]));
                    break;
                }
            }
        }
        for edits in pending.into_iter().rev() {
            self.spare.clear();
            let mut passed = 0;
            for edit in edits {
                self.spare.extend_from_slice(&self.lines[passed..edit.old.start as usize]);
                self.spare.extend(edit.new.clone());
                passed = edit.old.end as usize;
            }
            self.spare.extend_from_slice(&self.lines[passed..]);
            std::mem::swap(&mut self.lines, &mut self.spare);
        }
        self.at = index;
        &self.lines
    }
}

impl Store {
    pub(super) fn new(pairing: Pairing) -> Self {
        Self { pairing, revisions: Vec::new(), lines: Vec::new(), text: String::new() }
    }

    pub(super) fn read(&self, index: Index) -> Snapshot {
        let mut cursor = Cursor::default();
        let text = self.text(index, &mut cursor);
        Snapshot { text, labels: cursor.lines.iter().map(|&line| self.lines[line].label).collect() }
    }

    pub(super) fn text(&self, index: Index, cursor: &mut Cursor) -> String {
        // Lines that were stored together are copied together.
        let lines = cursor.seek(self, Some(index));
        let runs = lines.chunk_by(|&line, &next| line + 1 == next);
        runs.map(|run| self.text_of(run[0]..run[0] + run.len())).collect::<Vec<_>>().concat()
    }

    /// What took the place of the lines `edit.old`.
    pub(super) fn new_text(&self, edit: &Edit) -> &str {
        self.text_of(edit.new.clone())
    }

    fn text_of(&self, lines: Range<LineId>) -> &str {
        let start = |line: LineId| self.lines.get(line).map_or(self.text.len(), |it| it.start);
        &self.text[start(lines.start)..start(lines.end)]
    }

    /// Adds a revision, given what [`read`](Self::read) gives for each of its parents.
    pub(super) fn push(&mut self, parents: SmallVec<[Index; 2]>, olds: &[Snapshot], text: &str) {
        let inherited = self.inherit(text, olds);
        let lines = Lines::new(text.as_bytes());
        let old = Lines::new(olds.first().map_or("", |first| &first.text).as_bytes());
        let mut edits = Vec::new();
        for Change { old, new } in old.diff(&lines, diff::Options::default()) {
            let labels = &inherited[new.start as usize..new.end as usize];
            edits.push(Edit {
                old,
                new: self.store(lines_of(text, &lines, &new), new.start, labels),
            });
        }
        // A later parent with the same text lends its labels even to lines that no edit covers.
        let same = olds.iter().position(|old| old.text == text).filter(|&nth| nth > 0);
        let whole = same.map(|nth| Cursor::default().seek(self, Some(parents[nth])).into());
        self.push_revision(parents, edits, whole, &mut Cursor::default());
    }

    /// Keeps the first `len` revisions.
    pub(super) fn truncate(&mut self, len: usize) {
        let mut edits = self.revisions[len..].iter().flat_map(|revision| &revision.edits);
        let first = edits.next().map_or(self.lines.len(), |edit| edit.new.start);
        self.text.truncate(self.lines.get(first).map_or(self.text.len(), |line| line.start));
        self.lines.truncate(first);
        self.revisions.truncate(len);
    }

    /// The label of each line of `text`, or `None` for a line that comes from none of `parents`.
    ///
    /// This is the rule of `git blame`: a parent with the very same text takes every line, and
    /// otherwise the first parent that has a line does. It looks at the text and not at how a merge
    /// made it, so a merge is told the blame that it will have once it is added.
    pub(super) fn inherit(&self, text: &str, parents: &[Snapshot]) -> Vec<Option<Label>> {
        if let Some(same) = parents.iter().find(|parent| parent.text == text) {
            return same.labels.iter().copied().map(Some).collect();
        }
        let new = Lines::new(text.as_bytes());
        let mut labels = vec![None; new.len() as usize];
        for parent in parents {
            let old = Lines::new(parent.text.as_bytes());
            let changes = old.diff(&new, diff::Options::default());
            for Kept { old, new, .. } in diff::kept(&changes, 0..new.len()) {
                for (line, &label) in new.zip(&parent.labels[old.start as usize..]) {
                    labels[line as usize].get_or_insert(label);
                }
            }
            for change in changes {
                let removed = lines_of(&parent.text, &old, &change.old).split_inclusive('\n');
                let removed =
                    removed.zip(parent.labels[change.old.start as usize..].iter().copied());
                let paired = self.replace(removed, lines_of(text, &new, &change.new));
                for (label, paired) in labels[change.new.start as usize..].iter_mut().zip(paired) {
                    *label = label.or(paired);
                }
            }
        }
        labels
    }

    /// The labels that the lines of `added` inherit from the `removed` lines that they replace.
    fn replace<'a>(
        &self,
        removed: impl Iterator<Item = (&'a str, Label)> + Clone,
        added: &'a str,
    ) -> Vec<Option<Label>> {
        let labels: Vec<_> = removed.clone().map(|(_, label)| Some(label)).collect();
        let script = removed
            .map(|(line, _)| LineEdit::Remove(line))
            .chain(added.split_inclusive('\n').map(LineEdit::Add));
        step(&labels, script, None, self.pairing).expect("each line has a label")
    }

    /// Adds a revision of at most one parent from the edits that were saved of it, with no diff.
    ///
    /// Returns `false` and adds nothing unless the edits are those of a diff: whole lines, in
    /// order, apart from each other, and none putting back a line that it removes.
    pub(super) fn push_diff<'a>(
        &mut self,
        parent: Option<Index>,
        edits: impl Iterator<Item = (Range<u32>, &'a str)> + Clone,
        cursor: &mut Cursor,
    ) -> bool {
        let old = cursor.seek(self, parent);
        // No revision is longer than all the stored text.
        let longest = self.text.len() + edits.clone().map(|(_, text)| text.len()).sum::<usize>();
        if longest > MAX_TEXT_LEN || !self.is_diff(old, edits.clone()) {
            return false;
        }
        let (mut stored, mut old_end, mut new_end) = (Vec::new(), 0, 0);
        for (lines, text) in edits {
            let removed = &old[lines.start as usize..lines.end as usize];
            let removed = removed.iter().map(|&line| (self.line(line), self.lines[line].label));
            let labels = self.replace(removed, text);
            let start = new_end + (lines.start - old_end);
            (old_end, new_end) = (lines.end, start + labels.len() as u32);
            stored.push(Edit { old: lines, new: self.store(text, start, &labels) });
        }
        self.push_revision(parent.into_iter().collect(), stored, None, cursor);
        true
    }

    fn is_diff<'a>(
        &self,
        old: &[LineId],
        mut edits: impl Iterator<Item = (Range<u32>, &'a str)>,
    ) -> bool {
        let mut earliest = 0;
        edits.all(|(lines, text)| {
            let (start, end) = (lines.start as usize, lines.end as usize);
            let is_in_order =
                [std::mem::replace(&mut earliest, end + 1), start, end, old.len()].is_sorted();
            let is_apart = || {
                let removed: HashSet<_> = old[start..end].iter().map(|&it| self.line(it)).collect();
                !text.split_inclusive('\n').any(|line| removed.contains(line))
            };
            is_in_order
                && old[..start].last().is_none_or(|&before| self.line(before).ends_with('\n'))
                && (text.is_empty() || text.ends_with('\n') || end == old.len())
                && is_apart()
        })
    }

    fn line(&self, line: LineId) -> &str {
        self.text_of(line..line + 1)
    }

    /// Stores lines of the next revision, from its line `first` on. `None` labels a line of its own.
    fn store(&mut self, text: &str, first: u32, labels: &[Option<Label>]) -> Range<LineId> {
        let (own, start) = (self.revisions.len() as u32, self.lines.len());
        for ((line, label), index) in text.split_inclusive('\n').zip(labels).zip(first..) {
            self.lines.push(Line { start: self.text.len(), label: label.unwrap_or((own, index)) });
            self.text.push_str(line);
        }
        start..self.lines.len()
    }

    fn push_revision(
        &mut self,
        parents: SmallVec<[Index; 2]>,
        edits: Vec<Edit>,
        whole: Option<Box<[LineId]>>,
        cursor: &mut Cursor,
    ) {
        let index = self.revisions.len();
        let chain = parents.first().map_or(0, |&parent| self.revisions[parent].chain) + 1;
        let chain = if whole.is_some() { 0 } else { chain };
        let depth = parents.iter().map(|&parent| self.revisions[parent].depth + 1).max();
        self.revisions.push(Revision { parents, edits, depth: depth.unwrap_or(0), whole, chain });
        if chain > MAX_CHAIN {
            let whole = Some(cursor.seek(self, Some(index)).into());
            (self.revisions[index].whole, self.revisions[index].chain) = (whole, 0);
        }
    }
}

fn lines_of<'a>(text: &'a str, index: &Lines, lines: &Range<u32>) -> &'a str {
    &text[index.offset(lines.start)..index.offset(lines.end)]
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
