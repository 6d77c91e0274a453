//! Changing the indexes, one process at a time.
//!
//! New layers are written first, under names that nothing refers to, and then the manifest. A kill
//! or a full disk before that leaves the old indexes whole, and the next writer sweeps up.

use std::cell::RefCell;
use std::fs::{self, File};
use std::io;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};

use blame_core::index::{Index, OpenError, Update};
use same_file::Handle;

use super::manifest;
use super::manifest::{IndexKind, ListedIndex, Unusable};
use super::rows::{self, StoredRows};
use super::sharing::Sharing;
use crate::git::store::map::{Mmap, release};
use crate::io::atomic::write_with_permissions;

const LOCK: &str = "lock";
pub(super) const QUEUE: &str = "queue";

/// Opens a file that is only there to be locked.
pub(super) fn lock_file(path: &Path, sharing: Sharing) -> io::Result<File> {
    let file = File::options().write(true).create(true).truncate(false).open(path)?;
    match sharing.apply(path) {
        Err(error) if error.kind() != io::ErrorKind::NotFound => Err(error),
        _ => Ok(file),
    }
}

pub(crate) struct IndexWriter {
    folder: PathBuf,
    pub(super) history: u64,
    sharing: Sharing,
    /// The system unlocks it when the process ends, however it does.
    lock: Handle,
    /// The layers that it opened.
    mapped: RefCell<Vec<Weak<Mmap>>>,
}

impl IndexWriter {
    pub(super) fn lock(folder: &Path, history: u64, sharing: Sharing) -> io::Result<Self> {
        loop {
            fs::create_dir_all(folder)?;
            sharing.apply(folder)?;
            let path = folder.join(LOCK);
            let file = lock_file(&path, sharing)?;
            file.lock()?;
            // Whoever had it may have dropped the indexes, and this file with them.
            let lock = Handle::from_file(file)?;
            if Handle::from_path(path).is_ok_and(|now| now == lock) {
                let (folder, mapped) = (folder.to_owned(), RefCell::default());
                return Ok(Self { folder, history, sharing, lock, mapped });
            }
        }
    }

    /// A file has the permissions of the lock from the moment that it has its name.
    fn write(&self, name: &str, contents: &[u8]) -> io::Result<()> {
        let permissions = self.lock.as_file().metadata()?.permissions();
        write_with_permissions(&self.folder.join(name), contents, permissions)
    }

    /// The indexes that there are.
    pub(crate) fn listed(&self) -> Result<Vec<ListedIndex>, Unusable> {
        match fs::read(self.folder.join(manifest::FILE)) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Vec::new()),
            bytes => Ok(manifest::parse(&bytes?)?),
        }
    }

    /// An index of `kind` that has no layers yet.
    pub(crate) fn fresh(&self, kind: IndexKind) -> ListedIndex {
        ListedIndex { kind, history: self.history, layers: Vec::new() }
    }

    /// Whether `listed` was built under the overrides that the repository has now.
    pub(crate) fn holds(&self, listed: &ListedIndex) -> bool {
        listed.history == self.history
    }

    /// Opens an index, and checks all of its checksums.
    pub(crate) fn open(&self, listed: &ListedIndex) -> Result<Index, Unusable> {
        let index = self.map(listed)?;
        Ok(index.is_intact().then_some(index).ok_or(OpenError::Damaged)?)
    }

    fn map(&self, listed: &ListedIndex) -> Result<Index, Unusable> {
        listed
            .open_and_tell(&self.folder, |file| self.mapped.borrow_mut().push(Arc::downgrade(file)))
    }

    /// Gives back the pages that were read of the layers, which a build on top reads nearly all of.
    pub(crate) fn release_layers(&self) {
        self.mapped.borrow().iter().filter_map(Weak::upgrade).for_each(|file| release(&file));
    }

    /// Writes the layer of `update`, and opens the index with it. Readers see it only after
    /// [`commit`](Self::commit).
    pub(crate) fn add(&self, listed: &mut ListedIndex, update: &Update) -> io::Result<Index> {
        let digest = manifest::digest(&update.layer);
        self.write(&ListedIndex::layer_name(digest), &update.layer)?;
        listed.layers.splice(update.kept.., [digest]);
        self.map(listed).map_err(io::Error::other)
    }

    /// Makes `indexes` the ones that there are.
    pub(crate) fn commit(&self, indexes: &[ListedIndex]) -> io::Result<()> {
        self.write(manifest::FILE, &manifest::write(indexes))
    }

    /// Whether a blame under `--ignore-refactoring` was ever stored, sound or not.
    pub(crate) fn has_rows(&self) -> bool {
        self.folder.join(rows::FILE).exists()
    }

    pub(crate) fn rows(&self) -> Option<StoredRows> {
        StoredRows::open(&self.folder)
    }

    /// Replaces that blame with these paths and their rows.
    pub(crate) fn store_rows(&self, rows: &[(&[u8], Vec<u8>)]) -> io::Result<()> {
        self.write(rows::FILE, &rows::write(rows)?)
    }

    /// Deletes the layers that the manifest does not name, and what killed writers left. Returns
    /// how many bytes the others take.
    pub(crate) fn sweep(&self) -> io::Result<u64> {
        let layers = self.listed().unwrap_or_default().into_iter().flat_map(|own| own.layers);
        let wanted: Vec<_> = layers.map(ListedIndex::layer_name).collect();
        let mut bytes = 0;
        for file in fs::read_dir(&self.folder)? {
            let file = file?;
            let name = file.file_name().to_string_lossy().into_owned();
            if wanted.contains(&name) || name == rows::FILE {
                bytes += file.metadata()?.len();
                self.sharing.apply(&file.path())?;
            } else if name == manifest::FILE {
                self.sharing.apply(&file.path())?;
            } else if name.ends_with(manifest::LAYER_ENDING) || name.starts_with(".textmerge-") {
                // Windows keeps a file that a reader has mapped, until a later sweep.
                let _ = fs::remove_file(file.path());
            }
        }
        Ok(bytes)
    }

    /// Deletes the indexes, and their folder unless it holds something else.
    pub(crate) fn drop_all(self) -> io::Result<()> {
        for name in [manifest::FILE, rows::FILE, QUEUE] {
            match fs::remove_file(self.folder.join(name)) {
                Err(error) if error.kind() != io::ErrorKind::NotFound => return Err(error),
                _ => {}
            }
        }
        self.sweep()?;
        fs::remove_file(self.folder.join(LOCK))?;
        let _ = fs::remove_dir(&self.folder);
        Ok(())
    }
}
