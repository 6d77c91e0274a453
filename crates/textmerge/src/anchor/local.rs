//! The best alignment of two short stretches of tokens, by dynamic programming.
//!
//! A matched token earns what it is worth, and a respelled one earns less. Each interruption costs,
//! so a common word amid rewritten text stays unlinked. It costs less between lines or sentences,
//! where people make their cuts.

use super::links::{Link, Pair};
use super::spelling::{ALIKE, letters, likeness};
use super::token::{Texts, Tokens};
use super::words::{Bits, Kind};

/// Which ends of the two stretches are known to correspond.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Anchored {
    Both,
    Left,
    Right,
}

/// With one end open, each token passed over costs this share of its worth, so that the alignment
/// stops where the texts stop being alike.
const SKIPPING: f32 = 0.25;

/// The most tokens that one respelling joins or splits, as in `e - mail`.
const MOST_JOINED: usize = 4;

/// One stretch, read away from its anchor.
struct Stretch {
    /// The index of each token in its text.
    tokens: Vec<usize>,
    /// How strong the break is before each token, and after the last, from 0 to 1.
    breaks: Vec<f32>,
    letters: Vec<Option<Vec<char>>>,
}

impl Stretch {
    fn new(side: &Tokens, range: std::ops::Range<usize>, backward: bool) -> Self {
        let strength = |at: usize| f32::from(side.breaks[at] as u8) / 6.0;
        let mut breaks: Vec<_> = (range.start..=range.end).map(strength).collect();
        let mut tokens: Vec<_> = range.collect();
        if backward {
            tokens.reverse();
            breaks.reverse();
        }
        Self { letters: vec![None; tokens.len()], tokens, breaks }
    }

    fn letters(&mut self, side: &Tokens, at: usize) -> &[char] {
        let token = self.tokens[at];
        self.letters[at].get_or_insert_with(|| letters(side.slice(token..token + 1)))
    }
}

// How a cell's two scores were reached.
const MATCH_AFTER_GAP: u8 = 1;
const GAP_AFTER_MATCH: u8 = 2;
const GAP_SKIPS_OLD: u8 = 4;

/// Appends the links that it finds within `gap`.
pub(super) fn align(texts: &Texts, gap: &Pair, anchored: Anchored, out: &mut Vec<Link>) {
    if gap.is_one_sided() {
        return;
    }
    let backward = anchored == Anchored::Right;
    let mut old = Stretch::new(&texts.old, gap.old.clone(), backward);
    let mut new = Stretch::new(&texts.new, gap.new.clone(), backward);
    let (steps, end) = fill(texts, &mut old, &mut new, anchored);
    let width = new.tokens.len() + 1;

    let mut links = Vec::new();
    let (mut i, mut j, mut matching) = end;
    while i > 0 && j > 0 {
        let step = steps[i * width + j];
        if matching {
            (i, j, matching) = (i - 1, j - 1, step & MATCH_AFTER_GAP == 0);
            let (a, b) = (old.tokens[i], new.tokens[j]);
            let equal = texts.old.ids[a] == texts.new.ids[b];
            links.push(Link { equal, ..Link::equal(Pair::run(a, b, 1)) });
        } else if step & GAP_AFTER_MATCH != 0 {
            matching = true;
        } else if step & GAP_SKIPS_OLD != 0 {
            i -= 1;
        } else {
            j -= 1;
        }
    }
    if !backward {
        links.reverse();
    }
    join_neighbours(texts, gap, &mut links);
    out.append(&mut links);
}

