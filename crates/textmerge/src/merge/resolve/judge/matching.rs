//! Which node of a side is which node of the base.
//!
//! Items are known by what they are, and a pair is made only where nothing else could be meant. A
//! node without one counts as deleted, and its successor as new. That is the safe mistake: the
//! other side's edit of it is then a conflict.
//!
//! 1. An item that each tree has exactly once is the same item, wherever it stands.
//! 2. From the roots down, the children of a pair are paired by name, then by a diff, and then by
//!    likeness, if one candidate is clearly the best.

use std::ops::Range;

use blame_core::diff::{Differ, Token, kept};
use bstr::ByteSlice;
use foldhash::{HashMap, HashSet};

use super::likeness::Words;
use crate::merge::resolve::align::certain_hunks;
use crate::tree::{Id, ROOT, Traits, Tree, digest};

/// An edited item keeps at least this share of its words, in percent: `f(a)` may become `f(b)`.
const EDITED: u32 = 50;
/// It must keep more if it also left its place, or changed its name.
const EDITED_AND_MOVED: u32 = 70;
/// A part of a statement keeps at least this share, or it was replaced.
const PART_EDITED: u32 = 30;
/// The best candidate must lead by this much: one word in a line of ten.
const LEAD: u32 = 10;
/// A rename is told from a replacement only in an item of so many words.
const RENAMED_WORDS: usize = 5;
/// No more pairs of items than this are compared under one parent.
const MAX_PAIRS: usize = 1 << 14;
/// So many nodes inside a node are tried in its place: a few new branches of an `if`.
const MAX_NESTED: usize = 6;

pub(super) struct Matching {
    to_side: Vec<Option<u32>>,
    to_base: Vec<Option<u32>>,
    /// Nodes of the base for which another reading is as good.
    doubtful: HashSet<Id>,
    /// The nodes of the side that have another parent than in the base.
    pub(super) moved: Vec<Id>,
    /// The nodes of the side around those.
    around_moves: HashSet<Id>,
}

impl Matching {
    pub(super) fn new(base: &Tree, side: &Tree) -> Self {
        let [to_side, to_base] = [base, side].map(|tree| vec![None; tree.subtree(ROOT).len()]);
        let (doubtful, moved, around_moves) = Default::default();
        let found = Self { to_side, to_base, doubtful, moved, around_moves };
        let mut matcher =
            Matcher { base, side, found, loose: Vec::new(), differ: Differ::default() };
        matcher.pair_unique_items();
        matcher.pair(ROOT, ROOT);
        matcher.note_moves();
        matcher.found
    }

    pub(super) fn in_side(&self, old: Id) -> Option<Id> {
        self.to_side[old].map(|id| id as Id)
    }

    pub(super) fn in_base(&self, new: Id) -> Option<Id> {
        self.to_base[new].map(|id| id as Id)
    }

    pub(super) fn is_doubtful(&self, old: Id) -> bool {
        self.doubtful.contains(&old)
    }

    /// Whether something below `new` came there from another parent.
    pub(super) fn holds_moves(&self, new: Id) -> bool {
        self.around_moves.contains(&new)
    }
}

struct Matcher<'a> {
    base: &'a Tree<'a>,
    side: &'a Tree<'a>,
    found: Matching,
    /// The nodes of the base that were paired without regard to their parents.
    loose: Vec<Id>,
    differ: Differ,
}

/// A child that has no pair yet, and which stretch between the paired children it lies in.
#[derive(Clone, Copy)]
struct Open {
    id: Id,
    gap: usize,
}

