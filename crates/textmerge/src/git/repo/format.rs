//! What a repository's own settings say of its files: its extensions, and where references are.

use std::env;
use std::path::PathBuf;

use bstr::{ByteSlice, ByteVec};
use gix::config::Source;
use gix::config::file::Metadata;
use gix::{RefStore, ThreadSafeRepository};

use super::config::real_path;
use super::reftable::Reftable;
use crate::git::{Config, Error};

/// An extension that we do not know. Git does not take such a folder for a repository.
#[derive(Debug, thiserror::Error)]
#[error("{0}")]
pub(super) struct UnknownExtension(String);

fn is_own(file: &Metadata) -> bool {
    file.source == Source::Local
}

/// An extension changes what the files of a repository mean, so git refuses one it does not know.
pub(super) fn check_extensions(config: &Config) -> Result<(), Error> {
    const KNOWN: [&str; 10] = [
        "compatObjectFormat",
        "noop",
        "noop-v1",
        "objectFormat",
        "partialClone",
        "preciousObjects",
        "refStorage",
        "relativeWorktrees",
        "submodulePathConfig",
        "worktreeConfig",
    ];
    let is_known = |name: &String| KNOWN.iter().any(|known| known.eq_ignore_ascii_case(name));
    let sections = config.0.sections_by_name("extensions").into_iter().flatten();
    let mut names = sections
        .filter(|section| is_own(section.meta()))
        .flat_map(|section| section.value_names().map(|name| name.to_string()).collect::<Vec<_>>());
    match names.find(|name| !is_known(name)) {
        Some(name) if config.integer("core.repositoryFormatVersion")? == Some(1) => {
            Err(Error::other("unknown repository extension found", UnknownExtension(name)))
        }
        _ => Ok(()),
    }
}

/// Follows `GIT_REFERENCE_BACKEND` or `extensions.refStorage`, which are `FORMAT` or
/// `FORMAT://FOLDER`. Files are left to `gix`, which is pointed at their folder.
pub(super) fn find_references(
    gix: &mut ThreadSafeRepository,
    config: &Config,
) -> Result<Option<Reftable>, Error> {
    let named = env::var_os("GIT_REFERENCE_BACKEND").map(|v| Vec::from_os_str_lossy(&v).to_vec());
    let named =
        named.or_else(|| config.0.string_filter("extensions.refStorage", is_own).map(Vec::from));
    let named = named.unwrap_or_else(|| "files".into());
    match named.split_once_str("://").unwrap_or((&named, b"")) {
        (b"reftable", _) => return Ok(Some(Reftable::new(gix.git_dir()))),
        (b"files", b"") => {}
        (b"files", folder) => gix.refs = relocated(gix, folder.to_path_lossy().into())?,
        _ => return Err(Error::other("unknown ref storage format", named.as_bstr().to_string())),
    }
    Ok(None)
}

fn relocated(gix: &ThreadSafeRepository, folder: PathBuf) -> Result<RefStore, Error> {
    let shared = real_path(&gix.common_dir.as_deref().unwrap_or(gix.git_dir()).join(folder))?;
    let hash = gix.objects.object_hash();
    Ok(match gix.common_dir.as_ref().and(gix.git_dir().file_name()) {
        Some(name) => {
            RefStore::for_linked_worktree(shared.join("worktrees").join(name), shared, hash)
        }
        None => RefStore::at(shared, hash),
    })
}
