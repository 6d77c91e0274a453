//! Putting proposals before the judge.
//!
//! The judge reads whole files, so conflicts are settled together. One that it objects to stays
//! open, and the rest are tried again as if their side had not made that edit.

use std::ops::Range;

use blame_core::diff::Lines;
use blame_core::{Change, RangeSet};

use super::draft::{self, Draft};
use super::judge::{Judge, Side};
use super::overlap::{BASE, OURS, Overlap, THEIRS, within};
use super::site::Site;
use super::{Settled, numbering, rules};
use crate::merge::chunk::{Chunk, ChunkKind};
use crate::merge::{MergeOptions, Rule, Rules};
use crate::syntax::Language;
use crate::tree::{Parser, Tree};

/// How often the judge is asked at most, each time with more conflicts left open.
const MAX_ROUNDS: usize = 6;

/// A diff of lines can slide a conflict this far from the nodes that it is about: over a doc comment
/// and the attributes that two functions share.
const SLIDE: u32 = 10;

/// Lines of the base, at which the judge objected.
type Objections = Vec<Range<u32>>;

pub(super) struct Trial<'a> {
    pub(super) options: &'a MergeOptions,
    pub(super) parser: Parser<'a>,
    /// The base, ours and theirs.
    pub(super) files: &'a [Lines<'a>; 3],
    pub(super) hunks: [&'a [Change]; 2],
    /// The merge by lines.
    pub(super) chunks: &'a [Chunk],
    pub(super) base: &'a Tree<'a>,
    pub(super) ours: &'a Side<'a>,
    pub(super) theirs: &'a Side<'a>,
}

/// The place of `lines` in a set that also has the ends of lines, so that an insertion has one.
fn with_ends(lines: &Range<u32>) -> Range<u32> {
    2 * lines.start..2 * lines.end + 1
}

impl<'a> Trial<'a> {
    pub(super) fn settle(mut self) -> Option<Settled> {
        let mut open = self.misread();
        let proposed = self.propose_by_lines();
        for _ in 0..MAX_ROUNDS {
            let tried: Vec<&Chunk> =
                self.conflicts().filter(|it| !open.touches(&with_ends(&it.base))).collect();
            // A merge that had no conflict at all is here to be checked.
            if tried.is_empty() && !open.is_empty() {
                break;
            }
            let objections: RangeSet = match self.attempt(&proposed, &open)? {
                Ok(settled) => return Some((settled.chunks, settled.texts)),
                Err(objections) => objections.iter().map(|lines| self.reach(lines)).collect(),
            };
            let mut blamed: Vec<&Chunk> = tried
                .iter()
                .copied()
                .filter(|it| objections.touches(&with_ends(&it.base)))
                .collect();
            // An objection to all says nothing of its cause, so those go first that no rule of lines
            // could settle.
            if blamed.len() == tried.len() {
                let at = |chunk: &Chunk| {
                    proposed.chunks.partition_point(|it| it.base.start < chunk.base.start)
                };
                blamed.retain(|&chunk| proposed.chunks.get(at(chunk)) == Some(chunk));
            }
            if blamed.is_empty() {
                break;
            }
            open.extend(blamed.iter().map(|it| with_ends(&it.base)));
        }
        None
    }

    fn conflicts(&self) -> impl Iterator<Item = &'a Chunk> + use<'a> {
        self.chunks.iter().filter(|chunk| chunk.change == ChunkKind::Conflict)
    }

    fn lines(&self, version: usize, bytes: &Range<usize>) -> Range<u32> {
        let file = &self.files[version];
        file.line_at(bytes.start)..file.line_at(bytes.end) + 1
    }

    /// The place of `lines` of the base, widened if that takes it to a conflict.
    fn reach(&self, lines: &Range<u32>) -> Range<u32> {
        let from = &self.chunks[self.chunks.partition_point(|it| it.base.end < lines.start)..];
        let mut near = from.iter().take_while(|it| it.base.start <= lines.end);
        let slide = if near.any(|it| it.change == ChunkKind::Conflict) { 0 } else { SLIDE };
        with_ends(&(lines.start.saturating_sub(slide)..lines.end + slide))
    }

    /// The conflicts in which the parser found an error in some version. It is no witness there.
    fn misread(&self) -> RangeSet {
        let trees = [self.base, &self.ours.tree, &self.theirs.tree];
        let errors: [RangeSet; 3] = [BASE, OURS, THEIRS].map(|version| {
            trees[version]
                .errors
                .iter()
                .map(|bytes| with_ends(&self.lines(version, bytes)))
                .collect()
        });
        let has_error = |chunk: &&Chunk| {
            errors
                .iter()
                .zip(chunk.ranges())
                .any(|(errors, lines)| errors.touches(&with_ends(lines)))
        };
        self.conflicts().filter(has_error).map(|chunk| with_ends(&chunk.base)).collect()
    }

