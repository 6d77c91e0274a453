//! A file's text, by lines and columns.

use std::ops::Range;

use bstr::ByteSlice;
use spanshift_core::Unit;

use crate::formats::quote::{Offsets, UNITS};
use crate::formats::text::BOM;

/// What ends a line, in the order in which they are tried.
#[derive(Debug, Clone)]
pub(super) struct Newlines(Vec<String>);

/// As git counts lines, which is SARIF's default too.
impl Default for Newlines {
    fn default() -> Self {
        Self(vec!["\r\n".into(), "\n".into()])
    }
}

impl Newlines {
    /// The default, if there are no `sequences`.
    pub(super) fn new(sequences: impl Iterator<Item = String>) -> Self {
        let sequences: Vec<_> = sequences.filter(|sequence| !sequence.is_empty()).collect();
        if sequences.is_empty() { Self::default() } else { Self(sequences) }
    }

    /// Each line of `text` from `start` on, without its end. A final line end is followed by an
    /// empty line.
    fn split(&self, text: &[u8], mut start: usize) -> Vec<Range<usize>> {
        let mut firsts: Vec<_> = self.0.iter().map(|sequence| sequence.as_bytes()[0]).collect();
        firsts.dedup();
        let (mut lines, mut at) = (Vec::new(), start);
        while let Some(skipped) = text[at..].find_byteset(&firsts) {
            at += skipped;
            match self.0.iter().find(|sequence| text[at..].starts_with_str(sequence)) {
                Some(sequence) => {
                    lines.push(start..at);
                    at += sequence.len();
                    start = at;
                }
                None => at += 1,
            }
        }
        lines.push(start..text.len());
        lines
    }
}

/// Lines and columns count from 1. A byte order mark is in no line.
pub(super) struct Source<'a> {
    pub(super) text: &'a str,
    lines: Vec<Range<usize>>,
    offsets: [Offsets<'a>; UNITS.len()],
}

impl<'a> Source<'a> {
    pub(super) fn new(text: &'a str, newlines: &Newlines) -> Self {
        let start = if text.starts_with(BOM) { BOM.len_utf8() } else { 0 };
        let lines = newlines.split(text.as_bytes(), start);
        Self { text, lines, offsets: UNITS.map(|unit| Offsets::new(text, unit)) }
    }

    pub(super) fn offsets(&self, unit: Unit) -> &Offsets<'a> {
        &self.offsets[UNITS.iter().position(|&other| other == unit).unwrap_or(0)]
    }

    /// The length of the byte order mark, if there is one.
    pub(super) fn mark(&self, unit: Unit) -> usize {
        unit.measure(&self.text[..self.lines[0].start])
    }

    /// How many lines there are, not counting the empty one after a final line end.
    pub(super) fn line_count(&self) -> usize {
        self.lines.len() - usize::from(matches!(&self.lines[..], [_, .., last] if last.is_empty()))
    }

    /// The bytes of `line`, without its end.
    pub(super) fn line(&self, line: usize) -> Option<Range<usize>> {
        self.lines.get(line.checked_sub(1)?).cloned()
    }

    /// The index of the line that holds `byte`.
    fn index_at(&self, byte: usize) -> usize {
        self.lines.partition_point(|line| line.start <= byte).saturating_sub(1)
    }

    /// The bytes of the line that holds `byte`, without its end.
    pub(super) fn line_around(&self, byte: usize) -> Range<usize> {
        self.lines[self.index_at(byte)].clone()
    }

    /// Where the line after the one that holds `byte` starts, or else where the text ends.
    pub(super) fn next_line(&self, byte: usize) -> usize {
        self.lines.get(self.index_at(byte) + 1).map_or(self.text.len(), |line| line.start)
    }

    pub(super) fn whole_lines(&self, bytes: &Range<usize>) -> Range<usize> {
        self.line_around(bytes.start).start..self.line_around(bytes.end).end
    }

    pub(super) fn position(&self, byte: usize, unit: Unit) -> Position {
        let Range { start, end } = self.line_around(byte);
        let before = self.offsets(unit).write(start..byte.clamp(start, end));
        Position { line: self.index_at(byte) + 1, column: before.len() + 1 }
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Position {
    pub(super) line: usize,
    pub(super) column: usize,
}
