//! Revisions by their ids, and what a history refuses.

use std::borrow::Borrow;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use blame_core::diff::TooLong;
use blame_core::{LineNumber, Pairing};
use mergebase_core::Walker;
use smallvec::SmallVec;

use super::store::{Cursor, Index, Label, Snapshot, Store};
use super::words::WordCache;

/// The revisions of one document. See the [module](super) for an example.
///
/// An id is whatever names a revision in your application: a number, a string, a UUID. Keep
/// authors and dates beside the history, under the same ids.
#[derive(Debug, Clone)]
pub struct History<Id> {
    pub(super) store: Store,
    pub(super) ids: Vec<Id>,
    pub(super) indexes: BTreeMap<Id, Index>,
    pub(super) heads: BTreeSet<Id>,
    pub(super) words: WordCache,
}

/// Where a line was written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Origin<Id> {
    /// The revision that wrote it.
    pub revision: Id,
    /// Its line in that revision.
    pub line: LineNumber,
}

impl<Id> Default for History<Id> {
    fn default() -> Self {
        Self::new()
    }
}

impl<Id> History<Id> {
    /// An empty history, in which any change to a line makes it new.
    pub fn new() -> Self {
        Self::with_pairing(Pairing::None)
    }

    /// An empty history. With [`Pairing::Whitespace`], a line that only changes in white space
    /// keeps its origin.
    pub fn with_pairing(pairing: Pairing) -> Self {
        let (ids, indexes, heads, words) = Default::default();
        Self { store: Store::new(pairing), ids, indexes, heads, words }
    }

    /// Every revision, in the order of adding.
    pub fn revisions(&self) -> impl DoubleEndedIterator<Item = &Id> + ExactSizeIterator {
        self.ids.iter()
    }

    pub(super) fn origin(&self, (revision, line): Label) -> Origin<&Id> {
        Origin { revision: &self.ids[revision as usize], line: LineNumber::from_index(line) }
    }

    pub(super) fn ids_of(&self, indexes: &[Index]) -> Vec<&Id> {
        indexes.iter().map(|&index| &self.ids[index]).collect()
    }

    /// The merge bases of `one` and an imagined merge of `others`, by [rank](Self::rank).
    pub(super) fn bases_of(&self, one: Index, others: &[Index]) -> Vec<Index>
    where
        Id: Ord,
    {
        let Ok(mut bases) = Walker::new(&self.store).merge_bases_many(one, others);
        bases.sort_by_key(|&base| self.rank(base));
        bases
    }
}

impl<Id: Ord + Clone + Display> History<Id> {
    /// Adds a revision, and works out its blame from that of its parents.
    ///
    /// A line that several parents have comes from the first, unless another has the very same
    /// text as the new revision. To add a revision again, with the same parents and text, changes
    /// nothing.
    ///
    /// # Errors
    ///
    /// [`Error::DuplicateRevision`], [`Error::UnknownParent`] or [`Error::TooLong`].
    pub fn add(
        &mut self,
        id: Id,
        parents: impl IntoIterator<Item = Id>,
        text: impl Into<String>,
    ) -> Result<(), Error> {
        let (parents, text) = (self.admit(&id, parents)?, text.into());
        if let Some(&known) = self.indexes.get(&id) {
            let is_same = self.store.revisions[known].parents == parents
                && self.store.text(known, &mut Cursor::default()) == text;
            return is_same.then_some(()).ok_or_else(|| Error::duplicate(&id));
        }
        let olds: Vec<_> = parents.iter().map(|&index| self.store.read(index)).collect();
        self.push(id, parents, &olds, &text)
    }

    /// Adds a revision whose parent is the one [head](Self::heads), or a first revision.
    ///
    /// # Errors
    ///
    /// [`Error::SeveralHeads`], and those of [`add`](Self::add).
    pub fn add_to_head(&mut self, id: Id, text: impl Into<String>) -> Result<(), Error> {
        let parents = match self.parents(&id) {
            Ok(own) => own.into_iter().cloned().collect(),
            Err(_) if self.heads.len() > 1 => {
                return Err(Error::SeveralHeads { revision: id.to_string() });
            }
            Err(_) => Vec::from_iter(self.heads.first().cloned()),
        };
        self.add(id, parents, text)
    }

    /// The indexes of the parents of a new revision, without repeats.
    pub(super) fn admit(
        &self,
        id: &Id,
        parents: impl IntoIterator<Item = Id>,
    ) -> Result<SmallVec<[Index; 2]>, Error> {
        let mut indexes = SmallVec::new();
        for parent in parents {
            let index = *self.indexes.get(&parent).ok_or_else(|| Error::UnknownParent {
                revision: id.to_string(),
                parent: parent.to_string(),
            })?;
            if !indexes.contains(&index) {
                indexes.push(index);
            }
        }
        Ok(indexes)
    }

