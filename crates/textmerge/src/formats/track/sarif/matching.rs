//! Which finding of a new scan continues each old one.
//!
//! Only findings of one tool and rule in one file can match, and each at most once. The passes go
//! from the surest sign to the weakest, so that of two calls to `eval` on one line, the old one
//! takes the finding at its own column, and the other is new.

use std::collections::BTreeSet;
use std::hash::Hash;
use std::ops::RangeInclusive;

use foldhash::HashMap;

/// A finding, placed in the new revision.
#[derive(Default)]
pub(super) struct Sighting {
    /// The tool, the rule and the path.
    pub(super) kind: [String; 3],
    pub(super) message: String,
    /// The message without what moving or formatting changes.
    pub(super) gist: String,
    /// The byte at which it starts.
    pub(super) start: Option<usize>,
    /// The bytes of the line that it starts on. For an old one that may have become several.
    pub(super) line: Option<RangeInclusive<usize>>,
    /// In its own revision. With none, it has no place in its file.
    pub(super) words: Option<Words>,
    /// Whether an old one's text was found unchanged, in one place.
    pub(super) is_intact: bool,
}

/// The words at a finding, which are what a formatter leaves alone.
pub(super) struct Words {
    pub(super) line: String,
    /// The first few from its start on.
    pub(super) onward: String,
}

/// Where a pass lets an old finding look, if it takes part.
type Reach = fn(&Sighting) -> Option<RangeInclusive<usize>>;

/// The start of a new finding that has no place.
const NOWHERE: usize = usize::MAX;
const ANYWHERE: RangeInclusive<usize> = 0..=NOWHERE;

/// For each of `new`, the index of its match among `old`.
pub(super) fn pair(old: &[Sighting], new: &[Sighting]) -> Vec<Option<usize>> {
    let mut pairs =
        Pairs { old, new, of_new: vec![None; new.len()], is_taken: vec![false; old.len()] };
    let at_start: Reach = |old| old.start.map(|start| start..=start);
    let on_line: Reach = |old| old.line.clone();
    for reach in [at_start, on_line] {
        pairs.pass(reach, |it| Some(&it.message));
        pairs.pass(reach, |it| Some(&it.gist));
    }
    // The tool has reworded its message about the same text.
    pairs.pass(|old| old.start.filter(|_| old.is_intact).map(|at| at..=at), |_| Some(()));
    // The text was lost or has several copies, and the new scan knows better where it is.
    let astray: Reach = |old| (!old.is_intact).then_some(ANYWHERE);
    pairs.pass(astray, |it| Some((&it.gist, &it.words.as_ref()?.line)));
    pairs.pass(astray, |it| Some((&it.gist, &it.words.as_ref()?.onward)));
    // Findings about a whole file or none, or in one that cannot be read, are only counted.
    let unplaced: Reach = |old| old.words.is_none().then_some(ANYWHERE);
    let among_unplaced: Reach = |old| (!old.is_intact).then_some(NOWHERE..=NOWHERE);
    for reach in [unplaced, among_unplaced] {
        pairs.pass(reach, |it| Some(&it.message));
        pairs.pass(reach, |it| Some(&it.gist));
    }
    pairs.of_new
}

struct Pairs<'a> {
    old: &'a [Sighting],
    new: &'a [Sighting],
    of_new: Vec<Option<usize>>,
    is_taken: Vec<bool>,
}

impl<'a> Pairs<'a> {
    /// Gives each free old finding the first free new one within its `reach` that has its `key`.
    fn pass<K: Hash + Eq>(&mut self, reach: Reach, key: impl Fn(&'a Sighting) -> Option<K>) {
        let mut free = HashMap::<_, BTreeSet<_>>::default();
        for (index, new) in self.new.iter().enumerate().filter(|it| self.of_new[it.0].is_none()) {
            if let Some(key) = key(new) {
                let start = new.start.unwrap_or(NOWHERE);
                free.entry((&new.kind, key)).or_default().insert((start, index));
            }
        }
        for (index, old) in self.old.iter().enumerate() {
            if !self.is_taken[index]
                && let Some((reach, key)) = reach(old).zip(key(old))
                && let Some(free) = free.get_mut(&(&old.kind, key))
                && let Some(&found) = free.range((*reach.start(), 0)..).next()
                && reach.contains(&found.0)
            {
                free.remove(&found);
                (self.of_new[found.1], self.is_taken[index]) = (Some(index), true);
            }
        }
    }
}
