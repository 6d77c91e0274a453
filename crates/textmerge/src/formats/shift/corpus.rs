//! Folders of texts and annotation files.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::HashMap;
use rayon::prelude::*;

use super::entry::shift_files;
use crate::formats::error::{Error, ErrorKind};
use crate::formats::format::Format;
use crate::formats::options::ShiftOptions;
use crate::formats::save::{cannot_write, commit, overwriting, side_file};
use crate::formats::shifted::Shifted;

/// The annotation files of a corpus after their spans have moved.
#[derive(Clone, Debug)]
pub struct Corpus {
    files: Vec<(PathBuf, Shifted)>,
    texts: Vec<PathBuf>,
}

/// Moves every annotation file under the folder `spans` from its text under `old` to its text under
/// `new`, on all cores. Nothing is written.
///
/// Annotation files end in `.ann`, `.jsonl` or `.json`. The text of `a/b.ann` is `a/b.txt`, or else
/// `a/b`, or else the only other file called `a/b.*`. Any of the folders may be the same.
///
/// # Errors
///
/// The first error of any file, as for [`shift_files`], or if a file has no text, or there is none.
pub fn shift_corpus(
    old: &Path,
    new: &Path,
    spans: &Path,
    options: &ShiftOptions,
) -> Result<Corpus, Error> {
    let names: Vec<_> =
        list(spans)?.into_iter().filter(|name| is_annotation(name, options)).collect();
    if names.is_empty() {
        let message = "the folder has no .ann, .jsonl or .json file";
        return Err(Error::new(ErrorKind::Texts, message).in_file(spans));
    }
    let texts = Texts::new(list(old)?, options);
    let shift_one = |name: PathBuf| {
        let text = texts.of(&name).ok_or_else(|| {
            let message = format!(
                "its old text '{}' is missing",
                old.join(name.with_extension("txt")).display()
            );
            Error::new(ErrorKind::Texts, message).in_file(spans.join(&name))
        })?;
        let texts = [old.join(text), new.join(text)];
        let shifted = shift_files(Some(&texts[0]), &texts[1], &spans.join(&name), options)?;
        Ok(((name, shifted), texts))
    };
    let results: Vec<Result<_, Error>> = names.into_par_iter().map(shift_one).collect();
    let (files, texts): (Vec<_>, Vec<_>) = results.into_iter().collect::<Result<_, _>>()?;
    Ok(Corpus { files, texts: texts.into_flattened() })
}

impl Corpus {
    /// Each annotation file, by its path within the folder, in order.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (&Path, &Shifted)> {
        self.files.iter().map(|(name, shifted)| (&**name, shifted))
    }

    /// Writes every file under `folder`, each with its [`side_file`] if it needs one. No file is
    /// replaced until all are written in full.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or would replace one of the texts.
    pub fn save(&self, folder: &Path) -> Result<(), Error> {
        let texts: HashMap<_, _> = self
            .texts
            .iter()
            .filter_map(|text| Some((fs::canonicalize(text).ok()?, text)))
            .collect();
        let staged: Vec<_> = (self.files.par_iter())
            .map(|(name, shifted)| {
                let path = folder.join(name);
                if let Some(text) = fs::canonicalize(&path).ok().and_then(|real| texts.get(&real)) {
                    return Err(overwriting(&path, text));
                }
                let parent = path.parent().unwrap_or(folder);
                fs::create_dir_all(parent).map_err(|error| cannot_write(parent, error))?;
                shifted.stage(Some(&path), &side_file(&path))
            })
            .collect();
        commit(staged.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }
}

fn is_annotation(name: &Path, options: &ShiftOptions) -> bool {
    let is = |wanted: &str| name.extension().is_some_and(|end| end.eq_ignore_ascii_case(wanted));
    let (brat, json) = (is("ann"), is("jsonl") || is("json"));
    options.format.map_or(brat || json, |format| if format == Format::Brat { brat } else { json })
}

/// The files under `folder` that are not hidden, as sorted paths within it. Links to folders are
/// not followed.
fn list(folder: &Path) -> Result<Vec<PathBuf>, Error> {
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
struct Texts(HashMap<PathBuf, Vec<PathBuf>>);

impl Texts {
    fn new(files: Vec<PathBuf>, options: &ShiftOptions) -> Self {
        let mut by_stem = HashMap::<_, Vec<_>>::default();
        for file in files.into_iter().filter(|file| !is_annotation(file, options)) {
            if file.extension().is_some() {
                by_stem.entry(file.with_extension("")).or_default().push(file.clone());
            }
            by_stem.entry(file.clone()).or_default().push(file);
        }
        Self(by_stem)
    }

    fn of(&self, annotations: &Path) -> Option<&PathBuf> {
        let stem = annotations.with_extension("");
        let candidates = self.0.get(&stem)?;
        let named = |name: &Path| candidates.iter().find(|&file| file == name);
        let only = || candidates.first().filter(|_| candidates.len() == 1);
        named(&annotations.with_extension("txt")).or_else(|| named(&stem)).or_else(only)
    }
}
