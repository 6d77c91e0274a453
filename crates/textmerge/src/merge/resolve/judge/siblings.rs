//! Merging the children of one node: which stay, in what order, and where the new ones go.
//!
//! The children that both sides kept are the *frame*. All else happens in the gaps of the frame:
//!
//! ```text
//! base     a   b   c   d         the frame is `a`, `c` and `d`
//! ours     a       c   d   x     it deleted `b` in the second gap, and added `x` in the last
//! theirs   a   b   c y d         it added `y` in the third
//! merged   a       c y d   x
//! ```

use std::collections::BTreeMap;
use std::ops::Range;

use super::expected::{Merged, Merger};
use super::likeness::Words;
use super::surroundings::is_label;
use crate::merge::Rule;
use crate::merge::resolve::overlap::{BASE, OURS, THEIRS, other};
use crate::merge::resolve::tokens::pick;
use crate::tree::{Id, ROOT, Traits};

/// So many siblings on each side of a node show which of its words are its own.
const NEAR: usize = 4;

/// Two orders are merged pair by pair. For so many children, that takes some milliseconds.
const MAX_REORDERED: usize = 4096;

/// Neighbouring children that one side added, or moved here.
struct Run {
    side: usize,
    nodes: Vec<Id>,
    /// The children of the base that it has in their place, or else the point between two.
    replaces: Range<usize>,
}

/// The children of one node in the base, and what became of them.
struct Siblings {
    at: [Id; 3],
    olds: Vec<Id>,
    /// For each version, whether it still has each of `olds` under this parent.
    keeps: [Vec<bool>; 3],
    is_prose: bool,
}

impl Siblings {
    fn is_frame(&self, nth: usize) -> bool {
        self.keeps[OURS][nth] && self.keeps[THEIRS][nth]
    }

    /// For each of `olds`, where it stands in `order`, or else past the end of that.
    fn places(&self, order: &[usize]) -> Vec<usize> {
        let mut places = vec![order.len(); self.olds.len()];
        order.iter().enumerate().for_each(|(at, &nth)| places[nth] = at);
        places
    }

    /// Whether `side` took away the child `nth`, if there is one.
    fn lacks(&self, side: usize, nth: usize) -> bool {
        self.keeps[side].get(nth) == Some(&false)
    }
}

