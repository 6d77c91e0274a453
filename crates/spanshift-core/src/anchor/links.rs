//! The result of aligning: which stretches of tokens correspond.

use std::ops::Range;

use super::Status;
use super::token::Texts;
use super::words::Bits;

/// A link that is worth this much owns its tokens.
pub(super) const FIRM: Bits = 30.0;

/// A stretch of old tokens and a stretch of new ones. Either may be empty.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Pair {
    pub(super) old: Range<usize>,
    pub(super) new: Range<usize>,
}

impl Pair {
    pub(super) fn run(old: usize, new: usize, len: usize) -> Self {
        Self { old: old..old + len, new: new..new + len }
    }

    /// The part of a run of equal tokens that lies `offsets` from its start.
    pub(super) fn part(&self, offsets: Range<usize>) -> Self {
        Self::run(self.old.start + offsets.start, self.new.start + offsets.start, offsets.len())
    }

    pub(super) fn is_followed_by(&self, next: &Self) -> bool {
        (self.old.end, self.new.end) == (next.old.start, next.new.start)
    }

    pub(super) fn is_one_sided(&self) -> bool {
        self.old.is_empty() || self.new.is_empty()
    }
}

/// One end of a stretch of tokens.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum End {
    Start,
    End,
}

impl End {
    pub(super) const BOTH: [Self; 2] = [Self::Start, Self::End];

    /// The boundary at this end of `tokens`.
    pub(super) fn of(self, tokens: &Range<usize>) -> usize {
        if self == Self::Start { tokens.start } else { tokens.end }
    }

    /// The token that lies `steps` outward from the first one inside this end, which is at the
    /// boundary `at`. Before the start of a text, it wraps around to one that does not exist.
    pub(super) fn outward(self, at: usize, steps: usize) -> usize {
        match self {
            Self::Start => at.wrapping_sub(steps),
            Self::End => (at + steps).wrapping_sub(1),
        }
    }
}

/// Which ends of a [`Pair`] are known to correspond.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Anchored {
    Both,
    Left,
    Right,
}

/// Old tokens and the new ones that they became. Neither side is empty, and no token is in two.
#[derive(Clone, Debug)]
pub(super) struct Link {
    pub(super) at: Pair,
    /// Whether the tokens are equal one for one. If not, the two sides are spelled alike.
    pub(super) equal: bool,
    pub(super) moved: bool,
}

impl Link {
    pub(super) fn equal(at: Pair) -> Self {
        Self { at, equal: true, moved: false }
    }

    pub(super) fn alike(at: Pair) -> Self {
        Self { at, equal: false, moved: false }
    }

    pub(super) fn status(&self) -> Status {
        if self.moved { Status::Moved } else { Status::Kept }
    }

    /// The old tokens that the link's `new` token comes from. A respelling cannot be divided.
    pub(super) fn source_of(&self, new: usize) -> Range<usize> {
        let offset = new - self.at.new.start;
        if self.equal { self.at.part(offset..offset + 1).old } else { self.at.old.clone() }
    }

    /// Whether the link is worth `bits`, found without reading all of a long one.
    pub(super) fn is_worth(&self, bits: Bits, texts: &Texts) -> bool {
        self.equal
            && (self.at.old.len() as Bits >= bits || texts.old_bits(self.at.old.clone()) >= bits)
    }
}

/// The unlinked tokens around one place in the old text, and what faces them in the new text.
pub(super) struct Gap {
    pub(super) old: Range<usize>,
    /// The unlinked new tokens that follow the link before this gap.
    pub(super) after_left: Range<usize>,
    /// The unlinked new tokens that precede the link after this gap.
    pub(super) before_right: Range<usize>,
}

impl Gap {
    /// Both sides, if the same two links bound the gap in both texts.
    pub(super) fn closed(&self) -> Option<Pair> {
        let pair = Pair { old: self.old.clone(), new: self.after_left.clone() };
        (self.after_left == self.before_right).then_some(pair)
    }
}

/// Links in the order of the old text, with their order in the new.
pub(super) struct Links {
    pub(super) all: Vec<Link>,
    by_new: Vec<usize>,
    lens: [usize; 2],
}

impl Links {
    /// Sorts `all`, and joins runs of equal tokens that continue each other.
    pub(super) fn new(mut all: Vec<Link>, texts: &Texts) -> Self {
        all.sort_by_key(|link| link.at.old.start);
        all.dedup_by(|next, last| {
            let continues = last.equal && next.equal && last.at.is_followed_by(&next.at);
            if continues {
                (last.at.old.end, last.at.new.end) = (next.at.old.end, next.at.new.end);
            }
            continues
        });
        let mut by_new: Vec<_> = (0..all.len()).collect();
        by_new.sort_by_key(|&index| all[index].at.new.start);
        Self { all, by_new, lens: [texts.old.len(), texts.new.len()] }
    }

    /// The indices of the links that hold any of the old `tokens`. If there are none, the range
    /// starts at the next link.
    pub(super) fn over_old(&self, tokens: &Range<usize>) -> Range<usize> {
        let first = self.all.partition_point(|link| link.at.old.end <= tokens.start);
        let holds = |link: &Link| link.at.old.start < tokens.end;
        // Most spans have a link or two, so the search for the last widens from the first.
        let rest = &self.all[first..];
        let mut bounds = std::iter::successors(Some(1), |bound| Some(2 * bound));
        let bound = bounds.find(|&bound| !rest.get(bound).is_some_and(holds)).unwrap_or(0);
        first..first + rest[..bound.min(rest.len())].partition_point(holds)
    }

    /// The links that hold any of the new `tokens`.
    pub(super) fn over_new(&self, tokens: Range<usize>) -> impl Iterator<Item = &Link> {
        self.by_new[self.new_rank(tokens.start)..]
            .iter()
            .map(|&index| &self.all[index])
            .take_while(move |link| link.at.new.start < tokens.end)
    }

    /// How many links end at or before the new `token`.
    fn new_rank(&self, token: usize) -> usize {
        self.by_new.partition_point(|&index| self.all[index].at.new.end <= token)
    }

    /// The unlinked new tokens around `at`, which is not inside a link.
    pub(super) fn new_gap(&self, at: usize) -> Range<usize> {
        let rank = self.new_rank(at);
        let link = |rank: usize| self.by_new.get(rank).map(|&index| &self.all[index].at.new);
        let start = rank.checked_sub(1).and_then(link).map_or(0, |new| new.end);
        start..link(rank).map_or(self.lens[1], |new| new.start)
    }

    /// The gap before the link at `index`, which may be one past the last.
    pub(super) fn gap_before(&self, index: usize) -> Gap {
        let left = index.checked_sub(1).map(|left| &self.all[left].at);
        let [old_start, new_start] = left.map_or([0, 0], |at| [at.old.end, at.new.end]);
        let right = self.all.get(index).map(|link| &link.at);
        let [old_end, new_end] = right.map_or(self.lens, |at| [at.old.start, at.new.start]);
        Gap {
            old: old_start..old_end,
            after_left: self.new_gap(new_start),
            before_right: self.new_gap(new_end),
        }
    }
}
