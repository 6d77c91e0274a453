//! The merge of two revisions, and annotations carried between revisions or through a merge.

use std::borrow::Borrow;
use std::fmt::Display;

use bstr::ByteVec;
use spanshift_core::{Span, TextOffset};

use super::store::{Cursor, Index};
use super::{Error, History, Origin};
use crate::anchor::{Placement, reanchor};
use crate::merge::{
    Conflict, Lineage, MergeOptions, RenderOptions, Resolution, Settings, base_label, virtual_base,
};

/// The merge of two revisions, from [`History::merge`].
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct Merged<Id> {
    /// The text, with markers around each conflict.
    pub text: String,
    /// One entry for each set of markers, in order.
    pub conflicts: Vec<Conflict>,
    /// One entry for each conflict that a rule settled, in order.
    pub resolutions: Vec<Resolution>,
    /// The merge bases, sorted. If there are several, their merge served as the base.
    pub bases: Vec<Id>,
    /// For each line, what [`History::blame`] will say once the text is added with both revisions
    /// as parents. `None` is the merge itself: a marker, or a line made of both sides' words.
    pub origins: Vec<Option<Origin<Id>>>,
}

impl<Id: Ord + Clone + Display> History<Id> {
    /// Merges `theirs` into `ours` as `git merge` would, and changes nothing. Revisions with no
    /// common ancestor are merged over the empty text.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownRevision`], or [`Error::Merge`] if a text looks binary.
    pub fn merge<Q: Ord + Display + ?Sized>(
        &self,
        ours: &Q,
        theirs: &Q,
        options: &MergeOptions,
        render: &RenderOptions,
    ) -> Result<Merged<&Id>, Error>
    where
        Id: Borrow<Q>,
    {
        let sides = [self.index(ours)?, self.index(theirs)?];
        let bases = self.bases_of(sides[0], &sides[1..]);
        let mut lineage = self;
        let labels = [base_label(&mut lineage, &bases), ours.to_string(), theirs.to_string()];
        let settings = Settings::new(&options.clone().for_replicas(), render).labelled(labels);
        let base = virtual_base(&mut lineage, bases.clone(), &settings)?;
        let parents = sides.map(|side| self.store.read(side));
        let [ours, theirs] = &parents;
        let merged = settings.run([&base, ours.text.as_bytes(), theirs.text.as_bytes()])?;
        // Only a label can be other than UTF-8.
        let text = merged.text.into_string_lossy();

        let labels = self.store.inherit(&text, &parents);
        let origins = labels.into_iter().map(|label| Some(self.origin(label?))).collect();
        let mut bases = self.ids_of(&bases);
        bases.sort_unstable();
        Ok(Merged {
            text,
            conflicts: merged.conflicts,
            resolutions: merged.resolutions,
            bases,
            origins,
        })
    }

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

impl<Id: Ord + Display> Lineage for &History<Id> {
    type Id = Index;
    type Version = Vec<u8>;
    type Error = Error;

    fn bases(&mut self, one: Index, others: &[Index]) -> Result<Vec<Index>, Error> {
        Ok(self.bases_of(one, others))
    }

    fn version(&mut self, revision: Index) -> Result<Vec<u8>, Error> {
        Ok(self.store.text(revision, &mut Cursor::default()).into_bytes())
    }

    fn name(&mut self, revision: Index) -> String {
        self.ids[revision].to_string()
    }

    fn merge(&mut self, versions: [Vec<u8>; 3], settings: &Settings) -> Result<Vec<u8>, Error> {
        Ok(settings.run(versions.each_ref().map(Vec::as_slice))?.text)
    }
}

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
