//! Cutting texts into tokens. White space is no token, so re-wrapping changes none, and a token is
//! always whole graphemes.

use std::ops::Range;
use std::sync::OnceLock;

use unicode_segmentation::UnicodeSegmentation;

use super::words::{Bits, Kind, Token, Vocabulary, Word, kind_of};

/// A longer word, such as a gene or Base64, is treated as a script without spaces.
const LONGEST_WORD: usize = 128;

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
    pub(super) fn new(old: &'a str, new: &'a str) -> Self {
        let mut vocabulary = Vocabulary::new(old.len() + new.len());
        let [old, new] = [old, new].map(|text| Tokens::new(text, &mut vocabulary));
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
    fn new(text: &'a str, vocabulary: &mut Vocabulary) -> Self {
        let mut tokens = Self {
            text,
            ids: Vec::new(),
            breaks: Vec::new(),
            bounds: Vec::new(),
            pages: OnceLock::new(),
        };
        let (mut at, mut previous) = (0, 0..0);
        while at < text.len() {
            let (end, kind) = grapheme(text, at);
            let end = if kind == Some(Kind::Word) { word_end(text, end) } else { end };
            let mut push = |bytes: Range<usize>| {
                tokens.ids.push(vocabulary.intern(text, bytes.clone()));
                tokens.breaks.push(break_between(text, &previous, bytes.start));
                tokens.bounds.push([bytes.start as u32, bytes.end as u32]);
                previous = bytes;
            };
            if kind == Some(Kind::Word) && end - at > LONGEST_WORD {
                while at < end {
                    let next = grapheme(text, at).0;
                    push(at..next);
                    at = next;
                }
            } else if kind.is_some() {
                push(at..end);
            }
            at = end;
        }
        tokens.breaks.push(Break::Paragraph);
        tokens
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

    /// The white space before `token`, which may be one past the last. A byte order mark is not
    /// part of it.
    pub(super) fn space_before(&self, token: usize) -> Range<usize> {
        let first = if self.text.starts_with('\u{feff}') { '\u{feff}'.len_utf8() } else { 0 };
        let start = token.checked_sub(1).map_or(first, |before| self.bounds[before][1] as usize);
        start..self.bounds.get(token).map_or(self.text.len(), |bounds| bounds[0] as usize)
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

/// The end of the grapheme that starts at `at`, and its kind unless it is white space.
#[inline(always)]
fn grapheme(text: &str, at: usize) -> (usize, Option<Kind>) {
    let bytes = text.as_bytes();
    if bytes[at].is_ascii() && bytes.get(at + 1).is_none_or(u8::is_ascii) {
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
    let grapheme = text[at..].graphemes(true).next().unwrap_or_default();
    let is_space = |c: char| c.is_whitespace() || matches!(c, '\u{feff}' | '\u{200b}');
    (at + grapheme.len(), grapheme.chars().find(|&c| !is_space(c)).map(kind_of))
}

/// The end of a word that reaches at least to `end`. Underscores inside it are part of it.
#[inline]
fn word_end(text: &str, mut end: usize) -> usize {
    // The last of a run of ASCII letters may yet take a combining mark.
    let plain =
        text.as_bytes()[end..].iter().take_while(|byte| byte.is_ascii_alphanumeric()).count();
    end += plain;
    match text.as_bytes().get(end) {
        Some(b'_' | 0x80..) => end -= plain.min(1),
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

fn break_between(text: &str, previous: &Range<usize>, next: usize) -> Break {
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
