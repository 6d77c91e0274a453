//! How well a stretch of the new text does as a span's place.
//!
//! The score is a weighted sum of evidence: what a place holds, what its two ends are like, and how
//! much of the span's `company` is around it. For `the guide section on tracing`:
//!
//! ```text
//! old  For details see     the guide section on tracing     ⏎⏎ ## Narrowing
//!      === ======= ===     ===               == =======        == =========
//! new  For details , see   the chapter       on tracing   . ⏎⏎ ## Narrowing
//!      `-- company ----'   `---------- inside --------'
//! ```
//!
//! Inside, three of five words are held, two of them in step, and one word is added. A place that
//! also took the `.` would have the span's old neighbour, but would overrun its last word and end in
//! a mark, which costs more. `weights` says what each piece of evidence is worth.

use std::ops::Range;

use super::company::{Company, Members};
use super::links::{End, FIRM, Links, Pair};
use super::spelling::{spelled_alike, word_likeness};
use super::token::{Break, Texts, Tokens};
use super::weights::*;
use super::words::{Bits, Kind, Token};

// The limits and shares here were set by judgement, before the weights were fitted.

/// The most tokens in a span that is scored, one for each bit of a `u64`.
pub(super) const LONGEST_SCORED: usize = 64;
/// A place has at most twice the span's tokens and this many more.
const MORE_TOKENS: usize = 12;
/// A place ends before it takes this many more tokens of other text than half of the span has.
const MOST_CLAIMED: f32 = 4.0;
/// A place whose start has nothing for it ends before it adds this many more words than it has in
/// step with the span. That spares most of the work in unrelated text.
const MOST_ADDED: f32 = 6.0;
/// An end that scores this much less than the best in its window is not tried, unless the rest of a
/// place may speak for it.
const BEAM: Score = 2.5;

/// What a mark is worth in a span.
const MARK: Bits = 1.0;
/// How alike two tokens count as that are only parts of a respelling, as in `e-mail` and `email`.
const RESPELLED: f32 = 0.8;
/// The most tokens in the marker of an item, as in `- [ ]` or `###`.
const LONGEST_MARKER: usize = 6;
/// An item of fewer words is more likely a name that happens to stand alone.
const FEWEST_WORDS: f32 = 3.0;

/// The marks that come in pairs. Each pair has a bit, by its place here.
const PAIRS: [&str; 6] = ["`", "()", "[]", "\"“”", "*", "_"];

/// New tokens that a span may have become.
pub(super) struct Place {
    pub(super) new: Range<usize>,
    pub(super) score: Score,
}

/// What a new token has to do with the span.
#[derive(Default)]
struct Column {
    /// A bit for each token of the span that it equals, and for each that it resembles.
    equal: u64,
    alike: u64,
    likeness: f32,
    /// Whether a link ties it to the span.
    is_own: bool,
    /// How firmly a link ties it to other text, from 0 to 1.
    claim: f32,
    /// The bit of the pair of marks that it belongs to.
    pair: u8,
}

/// The form of a span or a place, summed over its tokens.
#[derive(Default)]
struct Form {
    words: f32,
    /// How many lines end within it.
    lines: usize,
    /// The bits of the pairs of marks that it leaves open.
    open: u8,
}

impl Form {
    /// Adds a token, which follows the break `before` unless it is the first.
    fn push(&mut self, kind: Kind, pair: u8, before: Option<Break>) {
        self.words += words_in(kind);
        self.lines += usize::from(before >= Some(Break::Line));
        self.open ^= pair;
    }
}

/// What a place has of the span and beyond it, summed over its tokens.
#[derive(Default)]
struct Content {
    form: Form,
    /// A bit for each token of the span that is matched.
    matched: u64,
    /// What those are worth, and the part of that which is only respelled.
    held: Bits,
    respelled: Bits,
    /// The bit that the last token matched, and that of the last token that matched any.
    last: u64,
    latest: u64,
    /// How many tokens match the successor of the one at `last`, and of the one at `latest`.
    in_step: usize,
    in_order: usize,
    added_words: f32,
    added_marks: f32,
    claimed: f32,
}

/// One end of a place.
struct Edge {
    score: Score,
    /// The logarithm of how many tokens it is from where the links point.
    distance: f32,
    /// Whether its token is the span's own outermost one, or it is an end of the substitute.
    is_likely: bool,
    bounds_item: bool,
    /// Whether its token is a word or a lone mark that the span did not have.
    is_added: bool,
    /// The company of the span that stands outside it.
    company: Members,
    /// The bit of the pair of marks that its token belongs to.
    pair: u8,
}

