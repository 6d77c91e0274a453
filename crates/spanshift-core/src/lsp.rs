//! Edits as the Language Server Protocol sends them.

use std::ops::Range;

use crate::{ByteOffset, Edit, Error, Position, Span, TextIndex, TextOffset, Utf16Offset};

/// One element of `contentChanges` in a `textDocument/didChange` notification.
///
/// `O` is the position encoding that client and server agreed on. With the `serde` feature, the
/// protocol's JSON deserializes to this type as it is.
///
/// ```
/// use spanshift_core::{ByteOffset, ContentChange, Position, Span, SpanSet, Utf16Offset};
///
/// let mut text = String::from("😀 x = 1");
/// let mut names = SpanSet::new();
/// let x = names.insert(Span::new(ByteOffset(5), ByteOffset(6))?, "x")?;
///
/// let at = Position { line: 0, column: Utf16Offset(3) };
/// names.apply(ContentChange::replace(at..at, "let ").apply(&mut text)?)?;
/// assert_eq!(&text[names.get(x).unwrap().span.range()], "x");
/// # Ok::<(), spanshift_core::Error>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct ContentChange<O = Utf16Offset> {
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    range: Option<Range<Position<O>>>,
    text: String,
}

impl<O: TextOffset> ContentChange<O> {
    /// The change that puts `text` in place of `range`.
    pub fn replace(range: Range<Position<O>>, text: impl Into<String>) -> Self {
        Self { range: Some(range), text: text.into() }
    }

    /// The change that replaces the whole document. It says nothing of what survived, so it deletes
    /// the spans inside; `textmerge::anchor` can place them from the two texts.
    pub fn replace_all(text: impl Into<String>) -> Self {
        Self { range: None, text: text.into() }
    }

    /// Makes this change to `document`, and returns it as an edit in the unit of your choice. Takes
    /// time linear in the document.
    ///
    /// The changes of one notification apply in order. Give their edits to
    /// [`SpanSet::apply`](crate::SpanSet::apply) or
    /// [`ChangeSet::from_sequence`](crate::ChangeSet::from_sequence).
    ///
    /// # Errors
    ///
    /// [`Error::Reversed`] or [`Error::InsideCharacter`], which leave `document` as it was.
    pub fn apply<U: TextOffset>(&self, document: &mut String) -> Result<Edit<U>, Error> {
        let index = TextIndex::new(document);
        let bytes: Span<ByteOffset> = match &self.range {
            Some(Range { start, end }) => {
                Span::new(index.clamped_offset(*start)?, index.clamped_offset(*end)?)?
            }
            None => Span::ordered(0, document.len()),
        };
        let replaced: Span<U> = index.convert_span(bytes)?;
        let edit = Edit::new(replaced.start(), replaced.end(), U::UNIT.measure(&self.text))?;
        document.replace_range(bytes.range(), &self.text);
        Ok(edit)
    }
}
