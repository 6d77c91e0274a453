//! How far a number of edits can get from one corner of an area.

use crate::diff::{Token, common_prefix, common_suffix};

/// How many old and how many new tokens a path has consumed, counted from its own corner.
pub(super) type Point = (i32, i32);

/// A row of a triangle like Pascal's. Each entry is for one way to divide the edits into removals
/// and additions, and holds the most old tokens that such a path can consume.
///
/// An entry follows from the two above it: one more removal after the left one, or one more
/// addition after the right one, whichever gets further, and then every token that matches. From
/// `abcd` to `bcxd`:
///
/// ```text
/// edits   by number of removals
///   0             0
///   1          0     3        removing `a` lets `bc` match
///   2       0     4     4     adding `x` to that lets `d` match, which reaches the corner
/// ```
///
/// A backward frontier is a forward one over the reversed tokens.
pub(super) struct Frontier<'a, const BACKWARD: bool> {
    old: &'a [Token],
    new: &'a [Token],
    row: &'a mut Vec<i32>,
    /// The entries before this one add more tokens than `new` has, and are no longer kept up.
    first: usize,
    edits: i32,
    /// The most tokens that matched after one of the latest edits.
    pub(super) longest_run: usize,
}

impl<'a, const BACKWARD: bool> Frontier<'a, BACKWARD> {
    /// The first tokens of `old` and `new`, as seen from the corner, must differ.
    pub(super) fn new(old: &'a [Token], new: &'a [Token], row: &'a mut Vec<i32>) -> Self {
        row.clear();
        row.push(0);
        Self { old, new, row, first: 0, edits: 0, longest_run: 0 }
    }

    /// Becomes the next row of the triangle.
    pub(super) fn spend_edit(&mut self) {
        /// Stands beside the triangle, and loses to any entry.
        const OUTSIDE: i32 = -1;
        self.edits += 1;
        self.row.push(OUTSIDE);
        let (old, new, mut longest_run) = (self.old, self.new, 0);
        let (mut left, mut surplus) = (OUTSIDE, self.surplus(self.first));
        for entry in &mut self.row[self.first..] {
            let x = (left + 1).max(*entry);
            let run = Self::run_from(old, new, x as usize, (x - surplus) as usize);
            left = std::mem::replace(entry, x + run as i32);
            longest_run = longest_run.max(run);
            surplus += 2;
        }
        self.longest_run = longest_run;
        // The area cuts off the triangle's sides.
        self.first += usize::from(self.surplus(self.first) < -(new.len() as i32));
        if self.surplus(self.row.len() - 1) > old.len() as i32 {
            self.row.pop();
        }
    }

    /// Removals less additions, which is Myers's diagonal.
    fn surplus(&self, removals: usize) -> i32 {
        let removals = removals as i32;
        removals - (self.edits - removals)
    }

    pub(super) fn point(&self, removals: usize) -> Point {
        (self.row[removals], self.row[removals] - self.surplus(removals))
    }

    /// Every point, from the one whose split leaves the most removals before it. That is how git
    /// decides ties.
    pub(super) fn points(&self) -> impl Iterator<Item = Point> {
        let (first, last) = (self.first, self.row.len() - 1);
        (0..=last - first).map(move |n| self.point(if BACKWARD { first + n } else { last - n }))
    }

    pub(super) fn corner(&self) -> Point {
        (self.old.len() as i32, self.new.len() as i32)
    }

    /// Whether the `len` tokens up to `(x, y)` match.
    pub(super) fn ends_run(&self, (x, y): Point, len: usize) -> bool {
        let last = |tokens: &'a [Token], end: usize| {
            &tokens[if BACKWARD { tokens.len() - end } else { end - len }..][..len]
        };
        last(self.old, x as usize) == last(self.new, y as usize)
    }

    /// How many tokens match from `(x, y)` on, which may lie outside the area.
    ///
    /// In a costly search most runs are short and of no predictable length, so the first few
    /// tokens are compared at once, without a branch.
    #[inline]
    fn run_from(old: &[Token], new: &[Token], x: usize, y: usize) -> usize {
        if x >= old.len() || y >= new.len() {
            return 0;
        }
        let pack = |four: &[Token; 4]| four.iter().rfold(0, |all, &t| all << 32 | u128::from(t));
        let differences = |pair: Option<(&_, &_)>| pair.map_or(0, |(a, b)| pack(a) ^ pack(b));
        if BACKWARD {
            let (old, new) = (&old[..old.len() - x], &new[..new.len() - y]);
            match differences(old.last_chunk().zip(new.last_chunk())) {
                0 => common_suffix(old, new),
                bits => bits.leading_zeros() as usize / 32,
            }
        } else {
            let (old, new) = (&old[x..], &new[y..]);
            match differences(old.first_chunk().zip(new.first_chunk())) {
                0 => common_prefix(old, new),
                bits => bits.trailing_zeros() as usize / 32,
            }
        }
    }
}

/// The entries of the two frontiers that join into a path from corner to corner, if any do.
///
/// The area's sides fix how many of that path's edits are removals. So each forward entry has one
/// backward partner, and the two join if together they consume all old tokens.
pub(super) fn junction(forward: &Frontier<false>, backward: &Frontier<true>) -> Option<[usize; 2]> {
    let (width, height) = forward.corner();
    let doubled = i64::from(forward.edits + backward.edits) + i64::from(width - height);
    let removals = usize::try_from(doubled).ok().filter(|doubled| doubled % 2 == 0)? / 2;
    let least = forward.first.max((removals + 1).saturating_sub(backward.row.len()));
    let most = removals.checked_sub(backward.first)?.min(forward.row.len() - 1);
    let mut pairs =
        forward.row.get(least..=most)?.iter().rev().zip(backward.row.get(removals - most..)?);
    let ahead = most - pairs.position(|(ahead, behind)| ahead + behind >= width)?;
    Some([ahead, removals - ahead])
}
