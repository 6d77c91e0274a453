//! Pairs the tokens of two versions, in order.
//!
//! A diff of the words and operators gives the outline in near-linear time. Its long runs are
//! trusted. What lies between them is aligned again by dynamic programming, which knows about
//! optional tokens and prefers edits that cover whole lines.

use std::ops::Range;

use foldhash::HashMap;

use super::token::{Key, Kind, Token};
use crate::diff::{Algorithm, Differ};

/// The index of an old token and of the new token that continues it.
pub(super) type Pair = (usize, usize);

/// A run of fewer pairs than this may be chance.
const TRUSTED_RUN: usize = 6;

/// The most pairs that a run gives back at each end in order to stop at a line's edge.
const MARGIN: usize = 16;

/// Myers' diff is slow on more tokens than this if they differ much. Patience first divides them
/// at the words that occur once.
const LONG_OUTLINE: usize = 400;

/// Dynamic programming may use this many cells for each token, which keeps the whole linear.
const CELLS_PER_TOKEN: usize = 48;

pub(super) fn align(old: &[Token], new: &[Token], differ: &mut Differ) -> Vec<Pair> {
    if old.iter().map(|token| token.key).eq(new.iter().map(|token| token.key)) {
        return (0..old.len()).map(|at| (at, at)).collect();
    }
    let mut aligner = Aligner { old, new, pairs: Vec::new(), cells: Vec::new() };
    let runs = outline(old, new, differ);
    let mut doubtful = Vec::new();
    for run in &runs {
        let core = trusted(run, old, new);
        doubtful.extend_from_slice(&run[..core.start]);
        for &pair in &run[core.clone()] {
            aligner.advance(pair, &doubtful);
            aligner.pairs.push(pair);
            doubtful.clear();
        }
        doubtful.extend_from_slice(&run[core.end..]);
    }
    aligner.advance((old.len(), new.len()), &doubtful);
    aligner.pairs
}

/// The runs of words and operators that the two versions share.
fn outline(old: &[Token], new: &[Token], differ: &mut Differ) -> Vec<Vec<Pair>> {
    let mut ids: HashMap<Key, u32> = HashMap::default();
    let mut firm = |tokens: &[Token]| -> (Vec<usize>, Vec<u32>) {
        let is_firm = |t: &Token| matches!(t.kind, Kind::Word | Kind::Operator) && !t.optional;
        let intern = |(at, token): (usize, &Token)| {
            let next = ids.len() as u32;
            (at, *ids.entry(token.key).or_insert(next))
        };
        tokens.iter().enumerate().filter(|(_, token)| is_firm(token)).map(intern).unzip()
    };
    let ((old_places, old_ids), (new_places, new_ids)) = (firm(old), firm(new));
    let is_long = old_ids.len() + new_ids.len() > LONG_OUTLINE;
    let algorithm = if is_long { Algorithm::Patience } else { Algorithm::Myers };
    let hunks = differ.diff(&old_ids, &new_ids, algorithm);

    let mut runs = Vec::new();
    let mut from = (0, 0);
    let edits = hunks.iter().map(|hunk| (hunk.old.start as usize, (hunk.old.end, hunk.new.end)));
    for (start, end) in edits.chain([(old_ids.len(), (0, 0))]) {
        let shared = old_places[from.0..start].iter().zip(&new_places[from.1..]);
        runs.push(shared.map(|(&old, &new)| (old, new)).collect());
        from = (end.0 as usize, end.1 as usize);
    }
    runs
}

/// The part of a run that stays as it is: not its first and last lines, which an edit beside the
/// run could equally well have taken.
fn trusted(run: &[Pair], old: &[Token], new: &[Token]) -> Range<usize> {
    if run.len() < TRUSTED_RUN {
        return 0..0;
    }
    let near = |a: Pair, b: &Pair| old[a.0].line == old[b.0].line || new[a.1].line == new[b.1].line;
    let head = run.iter().take(MARGIN).take_while(|pair| near(run[0], pair)).count();
    let tail = run.iter().rev().take(MARGIN).take_while(|p| near(run[run.len() - 1], p)).count();
    head..(run.len() - tail).max(head)
}

