//! Finding short sentences that moved as they were edited, and so share no passage.

use std::cmp::Reverse;
use std::ops::Range;

use foldhash::HashMap;

use super::passages::MAX_PLACES;
use super::token::Token;

/// Fewer shared words than this are chance, however short the sentences.
const FEWEST_SHARED: usize = 3;

/// Some sentences, as ranges of one list of tokens.
pub(super) struct Sentences<'a> {
    pub(super) tokens: &'a [Token],
    pub(super) ranges: Vec<Range<usize>>,
}

impl Sentences<'_> {
    fn words(&self, nth: usize) -> impl Iterator<Item = u64> {
        self.tokens[self.ranges[nth].clone()].iter().filter(|it| it.is_word()).map(|it| it.key)
    }
}

/// Pairs sentences that share more than half of the words of each, the most alike first.
pub(super) fn pairs(a: &Sentences<'_>, b: &Sentences<'_>) -> Vec<[Range<usize>; 2]> {
    if a.ranges.len() > b.ranges.len() {
        return pairs(b, a).into_iter().map(|[b, a]| [a, b]).collect();
    } else if a.ranges.is_empty() {
        return Vec::new();
    }
    // The side with fewer sentences is indexed, and each word lists only the first that have it.
    let mut having = HashMap::<u64, Vec<usize>>::default();
    let sizes: Vec<_> = (0..a.ranges.len()).map(|x| a.words(x).count()).collect();
    for (x, word) in (0..a.ranges.len()).flat_map(|x| a.words(x).map(move |word| (x, word))) {
        let list = having.entry(word).or_default();
        if list.len() < MAX_PLACES && list.last() != Some(&x) {
            list.push(x);
        }
    }
    let (mut alike, mut votes) = (Vec::new(), Vec::new());
    for y in 0..b.ranges.len() {
        votes.clear();
        votes.extend(b.words(y).filter_map(|word| having.get(&word)).flatten().copied());
        votes.sort_unstable();
        let size = b.words(y).count();
        for votes in votes.chunk_by(usize::eq) {
            let (x, shared) = (votes[0], votes.len());
            if shared >= FEWEST_SHARED && 2 * shared > size.max(sizes[x]) {
                alike.push((Reverse(shared), x, y));
            }
        }
    }
    alike.sort_unstable();
    let [mut a_left, mut b_left] = [a, b].map(|side| vec![true; side.ranges.len()]);
    alike.retain(|&(_, x, y)| {
        let are_left = a_left[x] && b_left[y];
        if are_left {
            (a_left[x], b_left[y]) = (false, false);
        }
        are_left
    });
    alike.into_iter().map(|(_, x, y)| [a.ranges[x].clone(), b.ranges[y].clone()]).collect()
}
