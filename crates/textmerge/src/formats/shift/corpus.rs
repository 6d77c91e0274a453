//! Folders of texts and annotation files.

use std::fs;
use std::path::{Path, PathBuf};

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::{shift_files, stale};
use crate::formats::json::Node;
use crate::formats::shifted::{cannot_write, commit, first_few, overwriting};
use crate::formats::text::{decode_annotations, has_extension, with_file};
use crate::formats::{Error, Format, ShiftOptions, Shifted, format, json};
use crate::threads;

/// The annotation files of a corpus after their spans have moved.
#[derive(Clone, Debug)]
pub struct Corpus {
    files: Vec<(PathBuf, Shifted)>,
    errors: Vec<Error>,
    notes: Vec<String>,
    warnings: Vec<String>,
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
/// If a folder cannot be read, `spans` has no annotation file, or `new` has files but none of their
/// texts. Unless the options say to [`keep_going`](ShiftOptions::keep_going), also the first error
/// of any file, as for [`shift_files`], or if a file has no text.
pub fn shift_corpus(
    old: &Path,
    new: &Path,
    spans: &Path,
    options: &ShiftOptions,
) -> Result<Corpus, Error> {
    let names: Vec<_> =
        list(spans)?.into_iter().filter(|name| is_annotation(name, options)).collect();
    let (old_files, new_files) = (list(old)?, list(new)?);
    let texts = TextFiles::new(old_files.clone(), options);
    let new_names: HashSet<_> = new_files.iter().collect();
    let new_text = |text: &PathBuf| {
        new_names.get(text).or_else(|| new_names.get(&text.with_extension("txt"))).copied()
    };
    let shift_one = |name: &PathBuf| {
        let path = spans.join(name);
        let Some(text) = texts.of(name) else {
            return require_no_text(&path, &old.join(name.with_extension("txt"))).map(|()| None);
        };
        let was = old.join(text);
        let is = new_text(text).map_or_else(|| was.clone(), |text| new.join(text));
        let id = name.with_extension("").to_string_lossy().replace(std::path::MAIN_SEPARATOR, "/");
        let options =
            options.clone().edits(options.edits.as_ref().map(|edits| edits.of_document(&id)));
        match shift_files(Some(&was), &is, &path, &options) {
            Err(_) if is_stray(&path, &options) => Ok(None),
            shifted => shifted.map(Some).map_err(|error| error.in_file(path)),
        }
    };
    let results: Vec<_> = threads::install(|| names.par_iter().map(shift_one).collect());

    let mut corpus =
        Corpus { files: Vec::new(), errors: Vec::new(), notes: Vec::new(), warnings: Vec::new() };
    let mut strays = Vec::new();
    for (name, result) in names.iter().zip(results) {
        match result {
            Ok(Some(shifted)) => corpus.files.push((name.clone(), shifted)),
            Ok(None) => strays.push(name),
            Err(error) => corpus.errors.push(error),
        }
    }
    if strays.len() == names.len() {
        let message = "the folder has no .ann, .jsonl or .json file with a text";
        return Err(Error::texts(message).in_file(spans));
    }
    let annotated = names.iter().filter(|name| strays.binary_search(name).is_err());
    let annotated: Vec<_> = annotated.filter_map(|name| texts.of(name)).collect();
    let corrected: HashSet<_> = annotated.iter().filter_map(|text| new_text(text)).collect();
    let has_others = new_files.iter().any(|name| !is_annotation(name, options));
    if corrected.is_empty() && !annotated.is_empty() && has_others {
        let message =
            format!("the folder has none of the texts, such as '{}'", annotated[0].display());
        return Err(Error::texts(message).in_file(new));
    }
    let (unmoved, strays): (Vec<_>, Vec<_>) =
        strays.into_iter().partition(|name| is_json(&spans.join(name), has_annotations));
    corpus.notes.extend(naming("passed over, as no annotations of a text", &strays));
    corpus.warn("warning: passed over, as annotations with no text of their name", &unmoved);
    let unchanged = annotated.iter().filter(|text| new_text(text).is_none()).count();
    if unchanged > 0 {
        let all = annotated.len();
        corpus.notes.push(format!(
            "{unchanged} of {all} texts have no new version, and count as unchanged"
        ));
        // A text that only `new` has may be a corrected one under a wrong name.
        let kinds: HashSet<_> = annotated.iter().map(|text| text.extension()).collect();
        let others = new_files.iter().filter(|&name| {
            (has_extension(name, "txt") || kinds.contains(&name.extension()))
                && !corrected.contains(name)
                && old_files.binary_search(name).is_err()
                && !(old.starts_with(new) && new.join(name).starts_with(old))
        });
        corpus.warn("warning: new texts that no annotations belong to", &Vec::from_iter(others));
    }
    match corpus.errors.first() {
        Some(error) if !options.keep_going => Err(error.clone()),
        _ => Ok(corpus),
    }
}

/// Checks that the file at `path` can do without its `text`, which is missing.
fn require_no_text(path: &Path, text: &Path) -> Result<(), Error> {
    let needs_text = has_extension(path, "ann")
        || is_json(path, |rows| format::shown_by(rows).is_some_and(|it| !it.embeds_documents()));
    if needs_text {
        return Err(
            Error::texts(format!("its old text '{}' is missing", text.display())).in_file(path)
        );
    }
    Ok(())
}

/// Whether a file is whole JSON with no sign of annotations, as the metadata of a text is.
fn is_stray(path: &Path, options: &ShiftOptions) -> bool {
    is_json(path, |rows| {
        !has_annotations(rows) && format::format_of(rows, options) == Format::Native
    })
}

/// Whether a file is whole JSON whose rows pass `test`.
fn is_json(path: &Path, test: impl Fn(&[Node]) -> bool) -> bool {
    with_file(path, |bytes| Ok(test(&json::rows(&decode_annotations(bytes)?)?))).unwrap_or(false)
}

fn has_annotations(rows: &[Node]) -> bool {
    format::shown_by(rows).is_some() || stale::has_offsets(rows)
}

/// A message on `files`, if there are any.
fn naming(what: &str, files: &[&PathBuf]) -> Option<String> {
    let names = first_few(files.iter().map(|name| name.display().to_string()), MOST_NAMED);
    (!files.is_empty()).then(|| format!("{what}: {names}"))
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

    /// The [`notes`](Self::notes) that tell of a file which may have been left stale. `--strict`
    /// refuses these, besides what it refuses of each file.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The error of each file that could not be moved, in order.
    pub fn errors(&self) -> &[Error] {
        &self.errors
    }

    fn warn(&mut self, what: &str, files: &[&PathBuf]) {
        let warning = naming(what, files);
        self.notes.extend(warning.clone());
        self.warnings.extend(warning);
    }

    /// Writes every file under `folder`, each with its [side file](Shifted::side_file) if it needs one. No file is
    /// replaced until all are written in full.
    ///
    /// # Errors
    ///
    /// If a file cannot be written, or would replace one of the texts.
    pub fn save(&self, folder: &Path) -> Result<(), Error> {
        self.save_with_side_files(folder, None)
    }

    /// As [`save`](Self::save), with the side files under the folder `sides` if there is one.
    pub(crate) fn save_with_side_files(
        &self,
        folder: &Path,
        sides: Option<&Path>,
    ) -> Result<(), Error> {
        let texts = self.files.iter().flat_map(|(_, shifted)| &shifted.texts);
        let texts: HashMap<_, _> =
            texts.filter_map(|text| Some((fs::canonicalize(text).ok()?, text))).collect();
        let staged = self.files.par_iter().map(|(name, shifted)| {
            let path = folder.join(name);
            if let Some(text) = fs::canonicalize(&path).ok().and_then(|real| texts.get(&real)) {
                return Err(overwriting(&path, text));
            }
            let side = Self::side_file(name, shifted, folder, sides);
            let files = [Some(&path), (!shifted.removed().is_empty()).then_some(&side)];
            for parent in files.into_iter().flatten().filter_map(|file| file.parent()) {
                fs::create_dir_all(parent).map_err(|error| cannot_write(parent, error))?;
            }
            shifted.stage(Some(&path), &side)
        });
        let staged: Vec<_> = threads::install(|| staged.collect());
        commit(staged.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect())
    }

    /// The side file of `name`, whose output goes under `folder`.
    pub(crate) fn side_file(
        name: &Path,
        shifted: &Shifted,
        folder: &Path,
        sides: Option<&Path>,
    ) -> PathBuf {
        let named = sides.map(|sides| sides.join(name).with_added_extension("deleted"));
        named.unwrap_or_else(|| shifted.side_file(Some(&folder.join(name))))
    }
}

fn is_annotation(name: &Path, options: &ShiftOptions) -> bool {
    let is = |extension| has_extension(name, extension);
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
struct TextFiles(HashMap<PathBuf, Vec<PathBuf>>);

impl TextFiles {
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
