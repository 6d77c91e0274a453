//! What to blame, and how.

use std::collections::{BTreeMap, BTreeSet};

use blame_core::CopyScope;
use blame_core::diff::{self, Algorithm};

use crate::git::ObjectId;
use crate::git::store::IndexKind;
use crate::syntax::RULES_VERSION;

/// The options of `git blame` that decide its answers. The default is git's with no settings.
///
/// ```
/// use textmerge::git::BlameOptions;
///
/// // git blame -w -M
/// let options = BlameOptions::default().ignore_whitespace(true).moves(BlameOptions::MOVE_SCORE);
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct BlameOptions {
    pub(super) excluded: BTreeSet<ObjectId>,
    pub(super) since: Option<i64>,
    pub(super) reverse_to: Vec<ObjectId>,
    pub(super) first_parent: bool,
    pub(super) follow_renames: bool,
    pub(super) show_root: bool,
    pub(in crate::git) diff: diff::Options,
    pub(in crate::git) moves: Option<u32>,
    pub(super) copies: Option<(CopyScope, u32)>,
    pub(in crate::git) ignored: BTreeSet<ObjectId>,
    pub(in crate::git) ignore_format: bool,
    /// `None` if neither an option nor a setting gives it, since reports have another default.
    pub(super) ignore_refactoring: Option<bool>,
    /// The commits among whose ancestors earlier text is sought. With none, the one that is blamed.
    pub(in crate::git) horizon: Vec<ObjectId>,
    pub(in crate::git) textconv: bool,
    pub(super) index: bool,
    pub(super) read_ahead: bool,
    pub(super) grafts: BTreeMap<ObjectId, Vec<ObjectId>>,
}

impl Default for BlameOptions {
    fn default() -> Self {
        Self {
            excluded: BTreeSet::new(),
            since: None,
            reverse_to: Vec::new(),
            first_parent: false,
            follow_renames: true,
            show_root: false,
            diff: diff::Options::default(),
            moves: None,
            copies: None,
            ignored: BTreeSet::new(),
            ignore_format: false,
            ignore_refactoring: None,
            horizon: Vec::new(),
            textconv: true,
            index: true,
            read_ahead: true,
            grafts: BTreeMap::new(),
        }
    }
}

impl BlameOptions {
    /// Git's score for `-M` without a number.
    pub const MOVE_SCORE: u32 = 20;

    /// Git's score for `-C` without a number.
    pub const COPY_SCORE: u32 = 40;

    /// Stops at `commit` and its ancestors, as `^commit` does. Call it again for more.
    pub fn exclude(mut self, commit: ObjectId) -> Self {
        self.excluded.insert(commit);
        self
    }

    /// Stops at commits made before this many seconds after 1970: `--since`.
    pub fn since(mut self, seconds: i64) -> Self {
        self.since = Some(seconds);
        self
    }

    /// Walks forward towards `commit`, and gives each line the last commit that has it:
    /// `--reverse START..commit`. Call it again for more ends.
    pub fn reverse_to(mut self, commit: ObjectId) -> Self {
        self.reverse_to.push(commit);
        self
    }

    /// Follows only the first parent of a merge: `--first-parent`.
    pub fn first_parent(mut self, yes: bool) -> Self {
        self.first_parent = yes;
        self
    }

    /// Follows a file through renames. It is on by default; off is `--no-follow`.
    pub fn follow_renames(mut self, yes: bool) -> Self {
        self.follow_renames = yes;
        self
    }

    /// Does not mark a commit without parents as a boundary: `--root`.
    pub fn show_root(mut self, yes: bool) -> Self {
        self.show_root = yes;
        self
    }

    /// Ignores white space when it compares lines: `-w`.
    pub fn ignore_whitespace(mut self, yes: bool) -> Self {
        self.diff = self.diff.ignore_whitespace(yes);
        self
    }

    /// Chooses the diff: `--diff-algorithm`.
    pub fn algorithm(mut self, algorithm: Algorithm) -> Self {
        self.diff = self.diff.algorithm(algorithm);
        self
    }

    /// Lets indentation place a change that could stand in several places. It is on by default.
    pub fn indent_heuristic(mut self, yes: bool) -> Self {
        self.diff = self.diff.indent_heuristic(yes);
        self
    }

    /// Follows runs of lines that moved within the file and have at least `score` letters and
    /// digits: `-M`.
    pub fn moves(mut self, score: u32) -> Self {
        self.moves = Some(score);
        self
    }

    /// Follows runs of lines that came from other files and have at least `score` letters and
    /// digits: `-C`. As in git, it follows [moves](Self::moves) too.
    pub fn copies(mut self, scope: CopyScope, score: u32) -> Self {
        self.copies = Some((scope, score));
        self.moves.get_or_insert(Self::MOVE_SCORE);
        self
    }

    /// Follows [copies](Self::copies) as git does when `-C` is given so many `times`: not at all,
    /// from changed files, from any file when this one was made, or from any file.
    pub fn copy_level(self, times: usize, score: u32) -> Self {
        match times {
            0 => self,
            1 => self.copies(CopyScope::ChangedFiles, score),
            2 => self.copies(CopyScope::AnyFileAtCreation, score),
            _ => self.copies(CopyScope::AnyFile, score),
        }
    }

