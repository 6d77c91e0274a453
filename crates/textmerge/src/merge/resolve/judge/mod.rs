//! The judge, which accepts a result only on evidence.
//!
//! It reads the base, both sides and the result as trees. `matching` finds what each side did to
//! the base. From that, `expected` and `siblings` work out the one tree that has both sides' edits,
//! or object where there is none. A result is accepted if it reads as just that tree, has no fault
//! that the sides lack, and has no clash of `names`. How the result came about plays no part.

mod additions;
mod changelog;
mod claims;
mod expected;
mod likeness;
mod matching;
mod names;
mod revived;
mod siblings;
mod surroundings;

use std::cell::OnceCell;
use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashSet;

use self::expected::Merger;
pub(super) use self::expected::{Findings, Merged, Shape};
use self::matching::Matching;
use self::names::Names;
use super::literal;
use super::overlap::{BASE, OURS, THEIRS};
use crate::merge::Rules;
use crate::tree::{Id, ROOT, Traits, Tree};

/// A side's tree, and what it did to the base.
pub(super) struct Side<'a> {
    pub(super) tree: Tree<'a>,
    matching: Matching,
}

impl<'a> Side<'a> {
    pub(super) fn new(base: &Tree, tree: Tree<'a>) -> Self {
        Self { matching: Matching::new(base, &tree), tree }
    }
}

