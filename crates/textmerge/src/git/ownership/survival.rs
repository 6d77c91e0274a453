//! The blame of a tree at commits along its history, counted by year.
//!
//! The samples lie on one line of first parents, and are taken oldest first. A file that no commit
//! of that line touched since the last sample has the same blame, since a first parent with the same
//! version takes every line. Comparing only the two samples would not do: a change that was
//! reverted leaves the same text with a new origin. Each file that was touched is blamed from its
//! last result as a checkpoint. So all the samples together walk the history about once.

use std::collections::BTreeMap;
use std::num::NonZeroUsize;
use std::sync::Arc;

use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use super::year;
use crate::git::blame::scope::Scope;
use crate::git::{BlameOptions, CommitReader, Error, FileBlame, ObjectId, Repository};
use crate::report::Survival;
use crate::threads;

/// Which commits and files [`Repository::survival`] counts.
#[derive(Clone, Debug)]
#[must_use]
pub struct SurvivalOptions {
    samples: NonZeroUsize,
    pathspecs: Vec<Vec<u8>>,
    exclude_generated: bool,
    exclude_vendored: bool,
}

impl Default for SurvivalOptions {
    fn default() -> Self {
        let samples = NonZeroUsize::new(50).expect("it is not 0");
        Self { samples, pathspecs: Vec::new(), exclude_generated: false, exclude_vendored: false }
    }
}

impl SurvivalOptions {
    /// How many commits to sample, if there are so many. The default is 50.
    pub fn samples(self, samples: NonZeroUsize) -> Self {
        Self { samples, ..self }
    }

    /// Counts only the files that `pathspecs` match in each sample, as in
    /// [`TreeBlame::select`](crate::git::TreeBlame::select).
    pub fn pathspecs(self, pathspecs: impl IntoIterator<Item: AsRef<[u8]>>) -> Self {
        Self { pathspecs: pathspecs.into_iter().map(|p| p.as_ref().to_vec()).collect(), ..self }
    }

    /// As [`TreeBlame::exclude_generated`](crate::git::TreeBlame::exclude_generated).
    pub fn exclude_generated(self, exclude_generated: bool) -> Self {
        Self { exclude_generated, ..self }
    }

    /// As [`TreeBlame::exclude_vendored`](crate::git::TreeBlame::exclude_vendored).
    pub fn exclude_vendored(self, exclude_vendored: bool) -> Self {
        Self { exclude_vendored, ..self }
    }
}

type Paths = HashSet<Vec<u8>>;

impl Repository {
    /// Counts the lines of each year at commits that are evenly spaced along the first parents of
    /// `commit`, from the oldest within the limits of `blame` to `commit` itself. `progress` is told
    /// how many samples are done, and of how many.
    ///
    /// # Errors
    ///
    /// [`Error::UnmatchedPathspec`] if one matches nothing in any sample, and others for a reverse
    /// blame and for objects that are missing or damaged.
    pub fn survival(
        &self,
        commit: ObjectId,
        blame: &BlameOptions,
        options: &SurvivalOptions,
        mut progress: impl FnMut(usize, usize),
    ) -> Result<Survival, Error> {
        if blame.is_reverse() {
            return Err(Error::other("cannot count survival", "a reverse blame gives no origins"));
        }
        let line = self.first_parents(commit, blame)?;
        // Every sample seeks earlier text in the whole history, so a file that stays keeps its blame.
        let mut blame = blame.clone();
        blame.horizon = Vec::from_iter(blame.ignores_refactoring().then_some(commit));
        let blame = &blame;
        let places = spread(options.samples.get(), line.len());
        let touched = places.par_windows(2).map(|pair| self.touched(&line[pair[0]..=pair[1]]));
        // For each sample, what changed since the one before.
        let touched = threads::install(|| touched.collect::<Result<Vec<_>, _>>())?;
        let touched = [Paths::default()].into_iter().chain(touched);

        let mut alive = Alive::new(self.commit_reader()?);
        let (mut survival, mut unmatched) = (Survival::new(), options.pathspecs.clone());
        let excludes = options.exclude_generated || options.exclude_vendored;
        for (done, touched) in touched.enumerate() {
            progress(done, places.len());
            let rev = line[places[done]].0;
            let mut tree = self.blame_tree(rev, blame)?;
            let mut stale = Vec::new();
            if done > 0 {
                // Attributes decide what is left out, also of the files that stay as they were.
                let is_all = excludes && touched.iter().any(|p| p.ends_with_str(".gitattributes"));
                let is_stale = |path: &[u8]| is_all || touched.contains(path);
                tree.retain(is_stale);
                stale = alive.take(is_stale)?;
                // They held until the last sample, and from there the walk is shortest.
                stale.iter_mut().for_each(|file| file.rev = line[places[done - 1]].0);
            }
            let unmatched_here = Paths::from_iter(tree.select_matching(&options.pathspecs)?);
            unmatched.retain(|pathspec| unmatched_here.contains(pathspec));
            if options.exclude_vendored {
                tree.exclude_vendored()?;
            }
            if options.exclude_generated {
                tree.exclude_generated()?;
            }
            tree.resume_from(stale.into_iter().collect())?;
            tree.files()?.into_iter().try_for_each(|file| alive.add(file))?;
            let date = alive.reader.byline(rev)?.committer.day();
            survival.add_sample(rev.to_string(), date, alive.lines.clone());
        }
        if let Some(pathspec) = unmatched.into_iter().next() {
            return Err(Error::UnmatchedPathspec { pathspec, commit });
        }
        if options.exclude_generated {
            survival.notes.push("left out generated files".into());
        }
        if options.exclude_vendored {
            survival.notes.push("left out vendored files".into());
        }
        survival.notes.extend(self.report_caveats(commit, blame)?);
        Ok(survival)
    }

