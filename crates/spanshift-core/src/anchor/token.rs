//! Cutting texts into tokens. White space is no token, so re-wrapping changes none, and a token is
//! always whole graphemes.

use std::ops::Range;
use std::sync::OnceLock;

use unicode_segmentation::UnicodeSegmentation;

use super::markup;
use super::words::{Bits, Kind, Token, Vocabulary, Word, kind_of};

/// A longer word, such as a gene or Base64, is treated as a script without spaces.
const LONGEST_WORD: usize = 128;

/// A word of no more bytes than this is likely of the kind of `the`, `in`, `la` and `und`.
const SHORT_WORD: usize = 3;

/// About how long a token of prose is, with its white space.
const BYTES_PER_TOKEN: usize = 4;

/// Finding the token at an offset searches only this many bytes' worth of tokens.
const PAGE: usize = 128;

/// How strongly the text is divided between two tokens.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Break {
    Joined,
    Space,
    Clause,
    /// A line end in what looks like the middle of a sentence.
    Wrap,
    Sentence,
    Line,
    /// A blank line, or an end of the text.
    Paragraph,
}

impl Break {
    pub(super) fn ends_line(self) -> bool {
        matches!(self, Self::Wrap | Self::Line | Self::Paragraph)
    }
}

/// One text as tokens.
pub(super) struct Tokens<'a> {
    pub(super) text: &'a str,
    pub(super) ids: Vec<Token>,
    /// The break before each token, and one more for the end.
    pub(super) breaks: Vec<Break>,
    bounds: Vec<[u32; 2]>,
    /// For each page of the text and one more, how many tokens end before it. Built when first used.
    pages: OnceLock<Vec<u32>>,
}

/// Both texts, in one vocabulary.
pub(super) struct Texts<'a> {
    pub(super) old: Tokens<'a>,
    pub(super) new: Tokens<'a>,
    words: Vec<Word>,
}

impl<'a> Texts<'a> {
    /// `blank` has the bytes of each text, in order, that are read as white space.
    pub(super) fn new(old: &'a str, new: &'a str, blank: &[Vec<Range<usize>>; 2]) -> Self {
        let mut vocabulary = Vocabulary::new(old.len() + new.len());
        let [old, new] = [(old, &blank[0]), (new, &blank[1])]
            .map(|(text, blank)| Tokens::new(text, blank, &mut vocabulary));
        let words = vocabulary.finish([&old.ids, &new.ids]);
        Self { old, new, words }
    }

    pub(super) fn vocabulary_len(&self) -> usize {
        self.words.len()
    }

    pub(super) fn word(&self, id: Token) -> Word {
        self.words[id as usize]
    }

    pub(super) fn is_mark(&self, id: Token) -> bool {
        self.word(id).kind == Kind::Mark
    }

    /// About how many words `tokens` make. A script without spaces has two letters to the word.
    pub(super) fn count_words(&self, side: &Tokens, tokens: Range<usize>) -> usize {
        let halves = side.ids[tokens].iter().map(|&id| match self.word(id).kind {
            Kind::Word => 2,
            Kind::Letter => 1,
            Kind::Mark => 0,
        });
        halves.sum::<usize>().div_ceil(2)
    }

    pub(super) fn bits(&self, ids: &[Token]) -> Bits {
        ids.iter().map(|&id| self.word(id).bits).sum()
    }

    /// What a stretch of the old text is worth.
    pub(super) fn old_bits(&self, tokens: Range<usize>) -> Bits {
        self.bits(&self.old.ids[tokens])
    }

    /// The weaker of the breaks before an old token and a new one.
    pub(super) fn common_break(&self, old: usize, new: usize) -> Break {
        self.old.breaks[old].min(self.new.breaks[new])
    }
}

