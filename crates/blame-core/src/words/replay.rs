//! Running a [`Tracker`] over the versions that a [`History`] has of a file.

use super::versions::versions;
use super::{Authorship, Run, Syntax, Tracker};
use crate::changes::Changes;
use crate::{BlameError, FileOf, History, Options};

/// The commit that wrote a word.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Origin<C, P> {
    /// The commit.
    pub commit: C,
    /// The file's path in it.
    pub path: P,
    /// The walk did not look behind `commit`, so the word may be older.
    pub boundary: bool,
}

/// The origins of a file's words, from [`blame`]. `O` is what names an origin.
#[derive(Clone, Debug)]
pub struct Blame<O> {
    tracker: Tracker,
    text: Vec<u8>,
    authorship: Authorship,
    /// For each revision of the tracker.
    origins: Vec<O>,
}

/// The [`Blame`] of a file in the history `H`.
pub type BlameOf<H> = Blame<Origin<<H as History>::Commit, <H as History>::Path>>;

impl<O> Blame<O> {
    /// The runs of the file, as [`Authorship::runs`] has them.
    pub fn runs(&self) -> Vec<Run<&O>> {
        let runs = self.authorship.runs(&self.text).into_iter();
        runs.map(|run| run.map(|revision| &self.origins[revision])).collect()
    }

    /// The runs that `text` would have as the file's next version, with `None` for its own words.
    /// It reads no history, so it suits an editor's buffer.
    ///
    /// # Panics
    ///
    /// As for [`Tracker::add`].
    pub fn runs_of_edit(&self, text: &[u8]) -> Vec<Run<Option<&O>>> {
        let edited = self.tracker.preview(&[self.authorship.as_parent(&self.text)], text);
        let runs = edited.runs(text).into_iter();
        runs.map(|run| run.map(|revision| self.origins.get(revision))).collect()
    }

    /// The same blame, with another name for each origin.
    ///
    /// # Errors
    ///
    /// The first that `rename` returns.
    pub fn try_map<P, E>(self, rename: impl FnMut(O) -> Result<P, E>) -> Result<Blame<P>, E> {
        let Self { tracker, text, authorship, origins } = self;
        let origins = origins.into_iter().map(rename).collect::<Result<_, E>>()?;
        Ok(Blame { tracker, text, authorship, origins })
    }
}

/// The origin of every word of `file`. `read` gives the text of each version, once.
///
/// It follows parents, renames and boundaries as [`blame`](crate::blame) does, and the words that
/// an [ignored](History::is_ignored) commit replaced lend it their origins. Of `options`, only
/// [`first_parent`](Options::first_parent) matters.
///
/// ```
/// use blame_core::text::{Revisions, TextHistory};
/// use blame_core::words::{Syntax, blame};
/// use blame_core::{File, History, Options};
///
/// let mut revisions = Revisions::default();
/// revisions.add("ada", [], 1, "Tea is good.");
/// revisions.add("bo", ["ada"], 2, "Green tea is\ngood.");
/// let mut history = TextHistory::new(revisions);
/// let version = history.version(&"bo", &())?.unwrap();
/// let file = File { commit: "bo", path: (), version };
///
/// let words = blame(&mut history, &file, &Options::default(), Syntax::Prose, |_, file| {
///     Ok(file.version.as_bytes().to_vec())
/// })?;
/// let runs = words.runs().into_iter().map(|run| (run.bytes, run.origin.commit));
/// assert!(runs.eq([(0..10, "bo"), (10..18, "ada")]));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If the history or `read` fails, or the history has a cycle.
///
/// # Panics
///
/// As for [`Tracker::add`].
pub fn blame<H: History + ?Sized, T: AsRef<[u8]>>(
    history: &mut H,
    file: &FileOf<H>,
    options: &Options,
    syntax: Syntax,
    read: impl FnMut(&mut H, &FileOf<H>) -> Result<T, H::Error>,
) -> Result<BlameOf<H>, BlameError<H::Error>> {
    replay(history, file, options, None, syntax, read)
}

pub(crate) fn replay<H: History + ?Sized, T: AsRef<[u8]>>(
    history: &mut H,
    file: &FileOf<H>,
    options: &Options,
    changes: Option<&Changes<H>>,
    syntax: Syntax,
    mut read: impl FnMut(&mut H, &FileOf<H>) -> Result<T, H::Error>,
) -> Result<BlameOf<H>, BlameError<H::Error>> {
    let versions = versions(history, file, options, changes)?;
    let mut last_child = vec![0; versions.len()];
    for (place, version) in versions.iter().enumerate() {
        version.parents.iter().for_each(|&parent| last_child[parent] = place);
    }
    let (mut tracker, mut origins) = (Tracker::new(syntax), Vec::new());
    // A version is kept until its last child is done.
    let mut kept = Vec::<Option<(T, Authorship)>>::new();
    for (place, version) in versions.into_iter().enumerate() {
        let text = read(history, &version.file)?;
        let parents = version.parents.iter().flat_map(|&parent| &kept[parent]);
        let parents: Vec<_> = parents.map(|(text, it)| it.as_parent(text.as_ref())).collect();
        let is_ignored = history.is_ignored(&version.file.commit);
        let authorship = tracker.advance(&parents, text.as_ref(), is_ignored);
        kept.push(Some((text, authorship)));
        for &parent in version.parents.iter().filter(|&&parent| last_child[parent] == place) {
            kept[parent] = None;
        }
        let (commit, path) = (version.file.commit, version.file.path);
        origins.push(Origin { commit, path, boundary: version.is_boundary });
    }
    let (text, authorship) = kept.pop().flatten().expect("the last version is the file's own");
    Ok(Blame { tracker, text: text.as_ref().to_vec(), authorship, origins })
}
