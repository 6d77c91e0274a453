//! The `safe.` settings, in which a repository itself has no say.

use std::path::Path;

use bstr::BString;
use gix::config::file::Metadata;
use gix::config::source::Kind;

use super::config::{expand_path, real_path};
use crate::git::{Config, Error};

fn is_users(file: &Metadata) -> bool {
    file.source.kind() != Kind::Repository
}

/// Whether `safe.directory` lists the repository at `top`, for a command started in `directory`.
pub(super) fn is_listed(config: &Config, top: &Path, directory: &Path) -> bool {
    let covers = |value: &BString| {
        let path = expand_path("safe.directory", value.clone()).ok()?;
        Some(match value.as_slice() {
            b"*" => true,
            b"." => directory == top,
            _ if path.is_relative() => false,
            [.., b'/', b'*'] => top.parent()?.starts_with(real_path(path.parent()?).ok()?),
            _ => real_path(&path).ok()? == top,
        })
    };
    let values = config.0.strings_filter("safe.directory", is_users).unwrap_or_default();
    // An empty value forgets those before it.
    values
        .iter()
        .rev()
        .take_while(|value| !value.is_empty())
        .any(|value| covers(value) == Some(true))
}

/// `safe.bareRepository` guards against a repository that is hidden, with its settings, among the
/// files of a checkout.
pub(super) fn check_bare_is_allowed(
    config: &Config,
    git_dir: &Path,
    directory: &Path,
) -> Result<(), Error> {
    let is_guarded = config.0.string_filter("safe.bareRepository", is_users);
    let is_implicit = directory.starts_with(git_dir) && !git_dir.iter().any(|name| name == ".git");
    if is_implicit && is_guarded.is_some_and(|value| value == "explicit") {
        let context = format!("cannot use bare repository '{}'", git_dir.display());
        return Err(Error::other(context, "safe.bareRepository is 'explicit'"));
    }
    Ok(())
}
