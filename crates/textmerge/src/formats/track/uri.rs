//! From a path or a URI as a tool wrote it to a path in the repository, and back.

use foldhash::HashMap;
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};

use super::Revisions;
use crate::formats::Error;

const ESCAPED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'/').remove(b':').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub(super) fn decode(uri: &str) -> String {
    percent_decode_str(uri).decode_utf8_lossy().into_owned()
}

pub(super) fn encode(path: &str) -> String {
    utf8_percent_encode(path, ESCAPED).to_string()
}

/// Whether a path starts at a root, a drive or a scheme.
pub(super) fn is_absolute(path: &str) -> bool {
    path.split(['/', '\\']).next().is_some_and(|first| first.is_empty() || first.ends_with(':'))
}

fn names(path: &str) -> Vec<&str> {
    let mut names = Vec::new();
    for name in path.split(['/', '\\']).filter(|name| !matches!(*name, "" | ".")) {
        if name != ".." || names.pop_if(|last| *last != "..").is_none() {
            names.push(name);
        }
    }
    names
}

/// Finds files of the old revision, and remembers them.
pub(super) struct Paths<'a> {
    revisions: &'a dyn Revisions,
    found: HashMap<String, Option<String>>,
}

impl<'a> Paths<'a> {
    pub(super) fn new(revisions: &'a dyn Revisions) -> Self {
        Self { revisions, found: HashMap::default() }
    }

    /// The file that `given` names. An absolute path may be that of any checkout, such as a build
    /// server's, so its longest tail that is a file is taken.
    pub(super) fn find(&mut self, given: &str) -> Result<Option<String>, Error> {
        if let Some(found) = self.found.get(given) {
            return Ok(found.clone());
        }
        let names = names(given);
        let tails = (0..names.len()).take(if is_absolute(given) { 64 } else { 1 });
        let mut found = None;
        for path in
            std::iter::once(given.to_owned()).chain(tails.map(|skip| names[skip..].join("/")))
        {
            let is_plain = path.split('/').all(|name| !matches!(name, "" | "." | ".."));
            if is_plain && self.revisions.has(path.as_bytes())? {
                found = Some(path);
                break;
            }
        }
        self.found.insert(given.to_owned(), found.clone());
        Ok(found)
    }
}

/// How to name the file `new` in the way that `given` names the file `old`.
pub(super) fn respell(given: &str, old: &str, new: &str) -> String {
    if let Some(prefix) = given.replace('\\', "/").strip_suffix(old) {
        let is_windows = given.contains('\\');
        return given[..prefix.len()].to_owned()
            + &if is_windows { new.replace('/', "\\") } else { new.to_owned() };
    }
    // `given` starts in a folder of the repository.
    let Some(base) = old.strip_suffix(&names(given).join("/")) else { return new.to_owned() };
    let (base, new) = (names(base), names(new));
    let shared = base.iter().zip(&new).take_while(|(a, b)| a == b).count();
    [vec![".."; base.len() - shared], new[shared..].to_vec()].concat().join("/")
}