    /// Adds a revision that was admitted. `olds` are its parents.
    pub(super) fn push(
        &mut self,
        id: Id,
        parents: SmallVec<[Index; 2]>,
        olds: &[Snapshot],
        text: &str,
    ) -> Result<(), Error> {
        TooLong::check(text.as_bytes())
            .map_err(|source| Error::TooLong { revision: id.to_string(), source })?;
        self.store.push(parents, olds, text);
        self.name_last(id);
        Ok(())
    }

    /// Gives its id to the revision that the store took last.
    pub(super) fn name_last(&mut self, id: Id) {
        for &parent in &self.store.revisions[self.ids.len()].parents {
            self.heads.remove(&self.ids[parent]);
        }
        self.heads.insert(id.clone());
        self.indexes.insert(id.clone(), self.ids.len());
        self.ids.push(id);
    }

    /// Whether `revision` has been added.
    pub fn contains<Q: Ord + ?Sized>(&self, revision: &Q) -> bool
    where
        Id: Borrow<Q>,
    {
        self.indexes.contains_key(revision)
    }

    /// The text of `revision`.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownRevision`].
    pub fn text<Q: Ord + Display + ?Sized>(&self, revision: &Q) -> Result<String, Error>
    where
        Id: Borrow<Q>,
    {
        Ok(self.store.text(self.index(revision)?, &mut Cursor::default()))
    }

    /// The parents of `revision`, in the order given.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownRevision`].
    pub fn parents<Q: Ord + Display + ?Sized>(&self, revision: &Q) -> Result<Vec<&Id>, Error>
    where
        Id: Borrow<Q>,
    {
        Ok(self.ids_of(&self.store.revisions[self.index(revision)?].parents))
    }

    /// The origin of each line of `revision`. Only `\n` ends a line.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownRevision`].
    pub fn blame<Q: Ord + Display + ?Sized>(&self, revision: &Q) -> Result<Vec<Origin<&Id>>, Error>
    where
        Id: Borrow<Q>,
    {
        let labels = self.store.read(self.index(revision)?).labels;
        Ok(labels.into_iter().map(|label| self.origin(label)).collect())
    }

    /// The common ancestors of two revisions that are not an ancestor of another one, sorted.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownRevision`].
    pub fn merge_bases<Q: Ord + Display + ?Sized>(&self, x: &Q, y: &Q) -> Result<Vec<&Id>, Error>
    where
        Id: Borrow<Q>,
    {
        let mut bases = self.ids_of(&self.bases_of(self.index(x)?, &[self.index(y)?]));
        bases.sort_unstable();
        Ok(bases)
    }

    pub(super) fn index<Q: Ord + Display + ?Sized>(&self, revision: &Q) -> Result<Index, Error>
    where
        Id: Borrow<Q>,
    {
        let index = self.indexes.get(revision).copied();
        index.ok_or_else(|| Error::UnknownRevision { revision: revision.to_string() })
    }
}

/// Why a [`History`] refused a revision or a question. It is left as it was.
///
/// Revisions are named as they display.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A question names a revision that was never added.
    #[error("unknown revision '{revision}'")]
    UnknownRevision {
        /// The revision.
        revision: String,
    },

    /// A new revision names a parent that was never added.
    #[error("revision '{revision}' has the unknown parent '{parent}'; add parents first")]
    UnknownParent {
        /// The new revision.
        revision: String,
        /// Its parent.
        parent: String,
    },

    /// A new revision has the id of an earlier one, but other parents or another text.
    #[error("revision '{revision}' has already been added, with other parents or another text")]
    DuplicateRevision {
        /// The id.
        revision: String,
    },

    /// A new revision names no parents, and it is not clear what its text was made from.
    #[error("the history has several heads; name the parents of revision '{revision}'")]
    #[non_exhaustive]
    SeveralHeads {
        /// The new revision.
        revision: String,
    },

    /// Two histories, or two parts of a saved one, were made with different [`Pairing`]s.
    #[error("the histories differ in their pairing of lines")]
    OtherPairing,

    /// A new revision is longer than [`MAX_TEXT_LEN`](crate::merge::MAX_TEXT_LEN).
    #[error("revision '{revision}' is too long")]
    TooLong {
        /// The new revision.
        revision: String,
        /// Its length, and the limit.
        source: TooLong,
    },

    /// Spans do not fit the revision that they were given for.
    #[error("the spans do not fit revision '{revision}'")]
    Spans {
        /// The revision.
        revision: String,
        /// What is wrong with them.
        source: crate::anchor::Error,
    },

    /// A saved history cannot be read.
    #[error("cannot load the history: {reason}")]
    #[non_exhaustive]
    Damaged {
        /// What is wrong with it, and where.
        reason: String,
    },

    /// A saved history ends in the middle of a write.
    #[error("the history's last write is cut short; its first {whole} bytes hold the earlier ones")]
    #[non_exhaustive]
    CutShort {
        /// The length to which the file can be cut, so that it loads and takes more revisions.
        whole: usize,
    },

    /// Two revisions cannot be merged by lines.
    #[error(transparent)]
    Merge(#[from] crate::merge::Error),
}

impl Error {
    pub(super) fn duplicate(id: &impl Display) -> Self {
        Self::DuplicateRevision { revision: id.to_string() }
    }
}
