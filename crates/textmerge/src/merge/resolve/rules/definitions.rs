//! Both sides added definitions with different names: keep both, ours first.

use bstr::ByteSlice;
use foldhash::HashSet;

use crate::merge::resolve::definition::{defined_name, is_declaration};
use crate::merge::resolve::items::{join_items, slide_down};
use crate::merge::resolve::overlap::{Overlap, indentation, is_blank};
use crate::merge::resolve::words::is_word;

/// A longer insertion is more than a few constants, and numbers in it agree by chance.
const MAX_CONSTANT_LINES: usize = 4;

pub(super) fn settle(overlap: &Overlap) -> Option<Vec<u8>> {
    let (shift, blocks) = overlap.whole_insertions(|lines| names(lines).is_some())?;
    let [ours, theirs] = [names(&blocks[0])?, names(&blocks[1])?];
    if !ours.is_disjoint(&theirs) || share_a_number(&blocks) {
        return None;
    }
    let text = join_items(overlap, blocks.map(|block| block.concat()).to_vec())?;
    slide_down(text.lines_with_terminator(), shift)
}

/// Whether each side gave its constant the next free number, which one of them must now change.
fn share_a_number(blocks: &[Vec<&[u8]>; 2]) -> bool {
    let [ours, theirs] = blocks.each_ref().map(|lines| {
        let numbers =
            lines.iter().filter(|_| lines.len() <= MAX_CONSTANT_LINES).filter_map(|line| {
                let line = line.trim_end_with(|it| it.is_whitespace() || ",;)".contains(it));
                let number = line.rsplit(|it| !it.is_ascii_alphanumeric() && *it != b'_').next()?;
                (number.first()?.is_ascii_digit() && !matches!(number, b"0" | b"1"))
                    .then_some(number)
            });
        numbers.collect::<HashSet<_>>()
    });
    !ours.is_disjoint(&theirs)
}

/// The names that `lines` define, if they are nothing but whole definitions.
fn names<'a>(lines: &[&'a [u8]]) -> Option<HashSet<&'a [u8]>> {
    let margin = indentation(lines.iter().find(|line| !is_blank(line))?).len();
    // Declarations alone are left to people: the order of fields can matter, and real merges
    // order C's variables and prototypes either way about equally often.
    let (mut names, mut defines) = (HashSet::default(), false);
    // Whether a decorator or a comment waits for its definition, and whether one is still open.
    let (mut is_announced, mut depth) = (false, 0);
    for line in lines.iter().filter(|line| !is_blank(line)) {
        let text = line.trim_ascii();
        let indent = indentation(line).len();
        if depth > 0 || indent > margin {
            // The body of a definition, or of a comment.
        } else if indent < margin {
            return None;
        } else if let Some(name) = defined_name(line) {
            is_announced = false;
            names.insert(name);
            defines |= !is_declaration(line);
        } else if b"@#/*".contains(&text[0]) && !text.starts_with(b"#include") {
            is_announced = true;
        } else if names.is_empty() || is_word(text) && text != b"end" {
            return None;
        }
        let count = |marks: &[u8]| text.iter().filter(|byte| marks.contains(byte)).count() as i32;
        depth += count(b"([{") - count(b")]}");
    }
    (defines && !is_announced && depth == 0).then_some(names)
}
