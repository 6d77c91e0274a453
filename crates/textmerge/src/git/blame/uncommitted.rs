//! Text that is in no commit yet: a file of the work tree, or an editor's buffer as it is typed.

use std::borrow::Cow;
use std::path::Path;
use std::sync::Arc;

use bstr::{ByteSlice, ByteVec};
use foldhash::HashMap;
use gix::filter::plumbing::encoding::Encoding;
use gix::filter::plumbing::worktree::encode_to_git::RoundTripCheck;
use gix::filter::plumbing::worktree::{encode_to_git, encode_to_worktree};

use super::attributes::Textconv;
use super::buffer::as_saved;
use super::history::walk_error;
use super::{BlameHunk, BlameOptions, PreparedBlame, Uncommitted};
use crate::git::repo::attributes::Attributes;
use crate::git::repo::objects::read_if_present;
use crate::git::store::{CommitIndex, Commits};
use crate::git::{Error, ObjectId, Repository};
use crate::io::read::read_text_file;

/// Where uncommitted text comes from.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Contents<'a> {
    /// The blamed file itself, in the work tree.
    WorkTree,
    /// Another file, as with `--contents FILE`. A relative path starts at the top of the work tree.
    File(&'a Path),
    /// These bytes, as with `--contents -`. As in git, they do not go through `textconv`.
    Bytes(&'a [u8]),
}

impl Repository {
    /// Reads the uncommitted version of `path`, a path from the top, as `git blame` does when it
    /// is given no revision or `--contents`. `base` is usually `HEAD`.
    ///
    /// The text goes through `textconv` if `options` allow it, then through filters, which run in
    /// the current directory, and the conversion of line ends. During a merge, the commits being
    /// merged are parents too.
    ///
    /// # Errors
    ///
    /// [`Error::UntrackedPath`] if no parent has the path and neither has the index,
    /// [`Error::NoWorkTree`], and others if the file cannot be read or a required filter fails.
    pub fn read_uncommitted(
        &self,
        path: &[u8],
        contents: Contents<'_>,
        base: ObjectId,
        options: &BlameOptions,
    ) -> Result<Uncommitted, Error> {
        if matches!(contents, Contents::WorkTree) && self.work_tree().is_none() {
            return Err(Error::NoWorkTree);
        }
        let (parents, mut attributes) = self.uncommitted_context(path, base)?;
        let textconv = Textconv::new(self, options);
        let in_tree = path.to_path_lossy();
        let is_link = match contents {
            Contents::WorkTree => self.base_directory().join(&in_tree).is_symlink(),
            Contents::File(_) => false,
            Contents::Bytes(_) => attributes.is_staged_link(path),
        };
        let (text, source) = match contents {
            Contents::WorkTree if is_link => {
                let target = self.base_directory().join(&in_tree).read_link();
                let target = target.map_err(|error| Error::io(in_tree, error))?;
                (Vec::from_path_lossy(&target).into_owned(), None)
            }
            Contents::WorkTree => (self.read_file(&in_tree, "lstat", &textconv)?, None),
            Contents::File(file) => {
                (self.read_file(file, "stat", &textconv)?, Some(Vec::from_path_lossy(file).into()))
            }
            Contents::Bytes(bytes) => (bytes.to_vec(), Some("standard input".into())),
        };
        let mut uncommitted =
            Uncommitted::new(attributes.clean(path, text)?, parents).link(is_link);
        uncommitted.source = source;
        Ok(uncommitted)
    }

    /// The parents of an uncommitted `path`, which must be tracked, and the attributes that apply.
    fn uncommitted_context(
        &self,
        path: &[u8],
        base: ObjectId,
    ) -> Result<(Vec<ObjectId>, Attributes), Error> {
        let parents = [vec![base], self.merge_heads()?].concat();
        let attributes = Attributes::new(self)?;
        let is_tracked = !path.ends_with(b"/")
            && (self.index_has_file(&attributes, path)? || self.any_has_file(&parents, path)?);
        if !is_tracked {
            return Err(Error::UntrackedPath { path: path.to_vec() });
        }
        Ok((parents, attributes))
    }

    fn merge_heads(&self) -> Result<Vec<ObjectId>, Error> {
        let names = read_if_present(&self.git_dir().join("MERGE_HEAD"))?;
        names.fields().map(|name| self.resolve_commit(name)).collect()
    }

    fn index_has_file(&self, attributes: &Attributes, path: &[u8]) -> Result<bool, Error> {
        let Some((tree, rest)) = attributes.sparse_folder(path) else {
            return Ok(attributes.is_staged(path));
        };
        Ok(self.store()?.reader().entry(tree, rest)?.is_some_and(|entry| entry.mode.is_blob()))
    }

    fn any_has_file(&self, commits: &[ObjectId], path: &[u8]) -> Result<bool, Error> {
        self.store()?.read(|mut reader| {
            for &commit in commits {
                let tree = reader.tree_of(reader.commits().index(commit))?;
                if reader.entry(tree, path)?.is_some_and(|entry| entry.mode.is_blob()) {
                    return Ok(true);
                }
            }
            Ok(false)
        })
    }

    /// `call` is what git's message says when there is no such file.
    fn read_file(&self, name: &Path, call: &str, textconv: &Textconv) -> Result<Vec<u8>, Error> {
        let file = self.base_directory().join(name);
        let missing = |error| Error::other(format!("Cannot {call} '{}'", name.display()), error);
        // A pipe or a device might never end.
        if !file.metadata().map_err(missing)?.is_file() {
            let context = format!("unsupported file type {}", name.display());
            return Err(Error::other(context, "it is not a regular file"));
        }
        // Of a file outside the work tree, only the name can match a pattern.
        let bare_name = |_| Vec::from_os_str_lossy(file.file_name().unwrap_or_default()).into();
        let path = self.path_from_top(&file).unwrap_or_else(bare_name);
        if let Some(program) = textconv.program(&path)? {
            return textconv.run(&program, &file);
        }
        read_text_file(&file).map_err(|error| Error::io(name, error))
    }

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
        let (path, options, committed) = (path.to_vec(), options.clone(), Default::default());
        Ok(LiveBlame { repository: self, path, options, parents, attributes, committed })
    }
}

