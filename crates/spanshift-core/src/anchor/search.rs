//! Finding the place of a span that the links leave in doubt.
//!
//! A few windows of the new text are opened: where the links around the span point, and where its
//! rarest words are. `score` rates every stretch in them, and the best one is the span, unless it
//! is likelier that the span is gone.

use std::ops::Range;
use std::sync::OnceLock;

use super::company::copies;
use super::links::{FIRM, Links};
use super::score::{Place, Scorer};
use super::spelling::spelled_alike;
use super::substitution::is_name;
use super::token::{Texts, Tokens};
use super::weights::Score;
use super::words::{Bits, Token};

/// How many tokens a window reaches past each end of where the span is expected.
const REACH: usize = 12;
/// How many of a span's words are looked for, the rarest first.
const RAREST_WORDS: usize = 3;
/// A word that is worth less than this is too common to be looked for.
const TELLING: Bits = 7.0;
/// How many places of a word are looked at, nearest first, and how many of those get a window.
const MOST_SEEN: usize = 200;
const MOST_OPENED: usize = 3;

/// The score of a made-up name that stands in a span's place. With less, names are missed, and with
/// more, so are the items of a list that was reordered.
const NAME: Score = 2.5;
/// A substitute of no more words than this may be a name in any case, as `van der` is.
const SHORT_NAME: usize = 2;
/// Two names are often a little alike, as `Nora` and `Noor` are. A corrected one is this alike.
const CORRECTED: f32 = 0.8;

/// A span is placed if the chance that it is anywhere is at least this. It is over a half, as a span
/// on the wrong words is worse than one that is called deleted. Below it, the edits that were tuned on
/// lose as many deleted spans as they gain reworded ones.
const LIKELY: f32 = 0.7;
/// The best place is only a guess unless the chance that the span overlaps it is at least this. It
/// was set by judgement.
const SURE: f32 = 0.8;

/// Where each token of the vocabulary occurs in one text.
struct Concordance {
    starts: Vec<u32>,
    places: Vec<u32>,
}

impl Concordance {
    fn new(ids: &[Token], vocabulary_len: usize) -> Self {
        let mut starts = vec![0_u32; vocabulary_len + 2];
        ids.iter().for_each(|&id| starts[id as usize + 2] += 1);
        (1..starts.len()).for_each(|id| starts[id] += starts[id - 1]);
        let mut places = vec![0; ids.len()];
        for (at, &id) in ids.iter().enumerate() {
            places[starts[id as usize + 1] as usize] = at as u32;
            starts[id as usize + 1] += 1;
        }
        Self { starts, places }
    }

    fn of(&self, id: Token) -> &[u32] {
        &self.places[self.starts[id as usize] as usize..self.starts[id as usize + 1] as usize]
    }

    /// The places of `quote` in `side` that are nearest to `near`.
    fn find(&self, side: &Tokens, quote: &[Token], near: usize) -> Vec<usize> {
        let places = quote.iter().map(|&id| self.of(id)).enumerate();
        let Some((offset, places)) = places.min_by_key(|(_, places)| places.len()) else {
            return Vec::new();
        };
        let middle = places.partition_point(|&at| (at as usize) < near);
        let first = middle.saturating_sub(MOST_SEEN / 2);
        (places[first..].iter().take(MOST_SEEN))
            .filter_map(|&at| (at as usize).checked_sub(offset))
            .filter(|&start| side.ids[start..].starts_with(quote))
            .collect()
    }
}

/// The concordances of both texts, built when a span first needs them.
#[derive(Default)]
pub(super) struct Concordances(OnceLock<[Concordance; 2]>);

pub(super) struct Search<'a> {
    pub(super) texts: &'a Texts<'a>,
    pub(super) links: &'a Links,
    pub(super) index: &'a Concordances,
    /// The span's old tokens.
    pub(super) span: Range<usize>,
    /// What took its place, if the text around it says so.
    pub(super) substitute: Option<Range<usize>>,
}

/// A span's best place.
pub(super) struct Found {
    pub(super) new: Range<usize>,
    pub(super) is_guess: bool,
}

