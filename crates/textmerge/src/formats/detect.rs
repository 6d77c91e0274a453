//! Telling the formats apart by their contents.

use super::format::Format;
use super::json::{Node, Object};

/// Whether a file starts as brat's do: with the first letter of an id.
pub(crate) fn is_brat(file: &str) -> bool {
    file.trim_start().starts_with(['T', 'R', 'E', 'A', 'M', 'N', '#', '*'])
}

/// The format of a JSON file: that of the first row that shows one.
pub(crate) fn format_of(rows: &[Node]) -> Format {
    let has_text = |row: &Object| ["text", "data"].iter().any(|name| row.get(name).is_some());
    rows.iter().find_map(|&row| of_row(row)).unwrap_or_else(|| {
        let first = rows.first().and_then(|row| row.object());
        let has_lists =
            |row: &Object| row.fields.iter().any(|(_, value)| value.raw().starts_with('['));
        if first.is_some_and(|row| has_text(&row) && has_lists(&row)) {
            Format::Spacy
        } else {
            Format::Native
        }
    })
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
    if ["spans", "ents", "tokens"].iter().any(|name| row.get(name).is_some()) {
        return Some(Format::Spacy);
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
