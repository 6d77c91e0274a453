//! Reading one span's place off the links.

use std::ops::Range;

use super::links::{Link, Links, Pair};
use super::quote::{self, FIRM, Quotes};
use super::replaced::replacement;
use super::slide::Slack;
use super::token::{Break, Texts};
use super::words::{Bits, Kind};
use super::{Status, align, space, spelling};

/// A span is gone if less than this share of it survives, in no firm link, and nothing replaces it.
const SURVIVING: f32 = 0.4;

pub(super) struct Placer<'a> {
    texts: Texts<'a>,
    links: Links,
    slack: Vec<Slack>,
    index: quote::Index,
}

/// Where a span's tokens went.
struct Found {
    /// What its first token became, as part of a pair that can be compared letter by letter.
    first: Edge,
    last: Edge,
    status: Status,
}

/// The new tokens at one end of a span. `old` is empty unless the span may end inside them.
type Edge = Pair;

impl Found {
    fn verbatim(old: &Range<usize>, new: usize, status: Status) -> Self {
        let run = Pair::run(old.start, new, old.len());
        Self { first: run.part(0..1), last: run.part(old.len() - 1..old.len()), status }
    }

    fn whole(new: Range<usize>) -> Self {
        let edge = Edge { old: 0..0, new };
        Self { first: edge.clone(), last: edge, status: Status::Kept }
    }

    fn tokens(&self) -> Range<usize> {
        self.first.new.start..self.last.new.end
    }
}

fn order_of(link: &Link) -> Status {
    if link.moved { Status::Moved } else { Status::Kept }
}

impl<'a> Placer<'a> {
    pub(super) fn new(old: &'a str, new: &'a str) -> Self {
        let texts = Texts::new(old, new);
        let (links, slack) = align::align(&texts);
        Self { texts, links, slack, index: quote::Index::default() }
    }

    pub(super) fn place(&self, bytes: Range<usize>) -> (Range<usize>, Status) {
        let tokens = self.texts.old.overlapping(&bytes);
        let placed = if tokens.is_empty() {
            self.place_blank(&bytes, tokens.start)
        } else {
            self.find(&tokens).map(|found| (self.bytes_of(&found, &bytes, &tokens), found.status))
        };
        match placed {
            Some((new, status)) if new.is_empty() == bytes.is_empty() => {
                let same = self.texts.old.text[bytes] == self.texts.new.text[new.clone()];
                (new, if same { status } else { status.max(Status::Edited) })
            }
            Some((new, _)) => (new.start..new.start, Status::Deleted),
            None => {
                let at = self.where_it_was(tokens.start);
                (at..at, Status::Deleted)
            }
        }
    }