impl Search<'_> {
    /// The span's best place anywhere, unless it `may_be_gone` and likely is.
    pub(super) fn find(&self, may_be_gone: bool) -> Option<Found> {
        let scorer = self.scorer();
        let mut places = Vec::new();
        for window in self.windows() {
            scorer.rate(window, &mut places);
        }
        // Nothing in a made-up name speaks for it, so it needs a sure place, and then only the span's
        // own words elsewhere are a rival. Where those have come to stand beside it, it is a new neighbour.
        let is_name = |new: &_| !may_be_gone && self.is_made_up(new) && !self.is_beside(new);
        let name = self.substitute.clone().filter(is_name);
        if let Some(new) = name {
            let quote = &self.texts.old.ids[self.span.clone()];
            places.retain(|place| self.texts.new.ids[place.new.clone()] == *quote);
            places.push(Place { new, score: NAME });
        }
        let Choice { new, here, elsewhere, gone } = choose(&places)?;
        let is_same = self.texts.new.ids[new.clone()] == self.texts.old.ids[self.span.clone()];
        // A span that must be somewhere is still only guessed to be at the best of bad places.
        let is_known = is_same || self.substitute.as_ref() == Some(&new);
        let gone = if is_known && !may_be_gone { 0.0 } else { gone };
        let all = here + elsewhere + gone;
        let is_guess = here < SURE * all || !is_same && self.is_beside(&new);
        (!may_be_gone || here + elsewhere >= LIKELY * all).then_some(Found { new, is_guess })
    }

    /// Whether the span's very text has come to stand beside `place`. Then nothing shows whether
    /// `10 mg or 20 mg` became `20 mg or 10 mg` by two corrections or by a swap.
    fn is_beside(&self, place: &Range<usize>) -> bool {
        let Texts { old, new, .. } = self.texts;
        let quote = &old.ids[self.span.clone()];
        copies(new, place, quote) > copies(old, &self.span, quote)
    }

    /// The place of a span whose tokens are known to be at `kept`. Only a whole item can grow.
    pub(super) fn widen(&self, kept: Range<usize>) -> Range<usize> {
        let (scorer, mut places) = (self.scorer(), Vec::new());
        if scorer.is_item {
            scorer.rate(self.window(&kept), &mut places);
        }
        places.retain(|place| place.new.start <= kept.start && kept.end <= place.new.end);
        choose(&places).map_or(kept, |choice| choice.new)
    }

    /// Whether the `substitute` looks like a made-up name: it is one or two words or has the form of
    /// names, and has no word of the span.
    fn is_made_up(&self, substitute: &Range<usize>) -> bool {
        let Texts { old, new, .. } = self.texts;
        let (quote, theirs) = (&old.ids[self.span.clone()], &new.ids[substitute.clone()]);
        // Numbers recur by chance.
        let is_word = |at: usize| new.token(at).starts_with(char::is_alphabetic);
        let is_shared = substitute.clone().any(|at| is_word(at) && quote.contains(&new.ids[at]))
            || theirs.windows(quote.len()).any(|ids| ids == quote);
        let is_respelled = self.links.all[self.links.over_old(&self.span)].iter().any(|link| {
            !link.equal
                && substitute.contains(&link.at.new.start)
                && is_word(link.at.new.start)
                && spelled_alike(self.texts, &link.at) >= CORRECTED
        });
        (self.texts.count_words(new, substitute.clone()) <= SHORT_NAME
            || is_name(new, substitute.clone()))
            && !is_respelled
            && !is_shared
    }

    fn scorer(&self) -> Scorer<'_> {
        Scorer::new(self.texts, self.links, self.span.clone(), self.substitute.clone())
    }

    fn concordances(&self) -> &[Concordance; 2] {
        let build = |side: &Tokens| Concordance::new(&side.ids, self.texts.vocabulary_len());
        self.index.0.get_or_init(|| [build(&self.texts.old), build(&self.texts.new)])
    }

    fn window(&self, around: &Range<usize>) -> Range<usize> {
        around.start.saturating_sub(REACH)..self.texts.new.len().min(around.end + REACH)
    }

    /// The stretches of the new text that may hold the span, in order and apart.
    fn windows(&self) -> Vec<Range<usize>> {
        let (span, Texts { old, new, .. }) = (&self.span, self.texts);
        // Where the span is if the old token `from` went to the new token `to`.
        let along = |from: usize, to: usize| {
            let [start, end] = [span.start, span.end].map(|at| (at + to).saturating_sub(from));
            start.min(new.len())..end
        };
        let over = self.links.over_old(span);
        let (left, right) = (self.links.gap_before(over.start), self.links.gap_before(over.end));
        let mut expected = vec![
            along(left.old.start, left.after_left.start),
            along(right.old.end, right.before_right.end),
        ];
        expected.extend(self.substitute.clone());
        expected
            .extend(self.links.all[over].iter().map(|it| along(it.at.old.start, it.at.new.start)));

        let [in_old, in_new] = self.concordances();
        let mut words: Vec<_> =
            (span.clone().filter(|&at| self.texts.word(old.ids[at]).bits >= TELLING))
                .filter(|&at| !in_new.of(old.ids[at]).is_empty())
                .collect();
        words.sort_by_key(|&at| in_old.of(old.ids[at]).len() + in_new.of(old.ids[at]).len());
        let words = words.into_iter().take(RAREST_WORDS).map(|at| at..at + 1);
        let near = expected[0].start;
        for quote in words.chain([span.clone()]) {
            let mut places = in_new.find(new, &old.ids[quote.clone()], near);
            // A deleted span must not land on a lookalike that was there all along.
            places.retain(|&at| {
                !self.links.over_new(at..at + quote.len()).any(|it| it.is_worth(FIRM, self.texts))
            });
            places.sort_by_key(|at| at.abs_diff(near));
            expected.extend(places.iter().take(MOST_OPENED).map(|&at| along(quote.start, at)));
        }

        let mut windows: Vec<_> = expected.iter().map(|at| self.window(at)).collect();
        windows.sort_by_key(|window| window.start);
        windows.dedup_by(|next, last| {
            let overlaps = next.start < last.end;
            if overlaps {
                last.end = last.end.max(next.end);
            }
            overlaps
        });
        windows
    }
}

/// The best place, and in proportion to each other the chances that the span overlaps it, is elsewhere
/// and is gone.
struct Choice {
    new: Range<usize>,
    here: f32,
    elsewhere: f32,
    gone: f32,
}

/// A score is the logarithm of a place's odds against the span being gone.
fn choose(places: &[Place]) -> Option<Choice> {
    let best = places.iter().max_by(|a, b| a.score.total_cmp(&b.score))?;
    let odds = |score: Score| (score - best.score.max(0.0)).exp();
    let (mut here, mut elsewhere) = (0.0, 0.0);
    for Place { new, score } in places {
        let overlaps = new.start < best.new.end && best.new.start < new.end;
        *(if overlaps { &mut here } else { &mut elsewhere }) += odds(*score);
    }
    Some(Choice { new: best.new.clone(), here, elsewhere, gone: odds(0.0) })
}
