//! What both sides seem to have deleted, while one of them only wrote it anew in another place or
//! form. The other side's deletion would then be lost:
//!
//! ```text
//! base           ours          theirs
//! import a, b    import a      import a
//!                import b
//! ```

use std::ops::Range;

use foldhash::HashSet;

use super::expected::Findings;
use super::likeness::Words;
use super::matching::Matching;
use crate::merge::resolve::overlap::{BASE, OURS};
use crate::merge::surplus;
use crate::tree::words::runs_of_letters;
use crate::tree::{Id, ROOT, Traits, Tree, digest};

/// If one side's new text has this share of the words that both deleted, in percent, that side
/// moved and edited what the other wanted gone.
const REVIVED: u32 = 75;

/// A line is back if this share of its words is, in percent. With that much, the matching takes it
/// for edited.
const BACK: usize = 50;

/// No more pairs of a deletion and an addition than this are compared.
const MAX_PAIRS: usize = 1 << 18;

/// The outermost nodes of `base` that neither side has.
fn gone(base: &Tree, matchings: [&Matching; 2]) -> impl Iterator<Item = Id> {
    let is_gone = move |id: Id| matchings.iter().all(|matching| matching.in_side(id).is_none());
    base.subtree(ROOT).filter(move |&id| is_gone(id) && !is_gone(base[id].parent()))
}

/// A line that both sides seem to have deleted from, and whose words `result` has too often. It
/// holds however the sides' new text was read.
pub(super) fn line(
    trees: [&Tree; 3],
    matchings: [&Matching; 2],
    result: &Tree,
) -> Option<Range<usize>> {
    let base = Some(trees[BASE]).filter(|base| base[ROOT].is(Traits::DOCUMENT))?;
    let places = gone(base, matchings).map(|id| base[id].bytes()).collect();
    surplus::line(trees.map(|tree| tree.source), result.source, places, BACK).map(|(line, _)| line)
}

/// Where both sides deleted an item or some prose that one of them has added elsewhere, more or less
/// edited.
pub(super) fn items(
    trees: [&Tree; 3],
    matchings: [&Matching; 2],
    found: &Findings,
) -> Vec<Range<usize>> {
    let base = trees[BASE];
    let items = gone(base, matchings).filter(|&id| base.is_item(id));
    let deleted: Vec<_> =
        items.map(|id| base[id].bytes()).chain(found.deleted.iter().cloned()).collect();
    if deleted.len() * found.added.len() > MAX_PAIRS {
        return deleted;
    }
    let mut added = Vec::new();
    for (side, nodes, _) in found.added.iter().filter(|_| !deleted.is_empty()) {
        let tree = trees[*side];
        let (first, last) = (nodes[0], nodes[nodes.len() - 1]);
        if tree[tree[first].parent()].is(Traits::PROSE) {
            added.push((
                Words::of(&tree.source[tree[first].bytes().start..tree[last].bytes().end]),
                true,
            ));
        }
        let inside = (first..tree.subtree(last).end)
            .filter(|&id| tree.is_item(id) && matchings[side - OURS].in_base(id).is_none());
        added.extend(
            inside.take(MAX_PAIRS / deleted.len()).map(|id| (Words::of(tree.text(id)), false)),
        );
    }
    let is_revived = |place: &&Range<usize>| {
        let words = Words::of(&trees[BASE].source[(*place).clone()]);
        added.iter().any(|(new, is_prose)| if *is_prose { words.share_in(new) } else { words.likeness(new) } >= REVIVED && words.len() > 0)
    };
    deleted.iter().filter(is_revived).cloned().collect()
}

/// Where both sides deleted a part of a statement whose very words one of them has added elsewhere.
pub(super) fn parts(
    trees: [&Tree; 3],
    matchings: [&Matching; 2],
    found: &Findings,
) -> Vec<Range<usize>> {
    let base = trees[BASE];
    let spelling = |text| runs_of_letters(text).map(digest).reduce(|sum, it| digest((sum, it)));
    let is_part = |&id: &Id| {
        !base.is_item(id)
            && !base[id].is(Traits::TOKEN)
            && !base[base[id].parent()].is(Traits::PROSE)
    };
    let parts: Vec<Id> = gone(base, matchings).filter(is_part).collect();
    // Brackets, quotes and spaces can make the same words longer, but not by this much.
    let longest = parts.iter().map(|&id| 4 * base.text(id).len() + 16).max().unwrap_or(0);
    let mut added = HashSet::default();
    for (side, nodes, _) in &found.added {
        let (tree, matching) = (trees[*side], matchings[side - OURS]);
        let new = nodes.iter().flat_map(|&id| tree.subtree(id));
        let new =
            new.filter(|&id| matching.in_base(id).is_none() && tree.text(id).len() <= longest);
        added.extend(new.filter_map(|id| spelling(tree.text(id))));
    }
    let is_revived = |&id: &Id| spelling(base.text(id)).is_some_and(|it| added.contains(&it));
    parts.into_iter().filter(is_revived).map(|id| base[id].bytes()).collect()
}
