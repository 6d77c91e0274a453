//! Decides from the paired tokens which new lines were edited, and where the others came from.

use std::ops::Range;

use super::align::Pair;
use super::region::is_changed;
use super::token::{Kind, Token, keys};
use crate::diff::Hunk;

/// How many tokens away a neighbour or a comment marker is looked for, to keep the cost linear.
const REACH: usize = 256;

/// Appends `(new line, old line)` for each line of `region` that was not edited. The tokens are
/// those of `lines`.
pub(super) fn trace(
    old: &[Token],
    new: &[Token],
    pairs: &[Pair],
    lines: &Hunk,
    region: &[Hunk],
    found: &mut Vec<(u32, u32)>,
) {
    let (mut old, mut new) = (Side::new(old, &lines.old), Side::new(new, &lines.new));
    for &(before, after) in pairs {
        (old.partners[before], new.partners[after]) = (Some(after), Some(before));
    }
    let mut verdict = Verdict { edited: vec![false; lines.new.len()], old, new };
    verdict.find_edits(pairs);
    verdict.find_changed_strings(pairs);
    verdict.find_changed_comments();

    let lenders = verdict.lenders(lines, region);
    let mut origins = Vec::new();
    for tokens in verdict.new.lines() {
        let line = verdict.new.tokens[tokens.start].line;
        if is_changed(region, line) && !verdict.is_edited(line) {
            verdict.origins(tokens, &lenders, &mut origins);
            found.extend(origins.drain(..).map(|origin| (line, origin)));
        }
    }
}

/// One version's tokens, and the token that each is paired with in the other.
struct Side<'a> {
    tokens: &'a [Token],
    partners: Vec<Option<usize>>,
    first_line: u32,
}

impl<'a> Side<'a> {
    fn new(tokens: &'a [Token], lines: &Range<u32>) -> Self {
        Self { tokens, partners: vec![None; tokens.len()], first_line: lines.start }
    }

    /// The tokens of each line. Every line has at least one.
    fn lines(&self) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        self.tokens.chunk_by(|a, b| a.line == b.line).map(move |line| {
            end += line.len();
            end - line.len()..end
        })
    }

    /// Whether an unpaired token is an edit.
    fn matters(&self, at: usize, other: &Self) -> bool {
        !self.tokens[at].optional && !self.is_trailing_comma(at, other)
    }

    /// A comma that ends a line here, where the other version's list ends without one.
    fn is_trailing_comma(&self, at: usize, other: &Self) -> bool {
        let comma = &self.tokens[at];
        if !comma.is(b",") || !comma.ends_line || at == 0 {
            return false;
        }
        self.partners[at - 1].is_some_and(|item| {
            let next = other.tokens.get(item + 1);
            next.is_some_and(|next| next.starts_line && next.kind == Kind::Close)
        })
    }

    /// The tokens after unpaired markers whose partners stand under no such marker: text that was
    /// commented out, or the reverse.
    fn recommented(&self, other: &Self) -> impl Iterator<Item = (usize, usize)> {
        let unpaired = |&at: &usize| self.tokens[at].leader && self.partners[at].is_none();
        (0..self.tokens.len()).filter(unpaired).filter_map(move |at| {
            let marker = &self.tokens[at];
            let rest = (at..self.tokens.len()).take_while(|&t| self.tokens[t].line == marker.line);
            let text = rest.take(REACH).find(|&t| !self.tokens[t].optional)?;
            let partner = self.partners[text]?;
            (!other.stands_under(partner, marker)).then_some((text, partner))
        })
    }

    fn stands_under(&self, at: usize, marker: &Token) -> bool {
        let earlier = self.tokens[..at].iter().rev().take(REACH);
        let mut earlier = earlier.take_while(|token| token.line == self.tokens[at].line);
        // These two are far more often operators than markers in the middle of a line.
        let leads_only = marker.is_any(keys!("*" ">"));
        let same = |token: &Token| token.key == marker.key && (token.leader || !leads_only);
        earlier.any(|t| same(t) && !t.quoted || marker.is(b"*") && t.is_any(keys!("/*" "/**")))
            || at > REACH && self.tokens[at - REACH].line == self.tokens[at].line
    }
}

