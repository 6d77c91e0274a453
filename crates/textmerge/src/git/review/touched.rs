//! The lines of the base that a change touches.

use blame_core::diff::{Lines, is_binary};
use blame_core::{Change, RangeSet};
use foldhash::{HashMap, HashSet};

use crate::git::blame::attributes::{Languages, Textconv};
use crate::git::blame::text_of;
use crate::git::store::{Bytes, Entry, Reader, RenameSources};
use crate::git::{BlameOptions, Error, ObjectId, Repository};
use crate::layout::reformatted_lines;
use crate::syntax::Language;

/// How many lines on each side of an insertion count for reviewers: those that a diff shows.
const CONTEXT: u32 = 3;

pub(super) struct Touched {
    pub(super) removed: RangeSet,
    /// The kept lines around pure insertions.
    pub(super) nearby: RangeSet,
}

/// A changed file of the base, and the files of the tip that descend from it.
pub(super) struct Changed {
    old: Entry,
    successors: Vec<(Vec<u8>, Entry)>,
}

/// The files after a change.
pub(super) enum After {
    Commit(ObjectId),
    Files(super::staged::Files),
}

/// Each file of `base` that is different `after` the change.
pub(super) fn changed_files(
    repository: &Repository,
    base: ObjectId,
    after: &After,
) -> Result<HashMap<Vec<u8>, Changed>, Error> {
    repository.store()?.read(|mut reader| {
        let old = reader.tree_of(reader.commits().index(base))?;
        let (mut changed, mut deleted, mut added) = (HashMap::default(), Vec::new(), Vec::new());
        let mut visit = |path: &[u8], old: Option<Entry>, new: Option<Entry>| match (old, new) {
            (Some(old), Some(new)) => {
                let successors = Vec::from_iter(new.mode.is_blob().then(|| (path.to_vec(), new)));
                changed.insert(path.to_vec(), Changed { old, successors });
            }
            (Some(old), None) => {
                changed.insert(path.to_vec(), Changed { old, successors: Vec::new() });
                deleted.extend(old.mode.is_blob().then(|| (path.to_vec(), old)));
            }
            (None, new) => added.extend(new.map(|new| (path.to_vec(), new))),
        };
        match after {
            After::Commit(tip) => {
                let new = reader.tree_of(reader.commits().index(*tip))?;
                reader.diff_trees(Some(old), Some(new), visit)?;
            }
            After::Files(files) => {
                let mut rest = files.clone();
                reader.diff_trees(Some(old), None, |path, old, _| {
                    let new = rest.remove(path);
                    if new != old {
                        visit(path, old, new);
                    }
                })?;
                rest.into_iter().for_each(|(path, new)| visit(&path, None, Some(new)));
            }
        }
        let sources = RenameSources::new(deleted);
        for (path, entry) in added.into_iter().filter(|(_, entry)| entry.mode.is_blob()) {
            let source = sources.find(&mut reader, &path, entry, |reader| reader.blob(entry.id))?;
            if let Some(changed) = source.and_then(|(source, _)| changed.get_mut(source)) {
                changed.successors.push((path, entry));
            }
        }
        Ok(changed)
    })
}

/// What the change does to `path`, or `None` if that is not text. Of several successors, the one
/// that keeps most lines is the file renamed, and the others are copies.
pub(super) fn lines(
    reader: &mut Reader<'_>,
    (path, changed): (&[u8], &Changed),
    options: &BlameOptions,
    (languages, textconv): (&Languages, &Textconv),
) -> Result<Option<Touched>, Error> {
    let mut read = |path: &[u8], entry| match text_of(reader, textconv, path, entry) {
        Ok(text) => Ok(text.filter(|text: &Bytes| !is_binary(text))),
        Err(Error::ObjectTooLarge { .. }) => Ok(None),
        Err(error) => Err(error),
    };
    let Some(old) = read(path, changed.old)? else { return Ok(None) };
    let name = languages.name(path)?;
    let language = Language::detect(path, &old, name.as_deref().map(Vec::as_slice));
    let mut candidates = Vec::new();
    for (successor, entry) in &changed.successors {
        if let Some(new) = read(successor, *entry)? {
            candidates.push(compare(&old, &new, options, language));
        }
    }
    let best = candidates.into_iter().min_by_key(|it| it.removed.iter().cloned().flatten().count());
    Ok(Some(best.unwrap_or_else(|| compare(&old, b"", options, language))))
}

