//! Text that moved, was renamed or came back: the answers to [`History::refactored_lines`].
//!
//! Implement [`Code`] for a history and [`Language`] for its files, keep one [`Finder`] for all
//! threads, and have `refactored_lines` call [`Finder::find`]. [`History::diff`] must give its
//! changes as [`widen_over_moves`] leaves them.
//!
//! This module only proposes. That two lines say the same is the verdict of the [`Language`], or
//! else of a diff that finds them equal.

// Each change of a file is read once, and kept as a `digest` of the words that it removed and added.
// The word tracker tiles the digests of a commit into `blocks`. `verdict` asks the language which
// lines of a block are unedited, once the `renames` that hold up are applied. What is left may be
// `earlier` text of the same path, whose changes the `catalog` lists.

mod blocks;
mod catalog;
mod digest;
mod earlier;
mod renames;
mod reordered;
mod verdict;

use std::fmt;
use std::hash::Hash;
use std::ops::Range;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use foldhash::{HashMap, HashSet};

use self::blocks::Comparison;
use self::catalog::{Catalog, FileChange};
pub use self::reordered::widen_over_moves;
use crate::diff::{Lines, Tokenized};
use crate::{BlameError, CarriedOf, Change, File, FileOf, History, LinePair, Options, RangeSet};

/// A path, with its version before a commit and after it.
pub type Difference<H> =
    (<H as History>::Path, Option<<H as History>::Version>, Option<<H as History>::Version>);

/// A history whose texts can be read.
pub trait Code: History<Version: Hash> {
    /// What judges its files.
    type Language: Language;

    /// The text of `file`, or `None` if it is not text.
    fn text(&mut self, file: &FileOf<Self>) -> Result<Option<Arc<Vec<u8>>>, Self::Error>;

    /// As [`History::diff`], before [`widen_over_moves`]. Returns the old text and the new one.
    fn compare(
        &mut self,
        old: &FileOf<Self>,
        new: &FileOf<Self>,
        changes: &mut Vec<Change>,
    ) -> Result<[Arc<Tokenized>; 2], Self::Error>;

    /// The files that `new` changed, in a fixed order. Without `old`, that is all that it has.
    /// `None` if it has no files of its own, as with an editor's buffer.
    fn differences(
        &mut self,
        old: Option<&Self::Commit>,
        new: &Self::Commit,
    ) -> Result<Option<Vec<Difference<Self>>>, Self::Error>;

    /// Whether `commit` may differ at `path` from its first parent. A quick `false` spares the
    /// [`differences`](Self::differences).
    fn may_differ(&mut self, commit: &Self::Commit, path: &Self::Path)
    -> Result<bool, Self::Error>;

    /// The files of the same commit that could declare a name which `file` uses. `None` if they
    /// are not known.
    fn neighbours(&mut self, file: &FileOf<Self>)
    -> Result<Option<Vec<FileOf<Self>>>, Self::Error>;

    /// The language of `file`, which has this `text`.
    fn language(&mut self, file: &FileOf<Self>, text: &[u8])
    -> Result<Self::Language, Self::Error>;
}

/// The verdicts that need a lexer. Each value is asked only about the text that it was made for, so
/// it may keep what it learns of that.
pub trait Language {
    /// As [`History::reformatted_lines`]. Only pairs with a line in a change that `is_asked` are needed.
    fn reformatted(
        &self,
        old: (&Self, &Lines),
        new: &Lines,
        changes: &[Change],
        wanted: &[Range<u32>],
        is_asked: impl Fn(&Change) -> bool,
    ) -> Vec<LinePair>;

    /// For each of `passages`, which may overlap and come in any order: the sorted pairs of its
    /// lines that differ in nothing but layout and nesting.
    fn unedited(
        &self,
        old: (&Self, &Lines),
        new: &Lines,
        passages: &[Change],
    ) -> Vec<Vec<LinePair>>;

    /// What each of the `words` of `text`, which are in order, is there.
    fn roles(&self, text: &Lines, words: &[Range<usize>]) -> Vec<Role>;

