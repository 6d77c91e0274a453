//! Where graphemes and words end.

use std::ops::Range;

use unicode_segmentation::UnicodeSegmentation;

use super::markup;
use super::words::{Kind, kind_of};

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
pub(super) fn grapheme(text: &str, at: usize) -> (usize, Option<Kind>) {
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
pub(super) fn word_end(text: &str, mut end: usize) -> usize {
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
