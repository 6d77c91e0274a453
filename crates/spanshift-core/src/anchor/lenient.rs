//! The alignment behind `substitution`, by dynamic programming.
//!
//! Unlike in `local`, every match earns the same, however common its token, and line ends match
//! too. All that lies between two matches is one substitution, which has tokens on both sides.

use super::words::Token;

// A match must pay for the substitute before it, and one that is spaced as it was must beat one
// that is not, or `*` in a mask would pass for a bullet.
const MATCH: i32 = 100;
const SAME_SPACING: i32 = 50;
const SUBSTITUTE: i32 = 75;
const NEW_WORD: i32 = 15;
const LOST_LINE_END: i32 = 50;
/// What any other token costs. It only makes the nearer of two equal matches win.
const SKIP: i32 = 1;
/// What it is worth to arrive at the link on the far side, which is itself a long match.
const ARRIVAL: i32 = 1000;
const NEVER: i32 = i32::MIN / 2;

/// A token or a line end.
#[derive(Clone, Copy)]
pub(super) struct Symbol {
    pub(super) token: Option<Token>,
    /// Whether there is white space before and after a token, or whether a line end is a blank line.
    pub(super) spacing: [bool; 2],
    pub(super) is_word: bool,
}

/// A match or a substitution, with how many tokens it has in each text.
#[derive(Clone, Copy, Default)]
pub(super) struct Stride {
    pub(super) old: usize,
    pub(super) new: usize,
    pub(super) is_match: bool,
}

/// The last step to a cell.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Step {
    Match,
    /// A match that ends a substitution.
    Close,
    /// The first two tokens of a substitution.
    Open,
    Old,
    New,
}

/// The best score of a cell and the step to it, outside a substitution and inside one.
type Cell = [(i32, Step); 2];

/// The best alignment that starts at the start of both. It ends in a match, unless it `may_arrive`
/// at the end of both.
pub(super) fn align(old: &[Symbol], new: &[Symbol], may_arrive: bool) -> Vec<Stride> {
    const UNREACHED: Cell = [(NEVER, Step::Open); 2];
    let width = new.len() + 1;
    let mut steps = Vec::with_capacity((old.len() + 1) * width);
    let (mut above, mut row) = (vec![UNREACHED; width], vec![UNREACHED; width]);
    let mut best = (0, 0, false);
    for a in std::iter::once(None).chain(old.iter().map(Some)) {
        for j in 0..width {
            let mut cell =
                if steps.is_empty() { [(0, Step::Match), UNREACHED[1]] } else { UNREACHED };
            if let Some(a) = a {
                pass_over(&mut cell, &above[j], a, SKIP, Step::Old);
            }
            if let Some(b) = j.checked_sub(1).map(|j| &new[j]) {
                let cost = if b.is_word { NEW_WORD } else { SKIP };
                pass_over(&mut cell, &row[j - 1], b, cost, Step::New);
                let [(outside, _), (inside, _)] = above[j - 1];
                if let Some(a) = a.filter(|a| a.token == b.token) {
                    let same = (0..2).filter(|&side| a.spacing[side] == b.spacing[side]).count();
                    let score = outside.max(inside) + MATCH + SAME_SPACING * same as i32;
                    offer(
                        &mut cell[0],
                        score,
                        if inside > outside { Step::Close } else { Step::Match },
                    );
                    best = if score > best.0 { (score, steps.len(), false) } else { best };
                }
                if a.is_some_and(|a| a.token.is_some()) && b.token.is_some() {
                    offer(&mut cell[1], outside - SUBSTITUTE - cost, Step::Open);
                }
            }
            row[j] = cell;
            steps.push([cell[0].1, cell[1].1]);
        }
        std::mem::swap(&mut above, &mut row);
    }
    for is_inside in [false, true].into_iter().filter(|_| may_arrive) {
        let score = above[width - 1][usize::from(is_inside)].0 + ARRIVAL;
        best = if score > best.0 { (score, steps.len() - 1, is_inside) } else { best };
    }
    trace(old, new, &steps, best.1, best.2)
}

fn offer(best: &mut (i32, Step), score: i32, step: Step) {
    if score > best.0 {
        *best = (score, step);
    }
}

/// Only a substitution passes over a token. A line end may be lost anywhere, as text is re-wrapped.
fn pass_over(cell: &mut Cell, from: &Cell, symbol: &Symbol, cost: i32, step: Step) {
    if symbol.token.is_none() {
        offer(&mut cell[0], from[0].0 - LOST_LINE_END, step);
    }
    offer(&mut cell[1], from[1].0 - symbol.token.map_or(LOST_LINE_END, |_| cost), step);
}

/// The alignment that ends in the cell `at`.
fn trace(
    old: &[Symbol],
    new: &[Symbol],
    steps: &[[Step; 2]],
    mut at: usize,
    mut is_inside: bool,
) -> Vec<Stride> {
    let width = new.len() + 1;
    let (mut strides, mut stride) = (Vec::new(), Stride::default());
    while at > 0 {
        let (step, i, j) = (steps[at][usize::from(is_inside)], at / width, at % width);
        if step != Step::New {
            stride.old += usize::from(old[i - 1].token.is_some());
            at -= width;
        }
        if step != Step::Old {
            stride.new += usize::from(new[j - 1].token.is_some());
            at -= 1;
        }
        if let Step::Match | Step::Close | Step::Open = step {
            (stride.is_match, is_inside) = (step != Step::Open, step == Step::Close);
            strides.extend(Some(std::mem::take(&mut stride)).filter(|stride| stride.old > 0));
        }
    }
    strides.reverse();
    strides
}
