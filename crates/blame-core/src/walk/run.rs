//! Runs of lines whose origin is still sought, and how they cross a diff.

use std::ops::Range;

use crate::{Change, LinePair};

/// Consecutive lines of the blamed file that are consecutive in a suspect's file too.
///
/// Runs are split at every change and never joined again, since git weighs and prints them as they
/// are. Lists of them are kept in order of `source`, and may overlap there: two lines can descend
/// from one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Run {
    /// The first line's index in the blamed file.
    pub start: u32,
    /// The first line's index in the suspect's file.
    pub source: u32,
    pub len: u32,
    /// How many diffs the run has crossed.
    pub depth: u32,
    pub ignored: bool,
    pub unblamable: bool,
    /// The lines join several old ones, so other runs seek the origins of their other parts.
    pub joined: bool,
}

impl Run {
    pub(crate) fn new(lines: Range<u32>) -> Self {
        let (start, len) = (lines.start, lines.end - lines.start);
        Self {
            start,
            source: start,
            len,
            depth: 0,
            ignored: false,
            unblamable: false,
            joined: false,
        }
    }

    pub(crate) fn lines(&self) -> Range<u32> {
        self.start..self.start + self.len
    }

    pub(crate) fn source_end(&self) -> u32 {
        self.source.saturating_add(self.len)
    }

    /// The part that lies at `lines` of the suspect's file.
    pub(crate) fn part(&self, lines: Range<u32>) -> Self {
        let start = self.start + (lines.start - self.source);
        Self { start, source: lines.start, len: lines.end - lines.start, ..*self }
    }

    /// The same lines, found at `source` in an older file.
    pub(crate) fn passed_to(self, source: u32) -> Self {
        Self { source, depth: self.depth.saturating_add(1), ..self }
    }
}

pub(crate) fn sort(runs: &mut [Run]) {
    runs.sort_by_key(|run| run.source);
}

/// Whether `changes` are in order, with the same number of kept lines between them on both sides.
pub(crate) fn is_diff(changes: &[Change]) -> bool {
    let mut ends = (0, 0);
    changes.iter().all(|Change { old, new }| {
        let (old_end, new_end) = std::mem::replace(&mut ends, (old.end, new.end));
        let gap = old.start.checked_sub(old_end);
        old.start <= old.end
            && new.start <= new.end
            && gap.is_some()
            && gap == new.start.checked_sub(new_end)
    })
}

/// Takes the lines that `changes` leave alone out of `runs`, and returns them as the old file
/// numbers them.
///
/// Say that a commit put `X` in place of `b c`, and deleted `f`. One run covers the new file:
///
/// ```text
/// old   0:a  1:b  2:c  3:d  4:e  5:f  6:g      changes: 1..3 -> 1..2, and 5..6 -> 4..4
/// new   0:a  1:X       2:d  3:e       4:g
/// ```
///
/// The run is cut at both ends of each change. `a` goes to the old line 0, `d e` to 3 and `g` to 6:
/// a kept line lies as far past the change before it in one file as in the other. `X` stays in
/// `runs`. The deletion takes no line, yet it parts `d e` from `g`.
pub(crate) fn take_unchanged(runs: &mut Vec<Run>, changes: &[Change]) -> Vec<Run> {
    let mut passed = Vec::with_capacity(runs.len() + changes.len().min(runs.len() + 8));
    let mut changed = Vec::new();
    // Runs may overlap, so the next one starts again from `first`, not from where this one ended.
    let mut first = 0;
    for run in runs.iter() {
        while changes.get(first).is_some_and(|change| change.new.end <= run.source) {
            first += 1;
        }
        let (mut at, end) = (run.source, run.source_end());
        let mut next = first;
        while at < end {
            let change = changes.get(next);
            let kept_end = change.map_or(end, |change| change.new.start.min(end));
            if at < kept_end {
                let source = match next.checked_sub(1).map(|before| &changes[before]) {
                    Some(before) => before.old.end.saturating_add(at - before.new.end),
                    None => at,
                };
                passed.push(run.part(at..kept_end).passed_to(source));
                at = kept_end;
            }
            let changed_end = change.map_or(end, |change| change.new.end.min(end));
            if at < changed_end {
                changed.push(run.part(at..changed_end));
                at = changed_end;
            }
            next += 1;
        }
    }
    sort(&mut passed);
    sort(&mut changed);
    *runs = changed;
    passed
}

/// Takes the lines that `pairs` name out of `runs`, and returns them as the old file numbers them,
/// once for each pair. `pairs` are sorted. As in git, what is left stays in the order of its runs,
/// which is not that of `source` where they overlap.
pub(crate) fn take_paired(runs: &mut Vec<Run>, pairs: &[LinePair]) -> Vec<Run> {
    let (mut passed, mut left) = (Vec::<Run>::new(), Vec::new());
    for run in runs.iter() {
        let index = |line| pairs.partition_point(|pair| pair.new < line);
        let within = &pairs[index(run.source)..index(run.source_end())];
        let (mut at, own_from) = (run.source, passed.len());
        for parts in within.chunk_by(|a, b| a.new == b.new) {
            let line = parts[0].new;
            if at < line {
                left.push(run.part(at..line));
            }
            at = line + 1;
            for pair in parts {
                let mut piece = run.part(line..at).passed_to(pair.old);
                piece.joined |= parts.len() > 1;
                match passed[own_from..].last_mut() {
                    Some(last)
                        if (last.lines().end, last.source_end(), last.joined)
                            == (piece.start, piece.source, piece.joined) =>
                    {
                        last.len += 1;
                    }
                    _ => passed.push(piece),
                }
            }
        }
        if at < run.source_end() {
            left.push(run.part(at..run.source_end()));
        }
    }
    sort(&mut passed);
    *runs = left;
    passed
}

/// Drops repeats: the parts of a joined line meet again where they were once split from one line,
/// and would otherwise multiply with each reformatting.
pub(crate) fn dedup(runs: &mut Vec<Run>) {
    if runs.iter().any(|run| run.joined) {
        runs.sort_by_key(|run| (run.source, run.start, run.len, run.depth));
        runs.dedup();
    }
}

/// The lines of the suspect's file that `runs` cover, sorted and disjoint.
pub(crate) fn sources(runs: &[Run]) -> Vec<Range<u32>> {
    let mut lines: Vec<_> = runs.iter().map(|run| run.source..run.source + run.len).collect();
    lines.sort_unstable_by_key(|range| range.start);
    lines.dedup_by(|next, range| {
        let touches = next.start <= range.end;
        if touches {
            range.end = range.end.max(next.end);
        }
        touches
    });
    lines
}
