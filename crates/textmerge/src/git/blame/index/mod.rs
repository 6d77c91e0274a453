//! The index, from which a blame needs no walk: using it, and keeping it.

mod indexer;

use std::sync::Arc;

use blame_core::index::{Fit, Index, Indexable, Indexed, Name, ReportDifference};

use super::history::GitHistory;
use super::{BlameOptions, File, Version};
use crate::git::repo::details::write_note;
use crate::git::store::{CommitIndex, Reader, digest, is_binary};
use crate::git::{Error, ObjectId, Repository};

pub use indexer::{IndexSummary, Indexer};

/// What a walk should be given: the repository, with its index if the reader has one.
pub(super) type IndexedHistory<'a> = Indexed<GitHistory<'a>>;

impl<'a> GitHistory<'a> {
    /// This history, with as much of its reader's index as is sound under its options.
    pub(super) fn indexed(self) -> IndexedHistory<'a> {
        let options = self.context.options;
        let Some((index, kind)) = self.reader.commits().stored().cloned() else {
            return Indexed::new(self, None, Fit::default());
        };
        // The stored diffs are git's, which keep lines by chance inside blocks that moved.
        let fit = Fit::default()
            .diffs(kind.diff == options.diff && !options.ignores_refactoring())
            .layout(kind.layout == options.index_kind().layout)
            .renames(options.follow_renames)
            .unbounded(options.is_unbounded());
        Indexed::new(self, Some(index), fit)
    }
}

impl Repository {
    /// Whether `textmerge index` was run here, and blames may use what it built.
    #[cfg(feature = "cli")]
    pub(crate) fn has_index(&self) -> bool {
        self.store().is_ok_and(|store| store.indexes.is_on && store.indexes.exist())
    }

    /// Runs `work` with a reader that has the index for `options`, if there is one, and once more
    /// without if that turns out to be damaged. [`Context::publish`](super::context::Context::publish)
    /// lets no hunk out after that, so work that streams need only skip what it has sent.
    pub(super) fn read_history<T>(
        &self,
        options: &BlameOptions,
        work: impl FnMut(Reader<'_>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        // An index knows only the parents that the repository gives.
        if options.index && options.grafts.is_empty() && !options.is_reverse() {
            self.store()?.read_indexed(&options.index_kind(), work)
        } else {
            self.store()?.read(work)
        }
    }
}

/// The blob's name, and for a link one more byte.
impl Name for Version {
    fn write(&self, out: &mut Vec<u8>) {
        out.extend(self.id.as_bytes().iter().chain(self.is_link.then_some(&b'l')));
    }

    #[inline]
    fn read(bytes: &[u8]) -> Option<Self> {
        let (id, mark) = bytes.split_at(bytes.len() & !1);
        Some(Self { id: ObjectId::from_bytes(id)?, is_link: !mark.is_empty() })
    }
}

impl Indexable for GitHistory<'_> {
    fn commit_name(&self, commit: &CommitIndex, out: &mut Vec<u8>) {
        out.extend(self.reader.commits().id(*commit).as_bytes());
    }

    fn commit_named(&self, name: &[u8]) -> Option<CommitIndex> {
        Some(self.reader.commits().index(ObjectId::from_bytes(name)?))
    }

    // A history is only ever given the index of its own table of commits.
    #[inline]
    fn commit_number(&self, commit: &CommitIndex, _: &Index) -> Option<u32> {
        self.reader.commits().number_in_index(*commit)
    }

    #[inline]
    fn commit_numbered(&self, number: u32, _: &Index) -> Option<CommitIndex> {
        self.reader.commits().of_index(number)
    }

    fn differences(
        &mut self,
        old: Option<&CommitIndex>,
        new: &CommitIndex,
        report: &mut ReportDifference<'_, Self>,
    ) -> Result<(), Error> {
        let old = old.map(|&old| self.reader.tree_of(old)).transpose()?;
        let new = self.reader.tree_of(*new)?;
        let mut files = 0;
        self.reader.diff_trees(old, Some(new), |path, old, new| {
            files += 1;
            let [old, new] = [old, new].map(|entry| entry.and_then(Version::of));
            if old != new {
                report(path, new);
            }
        })?;
        if old.is_some() {
            self.reader.make_room_for_merges_of(files);
        }
        Ok(())
    }

    #[inline]
    fn descends(&self, new: &Version, old: &Version) -> bool {
        new.predecessor(Some(old.entry())).is_some()
    }

    fn is_text(&mut self, file: &File) -> Result<bool, Error> {
        self.turn_to(&file.path);
        match self.content(file) {
            Ok(text) => Ok(!is_binary(&text)),
            Err(Error::ObjectTooLarge { .. }) => Ok(false),
            Err(error) => Err(error),
        }
    }

    // Trees and commits were all read before any text is asked for.
    fn is_missing_text(&self, error: &Error) -> bool {
        matches!(error, Error::MissingObject { .. } | Error::ObjectNotFetched { .. })
    }

    #[inline]
    fn is_converted(&mut self, path: &Arc<[u8]>) -> Result<bool, Error> {
        Ok(self.context.textconv.program(path)?.is_some())
    }

    fn layout_key(&mut self, path: &Arc<[u8]>) -> Result<u64, Error> {
        Ok(self.context.languages.name(path)?.map_or(0, |name| digest(&name)))
    }

    fn note(
        &mut self,
        commit: &CommitIndex,
        shared: &mut Vec<u8>,
        own: &mut Vec<u8>,
    ) -> Result<(), Error> {
        let id = self.reader.commits().id(*commit);
        write_note(&mut self.reader, id, shared, own)
    }
}
