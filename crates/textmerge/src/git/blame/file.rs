//! The blame of one file.

use std::ops::{ControlFlow, Range};
use std::sync::{Arc, Mutex};

use blame_core::BlameError;

use super::attributes::Textconv;
use super::context::{Context, content};
use super::history::{Known, count_lines, walk_error};
use super::index::IndexedHistory;
use super::prefetch::with_prefetch;
use super::record::{FileBlame, fingerprint};
use super::scope::Scope;
use super::{BlameHunk, BlameOptions, BlameStart, BlameWork, File, Version};
use crate::git::store::{Bytes, Commits, Reader};
use crate::git::{Error, ObjectId, Repository};
use crate::threads::lock;

impl Repository {
    /// The origin of every line of `path`, in file order. The path is from the top of the tree.
    ///
    /// The repository keeps the objects that it decoded, so a second blame is cheaper.
    ///
    /// ```no_run
    /// use textmerge::git::{BlameOptions, Repository};
    ///
    /// let repository = Repository::open(".")?;
    /// let head = repository.resolve_commit("HEAD")?;
    /// for hunk in repository.blame(head, "README.md", &BlameOptions::default())? {
    ///     println!("{} lines from line {}: {:.8}", hunk.lines, hunk.start, hunk.commit);
    /// }
    /// # Ok::<(), textmerge::git::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::NoSuchPath`] if the commit has no such file, and others if an object is missing or
    /// damaged.
    pub fn blame(
        &self,
        start: impl Into<BlameStart>,
        path: impl AsRef<[u8]>,
        options: &BlameOptions,
    ) -> Result<Vec<BlameHunk>, Error> {
        match start.into() {
            BlameStart::Commit(id)
                if is_normal(path.as_ref()) && !options.ignores_refactoring() =>
            {
                self.read_history(options, |reader| {
                    self.blame_unread(reader, id, path.as_ref(), options)
                })
            }
            start => {
                let blame = self.prepare_blame(start, path, options)?;
                blame.hunks(std::iter::once(0..blame.line_count()))
            }
        }
    }

    /// Blames a committed file without asking for its text, so that with an index no object is read.
    fn blame_unread(
        &self,
        mut reader: Reader<'_>,
        id: ObjectId,
        path: &[u8],
        options: &BlameOptions,
    ) -> Result<Vec<BlameHunk>, Error> {
        let commit = reader.commits().index(id);
        let context = Context::new(self, options, Scope::new(&mut reader, options, id, &[])?);
        with_prefetch(&context, reader, true, |history| {
            let mut history = history.indexed();
            let hunks = blame_core::blame(&mut history, commit, path.into(), &options.for_walk());
            let hunks = hunks.map_err(|error| match error {
                BlameError::NoSuchFile => Error::NoSuchPath { path: path.to_vec(), commit: id },
                other => walk_error(other),
            })?;
            let mut published = Vec::with_capacity(hunks.len());
            for hunk in hunks {
                published.push(context.publish(&mut history.get_mut().reader, hunk)?);
            }
            Ok(published)
        })
    }

    /// Reads the file to be blamed, so that its text can be shown and its lines chosen.
    ///
    /// # Errors
    ///
    /// As for [`blame`](Self::blame).
    pub fn prepare_blame(
        &self,
        start: impl Into<BlameStart>,
        path: impl AsRef<[u8]>,
        options: &BlameOptions,
    ) -> Result<PreparedBlame<'_>, Error> {
        let path: Arc<[u8]> = path.as_ref().into();
        let store = self.store()?;
        let mut source = None;
        let (commit, parents, version, text) = match start.into() {
            BlameStart::Commit(commit) => {
                let textconv = Textconv::new(self, options);
                let (version, text) = self
                    .read_history(options, |reader| committed(reader, &textconv, commit, &path))?;
                (commit, Vec::new(), version, text)
            }
            BlameStart::Uncommitted(file) => {
                source = file.source;
                let hash = store.reader().hash_kind();
                let id = gix::objs::compute_hash(hash, gix::objs::Kind::Blob, &file.contents);
                let id = ObjectId(id.map_err(|error| Error::other("cannot hash the text", error))?);
                let version = Version { id, is_link: file.is_link };
                (ObjectId(hash.null()), file.parents, version, Arc::new(file.contents))
            }
        };
        Error::check_len(version.id, &text)?;
        let options = options.clone().use_index(options.index && is_normal(&path));
        Ok(PreparedBlame {
            repository: self,
            options,
            commit,
            parents,
            path,
            version,
            text,
            source,
            work: Mutex::default(),
        })
    }
}

