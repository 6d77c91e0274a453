//! The linear-space search of Myers's "An O(ND) Difference Algorithm and Its Variations".
//!
//! A point `(x, y)` has consumed `x` old and `y` new tokens, and lies on diagonal `x - y`. Two
//! frontiers advance from opposite corners, one edit a round, and the area is split where they
//! meet. The backward frontier is a forward one over the reversed tokens, so both share their code.
//! Like git, the search settles for a good split once the best one has cost too much.

use super::prune::rough_sqrt;
use super::{Hunk, Token, common_prefix, common_suffix};

/// No shortcut is taken within this many rounds.
const PATIENT_ROUNDS: i32 = 256;
/// A run of this many matches is taken for a sign of the right path.
const LONG_RUN: i32 = 20;
/// Such a path must also have advanced by more than this many tokens a round.
const GOOD_PACE: i32 = 4;

type Point = (i32, i32);

#[derive(Debug, Default)]
pub(super) struct Search {
    reach: [Vec<i32>; 2],
    /// What is left to do, next last.
    tasks: Vec<Task>,
}

#[derive(Debug)]
enum Task {
    Align { area: Hunk, exact: bool },
    Report { x: u32, y: u32, len: u32 },
}

/// Where to divide an area, and whether the part before and the part after are known to be cheap
/// enough to search without shortcuts.
struct Split {
    at: Point,
    exact: (bool, bool),
}

impl Search {
    /// Calls `matched(x, y, len)` for each run of matching tokens, in order.
    pub(super) fn run(
        &mut self,
        old: &[Token],
        new: &[Token],
        mut matched: impl FnMut(u32, u32, u32),
    ) {
        let max_rounds = (rough_sqrt(old.len() + new.len() + 3) as i32).max(PATIENT_ROUNDS);
        self.tasks.push(Task::Align { area: Hunk::whole(old, new), exact: false });
        while let Some(task) = self.tasks.pop() {
            let (area, exact) = match task {
                Task::Align { area, exact } => (area, exact),
                Task::Report { x, y, len } => {
                    matched(x, y, len);
                    continue;
                }
            };
            let core = area.trimmed(old, new);
            matched(area.old.start, area.new.start, core.old.start - area.old.start);
            let len = area.old.end - core.old.end;
            self.tasks.push(Task::Report { x: core.old.end, y: core.new.end, len });
            if core.is_one_sided() {
                continue;
            }
            let (old, new) = core.slices(old, new);
            let Split { at, exact } = self.split(old, new, (!exact).then_some(max_rounds));
            let (x, y) = (core.old.start + at.0 as u32, core.new.start + at.1 as u32);
            let before = Hunk { old: core.old.start..x, new: core.new.start..y };
            let after = Hunk { old: x..core.old.end, new: y..core.new.end };
            self.tasks.push(Task::Align { area: after, exact: exact.1 });
            self.tasks.push(Task::Align { area: before, exact: exact.0 });
        }
    }

    fn split(&mut self, old: &[Token], new: &[Token], max_rounds: Option<i32>) -> Split {
        let [forward, backward] = &mut self.reach;
        let mut forward = Frontier::<false>::new(old, new, forward);
        let mut backward = Frontier::<true>::new(old, new, backward);
        // The parity of the edit distance tells which frontier will step onto the other.
        let odd = (old.len() + new.len()) % 2 == 1;
        let mut round = 0;
        loop {
            round += 1;
            let mut long_run = forward.advance();
            if odd && let Some(at) = forward.meeting(&backward) {
                return Split { at, exact: (true, true) };
            }
            long_run |= backward.advance();
            if !odd && let Some(at) = backward.meeting(&forward) {
                return Split { at, exact: (true, true) };
            }
            let Some(max_rounds) = max_rounds else { continue };
            if long_run
                && round > PATIENT_ROUNDS
                && let Some(split) = forward.promising(round).or_else(|| backward.promising(round))
            {
                return split;
            }
            if round >= max_rounds {
                let (ahead, behind) = (forward.furthest(), backward.furthest());
                let is_ahead = ahead.0 + ahead.1 > behind.0 + behind.1;
                return if is_ahead { forward.cut(ahead) } else { backward.cut(behind) };
            }
        }
    }
}

/// The furthest points that a number of edits can reach from one corner, counted from that corner.
struct Frontier<'a, const BACKWARD: bool> {
    old: &'a [Token],
    new: &'a [Token],
    /// The furthest `x` on each diagonal, at `diagonal + new.len() + 1`.
    reach: &'a mut [i32],
    /// The live diagonals are every second one of `low..=high`.
    low: i32,
    high: i32,
}