    fn quotes(&self) -> Quotes<'_> {
        Quotes { texts: &self.texts, links: &self.links, index: &self.index }
    }

    fn find(&self, tokens: &Range<usize>) -> Option<Found> {
        let over = self.links.over_old(tokens);
        let in_place = self.find_in_place(tokens, over.clone());
        if let [link] = &self.links.all[over.clone()]
            && link.at.old.start <= tokens.start
            && tokens.end <= link.at.old.end
            && link.is_worth(FIRM, &self.texts)
        {
            return in_place;
        }
        let Some(quote) = self.quotes().find(tokens) else { return in_place };
        let mut status =
            if self.is_in_order(tokens, &quote.new) { Status::Kept } else { Status::Moved };
        if let Some(found) = in_place.filter(|_| !over.is_empty()) {
            let new = found.tokens();
            if new == quote.new {
                status = found.status;
            } else if self.quotes().fit(&Pair { old: tokens.clone(), new }) > quote.fit + 8.0 {
                return Some(found);
            }
        }
        let status = if quote.ambiguous { Status::Ambiguous } else { status };
        Some(Found::verbatim(tokens, quote.new.start, status))
    }

    /// Whether `new` lies between the nearest links around `tokens` that kept their order.
    fn is_in_order(&self, tokens: &Range<usize>, new: &Range<usize>) -> bool {
        let over = self.links.over_old(tokens);
        let left = self.links.all[..over.start].iter().rfind(|link| !link.moved);
        let right = self.links.all[over.end..].iter().find(|link| !link.moved);
        left.is_none_or(|link| link.at.new.end <= new.start)
            && right.is_none_or(|link| new.end <= link.at.new.start)
    }

    fn find_in_place(&self, tokens: &Range<usize>, over: Range<usize>) -> Option<Found> {
        if over.is_empty() {
            return replacement(&self.texts, &self.links.gap_before(over.start), tokens)
                .map(Found::whole);
        }
        let slack = self.slack_at(tokens);
        if slack
            .is_some_and(|slack| tokens.end > slack.old.start && tokens.len() <= slack.old.len())
        {
            return None;
        }
        if let Some(mut found) = over.clone().find_map(|index| self.verbatim(tokens, index)) {
            if slack.is_some_and(|slack| tokens.end <= slack.old.start) {
                found.status = Status::Ambiguous;
            }
            return Some(found);
        }
        self.find_edited(tokens, self.main_group(tokens, over))
    }

    /// The insertion or deletion that could slide back as far as the start of `tokens`.
    fn slack_at(&self, tokens: &Range<usize>) -> Option<&Slack> {
        let slack =
            self.slack.get(self.slack.partition_point(|slack| slack.old.start <= tokens.start))?;
        (slack.old.start - slack.tokens <= tokens.start).then_some(slack)
    }

    /// The whole span along one link that holds much of it, whatever else the rest is linked to.
    fn verbatim(&self, tokens: &Range<usize>, index: usize) -> Option<Found> {
        let link = &self.links.all[index];
        let start = (link.at.new.start + tokens.start).checked_sub(link.at.old.start)?;
        let held = self.piece(tokens, index).old.len();
        let same = || {
            self.texts.new.ids.get(start..start + tokens.len())
                == Some(&self.texts.old.ids[tokens.clone()])
        };
        (link.equal && (held == tokens.len() || 2 * held >= tokens.len() && same()))
            .then(|| Found::verbatim(tokens, start, order_of(link)))
    }

    /// The part of a link that holds any of `tokens`. A respelling cannot be divided.
    fn piece(&self, tokens: &Range<usize>, index: usize) -> Pair {
        let Link { at, equal, .. } = &self.links.all[index];
        let held = tokens.start.max(at.old.start) - at.old.start
            ..tokens.end.min(at.old.end) - at.old.start;
        if *equal { at.part(held) } else { at.clone() }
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

    /// A span that is partly linked: from its first link to its last, and over what replaced its
    /// unlinked ends.
    fn find_edited(&self, tokens: &Range<usize>, group: Vec<usize>) -> Option<Found> {
        let (&first, &last) = (group.first()?, group.last()?);
        let edge = |index: usize, part: fn(usize) -> Range<usize>| {
            let piece = self.piece(tokens, index);
            if self.links.all[index].equal { piece.part(part(piece.old.len())) } else { piece }
        };
        let status = group.iter().map(|&index| order_of(&self.links.all[index])).max()?;
        let mut found =
            Found { first: edge(first, |_| 0..1), last: edge(last, |len| len - 1..len), status };

        let linked = found.tokens();
        let (before, after) = (self.links.gap_before(first), self.links.gap_before(last + 1));
        if before.old.start <= tokens.start && tokens.start < before.old.end {
            let new = replacement(&self.texts, &before, &(tokens.start..before.old.end));
            let start = new
                .filter(|new| before.before_right.contains(&new.start))
                .map_or(linked.start, |new| new.start);
            let start = self.word_start(tokens.start, start, before.before_right.start);
            if start < linked.start {
                found.first = Found::whole(start..linked.start).first;
            }
        }
        if after.old.start < tokens.end && tokens.end <= after.old.end {
            let new = replacement(&self.texts, &after, &(after.old.start..tokens.end));
            let end = new
                .filter(|new| after.after_left.contains(&new.start))
                .map_or(linked.end, |new| new.end);
            let end = self.word_end(tokens.end, end, after.after_left.end);
            if end > linked.end {
                found.last = Found::whole(linked.end..end).last;
            }
        }

        let share = self.held(tokens, &group) / self.word_bits(tokens.clone());
        let is_firm = |&index: &usize| {
            self.links.all[index].is_worth(FIRM, &self.texts) && self.held(tokens, &[index]) >= 1.0
        };
        let replaced = found.tokens().len() > linked.len();
        (share >= SURVIVING || replaced || group.iter().any(is_firm)).then_some(found)
    }

    /// Moves a new start back to white space, no further than `limit`, if the old start was at some.
    fn word_start(&self, old: usize, new: usize, limit: usize) -> usize {
        let spaced = |&at: &usize| self.texts.new.breaks[at] > Break::Joined;
        let start = (limit..=new).rev().take(8).find(spaced);
        start
            .filter(|&at| self.texts.old.breaks[old] > Break::Joined && self.is_word(at))
            .unwrap_or(new)
    }

    /// As [`Self::word_start`], for an end.
    fn word_end(&self, old: usize, new: usize, limit: usize) -> usize {
        let spaced = |&at: &usize| self.texts.new.breaks[at] > Break::Joined;
        let end = (new..=limit).take(8).find(spaced);
        end.filter(|&at| self.texts.old.breaks[old] > Break::Joined && self.is_word(at - 1))
            .unwrap_or(new)
    }

    fn is_word(&self, new: usize) -> bool {
        self.texts.word(self.texts.new.ids[new]).kind == Kind::Word
    }

    /// The new bytes of a span, whose ends may lie inside its outer tokens or in white space.
    fn bytes_of(&self, found: &Found, bytes: &Range<usize>, tokens: &Range<usize>) -> Range<usize> {
        let Texts { old, new, .. } = &self.texts;
        let within = |edge: &Edge| {
            let to = new.bytes(edge.new.clone());
            if edge.old.is_empty() {
                return to;
            }
            let from = old.bytes(edge.old.clone());
            let part =
                bytes.start.max(from.start) - from.start..bytes.end.min(from.end) - from.start;
            let (was, is) = (&old.text[from], &new.text[to.clone()]);
            let part = if was == is { part } else { spelling::map_part(was, is, part) };
            to.start + part.start..to.start + part.end
        };
        let (mut start, mut end) = (within(&found.first).start, within(&found.last).end);
        let (from, to) = (old.space_before(tokens.start), new.space_before(found.first.new.start));
        if bytes.start < from.end && start == to.end {
            let at = bytes.start.saturating_sub(from.start);
            let keeps_mark = bytes.start < from.start && found.first.new.start == 0;
            start = if keeps_mark {
                0
            } else {
                to.start + space::before_text(&old.text[from], &new.text[to], at)
            };
        }
        let (from, to) = (old.space_before(tokens.end), new.space_before(found.last.new.end));
        if bytes.end > from.start && end == to.start {
            end +=
                space::after_text(&old.text[from.clone()], &new.text[to], bytes.end - from.start);
        }
        start..end.max(start)
    }

    /// A span of white space or of nothing, before the old token `next`. It follows a neighbour.
    fn place_blank(&self, bytes: &Range<usize>, next: usize) -> Option<(Range<usize>, Status)> {
        let Texts { old, new, .. } = &self.texts;
        let from = old.space_before(next);
        let [start, end] = [bytes.start, bytes.end].map(|at| at.saturating_sub(from.start));
        let follow = |to: usize, status, map: fn(&str, &str, usize) -> usize| {
            let to = new.space_before(to);
            let [start, end] =
                [start, end].map(|at| map(&old.text[from.clone()], &new.text[to.clone()], at));
            (to.start + start..to.start + end.max(start), status)
        };
        let left = || match next.checked_sub(1) {
            Some(token) => (self.find(&(token..next)))
                .map(|found| follow(found.last.new.end, found.status, space::after_text)),
            None => Some(follow(0, Status::Kept, space::after_text)),
        };
        let right = || match next < old.len() {
            true => (self.find(&(next..next + 1)))
                .map(|found| follow(found.first.new.start, found.status, space::before_text)),
            false => Some(follow(new.len(), Status::Kept, space::before_text)),
        };
        // What touches the next token, as a caret before a word or an indent does, goes with it.
        let leans_right = bytes.end == from.end && next < old.len() && (start > 0 || next == 0);
        if leans_right { right().or_else(left) } else { left().or_else(right) }
    }

    /// The new offset at which the deleted old `token` was.
    fn where_it_was(&self, token: usize) -> usize {
        let Texts { old, new, .. } = &self.texts;
        let index = self.links.over_old(&(token..token + 1)).start;
        if let Some(link) = self.links.all.get(index).filter(|link| link.at.old.contains(&token)) {
            let offset = if link.equal { token - link.at.old.start } else { 0 };
            return new.space_before(link.at.new.start + offset).end;
        }
        let left = self.links.all[..index].iter().rfind(|link| !link.moved);
        let (from, to) = left.map_or((0, 0), |link| (link.at.old.end, link.at.new.end));
        let (from, to) = (&old.text[old.space_before(from)], new.space_before(to));
        to.start + space::after_text(from, &new.text[to], from.len())
    }
}
