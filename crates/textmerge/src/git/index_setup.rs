//! Having git keep the index fresh.
//!
//! Only the hook `reference-transaction` hears of fetches as well as of commits, merges, rebases and
//! pushes. It is defined in the repository's settings, where it runs beside any other hook. For a git
//! that reads no hooks from there, a script is written if its place is free.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use bstr::ByteSlice;

use super::merge::{SettingsFile, quoted};
use super::{Error, Repository};
use crate::io::atomic::write_with_permissions;

const EVENT: &str = "reference-transaction";
const NAME: &str = "textmerge-index";

/// What was set for one git command, as by `-c`, must not shape the index.
const UNSET: &str = "unset GIT_INDEX_FILE GIT_CONFIG_PARAMETERS GIT_CONFIG_COUNT GIT_GRAFT_FILE \
    GIT_NO_REPLACE_OBJECTS GIT_REPLACE_REF_BASE GIT_SHALLOW_FILE; ";

/// How our script starts, by which it is told from the user's own.
const HEADING: &str = "#!/bin/sh\n# Written by `textmerge setup index`, whose --undo removes it.\n";

/// The hook that updates a repository's index in the background, whenever a branch or a tag moves.
///
/// ```no_run
/// use textmerge::git::{IndexSetup, Repository};
///
/// let repository = Repository::open(".")?;
/// repository.indexer().update(|_stage, _done, _total| {})?;
/// IndexSetup::new(&repository).install("/usr/local/bin/textmerge".as_ref())?;
/// # Ok::<(), textmerge::git::Error>(())
/// ```
#[derive(Debug, Clone)]
pub struct IndexSetup<'r> {
    repository: &'r Repository,
    settings: SettingsFile,
}

impl<'r> IndexSetup<'r> {
    /// The hook of `repository`, which all of its work trees share.
    pub fn new(repository: &'r Repository) -> Self {
        Self { repository, settings: SettingsFile::of(repository) }
    }

    /// Has git run `program`, the `textmerge` command. No hook of the user's is changed.
    ///
    /// Returns whether the git on the path will run it. It will not if it is too old to read hooks
    /// from its settings, and the user has that hook already or keeps hooks in `core.hooksPath`.
    ///
    /// # Errors
    ///
    /// If the repository is not trusted, git cannot be run, a setting disables the hook, or it cannot
    /// be written.
    pub fn install(&self, program: &Path) -> Result<bool, Error> {
        self.require_trust()?;
        let command = command_line(program);
        self.settings.set(&format!("hook.{NAME}.command"), command.to_os_str_lossy())?;
        self.settings.set(&format!("hook.{NAME}.event"), EVENT)?;
        self.remove_script()?;
        if self.is_listed().inspect_err(|_| drop(self.undo()))? {
            return Ok(true);
        }
        let path = self.script();
        if self.repository.config().bytes("core.hooksPath").is_some()
            || path.symlink_metadata().is_ok()
            || path.parent().is_some_and(Path::is_symlink)
        {
            return Ok(false);
        }
        let script = [HEADING.as_bytes(), &command, b" \"$@\"\n"].concat();
        write_script(&path, &script).map(|()| true).map_err(|error| Error::io(path, error))
    }

    /// Removes the hook, and returns whether there was one. The index stays.
    ///
    /// # Errors
    ///
    /// As for [`install`](Self::install).
    pub fn undo(&self) -> Result<bool, Error> {
        self.require_trust()?;
        let is_set = self.settings.get(&format!("hook.{NAME}.command"))?.is_some();
        if is_set {
            for key in ["command", "event"].map(|key| format!("hook.{NAME}.{key}")) {
                if self.settings.get(&key)?.is_some() {
                    self.settings.git(["--unset-all", &key])?;
                }
            }
        }
        Ok(self.remove_script()? || is_set)
    }

    /// What to add to a hook of the user's own, where git runs no other.
    #[cfg(feature = "cli")]
    pub(crate) fn line_for_hook() -> String {
        let refresh = format!("({UNSET}textmerge index --refresh) </dev/null >/dev/null 2>&1");
        format!("test \"$1\" != committed || {refresh} &")
    }

    /// Whether to tell the user of the index now. That is so once in a repository that has none.
    #[cfg(feature = "cli")]
    pub(crate) fn take_hint(&self) -> bool {
        let repository = self.repository;
        repository.store().is_ok_and(|store| store.indexes.is_on && !store.indexes.exist())
            && repository.is_trusted()
            && fs::File::create_new(repository.common_dir().join("textmerge-hinted")).is_ok()
    }

