//! Pairing the tokens of a revision with those of one parent.
//!
//! Pairs are made from the surest down. Say that `The dog ran.` is put before `The cat sat.`:
//!
//! ```text
//! old   It rained. The cat sat.
//! new   It rained. The dog ran. The cat sat.
//! ```
//!
//! The common start is `It rained. The` and the common end is `. The cat sat.`, so both want the
//! old `The`. Each therefore takes only its whole sentences at first, and the rest if it is still
//! free afterwards. Passages that moved are taken in the same way, the longest first. What then
//! remains is left to [`super::rewrite`].

use std::cmp::Reverse;
use std::ops::Range;

use super::Syntax;
use super::passages::{MAX_PLACES, Match, Queue, Sides, Threshold, seeds, stretches};
use super::token::{Break, Token};

/// How many tokens a match gives up, at most, to end at a break: about one sentence.
const MARGIN: usize = 24;

/// The search for moves is run again on what it left, since it tries few places for each seed.
const ROUNDS: usize = 3;

/// Five words, the length of a shingle in work on text reuse, seldom leave one place and turn up
/// in another by chance. Nor does a whole sentence, though a line like `break;` may.
fn moved(syntax: Syntax) -> Threshold {
    let whole_weight = if syntax == Syntax::Code { 8 } else { 1 };
    Threshold { words: 5, weight: 30, whole_weight, joins: false }
}

/// What became of a token, or where it came from.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Link {
    Free,
    /// It is this token of the other side, as part of a passage or of a whole line or sentence.
    Sure(u32),
    /// It is this token, going by a diff of a sentence that was edited.
    Likely(u32),
}

impl Link {
    pub(crate) fn partner(self) -> Option<usize> {
        match self {
            Self::Free => None,
            Self::Sure(other) | Self::Likely(other) => Some(other as usize),
        }
    }
}

/// The link of each token of both sides.
pub(crate) struct Alignment {
    pub(crate) new: Vec<Link>,
    pub(crate) old: Vec<Link>,
}

impl Alignment {
    /// The sure pairs. The sides have the same number of edges, which face each other.
    pub(crate) fn new(sides: Sides<'_>, syntax: Syntax) -> Self {
        Self::with_tiles_to(sides, syntax, Break::Sentence)
    }

    /// The same, where a passage that moved ends at a break of the level `edge` if one is near.
    pub(crate) fn with_tiles_to(sides: Sides<'_>, syntax: Syntax, edge: Break) -> Self {
        let [new, old] = [sides.new, sides.old].map(|tokens| vec![Link::Free; tokens.len()]);
        let mut this = Self { new, old };
        let [new_edges, old_edges] = [sides.new, sides.old]
            .map(|tokens| (0..tokens.len()).filter(move |&at| tokens[at].is_edge()));
        for (nth, (new, old)) in new_edges.zip(old_edges).enumerate() {
            this.pair(Match { new, old, len: 1 }, Link::Sure);
            let is_free = |new, old| this.is_free(new, old);
            let found = if nth % 2 == 0 {
                let found = sides.ahead(new + 1, old + 1, is_free);
                let cuts = found.len.saturating_sub(MARGIN)..=found.len;
                found.part(0..best_cut(sides, found, cuts.rev(), Break::Paragraph))
            } else {
                let found = sides.behind(new, old, is_free);
                let cuts = 0..=found.len.min(MARGIN);
                found.part(best_cut(sides, found, cuts, Break::Paragraph)..found.len)
            };
            this.pair(found, Link::Sure);
        }
        this.grow(sides, Break::Sentence);
        for _ in 0..ROUNDS {
            if !this.pair_passages(sides, moved(syntax), edge) {
                break;
            }
        }
        this.grow(sides, Break::Sentence);
        this.grow(sides, Break::Line);
        this
    }

    pub(crate) fn is_free(&self, new: usize, old: usize) -> bool {
        self.new[new] == Link::Free && self.old[old] == Link::Free
    }

    pub(crate) fn pair(&mut self, found: Match, link: fn(u32) -> Link) {
        for (new, old) in found.pairs() {
            (self.new[new], self.old[old]) = (link(old as u32), link(new as u32));
        }
    }

    /// The stretches of new tokens that have no pair.
    pub(crate) fn gaps(&self) -> Vec<Range<usize>> {
        stretches(self.new.len(), |at| self.new[at] == Link::Free).collect()
    }

    /// Where the old text goes on after the token before `gap`, and where it has the one after.
    pub(crate) fn around(&self, gap: &Range<usize>) -> (usize, usize) {
        let partner = |at: usize| self.new[at].partner().expect("a gap lies between pairs");
        (partner(gap.start - 1) + 1, partner(gap.end))
    }

