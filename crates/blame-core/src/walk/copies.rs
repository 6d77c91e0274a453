//! Following lines that moved within a file, or came from another.
//!
//! Each run is compared with each source. Its heaviest stretch that a source has goes there, and
//! what lies on either side is tried again. The order in which the rest is left is git's, because
//! `--incremental` shows it.

use std::mem;

use super::run::{self, Run};
use super::{Parent, Walk};
use crate::{BlameError, Change, CopyScope, FileOf, History, Sources};

/// Runs found in the files of one parent.
pub(super) struct Found<H: History + ?Sized> {
    pub sources: Vec<FileOf<H>>,
    /// Each with the index of its source.
    pub runs: Vec<(usize, Run)>,
    pub searched_other_files: bool,
}

/// The best stretch of a run so far.
#[derive(Clone, Copy)]
struct Match {
    weight: u64,
    source: usize,
    /// The stretch as the suspect's file numbers it.
    part: Run,
    /// Where it is in the source.
    at: u32,
}

impl<H: History + ?Sized> Walk<'_, H> {
    /// Takes the lines that moved or were copied out of `runs`.
    pub(super) fn take_moved(
        &mut self,
        file: &FileOf<H>,
        parents: &[Parent<H>],
        runs: &mut Vec<Run>,
    ) -> Result<Vec<Found<H>>, BlameError<H::Error>> {
        let (mut found, mut light) = (Vec::new(), Vec::new());
        if let Some(threshold) = self.options.moves {
            light = self.take_light(runs, threshold)?;
            for source in parents.iter().filter_map(|parent| parent.file.clone()) {
                found.push(self.search(vec![source], runs, &mut light, threshold)?);
            }
        }
        if let Some((scope, threshold)) = self.options.copies {
            if self.options.moves.is_some_and(|moves| threshold < moves) {
                *runs = interleave(mem::take(runs), mem::take(&mut light));
            }
            light.splice(..0, self.take_light(runs, threshold)?);
            for parent in parents {
                if runs.is_empty() {
                    break;
                }
                let sources = self.copy_sources(file, parent, scope)?;
                let copied = self.search(sources, runs, &mut light, threshold)?;
                found.push(Found { searched_other_files: true, ..copied });
            }
        }
        runs.splice(..0, light);
        Ok(found)
    }

    fn copy_sources(
        &mut self,
        file: &FileOf<H>,
        parent: &Parent<H>,
        scope: CopyScope,
    ) -> Result<Vec<FileOf<H>>, H::Error> {
        let own_path = parent.file.as_ref().map(|old| &old.path);
        let which = match scope {
            CopyScope::AnyFile => Sources::All,
            CopyScope::AnyFileAtCreation if own_path != Some(&file.path) => Sources::All,
            _ => Sources::Changed,
        };
        let mut sources = Vec::new();
        self.history.copy_sources(&file.commit, &parent.commit, which, &mut sources)?;
        sources.retain(|source| Some(&source.path) != own_path);
        Ok(sources)
    }

    /// Takes out the runs that are too light to follow.
    fn take_light(&mut self, runs: &mut Vec<Run>, threshold: u64) -> Result<Vec<Run>, H::Error> {
        let mut light = Vec::new();
        for run in mem::take(runs) {
            let heavy = self.history.weight(self.blamed, run.lines())? > threshold;
            (if heavy { &mut *runs } else { &mut light }).push(run);
        }
        Ok(light)
    }

    /// Takes what `sources` have out of `runs`, and moves the crumbs to the front of `light`.
    fn search(
        &mut self,
        sources: Vec<FileOf<H>>,
        runs: &mut Vec<Run>,
        light: &mut Vec<Run>,
        threshold: u64,
    ) -> Result<Found<H>, BlameError<H::Error>> {
        let (mut found, mut crumbs) = (Vec::new(), Vec::new());
        let mut round = mem::take(runs);
        while !round.is_empty() {
            let matches = self.best_matches(&sources, &round, threshold)?;
            for (run, best) in mem::take(&mut round).into_iter().zip(matches) {
                let Some(Match { source, part, at, .. }) = best else {
                    runs.push(run);
                    continue;
                };
                found.push((source, part.passed_to(at)));
                let sides = [run.source..part.source, part.source_end()..run.source_end()];
                round.extend(sides.into_iter().filter(|s| !s.is_empty()).map(|s| run.part(s)));
            }
            crumbs.extend(self.take_light(&mut round, threshold)?);
        }
        light.splice(..0, crumbs);
        Ok(Found { sources, runs: found, searched_other_files: false })
    }

    /// For each run, its heaviest stretch above `threshold` in any source; the last of equals.
    fn best_matches(
        &mut self,
        sources: &[FileOf<H>],
        runs: &[Run],
        threshold: u64,
    ) -> Result<Vec<Option<Match>>, BlameError<H::Error>> {
        let mut matches: Vec<Option<Match>> = vec![None; runs.len()];
        let mut changes = Vec::new();
        for (index, source) in sources.iter().enumerate() {
            for (run, best) in runs.iter().zip(&mut matches) {
                let mut bar = best.map_or(threshold, |best| best.weight - 1);
                changes.clear();
                if !self.history.diff_excerpt(
                    source,
                    self.blamed,
                    run.lines(),
                    bar,
                    &mut changes,
                )? {
                    continue;
                }
                if !run::is_diff(&changes) {
                    return Err(BlameError::InvalidDiff);
                }
                for (part, at) in kept_stretches(run, &changes) {
                    let weight = self.history.weight(self.blamed, part.lines())?;
                    if weight > bar {
                        bar = weight - 1;
                        *best = Some(Match { weight, source: index, part, at });
                    }
                }
            }
        }
        Ok(matches)
    }
}

/// The parts of `run` that a diff to its text keeps, each with its place in the old text.
fn kept_stretches(run: &Run, changes: &[Change]) -> impl Iterator<Item = (Run, u32)> {
    let starts = [(0, 0)].into_iter().chain(changes.iter().map(|c| (c.new.end, c.old.end)));
    let ends = changes.iter().map(|change| change.new.start.min(run.len)).chain([run.len]);
    starts
        .zip(ends)
        .filter(|((start, _), end)| start < end)
        .map(|((start, at), end)| (run.part(run.source + start..run.source + end), at))
}

/// Merges two lists by their heads. They need not be sorted, so this is no sort.
fn interleave(first: Vec<Run>, second: Vec<Run>) -> Vec<Run> {
    let mut merged = Vec::with_capacity(first.len() + second.len());
    let mut second = second.into_iter().peekable();
    for run in first {
        merged.extend(std::iter::from_fn(|| second.next_if(|other| other.source < run.source)));
        merged.push(run);
    }
    merged.extend(second);
    merged
}
