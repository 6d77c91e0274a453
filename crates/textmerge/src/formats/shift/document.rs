//! The document in each row of a file that embeds its texts.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use super::{keys, label_studio, spacy, squad};
use crate::formats::json::{Node, Object, Patch, brief};
use crate::formats::text::BOM;
use crate::formats::{Error, Format, SpanFile};

/// Where a document has its id. The first that it has counts.
pub(super) const ID_PATHS: [&str; 5] = ["id", "doc_id", "meta.id", "data.id", "document_id"];

/// The values of a row's fields that look like ids, by their paths.
pub(super) type Ids = BTreeMap<String, String>;

/// One row of a file that embeds its documents.
pub(super) struct Document<'a> {
    pub(super) row: Node<'a>,
    /// Its place among the rows, of which some may be empty.
    pub(super) index: usize,
    /// The object that holds its annotations.
    pub(super) fields: Object<'a>,
    pub(super) id: Option<Node<'a>>,
    pub(super) text: Cow<'a, str>,
    pub(super) text_node: Node<'a>,
    /// Whether `text_node` is only an address. So is `text`, until the file is found.
    pub(super) is_upload: bool,
}

impl<'a> Document<'a> {
    /// The document in `row`, whose text is in `field`. Unless that `is_required`, it may also be in one
    /// of the usual places.
    pub(super) fn parse(
        row: Node<'a>,
        field: Option<&str>,
        is_required: bool,
    ) -> Result<Self, Error> {
        let as_object = || {
            let fields = row.object()?;
            let named = |field| {
                string_at(&fields, field).or_else(|| string_at(&fields.object("data")?, field))
            };
            let usual = || {
                let plain = ["text", "data"].into_iter().find_map(|name| string_at(&fields, name));
                plain
                    .or_else(|| label_studio::text_of(&fields))
                    .or_else(|| string_at(&fields, squad::TEXT))
                    .filter(|_| !is_required)
            };
            Some((field.and_then(named).or_else(usual)?, fields))
        };
        let (text_node, fields) =
            spacy::training_pair(row).or_else(as_object).ok_or_else(|| {
                let (name, row) = (field.unwrap_or("text"), brief(row.raw()));
                let advice =
                    if is_required { "" } else { "; name another field with --text-field" };
                Error::syntax(format_args!("a document needs a \"{name}\", unlike {row}{advice}"))
            })?;
        let text = text_node
            .string()
            .ok_or_else(|| Error::syntax("the text is not a string of whole characters"))?;
        let id = ID_PATHS.iter().find_map(|path| match path.split_once('.') {
            Some((outer, key)) => fields.object(outer)?.get(key),
            None => fields.get(path),
        });
        Ok(Self { row, index: 0, fields, id, text, text_node, is_upload: false })
    }

    pub(super) fn ids(&self) -> Ids {
        let nested = ["meta.", "metadata.", "data."].into_iter();
        let nested =
            nested.filter_map(|path| Some((path, self.fields.object(path.trim_end_matches('.'))?)));
        let mut ids = Ids::new();
        for (path, object) in nested.chain([("", self.fields.clone())]) {
            let keys = object.fields.iter().filter_map(|(key, _)| key.string());
            for key in keys.filter(|key| keys::is_id(key)) {
                ids.extend(
                    object.get(&key).map(|id| (format!("{path}{key}"), id.id().into_owned())),
                );
            }
        }
        ids
    }

    /// Whether a text file with these contents holds this document.
    pub(super) fn has_text(&self, file: &str) -> bool {
        self.text == file || self.text == as_embedded(file, &self.text)
    }
}

/// A text file's contents without what an editor adds and the embedded `text` does not have: a
/// byte order mark, and a last line end.
pub(super) fn as_embedded<'a>(mut file: &'a str, text: &str) -> &'a str {
    if !text.starts_with(BOM) {
        file = file.strip_prefix(BOM).unwrap_or(file);
    }
    let line = file.strip_suffix("\r\n").or_else(|| file.strip_suffix('\n'));
    line.filter(|_| !text.ends_with('\n')).unwrap_or(file)
}