type NumberedHunk = blame_core::Hunk<CommitIndex, Arc<[u8]>>;

/// The blames of the committed files that some uncommitted text has descended from.
#[derive(Default)]
pub(super) struct CommittedBlames {
    blames: HashMap<(CommitIndex, Arc<[u8]>), Vec<NumberedHunk>>,
    /// The table whose numbers those have. A new index or a damaged commit-graph brings another.
    numbering: Arc<Commits>,
}

impl PreparedBlame<'_> {
    /// Whether the blame of a text follows from those of its parents.
    pub(super) fn can_carry(&self) -> bool {
        let options = &self.options;
        options.moves.is_none() && options.excluded.is_empty() && !options.is_reverse()
    }

    /// The blame of uncommitted text, in one step from the blames that are or get to be `known`.
    pub(super) fn carried(&self, known: &mut CommittedBlames) -> Result<Vec<BlameHunk>, Error> {
        // During a merge, each parent's lines may yield to earlier text of the other.
        let options = BlameOptions { horizon: self.parents.clone(), ..self.options.clone() };
        self.with_history(|history, file, commits| {
            if !Arc::ptr_eq(&known.numbering, commits) {
                *known = CommittedBlames { blames: HashMap::default(), numbering: commits.clone() };
            }
            let carried = blame_core::carry(history, file, &options.for_walk(), |_, old| {
                let key = (old.commit, old.path.clone());
                if !known.blames.contains_key(&key) {
                    let hunks =
                        self.repository.blame(commits.id(old.commit), &old.path, &options)?;
                    let numbered =
                        hunks.into_iter().map(|hunk| hunk.map_commits(|id| commits.index(id)));
                    known.blames.insert(key.clone(), numbered.collect());
                }
                Ok(known.blames[&key].clone())
            });
            let hunks = carried.map_err(walk_error)?.into_iter();
            Ok(hunks.map(|hunk| hunk.map_commits(|commit| commits.id(commit))).collect())
        })
    }
}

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
    committed: CommittedBlames,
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
        match prepared.can_carry() {
            true => prepared.carried(&mut self.committed),
            false => prepared.hunks(std::iter::once(0..prepared.line_count())),
        }
    }

    /// The bytes that saving `text` would write, for an editor that holds the file decoded. The
    /// file in the work tree shows the encoding, the line ends and the byte order mark, unless the
    /// attribute `working-tree-encoding` names the first. `None` if that file is binary.
    ///
    /// # Errors
    ///
    /// If the attributes cannot be read.
    pub fn encode(&mut self, text: &str) -> Result<Option<Vec<u8>>, Error> {
        let file = self.repository.base_directory().join(self.path.to_path_lossy());
        let saved = read_text_file(&file).unwrap_or_default();
        let name = self.attributes.value(&self.path, "working-tree-encoding")?;
        let Some(encoding) = name.and_then(|name| Encoding::for_label(&name)) else {
            return Ok(as_saved(text, &saved).map(Cow::into_owned));
        };
        let (mut decoded, mut bytes) = (Vec::new(), Vec::new());
        if encode_to_git(&saved, encoding, &mut decoded, RoundTripCheck::Skip).is_err() {
            decoded.clear();
        }
        let Some(text) = as_saved(text, &decoded) else { return Ok(None) };
        if encode_to_worktree(&text, encoding, &mut bytes).is_err() {
            // A character that cannot be saved changes its own line, and no other.
            let mut fits = |c: char| {
                c.is_ascii()
                    || encode_to_worktree(c.to_string().as_bytes(), encoding, &mut bytes).is_ok()
            };
            let text: String = text.chars().map(|c| if fits(c) { c } else { '?' }).collect();
            encode_to_worktree(text.as_bytes(), encoding, &mut bytes)
                .map_err(|error| Error::other("cannot encode the text", error.to_string()))?;
        }
        Ok(Some(bytes))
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
