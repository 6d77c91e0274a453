//! Spans too long to be scored. One runs from the first to the last of its links that stayed
//! together.

use std::ops::Range;

use super::links::{End, FIRM, Link, Pair};
use super::place::{Edge, NewTokens, Placer};
use super::replaced::Cut;
use super::token::{Break, Texts};
use super::words::{Bits, Kind};

/// No more than this many tokens of a span are read, so that a long one costs no more than any other.
const LONG_SPAN: usize = 256;

/// Of a span with more links than three times this, only so many at each end and from the rest are
/// read. They are enough to tell where most of it went, and where its ends are.
const SAMPLE: usize = 16;

/// A span is gone if less than this share of it survives, and that in no firm link.
const SURVIVING: f32 = 0.45;

/// Less than any word is worth, and more than a span's punctuation is.
const NEGLIGIBLE: Bits = 1.0;

/// Two parts of a span stay one if the text between them is at most so many tokens longer than it.
const MOST_INSERTED: usize = 8;

impl Placer<'_> {
    /// From the span's first link to its last, and over what replaced its unlinked ends.
    pub(super) fn find_long(&self, ends: [Cut; 2], over: Range<usize>) -> Option<NewTokens> {
        let tokens = &(ends[0].token..ends[1].token);
        let group = self.main_group(tokens, over);
        let (first, last) = (*group.first()?, *group.last()?);
        let is_firm = |&index: &usize| {
            self.links.all[index].is_worth(FIRM, &self.texts)
                && self.held(tokens, &[index]) >= NEGLIGIBLE
        };
        let survives = group.len() >= SAMPLE
            || self.held(tokens, &group) >= SURVIVING * self.word_bits(tokens.clone())
            || group.iter().any(is_firm);
        let status = group.iter().map(|&index| self.links.all[index].status()).max()?;
        let [start, end] = [(first, End::Start), (last, End::End)]
            .map(|(index, end)| self.long_edge(ends, index, end));
        survives.then_some(NewTokens { start, end, status })
    }

    /// One `end` of a span, whose outermost link on that side is the one at `index`.
    fn long_edge(&self, ends: [Cut; 2], index: usize, end: End) -> Edge {
        let piece = self.piece(&(ends[0].token..ends[1].token), index);
        let (cut, replacements) = (ends[end as usize], self.replacements());
        let replaced = replacements.follow(cut, end).filter(|(to, _)| {
            replacements.is_plausible(&match end {
                End::Start => {
                    Pair { old: cut.token..piece.old.start, new: to.token..piece.new.start }
                }
                End::End => Pair { old: piece.old.end..cut.token, new: piece.new.end..to.token },
            })
        });
        let outermost = if end == End::Start { 0 } else { piece.old.len() - 1 };
        match replaced {
            Some((to, _)) => Edge::At(to),
            None if self.links.all[index].equal => {
                Edge::Linked(piece.part(outermost..outermost + 1))
            }
            None => Edge::Linked(piece),
        }
    }

    /// The links `over` a span, or a sample of them with the outermost that kept their order.
    fn sample(&self, over: Range<usize>) -> Vec<usize> {
        if over.len() <= 3 * SAMPLE {
            return over.collect();
        }
        let rank = |index: usize| self.in_order.partition_point(|&other| other < index);
        let in_order = &self.in_order[rank(over.start)..rank(over.end)];
        let mut sample: Vec<_> = over.clone().step_by(over.len() / SAMPLE).collect();
        sample.extend(over.clone().take(SAMPLE).chain(over.rev().take(SAMPLE)));
        sample.extend(in_order.first().into_iter().chain(in_order.last()));
        sample
    }

    /// Of the links over a span, in their new order, the weightiest group that stayed together.
    fn main_group(&self, tokens: &Range<usize>, over: Range<usize>) -> Vec<usize> {
        let mut indices = self.sample(over);
        indices.sort_by_key(|&index| self.links.all[index].at.new.start);
        indices.dedup();
        let groups = indices.chunk_by(|&a, &b| self.stayed_together(tokens, a, b));
        let groups = groups.map(|group| (self.held(tokens, group), group));
        groups.max_by(|a, b| a.0.total_cmp(&b.0)).map_or_else(Vec::new, |(_, group)| group.to_vec())
    }

    /// Whether the links `left` and `right` over a span, in their new order, still make one span.
    fn stayed_together(&self, tokens: &Range<usize>, left: usize, right: usize) -> bool {
        let (a, b) = (self.piece(tokens, left), self.piece(tokens, right));
        let between = a.new.end..b.new.start;
        let is_near = between.len() <= tokens.len() + MOST_INSERTED;
        let holds_fast = |link: &Link| !link.moved && link.is_worth(FIRM, &self.texts);
        is_near && !(tokens.len() <= LONG_SPAN && self.gained_a_line_end(&a, &b))
            || holds_fast(&self.links.all[left]) && holds_fast(&self.links.all[right])
    }

    /// Whether new text with a line end divides two pieces that were on one line.
    fn gained_a_line_end(&self, a: &Pair, b: &Pair) -> bool {
        let Texts { old, new, .. } = &self.texts;
        let was_between = a.old.end.min(b.old.end)..=a.old.start.max(b.old.start);
        a.new.end < b.new.start
            && new.breaks[a.new.end..=b.new.start].iter().any(|&level| level >= Break::Line)
            && !old.breaks[was_between].iter().any(|level| level.ends_line())
    }

    /// What the words of `tokens` that are in these links are worth.
    fn held(&self, tokens: &Range<usize>, links: &[usize]) -> Bits {
        links.iter().map(|&index| self.word_bits(self.piece(tokens, index).old)).sum()
    }

    /// What the words of the `old` tokens are worth. A long stretch is judged by its start.
    fn word_bits(&self, old: Range<usize>) -> Bits {
        let read = &self.texts.old.ids[old.start..old.end.min(old.start + LONG_SPAN)];
        let words = read.iter().map(|&id| self.texts.word(id));
        let bits: Bits =
            words.map(|word| if word.kind == Kind::Mark { 0.01 } else { word.bits }).sum();
        bits * old.len() as Bits / read.len().max(1) as Bits
    }
}