    /// The lines of the function to which the name declared at `word` is local, if it is.
    fn scope(&self, text: &Lines, word: Range<usize>) -> Option<Range<u32>>;

    /// The names of the modules and types that hold the declaration at `word`.
    fn owners(&self, text: &Lines, word: Range<usize>) -> Vec<Vec<u8>>;

    /// For each of the `uses` of one name in `text`, whether it can mean what `home` declares.
    fn may_mean(&self, text: &Lines, uses: &[Range<usize>], home: &Home) -> Vec<bool>;
}

/// Where a name is declared.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Home {
    /// As [`Language::owners`] gives them.
    pub owners: Vec<Vec<u8>>,
    /// Whether it may be a field or a method.
    pub is_member: bool,
}

/// What a word is in its place.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Role {
    /// A name is declared.
    Declared,
    /// A name is given a value, which may be what declares it.
    Assigned,
    /// A name is selected from another value or module, as in `os.remove`.
    Member,
    /// It names a field, a key or an argument, as in `get(timeout=3)`.
    Label,
    /// Any other word of code.
    Used,
    /// It is part of a string or of a file of data.
    Quoted,
    /// It is all of a string, as in `row["user_id"]`.
    Key,
    /// It is part of a comment or of prose.
    Mentioned,
}

/// A merge that differs from a parent in more files is compared with it one file at a time. Nearly
/// all of such a difference is the other branch's work.
const MOST_MERGED_FILES: usize = 100;

/// The [`Comparison`] of each commit with a parent.
type Comparisons<C, P, V> = HashMap<(C, C), Option<Arc<Comparison<C, P, V>>>>;

/// Finds the lines that commits only refactored. Threads share it, each with its own history.
///
/// It reads each change of a file once, and keeps about 30 bytes for each changed line. No answer
/// depends on what was asked before.
pub struct Finder<C, P, V> {
    catalog: Mutex<Catalog<C, P, V>>,
    comparisons: Mutex<Comparisons<C, P, V>>,
    /// The keys of the compound names in each version.
    vocabularies: Mutex<HashMap<V, Arc<HashSet<digest::Word>>>>,
    reads_whole_paths: bool,
}

fn lock<T>(mutex: &Mutex<T>) -> MutexGuard<'_, T> {
    mutex.lock().unwrap_or_else(PoisonError::into_inner)
}

impl<C: Clone + Eq + Hash, P: Clone + Eq + Hash, V: Clone + Eq + Hash> Finder<C, P, V> {
    /// A finder that seeks earlier text in `tips` and their ancestors. Of `options`, only
    /// [`first_parent`](Options::first_parent) matters.
    pub fn new(tips: Vec<C>, options: &Options) -> Self {
        Self {
            catalog: Mutex::new(Catalog::new(tips, options.clone())),
            comparisons: Mutex::default(),
            vocabularies: Mutex::default(),
            reads_whole_paths: false,
        }
    }

    /// Reads all the changes of a path once one is needed. That is quicker if most files will be
    /// blamed and versions are stored as deltas of each other.
    #[must_use]
    pub fn whole_paths(self, yes: bool) -> Self {
        Self { reads_whole_paths: yes, ..self }
    }

    /// Roughly how many bytes it holds of the changes that it has read. It frees none, so a program
    /// that lives long starts a new finder when this gets too high.
    pub fn memory(&self) -> usize {
        let listed = lock(&self.catalog).memory();
        let compared: usize =
            lock(&self.comparisons).values().flatten().map(|it| it.memory()).sum();
        let words: usize = lock(&self.vocabularies).values().map(|it| it.capacity()).sum();
        listed + compared + words * size_of::<digest::Word>()
    }

    /// The answer to [`History::diff`], if that change has been read.
    pub fn known_diff(&self, old: &File<C, P, V>, new: &File<C, P, V>) -> Option<Vec<Change>> {
        let change = lock(&self.catalog).change(new)?;
        let digest = change.known_digest().filter(|it| it.is_text)?;
        (change.old.as_ref() == Some(old)).then(|| digest.changes.clone())
    }