    /// `commit` and its first parents, oldest first, each with its tree.
    fn first_parents(
        &self,
        commit: ObjectId,
        blame: &BlameOptions,
    ) -> Result<Vec<(ObjectId, ObjectId)>, Error> {
        self.store()?.audit_graph();
        let mut reader = self.store()?.reader();
        let scope = Scope::new(&mut reader, blame, commit, &[])?;
        let (mut line, mut seen) = (Vec::new(), HashSet::default());
        let mut next = vec![reader.commits().index(commit)];
        while let Some(&commit) = next.first() {
            if !seen.insert(commit) {
                return Err(Error::other("cannot count survival", "the history has a cycle"));
            } else if !line.is_empty() && scope.is_outside(&mut reader, commit)? {
                break;
            }
            line.push((reader.commits().id(commit), reader.tree_of(commit)?));
            next.clear();
            scope.next(&mut reader, commit, &mut next)?;
        }
        line.reverse();
        Ok(line)
    }

    /// The paths that any commit of `line` after the first changes.
    fn touched(&self, line: &[(ObjectId, ObjectId)]) -> Result<Paths, Error> {
        let (mut reader, mut paths) = (self.store()?.reader(), Paths::default());
        // Packs store a tree as a delta of a newer one, so this order finds each base in the cache.
        for pair in line.windows(2).rev() {
            reader.diff_trees(Some(pair[0].1), Some(pair[1].1), |path, _, _| {
                paths.insert(path.to_vec());
            })?;
        }
        Ok(paths)
    }
}

/// Up to `count` places among `len`, from the first to the last: 3 among 10 are 0, 4 and 9. One
/// alone is the last.
fn spread(count: usize, len: usize) -> Vec<usize> {
    let steps = count.min(len) - 1;
    (0..=steps).map(|step| (step * (len - 1)).checked_div(steps).unwrap_or(len - 1)).collect()
}

/// The blame of every file of the last sample.
struct Alive<'r> {
    reader: CommitReader<'r>,
    years: HashMap<ObjectId, i32>,
    files: HashMap<Arc<[u8]>, FileBlame>,
    /// Their lines, by year.
    lines: BTreeMap<i32, u64>,
}

impl<'r> Alive<'r> {
    fn new(reader: CommitReader<'r>) -> Self {
        let (years, files, lines) = Default::default();
        Self { reader, years, files, lines }
    }

    fn add(&mut self, file: FileBlame) -> Result<(), Error> {
        for hunk in &file.hunks {
            *self.lines_of(hunk.commit)? += u64::from(hunk.lines);
        }
        self.files.insert(file.path.clone(), file);
        Ok(())
    }

    fn take(&mut self, is_stale: impl Fn(&[u8]) -> bool) -> Result<Vec<FileBlame>, Error> {
        let stale = self.files.extract_if(|path, _| is_stale(path));
        let stale: Vec<_> = stale.map(|(_, file)| file).collect();
        for hunk in stale.iter().flat_map(|file| &file.hunks) {
            *self.lines_of(hunk.commit)? -= u64::from(hunk.lines);
        }
        Ok(stale)
    }

    /// The count of the year in which `commit` was written.
    fn lines_of(&mut self, commit: ObjectId) -> Result<&mut u64, Error> {
        let year = match self.years.get(&commit) {
            Some(&year) => year,
            None => *self.years.entry(commit).or_insert(year(&self.reader.byline(commit)?.author)),
        };
        Ok(self.lines.entry(year).or_default())
    }
}
