//! A merge while its conflicts are being settled.

use std::ops::Range;

use blame_core::Change;
use blame_core::diff::{self, Lines, split_lines};

use super::overlap::{BASE, OURS, THEIRS};
use crate::merge::Rule;
use crate::merge::chunk::{Chunk, ChunkKind};

/// Its text has our lines for each conflict that is still open.
#[derive(Clone)]
pub(super) struct Draft<'a> {
    /// The base, ours and theirs.
    pub(super) files: &'a [Lines<'a>; 3],
    pub(super) chunks: Vec<Chunk>,
    /// The text of each [`ChunkKind::Settled`].
    pub(super) texts: Vec<Vec<u8>>,
}

impl<'a> Draft<'a> {
    /// Keeps `text`, and returns the change that stands for it.
    pub(super) fn settled(&mut self, rule: Rule, text: Vec<u8>) -> ChunkKind {
        self.texts.push(text);
        ChunkKind::Settled(rule, self.texts.len() as u32 - 1)
    }

    pub(super) fn text(&self) -> Vec<u8> {
        self.pieces().collect::<Vec<_>>().concat()
    }

    /// The text in pieces: unchanged lines and chunks in turn.
    pub(super) fn pieces(&self) -> impl Iterator<Item = &[u8]> {
        let (ours, mut from) = (&self.files[OURS], 0);
        self.chunks.iter().map(Some).chain([None]).flat_map(move |chunk| {
            let Range { start, end } = chunk.map_or(ours.len()..ours.len(), |it| it.ours.clone());
            let unchanged = ours.slice(std::mem::replace(&mut from, end)..start);
            [Some(unchanged), chunk.map(|chunk| self.text_of(chunk))].into_iter().flatten()
        })
    }

    fn text_of(&self, chunk: &Chunk) -> &[u8] {
        match chunk.change {
            ChunkKind::Settled(_, text) => &self.texts[text as usize],
            ChunkKind::Theirs => self.files[THEIRS].slice(chunk.theirs.clone()),
            _ => self.files[OURS].slice(chunk.ours.clone()),
        }
    }

    /// This draft, with the `original` chunks again wherever it settled one that `is_open`.
    pub(super) fn reopened(&self, original: &[Chunk], is_open: impl Fn(&Chunk) -> bool) -> Self {
        let (mut chunks, mut rest) = (Vec::new(), original);
        for chunk in &self.chunks {
            let (parts, later) =
                rest.split_at(rest.partition_point(|it| it.base.start <= chunk.base.end));
            chunks.extend_from_slice(if parts.iter().any(&is_open) {
                parts
            } else {
                std::slice::from_ref(chunk)
            });
            rest = later;
        }
        Self { chunks, ..self.clone() }
    }

    /// This draft, changed so that its text is `text`. Each conflict but the open ones is settled,
    /// by the rule that `name` gives, and so is each further place in which the texts differ.
    ///
    /// It fails with the lines of the base where there is no such rule, or an open conflict is met.
    pub(super) fn rewritten(
        &self,
        text: &[u8],
        is_open: &dyn Fn(&Chunk) -> bool,
        name: &dyn Fn(&Chunk) -> Option<Rule>,
    ) -> Result<Self, Vec<Range<u32>>> {
        let own = self.text();
        let (old, new) = (Lines::new(&own), Lines::new(text));
        let changes = old.diff(&new, diff::Options::default());
        let mut result = Self { files: self.files, chunks: Vec::new(), texts: Vec::new() };
        let mut failed = Vec::new();
        let mut ranges = self.lines_of_chunks().into_iter().zip(&self.chunks).peekable();
        let mut changes = changes.iter().peekable();
        // The end of the last stretch: in this draft, in `text`, and in each file.
        let (mut passed, mut new_passed, mut files_passed) = (0, 0, [0; 3]);
        loop {
            let starts = [
                ranges.peek().map(|(lines, _)| lines.start),
                changes.peek().map(|it| it.old.start),
            ];
            let Some(start) = starts.into_iter().flatten().min() else { break };
            // A stretch takes in all the chunks and changes that touch each other.
            let (mut end, mut members, mut growth, mut is_changed) = (start, Vec::new(), 0, false);
            let starts = files_passed.map(|line| line + (start - passed));
            let new_start = new_passed + (start - passed);
            (passed, files_passed) = (start, starts);
            loop {
                if let Some((lines, chunk)) = ranges.next_if(|(lines, _)| lines.start <= end) {
                    (passed, files_passed) = (lines.end, chunk.ranges().map(|lines| lines.end));
                    end = end.max(lines.end);
                    members.push(chunk);
                } else if let Some(Change { old, new }) = changes.next_if(|it| it.old.start <= end)
                {
                    (end, is_changed) = (end.max(old.end), true);
                    growth += new.len() as i64 - old.len() as i64;
                } else {
                    break;
                }
            }
            (files_passed, passed) = (files_passed.map(|line| line + (end - passed)), end);
            new_passed = (i64::from(new_start + (end - start)) + growth) as u32;
            let [base, ours, theirs] = [BASE, OURS, THEIRS].map(|it| starts[it]..files_passed[it]);
            let whole = Chunk { change: ChunkKind::Conflict, base, ours, theirs };
            let lines = || new.slice(new_start.min(new.len())..new_passed.min(new.len())).to_vec();
            let change = match members[..] {
                [&Chunk { change: ChunkKind::Settled(rule, _), .. }] if !is_changed => {
                    Some(result.settled(rule, lines()))
                }
                [chunk]
                    if !is_changed && (chunk.change != ChunkKind::Conflict || is_open(chunk)) =>
                {
                    Some(chunk.change)
                }
                _ if members.iter().any(|chunk| is_open(chunk)) => None,
                _ => name(&whole).map(|rule| result.settled(rule, lines())),
            };
            match change {
                Some(change) => result.chunks.push(Chunk { change, ..whole }),
                None => failed.push(whole.base),
            }
        }
        // A proposal whose last line has no end runs into the next, and throws the count off.
        if failed.is_empty() && result.is_within_files() && result.text() == text {
            Ok(result)
        } else {
            Err(failed)
        }
    }

    fn is_within_files(&self) -> bool {
        let ends = self.chunks.last().map_or([0; 3], |last| last.ranges().map(|lines| lines.end));
        ends.iter().zip(self.files).all(|(&end, file)| end <= file.len())
    }

    /// The lines of the text that each chunk takes.
    fn lines_of_chunks(&self) -> Vec<Range<u32>> {
        let mut end = 0;
        let ranges = self.pieces().map(|piece| {
            let start = end;
            end += split_lines(piece).count() as u32;
            start..end
        });
        ranges.skip(1).step_by(2).collect()
    }
}

/// Their text, as it would be without their edits in `chunks`.
pub(super) fn theirs_without<'c>(
    files: &[Lines; 3],
    chunks: impl Iterator<Item = &'c Chunk>,
) -> Vec<u8> {
    let (mut text, mut passed) = (Vec::new(), 0);
    for chunk in chunks {
        text.extend_from_slice(files[THEIRS].slice(passed..chunk.theirs.start));
        text.extend_from_slice(files[BASE].slice(chunk.base.clone()));
        passed = chunk.theirs.end;
    }
    text.extend_from_slice(files[THEIRS].slice(passed..files[THEIRS].len()));
    text
}
