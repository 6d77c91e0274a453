//! The merge as a sequence of regions, and the texts that it refuses.

use std::fmt;
use std::ops::Range;

use blame_core::diff::{
    Algorithm, Differ, Token, Tokenized, TooLong, Whitespace, is_binary, tokenize,
};
use bstr::ByteSlice;
use foldhash::HashSet;

use super::chunk::{Chunk, ChunkKind, combine};
use super::{MergeOptions, Rule, Rules, resolve, surplus};

/// A clean merge of a note is wrong if this share of a line's words is back, in percent. It is more
/// than the judge asks, since `buy tea` may well be new where both sides deleted `buy jam`.
const BACK: usize = 75;

/// Three texts, aligned. Read it as [`regions`](Self::regions), or [`render`](Self::render) it.
///
/// The texts are bytes in any encoding that ends a line with `\n`.
#[derive(Clone)]
pub struct Merge<'a> {
    pub(super) base: Tokenized<&'a [u8]>,
    pub(super) ours: Tokenized<&'a [u8]>,
    pub(super) theirs: Tokenized<&'a [u8]>,
    pub(super) algorithm: Algorithm,
    pub(super) chunks: Vec<Chunk>,
    /// The text of each [`ChunkKind::Settled`].
    pub(super) settled: Vec<Vec<u8>>,
}

/// What happened in a [`Region`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum RegionKind {
    /// Neither side changed it.
    Unchanged,
    /// Only our side changed it.
    Ours,
    /// Only their side changed it.
    Theirs,
    /// Both sides changed it to the same lines.
    Both,
    /// The sides changed it differently, or changed lines that touch.
    Conflict,
    /// It was a conflict, and a [`Region::rule`] settled it.
    Resolved,
}

/// A run of lines in one of the three texts.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Excerpt<'a> {
    /// Which lines, counted from 0.
    pub lines: Range<u32>,
    /// Their bytes, with the line ends.
    pub text: &'a [u8],
}

/// Lines of the base, and what stands in their place on each side.
#[derive(Debug, Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct Region<'a> {
    /// What happened here.
    pub kind: RegionKind,
    /// The lines of the base.
    pub base: Excerpt<'a>,
    /// The lines of our version.
    pub ours: Excerpt<'a>,
    /// The lines of their version.
    pub theirs: Excerpt<'a>,
    /// The merged bytes, or `None` for a conflict.
    pub merged: Option<&'a [u8]>,
    /// The rule that settled it, if the merge by lines left a conflict here.
    pub rule: Option<Rule>,
}

impl<'a> Merge<'a> {
    /// Merges the changes from `base` to `ours` with those from `base` to `theirs`.
    ///
    /// # Errors
    ///
    /// If a text is binary or too long.
    pub fn new(
        base: &'a [u8],
        ours: &'a [u8],
        theirs: &'a [u8],
        options: &MergeOptions,
    ) -> Result<Self, Error> {
        check(Input::Ours, ours)?;
        check(Input::Base, base)?;
        check(Input::Theirs, theirs)?;
        let (base, [ours, theirs]) = tokenize(base, [ours, theirs], Whitespace::Exact);
        let algorithm = options.algorithm.unwrap_or_default();
        let mut differ = Differ::default();
        let our_hunks = differ.diff(base.tokens(), ours.tokens(), algorithm).to_vec();
        let their_hunks = differ.diff(base.tokens(), theirs.tokens(), algorithm);
        let hunks = [&our_hunks, their_hunks];
        let chunks = combine(hunks, ours.tokens(), theirs.tokens());
        let mut merge = Self { base, ours, theirs, algorithm, chunks, settled: Vec::new() };
        let is_checked = options.syncs_note && merge.is_clean();
        let fault = if is_checked { merge.fault() } else { None };
        if options.rules() != Rules::NONE
            && (!merge.is_clean() || fault.is_some() || is_checked && merge.may_revive())
        {
            let files = [&merge.base, &merge.ours, &merge.theirs].map(Tokenized::lines);

            if let Some(settled) = resolve::settle(&files, hunks, &merge.chunks, options) {
                (merge.chunks, merge.settled) = settled;
            } else if let Some([first, last]) = fault {
                let ends = merge.chunks[last].ranges().map(|lines| lines.end);
                merge.chunks.drain(first + 1..=last);
                let chunk = &mut merge.chunks[first];
                [chunk.base.end, chunk.ours.end, chunk.theirs.end] = ends;
                chunk.change = ChunkKind::Conflict;
            }
        }
        Ok(merge)
    }

    /// As [`new`](Self::new), for texts that a rule has rewritten. Such a merge needs the judge's
    /// word even if it is clean by lines, and is `None` unless it is clean and has that.
    #[cfg_attr(not(feature = "git"), allow(dead_code))]
    pub(crate) fn judged(
        base: &'a [u8],
        ours: &'a [u8],
        theirs: &'a [u8],
        options: &MergeOptions,
    ) -> Option<Self> {
        let merge = Self::new(base, ours, theirs, options).ok().filter(Self::is_clean)?;
        let is_accepted = !merge.settled.is_empty()
            || resolve::accepts(
                [base, ours, theirs],
                &merge.render(&Default::default()).text,
                options,
            );
        is_accepted.then_some(merge)
    }

