//! Comparing a few words letter by letter, and settling the respelled words that `local` links.

use std::ops::Range;

use super::links::{Anchored, Link, Pair};
use super::normal_form::nfd;
use super::token::{self, Texts};
use super::words::{Kind, fold};

/// Two words that share this much of their letters are one word, respelled.
pub(super) const ALIKE: f32 = 0.6;

/// Two words that start with this many of the same letters have one stem.
const STEM: usize = 5;
/// A whole word that starts another needs only this many.
const SHORTEST_STEM: usize = 3;
/// What [`ALIKE`] is for two words that nothing else vouches for.
const ALIKE_ANYWHERE: f32 = 0.7;

/// Only this many letters are compared, one for each bit of a `u128`.
const LONGEST: usize = 128;

/// The letters of `text`, folded, with accents as letters of their own and no white space.
pub(super) fn letters(text: &str) -> Vec<char> {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return text.chars().take(LONGEST).map(|c| c.to_ascii_lowercase()).collect();
    }
    let mut folded = String::new();
    fold(text, &mut folded);
    nfd(&folded).filter(|c| !c.is_whitespace()).take(LONGEST).collect()
}

/// The share of their letters that `a` and `b` have in common and in order, from 0 to 1.
pub(super) fn likeness(a: &[char], b: &[char]) -> f32 {
    // Hyyrö's bit-parallel longest common subsequence: a zero bit is a matched letter of `a`.
    let unmatched = b.iter().fold(u128::MAX, |row, letter| {
        let same = a.iter().rev().fold(0, |bits, other| bits << 1 | u128::from(other == letter));
        row.wrapping_add(row & same) | (row & !same)
    });
    2.0 * unmatched.count_zeros() as f32 / (a.len() + b.len()).max(1) as f32
}

/// How alike an `old` token and a `new` one are, if they are forms of one word: one is respelled, or
/// starts the other, as `app` does `application`.
pub(super) fn word_likeness(texts: &Texts, old: usize, new: usize) -> Option<f32> {
    let [a, b] = [texts.old.ids[old], texts.new.ids[new]].map(|id| texts.word(id));
    let shared = (a.letters & b.letters).count_ones();
    if (a.kind, b.kind) != (Kind::Word, Kind::Word)
        || shared < 2
        || 4 * shared < 3 * u32::from(a.distinct.min(b.distinct))
    {
        return None;
    }
    let [a, b] = [texts.old.token(old), texts.new.token(new)].map(letters);
    let stem = a.iter().zip(&b).take_while(|(a, b)| a == b).count();
    let share = likeness(&a, &b);
    let has_stem = stem >= STEM || stem >= SHORTEST_STEM && stem == a.len().min(b.len());
    (has_stem || share >= ALIKE_ANYWHERE).then_some(share.max(ALIKE))
}

/// Where `part` of `old` is in `new`, which is spelled alike. Both are a few words at most.
///
/// Changed letters at an end of the part go with it. Letters inserted there do so only at an end of
/// the whole text.
pub(super) fn map_part(old: &str, new: &str, part: Range<usize>) -> Range<usize> {
    if part == (0..old.len()) {
        return 0..new.len();
    }
    let (a, b) = (graphemes(old), graphemes(new));
    let first = a.partition_point(|(bytes, _)| bytes.end <= part.start);
    let last = a.partition_point(|(bytes, _)| bytes.start < part.end);
    let pairs = common_subsequence(&a, &b);
    // The unmatched letters of each text around the place before the old letter `at`.
    let around = |at: usize| {
        let next = pairs.partition_point(|&(i, _)| i < at);
        let (i, j) = pairs[..next].last().map_or((0, 0), |&(i, j)| (i + 1, j + 1));
        let (i_end, j_end) = pairs.get(next).copied().unwrap_or((a.len(), b.len()));
        (i..i_end, j..j_end)
    };
    let start = match around(first) {
        _ if first == 0 => 0,
        (from, to) if first == from.end => to.end,
        (from, to) => to.end.min(to.start + (first - from.start)),
    };
    let end = match around(last) {
        _ if last == a.len() && !part.is_empty() => b.len(),
        (from, to) if last == from.end && !from.is_empty() => to.end,
        // The end of one word of a camel-case name stays the end of a word.
        (from, to)
            if last == from.end && is_capital(old, &a, last) && !is_capital(new, &b, to.start) =>
        {
            to.end
        }
        (from, to) => to.end.min(to.start + (last - from.start)),
    };
    let end_byte = end.checked_sub(1).map_or(0, |last| b[last].0.end);
    if start < end && !part.is_empty() { b[start].0.start..end_byte } else { end_byte..end_byte }
}

type Grapheme = (Range<usize>, String);

fn is_capital(text: &str, graphemes: &[Grapheme], at: usize) -> bool {
    graphemes.get(at).is_some_and(|(bytes, _)| text[bytes.clone()].starts_with(char::is_uppercase))
}

fn graphemes(text: &str) -> Vec<Grapheme> {
    let folded = token::graphemes(text).map(|bytes| {
        let mut folded = String::new();
        fold(&text[bytes.clone()], &mut folded);
        (bytes, folded)
    });
    folded.collect()
}

