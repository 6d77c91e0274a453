//! The text that a document has lost, and whether a value gives any of it away.
//!
//! Each edited or deleted span, and each stretch that was masked, adds *terms*: its whole old text,
//! and its names and numbers one by one. A term is *lost* if the new text does not have it as a word.
//! If `Dr. Orla Quill` became `[NAME]`, the terms are `drorlaquill`, `orla` and `quill`, and `ask
//! QUILL` gives one away. The shorter and plainer a term is, the fewer are the places where it is
//! taken for more than chance.

use std::collections::BTreeMap;
use std::ops::{Bound, Range};
use std::sync::OnceLock;

use foldhash::HashMap;

use super::copies::Replacement;
use super::folded::{Folded, Gap, unescaped};
use super::keys::Field;
use super::masks;

/// Titles, kinds of place and the words of labels and of the formats' own keys. They are part of many
/// a name, and identify nobody.
const COMMON: &str = "dr mr mrs ms miss prof sir jr sr st the and for of on in at to de van von der \
    street road avenue hospital clinic medical health center centre university school college city county \
    state country company inc ltd new north south east west com org net edu gov www http https \
    person per loc name date time age email phone address location doctor patient nurse \
    start end text label value data result type status score";

/// A span of up to so many words is a name or an address, and a longer one a passage, in which a
/// capital may only start a sentence. A street address has about six.
const LONGEST_NAME: usize = 8;

/// A term of fewer bytes turns up by chance inside ids and timestamps, or if it is a number,
/// anywhere. A year has four.
const SHORT: usize = 4;

/// From this length, digits are not by chance a tool's own id, and letters not two other words.
const LONG: usize = 6;

/// So many digits, those of a local phone number, are not by chance inside a longer number. Inside a
/// tool's own hash or timestamp, it takes a whole phone number.
const INNER_DIGITS: usize = 7;
const INNER_DIGITS_OF_HASH: usize = 10;

/// A value of this many bytes that the new text has is a quote of it, even if it cuts a word.
const SHORTEST_QUOTE: usize = 16;

/// From the least telling to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Kind {
    /// A capitalized word or a number in a passage.
    Mention,
    /// A whole span that is an ordinary word.
    Plain,
    /// A word of a name.
    Part,
    Whole,
}

/// What became of a span, from the least telling to the most.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Change {
    /// It kept some of its words, as `Old Trafford` does in `Trafford`.
    Corrected,
    Replaced,
    Masked,
}

struct Term {
    kind: Kind,
    change: Change,
    is_capitalized: bool,
    has_spaces: bool,
}

/// A term where a text has it.
struct Hit<'t> {
    spelling: &'t str,
    term: &'t Term,
    is_lowercase: bool,
    /// Whether the text has nothing else.
    is_all: bool,
    /// Whether it has spaces or the text's ends on both sides.
    is_spaced: bool,
    /// Whether the text has no small letter.
    is_in_capitals: bool,
    /// Whether it is only some of the digits of a number.
    is_inner: bool,
}

pub(super) struct LostText<'a> {
    old: &'a str,
    new: &'a str,
    /// Whether any stretch was masked.
    pub(super) has_masks: bool,
    /// The old text as bare words, if the new one lacks any of them.
    lost_whole: OnceLock<Option<String>>,
    /// In order, so that a search can tell whether any starts with what it has read.
    terms: BTreeMap<String, Term>,
    /// The terms that the new text has, and whether only in small letters. Most runs never ask.
    in_new: OnceLock<HashMap<String, bool>>,
    /// Whether the new text is all in small letters, which then say nothing of a word.
    is_uncased: OnceLock<bool>,
}

impl<'a> LostText<'a> {
    pub(super) fn new(old: &'a str, new: &'a str) -> Self {
        let stretches = masks::stretches(old, new);
        let mut lost = Self {
            old,
            new,
            has_masks: !stretches.is_empty(),
            lost_whole: OnceLock::new(),
            terms: BTreeMap::new(),
            in_new: OnceLock::new(),
            is_uncased: OnceLock::new(),
        };
        stretches.into_iter().for_each(|stretch| lost.add(stretch));
        lost
    }

    pub(super) fn is_empty(&self) -> bool {
        self.terms.is_empty() && self.old == self.new
    }

