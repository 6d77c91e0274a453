//! Cuts lines into tokens, the same way wherever the lines are broken.

use std::hash::BuildHasher;
use std::ops::Range;

use foldhash::fast::FixedState;

use super::dialect::Dialect;
use crate::diff::Lines;

/// Stands for a token's text: the text itself up to eight bytes, else a hash.
pub(super) type Key = u64;

/// The key of a text of at most eight bytes.
pub(super) const fn key(text: &[u8]) -> Key {
    let (mut key, mut at) = (0, 0);
    while at < text.len() {
        key = key << 8 | text[at] as Key;
        at += 1;
    }
    key
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(super) enum Kind {
    /// A name, a number, a word of prose, or one character of a script without spaces.
    Word,
    Operator,
    /// `(`, `[` or `{`.
    Open,
    Close,
    /// `,` or `;`.
    Separator,
    /// `'`, `"` or a backtick. The first two share a key.
    Quote,
    /// A line of white space.
    Blank,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Token {
    pub(super) key: Key,
    pub(super) line: u32,
    pub(super) kind: Kind,
    /// The first byte of its text.
    pub(super) byte: u8,
    /// A digest of the white space before it; 0 for none.
    pub(super) space: u16,
    pub(super) starts_line: bool,
    pub(super) ends_line: bool,
    /// Part of a string that opens and closes on its line, the closing quote included.
    pub(super) quoted: bool,
    /// A comment or quotation marker at the start of a line.
    pub(super) leader: bool,
    /// A formatter may add or remove it.
    pub(super) optional: bool,
}

impl Token {
    pub(super) fn is(&self, text: &[u8]) -> bool {
        self.key == key(text)
    }

    /// Whether it is one of `keys`, which [`keys`] makes.
    pub(super) fn is_any(&self, keys: &[Key]) -> bool {
        keys.contains(&self.key)
    }
}

/// The keys of several short texts, as a constant.
macro_rules! keys {
    ($($text:literal)*) => { &const { [$($crate::layout::token::key($text.as_bytes())),*] } };
}
pub(super) use keys;

pub(super) fn scan(text: &Lines, lines: Range<u32>, dialect: Dialect) -> Vec<Token> {
    let mut tokens = Vec::with_capacity(8 * lines.len());
    for line in lines {
        scan_line(text.line(line), line, dialect, &mut tokens);
    }
    tokens
}

fn scan_line(mut rest: &[u8], line: u32, dialect: Dialect, tokens: &mut Vec<Token>) {
    let blank = Token {
        key: key(b"\n"),
        line,
        kind: Kind::Blank,
        byte: 0,
        space: 0,
        starts_line: false,
        ends_line: false,
        quoted: false,
        leader: false,
        optional: false,
    };
    let first = tokens.len();
    let mut space = 0u16;
    while !rest.is_empty() {
        let (kind, length, text) = match dialect {
            Dialect::Markdown => next_in_markdown(rest, tokens.len() == first),
            _ => spelled_as_is(rest, next(rest)),
        };
        rest = &rest[length..];
        if kind == Kind::Blank {
            space = space.wrapping_mul(31).wrapping_add(u16::from(text[length - 1])).max(1);
        } else {
            tokens.push(Token { key: key_of(kind, text), kind, byte: text[0], space, ..blank });
            space = 0;
        }
    }
    if tokens.len() == first {
        tokens.push(Token { optional: true, ..blank });
    }
    let last = tokens.len() - 1;
    tokens[first].starts_line = true;
    tokens[last].ends_line = true;
}

fn key_of(kind: Kind, text: &[u8]) -> Key {
    match text {
        b"'" => key(b"\""),
        // The length of a ruler or a table's border is layout.
        [b'-' | b'=' | b'*' | b'~', _, _, ..] if kind == Kind::Operator => key(&text[..3]),
        _ if text.len() <= 8 => key(text),
        _ => FixedState::default().hash_one(text) | 1 << 63,
    }
}

fn spelled_as_is(text: &[u8], (kind, length): (Kind, usize)) -> (Kind, usize, &[u8]) {
    (kind, length, &text[..length])
}

/// Like [`next`], with one spelling for bullets and one for emphasis.
fn next_in_markdown(text: &[u8], starts_line: bool) -> (Kind, usize, &[u8]) {
    match (text, next(text)) {
        ([b'*' | b'+', b' ', ..], _) if starts_line => (Kind::Operator, 1, b"-"),
        ([b'_', b'_', ..], _) => (Kind::Operator, 2, b"**"),
        ([b'_', ..], _) => (Kind::Operator, 1, b"*"),
        (_, (Kind::Word, length)) => {
            let closing = text[..length].iter().rev().take_while(|&&byte| byte == b'_').count();
            spelled_as_is(text, (Kind::Word, length - closing))
        }
        (_, token) => spelled_as_is(text, token),
    }
}

/// The kind and length of the token, or the one white-space character, that `text` starts with.
fn next(text: &[u8]) -> (Kind, usize) {
    let run =
        |from: usize, byte: u8| from + text[from..].iter().take_while(|&&b| b == byte).count();
    match *text {
        [b' ' | b'\t'..=b'\r', ..] => (Kind::Blank, 1),
        [b'(' | b'[' | b'{', ..] => (Kind::Open, 1),
        [b')' | b']' | b'}', ..] => (Kind::Close, 1),
        [b',', ..] => (Kind::Separator, 1),
        [b';', b';', ..] => (Kind::Separator, 2),
        [b';', ..] => (Kind::Separator, 1),
        [b'\'' | b'"' | b'`', ..] => (Kind::Quote, 1),
        [b'/', b'/', b'!', ..] | [b'!', b'=', b'=', ..] => (Kind::Operator, 3),
        [b'/', b'*', ..] => (Kind::Operator, run(1, b'*')),
        [b'#' | b':', b':', ..]
        | [b'!' | b'<' | b'>', b'=', ..]
        | [b'=' | b'-', b'>', ..]
        | [b'\\', b'\\', ..]
        | [b'&', b'&', ..]
        | [b'|', b'|', ..]
        | [b'+', b'+', ..] => (Kind::Operator, 2),
        [byte @ (b'/' | b'#' | b'-' | b'=' | b'*' | b'~' | b'%'), ..] => {
            (Kind::Operator, run(0, byte))
        }
        _ => match word_length(text) {
            0 => lone_character(text),
            length => (Kind::Word, length),
        },
    }
}

fn word_length(text: &[u8]) -> usize {
    let mut length = 0;
    loop {
        length += match text.get(length) {
            Some(byte) if byte.is_ascii_alphanumeric() || *byte == b'_' => 1,
            Some(0x80..) => match bstr::decode_utf8(&text[length..]) {
                (Some(c), _) if !c.is_alphanumeric() || wraps_anywhere(c) => return length,
                // What is not UTF-8 is taken for letters of an older encoding.
                (_, bytes) => bytes,
            },
            _ => return length,
        };
    }
}

fn lone_character(text: &[u8]) -> (Kind, usize) {
    match bstr::decode_utf8(text) {
        (Some(c), length) if c.is_whitespace() || c == '\u{feff}' => (Kind::Blank, length),
        (Some(c), length) if c.is_alphanumeric() => (Kind::Word, length),
        (_, length) => (Kind::Operator, length),
    }
}

/// Thai, Lao, Burmese, Khmer, Chinese, Japanese and Korean lines break between any two letters.
fn wraps_anywhere(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{109f}' | '\u{1780}'..='\u{17ff}' | '\u{2e80}'..)
}
