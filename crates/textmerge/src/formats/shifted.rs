//! An annotation file after its spans have moved, and saving it so that nothing is lost: no text is
//! overwritten, and no removed span forgotten.

use std::borrow::Cow;
use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::{fs, io};

use super::{Error, ErrorKind, Format};
use crate::anchor::Status;
use crate::io::atomic::Staged;
use crate::io::is_same_file;

/// How many characters of context a [`Passage`] has on each side.
const CONTEXT: usize = 30;

/// A rewritten annotation file, and what happened to its spans.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Shifted {
    pub(crate) format: Format,
    pub(crate) contents: String,
    pub(crate) removed: String,
    pub(crate) dependents: usize,
    pub(crate) paths: BTreeSet<String>,
    /// The fields that seem to hold offsets and were not moved, until they become a warning.
    pub(crate) stale: BTreeSet<String>,
    /// Likewise those that still hold text which the document has lost.
    pub(crate) leaks: BTreeSet<String>,
    /// And those in which a copy of a span's text was rewritten, until they become a note.
    pub(crate) copies: BTreeSet<String>,
    /// The old text's file or folder, if it was read by its path.
    pub(crate) old_text: Option<PathBuf>,
    /// The annotation file, if it was read by its path.
    pub(crate) source: Option<PathBuf>,
    /// The files that its spans lie in, which saving must not replace.
    pub(crate) texts: Vec<PathBuf>,
    counts: [usize; Status::ALL.len()],
    changes: Vec<ChangedSpan>,
    notes: Vec<String>,
    warnings: Vec<String>,
}

/// A span that was not simply kept, for review.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChangedSpan {
    /// Its line in the annotation file, from 1.
    pub line: usize,
    /// What became of it.
    pub status: Status,
    /// It in the old text.
    pub old: Passage,
    /// It in the new text, or the place where it was.
    pub new: Passage,
}

/// A span's text with a little of what surrounds it.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Passage {
    /// What comes before it.
    pub before: String,
    /// Its text.
    pub text: String,
    /// What comes after it.
    pub after: String,
}

impl Passage {
    pub(crate) fn new(text: &str, bytes: Range<usize>) -> Self {
        let (before, after) = (&text[..bytes.start], &text[bytes.end..]);
        let start = before.char_indices().nth_back(CONTEXT - 1).map_or(0, |(at, _)| at);
        let after = after.chars().take(CONTEXT).collect();
        Self { before: before[start..].to_owned(), text: text[bytes].to_owned(), after }
    }
}

impl Shifted {
    pub(crate) fn new(format: Format) -> Self {
        Self {
            format,
            contents: String::new(),
            removed: String::new(),
            dependents: 0,
            paths: BTreeSet::new(),
            stale: BTreeSet::new(),
            leaks: BTreeSet::new(),
            copies: BTreeSet::new(),
            old_text: None,
            source: None,
            texts: Vec::new(),
            counts: [0; _],
            changes: Vec::new(),
            notes: Vec::new(),
            warnings: Vec::new(),
        }
    }

    /// The format that the file was read in, and is written in.
    pub fn format(&self) -> Format {
        self.format
    }

    /// The new file.
    pub fn contents(&self) -> &str {
        &self.contents
    }

    /// What [`contents`](Self::contents) no longer has, because its format cannot mark a span as
    /// deleted: those spans, and what depends on them. It is empty if nothing was removed.
    ///
    /// For brat these are the original lines. For the others it is JSON Lines.
    pub fn removed(&self) -> &str {
        &self.removed
    }

    /// How many relations and other records were removed because they depend on a deleted span.
    pub fn removed_dependents(&self) -> usize {
        self.dependents
    }

    /// The files of a repository that tracked spans were in or went to, in order.
    pub fn paths(&self) -> impl Iterator<Item = &str> {
        self.paths.iter().map(String::as_str)
    }

    /// How many spans have `status`.
    pub fn count(&self, status: Status) -> usize {
        self.counts[status as usize]
    }

    /// The spans that were not simply kept, in order, if the options asked for a review.
    pub fn changes(&self) -> &[ChangedSpan] {
        &self.changes
    }

    /// What else the user should know, such as a field that could not be brought up to date.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// The [`notes`](Self::notes) that tell of something left stale, which `--strict` refuses.
    pub fn warnings(&self) -> &[String] {
        &self.warnings
    }

    /// The rule of `--strict`: whether no span is deleted or ambiguous, and nothing was left stale.
    pub fn passes_strict(&self) -> bool {
        self.count(Status::Ambiguous) + self.count(Status::Deleted) == 0 && self.warnings.is_empty()
    }

    /// Where [`removed`](Self::removed) goes by default. It holds old text, so it goes where old text
    /// stays anyway: beside the annotation file, unless `output` replaces that, or else beside the old
    /// text. With neither it goes to the current folder, which
    /// [`check_side_file`](Self::check_side_file) may object to.
    ///
    /// It has the annotation file's name with `.deleted` added, or the name of `output` if that is in
    /// the same folder.
    pub fn side_file(&self, output: Option<&Path>) -> PathBuf {
        let source = self.source.as_deref().filter(|path| path.is_file());
        let name = source.and_then(Path::file_name).unwrap_or("spans".as_ref());
        let beside =
            self.old_file(output).map_or_else(|| name.into(), |it| it.with_file_name(name));
        let output = output.filter(|path| path.is_file() || !path.exists());
        let output = output.filter(|path| is_same_folder(path, &beside));
        output.unwrap_or(&beside).with_added_extension("deleted")
    }