impl<'a> Tokens<'a> {
    fn new(text: &'a str, mut blank: &[Range<usize>], vocabulary: &mut Vocabulary) -> Self {
        let expected = text.len() / BYTES_PER_TOKEN;
        let mut tokens = Self {
            text,
            ids: Vec::with_capacity(expected),
            breaks: Vec::with_capacity(expected),
            bounds: Vec::with_capacity(expected),
            pages: OnceLock::new(),
        };
        let mut at = 0;
        while at < text.len() {
            if let Some(next) = blank.first().filter(|next| next.start <= at) {
                // Only a grapheme that ends in the `<` can have carried us into a tag.
                (at, blank) = (if next.start == at { next.end } else { at }, &blank[1..]);
                continue;
            }
            let (end, kind) = grapheme(text, at);
            let end = if kind == Some(Kind::Word) { word_end(text, end) } else { end };
            if kind == Some(Kind::Word) && end - at > LONGEST_WORD {
                while at < end {
                    let next = grapheme(text, at).0;
                    tokens.push(at..next, vocabulary);
                    at = next;
                }
            } else if kind.is_some() {
                tokens.push(at..end, vocabulary);
            }
            at = end;
            // Most words have one space after them.
            at += usize::from(matches!(text.as_bytes()[at..], [b' ', ..0x80, ..]));
        }
        tokens.breaks.push(Break::Paragraph);
        tokens
    }

    #[inline(always)]
    fn push(&mut self, bytes: Range<usize>, vocabulary: &mut Vocabulary) {
        let previous =
            self.bounds.last().map_or(0..0, |&[start, end]| start as usize..end as usize);
        self.ids.push(vocabulary.intern(self.text, bytes.clone()));
        self.breaks.push(break_between(self.text, &previous, bytes.start));
        self.bounds.push([bytes.start as u32, bytes.end as u32]);
    }

    pub(super) fn len(&self) -> usize {
        self.ids.len()
    }

    /// The bytes from the first of `tokens` to the last. There must be at least one.
    pub(super) fn bytes(&self, tokens: Range<usize>) -> Range<usize> {
        self.bounds[tokens.start][0] as usize..self.bounds[tokens.end - 1][1] as usize
    }

    pub(super) fn slice(&self, tokens: Range<usize>) -> &'a str {
        &self.text[self.bytes(tokens)]
    }

    pub(super) fn token(&self, at: usize) -> &'a str {
        self.slice(at..at + 1)
    }

    /// Whether a token is a capitalized word or a number.
    pub(super) fn is_proper(&self, at: usize) -> bool {
        self.token(at).starts_with(|c: char| c.is_uppercase() || c.is_numeric())
    }

    pub(super) fn is_short_word(&self, at: usize) -> bool {
        let word = self.token(at);
        word.len() <= SHORT_WORD
            && word.starts_with(|c: char| c.is_lowercase() || c.is_uppercase())
            && word.chars().skip(1).all(char::is_lowercase)
    }

    /// The white space before `token`, which may be one past the last. A byte order mark is not
    /// part of it.
    pub(super) fn space_before(&self, token: usize) -> Range<usize> {
        let first = if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let start = token.checked_sub(1).map_or(first, |before| self.bounds[before][1] as usize);
        start..self.bounds.get(token).map_or(self.text.len(), |bounds| bounds[0] as usize)
    }

    /// Whether `bytes` start in a token and end in one.
    pub(super) fn holds_ends(&self, bytes: &Range<usize>) -> bool {
        let tokens = self.overlapping(bytes);
        let held = (!tokens.is_empty()).then(|| self.bytes(tokens));
        held.is_some_and(|held| held.start <= bytes.start && bytes.end <= held.end)
    }

    pub(super) fn is_grapheme_boundary(&self, byte: usize) -> bool {
        let token = self.overlapping(&(byte..byte));
        token.is_empty() || {
            let start = self.bytes(token.clone()).start;
            graphemes(self.slice(token)).any(|bytes| start + bytes.start == byte)
        }
    }

    /// The tokens that end after `bytes` start, and start before they end.
    pub(super) fn overlapping(&self, bytes: &Range<usize>) -> Range<usize> {
        let pages = self.pages.get_or_init(|| {
            let mut ended = 0;
            let ends_before = |token: usize, page: usize| {
                self.bounds.get(token).is_some_and(|bounds| (bounds[1] as usize) < page * PAGE)
            };
            let count = |page| {
                while ends_before(ended, page) {
                    ended += 1;
                }
                ended as u32
            };
            (0..self.text.len() / PAGE + 2).map(count).collect()
        });
        let [low, high] = [0, 1].map(|next| pages[bytes.start / PAGE + next] as usize);
        let first = low
            + self.bounds[low..high].partition_point(|bounds| bounds[1] as usize <= bytes.start);
        // No token is empty, which bounds the second search.
        let rest = &self.bounds[first..self.len().min(first + bytes.len() + 1)];
        first..first + rest.partition_point(|bounds| (bounds[0] as usize) < bytes.end)
    }
}

