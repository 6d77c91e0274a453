//! The corrected texts for a file that embeds its documents.

use std::borrow::Cow;
use std::fs;
use std::path::Path;

use foldhash::{HashMap, HashSet};

use super::document::{self, Document, ID_PATHS, Ids, as_embedded};
use crate::formats::Error;
use crate::formats::json::{self, Node, brief};
use crate::formats::text::{BOM, MAX_FILE_LEN, decode_annotations, has_extension, read, read_text};

/// New texts for the documents of a spaCy, Prodigy, doccano or Label Studio file.
///
/// ```
/// use textmerge::formats::{Corrections, ShiftOptions, shift_documents};
///
/// let file = br#"{"id": 7, "text": "in Pari", "label": [[3, 7, "CITY"]]}"#;
/// let corrections = Corrections::by_id([("7", "In Paris.")]);
/// let shifted = shift_documents(&corrections, file, &ShiftOptions::default())?;
/// let expected = r#"{"id": 7, "text": "In Paris.", "label": [[3, 8, "CITY"]]}"#;
/// assert_eq!(shifted.contents().trim_end(), expected);
/// # Ok::<(), textmerge::formats::Error>(())
/// ```
#[derive(Clone, Debug)]
pub struct Corrections(Matching);

#[derive(Clone, Debug)]
enum Matching {
    ById(Vec<(String, String)>),
    InOrder(Vec<String>),
    /// The rows of a JSON file, which may have ids.
    Rows(Vec<(Ids, String)>),
    /// A text file: the whole of one document, or one line for each of many.
    Plain(String),
    /// Text files by the ids in their names.
    Files(Vec<(String, String)>),
    /// Text files that hold a document's old text and its new one.
    OfText([String; 2]),
}

impl Corrections {
    /// Texts for the documents with these ids. A number's id is its digits. Other documents stay as
    /// they are.
    pub fn by_id(texts: impl IntoIterator<Item = (impl Into<String>, impl Into<String>)>) -> Self {
        Self(Matching::ById(texts.into_iter().map(|(id, text)| (id.into(), text.into())).collect()))
    }

    /// One text for each document, in the file's order.
    pub fn in_order(texts: impl IntoIterator<Item = impl Into<String>>) -> Self {
        Self(Matching::InOrder(texts.into_iter().map(Into::into).collect()))
    }

    pub(super) fn of_text(old: &str, new: &str) -> Self {
        Self(Matching::OfText([old, new].map(str::to_owned)))
    }

    /// Reads corrections from `path`, which is one of:
    ///
    /// - JSON Lines or a JSON array of objects with `text`, matched by id if all have one and by
    ///   order otherwise, where other ids must agree. A copy of the annotation file with its texts
    ///   corrected is such a file.
    /// - JSON Lines or a JSON array of strings, matched by order.
    /// - A folder of files named `ID.txt`.
    /// - A text file: the text of the only document, or one line for each document.
    ///
    /// # Errors
    ///
    /// If it cannot be read, is not UTF-8, or is broken JSON in a `.json` or `.jsonl` file.
    pub fn read(path: impl AsRef<Path>) -> Result<Self, Error> {
        Self::read_field(path.as_ref(), None)
    }

    /// As [`Self::read`], where objects may have their texts in `field`.
    pub(super) fn read_field(path: &Path, field: Option<&str>) -> Result<Self, Error> {
        if path.is_dir() {
            return Self::read_folder(path);
        }
        let is = |extension| has_extension(path, extension);
        let bytes = read(path, MAX_FILE_LEN)?;
        let parsed = decode_annotations(&bytes).and_then(|text| match () {
            () if is("txt") => Ok(Self(Matching::Plain(text.into_owned()))),
            () if is("json") || is("jsonl") => Self::parse_json(&text, field),
            () => Self::parse(&text, field),
        });
        parsed.map_err(|error| error.in_file(path))
    }

    fn read_folder(folder: &Path) -> Result<Self, Error> {
        let cannot_read = |error| Error::io("cannot read", folder, error);
        let mut texts = Vec::new();
        for entry in fs::read_dir(folder).map_err(cannot_read)? {
            let entry = entry.map_err(cannot_read)?;
            let name = entry.file_name().to_string_lossy().into_owned();
            if let Some(id) = name.strip_suffix(".txt").filter(|id| !id.starts_with('.')) {
                texts.push((id.to_owned(), read_text(&entry.path())?));
            }
        }
        texts.sort();
        Ok(Self(Matching::Files(texts)))
    }

