//! Counting the items of a numbered list anew, after both sides changed it.
//!
//! The numbers are layout, so the judge is as content with `1. 2. 2.` as with `1. 2. 3.`.

use std::ops::Range;

use bstr::ByteSlice;

use super::judge::{Merged, Shape};
use super::overlap::{BASE, OURS, THEIRS};
use super::tokens::pick;
use crate::tree::{Id, ROOT, Traits, Tree};

/// Bytes of the result, and what takes their place.
type Edits = Vec<(Range<usize>, String)>;

/// The text of `result`, which reads as `expected`, if any of its numbers have to change.
pub(super) fn renumbered(trees: [&Tree; 3], expected: &Merged, result: &Tree) -> Option<Vec<u8>> {
    let mut edits = Edits::new();
    visit(trees, expected, result, ROOT, &mut edits);
    edits.sort_by_key(|(bytes, _)| (bytes.start, bytes.end));
    let (mut text, mut passed) = (Vec::new(), 0);
    for (bytes, new) in &edits {
        text.extend_from_slice(result.source.get(passed..bytes.start)?);
        text.extend_from_slice(new.as_bytes());
        passed = bytes.end;
    }
    text.extend_from_slice(&result.source[passed..]);
    (!edits.is_empty()).then_some(text)
}

fn visit(trees: [&Tree; 3], expected: &Merged, result: &Tree, id: Id, edits: &mut Edits) {
    let Shape::Children(children) = &expected.shape else { return };
    let first = first_number(trees, expected);
    for (nth, (child, item)) in children.iter().zip(result.children(id)).enumerate() {
        if let Some(first) = first {
            set_number(result, item, first + nth, edits);
        }
        visit(trees, child, result, item, edits);
    }
}

/// Where `list` starts, if it counts up. It may as well have `1.` throughout, and then keeps that.
fn first_number(trees: [&Tree; 3], list: &Merged) -> Option<usize> {
    let numbers = |version: usize| -> Option<Vec<usize>> {
        let tree = trees[version];
        let items = list.at[version].into_iter().flat_map(|id| tree.children(id));
        items.map(|item| Some(number(tree, item)?.1)).collect()
    };
    let lists = [numbers(BASE)?, numbers(OURS)?, numbers(THEIRS)?];
    let counts = |list: &[usize]| list.array_windows().all(|[a, b]| a + 1 == *b);
    // One item shows no style.
    let styles = lists.each_ref().map(|it| counts(if it.len() < 2 { &lists[BASE] } else { it }));
    pick(styles).filter(|&counts| counts)?;
    pick(lists.each_ref().map(|list| list.first().copied()))?
}

/// The digits that start `item`, and their value.
fn number(tree: &Tree, item: Id) -> Option<(Range<usize>, usize)> {
    let (text, start) = (tree.text(item), tree[item].bytes().start);
    let len = text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let value = text[..len].to_str().ok()?.parse().ok()?;
    tree[item].is(Traits::NUMBERED).then_some((start..start + len, value))
}

fn set_number(tree: &Tree, item: Id, new: usize, edits: &mut Edits) {
    let Some((digits, _)) = number(tree, item).filter(|&(_, old)| old != new) else { return };
    let width = if tree.source[digits.start] == b'0' { digits.len() } else { 0 };
    let new = format!("{new:0width$}");
    // Under `10.`, the lines of an item stand further in than under `9.`.
    if new.len() > digits.len() {
        let column =
            digits.start - tree.source[..digits.start].rfind_byte(b'\n').map_or(0, |it| it + 1);
        for line in tree.text(item).find_iter("\n").map(|end| digits.start + end + 1) {
            let margin = tree.source.get(line..=line + column).unwrap_or_default();
            if margin.ends_with(b" ") && margin.iter().all(|byte| b" \t>".contains(byte)) {
                edits.push((line + column..line + column, " ".repeat(new.len() - digits.len())));
            }
        }
    }
    edits.push((digits, new));
}
