//! Finding the document in each row of a file.

use super::document::Document;
use super::{label_studio, ner_annotator, spacy};
use crate::formats::error::Error;
use crate::formats::file::SpanFile;
use crate::formats::format::Format;
use crate::formats::json::{Node, Object, brief};

/// The field that holds each document's text, if it is known to be another than the usual ones.
pub(super) fn text_field(file: &SpanFile) -> Option<String> {
    let quoted = || label_studio::quoted_field(&file.rows, file.unit());
    (file.options.text_field.clone())
        .or_else(|| (file.format == Format::LabelStudio).then(quoted)?)
}

pub(super) fn documents<'a>(file: &SpanFile<'a>) -> Result<Vec<Document<'a>>, Error> {
    let field = text_field(file);
    let is_named = file.options.text_field.is_some();
    let parse = |(index, row): (usize, Node<'a>)| {
        let mut document = document(row, field.as_deref(), is_named)
            .map_err(|error| error.on_line(file.line_of(row)))?;
        document.index = index;
        document.is_upload =
            file.format == Format::LabelStudio && label_studio::is_upload(&document);
        Ok(document)
    };
    let rows = ner_annotator::pairs(&file.rows).into_iter().enumerate();
    rows.filter(|&(_, row)| !ner_annotator::is_skipped(row)).map(parse).collect()
}

/// The document in `row`, whose text is in `field`. Unless that `is_required`, it may also be in one
/// of the usual places.
pub(super) fn document<'a>(
    row: Node<'a>,
    field: Option<&str>,
    is_required: bool,
) -> Result<Document<'a>, Error> {
    let as_object = || {
        let fields = row.object()?;
        let named =
            |field| string_at(&fields, field).or_else(|| string_at(&fields.object("data")?, field));
        let usual = || {
            let plain = ["text", "data"].into_iter().find_map(|name| string_at(&fields, name));
            plain.or_else(|| label_studio::text_of(&fields)).filter(|_| !is_required)
        };
        Some((field.and_then(named).or_else(usual)?, fields))
    };
    let (text_node, fields) = spacy::training_pair(row).or_else(as_object).ok_or_else(|| {
        let (name, row) = (field.unwrap_or("text"), brief(row.raw()));
        let advice = if is_required { "" } else { "; name another field with --text-field" };
        Error::syntax(format_args!("a document needs a \"{name}\", unlike {row}{advice}"))
    })?;
    let text = text_node
        .string()
        .ok_or_else(|| Error::syntax("the text is not a string of whole characters"))?;
    let id = (fields.get("id").or_else(|| fields.get("doc_id")))
        .or_else(|| ["meta", "data"].iter().find_map(|name| fields.object(name)?.get("id")));
    Ok(Document { row, index: 0, fields, id, text, text_node, is_upload: false })
}

/// The string at `path`, in which dots divide the keys of nested objects.
fn string_at<'a>(object: &Object<'a>, path: &str) -> Option<Node<'a>> {
    object.get(path).filter(|text| text.is_string()).or_else(|| {
        let (key, rest) = path.split_once('.')?;
        string_at(&object.object(key)?, rest)
    })
}
