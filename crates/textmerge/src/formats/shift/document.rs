//! Files that embed their documents: spaCy, Prodigy, doccano and Label Studio.
//!
//! They differ in what they call things, so one reader takes the names of all.

use std::borrow::Cow;
use std::ops::Range;

use rayon::prelude::*;

use super::corrections::{Corrections, as_embedded};
use super::{File, Mover};
use super::{label_studio, relations, tokens};
use crate::anchor::Status;
use crate::formats::json::patch::Patch;
use crate::formats::json::{Node, Object, brief, one_line};
use crate::formats::quote::Quote;
use crate::formats::{Error, Format, Shifted};

/// The version of the rows that describe removed annotations.
const REMOVED_VERSION: u32 = 1;

pub(super) struct Document<'a> {
    row: Node<'a>,
    /// The object that holds its annotations.
    pub(super) fields: Object<'a>,
    pub(super) id: Option<Node<'a>>,
    pub(super) text: Cow<'a, str>,
    pub(super) text_node: Node<'a>,
}

impl<'a> Document<'a> {
    pub(super) fn parse(row: Node<'a>) -> Result<Self, Error> {
        let (fields, text) = match (row.object(), row.array().as_deref()) {
            (Some(fields), _) => {
                let plain = ["text", "data"]
                    .iter()
                    .filter_map(|name| fields.get(name))
                    .find(|text| text.is_string());
                let text = plain.or_else(|| label_studio::text_of(&fields));
                (Some(fields), text)
            }
            (_, Some(&[text, fields])) => (fields.object(), Some(text)),
            _ => (None, None),
        };
        let (fields, text_node) = fields.zip(text).ok_or_else(|| {
            Error::syntax(format_args!("a document needs a \"text\", unlike {}", brief(row.raw())))
        })?;
        let text = text_node
            .string()
            .ok_or_else(|| Error::syntax("the text is not a string of whole characters"))?;
        let id = (fields.get("id").or_else(|| fields.get("doc_id")))
            .or_else(|| ["meta", "data"].iter().find_map(|name| fields.object(name)?.get("id")));
        Ok(Self { row, fields, id, text, text_node })
    }

    /// Whether a text file with these contents holds this document.
    pub(super) fn has_text(&self, file: &str) -> bool {
        self.text == file || self.text == as_embedded(file, &self.text)
    }
}

pub(super) fn parse<'a>(file: &File<'a>) -> Result<Vec<Document<'a>>, Error> {
    let parse =
        |&row: &Node<'a>| Document::parse(row).map_err(|error| error.on_line(file.line_of(row)));
    file.rows.iter().map(parse).collect()
}

pub(super) fn shift(
    file: &File,
    documents: &[Document],
    corrections: &Corrections,
) -> Result<Shifted, Error> {
    let texts = corrections.match_up(documents)?;
    let untouched = texts.iter().filter(|text| text.is_none()).count();
    let parts: Vec<_> = (documents.par_iter().zip(texts))
        .map(|(document, text)| {
            let shifted = shift_document(file, document, text.unwrap_or(&document.text));
            shifted.map_err(|error| error.on_line(file.line_of(document.row)))
        })
        .collect();
    // Label Studio imports a JSON document, so its layout stays. The others import JSON Lines.
    let keeps_layout = file.format == Format::LabelStudio;
    let (mut shifted, mut whole) = (Shifted::new(file.format), Patch::new(file.text));
    for (document, part) in documents.iter().zip(parts) {
        let mut part = part?;
        let row = std::mem::take(&mut part.contents);
        if keeps_layout {
            whole.replace(document.row, row);
        } else {
            shifted.contents.extend([&*one_line(&row), "\n"]);
        }
        shifted.append(part);
    }
    if untouched > 0 {
        shifted.note(format!("{untouched} of {} documents got no new text", documents.len()));
    }
    if keeps_layout {
        shifted.contents = whole.finish_file();
    }
    Ok(shifted)
}

fn shift_document(file: &File, document: &Document, new: &str) -> Result<Shifted, Error> {
    let mover = Mover::new(&document.text, new, file)?;
    let patch = Patch::new(document.row.raw());
    let mut rewrite = Rewrite { file, document, mover, patch, out: Shifted::new(file.format) };
    rewrite.patch.replace_string(document.text_node, new);
    if document.fields.object("data").is_some() && file.format == Format::LabelStudio {
        label_studio::shift_task(&mut rewrite)?;
    } else {
        rewrite.shift_fields()?;
    }
    rewrite.out.contents = rewrite.patch.finish();
    Ok(rewrite.out)
}

/// A span in a document: an object with offsets, or an array that starts with them.
pub(super) struct Stored<'a> {
    pub(super) node: Node<'a>,
    pub(super) object: Option<Object<'a>>,
    start: Node<'a>,
    end: Node<'a>,
}

