//! A git repository as a [`History`]: what it answers to each question of the walk.

use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use blame_core::diff::{self, Lines, Tokenized};
use blame_core::words::Syntax;
use blame_core::{BlameError, CarriedOf, Change, History, LinePair, ReportChange, Sources};
use smallvec::SmallVec;

use super::context::{Context, content, convert};
use super::prefetch::Prefetch;
use super::texts::TextCache;
use super::{BlameWork, File, Version};
use crate::git::store::{
    BloomKey, Bytes, CommitIndex, Difference, Entry, Memo, Mode, Reader, RenamedFrom,
};
use crate::git::{Error, ObjectId};
use crate::syntax::Language;

/// What is known of the blamed file from the start.
pub(super) enum Known {
    /// Its text, which for uncommitted text is nowhere else.
    Text(Bytes),
    /// How many lines it has. If a checkpoint settles them, it is never read.
    Lines(u32),
}

/// One thread's view of the history.
pub(in crate::git) struct GitHistory<'a> {
    pub(super) context: &'a Context<'a>,
    pub(super) reader: Reader<'a>,
    texts: TextCache,
    /// `None` for a whole tree, whose answers would only push each other out.
    memo: Option<&'a Memo>,
    pub(super) prefetch: Option<Prefetch<'a>>,
    /// The path whose lines `texts` has.
    path: Option<Arc<[u8]>>,
    blamed: Option<(File, Known)>,
    /// The last commit whose parents were listed, and its first, if Bloom filters speak of the two.
    filtered_edge: Option<(CommitIndex, CommitIndex)>,
    bloom_keys: Vec<(Arc<[u8]>, BloomKey)>,
    pub(super) work: BlameWork,
    last_diffed: Option<CommitIndex>,
}

impl<'a> GitHistory<'a> {
    pub(super) fn new(
        context: &'a Context<'a>,
        mut reader: Reader<'a>,
        memo: Option<&'a Memo>,
    ) -> Self {
        // Only the blame of a single file has a memo.
        reader.follows_one_path = memo.is_some();
        let texts = TextCache::new(context.options, &reader);
        Self {
            context,
            reader,
            texts,
            memo,
            prefetch: None,
            path: None,
            blamed: None,
            filtered_edge: None,
            bloom_keys: Vec::new(),
            work: BlameWork::default(),
            last_diffed: None,
        }
    }

    /// Turns to `file`, and forgets the lines of the file before.
    pub(super) fn begin(&mut self, file: &File, known: Known) {
        self.blamed = Some((file.clone(), known));
        self.turn_to(&file.path);
    }

    /// Forgets the lines of any other path.
    pub(super) fn turn_to(&mut self, path: &Arc<[u8]>) {
        if self.path.replace(path.clone()).is_some_and(|last| last != *path) {
            self.texts = TextCache::new(self.context.options, &self.reader);
        }
    }

    /// What is blamed of `file`.
    pub(super) fn content(&mut self, file: &File) -> Result<Bytes, Error> {
        content(&mut self.reader, &self.context.textconv, file)
    }

    /// The text of `file`, if it is the blamed one and that is known.
    pub(super) fn blamed_text(&self, file: &File) -> Option<Bytes> {
        match &self.blamed {
            Some((blamed, Known::Text(bytes))) if blamed == file => Some(bytes.clone()),
            _ => None,
        }
    }

    fn text(&mut self, file: &File, similar: Option<&Tokenized>) -> Result<Arc<Tokenized>, Error> {
        let textconv = &self.context.textconv;
        // Uncommitted text is converted already, so it is not the text of an equal blob.
        let is_converted = textconv.is_active() && file.commit != self.context.scope.uncommitted;
        let path = is_converted.then(|| file.path.clone());
        self.texts.get((file.version.id, path), similar, || {
            self.work.blobs += 1;
            match &self.blamed {
                Some((blamed, Known::Text(bytes))) if blamed == file => Ok(bytes.clone()),
                _ => {
                    match self.prefetch.as_mut().and_then(|prefetch| prefetch.blob(file.version.id))
                    {
                        Some(blob) => convert(textconv, &file.path, file.version, blob),
                        None => content(&mut self.reader, textconv, file),
                    }
                }
            }
        })
    }

