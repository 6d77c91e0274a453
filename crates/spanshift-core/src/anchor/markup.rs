//! Markup in a text: character references, and the tags of HTML and XML and the links of Markdown
//! that were added or removed.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use unicode_segmentation::GraphemeCursor;

/// The longest character reference, `&CounterClockwiseContourIntegral;`, in bytes.
const LONGEST_REFERENCE: usize = 33;

/// The elements in running text that have no end tag.
const VOID: [&str; 4] = ["br", "hr", "img", "wbr"];

/// The longest address of a link with its title, in bytes. Browsers long took no more.
const LONGEST_ADDRESS: usize = 2048;

/// The longest label of a link, in bytes. CommonMark allows 999 characters.
const LONGEST_LABEL: usize = 999;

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

/// The tags of each text that the other does not have as often, and the syntax of links to
/// addresses or labels that the other does not have at all, in order.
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
    let markdown = texts.map(Markdown::new);
    for (side, tags) in tags.iter_mut().enumerate() {
        tags.extend(markdown[side].syntax_beyond(&markdown[1 - side]));
        tags.sort_by_key(|bytes| bytes.start);
    }
    tags
}

/// A link of Markdown. Its address or label often repeats the words of its text.
struct Link<'a> {
    /// Its address, or the label that stands for one.
    target: &'a str,
    /// What is not its text, such as `[` and `](address)`.
    syntax: [Range<usize>; 2],
}

/// The links of one text.
#[derive(Default)]
struct Markdown<'a> {
    text: &'a str,
    /// Those with an address: `[text](address)`, and `[label]: address`, which has no text.
    addressed: Vec<Link<'a>>,
    /// What looks like `[text][label]`, `[label][]` or `[label]`.
    references: Vec<Link<'a>>,
    defined: HashSet<String>,
}

impl<'a> Markdown<'a> {
    fn new(text: &'a str) -> Self {
        let mut found = Self { text, ..Self::default() };
        let (mut opens, mut read) = (Vec::new(), 0);
        for (at, byte) in text.bytes().enumerate().filter(|(_, byte)| matches!(byte, b'[' | b']')) {
            if at < read {
                continue;
            } else if byte == b'[' {
                opens.push(at);
            } else if let Some(open) = opens.pop() {
                if let Some(link) = link(text, open, at) {
                    found.addressed.push(link);
                } else if let Some(link) = definition(text, open, at) {
                    found.defined.insert(label(&text[open + 1..at]));
                    found.addressed.push(link);
                } else if let Some(link) = reference_link(text, open, at) {
                    read = link.syntax[1].end;
                    found.references.push(link);
                }
            }
        }
        found
    }

    /// The syntax of the links whose address or label `other` does not have.
    fn syntax_beyond(&self, other: &Self) -> Vec<Range<usize>> {
        let targets: HashSet<_> = other.addressed.iter().map(|link| link.target).collect();
        let mut alone: Vec<_> =
            self.addressed.iter().filter(|link| !targets.contains(link.target)).collect();
        if !alone.is_empty() {
            let bare: HashSet<_> = addresses(other.text).collect();
            alone.retain(|link| {
                let mut pieces = addresses(link.target).peekable();
                pieces.peek().is_none() || !pieces.all(|piece| bare.contains(piece))
            });
        }
        // In code, `rows[0][1]` is no link, and nothing defines its label.
        if !self.defined.is_empty() {
            let form = |link: &Link| (label(link.target), link.syntax[1].len());
            let used: HashSet<_> = other.references.iter().map(form).collect();
            let is_alone =
                |form: (String, _)| self.defined.contains(&form.0) && !used.contains(&form);
            alone.extend(self.references.iter().filter(|link| is_alone(form(link))));
        }
        alone.into_iter().flat_map(|link| link.syntax.clone()).collect()
    }
}

/// A label without the differences that Markdown ignores in one.
fn label(text: &str) -> String {
    text.split_whitespace().collect::<Vec<_>>().join(" ").to_lowercase()
}

/// The line `[label]: address`, whose label is between the brackets at `open` and `close`.
fn definition(text: &str, open: usize, close: usize) -> Option<Link<'_>> {
    let rest = text[close + 1..].strip_prefix(':').filter(|_| close - open <= LONGEST_LABEL)?;
    let before = text[..open].trim_end_matches(' ');
    let rest = (before.is_empty() || before.ends_with('\n')).then(|| rest.trim_start())?;
    let line = rest.lines().next()?;
    let end = text.len() - rest.len() + line.trim_end().len();
    let target = address(line).filter(|_| ends_grapheme(text, end))?;
    Some(Link { target, syntax: [open..close, close..end] })
}

/// The link by a label whose text is between the brackets at `open` and `close`.
fn reference_link(text: &str, open: usize, close: usize) -> Option<Link<'_>> {
    let second = text[close + 1..].strip_prefix('[').and_then(|rest| {
        let len = rest.bytes().take(LONGEST_LABEL).position(|byte| matches!(byte, b'[' | b']'))?;
        rest[len..].starts_with(']').then_some(&rest[..len])
    });
    let target = second.filter(|label| !label.is_empty()).unwrap_or(&text[open + 1..close]);
    let syntax = [open..open + 1, close..close + 1 + second.map_or(0, |label| label.len() + 2)];
    let is_whole = syntax.iter().all(|bytes| ends_grapheme(text, bytes.end));
    (is_whole && target.len() <= LONGEST_LABEL).then_some(Link { target, syntax })
}

/// The link whose text is between the brackets at `open` and `close`.
fn link(text: &str, open: usize, close: usize) -> Option<Link<'_>> {
    let after = Some(&text[close + 1..]).filter(|after| after.starts_with('('))?;
    let mut depth = 0;
    let end =
        after.bytes().take(LONGEST_ADDRESS).take_while(|&byte| byte != b'\n').position(|byte| {
            depth += i32::from(byte == b'(') - i32::from(byte == b')');
            depth == 0
        })?;
    let syntax = [open..open + 1, close..close + end + 2];
    let is_whole = syntax.iter().all(|bytes| ends_grapheme(text, bytes.end));
    // A file at the root, such as `LICENSE`, is often its link's text.
    let inside = &after[1..end];
    let target = address(inside).or((*inside == text[open + 1..close]).then_some(inside));
    target.filter(|_| is_whole).map(|target| Link { target, syntax })
}

/// The address that `text` is, apart from a title after it.
fn address(text: &str) -> Option<&str> {
    let mut words = text.split_whitespace();
    let address = words.next()?;
    // In code, `handlers[0](event.name)` is a call.
    let is_address =
        address.contains(['/', '#']) || [".md", ".html"].iter().any(|it| address.ends_with(it));
    let is_rest_title = words.next().is_none_or(|title| title.starts_with(['"', '\'']));
    (is_address && is_rest_title).then_some(address)
}

/// The pieces of `text` that could be addresses, whether in links or bare.
fn addresses(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split(|c: char| c.is_whitespace() || "()<>[]\"'`".contains(c));
    pieces
        .map(|piece| piece.trim_end_matches(['.', ',', ';', ':']))
        .filter(|it| it.contains(['/', '#', '.']))
}

/// A combining mark would make the last character of a tag part of another grapheme.
fn ends_grapheme(text: &str, end: usize) -> bool {
    let mut cursor = GraphemeCursor::new(end, text.len(), true);
    cursor.is_boundary(text, 0) != Ok(false)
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
    (rest[inside.len()..].starts_with('>')
        && name.starts_with(char::is_alphabetic)
        && ends_grapheme(text, end))
    .then_some((at..end, name))
}
