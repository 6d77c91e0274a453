//! A history in memory, a generator of random ones, and the slow and obvious blame.

use std::collections::BTreeMap;
use std::sync::Arc;

use blame_core::{Change, File, FileOf, History, HunkOf, LinePair, ReportChange};
use fastrand::Rng;

pub(crate) type Text = Arc<[u8]>;

#[derive(Clone, Default)]
pub(crate) struct Commit {
    pub(crate) parents: Vec<usize>,
    pub(crate) time: i64,
    /// A line is one byte.
    pub(crate) files: BTreeMap<u32, Text>,
    /// New path, and old.
    pub(crate) rename: Option<(u32, u32)>,
    pub(crate) is_boundary: bool,
    pub(crate) is_ignored: bool,
    /// New line and old, for `ignore_format`.
    pub(crate) layout: Vec<(u32, u32)>,
}

#[derive(Clone)]
pub(crate) struct Memory<'a> {
    pub(crate) commits: &'a [Commit],
    pub(crate) diffs: usize,
    pub(crate) lookups: usize,
    /// How many changes were handed over to be compared for layout.
    pub(crate) laid_out: usize,
}

impl<'a> Memory<'a> {
    pub(crate) fn new(commits: &'a [Commit]) -> Self {
        Self { commits, diffs: 0, lookups: 0, laid_out: 0 }
    }

    pub(crate) fn file(&self, commit: usize, path: u32) -> Option<FileOf<Self>> {
        Some(File { commit, path, version: self.commits[commit].files.get(&path)?.clone() })
    }

    fn rename(&self, file: &FileOf<Self>, parent: usize) -> Option<FileOf<Self>> {
        let (_, old) = self.commits[file.commit].rename.filter(|&(new, _)| new == file.path)?;
        self.file(parent, old)
    }

    /// Follows one line back, one commit at a time.
    pub(crate) fn origin(&self, mut file: FileOf<Self>, mut line: usize) -> (usize, u32, usize) {
        while !self.commits[file.commit].is_boundary {
            let parents = || self.commits[file.commit].parents.iter().copied();
            let in_place = |parent| self.file(parent, file.path);
            let olds = || parents().filter_map(|p| in_place(p).or_else(|| self.rename(&file, p)));
            let same = parents()
                .filter_map(in_place)
                .chain(olds())
                .find(|old| old.version == file.version);
            let kept = |old: FileOf<Self>| {
                let (at, _) =
                    common(&old.version, &file.version).into_iter().find(|p| p.1 == line)?;
                Some((old, at))
            };
            match same.map(|old| (old, line)).or_else(|| olds().find_map(kept)) {
                Some(older) => (file, line) = older,
                None => break,
            }
        }
        (file.commit, file.path, line)
    }
}

impl History for Memory<'_> {
    type Commit = usize;
    type Path = u32;
    type Version = Text;
    type Error = &'static str;

    fn parents(&mut self, commit: &usize, parents: &mut Vec<usize>) -> Result<(), Self::Error> {
        parents.extend(&self.commits[*commit].parents);
        Ok(())
    }

    fn time(&mut self, commit: &usize) -> Result<i64, Self::Error> {
        Ok(self.commits.get(*commit).ok_or("no such commit")?.time)
    }

    fn version(&mut self, commit: &usize, path: &u32) -> Result<Option<Text>, Self::Error> {
        self.lookups += 1;
        Ok(self.commits.get(*commit).ok_or("no such commit")?.files.get(path).cloned())
    }

    fn line_count(&mut self, file: &FileOf<Self>) -> Result<u32, Self::Error> {
        Ok(file.version.len() as u32)
    }

    fn diff(
        &mut self,
        old: &FileOf<Self>,
        new: &FileOf<Self>,
        changes: &mut Vec<Change>,
    ) -> Result<(), Self::Error> {
        self.diffs += 1;
        let mut from = (0, 0);
        let end = (old.version.len(), new.version.len());
        for (old, new) in common(&old.version, &new.version).into_iter().chain([end]) {
            if (old, new) != from {
                changes.push(Change {
                    old: from.0 as u32..old as u32,
                    new: from.1 as u32..new as u32,
                });
            }
            from = (old + 1, new + 1);
        }
        Ok(())
    }

    fn renamed_from(
        &mut self,
        file: &FileOf<Self>,
        parent: &usize,
    ) -> Result<Option<FileOf<Self>>, Self::Error> {
        Ok(self.rename(file, *parent))
    }

    fn is_boundary(&mut self, commit: &usize) -> Result<bool, Self::Error> {
        Ok(self.commits[*commit].is_boundary)
    }

    fn changed_files(
        &mut self,
        commit: &usize,
        parents: &[usize],
        report: &mut ReportChange<'_, Self>,
    ) -> Result<bool, Self::Error> {
        for (path, text) in &self.commits[*commit].files {
            let old: Vec<_> =
                parents.iter().map(|&p| self.commits[p].files.get(path).cloned()).collect();
            if old[0].as_ref() != Some(text) && report(*path, &old).is_break() {
                return Ok(false);
            }
        }
        // Some commits go unlisted, as they may.
        Ok(commit % 101 != 7)
    }

    fn is_ignored(&mut self, commit: &usize) -> bool {
        self.commits[*commit].is_ignored
    }

    /// A changed line is like the one that it replaces.
    fn similar_lines(
        &mut self,
        _: &FileOf<Self>,
        _: &FileOf<Self>,
        changes: &[Change],
        pairs: &mut Vec<LinePair>,
    ) -> Result<(), Self::Error> {
        let lines = changes.iter().flat_map(|change| change.new.clone().zip(change.old.clone()));
        pairs.extend(lines.map(|(new, old)| LinePair { new, old }));
        Ok(())
    }

    fn reformatted_lines(
        &mut self,
        old: &FileOf<Self>,
        new: &FileOf<Self>,
        changes: &[Change],
        wanted: &[std::ops::Range<u32>],
        pairs: &mut Vec<LinePair>,
    ) -> Result<(), Self::Error> {
        self.laid_out += changes.len();
        pairs.extend(
            self.commits[new.commit]
                .layout
                .iter()
                .filter(|&&(_, line)| (line as usize) < old.version.len())
                .filter(|(new, _)| wanted.iter().any(|lines| lines.contains(new)))
                .map(|&(new, old)| LinePair { new, old }),
        );
        Ok(())
    }
}

