//! Spans that are a whole list item, heading or line comment.
//!
//! Words added at an end of a span are normally not part of it. But a phrase that is all of its
//! item stands for the item, so it grows with it.

use std::ops::Range;

use super::links::Links;
use super::quote::FIRM;
use super::token::{Break, Texts, Tokens};
use super::words::Kind;

/// A span of fewer words is more likely a name that happens to stand alone.
const FEWEST_WORDS: usize = 3;
/// The most tokens in a marker, as in `- [ ]` or `###`.
const LONGEST_MARKER: usize = 6;

/// The whole new item around `new`, if the `old` tokens were a whole item and little was added.
pub(super) fn grown(
    texts: &Texts,
    links: &Links,
    old: &Range<usize>,
    new: &Range<usize>,
) -> Option<Range<usize>> {
    if texts.old.breaks[old.end] < Break::Line || !starts_item(texts, &texts.old, old.start) {
        return None;
    }
    let words = texts.old.ids[old.clone()].iter();
    words.filter(|&&id| texts.word(id).kind == Kind::Word).nth(FEWEST_WORDS - 1)?;

    let (side, reach) = (&texts.new, old.len() + 1);
    let ends_line = |&at: &usize| side.breaks[at] >= Break::Line;
    let start = ((0..=new.start).rev().take(reach).take_while(|at| !ends_line(at)))
        .find(|&at| starts_item(texts, side, at))?;
    let end = (new.end..=side.len()).take(reach).find(ends_line)?;
    let mut added = [start..new.start, new.end..end].into_iter().filter(|added| !added.is_empty());
    let is_taken = |added| links.over_new(added).any(|link| link.is_worth(FIRM, texts));
    (!added.any(is_taken)).then_some(start..end)
}

/// Whether only a marker, and then a space, comes between the start of the line and `token`.
fn starts_item(texts: &Texts, side: &Tokens, token: usize) -> bool {
    let mut marker =
        (0..token).rev().take(LONGEST_MARKER).take_while(|&at| texts.is_mark(side.ids[at]));
    side.breaks[token] == Break::Space && marker.any(|at| side.breaks[at] >= Break::Line)
}
