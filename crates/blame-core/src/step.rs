//! The forward step: carry known labels over one edit script.

/// One line of an edit script.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum LineEdit<T> {
    /// The next old line is also the next new line.
    Keep,
    /// The next old line, with this text, is gone.
    Remove(T),
    /// A line with this text is new.
    Add(T),
}

/// Whether an added line can inherit the label of a removed one.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum Pairing {
    /// Every added line is new.
    #[default]
    None,
    /// In a run of removed lines and the run of added lines straight after it, the i-th added line
    /// inherits the label of the i-th removed one if the two are equal once all Unicode white
    /// space is deleted.
    ///
    /// This is not `git blame -w`, which ignores white space while it computes the diff.
    Whitespace,
}

/// An edit script that does not fit its labels.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("the script keeps or removes {lines} old lines, but there are {labels} labels")]
#[non_exhaustive]
pub struct StepError {
    /// How many old lines the script accounts for.
    pub lines: usize,
    /// How many labels were given.
    pub labels: usize,
}

/// Labels the new version of a text, given one label for each old line and the script from old to
/// new. A kept line keeps its label, and an added line gets `commit`.
///
/// ```
/// use blame_core::{LineEdit::*, Pairing, step};
///
/// let script = [Remove("f(a,b)"), Add("f(a, b)"), Add("g()"), Keep];
/// assert_eq!(step(&["c1", "c2"], script, "new", Pairing::None)?, ["new", "new", "c2"]);
/// assert_eq!(step(&["c1", "c2"], script, "new", Pairing::Whitespace)?, ["c1", "new", "c2"]);
/// # Ok::<(), blame_core::StepError>(())
/// ```
///
/// # Errors
///
/// If the script does not keep or remove exactly one old line for each label.
pub fn step<L: Clone, T: AsRef<[u8]>>(
    labels: &[L],
    script: impl IntoIterator<Item = LineEdit<T>>,
    commit: L,
    pairing: Pairing,
) -> Result<Vec<L>, StepError> {
    let mut new = Vec::with_capacity(labels.len());
    let mut next_old = 0;
    // The latest run of removed lines, and how many added lines have followed it.
    let mut removed: Vec<(usize, T)> = Vec::new();
    let mut added = 0;
    for edit in script {
        match edit {
            LineEdit::Keep => {
                new.extend(labels.get(next_old).cloned());
                next_old += 1;
                removed.clear();
                added = 0;
            }
            LineEdit::Remove(text) => {
                if added > 0 {
                    removed.clear();
                    added = 0;
                }
                if pairing == Pairing::Whitespace {
                    removed.push((next_old, text));
                }
                next_old += 1;
            }
            LineEdit::Add(text) => {
                let inherited = removed
                    .get(added)
                    .filter(|(_, old)| visible(old.as_ref()).eq(visible(text.as_ref())))
                    .and_then(|(line, _)| labels.get(*line));
                new.push(inherited.unwrap_or(&commit).clone());
                added += 1;
            }
        }
    }
    if next_old == labels.len() {
        Ok(new)
    } else {
        Err(StepError { lines: next_old, labels: labels.len() })
    }
}

/// A line without its white space. Bytes that are not UTF-8 stand for themselves.
fn visible(line: &[u8]) -> impl Iterator<Item = Result<char, u8>> {
    line.utf8_chunks().flat_map(|chunk| {
        let characters = chunk.valid().chars().filter(|c| !c.is_whitespace()).map(Ok);
        characters.chain(chunk.invalid().iter().copied().map(Err))
    })
}

#[cfg(test)]
mod tests {
    use super::LineEdit::{Add, Keep, Remove};
    use super::*;

    #[test]
    fn a_script_must_account_for_every_label() {
        let run =
            |script: &[LineEdit<&str>]| step(&[1, 2], script.to_vec(), 9, Pairing::Whitespace);
        assert_eq!(run(&[Keep]), Err(StepError { lines: 1, labels: 2 }));
        assert_eq!(
            run(&[Keep, Keep, Remove("a"), Add("a")]),
            Err(StepError { lines: 3, labels: 2 })
        );
    }

    #[test]
    fn pairing_restarts_with_each_run_of_removals() {
        let script = [Remove("a"), Add("x"), Remove("b"), Add(" b"), Add("a")];
        assert_eq!(step(&[1, 2], script, 9, Pairing::Whitespace), Ok(vec![9, 2, 9]));
    }

    #[test]
    fn white_space_is_unicode_and_other_bytes_are_compared() {
        let pair =
            |old: &[u8], new: &[u8]| step(&[1], [Remove(old), Add(new)], 9, Pairing::Whitespace);
        assert_eq!(pair("a\u{3000}b\u{a0}".as_bytes(), b"ab"), Ok(vec![1]));
        assert_eq!(pair(b"\xe9 x", b"\xe9x"), Ok(vec![1]));
        assert_eq!(pair(b"\xe9", b"\xe8"), Ok(vec![9]));
    }
}