    /// Gives the lines that `commit` changed to similar older ones: `--ignore-rev`. Call it again
    /// for more.
    pub fn ignore_revision(mut self, commit: ObjectId) -> Self {
        self.ignored.insert(commit);
        self
    }

    /// Lets a line keep its origin when only its layout changed: `--ignore-format`.
    pub fn ignore_format(mut self, yes: bool) -> Self {
        self.ignore_format = yes;
        self
    }

    /// Lets a line keep its origin when it was only reformatted, moved, renamed or brought back:
    /// `--ignore-refactoring`. Each hunk lists what it passed over. A reverse blame is unaffected.
    pub fn ignore_refactoring(mut self, yes: bool) -> Self {
        self.ignore_refactoring = Some(yes);
        self
    }

    /// These options as the command's reports take them: they
    /// [ignore refactoring](Self::ignore_refactoring) unless they were told not to.
    pub fn for_report(mut self) -> Self {
        self.ignore_refactoring.get_or_insert(true);
        self
    }

    /// Blames what a file's `textconv` program prints, where it has one. It is on by default.
    pub fn textconv(mut self, yes: bool) -> Self {
        self.textconv = yes;
        self
    }

    /// Gives `commit` these parents in place of its own, as a line of the file of `-S` does.
    pub fn graft(mut self, commit: ObjectId, parents: impl IntoIterator<Item = ObjectId>) -> Self {
        self.grafts.insert(commit, parents.into_iter().collect());
        self
    }

    /// Uses the repository's [index](crate::git::Repository::indexer), if it has one. It is on by
    /// default, and changes no answer.
    pub fn use_index(mut self, yes: bool) -> Self {
        self.index = yes;
        self
    }

    /// Lets a long blame of one file find and decode its versions on two more threads. It is on by
    /// default, and changes no answer. Turn it off where other blames keep the cores busy.
    pub fn read_ahead(mut self, yes: bool) -> Self {
        self.read_ahead = yes;
        self
    }

    /// The index that would serve these options in full.
    pub(super) fn index_kind(&self) -> IndexKind {
        IndexKind { diff: self.diff, layout: self.ignore_format.then(|| RULES_VERSION.to_string()) }
    }

    /// Whether lines go back as far as they can.
    pub(super) fn is_unbounded(&self) -> bool {
        self.excluded.is_empty() && self.since.is_none()
    }

    pub(crate) fn ignores_refactoring(&self) -> bool {
        self.ignore_refactoring == Some(true) && !self.is_reverse()
    }

    pub(in crate::git) fn is_reverse(&self) -> bool {
        !self.reverse_to.is_empty()
    }

    pub(in crate::git) fn for_walk(&self) -> blame_core::Options {
        let mut options = blame_core::Options::default()
            .first_parent(self.first_parent)
            .ignore_format(self.ignore_format)
            .ignore_refactoring(self.ignores_refactoring());
        // Git counts one more than the letters and digits, and wants more than the score.
        let threshold = |score: u32| u64::from(score.saturating_sub(1));
        if let Some(score) = self.moves {
            options = options.moves(threshold(score));
        }
        if let Some((scope, score)) = self.copies {
            options = options.copies(scope, threshold(score));
        }
        options
    }
}

/// The text that a blame starts from. A commit's name converts to it.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum BlameStart {
    /// The file as this commit has it.
    Commit(ObjectId),
    /// Text that is not committed. Its own lines get the [null](ObjectId::is_null) commit.
    Uncommitted(Uncommitted),
}

impl From<ObjectId> for BlameStart {
    fn from(commit: ObjectId) -> Self {
        Self::Commit(commit)
    }
}

impl From<Uncommitted> for BlameStart {
    fn from(uncommitted: Uncommitted) -> Self {
        Self::Uncommitted(uncommitted)
    }
}

/// A file in the work tree or in an editor, as if it were committed along with the index.
#[derive(Clone, Debug, PartialEq, Eq)]
#[must_use]
pub struct Uncommitted {
    pub(super) contents: Vec<u8>,
    pub(super) parents: Vec<ObjectId>,
    pub(super) is_link: bool,
    /// The file that it was read from; `None` for the blamed file itself, in the work tree.
    pub(in crate::git) source: Option<Vec<u8>>,
}

impl Uncommitted {
    /// `contents` on top of `parents`. They are taken as they are, with no filter applied;
    /// [`read_uncommitted`](crate::git::Repository::read_uncommitted) applies git's.
    pub fn new(contents: impl Into<Vec<u8>>, parents: impl IntoIterator<Item = ObjectId>) -> Self {
        let (contents, parents) = (contents.into(), parents.into_iter().collect());
        Self { contents, parents, is_link: false, source: Some("standard input".into()) }
    }

    /// Takes the contents as the target of a symbolic link.
    pub fn link(mut self, yes: bool) -> Self {
        self.is_link = yes;
        self
    }
}
