//! Narrowing a tree's blame to some paths.

use bstr::ByteSlice;
use gix::pathspec::{Defaults, Pattern, Search};

use super::TreeBlame;
use crate::git::Error;

impl TreeBlame<'_> {
    /// Keeps only the files that git's `pathspecs` match: files, folders, wildcards and
    /// `:!exclusions`, from the directory that the repository was opened in. With none, all stay.
    ///
    /// Start one with `:(literal)` to turn its wildcards off.
    ///
    /// # Errors
    ///
    /// [`Error::UnmatchedPathspec`] if one matches nothing, and others if one is malformed or leads
    /// out of the repository.
    pub fn select(&mut self, pathspecs: impl IntoIterator<Item: AsRef<[u8]>>) -> Result<(), Error> {
        let mut patterns = Vec::new();
        for pathspec in pathspecs {
            let pathspec = pathspec.as_ref();
            let pattern = gix::pathspec::parse(pathspec, Defaults::default());
            let context = || format!("bad pathspec '{}'", pathspec.as_bstr());
            let pattern = pattern.map_err(|error| Error::other(context(), error))?;
            if !pattern.attributes.is_empty() {
                return Err(Error::other(context(), "the magic word attr is not supported"));
            }
            let mut matches = self.matcher([pattern.clone()])?;
            if !pattern.is_excluded() && !self.files.iter().any(|(path, _)| matches(path)) {
                return Err(Error::UnmatchedPathspec {
                    pathspec: pathspec.to_vec(),
                    commit: self.commit,
                });
            }
            patterns.push(pattern);
        }
        if !patterns.is_empty() {
            let matches = self.matcher(patterns)?;
            self.retain(matches);
        }
        Ok(())
    }

    fn matcher<P: IntoIterator<Item = Pattern>>(
        &self,
        patterns: P,
    ) -> Result<impl FnMut(&[u8]) -> bool + use<P>, Error> {
        let prefix = self.repository.prefix().to_path_lossy();
        let top = self.repository.work_tree().unwrap_or(self.repository.git_dir());
        let mut search = Search::from_specs(patterns, Some(&prefix), top)
            .map_err(|error| Error::other("bad pathspec", error))?;
        Ok(move |path: &[u8]| {
            let no_attributes = &mut |_: &_, _, _, _: &mut _| false;
            let found =
                search.pattern_matching_relative_path(path.into(), Some(false), no_attributes);
            found.is_some_and(|found| !found.is_excluded())
        })
    }
}
