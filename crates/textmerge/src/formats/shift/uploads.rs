//! Label Studio tasks that hold only the address of their text, which must come from a file.

use std::path::Path;

use percent_encoding::percent_decode_str;

use super::document::Document;
use crate::formats::error::{Error, ErrorKind};
use crate::formats::json::brief;
use crate::formats::text::read_text;

/// How many hex digits Label Studio puts, with a hyphen, before the name of an uploaded file.
const PREFIX: usize = 8;

/// Each document's new text, if it has one. Those that have are given their old texts.
pub(super) type NewTexts = Vec<Option<String>>;

/// For one old text, which is that of the tasks that name its file, or else of the only address.
pub(super) fn of_text(
    documents: &mut [Document],
    name: Option<&Path>,
    old: &str,
    new: &str,
) -> Result<NewTexts, Error> {
    let name = name.and_then(Path::file_name).map(|name| name.to_string_lossy());
    let is_named =
        |task: &Document| names(&task.text).into_iter().any(|own| Some(&*own) == name.as_deref());
    let mut chosen: Vec<_> =
        documents.iter().map(|task| task.is_upload && is_named(task)).collect();
    if !chosen.contains(&true) {
        chosen = documents.iter().map(|task| task.is_upload).collect();
    }
    let mut addresses =
        documents.iter().zip(&chosen).filter(|(_, is)| **is).map(|(task, _)| &task.text);
    if let Some(first) = addresses.next()
        && let Some(other) = addresses.find(|&other| other != first)
    {
        let message = format!(
            "the old text could be '{first}' or '{other}'; give OLD the name of its upload, or give two folders of texts"
        );
        return Err(Error::new(ErrorKind::Texts, message));
    }
    let attach = |(task, is_chosen): (&mut Document, bool)| {
        is_chosen.then(|| {
            task.text = old.to_owned().into();
            new.to_owned()
        })
    };
    Ok(documents.iter_mut().zip(chosen).map(attach).collect())
}

/// For folders in which each text has the name of its upload. `new` need have only those that changed.
pub(super) fn of_folders(
    documents: &mut [Document],
    old: &Path,
    new: &Path,
) -> Result<NewTexts, Error> {
    let attach = |task: &mut Document| {
        let names = if task.is_upload { names(&task.text) } else { Vec::new() };
        let find =
            |folder: &Path| names.iter().map(|name| folder.join(name)).find(|path| path.is_file());
        let Some(new) = find(new) else { return Ok(None) };
        task.text = read_text(&find(old).unwrap_or_else(|| old.join(&names[0])))?.into();
        read_text(&new).map(Some)
    };
    let texts: NewTexts = documents.iter_mut().map(attach).collect::<Result<_, _>>()?;
    if texts.iter().all(Option::is_none) {
        let message = "the folder has no file with the name of a task's upload";
        return Err(Error::new(ErrorKind::Texts, message).in_file(new));
    }
    Ok(texts)
}

/// Why a task cannot be given a corrected text alone.
pub(super) fn lacks_old_text(task: &Document) -> Error {
    let address = brief(&task.text);
    let message = format!(
        "the task holds only the address of its text, '{address}'; give OLD and NEW as text files or folders"
    );
    Error::new(ErrorKind::Texts, message)
}

/// The name of the file at `address`, and the name that it had before it was uploaded.
fn names(address: &str) -> Vec<String> {
    // Local storage has the path in the query, and a signed address has its signature there.
    let path = address.split_once("?d=").map_or(address, |(_, path)| path);
    let path = percent_decode_str(path.split('?').next().unwrap_or(path)).decode_utf8_lossy();
    let name = path.rsplit(['/', '\\']).next().unwrap_or_default();
    let is_prefix = |prefix: &str| {
        prefix.len() == PREFIX && prefix.bytes().all(|byte| byte.is_ascii_hexdigit())
    };
    let original = name.split_once('-').filter(|(prefix, _)| is_prefix(prefix));
    [name].into_iter().chain(original.map(|(_, original)| original)).map(str::to_owned).collect()
}
