//! One document on its way to a new text.

use std::borrow::Cow;
use std::ops::Range;

use serde::Serialize;
use serde_json::value::RawValue;

use super::stored::Stored;
use super::text::Document;
use crate::anchor::Status;
use crate::formats::error::Error;
use crate::formats::file::SpanFile;
use crate::formats::json::patch::Patch;
use crate::formats::json::{Node, brief, one_line};
use crate::formats::quote::Quote;
use crate::formats::shift::mover::Mover;
use crate::formats::shifted::Shifted;

/// The version of [`Removed`].
const REMOVED_VERSION: u32 = 1;

/// A row of the side file, which keeps an annotation that its format cannot mark as deleted.
#[derive(Serialize)]
struct Removed<'a> {
    version: u32,
    format: String,
    line: usize,
    document: Option<Box<RawValue>>,
    field: Option<Cow<'a, str>>,
    reason: Reason,
    quote: Option<&'a str>,
    item: Option<Box<RawValue>>,
}

#[derive(Serialize)]
#[serde(rename_all = "lowercase")]
enum Reason {
    Deleted,
    Dependent,
}

/// A span that survives, with its bytes in the new text.
pub(crate) type Survivor<'a> = (Stored<'a>, Range<usize>);

/// A document, the changes to its JSON so far, and what became of its spans.
pub(crate) struct Rewrite<'a> {
    pub(crate) file: &'a SpanFile<'a>,
    pub(crate) document: &'a Document<'a>,
    pub(crate) mover: Mover<'a>,
    pub(crate) patch: Patch<'a>,
    pub(crate) out: Shifted,
}

impl<'a> Rewrite<'a> {
    pub(crate) fn new(
        file: &'a SpanFile<'a>,
        document: &'a Document<'a>,
        new: &'a str,
    ) -> Result<Self, Error> {
        let mover = Mover::new(&document.text, new, file)?;
        let mut patch = Patch::new(document.row.raw());
        patch.replace_string(document.text_node, new);
        Ok(Self { file, document, mover, patch, out: Shifted::new(file.format) })
    }

    /// The result, whose contents are the document's new row.
    pub(crate) fn finish(mut self) -> Shifted {
        self.out.contents = self.patch.finish();
        self.out
    }

    pub(crate) fn is_changed(&self) -> bool {
        self.mover.old.text() != self.mover.new.text()
    }

    /// Rewrites a span's offsets and quote, and returns its new bytes unless it is deleted. It is
    /// `counted` unless it repeats another span or is no annotation.
    pub(crate) fn shift_span(
        &mut self,
        span: &Stored,
        counted: bool,
    ) -> Result<Option<Range<usize>>, Error> {
        let quote = span.get("text").and_then(|node| Some((node, node.string()?)));
        // Label Studio spells out the line ends of a quote.
        let fits = |stored: &str, text: &str| stored == text || stored == text.replace('\n', "\\n");
        let read =
            |at| self.mover.old.read(at, quote.as_ref().map(|(_, stored)| Quote { stored, fits }));
        let old = span
            .offsets()
            .and_then(read)
            .map_err(|error| error.on_line(self.file.line_of(span.node)))?;
        let placed = self.mover.place(old)?;
        let new = placed.span.range();
        if counted {
            let describe =
                || self.mover.passages(self.file.line_of(span.node), old.range(), new.clone());
            self.out.record(placed.status, self.mover.review, describe);
        }
        if placed.status == Status::Deleted {
            return Ok(None);
        }
        let offsets = self.mover.new.write(new.clone());
        self.patch.replace(span.start, offsets.start);
        self.patch.replace(span.end, offsets.end);
        if let Some((node, _)) = quote.filter(|_| placed.status >= Status::Edited) {
            self.patch.replace_string(node, &self.mover.new.text()[new.clone()]);
        }
        Ok(Some(new))
    }

    /// Notes that `item` of the list `field` is removed, as a deleted `span` or as a dependent.
    pub(crate) fn set_aside(&mut self, field: Node, item: Node, span: Option<&Stored>) {
        let old = span.and_then(|span| self.mover.old.read(span.offsets().ok()?, None).ok());
        let quote = old.map(|old| &self.mover.old.text()[old.range()]);
        self.out.dependents += usize::from(span.is_none());
        let on_one_line = |node: Node| RawValue::from_string(one_line(node.raw()).into()).ok();
        let removed = Removed {
            version: REMOVED_VERSION,
            format: self.file.format.to_string(),
            line: self.file.line_of(item),
            document: self.document.id.and_then(on_one_line),
            field: field.string(),
            reason: if span.is_some() { Reason::Deleted } else { Reason::Dependent },
            quote,
            item: on_one_line(item),
        };
        let row = serde_json::to_string(&removed).expect("its keys are strings");
        self.out.removed.extend([&row, "\n"]);
    }

    /// A list may hold labels of the whole document, but half a span would go stale unnoticed.
    pub(crate) fn require_no_offsets(&self, item: Node) -> Result<(), Error> {
        let names = ["start", "end", "start_offset", "end_offset", "token_start"];
        if item.object().is_some_and(|item| names.iter().any(|name| item.field(name).is_some())) {
            let message = format!("a span needs a start and an end, unlike {}", brief(item.raw()));
            return Err(Error::syntax(message).on_line(self.file.line_of(item)));
        }
        Ok(())
    }
}