    /// What the rules that work on lines propose.
    fn propose_by_lines(&self) -> Draft<'a> {
        let (rules, files) = (self.options.rules(), self.files);
        let mut draft = Draft { files, chunks: self.chunks.to_vec(), texts: Vec::new() };
        if rules.contains(Rule::Reformatted) {
            let (path, attribute) = (self.options.file_name(), self.options.language.as_deref());
            rules::reformatted::settle(
                &mut draft,
                Language::detect(path, files[OURS].text(), attribute),
                self.hunks,
            );
        }
        for index in 0..draft.chunks.len() {
            let chunk = &draft.chunks[index];
            if chunk.change == ChunkKind::Conflict {
                let hunks = self.hunks.map(|hunks| within(hunks, &chunk.base).to_vec());
                let site =
                    Site::new(Overlap { files, ranges: chunk.ranges().map(Range::clone), hunks });
                if let Some((rule, text)) = rules::propose(rules, &site) {
                    draft.chunks[index].change = draft.settled(rule, text);
                }
            }
        }
        draft
    }

    /// Tries to settle all conflicts but the `open` ones: as `proposed` does, or else by a merge of
    /// trees. `None` means that a text could not be read.
    fn attempt(
        &mut self,
        proposed: &Draft<'a>,
        open: &RangeSet,
    ) -> Option<Result<Draft<'a>, Objections>> {
        let is_open = |chunk: &Chunk| {
            chunk.change == ChunkKind::Conflict && open.touches(&with_ends(&chunk.base))
        };
        let (their_text, reduced);
        let theirs = if open.is_empty() {
            self.theirs
        } else {
            their_text =
                draft::theirs_without(self.files, self.conflicts().filter(|it| is_open(it)));
            reduced = Side::new(self.base, self.parser.read(&their_text)?);
            &reduced
        };
        let judge = Judge::new(
            self.base,
            [self.ours, theirs],
            self.options.rules(),
            self.options.file_name(),
        );
        if !judge.found.objections.is_empty() {
            return Some(Err(judge
                .found
                .objections
                .iter()
                .map(|bytes| self.lines(BASE, bytes))
                .collect()));
        }
        let needs = Needs::new(self, &judge);

        let mut by_lines = proposed.reopened(self.chunks, is_open);
        by_lines.chunks.iter_mut().for_each(|chunk| needs.name_guess(chunk));
        let is_whole = by_lines
            .chunks
            .iter()
            .all(|chunk| chunk.change != ChunkKind::Conflict || is_open(chunk));
        // If the trees cannot be written either, this is all that tells which conflict is at fault.
        let mut fault = 0..usize::MAX;
        if is_whole {
            let text = by_lines.text();
            let tree = self.parser.read(&text)?;
            match judge.check(&tree) {
                Ok(()) => return Some(Ok(self.renumbered(by_lines, &tree, &judge, &is_open))),
                Err(bytes) => fault = bytes,
            }
        }

        let text = rules::items::write(judge.trees, &judge.expected);
        let tree = text.as_deref().and_then(|text| self.parser.read(text));
        Some(match tree.as_ref().map_or(Err(fault), |tree| judge.check(tree)) {
            Ok(()) => {
                let tree = tree?;
                by_lines
                    .rewritten(tree.source, &is_open, &|chunk| self.rule_of_trees(&needs, chunk))
                    .map(|draft| self.renumbered(draft, &tree, &judge, &is_open))
            }
            Err(bytes) => Err(vec![self.lines(BASE, &bytes)]),
        })
    }

    /// The accepted `draft`, which reads as `tree`, with its numbered lists counted anew.
    fn renumbered(
        &mut self,
        draft: Draft<'a>,
        tree: &Tree,
        judge: &Judge,
        is_open: &dyn Fn(&Chunk) -> bool,
    ) -> Draft<'a> {
        numbering::renumbered(judge.trees, &judge.expected, tree)
            .filter(|text| self.parser.read(text).is_some_and(|it| judge.check(&it).is_ok()))
            .and_then(|text| draft.rewritten(&text, is_open, &|_| Some(Rule::Definitions)).ok())
            .unwrap_or(draft)
    }

    /// The rule under which a merge of trees settles `chunk`, if the caller asked for that.
    fn rule_of_trees(&self, needs: &Needs, chunk: &Chunk) -> Option<Rule> {
        let needed = needs.at(chunk);
        let rule = match needed.iter().last() {
            // Two edits of one line are for the rule `words`, which knows when they meet.
            Some(Rule::Words | Rule::Moved) if needed.contains(Rule::Words) => return None,
            Some(boldest) => boldest,
            None if rules::reformatted::shows_layout(self.files, self.hunks, chunk) => {
                Rule::Reformatted
            }
            None => Rule::Neighbors,
        };
        self.options.rules().contains(rule).then_some(rule)
    }
}

/// For each rule, where the judge's tree takes what only that rule does.
struct Needs(Vec<(Rule, RangeSet)>);

impl Needs {
    fn new(trial: &Trial, judge: &Judge) -> Self {
        let places = |rule: Rule| {
            let found = judge.found.rules.iter().filter(move |(_, needed)| *needed == rule);
            let lines = found.map(|(bytes, _)| trial.lines(BASE, bytes));
            lines
                .map(
                    |lines| {
                        if rule == Rule::Words { with_ends(&lines) } else { trial.reach(&lines) }
                    },
                )
                .collect()
        };
        Self(Rules::ALL.iter().map(|rule| (rule, places(rule))).collect())
    }

    fn at(&self, chunk: &Chunk) -> Rules {
        self.0
            .iter()
            .filter(|(_, places)| places.touches(&with_ends(&chunk.base)))
            .map(|(rule, _)| *rule)
            .collect()
    }

    /// A rule of lines can hit on what is a guess all the same, and is then reported as that.
    fn name_guess(&self, chunk: &mut Chunk) {
        let guess = self.at(chunk).iter().last().filter(|&rule| !Rules::KEEPING.contains(rule));
        if let (ChunkKind::Settled(rule, _), Some(guess)) = (&mut chunk.change, guess) {
            *rule = guess;
        }
    }
}