    /// For a file whose name does not say whether it is JSON.
    pub(super) fn parse(text: &str, field: Option<&str>) -> Result<Self, Error> {
        let json = text.trim_start_matches(BOM).trim_start();
        let is_json = ["{\"", "{\n", "{\r", "{ ", "[{", "[\"", "[\n", "[\r"]
            .iter()
            .any(|start| json.starts_with(start));
        if is_json {
            Self::parse_json(json, field)
        } else {
            Ok(Self(Matching::Plain(text.to_owned())))
        }
    }

    fn parse_json(file: &str, field: Option<&str>) -> Result<Self, Error> {
        let mut rows = Vec::new();
        for (_, row) in document::rows(&json::rows(file)?) {
            if let Some(text) = row.string() {
                rows.push((Ids::new(), text.into_owned()));
                continue;
            }
            let parsed = Document::parse(row, field, false);
            let document = parsed.map_err(|error| error.on_line(row.line_in(file)))?;
            rows.push((document.ids(), document.text.into_owned()));
        }
        Ok(Self(Matching::Rows(rows)))
    }

    /// Each document's new text, if it has one.
    pub(super) fn match_up(&self, documents: &[Document]) -> Result<Vec<Option<&str>>, Error> {
        let texts = self.texts(documents)?;
        for (text, task) in texts.iter().zip(documents) {
            if task.is_upload && text.is_some_and(|text| text != task.text) {
                let address = brief(&task.text);
                return Err(Error::texts(format!(
                    "the task holds only the address of its text, '{address}'; give OLD and NEW as text files or folders"
                )));
            }
        }
        Ok(texts)
    }

    fn texts(&self, documents: &[Document]) -> Result<Vec<Option<&str>>, Error> {
        let ids = || documents.iter().map(|document| document.id.map(Node::id));
        match (&self.0, documents) {
            (Matching::Rows(rows), _) => by_rows(rows, documents),
            (Matching::ById(texts), _) => by_id(borrowed(texts), documents, ids()),
            (Matching::Files(texts), _) => {
                let texts = by_id(borrowed(texts), documents, ids())?.into_iter().zip(documents);
                Ok(texts.map(|(text, document)| Some(as_embedded(text?, &document.text))).collect())
            }
            (Matching::InOrder(texts), _) => in_order(texts.iter().map(String::as_str), documents),
            (Matching::Plain(text), [only]) => Ok(vec![Some(as_embedded(text, &only.text))]),
            (Matching::Plain(text), _) => in_order(text.trim_start_matches(BOM).lines(), documents),
            (Matching::OfText([old, new]), _) => {
                let new_text = |document: &Document| match document.text == **old {
                    true => Some(&**new),
                    false => document.has_text(old).then(|| as_embedded(new, &document.text)),
                };
                let texts: Vec<_> = documents.iter().map(new_text).collect();
                if !documents.is_empty() && texts.iter().all(Option::is_none) {
                    return Err(Error::texts("no document has the old text"));
                }
                Ok(texts)
            }
        }
    }

    /// Checks that these are the texts that `documents` have now.
    pub(super) fn require_unchanged(&self, documents: &[Document]) -> Result<(), Error> {
        let texts = self.match_up(documents).unwrap_or_else(|_| vec![Some(""); documents.len()]);
        let mut pairs = texts.into_iter().zip(documents).filter_map(|(text, it)| Some((text?, it)));
        let Some((text, document)) = pairs.find(|(text, it)| *text != it.text) else {
            return Ok(());
        };
        let cause = match text.replace('\r', "") == document.text.replace('\r', "") {
            true => "its line ends (CRLF, LF) differ from those of the embedded text",
            false => "it is not the text that the annotation file embeds",
        };
        let embedded = brief(&document.text);
        Err(Error::texts(format!(
            "{cause}, '{embedded}'; leave the old text out to start from that"
        )))
    }
}

