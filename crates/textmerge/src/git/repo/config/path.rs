//! Paths as settings and the system spell them.

use std::path::{Path, PathBuf};

use bstr::BString;
use gix::config::path::interpolate::Context;

use crate::git::Error;

/// The value of `key` with `~`, `~user` and `%(prefix)` expanded.
pub(in crate::git) fn expand_path(key: &str, value: BString) -> Result<PathBuf, Error> {
    if value.is_empty() {
        return Ok(PathBuf::new());
    }
    let home = gix::path::env::home_dir();
    // Only git knows where it is installed: two folders above `libexec/git-core`. With no git,
    // nothing can be there, but `%(prefix)//absolute` still has a meaning.
    let prefix = value.starts_with(b"%(prefix)/").then(|| {
        gix::path::env::core_dir()
            .and_then(|core| core.ancestors().nth(2))
            .unwrap_or("/usr".as_ref())
    });
    let context =
        Context { home_dir: home.as_deref(), git_install_dir: prefix, ..Context::default() };
    gix::config::Path::from(value.clone()).interpolate(context).map_err(|_| Error::InvalidConfig {
        key: key.to_ascii_lowercase(),
        value: value.to_string(),
        expected: "path",
    })
}

/// `path` made absolute, with symbolic links resolved.
pub(in crate::git) fn real_path(path: &Path) -> Result<PathBuf, Error> {
    let real = path.canonicalize().map_err(|error| Error::io(path, error))?;
    // Windows answers with a verbatim path, which no path that a user types starts with.
    let plain = real.to_str().filter(|_| cfg!(windows)).and_then(|text| text.strip_prefix(r"\\?\"));
    Ok(plain.filter(|text| !text.starts_with("UNC")).map_or_else(|| real.clone(), PathBuf::from))
}