/// Whether `path` is spelled as trees and the index have it, with no slash to spare.
fn is_normal(path: &[u8]) -> bool {
    path.split(|&byte| byte == b'/').all(|name| !name.is_empty())
}

fn committed(
    mut reader: Reader<'_>,
    textconv: &Textconv,
    id: ObjectId,
    path: &Arc<[u8]>,
) -> Result<(Version, Bytes), Error> {
    // With an index, this is likely to be the only version that is read.
    reader.keeps_chains = reader.commits().stored().is_none();
    reader.follows_one_path = true;
    let commit = reader.commits().index(id);
    let tree = reader.tree_of(commit)?;
    let version = reader.entry(tree, path)?.filter(|_| !path.ends_with(b"/")).and_then(Version::of);
    let version = version.ok_or_else(|| Error::NoSuchPath { path: path.to_vec(), commit: id })?;
    let file = File { commit, path: path.clone(), version };
    Ok((version, content(&mut reader, textconv, &file)?))
}

/// A file that is ready to be blamed, from [`Repository::prepare_blame`].
///
/// Ranges of lines hold indexes from 0. They may come in any order, and overlap.
pub struct PreparedBlame<'r> {
    pub(in crate::git) repository: &'r Repository,
    pub(in crate::git) options: BlameOptions,
    pub(super) commit: ObjectId,
    /// The parents of uncommitted text.
    pub(super) parents: Vec<ObjectId>,
    pub(in crate::git) path: Arc<[u8]>,
    pub(super) version: Version,
    pub(super) text: Bytes,
    /// The file that uncommitted text was read from, if not the one in the work tree.
    pub(in crate::git) source: Option<Vec<u8>>,
    work: Mutex<BlameWork>,
}

