//! The stages of aligning two texts.

use super::links::{Link, Links, Pair};
use super::slide::Slack;
use super::token::Texts;
use super::words::Bits;
use super::{gaps, order, runs, slide};

/// Between sure runs that are further apart than this many tokens, likely runs show the way.
const WIDE_GAP: usize = 150;

/// How much more a move must explain than the edit in place that it would undo.
const MOVE_GAIN: Bits = 40.0;

/// How often moves are weighed.
const ROUNDS: usize = 3;

pub(super) fn align(texts: &Texts) -> (Links, Vec<Slack>) {
    let runs::Runs { sure, likely } = runs::find(texts);
    let (mut skeleton, doubtful) = choose(texts, sure, likely);
    let mut links = gaps::fill(texts, skeleton.clone());
    let mut chains: Vec<_> = doubtful.chunk_by(is_chained).collect();
    // A move changes the gaps around it, which may leave another run unexplained.
    for _ in 0..ROUNDS {
        let gain = |chain: &[Pair]| chain.iter().map(|run| gain(texts, &links, run)).sum::<Bits>();
        let known = skeleton.len();
        let moves = chains.extract_if(.., |chain| gain(chain) >= MOVE_GAIN);
        skeleton.extend(moves.flatten().cloned().map(Link::equal));
        if skeleton.len() == known {
            break;
        }
        links = gaps::fill(texts, skeleton.clone());
    }
    let (mut links, slack) = slide::settle(texts, links);
    order::mark_moved(&mut links.all);
    (links, slack)
}

/// The runs to build on, and the likely runs that must first prove better than an edit in place.
fn choose(texts: &Texts, sure: Vec<Pair>, likely: Vec<Pair>) -> (Vec<Link>, Vec<Pair>) {
    let sure = Links::new(sure.into_iter().map(Link::equal).collect(), texts);
    let likely = Links::new(likely.into_iter().map(Link::equal).collect(), texts);
    let mut all: Vec<_> = sure.all.iter().chain(&likely.all).cloned().collect();
    all.sort_by_key(|link| link.at.old.start);
    order::mark_moved(&mut all);
    let (skeleton, doubtful): (Vec<_>, Vec<_>) = all.into_iter().partition(|link| {
        let over = sure.over_old(&link.at.old);
        let widths = || [sure.gap_before(over.start).old, sure.new_gap(link.at.new.start)];
        !over.is_empty() || !link.moved && widths().iter().any(|gap| gap.len() > WIDE_GAP)
    });
    (skeleton, doubtful.into_iter().map(|link| link.at).collect())
}

/// Whether no more than a corrected word or two divides two runs.
fn is_chained(a: &Pair, b: &Pair) -> bool {
    [(a.old.end, b.old.start), (a.new.end, b.new.start)]
        .iter()
        .all(|&(end, start)| (end..end + 4).contains(&start))
}

/// What `run` is worth, less what `links` make of the same tokens.
fn gain(texts: &Texts, links: &Links, run: &Pair) -> Bits {
    let shared = |a: &std::ops::Range<usize>, b: &std::ops::Range<usize>| {
        a.start.max(b.start)..a.end.min(b.end)
    };
    let old = links.all[links.over_old(&run.old)].iter().filter(|link| link.equal);
    let old: Bits = old.map(|link| texts.old_bits(shared(&link.at.old, &run.old))).sum();
    let new = links.over_new(run.new.clone()).filter(|link| link.equal);
    let new: Bits =
        new.map(|link| texts.bits(&texts.new.ids[shared(&link.at.new, &run.new)])).sum();
    texts.old_bits(run.old.clone()) - old.max(new)
}