    /// Lets the threads that read ahead get past `file`.
    fn catch_up(&mut self, file: &File) -> Result<(), Error> {
        if self.prefetch.is_some() {
            let (time, blobs) = (self.time(&file.commit)?, self.work.blobs);
            if let Some(prefetch) = &mut self.prefetch {
                prefetch.catch_up(file, time, blobs);
            }
        }
        Ok(())
    }

    fn both_texts(&mut self, old: &File, new: &File) -> Result<[Arc<Tokenized>; 2], Error> {
        let new = self.text(new, None)?;
        Ok([self.text(old, Some(&new))?, new])
    }

    fn entry(&mut self, commit: CommitIndex, path: &Arc<[u8]>) -> Result<Option<Entry>, Error> {
        let tree = self.reader.tree_of(commit)?;
        let Some(memo) = self.memo else { return self.reader.entry(tree, path) };
        memo.entries.get((tree, path.clone()), || Ok((self.reader.entry(tree, path)?, 0)))
    }

    /// Appends git's diff to `changes`, and returns the two texts.
    pub(super) fn find_changes(
        &mut self,
        old: &File,
        new: &File,
        changes: &mut Vec<Change>,
    ) -> Result<[Arc<Tokenized>; 2], Error> {
        self.catch_up(new)?;
        self.work.diffs += 1;
        self.work.commits += u64::from(self.last_diffed.replace(new.commit) != Some(new.commit));
        let [old, new] = self.both_texts(old, new)?;
        self.texts.diff(&old, &new, 0..new.len(), changes);
        Ok([old, new])
    }

    /// The diff that the walk follows.
    fn diff_afresh(
        &mut self,
        old: &File,
        new: &File,
        changes: &mut Vec<Change>,
    ) -> Result<(), Error> {
        let [old, new] = self.find_changes(old, new, changes)?;
        if self.context.options.ignores_refactoring() {
            blame_core::moves::widen_over_moves(&old.lines(), &new.lines(), changes);
        }
        Ok(())
    }

    fn find_rename(
        &mut self,
        file: &File,
        parent: CommitIndex,
    ) -> Result<Option<RenamedFrom>, Error> {
        let sources = self.context.sources.deleted(&mut self.reader, (file.commit, parent))?;
        let is_uncommitted = file.commit == self.context.scope.uncommitted;
        let text = |reader: &mut Reader<'_>| match &self.blamed {
            Some((_, Known::Text(bytes))) if is_uncommitted => Ok(bytes.clone()),
            _ => reader.blob(file.version.id),
        };
        let source = sources.find(&mut self.reader, &file.path, file.version.entry(), text)?;
        Ok(source.map(|(path, entry)| (path.into(), entry)))
    }

    /// Whether a Bloom filter shows that `parent` has the file unchanged, so that no tree is read.
    fn is_ruled_out(&mut self, file: &File, parent: CommitIndex) -> bool {
        self.filtered_edge == Some((file.commit, parent))
            && self.is_filtered_out(file.commit, &file.path)
    }

    /// Whether a Bloom filter shows that `commit` has `path` as its recorded first parent does.
    #[inline]
    pub(super) fn is_filtered_out(&mut self, commit: CommitIndex, path: &Arc<[u8]>) -> bool {
        let known = self.bloom_keys.iter().position(|(known, _)| Arc::ptr_eq(known, path));
        let nth = known.unwrap_or_else(|| {
            // A walk follows few paths at a time: one, and those that it was renamed from.
            self.bloom_keys.truncate(7);
            self.bloom_keys.insert(0, (path.clone(), BloomKey::new(path)));
            0
        });
        self.reader.is_unchanged(commit, &self.bloom_keys[nth].1)
    }

    fn weigh(&mut self, blamed: &File) -> Result<(), Error> {
        if !self.texts.is_weighed(blamed) {
            let text = self.text(blamed, None)?;
            self.texts.weigh(blamed, text);
        }
        Ok(())
    }

    fn pair_lines(
        &mut self,
        [old, new]: [&File; 2],
        changes: &[Change],
        pairs: &mut Vec<LinePair>,
        matcher: impl FnOnce(&Lines<'_>, &Lines<'_>, &[Change]) -> Vec<LinePair>,
    ) -> Result<(), Error> {
        let [old, new] = self.both_texts(old, new)?;
        *pairs = matcher(&old.lines(), &new.lines(), changes);
        Ok(())
    }
}

