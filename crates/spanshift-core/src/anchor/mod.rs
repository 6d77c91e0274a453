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

// The texts are aligned once, without regard to any span. `token` cuts them into words. `runs`
// finds long equal stretches wherever they are, `order` says which of those moved, `gaps` aligns
// what lies between them (by `local` and `spelling`), and `slide` settles insertions and deletions
// that could stand in several places. `align` runs those stages and leaves `links`.
//
// `place` then reads each span off the links. It asks `partial` and `replaced` what stands where
// text is gone, `quote` whether that text turned up elsewhere, and `item` and `space` how far the
// span's ends reach.
mod align;
mod gaps;
mod item;
mod links;
mod local;
mod order;
mod partial;
mod place;
mod quote;
mod replaced;
mod runs;
mod scan;
mod slide;
mod space;
mod spelling;
mod token;
mod words;

use std::fmt;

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
    /// `None` if the texts are equal.
    placer: Option<place::Placer<'a>>,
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
        let placer = (old != new).then(|| place::Placer::new(old, new));
        Ok(Self { old: TextIndex::new(old), new: TextIndex::new(new), placer })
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
        let Some(placer) = &self.placer else { return Placement { span, status: Status::Kept } };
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