    /// Checks that the [side file](Self::side_file), if there is any, would not bring old text into the
    /// folder of `output`.
    ///
    /// # Errors
    ///
    /// If that is the current folder, and no file with the old text is known to stay anywhere.
    pub fn check_side_file(&self, output: &Path) -> Result<(), Error> {
        let is_exposed = !self.removed.is_empty()
            && self.old_file(Some(output)).is_none()
            && is_same_folder(&self.side_file(Some(output)), output);
        if !is_exposed {
            return Ok(());
        }
        let message = "the old text of deleted spans would be kept in this file's folder; name a file for them with --deleted FILE";
        Err(Error::new(ErrorKind::Io, message).in_file(output))
    }

    /// A file that still has the old text once `output` is written.
    fn old_file(&self, output: Option<&Path>) -> Option<PathBuf> {
        let stays =
            |path: &PathBuf| path.is_file() && output.is_none_or(|it| !is_same_file(it, path));
        let in_folder = || Some(self.old_text.as_ref().filter(|it| it.is_dir())?.join("*"));
        self.source
            .iter()
            .chain(&self.old_text)
            .find(|path| stays(path))
            .cloned()
            .or_else(in_folder)
    }

    /// Writes [`contents`](Self::contents) to `output`, if there is one, and adds
    /// [`removed`](Self::removed), if there is any, to the file `side`. Each file is replaced
    /// atomically, the side file first, and only once both are written in full.
    ///
    /// # Errors
    ///
    /// If either cannot be written, or would replace the other or one of the texts, which leaves
    /// `output` as it was.
    pub fn save(&self, output: Option<&Path>, side: &Path) -> Result<(), Error> {
        let texts = self.texts.iter().map(PathBuf::as_path);
        if let Some(output) = output {
            refuse_overwrite(output, texts.clone())?;
            // Neither need exist yet.
            let is_same_name =
                is_same_folder(output, side) && output.file_name() == side.file_name();
            if is_same_name || is_same_file(output, side) {
                let message =
                    "the output would overwrite the deleted spans; name another file for them";
                return Err(Error::new(ErrorKind::Io, message).in_file(output));
            }
        }
        if let Some(source) = self.source.as_deref() {
            refuse_overwrite(side, texts.chain([source]))?;
        }
        commit(self.stage(output, side)?)
    }

    pub(super) fn stage(&self, output: Option<&Path>, side: &Path) -> Result<Pending<'_>, Error> {
        let mut files = Vec::new();
        if !self.removed.is_empty() {
            // What an earlier run removed is still nowhere else.
            let mut all = if side.is_file() { fs::read(side) } else { Ok(Vec::new()) }
                .map_err(|error| Error::io("cannot read", side, error))?;
            if !all.ends_with(self.removed.as_bytes()) {
                all.extend(all.last().is_some_and(|&last| last != b'\n').then_some(b'\n'));
                all.extend(self.removed.as_bytes());
                files.push((side, Cow::Owned(all)));
            }
        }
        files.extend(output.map(|output| (output, self.contents.as_bytes().into())));
        let staged = files.into_iter().map(|(path, contents)| match Staged::new(path, contents) {
            Ok(staged) => Ok((path.to_owned(), staged)),
            Err(error) => Err(cannot_write(path, error)),
        });
        staged.collect()
    }

    /// Counts a span. With `review`, a changed one is also described.
    pub(crate) fn record(
        &mut self,
        status: Status,
        review: bool,
        describe: impl FnOnce() -> (usize, Passage, Passage),
    ) {
        self.counts[status as usize] += 1;
        if review && status != Status::Kept {
            let (line, old, new) = describe();
            self.changes.push(ChangedSpan { line, status, old, new });
        }
    }

    pub(crate) fn note(&mut self, note: impl Into<String>) {
        let note = note.into();
        if !self.notes.contains(&note) {
            self.notes.push(note);
        }
    }

    /// Adds a note that is also a warning.
    pub(crate) fn warn(&mut self, warning: impl Into<String>) {
        let warning = warning.into();
        if !self.warnings.contains(&warning) {
            self.note(&*warning);
            self.warnings.push(warning);
        }
    }

    /// Adds the result of the next part of the same file.
    pub(crate) fn append(&mut self, mut part: Self) {
        self.contents.push_str(&part.contents);
        self.removed.push_str(&part.removed);
        self.dependents += part.dependents;
        self.counts.iter_mut().zip(part.counts).for_each(|(count, more)| *count += more);
        self.stale.extend(part.stale);
        self.changes.append(&mut part.changes);
        self.leaks.extend(part.leaks);
        self.copies.extend(part.copies);
        part.notes.into_iter().for_each(|note| self.note(note));
        part.warnings.into_iter().for_each(|warning| self.warn(warning));
    }
}

fn is_same_folder(one: &Path, other: &Path) -> bool {
    let folder = |path: &Path| fs::canonicalize(std::path::absolute(path).ok()?.parent()?).ok();
    folder(one).is_some_and(|it| Some(it) == folder(other))
}

/// Checks that writing to `output` would replace none of `inputs`.
fn refuse_overwrite<'a>(
    output: &Path,
    mut inputs: impl Iterator<Item = &'a Path>,
) -> Result<(), Error> {
    inputs
        .find(|input| is_same_file(output, input))
        .map_or(Ok(()), |it| Err(overwriting(output, it)))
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

/// The first `most` of `names` for a message, and how many more there are.
pub(super) fn first_few(names: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let more = (names.len() > most).then(|| format!("{} more", names.len() - most));
    names.take(most).chain(more).collect::<Vec<_>>().join(", ")
}
