//! A text as bare words, so that a name is found however a field spells it.
//!
//! `Orla Quill`, `ORLA_QUILL`, `orlaQuill` and `Órla  Quill` all become `orlaquill`, with the place
//! where each word starts.

use std::ops::Range;

use percent_encoding::percent_decode_str;
use unicode_normalization::char::is_combining_mark;

use crate::fold::push_folded;

/// The most characters that an address has before its `@`.
const LONGEST_USER: usize = 64;

/// What divides a word from the one before it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Gap {
    /// A change of case, the edge of a number, or one sign between two digits. Ids and timestamps
    /// are full of these.
    Slight,
    Punctuation,
    Space,
}

pub(super) struct Word {
    /// In [`Folded::text`].
    start: usize,
    pub(super) gap: Gap,
    /// Whether it starts with a small letter.
    pub(super) is_lowercase: bool,
    /// Whether it is one character of a script that has no spaces.
    pub(super) is_unspaced: bool,
}

pub(super) struct Folded {
    /// The letters and digits, in lower case and without accents.
    pub(super) text: String,
    pub(super) words: Vec<Word>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Lowercase,
    /// A capital, or a letter of a script that has none.
    Letter,
    Digit,
    Unspaced,
}

fn class(c: char) -> Option<Class> {
    Some(match c {
        _ if !c.is_alphanumeric() => return None,
        // Thai, Lao, Myanmar, Khmer, kana, ideographs, and Hangul, which joins particles to a name.
        '\u{e00}'..='\u{eff}'
        | '\u{1000}'..='\u{109f}'
        | '\u{1780}'..='\u{17ff}'
        | '\u{3040}'..='\u{9fff}'
        | '\u{ac00}'..='\u{faff}'
        | '\u{20000}'.. => Class::Unspaced,
        _ if c.is_lowercase() => Class::Lowercase,
        _ if c.is_numeric() => Class::Digit,
        _ => Class::Letter,
    })
}

impl Folded {
    pub(super) fn new(text: &str) -> Self {
        let mut folded = Self { text: String::with_capacity(text.len()), words: Vec::new() };
        // The class of the last letter or digit, and where it ends.
        let mut last = None;
        for (at, c) in text.char_indices() {
            let end = at + c.len_utf8();
            if !c.is_ascii() && is_combining_mark(c) {
                if let Some((_, last_end)) = last.as_mut().filter(|(_, end)| *end == at) {
                    *last_end = end;
                    push_folded(&mut folded.text, c);
                }
                continue;
            }
            let Some(class) = class(c) else { continue };
            let gap = last.map_or(Some(Gap::Space), |(before, from)| {
                gap(before, &text[from..at], class).or_else(|| {
                    // In `oquill@`, an initial stands before the surname.
                    let is_second = folded.words.last()?.start + 1 == folded.text.len();
                    let is_user = || {
                        text[at..].chars().take(LONGEST_USER).find(|c| !c.is_alphabetic())
                            == Some('@')
                    };
                    (is_second && is_user()).then_some(Gap::Slight)
                })
            });
            folded.words.extend(gap.map(|gap| Word {
                start: folded.text.len(),
                gap,
                is_lowercase: class == Class::Lowercase,
                is_unspaced: class == Class::Unspaced,
            }));
            push_folded(&mut folded.text, c);
            last = Some((class, end));
        }
        folded
    }

    /// Some of the words, run together.
    pub(super) fn slice(&self, words: Range<usize>) -> &str {
        let start = |word: usize| self.words.get(word).map_or(self.text.len(), |it| it.start);
        &self.text[start(words.start)..start(words.end)]
    }

    /// The stretches of words between gaps of at least `gap`.
    pub(super) fn split(&self, gap: Gap) -> impl Iterator<Item = Range<usize>> {
        let mut end = 0;
        self.words.chunk_by(move |_, next| next.gap < gap).map(move |words| {
            end += words.len();
            end - words.len()..end
        })
    }
}

/// What `text` spells, if it may have the escapes of an address (`%C3%A9`) or of JSON (`\u00e9`).
pub(super) fn unescaped(text: &str) -> Option<String> {
    let text = text.contains(['%', '\\']).then(|| percent_decode_str(text).decode_utf8_lossy())?;
    let mut pieces = text.split('\\');
    let mut units: Vec<_> = pieces.next()?.encode_utf16().collect();
    for piece in pieces.filter(|piece| !piece.is_empty()) {
        let coded = || {
            let (hex, rest) = piece.strip_prefix('u')?.split_at_checked(4)?;
            Some((u16::from_str_radix(hex, 16).ok()?, rest))
        };
        let space = (u16::from(b' '), piece.strip_prefix(['n', 'r', 't']).unwrap_or(piece));
        let (unit, rest) = coded().unwrap_or(space);
        units.push(unit);
        units.extend(rest.encode_utf16());
    }
    Some(String::from_utf16_lossy(&units))
}

fn gap(before: Class, between: &str, after: Class) -> Option<Gap> {
    use Class::{Digit, Letter, Lowercase, Unspaced};
    match (before, between, after) {
        _ if between.contains(char::is_whitespace) => Some(Gap::Space),
        (Unspaced, ..) | (.., Unspaced) => Some(Gap::Punctuation),
        (Digit, "", Digit) | (Letter, "", Letter | Lowercase) | (Lowercase, "", Lowercase) => None,
        (_, "", _) | (Digit, "-" | "." | "/" | ":" | ",", Digit) => Some(Gap::Slight),
        _ => Some(Gap::Punctuation),
    }
}
