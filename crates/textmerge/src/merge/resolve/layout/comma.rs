//! The trailing comma that Black adds when it gives each item a line.
//!
//! Black takes such a comma for a wish, and never joins those lines again. If an edit makes the
//! items fit on one line, the comma must go, or it would keep a layout that nobody chose.

use bstr::ByteSlice;

use crate::merge::resolve::overlap::indentation;

/// Black's default.
const LINE_WIDTH: usize = 88;

/// Whether the items at the end of `merged` fit on a line, and those at the end of `formatted` did
/// not. Both texts end with the last item in a bracket, and `merged` comes in two pieces.
pub(super) fn fits_only_now(formatted: &[u8], merged: [&[u8]; 2]) -> bool {
    width(&merged.map(tail).concat()).is_some_and(|width| width <= LINE_WIDTH)
        && width(tail(formatted)).is_none_or(|width| width > LINE_WIDTH)
}

/// Enough of `text` for items that fit on a line, with the indentation of each.
fn tail(text: &[u8]) -> &[u8] {
    &text[text.len().saturating_sub(8 * LINE_WIDTH)..]
}

/// How wide the items of the last open bracket of `text` are on one line.
fn width(text: &[u8]) -> Option<usize> {
    let mut depth = 0;
    let open = text.iter().rposition(|byte| {
        depth += i32::from(b")]}".contains(byte)) - i32::from(b"([{".contains(byte));
        depth < 0
    })?;
    let mut lines = text[open + 1..].lines().skip(1).peekable();
    let margin = indentation(lines.peek()?).len();
    Some(margin + lines.map(|line| line.trim_ascii().len() + 1).sum::<usize>() - 1)
}
