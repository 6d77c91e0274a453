//! The indent heuristic: where a block that can slide reads best.
//!
//! A block makes two cuts in its file. Each is scored by the blank lines around it and by how the
//! indentation changes across it. The numbers are those that git uses, which were fitted to a
//! corpus; any other choice gives other hunks.

use std::cmp::Ordering;
use std::ops::Range;

use super::intern::is_space;

const MAX_RISE: u32 = 100;
const MAX_INDENT: i32 = 200;
const MAX_BLANK_LINES: i32 = 20;

type LineAt<'f, 'a> = &'f dyn Fn(u32) -> &'a [u8];

/// The best start for a block that can rise from `lowest` as far as `highest_start`, in a text of
/// `len` lines. A tie goes to the lower position.
pub(super) fn best_start(lowest: Range<u32>, highest_start: u32, len: u32, line: LineAt) -> u32 {
    let size = lowest.end - lowest.start;
    let rise = (lowest.start - highest_start).min(size + 1).min(MAX_RISE);
    (lowest.start - rise..=lowest.start)
        .map(|start| {
            let [top, bottom] = [start, start + size].map(|at| score_cut(at, len, line));
            (start, Score { depth: top.depth + bottom.depth, cost: top.cost + bottom.cost })
        })
        .reduce(|best, next| if next.1.is_no_worse_than(best.1) { next } else { best })
        .map_or(lowest.start, |(start, _)| start)
}

/// Lower is better in both fields.
#[derive(Clone, Copy)]
struct Score {
    depth: i32,
    cost: i32,
}

impl Score {
    /// Being deeper has one price, by however much, so this is not a total order.
    fn is_no_worse_than(self, other: Self) -> bool {
        60 * (self.depth - other.depth).signum() + self.cost <= other.cost
    }
}

/// Scores the cut just above line `at`.
fn score_cut(at: u32, len: u32, line: LineAt) -> Score {
    let (blanks_above, above) = first_text((0..at).rev(), line);
    let own = (at < len).then(|| indent_of(line(at))).flatten();
    let (blanks_after, after) = first_text(at + 1..len, line);
    let (blanks_below, below) = if own.is_some() { (0, own) } else { (blanks_after + 1, after) };

    let edges = i32::from(at == 0) + 21 * i32::from(at == len);
    let blanks = -30 * blanks_above - 24 * blanks_below;
    let step = above.zip(below).map_or(0, |(above, below)| {
        let opens_block = after.is_some_and(|after| after > below);
        match (below.cmp(&above), blanks_above + blanks_below > 0) {
            (Ordering::Equal, _) => 0,
            (Ordering::Greater, true) => 10,
            (Ordering::Greater, false) => -4,
            (Ordering::Less, true) => 17,
            (Ordering::Less, false) => 23 + i32::from(opens_block),
        }
    });
    Score { depth: below.unwrap_or(-1), cost: edges + blanks + step }
}

/// How many of `positions` are blank before the first that is not, and that line's indent. A long
/// stretch of blank lines counts as text at the margin.
fn first_text(positions: impl Iterator<Item = u32>, line: LineAt) -> (i32, Option<i32>) {
    let mut blanks = 0;
    for at in positions {
        if let Some(indent) = indent_of(line(at)) {
            return (blanks, Some(indent));
        }
        blanks += 1;
        if blanks == MAX_BLANK_LINES {
            return (blanks, Some(0));
        }
    }
    (blanks, None)
}

/// The column at which the text of `line` starts, or `None` if it is blank.
fn indent_of(line: &[u8]) -> Option<i32> {
    let mut column = 0;
    for &byte in line {
        column = match byte {
            b' ' => column + 1,
            b'\t' => (column / 8 + 1) * 8,
            _ if is_space(byte) => column,
            _ => return Some(column),
        };
        if column >= MAX_INDENT {
            return Some(MAX_INDENT);
        }
    }
    None
}
