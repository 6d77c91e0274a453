//! What took the place of text that has no link.
//!
//! An end of a span goes wherever the text just outside it went: to a link, or to one of the slight
//! matches that `substitution` finds. What stands between the two ends is the span's *substitute*.

use std::ops::Range;
use std::sync::OnceLock;

use super::links::{End, Links, Pair};
use super::spelling::{ALIKE, letters, likeness};
use super::stand_ins;
use super::substitution::{self, LONGEST_NAMES, is_name};
use super::token::{Break, Texts, Tokens};

/// In a replacement of up to this many words by as many, each word stands for its counterpart.
const WORD_FOR_WORD: usize = 4;

/// How many words a boundary between names may move to have a number beside it where one was. It
/// is a little over one, so that it outweighs rounding.
const UNLIKE: f32 = 1.5;

/// A stretch of more tokens than this is a rewrite, in which nothing stands for anything.
const LONGEST: usize = 400;

/// Between two links, a replacement may have twice the words of what it replaces and this many
/// more. Far more text than there was is something else.
const MORE_WORDS: usize = 8;

/// A place in a text: a boundary between tokens, and the byte at or near it where a span ends.
#[derive(Clone, Copy)]
pub(super) struct Cut {
    pub(super) token: usize,
    pub(super) byte: usize,
}

impl Cut {
    /// The start of the token `at`, or the end of the one before it.
    pub(super) fn at(side: &Tokens, at: usize, end: End) -> Self {
        let space = side.space_before(at);
        Self { token: at, byte: if end == End::Start { space.end } else { space.start } }
    }

    pub(super) fn around(side: &Tokens, tokens: &Range<usize>) -> [Self; 2] {
        [Self::at(side, tokens.start, End::Start), Self::at(side, tokens.end, End::End)]
    }
}

/// For the gap before each link, its substitutions, found when a span needs them.
#[derive(Default)]
pub(super) struct Gaps(OnceLock<Vec<OnceLock<Vec<Pair>>>>);

pub(super) struct Replacements<'a> {
    pub(super) texts: &'a Texts<'a>,
    pub(super) links: &'a Links,
    pub(super) gaps: &'a Gaps,
}

