//! Replacing a file so that no reader, crash or full disk leaves it half written.

use std::fs;
use std::io::{self, Write};
use std::path::Path;

/// Writes `contents` to `path`, which holds either all of its old bytes or all of the new ones at
/// every moment.
///
/// An existing file keeps its permissions, and a symbolic link is written through. A device or a
/// pipe, which cannot be replaced, is written to directly.
///
/// # Errors
///
/// Any failure to write, which leaves `path` as it was.
pub fn write_atomically(path: impl AsRef<Path>, contents: &[u8]) -> io::Result<()> {
    let path = path.as_ref();
    let existing = fs::metadata(path).ok();
    if existing.as_ref().is_some_and(|metadata| !metadata.is_file()) {
        return fs::write(path, contents);
    }
    let target = if existing.is_some() { fs::canonicalize(path)? } else { path.to_owned() };
    let folder = target.parent().filter(|p| !p.as_os_str().is_empty()).unwrap_or(Path::new("."));
    // Opened by hand so that a new file gets the usual permissions, not a temporary file's.
    let mut file = tempfile::Builder::new()
        .prefix(".textmerge-")
        .make_in(folder, |name| fs::File::create_new(name))?;
    if let Some(metadata) = existing {
        file.as_file().set_permissions(metadata.permissions())?;
    }
    file.as_file_mut().write_all(contents)?;
    file.as_file().sync_all()?;
    file.persist(&target).map(drop).map_err(|error| error.error)
}
