//! The work tree as a revision: its files as they are on disk.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::{fs, io};

use bstr::{ByteSlice, ByteVec};
use gix::index::entry::{Flags, Mode as IndexMode};
use gix::worktree::stack::state::ignore::Source;

use crate::git::store::{Entry, Mode};
use crate::git::{Error, ObjectId, Repository};
use crate::io::read::read_text_file;

/// A larger untracked file is taken for data, and is not searched for moved text.
const LARGEST_UNTRACKED: u64 = 16 << 20;

pub(super) struct WorkTree<'r> {
    repository: &'r Repository,
    top: &'r Path,
    index: gix::worktree::Index,
}

impl<'r> WorkTree<'r> {
    pub(super) fn new(repository: &'r Repository) -> Result<Self, Error> {
        let top = repository.work_tree().ok_or(Error::NoWorkTree)?;
        let index = repository.gix().index_or_empty();
        Ok(Self {
            repository,
            top,
            index: index.map_err(|e| Error::other("cannot read the index", e))?,
        })
    }

    /// The file at `path`. One that a sparse checkout leaves out is as the index has it.
    pub(super) fn read(&self, path: &[u8]) -> Result<Option<Vec<u8>>, Error> {
        let file = self.top.join(path.to_path_lossy());
        match fs::symlink_metadata(&file) {
            Ok(metadata) if metadata.is_file() => {
                read_text_file(&file).map(Some).map_err(|error| Error::io(file, error))
            }
            Err(error)
                if !matches!(
                    error.kind(),
                    io::ErrorKind::NotFound | io::ErrorKind::NotADirectory
                ) =>
            {
                Err(Error::io(file, error))
            }
            _ => (self.index.entry_by_path(path.as_bstr()))
                .filter(|entry| entry.flags.contains(Flags::SKIP_WORKTREE))
                .map(|entry| self.repository.read_blob(ObjectId(entry.id)))
                .transpose(),
        }
    }

    /// Visits the path and both entries of each file that differs from `old`, which lists a tree.
    pub(super) fn diff(
        &self,
        old: Vec<(Vec<u8>, Entry)>,
        mut visit: impl FnMut(&[u8], Option<Entry>, Option<Entry>),
    ) -> Result<(), Error> {
        let mut paths: BTreeMap<_, _> =
            old.into_iter().map(|(path, entry)| (path, Some(entry))).collect();
        let staged = self.index.entries().iter().map(|entry| entry.path(&self.index).to_vec());
        staged.chain(self.unignored()?).for_each(|path| _ = paths.entry(path).or_default());

        let hash = self.repository.gix().object_hash();
        for (path, old) in paths {
            // A file that cannot be read is no place for a span to go. Asked for by name, it fails.
            let Ok(contents) = self.read(&path) else { continue };
            let id =
                contents.map(|bytes| gix::objs::compute_hash(hash, gix::objs::Kind::Blob, &bytes));
            let id = id.transpose().map_err(|error| Error::other("cannot hash a file", error))?;
            let new = id.map(|id| Entry { mode: Mode::File, id: ObjectId(id) });
            if old.map(|old| old.id) != new.map(|new| new.id) {
                visit(&path, old, new);
            }
        }
        Ok(())
    }

    /// The files on disk that git does not ignore, outside nested repositories.
    fn unignored(&self) -> Result<Vec<Vec<u8>>, Error> {
        const CONTEXT: &str = "cannot read the ignore rules";
        let gix = self.repository.gix();
        let excludes = gix.excludes(&self.index, None, Source::WorktreeThenIdMappingIfNotSkipped);
        let mut excludes = excludes.map_err(|error| Error::other(CONTEXT, error))?;
        let (mut files, mut folders) = (Vec::new(), vec![PathBuf::new()]);
        while let Some(folder) = folders.pop() {
            for entry in fs::read_dir(self.top.join(&folder)).into_iter().flatten().flatten() {
                let (path, Ok(metadata)) = (folder.join(entry.file_name()), entry.metadata())
                else {
                    continue;
                };
                let mode = if metadata.is_dir() { IndexMode::DIR } else { IndexMode::FILE };
                if entry.file_name() == ".git"
                    || excludes
                        .at_path(&path, Some(mode))
                        .map_err(|e| Error::other(CONTEXT, e))?
                        .is_excluded()
                {
                    continue;
                }
                if metadata.is_dir() && !entry.path().join(".git").exists() {
                    folders.push(path);
                } else if metadata.is_file() && metadata.len() <= LARGEST_UNTRACKED {
                    let names: Vec<_> = path.iter().map(Vec::from_os_str_lossy).collect();
                    files.push(names.join(&b'/'));
                }
            }
        }
        Ok(files)
    }
}
