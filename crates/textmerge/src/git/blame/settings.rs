//! Options that come from git's settings and from files.

use super::BlameOptions;
use crate::git::store::parse_grafts;
use crate::git::{Config, Error};

impl BlameOptions {
    /// The options that `blame.showRoot`, `blame.ignoreFormat`, `diff.algorithm`,
    /// `diff.indentHeuristic` and `textmerge.readAhead` ask for.
    ///
    /// For `blame.ignoreRevsFile`, see
    /// [`configured_ignore_revs_files`](crate::git::Repository::configured_ignore_revs_files).
    ///
    /// # Errors
    ///
    /// [`Error::InvalidConfig`] for a bad value.
    pub fn from_config(config: &Config) -> Result<Self, Error> {
        Ok(Self::default()
            .algorithm(config.diff_algorithm()?.unwrap_or_default())
            .indent_heuristic(config.boolean("diff.indentHeuristic")?.unwrap_or(true))
            .ignore_format(config.boolean("blame.ignoreFormat")?.unwrap_or(false))
            .read_ahead(config.boolean("textmerge.readAhead")?.unwrap_or(true))
            .show_root(config.boolean("blame.showRoot")?.unwrap_or(false)))
    }

    /// [Grafts](Self::graft) each line of `text`, a commit and then its parents: the file of `-S`.
    /// As in git, a malformed line is passed over.
    pub fn grafts(mut self, text: &[u8]) -> Self {
        self.grafts.extend(parse_grafts(text));
        self
    }
}