/// Rates places for one span.
pub(super) struct Scorer<'a> {
    texts: &'a Texts<'a>,
    links: &'a Links,
    span: Range<usize>,
    /// What stands between the span's old neighbours.
    substitute: Option<Range<usize>>,
    /// What each token of the span is worth, and all of them.
    worth: Vec<Bits>,
    total: Bits,
    form: Form,
    company: Company,
    /// A bit for each of its tokens that is a capitalized word or a number.
    names: u64,
    /// Whether the span is all of a list item, heading, line comment or table cell.
    pub(super) is_item: bool,
    is_line: bool,
}

impl<'a> Scorer<'a> {
    pub(super) fn new(
        texts: &'a Texts<'a>,
        links: &'a Links,
        span: Range<usize>,
        substitute: Option<Range<usize>>,
    ) -> Self {
        let old = &texts.old;
        let worth: Vec<_> = old.ids[span.clone()].iter().map(|&id| worth(texts, id)).collect();
        let mut form = Form::default();
        for at in span.clone() {
            let before = (at > span.start).then_some(old.breaks[at]);
            form.push(texts.word(old.ids[at]).kind, pair_of(old.token(at)), before);
        }
        let is_item = End::BOTH.iter().all(|&end| bounds_item(texts, old, end.of(&span), end));
        let (total, is_line) = (worth.iter().sum(), is_line(old, &span));
        let company = Company::of(texts, links, &span);
        let names = span.clone().rev().fold(0, |bits, at| bits << 1 | u64::from(old.is_proper(at)));
        Self {
            texts,
            links,
            span,
            substitute,
            total,
            worth,
            form,
            company,
            names,
            is_item,
            is_line,
        }
    }

    /// Appends the places within the new tokens `window`.
    pub(super) fn rate(&self, window: Range<usize>, places: &mut Vec<Place>) {
        let columns: Vec<_> = window.clone().map(|at| self.column(at)).collect();
        let [starts, ends] = End::BOTH.map(|end| self.edges(&window, &columns, end));
        let (new, len) = (&self.texts.new, self.span.len());
        let [start_floor, end_floor] = [&starts, &ends]
            .map(|edges| edges.iter().map(|edge| edge.score).fold(Score::MIN, Score::max) - BEAM);
        let is_tried = |edge: &Edge, floor| {
            edge.score >= floor || edge.is_likely || edge.bounds_item || edge.pair != 0
        };
        for (first, start) in
            starts.iter().enumerate().filter(|(_, start)| is_tried(start, start_floor))
        {
            let mut content = Content::default();
            for last in (first..window.len()).take(2 * len + MORE_TOKENS) {
                let at = window.start + last;
                let kind = self.texts.word(new.ids[at]).kind;
                content.form.push(
                    kind,
                    columns[last].pair,
                    (last > first).then_some(new.breaks[at]),
                );
                self.match_next(&mut content, &columns[last], kind);
                let has_drifted = content.added_words > MOST_ADDED + content.in_step as f32
                    && !(start.is_likely || start.bounds_item);
                if has_drifted || content.claimed > MOST_CLAIMED + len as f32 / 2.0 {
                    break;
                }
                let (new, end) = (window.start + first..at + 1, &ends[last]);
                if is_tried(end, end_floor)
                    && let Some(inside) = self.inside(&new, &content, start, end)
                {
                    places.push(Place { new, score: start.score + inside + end.score });
                }
            }
        }
    }

    fn column(&self, at: usize) -> Column {
        let Texts { old, new, .. } = self.texts;
        let link = self.links.over_new(at..at + 1).next();
        let source = link.map_or(0..0, |link| link.source_of(at));
        let mut column = Column { pair: pair_of(new.token(at)), ..Column::default() };
        for (bit, token) in self.span.clone().enumerate() {
            let is_linked = source.contains(&token);
            column.is_own |= is_linked;
            if old.ids[token] == new.ids[at] {
                column.equal |= 1 << bit;
            } else if let Some(likeness) =
                word_likeness(self.texts, token, at).or(is_linked.then_some(RESPELLED))
            {
                column.alike |= 1 << bit;
                column.likeness = column.likeness.max(likeness);
            }
        }
        if let Some(link) = link.filter(|_| !column.is_own) {
            let tokens = link.at.old.start..link.at.old.end.min(link.at.old.start + FIRM as usize);
            column.claim = (self.texts.old_bits(tokens) / FIRM).min(1.0);
        }
        column
    }

