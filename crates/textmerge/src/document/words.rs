//! Who wrote each word.

use std::borrow::Borrow;
use std::fmt::Display;

use blame_core::words::Syntax;
use spanshift_core::{ByteOffset, Span, TextIndex, TextOffset};

use super::authorship::Words;
use super::store::Cursor;
use super::{Error, History};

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
        self.words = Words::new(syntax);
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
        for run in self.words.authorship(&self.store, index).runs(text.as_bytes()) {
            let (start, end) = (run.bytes.start.max(wanted.start), run.bytes.end.min(wanted.end));
            if start < end {
                let span = offsets.convert_span(Span::between(ByteOffset(start), ByteOffset(end)));
                runs.push(WordRun { span: span.map_err(misfit)?, revision: &self.ids[run.origin] });
            }
        }
        Ok(runs)
    }
}
