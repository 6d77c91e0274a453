//! Finds the changed lines whose text is old and only laid out anew, for `--ignore-format`.
//!
//! Neighbouring hunks form a region, and each region goes through four stages:
//!
//! 1. [`token`] cuts both sides into words and marks, dropping white space.
//! 2. [`optional`] notes the marks that a formatter may add or remove, such as a trailing comma.
//! 3. [`align`] pairs the tokens in order, each at most once.
//! 4. [`verdict`] gives up every line that an unpaired token touches, and traces the others.

mod align;
mod optional;
mod parens;
mod strings;
#[cfg(test)]
mod tests;
mod token;
mod verdict;

use foldhash::HashSet;

use super::{Differ, Hunk, Lines};
use optional::Dialect;
use token::{Kind, Token};

/// Hunks with no more unchanged lines of text than this between them share a region: after
/// reformatting, a line diff pairs short runs such as `}` by chance, in the wrong places.
const BRIDGE: usize = 6;

/// Returns `(new line, old line)` for each line of `hunks` that changed in layout alone, sorted.
///
/// A joined line has a pair for each of its parts, and the parts of a split line share an old
/// line. Of `path`, only the extension matters.
pub(crate) fn relaid_lines(
    path: &[u8],
    old: &Lines,
    new: &Lines,
    hunks: &[Hunk],
) -> Vec<(u32, u32)> {
    let dialect = Dialect::of(path);
    let bridged = |a: &Hunk, b: &Hunk| nth_with_text(new, a.new.end..b.new.start, BRIDGE).is_none();
    let mut differ = Differ::default();
    let mut found = Vec::new();
    for region in hunks.chunk_by(bridged) {
        if region.iter().all(|h| h.old.is_empty()) || region.iter().all(|h| h.new.is_empty()) {
            continue;
        }
        let lines = with_context(new, region);
        let mut before = token::scan(old, lines.old.clone());
        let mut after = token::scan(new, lines.new.clone());
        if !may_hold_old_text(&before, &after, region) {
            continue;
        }
        optional::mark(&mut before, dialect);
        optional::mark(&mut after, dialect);
        let pairs = align::align(&before, &after, &mut differ);
        verdict::trace(&before, &after, &pairs, &lines, region, &mut found);
    }
    found
}

/// The `n`th of `lines` that is not blank, counting from 0.
fn nth_with_text(text: &Lines, lines: impl Iterator<Item = u32>, n: usize) -> Option<u32> {
    lines.filter(|&line| !text.line(line).trim_ascii().is_empty()).nth(n)
}

/// The lines of `region`, widened at each end by an unchanged line of text.
fn with_context(new: &Lines, region: &[Hunk]) -> Hunk {
    let (first, last) = (&region[0], &region[region.len() - 1]);
    let start = nth_with_text(new, (0..first.new.start).rev(), 0);
    let end = nth_with_text(new, last.new.end..new.len(), 0);
    let above = start.map_or(0, |line| first.new.start - line);
    let below = end.map_or(0, |line| line + 1 - last.new.end);
    Hunk {
        old: first.old.start - above..last.old.end + below,
        new: first.new.start - above..last.new.end + below,
    }
}

/// A quick test that spares most ordinary edits the alignment: some changed line must have no
/// word that the old side lacks.
fn may_hold_old_text(old: &[Token], new: &[Token], region: &[Hunk]) -> bool {
    let is_word = |token: &&Token| token.kind == Kind::Word;
    let known: HashSet<_> = old.iter().filter(is_word).map(|token| token.key).collect();
    new.chunk_by(|a, b| a.line == b.line).any(|line| {
        let hunk = region.partition_point(|hunk| hunk.new.end <= line[0].line);
        region.get(hunk).is_some_and(|hunk| hunk.new.contains(&line[0].line))
            && line.iter().filter(is_word).all(|token| known.contains(&token.key))
    })
}
