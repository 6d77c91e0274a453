//! Who wrote each word.

use std::borrow::Borrow;
use std::fmt::Display;
use std::sync::Mutex;

use blame_core::words::{Authorship, Syntax, Tracker};
use spanshift_core::{ByteOffset, Span, TextIndex, TextOffset};

use super::store::{Cursor, Index};
use super::{Error, History};
use crate::threads::lock;

/// Consecutive words that one revision wrote, from [`History::words`].
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct WordRun<Id, O> {
    /// Where they are, with the white space after them.
    pub span: Span<O>,
    /// The revision that wrote them.
    pub revision: Id,
}

impl<Id: Ord + Clone + Display> History<Id> {
    /// Who wrote each word of `revision`, through edits, re-wraps, moves and reverts. The runs are
    /// in order and cover the text. [`blame_core::words`] has the rules.
    ///
    /// The first call goes through the revisions up to this one. Later calls take only those that
    /// they need besides.
    ///
    /// ```
    /// use textmerge::document::History;
    /// use textmerge::spanshift_core::ByteOffset;
    ///
    /// let mut page = History::new();
    /// page.add("ada", [], "Tea is good.")?;
    /// page.add("vandal", ["ada"], "lol")?;
    /// page.add("revert", ["vandal"], "Tea is good.")?;
    /// page.add("bo", ["revert"], "Tea is very good.")?;
    ///
    /// let runs = page.words::<_, ByteOffset>(&"bo")?;
    /// let runs: Vec<_> = runs.iter().map(|run| (run.span.range(), *run.revision)).collect();
    /// assert_eq!(runs, [(0..7, "ada"), (7..12, "bo"), (12..17, "ada")]);
    /// # Ok::<(), textmerge::document::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::UnknownRevision`].
    pub fn words<Q: Ord + Display + ?Sized, O: TextOffset>(
        &self,
        revision: &Q,
    ) -> Result<Vec<WordRun<&Id, O>>, Error>
    where
        Id: Borrow<Q>,
    {
        self.runs(revision, None)
    }

    /// The runs of [`words`](Self::words) that overlap `span`, cut to it.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownRevision`], or [`Error::Spans`] if the span does not fit the revision.
    pub fn words_in<Q: Ord + Display + ?Sized, O: TextOffset>(
        &self,
        revision: &Q,
        span: Span<O>,
    ) -> Result<Vec<WordRun<&Id, O>>, Error>
    where
        Id: Borrow<Q>,
    {
        self.runs(revision, Some(span))
    }

    /// Chooses what a word is. The default is prose. It is not saved with the history.
    pub fn set_syntax(&mut self, syntax: Syntax) {
        self.words = WordCache::new(syntax);
    }

    fn runs<Q: Ord + Display + ?Sized, O: TextOffset>(
        &self,
        revision: &Q,
        span: Option<Span<O>>,
    ) -> Result<Vec<WordRun<&Id, O>>, Error>
    where
        Id: Borrow<Q>,
    {
        let index = self.index(revision)?;
        let text = self.store.text(index, &mut Cursor::default());
        let offsets = TextIndex::new(&text);
        let misfit = |error: spanshift_core::Error| Error::Spans {
            revision: revision.to_string(),
            source: error.into(),
        };
        let wanted = match span {
            Some(span) => offsets.convert_span::<O, ByteOffset>(span).map_err(misfit)?.range(),
            None => 0..text.len(),
        };
        let mut runs = Vec::new();
        let mut tracked = lock(&self.words.0);
        for run in tracked.authorship(self, index).runs(text.as_bytes()) {
            let (start, end) = (run.bytes.start.max(wanted.start), run.bytes.end.min(wanted.end));
            if start < end {
                let span = offsets.convert_span(Span::between(ByteOffset(start), ByteOffset(end)));
                let revision = &self.ids[tracked.order[run.origin]];
                runs.push(WordRun { span: span.map_err(misfit)?, revision });
            }
        }
        Ok(runs)
    }
}

/// A history that is never asked for words pays nothing for them.
#[derive(Debug, Default)]
pub(super) struct WordCache(Box<Mutex<Tracked>>);

impl Clone for WordCache {
    fn clone(&self) -> Self {
        Self(Box::new(Mutex::new(lock(&self.0).clone())))
    }
}

impl WordCache {
    fn new(syntax: Syntax) -> Self {
        let tracker = Tracker::new(syntax);
        Self(Box::new(Mutex::new(Tracked { syntax, tracker, ..Tracked::default() })))
    }
}

/// The authorship of the first revisions by [rank](History::rank). What the tracker remembers of
/// deleted text depends on its order, which so is the same on every replica and for every question.
#[derive(Debug, Clone, Default)]
struct Tracked {
    syntax: Syntax,
    /// The revisions that there were at the last question. The tracker numbers them so.
    order: Vec<Index>,
    authorships: Vec<Authorship>,
    tracker: Tracker,
    /// A tracker cannot go back, so once a revision has come out of order, an earlier state is kept,
    /// with how many revisions it had.
    earlier: Option<(usize, Tracker)>,
    /// Where the next such state is to be taken.
    next_earlier: Option<usize>,
}

impl Tracked {
    /// How far before a late revision the earlier state is taken. The next is likely to be near.
    const MARGIN: usize = 32;

    fn authorship<Id: Ord>(&mut self, history: &History<Id>, wanted: Index) -> Authorship {
        self.take_in(history);
        let (store, order) = (&history.store, &self.order);
        let place = |index| order.partition_point(|&it| history.rank(it) < history.rank(index));
        let (mut cursor, mut last) = (Cursor::default(), None::<(Index, String)>);
        for &index in order[..=place(wanted)].iter().skip(self.authorships.len()) {
            if let Some(at) = self.next_earlier.take_if(|at| *at == self.authorships.len()) {
                self.earlier = Some((at, self.tracker.clone()));
            }
            let parents = &store.revisions[index].parents;
            let text_of = |&parent| match last.take_if(|(index, _)| *index == parent) {
                Some((_, text)) => text,
                None => store.text(parent, &mut cursor),
            };
            let olds: Vec<_> = parents.iter().map(text_of).collect();
            let parents = parents.iter().zip(&olds);
            let parents: Vec<_> = parents
                .map(|(&at, old)| self.authorships[place(at)].as_parent(old.as_bytes()))
                .collect();
            let text = store.text(index, &mut cursor);
            let authorship = self.tracker.add(&parents, text.as_bytes());
            self.authorships.push(authorship);
            last = Some((index, text));
        }
        self.authorships[place(wanted)].clone()
    }

    /// Puts the new revisions in order, and forgets what was worked out for those after them.
    fn take_in<Id: Ord>(&mut self, history: &History<Id>) {
        let added = self.order.len()..history.ids.len();
        let Some(first) = added.clone().map(|index| history.rank(index)).min() else { return };
        let kept = self.order.partition_point(|&index| history.rank(index) < first);
        self.order.extend(added);
        self.order[kept..].sort_by_key(|&index| history.rank(index));
        if kept < self.authorships.len() {
            self.earlier.take_if(|(len, _)| *len > kept);
            let (len, tracker) = self.earlier.clone().unwrap_or((0, Tracker::new(self.syntax)));
            self.authorships.truncate(len);
            (self.tracker, self.next_earlier) = (tracker, Some(kept.saturating_sub(Self::MARGIN)));
        }
    }
}