impl PreparedBlame<'_> {
    /// The text that is blamed.
    pub fn text(&self) -> &[u8] {
        &self.text
    }

    /// How many lines the text has. Only `\n` ends one, and the last may lack it.
    pub fn line_count(&self) -> u32 {
        count_lines(&self.text)
    }

    /// The origins of `lines`, in file order.
    ///
    /// # Errors
    ///
    /// If a range is reversed or past the end, or an object is missing or damaged.
    pub fn hunks(
        &self,
        lines: impl IntoIterator<Item = Range<u32>>,
    ) -> Result<Vec<BlameHunk>, Error> {
        self.hunks_with_progress(lines, drop)
    }

    /// As [`hunks`](Self::hunks), and tells `progress` how many lines have their origin so far.
    ///
    /// # Errors
    ///
    /// As for [`hunks`](Self::hunks).
    pub fn hunks_with_progress(
        &self,
        lines: impl IntoIterator<Item = Range<u32>>,
        mut progress: impl FnMut(u32),
    ) -> Result<Vec<BlameHunk>, Error> {
        let lines: Vec<_> = lines.into_iter().collect();
        if let Some(hunks) = self.stored_hunks(&lines)? {
            progress(hunks.iter().map(|hunk| hunk.lines).sum());
            return Ok(hunks);
        }
        let options = self.options.for_walk().any_order(true);
        self.repository.read_history(&self.options, |reader| {
            let (mut hunks, mut done) = (Vec::new(), 0);
            self.walk(reader, &lines, &options, &mut |hunk| {
                done += hunk.lines;
                progress(done);
                hunks.push(hunk);
                ControlFlow::Continue(())
            })?;
            blame_core::coalesce(&mut hunks);
            Ok(hunks)
        })
    }

    /// Hands `sink` the origins of `lines` as they are found, until it breaks. They come in the
    /// pieces and the order of `git blame --incremental`.
    ///
    /// # Errors
    ///
    /// As for [`hunks`](Self::hunks).
    pub fn stream(
        &self,
        lines: impl IntoIterator<Item = Range<u32>>,
        mut sink: impl FnMut(BlameHunk) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        let lines: Vec<_> = lines.into_iter().collect();
        let (mut sent, mut flow) = (0, ControlFlow::Continue(()));
        self.repository.read_history(&self.options, |reader| {
            // A walk that starts again without the commit-graph or the index finds the same first.
            let mut found = 0;
            self.walk(reader, &lines, &self.options.for_walk(), &mut |hunk| {
                found += 1;
                if found > sent && flow.is_continue() {
                    (sent, flow) = (found, sink(hunk));
                }
                flow
            })
        })
    }

    /// Whether the walk seeks lines that moved or were refactored, which no index makes quick.
    #[cfg(feature = "cli")]
    pub(crate) fn seeks_other_lines(&self) -> bool {
        let options = &self.options;
        options.moves.is_some() || options.copies.is_some() || options.ignores_refactoring()
    }

    /// What the last walk that ran to its end took.
    pub fn work(&self) -> BlameWork {
        *lock(&self.work)
    }

    /// Calls `work` with the history that `reader` sees behind this file, and with the file as that
    /// names it.
    fn enter_history<T>(
        &self,
        mut reader: Reader<'_>,
        reads_ahead: bool,
        work: impl FnOnce(&mut IndexedHistory<'_>, &File) -> Result<T, Error>,
    ) -> Result<T, Error> {
        let commit = reader.commits().index(self.commit);
        let file = File { commit, path: self.path.clone(), version: self.version };
        let scope = Scope::new(&mut reader, &self.options, self.commit, &self.parents)?;
        let context = Context::new(self.repository, &self.options, scope);
        with_prefetch(&context, reader, reads_ahead, |mut history| {
            history.begin(&file, Known::Text(self.text.clone()));
            work(&mut history.indexed(), &file)
        })
    }

    fn walk(
        &self,
        reader: Reader<'_>,
        lines: &[Range<u32>],
        options: &blame_core::Options,
        sink: &mut dyn FnMut(BlameHunk) -> ControlFlow<()>,
    ) -> Result<(), Error> {
        // A few lines take one way through history, and reading ahead takes them all.
        let is_most = 2 * lines.iter().map(Range::len).sum::<usize>() >= self.line_count() as usize;
        self.enter_history(reader, is_most, |history, file| {
            let context = history.get_mut().context;
            let mut publisher = history.get_mut().reader.sibling();
            let mut outcome = Ok(());
            let sink = |hunk| match context.publish(&mut publisher, hunk) {
                Ok(hunk) => sink(hunk),
                Err(error) => {
                    outcome = Err(error);
                    ControlFlow::Break(())
                }
            };
            blame_core::blame_lines(history, file, lines.iter().cloned(), options, sink)
                .map_err(walk_error)?;
            let history = history.get_mut();
            // Like git, count a committed file once for its lines and once for its first diff.
            history.work.blobs += u64::from(!self.commit.is_null() && history.work.diffs > 0);
            *lock(&self.work) = history.work;
            outcome
        })
    }

    /// The file as a row of `blame-tree`, with these `hunks`.
    pub(super) fn row(&self, hunks: Vec<BlameHunk>) -> Result<FileBlame, Error> {
        let Self { repository, options, commit: rev, path, .. } = self;
        let options = fingerprint(repository, options, *rev)?;
        let (blob, lines) = (self.version.id, self.line_count());
        Ok(FileBlame { rev: *rev, path: path.clone(), blob, lines, hunks, options })
    }

    /// Calls `work` with the history behind this file, and with the file as that names it. It is
    /// called again if the index or the commit-graph turns out to be damaged.
    pub(in crate::git) fn with_history<T>(
        &self,
        mut work: impl FnMut(&mut IndexedHistory<'_>, &File, &Arc<Commits>) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.repository.read_history(&self.options, |reader| {
            let commits = reader.commits().clone();
            let outcome =
                self.enter_history(reader, false, |history, file| work(history, file, &commits));
            commits.check_index().and(outcome)
        })
    }
}

impl std::fmt::Debug for PreparedBlame<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("PreparedBlame")
            .field("commit", &self.commit)
            .field("path", &bstr::BStr::new(&self.path))
            .finish_non_exhaustive()
    }
}
