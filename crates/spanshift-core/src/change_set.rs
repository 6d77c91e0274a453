//! Many edits of one text, indexed so that an offset finds its edit in constant expected time.

use std::fmt;
use std::marker::PhantomData;

use crate::compose::{HunkList, compose};
use crate::mapping::{Hunk, MAX_OFFSET, map_span};
use crate::{Edit, Error, Fate, Mapped, Offset, Policy, Span, Stick};

/// Edits that together turn one text into another.
///
/// With `m` edits, mapping a position or a span takes O(log m) at worst, and constant time where
/// the edits are spread over the text. Spans may come in any order.
///
/// # Laws
///
/// - An [intact](Fate::Intact) span covers the same text as before.
/// - Where no two edits touch, clipping a span through the set is clipping it through each edit,
///   from the last to the first.
/// - `a.compose(&b)` maps a span that no edit touches as `a` and then `b` do.
/// - `a.invert()` takes such a span back, and `a.invert().invert()` is `a`.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct ChangeSet<O = usize> {
    /// In order, and ended by a sentinel.
    hunks: Vec<Hunk>,
    old_len: usize,
    /// For each stretch of `1 << bucket_bits` offsets, how many hunks end before it.
    buckets: Vec<usize>,
    bucket_bits: u32,
    unit: PhantomData<O>,
}

impl<O: Offset> ChangeSet<O> {
    /// Edits made at once to a text that ends at `old_len`. All are in the offsets of that text.
    /// They may touch, and may come in any order.
    ///
    /// # Errors
    ///
    /// [`Error::PastEnd`], [`Error::OverlappingEdits`], or [`Error::Overflow`] if either text would
    /// be longer than `isize::MAX`.
    pub fn new(old_len: O, edits: impl IntoIterator<Item = Edit<O>>) -> Result<Self, Error> {
        let mut edits: Vec<_> = edits.into_iter().collect();
        edits.sort_unstable_by_key(|edit| edit.replaced());
        let mut list = HunkList::default();
        let (mut len, mut previous_end) = (old_len.get(), 0);
        for edit in edits {
            let replaced = edit.replaced().range();
            within(replaced.end, old_len.get())?;
            if replaced.start < previous_end {
                return Err(Error::OverlappingEdits { offset: replaced.start });
            }
            previous_end = replaced.end;
            len = len_after(len, edit)?;
            list.push(replaced, edit.new_len());
        }
        if old_len.get().max(len) > MAX_OFFSET {
            return Err(Error::Overflow);
        }
        Ok(Self::indexed(old_len.get(), list.finish()))
    }

    /// Edits made one after another, each in the offsets of the text that the one before left.
    /// Takes O(m log m).
    ///
    /// ```
    /// use spanshift_core::{ChangeSet, Edit};
    ///
    /// let typed = [Edit::new(3, 3, 1)?, Edit::new(4, 4, 1)?, Edit::new(4, 5, 0)?];
    /// assert_eq!(ChangeSet::from_sequence(9, typed)?, ChangeSet::new(9, [Edit::new(3, 3, 1)?])?);
    /// # Ok::<(), spanshift_core::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::PastEnd`], or [`Error::Overflow`] if any text would be longer than `isize::MAX`.
    pub fn from_sequence(
        old_len: O,
        edits: impl IntoIterator<Item = Edit<O>>,
    ) -> Result<Self, Error> {
        let mut len = Self::new(old_len, [])?.old_len;
        let mut parts = Vec::new();
        for edit in edits {
            within(edit.replaced().end().get(), len)?;
            len = len_after(len, edit)?;
            if len > MAX_OFFSET {
                return Err(Error::Overflow);
            }
            let mut list = HunkList::default();
            list.push(edit.replaced().range(), edit.new_len());
            parts.push(list.finish());
        }
        while parts.len() > 1 {
            let pair = |pair: &[Vec<Hunk>]| compose(&pair[0], pair.get(1).map_or(&[], |p| p));
            parts = parts.chunks(2).map(pair).collect();
        }
        Ok(Self::indexed(old_len.get(), parts.pop().unwrap_or_default()))
    }

    fn indexed(old_len: usize, mut hunks: Vec<Hunk>) -> Self {
        hunks.push(Hunk::sentinel(hunks.last()));
        let bucket_bits = (old_len / (2 * hunks.len())).max(1).ilog2();
        let mut ended = 0;
        let buckets = (0..(old_len >> bucket_bits) + 2)
            .map(|bucket| {
                while ended + 1 < hunks.len() && hunks[ended].end >> bucket_bits < bucket {
                    ended += 1;
                }
                ended
            })
            .collect();
        Self { hunks, old_len, buckets, bucket_bits, unit: PhantomData }
    }

    fn real_hunks(&self) -> &[Hunk] {
        &self.hunks[..self.hunks.len() - 1]
    }

