//! A change of a file, cut down to the hashes of its lines and words.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

use super::widen_over_moves;
use crate::Change;
use crate::diff::Lines;
use crate::words::Syntax;
use crate::words::token::{Token, split};

/// Stands for a word: 20 bits for its letters, 7 for their case, 1 for a number and 4 for its
/// weight. Words that collide only cost a verdict.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Word(pub(super) u32);

impl Word {
    const NUMBER: u32 = 1 << 4;

    pub(super) fn new(text: &[u8]) -> Self {
        let (mut letters, mut case) = (0_u32, 0_u32);
        for &byte in text {
            letters = (letters.rotate_left(5) ^ u32::from(byte | 0x20)).wrapping_mul(0x9e37_79b1);
            case = case.wrapping_mul(3).wrapping_add(u32::from(byte & 0x20 == 0));
        }
        let number = if text[0].is_ascii_digit() { Self::NUMBER } else { 0 };
        let weight = text.len().min(Token::MAX_WEIGHT) as u32;
        Self(letters & !0xfff | (case % 127) << 5 | number | weight)
    }

    /// As the word tracker weighs it.
    pub(super) fn weight(self) -> u32 {
        self.0 & 0xf
    }

    pub(super) fn is_number(self) -> bool {
        self.0 & Self::NUMBER != 0
    }

    /// What no formatter changes of it. One may respell a number, or the prefix of a string.
    pub(super) fn firm(self) -> Option<u32> {
        (!self.is_number() && self.weight() > 2).then_some(self.0 >> 12)
    }
}

/// Hands `each` the place of every word of `text`.
pub(super) fn each_word(text: &[u8], mut each: impl FnMut(Range<usize>)) {
    split(Syntax::Code, text, |place, is_word| {
        if is_word {
            each(place);
        }
    });
}

/// The hash of a line without the white space around it. That of a blank line is [`BLANK`].
pub(super) fn line_hash(line: &[u8]) -> u32 {
    match line.trim_ascii() {
        [] => BLANK,
        text => (FixedState::default().hash_one(text) >> 32) as u32 | 1,
    }
}

pub(super) const BLANK: u32 = 0;

#[derive(Clone, Copy)]
pub(super) struct Line {
    pub(super) number: u32,
    pub(super) hash: u32,
    /// Where its words end among those of its side.
    end: u32,
}

/// The lines that a change removed, or those that it added.
#[derive(Default)]
pub(super) struct Side {
    pub(super) lines: Vec<Line>,
    words: Vec<Word>,
    /// The hash and the weight of each line with words that the other side lacks, sorted.
    pub(super) own: Vec<(u32, u32)>,
    pub(super) own_weight: u32,
}

impl Side {
    fn new(text: &Lines, ranges: impl Iterator<Item = Range<u32>>) -> Self {
        let mut side = Self::default();
        for number in ranges.flatten() {
            let (line, start) = (text.line(number), side.words.len());
            each_word(line, |place| side.words.push(Word::new(&line[place])));
            let hash = line_hash(line);
            side.lines.push(Line { number, hash, end: side.words.len() as u32 });
            if start < side.words.len() {
                side.own.push((hash, weigh(&side.words[start..])));
            }
        }
        side.own.sort_unstable();
        side.lines.shrink_to_fit();
        side.words.shrink_to_fit();
        side
    }

    /// The places in [`Self::lines`] of the file's lines `numbers`.
    pub(super) fn places(&self, numbers: &Range<u32>) -> Range<usize> {
        let place = |number| self.lines.partition_point(|line| line.number < number);
        place(numbers.start)..place(numbers.end)
    }

    /// The place of the file's line `number`, if it changed.
    pub(super) fn place(&self, number: u32) -> Option<usize> {
        self.lines.binary_search_by_key(&number, |line| line.number).ok()
    }

    /// The words of the lines at `places`.
    pub(super) fn words(&self, places: Range<usize>) -> &[Word] {
        let start = |place: usize| place.checked_sub(1).map_or(0, |last| self.lines[last].end);
        &self.words[start(places.start) as usize..start(places.end) as usize]
    }

    pub(super) fn words_of(&self, place: usize) -> &[Word] {
        self.words(place..place + 1)
    }

    pub(super) fn all_words(&self) -> &[Word] {
        &self.words
    }
}

pub(super) fn weigh(words: &[Word]) -> u32 {
    words.iter().map(|word| word.weight()).sum()
}

#[derive(Default)]
pub(super) struct Digest {
    /// If not, the rest is empty.
    pub(super) is_text: bool,
    pub(super) changes: Vec<Change>,
    /// The blocks over which `changes` were widened.
    pub(super) reordered: Vec<Change>,
    pub(super) removed: Side,
    pub(super) added: Side,
}

impl Digest {
    pub(super) fn new(old: &Lines, new: &Lines, mut changes: Vec<Change>) -> Self {
        let reordered = widen_over_moves(old, new, &mut changes);
        let mut removed = Side::new(old, changes.iter().map(|change| change.old.clone()));
        let mut added = Side::new(new, changes.iter().map(|change| change.new.clone()));
        let own = [without(&removed.own, &added.own), without(&added.own, &removed.own)];
        for (side, own) in [&mut removed, &mut added].into_iter().zip(own) {
            side.own_weight = own.iter().fold(0, |sum, line| line.1.saturating_add(sum));
            side.own = own;
        }
        Self { is_text: true, changes, reordered, removed, added }
    }

    pub(super) fn memory(&self) -> usize {
        let side = |Side { lines, words, own, .. }: &Side| {
            size_of_val(&lines[..]) + size_of_val(&words[..]) + size_of_val(&own[..])
        };
        size_of::<Self>() + size_of_val(&self.changes[..]) + side(&self.removed) + side(&self.added)
    }
}

/// The sorted `lines`, less one for each of the sorted `others`.
fn without(lines: &[(u32, u32)], others: &[(u32, u32)]) -> Vec<(u32, u32)> {
    let mut others = others.iter().peekable();
    let is_left = |line: &(u32, u32)| {
        while others.next_if(|&other| other < line).is_some() {}
        others.next_if_eq(&line).is_none()
    };
    lines.iter().copied().filter(is_left).collect()
}
