//! Spans of which only a part is linked.

use std::ops::Range;

use super::links::Link;
use super::place::{Found, Placer};
use super::quote::FIRM;
use super::replaced::replacement;
use super::token::{Break, Tokens};
use super::words::{Bits, Kind};

/// A span is gone if less than this share of it survives, and that in no firm link.
const SURVIVING: f32 = 0.45;

impl Placer<'_> {
    /// From the span's first link to its last, and over what replaced its unlinked ends.
    pub(super) fn find_partial(&self, tokens: &Range<usize>, over: Range<usize>) -> Option<Found> {
        let group = self.main_group(tokens, over);
        let (&first, &last) = (group.first()?, group.last()?);
        let edge = |index: usize, part: fn(usize) -> Range<usize>| {
            let piece = self.piece(tokens, index);
            if self.links.all[index].equal { piece.part(part(piece.old.len())) } else { piece }
        };
        let status = group.iter().map(|&index| self.links.all[index].status()).max()?;
        let mut found =
            Found { first: edge(first, |_| 0..1), last: edge(last, |len| len - 1..len), status };
        let linked = found.tokens();
        found.widen(
            self.replaced_start(tokens, first).unwrap_or(linked.start)
                ..self.replaced_end(tokens, last).unwrap_or(linked.end),
        );

        let is_firm = |&index: &usize| self.links.all[index].is_worth(FIRM, &self.texts);
        let survives = self.held(tokens, &group) >= SURVIVING * self.word_bits(tokens.clone())
            || group.iter().any(|index| is_firm(index) && self.held(tokens, &[*index]) >= 1.0)
            || found.tokens() != linked && self.is_hemmed_in(tokens);
        survives.then(|| self.with_openers(found))
    }

    /// Whether the tokens on both sides of a span are linked, so that its place is known.
    fn is_hemmed_in(&self, tokens: &Range<usize>) -> bool {
        let is_linked = |at: usize| {
            at >= self.texts.old.len() || !self.links.over_old(&(at..at + 1)).is_empty()
        };
        is_linked(tokens.start.wrapping_sub(1)) && is_linked(tokens.end)
    }

    /// The start of what replaced the span's tokens before the link `first`.
    fn replaced_start(&self, tokens: &Range<usize>, first: usize) -> Option<usize> {
        let gap = self.links.gap_before(first);
        let lost = gap.old.contains(&tokens.start).then_some(tokens.start..gap.old.end)?;
        let replaced = replacement(&self.texts, &gap, &lost)
            .filter(|new| gap.before_right.contains(&new.start));
        let start = replaced.map_or(gap.before_right.end, |new| new.start);
        // The rest of a path or a compound goes with it.
        let mut wider = (gap.before_right.start..=start).rev().take(lost.len() + 3);
        let spaced = wider.find(|&at| is_spaced(&self.texts.new, at));
        Some(
            spaced
                .filter(|&at| is_spaced(&self.texts.old, tokens.start) && self.is_word(at))
                .unwrap_or(start),
        )
    }

    /// The end of what replaced the span's tokens after the link `last`.
    fn replaced_end(&self, tokens: &Range<usize>, last: usize) -> Option<usize> {
        let gap = self.links.gap_before(last + 1);
        let lost = gap.old.contains(&(tokens.end - 1)).then_some(gap.old.start..tokens.end)?;
        let replaced =
            replacement(&self.texts, &gap, &lost).filter(|new| gap.after_left.contains(&new.start));
        let end = replaced.map_or(gap.after_left.start, |new| new.end);
        let mut wider = (end..=gap.after_left.end).take(lost.len() + 3);
        let spaced = wider.find(|&at| is_spaced(&self.texts.new, at));
        Some(
            spaced
                .filter(|&at| is_spaced(&self.texts.old, tokens.end) && self.is_word(at - 1))
                .unwrap_or(end),
        )
    }

    fn is_word(&self, new: usize) -> bool {
        self.texts.word(self.texts.new.ids[new]).kind == Kind::Word
    }

    /// Takes in a new bracket or quotation mark at an end, if the span holds its partner.
    fn with_openers(&self, mut found: Found) -> Found {
        const PAIRS: [[&str; 2]; 7] =
            [["(", ")"], ["[", "]"], ["\"", "\""], ["“", "”"], ["`", "`"], ["*", "*"], ["_", "_"]];
        let (new, tokens) = (&self.texts.new, found.tokens());
        let is = |at: usize, mark: &str| at < new.len() && new.slice(at..at + 1) == mark;
        let is_new =
            |at: usize, mark| is(at, mark) && self.links.over_new(at..at + 1).next().is_none();
        for [open, close] in PAIRS {
            let count = |mark| tokens.clone().filter(|&at| is(at, mark)).count();
            let lacks = |mark, partner| {
                if open == close { count(mark) % 2 == 1 } else { count(mark) < count(partner) }
            };
            if is_new(tokens.start.wrapping_sub(1), open) && lacks(open, close) {
                found.widen(tokens.start - 1..tokens.end);
            } else if is_new(tokens.end, close) && lacks(close, open) {
                found.widen(tokens.start..tokens.end + 1);
            }
        }
        found
    }

    /// Of the links over a span, in their new order, the weightiest group that stayed together.
    fn main_group(&self, tokens: &Range<usize>, over: Range<usize>) -> Vec<usize> {
        let mut indices: Vec<_> = over.collect();
        indices.sort_by_key(|&index| self.links.all[index].at.new.start);
        let together = |&a: &usize, &b: &usize| {
            let (left, right) = (&self.links.all[a], &self.links.all[b]);
            let between = self.piece(tokens, a).new.end..self.piece(tokens, b).new.start;
            let holds_fast = |link: &Link| !link.moved && link.is_worth(FIRM, &self.texts);
            between.len() <= tokens.len() + 8 || holds_fast(left) && holds_fast(right)
        };
        let groups = indices.chunk_by(together).map(|group| (self.held(tokens, group), group));
        groups.max_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(Vec::new, |(_, group)| group.to_vec())
    }

    /// What the words of `tokens` that are in these links are worth.
    fn held(&self, tokens: &Range<usize>, links: &[usize]) -> Bits {
        links.iter().map(|&index| self.word_bits(self.piece(tokens, index).old)).sum()
    }

    fn word_bits(&self, old: Range<usize>) -> Bits {
        let words = self.texts.old.ids[old].iter().map(|&id| self.texts.word(id));
        words.map(|word| if word.kind == Kind::Mark { 0.01 } else { word.bits }).sum()
    }
}

fn is_spaced(side: &Tokens, at: usize) -> bool {
    side.breaks[at] > Break::Joined
}