impl Replacements<'_> {
    /// The ends of the tag or mask that replaced a span with no link, and whether another fits too.
    pub(super) fn stand_in(&self, span: [Cut; 2]) -> Option<([Cut; 2], bool)> {
        let Texts { old, new, .. } = self.texts;
        let over = self.links.over_old(&(span[0].token..span[1].token));
        let gap = over.is_empty().then(|| self.links.gap_before(over.start).closed())??;
        if gap.is_one_sided() || gap.old.len().max(gap.new.len()) > LONGEST {
            return None;
        }
        let (from, to) = (old.bytes(gap.old), new.bytes(gap.new));
        let bytes = span[0].byte - from.start..span[1].byte - from.start;
        let found = stand_ins::candidates(&old.text[from], &new.text[to.clone()], bytes);
        let best = found.get(found.len() / 2)?;
        let bytes = to.start + best.start..to.start + best.end;
        let tokens = new.overlapping(&bytes);
        let cuts = [
            Cut { token: tokens.start, byte: bytes.start },
            Cut { token: tokens.end, byte: bytes.end },
        ];
        let is_whole =
            new.holds_ends(&bytes) && cuts.iter().all(|cut| new.is_grapheme_boundary(cut.byte));
        is_whole.then_some((cuts, found.len() > 1))
    }

    /// The ends of what stands where a span stood, and whether one of them is a guess.
    pub(super) fn substitute(&self, span: [Cut; 2]) -> Option<([Cut; 2], bool)> {
        let (start, is_start_guessed) = self.follow(span[0], End::Start)?;
        let (end, is_end_guessed) = self.follow(span[1], End::End)?;
        let at = Pair { old: span[0].token..span[1].token, new: start.token..end.token };
        let is_free = || {
            let mut links = self.links.over_new(at.new.clone());
            links.all(|link| link.at.old.start < at.old.end && at.old.start < link.at.old.end)
        };
        (start.byte < end.byte && self.is_plausible(&at) && is_free())
            .then_some(([start, end], is_start_guessed || is_end_guessed))
    }

    /// The ends of what replaced a span that is part of a word, if the word owes its link to the
    /// rest of it, as `Seoul-eseo` does that became `[CITY]eseo`.
    pub(super) fn part_of_word(&self, span: [Cut; 2], over: Range<usize>) -> Option<[Cut; 2]> {
        let Texts { old, new, .. } = self.texts;
        let (tokens, bytes) = (span[0].token..span[1].token, span[0].byte..span[1].byte);
        let is_part = tokens.len() <= LONGEST && old.bytes(tokens) != bytes;
        if !is_part || self.links.all[over].iter().any(|link| link.equal) {
            return None;
        }
        let (cuts, _) = self.substitute(span)?;
        let (was, is) = (&old.text[bytes], &new.text[cuts[0].byte..cuts[1].byte]);
        (likeness(&letters(was), &letters(is)) < ALIKE).then_some(cuts)
    }

    pub(super) fn is_plausible(&self, at: &Pair) -> bool {
        if at.is_one_sided() || at.old.len().max(at.new.len()) > LONGEST {
            return false;
        }
        let measure = |side: &Tokens, tokens: &Range<usize>| {
            let breaks = &side.breaks[tokens.start + 1..tokens.end];
            let count = |level| breaks.iter().filter(|&&other| other >= level).count();
            (self.texts.count_words(side, tokens.clone()), count(Break::Line))
        };
        let (old, new) = (measure(&self.texts.old, &at.old), measure(&self.texts.new, &at.new));
        new.0 <= 2 * old.0 + MORE_WORDS && new.1 <= old.1 + at.old.len() / 8
            || new.0 <= LONGEST_NAMES
                && is_address(&self.texts.old, &at.old)
                && is_address(&self.texts.new, &at.new)
    }

    /// Where an `end` of a span went, by the text outside it, and whether that is a guess.
    pub(super) fn follow(&self, cut: Cut, end: End) -> Option<(Cut, bool)> {
        let inner = end.outward(cut.token, 0);
        if let Some(beside) = self.beside(cut.token, end) {
            let new = Some(end.outward(beside, 0)).filter(|&new| new < self.texts.new.len())?;
            return Some((self.around_kept(&Pair::run(inner, new, 1), cut, end)?, false));
        }
        let pair = self.in_row(inner)?;
        let kept = self.around_kept(pair, cut, end).map(|cut| (cut, false));
        kept.or_else(|| self.divide(pair, cut.token, end))
    }

    /// The new boundary beside the token that is outside the old boundary `at`, if that survives.
    fn beside(&self, at: usize, end: End) -> Option<usize> {
        let Texts { old, new, .. } = self.texts;
        let outer = end.outward(at, 1);
        if outer >= old.len() {
            return Some(if end == End::Start { 0 } else { new.len() });
        }
        let link = self.links.all[self.links.over_old(&(outer..outer + 1))].first();
        let pair = link.map(|link| &link.at).or_else(|| self.in_row(outer))?;
        let image = pair.new.start + (outer - pair.old.start);
        let is_same = pair.old.len() == pair.new.len() && old.ids[outer] == new.ids[image];
        is_same.then_some(image + usize::from(end == End::Start))
    }

    /// The match or substitution that has the unlinked `old` token, if its gap is a row of those.
    fn in_row(&self, old: usize) -> Option<&Pair> {
        let index = Some(self.links.over_old(&(old..old + 1))).filter(Range::is_empty)?.start;
        let gaps = self.gaps.0.get_or_init(|| vec![OnceLock::new(); self.links.all.len() + 1]);
        let row = gaps[index].get_or_init(|| {
            let gap = self.links.gap_before(index).closed();
            gap.map_or_else(Vec::new, |gap| substitution::row(self.texts, &gap))
        });
        row.get(row.partition_point(|pair| pair.old.end <= old))
    }

    /// Where an end of a span went in a stretch that was replaced, if all of the stretch that lies
    /// outside that end is still there. It may be nothing, or part of a word, as in `XXXXs`.
    fn around_kept(&self, pair: &Pair, cut: Cut, end: End) -> Option<Cut> {
        let Texts { old, new, .. } = self.texts;
        let (from, to) = (old.bytes(pair.old.clone()), new.bytes(pair.new.clone()));
        let kept = match end {
            End::Start => new.text[to.clone()]
                .strip_prefix(&old.text[from.start..cut.byte])
                .map(|rest| to.end - rest.trim_start().len()),
            End::End => new.text[to.clone()]
                .strip_suffix(&old.text[cut.byte..from.end])
                .map(|rest| to.start + rest.trim_end().len()),
        };
        let byte = kept.filter(|&byte| new.is_grapheme_boundary(byte))?;
        let touching = new.overlapping(&(byte..byte));
        Some(Cut { token: if end == End::Start { touching.start } else { touching.end }, byte })
    }

    /// The space in a substitute that stands for the space before the old token `at`, and whether
    /// that is a guess. Nothing shows where one made-up name ends and the next starts, so each gets
    /// about the share of the words that it had, and a number stays beside the space if one was.
    fn divide(&self, pair: &Pair, at: usize, end: End) -> Option<(Cut, bool)> {
        let Texts { old, new, .. } = self.texts;
        let spaces = |side: &Tokens, tokens: &Range<usize>| -> Vec<usize> {
            let inner = (tokens.start + 1..tokens.end).take(LONGEST);
            inner.filter(|&at| side.breaks[at] > Break::Joined).collect()
        };
        let (from, to) = (spaces(old, &pair.old), spaces(new, &pair.new));
        let before = 1 + from.binary_search(&at).ok()?;
        let (had, has) = (from.len() + 1, to.len() + 1);
        let is_word_for_word = had == has && had <= WORD_FOR_WORD;
        let are_names = is_name(old, pair.old.clone()) && is_name(new, pair.new.clone());
        if !are_names {
            return is_word_for_word.then(|| (Cut::at(new, to[before - 1], end), false));
        }
        let expected = (before * has) as f32 / had as f32;
        let misfit = |&(index, &space): &(usize, &usize)| {
            let is_unlike =
                |&back: &usize| shape(old.token(at - back)) != shape(new.token(space - back));
            ((index + 1) as f32 - expected).abs()
                + UNLIKE * [0, 1].iter().filter(|back| is_unlike(back)).count() as f32
        };
        let (_, &space) = to.iter().enumerate().min_by(|a, b| misfit(a).total_cmp(&misfit(b)))?;
        // A single space is no choice, but it is the right one only if something shows that.
        let is_shown =
            is_word_for_word || (0..2).any(|back| old.ids[at - back] == new.ids[space - back]);
        Some((Cut::at(new, space, end), to.len() > 1 || !is_shown))
    }
}

/// Whether `tokens` could be an address, which has any number of lines: names with a number among
/// them, in one paragraph and with no bullets.
fn is_address(side: &Tokens, tokens: &Range<usize>) -> bool {
    let is_divided = |at: usize| {
        side.breaks[at] == Break::Paragraph
            || side.breaks[at].ends_line() && side.token(at).starts_with(['-', '*', '#', '|'])
    };
    tokens.clone().any(|at| side.token(at).starts_with(char::is_numeric))
        && is_name(side, tokens.clone())
        && !(tokens.start + 1..tokens.end).any(is_divided)
}

/// Whether a token is a number, and whether it is a word.
fn shape(token: &str) -> [bool; 2] {
    [token.starts_with(char::is_numeric), token.starts_with(char::is_alphabetic)]
}
