//! One document on its way to a new text.

use std::ops::Range;

use foldhash::HashSet;

use super::copies::Replacement;
use super::document::Document;
use super::stale::StaleSearch;
use super::stored::StoredSpan;
use super::{Mover, spacy};
use crate::anchor::Status;
use crate::formats::json::{Node, Patch, one_line, quoted};
use crate::formats::quote::Quote;
use crate::formats::{Error, Format, Shifted, SpanFile};

/// The version of a row of the side file.
const REMOVED_VERSION: u32 = 1;

/// A span that survives, with its bytes in the new text.
pub(super) type Survivor<'a> = (StoredSpan<'a>, Range<usize>);

/// A document, the changes to its JSON so far, and what became of its spans.
pub(super) struct Rewrite<'a> {
    pub(super) file: &'a SpanFile<'a>,
    pub(super) document: &'a Document<'a>,
    pub(super) mover: Mover<'a>,
    pub(super) patch: Patch<'a>,
    pub(super) out: Shifted,
    /// Whether spaCy's rules for tokens apply to the new text.
    pub(super) is_spacy_doc: bool,
    /// For each span field that the options name, whether the document has it.
    pub(super) has_field: Vec<bool>,
    /// The addresses of the spans that have been moved.
    shifted: HashSet<usize>,
    replaced: Vec<Replacement<'a>>,
}

/// A document with its new text.
pub(super) struct Rewritten<'a> {
    /// Its contents are the document's new row.
    pub(super) out: Shifted,
    /// As [`Rewrite::has_field`].
    pub(super) has_field: Vec<bool>,
    /// The spans that were edited or deleted.
    pub(super) replaced: Vec<Replacement<'a>>,
}

/// Whether `stored` quotes `text` as Label Studio may: with its line ends spelled out, and with its
/// white space folded or trimmed by the browser.
pub(super) fn fits_folded(stored: &str, text: &str) -> bool {
    let visible =
        |text: &str| text.replace("\\n", "").replace("\\r", "").replace(char::is_whitespace, "");
    stored == text || visible(stored) == visible(text)
}

impl<'a> Rewrite<'a> {
    pub(super) fn new(
        file: &'a SpanFile<'a>,
        document: &'a Document<'a>,
        new: &'a str,
    ) -> Result<Self, Error> {
        let mover = Mover::new(&document.text, new, file, document.id.map(Node::id).as_deref())?;
        let mut patch = Patch::new(document.row.raw());
        if !document.is_upload {
            patch.replace_string(document.text_node, new);
        }
        let (out, shifted) = (Shifted::new(file.format), HashSet::default());
        let has_field = vec![false; file.options.span_fields.len()];
        Ok(Self {
            file,
            document,
            mover,
            patch,
            out,
            is_spacy_doc: false,
            has_field,
            shifted,
            replaced: Vec::new(),
        })
    }

