//! The folders that hold a repository's objects.

use std::path::PathBuf;
use std::{env, fs, io};

use super::config::real_path;
use crate::git::{Error, Repository};

impl Repository {
    /// Its own, those that the environment names, as it does for a hook that judges a push, and
    /// the alternates of each. As in git, a folder that is gone or was met before is passed over.
    pub(in crate::git) fn object_directories(&self) -> Result<Vec<PathBuf>, Error> {
        let mut pending = vec![self.common_dir().join("objects")];
        pending.extend(env::var_os("GIT_OBJECT_DIRECTORY").map(PathBuf::from));
        pending.extend(
            env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES").iter().flat_map(env::split_paths),
        );
        pending.reverse();
        let mut found = Vec::new();
        while let Some(folder) = pending.pop() {
            let Some(folder) = real_path(&folder).ok().filter(|real| !found.contains(real)) else {
                continue;
            };
            let file = folder.join("info/alternates");
            let text = match fs::read(&file) {
                Err(error) if error.kind() == io::ErrorKind::NotFound => Vec::new(),
                text => text.map_err(|error| Error::io(file, error))?,
            };
            let alternates = gix::odb::alternate::parse(&text)
                .map_err(|error| Error::other("cannot read the alternates", error))?;
            pending.extend(alternates.iter().rev().map(|alternate| folder.join(alternate)));
            found.push(folder);
        }
        Ok(found)
    }
}
