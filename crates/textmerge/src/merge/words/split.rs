//! Splitting lines into words, runs of spaces, and single marks.

use std::ops::Range;

use bstr::ByteSlice;

use crate::diff::{Interner, Lines, Token};

/// A run of lines as tokens. Positions count tokens from the start of the run.
pub(super) struct Words<'a> {
    pub(super) tokens: Vec<Token>,
    text: &'a [u8],
    /// Where each token starts in `text`, and then where the text ends.
    bounds: Vec<u32>,
    first_line: u32,
    /// The position at which each line starts, and then the number of tokens.
    line_bounds: Vec<u32>,
}

impl<'a> Words<'a> {
    pub(super) fn new(lines: &Lines<'a>, range: &Range<u32>, interner: &mut Interner) -> Self {
        let (mut tokens, mut bounds, mut line_bounds) = (Vec::new(), vec![0], vec![0]);
        let mut offset = 0;
        for mut line in range.clone().map(|index| lines.line(index)) {
            while let Some(token) = line.split_off(..token_len(line)).filter(|t| !t.is_empty()) {
                tokens.push(interner.intern(token));
                offset += token.len() as u32;
                bounds.push(offset);
            }
            line_bounds.push(tokens.len() as u32);
        }
        let text = lines.slice(range.clone());
        Self { tokens, text, bounds, first_line: range.start, line_bounds }
    }

    /// The positions of some lines, which are numbered as in the whole text.
    pub(super) fn of_lines(&self, lines: &Range<u32>) -> Range<u32> {
        let position = |line: u32| self.line_bounds[(line - self.first_line) as usize];
        position(lines.start)..position(lines.end)
    }

    pub(super) fn bytes(&self, range: Range<u32>) -> &'a [u8] {
        let offset = |position: u32| self.bounds[position as usize] as usize;
        &self.text[offset(range.start)..offset(range.end)]
    }

    pub(super) fn is_blank(&self, range: Range<u32>) -> bool {
        self.bytes(range).chars().all(char::is_whitespace)
    }

    /// The tokens of `range` that are words.
    pub(super) fn words(&self, range: Range<u32>) -> impl Iterator<Item = Token> {
        let class_at = |at: u32| self.bytes(at..at + 1).chars().next().map(class);
        range
            .filter(move |&at| matches!(class_at(at), Some(Class::Letter | Class::Syllable)))
            .map(|at| self.tokens[at as usize])
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Class {
    Letter,
    /// A character of a script that puts no space between words. Each counts as a word.
    Syllable,
    Space,
    Mark,
}

fn class(character: char) -> Class {
    match character {
        '\n' => Class::Mark,
        '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{20000}'..='\u{3ffff}' => {
            Class::Syllable
        }
        // Combining accents, and bytes that are not UTF-8, such as Latin-1's letters.
        '_' | '\u{300}'..='\u{36f}' | char::REPLACEMENT_CHARACTER => Class::Letter,
        _ if character.is_alphanumeric() => Class::Letter,
        _ if character.is_whitespace() => Class::Space,
        _ => Class::Mark,
    }
}

/// How many bytes the first token of `text` has.
fn token_len(text: &[u8]) -> usize {
    let mut characters = text.char_indices();
    let Some((_, len, first)) = characters.next() else { return 0 };
    let run = match class(first) {
        Class::Syllable | Class::Mark => return len,
        run => run,
    };
    // A version, a date or a time is one word: 2.14.1 and 2.15.0 must not make 2.15.1.
    let joins_digits = |at: usize| match text[at - 1..] {
        [before, b'.' | b'-' | b':' | b'/', after, ..] => {
            before.is_ascii_digit() && after.is_ascii_digit()
        }
        _ => false,
    };
    characters
        .find(|&(at, _, character)| class(character) != run && !joins_digits(at))
        .map_or(text.len(), |(at, ..)| at)
}
