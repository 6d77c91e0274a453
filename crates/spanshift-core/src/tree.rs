//! An interval tree whose starts are relative, so that one write moves a whole subtree.
//!
//! It is a treap in a vector, ordered by start. A node keeps its index for life.

use crate::mapping::{Hunk, map_span};
use crate::{Fate, Mapped, Policy, Span};

pub(crate) type Index = u32;
pub(crate) const NONE: Index = Index::MAX;

#[derive(Clone, Debug)]
struct Node {
    /// This start minus the parent's, wrapping. The root's is absolute.
    offset: usize,
    len: usize,
    /// The greatest end in this subtree, minus this node's start.
    reach: usize,
    parent: Index,
    /// Left, then right.
    children: [Index; 2],
    policy: Policy,
}

#[derive(Clone, Debug)]
pub(crate) struct Tree {
    nodes: Vec<Node>,
    root: Index,
}

/// A fixed scramble of the index (MurmurHash3's finalizer), which balances the tree as random
/// numbers would, and leaves every run the same.
fn priority(index: Index) -> u32 {
    let mixed = (index ^ index >> 16).wrapping_mul(0x85eb_ca6b);
    let mixed = (mixed ^ mixed >> 13).wrapping_mul(0xc2b2_ae35);
    mixed ^ mixed >> 16
}

impl Tree {
    pub(crate) const fn new() -> Self {
        Self { nodes: Vec::new(), root: NONE }
    }

    fn node(&self, index: Index) -> &Node {
        &self.nodes[index as usize]
    }

    fn node_mut(&mut self, index: Index) -> &mut Node {
        &mut self.nodes[index as usize]
    }

    pub(crate) fn max_end(&self) -> usize {
        self.nodes.get(self.root as usize).map_or(0, |root| root.offset + root.reach)
    }

    pub(crate) fn span(&self, index: Index) -> Span {
        let (mut start, mut at) = (0_usize, index);
        while at != NONE {
            start = start.wrapping_add(self.node(at).offset);
            at = self.node(at).parent;
        }
        Span::ordered(start, start + self.node(index).len)
    }

    /// Adds a node after those with the same start. `index` is that of a removed node, or the next.
    pub(crate) fn insert(&mut self, index: Index, span: Span, policy: Policy) {
        let (mut parent, mut side, mut base, mut at) = (NONE, 0, 0_usize, self.root);
        while at != NONE {
            let node = self.node_mut(at);
            base = base.wrapping_add(node.offset);
            node.reach = node.reach.max(span.end().saturating_sub(base));
            (parent, side) = (at, usize::from(span.start() >= base));
            at = node.children[side];
        }
        let (offset, len) = (span.start().wrapping_sub(base), span.len());
        let node = Node { offset, len, reach: len, parent, children: [NONE; 2], policy };
        match self.nodes.get_mut(index as usize) {
            Some(slot) => *slot = node,
            None => self.nodes.push(node),
        }
        match parent {
            NONE => self.root = index,
            _ => self.node_mut(parent).children[side] = index,
        }
        while self.root != index && priority(index) > priority(self.node(index).parent) {
            self.rotate_up(index);
        }
    }

    pub(crate) fn remove(&mut self, index: Index) {
        while let Some(child) = (self.node(index).children.into_iter())
            .filter(|&child| child != NONE)
            .max_by_key(|&child| priority(child))
        {
            self.rotate_up(child);
        }
        let mut at = self.node(index).parent;
        self.replace_child(at, index, NONE);
        while at != NONE {
            self.update_reach(at);
            at = self.node(at).parent;
        }
    }

    fn replace_child(&mut self, parent: Index, old: Index, new: Index) {
        if parent == NONE {
            self.root = new;
        } else {
            let children = &mut self.node_mut(parent).children;
            children[usize::from(children[1] == old)] = new;
        }
    }

    fn rotate_up(&mut self, index: Index) {
        let Node { parent, offset, .. } = *self.node(index);
        let Node { parent: grandparent, offset: parent_offset, .. } = *self.node(parent);
        let side = usize::from(self.node(parent).children[1] == index);
        let inner = self.node(index).children[1 - side];
        if inner != NONE {
            let inner = self.node_mut(inner);
            (inner.parent, inner.offset) = (parent, inner.offset.wrapping_add(offset));
        }
        let lowered = self.node_mut(parent);
        lowered.children[side] = inner;
        (lowered.parent, lowered.offset) = (index, offset.wrapping_neg());
        let raised = self.node_mut(index);
        raised.children[1 - side] = parent;
        (raised.parent, raised.offset) = (grandparent, offset.wrapping_add(parent_offset));
        self.replace_child(grandparent, parent, index);
        self.update_reach(parent);
        self.update_reach(index);
    }

    fn update_reach(&mut self, index: Index) {
        let node = self.node(index);
        // Signed, as a left subtree may end before this node starts.
        let reach = (node.children.iter())
            .filter_map(|&child| self.nodes.get(child as usize))
            .map(|child| child.offset.wrapping_add(child.reach).cast_signed())
            .fold(node.len.cast_signed(), isize::max);
        self.node_mut(index).reach = reach.cast_unsigned();
    }