    fn require_trust(&self) -> Result<(), Error> {
        let cure = "another user owns it; to trust it, list it in safe.directory";
        let refusal = || Error::other("cannot change this repository", cure);
        self.repository.is_trusted().then_some(()).ok_or_else(refusal)
    }

    /// Whether git finds the hook in its settings. It fails if git does, but will not run it.
    fn is_listed(&self) -> Result<bool, Error> {
        let mut git = Command::new("git");
        git.arg("--git-dir").arg(self.repository.git_dir()).args(["hook", "list", EVENT]);
        let listed = git.output().map(|listed| listed.stdout).unwrap_or_default();
        let switch = match listed.lines().find_map(|line| {
            line.strip_suffix(NAME.as_bytes()).filter(|state| matches!(state, [] | [.., b'\t']))
        }) {
            None => return Ok(false),
            Some([]) => return Ok(true),
            Some(b"event-disabled\t") => EVENT,
            Some(_) => NAME,
        };
        let cause = format!("hook.{switch}.enabled is false; unset it, and git will run the hook");
        Err(Error::other("git will not keep the index fresh", cause))
    }

    fn script(&self) -> PathBuf {
        self.repository.common_dir().join("hooks").join(EVENT)
    }

    /// Returns whether there was one of ours. If the user has added to it, it is theirs.
    fn remove_script(&self) -> Result<bool, Error> {
        let path = self.script();
        let text = fs::read(&path).unwrap_or_default();
        let is_ours = text.strip_prefix(HEADING.as_bytes()).is_some_and(|it| {
            it.lines().count() == 1
                && it.starts_with(b"refresh() {")
                && it.ends_with(b"; refresh \"$@\"\n")
        });
        if is_ours {
            fs::remove_file(&path).map_err(|error| Error::io(path, error))?;
        }
        Ok(is_ours)
    }
}

/// Whoever may enter the folder of hooks may run the script.
fn write_script(path: &Path, script: &[u8]) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let permissions = fs::metadata(folder)?.permissions();
    #[cfg(unix)]
    let permissions = {
        use std::os::unix::fs::PermissionsExt;
        fs::Permissions::from_mode(permissions.mode() & 0o777)
    };
    write_with_permissions(path, script, permissions)
}

/// One line for a shell, to which git adds the state of the transaction.
///
/// It starts no program for the earlier states, for such references as `ORIG_HEAD`, or for each step
/// of a rebase, which moves its branch at the end. It never fails, which would stop the transaction,
/// and git waits neither for the update nor for its output.
///
/// A transaction of no references is all that it hears of a fetch that only deepens a shallow clone.
fn command_line(program: &Path) -> Vec<u8> {
    let before = "refresh() { test \"$1\" = committed || return 0; due=true; \
        while read -r old new name; do due=false; \
        case $name in refs/heads/*|refs/remotes/*|refs/tags/*|refs/replace/*) ;; \
        HEAD) test -d \"${GIT_DIR:-.git}/rebase-merge\" && continue;; *) continue;; esac; \
        due=true; break; done; $due || return 0; ";
    let after = " index --refresh </dev/null >/dev/null 2>&1 & return 0; }; refresh";
    [before.as_bytes(), UNSET.as_bytes(), &quoted(program), after.as_bytes()].concat()
}

#[cfg(all(test, feature = "cli"))]
mod tests {
    use super::*;
    use crate::git::OpenOptions;

    #[test]
    fn the_hint_is_given_once_and_not_where_there_is_an_index_or_none_is_wanted() {
        let folder = tempfile::tempdir().unwrap();
        for name in ["objects", "refs"] {
            fs::create_dir(folder.path().join(name)).unwrap();
        }
        fs::write(folder.path().join("HEAD"), "ref: refs/heads/main\n").unwrap();
        let open = |setting| OpenOptions::default().git_dir(folder.path()).config(setting).open();
        let [on, off] =
            ["textmerge.index=true", "textmerge.index=false"].map(|it| open(it).unwrap());
        assert!(!IndexSetup::new(&off).take_hint());
        on.indexer().update(|_, _, _| {}).unwrap();
        assert!(!IndexSetup::new(&on).take_hint());
        on.indexer().remove().unwrap();
        assert_eq!([(); 2].map(|()| IndexSetup::new(&on).take_hint()), [true, false]);
    }
}
