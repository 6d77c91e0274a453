//! HTML and XML in a text: character references, and tags that were added or removed.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};

/// The longest character reference, `&CounterClockwiseContourIntegral;`, in bytes.
const LONGEST_REFERENCE: usize = 33;

/// The elements in running text that have no end tag.
const VOID: [&str; 4] = ["br", "hr", "img", "wbr"];

/// The length of the reference, such as `&ouml;`, that `text` starts with, and its character.
pub(super) fn reference(text: &str) -> Option<(usize, char)> {
    let name = text.strip_prefix('&')?.bytes().take(LONGEST_REFERENCE);
    let len = 2 + name.take_while(|&byte| byte.is_ascii_alphanumeric() || byte == b'#').count();
    let spelled = text.get(..len).filter(|spelled| spelled.ends_with(';'))?;
    let decoded = decode(spelled);
    decoded.chars().next().filter(|_| decoded != spelled).map(|first| (len, first))
}

pub(super) fn decode(text: &str) -> Cow<'_, str> {
    // Nearly no word has one, and this is quicker to ask.
    if text.bytes().any(|byte| byte == b'&') {
        html_escape::decode_html_entities(text)
    } else {
        text.into()
    }
}

/// The tags of each text that the other does not have as often, in order.
///
/// They are read as white space, so that they neither divide the words around them nor offer a
/// match for one. A tag that both have as often says where a word is, like any other context.
pub(super) fn changed_tags(texts: [&str; 2]) -> [Vec<Range<usize>>; 2] {
    let mut tags = texts.map(tags);
    let mut surplus = HashMap::<&str, isize>::default();
    for ((text, tags), sign) in texts.iter().zip(&tags).zip([1, -1]) {
        tags.iter().for_each(|tag| *surplus.entry(&text[tag.clone()]).or_default() += sign);
    }
    for (text, tags) in texts.iter().zip(&mut tags) {
        tags.retain(|tag| surplus[&text[tag.clone()]] != 0);
    }
    tags
}

/// The tags of elements that `text` closes somewhere. `<PERSON>` alone is a word in brackets.
fn tags(text: &str) -> Vec<Range<usize>> {
    let found: Vec<_> = text.match_indices('<').filter_map(|(at, _)| tag(text, at)).collect();
    let closed = found.iter().filter(|(bytes, _)| text[bytes.start..].starts_with("</"));
    let elements: HashSet<_> = closed.map(|&(_, name)| name).chain(VOID).collect();
    found.into_iter().filter(|(_, name)| elements.contains(name)).map(|(bytes, _)| bytes).collect()
}

/// The bytes and the name of the tag that starts at `at`.
fn tag(text: &str, at: usize) -> Option<(Range<usize>, &str)> {
    let rest = &text[at + 1..];
    let inside = &rest[..rest.find(['<', '>'])?];
    let name = inside.strip_prefix('/').unwrap_or(inside);
    let name = name.split(|c: char| c.is_whitespace() || c == '/').next()?;
    let end = at + inside.len() + 2;
    // A combining mark would make the `>` part of another grapheme.
    let is_whole = || !text[end..].starts_with(unicode_normalization::char::is_combining_mark);
    (rest[inside.len()..].starts_with('>') && name.starts_with(char::is_alphabetic) && is_whole())
        .then_some((at..end, name))
}
