//! Plain text and light markup: paragraphs, bullets and headings, nested by their indentation.
//!
//! No markup is known for sure here, so any line that might have a meaning as a line is a block of
//! its own. Only within running text, and within open brackets, is a line break mere layout.

use std::ops::Range;

use bstr::ByteSlice;

use super::words::split;
use super::{BOM, Builder, Kind, Traits, Tree, digest, digest_of_words};

const DOCUMENT: Kind = Kind::new(1, Traits::DOCUMENT);
/// A paragraph, with all that is indented under it.
const BLOCK: Kind = Kind::new(2, Traits::NONE);
const BULLET: Kind = Kind::new(3, Traits::ENTRY);
const SECTION: Kind = Kind::new(4, Traits::SECTION);
const TEXT: Kind = Kind::new(5, Traits::PROSE.and(Traits::BODY));
const QUOTATION: Kind = Kind::new(6, Traits::PROSE);
const WORD: Kind = Kind::new(7, Traits::NONE);
const MARK: Kind = Kind::new(8, Traits::TOKEN);

/// How many lines an open bracket may keep together.
const MAX_BRACKETED_LINES: usize = 100;

/// How many words a quotation may have.
const MAX_QUOTED: usize = 1000;

/// A line that is not blank, without its indentation and its end.
struct Line {
    bytes: Range<usize>,
    indent: usize,
    follows_blank: bool,
}

pub(super) fn read(text: &[u8]) -> Option<Tree<'_>> {
    let mut out = Builder::new(text, DOCUMENT);
    let all = lines(text);
    // The indentation of each open block, and the underline of each open section around those.
    let (mut blocks, mut sections) = (Vec::<usize>::new(), Vec::<u8>::new());
    let mut rest = &all[..];
    while let [first, later @ ..] = rest {
        let line = &text[first.bytes.clone()];
        while blocks.pop_if(|indent| *indent >= first.indent).is_some() {
            let ends_list =
                out.tree[out.innermost()].kind == BULLET.id && marker_len(line).is_none();
            // Most markup needs a blank line after a list.
            out.tree.faults += usize::from(ends_list && !first.follows_blank);
            out.close(0);
        }
        let underline = later.first().filter(|next| blocks.is_empty() && !next.follows_blank);
        if let Some(underline) =
            underline.filter(|next| is_rule(&text[next.bytes.clone()]) && !is_rule(line))
        {
            let mark = text[underline.bytes.start];
            let level = sections.iter().position(|&open| open == mark).unwrap_or(sections.len());
            sections.drain(level..).for_each(|_| _ = out.close(0));
            sections.push(mark);
            let section = out.open(SECTION, first.bytes.start);
            out.node(section).name = Some(digest_of_words(line));
            running_text(&mut out, first.bytes.clone());
            out.leaf(MARK, underline.bytes.clone(), mark);
            rest = &later[1..];
            continue;
        }
        let (paragraph, after) = rest.split_at(paragraph_len(text, rest));
        let end = paragraph[paragraph.len() - 1].bytes.end;
        if matches!(line, [b'-' | b'*' | b'+', b' ' | b'\t', ..]) {
            out.open(BULLET, first.bytes.start);
            out.exact(MARK, first.bytes.start..first.bytes.start + 1);
            running_text(&mut out, first.bytes.start + 1..end);
        } else {
            out.open(BLOCK, first.bytes.start);
            running_text(&mut out, first.bytes.start..end);
        }
        blocks.push(first.indent);
        rest = after;
    }
    out.finish()
}

/// Reads a text in which no line break counts.
pub(super) fn read_words(text: &[u8]) -> Option<Tree<'_>> {
    let mut out = Builder::new(text, TEXT);
    words(&mut out, 0..text.len());
    out.finish()
}

/// Reads lines that each start with the name of a package, in which case and dashes do not count.
pub(super) fn read_entries(text: &[u8]) -> Option<Tree<'_>> {
    let mut out = Builder::new(text, DOCUMENT);
    for Line { bytes, .. } in lines(text) {
        let name = text[bytes.clone()]
            .iter()
            .take_while(|it| it.is_ascii_alphanumeric() || b"-_.".contains(it));
        let name: Vec<u8> =
            name.filter(|it| it.is_ascii_alphanumeric()).map(u8::to_ascii_lowercase).collect();
        let entry = out.open(BULLET, bytes.start);
        out.node(entry).name = (!name.is_empty()).then(|| digest(name));
        running_text(&mut out, bytes);
        out.close(0);
    }
    out.finish()
}

fn lines(text: &[u8]) -> Vec<Line> {
    let rest = text.strip_prefix(BOM).unwrap_or(text);
    let (mut lines, mut start, mut follows_blank) = (Vec::new(), text.len() - rest.len(), true);
    for line in rest.lines_with_terminator() {
        let (margin, len) = (line.len() - line.trim_ascii_start().len(), line.trim_ascii().len());
        if len > 0 {
            let indent = crate::syntax::chars::indentation(line);
            lines.push(Line { bytes: start + margin..start + margin + len, indent, follows_blank });
        }
        (start, follows_blank) = (start + line.len(), len == 0);
    }
    lines
}

