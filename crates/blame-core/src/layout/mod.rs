//! Finds the changed lines whose text is old and only laid out anew, for `--ignore-format`.
//!
//! Neighbouring hunks form a [`region`], and each region goes through four stages:
//!
//! 1. [`token`] cuts both sides into words and marks, dropping white space.
//! 2. [`optional`] notes the marks that a formatter may add or remove, such as a trailing comma.
//! 3. [`align`] pairs the tokens in order, each at most once.
//! 4. [`verdict`] gives up every line that an unpaired token touches, and traces the others.

mod align;
mod dialect;
mod optional;
mod parens;
mod region;
mod strings;
pub mod syntax;
#[cfg(test)]
mod tests;
mod token;
mod verdict;

use std::ops::Range;

use foldhash::HashSet;

use crate::diff::{Differ, Hunk, Lines};
use dialect::Dialect;
use token::{Kind, Token};

/// Returns `(new line, old line)` for each line of `hunks` that changed in layout alone, sorted.
///
/// A joined line has a pair for each of its parts, and the parts of a split line share an old
/// line. Of `path`, only the extension matters. Lines outside the sorted ranges `wanted` may be
/// left out; the answer for the others does not depend on it.
pub fn relaid_lines(
    path: &[u8],
    old: &Lines,
    new: &Lines,
    hunks: &[Hunk],
    wanted: &[Range<u32>],
) -> Vec<(u32, u32)> {
    let dialect = Dialect::of(path);
    let mut differ = Differ::default();
    let mut found = Vec::new();
    let is_wanted = |lines: &Range<u32>| {
        let next = wanted.get(wanted.partition_point(|range| range.end <= lines.start));
        !lines.is_empty() && next.is_some_and(|range| range.start < lines.end)
    };
    for region in region::regions(old, new, hunks) {
        if region.iter().all(|h| h.old.is_empty()) || !region.iter().any(|h| is_wanted(&h.new)) {
            continue;
        }
        let lines = region::with_context(new, region);
        if is_reindented(old, new, &lines) {
            let changed = region.iter().flat_map(|hunk| hunk.new.clone());
            found.extend(changed.map(|line| (line, line - lines.new.start + lines.old.start)));
            continue;
        }
        let mut before = token::scan(old, lines.old.clone(), dialect);
        let mut after = token::scan(new, lines.new.clone(), dialect);
        let is_sought = |line| region::is_changed(region, line) && is_wanted(&(line..line + 1));
        if !may_hold_old_text(&before, &after, is_sought) {
            continue;
        }
        optional::mark(&mut before, dialect);
        optional::mark(&mut after, dialect);
        let pairs = align::align(&before, &after, &mut differ);
        verdict::trace(&before, &after, &pairs, &lines, region, &mut found);
    }
    found
}

/// Whether only the white space around each line changed, which needs no tokens to see.
fn is_reindented(old: &Lines, new: &Lines, lines: &Hunk) -> bool {
    let same = |(before, after)| old.line(before).trim_ascii() == new.line(after).trim_ascii();
    lines.old.len() == lines.new.len() && lines.old.clone().zip(lines.new.clone()).all(same)
}

/// A quick test that spares most ordinary edits the alignment: some wanted line of the region must
/// have no word that the old side lacks.
fn may_hold_old_text(old: &[Token], new: &[Token], is_sought: impl Fn(u32) -> bool) -> bool {
    let is_word = |token: &&Token| token.kind == Kind::Word;
    let known: HashSet<_> = old.iter().filter(is_word).map(|token| token.key).collect();
    new.chunk_by(|a, b| a.line == b.line).any(|line| {
        is_sought(line[0].line) && line.iter().filter(is_word).all(|t| known.contains(&t.key))
    })
}
