//! The YAML at the head of a note: keys, each with a list of tags or with a value that is not read.

use std::ops::Range;

use bstr::ByteSlice;

use super::{Builder, Kind, Traits, digest};

const MAP: Kind = Kind::new(121, Traits::MAP.and(Traits::BODY));
const MEMBER: Kind = Kind::new(122, Traits::TITLED);
const TOKEN: Kind = Kind::new(123, Traits::TOKEN);
const VALUE: Kind = Kind::new(124, Traits::LITERAL);
const LIST: Kind = Kind::new(125, Traits::BODY);
const TAG: Kind = Kind::new(126, Traits::TAG.and(Traits::ENTRY));

/// The keys whose plain value is a list, and what parts its items if it has no comma.
const LISTS: [(&str, &str); 5] =
    [("tags", " "), ("tag", " "), ("aliases", ","), ("keywords", ","), ("categories", ",")];

/// Adds the block `bytes`, fences and all. It adds nothing if that is not a plain map.
pub(super) fn read(out: &mut Builder, bytes: Range<usize>) -> Option<()> {
    let (source, bytes) = (out.tree.source, out.trimmed(bytes));
    let lines = lines(source, bytes.clone());
    let [opening, inside @ .., closing] = &lines[..] else { return None };
    // Where each key starts, where its colon ends, and where its value does.
    let mut members: Vec<[usize; 3]> = Vec::new();
    for at in inside {
        let line = &source[at.clone()];
        // An alias needs its anchor, wherever that is.
        if line.contains_str(": &") || line.contains_str("- &") {
            return None;
        } else if b" -#".contains(&line[0]) {
            members.last_mut()?[2] = at.end;
        } else {
            let colon = line.find(": ").or(line.strip_suffix(b":").map(<[u8]>::len))?;
            line.chars().next().filter(|&first| first.is_alphanumeric() || first == '_')?;
            members.push([at.start, at.start + colon + 1, at.end]);
        }
    }
    out.open(MAP, bytes.start);
    out.exact(TOKEN, opening.clone());
    for [start, colon, end] in members {
        let key = source[start..colon - 1].trim_ascii();
        let member = out.open(MEMBER, start);
        out.node(member).name = Some(digest(key));
        out.exact(TOKEN, start..colon);
        if list(out, key, colon..end).is_none() && colon < end {
            out.leaf(VALUE, colon..end, source[colon..end].replace("\r", ""));
        }
        out.close(end);
    }
    out.exact(TOKEN, closing.clone());
    out.close(bytes.end);
    Some(())
}

/// Adds the value of `key` if it is a list of names: `- a` on each line, `[a, b]` or `a, b`.
fn list(out: &mut Builder, key: &[u8], value: Range<usize>) -> Option<()> {
    let (source, bytes) = (out.tree.source, out.trimmed(value.clone()));
    let text = &source[bytes.clone()];
    let known = LISTS.iter().find(|(name, _)| key.eq_ignore_ascii_case(name.as_bytes()));
    let (style, items) = match text {
        [b'[', .., b']'] => (b'[', split(source, bytes.start + 1..bytes.end - 1, b",")?),
        [b'-', ..] if source[value.start..bytes.start].contains(&b'\n') => {
            (b'-', lines(source, value))
        }
        [_, ..] if !text.contains(&b'\n') => {
            let &(_, marks) = known?;
            let marks = if text.contains(&b',') { "," } else { marks };
            (b',', split(source, bytes.clone(), marks.as_bytes())?)
        }
        _ => return None,
    };
    let mut tags = Vec::new();
    for item in &items {
        let mut name = source[item.clone()].trim_ascii();
        if style == b'-' {
            let margin = source[items[0].clone()].find_byte(b'-')?;
            name = source[item.clone()].get(margin..)?.strip_prefix(b"- ")?.trim_ascii();
            source[item.clone()].find_not_byteset(" ").filter(|&at| at == margin)?;
        }
        // Numbers are more often a size or a place than a set.
        let name = scalar(name).filter(|name| known.is_some() || !name[0].is_ascii_digit())?;
        tags.push((out.trimmed(item.clone()), name));
    }
    out.open(LIST.with(style), bytes.start);
    if style == b'[' {
        out.exact(TOKEN, bytes.start..bytes.start + 1);
    }
    for (item, name) in tags {
        let tag = out.exact(TAG, item);
        out.node(tag).name = Some(digest(name.to_ascii_lowercase()));
    }
    if style == b'[' {
        out.exact(TOKEN, bytes.end - 1..bytes.end);
    }
    out.close(bytes.end);
    Some(())
}

/// The text of a string without its quotes, unless YAML may read more into it.
fn scalar(text: &[u8]) -> Option<&[u8]> {
    match text {
        [quote @ (b'"' | b'\''), inside @ .., last] if quote == last => {
            Some(inside).filter(|it| !it.is_empty() && !it.contains(quote) && !it.contains(&b'\\'))
        }
        [first, ..] if !b"\"'-?&*!|>%@`".contains(first) => {
            Some(text).filter(|it| it.find_byteset("[]{}#:\n").is_none())
        }
        _ => None,
    }
}

/// The lines of `bytes` that are not blank, without their ends.
fn lines(source: &[u8], bytes: Range<usize>) -> Vec<Range<usize>> {
    let (mut lines, mut at) = (Vec::new(), bytes.start);
    for line in source[bytes].lines_with_terminator() {
        lines.extend(Some(at..at + line.trim_ascii_end().len()).filter(|it| !it.is_empty()));
        at += line.len();
    }
    lines
}

/// The pieces of `bytes` that are not blank, between any of `marks` outside quotes. A comma
/// with nothing before it makes no list.
fn split(source: &[u8], bytes: Range<usize>, marks: &[u8]) -> Option<Vec<Range<usize>>> {
    let (mut pieces, mut start, mut quote) = (Vec::new(), bytes.start, None);
    for at in bytes.start..=bytes.end {
        let is_blank = || source[start..at].trim_ascii().is_empty();
        if at == bytes.end || quote.is_none() && marks.contains(&source[at]) {
            if is_blank() && at < bytes.end && source[at] == b',' {
                return None;
            }
            pieces.extend((!is_blank()).then_some(start..at));
            start = at + 1;
        } else if quote == Some(source[at]) {
            quote = None;
        } else if b"\"'".contains(&source[at]) && is_blank() {
            quote = Some(source[at]);
        }
    }
    Some(pieces)
}
