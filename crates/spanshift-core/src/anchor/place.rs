//! Reading one span's place off the links.

use std::ops::Range;
use std::sync::OnceLock;

use super::align::SlideRange;
use super::company::{Company, copies};
use super::digest::Digests;
use super::links::{End, FIRM, Link, Links, Pair};
use super::replaced::{Cut, Gaps, Replacements};
use super::runs::LONG;
use super::score::LONGEST_SCORED;
use super::search::{Concordances, Found, Search};
use super::token::{Break, Texts, Tokens, common_prefix, common_suffix};
use super::{Status, align, space, spelling};

/// Where one end of a span went.
#[derive(Clone)]
pub(super) enum Edge {
    /// With its outer tokens, which can be compared letter by letter.
    Linked(Pair),
    /// To the end of other text.
    At(Cut),
}

/// Where a span's tokens went.
pub(super) struct NewTokens {
    pub(super) start: Edge,
    pub(super) end: Edge,
    pub(super) status: Status,
}

impl NewTokens {
    pub(super) fn verbatim(old: &Range<usize>, new: usize, status: Status) -> Self {
        let run = Pair::run(old.start, new, old.len());
        let [start, end] = [0, old.len() - 1].map(|at| Edge::Linked(run.part(at..at + 1)));
        Self { start, end, status }
    }

    /// What took a span's place, which may be a guess.
    fn between(([start, end], is_guess): ([Cut; 2], bool)) -> Self {
        let status = if is_guess { Status::Ambiguous } else { Status::Kept };
        Self { start: Edge::At(start), end: Edge::At(end), status }
    }

    pub(super) fn tokens(&self) -> Range<usize> {
        let [start, end] = [&self.start, &self.end].map(|edge| match edge {
            Edge::Linked(pair) => pair.new.clone(),
            Edge::At(cut) => cut.token..cut.token,
        });
        start.start..end.end
    }
}

pub(super) struct Placer<'a> {
    pub(super) texts: Texts<'a>,
    pub(super) links: Links,
    /// The indices of the links that kept their order.
    pub(super) in_order: Vec<usize>,
    slides: Vec<SlideRange>,
    index: Concordances,
    gaps: Gaps,
    /// The long links that kept their order, gathered when a span first needs them.
    frame: OnceLock<(Links, Gaps)>,
    digests: Digests,
}

impl<'a> Placer<'a> {
    pub(super) fn new(old: &'a str, new: &'a str, blank: &[Vec<Range<usize>>; 2]) -> Self {
        let texts = Texts::new(old, new, blank);
        let (links, slides) = align::align(&texts);
        let in_order = (0..links.all.len()).filter(|&index| !links.all[index].moved).collect();
        let (index, gaps, frame, digests) = Default::default();
        Self { texts, links, in_order, slides, index, gaps, frame, digests }
    }

    pub(super) fn place(&self, bytes: Range<usize>) -> (Range<usize>, Status) {
        let tokens = self.texts.old.overlapping(&bytes);
        let placed = if tokens.is_empty() {
            self.place_blank(&bytes, tokens.start)
        } else {
            let found = self.find(&tokens, &bytes);
            let found = found.map(|found| self.enclosed(&tokens, found));
            found.map(|found| (self.bytes_of(&found, &bytes, &tokens), found.status))
        };
        match placed {
            Some((new, status)) if new.is_empty() == bytes.is_empty() => {
                let same = self
                    .digests
                    .are_equal([self.texts.old.text, self.texts.new.text], [&bytes, &new]);
                (new, if same { status } else { status.max(Status::Edited) })
            }
            Some((new, _)) => (new.start..new.start, Status::Deleted),
            None => {
                let at = self.where_it_was(tokens.start);
                (at..at, Status::Deleted)
            }
        }
    }

