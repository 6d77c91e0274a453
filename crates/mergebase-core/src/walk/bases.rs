//! Merge bases: where the colours of two sides first meet.

use std::cmp::Reverse;

use foldhash::HashSet;

use super::frontier::{Colors, Frontier, Visit};
use super::reach;
use super::reader::{Reader, Step};
use crate::Graph;

const LEFT: Colors = 1;
const RIGHT: Colors = 2;
const BOTH: Colors = LEFT | RIGHT;
/// A proper ancestor of a common ancestor, and so no base.
const PRUNED: Colors = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Want {
    /// The walk may end as soon as it is sure of its first base.
    First,
    All,
}

/// The best commits that are ancestors of one of `left` and of one of `right`, in the order found.
pub(super) fn between<G: Graph>(
    reader: &mut Reader<G>,
    left: &[G::Id],
    right: &[G::Id],
    want: Want,
) -> Step<Vec<G::Id>, G> {
    let mut frontier = Frontier::new(|colors| if colors > BOTH { 0 } else { colors as usize });
    frontier.start(reader, left, LEFT)?;
    frontier.start(reader, right, RIGHT)?;
    let mut candidates = Vec::new();
    loop {
        let [left, right, both] = [LEFT, RIGHT, BOTH].map(|side| frontier.holds(side as usize));
        // A base needs an unpruned path from each side. In topological order both paths cross the
        // queue; out of it, one may end at a commit that was visited too early.
        let may_meet = both || if frontier.is_ordered() { left && right } else { left || right };
        let Some(visit) = may_meet.then(|| frontier.pop()).flatten() else { break };
        let mut colors = visit.colors;
        if colors == BOTH {
            candidates.push(visit);
            if want == Want::First && visit.generation.is_known() {
                return Ok(unpruned(&frontier, &candidates));
            }
            colors |= PRUNED;
        }
        frontier.spread(reader, &visit, colors)?;
    }
    let candidates = unpruned(&frontier, &candidates);
    // Out of order, the pruning may not have come down from one candidate to another yet.
    if frontier.is_ordered() { Ok(candidates) } else { reach::independent(reader, &candidates) }
}

fn unpruned<G: Graph>(
    frontier: &Frontier<G, impl Fn(Colors) -> usize>,
    candidates: &[Visit<G::Id>],
) -> Vec<G::Id> {
    let kept = candidates.iter().filter(|candidate| frontier.colors(candidate) == BOTH);
    kept.map(|candidate| candidate.commit).collect()
}

/// The best commits that are ancestors of all of `tips`.
///
/// Neighbours in age are joined in rounds, like a tournament: folding the tips into one result
/// would walk from each tip down to the oldest base so far.
pub(super) fn of_all<G: Graph>(reader: &mut Reader<G>, tips: &[G::Id]) -> Step<Vec<G::Id>, G> {
    let mut seen = HashSet::default();
    let mut by_age = Vec::new();
    for &tip in tips.iter().filter(|&&tip| seen.insert(tip)) {
        by_age.push((reader.generation(tip)?, reader.time(tip)?, tip));
    }
    by_age.sort_by_key(|&(generation, time, _)| Reverse((generation, time)));
    let mut round: Vec<_> = by_age.into_iter().map(|(.., tip)| vec![tip]).collect();
    while round.len() > 1 {
        let join = |pair: &[Vec<G::Id>]| match pair {
            [left, right] => between(reader, left, right, Want::All),
            _ => Ok(pair.concat()),
        };
        round = round.chunks(2).map(join).collect::<Result<_, _>>()?;
    }
    Ok(round.pop().unwrap_or_default())
}