/// Only `\n` ends a line, and the last may lack it.
pub(super) fn count_lines(text: &[u8]) -> u32 {
    memchr::memchr_iter(b'\n', text).count() as u32
        + u32::from(text.last().is_some_and(|&b| b != b'\n'))
}

/// The file that `entry` is, unless it is a folder or a submodule.
pub(super) fn file_at(commit: CommitIndex, path: &[u8], entry: Entry) -> Option<File> {
    Some(File { commit, path: path.into(), version: Version::of(entry)? })
}

/// The walk's error as one of ours.
pub(in crate::git) fn walk_error(error: BlameError<Error>) -> Error {
    match error {
        BlameError::History(error) => error,
        other => Error::other("cannot blame", other),
    }
}

impl History for GitHistory<'_> {
    type Commit = CommitIndex;
    type Path = Arc<[u8]>;
    type Version = Version;
    type Error = Error;

    #[inline]
    fn parents(
        &mut self,
        commit: &CommitIndex,
        parents: &mut Vec<CommitIndex>,
    ) -> Result<(), Error> {
        let are_recorded = self.context.scope.next(&mut self.reader, *commit, parents)?;
        self.filtered_edge =
            parents.first().filter(|_| are_recorded).map(|&first| (*commit, first));
        Ok(())
    }

    #[inline]
    fn time(&mut self, commit: &CommitIndex) -> Result<i64, Error> {
        let time = self.context.scope.time(&mut self.reader, *commit)?;
        Ok(if self.context.scope.is_reverse() { -time } else { time })
    }

    #[inline]
    fn generation(&mut self, commit: &CommitIndex) -> Result<Option<u64>, Error> {
        self.reader.require_sound_graph()?;
        let is_recorded = self.context.options.grafts.is_empty();
        Ok(self.reader.commits().corrected_date(*commit).filter(|_| is_recorded))
    }

    fn version(
        &mut self,
        commit: &CommitIndex,
        path: &Arc<[u8]>,
    ) -> Result<Option<Version>, Error> {
        Ok(self.entry(*commit, path)?.and_then(Version::of))
    }

    fn line_count(&mut self, file: &File) -> Result<u32, Error> {
        match &self.blamed {
            Some((blamed, Known::Lines(lines))) if blamed == file => Ok(*lines),
            Some((blamed, Known::Text(text))) if blamed == file => Ok(count_lines(text)),
            _ => Ok(self.text(file, None)?.len()),
        }
    }

    fn diff(&mut self, old: &File, new: &File, changes: &mut Vec<Change>) -> Result<(), Error> {
        if let Some(known) = self.finder().and_then(|finder| finder.known_diff(old, new)) {
            *changes = known;
            return Ok(());
        }
        let Some(memo) = self.memo.filter(|_| !self.context.textconv.is_active()) else {
            return self.diff_afresh(old, new, changes);
        };
        let options = self.context.options;
        let key = ([old.version.id, new.version.id], options.diff, options.ignores_refactoring());
        changes.extend_from_slice(&memo.diffs.get(key, || {
            let mut found = Vec::new();
            self.diff_afresh(old, new, &mut found)?;
            Ok((found[..].into(), size_of_val(&found[..])))
        })?);
        Ok(())
    }

    #[inline]
    fn version_in_parent(
        &mut self,
        file: &File,
        parent: &CommitIndex,
    ) -> Result<Option<Version>, Error> {
        if self.is_ruled_out(file, *parent) {
            return Ok(Some(file.version));
        }
        self.catch_up(file)?;
        Ok(file.version.predecessor(self.entry(*parent, &file.path)?))
    }

    fn renamed_from(&mut self, file: &File, parent: &CommitIndex) -> Result<Option<File>, Error> {
        // A file that was a link or a submodule has changed its type, and is no rename.
        if !self.context.options.follow_renames
            || self.entry(*parent, &file.path)?.is_some_and(|entry| entry.mode != Mode::Tree)
        {
            return Ok(None);
        }
        let source = match self.memo.filter(|_| file.commit != self.context.scope.uncommitted) {
            Some(memo) => {
                let trees = [self.reader.tree_of(*parent)?, self.reader.tree_of(file.commit)?];
                let find = || Ok((self.find_rename(file, *parent)?, 0));
                memo.renames.get((trees, file.path.clone()), find)?
            }
            None => self.find_rename(file, *parent)?,
        };
        Ok(source.and_then(|(path, entry)| file_at(*parent, &path, entry)))
    }

    #[inline]
    fn is_boundary(&mut self, commit: &CommitIndex) -> Result<bool, Error> {
        let scope = &self.context.scope;
        Ok(!scope.is_reverse() && scope.is_outside(&mut self.reader, *commit)?)
    }

    fn changed_files(
        &mut self,
        commit: &CommitIndex,
        parents: &[CommitIndex],
        report: &mut ReportChange<'_, Self>,
    ) -> Result<bool, Error> {
        let new = self.reader.tree_of(*commit)?;
        let olds = parents.iter().map(|&parent| self.reader.tree_of(parent).map(Some));
        let olds = olds.collect::<Result<SmallVec<[Option<ObjectId>; 2]>, _>>()?;
        let mut visit = |Difference { path, new, old }: Difference<'_>| {
            let Some(new) = new.and_then(Version::of) else { return ControlFlow::Continue(()) };
            let old: SmallVec<[_; 2]> = old.iter().map(|&old| new.predecessor(old)).collect();
            report(path.into(), &old)
        };
        Ok(self.reader.diff_many(&olds, Some(new), &mut visit)?.is_continue())
    }

    fn reformatted_lines(
        &mut self,
        old: &File,
        new: &File,
        changes: &[Change],
        wanted: &[Range<u32>],
        pairs: &mut Vec<LinePair>,
    ) -> Result<(), Error> {
        let name = self.context.languages.name(&new.path)?;
        self.pair_lines([old, new], changes, pairs, |old_lines, new_lines, hunks| {
            let text = new_lines.text();
            let language = Language::detect(&new.path, text, name.as_deref().map(Vec::as_slice));
            crate::layout::reformatted_lines(language, old_lines, new_lines, hunks, wanted)
        })
    }

    fn refactored_lines(
        &mut self,
        file: &File,
        parents: &[(CommitIndex, Option<File>)],
        wanted: &[Range<u32>],
    ) -> Result<Vec<CarriedOf<Self>>, Error> {
        let Some(finder) = self.finder() else { return Ok(Vec::new()) };
        finder.find(self, file, parents, wanted).map_err(walk_error)
    }

    fn is_blank(&mut self, file: &File, line: u32) -> Result<bool, Error> {
        Ok(self.text(file, None)?.lines().line(line).trim_ascii().is_empty())
    }

    fn function_at(&mut self, file: &File, line: u32) -> Result<Option<Range<u32>>, Error> {
        let text = self.text(file, None)?;
        let is_code = Language::detect(&file.path, text.bytes(), None).words() == Syntax::Code;
        Ok(is_code.then(|| crate::layout::function_at(&text.lines(), line)).flatten())
    }

    fn function_name(&mut self, file: &File, line: u32) -> Result<Option<Vec<u8>>, Error> {
        let text = self.text(file, None)?;
        Ok(crate::layout::function_name(text.lines().line(line)).map(<[u8]>::to_vec))
    }

    fn is_ignored(&mut self, commit: &CommitIndex) -> bool {
        self.context.scope.ignored.contains(commit)
    }

    fn similar_lines(
        &mut self,
        old: &File,
        new: &File,
        changes: &[Change],
        pairs: &mut Vec<LinePair>,
    ) -> Result<(), Error> {
        self.pair_lines([old, new], changes, pairs, diff::similar_lines)
    }

    fn weight(&mut self, blamed: &File, lines: Range<u32>) -> Result<u64, Error> {
        self.weigh(blamed)?;
        Ok(self.texts.weight(lines))
    }

    fn diff_excerpt(
        &mut self,
        source: &File,
        blamed: &File,
        lines: Range<u32>,
        threshold: u64,
        changes: &mut Vec<Change>,
    ) -> Result<bool, Error> {
        self.weigh(blamed)?;
        let source = self.text(source, None)?;
        Ok(self.texts.diff_excerpt(&source, lines, threshold, changes))
    }

    fn copy_sources(
        &mut self,
        commit: &CommitIndex,
        parent: &CommitIndex,
        which: Sources,
        files: &mut Vec<File>,
    ) -> Result<(), Error> {
        let sources =
            self.context.sources.for_copies(&mut self.reader, (*commit, *parent), which)?;
        files
            .extend(sources.into_iter().filter_map(|(path, entry)| file_at(*parent, &path, entry)));
        Ok(())
    }
}
