//! Folders of texts and annotation files.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::entry::shift_files;
use super::folder::{Texts, is_annotation, list};
use super::stale;
use crate::formats::error::{Error, ErrorKind};
use crate::formats::format::Format;
use crate::formats::options::ShiftOptions;
use crate::formats::save::{cannot_write, commit, overwriting, side_file};
use crate::formats::shifted::Shifted;
use crate::formats::text::{decode_annotations, with_file};
use crate::formats::{detect, json};

/// The annotation files of a corpus after their spans have moved.
#[derive(Clone, Debug)]
pub struct Corpus {
    files: Vec<(PathBuf, Shifted)>,
    texts: Vec<PathBuf>,
    notes: Vec<String>,
}

/// How many files a note names.
const MOST_NAMED: usize = 5;

/// Moves every annotation file under the folder `spans` from its text under `old` to its text under
/// `new`, on all cores. Nothing is written.
///
/// Annotation files end in `.ann`, `.jsonl` or `.json`. The text of `a/b.ann` is `a/b.txt`, or else
/// `a/b`, or else the only other file called `a/b.*`. Any of the folders may be the same. `new` need
/// have only the texts that changed, and JSON that is no annotation file is passed over.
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
    let (corpus, errors) = shift_corpus_partly(old, new, spans, options)?;
    errors.into_iter().next().map_or(Ok(corpus), Err)
}

/// Does what [`shift_corpus`] does with the files that can be moved, and returns the error of each
/// other one, in order.
///
/// # Errors
///
/// If a folder cannot be read, `spans` has no annotation file, or `new` has files but none of
/// their texts.
pub fn shift_corpus_partly(
    old: &Path,
    new: &Path,
    spans: &Path,
    options: &ShiftOptions,
) -> Result<(Corpus, Vec<Error>), Error> {
    let names: Vec<_> =
        list(spans)?.into_iter().filter(|name| is_annotation(name, options)).collect();
    let (texts, new_files) = (Texts::new(list(old)?, options), list(new)?);
    let new_names: HashSet<_> = new_files.iter().collect();
    let new_text = |text: &PathBuf| {
        [text, &text.with_extension("txt")]
            .into_iter()
            .find_map(|name| new_names.get(name).copied())
    };
    let shift_one = |name: &PathBuf| {
        let path = spans.join(name);
        let Some(text) = texts.of(name) else {
            let message = format!(
                "its old text '{}' is missing",
                old.join(name.with_extension("txt")).display()
            );
            let needs_text = format_shown(&path).is_some_and(|format| !format.embeds_documents());
            return if needs_text {
                Err(Error::new(ErrorKind::Texts, message).in_file(path))
            } else {
                Ok(None)
            };
        };
        let was = old.join(text);
        let is = new_text(text).map_or_else(|| was.clone(), |text| new.join(text));
        let id = name.with_extension("").to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let options =
            options.clone().edits(options.edits.as_ref().map(|edits| edits.of_document(&id)));
        match shift_files(Some(&was), &is, &path, &options) {
            Err(_) if is_stray(&path, &options) => Ok(None),
            shifted => Ok(Some((shifted.map_err(|error| error.in_file(path))?, [was, is]))),
        }
    };
    let results: Vec<_> = names.par_iter().map(shift_one).collect();

    let mut corpus = Corpus { files: Vec::new(), texts: Vec::new(), notes: Vec::new() };
    let (mut errors, mut strays) = (Vec::new(), Vec::new());
    for (name, result) in names.iter().zip(results) {
        match result {
            Ok(Some((shifted, texts))) => {
                corpus.files.push((name.clone(), shifted));
                corpus.texts.extend(texts);
            }
            Ok(None) => strays.push(name),
            Err(error) => errors.push(error),
        }
    }
    if strays.len() == names.len() {
        let message = "the folder has no .ann, .jsonl or .json file with a text";
        return Err(Error::new(ErrorKind::Texts, message).in_file(spans));
    }
    let annotated = names.iter().filter(|name| strays.binary_search(name).is_err());
    let annotated: Vec<_> = annotated.filter_map(|name| texts.of(name)).collect();
    let corrected: HashSet<_> = annotated.iter().filter_map(|text| new_text(text)).collect();
    let has_others = new_files.iter().any(|name| !is_annotation(name, options));
    if corrected.is_empty() && !annotated.is_empty() && has_others {
        let message =
            format!("the folder has none of the texts, such as '{}'", annotated[0].display());
        return Err(Error::new(ErrorKind::Texts, message).in_file(new));
    }
    corpus.note("passed over, as no annotations of a text", &strays);
    let unchanged = annotated.iter().filter(|text| new_text(text).is_none()).count();
    if unchanged > 0 {
        corpus.notes.push(format!(
            "{unchanged} of {} texts have no new version, and count as unchanged",
            annotated.len()
        ));
        // One of these may be a corrected text under a wrong name.
        let is_text =
            |name: &Path| name.extension().is_some_and(|end| end.eq_ignore_ascii_case("txt"));
        let others = new_files.iter().filter(|name| is_text(name) && !corrected.contains(name));
        corpus.note("new texts that no annotations belong to", &others.collect::<Vec<_>>());
    }
    Ok((corpus, errors))
}

/// The format that a file's name or rows show, if they show one.
fn format_shown(path: &Path) -> Option<Format> {
    if path.extension().is_some_and(|end| end.eq_ignore_ascii_case("ann")) {
        return Some(Format::Brat);
    }
    with_file(path, |bytes| Ok(detect::shown_by(&json::rows(&decode_annotations(bytes)?)?))).ok()?
}

/// Whether a file is whole JSON with no sign of annotations, as the metadata of a text is.
fn is_stray(path: &Path, options: &ShiftOptions) -> bool {
    let has_none = |bytes: &[u8]| {
        let text = decode_annotations(bytes)?;
        let rows = json::rows(&text)?;
        Ok(detect::shown_by(&rows).is_none()
            && detect::format_of(&rows, options) == Format::Native
            && !stale::has_offsets(&rows))
    };
    with_file(path, has_none).unwrap_or(false)
}

impl Corpus {
    /// Each annotation file, by its path within the folder, in order.
    pub fn files(&self) -> impl ExactSizeIterator<Item = (&Path, &Shifted)> {
        self.files.iter().map(|(name, shifted)| (&**name, shifted))
    }

    /// What the user should know of the folders as a whole, such as which files were passed over.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    fn note(&mut self, what: &str, files: &[&PathBuf]) {
        let mut names: Vec<_> =
            files.iter().take(MOST_NAMED).map(|name| name.display().to_string()).collect();
        names.extend(
            (files.len() > MOST_NAMED).then(|| format!("{} more", files.len() - MOST_NAMED)),
        );
        self.notes.extend((!files.is_empty()).then(|| format!("{what}: {}", names.join(", "))));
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