/// By id if every row has one, and otherwise by order, unless other ids speak against that.
fn by_rows<'a>(
    rows: &'a [(Ids, String)],
    documents: &[Document],
) -> Result<Vec<Option<&'a str>>, Error> {
    let theirs: Vec<_> = documents.iter().map(Document::ids).collect();
    // Of a document's several ids, the one that the rows have too.
    let shared = ID_PATHS.iter().find(|&&path| {
        rows.iter().all(|(ids, _)| ids.contains_key(path))
            && theirs.iter().any(|ids| ids.contains_key(path))
    });
    let paths = shared.map_or(&ID_PATHS[..], std::slice::from_ref);
    let [own_ids, their_ids] = [rows.iter().map(|(ids, _)| ids).collect(), Vec::from_iter(&theirs)]
        .map(|all| {
            Vec::from_iter(all.into_iter().map(|ids| paths.iter().find_map(|&path| ids.get(path))))
        });
    let has_ids = own_ids.iter().all(Option::is_some);
    // The sentences of one document share its id, and then only their order tells them apart.
    let is_in_step = own_ids == their_ids;
    if has_ids {
        let texts =
            own_ids.iter().flatten().zip(rows).map(|(id, (_, text))| (id.as_str(), &**text));
        let matched = by_id(texts, documents, their_ids.iter().map(|id| id.map(Cow::from)));
        if matched.is_ok() || !is_in_step {
            return matched;
        }
    }
    let matched = in_order(rows.iter(), documents)?;
    for (number, ((ids, _), theirs)) in (1..).zip(matched.iter().flatten().zip(&theirs)) {
        let mut pairs = ids.iter().filter_map(|(path, own)| Some((path, own, theirs.get(path)?)));
        if let Some((path, own, other)) = pairs.find(|(_, own, other)| own != other) {
            let (own, other) = (brief(own), brief(other));
            return Err(Error::texts(format!(
                "document {number} has the \"{path}\" '{other}', but corrected text {number} has '{own}'; put them in the same order, give each an \"id\", or leave \"{path}\" out of the texts"
            )));
        }
    }
    Ok(matched.into_iter().map(|row| row.map(|(_, text)| &**text)).collect())
}

fn borrowed(texts: &[(String, String)]) -> impl Iterator<Item = (&str, &str)> {
    texts.iter().map(|(id, text)| (&**id, &**text))
}

fn in_order<T: Copy>(
    texts: impl Iterator<Item = T>,
    documents: &[Document],
) -> Result<Vec<Option<T>>, Error> {
    let texts: Vec<_> = texts.map(Some).collect();
    if texts.len() == documents.len() {
        return Ok(texts);
    }
    // There may be a text for each passage that was skipped too.
    if documents.last().is_some_and(|last| last.index + 1 == texts.len()) {
        return Ok(documents.iter().map(|document| texts[document.index]).collect());
    }
    let (texts, documents) = (texts.len(), documents.len());
    Err(Error::texts(format!(
        "there are {documents} documents but {texts} corrected texts; give one for each, or give each an \"id\""
    )))
}

/// `ids` are those of `documents`.
fn by_id<'a, 'i, 'd>(
    texts: impl Iterator<Item = (&'i str, &'a str)>,
    documents: &[Document],
    ids: impl Iterator<Item = Option<Cow<'d, str>>>,
) -> Result<Vec<Option<&'a str>>, Error> {
    let ids: Vec<_> = ids.collect();
    let known: HashSet<_> = ids.iter().flatten().map(|id| &**id).collect();
    let mut by_id = HashMap::default();
    for (id, text) in texts {
        if !known.contains(id) {
            return Err(Error::texts(format!("no document has the id '{id}' of a corrected text")));
        }
        if by_id.insert(id, text).is_some_and(|other| other != text) {
            return Err(Error::texts(format!("two different corrected texts have the id '{id}'")));
        }
    }
    // Several annotators' rows may share an id, but then they share a text.
    let mut old_texts = HashMap::default();
    for (id, document) in ids.iter().zip(documents).filter_map(|(id, d)| Some((id.as_deref()?, d)))
    {
        if by_id.contains_key(id)
            && old_texts.insert(id, &document.text).is_some_and(|other| *other != document.text)
        {
            return Err(Error::texts(format!(
                "two different documents have the id '{id}'; match by order instead"
            )));
        }
    }
    Ok(ids.iter().map(|id| by_id.get(id.as_deref()?).copied()).collect())
}
