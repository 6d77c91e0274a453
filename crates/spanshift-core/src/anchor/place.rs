//! Reading one span's place off the links.

use std::ops::Range;

use super::links::{Link, Links, Pair};
use super::quote::{self, FIRM, Quotes};
use super::replaced::replacement;
use super::slide::Slack;
use super::token::Texts;
use super::words::Bits;
use super::{Status, align, item, space, spelling};

/// How much better its surroundings must fit for an edited place to beat the span's own words.
const QUOTE_ADVANTAGE: Bits = 8.0;

pub(super) struct Placer<'a> {
    pub(super) texts: Texts<'a>,
    pub(super) links: Links,
    /// The indices of the links that kept their order.
    in_order: Vec<usize>,
    slack: Vec<Slack>,
    index: quote::Index,
}

/// Where a span's tokens went.
pub(super) struct Found {
    /// The tokens at its start. The old side is empty unless the two can be compared by letter.
    pub(super) first: Pair,
    /// The same for its end.
    pub(super) last: Pair,
    pub(super) status: Status,
}

impl Found {
    fn verbatim(old: &Range<usize>, new: usize, status: Status) -> Self {
        let run = Pair::run(old.start, new, old.len());
        Self { first: run.part(0..1), last: run.part(old.len() - 1..old.len()), status }
    }

    fn whole(new: Range<usize>) -> Self {
        let edge = Pair { old: 0..0, new };
        Self { first: edge.clone(), last: edge, status: Status::Kept }
    }

    pub(super) fn tokens(&self) -> Range<usize> {
        self.first.new.start..self.last.new.end
    }

    /// Takes in those of the new `tokens` that lie beyond either end.
    pub(super) fn widen(&mut self, tokens: Range<usize>) {
        if tokens.start < self.first.new.start {
            self.first = Pair { old: 0..0, new: tokens.start..self.first.new.start };
        }
        if tokens.end > self.last.new.end {
            self.last = Pair { old: 0..0, new: self.last.new.end..tokens.end };
        }
    }
}

impl<'a> Placer<'a> {
    pub(super) fn new(old: &'a str, new: &'a str) -> Self {
        let texts = Texts::new(old, new);
        let (links, slack) = align::align(&texts);
        let in_order = (0..links.all.len()).filter(|&index| !links.all[index].moved).collect();
        Self { texts, links, in_order, slack, index: quote::Index::default() }
    }

    pub(super) fn place(&self, bytes: Range<usize>) -> (Range<usize>, Status) {
        let tokens = self.texts.old.overlapping(&bytes);
        let placed = if tokens.is_empty() {
            self.place_blank(&bytes, tokens.start)
        } else {
            self.find(&tokens).map(|mut found| {
                if let Some(item) = item::grown(&self.texts, &self.links, &tokens, &found.tokens())
                {
                    found.widen(item);
                }
                (self.bytes_of(&found, &bytes, &tokens), found.status)
            })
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
        let Some(quote) = self.quotes().find(tokens) else {
            return in_place.or_else(|| self.quotes().find_respelled(tokens).map(Found::whole));
        };
        let mut status =
            if self.is_in_order(tokens, &quote.new) { Status::Kept } else { Status::Moved };
        if let Some(found) = in_place.filter(|_| !over.is_empty()) {
            let new = found.tokens();
            if new == quote.new {
                status = found.status;
            } else if self.quotes().fit(&Pair { old: tokens.clone(), new })
                > quote.fit + QUOTE_ADVANTAGE
            {
                return Some(found);
            }
        }
        let status = if quote.ambiguous { Status::Ambiguous } else { status };
        Some(Found::verbatim(tokens, quote.new.start, status))
    }

    /// Of the links that kept their order, the last before `index` and the first from there on.
    fn in_order_around(&self, index: usize) -> [Option<&Link>; 2] {
        let next = self.in_order.partition_point(|&other| other < index);
        [next.wrapping_sub(1), next].map(|at| self.in_order.get(at).map(|&at| &self.links.all[at]))
    }

    /// Whether `new` lies between the nearest links around `tokens` that kept their order.
    fn is_in_order(&self, tokens: &Range<usize>, new: &Range<usize>) -> bool {
        let over = self.links.over_old(tokens);
        let ([left, _], [_, right]) =
            (self.in_order_around(over.start), self.in_order_around(over.end));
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
        self.find_partial(tokens, over)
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
            .then(|| Found::verbatim(tokens, start, link.status()))
    }

    /// The part of a link that holds any of `tokens`. A respelling cannot be divided.
    pub(super) fn piece(&self, tokens: &Range<usize>, index: usize) -> Pair {
        let Link { at, equal, .. } = &self.links.all[index];
        let held = tokens.start.max(at.old.start) - at.old.start
            ..tokens.end.min(at.old.end) - at.old.start;
        if *equal { at.part(held) } else { at.clone() }
    }

    /// The new bytes of a span, whose ends may lie inside its outer tokens or in white space.
    fn bytes_of(&self, found: &Found, bytes: &Range<usize>, tokens: &Range<usize>) -> Range<usize> {
        let Texts { old, new, .. } = &self.texts;
        let within = |edge: &Pair| {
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
        let [left, _] = self.in_order_around(index);
        let (from, to) = left.map_or((0, 0), |link| (link.at.old.end, link.at.new.end));
        let (from, to) = (&old.text[old.space_before(from)], new.space_before(to));
        to.start + space::after_text(from, &new.text[to], from.len())
    }
}
