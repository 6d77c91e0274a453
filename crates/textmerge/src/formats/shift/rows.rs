//! Finding the document in each row of a file.

use super::document::Document;
use super::{label_studio, spacy};
use crate::formats::error::Error;
use crate::formats::file::SpanFile;
use crate::formats::json::{Node, brief};

pub(super) fn documents<'a>(file: &SpanFile<'a>) -> Result<Vec<Document<'a>>, Error> {
    let parse = |&row: &Node<'a>| document(row).map_err(|error| error.on_line(file.line_of(row)));
    file.rows.iter().map(parse).collect()
}

pub(super) fn document(row: Node<'_>) -> Result<Document<'_>, Error> {
    let as_object = || {
        let fields = row.object()?;
        let mut plain = ["text", "data"].into_iter().filter_map(|name| fields.get(name));
        let text = plain.find(|text| text.is_string()).or_else(|| label_studio::text_of(&fields));
        Some((text?, fields))
    };
    let (text_node, fields) = spacy::training_pair(row).or_else(as_object).ok_or_else(|| {
        Error::syntax(format_args!("a document needs a \"text\", unlike {}", brief(row.raw())))
    })?;
    let text = text_node
        .string()
        .ok_or_else(|| Error::syntax("the text is not a string of whole characters"))?;
    let id = (fields.get("id").or_else(|| fields.get("doc_id")))
        .or_else(|| ["meta", "data"].iter().find_map(|name| fields.object(name)?.get("id")));
    Ok(Document { row, fields, id, text, text_node })
}