impl Merger<'_> {
    pub(super) fn children(&mut self, at: [Id; 3]) -> Vec<Merged> {
        let base = self.trees[BASE];
        let olds: Vec<Id> = base.children(at[BASE]).collect();
        let keeps = [BASE, OURS, THEIRS].map(|side| {
            let is_kept = |&old: &Id| {
                side == BASE
                    || self
                        .matching(side)
                        .in_side(old)
                        .is_some_and(|new| self.trees[side][new].parent() == at[side])
            };
            olds.iter().map(is_kept).collect()
        });
        let siblings = Siblings { at, olds, keeps, is_prose: base[at[BASE]].is(Traits::PROSE) };
        let [(our_order, our_runs), (their_order, mut their_runs)] =
            [OURS, THEIRS].map(|side| self.read_side(&siblings, side));
        let old_order: Vec<usize> =
            (0..siblings.olds.len()).filter(|&nth| siblings.is_frame(nth)).collect();
        let Some(frame) = &self.order(&siblings, [&old_order, &our_order, &their_order]) else {
            self.object(at[BASE]);
            return Vec::new();
        };

        if base[at[BASE]].is(Traits::MAP) && our_order == their_order {
            self.gather_keys(&our_runs, &mut their_runs);
        }
        let mut gaps: BTreeMap<usize, Vec<Run>> = BTreeMap::new();
        for (order, runs) in [(&our_order, our_runs), (&their_order, their_runs)] {
            for (gap, run) in runs {
                let gap = if order == frame {
                    gap
                } else {
                    self.gap_after_reordering(&siblings, frame, &order[..gap], &run)
                };
                gaps.entry(gap).or_default().push(run);
            }
        }
        if *frame != old_order {
            self.found.rules.push((base[at[BASE]].bytes(), Rule::Moved));
            // Among parts that moved, any new one may be the rewording of one that both sides lack.
            for (nth, &old) in siblings.olds.iter().enumerate() {
                let is_gone = siblings.lacks(OURS, nth) && siblings.lacks(THEIRS, nth);
                let is_block =
                    base[ROOT].is(Traits::DOCUMENT) && !self.is_changelog && base.is_item(old);
                if is_gone && !gaps.is_empty() && (is_block || self.is_part_of_note(BASE, old)) {
                    self.object(old);
                }
            }
        }
        self.check_deletions(&siblings, gaps.values());
        self.check_cases(&siblings.olds);
        let noted = self.found.added.len();
        let mut merged = Vec::new();
        for gap in 0..=frame.len() {
            if let Some(runs) = gaps.remove(&gap) {
                let around = [gap.wrapping_sub(1), gap]
                    .map(|it| frame.get(it).map(|&nth| siblings.olds[nth]));
                merged.extend(self.gap(&siblings, runs, around));
            }
            if let Some(&old) = frame.get(gap).map(|&nth| &siblings.olds[nth]) {
                let in_side =
                    |side| self.matching(side).in_side(old).expect("both sides have the frame");
                merged.push(self.node([old, in_side(OURS), in_side(THEIRS)]));
            }
        }
        self.check_names(at, &merged);
        let growth = [OURS, THEIRS].map(|side| {
            self.trees[side].children(at[side]).count() as isize - siblings.olds.len() as isize
        });
        let total = merged.len() as isize - siblings.olds.len() as isize;
        if !growth.contains(&0)
            && !growth.contains(&total)
            && (total < 0 || self.found.added.len() > noted)
        {
            self.found.growth.push((growth, base[at[BASE]].bytes()));
        }
        merged
    }

    /// Puts their new keys of a note where ours are, if both added one of them. There they can be joined.
    fn gather_keys(&self, ours: &[(usize, Run)], theirs: &mut [(usize, Run)]) {
        let trees = self.trees;
        for (gap, run) in theirs.iter_mut().filter(|(_, run)| run.replaces.is_empty()) {
            let is_shared = |&id: &Id| {
                trees[OURS][id].is(Traits::TITLED)
                    && run.nodes.iter().any(|&it| trees[THEIRS][it].name == trees[OURS][id].name)
            };
            if let Some((at, twin)) = ours.iter().find(|(_, it)| it.nodes.iter().any(is_shared)) {
                (*gap, run.replaces) = (*at, twin.replaces.clone());
            }
        }
    }

    /// The order of the frame, from those of the base, ours and theirs. Where both sides reordered
    /// the parts of a note, any two of them swap if they did on either side.
    fn order(&mut self, siblings: &Siblings, orders: [&Vec<usize>; 3]) -> Option<Vec<usize>> {
        let [old, ours, theirs] = orders;
        let is_part = |nth: usize| self.is_part_of_note(BASE, siblings.olds[nth]);
        if let Some(order) = pick(orders) {
            return Some(order.clone());
        } else if old.len() > MAX_REORDERED
            || !(0..old.len()).all(|at| is_part(old[at]) || [ours[at], theirs[at]] == [old[at]; 2])
        {
            return None;
        }
        let [ours, theirs] = [ours, theirs].map(|order| siblings.places(order));
        let mut merged: Vec<usize> = Vec::new();
        for &nth in old {
            // It came after all of these in the base.
            let has_passed = |it: usize| ours[nth] < ours[it] || theirs[nth] < theirs[it];
            merged.insert(merged.iter().take_while(|&&it| !has_passed(it)).count(), nth);
        }
        let whole = self.trees[BASE][siblings.at[BASE]].bytes();
        self.found.rules.push((whole, Rule::Definitions));
        Some(merged)
    }

    /// The order in which `side` has the frame, and its runs, each with the number of its gap there.
    fn read_side(&self, siblings: &Siblings, side: usize) -> (Vec<usize>, Vec<(usize, Run)>) {
        let (mut order, mut runs, mut nodes, mut after) = (Vec::new(), Vec::new(), Vec::new(), 0);
        for child in self.trees[side].children(siblings.at[side]).map(Some).chain([None]) {
            let old = child.and_then(|child| self.matching(side).in_base(child));
            let nth = match (child, old.map(|old| siblings.olds.binary_search(&old))) {
                (_, Some(Ok(nth))) => nth,
                (None, _) => siblings.olds.len(),
                (Some(child), _) => {
                    nodes.push(child);
                    continue;
                }
            };
            if !nodes.is_empty() {
                let gone = (after..nth).take_while(|&it| siblings.lacks(side, it)).count();
                runs.push((
                    order.len(),
                    Run { side, nodes: std::mem::take(&mut nodes), replaces: after..after + gone },
                ));
            }
            after = nth + 1;
            order.extend(child.and(Some(nth)).filter(|&nth| siblings.is_frame(nth)));
        }
        (order, runs)
    }

    /// Where `run` goes in a `frame` that the other side put in another order. On its own side it
    /// follows the children `before`.
    fn gap_after_reordering(
        &mut self,
        siblings: &Siblings,
        frame: &[usize],
        before: &[usize],
        run: &Run,
    ) -> usize {
        let base = self.trees[BASE];
        if self.is_unordered(siblings, run)
            || run.nodes.iter().all(|&id| self.trees[run.side][id].is(Traits::ENTRY))
        {
            let texts = frame
                .iter()
                .map(|&nth| siblings.olds[nth])
                .map(|id| (!base[id].is(Traits::TOKEN)).then(|| base.text(id)));
            let added = run.nodes.iter().map(|&id| self.trees[run.side].text(id));
            if let Some(gap) = super::additions::sorted_place(texts.collect(), added) {
                return gap;
            }
        }
        // Those before it are still the same ones, as at the start or the end.
        let places = siblings.places(before);
        let is_unmoved = frame[..before.len()].iter().all(|&nth| places[nth] < before.len());
        let last = before.last().copied();
        let follows_the_same = frame[..before.len()].last().copied() == last;
        if is_unmoved
            && (follows_the_same || !last.is_some_and(|last| self.builds_on(siblings, run, last)))
        {
            return before.len();
        } else if self.adds_to_note(siblings, run) {
            self.found.rules.push((self.place(siblings, &run.replaces), Rule::Definitions));
        } else if !self.is_unordered(siblings, run) && !self.wraps(siblings, run) {
            self.found.objections.push(self.place(siblings, &run.replaces));
        } else if self.wraps(siblings, run) {
            // It takes the place that the other side gave to what it wraps.
            let (rival, wrapped) =
                (self.matching(other(run.side)), siblings.olds[run.replaces.start]);
            return frame
                .iter()
                .filter(|&&nth| rival.in_side(siblings.olds[nth]) < rival.in_side(wrapped))
                .count();
        } else if run.nodes.iter().any(|&id| self.trees[run.side][id].is(Traits::IMPORT)) {
            // The other side has put the imports in an order of its own, which we do not see.
            let place = self.place(siblings, &run.replaces);
            if !self.rules.contains(Rule::Definitions) {
                self.found.objections.push(place.clone());
            }
            self.found.rules.push((place, Rule::Definitions));
        }
        frame.iter().position(|nth| Some(nth) == before.last()).map_or(0, |at| at + 1)
    }

    /// Whether the node is a section, item, key or tag of a note. Those can stand on their own.
    fn is_part_of_note(&self, version: usize, id: Id) -> bool {
        let node = &self.trees[version][id];
        !self.is_changelog && node.is(Traits::TITLED | Traits::TAG) && !node.is(Traits::PROSE)
    }

    /// Whether `run` is only such parts, and takes the place of none that the other side took away.
    fn adds_to_note(&self, siblings: &Siblings, run: &Run) -> bool {
        run.nodes.iter().all(|&id| self.is_part_of_note(run.side, id))
            && !run.replaces.clone().any(|nth| siblings.lacks(other(run.side), nth))
            && !self.wraps(siblings, run)
    }

    /// The bytes of the base that the children `range` take, or the point before them.
    fn place(&self, siblings: &Siblings, range: &Range<usize>) -> Range<usize> {
        let bytes = |nth: usize| siblings.olds.get(nth).map(|&id| self.trees[BASE][id].bytes());
        let whole = self.trees[BASE][siblings.at[BASE]].bytes();
        match bytes(range.start).zip(bytes(range.end.wrapping_sub(1))).filter(|_| !range.is_empty())
        {
            Some((first, last)) => first.start..last.end,
            None => {
                bytes(range.start.wrapping_sub(1)).map_or(whole.start, |it| it.end)
                    ..bytes(range.start).map_or(whole.end, |it| it.start)
            }
        }
    }

    /// Whether `run` shares a word with the child `nth` that is not just any child's.
    fn builds_on(&self, siblings: &Siblings, run: &Run, nth: usize) -> bool {
        let (base, tree) = (self.trees[BASE], self.trees[run.side]);
        let Some(&old) = siblings.olds.get(nth).filter(|_| !self.is_unordered(siblings, run))
        else {
            return false;
        };
        let near = &siblings.olds[nth.saturating_sub(NEAR)..siblings.olds.len().min(nth + NEAR)];
        let others = near.iter().filter(|&&id| id != old && !base[id].is(Traits::TOKEN));
        let others: Vec<Words> = others.map(|&id| Words::of(base.text(id))).collect();
        let own = Words::of(base.text(old));
        let is_common =
            |word: u64| !others.is_empty() && others.iter().all(|other| other.has(word));
        run.nodes.iter().any(|&id| {
            !tree[id].is(Traits::ENTRY)
                && Words::of(tree.text(id)).iter().any(|word| own.has(word) && !is_common(word))
        })
    }

    fn is_unordered(&self, siblings: &Siblings, run: &Run) -> bool {
        let is_key = self.trees[BASE][siblings.at[BASE]].is(Traits::MAP);
        let free = Traits::IMPORT
            | Traits::DEFINITION
            | if self.is_changelog { Traits::ENTRY | Traits::SECTION } else { Traits::NONE };
        run.nodes.iter().all(|&id| is_key || self.trees[run.side][id].is(free))
    }

    /// Whether `run` is a new node around just the children that it replaces.
    fn wraps(&self, siblings: &Siblings, run: &Run) -> bool {
        let is_inside = |nth: usize| {
            let new = self.matching(run.side).in_side(siblings.olds[nth]);
            new.is_some_and(|new| {
                run.nodes.iter().any(|&id| self.trees[run.side].subtree(id).contains(&new))
            })
        };
        !run.replaces.is_empty() && run.replaces.clone().all(is_inside)
    }

    fn check_deletions<'r>(
        &mut self,
        siblings: &Siblings,
        gaps: impl Iterator<Item = &'r Vec<Run>>,
    ) {
        let mut replacers = vec![0; siblings.olds.len()];
        gaps.flatten().flat_map(|run| run.replaces.clone()).for_each(|nth| replacers[nth] += 1);
        let mut joins = false;
        for (nth, &old) in siblings.olds.iter().enumerate() {
            let deleters = [OURS, THEIRS].map(|side| self.matching(side).in_side(old).is_none());
            match deleters {
                [true, true] if siblings.is_prose && replacers[nth] < 2 => {
                    let bytes = self.trees[BASE][old].bytes();
                    match self.found.deleted.last_mut().filter(|_| joins) {
                        Some(last) => last.end = bytes.end,
                        None => self.found.deleted.push(bytes),
                    }
                }
                [true, false] => self.check_deletion(old, OURS),
                [false, true] => self.check_deletion(old, THEIRS),
                _ => {}
            }
            joins = deleters == [true; 2];
            // In running text, two edits that meet make a sentence that nobody wrote.
            let is_edited = |side: usize, nth: usize| {
                self.is_edited_word(siblings, side, nth)
                    && !self.is_edited_word(siblings, other(side), nth)
            };
            let meets = |side: usize| is_edited(side, nth) && is_edited(other(side), nth + 1);
            if siblings.is_prose
                && (meets(OURS) || meets(THEIRS))
                && !self.breaks_line(siblings, nth + 1)
            {
                self.object(old);
            }
        }
    }

    fn is_edited_word(&self, siblings: &Siblings, side: usize, nth: usize) -> bool {
        siblings.olds.get(nth).is_some_and(|&old| {
            let node = &self.trees[BASE][old];
            !node.is(Traits::TAG | Traits::MARKER)
                && self
                    .matching(side)
                    .in_side(old)
                    .is_none_or(|new| node.is_leaf() && self.trees[side][new].hash != node.hash)
        })
    }

    /// Whether a line of the base ends before the child `nth`.
    fn breaks_line(&self, siblings: &Siblings, nth: usize) -> bool {
        self.trees[BASE].source[self.place(siblings, &(nth..nth))].contains(&b'\n')
    }

    /// Merges the `runs` of one gap, ours first, which lies between the nodes `around` of the base.
    fn gap(
        &mut self,
        siblings: &Siblings,
        mut runs: Vec<Run>,
        around: [Option<Id>; 2],
    ) -> Vec<Merged> {
        let nodes = |side| -> Vec<Id> {
            runs.iter().filter(|run| run.side == side).flat_map(|run| run.nodes.clone()).collect()
        };
        let added = [nodes(OURS), nodes(THEIRS)];
        let start = runs.iter().map(|run| run.replaces.start).min().unwrap_or(0);
        let place = self
            .place(siblings, &(start..runs.iter().map(|run| run.replaces.end).max().unwrap_or(0)));
        let is_shared = added.iter().all(|nodes| !nodes.is_empty());
        if is_shared && let Some(merged) = self.contained(&added, siblings.at, &place) {
            return merged;
        }
        runs.sort_by_key(|run| (run.replaces.start, run.replaces.end));
        let are_in_order =
            runs.array_windows().all(|[a, b]| a.side == b.side || self.may_adjoin(siblings, a, b));
        if !are_in_order {
            let are_rivals = runs.array_windows().any(|[a, b]| self.are_rivals(siblings, a, b));
            let union =
                if are_rivals { None } else { self.union(&added, siblings.at, around, &place) };
            return union.unwrap_or_else(|| {
                self.found.objections.push(place);
                Vec::new()
            });
        }
        let mut merged = Vec::new();
        for run in &runs {
            if !self.keeps_its_place(siblings, run, is_shared) {
                self.found.objections.push(place.clone());
            }
            merged.extend(run.nodes.iter().map(|&id| self.arrival(run.side, id)));
            self.found.added.push((run.side, run.nodes.clone(), place.clone()));
        }
        merged
    }

    /// Whether both runs replace one part of a note. Each may be that part, reworded. In a changelog it
    /// is more often a line such as `Nothing yet`.
    fn are_rivals(&self, siblings: &Siblings, a: &Run, b: &Run) -> bool {
        let mut shared = b.replaces.start..a.replaces.end.min(b.replaces.end);
        !self.is_changelog
            && shared
                .any(|nth| self.trees[BASE][siblings.olds[nth]].is(Traits::TITLED | Traits::TAG))
    }

    /// Whether the run `a` of one side surely comes before the other side's `b`, and both can stand.
    /// Beside a rewritten statement, a new one was often meant for the old.
    fn may_adjoin(&self, siblings: &Siblings, a: &Run, b: &Run) -> bool {
        let stands_alone = |run: &Run| {
            let is_part =
                run.replaces.clone().all(|nth| !self.trees[BASE].is_item(siblings.olds[nth]));
            // Beside a repeated word, an insertion takes in all the places that it could have.
            let repeats = |new: Option<&Id>, old: Option<usize>| {
                new.zip(old).is_some_and(|(&new, old)| {
                    self.trees[run.side][new].hash == self.trees[BASE][siblings.olds[old]].hash
                })
            };
            let has_slid = repeats(run.nodes.first(), run.replaces.clone().next())
                || repeats(run.nodes.last(), run.replaces.clone().next_back());
            !has_slid && (is_part || self.wraps(siblings, run) || self.is_unordered(siblings, run))
        };
        a.replaces.end <= b.replaces.start
            && a.replaces != b.replaces
            && stands_alone(a)
            && stands_alone(b)
    }

    /// Whether what `run` was written for is still around it, after the other side's edits.
    /// `has_rival` says that the other side has a run in this gap too.
    fn keeps_its_place(&self, siblings: &Siblings, run: &Run, has_rival: bool) -> bool {
        let (rival, Range { start, end }) = (other(run.side), run.replaces.clone());
        let neighbours = [start.wrapping_sub(1), end];
        let is_gone = |nth: usize| siblings.lacks(rival, nth);
        let has_left =
            |nth: usize| is_gone(nth) && self.matching(rival).in_side(siblings.olds[nth]).is_some();
        let is_edge = |nth: usize| {
            siblings.olds.get(nth).is_none_or(|&id| self.trees[BASE][id].is(Traits::TOKEN))
        };
        let has_frame =
            || (0..siblings.olds.len()).any(|nth| siblings.is_frame(nth) && !is_edge(nth));
        let (base, tree, olds) = (self.trees[BASE], self.trees[run.side], &siblings.olds);
        let (first, last) = (run.nodes[0], run.nodes[run.nodes.len() - 1]);
        let mut gone_above = (0..start).rev().take_while(|&nth| is_gone(nth));
        if !siblings.is_prose
            && (gone_above.any(|nth| is_label(base, olds[nth], tree.text(first)))
                || is_gone(end) && is_label(tree, last, base.text(olds[end]))
                || start > 0 && self.runs_on(rival, olds[start - 1])
                || start == end && self.has_old_columns(run.side, first, olds))
        {
            return false;
        } else if self.is_unordered(siblings, run) {
            // If all its siblings went elsewhere, it may belong with them.
            return !neighbours.into_iter().any(has_left) || has_frame();
        } else if (start..end).any(|nth| siblings.lacks(rival, nth)) {
            // One side replaced what the other deleted.
            return false;
        } else if siblings.is_prose {
            let is_apart = |nth, edge| {
                !self.is_edited_word(siblings, rival, nth) || self.breaks_line(siblings, edge)
            };
            return run.nodes.iter().all(|&id| tree[id].is(Traits::TAG | Traits::MARKER))
                || is_apart(neighbours[0], start) && is_apart(neighbours[1], end);
        }
        let is_entry = run.nodes.iter().all(|&id| self.trees[run.side][id].is(Traits::ENTRY));
        let is_stranded = neighbours.into_iter().all(|nth| is_gone(nth) || is_edge(nth))
            && neighbours.into_iter().any(is_gone);
        let is_inside =
            neighbours.into_iter().all(is_gone) && !(is_entry && self.adds_to_note(siblings, run));
        // A statement beside one that went elsewhere may belong with it.
        let is_wrapped = |nth: usize| has_rival && has_left(nth);
        let may_belong_elsewhere = !is_entry && !has_rival && neighbours.into_iter().any(has_left)
            || is_wrapped(neighbours[0]) && self.builds_on(siblings, run, neighbours[0]);
        let has_lost_its_place = is_inside || is_stranded && !has_frame() || may_belong_elsewhere;
        start < end || !has_lost_its_place
    }
}
