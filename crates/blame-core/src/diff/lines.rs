//! Splitting text into lines. A line includes its `\n`; the last one may lack it.

use std::borrow::Cow;
use std::ops::Range;

/// The longest text that can be diffed, which is git's limit too. It keeps every line number and
/// byte offset within an `i32`. Callers refuse longer input.
pub const MAX_TEXT_LEN: usize = 1023 * 1024 * 1024;

/// Git's test for content that is not text: a zero byte among the first 8,000.
pub fn is_binary(content: &[u8]) -> bool {
    memchr::memchr(0, &content[..content.len().min(8000)]).is_some()
}

/// The lines of `text`, in order.
pub fn split_lines(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut rest = text;
    std::iter::from_fn(move || {
        let len = memchr::memchr(b'\n', rest).map_or(rest.len(), |newline| newline + 1);
        rest.split_off(..len).filter(|line| !line.is_empty())
    })
}

/// A text of at most [`MAX_TEXT_LEN`] bytes whose lines can be had by number, from 0.
#[derive(Debug, Clone)]
pub struct Lines<'a> {
    text: &'a [u8],
    /// Where each line starts, and then where the text ends.
    bounds: Cow<'a, [u32]>,
}

impl<'a> Lines<'a> {
    /// Finds the lines of `text`.
    pub fn new(text: &'a [u8]) -> Self {
        let mut bounds = Vec::with_capacity(text.len() / 32 + 2);
        bounds.push(0);
        bounds.extend(memchr::memchr_iter(b'\n', text).map(|newline| newline as u32 + 1));
        if text.last().is_some_and(|&byte| byte != b'\n') {
            bounds.push(text.len() as u32);
        }
        Self { text, bounds: bounds.into() }
    }

    /// Lines whose bounds are known: where each starts, and then where the text ends.
    pub(super) fn with_bounds(text: &'a [u8], bounds: &'a [u32]) -> Self {
        Self { text, bounds: bounds.into() }
    }

    /// How many lines there are.
    #[allow(clippy::len_without_is_empty)]
    pub fn len(&self) -> u32 {
        self.bounds.len() as u32 - 1
    }

    /// The bytes of one line.
    #[inline]
    pub fn line(&self, index: u32) -> &'a [u8] {
        self.slice(index..index + 1)
    }

    /// The bytes of a run of lines.
    #[inline]
    pub fn slice(&self, lines: Range<u32>) -> &'a [u8] {
        &self.text[self.offset(lines.start)..self.offset(lines.end)]
    }

    /// Where line `index` starts; for [`len`](Self::len), where the text ends.
    #[inline]
    pub fn offset(&self, index: u32) -> usize {
        self.bounds[index as usize] as usize
    }

    /// The lines, in order.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = &'a [u8]> {
        self.bounds.windows(2).map(|line| &self.text[line[0] as usize..line[1] as usize])
    }
}
