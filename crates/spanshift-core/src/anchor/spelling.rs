//! Comparing a few words letter by letter.

use std::ops::Range;

use unicode_normalization::UnicodeNormalization;

use super::grapheme;
use super::words::fold;

/// Two words that share this much of their letters are one word, respelled.
pub(super) const ALIKE: f32 = 0.6;

/// Only this many letters are compared, one for each bit of a `u128`.
const LONGEST: usize = 128;

/// The letters of `text`, folded, with accents as letters of their own and no white space.
pub(super) fn letters(text: &str) -> Vec<char> {
    let mut folded = String::new();
    fold(text, &mut folded);
    folded.nfd().filter(|c| !c.is_whitespace()).take(LONGEST).collect()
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
    let folded = grapheme::graphemes(text).map(|bytes| {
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