    /// Extends the pairs around each gap into it, as far as the last break of at least `level`.
    fn grow(&mut self, sides: Sides<'_>, level: Break) {
        for gap in self.gaps() {
            let (after, before) = self.around(&gap);
            let found = sides.ahead(gap.start, after, |new, old| self.is_free(new, old));
            let end = (1..=found.len).rfind(|&len| sides.break_at(found, len) >= level);
            self.pair(found.part(0..end.unwrap_or(0)), Link::Sure);
            let found = sides.behind(gap.end, before, |new, old| self.is_free(new, old));
            let start = (0..found.len).find(|&len| sides.break_at(found, len) >= level);
            self.pair(found.part(start.unwrap_or(found.len)..found.len), Link::Sure);
        }
    }

    /// Pairs passages among the free tokens. Returns whether another round may find more.
    ///
    /// ```text
    /// old   Boil the water first. Warm the pot with it. Pour.
    /// new   Warm the pot with it. Boil the water first. Pour.
    /// ```
    ///
    /// The common end has `Pour.` already. The seeds `Warm the pot with` and `Boil the water first`
    /// are each found in the old text, and grow into runs. The longer run becomes a tile first, so
    /// where two runs want one token, as both do the full stop, the shorter goes without.
    fn pair_passages(&mut self, sides: Sides<'_>, threshold: Threshold, edge: Break) -> bool {
        let (mut runs, seeds_repeat) = self.find_runs(sides, threshold);
        let mut has_paired = false;
        while let Some((run, rank)) =
            runs.pop(|new, old| self.is_free(new, old), |run| sides.is_passage(run, threshold))
        {
            // A tile ends at an edge if one is near. What it gives up waits its turn.
            let margin = MARGIN.min((run.len - 1) / 2);
            let start = best_cut(sides, run, 0..=margin, edge);
            let end = best_cut(sides, run, (run.len - margin..=run.len).rev(), edge);
            self.pair(run.part(start..end), Link::Sure);
            runs.push(run.part(0..start), rank);
            runs.push(run.part(end..run.len), rank);
            has_paired = true;
        }
        has_paired && seeds_repeat
    }

    /// The runs that the free tokens of both sides share, and whether some seed had several places.
    fn find_runs(&self, sides: Sides<'_>, threshold: Threshold) -> (Queue, bool) {
        let (mut runs, mut seeds_repeat) = (Queue::default(), false);
        let gaps = self.gaps();
        let seeds = self.old_seeds(sides, &gaps);
        if seeds.is_empty() {
            return (runs, false);
        }
        let mut found = Vec::new();
        for gap in gaps {
            // Of equal passages, the one meant is that nearest to where the text would go on.
            let start = Match { new: gap.start, old: self.around(&gap).0, len: 0 };
            let expected = |from: Match, new: usize| from.old + (new - from.new);
            let places = |seed, new, last: Option<Match>, olds: &mut Vec<usize>| {
                let near = expected(last.unwrap_or(start), new);
                let middle = seeds.partition_point(|&entry| entry < (seed, near));
                let around = seeds[middle.saturating_sub(MAX_PLACES / 2)..].iter().take(MAX_PLACES);
                olds.extend(around.filter(|entry| entry.0 == seed).map(|entry| entry.1));
                olds.sort_unstable_by_key(|&old| (old.abs_diff(near), old));
                seeds_repeat |= olds.len() > 1;
            };
            sides.search(gap, threshold, |old| self.old[old] == Link::Free, places, &mut found);
            for run in found.drain(..) {
                runs.push(run, run.old.abs_diff(expected(start, run.new)));
            }
        }
        (runs, seeds_repeat)
    }

    /// The seeds among the free old tokens that `gaps` may have too, sorted, each with its place.
    fn old_seeds(&self, sides: Sides<'_>, gaps: &[Range<usize>]) -> Vec<(u64, usize)> {
        let mut seeds = Vec::new();
        let removed: Vec<_> = stretches(self.old.len(), |at| self.old[at] == Link::Free).collect();
        if gaps.is_empty() || removed.is_empty() {
            return seeds;
        }
        // Few old seeds are among the new ones, and a filter spares sorting the others.
        let slots = (16 * gaps.iter().map(Range::len).sum::<usize>()).next_power_of_two();
        let slot = |seed: u64| (seed >> 1) as usize & (slots - 1);
        let mut filter = vec![false; slots];
        each_seed(sides.new, gaps, |seed, _| filter[slot(seed)] = true);
        each_seed(sides.old, &removed, |seed, at| {
            if filter[slot(seed)] {
                seeds.push((seed, at));
            }
        });
        seeds.sort_unstable();
        seeds
    }
}

fn each_seed(tokens: &[Token], stretches: &[Range<usize>], mut each: impl FnMut(u64, usize)) {
    for stretch in stretches {
        for at in stretch.clone() {
            seeds(&tokens[at..=stretch.end]).for_each(|seed| each(seed, at));
        }
    }
}

/// The first of `cuts` with the strongest break. None counts for more than `enough`.
fn best_cut(
    sides: Sides<'_>,
    found: Match,
    cuts: impl Iterator<Item = usize>,
    enough: Break,
) -> usize {
    cuts.min_by_key(|&len| Reverse(sides.break_at(found, len).min(enough))).unwrap_or(0)
}