impl Matcher<'_> {
    fn is_open(&self, old: Id, new: Id) -> bool {
        self.found.to_side[old].is_none() && self.found.to_base[new].is_none()
    }

    /// Pairs two nodes, and then all that can be paired below them.
    fn pair(&mut self, old: Id, new: Id) {
        let is_same = self.base[old].hash == self.side[new].hash;
        let pairs = self.base.subtree(old).zip(self.side.subtree(new));
        for (old, new) in pairs.take(if is_same { usize::MAX } else { 1 }) {
            if self.is_open(old, new) {
                (self.found.to_side[old], self.found.to_base[new]) =
                    (Some(new as u32), Some(old as u32));
            }
        }
        if !is_same && !self.base[old].is_leaf() && !self.side[new].is_leaf() {
            self.pair_children(old, new);
        }
    }

    fn pair_unique_items(&mut self) {
        let [olds, news] = [self.base, self.side].map(|tree| {
            unique(
                tree.subtree(ROOT)
                    .skip(1)
                    .filter(|&id| tree.is_item(id))
                    .map(|id| (tree[id].hash, id)),
            )
        });
        let mut old = ROOT + 1;
        while old < self.base.subtree(ROOT).end {
            let hash = self.base[old].hash;
            match (olds.get(&hash), news.get(&hash)) {
                (Some(&Some(it)), Some(&Some(new))) if it == old => {
                    self.pair_loosely(old, new);
                    old = self.base.subtree(old).end;
                }
                _ => old += 1,
            }
        }
    }

    fn pair_children(&mut self, old: Id, new: Id) {
        let (olds, news): (Vec<_>, Vec<_>) =
            (self.base.children(old).collect(), self.side.children(new).collect());
        self.pair_by(&olds, &news, |tree, id| Some((tree[id].kind, tree[id].name?)));
        self.pair_by_title(&olds, &news);
        let [open_olds, open_news] = self.pair_by_diff(&olds, &news);
        if self.base[old].is(Traits::PROSE) {
            return self.pair_parts(&open_olds, &open_news, true);
        }
        // What is still the same has changed its place among its siblings.
        self.pair_by(&olds, &news, |tree, id| {
            (!tree[id].is(Traits::TOKEN)).then_some(tree[id].hash)
        });
        self.pair_parts(&open_olds, &open_news, false);
        self.pair_edited_items(&open_olds, &open_news);
        // A side may have edited an item as it wrapped or unwrapped it.
        let inner_news = inner_items(self.side, &open_news, &self.found.to_base);
        self.pair_edited_items(&open_olds, &inner_news);
        let inner_olds = inner_items(self.base, &open_olds, &self.found.to_side);
        self.pair_edited_items(&inner_olds, &open_news);
        if olds.len() == news.len() && self.has_shifted_values(&olds, &news) {
            self.found.doubtful.insert(old);
        }
    }

    /// Whether a value went to another's place, in a list that kept its length. From `f(1, 2)` to
    /// `f(2, 3)`, either the `2` moved or each value changed where it was.
    fn has_shifted_values(&self, olds: &[Id], news: &[Id]) -> bool {
        let (base, side) = (self.base, self.side);
        let changed =
            olds.iter().zip(news).filter(|&(&old, &new)| base[old].hash != side[new].hash);
        let is_value = |&old: &Id| {
            let node = &base[old];
            node.is_leaf()
                && !node.is(Traits::TOKEN | Traits::TAG)
                && (node.is(Traits::NUMBER) || !base.is_item(old))
        };
        let left: HashSet<&[u8]> = changed
            .clone()
            .map(|(&old, _)| old)
            .filter(is_value)
            .map(|old| base.text(old))
            .collect();
        changed.map(|(_, &new)| side.text(new)).any(|text| !text.is_empty() && left.contains(text))
    }

    /// Pairs the children that are the only ones with their `key` on both sides.
    fn pair_by<K: std::hash::Hash + Eq>(
        &mut self,
        olds: &[Id],
        news: &[Id],
        key: impl Fn(&Tree, Id) -> Option<K>,
    ) {
        let keyed =
            |tree, ids: &[Id]| unique(ids.iter().filter_map(|&id| Some((key(tree, id)?, id))));
        let (in_base, in_side) = (keyed(self.base, olds), keyed(self.side, news));
        for &old in olds {
            if let Some(key) = key(self.base, old)
                && let (Some(Some(_)), Some(&Some(new))) = (in_base.get(&key), in_side.get(&key))
                && self.is_open(old, new)
            {
                self.pair(old, new);
            }
        }
    }

    /// Pairs the parts of a note that were checked, tagged or renumbered, or got other items under
    /// them. The number of a heading may be a date, so its section must have stayed much the same.
    fn pair_by_title(&mut self, olds: &[Id], news: &[Id]) {
        let (base, side) = (self.base, self.side);
        let titled = |tree: &Tree, ids: &[Id]| {
            unique(ids.iter().filter_map(|&id| Some((tree.title(id)?, id))))
        };
        let (in_base, in_side) = (titled(base, olds), titled(side, news));
        for &old in olds {
            if let Some(title) = base.title(old)
                && let (Some(Some(_)), Some(&Some(new))) =
                    (in_base.get(&title), in_side.get(&title))
                && self.is_open(old, new)
                && (!base[old].is(Traits::SECTION) || self.likeness_of_bodies(old, new) >= EDITED)
            {
                self.pair(old, new);
            }
        }
    }

    /// How alike two sections are, apart from their headings.
    fn likeness_of_bodies(&self, old: Id, new: Id) -> u32 {
        let body = |tree: &Tree, id: Id| {
            Words::of(&tree.source[tree[id + 1].bytes().end..tree[id].bytes().end])
        };
        body(self.base, old).likeness(&body(self.side, new))
    }

    /// Pairs the equal children that every shortest diff keeps, and returns those that are left.
    fn pair_by_diff(&mut self, olds: &[Id], news: &[Id]) -> [Vec<Open>; 2] {
        let mut tokens = HashMap::default();
        let mut token = |paired: Option<Id>, hash: u64| {
            let next = tokens.len() as Token;
            *tokens.entry(paired.ok_or(hash)).or_insert(next)
        };
        let old_tokens: Vec<_> = olds
            .iter()
            .map(|&id| token(self.found.in_side(id).map(|_| id), self.base[id].hash))
            .collect();
        let new_tokens: Vec<_> =
            news.iter().map(|&id| token(self.found.in_base(id), self.side[id].hash)).collect();
        let hunks = certain_hunks(&old_tokens, &new_tokens, &mut self.differ);
        for (old, new) in kept(&hunks, 0..news.len() as u32).flat_map(|run| run.old.zip(run.new)) {
            if self.is_open(olds[old as usize], news[new as usize]) {
                self.pair(olds[old as usize], news[new as usize]);
            }
        }
        let within = |ids: &[Id], gap: usize, range: &Range<u32>| -> Vec<Open> {
            range.clone().map(|at| Open { id: ids[at as usize], gap }).collect()
        };
        [
            hunks.iter().enumerate().flat_map(|(gap, hunk)| within(olds, gap, &hunk.old)).collect(),
            hunks.iter().enumerate().flat_map(|(gap, hunk)| within(news, gap, &hunk.new)).collect(),
        ]
    }

    /// Pairs the parts of a statement, such as its condition or its body, by their places.
    fn pair_parts(&mut self, olds: &[Open], news: &[Open], is_prose: bool) {
        let (base, side) = (self.base, self.side);
        let by_place = |tree: &Tree, open: &[Open], pairs: &[Option<u32>]| {
            let left = open.iter().filter(|it| pairs[it.id].is_none());
            unique(left.map(|it| ((it.gap, tree[it.id].kind), it.id)))
        };
        let (in_base, in_side) =
            (by_place(base, olds, &self.found.to_side), by_place(side, news, &self.found.to_base));
        for &Open { id: old, gap } in olds {
            let key = (gap, base[old].kind);
            let is_part = |new: Id| !(base.is_item(old) && side.is_item(new));
            let in_place =
                in_base.get(&key).copied().flatten().and(in_side.get(&key).copied().flatten());
            if self.found.in_side(old).is_some() || base[old].is(Traits::TOKEN) {
                continue;
            }
            let around = &news
                [news.partition_point(|it| it.gap < gap)..news.partition_point(|it| it.gap <= gap)];
            if let Some(new) = self.wrapped(old, around) {
                self.pair_loosely(old, new);
            } else if let Some(new) = in_place.filter(|&new| self.is_retitled(old, new)) {
                self.pair(old, new);
            } else if let Some(new) = in_place.filter(|&new| self.is_open(old, new) && is_part(new))
            {
                let is_edited = if base[old].is_leaf() {
                    // In running text a changed word is another word, but a number keeps its place.
                    !is_prose || base[old].is(Traits::NUMBER) && side[new].is(Traits::NUMBER)
                } else {
                    let is_frame =
                        base[old].is(Traits::BODY | Traits::MAP) || base[old + 1].is(Traits::TOKEN);
                    is_frame || self.likeness(old, new) >= PART_EDITED
                };
                if is_edited {
                    self.pair_unless_nested(old, new);
                }
            }
        }
    }

    /// Whether a section of a note has only got another heading.
    fn is_retitled(&self, old: Id, new: Id) -> bool {
        self.base[old].is(Traits::SECTION)
            && self.base[old].is(Traits::TITLED)
            && self.is_open(old, new)
            && self.likeness_of_bodies(old, new) == 100
    }

    /// The one copy of the expression `old` inside `news`, as `f(x)` is in `g(f(x))`.
    fn wrapped(&self, old: Id, news: &[Open]) -> Option<Id> {
        let node = &self.base[old];
        if node.is_leaf()
            || node.is(Traits::BODY | Traits::MAP)
            || self.base.is_item(old)
            || news.len() > 8
        {
            return None;
        }
        let inside = news.iter().flat_map(|it| self.side.subtree(it.id).skip(1));
        let mut copies = inside.filter(|&new| self.side[new].hash == node.hash);
        copies.next().filter(|&new| self.is_open(old, new) && copies.next().is_none())
    }

    /// Pairs two like nodes, unless one may be a node inside the other, as an `if` is when a new
    /// `if` or `else if` is put around it. Then the first lines must tell which is meant.
    fn pair_unless_nested(&mut self, old: Id, new: Id) {
        let (base, side) = (self.base, self.side);
        let has_same_head =
            |old: Id, new: Id| Words::of(first_line(base, old)) == Words::of(first_line(side, new));
        let rivals = |(tree, id): (&Tree, Id), (others, other): (&Tree, Id)| {
            let len = tree[id].bytes().len();
            let could_be = |&inner: &Id| {
                others[inner].kind == tree[id].kind && 2 * others[inner].bytes().len() >= len
            };
            let mut inner: Vec<Id> =
                others.subtree(other).skip(1).filter(could_be).take(MAX_NESTED).collect();
            if !inner.is_empty() {
                let own = Words::of(tree.text(id));
                let likeness = |other| own.likeness(&Words::of(others.text(other)));
                let least = likeness(other).min(EDITED_AND_MOVED);
                inner.retain(|&inner| likeness(inner) > least);
            }
            inner
        };
        if base[old].is(Traits::BODY | Traits::MAP) {
            return self.pair(old, new);
        }
        let (inner_news, inner_olds) =
            (rivals((base, old), (side, new)), rivals((side, new), (base, old)));
        if inner_news.is_empty() && inner_olds.is_empty() {
            return self.pair(old, new);
        }
        let inner = inner_news
            .into_iter()
            .map(|new| (old, new))
            .chain(inner_olds.into_iter().map(|old| (old, new)));
        let alike: Vec<_> =
            inner.chain([(old, new)]).filter(|&(old, new)| has_same_head(old, new)).collect();
        match alike[..] {
            [outer] if outer == (old, new) => self.pair(old, new),
            [(old, new)] => self.pair_loosely(old, new),
            _ => {}
        }
    }

    /// Pairs two nodes whose parents need not be a pair.
    fn pair_loosely(&mut self, old: Id, new: Id) {
        if self.is_open(old, new) {
            self.pair(old, new);
            self.loose.push(old);
        }
    }

    fn likeness(&self, old: Id, new: Id) -> u32 {
        Words::of(self.base.text(old)).likeness(&Words::of(self.side.text(new)))
    }

    /// Pairs the items that are clearly most like each other.
    fn pair_edited_items(&mut self, olds: &[Open], news: &[Open]) {
        if olds.is_empty() || news.is_empty() {
            return;
        }
        let left = |tree: &Tree, open: &[Open], pairs: &[Option<u32>]| -> Vec<(Open, Words)> {
            let left =
                open.iter().filter(|it| pairs[it.id].is_none() && !tree[it.id].is(Traits::TOKEN));
            left.map(|it| (*it, Words::of(tree.text(it.id)))).collect()
        };
        let (olds, news) = (
            left(self.base, olds, &self.found.to_side),
            left(self.side, news, &self.found.to_base),
        );
        if olds.len() * news.len() <= MAX_PAIRS {
            return self.pair_best(&olds, &news);
        }
        for olds in olds.chunk_by(|a, b| a.0.gap == b.0.gap) {
            let from = &news[news.partition_point(|it| it.0.gap < olds[0].0.gap)..];
            let news = &from[..from.partition_point(|it| it.0.gap == olds[0].0.gap)];
            if olds.len() * news.len() <= MAX_PAIRS {
                self.pair_best(olds, news);
            }
        }
    }

    fn pair_best(&mut self, olds: &[(Open, Words)], news: &[(Open, Words)]) {
        let (base, side) = (self.base, self.side);
        // A block is known by its first line. That outweighs any items that another took over from it.
        let heads = |tree: &Tree, open: &[(Open, Words)]| {
            unique(open.iter().filter_map(|(it, _)| Some((head(tree, it.id)?, it.id))))
        };
        let new_heads = heads(side, news);
        let namesakes: HashMap<Id, Id> = (heads(base, olds).into_iter())
            .filter_map(|(head, old)| old.zip(*new_heads.get(&head)?))
            .collect();
        let claimed: HashSet<Id> = namesakes.values().copied().collect();
        let score = |(old, old_words): &(Open, Words), (new, new_words): &(Open, Words)| {
            let is_free =
                namesakes.get(&old.id).map_or(!claimed.contains(&new.id), |&it| it == new.id);
            let is_renamed = base[old.id].name != side[new.id].name;
            let has_moved = old.gap != new.gap
                || self.found.in_side(base[old.id].parent()) != Some(side[new.id].parent());
            let least = if is_renamed || has_moved { EDITED_AND_MOVED } else { EDITED };
            let may_pair = is_free
                && base[old.id].kind == side[new.id].kind
                && (!is_renamed || old_words.len() >= RENAMED_WORDS);
            let likeness = match (may_pair, is_renamed || has_moved) {
                (false, _) => 0,
                (true, true) => old_words.likeness(new_words),
                (true, false) => old_words.likeness_as_grown(new_words),
            };
            // Of two that are as like it, the one in its place is meant.
            if likeness >= least { likeness + if old.gap == new.gap { LEAD } else { 0 } } else { 0 }
        };
        let scores: Vec<Vec<u32>> =
            olds.iter().map(|old| news.iter().map(|new| score(old, new)).collect()).collect();
        for (row, (old, _)) in olds.iter().enumerate() {
            if let Some(column) = clear_best(scores[row].iter().copied())
                && clear_best(scores.iter().map(|scores| scores[column])) == Some(row)
                && self.is_open(old.id, news[column].0.id)
            {
                let new = news[column].0.id;
                if self.found.in_side(base[old.id].parent()) == Some(side[new].parent()) {
                    self.pair_unless_nested(old.id, new);
                } else {
                    self.pair_loosely(old.id, new);
                }
            }
        }
    }

    /// Lists what changed its parent, and doubts what may have been edited and copied instead.
    fn note_moves(&mut self) {
        let (base, side) = (self.base, self.side);
        let mut new_children: HashMap<Id, Vec<(Id, Words)>> = HashMap::default();
        for old in std::mem::take(&mut self.loose) {
            let Some(new) = self.found.in_side(old) else { continue };
            let old_home = self.found.in_side(base[old].parent());
            if old_home == Some(side[new].parent()) {
                continue;
            }
            self.found.moved.push(new);
            for around in side.ancestors(new) {
                if !self.found.around_moves.insert(around) {
                    break;
                }
            }
            // `break` and the like turn up anywhere by chance, and so do the steps of similar
            // functions, such as tests.
            let function = |tree: &Tree, id| {
                tree.ancestors(id).find(|&it| tree[it].is(Traits::SCOPE) && tree[it].name.is_some())
            };
            let is_in_other_function = function(base, old)
                .zip(function(side, new))
                .is_some_and(|(from, to)| self.found.in_base(to).is_some_and(|to| to != from));
            if !Words::are_several(base.text(old)) || is_in_other_function {
                self.found.doubtful.insert(old);
            }
            let Some(home) = old_home else { continue };
            let rivals = new_children.entry(home).or_insert_with(|| {
                let new = side.children(home).filter(|&id| self.found.in_base(id).is_none());
                new.take(MAX_PAIRS.isqrt()).map(|id| (id, Words::of(side.text(id)))).collect()
            });
            let words = Words::of(base.text(old));
            let is_rival = |(id, other): &(Id, Words)| {
                let is_like = if base[old].name.is_some() {
                    side[*id].name == base[old].name
                } else {
                    words.likeness(other) >= EDITED
                };
                side[*id].kind == base[old].kind && !side.subtree(*id).contains(&new) && is_like
            };
            if rivals.iter().any(is_rival) {
                self.found.doubtful.insert(old);
            }
        }
    }
}

