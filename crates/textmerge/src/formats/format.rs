//! The formats and their names.

use std::fmt;
use std::str::FromStr;

use spanshift_core::Unit;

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
    /// NER Annotator's export, with all documents in one object.
    NerAnnotator,
}

/// A name that is no [`Format`]'s.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "'{0}' is not one of native, brat, spacy, prodigy, doccano, label-studio, ner-annotator and sarif"
)]
pub struct UnknownFormat(String);

impl Format {
    /// What its offsets count, unless the user says otherwise.
    pub(crate) fn unit(self) -> Unit {
        if matches!(self, Self::Doccano | Self::NerAnnotator) { Unit::Utf16 } else { Unit::Char }
    }

    pub(crate) fn embeds_documents(self) -> bool {
        matches!(self, Self::Spacy | Self::Doccano | Self::LabelStudio | Self::NerAnnotator)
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
            Self::NerAnnotator => "ner-annotator",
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
            "nerannotator" => Ok(Self::NerAnnotator),
            "sarif" => Ok(Self::Sarif),
            _ => Err(UnknownFormat(name.to_owned())),
        }
    }
}