fn compare(old: &[u8], new: &[u8], options: &BlameOptions, language: &'static Language) -> Touched {
    let (old, new) = (Lines::new(old), Lines::new(new));
    let changes = old.diff(&new, options.diff);
    let mut removed: RangeSet = changes.iter().map(|change| change.old.clone()).collect();
    let mut insertions: Vec<_> = changes.iter().filter(|change| change.old.is_empty()).collect();
    if options.ignore_format {
        // Backward, so that the answer is about old lines whose text all survives.
        let backward = changes.iter().map(|it| Change { old: it.new.clone(), new: it.old.clone() });
        let all = RangeSet::from_iter(Some(0..old.len()));
        let pairs = reformatted_lines(language, &new, &old, &Vec::from_iter(backward), &all);
        let reformatted: HashSet<_> = pairs.into_iter().map(|pair| pair.new).collect();
        let is_blank = |text: &[u8]| text.trim_ascii().is_empty();
        removed =
            filter(&removed, |line| !reformatted.contains(&line) && !is_blank(old.line(line)));
        insertions.retain(|change| !is_blank(new.slice(change.new.clone())));
    }
    let places = insertions.iter().map(|change| change.old.start);
    let around = places.map(|at| at.saturating_sub(CONTEXT)..old.len().min(at + CONTEXT));
    Touched { nearby: filter(&around.collect(), |line| !removed.has(line)), removed }
}

fn filter(lines: &RangeSet, keep: impl Fn(u32) -> bool) -> RangeSet {
    lines.iter().cloned().flatten().filter(|&line| keep(line)).map(|line| line..line + 1).collect()
}

#[cfg(test)]
mod tests {
    use std::fs;
    use std::sync::atomic::Ordering::Relaxed;

    use gix::objs::{Kind, Write};

    use super::*;
    use crate::git::OpenOptions;

    #[test]
    fn a_flat_folder_is_not_searched_once_for_each_of_its_files() {
        const FILES: usize = 1000;
        let folder = tempfile::tempdir().unwrap();
        for name in ["objects", "refs"] {
            fs::create_dir(folder.path().join(name)).unwrap();
        }
        fs::write(folder.path().join("HEAD"), "ref: refs/heads/main\n").unwrap();
        let repository = OpenOptions::default().git_dir(folder.path()).open().unwrap();
        let gix = repository.gix();
        let write = |kind, bytes: &[u8]| ObjectId(gix.objects.write_buf(kind, bytes).unwrap());
        let (mut parent, mut size) = (String::new(), 0);
        let [_, base, tip] = ["a\n", "a\nb\n", "c\n"].map(|text| {
            let blob = write(Kind::Blob, text.as_bytes());
            let entry = |n| [format!("100644 f{n:04}\0").as_bytes(), blob.as_bytes()].concat();
            let entries = Vec::from_iter((0..FILES).flat_map(entry));
            let (tree, who) = (write(Kind::Tree, &entries), "A <a@example.com> 1 +0000");
            let text = format!("tree {tree}\n{parent}author {who}\ncommitter {who}\n\nEdit\n");
            let commit = write(Kind::Commit, text.as_bytes());
            (parent, size) = (format!("parent {commit}\n"), entries.len());
            commit
        });
        let blame = repository.blame_diff(base, tip, &[""; 0], &BlameOptions::default()).unwrap();
        assert_eq!(blame.files.len(), FILES);
        let searches = repository.store().unwrap().searched.load(Relaxed) / size;
        // Each thread may search a tree a few dozen times before it makes a table of it.
        assert!(searches <= 64 * crate::threads::count().get().min(8), "{searches}");
    }
}