/// The positions of a longest common subsequence.
fn common(old: &[u8], new: &[u8]) -> Vec<(usize, usize)> {
    let mut best = vec![vec![0; new.len() + 1]; old.len() + 1];
    for (i, j) in (0..old.len()).rev().flat_map(|i| (0..new.len()).rev().map(move |j| (i, j))) {
        let skip = best[i + 1][j].max(best[i][j + 1]);
        best[i][j] = if old[i] == new[j] { best[i + 1][j + 1] + 1 } else { skip };
    }
    let (mut i, mut j, mut pairs) = (0, 0, Vec::new());
    while i < old.len() && j < new.len() {
        if old[i] == new[j] {
            pairs.push((i, j));
            (i, j) = (i + 1, j + 1);
        } else if best[i + 1][j] >= best[i][j + 1] {
            i += 1;
        } else {
            j += 1;
        }
    }
    pairs
}

/// The commit, path and line of each line, checking that the hunks follow each other.
pub(crate) fn by_line(hunks: &[HunkOf<Memory<'_>>]) -> Vec<(usize, u32, usize)> {
    let mut lines = Vec::new();
    for hunk in hunks {
        assert_eq!(hunk.start.index() as usize, lines.len());
        let first = hunk.orig_start.index() as usize;
        lines.extend(
            (first..first + hunk.lines as usize).map(|at| (hunk.commit, hunk.orig_path, at)),
        );
    }
    lines
}

/// A straight history of file 0.
pub(crate) fn chain<T: AsRef<[u8]>>(versions: impl IntoIterator<Item = T>) -> Vec<Commit> {
    let commit = |(number, text): (usize, T)| Commit {
        parents: number.checked_sub(1).into_iter().collect(),
        time: number as i64,
        files: [(0, text.as_ref().into())].into(),
        ..Commit::default()
    };
    versions.into_iter().enumerate().map(commit).collect()
}

/// A history with merges of up to four parents, renames, repeated lines and wrong clocks.
pub(crate) fn random(rng: &mut Rng, length: usize) -> Vec<Commit> {
    let mut commits = Vec::new();
    grow(rng, &mut commits, 0, length, true);
    commits
}

/// Adds `more` such commits, which descend from the first `from` alone.
pub(crate) fn grow(
    rng: &mut Rng,
    commits: &mut Vec<Commit>,
    from: usize,
    more: usize,
    roots: bool,
) {
    let skew = rng.i64(0..3) * 20;
    let mut line: Vec<usize> = (0..from).collect();
    for number in commits.len()..commits.len() + more {
        let count = [0, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 2, 2, 2, 2, 3, 4][rng.usize(..19)];
        let (count, len) = (count.max(usize::from(!roots)), line.len());
        let parents: Vec<_> =
            (0..count.min(len)).map(|_| line[rng.usize(len.saturating_sub(5)..len)]).collect();
        line.push(number);
        let mut files = BTreeMap::<u32, Text>::new();
        for (path, text) in parents.iter().flat_map(|&parent| &commits[parent].files) {
            let own = files.entry(*path).or_insert_with(|| text.clone());
            match rng.u8(..3) {
                0 => *own = text.clone(),
                1 if own != text => {
                    *own = [&own[..own.len() / 2], &text[text.len() / 2..]].concat().into()
                }
                _ => {}
            }
        }
        let rename = Some((rng.u32(..6), rng.u32(..6))).filter(|_| rng.u8(..6) == 0);
        let renamed = rename.and_then(|(new, old)| Some((new, files.remove(&old)?)));
        files.extend(renamed);
        for _ in 0..rng.u8(..3) {
            let text = files.entry(rng.u32(..6)).or_default();
            let (mut lines, at) = (text.to_vec(), rng.usize(..=text.len()));
            let added: Vec<u8> = (0..rng.u8(..5)).map(|_| rng.u8(..6)).collect();
            lines.splice(at..text.len().min(at + rng.usize(..3)), added);
            *text = lines.into();
        }
        let time = number as i64 / 2 + rng.i64(0..=skew);
        let is_boundary = rng.u8(..60) == 0;
        commits.push(Commit { parents, time, files, rename, is_boundary, ..Commit::default() });
    }
}
