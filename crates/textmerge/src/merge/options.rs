//! How to merge, and how to write the result.

use blame_core::diff::Algorithm;

use super::{Input, Rule, Rules};
use crate::generated;
use crate::tree::Reader;

/// How changes are found and combined.
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct MergeOptions {
    pub(crate) algorithm: Option<Algorithm>,
    pub(crate) rules: Rules,
    words: bool,
    pub(crate) path: Option<Vec<u8>>,
    /// The value of the attribute `linguist-language`, which comes before the path.
    pub(crate) language: Option<Vec<u8>>,
    /// What the attribute `linguist-generated` says, which comes before any other sign.
    pub(crate) is_generated: Option<bool>,
    /// See [`for_replicas`](Self::for_replicas).
    pub(super) syncs_note: bool,
}

impl MergeOptions {
    /// How each side is compared with the base. The default is git's: Myers for three texts, as in
    /// `git merge-file`, and histogram for two revisions of a history, as in `git merge`.
    #[must_use]
    pub fn algorithm(self, algorithm: Algorithm) -> Self {
        Self { algorithm: Some(algorithm), ..self }
    }

    /// With `true`, tries each conflict again word by word.
    ///
    /// This adds [`Rule::Words`] to the rules of [`resolve`](Self::resolve). A wrong clean merge is
    /// worse than a conflict, so the conflict is kept when edits touch or change one value, when
    /// they can be aligned in two ways, and when the result does not read as both sides' edits.
    /// A file in no known language is read as prose.
    ///
    /// ```
    /// use textmerge::merge::{Merge, MergeOptions, RenderOptions};
    ///
    /// let options = MergeOptions::default().words(true);
    /// let merge = Merge::new(b"red and blue\n", b"pink and blue\n", b"red and teal\n", &options)?;
    /// assert_eq!(merge.render(&RenderOptions::default()).text, b"pink and teal\n");
    /// # Ok::<(), textmerge::merge::Error>(())
    /// ```
    #[must_use]
    pub fn words(self, words: bool) -> Self {
        Self { words, ..self }
    }

    /// The rules to try on each conflict that the merge by lines leaves. There are none at first.
    /// [`Rendered::resolutions`](super::Rendered::resolutions) says what each rule did. A clean merge
    /// is never changed, except that of a note in a history, where it doubles or revives an item that moved.
    ///
    /// ```
    /// use textmerge::merge::{Merge, MergeOptions, RenderOptions, Rules};
    ///
    /// let options = MergeOptions::default().resolve(Rules::KEEPING).path("app.py");
    /// let merge = Merge::new(b"f('a',1)\n", b"f(\"a\", 1)\n", b"f('a',2)\n", &options)?;
    /// let merged = merge.render(&RenderOptions::default());
    /// assert_eq!(merged.text, b"f(\"a\", 2)\n");
    /// assert_eq!(merged.resolutions[0].to_string(), "line 1 settled by reformatted");
    /// # Ok::<(), textmerge::merge::Error>(())
    /// ```
    #[must_use]
    pub fn resolve(self, rules: Rules) -> Self {
        Self { rules, ..self }
    }

    /// The file's name, which tells the rules its language. Code needs the feature `grammars`. No file is read. In a repository, the
    /// default is the path that is merged.
    #[must_use]
    pub fn path(self, path: impl Into<Vec<u8>>) -> Self {
        Self { path: Some(path.into()), ..self }
    }

    /// All the rules that were asked for.
    pub(crate) fn rules(&self) -> Rules {
        self.rules.with(self.words.then_some(Rule::Words).into_iter().collect())
    }

    /// Has these rules, and no others.
    #[cfg(feature = "git")]
    pub(crate) fn only(self, rules: Rules) -> Self {
        Self { rules, words: false, ..self }
    }

    /// For a history whose merges are made by these same options, with nobody looking on. Two of
    /// those may put the new items of a note in different orders. So the rules make its virtual
    /// bases too, and check a clean merge, which by lines can double or revive an item that moved.
    pub(crate) fn for_replicas(self) -> Self {
        Self { syncs_note: matches!(self.reader([b""; 3]), Some(Reader::Note)), ..self }
    }