    /// Matches the next token of a place with the next one of the span, or else with the first that
    /// is left for it. So words may have changed their order.
    fn match_next(&self, content: &mut Content, column: &Column, kind: Kind) {
        let (equal, alike) = (column.equal & !content.matched, column.alike & !content.matched);
        let (free, share) = if equal != 0 { (equal, 1.0) } else { (alike, column.likeness) };
        let next = (column.equal | free) & (content.last << 1);
        let bit = if next != 0 { next } else { free & free.wrapping_neg() };
        if bit & free != 0 {
            let worth = share * self.worth[bit.trailing_zeros() as usize];
            content.held += worth;
            content.respelled += if equal == 0 { worth } else { 0.0 };
        } else if !column.is_own {
            content.added_words += words_in(kind);
            content.added_marks += f32::from(kind == Kind::Mark && column.pair == 0);
        }
        content.in_step += usize::from(next != 0);
        content.in_order += usize::from(bit & free & (content.latest << 1) != 0);
        content.latest = if bit != 0 { bit } else { content.latest };
        content.claimed += column.claim;
        (content.matched, content.last) = (content.matched | bit, bit);
    }

    /// The score of the new tokens `at`, between two edges.
    ///
    /// What is added beside a span that is intact stays outside it, so such a place has no score,
    /// unless the span stands for a whole item.
    fn inside(
        &self,
        at: &Range<usize>,
        content: &Content,
        start: &Edge,
        end: &Edge,
    ) -> Option<Score> {
        let (len, form, share) = (self.span.len(), &content.form, content.held / self.total);
        let is_item = self.is_item && start.bounds_item && end.bounds_item;
        let is_long_item = is_item && self.form.words >= FEWEST_WORDS;
        let is_extended =
            content.held >= self.total - 0.01 && content.in_step + 1 >= len && at.len() > len;
        if is_extended && !is_long_item {
            return None;
        }
        let distance = start.distance.min(end.distance);
        let [has_first, has_last] = [0, len - 1].map(|bit| content.matched >> bit & 1 != 0);
        let overruns = !is_item && (has_first && start.is_added || has_last && end.is_added);
        let is_intact = content.matched.count_ones() as usize == len
            && content.in_order + 1 == len
            && content.added_words <= 1.0
            && spelled_alike(self.texts, &Pair { old: self.span.clone(), new: at.clone() }) == 1.0;
        let [kept_company, lost_company] = self.company.shares(start.company | end.company);
        let has_lost_name = self.names & !content.matched != 0;
        Some(weigh([
            (ANY_PLACE, 1.0),
            (HELD, content.held.sqrt()),
            (IN_ORDER, content.in_order as f32 / len as f32),
            (IN_STEP, content.in_step as f32 / len as f32),
            (OVERRUNS, f32::from(overruns) * share),
            (ADDED_WORDS, content.added_words.sqrt()),
            (RESPELLED_SHARE, content.respelled / self.total),
            (ADDED_MARKS, content.added_marks.sqrt()),
            (ADDED_LINES, (form.lines.saturating_sub(self.form.lines) as f32).sqrt()),
            (CLAIMED, content.claimed.sqrt()),
            (CLAIMED_SHARE, content.claimed / at.len() as f32),
            (LEFT_OPEN, f32::from(form.open & !self.form.open != 0)),
            (ENCLOSED, f32::from(start.pair & end.pair != 0 && at.len() > 2)),
            (WHOLE_LINE, f32::from(self.is_line && is_line(&self.texts.new, at))),
            (LONG_ITEM, f32::from(is_long_item)),
            (ITEM_ADDED, f32::from(is_item) * content.added_words.sqrt()),
            (ITEM_PREFIXED, f32::from(is_extended && is_item && start.is_added)),
            (SUBSTITUTE, f32::from(self.substitute.as_ref() == Some(at) && !overruns)),
            (INTACT, f32::from(is_intact)),
            (KEPT_COMPANY, kept_company),
            (INTACT_IN_COMPANY, f32::from(is_intact) * kept_company),
            (LOST_COMPANY, lost_company),
            (OTHER_NAME, f32::from(has_lost_name) * lost_company),
            (DISTANCE, distance),
            (DISTANCE_HELD, distance * share),
        ]))
    }

