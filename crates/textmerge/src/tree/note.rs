//! What the running text of a note holds besides words: `#tags`, and the number of a heading.

use std::ops::Range;

use bstr::ByteSlice;

use super::{Builder, Kind, Traits, digest, prose};

/// A tag within a sentence is one of its words, so only one at an end of its line has traits.
const HASHTAG: Kind = Kind::new(131, Traits::NONE);
const ORDINAL: Kind = Kind::new(132, Traits::MARKER.and(Traits::NUMBER));

/// Adds the words of `bytes`, which lie on one line.
pub(super) fn words(out: &mut Builder, bytes: Range<usize>, starts_heading: bool) {
    let (source, mut passed) = (out.tree.source, bytes.start);
    if starts_heading && let Some(number) = ordinal(&source[passed..]) {
        let number = passed + number.start..passed + number.end;
        if number.end <= bytes.end {
            prose::words(out, passed..number.start);
            passed = number.end;
            out.exact(ORDINAL, number);
        }
    }
    let mut runs: Vec<Vec<Range<usize>>> = Vec::new();
    for start in source[passed..bytes.end].find_iter("#").map(|at| passed + at) {
        let Some(end) = hashtag_end(&source[..bytes.end], start) else { continue };
        match runs.last_mut() {
            Some(run)
                if matches!(source[run[run.len() - 1].end..start].trim_ascii(), b"" | b",") =>
            {
                run.push(start..end)
            }
            _ => runs.push(vec![Range { start, end }]),
        }
    }
    for run in runs {
        let (start, end) = (run[0].start, run[run.len() - 1].end);
        prose::words(out, passed..start);
        passed = end;
        let is_first = out.tree.nodes.len() == out.innermost() + 1 && start == bytes.start;
        let after = source[end..].iter().find(|byte| !b" \t\r".contains(byte));
        for tag in run {
            let id = out.exact(HASHTAG, tag.clone());
            if is_first || after.is_none_or(|&byte| byte == b'\n') {
                out.node(id).traits |= Traits::TAG | Traits::ENTRY;
                out.node(id).name = Some(digest(source[tag].to_ascii_lowercase()));
            }
        }
    }
    prose::words(out, passed..bytes.end);
}

/// The end of the tag whose `#` is at `start`. `#12` is an issue, and `#fa0` a colour.
fn hashtag_end(text: &[u8], start: usize) -> Option<usize> {
    text[..start].last().is_none_or(u8::is_ascii_whitespace).then_some(())?;
    let is_part = |it: &&u8| !it.is_ascii() || it.is_ascii_alphanumeric() || b"-_/".contains(it);
    let name = &text[start + 1..][..text[start + 1..].iter().take_while(is_part).count()];
    let is_colour = matches!(name.len(), 3 | 6 | 8) && name.iter().all(u8::is_ascii_hexdigit);
    (!is_colour && !name.iter().all(u8::is_ascii_digit)).then_some(start + 1 + name.len())
}

/// The number in a heading that starts `text`: `2. Title`, `1.2 Title` or `Step 2: Title`.
fn ordinal(text: &[u8]) -> Option<Range<usize>> {
    let line = text.lines().next()?;
    let start = line.iter().position(u8::is_ascii_digit)?;
    let len = line[start..].iter().take_while(|it| it.is_ascii_digit() || **it == b'.').count();
    let number = line[start..][..len].trim_end_with(|it| it == '.');
    let (mark, title) = line[start + number.len()..].split_once_str(" ")?;
    let is_marked = match line[..start].strip_suffix(b" ") {
        Some(word) => !word.contains(&b' ') && matches!(mark, b"." | b":"),
        None => start == 0 && matches!(mark, b"" | b"." | b")" | b":"),
    };
    // A year is no such number, and a release has its date after a dash or in brackets.
    let is_small = number.split_str(".").all(|part| part.len() <= 2);
    let has_title = title.first().is_some_and(|it| !it.is_ascii_digit() && !b"-(".contains(it));
    (is_marked && is_small && has_title).then_some(start..start + number.len())
}
