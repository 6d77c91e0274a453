//! References in the reftable format, which gix cannot read. An installed git reads them for us.

use std::io;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use bstr::{BStr, BString, ByteSlice};

use crate::git::{Error, ObjectId};

/// The references of the repository with this git directory.
pub(super) struct Reftable(PathBuf);

/// A reference's full name and its value.
type Entry = (BString, ObjectId);

impl Reftable {
    pub(super) fn new(git_dir: &Path) -> Self {
        Self(git_dir.to_owned())
    }

    /// The reference that `HEAD` leads to, whether or not it exists yet.
    pub(super) fn current_branch(&self) -> Option<BString> {
        Some(self.git(&["symbolic-ref", "--quiet"], "HEAD").ok()??.trim_ascii_end().into())
    }

    /// What git makes of `revision`.
    pub(super) fn resolve(&self, revision: &BStr) -> Result<Option<ObjectId>, Error> {
        let output = self.git(&["rev-parse", "--verify", "--quiet"], revision)?;
        Ok(output.and_then(|output| parse_id(output.trim_ascii_end())))
    }

    /// The references whose full name starts with `prefix`.
    pub(super) fn list(&self, prefix: &str) -> Result<Vec<Entry>, Error> {
        let folder = prefix.rfind('/').map_or("refs/", |slash| &prefix[..=slash]);
        let output = self.git(&["for-each-ref", "--format=%(objectname) %(refname)"], folder)?;
        let output = output.ok_or_else(|| unreadable(io::Error::other("git refused")))?;
        let parse = |line: &[u8]| {
            let (id, name) = line.split_once_str(" ")?;
            name.starts_with_str(prefix).then_some(())?;
            Some((name.into(), parse_id(id)?))
        };
        Ok(output.lines().filter_map(parse).collect())
    }

    /// The reference with exactly this full name.
    pub(super) fn find_exactly(&self, name: &BStr) -> Result<Option<Entry>, Error> {
        let output = self.git(&["show-ref", "--verify", "--hash"], name)?;
        let Some(id) = output.and_then(|output| parse_id(output.trim_ascii_end())) else {
            return Ok(None);
        };
        Ok(Some((self.full_name(name)?.unwrap_or_else(|| name.into()), id)))
    }

    /// The full name of the reference that `revision` leads to.
    pub(super) fn full_name(&self, revision: &BStr) -> Result<Option<BString>, Error> {
        let output = self.git(&["rev-parse", "--verify", "--symbolic-full-name"], revision)?;
        Ok(output.and_then(|output| output.lines().next().map(BString::from)))
    }

    /// Every value in the reference's log, oldest first.
    pub(super) fn log(&self, name: &BStr) -> Result<Vec<ObjectId>, Error> {
        let output = self.git(&["rev-list", "--walk-reflogs"], name)?.unwrap_or_default();
        let mut ids: Vec<_> = output.lines().filter_map(parse_id).collect();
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

fn parse_id(hex: &[u8]) -> Option<ObjectId> {
    gix::ObjectId::from_hex(hex).ok().map(ObjectId)
}

fn unreadable(cause: io::Error) -> Error {
    Error::other("reading reftable references needs git 2.45 or later on the path", cause)
}