    /// Where the text ends before the edits.
    pub fn old_len(&self) -> O {
        O::new(self.old_len)
    }

    /// Where the text ends after the edits.
    pub fn new_len(&self) -> O {
        O::new(self.hunks[self.hunks.len() - 1].shift(self.old_len))
    }

    /// Whether there are no edits.
    pub fn is_empty(&self) -> bool {
        self.real_hunks().is_empty()
    }

    /// The edits in order, in the offsets of the old text. Edits that do nothing are left out, and
    /// insertions that touch are joined, as are deletions.
    pub fn edits(&self) -> impl DoubleEndedIterator<Item = Edit<O>> + ExactSizeIterator {
        self.real_hunks().iter().map(|hunk| {
            Edit::fitting(Span::ordered(hunk.start, hunk.end), hunk.new_end - hunk.new_start)
        })
    }

    /// The change that has the effect of this one followed by `next`. Takes linear time.
    ///
    /// # Errors
    ///
    /// [`Error::LengthMismatch`] if `next` is not for a text of this change's new length.
    pub fn compose(&self, next: &Self) -> Result<Self, Error> {
        if self.new_len() != next.old_len() {
            let (first, second) = (self.new_len().get(), next.old_len);
            return Err(Error::LengthMismatch { first, second });
        }
        Ok(Self::indexed(self.old_len, compose(self.real_hunks(), next.real_hunks())))
    }

    /// The change from the new text back to the old.
    #[must_use]
    pub fn invert(&self) -> Self {
        let hunks = self.real_hunks().iter().map(|hunk| hunk.inverted()).collect();
        Self::indexed(self.new_len().get(), hunks)
    }

    /// Where `offset` is in the new text. An offset at either end of replaced text stays at that
    /// end; `stick` decides at an insertion and strictly inside replaced text.
    ///
    /// # Errors
    ///
    /// [`Error::PastEnd`] if the offset is past the old text.
    pub fn map_offset(&self, offset: O, stick: Stick) -> Result<O, Error> {
        let offset = offset.get();
        within(offset, self.old_len)?;
        Ok(O::new(self.hunks[self.next_hunk(offset, stick)].map(offset, stick)))
    }

    /// Where `span` is in the new text, and what happened to it.
    ///
    /// # Errors
    ///
    /// [`Error::PastEnd`] if the span ends past the old text.
    #[inline]
    pub fn map_span(&self, span: Span<O>, policy: Policy) -> Result<Mapped<O>, Error> {
        within(span.end().get(), self.old_len)?;
        Ok(self.map_checked(span, policy))
    }

    /// Moves each of `spans` to its place in the new text, and returns what happened to each.
    ///
    /// # Errors
    ///
    /// [`Error::PastEnd`] if any span ends past the old text. No span is changed then.
    pub fn map_spans(&self, spans: &mut [Span<O>], policy: Policy) -> Result<Vec<Fate>, Error> {
        spans.iter().try_for_each(|span| within(span.end().get(), self.old_len))?;
        let map = |span: &mut Span<O>| {
            let mapped = self.map_checked(*span, policy);
            *span = mapped.span;
            mapped.fate
        };
        Ok(spans.iter_mut().map(map).collect())
    }

    #[inline]
    fn map_checked(&self, span: Span<O>, policy: Policy) -> Mapped<O> {
        let (start, end) = (span.start().get(), span.end().get());
        // Most spans touch no edit, and most buckets hold at most one. That case has no branch
        // which depends on the order of the spans.
        let first = self.buckets[start >> self.bucket_bits];
        let next = &self.hunks[first + usize::from(self.hunks[first].end < start)];
        if end < next.start {
            let span = Span::ordered(next.shift(start), next.shift(end));
            return Mapped { span, fate: Fate::Intact };
        }
        map_span(&self.hunks, span, policy, |offset, stick| self.next_hunk(offset, stick))
    }

    #[inline]
    fn next_hunk(&self, offset: usize, stick: Stick) -> usize {
        let bucket = offset >> self.bucket_bits;
        let (low, high) = (self.buckets[bucket], self.buckets[bucket + 1]);
        low + self.hunks[low..high].partition_point(|hunk| hunk.is_before(offset, stick))
    }
}

impl<O: Offset> fmt::Debug for ChangeSet<O> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ChangeSet")
            .field("old_len", &self.old_len())
            .field("edits", &self.edits().collect::<Vec<_>>())
            .finish()
    }
}

#[inline]
fn within(offset: usize, len: usize) -> Result<(), Error> {
    if offset > len { Err(Error::PastEnd { offset, len }) } else { Ok(()) }
}

fn len_after<O: Offset>(len: usize, edit: Edit<O>) -> Result<usize, Error> {
    (len - edit.replaced().len()).checked_add(edit.new_len()).ok_or(Error::Overflow)
}
