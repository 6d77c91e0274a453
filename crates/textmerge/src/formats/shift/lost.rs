//! The text that a document has lost, and whether a value gives any of it away.
//!
//! Each edited or deleted span adds *terms*: its whole old text, and its names and numbers one by
//! one. A term is *lost* if the new text does not have it as a word. If `Dr. Orla Quill` became
//! `[NAME]`, the terms are `drorlaquill`, `orla` and `quill`, and `ask QUILL` gives one away. The shorter
//! and plainer a term is, the fewer are the places where it is taken for more than chance.

use std::collections::BTreeMap;
use std::ops::{Bound, Range};
use std::sync::OnceLock;

use foldhash::HashMap;

use super::copies::Replacement;
use super::folded::{Folded, Gap};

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

struct Term {
    kind: Kind,
    is_capitalized: bool,
    has_spaces: bool,
}

/// What a value is to its row.
#[derive(Clone, Copy, Default)]
pub(super) struct Field {
    /// It is a key or a label, from a vocabulary that has ordinary words.
    pub(super) is_vocabulary: bool,
    /// It is a tool's own id, time or count.
    pub(super) is_bookkeeping: bool,
    /// It is a quote, a token or a fact such as an age, so that even a small number counts.
    pub(super) is_telling: bool,
    pub(super) is_number: bool,
}

/// A term where a text has it.
struct Hit<'t> {
    spelling: &'t str,
    term: &'t Term,
    is_lowercase: bool,
    /// Whether the text has nothing else.
    is_all: bool,
}

pub(super) struct LostText<'a> {
    new: &'a str,
    /// In order, so that a search can tell whether any starts with what it has read.
    terms: BTreeMap<String, Term>,
    /// The terms that the new text has, and whether only in small letters. Most runs never ask.
    in_new: OnceLock<HashMap<String, bool>>,
    /// Whether the new text is all in small letters, which then say nothing of a word.
    is_uncased: OnceLock<bool>,
}

impl<'a> LostText<'a> {
    pub(super) fn new(new: &'a str) -> Self {
        Self { new, terms: BTreeMap::new(), in_new: OnceLock::new(), is_uncased: OnceLock::new() }
    }

    pub(super) fn is_empty(&self) -> bool {
        self.terms.is_empty()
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
        let is_masked = span.new.starts_with(['[', '<', '{', '*'])
            || !span.new.is_empty()
                && !span.new.contains(char::is_lowercase)
                && new.text.is_ascii();
        let is_private = is_name && (is_masked || span.old.contains('@'));
        let is_uncased = || *self.is_uncased.get_or_init(|| !self.new.contains(char::is_uppercase));
        let is_common = |at: &Range<usize>| COMMON.split(' ').any(|it| it == old.slice(at.clone()));
        let is_ordinary = |at: &Range<usize>| old.words[at.start].is_lowercase && !is_private;

        let all = 0..old.words.len();
        let is_plain = words.len() == 1 && (is_ordinary(&all) || is_common(&all));
        let mut terms = vec![(all, if is_plain { Kind::Plain } else { Kind::Whole })];
        let parts = words.iter().filter(|at| words.len() > 1 && !old.words[at.start].is_unspaced);
        for at in parts.filter(|at| !is_common(at)) {
            terms.extend(match (is_name, is_ordinary(at)) {
                (true, false) => Some((at.clone(), Kind::Part)),
                (true, true) => is_uncased().then(|| (at.clone(), Kind::Plain)),
                (false, false) => (at.start > 0).then(|| (at.clone(), Kind::Mention)),
                (false, true) => None,
            });
        }
        // In a script without spaces, a surname or a given name is most often two characters.
        for at in old.split(Gap::Space).filter(|at| is_name && (2..=5).contains(&at.len())) {
            if old.words[at.clone()].iter().all(|word| word.is_unspaced) {
                terms.extend([at.start, at.end - 2].map(|start| (start..start + 2, Kind::Part)));
            }
        }

        let own: foldhash::HashSet<_> = (new.split(Gap::Punctuation).map(|at| new.slice(at)))
            .chain([&*new.text])
            // `Pari` lives on in `Paris`.
            .flat_map(|word| [word, word.strip_suffix(char::is_alphabetic).unwrap_or(word)])
            .collect();
        for (at, kind) in terms.into_iter().filter(|(at, _)| !own.contains(old.slice(at.clone()))) {
            let blank = Term { kind, is_capitalized: false, has_spaces: false };
            let term = self.terms.entry(old.slice(at.clone()).to_owned()).or_insert(blank);
            term.kind = term.kind.max(kind);
            term.is_capitalized |= !old.words[at.start].is_lowercase;
            term.has_spaces |= old.words[at][1..].iter().any(|word| word.gap == Gap::Space);
        }
    }

    /// Whether `value` has a lost term at all, be it by chance.
    pub(super) fn may_be_in(&self, value: &str) -> bool {
        value != self.new && self.any_hit(&Folded::new(value), |hit| self.is_lost(hit))
    }

    pub(super) fn is_in(&self, value: &str, field: Field) -> bool {
        value != self.new
            && self.any_hit(&Folded::new(value), |hit| hit.counts_in(field) && self.is_lost(hit))
            && !(value.len() >= SHORTEST_QUOTE && self.new.contains(value))
    }

    /// The name `Will` is lost even if the new text has the word `will`.
    fn is_lost(&self, hit: &Hit) -> bool {
        let in_new = self.in_new.get_or_init(|| {
            let mut found = HashMap::default();
            self.any_hit(&Folded::new(self.new), |hit| {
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

    /// Whether any run of whole words in `text` is a term that passes `test`.
    fn any_hit(&self, text: &Folded, mut test: impl FnMut(&Hit) -> bool) -> bool {
        let words = &text.words;
        let is_edge = |word: usize| words.get(word).is_none_or(|it| it.gap > Gap::Slight);
        for start in 0..words.len() {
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
                let (is_lowercase, is_all) =
                    (words[start].is_lowercase, end - start == words.len());
                if is_match && test(&Hit { spelling, term, is_lowercase, is_all }) {
                    return true;
                }
            }
        }
        false
    }
}

impl Hit<'_> {
    /// Whether it is in `field` by more than chance.
    fn counts_in(&self, field: Field) -> bool {
        let (len, kind) = (self.spelling.len(), self.term.kind);
        let is_prose = !field.is_vocabulary && !field.is_bookkeeping;
        if self.spelling.bytes().all(|byte| byte.is_ascii_digit()) {
            return match len {
                _ if field.is_number && !self.is_all => false,
                LONG.. => true,
                SHORT.. => !field.is_bookkeeping,
                _ if self.is_all && field.is_telling => is_prose,
                2.. => is_prose && kind == Kind::Whole && !field.is_number,
                _ => false,
            };
        }
        match (kind, len) {
            (Kind::Mention, _) => is_prose && len > 2 && !self.is_lowercase,
            (Kind::Plain, _) => is_prose && (len > 2 || self.is_all),
            (_, 1) => is_prose && self.is_all && kind == Kind::Whole,
            (_, 2) => !field.is_bookkeeping && !self.is_lowercase || is_prose && self.is_all,
            _ => true,
        }
    }
}
