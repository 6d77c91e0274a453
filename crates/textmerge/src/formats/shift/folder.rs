//! The files of a corpus, and which text belongs to which annotation file.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashMap;

use crate::formats::error::Error;
use crate::formats::format::Format;
use crate::formats::options::ShiftOptions;

pub(super) fn is_annotation(name: &Path, options: &ShiftOptions) -> bool {
    let is = |wanted: &str| name.extension().is_some_and(|end| end.eq_ignore_ascii_case(wanted));
    let (brat, json) = (is("ann"), is("jsonl") || is("json"));
    options.format.map_or(brat || json, |format| if format == Format::Brat { brat } else { json })
}

/// The files under `folder` that are not hidden, as sorted paths within it. Links to folders are
/// not followed.
pub(super) fn list(folder: &Path) -> Result<Vec<PathBuf>, Error> {
    let (mut files, mut pending) = (Vec::new(), vec![PathBuf::new()]);
    while let Some(inner) = pending.pop() {
        let cannot_read = |error| Error::io("cannot read", &folder.join(&inner), error);
        for entry in fs::read_dir(folder.join(&inner)).map_err(cannot_read)? {
            let entry = entry.map_err(cannot_read)?;
            if !entry.file_name().as_encoded_bytes().starts_with(b".") {
                let is_folder = entry.file_type().map_err(cannot_read)?.is_dir();
                if is_folder { &mut pending } else { &mut files }
                    .push(inner.join(entry.file_name()));
            }
        }
    }
    files.sort();
    Ok(files)
}

/// The files that may be texts, by their names with and without an extension.
pub(super) struct Texts(HashMap<PathBuf, Vec<PathBuf>>);

impl Texts {
    pub(super) fn new(files: Vec<PathBuf>, options: &ShiftOptions) -> Self {
        let mut by_stem = HashMap::<_, Vec<_>>::default();
        for file in files.into_iter().filter(|file| !is_annotation(file, options)) {
            if file.extension().is_some() {
                by_stem.entry(file.with_extension("")).or_default().push(file.clone());
            }
            by_stem.entry(file.clone()).or_default().push(file);
        }
        Self(by_stem)
    }

    pub(super) fn of(&self, annotations: &Path) -> Option<&PathBuf> {
        let stem = annotations.with_extension("");
        let candidates = self.0.get(&stem)?;
        let named = |name: &Path| candidates.iter().find(|&file| file == name);
        let only = || candidates.first().filter(|_| candidates.len() == 1);
        named(&annotations.with_extension("txt")).or_else(|| named(&stem)).or_else(only)
    }
}
