//! Finding a quote by the text around it, where the text that it was taken from is gone.

use std::ops::Range;

use super::{Alignment, Error, Placement, Status};
use crate::{ByteOffset, Span};

/// How many characters of context, apart from white space, vouch for a place. That is three words or
/// so, and a little less than one side of the 32 characters that Hypothesis stores.
const CONVINCING: usize = 16;

/// A span known only by its text and what stood around it, as in a `TextQuoteSelector` of the W3C.
///
/// ```
/// use spanshift_core::anchor::{Quote, Status};
///
/// let text = "Ann flew to Rome. Bo took the train to Paris last week.";
/// let found = Quote::new("took the train to ", "Pari", " last week").find(text)?;
/// assert_eq!((&text[found.span.range()], found.status), ("Paris", Status::Edited));
/// # Ok::<(), spanshift_core::anchor::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Quote<'a> {
    prefix: &'a str,
    exact: &'a str,
    suffix: &'a str,
    near: usize,
}

impl<'a> Quote<'a> {
    /// The text `exact`, between `prefix` and `suffix`. Those two may be empty.
    pub fn new(prefix: &'a str, exact: &'a str, suffix: &'a str) -> Self {
        Self { prefix, exact, suffix, near: 0 }
    }

    /// Sets about where it was, which chooses among places that are equally good.
    #[must_use]
    pub fn near(self, near: ByteOffset) -> Self {
        Self { near: near.0, ..self }
    }

    /// Its place in `text`. Nothing shows whether it moved, so unchanged text is kept. Text whose
    /// context is gone is ambiguous, and what is not found is deleted, at the start of `text`.
    ///
    /// # Errors
    ///
    /// [`Error::TooLong`].
    pub fn find(&self, text: &str) -> Result<Placement, Error> {
        let place = |bytes: Range<usize>, status| {
            Placement::new(Span::between(ByteOffset(bytes.start), ByteOffset(bytes.end)), status)
        };
        if let Some((bytes, status)) = self.verbatim(text) {
            return Ok(place(bytes, status));
        }
        let old = [self.prefix, self.exact, self.suffix].concat();
        let span =
            place(self.prefix.len()..self.prefix.len() + self.exact.len(), Status::Kept).span;
        let found = Alignment::new(&old, text)?.place(span)?;
        let bytes = found.span.range();
        let shared = self.shared(text, &bytes);
        let is_same = text[bytes.clone()].split_whitespace().eq(self.exact.split_whitespace());
        // A long quote is its own evidence. An edited one needs context, however little it came with.
        let is_vouched = match is_same {
            true => self.is_convincing(shared) || visible(self.exact).count() >= CONVINCING,
            false => shared >= CONVINCING,
        };
        Ok(match found.status {
            Status::Deleted => place(0..0, Status::Deleted),
            _ if !is_vouched => place(bytes, Status::Ambiguous),
            Status::Moved => place(bytes, Status::Kept),
            status => place(bytes, status),
        })
    }

    /// The place of its very text that has the most of its context, if that is enough.
    fn verbatim(&self, text: &str) -> Option<(Range<usize>, Status)> {
        let mut places = Vec::new();
        // Places may overlap, as those of `aa` do in `aaa`.
        let mut from = 0;
        while let Some(start) =
            text.get(from..).and_then(|rest| rest.find(self.exact)).map(|at| from + at)
        {
            let bytes = start..start + self.exact.len();
            places.extend(
                self.has_same_ends(text, &bytes).then(|| (self.shared(text, &bytes), bytes)),
            );
            from = start + text[start..].chars().next().map_or(1, char::len_utf8);
        }
        let most = places
            .iter()
            .map(|(shared, _)| *shared)
            .max()
            .filter(|&most| self.is_convincing(most))?;
        places.retain(|(shared, _)| *shared == most);
        let status = if places.len() > 1 { Status::Ambiguous } else { Status::Kept };
        let (_, bytes) =
            places.into_iter().min_by_key(|(_, bytes)| bytes.start.abs_diff(self.near))?;
        Some((bytes, status))
    }

    /// Whether `bytes` cut a word only where the quote did. `Pari` is not in `Paris`.
    fn has_same_ends(&self, text: &str, bytes: &Range<usize>) -> bool {
        // Scripts without capitals often have no spaces.
        let is_letter = |c: char| c.is_lowercase() || c.is_uppercase() || c.is_ascii_digit();
        let cuts =
            |before: &str, after: &str| before.ends_with(is_letter) && after.starts_with(is_letter);
        (cuts(self.prefix, self.exact) || !cuts(&text[..bytes.start], self.exact))
            && (cuts(self.exact, self.suffix) || !cuts(self.exact, &text[bytes.end..]))
    }

    /// How many characters of its context stand next to `bytes`.
    fn shared(&self, text: &str, bytes: &Range<usize>) -> usize {
        let before = visible(self.prefix).rev().zip(visible(&text[..bytes.start]).rev());
        let after = visible(self.suffix).zip(visible(&text[bytes.end..]));
        before.take_while(|(a, b)| a == b).count() + after.take_while(|(a, b)| a == b).count()
    }

    fn is_convincing(&self, shared: usize) -> bool {
        shared >= CONVINCING.min(visible(self.prefix).chain(visible(self.suffix)).count())
    }
}

fn visible(text: &str) -> impl DoubleEndedIterator<Item = char> {
    text.chars().filter(|c| !c.is_whitespace())
}
