//! Text that is in no commit yet: a file of the work tree, or an editor's buffer.

use std::path::Path;
use std::{fs, io};

use bstr::{ByteSlice, ByteVec};

use super::{Attributes, Textconv};
use crate::git::{BlameOptions, Error, ObjectId, Repository, Uncommitted};
use crate::io::read::read_text_file;

/// Where uncommitted text comes from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Contents<'a> {
    /// The blamed file itself, in the work tree.
    WorkTree,
    /// Another file, as with `--contents FILE`. A relative path starts at the top of the work tree.
    File(&'a Path),
    /// These bytes, as with `--contents -`. As in git, they do not go through `textconv`.
    Bytes(&'a [u8]),
}

impl Repository {
    /// Reads the uncommitted version of `path`, a path from the top, as `git blame` does when it
    /// is given no revision or `--contents`. `base` is usually `HEAD`.
    ///
    /// The text goes through `textconv` if `options` allow it, then through filters, which run in
    /// the current directory, and the conversion of line ends. During a merge, the commits being
    /// merged are parents too.
    ///
    /// # Errors
    ///
    /// [`Error::UntrackedPath`] if no parent has the path and neither has the index,
    /// [`Error::NoWorkTree`], and others if the file cannot be read or a required filter fails.
    pub fn read_uncommitted(
        &self,
        path: &[u8],
        contents: Contents<'_>,
        base: ObjectId,
        options: &BlameOptions,
    ) -> Result<Uncommitted, Error> {
        if matches!(contents, Contents::WorkTree) && self.work_tree().is_none() {
            return Err(Error::NoWorkTree);
        }
        let (parents, mut attributes) = self.uncommitted_context(path, base)?;
        let textconv = Textconv::new(self, options);
        let in_tree = path.to_path_lossy();
        let is_link = match contents {
            Contents::WorkTree => self.base_directory().join(&in_tree).is_symlink(),
            Contents::File(_) => false,
            Contents::Bytes(_) => attributes.is_staged_link(path),
        };
        let (text, source) = match contents {
            Contents::WorkTree if is_link => {
                let target = self.base_directory().join(&in_tree).read_link();
                let target = target.map_err(|error| Error::io(in_tree, error))?;
                (Vec::from_path_lossy(&target).into_owned(), None)
            }
            Contents::WorkTree => (self.read_file(&in_tree, "lstat", &textconv)?, None),
            Contents::File(file) => {
                (self.read_file(file, "stat", &textconv)?, Some(Vec::from_path_lossy(file).into()))
            }
            Contents::Bytes(bytes) => (bytes.to_vec(), Some("standard input".into())),
        };
        let mut uncommitted =
            Uncommitted::new(attributes.clean(path, text)?, parents).link(is_link);
        uncommitted.source = source;
        Ok(uncommitted)
    }

    /// The parents of an uncommitted `path`, which must be tracked, and the attributes that apply.
    pub(in crate::git) fn uncommitted_context(
        &self,
        path: &[u8],
        base: ObjectId,
    ) -> Result<(Vec<ObjectId>, Attributes), Error> {
        let parents = [vec![base], self.merge_heads()?].concat();
        let attributes = Attributes::new(self)?;
        let is_tracked = !path.ends_with(b"/")
            && (self.index_has_file(&attributes, path)? || self.any_has_file(&parents, path)?);
        if !is_tracked {
            return Err(Error::UntrackedPath { path: path.to_vec() });
        }
        Ok((parents, attributes))
    }

    fn merge_heads(&self) -> Result<Vec<ObjectId>, Error> {
        let path = self.git_dir().join("MERGE_HEAD");
        match fs::read(&path) {
            Ok(text) => text.fields().map(|name| self.resolve_commit(name)).collect(),
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            Err(error) => Err(Error::io(path, error)),
        }
    }

    fn index_has_file(&self, attributes: &Attributes, path: &[u8]) -> Result<bool, Error> {
        let Some((tree, rest)) = attributes.sparse_folder(path) else {
            return Ok(attributes.is_staged(path));
        };
        Ok(self.store()?.reader().entry(tree, rest)?.is_some_and(|entry| entry.mode.is_blob()))
    }

    fn any_has_file(&self, commits: &[ObjectId], path: &[u8]) -> Result<bool, Error> {
        self.store()?.read(|mut reader| {
            for &commit in commits {
                let tree = reader.tree_of(reader.commits().index(commit))?;
                if reader.entry(tree, path)?.is_some_and(|entry| entry.mode.is_blob()) {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// `call` is what git's message says when there is no such file.
    fn read_file(&self, name: &Path, call: &str, textconv: &Textconv) -> Result<Vec<u8>, Error> {
        let file = self.base_directory().join(name);
        let missing = |error| Error::other(format!("Cannot {call} '{}'", name.display()), error);
        // A pipe or a device might never end.
        if !file.metadata().map_err(missing)?.is_file() {
            let context = format!("unsupported file type {}", name.display());
            return Err(Error::other(context, "it is not a regular file"));
        }
        // Of a file outside the work tree, only the name can match a pattern.
        let bare_name = |_| Vec::from_os_str_lossy(file.file_name().unwrap_or_default()).into();
        let path = self.path_from_top(&file).unwrap_or_else(bare_name);
        if let Some(program) = textconv.program(&path)? {
            return textconv.run(&program, &file);
        }
        read_text_file(&file).map_err(|error| Error::io(name, error))
    }
}