struct Aligner<'a> {
    old: &'a [Token],
    new: &'a [Token],
    pairs: Vec<Pair>,
    cells: Vec<Cell>,
}

/// The best scores for aligning two suffixes.
#[derive(Clone, Copy, Default)]
struct Cell {
    any: u32,
    /// When the tokens just before the suffixes were paired.
    continued: u32,
}

/// The bonus for a pair that follows another, or that starts a line on both sides.
const UNBROKEN: u32 = 6;

impl Aligner<'_> {
    /// Aligns everything from the last pair up to `end`. Where that is too much for a table, the
    /// `doubtful` pairs are accepted to divide it.
    fn advance(&mut self, end: Pair, doubtful: &[Pair]) {
        let start = self.pairs.last().map_or((0, 0), |&(old, new)| (old + 1, new + 1));
        let (old, new) = (&self.old[start.0..end.0], &self.new[start.1..end.1]);
        let same = |(a, b): &(&Token, &Token)| a.key == b.key;
        let head = old.iter().zip(new).take_while(same).count();
        if head == old.len().max(new.len()) {
            self.pair_up(start, head);
        } else if old.len() * new.len() <= CELLS_PER_TOKEN * (old.len() + new.len()) {
            self.tabulate(start, old, new);
        } else if doubtful.is_empty() {
            let tails = old[head..].iter().rev().zip(new[head..].iter().rev());
            let tail = tails.take_while(same).count();
            self.pair_up(start, head);
            self.pair_up((end.0 - tail, end.1 - tail), tail);
        } else {
            // Halving leaves the rest of the doubtful pairs open to a better alignment.
            let middle = doubtful.len() / 2;
            self.advance(doubtful[middle], &doubtful[..middle]);
            self.pairs.push(doubtful[middle]);
            self.advance(end, &doubtful[middle + 1..]);
        }
    }

    fn pair_up(&mut self, start: Pair, count: usize) {
        self.pairs.extend((0..count).map(|offset| (start.0 + offset, start.1 + offset)));
    }

    fn tabulate(&mut self, start: Pair, old: &[Token], new: &[Token]) {
        let width = new.len() + 1;
        let cells = &mut self.cells;
        cells.clear();
        cells.resize((old.len() + 1) * width, Cell::default());
        for (i, a) in old.iter().enumerate().rev() {
            let (row, below) = cells[i * width..].split_at_mut(width);
            for (j, b) in new.iter().enumerate().rev() {
                let skip = below[j].any.max(row[j + 1].any);
                row[j] = Cell { any: skip, continued: skip };
                if a.key == b.key {
                    let paired = worth(a, b) + below[j + 1].continued;
                    row[j].any = skip.max(paired + resumption(a, b));
                    row[j].continued = skip.max(paired + UNBROKEN);
                }
            }
        }

        let (mut i, mut j, mut continued) = (0, 0, true);
        while let (Some(a), Some(b)) = (old.get(i), new.get(j)) {
            let (down, right) = (cells[(i + 1) * width + j].any, cells[i * width + j + 1].any);
            let bonus = if continued { UNBROKEN } else { resumption(a, b) };
            let paired = worth(a, b) + bonus + cells[(i + 1) * width + j + 1].continued;
            continued = a.key == b.key && paired >= down.max(right);
            if continued {
                self.pairs.push((start.0 + i, start.1 + j));
            }
            i += usize::from(continued || down >= right);
            j += usize::from(continued || down < right);
        }
    }
}

fn worth(a: &Token, b: &Token) -> u32 {
    let base = match a.kind {
        Kind::Word => 32,
        _ if a.optional && b.optional => 1,
        _ if a.optional || b.optional => 8,
        _ => 16,
    };
    base + u32::from(a.starts_line && b.starts_line) + u32::from(a.ends_line && b.ends_line)
}

fn resumption(a: &Token, b: &Token) -> u32 {
    UNBROKEN / 2 * (u32::from(a.starts_line) + u32::from(b.starts_line))
}