    /// Answers [`History::refactored_lines`].
    ///
    /// # Errors
    ///
    /// If the history fails or has a cycle.
    pub fn find<H: Code<Commit = C, Path = P, Version = V>>(
        &self,
        history: &mut H,
        file: &FileOf<H>,
        parents: &[(C, Option<FileOf<H>>)],
        wanted: &[Range<u32>],
    ) -> Result<Vec<CarriedOf<H>>, BlameError<H::Error>> {
        let mut open: RangeSet = wanted.iter().cloned().collect();
        let recent = lock(&self.catalog).before(history, file, self.reads_whole_paths)?;
        let (mut found, mut own) = (Vec::new(), None);
        for (parent, old) in parents {
            let comparison = self.comparison(history, file, (parent, old), parents.len() > 1)?;
            let Some(target) = comparison.target(&file.path) else { continue };
            own.get_or_insert_with(|| comparison.files[target].clone());
            let carried = verdict::judge(self, history, &comparison, target, &open)?;
            let paired: HashSet<_> =
                carried.iter().flat_map(|it| &it.pairs).map(|pair| pair.new).collect();
            if !paired.is_empty() {
                let lines = open.iter().cloned().flatten().filter(|line| !paired.contains(line));
                open = lines.map(|line| line..line + 1).collect();
            }
            found.extend(carried);
        }
        if !open.is_empty() && !recent.is_empty() {
            let own = own.unwrap_or_else(|| {
                let old = parents.first().and_then(|(_, old)| old.clone());
                Arc::new(FileChange::new(old, Some(file.clone())))
            });
            found.extend(earlier::find(history, &own, &recent, &open)?);
        }
        Ok(found)
    }

    /// The commit of `file` against one parent: all of it if that can be, and else that file.
    fn comparison<H: Code<Commit = C, Path = P, Version = V>>(
        &self,
        history: &mut H,
        file: &FileOf<H>,
        (parent, old): (&C, &Option<FileOf<H>>),
        is_merge: bool,
    ) -> Result<Arc<Comparison<C, P, V>>, H::Error> {
        let edge = (file.commit.clone(), parent.clone());
        let known = lock(&self.comparisons).get(&edge).cloned();
        let whole = match known {
            Some(known) => known,
            None => {
                let listed = lock(&self.catalog).changes(&file.commit);
                let files = match listed {
                    Some(files) => Some(files),
                    None => FileChange::list(history, Some(parent), &file.commit)?,
                };
                let files = files.filter(|files| !is_merge || files.len() <= MOST_MERGED_FILES);
                let made = files.map(|files| self.compare(history, parent, files)).transpose()?;
                lock(&self.comparisons).entry(edge).or_insert(made.map(Arc::new)).clone()
            }
        };
        if let Some(whole) = whole {
            return Ok(whole);
        }
        let alone = Arc::new(FileChange::new(old.clone(), Some(file.clone())));
        alone.digest(history)?;
        Ok(Arc::new(Comparison::new(vec![alone])))
    }

    fn compare<H: Code<Commit = C, Path = P, Version = V>>(
        &self,
        history: &mut H,
        parent: &C,
        files: Vec<Arc<FileChange<C, P, V>>>,
    ) -> Result<Comparison<C, P, V>, H::Error> {
        // An import may add any number of files, and there is nothing that they can have come from.
        if files.iter().all(|file| file.old.is_none()) {
            return Ok(Comparison::new(Vec::new()));
        }
        let files = FileChange::join_renamed(history, parent, files)?;
        for file in files.iter().filter(|file| file.known_digest().is_none()) {
            if self.reads_whole_paths {
                let all = lock(&self.catalog).of_path(file.path());
                // A version that cannot be read is an error only for those who need it.
                let _ = all.iter().try_for_each(|change| change.digest(history).map(drop));
            }
            file.digest(history)?;
        }
        Ok(Comparison::new(files))
    }
}

impl<C, P, V> fmt::Debug for Finder<C, P, V> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Finder").finish_non_exhaustive()
    }
}
