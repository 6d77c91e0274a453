//! The formats, and telling them apart.

use std::fmt;
use std::str::FromStr;

use spanshift_core::Unit;

use super::json::{Node, Object};

/// A kind of annotation file.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Format {
    /// JSON Lines with one span a row.
    Native,
    /// brat's standoff format, `.ann`.
    Brat,
    /// JSON Lines of spaCy and Prodigy, with one document a row.
    Spacy,
    /// doccano's JSON Lines, with one document a row.
    Doccano,
    /// Label Studio's JSON and JSON-MIN exports.
    LabelStudio,
    /// SARIF 2.1.0, whose results are in the files of a repository.
    Sarif,
}

/// A name that is no [`Format`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("'{0}' is not one of native, brat, spacy, prodigy, doccano, label-studio and sarif")]
pub struct UnknownFormat(String);

impl Format {
    /// What its offsets count, unless the user says otherwise.
    pub(crate) fn unit(self) -> Unit {
        if self == Self::Doccano { Unit::Utf16 } else { Unit::Char }
    }

    /// Whether a file starts as brat's do: with an id and a tab, or with anything but JSON.
    pub(crate) fn is_brat(file: &str) -> bool {
        file.trim_start().starts_with(['T', 'R', 'E', 'A', 'M', 'N', '#', '*'])
    }

    /// The format of a JSON file: that of the first row that shows one.
    pub(crate) fn of_rows(rows: &[Node]) -> Self {
        let has_text = |row: &Object| ["text", "data"].iter().any(|name| row.get(name).is_some());
        rows.iter().find_map(|&row| Self::of_row(row)).unwrap_or_else(|| {
            let first = rows.first().and_then(|row| row.object());
            let has_lists =
                |row: &Object| row.fields.iter().any(|(_, value)| value.raw().starts_with('['));
            if first.is_some_and(|row| has_text(&row) && has_lists(&row)) {
                Self::Spacy
            } else {
                Self::Native
            }
        })
    }

    fn of_row(row: Node) -> Option<Self> {
        let Some(row) = row.object() else {
            return row.array()?.first()?.is_string().then_some(Self::Spacy);
        };
        if ["start", "end", "line"].iter().any(|name| row.get(name).is_some())
            && row.get("spans").is_none()
        {
            return Some(Self::Native);
        }
        if row.field("runs").is_some() {
            return Some(Self::Sarif);
        }
        if row.object("data").is_some() && row.get("text").is_none() {
            return Some(Self::LabelStudio);
        }
        if ["spans", "ents", "tokens"].iter().any(|name| row.get(name).is_some()) {
            return Some(Self::Spacy);
        }
        row.fields.iter().find_map(|(key, value)| {
            let first = *value.array()?.first()?;
            match (&*key.string()?, first.object()) {
                (_, Some(span)) if span.get("start_offset").is_some() => Some(Self::Doccano),
                (_, Some(span)) if span.get("start").and(span.get("labels")).is_some() => {
                    Some(Self::LabelStudio)
                }
                ("label" | "labels", None) => first.array().map(|_| Self::Doccano),
                ("entities", _) => Some(Self::Spacy),
                _ => None,
            }
        })
    }
}

impl fmt::Display for Format {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Native => "native",
            Self::Brat => "brat",
            Self::Spacy => "spacy",
            Self::Doccano => "doccano",
            Self::LabelStudio => "label-studio",
            Self::Sarif => "sarif",
        })
    }
}

impl FromStr for Format {
    type Err = UnknownFormat;

    fn from_str(name: &str) -> Result<Self, UnknownFormat> {
        match &*name.to_ascii_lowercase().replace(['-', '_', ' '], "") {
            "native" | "jsonl" => Ok(Self::Native),
            "brat" => Ok(Self::Brat),
            "spacy" | "prodigy" => Ok(Self::Spacy),
            "doccano" => Ok(Self::Doccano),
            "labelstudio" => Ok(Self::LabelStudio),
            "sarif" => Ok(Self::Sarif),
            _ => Err(UnknownFormat(name.to_owned())),
        }
    }
}