/// How many of `lines` make the first paragraph.
fn paragraph_len(text: &[u8], lines: &[Line]) -> usize {
    let content = |line: &Line| &text[line.bytes.clone()];
    let first = content(&lines[0]);
    let margin = marker_len(first)
        .map_or(0, |marker| first.len() - first[marker..].trim_ascii_start().len());
    let (mut len, mut depth) = (1, depth_change(first));
    for (nth, [last, line]) in lines.array_windows().enumerate() {
        let is_heading = lines.get(nth + 2).is_some_and(|next| is_rule(content(next)));
        let runs_on =
            line.indent == lines[0].indent + margin && !stands_alone(content(line)) && !is_heading;
        let is_bracketed = depth > 0 && nth + 1 - len < MAX_BRACKETED_LINES;
        if line.follows_blank
            || must_break(content(last))
            || !(is_bracketed || runs_on && len == nth + 1)
        {
            break;
        }
        depth += depth_change(content(line));
        // A bracket that never closes keeps nothing together.
        if depth <= 0 || runs_on && len == nth + 1 {
            len = nth + 2;
        }
    }
    len
}

/// The length of the bullet or the number that starts an item of a list.
fn marker_len(line: &[u8]) -> Option<usize> {
    let digits = line.iter().take_while(|byte| byte.is_ascii_digit()).count();
    match line[digits..] {
        [b'-' | b'*' | b'+', b' ' | b'\t', ..] if digits == 0 => Some(1),
        [b'.' | b')', b' ' | b'\t', ..] if digits > 0 => Some(digits + 1),
        _ => None,
    }
}

/// Whether `line` starts as markup does that needs the start of a line.
fn stands_alone(line: &[u8]) -> bool {
    let is_field = line[0] == b':' && line.contains_str(": ") && !line.contains_str(":`");
    marker_len(line).is_some()
        || is_rule(line)
        || is_field
        || b"#%>|=\\".contains(&line[0])
        || ["** ", "*** ", ".. ", "//"].iter().any(|mark| line.starts_with_str(mark))
}

/// Whether the end of `line` may count: it ends a comment, a heading or a row, or is escaped.
fn must_break(line: &[u8]) -> bool {
    let starts_comment =
        |pair: &[u8; 2]| pair[1] == b'%' && !pair[0].is_ascii_digit() && pair[0] != b'\\';
    b"#%|=".contains(&line[0])
        || is_rule(line)
        || line.starts_with(b"//")
        || line.ends_with(b"\\")
        || line.ends_with(b" +")
        || [" # ", " //"].iter().any(|mark| line.contains_str(mark))
        || line.array_windows().any(starts_comment)
}

/// Whether `line` is three or more of one mark, as under a heading.
fn is_rule(line: &[u8]) -> bool {
    line.len() >= 3 && b"=-~^*#+\"".contains(&line[0]) && line.iter().all(|&byte| byte == line[0])
}

fn depth_change(line: &[u8]) -> isize {
    let count = |marks: &[u8]| line.iter().filter(|byte| marks.contains(byte)).count() as isize;
    count(b"([{") - count(b")]}")
}

fn running_text(out: &mut Builder, bytes: Range<usize>) {
    out.open(TEXT, bytes.start);
    words(out, bytes.clone());
    out.close(bytes.end);
}

/// Adds the words and marks of `bytes`. Those between two quotes, two dollar signs or braces make a
/// node, so that a merge which pairs the marks anew has another tree.
pub(super) fn words(out: &mut Builder, bytes: Range<usize>) {
    let text = &out.tree.source[bytes.clone()];
    let spans = split(text);
    let token = |span: &Range<u32>| &text[span.start as usize..span.end as usize];
    let mut closer = None;
    for (nth, span) in spans.iter().enumerate() {
        let word = token(span);
        let at = bytes.start + span.start as usize..bytes.start + span.end as usize;
        if closer.is_none() && matches!(word, b"\"" | b"'" | b"$" | b"{") {
            let mark = if word == b"{" { b"}" } else { word };
            // In `"a "b" c"`, the second quote closes the first, though it starts a word.
            let next =
                spans[nth + 1..].iter().take(MAX_QUOTED).position(|it| token(it).starts_with(mark));
            closer = next.map(|len| nth + 1 + len).filter(|&next| token(&spans[next]) == mark);
            if closer.is_some() {
                out.open(QUOTATION, at.start);
            }
        }
        // A number with spaces in it is one word, however wide they are.
        let id = out.leaf(WORD, at.clone(), digest_of_words(word));
        if word.iter().any(u8::is_ascii_digit) {
            out.node(id).traits |= Traits::NUMBER;
        }
        if closer.take_if(|closer| *closer == nth).is_some() {
            out.close(at.end);
        }
    }
}
