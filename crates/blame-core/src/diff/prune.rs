//! Setting tokens aside before a Myers search.
//!
//! Git hides from the search every line that the other side lacks, and also a frequent line, such
//! as a blank one, that stands among many of those. This decides ties, so it must be done exactly
//! as git does it. Git counts every line of both sides to know. Here one pass finds the absent
//! tokens, and only the few tokens that stand between them are ever counted.

use std::ops::Range;

use foldhash::HashMap;

use super::Token;

/// Up to this many tokens are looked for one by one, which beats filling a table.
const FEW: usize = 8;
/// How far git looks on each side of a frequent token.
const WINDOW: u32 = 100;
/// A frequent token is hidden if absent ones outnumber frequent ones more than this many times.
const ABSENT_PER_FREQUENT: u32 = 3;

/// The power of two that git takes for the square root of `n`.
pub(super) fn rough_sqrt(n: usize) -> u32 {
    1 << (usize::BITS - n.leading_zeros()).div_ceil(2)
}

/// One side of a diff, and the part of it that is left once the common ends are trimmed.
#[derive(Clone, Copy)]
pub(super) struct Trimmed<'a> {
    pub(super) all: &'a [Token],
    pub(super) middle: &'a [Token],
    pub(super) ends: [&'a [Token]; 2],
}

#[derive(Debug, Default)]
pub(super) struct Pruner {
    present: TokenSet,
    /// Positions in the middle of the tokens that the other side lacks.
    absent: Vec<u32>,
    counts: HashMap<Token, u32>,
}

impl Pruner {
    /// Lists in `hidden` the runs of `this.middle` that the search must not see. Returns `false`
    /// instead if the two middles share no token, so that there is nothing to search for.
    pub(super) fn prune(
        &mut self,
        this: Trimmed,
        other: Trimmed,
        hidden: &mut Vec<Range<u32>>,
    ) -> bool {
        if !self.find_absent(this, other) {
            return false;
        }
        self.counts.clear();
        let mut frequency = Frequency {
            other: other.all,
            threshold: rough_sqrt(this.all.len()).min(1024),
            counts: &mut self.counts,
            complete: false,
        };
        let mut is_frequent = |at: u32| frequency.is_frequent(this.middle[at as usize]);
        let absent = &self.absent[..];
        // A gap between absent tokens is itself a run of frequent ones, which bounds its length.
        let most_absent = (absent.len() as u32).min(2 * WINDOW);
        hidden.clear();
        for (index, &at) in absent.iter().enumerate() {
            hide(at, hidden);
            let gap = at + 1..absent.get(index + 1).copied().unwrap_or(0);
            let is_short = ABSENT_PER_FREQUENT * (gap.len() as u32 + 1) < most_absent;
            if is_short && gap.clone().all(&mut is_frequent) {
                let (before, after) = absent.split_at(index + 1);
                for at in gap {
                    let len = this.middle.len() as u32;
                    if is_outnumbered(at, len, before, after, &mut is_frequent) {
                        hide(at, hidden);
                    }
                }
            }
        }
        true
    }

    /// Fills `self.absent`, and tells whether the middles share any token.
    fn find_absent(&mut self, this: Trimmed, other: Trimmed) -> bool {
        let Self { present, absent, .. } = self;
        present.clear();
        present.extend(other.middle);
        absent.clear();
        present.list_missing(this.middle, absent);
        if absent.len() == this.middle.len() {
            return false;
        }
        if absent.len() <= FEW {
            absent.retain(|&at| !other.ends.iter().any(|e| e.contains(&this.middle[at as usize])));
        } else {
            other.ends.iter().for_each(|end| present.extend(end));
            absent.retain(|&at| !present.contains(this.middle[at as usize]));
        }
        true
    }
}

fn hide(at: u32, hidden: &mut Vec<Range<u32>>) {
    match hidden.last_mut() {
        Some(run) if run.end == at => run.end += 1,
        _ => hidden.push(at..at + 1),
    }
}

/// Whether the frequent token `at` is lost among the absent ones `before` and `after` it.
fn is_outnumbered(
    at: u32,
    len: u32,
    before: &[u32],
    after: &[u32],
    is_frequent: &mut impl FnMut(u32) -> bool,
) -> bool {
    let up = tally((at.saturating_sub(WINDOW)..at).rev(), before.iter().rev(), is_frequent);
    let down = tally(at + 1..len.min(at + 1 + WINDOW), after.iter(), is_frequent);
    // Git counts the token itself once in each direction.
    up.absent + down.absent > ABSENT_PER_FREQUENT * (up.frequent + down.frequent + 2)
}

#[derive(Default)]
struct Tally {
    absent: u32,
    frequent: u32,
}

/// Counts along `positions` as far as the first token that is neither absent nor frequent.
fn tally<'a>(
    positions: impl Iterator<Item = u32>,
    absent: impl Iterator<Item = &'a u32>,
    is_frequent: &mut impl FnMut(u32) -> bool,
) -> Tally {
    let mut absent = absent.copied().peekable();
    let mut tally = Tally::default();
    for at in positions {
        if absent.next_if_eq(&at).is_some() {
            tally.absent += 1;
        } else if is_frequent(at) {
            tally.frequent += 1;
        } else {
            break;
        }
    }
    tally
}

/// Counts a token's occurrences on the other side when first asked, and all at once if asked often.
struct Frequency<'a> {
    other: &'a [Token],
    threshold: u32,
    counts: &'a mut HashMap<Token, u32>,
    complete: bool,
}

impl Frequency<'_> {
    fn is_frequent(&mut self, token: Token) -> bool {
        if !self.complete && self.counts.len() > 4 * FEW {
            self.complete = true;
            self.counts.clear();
            self.other.iter().for_each(|&token| *self.counts.entry(token).or_default() += 1);
        }
        let count = || self.other.iter().map(|&other| u32::from(other == token)).sum();
        *self.counts.entry(token).or_insert_with(count) >= self.threshold
    }
}

/// A set that is emptied by changing the mark that means "member".
#[derive(Debug, Default)]
struct TokenSet {
    marks: Vec<u8>,
    member: u8,
}

impl TokenSet {
    fn clear(&mut self) {
        if self.member == u8::MAX {
            self.marks.fill(0);
            self.member = 0;
        }
        self.member += 1;
    }

    fn extend(&mut self, tokens: &[Token]) {
        let (marks, member) = (&mut self.marks[..], self.member);
        let mut mark = |token: &Token| marks.get_mut(*token as usize).map(|mark| *mark = member);
        if tokens.iter().try_for_each(&mut mark).is_none() {
            let largest = tokens.iter().copied().max().unwrap_or(0);
            self.marks.resize((largest as usize + 1).next_power_of_two(), 0);
            self.extend(tokens);
        }
    }

    fn contains(&self, token: Token) -> bool {
        self.marks.get(token as usize) == Some(&self.member)
    }

    fn list_missing(&self, tokens: &[Token], missing: &mut Vec<u32>) {
        let mut from = 0;
        while let Some(skipped) = tokens[from..].iter().position(|&token| !self.contains(token)) {
            missing.push((from + skipped) as u32);
            from += skipped + 1;
        }
    }
}