/// The field that holds each document's text, if it is known to be another than the usual ones.
pub(super) fn text_field(file: &SpanFile) -> Option<String> {
    if file.format == Format::Squad {
        return Some(squad::TEXT.into());
    }
    let quoted = || label_studio::quoted_field(&file.rows, file.unit());
    (file.options.text_field.clone())
        .or_else(|| (file.format == Format::LabelStudio).then(quoted)?)
}

pub(super) fn documents<'a>(file: &SpanFile<'a>) -> Result<Vec<Document<'a>>, Error> {
    let field = text_field(file);
    let is_named = file.options.text_field.is_some();
    let parse = |(index, row): (usize, Node<'a>)| {
        let mut document = Document::parse(row, field.as_deref(), is_named)
            .map_err(|error| error.on_line(file.line_of(row)))?;
        document.index = index;
        document.is_upload =
            file.format == Format::LabelStudio && label_studio::is_upload(&document);
        Ok(document)
    };
    rows(&file.rows).map(parse).collect()
}

/// The rows that hold documents, each with its index among all.
///
/// NER Annotator exports one object, with `classes` and with spaCy's training pairs under
/// `annotations`. There the pairs are the rows, and a passage that was skipped is `null`. In SQuAD
/// the paragraphs are.
pub(super) fn rows<'a>(rows: &[Node<'a>]) -> impl Iterator<Item = (usize, Node<'a>)> + use<'a> {
    let pairs = |row: Node<'a>| {
        let export = row.object().filter(|row| row.get("text").is_none())?;
        squad::paragraphs(&export)
            .or_else(|| Some(export.get("classes").and(export.list("annotations"))?.1))
    };
    let rows = match rows.first().and_then(|&row| pairs(row)) {
        Some(_) => rows.iter().flat_map(|&row| pairs(row).unwrap_or_else(|| vec![row])).collect(),
        None => rows.to_vec(),
    };
    rows.into_iter().enumerate().filter(|(_, row)| row.raw() != "null")
}

/// For each of `documents`, the objects among `rows` that hold it, such as its article in SQuAD. They
/// are JSON, one after another, with `null` for the fields that lead to documents.
pub(super) fn surroundings(rows: &[Node], documents: &[Document]) -> Vec<Arc<str>> {
    fn visit(node: Node, outer: &Arc<str>, documents: &[Document], found: &mut Vec<Arc<str>>) {
        let holds = |node: Node| {
            let next =
                documents.get(documents.partition_point(|it| it.row.address() < node.address()));
            next.map(|it| it.row.address() - node.address()).filter(|&at| at < node.raw().len())
        };
        match holds(node) {
            None => {}
            Some(0) => found.push(outer.clone()),
            Some(_) => {
                let (mut inner, mut outer) = (node.array().unwrap_or_default(), outer.clone());
                if let Some(object) = node.object() {
                    inner.extend(
                        object.fields.iter().map(|it| it.1).filter(|&it| holds(it).is_some()),
                    );
                    let mut rest = Patch::new(node.raw());
                    inner.iter().for_each(|&value| rest.replace(value, "null"));
                    outer = format!("{outer}{}\n", rest.finish()).into();
                }
                inner.into_iter().for_each(|node| visit(node, &outer, documents, found));
            }
        }
    }
    let (nothing, mut found) = (Arc::from(""), Vec::with_capacity(documents.len()));
    rows.iter().for_each(|&row| visit(row, &nothing, documents, &mut found));
    found
}

/// The string at `path`, in which dots divide the keys of nested objects.
fn string_at<'a>(object: &Object<'a>, path: &str) -> Option<Node<'a>> {
    object.get(path).filter(|text| text.is_string()).or_else(|| {
        let (key, rest) = path.split_once('.')?;
        string_at(&object.object(key)?, rest)
    })
}
