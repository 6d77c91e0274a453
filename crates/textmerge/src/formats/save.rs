//! Writing results so that nothing is lost: no text is overwritten, and no removed span forgotten.

use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use super::error::{Error, ErrorKind};
use super::shifted::Shifted;
use crate::io::atomic::Staged;

/// Where the removed annotations of the file at `path` go: its name with `.deleted` added.
pub fn side_file(path: impl AsRef<Path>) -> PathBuf {
    path.as_ref().with_added_extension("deleted")
}

/// Checks that writing to `output` would replace none of `inputs`, by whatever names or links.
///
/// # Errors
///
/// If it would.
pub fn refuse_overwrite<'a>(
    output: &Path,
    inputs: impl IntoIterator<Item = &'a Path>,
) -> Result<(), Error> {
    let is_output = |input: &&Path| {
        output.is_file()
            && input.is_file()
            && same_file::is_same_file(output, input).unwrap_or(false)
    };
    inputs.into_iter().find(is_output).map_or(Ok(()), |input| Err(overwriting(output, input)))
}

pub(super) fn overwriting(output: &Path, input: &Path) -> Error {
    let message = format!(
        "writing here would overwrite the text '{}'; choose another output",
        input.display()
    );
    Error::new(ErrorKind::Io, message).in_file(output)
}

/// Files that are written in full, and wait only to be given their names.
pub(super) type Pending<'a> = Vec<(PathBuf, Staged<'a>)>;

pub(super) fn commit(pending: Pending) -> Result<(), Error> {
    pending
        .into_iter()
        .try_for_each(|(path, staged)| staged.commit().map_err(|e| cannot_write(&path, e)))
}

pub(super) fn cannot_write(path: &Path, error: io::Error) -> Error {
    Error::io("cannot write", path, error)
}

impl Shifted {
    /// Writes [`contents`](Self::contents) to `output`, if there is one, and adds
    /// [`removed`](Self::removed), if there is any, to the file `side`. Each file is replaced
    /// atomically, the side file first, and only once both are written in full.
    ///
    /// # Errors
    ///
    /// If either cannot be written, which leaves `output` as it was.
    pub fn save(&self, output: Option<&Path>, side: &Path) -> Result<(), Error> {
        commit(self.stage(output, side)?)
    }

    pub(super) fn stage(&self, output: Option<&Path>, side: &Path) -> Result<Pending<'_>, Error> {
        let mut pending = Vec::new();
        if !self.removed.is_empty() {
            // What an earlier run removed is still nowhere else.
            let mut all = if side.is_file() { fs::read(side) } else { Ok(Vec::new()) }
                .map_err(|error| Error::io("cannot read", side, error))?;
            if !all.ends_with(self.removed.as_bytes()) {
                all.extend(all.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
                all.extend(self.removed.as_bytes());
                pending.push((
                    side.to_owned(),
                    Staged::new(side, all.into()).map_err(|e| cannot_write(side, e))?,
                ));
            }
        }
        if let Some(output) = output {
            let staged = Staged::new(output, self.contents.as_bytes().into());
            pending.push((output.to_owned(), staged.map_err(|e| cannot_write(output, e))?));
        }
        Ok(pending)
    }
}