impl<'a, const BACKWARD: bool> Frontier<'a, BACKWARD> {
    const UNREACHED: i32 = -1;

    fn new(old: &'a [Token], new: &'a [Token], reach: &'a mut Vec<i32>) -> Self {
        let diagonals = old.len() + new.len() + 3;
        if reach.len() < diagonals {
            // Fresh zeroed pages cost nothing until touched, and few diagonals ever are.
            *reach = vec![0; diagonals.next_power_of_two()];
        }
        reach[new.len() + 1] = 0;
        Self { old, new, reach, low: 0, high: 0 }
    }

    fn corner(&self) -> Point {
        (self.old.len() as i32, self.new.len() as i32)
    }

    fn slot(&self, diagonal: i32) -> usize {
        (diagonal + self.new.len() as i32 + 1) as usize
    }

    /// Spends one more edit on each diagonal. Tells whether a long run of matches followed one.
    fn advance(&mut self) -> bool {
        let (width, height) = self.corner();
        if self.low > -height {
            self.low -= 1;
            self.reach[self.slot(self.low - 1)] = Self::UNREACHED;
        } else {
            self.low += 1;
        }
        if self.high < width {
            self.high += 1;
            self.reach[self.slot(self.high + 1)] = Self::UNREACHED;
        } else {
            self.high -= 1;
        }
        let (old, new) = (self.old, self.new);
        let slots = self.slot(self.low) - 1..=self.slot(self.high) + 1;
        let Some((&mut mut left, rest)) = self.reach[slots].split_first_mut() else { return false };
        let mut long_run = false;
        let mut diagonal = self.low;
        for [own, right] in rest.as_chunks_mut().0 {
            let x = (left + 1).max(*right);
            let run = Self::run_from(old, new, x as usize, (x - diagonal) as usize) as i32;
            long_run |= run > LONG_RUN;
            *own = x + run;
            left = *right;
            diagonal += 2;
        }
        long_run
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

    /// The points on the diagonals `low..=high` in git's order, which decides ties: from the
    /// highest diagonal down, as seen from the start of the area.
    fn points(&self, low: i32, high: i32) -> impl Iterator<Item = Point> {
        (0..(high - low + 2) / 2).map(move |step| {
            let diagonal = if BACKWARD { low + 2 * step } else { high - 2 * step };
            let x = self.reach[self.slot(diagonal)];
            (x, x - diagonal)
        })
    }

    /// The first point of this frontier that has reached or passed the other.
    fn meeting<const OTHER: bool>(&self, other: &Frontier<OTHER>) -> Option<Point> {
        let (width, height) = self.corner();
        let mirror = |diagonal: i32| width - height - diagonal;
        self.points(self.low.max(mirror(other.high)), self.high.min(mirror(other.low)))
            .find(|&(x, y)| x + other.reach[other.slot(mirror(x - y))] >= width)
            .map(|point| self.cut(point).at)
    }

    /// A split at the end of a long run, on a path that has come far and strayed little.
    fn promising(&self, round: i32) -> Option<Split> {
        let (width, height) = self.corner();
        let mut best = (GOOD_PACE * round, None);
        for (x, y) in self.points(self.low, self.high) {
            let score = 2 * x.min(y);
            if score > best.0 && x < width && y < height && self.ends_long_run(x, y) {
                best = (score, Some((x, y)));
            }
        }
        best.1.map(|point| self.cut(point))
    }

    fn ends_long_run(&self, x: i32, y: i32) -> bool {
        let last = |tokens: &'a [Token], end: i32| {
            let start = if BACKWARD { tokens.len() as i32 - end } else { end - LONG_RUN };
            &tokens[start as usize..][..LONG_RUN as usize]
        };
        last(self.old, x) == last(self.new, y)
    }

    /// The point within the area that has consumed the most tokens.
    fn furthest(&self) -> Point {
        let (width, height) = self.corner();
        self.points(self.low, self.high)
            .map(|(x, y)| {
                let overshoot = (x - width).max(y - height).max(0);
                (x - overshoot, y - overshoot)
            })
            .fold((0, 0), |best, (x, y)| if x + y > best.0 + best.1 { (x, y) } else { best })
    }

    /// A split at one of this frontier's points: only the part that it has crossed is cheap.
    fn cut(&self, (x, y): Point) -> Split {
        let (width, height) = self.corner();
        let at = if BACKWARD { (width - x, height - y) } else { (x, y) };
        Split { at, exact: (!BACKWARD, BACKWARD) }
    }
}
