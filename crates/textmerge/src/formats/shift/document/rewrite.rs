//! One document on its way to a new text.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::HashSet;
use serde::Serialize;

use super::stored::Stored;
use super::text::Document;
use super::white_space;
use crate::anchor::Status;
use crate::formats::error::Error;
use crate::formats::file::SpanFile;
use crate::formats::format::Format;
use crate::formats::json::patch::Patch;
use crate::formats::json::{self, Node, brief, one_line};
use crate::formats::quote::Quote;
use crate::formats::shift::mover::Mover;
use crate::formats::shift::stale::Search;
use crate::formats::shifted::Shifted;

/// The version of [`Removed`].
const REMOVED_VERSION: u32 = 1;

/// The fields other than `text` in which tools repeat a span's text. They may be something else, so
/// they are not checked, and are rewritten only if they were that text.
const COPIES: [&str; 7] = ["quote", "word", "value", "mention", "surface", "span", "Text"];

/// A row of the side file, which keeps an annotation that its format cannot mark as deleted.
#[derive(Serialize)]
struct Removed<'a> {
    version: u32,
    format: String,
    line: usize,
    /// This and `item` are patched in as they were spelled, which may not be JSON that serde reads.
    document: (),
    field: Option<Cow<'a, str>>,
    reason: Reason,
    quote: Option<&'a str>,
    item: (),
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
    /// Whether spaCy's rules for tokens apply to the new text.
    pub(crate) is_spacy_doc: bool,
    /// For each span field that the options name, whether the document has it.
    pub(crate) has_field: Vec<bool>,
    /// The addresses of the spans that have been moved.
    shifted: HashSet<usize>,
}

/// Whether `stored` quotes `text` as Label Studio may: with its line ends spelled out, and with its
/// white space folded or trimmed by the browser.
pub(crate) fn fits_folded(stored: &str, text: &str) -> bool {
    let visible =
        |text: &str| text.replace("\\n", "").replace("\\r", "").replace(char::is_whitespace, "");
    stored == text || visible(stored) == visible(text)
}

impl<'a> Rewrite<'a> {
    pub(crate) fn new(
        file: &'a SpanFile<'a>,
        document: &'a Document<'a>,
        new: &'a str,
    ) -> Result<Self, Error> {
        let mover = Mover::new(&document.text, new, file, document.id.map(Node::id).as_deref())?;
        let mut patch = Patch::new(document.row.raw());
        if !document.is_upload {
            patch.replace_string(document.text_node, new);
        }
        let (out, has_field) =
            (Shifted::new(file.format), vec![false; file.options.span_fields.len()]);
        Ok(Self {
            file,
            document,
            mover,
            patch,
            out,
            is_spacy_doc: false,
            has_field,
            shifted: HashSet::default(),
        })
    }

    /// The result, whose contents are the document's new row, and [`Self::has_field`].
    pub(crate) fn finish(mut self) -> (Shifted, Vec<bool>) {
        self.out.contents = self.patch.finish();
        (self.out, self.has_field)
    }

    pub(crate) fn is_changed(&self) -> bool {
        self.mover.is_changed
    }

    pub(crate) fn has_shifted(&self, span: &Stored) -> bool {
        self.shifted.contains(&span.node.raw().as_ptr().addr())
    }

    fn quote<'q>(&self, stored: &'q str) -> Quote<'q> {
        let is_folded = self.file.format == Format::LabelStudio;
        if is_folded { Quote { stored, fits: fits_folded } } else { Quote::exact(stored) }
    }

    /// Whether a span's quote is the old text at its offsets, if it has a quote.
    pub(crate) fn is_quote_right(&self, span: &Stored) -> Option<bool> {
        let (stored, offsets) = (span.get("text")?.string()?, span.offsets(self.file.unit()).ok()?);
        Some(self.mover.old.holds(offsets, self.quote(&stored)))
    }

    /// Rewrites a span's offsets and quote, and returns its new bytes unless it is deleted. It
    /// `is_counted` unless it repeats another span or is no annotation.
    pub(crate) fn shift_span(
        &mut self,
        span: &Stored,
        is_counted: bool,
    ) -> Result<Option<Range<usize>>, Error> {
        self.shift_span_if(span, is_counted, |_| true)
    }

    /// The same, for a span that is deleted unless its list `admits` its new bytes.
    pub(crate) fn shift_span_if(
        &mut self,
        span: &Stored,
        is_counted: bool,
        admits: impl FnOnce(&Range<usize>) -> bool,
    ) -> Result<Option<Range<usize>>, Error> {
        if !self.has_field.is_empty() {
            self.shifted.insert(span.node.raw().as_ptr().addr());
        }
        let quote = span.get("text").and_then(|node| Some((node, node.string()?)));
        let read =
            |at| self.mover.old.read(at, quote.as_ref().map(|(_, stored)| self.quote(stored)));
        let old = (span.offsets(self.file.unit()).and_then(read))
            .map_err(|error| error.on_line(self.file.line_of(span.node)))?;
        let placed = self.mover.place(old)?;
        let (mut new, mut status) = (placed.span.range(), placed.status);
        let (old_text, new_text) = (self.mover.old.text(), self.mover.new.text());
        if self.is_spacy_doc && status != Status::Deleted {
            new = white_space::snap(new_text, new);
            if new.is_empty() || !admits(&new) {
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
        if status == Status::Deleted {
            return Ok(None);
        }
        span.write(&mut self.patch, self.mover.new.write(new.clone()));
        if status >= Status::Edited {
            let is_copy =
                |copy: &Node| copy.string().is_some_and(|copy| copy == old_text[old.range()]);
            let copies = COPIES.iter().filter_map(|name| span.get(name)).filter(is_copy);
            for node in copies.chain(quote.map(|(node, _)| node)) {
                self.patch.replace_string(node, &new_text[new.clone()]);
            }
        }
        Ok(Some(new))
    }

    /// Notes the fields that seem to hold offsets, and that nothing has moved.
    pub(crate) fn find_stale(&mut self) {
        let (options, limit) = (self.file.options, self.document.text.len());
        let search = Search { options, patch: &self.patch, is_span: false, limit };
        search.run(&self.document.fields, &mut self.out);
    }

    /// Notes that `item` of the list `field` is removed, as a deleted `span` or as a dependent.
    pub(crate) fn set_aside(&mut self, field: Node, item: Node, span: Option<&Stored>) {
        let old = span
            .and_then(|span| self.mover.old.read(span.offsets(self.file.unit()).ok()?, None).ok());
        let quote = old.map(|old| &self.mover.old.text()[old.range()]);
        self.out.dependents += usize::from(span.is_none());
        let removed = Removed {
            version: REMOVED_VERSION,
            format: self.file.format.to_string(),
            line: self.file.line_of(item),
            document: (),
            field: field.string(),
            reason: if span.is_some() { Reason::Deleted } else { Reason::Dependent },
            quote,
            item: (),
        };
        let row = serde_json::to_string(&removed).expect("its keys are strings");
        let mut patch = Patch::new(&row);
        for fields in json::values(&row).into_iter().flatten().filter_map(Node::object) {
            for (name, value) in [("document", self.document.id), ("item", Some(item))] {
                patch.set(
                    &fields,
                    name,
                    value.map_or("null".into(), |value| one_line(value.raw())),
                );
            }
        }
        patch.finish_row(&mut self.out.removed);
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
