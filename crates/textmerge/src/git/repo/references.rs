//! References and their logs, in either of git's storage formats.
//!
//! gix reads those that are files. It cannot read a reftable, so an installed git does that for us.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};
use std::{fs, io};

use bstr::{BStr, BString, ByteSlice};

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
            if let Some(first) = text.fields().next().and_then(ObjectId::from_hex) {
                return Ok(Some(first));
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
                Some(table) => table.find_exactly(full.as_bstr())?,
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
            return table.list(prefix);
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

/// The references of the repository with this git directory.
#[derive(Clone)]
pub(super) struct Reftable(PathBuf);

impl Reftable {
    pub(super) fn new(git_dir: &Path) -> Self {
        Self(git_dir.to_owned())
    }

    /// The reference that `HEAD` leads to, whether or not it exists yet.
    fn current_branch(&self) -> Option<BString> {
        Some(self.git(&["symbolic-ref", "--quiet"], "HEAD").ok()??.trim_ascii_end().into())
    }

    /// What git makes of `revision`.
    pub(super) fn resolve(&self, revision: &BStr) -> Result<Option<ObjectId>, Error> {
        let output = self.git(&["rev-parse", "--verify", "--quiet"], revision)?;
        Ok(output.and_then(|output| ObjectId::from_hex(output.trim_ascii_end())))
    }

    /// The references whose full name starts with `prefix`.
    fn list(&self, prefix: &str) -> Result<Vec<Reference>, Error> {
        let folder = prefix.rfind('/').map_or("refs/", |slash| &prefix[..=slash]);
        let output = self.git(&["for-each-ref", "--format=%(objectname) %(refname)"], folder)?;
        let output = output.ok_or_else(|| unreadable(io::Error::other("git refused")))?;
        let parse = |line: &[u8]| {
            let (id, name) = line.split_once_str(" ")?;
            name.starts_with_str(prefix).then_some(())?;
            Some(Reference { name: name.into(), id: ObjectId::from_hex(id)? })
        };
        Ok(output.lines().filter_map(parse).collect())
    }

    /// The reference with exactly this full name.
    fn find_exactly(&self, name: &BStr) -> Result<Option<Reference>, Error> {
        let output = self.git(&["show-ref", "--verify", "--hash"], name)?;
        let Some(id) = output.and_then(|output| ObjectId::from_hex(output.trim_ascii_end())) else {
            return Ok(None);
        };
        Ok(Some(Reference { name: self.full_name(name)?.unwrap_or_else(|| name.into()), id }))
    }

    /// The full name of the reference that `revision` leads to.
    fn full_name(&self, revision: &BStr) -> Result<Option<BString>, Error> {
        let output = self.git(&["rev-parse", "--verify", "--symbolic-full-name"], revision)?;
        Ok(output.and_then(|output| output.lines().next().map(BString::from)))
    }

    /// Every value in the reference's log, oldest first.
    fn log(&self, name: &BStr) -> Result<Vec<ObjectId>, Error> {
        let output = self.git(&["rev-list", "--walk-reflogs"], name)?.unwrap_or_default();
        let mut ids: Vec<_> = output.lines().filter_map(ObjectId::from_hex).collect();
        // One past the oldest entry is the value that it replaced.
        let before = [name.as_bytes(), format!("@{{{}}}", ids.len()).as_bytes()].concat();
        ids.extend(self.resolve(before.as_bstr())?);
        ids.reverse();
        Ok(ids)
    }

    /// Git's output, or `None` if it fails. `operand` is never taken for an option.
    fn git(&self, args: &[&str], operand: impl AsRef<[u8]>) -> Result<Option<Vec<u8>>, Error> {
        let operand = operand.as_ref();
        if operand.starts_with(b"-") || operand.contains(&0) {
            return Ok(None);
        }
        let output = Command::new("git")
            .arg("--git-dir")
            .arg(&self.0)
            // The only ways in which these commands could start a program that the settings name.
            .args(["-c", "core.fsmonitor=false", "--no-lazy-fetch"])
            .args(args)
            .arg(operand.to_os_str_lossy())
            .stdin(Stdio::null())
            .output()
            .map_err(unreadable)?;
        // A git from before reftable knows no --no-lazy-fetch either, and that is a usage error.
        if output.status.code() == Some(129) {
            return Err(unreadable(io::Error::other("the installed git is too old")));
        }
        Ok(output.status.success().then_some(output.stdout))
    }
}

fn unreadable(cause: io::Error) -> Error {
    Error::other("reading reftable references needs git 2.45 or later on the path", cause)
}