#[inline(always)]
fn break_between(text: &str, previous: &Range<usize>, next: usize) -> Break {
    match text.as_bytes()[previous.end.saturating_sub(1)..next] {
        [last, b' '] if last.is_ascii_alphanumeric() => Break::Space,
        [last] if last.is_ascii() && !previous.is_empty() => Break::Joined,
        _ => unusual_break(text, previous, next),
    }
}

fn unusual_break(text: &str, previous: &Range<usize>, next: usize) -> Break {
    let Some(last) = text[previous.clone()].chars().next_back() else { return Break::Paragraph };
    let space = &text.as_bytes()[previous.end..next];
    match line_ends(space).take(2).count() {
        0 => match last {
            '。' | '！' | '？' | '।' | '။' | '។' | '།' => Break::Sentence,
            '，' | '、' | '；' | '：' => Break::Clause,
            _ if space.is_empty() => Break::Joined,
            '.' | '!' | '?' | '…' | '؟' | '۔' => Break::Sentence,
            ',' | ';' | ':' | '|' | '،' => Break::Clause,
            _ => Break::Space,
        },
        1 if (last.is_alphanumeric() || matches!(last, ',' | '-'))
            && text[next..].starts_with(char::is_lowercase) =>
        {
            Break::Wrap
        }
        1 => Break::Line,
        _ => Break::Paragraph,
    }
}

/// Each LF, CRLF and lone CR in `space`.
pub(super) fn line_ends(space: &[u8]) -> impl DoubleEndedIterator<Item = Range<usize>> {
    (0..space.len()).filter_map(|at| match space[at] {
        b'\n' if at > 0 && space[at - 1] == b'\r' => Some(at - 1..at + 1),
        b'\n' => Some(at..at + 1),
        b'\r' if space.get(at + 1) != Some(&b'\n') => Some(at..at + 1),
        _ => None,
    })
}

/// The graphemes of `text` that are not white space.
pub(super) fn graphemes(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut at = 0;
    let all = std::iter::from_fn(move || {
        let (end, kind) = (at < text.len()).then(|| grapheme(text, at))?;
        let bytes = std::mem::replace(&mut at, end)..end;
        Some(kind.map(|_| bytes))
    });
    all.flatten()
}

/// The end of the grapheme that starts at `at`, and its kind unless it is white space. A character
/// reference is one grapheme.
#[inline(always)]
fn grapheme(text: &str, at: usize) -> (usize, Option<Kind>) {
    let bytes = text.as_bytes();
    if bytes[at].is_ascii() && bytes[at] != b'&' && bytes.get(at + 1).is_none_or(u8::is_ascii) {
        let kind = match bytes[at] {
            b' ' | b'\t'..=b'\r' => None,
            byte if byte.is_ascii_alphanumeric() => Some(Kind::Word),
            _ => Some(Kind::Mark),
        };
        return (at + 1, kind);
    }
    unicode_grapheme(text, at)
}

fn unicode_grapheme(text: &str, at: usize) -> (usize, Option<Kind>) {
    let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    let reference = markup::reference(&text[at..]);
    // Combining marks after a reference go with its `;`.
    let last = reference.map_or(at, |(len, _)| at + len - 1);
    let grapheme = text[last..].graphemes(true).next().unwrap_or_default();
    let spelled = grapheme.chars().skip(usize::from(reference.is_some()));
    let mut chars = reference.map(|(_, first)| first).into_iter().chain(spelled);
    (last + grapheme.len(), chars.find(|&c| !is_space(c)).map(kind_of))
}

/// The end of a word that reaches at least to `end`. Underscores inside it are part of it.
#[inline]
fn word_end(text: &str, mut end: usize) -> usize {
    // The last of a run of ASCII letters may yet take a combining mark.
    let plain =
        text.as_bytes()[end..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    end += plain;
    match text.as_bytes().get(end) {
        Some(b'_' | b'&' | 0x80..) => end -= plain.min(1),
        _ => return end,
    }
    let mut at = end;
    while at < text.len() {
        let (next, kind) = grapheme(text, at);
        if kind == Some(Kind::Word) {
            end = next;
        } else if text.as_bytes()[at..next] != *b"_" {
            break;
        }
        at = next;
    }
    end
}

pub(super) fn common_prefix(a: &[Token], b: &[Token]) -> usize {
    a.iter().zip(b).take_while(|(a, b)| a == b).count()
}

pub(super) fn common_suffix(a: &[Token], b: &[Token]) -> usize {
    a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
}
