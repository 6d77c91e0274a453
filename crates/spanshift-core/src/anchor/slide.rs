//! Settling insertions and deletions that could stand in several places.
//!
//! Deleting the first sentence of `Team A won. Team B won.` leaves the same text as deleting
//! `A won. Team`. The cut that falls on the strongest breaks is the one that a person made.

use std::ops::Range;

use super::links::{Link, Links, Pair};
use super::scan::{common_prefix, common_suffix};
use super::token::{Break, Texts, Tokens};

/// An insertion or deletion that could as well stand up to `tokens` earlier.
pub(super) struct Slack {
    /// The old tokens that it deletes, or the place where it inserts.
    pub(super) old: Range<usize>,
    pub(super) tokens: usize,
}

/// Moves each insertion and deletion to its best place, and returns in order those that have
/// several.
pub(super) fn settle(texts: &Texts, links: Links) -> (Links, Vec<Slack>) {
    let is_closed: Vec<_> =
        (0..=links.all.len()).map(|index| links.gap_before(index).closed().is_some()).collect();
    // Empty links at both ends of the text let a gap there slide inward.
    let mut all = vec![Link::equal(Pair::run(0, 0, 0))];
    all.extend(links.all);
    all.push(Link::equal(Pair::run(texts.old.len(), texts.new.len(), 0)));
    let mut slack = Vec::new();
    for index in (0..is_closed.len()).filter(|&index| is_closed[index]) {
        if let [left, right] = &mut all[index..index + 2]
            && left.equal
            && right.equal
        {
            slack.extend(slide(texts, &mut left.at, &mut right.at));
        }
    }
    all.retain(|link| !link.at.old.is_empty());
    (Links::new(all, texts), slack)
}

fn slide(texts: &Texts, left: &mut Pair, right: &mut Pair) -> Option<Slack> {
    let (old, new) = (left.old.end..right.old.start, left.new.end..right.new.start);
    let (side, gap, other, junction) = match (old.is_empty(), new.is_empty()) {
        (false, true) => (&texts.old, old, &texts.new, new.start),
        (true, false) => (&texts.new, new, &texts.old, old.start),
        _ => return None,
    };
    let ids = &side.ids;
    let back = common_suffix(&ids[gap.start - left.old.len()..gap.start], &ids[..gap.end]);
    let forward = common_prefix(&ids[gap.start..], &ids[gap.end..gap.end + right.old.len()]);
    let score = |step: usize| {
        let [start, end, junction] = [gap.start, gap.end, junction].map(|at| at + step - back);
        strength(side, start) + strength(side, end) + strength(other, junction)
    };
    let last = (0..=back + forward).max_by_key(|&step| score(step))?;
    let best = score(last);
    let first = (0..=last).find(|&step| score(step) == best)?;
    for at in [&mut left.old.end, &mut left.new.end, &mut right.old.start, &mut right.new.start] {
        *at = *at + last - back;
    }
    (first < last).then(|| Slack { old: left.old.end..right.old.start, tokens: last - first })
}

/// How good a place the break before `token` is for a cut. Of two lines, the less indented is the
/// better, as it starts a block.
fn strength(side: &Tokens, token: usize) -> usize {
    let space = side.text[side.space_before(token)].bytes().rev();
    let indent = space.take(31).take_while(|byte| matches!(byte, b' ' | b'\t')).count();
    match side.breaks[token] {
        level @ (Break::Wrap | Break::Line | Break::Paragraph) => 32 * level as usize - indent,
        level => 32 * level as usize,
    }
}