/// What an old line can do for the new lines that hold its tokens.
#[derive(Clone, Copy)]
struct Lender {
    /// The line diff already gave it to another line, so this one would be a duplicate.
    taken: bool,
    has_words: bool,
    /// Some word of it survives, so its punctuation is not paired by chance.
    survives: bool,
}

struct Verdict<'a> {
    old: Side<'a>,
    new: Side<'a>,
    edited: Vec<bool>,
}

impl Verdict<'_> {
    fn is_edited(&self, line: u32) -> bool {
        self.edited[(line - self.new.first_line) as usize]
    }

    fn blame(&mut self, token: usize) {
        self.edited[(self.new.tokens[token].line - self.new.first_line) as usize] = true;
    }

    fn find_edits(&mut self, pairs: &[Pair]) {
        let (old, new) = (self.old.tokens, self.new.tokens);
        let anchors = pairs.iter().copied().filter(|&(a, b)| !old[a].optional || !new[b].optional);
        let mut previous = None;
        for next in anchors.map(Some).chain([None]) {
            self.judge_gap(previous, next);
            previous = next;
        }
    }

    /// Blames the lines that added tokens are on, and those that removed tokens were taken from.
    fn judge_gap(&mut self, previous: Option<Pair>, next: Option<Pair>) {
        let (old, new) = (self.old.tokens, self.new.tokens);
        let start = previous.map_or((0, 0), |(a, b)| (a + 1, b + 1));
        let end = next.unwrap_or((old.len(), new.len()));

        let mut added: Option<(u32, u32)> = None;
        for (at, token) in (start.1..).zip(&new[start.1..end.1]) {
            if self.new.matters(at, &self.old) {
                self.blame(at);
                added = Some((added.map_or(token.line, |lines| lines.0), token.line));
            }
        }
        let mut removed = (start.0..end.0).filter(|&at| self.old.matters(at, &self.new));
        let Some(first) = removed.next().map(|at| old[at].line) else { return };
        let last = removed.next_back().map_or(first, |at| old[at].line);

        let lines = |pair: Option<Pair>| pair.map(|(a, b)| (old[a].line, new[b].line)).unzip();
        let ((old_before, new_before), (old_after, new_after)) = (lines(previous), lines(next));
        // A replacement accounts for the removal, unless that also cut the end or the start off a
        // line and the replacement is elsewhere.
        let cut = |other_side: Option<u32>, replacement: fn((u32, u32)) -> u32| {
            added.is_none_or(|added| {
                old_before != old_after && (first != last || Some(replacement(added)) != other_side)
            })
        };
        // A word at the edge of an old line could have gone on either side of a new line break.
        if added.is_none() && (old_before == Some(first) || old_after == Some(last)) {
            for (_, token) in previous.into_iter().chain(next) {
                if self.is_refilled_prose(token) {
                    self.blame(token);
                }
            }
        }
        if let Some((_, token)) = previous
            && (new_before == new_after || old_before == Some(first) && cut(new_after, |a| a.0))
        {
            self.blame(token);
        }
        if let Some((_, token)) = next
            && old_after == Some(last)
            && cut(new_before, |added| added.1)
        {
            self.blame(token);
        }
    }

    /// Whether the token's line is running text that is not one whole old line.
    fn is_refilled_prose(&self, token: usize) -> bool {
        let (old, new) = (self.old.tokens, self.new.tokens);
        let start = (0..=token).rev().take(REACH).find(|&at| new[at].starts_line);
        let end = (token..new.len()).take(REACH).find(|&at| new[at].ends_line);
        let Some((start, end)) = start.zip(end) else { return false };
        let partner = |at: usize| self.new.partners[at].map(|at| &old[at]);
        let is_whole = partner(start).zip(partner(end)).is_some_and(|(first, last)| {
            first.starts_line && last.ends_line && first.line == last.line
        });
        let is_running = |run: &[Token]| run.iter().all(|t| t.kind == Kind::Word && !t.quoted);
        !is_whole && new[start..=end].windows(4).any(is_running)
    }

    /// Inside a string, spacing and the kind of an inner quote are content.
    fn find_changed_strings(&mut self, pairs: &[Pair]) {
        let (old, new) = (self.old.tokens, self.new.tokens);
        for &[previous, (a, b)] in pairs.array_windows() {
            if !old[a].quoted || !new[b].quoted {
                continue;
            }
            let inner = |tokens: &[Token], at: usize| tokens.get(at + 1).is_some_and(|t| t.quoted);
            let requoted = old[a].byte != new[b].byte && inner(old, a) && inner(new, b);
            if requoted || previous == (a - 1, b - 1) && old[a].space != new[b].space {
                self.blame(b);
            }
        }
    }

    fn find_changed_comments(&mut self) {
        let uncommented = self.old.recommented(&self.new).map(|(_, partner)| partner);
        let commented = self.new.recommented(&self.old).map(|(token, _)| token);
        for token in uncommented.chain(commented).collect::<Vec<_>>() {
            self.blame(token);
        }
    }

    fn lenders(&self, lines: &Hunk, region: &[Hunk]) -> Vec<Lender> {
        let lender = |tokens: Range<usize>| {
            let mut words = tokens.filter(|&at| self.old.tokens[at].kind == Kind::Word).peekable();
            let has_words = words.peek().is_some();
            let survives = words.any(|at| self.old.partners[at].is_some());
            Lender { taken: false, has_words, survives }
        };
        let mut lenders: Vec<_> = self.old.lines().map(lender).collect();

        // An unchanged line may lend its text only if its twin has found other old text.
        let mut unfounded = self.edited.clone();
        for (token, partner) in self.new.tokens.iter().zip(&self.new.partners) {
            let line = (token.line - lines.new.start) as usize;
            unfounded[line] |= token.kind == Kind::Blank && partner.is_none();
        }
        let mut kept = (lines.old.start, lines.new.start);
        let end = Hunk { old: lines.old.end..lines.old.end, new: lines.new.end..lines.new.end };
        for hunk in region.iter().chain([&end]) {
            for (old, new) in (kept.0..hunk.old.start).zip(kept.1..) {
                lenders[(old - lines.old.start) as usize].taken =
                    unfounded[(new - lines.new.start) as usize];
            }
            kept = (hunk.old.end, hunk.new.end);
        }
        lenders
    }

    /// The old lines that an unedited line is made of, going by its weightiest tokens: a bracket
    /// or an operator that moved across a line break says nothing of who wrote the line.
    fn origins(&self, tokens: Range<usize>, lenders: &[Lender], origins: &mut Vec<u32>) {
        let lender = |line: u32| lenders[(line - self.old.first_line) as usize];
        let paired = tokens.clone().filter_map(|at| self.new.partners[at]);
        let paired = paired.map(|at| &self.old.tokens[at]);
        let weight = |token: &Token| match token.kind {
            _ if token.optional => 0,
            Kind::Word => 2,
            _ => 1,
        };
        match paired.clone().map(weight).max() {
            Some(most) => origins.extend(paired.filter(|t| weight(t) == most).map(|t| t.line)),
            None => origins.extend(self.wrapped_line(tokens)),
        }
        origins.dedup();
        let refuses = |lender: Lender| lender.taken || lender.has_words && !lender.survives;
        if origins.iter().any(|&line| refuses(lender(line))) {
            origins.clear();
        }
    }

    /// For a line of nothing but added brackets, the old line of the text that they wrap.
    fn wrapped_line(&self, tokens: Range<usize>) -> Option<u32> {
        let first = &self.new.tokens[tokens.start];
        if first.leader || first.kind == Kind::Blank {
            return None;
        }
        let required = |&at: &usize| !self.new.tokens[at].optional;
        let neighbour = if first.kind == Kind::Open {
            (tokens.end..self.new.tokens.len()).take(REACH).find(required)
        } else {
            (0..tokens.start).rev().take(REACH).find(required)
        };
        Some(self.old.tokens[self.new.partners[neighbour?]?].line)
    }
}
