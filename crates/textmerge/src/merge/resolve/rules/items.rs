//! Writes out a merge of trees. It is what follows an item that moved, and what joins two additions.
//!
//! Each node is copied from a side, and what stands between two nodes from a version in which they,
//! or others like them, are neighbours. So commas and blank lines come out as the file has them.
//! Each line is indented as far beyond the line on which its parent starts as it was there.

use bstr::ByteSlice;

use crate::merge::resolve::judge::{Merged, Shape};
use crate::merge::resolve::literal;
use crate::merge::resolve::overlap::{BASE, OURS, THEIRS, indentation, other};
use crate::tree::{Id, ROOT, Traits, Tree};

/// How far back the start of a line is sought. A longer line is no one's to indent.
const MAX_LINE: usize = 4096;

/// The text of `merged`, whose nodes are in the base, ours and theirs.
pub(in crate::merge::resolve) fn write(trees: [&Tree; 3], merged: &Merged) -> Option<Vec<u8>> {
    let mut writer = Writer { trees, out: Vec::with_capacity(trees[OURS].source.len()) };
    writer.node(merged)?;
    Some(writer.out)
}

struct Writer<'a> {
    trees: [&'a Tree<'a>; 3],
    out: Vec<u8>,
}

/// What stands between two siblings in some version, and the indentation of their parent there.
#[derive(Clone, Copy)]
struct Gap<'a> {
    text: &'a [u8],
    margin: &'a [u8],
}

impl Gap<'_> {
    /// The same apart from how far the parent is indented.
    fn is_like(self, other: Self) -> bool {
        moved(self.text, self.margin, b"") == moved(other.text, other.margin, b"")
    }
}

impl<'a> Writer<'a> {
    fn node(&mut self, node: &Merged) -> Option<()> {
        let margin = if node.at[BASE] == Some(ROOT) {
            Vec::new()
        } else {
            margin_at(&self.out, self.out.len()).to_vec()
        };
        let (side, id) = node.on_a_side();
        match &node.shape {
            Shape::Side(_) => self.copy(side, id, &margin),
            Shape::Literal => {
                let is_comment = self.trees[side][id].is(Traits::COMMENT);
                let texts = [BASE, OURS, THEIRS].map(|it| {
                    let (text, id) =
                        node.at[it].map(|id| (self.trees[it].text(id), id)).unwrap_or_default();
                    if is_comment {
                        moved(text, self.margin(it, id), &margin)
                    } else {
                        text.to_vec()
                    }
                });
                self.out.extend(literal::merge(texts.each_ref().map(Vec::as_slice), is_comment)?);
            }
            Shape::Children(children) => {
                let mut last = None;
                for next in children.iter().map(Some).chain([None]) {
                    let gap = self.gap(node, last, next, &margin)?;
                    self.out.extend(gap);
                    next.map_or(Some(()), |next| self.node(next))?;
                    last = next;
                }
            }
        }
        Some(())
    }

