//! The tree that a merge must have: each edit of each side once, on the same item.
//!
//! Each node has one identity in up to three trees. Its parent, its content and its place among its
//! siblings are each merged on their own, so an edit follows an item that the other side moved:
//!
//! ```text
//! base        ours            theirs      expected
//! send(1)     if ready:       send(2)     if ready:        ours gave `send` its parent,
//!                 send(1)                     send(2)      and theirs its argument
//! ```
//!
//! Where the two sides contradict each other, or either of two things could be meant, the place is
//! noted as an objection.

use std::ops::Range;

use foldhash::HashSet;

use super::matching::Matching;
use crate::merge::resolve::overlap::{BASE, OURS, THEIRS, other};
use crate::merge::resolve::rules::versions;
use crate::merge::{Rule, Rules};
use crate::tree::{Id, ROOT, Traits, Tree};

/// A node of the expected tree.
pub(in crate::merge::resolve) struct Merged {
    /// The same node in the base, ours and theirs.
    pub(in crate::merge::resolve) at: [Option<Id>; 3],
    pub(in crate::merge::resolve) shape: Shape,
    /// Neighbours with one number here were added at one place by different sides, and may stand
    /// in either order.
    pub(super) group: Option<usize>,
}

pub(in crate::merge::resolve) enum Shape {
    /// All of it is as this side has it.
    Side(usize),
    Children(Vec<Merged>),
    /// A string or a comment that both sides changed.
    Literal,
}

impl Merged {
    pub(super) fn new(at: [Option<Id>; 3], shape: Shape) -> Self {
        Self { at, shape, group: None }
    }

    /// A side that has this node, and its place there.
    pub(in crate::merge::resolve) fn on_a_side(&self) -> (usize, Id) {
        let sides =
            if let Shape::Side(THEIRS) = self.shape { [THEIRS, OURS] } else { [OURS, THEIRS] };
        sides
            .into_iter()
            .find_map(|side| Some((side, self.at[side]?)))
            .expect("a side has each node")
    }
}

/// What was noticed on the way to the expected tree. Places are bytes of the base.
#[derive(Default)]
pub(in crate::merge::resolve) struct Findings {
    pub(in crate::merge::resolve) objections: Vec<Range<usize>>,
    /// Where more was needed than to take each side's edits in their places.
    pub(in crate::merge::resolve) rules: Vec<(Range<usize>, Rule)>,
    /// Runs of words that both sides deleted, and neither replaced by what the other did.
    pub(super) deleted: Vec<Range<usize>>,
    /// Runs of siblings that one side alone added: the side, the nodes, and the place.
    pub(super) added: Vec<(usize, Vec<Id>, Range<usize>)>,
    /// For each list that both sides made longer or shorter in ways of their own, by how much.
    pub(super) growth: Vec<([isize; 2], Range<usize>)>,
}

pub(super) struct Merger<'a> {
    pub(super) trees: [&'a Tree<'a>; 3],
    pub(super) matchings: [&'a Matching; 2],
    pub(super) rules: Rules,
    pub(super) is_changelog: bool,
    pub(super) found: Findings,
    /// The nodes of the base that a side moved, and that have found their place.
    pub(super) placed: HashSet<Id>,
}

impl<'a> Merger<'a> {
    pub(super) fn root(&mut self) -> Merged {
        let root = self.node([ROOT; 3]);
        // Each side may have moved something into what the other moved, so that neither is reached.
        for side in [OURS, THEIRS] {
            let moved = self
                .matching(side)
                .moved
                .iter()
                .filter_map(|&new| self.matching(side).in_base(new));
            let lost: Vec<Id> = moved.filter(|old| !self.placed.contains(old)).collect();
            lost.into_iter().for_each(|old| self.object(old));
        }
        root
    }

