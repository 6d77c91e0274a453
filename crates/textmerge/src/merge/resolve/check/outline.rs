//! The structure of a text: its brackets, its nesting, and which marks follow which.

use std::ops::Range;

use bstr::ByteSlice;

use super::literals::Literal;
use crate::merge::resolve::indent::{Blocks, Step, depth_change};
use crate::merge::resolve::overlap::is_blank;

/// `text` with each comment turned to spaces and each string to `"`, so that what is left is code.
pub(super) fn code(text: &[u8], literals: &[Literal]) -> Vec<u8> {
    let mut code = text.to_vec();
    for Literal { bytes, is_comment } in literals {
        match is_comment {
            true => {
                code[bytes.clone()].iter_mut().filter(|it| **it != b'\n').for_each(|it| *it = b' ')
            }
            false => code[bytes.clone()].fill(b'"'),
        }
    }
    code
}

/// The brackets of `code` that are left when all pairs are struck out.
pub(super) fn unpaired(code: &[u8]) -> Vec<u8> {
    let mut left = Vec::new();
    for &byte in code {
        match (left.last(), byte) {
            (Some(b'('), b')') | (Some(b'['), b']') | (Some(b'{'), b'}') => _ = left.pop(),
            (_, b'(' | b'[' | b'{' | b')' | b']' | b'}') => left.push(byte),
            _ => {}
        }
    }
    left
}

/// Whether `code` nests as Python does: a block opens just after each colon that ends a statement.
pub(super) fn nests_by_colons(code: &[u8]) -> bool {
    let (mut blocks, mut depth, mut last) = (Blocks::below([&b"x"[..]].into_iter()), 0, b';');
    code.lines().filter(|line| !is_blank(line)).all(|line| {
        let starts_statement = depth == 0 && last != b'\\';
        let is_sound = !starts_statement
            || match blocks.step(line) {
                Step::Astray => false,
                step => (step == Step::In) == (last == b':'),
            };
        depth += depth_change(line);
        last = line.trim_ascii_end()[line.trim_ascii_end().len() - 1];
        is_sound
    })
}

/// Each two tokens of `code` that follow one another, as far as a grammar tells them apart: a mark
/// stands for itself, and all names, numbers and strings are alike. With `marks_lines`, a value
/// that starts a line differs from one that goes on with it, which shows a missing `;`.
pub(super) fn pairs(code: &[u8], marks_lines: bool) -> impl Iterator<Item = [u8; 2]> {
    let is_value =
        |byte: &u8| byte.is_ascii_alphanumeric() || b"_\"".contains(byte) || !byte.is_ascii();
    let tokens = code.chunk_by(move |a, b| is_value(a) && is_value(b));
    let classes = tokens.map(move |token| match token {
        // These go on with a statement, and cannot start one.
        b"else" | b"elif" | b"except" | b"catch" | b"finally" => b'e',
        _ if is_value(&token[0]) => b'a',
        _ => token[0],
    });
    let (mut last, mut starts_line) = (b'^', false);
    classes.filter_map(move |class| {
        if class.is_ascii_whitespace() {
            starts_line |= class == b'\n';
            return None;
        }
        let is_marked = std::mem::take(&mut starts_line) && marks_lines && [last, class] == *b"aa";
        Some([std::mem::replace(&mut last, class), if is_marked { b'\n' } else { class }])
    })
}

/// The literal that the byte at `offset` is part of.
pub(super) fn literal_at(literals: &[Literal], offset: usize) -> Option<&Range<usize>> {
    let next = literals.get(literals.partition_point(|literal| literal.bytes.end <= offset))?;
    Some(&next.bytes).filter(|bytes| bytes.start <= offset)
}
