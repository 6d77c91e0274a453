//! The words that stood near a span, in whatever order.
//!
//! Links keep the order of the text, so they miss words that changed places within a sentence. When
//! `We met Ann and Bob` becomes `We met Bob and Ann`, neither name has a link, and `Bob` stands just
//! where `Ann` stood. The company of `Ann` tells the two apart: `Bob` was there all along, and the new
//! `Ann` is still among `met` and `Bob`.

use std::ops::Range;

use super::links::{End, Links};
use super::token::{Break, Texts, Tokens};
use super::words::Token;

/// How many tokens on each side of a span are read. It is about half a sentence, and both sides
/// together fit in a [`Members`].
const REACH: usize = 12;

/// A bit for each word of a company.
pub(super) type Members = u32;

pub(super) struct Company {
    words: Vec<Token>,
    /// The words that have no link, and so may have gone anywhere.
    unlinked: Members,
    /// The words that are not of the kind of `the` and `at`, which any sentence has.
    telling: Members,
}

impl Company {
    /// The words of the old sentence around `span` that the span itself does not have.
    pub(super) fn of(texts: &Texts, links: &Links, span: &Range<usize>) -> Self {
        let mut company = Self { words: Vec::new(), unlinked: 0, telling: 0 };
        for at in End::BOTH.into_iter().flat_map(|end| outside(&texts.old, end.of(span), end)) {
            let id = texts.old.ids[at];
            if texts.is_mark(id) || texts.old.ids[span.clone()].contains(&id) {
                continue;
            }
            if company.member(id) == 0 {
                company.words.push(id);
            }
            if links.over_old(&(at..at + 1)).is_empty() {
                company.unlinked |= company.member(id);
            }
            let is_name = texts.old.is_proper(at) && texts.old.breaks[at] < Break::Sentence;
            if is_name || !texts.old.is_short_word(at) {
                company.telling |= company.member(id);
            }
        }
        company
    }

    /// The bit of a word, or 0 if it is not of the company.
    fn member(&self, id: Token) -> Members {
        self.words.iter().position(|&word| word == id).map_or(0, |index| 1 << index)
    }

    /// Whether a word of the new text is explained as a neighbour that changed its place.
    pub(super) fn has_stray(&self, id: Token) -> bool {
        self.member(id) & self.unlinked != 0
    }

    /// The members in the `new` sentence outside an `end` at the boundary `at`.
    pub(super) fn beside(&self, new: &Tokens, at: usize, end: End) -> Members {
        outside(new, at, end).fold(0, |members, at| members | self.member(new.ids[at]))
    }

    /// The shares of the telling words that `members` have and lack. One word says little either
    /// way, so both are counted out of one more than there are.
    pub(super) fn shares(&self, members: Members) -> [f32; 2] {
        let all = self.telling.count_ones() + 1;
        [members, !members].map(|some| (some & self.telling).count_ones() as f32 / all as f32)
    }
}

/// How often `quote` stands in the sentence around `tokens`, outside them.
pub(super) fn copies(side: &Tokens, tokens: &Range<usize>, quote: &[Token]) -> usize {
    let [before, after] = End::BOTH.map(|end| outside(side, end.of(tokens), end).count());
    let sides = [tokens.start - before..tokens.start, tokens.end..tokens.end + after];
    let windows = sides.into_iter().flat_map(|near| side.ids[near].windows(quote.len()));
    windows.filter(|&ids| ids == quote).count()
}

/// The nearest tokens outside an `end` at the boundary `at`, as far as its sentence goes.
fn outside(side: &Tokens, at: usize, end: End) -> impl Iterator<Item = usize> {
    let crossed = move |token: usize| side.breaks[token + usize::from(end == End::Start)];
    (1..=REACH)
        .map(move |steps| end.outward(at, steps))
        .take_while(move |&token| token < side.len() && crossed(token) < Break::Sentence)
}
