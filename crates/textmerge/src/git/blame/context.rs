//! What the threads of one blame share: its options, its scope, and the other files of a parent
//! that a file or its lines may have come from.

use std::sync::{Arc, Mutex, OnceLock};

use blame_core::{Hunk, Sources};
use foldhash::HashMap;

use super::attributes::{Languages, Textconv};
use super::refactoring::Finder;
use super::scope::Scope;
use super::{BlameHunk, BlameOptions, File, Version};
use crate::git::store::{Bytes, CommitIndex, Commits, Entry, Mode, Reader, RenameSources};
use crate::git::{Error, ObjectId, Repository};
use crate::threads::lock;

pub(super) struct Context<'a> {
    pub(super) options: &'a BlameOptions,
    pub(super) scope: Scope,
    pub(super) sources: SourceFiles<'a>,
    pub(super) textconv: Textconv<'a>,
    pub(super) languages: Languages<'a>,
    pub(super) finder: OnceLock<Arc<Finder>>,
    /// Whether most files will be blamed.
    pub(super) is_for_tree: bool,
}

impl<'a> Context<'a> {
    pub(super) fn new(repository: &'a Repository, options: &'a BlameOptions, scope: Scope) -> Self {
        let textconv = Textconv::new(repository, options);
        let languages = Languages::new(repository, options);
        let sources = SourceFiles::new(repository, scope.uncommitted);
        Self {
            options,
            scope,
            sources,
            textconv,
            languages,
            finder: OnceLock::new(),
            is_for_tree: false,
        }
    }

    /// A hunk as callers get it: with object names, and git's marks of a boundary.
    #[inline]
    pub(super) fn publish(
        &self,
        reader: &mut Reader<'_>,
        mut hunk: Hunk<CommitIndex, Arc<[u8]>>,
    ) -> Result<BlameHunk, Error> {
        let has_parent = hunk.previous.is_some() && !self.scope.is_reverse();
        hunk.boundary = self.scope.is_outside(reader, hunk.commit)?
            || !self.options.show_root && !has_parent && self.scope.is_root(reader, hunk.commit)?;
        let name = if self.is_for_tree { Commits::id } else { Commits::remembered_id };
        let hunk = hunk.map_commits(|commit| name(reader.commits(), commit));
        reader.commits().check_index().map(|()| hunk)
    }
}

/// The blob of `file`, or what its `textconv` program makes of it.
pub(super) fn content(
    reader: &mut Reader<'_>,
    textconv: &Textconv,
    file: &File,
) -> Result<Bytes, Error> {
    convert(textconv, &file.path, file.version, reader.blob(file.version.id)?)
}

/// The [`content`] of the file that is `entry` at `path`, unless that is a folder or a submodule.
pub(in crate::git) fn text_of(
    reader: &mut Reader<'_>,
    textconv: &Textconv,
    path: &[u8],
    entry: Entry,
) -> Result<Option<Bytes>, Error> {
    let Some(version) = Version::of(entry) else { return Ok(None) };
    convert(textconv, path, version, reader.blob(version.id)?).map(Some)
}

/// The [`content`] of a file that has this `blob`.
pub(super) fn convert(
    textconv: &Textconv,
    path: &[u8],
    version: Version,
    blob: Bytes,
) -> Result<Bytes, Error> {
    if version.is_link {
        return Ok(blob);
    }
    let Some(text) = textconv.convert(path, &blob)? else { return Ok(blob) };
    Error::check_len(version.id, &text)?;
    Ok(Arc::new(text))
}

/// A commit and a parent of it.
type Edge = (CommitIndex, CommitIndex);

/// Where renames and copies are sought. Threads share it, so that a commit that renames many files is compared once.
pub(super) struct SourceFiles<'r> {
    repository: &'r Repository,
    uncommitted: CommitIndex,
    /// The index, which is the tree of the uncommitted commit. A conflicted path has `None`.
    staged: OnceLock<HashMap<Vec<u8>, Option<Entry>>>,
    deleted: Mutex<HashMap<Edge, Arc<RenameSources>>>,
}

impl<'r> SourceFiles<'r> {
    const BUDGET: usize = 128 << 20;

    fn new(repository: &'r Repository, uncommitted: CommitIndex) -> Self {
        Self { repository, uncommitted, staged: OnceLock::new(), deleted: Mutex::default() }
    }

    /// The files of `parent` that `commit` deleted.
    pub(super) fn deleted(
        &self,
        reader: &mut Reader<'_>,
        edge: Edge,
    ) -> Result<Arc<RenameSources>, Error> {
        if let Some(sources) = lock(&self.deleted).get(&edge) {
            return Ok(sources.clone());
        }
        let mut files = Vec::new();
        self.changes(reader, edge, |path, old, is_deleted| {
            if is_deleted {
                files.push((path.to_vec(), old));
            }
        })?;
        let mut known = lock(&self.deleted);
        if known.len().is_multiple_of(64)
            && known.values().map(|sources| sources.memory()).sum::<usize>() > Self::BUDGET
        {
            known.clear();
        }
        Ok(known.entry(edge).or_insert_with(|| Arc::new(RenameSources::new(files))).clone())
    }

    /// The files of `parent` that `-C` searches, in order.
    pub(super) fn for_copies(
        &self,
        reader: &mut Reader<'_>,
        edge: Edge,
        which: Sources,
    ) -> Result<Vec<(Vec<u8>, Entry)>, Error> {
        if which == Sources::All {
            let tree = reader.tree_of(edge.1)?;
            return reader.files(tree);
        }
        let mut files = Vec::new();
        self.changes(reader, edge, |path, old, _| files.push((path.to_vec(), old)))?;
        Ok(files)
    }

    /// Visits each file of the parent that the commit changed, and says whether it deleted it.
    fn changes(
        &self,
        reader: &mut Reader<'_>,
        (commit, parent): Edge,
        mut visit: impl FnMut(&[u8], Entry, bool),
    ) -> Result<(), Error> {
        let old_tree = Some(reader.tree_of(parent)?);
        if commit != self.uncommitted {
            let new_tree = Some(reader.tree_of(commit)?);
            return reader.diff_trees(old_tree, new_tree, |path, old, new| {
                if let Some(old) = old {
                    visit(path, old, new.is_none());
                }
            });
        }
        let staged = self.staged()?;
        reader.diff_trees(old_tree, None, |path, old, _| {
            let new = staged.get(path);
            if let Some(old) = old
                && new != Some(&Some(old))
            {
                visit(path, old, new.is_none());
            }
        })
    }

    fn staged(&self) -> Result<&HashMap<Vec<u8>, Option<Entry>>, Error> {
        if let Some(staged) = self.staged.get() {
            return Ok(staged);
        }
        let index = self.repository.gix().index_or_empty();
        let index = index.map_err(|error| Error::other("cannot read the index", error))?;
        let files = index.entries().iter().map(|staged| {
            let entry =
                Entry { mode: Mode::from_bits(staged.mode.bits()), id: ObjectId(staged.id) };
            (staged.path(&index).to_vec(), (staged.stage_raw() == 0).then_some(entry))
        });
        Ok(self.staged.get_or_init(|| files.collect()))
    }
}
