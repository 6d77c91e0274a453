//! Trying a conflict again word by word.
//!
//! Each side's line hunks are diffed again as words, so a line that a side left alone stays
//! unchanged, and the two sets of edits are combined as lines are. The rest of this file is
//! reasons to keep the conflict anyway.

mod split;

use std::ops::Range;

use foldhash::HashSet;

use self::split::Words;
use super::chunk::{Change, Chunk, combine};
use super::{Merge, Rule};
use crate::diff::{Algorithm, Differ, Hunk, Interner, Token, Whitespace};

/// Lines that lose more of their words than this were rewritten, and count as one edit: the few
/// words that they keep are there by chance.
const REWRITTEN_PERCENT: usize = 70;

/// Turns each conflict of `merge` that words can settle into a [`Change::Settled`].
pub(super) fn settle_conflicts(merge: &mut Merge, line_hunks: [&[Hunk]; 2]) {
    let mut differ = Differ::default();
    for chunk in merge.chunks.iter_mut().filter(|chunk| chunk.change == Change::Conflict) {
        let mut interner = Interner::new(Whitespace::Exact);
        let base = Words::new(&merge.base.lines(), &chunk.base, &mut interner);
        let ours = Words::new(&merge.ours.lines(), &chunk.ours, &mut interner);
        let theirs = Words::new(&merge.theirs.lines(), &chunk.theirs, &mut interner);
        let [our_hunks, their_hunks] = [(&ours, line_hunks[0]), (&theirs, line_hunks[1])]
            .map(|(side, hunks)| word_hunks(&base, side, within(hunks, &chunk.base), &mut differ));
        let edits = combine([&our_hunks, &their_hunks], &ours.tokens, &theirs.tokens);
        let attempt = Attempt { base, ours, theirs, edits };
        if attempt.is_safe() {
            chunk.change = Change::Settled(Rule::Words, merge.settled.len() as u32);
            merge.settled.push(attempt.text());
        }
    }
}

/// The hunks of the chunk that covers `base`.
fn within<'a>(hunks: &'a [Hunk], base: &Range<u32>) -> &'a [Hunk] {
    let first = hunks.partition_point(|hunk| hunk.old.start < base.start);
    &hunks[first..hunks.partition_point(|hunk| hunk.old.start <= base.end)]
}

/// Patience is used whatever compared the lines, because it aligns rare words before spaces.
fn word_hunks(base: &Words, side: &Words, line_hunks: &[Hunk], differ: &mut Differ) -> Vec<Hunk> {
    let mut hunks = Vec::new();
    for lines in line_hunks {
        let area = Hunk { old: base.of_lines(&lines.old), new: side.of_lines(&lines.new) };
        let (old, new) = area.slices(&base.tokens, &side.tokens);
        let first = hunks.len();
        hunks.extend(differ.diff(old, new, Algorithm::Patience).iter().map(|h| h.within(&area)));
        let count = |range: &Range<u32>| base.words(range.clone()).count();
        let lost: usize = hunks[first..].iter().map(|hunk| count(&hunk.old)).sum();
        if lost * 100 > count(&area.old) * REWRITTEN_PERCENT {
            let last = hunks[hunks.len() - 1].clone();
            hunks.truncate(first + 1);
            (hunks[first].old.end, hunks[first].new.end) = (last.old.end, last.new.end);
        }
    }
    hunks
}

/// One conflict as words, with the edits of both sides.
struct Attempt<'a> {
    base: Words<'a>,
    ours: Words<'a>,
    theirs: Words<'a>,
    edits: Vec<Chunk>,
}

impl Attempt<'_> {
    fn is_safe(&self) -> bool {
        // Edits that overlap, and two insertions at one place, are conflicts among words too.
        self.edits.iter().all(|edit| edit.change != Change::Conflict)
            && !self.edits.array_windows().any(|[first, second]| self.touch(first, second))
            && !self.repeats_a_word()
    }

    /// Whether edits of different sides have only white space between them.
    fn touch(&self, first: &Chunk, second: &Chunk) -> bool {
        first.change != second.change && self.base.is_blank(first.base.end..second.base.start)
    }

    /// Whether both sides add a word, but in different places: most likely the same change.
    fn repeats_a_word(&self) -> bool {
        let edits_of = |change| self.edits.iter().filter(move |edit| edit.change == change);
        let ours: HashSet<Token> =
            edits_of(Change::Ours).flat_map(|edit| self.ours.words(edit.ours.clone())).collect();
        edits_of(Change::Theirs)
            .flat_map(|edit| self.theirs.words(edit.theirs.clone()))
            .any(|word| ours.contains(&word))
    }

    /// Our text, with their edits.
    fn text(&self) -> Vec<u8> {
        let mut text = Vec::new();
        let mut written = 0;
        for edit in self.edits.iter().filter(|edit| edit.change == Change::Theirs) {
            text.extend_from_slice(self.ours.bytes(written..edit.ours.start));
            text.extend_from_slice(self.theirs.bytes(edit.theirs.clone()));
            written = edit.ours.end;
        }
        text.extend_from_slice(self.ours.bytes(written..self.ours.tokens.len() as u32));
        text
    }
}
