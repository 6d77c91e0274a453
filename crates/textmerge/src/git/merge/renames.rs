//! Renames as a merge sees them: unlike in blame, no two files share a source or a target.
//!
//! Git pairs identical files first, and then the most alike. Only one file matters here, so in
//! place of scoring all pairs this removes pairs that prefer each other, until that file is in one.

use foldhash::HashMap;

use crate::git::store::{Entry, Reader, RenameSources, file_name};
use crate::git::{Error, ObjectId};

type File = (Vec<u8>, Entry);

/// The files that one side deleted and added.
pub(super) struct Renames {
    /// Sources and targets with the same content.
    exact: Vec<(Vec<u8>, Vec<u8>)>,
    /// The other deleted files that the other side of the merge changed. Git needs no more, so
    /// only these compete for a target.
    contested: Vec<File>,
    /// The other deleted files. Their renames change no text, but still tell the file's name.
    uncontested: Vec<File>,
    added: Vec<File>,
}

impl Renames {
    /// The renames from the tree `old` to `new`, in a merge whose other side is the tree `other`.
    pub(super) fn new(
        reader: &mut Reader<'_>,
        old: ObjectId,
        new: ObjectId,
        other: Option<ObjectId>,
    ) -> Result<Self, Error> {
        let (mut deleted, mut added) = (Vec::new(), Vec::new());
        // A merge never takes an empty file for renamed.
        let counts = |entry: &Entry| !entry.id.0.is_empty_blob();
        reader.diff_trees(Some(old), Some(new), |path, old, new| match (old, new) {
            (Some(old), None) if counts(&old) => deleted.push((path.to_vec(), old)),
            (None, Some(new)) if counts(&new) => added.push((path.to_vec(), new)),
            _ => {}
        })?;
        let exact = pair_identical(&mut deleted, &mut added);
        let (mut contested, mut uncontested) = (Vec::new(), Vec::new());
        for (path, entry) in deleted {
            let kept = other.map(|other| reader.entry(other, &path)).transpose()?.flatten();
            if kept == Some(entry) { &mut uncontested } else { &mut contested }.push((path, entry));
        }
        Ok(Self { exact, contested, uncontested, added })
    }

    pub(super) fn target_of(
        self,
        reader: &mut Reader<'_>,
        path: &[u8],
    ) -> Result<Option<Vec<u8>>, Error> {
        if let Some((_, target)) = self.exact.into_iter().find(|(source, _)| source == path) {
            return Ok(Some(target));
        }
        let mut sources = self.contested;
        if find(&self.uncontested, path).is_some() {
            sources.extend(self.uncontested);
        }
        partner(reader, path, sources, self.added)
    }

    pub(super) fn source_of(
        self,
        reader: &mut Reader<'_>,
        path: &[u8],
    ) -> Result<Option<Vec<u8>>, Error> {
        if let Some((source, _)) = self.exact.into_iter().find(|(_, target)| target == path) {
            return Ok(Some(source));
        }
        match partner(reader, path, self.added.clone(), self.contested.clone())? {
            None => partner(reader, path, self.added, [self.contested, self.uncontested].concat()),
            source => Ok(source),
        }
    }
}

/// Takes the pairs with the same content out of both lists. Each target in turn gets the first
/// free source with its file name, or else the first free one. Git looks at 100.
fn pair_identical(deleted: &mut Vec<File>, added: &mut Vec<File>) -> Vec<(Vec<u8>, Vec<u8>)> {
    let key = |entry: &Entry| (entry.id, entry.mode.is_regular());
    let mut free: HashMap<_, Vec<File>> = HashMap::default();
    for file in deleted.drain(..).rev() {
        free.entry(key(&file.1)).or_default().push(file);
    }
    let mut pairs = Vec::new();
    added.retain(|(path, entry)| {
        let Some(sources) = free.get_mut(&key(entry)).filter(|sources| !sources.is_empty()) else {
            return true;
        };
        let namesake = (0..sources.len())
            .rev()
            .take(100)
            .find(|&index| file_name(&sources[index].0) == file_name(path));
        pairs.push((sources.remove(namesake.unwrap_or(sources.len() - 1)).0, path.clone()));
        false
    });
    deleted.extend(free.into_values().flatten());
    deleted.sort_unstable_by(|a, b| a.0.cmp(&b.0));
    pairs
}

/// The one of `others` that is paired with the file `path` of `own`.
fn partner(
    reader: &mut Reader<'_>,
    path: &[u8],
    mut own: Vec<File>,
    mut others: Vec<File>,
) -> Result<Option<Vec<u8>>, Error> {
    while let Some(file) = find(&own, path) {
        let Some(choice) = most_alike(reader, file, &others)? else { break };
        let rival = most_alike(reader, &choice, &own)?.filter(|rival| rival.0 != path);
        let Some(rival) = rival else { return Ok(Some(choice.0)) };
        let taken = most_alike(reader, &rival, &others)?.unwrap_or(choice);
        own.retain(|file| file.0 != rival.0);
        others.retain(|file| file.0 != taken.0);
    }
    Ok(None)
}

/// Likeness is symmetric, so the search for a source also finds a target.
fn most_alike(
    reader: &mut Reader<'_>,
    (path, entry): &File,
    among: &[File],
) -> Result<Option<File>, Error> {
    let candidates = RenameSources::new(among.to_vec());
    let found = candidates.find(reader, path, *entry, |reader| reader.blob(entry.id))?;
    Ok(found.map(|(path, entry)| (path.to_vec(), entry)))
}

fn find<'a>(files: &'a [File], path: &[u8]) -> Option<&'a File> {
    files.iter().find(|file| file.0 == path)
}