/// Judges results for three versions of a file.
pub(super) struct Judge<'a> {
    /// The base, ours and theirs.
    pub(super) trees: [&'a Tree<'a>; 3],
    matchings: [&'a Matching; 2],
    pub(super) expected: Merged,
    pub(super) found: Findings,
    is_changelog: bool,
    /// The identifiers that a side touched, and what each version does with them.
    touched: HashSet<&'a [u8]>,
    names: OnceCell<[Names<'a>; 3]>,
}

impl<'a> Judge<'a> {
    /// `rules` say which guesses the caller allows.
    pub(super) fn new(
        base: &'a Tree,
        [ours, theirs]: [&'a Side; 2],
        rules: Rules,
        path: &[u8],
    ) -> Self {
        let (trees, matchings) =
            ([base, &ours.tree, &theirs.tree], [&ours.matching, &theirs.matching]);
        let is_changelog = changelog::is_changelog(path, &ours.tree);
        let mut merger = Merger {
            trees,
            matchings,
            rules,
            is_changelog,
            found: Findings::default(),
            placed: Default::default(),
        };
        let expected = merger.root();
        let mut found = merger.found;
        if !is_changelog && changelog::ships_unseen(path, trees) {
            found.objections.push(base[ROOT].bytes());
        }
        found.objections.extend(names::added_twice(trees, &found.added));
        found.objections.extend(revived::items(trees, matchings, &found));
        found.objections.extend(revived::parts(trees, matchings, &found));
        found.objections.extend(shared_counters(trees, matchings, &found));
        Self {
            trees,
            matchings,
            expected,
            found,
            is_changelog,
            touched: names::touched(trees, matchings),
            names: OnceCell::new(),
        }
    }

    /// Accepts `result`, or gives the bytes of the base at which it is not what is expected.
    pub(super) fn check(&self, result: &Tree) -> Result<(), Range<usize>> {
        if let Some(place) = self.found.objections.first() {
            return Err(place.clone());
        }
        let whole = self.trees[BASE][ROOT].bytes();
        self.compare(&self.expected, result, ROOT, &whole)?;
        revived::line(self.trees, self.matchings, result).map_or(Ok(()), Err)?;
        let versions = || {
            self.names
                .get_or_init(|| self.trees.map(|tree| Names::of(tree, &self.touched)))
                .each_ref()
        };
        let is_faulty = result.faults > names::bound(self.trees.map(|tree| tree.faults))
            || mixes_line_ends(result.source)
                && !self.trees.iter().any(|tree| mixes_line_ends(tree.source))
            || self.is_changelog && changelog::misfiles_an_entry(self.trees, result)
            || Names::of(result, &self.touched).clash(versions());
        if is_faulty { Err(whole) } else { Ok(()) }
    }

    /// Compares the node `id` of `result` with `expected`, which stands near `place` of the base.
    fn compare(
        &self,
        expected: &Merged,
        result: &Tree,
        id: Id,
        place: &Range<usize>,
    ) -> Result<(), Range<usize>> {
        let place = expected.at[BASE].map_or(place.clone(), |old| self.trees[BASE][old].bytes());
        let (side, own) = expected.on_a_side();
        let model = &self.trees[side][own];
        let is_right = match &expected.shape {
            _ if model.kind != result[id].kind => false,
            Shape::Side(_) => model.hash == result[id].hash,
            Shape::Literal => {
                let texts = [BASE, OURS, THEIRS]
                    .map(|it| expected.at[it].map_or(&[][..], |id| self.trees[it].text(id)));
                result[id].is_leaf()
                    && literal::is_merge(texts, model.is(Traits::COMMENT), result.text(id))
            }
            Shape::Children(children) => return self.compare_children(children, result, id, place),
        };
        if is_right { Ok(()) } else { Err(place) }
    }

    fn compare_children(
        &self,
        children: &[Merged],
        result: &Tree,
        id: Id,
        whole: Range<usize>,
    ) -> Result<(), Range<usize>> {
        let mut actual = result.children(id);
        let mut place = whole.start..whole.start;
        for group in children.chunk_by(|a, b| a.group.is_some() && a.group == b.group) {
            let mut left: Vec<&Merged> = group.iter().collect();
            while !left.is_empty() {
                let child = actual.next().ok_or(place.start..whole.end)?;
                // Within a group, each side's nodes keep their order.
                let next = |side: usize| left.iter().position(|it| it.at[side].is_some());
                let mut turns = [next(OURS), next(THEIRS)].into_iter().flatten();
                let nth = match turns.clone().min() {
                    Some(first) if group.len() == 1 => {
                        self.compare(left[first], result, child, &place).map(|()| first)?
                    }
                    _ => turns
                        .find(|&nth| self.compare(left[nth], result, child, &place).is_ok())
                        .ok_or(place.clone())?,
                };
                if let Some(old) = left.remove(nth).at[BASE] {
                    place = self.trees[BASE][old].bytes().end..self.trees[BASE][old].bytes().end;
                }
            }
        }
        if actual.next().is_none() { Ok(()) } else { Err(place) }
    }
}

/// The lists that each side made longer or shorter by as much as both changed some number. That is
/// most likely its length, which the merge would have to change twice.
fn shared_counters(
    trees: [&Tree; 3],
    matchings: [&Matching; 2],
    found: &Findings,
) -> Vec<Range<usize>> {
    let number = |version: usize, id: Id| claims::number(trees[version].text(id));
    // The number itself may have no partner, though the entry around it has.
    let in_its_place = |side: usize, old: Id| {
        let mut around = [old].into_iter().chain(trees[BASE].ancestors(old)).take(3);
        let (outer, new) = around.find_map(|it| Some((it, matchings[side - OURS].in_side(it)?)))?;
        (trees[BASE].subtree(outer).len() == trees[side].subtree(new).len())
            .then(|| new + old - outer)
    };
    let step = |old: Id| {
        let count = number(BASE, old)?;
        let [ours, theirs] = [OURS, THEIRS].map(|side| number(side, in_its_place(side, old)?));
        ours.filter(|_| ours == theirs)?.checked_sub(count)
    };
    let numbers = trees[BASE].subtree(ROOT).filter(|&id| {
        !found.growth.is_empty() && trees[BASE][id].is(Traits::NUMBER | Traits::LITERAL)
    });
    let steps: Vec<isize> = numbers.filter_map(step).filter(|&step| step != 0).collect();
    let is_counted =
        |([ours, theirs], _): &&([isize; 2], Range<usize>)| ours == theirs && steps.contains(ours);
    found.growth.iter().filter(is_counted).map(|(_, place)| place.clone()).collect()
}

fn mixes_line_ends(text: &[u8]) -> bool {
    let crlf = text.find_iter("\r\n").count();
    crlf > 0 && crlf < text.find_iter("\n").count()
}
