//! Runs the program in `diff.<driver>.textconv`, which turns a file into text.

use std::ffi::{OsStr, OsString};
use std::fs;
use std::path::Path;
use std::process::{Command, Stdio};
use std::sync::{Mutex, PoisonError};

use bstr::{BStr, ByteSlice};

use super::{Attribute, Attributes, drivers};
use crate::git::{BlameOptions, Error, Repository};

/// The converter of one blame. Threads can share it.
pub(in crate::git) struct Textconv<'r> {
    repository: &'r Repository,
    /// Whether any driver has a program. Usually none has, and then no file is read to find out.
    is_active: bool,
    attributes: Mutex<Option<Attributes>>,
}

impl<'r> Textconv<'r> {
    pub(in crate::git) fn new(repository: &'r Repository, options: &BlameOptions) -> Self {
        let is_active = options.textconv && Self::programs(repository).next().is_some();
        Self { repository, is_active, attributes: Mutex::default() }
    }

    /// Each configured driver with its program, in the order of the settings.
    fn programs(repository: &Repository) -> impl Iterator<Item = String> {
        let drivers = repository.config().0.sections_by_name("diff").into_iter().flatten();
        drivers.filter_map(|driver| {
            let program = driver.value("textconv")?;
            let note = if gix::config::section::is_trusted(driver.meta()) { "" } else { "unrun " };
            Some(format!("{note}textconv {} {program}", driver.header().subsection_name()?))
        })
    }

    /// What a stored blame depends on, whichever file it is of: the programs, and the two files of
    /// attributes that can speak of any path, even one that lines only passed through.
    pub(in crate::git) fn describe(&self) -> Vec<String> {
        if !self.is_active {
            return Vec::new();
        }
        let top = self.repository.work_tree().map(|top| top.join(".gitattributes"));
        let files = top.into_iter().chain([self.repository.common_dir().join("info/attributes")]);
        let rules = files.map(|file| fs::read(file).unwrap_or_default());
        let rules = rules.map(|rules| format!("attributes {}", rules.escape_ascii()));
        Self::programs(self.repository).chain(rules).collect()
    }

    /// Whether a blob's text can depend on its path.
    pub(in crate::git) fn is_active(&self) -> bool {
        self.is_active
    }

    fn with_attributes<T>(
        &self,
        work: impl FnOnce(&mut Attributes) -> Result<T, Error>,
    ) -> Result<T, Error> {
        match &mut *self.attributes.lock().unwrap_or_else(PoisonError::into_inner) {
            Some(attributes) => work(attributes),
            none => work(none.insert(Attributes::new(self.repository)?)),
        }
    }

    /// The program for the regular file at `path`, if it has one.
    pub(in crate::git) fn program(&self, path: &[u8]) -> Result<Option<OsString>, Error> {
        if !self.is_active {
            return Ok(None);
        }
        let config = self.repository.config();
        let is_known = |name: &BStr| {
            drivers::headings(&name.to_string()).is_some() || config.0.section("diff", name).is_ok()
        };
        let key = match self.with_attributes(|attributes| attributes.get(path, "diff"))? {
            Attribute::Set | Attribute::Unset => return Ok(None),
            Attribute::Value(name) if is_known(name.as_bstr()) => format!("diff.{name}.textconv"),
            _ => "diff.default.textconv".to_owned(),
        };
        if config.is_distrusted(&key) {
            self.repository.warnings.distrust(&key);
        }
        Ok(config.program(&key))
    }

    /// The text of the blob that a regular file at `path` holds; `None` if it has no program.
    pub(in crate::git) fn convert(
        &self,
        path: &[u8],
        blob: &[u8],
    ) -> Result<Option<Vec<u8>>, Error> {
        let Some(program) = self.program(path)? else { return Ok(None) };
        // Programs expect the file as it is checked out, and some go by its extension.
        let contents = self.with_attributes(|attributes| attributes.smudge(path, blob.to_vec()))?;
        let failure = |error| Error::other("cannot write a temporary file for textconv", error);
        let folder = tempfile::tempdir().map_err(failure)?;
        let name = path.to_path_lossy();
        let file = folder.path().join(name.file_name().unwrap_or("blob".as_ref()));
        fs::write(&file, contents).map_err(failure)?;
        self.run(&program, &file).map(Some)
    }

    pub(super) fn run(&self, program: &OsStr, file: &Path) -> Result<Vec<u8>, Error> {
        let prepared = gix::command::prepare(program)
            .command_may_be_shell_script_disallow_manual_argument_splitting()
            .arg(file)
            .stdout(Stdio::piped());
        let failure = |why: String| {
            let context = format!("unable to read files to diff: textconv '{}'", program.display());
            Error::other(context, why)
        };
        let mut command = Command::try_from(prepared).map_err(|e| failure(e.to_string()))?;
        let output = command.current_dir(self.repository.base_directory()).output();
        match output.map_err(|error| failure(error.to_string()))? {
            output if output.status.success() => Ok(output.stdout),
            output => Err(failure(output.status.to_string())),
        }
    }
}
