//! What a rule is shown: an [`Overlap`], with the views of it that several rules share.

use std::cell::OnceCell;
use std::ops::Deref;

use super::overlap::Overlap;
use super::parts::parts;
use super::words::WordMerge;

/// Each view is made when a rule first asks for it.
pub(super) struct Site<'a> {
    overlap: Overlap<'a>,
    parts: OnceCell<Vec<Site<'a>>>,
    words: OnceCell<WordMerge<'a>>,
}

impl<'a> Site<'a> {
    pub(super) fn new(overlap: Overlap<'a>) -> Self {
        Self { overlap, parts: OnceCell::new(), words: OnceCell::new() }
    }

    pub(super) fn parts(&self) -> &[Site<'a>] {
        self.parts.get_or_init(|| parts(self).into_iter().map(Self::new).collect())
    }

    pub(super) fn words(&self) -> &WordMerge<'a> {
        self.words.get_or_init(|| WordMerge::new(self))
    }
}

impl<'a> Deref for Site<'a> {
    type Target = Overlap<'a>;

    fn deref(&self) -> &Overlap<'a> {
        &self.overlap
    }
}
