//! What differs between the two revisions. Each part is worked out when a span first needs it.

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

use super::arrivals::{Arrivals, Joined};
use super::heirs;
use super::trees::{Changed, Trees};
use crate::formats::track::Version;
use crate::git::Error;
use crate::git::store::Bytes;

struct Listing {
    files: Vec<Changed>,
    /// The new path of each renamed file.
    renames: HashMap<Vec<u8>, Vec<u8>>,
}

/// A value that is made once, by work that may fail.
struct Lazy<T>(Mutex<Option<Arc<T>>>);

impl<T> Lazy<T> {
    /// `make` must not wait for rayon's pool, whose threads may all be waiting here.
    fn get(&self, make: impl FnOnce() -> Result<T, Error>) -> Result<Arc<T>, Error> {
        let mut value = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        Ok(match &*value {
            Some(value) => value.clone(),
            None => value.insert(Arc::new(make()?)).clone(),
        })
    }
}

pub(super) struct Changes<'r> {
    pub(super) trees: Trees<'r>,
    listing: Lazy<Listing>,
    arrivals: Lazy<Arrivals>,
}

impl<'r> Changes<'r> {
    pub(super) fn new(trees: Trees<'r>) -> Self {
        Self { trees, listing: Lazy(Mutex::default()), arrivals: Lazy(Mutex::default()) }
    }

    /// The new path and contents of the old file at `path`, unless it is gone.
    pub(super) fn successor(&self, path: &[u8]) -> Result<Option<(Vec<u8>, Bytes)>, Error> {
        if let Some(contents) = self.trees.new_contents(path)? {
            return Ok(Some((path.to_vec(), contents)));
        }
        let listing = self.listing()?;
        let Some(renamed) = listing.renames.get(path) else { return Ok(None) };
        Ok(self.trees.new_contents(renamed)?.map(|contents| (renamed.clone(), contents)))
    }

    /// `home`, which is what became of the file `old` at `path`, with the blocks of other files
    /// that hold lines it lost. `None` if there are none.
    pub(super) fn with_lost_lines(
        &self,
        path: &[u8],
        old: &str,
        home: Option<&Version>,
    ) -> Result<Option<Joined>, Error> {
        let listing = self.listing()?;
        let arrivals = self.arrivals.get(|| Arrivals::new(&self.trees, &listing.files))?;
        arrivals.gather(&self.trees, &listing.files, path, old, home)
    }

    fn listing(&self) -> Result<Arc<Listing>, Error> {
        self.listing.get(|| {
            let mut files = self.trees.changed()?;
            // If a file was split, the parts other than its heir count as new, and what went there
            // is found as moved.
            let mut renames = HashMap::default();
            for (old, new) in heirs::pair(&self.trees, &files)? {
                files[new].old = files[old].old;
                renames.insert(files[old].path.clone(), files[new].path.clone());
            }
            Ok(Listing { files, renames })
        })
    }
}