    /// The indentation of the line on which the node `id` of `version` starts.
    fn margin(&self, version: usize, id: Id) -> &'a [u8] {
        let tree = self.trees[version];
        if id == ROOT { b"" } else { margin_at(tree.source, tree[id].bytes().start) }
    }

    /// Writes the node `id` of `side` with its lines moved to `margin`, but for those in a string.
    fn copy(&mut self, side: usize, id: Id, margin: &[u8]) {
        let (tree, old) = (self.trees[side], self.margin(side, id));
        let mut at = tree[id].bytes().start;
        for literal in tree
            .subtree(id)
            .filter(|&it| old != margin && tree[it].is_leaf() && !tree[it].is(Traits::COMMENT))
        {
            let bytes = tree[literal].bytes();
            self.out.extend(moved(
                tree.source.get(at..bytes.start).unwrap_or_default(),
                old,
                margin,
            ));
            self.out.extend_from_slice(tree.text(literal));
            at = bytes.end;
        }
        self.out.extend(moved(
            tree.source.get(at..tree[id].bytes().end).unwrap_or_default(),
            old,
            margin,
        ));
    }

    /// What goes between the children `last` and `next` of `parent`. `None` stands for its edge.
    fn gap(
        &self,
        parent: &Merged,
        last: Option<&Merged>,
        next: Option<&Merged>,
        margin: &[u8],
    ) -> Option<Vec<u8>> {
        let is_item = |node: Option<&Merged>| {
            node.map(|node| node.on_a_side())
                .map(|(side, id)| !self.trees[side][id].is(Traits::TOKEN))
        };
        let versions = [BASE, OURS, THEIRS];
        // In each version, the gap after `last` and that before `next`, with what is beyond it.
        let after = versions.map(|it| self.beside(it, parent, last, true));
        let before = versions.map(|it| self.beside(it, parent, next, false));
        let between = versions.map(|it| {
            after[it]
                .filter(|&(_, beyond)| {
                    before[it].is_some() && beyond == next.and_then(|next| next.at[it])
                })
                .map(|(gap, _)| gap)
        });
        let like = |gaps: [Option<(Gap<'a>, Option<Id>)>; 3], wanted: Option<bool>| {
            choose(versions.map(|it| {
                gaps[it]
                    .filter(|(_, beyond)| {
                        beyond.map(|id| !self.trees[it][id].is(Traits::TOKEN)) == wanted
                    })
                    .map(|(gap, _)| gap)
            }))
        };
        let (from_last, from_next) = (like(after, is_item(next)), like(before, is_item(last)));
        let roomier = [from_next, from_last]
            .into_iter()
            .flatten()
            .max_by_key(|gap| gap.text.find_iter("\n").count());
        let gap = match (choose(between), is_item(last), is_item(next)) {
            (Some(gap), ..) => Some(gap),
            (None, Some(true), Some(true)) => roomier.or_else(|| self.any_gap(parent)),
            (None, Some(true), _) => from_next.or(from_last),
            (None, ..) => from_last.or(from_next),
        };
        let Some(gap) = gap else {
            // The list had one item at most, so no version shows what parts two.
            let (opening, beyond) = [OURS, THEIRS].into_iter().find_map(|side| before[side])?;
            let (side, id) = parent.on_a_side();
            let line_end = if self.trees[side].source.contains_str("\r\n") { "\r\n" } else { "\n" };
            return Some(
                match beyond
                    .map(|_| self.trees[side][id].is(Traits::BODY) && opening.text.contains(&b'\n'))
                {
                    None if self.trees[side][id].is(Traits::PROSE) => b" ".to_vec(),
                    None => [line_end.as_bytes(), margin].concat(),
                    Some(true) => moved(opening.text, opening.margin, margin),
                    Some(false) if opening.text.is_empty() => b", ".to_vec(),
                    Some(false) => {
                        [b",", &moved(opening.text, opening.margin, margin)[..]].concat()
                    }
                },
            );
        };
        let mut text = moved(gap.text, gap.margin, margin);
        // A new item lines up with the others, where the other side changed their indentation.
        if let Some(next) =
            next.filter(|next| next.at[BASE].is_none() && is_item(Some(next)) == Some(true))
            && let Some(line) = text.rfind_byte(b'\n')
            && let Some([old, new]) = self.changed_step(parent, next.on_a_side().0)
            && text[line + 1..] == [margin, old].concat()
        {
            text.splice(line + 1 + margin.len().., new.iter().copied());
        }
        Some(text)
    }

    /// The gap after or before `child` in `version`, and the sibling beyond it. Without a child,
    /// the gap at the start or at the end of `parent`.
    fn beside(
        &self,
        version: usize,
        parent: &Merged,
        child: Option<&Merged>,
        is_after: bool,
    ) -> Option<(Gap<'a>, Option<Id>)> {
        let tree = self.trees[version];
        let own = match child {
            Some(child) => Some(child.at[version]?),
            None => None,
        };
        let parent = own.map(|id| tree[id].parent()).or(parent.at[version])?;
        let (whole, nodes) = (tree[parent].bytes(), tree.subtree(parent));
        let beyond = if is_after {
            Some(own.map_or(parent + 1, |id| tree.subtree(id).end)).filter(|id| nodes.contains(id))
        } else {
            // The node before is the last descendant of the sibling before.
            let last = own.unwrap_or(nodes.end) - 1;
            std::iter::once(last)
                .chain(tree.ancestors(last))
                .find(|&id| id != parent && tree[id].parent() == parent)
                .filter(|_| last != parent)
        };
        let [first, second] = if is_after { [own, beyond] } else { [beyond, own] };
        let bytes = first.map_or(whole.start, |id| tree[id].bytes().end)
            ..second.map_or(whole.end, |id| tree[id].bytes().start);
        Some((Gap { text: tree.source.get(bytes)?, margin: self.margin(version, parent) }, beyond))
    }

    /// What stands between the last two items of `parent`, in a version that has two.
    fn any_gap(&self, parent: &Merged) -> Option<Gap<'a>> {
        [OURS, THEIRS].into_iter().find_map(|side| {
            let (tree, id) = (self.trees[side], parent.at[side]?);
            let children: Vec<Id> = tree.children(id).collect();
            let [a, b] = children
                .array_windows()
                .rfind(|pair| pair.iter().all(|&it| !tree[it].is(Traits::TOKEN)))?;
            Some(Gap {
                text: tree.source.get(tree[*a].bytes().end..tree[*b].bytes().start)?,
                margin: self.margin(side, id),
            })
        })
    }

    /// How far `side` indents the items of `parent`, as the base does, and how far the other side.
    fn changed_step(&self, parent: &Merged, side: usize) -> Option<[&'a [u8]; 2]> {
        let step = |version: usize| {
            let (tree, id) = (self.trees[version], parent.at[version]?);
            let first = tree.children(id).find(|&it| tree.is_item(it))?;
            self.margin(version, first).strip_prefix(self.margin(version, id))
        };
        Some([step(side).filter(|_| step(side) == step(BASE))?, step(other(side))?])
    }
}

/// Of the gaps in the base, ours and theirs, that of a side which changed it.
fn choose([base, ours, theirs]: [Option<Gap>; 3]) -> Option<Gap> {
    let is_changed = |gap: &Gap| base.is_none_or(|base| !gap.is_like(base));
    ours.filter(is_changed).or(theirs).or(ours).or(base)
}

/// The indentation of the line that has the byte `at`.
fn margin_at(text: &[u8], at: usize) -> &[u8] {
    let from = at.saturating_sub(MAX_LINE);
    let start = text[from..at].rfind_byte(b'\n').map_or(from, |end| from + end + 1);
    indentation(&text[start..at])
}

/// `text`, with `new` in place of `old` at the start of each further line that is not empty.
fn moved(text: &[u8], old: &[u8], new: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    let mut lines = text.split_str("\n").peekable();
    out.extend_from_slice(lines.next().unwrap_or_default());
    while let Some(line) = lines.next() {
        out.push(b'\n');
        let is_empty = lines.peek().is_some() && line.trim_ascii().is_empty();
        match line.strip_prefix(old).filter(|_| !is_empty) {
            Some(rest) => out.extend([new, rest].into_iter().flatten()),
            None => out.extend_from_slice(line),
        }
    }
    out
}
