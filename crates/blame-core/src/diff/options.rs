//! The public line diff.

use super::{Algorithm, MAX_TEXT_LEN, TextOptions, Whitespace, diff_texts};
use crate::Change;

/// How [`lines`] compares. The default is that of `git blame` and `git diff`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[must_use]
pub struct Options(pub(crate) TextOptions);

impl Options {
    /// Git's `--diff-algorithm`.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.0.algorithm = algorithm;
        self
    }

    /// Git's `-w`: lines are equal if they are once all white space is deleted.
    pub fn ignore_whitespace(mut self, yes: bool) -> Self {
        self.0.whitespace = if yes { Whitespace::Ignore } else { Whitespace::Exact };
        self
    }

    /// Git's `--indent-heuristic`, on by default: a change that could stand in several places goes
    /// where the indentation suggests.
    pub fn indent_heuristic(mut self, yes: bool) -> Self {
        self.0.indent_heuristic = yes;
        self
    }
}

/// A text is longer than 1023 MiB, which is git's limit too.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("a text of {len} bytes is over the limit of 1023 MiB")]
#[non_exhaustive]
pub struct TooLong {
    /// Its length in bytes.
    pub len: usize,
}

impl TooLong {
    pub(crate) fn check(text: &[u8]) -> Result<(), Self> {
        if text.len() > MAX_TEXT_LEN { Err(Self { len: text.len() }) } else { Ok(()) }
    }
}

/// The changes that lead from `old` to `new`: the hunks of `git diff -U0`. Only `\n` ends a line.
///
/// ```
/// use blame_core::{Change, diff};
///
/// let changes = diff::lines("a\nb\nc\n", "a\nB\nc\nd\n", &diff::Options::default())?;
/// assert_eq!(changes, [Change { old: 1..2, new: 1..2 }, Change { old: 3..3, new: 3..4 }]);
/// # Ok::<(), diff::TooLong>(())
/// ```
///
/// # Errors
///
/// If either text is too long.
pub fn lines(
    old: impl AsRef<[u8]>,
    new: impl AsRef<[u8]>,
    options: &Options,
) -> Result<Vec<Change>, TooLong> {
    let (old, new) = (old.as_ref(), new.as_ref());
    TooLong::check(old).and(TooLong::check(new))?;
    Ok(diff_texts(old, new, options.0))
}