    pub(super) fn replacements(&self) -> Replacements<'_> {
        Replacements { texts: &self.texts, links: &self.links, gaps: &self.gaps }
    }

    /// The replacements between long links. Names, dates and the phrases of a form recur, so shorter
    /// links may be chance.
    fn framed_replacements(&self) -> Replacements<'_> {
        let (links, gaps) = self.frame.get_or_init(|| {
            let long =
                self.links.all.iter().filter(|link| !link.moved && link.at.old.len() >= LONG);
            (Links::new(long.cloned().collect(), &self.texts), Gaps::default())
        });
        Replacements { texts: &self.texts, links, gaps }
    }

    /// The tag or the mask that stands where a span stood.
    fn stand_in(&self, span: [Cut; 2]) -> Option<NewTokens> {
        let framed = || self.framed_replacements().stand_in(span);
        self.replacements().stand_in(span).or_else(framed).map(NewTokens::between)
    }

    /// What stands where a span stood, by the text on both sides of it.
    fn substitute(&self, replacements: Replacements, span: [Cut; 2]) -> Option<NewTokens> {
        let found = NewTokens::between(replacements.substitute(span)?);
        // Where an item left the top of a list and another joined its end, the rest only slid up.
        let tokens = span[0].token..span[1].token;
        let company = Company::of(&self.texts, &self.links, &tokens);
        let was_elsewhere = |at: usize| {
            let mut links = self.links.over_new(at..at + 1);
            links.any(|link| link.at.old.end <= tokens.start || tokens.end <= link.at.old.start)
                || company.has_stray(self.texts.new.ids[at])
        };
        // Numbers recur by chance.
        let is_word = |&at: &usize| self.texts.new.token(at).starts_with(char::is_alphabetic);
        let mut words = found.tokens().filter(is_word).peekable();
        (words.peek().is_none() || !words.all(was_elsewhere)).then_some(found)
    }

    /// Where a span went that is only a part of a word, or of words that were joined.
    fn within_word(&self, span: [Cut; 2], over: Range<usize>) -> Option<NewTokens> {
        if let Some(cuts) = self.replacements().part_of_word(span, over.clone()) {
            return Some(NewTokens::between((cuts, false)));
        }
        let [link] = &self.links.all[over] else { return None };
        let (whole, part) = (self.texts.old.bytes(link.at.old.clone()), span[0].byte..span[1].byte);
        let is_part =
            !link.equal && whole.start <= part.start && part.end <= whole.end && whole != part;
        let [start, end] = [0; 2].map(|_| Edge::Linked(link.at.clone()));
        is_part.then_some(NewTokens { start, end, status: link.status() })
    }

    /// Where the old `tokens` went, which a span of these `bytes` overlaps.
    fn find(&self, tokens: &Range<usize>, bytes: &Range<usize>) -> Option<NewTokens> {
        let over = self.links.over_old(tokens);
        let mut ends = Cut::around(&self.texts.old, tokens);
        (ends[0].byte, ends[1].byte) = (ends[0].byte.max(bytes.start), ends[1].byte.min(bytes.end));
        let is_long = tokens.len() > LONGEST_SCORED;
        let Some((kept, link)) = self.kept(tokens, over.clone()) else {
            let found = self.stand_in(ends).or_else(|| self.within_word(ends, over.clone()));
            return found.or_else(|| match is_long {
                true => (self.find_long(ends, over))
                    .or_else(|| self.substitute(self.framed_replacements(), ends)),
                false => self.find_scored(ends, None),
            });
        };
        // A slight link may be chance, and the span may fit better elsewhere.
        if !is_long && kept.status != Status::Ambiguous && !link.is_worth(FIRM, &self.texts) {
            return self.find_scored(ends, Some(kept));
        }
        if is_long || link.at.old.start < tokens.start && tokens.end < link.at.old.end {
            return Some(kept);
        }
        let new = self.search(tokens, Some(&kept)).widen(kept.tokens());
        Some(self.with_edges(ends, new, kept.status))
    }

    fn search(&self, tokens: &Range<usize>, substitute: Option<&NewTokens>) -> Search<'_> {
        let (span, substitute) = (tokens.clone(), substitute.map(NewTokens::tokens));
        Search { texts: &self.texts, links: &self.links, index: &self.index, span, substitute }
    }

    /// The best place of the span with these `ends`. It is not gone if it was `kept` somewhere, or if
    /// it has a substitute between long links or between its own neighbours.
    fn find_scored(&self, ends: [Cut; 2], kept: Option<NewTokens>) -> Option<NewTokens> {
        let tokens = &(ends[0].token..ends[1].token);
        let framed = self.substitute(self.framed_replacements(), ends);
        let is_framed = framed.is_some() || self.has_neighbours(tokens);
        let substitute = framed.or_else(|| self.substitute(self.replacements(), ends));
        let may_be_gone = kept.is_none() && !(is_framed && substitute.is_some());
        let best = self.search(tokens, substitute.as_ref()).find(may_be_gone);
        let Found { new, is_guess } = match (best, self.beside_neighbour(tokens)) {
            (Some(best), Some(linked)) if best.new != linked => best,
            (_, Some(new)) => Found { new, is_guess: false },
            (best, None) => best?,
        };
        // A span that only reaches into a deletion which could as well hold all of it is gone.
        let is_deleted =
            |slide: &SlideRange| slide.old.start < tokens.end && tokens.len() <= slide.old.len();
        let is_same = self.texts.old.ids[tokens.clone()] == self.texts.new.ids[new.clone()];
        if !is_same && self.slide_at(tokens).is_some_and(is_deleted) {
            return None;
        }
        let status = if self.is_in_order(tokens, &new) { Status::Kept } else { Status::Moved };
        let found = self.with_edges(ends, new.clone(), status);
        let is_linked = [&found.start, &found.end].iter().all(|it| matches!(it, Edge::Linked(_)));
        // The same tokens, where they were found by other means, come with a status or exact ends.
        let mut known = kept.into_iter().chain(substitute.filter(|_| !is_linked));
        let found = known.find(|known| known.tokens() == new).unwrap_or(found);
        Some(NewTokens { status: if is_guess { Status::Ambiguous } else { found.status }, ..found })
    }

    /// The place of `tokens` that are one link, if that touches the next link in both texts, as when
    /// `to Pari with` became `to Paris.` Such a span is neither gone nor in doubt. The weights do not
    /// know that, since few of the edits that they were fitted on correct a word.
    fn beside_neighbour(&self, tokens: &Range<usize>) -> Option<Range<usize>> {
        let (all, over) = (&self.links.all, self.links.over_old(tokens));
        let [link] = &all[over.clone()] else { return None };
        let touch = |pair: &[Link]| {
            pair[0].at.old.end == pair[1].at.old.start && pair[0].at.new.end == pair[1].at.new.start
        };
        let around = &all[over.start.saturating_sub(1)..all.len().min(over.end + 1)];
        // With its very text close by, the link may be to the wrong one of two words.
        let has_twin =
            copies(&self.texts.new, &link.at.new, &self.texts.old.ids[tokens.clone()]) > 0;
        (!link.moved && link.at.old == *tokens && around.windows(2).any(touch) && !has_twin)
            .then(|| link.at.new.clone())
    }

    /// Whether links touch both ends of `tokens`, and together are firm.
    fn has_neighbours(&self, tokens: &Range<usize>) -> bool {
        End::BOTH.iter().all(|end| {
            let outer = end.outward(end.of(tokens), 1);
            outer < self.texts.old.len()
                && self.links.all[self.links.over_old(&(outer..outer + 1))]
                    .iter()
                    .any(|link| link.is_worth(FIRM / 2.0, &self.texts))
        })
    }

    /// What was `found` for the `old` tokens, with the new marks that go with it: backticks,
    /// which make it one piece of code, and the brackets of a tag, as in `[NAME]` for `name`.
    fn enclosed(&self, old: &Range<usize>, found: NewTokens) -> NewTokens {
        let (texts, new) = (&self.texts, found.tokens());
        let marks = |side: &Tokens<'a>, tokens: &Range<usize>| {
            let touches = End::BOTH.iter().all(|end| side.breaks[end.of(tokens)] == Break::Joined);
            touches.then(|| [tokens.start - 1, tokens.end].map(|at| side.token(at)))
        };
        let new_marks = marks(&texts.new, &new).filter(|&it| {
            (1..=LONGEST_SCORED).contains(&new.len()) && Some(it) != marks(&texts.old, old)
        });
        let is_enclosed = match new_marks {
            Some(["`", "`"]) => self.links.over_new(new.end..new.end + 1).next().is_none(),
            Some(["[", "]"] | ["<", ">"]) => {
                let is = texts.new.slice(new.clone());
                !is.contains(char::is_lowercase) && is != texts.old.slice(old.clone())
            }
            _ => false,
        };
        if !is_enclosed {
            return found;
        }
        let [start, end] = Cut::around(&texts.new, &(new.start - 1..new.end + 1)).map(Edge::At);
        NewTokens { start, end, ..found }
    }

    /// The `new` tokens as the place of a span. An outermost token that is the same or respelled is
    /// linked, since the span may end within it.
    fn with_edges(&self, span: [Cut; 2], new: Range<usize>, status: Status) -> NewTokens {
        let texts = &self.texts;
        let [start, end] = [(new.start, End::Start), (new.end, End::End)].map(|(at, end)| {
            let [from, to] = [span[end as usize].token, at].map(|at| end.outward(at, 0));
            let link = self.links.all[self.links.over_old(&(from..from + 1))].first();
            match link.filter(|link| !link.equal && link.at.new.contains(&to)) {
                Some(link) => Edge::Linked(link.at.clone()),
                None if texts.old.ids[from] == texts.new.ids[to] => {
                    Edge::Linked(Pair::run(from, to, 1))
                }
                None => Edge::At(Cut::at(&texts.new, at, end)),
            }
        });
        NewTokens { start, end, status }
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

    /// Where all of `tokens` are, in a row, along one of the links `over` them, and that link.
    fn kept(&self, tokens: &Range<usize>, over: Range<usize>) -> Option<(NewTokens, &Link)> {
        // A link that holds half of the span holds one of its two middle tokens.
        let middle = tokens.start + (tokens.len() - 1) / 2..tokens.start + tokens.len() / 2 + 1;
        let mut widest = if over.len() <= 1 { over } else { self.links.over_old(&middle) };
        let (mut found, index) =
            widest.find_map(|index| Some((self.verbatim(tokens, index)?, index)))?;
        if self.slide_at(tokens).is_some_and(|slide| tokens.end <= slide.old.start) {
            found.status = Status::Ambiguous;
        }
        Some((found, &self.links.all[index]))
    }

    /// The insertion or deletion that could slide back as far as the start of `tokens`.
    fn slide_at(&self, tokens: &Range<usize>) -> Option<&SlideRange> {
        let slide = self
            .slides
            .get(self.slides.partition_point(|slide| slide.old.start <= tokens.start))?;
        (slide.old.start - slide.tokens <= tokens.start).then_some(slide)
    }

    /// The whole span along one link that holds much of it, whatever else the rest is linked to.
    fn verbatim(&self, tokens: &Range<usize>, index: usize) -> Option<NewTokens> {
        let link = &self.links.all[index];
        let start = (link.at.new.start + tokens.start).checked_sub(link.at.old.start)?;
        let held = self.piece(tokens, index);
        // Reading outward from the link finds a difference at once.
        let same = || {
            let (old, new) = (&self.texts.old.ids, &self.texts.new.ids);
            let before = common_suffix(&old[tokens.start..held.old.start], &new[..held.new.start]);
            let after = common_prefix(&old[held.old.end..tokens.end], &new[held.new.end..]);
            before + held.old.len() + after == tokens.len()
        };
        (link.equal && 2 * held.old.len() >= tokens.len() && same())
            .then(|| NewTokens::verbatim(tokens, start, link.status()))
    }

    /// The part of a link that holds any of `tokens`. A respelling cannot be divided.
    pub(super) fn piece(&self, tokens: &Range<usize>, index: usize) -> Pair {
        let Link { at, equal, .. } = &self.links.all[index];
        let held = tokens.start.max(at.old.start) - at.old.start
            ..tokens.end.min(at.old.end) - at.old.start;
        if *equal { at.part(held) } else { at.clone() }
    }

    /// The new bytes of a span, whose ends may lie inside its outer tokens or in white space.
    fn bytes_of(
        &self,
        found: &NewTokens,
        bytes: &Range<usize>,
        tokens: &Range<usize>,
    ) -> Range<usize> {
        let Texts { old, new, .. } = &self.texts;
        let mut start = self.edge_bytes(&found.start, bytes).start;
        let mut end = self.edge_bytes(&found.end, bytes).end;
        let (from, to) = (old.space_before(tokens.start), new.space_before(found.tokens().start));
        if bytes.start < from.end && start == to.end {
            let at = bytes.start.saturating_sub(from.start);
            let keeps_mark = bytes.start < from.start && found.tokens().start == 0;
            start = if keeps_mark {
                0
            } else {
                to.start + space::before_text(&old.text[from], &new.text[to], at)
            };
        }
        let (from, to) = (old.space_before(tokens.end), new.space_before(found.tokens().end));
        if bytes.end > from.start && end == to.start {
            end +=
                space::after_text(&old.text[from.clone()], &new.text[to], bytes.end - from.start);
        }
        start..end.max(start)
    }

    /// Where the part of a span's `bytes` went that lies in one of its edges.
    fn edge_bytes(&self, edge: &Edge, bytes: &Range<usize>) -> Range<usize> {
        let Texts { old, new, .. } = &self.texts;
        let (from, to) = match edge {
            Edge::Linked(pair) => (old.bytes(pair.old.clone()), new.bytes(pair.new.clone())),
            Edge::At(cut) => return cut.byte..cut.byte,
        };
        let part = bytes.start.max(from.start) - from.start..bytes.end.min(from.end) - from.start;
        let (was, is) = (&old.text[from], &new.text[to.clone()]);
        let part = if was == is { part } else { spelling::map_part(was, is, part) };
        to.start + part.start..to.start + part.end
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
        let find = |at: usize| self.find(&(at..at + 1), &old.bytes(at..at + 1));
        let left = || match next.checked_sub(1) {
            Some(token) => (find(token))
                .map(|found| follow(found.tokens().end, found.status, space::after_text)),
            None => Some(follow(0, Status::Kept, space::after_text)),
        };
        let right = || match next < old.len() {
            true => (find(next))
                .map(|found| follow(found.tokens().start, found.status, space::before_text)),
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
