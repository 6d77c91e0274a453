//! An open repository and the places in it.

pub(super) mod attribute_files;
pub(super) mod attributes;
pub(super) mod config;
pub(super) mod details;
mod forge;
pub(super) mod objects;
pub(super) mod open;
pub(super) mod references;
mod revision;
pub(super) mod revision_range;
mod ssh;

use std::fmt;
use std::path::{Component, Path, PathBuf};
use std::sync::OnceLock;

use bstr::{ByteSlice, ByteVec};

use self::config::real_path;
use self::references::Reftable;
use super::error::Warnings;
use super::store::Store;
use super::{Config, Error, OpenOptions};

/// An open git repository, which threads can share.
pub struct Repository {
    gix: gix::ThreadSafeRepository,
    config: Config,
    /// The real path of the directory that the user's paths start from.
    directory: PathBuf,
    prefix: Vec<u8>,
    /// `None` where references are files.
    reftable: Option<Reftable>,
    pub(super) warnings: Warnings,
    store: OnceLock<Store>,
}

impl Repository {
    /// Opens the repository that holds `directory`. [`OpenOptions`] has more choices.
    ///
    /// # Errors
    ///
    /// As for [`OpenOptions::open`].
    pub fn open(directory: impl AsRef<Path>) -> Result<Self, Error> {
        OpenOptions::default().directory(directory.as_ref()).open()
    }

    fn new(
        gix: gix::ThreadSafeRepository,
        config: Config,
        directory: PathBuf,
        reftable: Option<Reftable>,
        warnings: Warnings,
    ) -> Self {
        let below_top = gix.work_dir().and_then(|top| directory.strip_prefix(top).ok());
        let mut prefix = below_top.and_then(slash_separated).unwrap_or_default();
        if !prefix.is_empty() {
            prefix.push(b'/');
        }
        Self { reftable, warnings, gix, config, directory, prefix, store: OnceLock::new() }
    }

    /// The same repository and settings, with the packs, grafts and shallow cuts that it has now.
    pub(super) fn reopened(&self) -> Self {
        let Self { gix, config, directory, reftable, warnings, .. } = self;
        Self::new(
            gix.clone(),
            config.clone(),
            directory.clone(),
            reftable.clone(),
            warnings.clone(),
        )
    }

    /// A handle for this thread. Making one is cheap, but it starts with empty caches.
    pub(super) fn gix(&self) -> gix::Repository {
        self.gix.to_thread_local()
    }

    /// The fast way to objects, trees and commits, which is opened when it is first needed.
    pub(super) fn store(&self) -> Result<&Store, Error> {
        if let Some(store) = self.store.get() {
            return Ok(store);
        }
        let store = self.open_store()?;
        Ok(self.store.get_or_init(|| store))
    }

    /// The settings in force.
    pub fn config(&self) -> &Config {
        &self.config
    }

    /// The git directory; in a linked worktree, the one private to it.
    pub fn git_dir(&self) -> &Path {
        self.gix.git_dir()
    }

    /// The directory that all worktrees share, with the objects, `shallow` and `info/`.
    pub fn common_dir(&self) -> &Path {
        self.gix.common_dir.as_deref().unwrap_or(self.git_dir())
    }

    /// The top of the work tree, or `None` in a bare repository and inside the git directory.
    pub fn work_tree(&self) -> Option<&Path> {
        self.gix.work_dir()
    }

    /// Where git runs programs, and what the relative paths in its settings start from.
    pub(super) fn base_directory(&self) -> &Path {
        self.work_tree().unwrap_or(&self.directory)
    }

    /// The way from the top of the work tree to the directory that the repository was opened
    /// from: empty, or ending in a slash.
    pub fn prefix(&self) -> &[u8] {
        &self.prefix
    }

    /// Whether the user owns the repository, names its git directory, or lists it in
    /// `safe.directory`.
    ///
    /// Another user's repository can be read, but no program named in its settings is run.
    pub(super) fn is_trusted(&self) -> bool {
        self.gix().git_dir_trust() == gix::sec::Trust::Full
    }

    /// Turns a path as a user gives it, absolute or from the directory that the repository was
    /// opened from, into git's form: from the top, with forward slashes and no `.` or `..`.
    ///
    /// The top itself is the empty path. The file need not exist.
    ///
    /// # Errors
    ///
    /// [`Error::OutsideRepository`] if the path leads above the top.
    pub fn path_from_top(&self, path: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
        let path = path.as_ref();
        let inside = if path.has_root() {
            self.work_tree().and_then(|top| below(top, path))
        } else {
            slash_separated(&self.prefix.to_path_lossy().join(path))
        };
        inside.ok_or_else(|| Error::OutsideRepository {
            path: path.to_owned(),
            root: self.work_tree().unwrap_or(self.git_dir()).to_owned(),
        })
    }
}

impl fmt::Debug for Repository {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Repository")
            .field("git_dir", &self.git_dir())
            .field("work_tree", &self.work_tree())
            .field("directory", &self.directory)
            .finish_non_exhaustive()
    }
}

/// What follows `top` in the absolute `path`, which may reach `top` through symbolic links.
/// Links below `top` are not followed: git tracks them as files.
fn below(top: &Path, path: &Path) -> Option<Vec<u8>> {
    let path = gix::path::normalize(path.into(), top)?;
    let rest = path.strip_prefix(top).ok().or_else(|| {
        let ancestors = path.ancestors().filter(|up| real_path(up).is_ok_and(|real| real == top));
        path.strip_prefix(ancestors.last()?).ok()
    })?;
    slash_separated(rest)
}

/// A relative path in git's form, or `None` if it climbs above its start.
fn slash_separated(path: &Path) -> Option<Vec<u8>> {
    let mut names = Vec::new();
    for component in path.components() {
        match component {
            Component::Normal(name) => names.push(Vec::from_os_str_lossy(name)),
            Component::ParentDir => drop(names.pop()?),
            Component::CurDir => {}
            Component::RootDir | Component::Prefix(_) => return None,
        }
    }
    Some(names.join(&b'/'))
}
