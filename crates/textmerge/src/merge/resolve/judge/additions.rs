//! Both sides added at one place. That has an answer if one side has all that the other has, or if
//! the order of the new items has no meaning.

use std::ops::Range;

use super::changelog::Release;
use super::expected::{Merged, Merger, Shape};
use super::surroundings::is_label;
use crate::merge::Rule;
use crate::merge::resolve::overlap::{BASE, OURS, THEIRS, other};
use crate::tree::words::runs_of_letters;
use crate::tree::{Id, Traits, Tree};

/// No more pairs of new items than this are compared at one place.
const MAX_PAIRS: usize = 1 << 20;

/// The calls that define a test, which a string names.
const TESTS: [&str; 6] = ["it", "test", "describe", "context", "should", "specify"];

impl Merger<'_> {
    /// Merges the nodes that each side `added` under `at`, if one side's are all among the other's.
    pub(super) fn contained(
        &mut self,
        added: &[Vec<Id>; 2],
        at: [Id; 3],
        place: &Range<usize>,
    ) -> Option<Vec<Merged>> {
        let is_prose = self.trees[BASE][at[BASE]].is(Traits::PROSE);
        let [more, less] = [[OURS, THEIRS], [THEIRS, OURS]].into_iter().find(|&[more, less]| {
            let [long, short] =
                [more, less].map(|side| (self.trees[side], &added[side - OURS][..]));
            embeds(short, long, is_prose)
        })?;
        let (mut merged, mut rest) = (Vec::new(), added[less - OURS].iter().copied().peekable());
        for &id in &added[more - OURS] {
            let twin =
                rest.next_if(|&twin| is_within((self.trees[less], twin), (self.trees[more], id)));
            if twin.is_none_or(|twin| self.trees[less][twin].hash != self.trees[more][id].hash) {
                self.found.rules.push((place.clone(), Rule::Contained));
            }
            merged.push(match twin {
                Some(twin) => self.twins(more, id, twin),
                None => {
                    self.found.added.push((more, vec![id], place.clone()));
                    self.arrival(more, id)
                }
            });
        }
        Some(merged)
    }

    /// The node `id` of `side`, which stands for the other side's `twin` too.
    fn twins(&mut self, side: usize, id: Id, twin: Id) -> Merged {
        let mut at = [None; 3];
        (at[side], at[other(side)]) = (Some(id), Some(twin));
        self.placed.extend(
            [(side, id), (other(side), twin)]
                .iter()
                .filter_map(|&(side, id)| self.matchings[side - OURS].in_base(id)),
        );
        Merged::new(at, self.shared(at, side))
    }

    /// All that either side `added` under `at`, if a rule says that their order has no meaning.
    /// They go between the nodes `around` of the base.
    pub(super) fn union(
        &mut self,
        added: &[Vec<Id>; 2],
        at: [Id; 3],
        around: [Option<Id>; 2],
        place: &Range<usize>,
    ) -> Option<Vec<Merged>> {
        let ([_, ours, theirs], [our_nodes, their_nodes]) = (self.trees, added);
        if our_nodes.len() * their_nodes.len() > MAX_PAIRS {
            return None;
        }
        // A candidate's section has the entries of the release that it became, and no release has
        // two headings.
        let releases = |tree: &Tree, nodes: &[Id]| {
            nodes
                .iter()
                .filter_map(|&id| Some((Release::of(tree, id)?, tree[id].name)))
                .collect::<Vec<_>>()
        };
        let their_releases = releases(theirs, their_nodes);
        if releases(ours, our_nodes).iter().any(|(ours, name)| {
            their_releases
                .iter()
                .any(|(it, other)| ours.is_other_stage(it) || ours == it && name != other)
        }) {
            return None;
        }
        // A label of one side would take in the items of the other, unless those start with their own.
        let is_labelled = |tree: &Tree, nodes: &[Id]| {
            nodes.iter().position(|&id| is_label(tree, id, tree.text(nodes[nodes.len() - 1])))
        };
        if !matches!(
            [is_labelled(ours, our_nodes), is_labelled(theirs, their_nodes)],
            [None, None] | [Some(0), Some(0)]
        ) {
            return None;
        }
        // Each side's nodes in their order, with those that both have as one.
        let mut pairs: Vec<[Option<Id>; 2]> = Vec::new();
        let mut rest = &their_nodes[..];
        let mut waiting = Vec::new();
        for &id in our_nodes {
            match rest.iter().position(|&twin| is_twin((ours, id), (theirs, twin))) {
                // Two equal values with no name may each belong to the one before.
                Some(_) if is_bare_value(ours, id) => return None,
                Some(nth) => {
                    pairs.extend(self.in_order(std::mem::take(&mut waiting), &rest[..nth], around));
                    pairs.push([Some(id), Some(rest[nth])]);
                    rest = &rest[nth + 1..];
                }
                None => waiting.push(id),
            }
        }
        pairs.extend(self.in_order(waiting, rest, around));

        let group = Some(self.found.rules.len());
        let mut merged = Vec::new();
        for pair in pairs {
            let node = match pair {
                [Some(id), Some(twin)] if ours[id].hash == theirs[twin].hash => {
                    self.twins(OURS, id, twin)
                }
                [Some(id), Some(twin)] => {
                    let children = [ours.children(id).collect(), theirs.children(twin).collect()];
                    let children = self.union(&children, [at[BASE], id, twin], [None; 2], place)?;
                    self.check_names([at[BASE], id, twin], &children);
                    Merged::new([None, Some(id), Some(twin)], Shape::Children(children))
                }
                [id, twin] => {
                    let (side, id) = id.map(|id| (OURS, id)).or(twin.map(|id| (THEIRS, id)))?;
                    let rule = self.freedom(side, id, around)?;
                    self.found.rules.push((place.clone(), rule));
                    self.found.added.push((side, vec![id], place.clone()));
                    self.arrival(side, id)
                }
            };
            merged.push(Merged { group, ..node });
        }
        Some(merged)
    }

    /// Our nodes and theirs, in the order that the list has: sorted, or by release. Where it has
    /// none, ours come first, but in a changelog theirs, as three real merges in four have it.
    fn in_order(
        &self,
        ours: Vec<Id>,
        theirs: &[Id],
        around: [Option<Id>; 2],
    ) -> Vec<[Option<Id>; 2]> {
        let mut nodes: Vec<(usize, Id)> = ours
            .iter()
            .map(|&id| (OURS, id))
            .chain(theirs.iter().map(|&id| (THEIRS, id)))
            .collect();
        let base = self.trees[BASE];
        let [above, below] = around.map(|id| {
            id.filter(|&id| {
                nodes
                    .first()
                    .is_some_and(|&(side, new)| base[id].kind == self.trees[side][new].kind)
            })
        });
        let release = |&(side, id): &(usize, Id)| Release::of(self.trees[side], id);
        if nodes.iter().all(|node| release(node).is_some()) {
            let newest = nodes.iter().filter_map(release).max();
            let ascends =
                above.and_then(|id| Release::of(base, id)).is_some_and(|it| Some(it) < newest);
            nodes.sort_by(|a, b| {
                if ascends { release(a).cmp(&release(b)) } else { release(b).cmp(&release(a)) }
            });
        } else if self.is_changelog {
            nodes.rotate_left(ours.len());
        } else if let Some(key) = self.sort_key(&nodes, [above, below]) {
            nodes.sort_by_cached_key(|&(side, id)| key(self.trees[side].text(id)));
        }
        nodes
            .into_iter()
            .map(|(side, id)| if side == OURS { [Some(id), None] } else { [None, Some(id)] })
            .collect()
    }

    /// The order in which each side has its `nodes` and the old ones around them, if it is sorted.
    fn sort_key(&self, nodes: &[(usize, Id)], around: [Option<Id>; 2]) -> Option<SortKey> {
        let base = self.trees[BASE];
        let &(side, first) = nodes.first()?;
        // Numbered items are in order whatever they say.
        let anchor = around.into_iter().flatten().find(|&id| !base[id].is(Traits::NUMBERED))?;
        let is_like = |&id: &Id| base[id].kind == base[anchor].kind;
        let olds: Vec<Id> = base.children(base[anchor].parent()).filter(is_like).collect();
        let split = olds.partition_point(|&id| around[0].is_some_and(|above| id <= above));
        let (above, below) = (
            &olds[split.saturating_sub(REACH)..split],
            &olds[split..olds.len().min(split + REACH)],
        );
        // Imports are sorted by custom, in groups, so only their next neighbours say anything.
        let is_import = self.trees[side][first].is(Traits::IMPORT);
        let (above, below) = if is_import {
            (&above[above.len().saturating_sub(1)..], &below[..0])
        } else {
            (above, below)
        };
        let is_sorted = |key: &SortKey, side: usize| {
            let own = nodes
                .iter()
                .filter(|node| node.0 == side)
                .map(|&(_, id)| self.trees[side].text(id));
            let old = |id: &Id| base.text(*id);
            above.iter().map(old).chain(own).chain(below.iter().map(old)).map(key).is_sorted()
        };
        // Several values with no name may belong together, so it takes more evidence to part them.
        let needed =
            if nodes.len() > 2 && is_bare_value(self.trees[side], first) { REACH + 1 } else { 2 };
        let shows_order = is_import
            || above.len() + below.len() >= needed
                && !self.trees[side].text(first).contains(&b'\n');
        ORDERS.into_iter().find(|key| shows_order && is_sorted(key, OURS) && is_sorted(key, THEIRS))
    }

    /// The first of the rules asked for that lets the node `id` of `side` stand before or after the
    /// other side's.
    fn freedom(&self, side: usize, id: Id, around: [Option<Id>; 2]) -> Option<Rule> {
        let tree = self.trees[side];
        let node = &tree[id];
        let is_key = tree[node.parent()].is(Traits::MAP) && node.name.is_some();
        let is_test = runs_of_letters(tree.text(id)).next().is_some_and(|word| {
            TESTS.iter().any(|test| word == test.as_bytes() || word.starts_with(b"test_"))
        }) && tree.text(id).contains(&b'\n');
        // In a function, a declaration is a step like any other.
        let is_member = node.name.is_some()
            && tree.is_item(id)
            && !tree.ancestors(id).any(|around| tree[around].is(Traits::SCOPE));
        let is_entry = node.is(Traits::ENTRY)
            && (tree.is_item(id)
                || node.is(Traits::LITERAL | Traits::TITLED)
                || node.name.is_some());
        let is_note = node.is(Traits::COMMENT) && tree.is_item(id);
        let is_listed = is_key || is_member || is_entry || is_note || node.is(Traits::IMPORT);
        let is_release = self.is_changelog && tree.is_item(id) || Release::of(tree, id).is_some();
        let like = around.map(|old| old.filter(|&old| self.trees[BASE][old].kind == node.kind));
        let is_sorted = || self.sort_key(&[(side, id)], like).is_some();
        let candidates = [
            (is_key || node.is(Traits::IMPORT) && is_sorted(), Rule::Additions),
            (is_release, Rule::Releases),
            (is_listed && is_sorted(), Rule::Sorted),
            (
                !is_release && (is_listed || is_test || node.is(Traits::DEFINITION)),
                Rule::Definitions,
            ),
        ];
        candidates
            .into_iter()
            .find(|&(holds, rule)| holds && self.rules.contains(rule))
            .map(|(_, rule)| rule)
    }
}

