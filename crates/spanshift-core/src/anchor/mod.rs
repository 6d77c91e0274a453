//! Re-anchoring: from an old text, a new text and spans, where each span is now.
//!
//! ```
//! use spanshift_core::anchor::{Status, reanchor};
//! use spanshift_core::{CharOffset, Span};
//!
//! let span = |start, end| Span::between(CharOffset(start), CharOffset(end));
//! let old = "Ann flew to Pari. It rained.";
//! let new = "Yes: Ann flew to Paris.";
//!
//! let placed = reanchor(old, new, &[span(0, 3), span(12, 16), span(21, 27)])?;
//! assert_eq!((placed[0].span, placed[0].status), (span(5, 8), Status::Kept));
//! assert_eq!((placed[1].span, placed[1].status), (span(17, 22), Status::Edited));
//! assert_eq!(placed[2].status, Status::Deleted);
//! # Ok::<(), spanshift_core::anchor::Error>(())
//! ```

// The texts are aligned once, without regard to any span. `token` cuts them into `words` (with
// `markup` for HTML and Markdown). `runs` finds long equal stretches wherever they are, and `gaps` aligns what
// lies between them (by `local` and `spelling`). `align` runs those stages, settles insertions and
// deletions that could stand in several places, says what moved, and leaves `links`.
//
// `place` then reads each span off the links. Where they leave it in doubt, `search` takes the place
// that `score` rates best by its `weights` and the span's `company`, and `long` does that job for a
// long span. `replaced` says what stands where text is gone (by `stand_ins`, `substitution` and
// `row_alignment`), `space` where an end in white space goes, and `digest` whether a span is unchanged.
//
// With no old text, `context` finds a quote by what stood around it.
mod align;
mod company;
mod context;
mod digest;
mod gaps;
mod links;
mod local;
mod long;
mod markup;
mod normal_form;
mod place;
mod replaced;
mod row_alignment;
mod runs;
mod score;
mod search;
mod space;
mod spelling;
mod stand_ins;
mod substitution;
mod token;
mod weights;
mod words;

use std::fmt;
use std::sync::OnceLock;

pub use self::context::Quote;
use crate::{ByteOffset, Span, TextIndex, TextOffset};

/// The longest text that can be aligned, in bytes.
pub const MAX_TEXT_LEN: usize = 1023 * 1024 * 1024;

/// Why spans could not be placed.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A text is longer than [`MAX_TEXT_LEN`].
    #[error("a text of {len} bytes is over the limit of 1023 MiB")]
    TooLong {
        /// Its length in bytes.
        len: usize,
    },
    /// A span does not fit the old text.
    #[error(transparent)]
    Span(#[from] crate::Error),
}

/// What became of a span. Where several apply, it is the last in this list.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
pub enum Status {
    /// The same text in its old order, at whatever offset.
    Kept,
    /// The same text, found out of its old order or in another file.
    Moved,
    /// The text under it changed, even by white space.
    Edited,
    /// Two or more places are equally good. Its place is the best guess.
    Ambiguous,
    /// Its text is gone, and nothing took its place. It is empty, where its text was.
    Deleted,
}

impl Status {
    /// Every status, in order.
    pub const ALL: [Self; 5] =
        [Self::Kept, Self::Moved, Self::Edited, Self::Ambiguous, Self::Deleted];

    /// The word that files use for it, such as `kept`.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Kept => "kept",
            Self::Moved => "moved",
            Self::Edited => "edited",
            Self::Ambiguous => "ambiguous",
            Self::Deleted => "deleted",
        }
    }
}

impl fmt::Display for Status {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.as_str())
    }
}

/// A span's place in the new text, and what became of it.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Placement<O = ByteOffset> {
    /// Where it is now.
    pub span: Span<O>,
    /// What became of it.
    pub status: Status,
}

impl<O> Placement<O> {
    /// A placement that was found by other means.
    pub fn new(span: Span<O>, status: Status) -> Self {
        Self { span, status }
    }
}

/// How an old text corresponds to a new one. Build it once, then [`place`](Self::place) any number
/// of spans, from any number of threads. A span's result does not depend on the other spans.
pub struct Alignment<'a> {
    old: TextIndex<'a>,
    new: TextIndex<'a>,
    /// Reads the tags that changed as white space. `None` if there are none.
    without_tags: Option<place::Placer<'a>>,
    /// Reads everything. Where tags changed, it is built only if a span ends in one.
    plain: OnceLock<place::Placer<'a>>,
    are_equal: bool,
}

impl<'a> Alignment<'a> {
    /// Aligns two texts, in time and memory close to linear in their length.
    ///
    /// # Errors
    ///
    /// [`Error::TooLong`].
    pub fn new(old: &'a str, new: &'a str) -> Result<Self, Error> {
        let len = old.len().max(new.len());
        if len > MAX_TEXT_LEN {
            return Err(Error::TooLong { len });
        }
        let are_equal = old == new;
        let tags = if are_equal { Default::default() } else { markup::changed_tags([old, new]) };
        let has_tags = tags.iter().any(|tags| !tags.is_empty());
        let without_tags = has_tags.then(|| place::Placer::new(old, new, &tags));
        let [old, new] = [old, new].map(TextIndex::new);
        let alignment = Self { old, new, without_tags, plain: OnceLock::new(), are_equal };
        if !are_equal && !has_tags {
            alignment.plain();
        }
        Ok(alignment)
    }

    fn plain(&self) -> &place::Placer<'a> {
        let build = || place::Placer::new(self.old.text(), self.new.text(), &Default::default());
        self.plain.get_or_init(build)
    }

    /// Where `span` of the old text is in the new text, in the same unit.
    ///
    /// # Errors
    ///
    /// [`Error::Span`] if it ends past the old text, or starts or ends inside a code point.
    pub fn place<O: TextOffset>(&self, span: Span<O>) -> Result<Placement<O>, Error> {
        let Placement { span, status } = self.place_bytes(self.old.convert_span(span)?);
        Ok(Placement { span: self.new.convert_span(span)?, status })
    }

    /// For a span that is known to fit the old text.
    fn place_bytes(&self, span: Span<ByteOffset>) -> Placement {
        if self.are_equal {
            return Placement { span, status: Status::Kept };
        }
        let without_tags = self.without_tags.as_ref();
        let placer = (without_tags.filter(|placer| placer.texts.old.holds_ends(&span.range())))
            .unwrap_or_else(|| self.plain());
        let (bytes, status) = placer.place(span.range());
        Placement { span: Span::between(ByteOffset(bytes.start), ByteOffset(bytes.end)), status }
    }
}

impl fmt::Debug for Alignment<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Alignment")
            .field("old_len", &self.old.text().len())
            .field("new_len", &self.new.text().len())
            .finish_non_exhaustive()
    }
}

/// Places each of `spans`, which are on `old`, on `new`.
///
/// # Errors
///
/// As for [`Alignment::new`] and [`Alignment::place`].
pub fn reanchor<O: TextOffset>(
    old: &str,
    new: &str,
    spans: &[Span<O>],
) -> Result<Vec<Placement<O>>, Error> {
    let alignment = Alignment::new(old, new)?;
    spans.iter().map(|&span| alignment.place(span)).collect()
}