    /// The nodes that overlap or touch `range`, in order of start.
    pub(crate) fn touching(&self, range: Span) -> Touching<'_> {
        let mut touching = Touching { tree: self, range, pending: Vec::new() };
        touching.descend(self.root, 0);
        touching
    }

    /// Maps every node through `hunk`, and removes and returns those that it deletes.
    pub(crate) fn apply(&mut self, hunk: Hunk) -> Vec<(Index, Span)> {
        let hunks = [hunk, Hunk::sentinel(Some(&hunk))];
        // A node whose start is replaced may change places with its neighbours, so it is taken
        // out while the rest move.
        let mut displaced = Vec::new();
        self.find_displaced(self.root, 0, &hunks, &mut displaced);
        displaced.iter().for_each(|&(index, _)| self.remove(index));
        self.shift(self.root, 0, 0, &hunks);
        displaced.retain(|&(index, mapped)| {
            if mapped.fate != Fate::Deleted {
                self.insert(index, mapped.span, self.node(index).policy);
            }
            mapped.fate == Fate::Deleted
        });
        displaced.into_iter().map(|(index, mapped)| (index, mapped.span)).collect()
    }

    fn find_displaced(
        &self,
        index: Index,
        base: usize,
        hunks: &[Hunk; 2],
        found: &mut Vec<(Index, Mapped)>,
    ) {
        let Some(node) = self.nodes.get(index as usize) else { return };
        let start = base.wrapping_add(node.offset);
        if start + node.reach < hunks[0].start {
            return;
        }
        self.find_displaced(node.children[0], start, hunks, found);
        if start <= hunks[0].end {
            if start + node.len >= hunks[0].start {
                let mapped = node.mapped(start, hunks);
                if start >= hunks[0].start || mapped.fate == Fate::Deleted {
                    found.push((index, mapped));
                }
            }
            self.find_displaced(node.children[1], start, hunks, found);
        }
    }

    /// Moves a subtree in which no node is displaced. Its parent's start goes from `base` to
    /// `new_base`.
    fn shift(&mut self, index: Index, base: usize, new_base: usize, hunks: &[Hunk; 2]) {
        let Some(node) = self.nodes.get_mut(index as usize) else { return };
        let (start, [left, right]) = (base.wrapping_add(node.offset), node.children);
        let is_after = start > hunks[0].end;
        let new_start = if is_after { hunks[1].shift(start) } else { start };
        node.offset = new_start.wrapping_sub(new_base);
        if start + node.reach < hunks[0].start {
            return;
        }
        if !is_after {
            if start + node.len >= hunks[0].start {
                node.len = node.mapped(start, hunks).span.len();
            }
            self.shift(right, start, new_start, hunks);
        }
        self.shift(left, start, new_start, hunks);
        self.update_reach(index);
    }
}

impl Node {
    fn mapped(&self, start: usize, hunks: &[Hunk; 2]) -> Mapped {
        let next = |offset, stick| usize::from(hunks[0].is_before(offset, stick));
        map_span(hunks, Span::ordered(start, start + self.len), self.policy, next)
    }
}

pub(crate) struct Touching<'a> {
    tree: &'a Tree,
    range: Span,
    /// Nodes whose left subtree is done, with their starts.
    pending: Vec<(Index, usize)>,
}

impl Touching<'_> {
    fn descend(&mut self, mut index: Index, mut start: usize) {
        while let Some(node) = self.tree.nodes.get(index as usize) {
            start = start.wrapping_add(node.offset);
            if start + node.reach < self.range.start() {
                break;
            }
            self.pending.push((index, start));
            index = node.children[0];
        }
    }
}

impl Iterator for Touching<'_> {
    type Item = (Index, Span);

    fn next(&mut self) -> Option<Self::Item> {
        loop {
            let (index, start) = self.pending.pop().filter(|&(_, at)| at <= self.range.end())?;
            let node = self.tree.node(index);
            self.descend(node.children[1], start);
            if start + node.len >= self.range.start() {
                return Some((index, Span::ordered(start, start + node.len)));
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn depth(tree: &Tree, index: Index) -> usize {
        let below = |node: &Node| 1 + node.children.map(|c| depth(tree, c)).iter().max().unwrap();
        tree.nodes.get(index as usize).map_or(0, below)
    }

    #[test]
    fn an_edit_writes_to_one_path_of_a_shallow_tree() {
        let mut tree = Tree::new();
        for index in 0..50_000 {
            let start = index as usize * 10;
            tree.insert(index, Span::ordered(start, start + 25), Policy::default());
        }
        assert!(depth(&tree, tree.root) < 60);

        let before = tree.nodes.clone();
        tree.apply(Hunk { start: 1003, end: 1004, new_start: 1003, new_end: 1010 });
        let state = |node: &Node| (node.offset, node.len, node.reach);
        let written = before.iter().zip(&tree.nodes).filter(|(a, b)| state(a) != state(b)).count();
        assert!((1..60).contains(&written), "{written}");
    }
}
