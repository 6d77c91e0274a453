//! Carrying annotations between revisions, and through a merge.

use std::borrow::Borrow;
use std::fmt::Display;

use spanshift_core::{Span, TextOffset};

use super::{Error, History, Merged};
use crate::anchor::{Placement, reanchor};
use crate::merge::{MergeOptions, RenderOptions};

/// A merge with both sides' annotations, from [`History::annotated_merge`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct AnnotatedMerge<Id, O> {
    /// The text, its conflicts, and who wrote each line.
    pub merged: Merged<Id>,
    /// Where each of our spans is in the merged text.
    pub our_spans: Vec<Placement<O>>,
    /// Where each of their spans is in the merged text.
    pub their_spans: Vec<Placement<O>>,
}

impl<Id: Ord + Clone + Display> History<Id> {
    /// Where each of `spans`, which are on the revision `from`, is in the revision `to`. That may
    /// be later, earlier or on another branch.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownRevision`], or [`Error::Spans`] if a span does not fit `from`.
    pub fn carry_spans<Q: Ord + Display + ?Sized, O: TextOffset>(
        &self,
        from: &Q,
        to: &Q,
        spans: &[Span<O>],
    ) -> Result<Vec<Placement<O>>, Error>
    where
        Id: Borrow<Q>,
    {
        self.place(from, spans, &self.text(to)?)
    }

    /// Does what [`merge`](Self::merge) does, and carries the spans of each revision onto the
    /// result. Within a conflict, a span stays on its own side of the markers.
    ///
    /// ```
    /// use textmerge::document::History;
    /// use textmerge::spanshift_core::{CharOffset, Span};
    ///
    /// let mut page = History::new();
    /// page.add(1, [], "Visit\nParis\n")?;
    /// page.add(2, [1], "Do visit\nParis\n")?;
    /// page.add(3, [1], "Visit\nParis\nand Rome\n")?;
    ///
    /// let span = |start, end| Span::between(CharOffset(start), CharOffset(end));
    /// let (paris, rome) = ([span(9, 14)], [span(16, 20)]);
    /// let (options, render) = Default::default();
    /// let result = page.annotated_merge((&2, &paris), (&3, &rome), &options, &render)?;
    /// assert_eq!(result.merged.text, "Do visit\nParis\nand Rome\n");
    /// assert_eq!(result.our_spans[0].span, span(9, 14));
    /// assert_eq!(result.their_spans[0].span, span(19, 23));
    /// # Ok::<(), textmerge::document::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// As for [`merge`](Self::merge) and [`carry_spans`](Self::carry_spans).
    pub fn annotated_merge<Q: Ord + Display + ?Sized, O: TextOffset>(
        &self,
        (ours, our_spans): (&Q, &[Span<O>]),
        (theirs, their_spans): (&Q, &[Span<O>]),
        options: &MergeOptions,
        render: &RenderOptions,
    ) -> Result<AnnotatedMerge<&Id, O>, Error>
    where
        Id: Borrow<Q>,
    {
        let merged = self.merge(ours, theirs, options, render)?;
        let our_spans = self.place(ours, our_spans, &merged.text)?;
        let their_spans = self.place(theirs, their_spans, &merged.text)?;
        Ok(AnnotatedMerge { merged, our_spans, their_spans })
    }

    fn place<Q: Ord + Display + ?Sized, O: TextOffset>(
        &self,
        revision: &Q,
        spans: &[Span<O>],
        new: &str,
    ) -> Result<Vec<Placement<O>>, Error>
    where
        Id: Borrow<Q>,
    {
        reanchor(&self.text(revision)?, new, spans)
            .map_err(|source| Error::Spans { revision: revision.to_string(), source })
    }
}