/// How many items above and below show whether a list is sorted. Long ones often are only in part.
const REACH: usize = 3;

type SortKey = fn(&[u8]) -> Vec<u8>;

/// By bytes, or as a dictionary sorts.
const ORDERS: [SortKey; 2] = [<[u8]>::to_vec, <[u8]>::to_ascii_lowercase];

/// Before which of `items` all of `added` belong, if those are sorted. `None` stands for a bracket.
pub(super) fn sorted_place<'a>(
    items: Vec<Option<&[u8]>>,
    added: impl Iterator<Item = &'a [u8]>,
) -> Option<usize> {
    let key =
        ORDERS.into_iter().find(|key| items.iter().flatten().map(|it| key(it)).is_sorted())?;
    let opening = items.iter().take_while(|item| item.is_none()).count();
    let mut places = added
        .map(|text| opening + items.iter().flatten().filter(|item| key(item) < key(text)).count());
    // Any two items are in some order.
    places
        .next()
        .filter(|&first| items.iter().flatten().count() > 2 && places.all(|place| place == first))
}

type Node<'a> = (&'a Tree<'a>, Id);

/// Whether the node `id` says nothing on its own, as one argument among many does.
fn is_bare_value(tree: &Tree, id: Id) -> bool {
    tree[id].name.is_none()
        && !tree[id].is(Traits::IMPORT | Traits::TOKEN | Traits::COMMENT)
        && !tree.text(id).starts_with(b"#include")
        && !tree.subtree(id).any(|it| tree[it].is(Traits::PROSE | Traits::TAG | Traits::TITLED))
}

