//! Finds the most similar line in the whole old file, without comparing them all.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::pairs::{PairSets, Probe};

/// The fewest shared pairs that count as a match away from the hunk.
pub(super) const THRESHOLD: u32 = 10;

/// An index from pairs to the old lines that have them, built when first needed.
#[derive(Default)]
pub(super) struct Search {
    lines_with: HashMap<u16, Vec<u32>>,
    /// For each old line, the last query that compared it.
    compared: Vec<u32>,
    query: u32,
}

/// Greater is better: more shared pairs, then nearer, then later.
type Rank = (u32, Reverse<u32>, u32);

impl Search {
    /// The line that shares most pairs with `probe`, and of those the nearest to `near`.
    ///
    /// The probe's pairs are looked up rarest first. A line that had none of the earlier ones can
    /// share only the remaining ones, so the common pairs are seldom looked up at all.
    pub(super) fn best(&mut self, old: &PairSets, probe: &Probe, near: u32) -> Option<u32> {
        if probe.pairs().iter().map(|pair| pair.count).sum::<u32>() < THRESHOLD {
            return None;
        }
        if self.query == 0 {
            self.index(old);
        }
        self.query += 1;

        let frequency = |value| self.lines_with.get(&value).map_or(0, Vec::len);
        let mut wanted: Vec<_> = probe.pairs().iter().map(|p| (frequency(p.value), *p)).collect();
        wanted.sort_unstable_by_key(|(frequency, _)| *frequency);
        let mut possible: u32 = wanted.iter().map(|(_, pair)| pair.count).sum();

        let mut best: Option<Rank> = None;
        for (_, pair) in wanted {
            if let Some(lines) = self.lines_with.get_mut(&pair.value) {
                let mut spent = 0;
                for line in outward(lines, near) {
                    let rank = |shared| (shared, Reverse(line.abs_diff(near)), line);
                    if possible < THRESHOLD || Some(rank(possible)) < best {
                        break;
                    }
                    if old.size(line) < THRESHOLD {
                        spent += 1;
                    } else if self.compared[line as usize] != self.query {
                        self.compared[line as usize] = self.query;
                        let shared = probe.shared(old.pairs(line));
                        best = best.max((shared >= THRESHOLD).then(|| rank(shared)));
                    }
                }
                if spent > lines.len() / 8 {
                    lines.retain(|&line| old.size(line) >= THRESHOLD);
                }
            }
            possible -= pair.count;
        }
        best.map(|(_, _, line)| line)
    }

    fn index(&mut self, old: &PairSets) {
        self.compared = vec![0; old.len() as usize];
        for line in (0..old.len()).filter(|&line| old.size(line) >= THRESHOLD) {
            for pair in old.pairs(line).iter().filter(|pair| pair.count > 0) {
                self.lines_with.entry(pair.value).or_default().push(line);
            }
        }
    }
}

/// Sorted `lines` by distance from `near`, the later of two equally near ones first.
fn outward(lines: &[u32], near: u32) -> impl Iterator<Item = u32> {
    let (mut before, mut after) = lines.split_at(lines.partition_point(|&line| line < near));
    std::iter::from_fn(move || match (before.last(), after.first()) {
        (Some(earlier), Some(later)) if near - earlier < later - near => before.split_off_last(),
        (_, Some(_)) => after.split_off_first(),
        (_, None) => before.split_off_last(),
    })
    .copied()
}