    /// Whether no region is a conflict.
    pub fn is_clean(&self) -> bool {
        self.chunks.iter().all(|chunk| chunk.change != ChunkKind::Conflict)
    }

    /// The first and the last chunk by which a clean merge of a note doubles a key, or doubles or
    /// revives a line, whatever number, box or tags that has now.
    fn fault(&self) -> Option<[usize; 2]> {
        let files = [&self.base, &self.ours, &self.theirs].map(Tokenized::lines);
        let (texts, mut result) = (files.each_ref().map(|file| file.text()), Vec::new());
        let (mut shared, mut passed) = (Vec::new(), 0);
        for region in self.regions() {
            let start = passed;
            passed += region.base.text.len();
            shared.extend((region.kind == RegionKind::Both).then_some(start..passed));
            result.extend_from_slice(region.merged?);
        }
        let word = surplus::key(texts, &result)
            .or_else(|| Some(surplus::line(texts, &result, shared, BACK)?.1))?;
        let has_word = |chunk: &Chunk| {
            files
                .iter()
                .zip(chunk.ranges())
                .any(|(file, at)| file.slice(at.clone()).contains_str(word))
        };
        Some([self.chunks.iter().position(has_word)?, self.chunks.iter().rposition(has_word)?])
    }

    /// Whether both sides took a line from its place, and one still has it. That side may have moved
    /// it, and a merge by lines then doubles it, or undoes the other side's deletion.
    fn may_revive(&self) -> bool {
        let sides = [&self.ours, &self.theirs].into_iter().flat_map(Tokenized::tokens);
        let kept: HashSet<Token> = sides.copied().collect();
        let shared = self
            .chunks
            .iter()
            .filter(|it| matches!(it.change, ChunkKind::Same | ChunkKind::Converged));
        shared.flat_map(|it| it.base.clone()).any(|line| {
            kept.contains(&self.base.tokens()[line as usize])
                && !self.base.lines().slice(line..line + 1).trim_ascii().is_empty()
        })
    }

    /// The regions in order. Together they cover each of the three texts exactly once, and an
    /// unchanged region stands between any two others.
    pub fn regions(&self) -> impl Iterator<Item = Region<'_>> {
        let mut passed = [0; 3];
        self.chunks.iter().map(Some).chain([None]).flat_map(move |chunk| {
            let next = chunk.map_or(self.base.len(), |chunk| chunk.base.start);
            let len = next - passed[0];
            let unchanged = self.region(None, passed.map(|start| start..start + len));
            let changed = chunk.map(|Chunk { change, base, ours, theirs }| {
                passed = [base.end, ours.end, theirs.end];
                self.region(Some(*change), [base, ours, theirs].map(Range::clone))
            });
            (len > 0).then_some(unchanged).into_iter().chain(changed)
        })
    }

    fn region(
        &self,
        change: Option<ChunkKind>,
        [base, ours, theirs]: [Range<u32>; 3],
    ) -> Region<'_> {
        let [base, ours, theirs] = [(&self.base, base), (&self.ours, ours), (&self.theirs, theirs)]
            .map(|(text, lines)| Excerpt { text: text.lines().slice(lines.clone()), lines });
        let (kind, merged) = match change {
            None => (RegionKind::Unchanged, Some(base.text)),
            Some(ChunkKind::Ours) => (RegionKind::Ours, Some(ours.text)),
            Some(ChunkKind::Theirs) => (RegionKind::Theirs, Some(theirs.text)),
            Some(ChunkKind::Same | ChunkKind::Converged) => (RegionKind::Both, Some(ours.text)),
            Some(ChunkKind::Settled(_, text)) => {
                (RegionKind::Resolved, Some(&*self.settled[text as usize]))
            }
            Some(ChunkKind::Conflict) => (RegionKind::Conflict, None),
        };
        let rule = if let Some(ChunkKind::Settled(rule, _)) = change { Some(rule) } else { None };
        Region { kind, base, ours, theirs, merged, rule }
    }
}

impl fmt::Debug for Merge<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Merge").field("changes", &self.chunks).finish_non_exhaustive()
    }
}

/// One of the three texts of a merge.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Input {
    /// The common ancestor.
    Base,
    /// The version that is merged into.
    Ours,
    /// The version that is merged in.
    Theirs,
}

impl fmt::Display for Input {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Base => "the base",
            Self::Ours => "our version",
            Self::Theirs => "their version",
        })
    }
}

/// Why a merge was refused. A conflict is a result, not an error.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A text has a NUL in its first 8,000 bytes, which is git's test for binary data.
    #[error("{0} has a NUL byte, so it is binary or UTF-16, and cannot be merged by lines")]
    Binary(Input),

    /// A text is longer than [`MAX_TEXT_LEN`](super::MAX_TEXT_LEN).
    #[error("{0} cannot be merged: {1}")]
    TooLong(Input, TooLong),
}

impl Error {
    /// The text that was refused.
    pub fn input(&self) -> Input {
        match *self {
            Self::Binary(input) | Self::TooLong(input, _) => input,
        }
    }
}

fn check(input: Input, text: &[u8]) -> Result<(), Error> {
    TooLong::check(text).map_err(|error| Error::TooLong(input, error))?;
    if is_binary(text) { Err(Error::Binary(input)) } else { Ok(()) }
}
