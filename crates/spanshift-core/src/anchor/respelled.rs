//! What becomes of the respelled words that `local` has linked one by one.

use super::links::{Anchored, Link, Pair};
use super::spelling::{letters, likeness};
use super::token::Texts;

/// How alike words must be to count as split or joined. It is above `spelling::ALIKE`, since any neighbour
/// lends a few letters by chance.
const JOINED_ALIKE: f32 = 0.85;

/// Two links keep step if no more than this many tokens lie between them in either text.
const IN_STEP: usize = 3;

/// The most tokens that one respelling joins or splits, as in `e - mail`.
const MOST_JOINED: usize = 4;

/// Drops respelled words that nothing vouches for. In any two paragraphs some words look alike, so
/// one counts only if it keeps step with an equal token, with an end of the gap, or with many others.
pub(super) fn drop_lookalikes(gap: &Pair, anchored: Anchored, links: &mut Vec<Link>) {
    let in_step = |a: &Pair, b: &Pair| {
        let (old, new) = (b.old.start - a.old.end, b.new.start - a.new.end);
        old.max(new) <= IN_STEP
    };
    let start = Pair::run(gap.old.start, gap.new.start, 0);
    let end = Pair::run(gap.old.end, gap.new.end, 0);
    let is_vouched_for = |chain: &&[Link]| {
        chain.len() > 2
            || chain.iter().any(|link| link.equal)
            || anchored != Anchored::Right && in_step(&start, &chain[0].at)
            || anchored != Anchored::Left && in_step(&chain[chain.len() - 1].at, &end)
    };
    if links.iter().any(|link| !link.equal) {
        let chains = links.chunk_by(|a, b| in_step(&a.at, &b.at));
        *links = chains.filter(is_vouched_for).flatten().cloned().collect();
    }
}

/// Widens each respelled word over unlinked neighbours for as long as the two sides grow more
/// alike, which finds words that were split or joined.
pub(super) fn join_neighbours(texts: &Texts, gap: &Pair, links: &mut [Link]) {
    let share = |at: &Pair| spelled_alike(texts, at);
    for index in 0..links.len() {
        if links[index].equal {
            continue;
        }
        let before = index.checked_sub(1).map(|before| &links[before].at);
        let low = before.map_or([gap.old.start, gap.new.start], |at| [at.old.end, at.new.end]);
        let after = links.get(index + 1).map(|after| &after.at);
        let high = after.map_or([gap.old.end, gap.new.end], |at| [at.old.start, at.new.start]);
        let at = &mut links[index].at;
        loop {
            let Pair { old, new } = at.clone();
            let wider = (1..MOST_JOINED).flat_map(|more| {
                [
                    (old.start >= low[0] + more).then(|| (old.start - more..old.end, new.clone())),
                    (new.start >= low[1] + more).then(|| (old.clone(), new.start - more..new.end)),
                    (old.end + more <= high[0]).then(|| (old.start..old.end + more, new.clone())),
                    (new.end + more <= high[1]).then(|| (old.clone(), new.start..new.end + more)),
                ]
            });
            let wider = (wider.flatten().map(|(old, new)| Pair { old, new }))
                .filter(|wider| wider.old.len().max(wider.new.len()) <= MOST_JOINED)
                .map(|wider| (share(&wider), wider))
                .max_by(|a, b| a.0.total_cmp(&b.0));
            match wider {
                Some((alike, wider)) if alike >= JOINED_ALIKE && alike > share(at) => *at = wider,
                _ => break,
            }
        }
    }
}

/// The share of their letters that the two sides have in common. Neither may be empty.
pub(super) fn spelled_alike(texts: &Texts, at: &Pair) -> f32 {
    let (old, new) = (texts.old.slice(at.old.clone()), texts.new.slice(at.new.clone()));
    likeness(&letters(old), &letters(new))
}
