//! Which function or class a finding is in.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

use blame_core::diff::Lines;

use super::message::words;
use crate::layout::headings;

/// A block that starts with one of these names nothing. Code that is wrapped in one stays itself.
const CONTROL_WORDS: [&str; 20] = [
    "if", "else", "elif", "elsif", "unless", "for", "foreach", "while", "do", "loop", "try",
    "except", "catch", "finally", "begin", "rescue", "with", "switch", "match", "case",
];

/// These do not tell one definition from another.
#[rustfmt::skip]
const MODIFIERS: [&str; 20] = [
    "pub", "crate", "super", "public", "private", "protected", "internal", "export", "default", "static",
    "final", "abstract", "sealed", "open", "async", "await", "unsafe", "const", "let", "var",
];

/// Stands for the headings of the blocks around a line. Equal headings give equal scopes.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct Scope(u64);

/// The innermost function, class or other named block around a line.
pub(super) struct Block {
    /// The scope that it stands in.
    pub(super) outer: Scope,
    /// Its bytes after the heading.
    pub(super) body: Range<usize>,
}

/// The scopes of one text. They take linear time if they are asked for in order.
pub(super) struct Scopes<'a> {
    text: Lines<'a>,
    /// The line after the last that was asked for.
    next: u32,
    /// Each block that is open there, outermost first: its heading, that line's indent, and the scope
    /// inside it.
    open: Vec<(u32, usize, Scope)>,
}

/// Only a line that starts with a word counts, since a formatter moves brackets as it likes.
fn depth(line: &[u8]) -> Option<usize> {
    let code = line.trim_ascii_start();
    let is_word =
        code.first().is_some_and(|&it| it.is_ascii_alphabetic() || it == b'_' || it > 127);
    is_word.then_some(line.len() - code.len())
}

impl<'a> Scopes<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        Self { text: Lines::new(text.as_bytes()), next: 0, open: Vec::new() }
    }

    /// The scope of the last line with words that starts at or before `byte`.
    pub(super) fn at(&mut self, byte: usize) -> Scope {
        let end = self.text.len().min(self.text.line_at(byte) + 1);
        if end < self.next {
            (self.next, self.open) = (0, Vec::new());
        }
        let opened = Vec::from_iter(headings(&self.text, self.next..end, usize::MAX, depth));
        for (line, indent) in opened.into_iter().rev() {
            self.open.truncate(self.open.partition_point(|&(_, outer, _)| outer < indent));
            let outer = self.open.last().map_or_else(Scope::default, |&(.., scope)| scope);
            let heading = String::from_utf8_lossy(self.text.line(line).trim_ascii_start());
            self.open.push((line, indent, outer.inside(&heading)));
        }
        self.next = end;
        self.open.iter().nth_back(1).map_or_else(Scope::default, |&(.., scope)| scope)
    }

    /// The block around the line that was last asked for. Its end is looked for up to the byte `limit`.
    pub(super) fn block(&self, limit: usize) -> Option<Block> {
        let (_, headings) = self.open.split_last()?;
        let &(.., scope) = headings.last().filter(|&&(.., scope)| scope != Scope::default())?;
        let named = headings.iter().position(|&(.., inside)| inside == scope)?;
        let outer = headings[..named].last().map_or_else(Scope::default, |&(.., scope)| scope);
        let (heading, indent, _) = headings[named];
        let start = |line| self.text.offset(line);
        let mut rest = (self.next..self.text.len()).take_while(|&line| start(line) < limit);
        let end = rest.find(|&line| depth(self.text.line(line)).is_some_and(|it| it <= indent));
        Some(Block { outer, body: start(heading + 1)..end.map_or(limit, start) })
    }

    /// The line that was last asked for, and its headings.
    pub(super) fn lines(&self) -> impl Iterator<Item = &[u8]> {
        self.open.iter().map(|&(line, ..)| self.text.line(line))
    }
}

impl Scope {
    /// The scope under `heading`, whose modifiers, type and parameters do not count. A string that comes
    /// first among those does: it names a route or a test, as in `app.get("/old", ...)`.
    fn inside(self, heading: &str) -> Self {
        let mut brackets = heading.match_indices('(').map(|(at, _)| &heading[..at]);
        let head = brackets.find(|it| !it.ends_with(' ') && *it != "pub").unwrap_or(heading);
        let string = heading[head.len()..].strip_prefix('(').and_then(|rest| {
            let quote = rest.chars().next().filter(|it| "'\"`".contains(*it))?;
            rest[1..].split(quote).next()
        });
        let counts = |word: &&str| !MODIFIERS.contains(word);
        if words(head).find(counts).is_some_and(|first| CONTROL_WORDS.contains(&first)) {
            return self;
        }
        let name = if head.len() < heading.len() { function_name(head) } else { None };
        let name = name
            .map_or_else(|| words(head).filter(counts).collect(), |it| Vec::from_iter(words(it)));
        let mut hasher = DefaultHasher::new();
        self.hash(&mut hasher);
        name.into_iter()
            .chain(string.into_iter().flat_map(words))
            .for_each(|it| it.hash(&mut hasher));
        Self(hasher.finish())
    }
}

/// The name that `head` ends with, as `A::run` in `static int A::run`. There is none if what precedes it
/// is a name too: a variable, a key, or the receiver of a method in Go.
fn function_name(head: &str) -> Option<&str> {
    let mut nesting = 0;
    let (before, name) = head.rsplit_once(|c| {
        nesting += i32::from(matches!(c, '>' | ']')) - i32::from(matches!(c, '<' | '['));
        nesting == 0 && c == ' '
    })?;
    let is_named = before.contains('=') || before.contains(": ") || before.ends_with([':', ')']);
    (!is_named).then_some(name)
}
