//! What the rules that join two insertions share.

use bstr::ByteSlice;

use super::overlap::{BASE, OURS, Overlap, THEIRS};

/// Longer runs of lines are not taken for the common start of two insertions.
const MAX_SHIFT: usize = 8;

impl<'a> Overlap<'a> {
    /// What each side adds, if neither removes anything.
    pub(super) fn insertions(&self) -> Option<[Vec<&'a [u8]>; 2]> {
        self.ranges[BASE].is_empty().then(|| [OURS, THEIRS].map(|side| self.lines(side).collect()))
    }

    /// The two insertions, each slid up by as few lines as make it whole, and that number of lines.
    ///
    /// A diff slides an insertion as far down as it can. A new function that starts with the same
    /// decorator as the next one then seems to start below the decorator, and to end with it.
    pub(super) fn whole_insertions(
        &self,
        is_whole: impl Fn(&[&'a [u8]]) -> bool,
    ) -> Option<(usize, [Vec<&'a [u8]>; 2])> {
        let mut blocks = self.insertions()?;
        let mut above = self.above(OURS).zip(self.above(THEIRS));
        for shift in 0..=MAX_SHIFT {
            if blocks.iter().all(|block| is_whole(block)) {
                return Some((shift, blocks));
            }
            let (ours, theirs) = above.next()?;
            if ours != theirs || blocks.iter().any(|block| block.last() != Some(&ours)) {
                break;
            }
            blocks.iter_mut().for_each(|block| block.rotate_right(1));
        }
        None
    }
}

/// Joins `lines`, made from [`Overlap::whole_insertions`], and slides them down again by `shift`.
pub(super) fn slide_down<'a>(
    lines: impl Iterator<Item = &'a [u8]>,
    shift: usize,
) -> Option<Vec<u8>> {
    let mut lines: Vec<&[u8]> = lines.collect();
    let shift = shift % lines.len();
    lines.rotate_left(shift);
    lines.iter().all(|line| line.ends_with(b"\n")).then(|| lines.concat())
}

/// What `line` gives a value to: `a` in `a = 1`, `a: 1`, `"a": 1` and `a>=1`.
pub(super) fn name_of(line: &[u8]) -> Option<&[u8]> {
    let line = line.trim_ascii();
    let is_sign = |&at: &usize| match line[at..] {
        [b':', b':' | b'/', ..] => false,
        [b':', ..] => !line[..at].ends_with(b":"),
        [b'=', ..] => true,
        _ => false,
    };
    let quoted = line.strip_prefix(b"\"").and_then(|rest| rest.find_byte(b'"')).unwrap_or(0);
    let name = &line[..(quoted..line.len()).find(is_sign)?];
    Some(name.trim_end_with(|it| " \t<>~!+?".contains(it))).filter(|name| !name.is_empty())
}

/// Writes `items` one after another. At the end of a list whose last item takes no comma, as in
/// JSON, each side's last item has none, and all but the very last now need one.
pub(super) fn join_items(overlap: &Overlap, mut items: Vec<Vec<u8>>) -> Option<Vec<u8>> {
    let ends_in_comma = |text: &[u8]| text.trim_ascii_end().ends_with(b",");
    if overlap.above(OURS).next().is_some_and(ends_in_comma) && !ends_in_comma(overlap.text(OURS)) {
        let is_closed =
            |line: &[u8]| line.trim_ascii_start().first().is_some_and(|it| b")]}".contains(it));
        overlap.below(BASE).next().filter(|line| is_closed(line))?;
        let last = items.len() - 1;
        for (index, item) in items.iter_mut().enumerate() {
            let end = item.trim_ascii_end().len();
            let comma = if index == last { "" } else { "," };
            item.splice(end - usize::from(ends_in_comma(item))..end, comma.bytes());
        }
    }
    items.iter().all(|item| item.ends_with(b"\n")).then(|| items.concat())
}