/// Whether two new nodes are one: the same, or two to be joined. Those are lists, sections of one
/// name, and parts of a note with one title.
fn is_twin((tree, id): Node, (others, other): Node) -> bool {
    let (a, b) = (&tree[id], &others[other]);
    let is_frame = a.is(Traits::SECTION) || a.is(Traits::BODY) && !a.is(Traits::PROSE);
    let has_title = || tree.title(id).is_some_and(|title| others.title(other) == Some(title));
    a.hash == b.hash || (a.kind, a.name) == (b.kind, b.name) && (is_frame || has_title())
}

/// Whether `long` is `short`, with at most some further items or elements anywhere in it.
fn is_within((tree, short): Node, (others, long): Node) -> bool {
    let children = |tree: &Tree, id| tree.children(id).collect::<Vec<_>>();
    tree[short].hash == others[long].hash
        || (tree[short].kind, tree[short].name) == (others[long].kind, others[long].name)
            && !tree[short].is_leaf()
            && embeds(
                (tree, &children(tree, short)),
                (others, &children(others, long)),
                tree[short].is(Traits::PROSE),
            )
}

/// Whether the siblings `long` have the siblings `short` in order, and otherwise only whole items,
/// elements of a list or sentences. Anything else could change their meaning: `not ok` has `ok`.
fn embeds((tree, short): (&Tree, &[Id]), (others, long): (&Tree, &[Id]), is_prose: bool) -> bool {
    let is_parted = |at: usize| {
        let (before, after) = (others[long[at - 1]].bytes(), others[long[at]].bytes());
        let edge = if is_prose { before.end - 1..after.start + 1 } else { before.end..after.start };
        others
            .source
            .get(edge)
            .unwrap_or_default()
            .iter()
            .any(|byte| b",;\n".contains(byte) || is_prose && b".|".contains(byte))
    };
    let (mut rest, mut was_shared) = (short.iter().peekable(), None);
    let are_parted = (0..long.len()).all(|at| {
        let is_shared = rest.next_if(|&&id| is_within((tree, id), (others, long[at]))).is_some();
        let is_bracket = |at: usize| {
            !is_prose
                && others[long[at]].is(Traits::TOKEN)
                && b"()[]{}".contains(&others.text(long[at]).first().copied().unwrap_or(0))
        };
        was_shared.replace(is_shared).is_none_or(|was_shared| {
            was_shared == is_shared || is_parted(at) || is_bracket(at - 1) || is_bracket(at)
        })
    });
    are_parted && rest.next().is_none()
}