/// Pairs of equal graphemes, in order. Of the longest such lists, it is one with the fewest breaks.
fn common_subsequence(a: &[Grapheme], b: &[Grapheme]) -> Vec<(usize, usize)> {
    let width = b.len() + 1;
    // The best score of `a[i..]` and `b[j..]`, after a miss and after a match.
    let mut best = vec![[0_u32; 2]; (a.len() + 1) * width];
    let matched = |best: &[[u32; 2]], i: usize, j: usize, streak: bool| {
        (a[i].1 == b[j].1).then(|| best[(i + 1) * width + j + 1][1] + 2 + u32::from(streak))
    };
    for (i, j) in (0..a.len()).rev().flat_map(|i| (0..b.len()).rev().map(move |j| (i, j))) {
        let skipped = best[(i + 1) * width + j][0].max(best[i * width + j + 1][0]);
        best[i * width + j] =
            [false, true].map(|streak| skipped.max(matched(&best, i, j, streak).unwrap_or(0)));
    }
    let (mut pairs, mut i, mut j, mut streak) = (Vec::new(), 0, 0, true);
    while i < a.len() && j < b.len() {
        streak = matched(&best, i, j, streak) == Some(best[i * width + j][usize::from(streak)]);
        if streak {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if best[(i + 1) * width + j][0] >= best[i * width + j + 1][0] {
            i += 1;
        } else {
            j += 1;
        }
    }
    pairs
}

/// How alike words must be to count as split or joined. It is above [`ALIKE`], since any
/// neighbour lends a few letters by chance.
const JOINED_ALIKE: f32 = 0.85;

/// Two links keep step if no more than this many tokens lie between them in either text.
const IN_STEP: usize = 3;

/// The most tokens that one respelling joins or splits, as in `e - mail`.
const MOST_JOINED: usize = 4;

/// Drops respelled words that nothing vouches for. In any two paragraphs some words look alike, so
/// one counts only if it keeps step with an equal token, with an end of the gap, or with many others.
pub(super) fn drop_lookalikes(gap: &Pair, anchored: Anchored, links: &mut Vec<Link>) {
    let in_step = |a: &Pair, b: &Pair| {
        let (old, new) = (b.old.start - a.old.end, b.new.start - a.new.end);
        old.max(new) <= IN_STEP
    };
    let start = Pair::run(gap.old.start, gap.new.start, 0);
    let end = Pair::run(gap.old.end, gap.new.end, 0);
    let is_vouched_for = |chain: &&[Link]| {
        chain.len() > 2
            || chain.iter().any(|link| link.equal)
            || anchored != Anchored::Right && in_step(&start, &chain[0].at)
            || anchored != Anchored::Left && in_step(&chain[chain.len() - 1].at, &end)
    };
    if links.iter().any(|link| !link.equal) {
        let chains = links.chunk_by(|a, b| in_step(&a.at, &b.at));
        *links = chains.filter(is_vouched_for).flatten().cloned().collect();
    }
}

/// Widens each respelled word over unlinked neighbours for as long as the two sides grow more
/// alike, which finds words that were split or joined.
pub(super) fn join_neighbours(texts: &Texts, gap: &Pair, links: &mut [Link]) {
    for index in 0..links.len() {
        if links[index].equal {
            continue;
        }
        let mut free = gap.clone();
        if let Some(before) = links[..index].last() {
            (free.old.start, free.new.start) = (before.at.old.end, before.at.new.end);
        }
        if let Some(after) = links.get(index + 1) {
            (free.old.end, free.new.end) = (after.at.old.start, after.at.new.start);
        }
        while let Some(wider) = widened(texts, &links[index].at, &free) {
            links[index].at = wider;
        }
    }
}

/// `at` with a few more `free` tokens at one end of one side, if that makes the sides more alike.
fn widened(texts: &Texts, at: &Pair, free: &Pair) -> Option<Pair> {
    let Pair { old, new } = at;
    let with_old = |old| Pair { old, new: new.clone() };
    let with_new = |new| Pair { old: old.clone(), new };
    let candidates = (1..MOST_JOINED).flat_map(|more| {
        [
            (old.start >= free.old.start + more).then(|| with_old(old.start - more..old.end)),
            (new.start >= free.new.start + more).then(|| with_new(new.start - more..new.end)),
            (old.end + more <= free.old.end).then(|| with_old(old.start..old.end + more)),
            (new.end + more <= free.new.end).then(|| with_new(new.start..new.end + more)),
        ]
    });
    let (alike, wider) = (candidates.flatten())
        .filter(|wider| wider.old.len().max(wider.new.len()) <= MOST_JOINED)
        .map(|wider| (spelled_alike(texts, &wider), wider))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    (alike >= JOINED_ALIKE && alike > spelled_alike(texts, at)).then_some(wider)
}

/// The share of their letters that the two sides have in common. Neither may be empty.
pub(super) fn spelled_alike(texts: &Texts, at: &Pair) -> f32 {
    let (old, new) = (texts.old.slice(at.old.clone()), texts.new.slice(at.new.clone()));
    likeness(&letters(old), &letters(new))
}
