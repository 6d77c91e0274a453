//! Placing the ends of a span that lie in white space.

use std::ops::Range;

use super::token::line_ends;

/// Longer white space is not read line by line, so that a span in it costs no more than any other.
const LONGEST: usize = 4096;

/// The nearest offset to `at` that is in `space`, and not inside a character or a CRLF.
fn nearest(space: &str, at: usize) -> usize {
    let at = space.floor_char_boundary(at);
    at - usize::from(space[..at].ends_with('\r') && space[at..].starts_with('\n'))
}

/// The lines of some white space, without their line ends. There is always at least one.
fn lines(space: &str) -> Vec<Range<usize>> {
    let mut start = 0;
    let ends = line_ends(space.as_bytes()).chain(std::iter::once(space.len()..space.len()));
    ends.map(|end| std::mem::replace(&mut start, end.end)..end.start).collect()
}

/// Where the offset `at` of the white space `old` is in `new`, for something that holds on to the
/// text before it. It stays as many lines from that text as it was.
pub(super) fn after_text(old: &str, new: &str, at: usize) -> usize {
    if old.len().max(new.len()) > LONGEST {
        return nearest(new, at);
    }
    if at == 0 || old == new {
        return at;
    }
    let (from, to) = (lines(old), lines(new));
    let line = from.partition_point(|line| line.start <= at) - 1;
    let Some(to) = to.get(line) else { return new.len() };
    match &from[line] {
        from if at == from.start => to.start,
        from if at >= from.end => to.end,
        from => {
            let column = old[from.start..at].chars().count();
            new[to.clone()].char_indices().nth(column).map_or(to.end, |(at, _)| to.start + at)
        }
    }
}

/// As [`after_text`], for something that holds on to the text after it.
pub(super) fn before_text(old: &str, new: &str, at: usize) -> usize {
    if at == old.len() || old.len().max(new.len()) > LONGEST {
        return nearest(new, (at + new.len()).saturating_sub(old.len()));
    }
    if old == new {
        return at;
    }
    let (from, to) = (lines(old), lines(new));
    let line = from.partition_point(|line| line.start <= at) - 1;
    let Some(to) = to.iter().nth_back(from.len() - 1 - line) else { return 0 };
    match &from[line] {
        from if at == from.start => to.start,
        from if at >= from.end => to.end,
        from => {
            let column = old[at..from.end].chars().count();
            let mut chars = new[to.clone()].char_indices();
            chars.nth_back(column - 1).map_or(to.start, |(at, _)| to.start + at)
        }
    }
}
