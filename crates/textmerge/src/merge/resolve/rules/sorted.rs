//! Both sides added to a sorted list: keep it sorted.

use bstr::ByteSlice;

use crate::merge::resolve::items::{join_items, name_of};
use crate::merge::resolve::overlap::{BASE, Overlap, indentation, is_blank};
use crate::merge::resolve::words::{is_word, split};

/// How many items above and below are looked at. Long lists are often sorted only in part.
const REACH: usize = 3;

/// Fewer old items than this show no order.
const MIN_ITEMS: usize = 2;

/// Imports are sorted by custom, so one will do.
const IMPORTS: [&str; 3] = ["import ", "from ", "use "];

type SortKey = fn(&[u8]) -> Vec<u8>;

/// By bytes, or as a dictionary sorts.
const ORDERS: [SortKey; 2] = [<[u8]>::to_vec, <[u8]>::to_ascii_lowercase];

pub(super) fn settle(overlap: &Overlap) -> Option<Vec<u8>> {
    let [ours, theirs] = overlap.insertions()?;
    let form = shape(ours[0])?;
    let is_item = |line: &&[u8]| shape(line).as_ref() == Some(&form);
    let mut above: Vec<&[u8]> = overlap.above(BASE).take(REACH).take_while(is_item).collect();
    above.reverse();
    let least =
        if IMPORTS.iter().any(|word| ours[0].starts_with_str(word)) { 1 } else { MIN_ITEMS };
    let below: Vec<&[u8]> = overlap.below(BASE).take(REACH).take_while(is_item).collect();
    if above.len() + below.len() < least || !ours.iter().chain(&theirs).all(is_item) {
        return None;
    }
    let key = ORDERS.into_iter().find(|key| {
        let list = |added: &[&[u8]]| {
            [&above, added, &below].concat().into_iter().map(|it| key(item(it))).is_sorted()
        };
        list(&ours) && list(&theirs)
    })?;
    let mut added = [ours, theirs].concat();
    added.sort_by_cached_key(|line| key(item(line)));
    added.dedup_by_key(|line| item(line));
    // Two values for one name are rivals, unless the list repeats names anyway: `OBJECTS += a.o`.
    let repeats = |lines: &[&[u8]]| {
        lines.array_windows().any(|[a, b]| name_of(a).is_some() && name_of(a) == name_of(b))
    };
    if repeats(&added) && !repeats(&[above, below].concat()) {
        return None;
    }
    join_items(overlap, added.iter().map(|line| line.to_vec()).collect())
}

/// A line without its indentation and what separates it from the next.
fn item(line: &[u8]) -> &[u8] {
    line.trim_end_with(|it| it.is_whitespace() || ",;\\".contains(it)).trim_ascii_start()
}

/// What the items of one list share: their indentation, and the mark that they start with. A line
/// that leaves a bracket open is no item, and nor is a call, whose place has a meaning.
fn shape(line: &[u8]) -> Option<(&[u8], Option<u8>)> {
    let text = item(line);
    let count = |marks: &[u8]| text.iter().filter(|byte| marks.contains(byte)).count();
    let first = split(text).first().map(|span| &text[..span.end as usize])?;
    let is_call = text.ends_with(b")")
        && !line.trim_ascii_end().ends_with(b",")
        && text[first.len()..].starts_with(b"(");
    let is_whole = count(b"([{") == count(b")]}") && !text.ends_with(b":") && !is_blank(text);
    (is_whole && !is_call && is_word(text))
        .then(|| (indentation(line), Some(text[0]).filter(u8::is_ascii_punctuation)))
}
