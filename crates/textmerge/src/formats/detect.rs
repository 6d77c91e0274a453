//! Telling the formats apart by their contents.

use super::format::Format;
use super::json::{Node, Object};
use super::options::ShiftOptions;

/// Whether a file starts as brat's do: with the first letter of an id.
pub(crate) fn is_brat(file: &str) -> bool {
    file.trim_start().starts_with(['T', 'R', 'E', 'A', 'M', 'N', '#', '*'])
}

/// The format of a JSON file: that of the first row that shows one.
pub(crate) fn shown_by(rows: &[Node]) -> Option<Format> {
    rows.iter().find_map(|&row| of_row(row))
}

/// The format of a JSON file, even if no row shows one. Where the user names fields, it has
/// documents.
pub(crate) fn format_of(rows: &[Node], options: &ShiftOptions) -> Format {
    let is_document = |row: Object| {
        let has = |open| row.fields.iter().any(|(_, value)| value.raw().starts_with(open));
        ["text", "data"].iter().any(|name| row.get(name).is_some())
            && (has('[') || has('{') && row.get("path").is_none())
    };
    let names_fields = options.text_field.is_some() || !options.span_fields.is_empty();
    match shown_by(rows) {
        Some(Format::Native) | None if names_fields => Format::Spacy,
        Some(format) => format,
        None if rows.first().and_then(|row| row.object()).is_some_and(is_document) => Format::Spacy,
        None => Format::Native,
    }
}

fn of_row(row: Node) -> Option<Format> {
    let Some(row) = row.object() else {
        return row.array()?.first()?.is_string().then_some(Format::Spacy);
    };
    if ["start", "end", "line"].iter().any(|name| row.get(name).is_some())
        && row.get("spans").is_none()
    {
        return Some(Format::Native);
    }
    if row.field("runs").is_some() {
        return Some(Format::Sarif);
    }
    if row.object("data").is_some() && row.get("text").is_none() {
        return Some(Format::LabelStudio);
    }
    if row.get("classes").and(row.list("annotations").map(|(key, _)| key)).is_some()
        && row.get("text").is_none()
    {
        return Some(Format::NerAnnotator);
    }
    if ["spans", "ents", "tokens"].iter().any(|name| row.get(name).is_some()) {
        return Some(Format::Spacy);
    }
    // doccano's intents and slots have spaCy's keys, but spaCy's `cats` is an object.
    if ["cats", "Comments"].iter().any(|name| row.list(name).is_some()) {
        return Some(Format::Doccano);
    }
    row.fields.iter().find_map(|(key, value)| {
        let first = *value.array()?.first()?;
        match (&*key.string()?, first.object()) {
            (_, Some(span)) if span.get("start_offset").is_some() => Some(Format::Doccano),
            (_, Some(span)) if span.get("start").and(span.get("labels")).is_some() => {
                Some(Format::LabelStudio)
            }
            ("label" | "labels", None) => first.array().map(|_| Format::Doccano),
            ("entities", _) => Some(Format::Spacy),
            _ => None,
        }
    })
}