    /// Each token of `window` as one `end` of a place.
    fn edges(&self, window: &Range<usize>, columns: &[Column], end: End) -> Vec<Edge> {
        let (texts, Texts { old, new, .. }) = (self.texts, self.texts);
        let (was, side) = (end.of(&self.span), end as usize);
        let [old_inner, old_outer] = [0, 1].map(|steps| old.ids.get(end.outward(was, steps)));
        let old_splits = splits(texts, old, was, end);
        let outermost = 1 << (end.outward(was, 0) - self.span.start);
        let (expected, slack) = self.expected(end);

        let edge = |(inner, column): (usize, &Column)| {
            let at = end.of(&(inner..inner + 1));
            let outer = Some(end.outward(at, 1)).filter(|&outer| outer < new.len());
            let is_same_outer = outer.map(|outer| &new.ids[outer]) == old_outer;
            let is_other_inner = Some(&new.ids[inner]) != old_inner;
            let matches = column.equal | column.alike;
            let is_added = matches == 0 && column.pair == 0;
            let is_mark = |at: usize| texts.is_mark(new.ids[at]);
            let is_pause = new.breaks[at] >= Break::Line || outer.is_some_and(is_mark);
            let score = weigh([
                (SAME_NEIGHBOUR, f32::from(is_same_outer)),
                (SAME_OUTERMOST, f32::from(matches & outermost != 0)),
                (ADDED_NAME, f32::from(is_added && new.is_proper(inner))),
                (LONE_MARK, f32::from(is_other_inner && is_mark(inner) && column.pair == 0)),
                (SHORT_OUTERMOST[side], f32::from(is_other_inner && new.is_short_word(inner))),
                (SPLITS, f32::from(!old_splits && splits(texts, new, at, end))),
                (ENDS_AT_PAUSE, f32::from(end == End::End && is_pause)),
            ]);
            Edge {
                score,
                distance: ((1 + expected.abs_diff(at) + slack / 4) as f32).ln(),
                is_likely: !is_other_inner
                    || self.substitute.as_ref().is_some_and(|it| end.of(it) == at),
                bounds_item: self.is_item && bounds_item(texts, new, at, end),
                is_added,
                company: self.company.beside(new, at, end),
                pair: column.pair,
            }
        };
        window.clone().zip(columns).map(edge).collect()
    }

    /// Where the nearest link outside one `end` of the span points, and how many tokens off it is.
    fn expected(&self, end: End) -> (usize, usize) {
        let (at, gap) =
            (end.of(&self.span), self.links.gap_before(end.of(&self.links.over_old(&self.span))));
        match end {
            End::Start => (
                (gap.after_left.start + at).saturating_sub(gap.old.start),
                at.saturating_sub(gap.old.start),
            ),
            End::End => (
                (gap.before_right.end + at).saturating_sub(gap.old.end),
                gap.old.end.saturating_sub(at),
            ),
        }
    }
}

fn worth(texts: &Texts, id: Token) -> Bits {
    if texts.is_mark(id) { MARK } else { texts.word(id).bits }
}

/// A script without spaces has two letters to the word.
fn words_in(kind: Kind) -> f32 {
    match kind {
        Kind::Word => 1.0,
        Kind::Letter => 0.5,
        Kind::Mark => 0.0,
    }
}

/// The bit of the pair of marks that `token` belongs to, or 0.
fn pair_of(token: &str) -> u8 {
    let first = token.chars().next().filter(|first| !first.is_alphanumeric());
    first.and_then(|it| PAIRS.iter().position(|pair| pair.contains(it))).map_or(0, |at| 1 << at)
}

/// Whether an `end` at the boundary `at` cuts a path, a compound or a run of one mark.
fn splits(texts: &Texts, side: &Tokens, at: usize, end: End) -> bool {
    let id = |steps| side.ids.get(end.outward(at, steps));
    let is_word = |steps| id(steps).is_some_and(|&id| texts.word(id).kind == Kind::Word);
    let next = if end == End::Start { at.saturating_sub(1) } else { at + 1 };
    side.breaks[at] == Break::Joined
        && (is_word(1) || id(0) == id(1) || is_word(2) && side.breaks[next] == Break::Joined)
}

fn is_line(side: &Tokens, tokens: &Range<usize>) -> bool {
    side.breaks[tokens.start].ends_line() && side.breaks[tokens.end].ends_line()
}

/// Whether the boundary `at` is an `end` of a table's cell, or of a line after its marker.
fn bounds_item(texts: &Texts, side: &Tokens, at: usize, end: End) -> bool {
    let outer = end.outward(at, 1);
    if outer < side.len() && side.token(outer) == "|" {
        return true;
    }
    if end == End::End {
        return side.breaks[at] >= Break::Line;
    }
    // The items of a numbered list have a number before their mark.
    let is_marker = |&token: &usize| {
        texts.is_mark(side.ids[token])
            || token + 2 == at && side.token(token).starts_with(char::is_numeric)
    };
    let mut marker = (0..at).rev().take(LONGEST_MARKER).take_while(is_marker);
    (Break::Space..=Break::Sentence).contains(&side.breaks[at])
        && marker.any(|token| side.breaks[token] >= Break::Line)
}