impl<'a> Stored<'a> {
    pub(super) fn parse(node: Node<'a>) -> Option<Self> {
        let object = node.object();
        let (start, end) = match (&object, node.array().as_deref()) {
            (Some(span), _) => {
                [("start", "end"), ("start_offset", "end_offset"), ("start_char", "end_char")]
                    .iter()
                    .rev()
                    .find_map(|(start, end)| span.get(start).zip(span.get(end)))?
            }
            (_, Some(&[start, end, ..]))
                if !start.is_string() || start.whole_number().is_some() =>
            {
                (start, end)
            }
            _ => return None,
        };
        Some(Self { node, object, start, end })
    }

    pub(super) fn offsets(&self) -> Result<Range<usize>, Error> {
        Ok(self.start.offset("start")?..self.end.offset("end")?)
    }

    pub(super) fn get(&self, name: &str) -> Option<Node<'a>> {
        self.object.as_ref()?.get(name)
    }
}

/// A span that survives, with its bytes in the new text.
pub(super) type Survivor<'a> = (Stored<'a>, Range<usize>);

/// One document on its way to a new text.
pub(super) struct Rewrite<'a> {
    pub(super) file: &'a File<'a>,
    pub(super) document: &'a Document<'a>,
    pub(super) mover: Mover<'a>,
    pub(super) patch: Patch<'a>,
    pub(super) out: Shifted,
}

impl<'a> Rewrite<'a> {
    pub(super) fn is_changed(&self) -> bool {
        self.mover.old.text() != self.mover.new.text()
    }

    /// Rewrites a span's offsets and quote, and returns its new bytes unless it is deleted. It is
    /// `counted` unless it repeats another span or is no annotation.
    pub(super) fn shift_span(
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
    pub(super) fn set_aside(&mut self, field: Node, item: Node, span: Option<&Stored>) {
        let old = span.and_then(|span| self.mover.old.read(span.offsets().ok()?, None).ok());
        let quote = old.map(|old| &self.mover.old.text()[old.range()]);
        self.out.dependents += usize::from(span.is_none());
        self.out.removed += &format!(
            "{{\"version\":{REMOVED_VERSION},\"format\":\"{}\",\"line\":{},\"document\":{},\"field\":{},\
             \"reason\":\"{}\",\"quote\":{},\"item\":{}}}\n",
            self.file.format,
            self.file.line_of(item),
            self.document.id.map_or("null".into(), |id| one_line(id.raw())),
            field.raw(),
            if span.is_some() { "deleted" } else { "dependent" },
            serde_json::Value::from(quote),
            one_line(item.raw()),
        );
    }

    /// Each list of spans, with its key. spaCy keeps named groups of them under `spans`.
    fn span_lists(&self) -> Vec<(Node<'a>, Vec<Node<'a>>)> {
        const LISTS: [&str; 7] =
            ["spans", "ents", "entities", "sents", "label", "labels", "annotations"];
        let fields = &self.document.fields;
        let groups = fields.object("spans").into_iter().flat_map(|groups| groups.fields);
        let is_known = |key: Node| key.string().is_some_and(|key| LISTS.contains(&&*key));
        // JSON-MIN names each list after the user's control.
        let any_name = self.file.format == Format::LabelStudio;
        let known = fields.fields.iter().copied().filter(|&(key, _)| any_name || is_known(key));
        known.chain(groups).filter_map(|(key, list)| Some((key, list.array()?))).collect()
    }

    /// A document whose lists of spans are fields beside its text.
    fn shift_fields(&mut self) -> Result<(), Error> {
        let (mut survivors, mut deleted) = (Vec::new(), Vec::new());
        for (key, items) in self.span_lists() {
            let mut gone = vec![false; items.len()];
            for (index, &item) in items.iter().enumerate() {
                let Some(span) = Stored::parse(item) else {
                    self.require_no_offsets(item)?;
                    continue;
                };
                if let Some(new) = self.shift_span(&span, key.raw() != "\"sents\"")? {
                    survivors.push((span, new));
                } else {
                    gone[index] = true;
                    self.set_aside(key, item, Some(&span));
                    deleted.extend(span.get("id").map(Node::id));
                }
            }
            self.patch.remove_items(&items, |index| gone[index]);
        }
        if !self.is_changed() {
            return Ok(());
        }
        let relations = relations::shift_ends(self, &deleted, &mut survivors)?;
        let tokens = tokens::shift(self, &survivors)?;
        relations::finish(self, &relations, tokens.as_ref());
        Ok(())
    }

    /// A list may hold labels of the whole document, but half a span would go stale unnoticed.
    pub(super) fn require_no_offsets(&self, item: Node) -> Result<(), Error> {
        let names = ["start", "end", "start_offset", "end_offset", "token_start"];
        if item.object().is_some_and(|item| names.iter().any(|name| item.field(name).is_some())) {
            let message = format!("a span needs a start and an end, unlike {}", brief(item.raw()));
            return Err(Error::syntax(message).on_line(self.file.line_of(item)));
        }
        Ok(())
    }
}
