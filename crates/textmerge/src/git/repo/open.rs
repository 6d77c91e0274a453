//! Finding a repository and its work tree by git's rules.

use std::env;
use std::path::{Path, PathBuf};

use bstr::{BString, ByteVec};
use gix::ThreadSafeRepository;

use super::config;
use crate::git::{Config, Error, Repository};

/// Where to look for a repository, and which settings to override: git's global options.
///
/// Git's environment variables apply where no option says otherwise: `GIT_DIR`, `GIT_WORK_TREE`,
/// `GIT_CEILING_DIRECTORIES`, `GIT_OBJECT_DIRECTORY`, `GIT_ALTERNATE_OBJECT_DIRECTORIES`,
/// `GIT_NO_REPLACE_OBJECTS` and the `GIT_CONFIG_` family.
///
/// ```no_run
/// let repository = textmerge::git::OpenOptions::default()
///     .directory("project/src")
///     .config("blame.showRoot=true")
///     .open()?;
/// assert_eq!(repository.prefix(), b"src/");
/// # Ok::<(), textmerge::git::Error>(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use]
pub struct OpenOptions {
    directory: Option<PathBuf>,
    git_dir: Option<PathBuf>,
    work_tree: Option<PathBuf>,
    overrides: Vec<BString>,
}

impl OpenOptions {
    /// Acts as if started in `directory`, as `git -C` does. The default is the current directory.
    pub fn directory(mut self, directory: impl Into<PathBuf>) -> Self {
        self.directory = Some(directory.into());
        self
    }

    /// Names the git directory, which turns the search off, as `git --git-dir` does.
    pub fn git_dir(mut self, git_dir: impl Into<PathBuf>) -> Self {
        self.git_dir = Some(git_dir.into());
        self
    }

    /// Names the top of the work tree, as `git --work-tree` does.
    pub fn work_tree(mut self, work_tree: impl Into<PathBuf>) -> Self {
        self.work_tree = Some(work_tree.into());
        self
    }

    /// Adds a setting that outranks every file, as `git -c` does: `key=value`, or `key` for true.
    pub fn config(mut self, setting: impl AsRef<[u8]>) -> Self {
        self.overrides.push(setting.as_ref().into());
        self
    }

    /// Opens the repository.
    ///
    /// # Errors
    ///
    /// [`Error::NoRepository`] or [`Error::NotAGitDir`] if there is none, and others if the
    /// directory or the settings cannot be read.
    pub fn open(&self) -> Result<Repository, Error> {
        let directory = self.directory.as_deref().filter(|path| !path.as_os_str().is_empty());
        let directory = real_path(directory.unwrap_or(Path::new(".")))?;
        let named_git_dir = self.git_dir.clone().or_else(|| path_variable("GIT_DIR"));
        let mut gix = match &named_git_dir {
            Some(git_dir) => self.open_git_dir(&directory, git_dir)?,
            None => self.discover(&directory)?,
        };
        // A namespace is for serving a repository: git does not apply it to revisions.
        gix.refs.namespace = None;
        let config = Config(gix.to_thread_local().config_snapshot().plumbing().clone());
        check_extensions(&config)?;
        if named_git_dir.is_none() {
            check_bare_is_allowed(gix.git_dir(), &config, &directory)?;
        }
        gix.work_tree = match self.work_tree.clone().or_else(|| path_variable("GIT_WORK_TREE")) {
            Some(work_tree) => Some(real_path(&directory.join(work_tree))?),
            None => implied_work_tree(&gix, &config, &directory, named_git_dir.is_some())?,
        };
        Repository::new(gix, config, directory)
    }

    /// The repository's settings, or outside a repository the user's and the system's.
    ///
    /// # Errors
    ///
    /// If a file of settings or an override is malformed.
    pub fn load_config(&self) -> Result<Config, Error> {
        match self.open() {
            Ok(repository) => Ok(repository.config().clone()),
            Err(Error::NoRepository { .. } | Error::NotAGitDir { .. }) => {
                gix::config(None, &self.configure(gix::open::Options::default()))
                    .map(Config)
                    .map_err(|error| Error::other("cannot read git's settings", error))
            }
            Err(error) => Err(error),
        }
    }

    fn open_git_dir(&self, directory: &Path, given: &Path) -> Result<ThreadSafeRepository, Error> {
        let git_dir = real_path(&directory.join(given))
            .ok()
            .filter(|path| gix::discover::is_git(path).is_ok())
            .ok_or_else(|| Error::NotAGitDir { path: given.to_owned() })?;
        let options = self.configure(gix::open::Options::default()).open_path_as_is(true);
        ThreadSafeRepository::open_opts(&git_dir, options)
            .map_err(|error| Error::other(format!("cannot open '{}'", given.display()), error))
    }