    /// Adds a span. All are added before any value is looked at.
    pub(super) fn add(&mut self, span: Replacement) {
        let (old, new) = (Folded::new(span.old), Folded::new(span.new));
        if old.text.is_empty() {
            return;
        }
        let words: Vec<_> = old.split(Gap::Punctuation).collect();
        let is_name = words.len() <= LONGEST_NAME;
        // What gives way to a tag or a mask was no ordinary word, whatever its case.
        let is_masked = span.is_masked();
        let may_be_masked = is_masked
            || span.new.starts_with(['[', '<', '{', '*'])
            || !span.new.is_empty()
                && !span.new.contains(char::is_lowercase)
                && new.text.is_ascii();
        let is_private = is_name && (may_be_masked || span.old.contains('@'));
        let is_uncased = || *self.is_uncased.get_or_init(|| !self.new.contains(char::is_uppercase));
        let is_common = |at: &Range<usize>| COMMON.split(' ').any(|it| it == old.slice(at.clone()));
        let is_ordinary = |at: &Range<usize>| old.words[at.start].is_lowercase && !is_private;

        let new_words: foldhash::HashSet<_> =
            new.split(Gap::Punctuation).map(|at| new.slice(at)).collect();
        let is_kept = |at: &Range<usize>| {
            let word = old.slice(at.clone());
            // One letter or a number may be shared by chance, and a title by any two names.
            word.chars().filter(|c| c.is_alphabetic()).count() > 1
                && !is_common(at)
                && new_words.contains(word)
        };
        let change = match (is_masked, words.iter().any(is_kept)) {
            (true, _) => Change::Masked,
            (false, true) => Change::Corrected,
            (false, false) => Change::Replaced,
        };
        // A made-up name stands for a name, even one that was typed in small letters.
        let is_renamed = change == Change::Replaced
            && new.words.len() > 1
            && new.words.iter().all(|word| !word.is_lowercase);

        let all = 0..old.words.len();
        let is_plain = words.len() == 1 && (is_ordinary(&all) || is_common(&all));
        let mut terms = vec![(all, if is_plain { Kind::Plain } else { Kind::Whole })];
        let parts = words.iter().filter(|at| words.len() > 1 && !old.words[at.start].is_unspaced);
        for at in parts.filter(|at| !is_common(at)) {
            terms.extend(match (is_name, is_ordinary(at)) {
                (true, false) => Some((at.clone(), Kind::Part)),
                (true, true) => (is_renamed || is_uncased()).then(|| (at.clone(), Kind::Plain)),
                (false, false) => (at.start > 0).then(|| (at.clone(), Kind::Mention)),
                (false, true) => None,
            });
        }
        // The number in `MRN0048213`.
        let runs = (0..old.words.len()).map(|word| word..word + 1).filter(|_| is_name);
        let runs = runs
            .filter(|at| is_digits(old.slice(at.clone())) && old.slice(at.clone()).len() > SHORT);
        terms.extend(runs.map(|at| (at, Kind::Part)));
        // In a script without spaces, a surname or a given name is most often two characters.
        for at in old.split(Gap::Space).filter(|at| is_name && (2..=5).contains(&at.len())) {
            if old.words[at.clone()].iter().all(|word| word.is_unspaced) {
                terms.extend([at.start, at.end - 2].map(|start| (start..start + 2, Kind::Part)));
            }
        }

        let own: foldhash::HashSet<_> = (new_words.iter().copied())
            .chain([&*new.text])
            // `Pari` lives on in `Paris`.
            .flat_map(|word| [word, word.strip_suffix(char::is_alphabetic).unwrap_or(word)])
            .collect();
        for (at, kind) in terms.into_iter().filter(|(at, _)| !own.contains(old.slice(at.clone()))) {
            let blank = Term { kind, change, is_capitalized: false, has_spaces: false };
            let term = self.terms.entry(old.slice(at.clone()).to_owned()).or_insert(blank);
            term.kind = term.kind.max(kind);
            term.change = term.change.max(change);
            term.is_capitalized |= !old.words[at.start].is_lowercase;
            term.has_spaces |= old.words[at][1..].iter().any(|word| word.gap == Gap::Space);
        }
    }

    /// Whether `value` has a lost term at all, be it by chance.
    pub(super) fn may_be_in(&self, value: &str) -> bool {
        self.has(value, |_| true)
    }

    pub(super) fn is_in(&self, value: &str, field: Field) -> bool {
        self.has(value, |hit| hit.counts_in(field))
            && !(value.len() >= SHORTEST_QUOTE && self.new.contains(value))
    }

    /// Whether `value`, as it is or unescaped, has the whole old text or a lost term that `counts`.
    fn has(&self, value: &str, counts: impl Fn(&Hit) -> bool) -> bool {
        let has = |value: &str| {
            self.has_old_text(value) || self.any_hit(value, |hit| counts(hit) && self.is_lost(hit))
        };
        value != self.new && (has(value) || unescaped(value).is_some_and(|value| has(&value)))
    }

    /// Nothing tells a made-up name from a correction, so a copy of the old text is never safe.
    fn has_old_text(&self, value: &str) -> bool {
        let lost_whole = || {
            let [old, new] = [self.old, self.new].map(Folded::new);
            let kept: foldhash::HashSet<_> =
                new.split(Gap::Slight).map(|at| new.slice(at)).collect();
            let has_lost = old.split(Gap::Slight).any(|at| !kept.contains(old.slice(at)));
            // A text of one word may be its own label.
            (has_lost && old.words.len() > 1).then_some(old.text)
        };
        // Few values are so long, even if a copy has less white space.
        2 * value.len() >= self.old.len()
            && (self.lost_whole.get_or_init(lost_whole).as_ref())
                .is_some_and(|old| Folded::new(value).text.contains(old))
    }