    pub(super) fn file_name(&self) -> &[u8] {
        self.path.as_deref().unwrap_or_default()
    }

    /// What the judge reads the base, ours and theirs with. A file that a program writes has none,
    /// since its parts depend on each other in ways that no parser sees.
    pub(crate) fn reader(&self, texts: [&[u8]; 3]) -> Option<Reader> {
        let path = self.file_name();
        let seems_generated = || texts.into_iter().any(|text| generated::is_suspected(path, text));
        if self.is_generated.unwrap_or_else(seems_generated) {
            return None;
        }
        match Reader::detect(path, texts[1], self.language.as_deref()) {
            Some(Reader::Markdown) if self.rules().contains(Rule::Definitions) => {
                Some(Reader::Note)
            }
            reader => reader.or(self.rules().names_words().then_some(Reader::Prose)),
        }
    }
}

/// What stands between conflict markers: git's `merge.conflictStyle`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// The two sides, cut down to the lines in which they differ. Conflicts that stand close
    /// together are joined.
    #[default]
    Merge,
    /// The two sides in full, and the base. As in git, two sides that reach the same lines by
    /// different edits are shown as a conflict too.
    Diff3,
    /// As [`Diff3`](Self::Diff3), but lines that both sides start or end with are moved out.
    ZealousDiff3,
}

/// How to settle every conflict without markers.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Favor {
    /// Take our lines.
    Ours,
    /// Take their lines.
    Theirs,
    /// Take our lines and then theirs.
    Union,
}

/// How conflicts are written.
///
/// ```
/// use textmerge::merge::{Input, Merge, MergeOptions, RenderOptions, Style};
///
/// let merge = Merge::new(b"1\n", b"2\n", b"3\n", &MergeOptions::default())?;
/// let options =
///     RenderOptions::default().style(Style::Diff3).marker_size(3).label(Input::Ours, "mine");
/// assert_eq!(merge.render(&options).text, b"<<< mine\n2\n||| base\n1\n===\n3\n>>> theirs\n");
/// # Ok::<(), textmerge::merge::Error>(())
/// ```
#[derive(Debug, Clone, Default, PartialEq, Eq)]
pub struct RenderOptions {
    pub(crate) style: Option<Style>,
    pub(crate) favor: Option<Favor>,
    pub(crate) marker_size: Option<u16>,
    /// By [`Input`].
    pub(crate) labels: [Option<Vec<u8>>; 3],
    /// `git merge` does not join conflicts across a long stretch of punctuation, as
    /// `git merge-file` does.
    pub(crate) as_git_merge: bool,
}

impl RenderOptions {
    pub(crate) const MARKER_SIZE: u16 = 7;

    /// Git's labels for the two sides of a conflict in a virtual base.
    pub(super) const INNER_LABELS: [&str; 2] =
        ["Temporary merge branch 1", "Temporary merge branch 2"];

    /// What stands between the markers. The default is [`Style::Merge`], or in a repository
    /// whatever `merge.conflictStyle` says.
    #[must_use]
    pub fn style(self, style: Style) -> Self {
        Self { style: Some(style), ..self }
    }

    /// Settles every conflict, so that no markers are written.
    #[must_use]
    pub fn favor(self, favor: Favor) -> Self {
        Self { favor: Some(favor), ..self }
    }

    /// How many characters make a marker. As in git, 0 stands for the default of 7.
    #[must_use]
    pub fn marker_size(self, size: u16) -> Self {
        Self { marker_size: (size > 0).then_some(size), ..self }
    }

    /// The name after the marker of `input`; it may be empty. The defaults are `base`, `ours` and
    /// `theirs`, or in a history the names of the revisions.
    #[must_use]
    pub fn label(mut self, input: Input, label: impl Into<Vec<u8>>) -> Self {
        self.labels[input as usize] = Some(label.into());
        self
    }

    pub(super) fn label_of(&self, input: Input) -> &[u8] {
        self.labels[input as usize].as_deref().unwrap_or(match input {
            Input::Base => b"base",
            Input::Ours => b"ours",
            Input::Theirs => b"theirs",
        })
    }
}
