//! Single blobs, by name.

use std::sync::Arc;

use crate::git::{Error, ObjectId, Repository};

impl Repository {
    /// The contents of the blob `id`. As in git, the empty blob need not be stored.
    ///
    /// # Errors
    ///
    /// If the object is missing or damaged, or is not a blob.
    pub fn read_blob(&self, id: ObjectId) -> Result<Vec<u8>, Error> {
        if id.0.is_empty_blob() {
            return Ok(Vec::new());
        }
        let blob = self.store()?.reader().blob(id);
        blob.map(Arc::unwrap_or_clone)
            .map_err(|error| Error::other(format!("unable to read blob object {id}"), error))
    }

    /// Stores `contents` as a blob, and returns its name. No other call writes to a repository.
    ///
    /// # Errors
    ///
    /// If the object cannot be written.
    pub fn write_blob(&self, contents: &[u8]) -> Result<ObjectId, Error> {
        let gix = self.gix();
        let id = gix.write_blob(contents).map(|id| ObjectId(id.detach()));
        id.map_err(|error| Error::other("could not write object file", error))
    }
}