/// Each cell's steps, and the cell and state in which the best alignment ends.
fn fill(
    texts: &Texts,
    old: &mut Stretch,
    new: &mut Stretch,
    anchored: Anchored,
) -> (Vec<u8>, (usize, usize, bool)) {
    let (rows, columns) = (old.tokens.len(), new.tokens.len());
    // The more pairs of tokens there are, the more of them are equal by chance.
    let half_cut = 1.5 + 0.25 * ((rows * columns) as f32).log2();
    let skipping = if anchored == Anchored::Both { 0.0 } else { SKIPPING };
    let new_ids: Vec<_> = new.tokens.iter().map(|&token| texts.new.ids[token]).collect();
    let new_words: Vec<_> = new_ids.iter().map(|&id| texts.word(id)).collect();

    // The best scores that end in a match and in a gap, for the row above and for this one.
    let mut above = vec![[Bits::NEG_INFINITY; 2]; columns + 1];
    let mut row = above.clone();
    let mut steps = vec![0; (rows + 1) * (columns + 1)];
    let mut best = (0.0, (0, 0, true));
    for i in 0..=rows {
        let id = texts.old.ids[old.tokens[i.saturating_sub(1)]];
        let word = texts.word(id);
        for j in 0..=columns {
            let cut = |a: f32, b: f32| half_cut * (1.0 - 0.3 * (a + b));
            let (mut matched, mut step) = (if i + j == 0 { 0.0 } else { Bits::NEG_INFINITY }, 0);
            let other = new_words[j.saturating_sub(1)];
            let mut gain = 0.0;
            if i > 0 && j > 0 && id == new_ids[j - 1] {
                gain = word.bits;
            } else if i > 0
                && j > 0
                && 2 * (word.letters & other.letters).count_ones()
                    >= (word.letters | other.letters).count_ones()
                && (word.kind, other.kind) == (Kind::Word, Kind::Word)
            {
                let share =
                    likeness(old.letters(&texts.old, i - 1), new.letters(&texts.new, j - 1));
                if share >= ALIKE {
                    gain = 0.8 * share * share * word.bits.min(other.bits);
                }
            }
            if gain > 0.0 {
                let [continued, gap] = above[j - 1];
                let started = gap - cut(old.breaks[i - 1], new.breaks[j - 1]);
                matched = gain + continued.max(started);
                step = if started > continued { MATCH_AFTER_GAP } else { 0 };
                if matched > best.0 {
                    best = (matched, (i, j, true));
                }
            }
            let ended = matched - cut(old.breaks[i], new.breaks[j]);
            let skip_old = above[j][1] - skipping * word.bits;
            let skip_new =
                if j > 0 { row[j - 1][1] - skipping * other.bits } else { Bits::NEG_INFINITY };
            if ended > skip_old.max(skip_new) {
                step |= GAP_AFTER_MATCH;
            } else if skip_old >= skip_new {
                step |= GAP_SKIPS_OLD;
            }
            row[j] = [matched, ended.max(skip_old).max(skip_new)];
            steps[i * (columns + 1) + j] = step;
        }
        std::mem::swap(&mut above, &mut row);
    }
    let [matched, gap] = above[columns];
    let gap = gap - half_cut * (1.0 - 0.3 * (old.breaks[rows] + new.breaks[columns]));
    (steps, if anchored == Anchored::Both { (rows, columns, matched >= gap) } else { best.1 })
}

/// Widens each respelled word over unlinked neighbours for as long as the two sides grow more
/// alike, which finds words that were split or joined.
fn join_neighbours(texts: &Texts, gap: &Pair, links: &mut [Link]) {
    let share = |at: &Pair| spelled_alike(texts, at);
    for index in 0..links.len() {
        if links[index].equal {
            continue;
        }
        let before = index.checked_sub(1).map(|before| &links[before].at);
        let low = before.map_or([gap.old.start, gap.new.start], |at| [at.old.end, at.new.end]);
        let after = links.get(index + 1).map(|after| &after.at);
        let high = after.map_or([gap.old.end, gap.new.end], |at| [at.old.start, at.new.start]);
        let at = &mut links[index].at;
        loop {
            let Pair { old, new } = at.clone();
            let wider = (1..MOST_JOINED).flat_map(|more| {
                [
                    (old.start >= low[0] + more).then(|| (old.start - more..old.end, new.clone())),
                    (new.start >= low[1] + more).then(|| (old.clone(), new.start - more..new.end)),
                    (old.end + more <= high[0]).then(|| (old.start..old.end + more, new.clone())),
                    (new.end + more <= high[1]).then(|| (old.clone(), new.start..new.end + more)),
                ]
            });
            let wider = (wider.flatten().map(|(old, new)| Pair { old, new }))
                .filter(|wider| wider.old.len().max(wider.new.len()) <= MOST_JOINED)
                .map(|wider| (share(&wider), wider))
                .max_by(|a, b| a.0.total_cmp(&b.0));
            match wider {
                Some((alike, wider)) if alike >= 0.85 && alike > share(at) => *at = wider,
                _ => break,
            }
        }
    }
}

/// The share of their letters that the two sides have in common. Neither may be empty.
pub(super) fn spelled_alike(texts: &Texts, at: &Pair) -> f32 {
    let (old, new) = (texts.old.slice(at.old.clone()), texts.new.slice(at.new.clone()));
    likeness(&letters(old), &letters(new))
}