    fn discover(&self, directory: &Path) -> Result<ThreadSafeRepository, Error> {
        let search = gix::discover::upwards::Options {
            match_ceiling_dir_or_error: false,
            cross_fs: flag_variable("GIT_DISCOVERY_ACROSS_FILESYSTEM"),
            ..gix::discover::upwards::Options::default().apply_environment()
        };
        let ceilings = search.ceiling_dirs.clone();
        let none = || Error::NoRepository { directory: directory.to_owned() };
        let found = gix::discover::upwards_opts(directory, search).map_err(|_| none())?;
        let (git_dir, work_tree) = found.0.into_repository_and_work_tree_directories();
        // gix also looks in a ceiling directory itself, which git does not enter.
        let top = work_tree.as_deref().unwrap_or(&git_dir);
        if top != directory && ceilings.iter().any(|ceiling| ceiling == top) {
            return Err(none());
        }
        ThreadSafeRepository::open_opts(top, self.configure(gix::open::Options::default()))
            .map_err(|error| Error::other("cannot open the repository", error))
    }

    fn configure(&self, options: gix::open::Options) -> gix::open::Options {
        let inherited = env::var_os("GIT_CONFIG_PARAMETERS").unwrap_or_default();
        let mut overrides = config::split_parameters(&Vec::from_os_str_lossy(&inherited));
        overrides.extend(self.overrides.iter().cloned());
        // gix would refuse large objects in another user's repository; git has no such limit.
        overrides.push("gitoxide.objects.allocLimitIfReducedTrust=0".into());
        options.permissions(gix::open::Permissions::all()).cli_overrides(overrides)
    }
}

/// An extension changes what the files of a repository mean, so git refuses one it does not know.
fn check_extensions(config: &Config) -> Result<(), Error> {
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
        .filter(|section| section.meta().source == gix::config::Source::Local)
        .flat_map(|section| section.value_names().map(|name| name.to_string()).collect::<Vec<_>>());
    match names.find(|name| !is_known(name)) {
        Some(name) if config.integer("core.repositoryFormatVersion")? == Some(1) => {
            Err(Error::other("unknown repository extension found", name))
        }
        _ => Ok(()),
    }
}

/// `safe.bareRepository` guards against a repository that is hidden, with its settings, among the
/// files of a checkout. The repository's own settings have no say in it.
fn check_bare_is_allowed(git_dir: &Path, config: &Config, directory: &Path) -> Result<(), Error> {
    use gix::config::source::Kind;
    let is_users = |file: &gix::config::file::Metadata| file.source.kind() != Kind::Repository;
    let is_guarded = config.0.string_filter("safe.bareRepository", is_users);
    let is_implicit = directory.starts_with(git_dir) && !git_dir.iter().any(|name| name == ".git");
    if is_implicit && is_guarded.is_some_and(|value| value == "explicit") {
        let context = format!("cannot use bare repository '{}'", git_dir.display());
        return Err(Error::other(context, "safe.bareRepository is 'explicit'"));
    }
    Ok(())
}

/// The work tree when no option or variable names one.
fn implied_work_tree(
    gix: &ThreadSafeRepository,
    config: &Config,
    directory: &Path,
    git_dir_was_named: bool,
) -> Result<Option<PathBuf>, Error> {
    let is_linked = gix.common_dir.is_some();
    if !is_linked && config.boolean("core.bare")? == Some(true) {
        return Ok(None);
    }
    if is_linked || config.bytes("core.worktree").is_none() {
        if git_dir_was_named {
            return Ok(Some(directory.to_owned()));
        }
        if directory.starts_with(gix.git_dir()) {
            return Ok(None);
        }
    }
    gix.work_tree.as_deref().map(real_path).transpose()
}

/// `path` made absolute, with symbolic links resolved.
pub(in crate::git) fn real_path(path: &Path) -> Result<PathBuf, Error> {
    let real = path.canonicalize().map_err(|error| Error::io(path, error))?;
    // Windows answers with a verbatim path, which no path that a user types starts with.
    let plain = real.to_str().filter(|_| cfg!(windows)).and_then(|text| text.strip_prefix(r"\\?\"));
    Ok(plain.filter(|text| !text.starts_with("UNC")).map_or_else(|| real.clone(), PathBuf::from))
}

fn path_variable(name: &str) -> Option<PathBuf> {
    env::var_os(name).map(PathBuf::from)
}

fn flag_variable(name: &str) -> bool {
    let value = env::var(name).ok().map(BString::from);
    value.and_then(|value| gix::config::Boolean::try_from(value).ok()).is_some_and(bool::from)
}

/// The object directories that the environment names, as it does for a hook that judges a push.
pub(in crate::git) fn object_directories() -> Vec<PathBuf> {
    let alternates = env::var_os("GIT_ALTERNATE_OBJECT_DIRECTORIES").unwrap_or_default();
    let named =
        path_variable("GIT_OBJECT_DIRECTORY").into_iter().chain(env::split_paths(&alternates));
    named.filter_map(|path| real_path(&path).ok()).collect()
}
