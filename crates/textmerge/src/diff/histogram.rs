//! Histogram diff: match the common run that holds the rarest token, and repeat on each side of
//! it. An area whose shared tokens are all frequent is left to Myers.

use super::myers::Myers;
use super::{Hunk, Token, common_prefix, common_suffix};

/// A token that occurs more often than this in an area cannot anchor it.
const MAX_COUNT: u32 = 64;
const NONE: u32 = u32::MAX;

#[derive(Debug, Default)]
pub(super) struct Histogram {
    /// By token, for the old side of the current area; all default between areas.
    occurrences: Vec<Occurrences>,
    /// By old position: the next position of the same token.
    next: Vec<u32>,
}

#[derive(Debug, Clone, Copy, Default)]
struct Occurrences {
    count: u32,
    first: u32,
}

impl Histogram {
    pub(super) fn diff(
        &mut self,
        old: &[Token],
        new: &[Token],
        myers: &mut Myers,
        out: &mut Vec<Hunk>,
    ) {
        let tokens = old.iter().chain(new).max().map_or(0, |&largest| largest as usize + 1);
        self.occurrences.resize(tokens.max(self.occurrences.len()), Occurrences::default());
        self.next.resize(old.len(), NONE);
        let mut areas = vec![Hunk::whole(old, new)];
        while let Some(area) = areas.pop() {
            if area.is_one_sided() {
                area.append_to(out);
                continue;
            }
            let (old_part, new_part) = area.slices(old, new);
            self.index(old_part);
            let run = self.best_run(old_part, new_part);
            old_part.iter().for_each(|&token| self.occurrences[token as usize].count = 0);
            match run.map(|run| run.within(&area)) {
                Some(Hunk { old, new }) => {
                    areas.push(Hunk { old: old.end..area.old.end, new: new.end..area.new.end });
                    areas.push(Hunk {
                        old: area.old.start..old.start,
                        new: area.new.start..new.start,
                    });
                }
                None => myers.diff(old, new, &area, out),
            }
        }
    }

    fn index(&mut self, old: &[Token]) {
        for (at, &token) in old.iter().enumerate().rev() {
            let entry = &mut self.occurrences[token as usize];
            self.next[at] = if entry.count == 0 { NONE } else { entry.first };
            *entry = Occurrences { count: entry.count + 1, first: at as u32 };
        }
    }

    fn best_run(&self, old: &[Token], new: &[Token]) -> Option<Hunk> {
        let count = |token: &Token| self.occurrences[*token as usize].count;
        let (mut best, mut best_len, mut best_count) = (None, 1, MAX_COUNT + 1);
        let mut y = 0;
        while y < new.len() {
            let seed = self.occurrences[new[y] as usize];
            let mut next_y = y + 1;
            let mut x = if (1..=best_count).contains(&seed.count) { seed.first } else { NONE };
            while x != NONE {
                let at = x as usize;
                let up = common_suffix(&old[..at], &new[..y]);
                let down = common_prefix(&old[at..], &new[y..]);
                let rarest = old[at - up..at + down].iter().map(count).min().unwrap_or(NONE);
                if up + down > best_len || rarest < best_count {
                    let range = |from: usize| (from - up) as u32..(from + down) as u32;
                    best = Some(Hunk { old: range(at), new: range(y) });
                    (best_len, best_count) = (up + down, rarest);
                }
                next_y = next_y.max(y + down);
                while (x as usize) < at + down {
                    x = self.next[x as usize];
                }
            }
            y = next_y;
        }
        best.filter(|_| best_count <= MAX_COUNT)
    }
}
