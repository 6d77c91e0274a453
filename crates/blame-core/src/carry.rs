//! The blame of a file from those of its parents, in one step.

use std::ops::Range;

use crate::walk::{Lineage, Steps, is_diff};
use crate::{BlameError, FileOf, History, Hunk, HunkOf, LineNumber, Options, coalesce};

/// What [`blame`](crate::blame) gives for `file`, where `blame_of` gives the same for a file of one
/// of its commit's parents. An editor keeps those, and so pays for one diff at each keystroke.
///
/// The commit must not be ignored, and moves and copies are not followed in it.
///
/// # Errors
///
/// If the history or `blame_of` fails, or the history gives an invalid diff.
pub fn carry<H: History + ?Sized>(
    history: &mut H,
    file: &FileOf<H>,
    options: &Options,
    mut blame_of: impl FnMut(&mut H, &FileOf<H>) -> Result<Vec<HunkOf<H>>, H::Error>,
) -> Result<Vec<HunkOf<H>>, BlameError<H::Error>> {
    let olds: Vec<_> = match Steps::new(options, None, false).lineage(history, file)? {
        Lineage::Same(same) => return Ok(blame_of(history, &same)?),
        Lineage::Changed(parents) => parents.into_iter().filter_map(|parent| parent.file).collect(),
        Lineage::Boundary => Vec::new(),
    };
    // For each line, the parent that it comes from and its line there.
    let mut sources: Vec<Option<(usize, u32)>> = vec![None; history.line_count(file)? as usize];
    let (mut diffs, mut blames) = (Vec::new(), Vec::new());
    for (parent, old) in olds.iter().enumerate() {
        let mut changes = Vec::new();
        history.diff(old, file, &mut changes)?;
        if !is_diff(&changes) {
            return Err(BlameError::InvalidDiff);
        }
        let (mut later, mut ends) = (changes.iter().peekable(), (0, 0));
        for (line, source) in (0..).zip(&mut sources) {
            while let Some(change) = later.next_if(|change| change.new.start <= line) {
                ends = (change.old.end, change.new.end);
            }
            if line >= ends.1 {
                source.get_or_insert((parent, ends.0 + (line - ends.1)));
            }
        }
        diffs.push(changes);
        blames.push(blame_of(history, old)?);
    }
    for (parent, old) in olds.iter().enumerate().filter(|_| options.ignore_format) {
        let open = (0..).zip(&sources).filter(|(_, source)| source.is_none());
        let mut wanted: Vec<Range<u32>> = open.map(|(line, _)| line..line + 1).collect();
        crate::ranges::join(&mut wanted);
        let mut pairs = Vec::new();
        history.reformatted_lines(old, file, &diffs[parent], &wanted, &mut pairs)?;
        pairs.sort();
        for parts in pairs.chunk_by(|a, b| a.new == b.new) {
            // A line that joins several takes the newest of their origins.
            let mut newest = None;
            for part in parts {
                let Some(origin) = within(&blames[parent], part.old..part.old + 1).next() else {
                    continue;
                };
                newest =
                    newest.max(Some((history.time(&origin.commit)?, origin.orig_start, part.old)));
            }
            if let Some(source @ None) = sources.get_mut(parts[0].new as usize) {
                *source = newest.map(|(.., line)| (parent, line));
            }
        }
    }

    let previous = olds.first().map(|old| (old.commit.clone(), old.path.clone()));
    let (mut hunks, mut start) = (Vec::new(), 0);
    let follows =
        |a: &Option<(usize, u32)>, b: &_| a.map(|(parent, line)| (parent, line + 1)) == *b;
    for run in sources.chunk_by(follows) {
        let len = run.len() as u32;
        match run[0] {
            Some((parent, first)) => {
                hunks.extend(within(&blames[parent], first..first + len).map(|hunk| Hunk {
                    start: LineNumber::from_index(start + (hunk.start.index() - first)),
                    ..hunk
                }));
            }
            None => {
                let first = LineNumber::from_index(start);
                let own = Hunk::new(first, len, file.commit.clone(), file.path.clone(), first);
                hunks.push(Hunk { previous: previous.clone(), ..own });
            }
        }
        start += len;
    }
    coalesce(&mut hunks);
    Ok(hunks)
}

/// The parts of a whole file's `hunks` that lie in `lines`.
fn within<C: Clone, P: Clone>(
    hunks: &[Hunk<C, P>],
    lines: Range<u32>,
) -> impl Iterator<Item = Hunk<C, P>> {
    let first = hunks.partition_point(|hunk| hunk.range().end <= lines.start);
    hunks[first..].iter().map_while(move |hunk| hunk.clipped(lines.clone()))
}
