//! From a revision expression to an object.

use bstr::ByteSlice;

use super::{Error, ObjectId, Repository};

impl Repository {
    /// The object that `revision` names, in any form that `git rev-parse --verify` takes: `main`,
    /// `v1.0~3`, `@{upstream}`, `HEAD:README.md`.
    ///
    /// # Errors
    ///
    /// [`Error::UnknownRevision`] if it names nothing.
    pub fn resolve(&self, revision: impl AsRef<[u8]>) -> Result<ObjectId, Error> {
        let revision = revision.as_ref().as_bstr();
        let gix = self.gix();
        let id = gix.rev_parse_single(revision);
        id.map(|id| ObjectId(id.detach()))
            .map_err(|_| Error::UnknownRevision { revision: revision.to_string() })
    }

    /// The commit that `revision` names, through any tags.
    ///
    /// # Errors
    ///
    /// As for [`resolve`](Self::resolve), and [`Error::NotACommit`] for a tree or a blob.
    pub fn resolve_commit(&self, revision: impl AsRef<[u8]>) -> Result<ObjectId, Error> {
        let revision = revision.as_ref().as_bstr();
        let id = self.resolve(revision)?;
        let gix = self.gix();
        let commit = gix.find_object(id.0).ok().and_then(|object| object.peel_to_commit().ok());
        commit
            .map(|commit| ObjectId(commit.id))
            .ok_or_else(|| Error::NotACommit { revision: revision.to_string() })
    }
}