    /// The name `Will` is lost even if the new text has the word `will`.
    fn is_lost(&self, hit: &Hit) -> bool {
        let in_new = self.in_new.get_or_init(|| {
            let mut found = HashMap::default();
            self.any_hit(self.new, |hit| {
                *found.entry(hit.spelling.to_owned()).or_insert(true) &= hit.is_lowercase;
                false
            });
            found
        });
        in_new.get(hit.spelling).is_none_or(|&is_only_lowercase| {
            let is_name = hit.term.is_capitalized && hit.term.kind >= Kind::Part;
            is_only_lowercase && is_name && !hit.is_lowercase
        })
    }

    /// Whether any run of whole words in `value`, or of digits, is a term that passes `test`.
    fn any_hit(&self, value: &str, mut test: impl FnMut(&Hit) -> bool) -> bool {
        if self.terms.is_empty() {
            return false;
        }
        let text = Folded::new(value);
        let (words, is_in_capitals) = (&text.words, !value.contains(char::is_lowercase));
        let is_space = |word: usize| words.get(word).is_none_or(|it| it.gap == Gap::Space);
        let mut test = |(spelling, term): (&String, &Term), at: Range<usize>, is_inner| {
            test(&Hit {
                spelling,
                term,
                is_lowercase: words[at.start].is_lowercase,
                is_all: at.len() == words.len(),
                is_spaced: is_space(at.start) && is_space(at.end),
                is_in_capitals,
                is_inner,
            })
        };
        let is_edge = |word: usize| words.get(word).is_none_or(|it| it.gap > Gap::Slight);
        for start in 0..words.len() {
            let word = text.slice(start..start + 1);
            let mut inner =
                inner_digits(word).filter_map(|digits| self.terms.get_key_value(digits));
            if inner.any(|term| test(term, start..start + 1, true)) {
                return true;
            }
            let mut has_spaces = false;
            for end in start + 1..=words.len() {
                let read = text.slice(start..end);
                let mut onward =
                    self.terms.range::<str, _>((Bound::Included(read), Bound::Unbounded));
                let Some((spelling, term)) = onward.next().filter(|(it, _)| it.starts_with(read))
                else {
                    break;
                };
                has_spaces |= end > start + 1 && words[end - 1].gap == Gap::Space;
                // `Ana` is not in `an a`, nor `42` in `10:42`.
                let is_match = spelling == read
                    && (!has_spaces || term.has_spaces || read.len() >= LONG)
                    && (is_edge(start) && is_edge(end) || read.len() >= SHORT);
                if is_match && test((spelling, term), start..end, false) {
                    return true;
                }
            }
        }
        false
    }
}

fn is_digits(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The parts of `word`, if it is a number, that could be a phone number or an id.
fn inner_digits(word: &str) -> impl Iterator<Item = &str> {
    // A credit card has up to 19 digits.
    const MOST_DIGITS: usize = 19;
    let lens = INNER_DIGITS..word.len().min(MOST_DIGITS + 1);
    lens.filter(move |_| is_digits(word))
        .flat_map(move |len| (len..=word.len()).map(move |end| &word[end - len..end]))
}

impl Hit<'_> {
    /// Whether it is in `field` by more than chance.
    fn counts_in(&self, field: Field) -> bool {
        let (len, kind) = (self.spelling.len(), self.term.kind);
        let is_prose = !field.is_vocabulary && !field.is_bookkeeping;
        let equals_masked =
            self.is_all && kind == Kind::Whole && self.term.change == Change::Masked;
        if is_digits(self.spelling) {
            let is_year = len == SHORT && matches!(&self.spelling[..2], "19" | "20");
            return match len {
                _ if field.is_number && !self.is_all => false,
                _ if self.is_inner => !field.is_bookkeeping || len >= INNER_DIGITS_OF_HASH,
                LONG.. => true,
                SHORT.. => !field.is_bookkeeping || field.is_id && equals_masked && !is_year,
                _ if self.is_all && field.is_telling => is_prose,
                2.. => is_prose && kind == Kind::Whole && !field.is_number,
                _ => false,
            };
        }
        // Many a name has an ordinary word, which a label or a sentence may have too.
        let is_label = field.is_vocabulary && !field.is_bookkeeping;
        let is_ordinary = match self.term.change {
            Change::Corrected if self.is_all => is_label,
            Change::Corrected => {
                self.is_lowercase && self.is_spaced || is_label && self.is_in_capitals
            }
            Change::Replaced => is_label && self.is_in_capitals,
            Change::Masked => false,
        };
        match (kind, len) {
            (Kind::Part, _) if is_ordinary => false,
            (_, 2) if equals_masked => true,
            (Kind::Mention, _) => is_prose && len > 2 && !self.is_lowercase,
            (Kind::Plain, _) => is_prose && (len > 2 || self.is_all),
            (_, 1) => is_prose && self.is_all && kind == Kind::Whole,
            (_, 2) => !field.is_bookkeeping && !self.is_lowercase || is_prose && self.is_all,
            _ => true,
        }
    }
}
