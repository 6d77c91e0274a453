//! White space as spaCy tokenizes it: one space after a token belongs to no token, and all the rest
//! of a stretch is one.

use std::ops::Range;

/// Python's `isspace`, which also takes the four separators of ASCII.
pub(super) fn is_space(c: char) -> bool {
    c.is_whitespace() || ('\x1c'..='\x1f').contains(&c)
}

/// The stretch of white space around `at`, which may be empty.
fn stretch(text: &str, at: usize) -> Range<usize> {
    let after = &text[at..];
    text[..at].trim_end_matches(is_space).len()
        ..at + after.len() - after.trim_start_matches(is_space).len()
}

/// The token in the white space around `at`, which may be empty.
pub(super) fn token(text: &str, at: usize) -> Range<usize> {
    let Range { start, end } = stretch(text, at);
    start + usize::from(start > 0 && text[start..end].starts_with(' '))..end
}

/// `bytes` without the white space at their ends that is not a whole token.
pub(super) fn snap(text: &str, bytes: Range<usize>) -> Range<usize> {
    let (first, last) = (token(text, bytes.start), token(text, bytes.end));
    let start = if bytes.start <= first.start { first.start } else { first.end };
    let end = if bytes.end == last.end && !last.is_empty() {
        last.end
    } else {
        stretch(text, bytes.end).start
    };
    start..end.max(start)
}