    pub(super) fn finish(mut self) -> Rewritten<'a> {
        self.out.contents = self.patch.finish();
        Rewritten { out: self.out, has_field: self.has_field, replaced: self.replaced }
    }

    pub(super) fn has_shifted(&self, span: &StoredSpan) -> bool {
        self.shifted.contains(&span.node.address())
    }

    fn quote<'q>(&self, stored: &'q str) -> Quote<'q> {
        let is_folded = self.file.format == Format::LabelStudio;
        if is_folded { Quote { stored, fits: fits_folded } } else { Quote::exact(stored) }
    }

    /// Whether a span's quote is the old text at its offsets, if it has a quote.
    pub(super) fn is_quote_right(&self, span: &StoredSpan) -> Option<bool> {
        let (stored, offsets) = (span.get("text")?.string()?, span.offsets(self.file.unit()).ok()?);
        Some(self.mover.old.holds(offsets, self.quote(&stored)))
    }

    /// Rewrites a span's offsets and quote, and returns its new bytes unless it is deleted. It
    /// `is_counted` unless it repeats another span or is no annotation. One of spaCy's `entities`
    /// is also deleted if it comes to overlap another.
    pub(super) fn shift_span(
        &mut self,
        span: &StoredSpan,
        is_counted: bool,
        entities: Option<&mut spacy::Entities>,
    ) -> Result<Option<Range<usize>>, Error> {
        if !self.has_field.is_empty() {
            self.shifted.insert(span.node.address());
        }
        let quote = span.quote().and_then(|node| Some((node, node.string()?)));
        let read =
            |at| self.mover.old.read(at, quote.as_ref().map(|(_, stored)| self.quote(stored)));
        let old = (span.offsets(self.file.unit()).and_then(read))
            .map_err(|error| error.on_line(self.file.line_of(span.node)))?;
        if quote.is_none() {
            self.mover.check_unit(old.range(), &mut self.out);
        }
        let placed = self.mover.place(old)?;
        let (mut new, mut status) = (placed.span.range(), placed.status);
        let (old_text, new_text) = (self.mover.old.text(), self.mover.new.text());
        if self.is_spacy_doc && status != Status::Deleted {
            new = spacy::snap_to_tokens(new_text, new);
            if new.is_empty() || entities.is_some_and(|entities| !entities.admit(&new)) {
                (new.end, status) = (new.start, Status::Deleted);
            } else if new != placed.span.range() {
                status = status.max(Status::Edited);
            }
        }
        if is_counted {
            let describe =
                || self.mover.passages(self.file.line_of(span.node), old.range(), new.clone());
            self.out.record(status, self.mover.review, describe);
        }
        let replacement = Replacement { old: &old_text[old.range()], new: &new_text[new.clone()] };
        // A prediction or a relation may be on other text than any span that is counted.
        let has_label = || span.get("label").or(span.get("labels")).is_some();
        if status >= Status::Edited && (is_counted || has_label()) {
            self.replaced.push(replacement);
        }
        if status == Status::Deleted {
            return Ok(None);
        }
        span.write(&mut self.patch, self.mover.new.write(new.clone()));
        if status >= Status::Edited {
            if let Some((node, _)) = quote {
                self.patch.replace_string(node, replacement.new);
            }
            let (patch, names) = (&mut self.patch, &mut self.out.copies);
            replacement.rewrite([span.item, span.node], self.file.options, patch, names);
        }
        Ok(Some(new))
    }

    /// Notes the fields that nothing has rewritten, and that seem to hold offsets.
    pub(super) fn find_stale(&mut self) {
        let (options, limit) = (self.file.options, self.document.text.len());
        let search = StaleSearch { options, patch: &self.patch, is_span: false, limit };
        search.run(&self.document.fields, &mut self.out);
    }

    /// Adds a row to the side file: `item` of the list `field` is removed, as a deleted `span` or as
    /// a dependent.
    pub(super) fn set_aside(&mut self, field: Node, item: Node, span: Option<&StoredSpan>) {
        let old = span
            .and_then(|span| self.mover.old.read(span.offsets(self.file.unit()).ok()?, None).ok());
        let quote = old.map(|old| &self.mover.old.text()[old.range()]);
        self.out.dependents += usize::from(span.is_none());
        // The id and the item stay as they were spelled, which may not be JSON that serde reads.
        let fields = [
            ("version", REMOVED_VERSION.to_string()),
            ("format", quoted(&self.file.format.to_string())),
            ("line", self.file.line_of(item).to_string()),
            ("document", one_line(self.document.id.map_or("null", Node::raw)).into_owned()),
            ("field", field.string().map_or("null".into(), |field| quoted(&field))),
            ("reason", quoted(if span.is_some() { "deleted" } else { "dependent" })),
            ("quote", quote.map_or("null".into(), quoted)),
            ("item", one_line(item.raw()).into_owned()),
        ];
        let fields = fields.map(|(name, value)| format!("\"{name}\":{value}"));
        self.out.removed.extend(["{", &fields.join(","), "}\n"]);
    }

    /// A list may hold labels of the whole document, but half a span would go stale unnoticed.
    pub(super) fn require_no_offsets(&self, item: Node) -> Result<(), Error> {
        let names = ["start", "end", "start_offset", "end_offset", "token_start"];
        if item.object().is_some_and(|item| item.has_any(&names)) {
            return Err(item
                .unlike("a span needs a start and an end")
                .on_line(self.file.line_of(item)));
        }
        Ok(())
    }
}
