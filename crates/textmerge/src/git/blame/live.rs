//! The blame of a buffer as it is typed.

use std::sync::Arc;

use foldhash::HashMap;

use super::history::walk_error;
use super::{BlameHunk, BlameOptions, PreparedBlame, Uncommitted};
use crate::git::repo::content::Attributes;
use crate::git::store::{CommitIndex, Commits};
use crate::git::{Error, ObjectId, Repository};

type NumberedHunk = blame_core::Hunk<CommitIndex, Arc<[u8]>>;

/// A file that is being edited, from [`Repository::live_blame`]. The committed file is blamed
/// once, and each later text costs one diff.
///
/// ```no_run
/// use textmerge::git::{BlameOptions, Repository};
///
/// let repository = Repository::open(".")?;
/// let head = repository.resolve_commit("HEAD")?;
/// let mut live = repository.live_blame(b"notes.txt", head, &BlameOptions::default())?;
/// for buffer in ["Tea\n", "Tea\nis hot\n"] {
///     let typed = live.blame(buffer.as_bytes())?.into_iter().filter(|hunk| hunk.commit.is_null());
///     println!("{} lines are new", typed.map(|hunk| hunk.lines).sum::<u32>());
/// }
/// # Ok::<(), textmerge::git::Error>(())
/// ```
pub struct LiveBlame<'r> {
    repository: &'r Repository,
    path: Vec<u8>,
    options: BlameOptions,
    parents: Vec<ObjectId>,
    attributes: Attributes,
    /// The blames of the committed files that the buffer has descended from.
    committed: HashMap<(CommitIndex, Arc<[u8]>), Vec<NumberedHunk>>,
    /// The table whose numbers those have. A new index or a damaged commit-graph brings another.
    numbering: Arc<Commits>,
}

impl Repository {
    /// Starts to follow edits of `path`, a path from the top, made on top of `base`, which is
    /// usually `HEAD`. Start again when the repository [has changed](Self::watch).
    ///
    /// # Errors
    ///
    /// [`Error::UntrackedPath`] if no parent has the path and neither has the index.
    pub fn live_blame(
        &self,
        path: &[u8],
        base: ObjectId,
        options: &BlameOptions,
    ) -> Result<LiveBlame<'_>, Error> {
        let (parents, attributes) = self.uncommitted_context(path, base)?;
        let (path, options, committed) = (path.to_vec(), options.clone(), HashMap::default());
        Ok(LiveBlame {
            repository: self,
            path,
            options,
            parents,
            attributes,
            committed,
            numbering: Arc::default(),
        })
    }
}

impl<'r> LiveBlame<'r> {
    /// What `git blame --contents -` gives for `buffer`. Lines that are not committed have the
    /// [null](ObjectId::is_null) commit.
    ///
    /// With moves, copies or a range of revisions, where a line's origin depends on the whole walk,
    /// each call costs a blame.
    ///
    /// # Errors
    ///
    /// As for [`Repository::blame`], and if a required filter fails.
    pub fn blame(&mut self, buffer: &[u8]) -> Result<Vec<BlameHunk>, Error> {
        let prepared = self.prepare(buffer)?;
        let Self { repository, options, committed, numbering, .. } = self;
        if options.moves.is_some() || !options.excluded.is_empty() || options.is_reverse() {
            return prepared.hunks(std::iter::once(0..prepared.line_count()));
        }
        prepared.with_history(|history, file, commits| {
            if !Arc::ptr_eq(numbering, commits) {
                (*numbering, *committed) = (commits.clone(), HashMap::default());
            }
            let carried = blame_core::carry(history, file, &options.for_walk(), |_, old| {
                let key = (old.commit, old.path.clone());
                if !committed.contains_key(&key) {
                    let hunks = repository.blame(commits.id(old.commit), &old.path, options)?;
                    let numbered =
                        hunks.into_iter().map(|hunk| hunk.map_commits(|id| commits.index(id)));
                    committed.insert(key.clone(), numbered.collect());
                }
                Ok(committed[&key].clone())
            });
            let hunks = carried.map_err(walk_error)?.into_iter();
            Ok(hunks.map(|hunk| hunk.map_commits(|commit| commits.id(commit))).collect())
        })
    }

    /// `buffer` after git's filters, for whatever else is wanted of it, such as the
    /// [history](PreparedBlame::history) of some lines.
    ///
    /// # Errors
    ///
    /// If it is too long, or a required filter fails.
    pub fn prepare(&mut self, buffer: &[u8]) -> Result<PreparedBlame<'r>, Error> {
        let contents = self.attributes.clean(&self.path, buffer.to_vec())?;
        let is_link = self.attributes.is_staged_link(&self.path);
        let start = Uncommitted::new(contents, self.parents.iter().copied()).link(is_link);
        self.repository.prepare_blame(start, &self.path, &self.options)
    }
}

impl std::fmt::Debug for LiveBlame<'_> {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.debug_struct("LiveBlame")
            .field("path", &bstr::BStr::new(&self.path))
            .field("parents", &self.parents)
            .finish_non_exhaustive()
    }
}
