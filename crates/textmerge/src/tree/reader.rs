//! Which reader a file has.

use bstr::ByteSlice;

#[cfg(feature = "grammars")]
use super::grammar;
use super::{Tree, json, markdown, prose, table};
use crate::syntax::Language;

/// Longer files are not written by people, and their trees would take gigabytes.
const MAX_LEN: usize = 8 << 20;

#[cfg(test)]
thread_local! {
    /// How much this thread's parsers were given, for tests of cost.
    pub(crate) static BYTES_READ: std::cell::Cell<usize> = const { std::cell::Cell::new(0) };
}

/// A way to read a text as a [`Tree`].
#[derive(Clone, Copy)]
pub(crate) enum Reader {
    Markdown,
    /// Markdown as notes apps use it. That tags are a set, and numbered items a list like any other,
    /// is a guess.
    Note,
    /// Paragraphs, bullets and headings, nested by their indentation.
    Prose,
    /// Nothing but words, as in a comment.
    Words,
    /// One named entry on each line, as in a list of requirements.
    Entries,
    Json,
    /// Rows of cells, with this byte between them.
    Table(u8),
    #[cfg(feature = "grammars")]
    Grammar(&'static grammar::Grammar),
}

impl Reader {
    /// The reader for the language that `attribute` names, which is the value of
    /// `linguist-language`. Without one, that for the file's name or its `#!` line.
    pub(crate) fn detect(path: &[u8], text: &[u8], attribute: Option<&[u8]>) -> Option<Self> {
        let name = path.rsplit_str("/").next().unwrap_or(path).to_ascii_lowercase();
        let extension = name.rsplit_once_str(".").map(|(_, extension)| extension);
        let hint = attribute.map(<[u8]>::to_ascii_lowercase);
        let hint = hint.as_deref().or(extension).unwrap_or_default();
        let lists_requirements = hint == b"txt"
            && (path.contains_str("requirements") || name.starts_with(b"constraints"));
        let language = Language::detect(path, text, attribute);
        Some(match (hint, language.name()) {
            (b"csv", _) => Self::Table(table::delimiter(text)),
            (b"tsv" | b"tab", _) => Self::Table(b'\t'),
            _ if lists_requirements => Self::Entries,
            // Its components are code, which a reader of Markdown would take for words.
            (b"mdx", _) => return None,
            (_, "Markdown") => Self::Markdown,
            (_, "JSON" | "JSON with Comments") => Self::Json,
            _ if language.is_prose() && !matches!(language.name(), "HTML" | "XML") => Self::Prose,
            #[cfg(feature = "grammars")]
            _ => Self::Grammar(grammar::find(hint, language.name(), text)?),
            #[cfg(not(feature = "grammars"))]
            _ => return None,
        })
    }
}

/// Reads the versions of one file. After the first, a grammar parses only what has changed.
pub(crate) struct Parser<'a> {
    reader: Reader,
    /// The first text, if it is worth starting from.
    first: Option<&'a [u8]>,
    #[cfg(feature = "grammars")]
    state: grammar::State,
}

impl<'a> Parser<'a> {
    pub(crate) fn new(reader: Reader) -> Self {
        Self {
            reader,
            first: None,
            #[cfg(feature = "grammars")]
            state: grammar::State::default(),
        }
    }

    /// The tree of `text`, which later texts are likely to resemble.
    pub(crate) fn read_first(&mut self, text: &'a [u8]) -> Option<Tree<'a>> {
        let tree = self.read(text);
        self.first = Some(text);
        tree
    }

    /// The tree of `text`, unless it is too long, too deep, or beyond the reader.
    pub(crate) fn read<'t>(&mut self, text: &'t [u8]) -> Option<Tree<'t>> {
        #[cfg(test)]
        BYTES_READ.set(BYTES_READ.get() + text.len());
        match self.reader {
            _ if text.len() > MAX_LEN => None,
            Reader::Markdown => markdown::read(text, false),
            Reader::Note => markdown::read(text, true),
            Reader::Prose => prose::read(text),
            Reader::Words => prose::read_words(text),
            Reader::Entries => prose::read_entries(text),
            Reader::Json => json::read(text),
            Reader::Table(delimiter) => table::read(text, delimiter),
            #[cfg(feature = "grammars")]
            Reader::Grammar(grammar) => self.state.read(grammar, text, self.first),
        }
    }
}
