//! The files that are written for the editor to open, which is the one way that all editors share.
//!
//! Each has a private folder. That of an old version also holds a note of what it is, since an
//! editor may start a second server for a file outside its project.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};
use std::sync::Mutex;
use std::{fs, io};

use bstr::ByteSlice;
use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, percent_encode};
use serde::{Deserialize, Serialize};
use tempfile::TempDir;

use super::document::uri_of;
use crate::git::{Error, ObjectId};
use crate::threads::lock;

const PREFIX: &str = "textmerge-";
const NOTE: &str = ".textmerge-version-1";

/// A file as some commit has it.
#[derive(Clone, Debug, Deserialize, Serialize, PartialEq, Eq)]
pub(super) struct Version {
    pub(super) commit: ObjectId,
    /// Percent-encoded, since it may hold any bytes.
    path: String,
}

impl Version {
    pub(super) fn new(commit: ObjectId, path: &[u8]) -> Self {
        Self { commit, path: percent_encode(path, NON_ALPHANUMERIC).to_string() }
    }

    pub(super) fn path(&self) -> Vec<u8> {
        percent_decode_str(&self.path).collect()
    }
}

/// What an old version's file is.
#[derive(Clone, Deserialize, Serialize, PartialEq, Eq)]
pub(super) struct Note {
    /// The URI of the work tree.
    pub(super) top: String,
    pub(super) version: Version,
}

impl Note {
    /// That of `file`, if a server of this user wrote it. One in a checkout is not believed.
    pub(super) fn of(file: &Path) -> Option<Self> {
        let folder = file.parent()?;
        let is_ours = folder.file_name()?.to_str()?.starts_with(PREFIX)
            && same_file::is_same_file(folder.parent()?, std::env::temp_dir()).ok()?;
        #[cfg(unix)]
        let is_ours = is_ours
            && std::os::unix::fs::MetadataExt::mode(&folder.metadata().ok()?) & 0o777 == 0o700;
        serde_json::from_slice(&is_ours.then(|| fs::read(folder.join(NOTE)))?.ok()?).ok()
    }
}

/// A file for the editor to open at `line`.
pub(super) struct Page {
    pub(super) name: String,
    pub(super) text: Vec<u8>,
    pub(super) line: u32,
    pub(super) note: Option<Note>,
}

/// The last part of a path in some commit, which may hold anything, as a name for a file here.
pub(super) fn file_name(path: &[u8]) -> String {
    let name: Vec<_> = path.rsplit_str("/").next().unwrap_or_default().chars().collect();
    let safe = |&c: &char| if c.is_alphanumeric() || ".-_+".contains(c) { c } else { '_' };
    name[name.len().saturating_sub(48)..].iter().map(safe).collect()
}

/// The pages that were written. Each folder goes when it is dropped.
#[derive(Default)]
pub(super) struct Pages(Mutex<VecDeque<(TempDir, Option<Note>)>>);

impl Pages {
    /// How many are kept. An editor has closed the older ones long ago.
    const KEPT: usize = 256;

    /// Writes `page`, unless it is a version that is there already, and returns its URI.
    pub(super) fn write(&self, page: &Page) -> Result<String, Error> {
        let path = self.place(page).map_err(|error| Error::io(Path::new(&page.name), error))?;
        Ok(uri_of(&path))
    }

    fn place(&self, Page { name, text, note, .. }: &Page) -> io::Result<PathBuf> {
        let mut folders = lock(&self.0);
        let same = folders.iter().filter(|(_, other)| note.is_some() && other == note);
        if let Some(path) = same.map(|(it, _)| it.path().join(name)).find(|path| path.exists()) {
            return Ok(path);
        }
        let mut folder = tempfile::Builder::new();
        #[cfg(unix)]
        folder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o700));
        let commit = note.as_ref().map(|note| format!("{:.8}-", note.version.commit));
        let folder = folder.prefix(&(PREFIX.to_owned() + &commit.unwrap_or_default())).tempdir()?;
        let path = folder.path().join(name);
        fs::write(&path, text)?;
        // Elsewhere a file that is read-only could not be removed.
        #[cfg(unix)]
        fs::set_permissions(&path, std::os::unix::fs::PermissionsExt::from_mode(0o400))?;
        if let Some(note) = note {
            fs::write(folder.path().join(NOTE), serde_json::to_vec(note)?)?;
        }
        folders.push_back((folder, note.clone()));
        if folders.len() > Self::KEPT {
            folders.pop_front();
        }
        Ok(path)
    }

    pub(super) fn clear(&self) {
        lock(&self.0).clear();
    }
}