    pub(super) fn matching(&self, side: usize) -> &'a Matching {
        self.matchings[side - OURS]
    }

    pub(super) fn object(&mut self, old: Id) {
        self.found.objections.push(self.trees[BASE][old].bytes());
    }

    /// Merges a node that all three trees have.
    pub(super) fn node(&mut self, at: [Id; 3]) -> Merged {
        Merged::new(at.map(Some), self.shape(at))
    }

    fn shape(&mut self, at: [Id; 3]) -> Shape {
        let trees = self.trees;
        let hash = |version: usize| trees[version][at[version]].hash;
        let is_untouched = |side: usize| {
            trees[side].text(at[side]) == trees[BASE].text(at[BASE]) && hash(side) == hash(BASE)
        };
        let is_changed = |side: usize| hash(side) != hash(BASE);
        if hash(OURS) == hash(THEIRS) {
            return self.shared(at.map(Some), if is_untouched(OURS) { THEIRS } else { OURS });
        }
        let node = &trees[BASE][at[BASE]];
        let leaves = [BASE, OURS, THEIRS].iter().filter(|&&it| trees[it][at[it]].is_leaf()).count();
        let is_rival = is_changed(OURS) && is_changed(THEIRS);
        if is_rival && (leaves > 0 && at[BASE] != ROOT || self.is_one_value(at)) {
            return self.rival_values(at, leaves == 3);
        }
        for side in [OURS, THEIRS] {
            if self.matching(other(side)).is_doubtful(at[BASE]) && is_changed(side) {
                self.object(at[BASE]);
            }
            // Where the other side changed the layout, it is kept down to the parts that were edited.
            let is_alone = is_untouched(other(side)) || leaves > 0 && !is_changed(other(side));
            if is_alone && !self.matching(side).holds_moves(at[side]) {
                return Shape::Side(side);
            }
        }
        // A note or a list may have one line, but only its parts have words.
        let has_parts =
            trees[BASE].subtree(at[BASE]).skip(1).any(|id| trees[BASE][id].is(Traits::TITLED));
        if is_rival && node.is(Traits::ERROR) {
            self.object(at[BASE]);
        } else if is_rival
            && !has_parts
            && (node.is(Traits::PROSE) || !trees[BASE].text(at[BASE]).contains(&b'\n'))
        {
            // Tags and markers are no words, so they meet none.
            let is_marked = |it: usize| {
                trees[it].subtree(at[it]).any(|id| trees[it][id].is(Traits::TAG | Traits::MARKER))
            };
            let keeps_wording = |side: usize| {
                (is_marked(side) || is_marked(BASE))
                    && trees[side].wording(at[side]) == trees[BASE].wording(at[BASE])
            };
            let is_apart = keeps_wording(OURS) || keeps_wording(THEIRS);
            let rule = if is_apart { Rule::Definitions } else { Rule::Words };
            self.found.rules.push((node.bytes(), rule));
        }
        Shape::Children(self.children(at))
    }

    /// Merges a value that the sides changed differently.
    fn rival_values(&mut self, at: [Id; 3], are_leaves: bool) -> Shape {
        let (trees, node) = (self.trees, &self.trees[BASE][at[BASE]]);
        let values = [BASE, OURS, THEIRS].map(|it| (trees[it].source, trees[it][at[it]].bytes()));
        // In a note, `1.2.3` is as often the number of a heading, or a date in the front matter.
        let is_of_note = node.is(Traits::TAG | Traits::MARKER)
            || trees[BASE][trees[BASE][node.parent()].parent()].is(Traits::MAP)
                && trees[BASE][node.parent()].is(Traits::TITLED);
        if self.rules.contains(Rule::Versions)
            && !is_of_note
            && let Some(side) = versions::winner(values)
        {
            self.found.rules.push((node.bytes(), Rule::Versions));
            return Shape::Side(side);
        }
        let is_doubtful = self.matchings.iter().any(|matching| matching.is_doubtful(at[BASE]));
        if is_doubtful || !are_leaves || !node.is(Traits::LITERAL | Traits::COMMENT) {
            self.object(at[BASE]);
        }
        Shape::Literal
    }

    /// Takes a node that both sides have alike from `side`.
    pub(super) fn shared(&mut self, at: [Option<Id>; 3], side: usize) -> Shape {
        for version in [OURS, THEIRS] {
            let matching = self.matching(version);
            if let Some(id) = at[version].filter(|&id| matching.holds_moves(id)) {
                self.placed.extend(
                    self.trees[version].subtree(id).filter_map(|new| matching.in_base(new)),
                );
            }
        }
        Shape::Side(side)
    }

    /// Whether the node is numbers in brackets on one line, such as a date, a size or a version.
    /// Two edits of it would blend into a value that nobody wrote.
    fn is_one_value(&self, at: [Id; 3]) -> bool {
        let (tree, id) = (self.trees[BASE], at[BASE]);
        let mut values = tree.children(id).filter(|&child| !tree[child].is(Traits::TOKEN));
        !tree[id].is(Traits::PROSE)
            && values.clone().filter(|&child| tree[child].is(Traits::NUMBER)).count() >= 2
            && values.all(|child| tree[child].is(Traits::NUMBER | Traits::LITERAL))
            && !tree.text(id).contains(&b'\n')
    }

    /// Merges a node that `side` added to its parent, or moved there.
    pub(super) fn arrival(&mut self, side: usize, id: Id) -> Merged {
        let (tree, matching) = (self.trees[side], self.matching(side));
        let mut at = [None; 3];
        at[side] = Some(id);
        let Some(old) = matching.in_base(id) else {
            let shape = match matching.holds_moves(id) {
                true => Shape::Children(
                    tree.children(id).map(|child| self.arrival(side, child)).collect(),
                ),
                false => Shape::Side(side),
            };
            return Merged::new(at, shape);
        };
        let rival = self.matching(other(side));
        let stays = |&new: &Id| {
            rival.in_base(self.trees[other(side)][new].parent())
                == Some(self.trees[BASE][old].parent())
        };
        match rival.in_side(old).filter(stays) {
            Some(new) if self.placed.insert(old) => {
                self.found.rules.push((self.trees[BASE][old].bytes(), Rule::Moved));
                self.node(if side == OURS { [old, id, new] } else { [old, new, id] })
            }
            // The other side deleted it, or moved it somewhere else.
            _ => {
                self.object(old);
                Merged::new(at, Shape::Side(side))
            }
        }
    }

    /// Objects if the side that kept the node `old` made an edit in it that would be lost, now that
    /// `deleter` has deleted it. To delete some of its items too is no such edit.
    pub(super) fn check_deletion(&mut self, old: Id, deleter: usize) {
        let keeper = other(deleter);
        let (base, tree, matching) = (self.trees[BASE], self.trees[keeper], self.matching(keeper));
        let Some(new) = matching.in_side(old) else { return };
        // What the deleter moved out is merged in its new place.
        if self.matching(deleter).in_side(old).is_some() || base[old].hash == tree[new].hash {
            return;
        }
        let is_old = |child: Id| matching.in_base(child).is_some_and(|it| base[it].parent() == old);
        let may_go = |child: Id| matching.in_side(child).is_some() || base.is_item(child);
        if base[old].is_leaf() || !tree.children(new).all(is_old) || !base.children(old).all(may_go)
        {
            return self.object(old);
        }
        base.children(old).for_each(|child| self.check_deletion(child, deleter));
    }
}
