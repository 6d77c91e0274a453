//! Diffing two texts the way `git blame` does.

use super::{Algorithm, Differ, Hunk, Interner, Lines, Side, Whitespace, common_suffix};

/// The settings of [`diff_texts`]. The default is blame's.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) struct TextOptions {
    pub(crate) algorithm: Algorithm,
    pub(crate) whitespace: Whitespace,
    pub(crate) indent_heuristic: bool,
}

impl Default for TextOptions {
    fn default() -> Self {
        Self { algorithm: Algorithm::Myers, whitespace: Whitespace::Exact, indent_heuristic: true }
    }
}

/// How many bytes git drops from the end of both texts before a diff without context: whole
/// lines, the same in both.
///
/// This is more than a saving. The lines that are left decide which ones count as frequent and
/// how far a hunk can slide, so git's hunks depend on its cutting in blocks of 1,024 bytes.
pub(crate) fn common_tail(old: &[u8], new: &[u8]) -> usize {
    const BLOCK: usize = 1024;
    let blocks = common_suffix(old, new) / BLOCK * BLOCK;
    memchr::memchr(b'\n', &old[old.len() - blocks..]).map_or(0, |newline| blocks - newline - 1)
}

/// The hunks that `git blame` and `git diff -U0` see between two texts, in lines.
pub(crate) fn diff_texts(old: &[u8], new: &[u8], options: TextOptions) -> Vec<Hunk> {
    let tail = common_tail(old, new);
    let [old, new] = [old, new].map(|text| Lines::new(&text[..text.len() - tail]));
    let mut interner = Interner::with_capacity(options.whitespace, old.len() as usize);
    let [old_tokens, new_tokens] = [&old, &new].map(|lines| interner.intern_all(lines.iter()));
    let mut differ = Differ::default();
    if options.indent_heuristic {
        let line = |side, index| match side {
            Side::Old => old.line(index),
            Side::New => new.line(index),
        };
        differ.diff_by_indent(&old_tokens, &new_tokens, options.algorithm, line).to_vec()
    } else {
        differ.diff(&old_tokens, &new_tokens, options.algorithm).to_vec()
    }
}
