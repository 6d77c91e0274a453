//! Spans with payloads that follow a text as it is edited.

use std::marker::PhantomData;

use crate::mapping::{Hunk, MAX_OFFSET};
use crate::tree::{Index, NONE, Tree};
use crate::{Edit, Error, Offset, Policy, Span};

/// Names one span of one [`SpanSet`]. The set never gives the same id to another span.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpanId {
    index: Index,
    generation: u64,
}

/// A span of a [`SpanSet`], with its payload or a reference to it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Entry<T, O = usize> {
    /// The id that inserting it returned.
    pub id: SpanId,
    /// Its present place.
    pub span: Span<O>,
    /// What was inserted with it.
    pub payload: T,
}

#[derive(Clone, Debug)]
struct Slot<T> {
    generation: u64,
    payload: Option<T>,
}

/// Spans with payloads, such as an editor's diagnostics, which follow the text as it is edited.
///
/// Spans may overlap, nest and be empty. With `n` spans, inserting, finding or removing one takes
/// O(log n) expected time. An edit or a query that touches `k` of them takes O((k + 1) log n).
///
/// ```
/// use spanshift_core::{Edit, Span, SpanSet};
///
/// let mut notes = SpanSet::new();
/// let typo = notes.insert(Span::new(0, 3)?, "typo")?;
/// let name = notes.insert(Span::new(4, 9)?, "name")?;
///
/// let deleted = notes.apply(Edit::new(0, 4, 0)?)?;
/// assert_eq!(deleted[0].id, typo);
/// assert_eq!(notes.get(name).unwrap().span.range(), 0..5);
/// assert_eq!(notes.touching(Span::empty(2)).count(), 1);
/// # Ok::<(), spanshift_core::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct SpanSet<T, O = usize> {
    tree: Tree,
    /// Indexed as the tree's nodes are.
    slots: Vec<Slot<T>>,
    vacant: Vec<Index>,
    unit: PhantomData<O>,
}

impl<T, O: Offset> Default for SpanSet<T, O> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T, O: Offset> SpanSet<T, O> {
    /// An empty set.
    pub const fn new() -> Self {
        Self { tree: Tree::new(), slots: Vec::new(), vacant: Vec::new(), unit: PhantomData }
    }

    /// The number of spans.
    pub fn len(&self) -> usize {
        self.slots.len() - self.vacant.len()
    }

    /// Whether there are no spans.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Adds a span that follows the default [`Policy`].
    ///
    /// # Errors
    ///
    /// As for [`insert_with`](Self::insert_with).
    pub fn insert(&mut self, span: Span<O>, payload: T) -> Result<SpanId, Error> {
        self.insert_with(span, payload, Policy::default())
    }

    /// Adds a span that follows `policy`.
    ///
    /// # Errors
    ///
    /// [`Error::Overflow`] if the span ends past `isize::MAX`, or the set holds `u32::MAX` spans.
    pub fn insert_with(
        &mut self,
        span: Span<O>,
        payload: T,
        policy: Policy,
    ) -> Result<SpanId, Error> {
        if span.end().get() > MAX_OFFSET || self.len() >= NONE as usize {
            return Err(Error::Overflow);
        }
        let index = self.vacant.pop().unwrap_or_else(|| {
            self.slots.push(Slot { generation: 0, payload: None });
            (self.slots.len() - 1) as Index
        });
        self.tree.insert(index, span.cast(), policy);
        let slot = &mut self.slots[index as usize];
        slot.payload = Some(payload);
        Ok(SpanId { index, generation: slot.generation })
    }

    /// The span that `id` names, unless it has been removed or deleted.
    pub fn get(&self, id: SpanId) -> Option<Entry<&T, O>> {
        self.holds(id).then(|| self.entry(id.index, self.tree.span(id.index)))?
    }

    /// The payload of the span that `id` names, unless it has been removed or deleted.
    pub fn payload_mut(&mut self, id: SpanId) -> Option<&mut T> {
        self.holds(id).then(|| self.slots[id.index as usize].payload.as_mut())?
    }

    /// Takes out the span that `id` names, unless it has been removed or deleted.
    pub fn remove(&mut self, id: SpanId) -> Option<Entry<T, O>> {
        let span = self.get(id)?.span.cast();
        self.tree.remove(id.index);
        self.vacate(id.index, span)
    }

    /// Moves every span through `edit`. Spans that it deletes leave the set and are returned, each
    /// empty where its text was.
    ///
    /// To apply a [`ChangeSet`](crate::ChangeSet), apply its edits from the last to the first.
    ///
    /// # Errors
    ///
    /// [`Error::Overflow`] if the edit or a span could end past `isize::MAX`. Nothing changes then.
    pub fn apply(&mut self, edit: Edit<O>) -> Result<Vec<Entry<T, O>>, Error> {
        let replaced = edit.replaced().range();
        let last = self.tree.max_end().max(replaced.end);
        if last.max((last - replaced.len()).saturating_add(edit.new_len())) > MAX_OFFSET {
            return Err(Error::Overflow);
        }
        if replaced.is_empty() && edit.new_len() == 0 {
            return Ok(Vec::new());
        }
        let (start, end) = (replaced.start, replaced.end);
        let hunk = Hunk { start, end, new_start: start, new_end: start + edit.new_len() };
        let deleted = self.tree.apply(hunk);
        Ok(deleted.into_iter().filter_map(|(index, span)| self.vacate(index, span)).collect())
    }

    /// The spans that overlap `range` or meet it at either end, in order of start. With an empty
    /// range, these are the spans at a cursor.
    pub fn touching(&self, range: Span<O>) -> impl Iterator<Item = Entry<&T, O>> {
        self.tree.touching(range.cast()).filter_map(|(index, span)| self.entry(index, span))
    }

    /// The spans that start before `range` ends and end after it starts, in order of start.
    pub fn overlapping(&self, range: Span<O>) -> impl Iterator<Item = Entry<&T, O>> {
        self.touching(range)
            .filter(move |found| found.span.start() < range.end())
            .filter(move |found| found.span.end() > range.start())
    }

    /// Every span, in order of start.
    pub fn iter(&self) -> impl Iterator<Item = Entry<&T, O>> {
        self.touching(Span::ordered(0, self.tree.max_end()))
    }

    fn holds(&self, id: SpanId) -> bool {
        let slot = self.slots.get(id.index as usize);
        slot.is_some_and(|slot| slot.generation == id.generation && slot.payload.is_some())
    }

    fn entry(&self, index: Index, span: Span) -> Option<Entry<&T, O>> {
        let slot = &self.slots[index as usize];
        let id = SpanId { index, generation: slot.generation };
        Some(Entry { id, span: span.cast(), payload: slot.payload.as_ref()? })
    }

    fn vacate(&mut self, index: Index, span: Span) -> Option<Entry<T, O>> {
        let slot = &mut self.slots[index as usize];
        let id = SpanId { index, generation: slot.generation };
        let payload = slot.payload.take()?;
        slot.generation += 1;
        self.vacant.push(index);
        Some(Entry { id, span: span.cast(), payload })
    }
}