fn first_line<'a>(tree: &Tree<'a>, id: Id) -> &'a [u8] {
    tree.text(id).lines().next().unwrap_or_default()
}

/// Stands for the first line of a block, if that has any words.
fn head(tree: &Tree, id: Id) -> Option<u64> {
    let line = first_line(tree, id);
    let words = Words::of(line).iter().reduce(|sum, word| digest((sum, word)));
    words.filter(|_| line.len() < tree.text(id).len())
}

/// The first items without a pair that lie inside those of the `open` nodes that have none.
fn inner_items(tree: &Tree, open: &[Open], pairs: &[Option<u32>]) -> Vec<Open> {
    let inside = open
        .iter()
        .filter(|it| pairs[it.id].is_none())
        .flat_map(|it| tree.subtree(it.id).skip(1).map(|id| Open { id, ..*it }));
    let is_outer = |it: &Open| {
        tree.ancestors(it.id)
            .take_while(|&id| pairs[id].is_none())
            .filter(|&id| tree.is_item(id))
            .count()
            <= 2
    };
    inside
        .filter(|it| pairs[it.id].is_none() && tree.is_item(it.id) && is_outer(it))
        .take(MAX_PAIRS.isqrt())
        .collect()
}

/// For each key, the node that has it, or `None` if several do.
fn unique<K: std::hash::Hash + Eq>(keyed: impl Iterator<Item = (K, Id)>) -> HashMap<K, Option<Id>> {
    let mut found = HashMap::default();
    for (key, id) in keyed {
        found.entry(key).and_modify(|only| *only = None).or_insert(Some(id));
    }
    found
}

/// The place of the highest of `scores`, if it has a [`LEAD`] over all others and over 0.
fn clear_best(scores: impl Iterator<Item = u32>) -> Option<usize> {
    let (mut best, mut second) = ((0, 0), 0);
    for (at, score) in scores.enumerate() {
        second = second.max(score.min(best.0));
        best = best.max((score, at));
    }
    (best.0 >= second + LEAD).then_some(best.1)
}
