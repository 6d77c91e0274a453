//! References and their logs, in either of git's storage formats.

use std::fs;

use bstr::{BStr, BString, ByteSlice};

use super::reftable::Reftable;
use crate::git::{Error, ObjectId, Repository};

/// Where git looks for a short name, in order, as what goes before and after it.
const PLACES: [(&str, &str); 6] = [
    ("", ""),
    ("refs/", ""),
    ("refs/tags/", ""),
    ("refs/heads/", ""),
    ("refs/remotes/", ""),
    ("refs/remotes/", "/HEAD"),
];

/// A reference by its full name, with symbolic ones followed to their end.
pub(crate) struct Reference {
    pub(crate) name: BString,
    pub(crate) id: ObjectId,
}

impl From<(BString, ObjectId)> for Reference {
    fn from((name, id): (BString, ObjectId)) -> Self {
        Self { name, id }
    }
}

/// The reference that `HEAD` leads to, whether or not it exists yet.
pub(super) fn current_branch(files: &gix::RefStore, table: Option<&Reftable>) -> Option<BString> {
    match table {
        Some(table) => table.current_branch(),
        None => Some(files.try_find_loose("HEAD").ok()??.target.try_name()?.as_bstr().into()),
    }
}

impl Repository {
    /// The value of the reference that `name` stands for, such as `main` or `HEAD`.
    pub(in crate::git) fn find_reference(&self, name: &BStr) -> Result<Option<ObjectId>, Error> {
        if name == "FETCH_HEAD" || name == "MERGE_HEAD" {
            // These are plain files in either format, and may list several objects.
            let text = fs::read(self.git_dir().join(name.to_os_str_lossy())).unwrap_or_default();
            let first = text.fields().next().and_then(|hex| gix::ObjectId::from_hex(hex).ok());
            if first.is_some() {
                return Ok(first.map(ObjectId));
            }
        }
        match &self.reftable {
            Some(table) => table.resolve(name),
            None => Ok(self.find_in_files(name, |_| true)?.map(|reference| reference.id)),
        }
    }

    /// The only reference that `name` can stand for.
    pub(in crate::git) fn unique_reference(&self, name: &BStr) -> Result<Reference, Error> {
        let name = self.expand_shorthand(name)?;
        let mut found = Vec::new();
        for (before, after) in PLACES {
            let full = BString::from([before.as_bytes(), &name, after.as_bytes()].concat());
            found.extend(match &self.reftable {
                Some(table) => table.find_exactly(full.as_bstr())?.map(Reference::from),
                None => self.find_in_files(full.as_bstr(), |found| found == full)?,
            });
        }
        match <[_; 1]>::try_from(found) {
            Ok([reference]) => Ok(reference),
            Err(all) if all.is_empty() => Err(Error::UnknownReference { name: name.to_string() }),
            Err(_) => Err(Error::AmbiguousReference { name: name.to_string() }),
        }
    }

    /// The references whose full name starts with `prefix`. Broken ones are passed over.
    pub(crate) fn list_references(&self, prefix: &str) -> Result<Vec<Reference>, Error> {
        if let Some(table) = &self.reftable {
            return Ok(table.list(prefix)?.into_iter().map(Reference::from).collect());
        }
        let failed = |error| Error::other(format!("cannot list {prefix}"), error);
        let gix = self.gix();
        let references = gix.references().map_err(failed)?;
        let references = references.prefixed(prefix).map_err(failed)?;
        let direct = references.flatten().filter_map(|reference| {
            let id = ObjectId(reference.try_id()?.detach());
            Some(Reference { name: reference.name().as_bstr().into(), id })
        });
        Ok(direct.collect())
    }

    /// Every value in the log of `reference`, oldest first.
    pub(in crate::git) fn reference_log(
        &self,
        reference: &Reference,
    ) -> Result<Vec<ObjectId>, Error> {
        if let Some(table) = &self.reftable {
            return table.log(reference.name.as_bstr());
        }
        let context = || format!("cannot read the log of {}", reference.name);
        let (gix, mut buffer) = (self.gix(), Vec::new());
        let lines = gix.refs.reflog_iter(reference.name.as_bstr(), &mut buffer);
        let lines = lines.map_err(|error| Error::other(context(), error))?;
        let mut ids = Vec::new();
        for line in lines.into_iter().flatten().flatten() {
            if ids.is_empty() {
                ids.push(ObjectId(line.previous_oid()));
            }
            ids.push(ObjectId(line.new_oid()));
        }
        ids.retain(|id| !id.is_null());
        Ok(ids)
    }

    /// The reference behind `@`, `@{upstream}`, `@{push}` or `@{-1}`. Other names stay.
    fn expand_shorthand(&self, name: &BStr) -> Result<BString, Error> {
        let full = match name.rsplit_once_str("@{") {
            None if name == "@" => Some("HEAD".into()),
            Some((_, [b'-' | b'u' | b'U' | b'p' | b'P', ..])) => match &self.reftable {
                Some(table) => table.full_name(name)?,
                None => (self.gix().rev_parse(name).ok())
                    .and_then(|spec| Some(spec.first_reference()?.name().as_bstr().into())),
            },
            _ => None,
        };
        Ok(full.unwrap_or_else(|| name.into()))
    }

    /// What gix finds for `name`, if its full name is `accepted`.
    fn find_in_files(
        &self,
        name: &BStr,
        accepted: impl Fn(&BStr) -> bool,
    ) -> Result<Option<Reference>, Error> {
        /// Git follows no longer chain of symbolic references.
        const MAX_DEPTH: usize = 5;
        let gix = self.gix();
        let find = |name: &BStr| match <&gix::refs::PartialNameRef>::try_from(name) {
            Ok(valid) => (gix.refs.try_find(valid))
                .map_err(|error| Error::other(format!("cannot read the ref '{name}'"), error)),
            Err(_) => Ok(None),
        };
        let mut next = find(name)?.filter(|found| accepted(found.name.as_bstr()));
        for _ in 0..MAX_DEPTH {
            let Some(gix::refs::Reference { name, target, .. }) = next else { break };
            next = match target {
                gix::refs::Target::Symbolic(target) => find(target.as_bstr())?,
                gix::refs::Target::Object(id) => {
                    return Ok(Some(Reference { name: name.into(), id: ObjectId(id) }));
                }
            };
        }
        Ok(None)
    }
}
