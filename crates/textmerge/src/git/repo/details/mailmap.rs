//! The mailmap, which gives people their proper names and addresses.
//!
//! gix has one too, but it drops lines that git accepts, and a later entry replaces an earlier one
//! where git combines them.

use std::fs;

use bstr::ByteSlice;
use foldhash::HashMap;

use super::signature::Signature;
use crate::git::store::Reader;
use crate::git::{Error, Repository};

/// Entries by the address in commits. Keys are in lower case.
#[derive(Default)]
pub(super) struct Mailmap(HashMap<Vec<u8>, Entry>);

#[derive(Default)]
struct Entry {
    any_name: Proper,
    by_name: Vec<(Vec<u8>, Proper)>,
}

#[derive(Default)]
struct Proper {
    name: Option<Vec<u8>>,
    email: Option<Vec<u8>>,
}

impl Mailmap {
    pub(super) fn load(repository: &Repository, objects: &mut Reader) -> Result<Self, Error> {
        let config = repository.config();
        // Inside the git directory of a checkout there is no work tree either.
        let is_bare =
            repository.work_tree().is_none() && config.boolean("core.bare")? != Some(false);
        let mut mailmap = Self::default();
        // A link in a checkout could lead anywhere, so git does not follow it.
        let file = repository.base_directory().join(".mailmap");
        if !is_bare && !file.is_symlink() {
            mailmap.add(&fs::read(file).unwrap_or_default());
        }
        let blob = config.bytes("mailmap.blob").or(is_bare.then(|| "HEAD:.mailmap".into()));
        let blob = blob.and_then(|name| objects.blob(repository.resolve(name).ok()?).ok());
        if let Some(blob) = blob {
            mailmap.add(&blob);
        }
        // Parts of its lines are printed, and it could be any file.
        if config.is_distrusted("mailmap.file") {
            repository.warnings.distrust("mailmap.file");
        } else if let Some(file) = config.path("mailmap.file")? {
            mailmap.add(&fs::read(repository.base_directory().join(file)).unwrap_or_default());
        }
        Ok(mailmap)
    }

    fn add(&mut self, text: &[u8]) {
        for line in text.lines().filter(|line| !line.starts_with(b"#")) {
            let Some((name, email, rest)) = person(line).filter(|p| !p.1.is_empty()) else {
                continue;
            };
            let (old_name, old_email, email) = match person(rest) {
                Some((old_name, old_email, _)) => (old_name, old_email, Some(email.to_vec())),
                None => (None, email, None),
            };
            let name = name.map(<[u8]>::to_vec);
            let entry = self.0.entry(old_email.to_ascii_lowercase()).or_default();
            if let Some(old_name) = old_name {
                entry.by_name.push((old_name.to_vec(), Proper { name, email }));
            } else {
                let earlier = std::mem::take(&mut entry.any_name);
                entry.any_name =
                    Proper { name: name.or(earlier.name), email: email.or(earlier.email) };
            }
        }
    }

    pub(super) fn apply(&self, signature: Signature) -> Signature {
        let email = signature.email.as_deref().unwrap_or_default();
        let Some(entry) = self.0.get(&email.to_ascii_lowercase()) else { return signature };
        let named =
            entry.by_name.iter().rfind(|(old, _)| old.eq_ignore_ascii_case(&signature.name));
        let proper = named.map_or(&entry.any_name, |(_, proper)| proper);
        Signature {
            name: proper.name.clone().unwrap_or(signature.name),
            email: proper.email.clone().or(signature.email),
            ..signature
        }
    }
}

/// A name if there is one, an address, and the rest of the line.
type Person<'a> = (Option<&'a [u8]>, &'a [u8], &'a [u8]);

fn person(text: &[u8]) -> Option<Person<'_>> {
    let open = text.find_byte(b'<')?;
    let close = open + text[open..].find_byte(b'>')?;
    let (name, email, rest) = (&text[..open], &text[open + 1..close], &text[close + 1..]);
    Some((Some(name.trim_ascii()).filter(|name| !name.is_empty()), email, rest))
}
