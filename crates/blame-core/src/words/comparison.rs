//! A revision beside one of its parents.

use std::ops::Range;

use super::align::{Alignment, Link};
use super::passages::{Sides, stretches};
use super::pieces::Id;
use super::regions::Region;
use super::token::{Token, tokenize};
use super::{Parent, Syntax};

/// The tokens of some regions of both texts, each region between two edges, and their pairs.
pub(super) struct Comparison {
    pub(super) new: Vec<Token>,
    pub(super) old: Vec<Token>,
    pub(super) old_ids: Vec<Id>,
    pub(super) links: Alignment,
}

impl Comparison {
    pub(super) fn new<'a>(
        parent: Parent<'_>,
        text: &[u8],
        regions: impl Iterator<Item = &'a Region>,
        syntax: Syntax,
    ) -> Self {
        let (mut new, mut old) = (Vec::new(), Vec::new());
        for region in regions {
            tokenize(syntax, parent.text, region.old.clone(), &mut old);
            tokenize(syntax, text, region.new.clone(), &mut new);
        }
        let sides = Sides { new: &new, old: &old };
        let mut links = Alignment::new(sides, syntax);
        links.pair_edits(sides, syntax);
        Self { old_ids: parent.authorship.pieces.identify(&old), new, old, links }
    }

    /// The identity that the new token `at` has in the parent.
    pub(super) fn id(&self, at: usize) -> Option<Id> {
        self.links.new[at].partner().map(|old| self.old_ids[old])
    }

    /// The same for the token that starts at the byte `start`, if it was compared.
    pub(super) fn id_at_byte(&self, start: u32) -> Option<Id> {
        let at = self.new.partition_point(|token| token.start <= start).checked_sub(1)?;
        self.id(at).filter(|_| self.new[at].start == start && !self.new[at].is_edge())
    }

    /// The stretches of old tokens that have no pair, and for whose identity `counts` holds.
    pub(super) fn gone(&self, counts: impl Fn(Id) -> bool) -> Vec<Range<usize>> {
        let is_gone = |at: usize| self.links.old[at] == Link::Free && counts(self.old_ids[at]);
        stretches(self.old.len(), is_gone).collect()
    }

    /// Gives each token that has no identity that of the old token whose place it took.
    pub(super) fn guess(&self, ids: &mut [Option<Id>]) {
        for gap in self.links.gaps() {
            if let Some(old) = self.links.replaced(&gap).into_iter().find(|old| !old.is_empty()) {
                for (nth, id) in ids[gap].iter_mut().enumerate() {
                    id.get_or_insert(self.old_ids[old.start + nth.min(old.len() - 1)]);
                }
            }
        }
    }
}
