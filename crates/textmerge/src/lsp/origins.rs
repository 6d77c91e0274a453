//! Who wrote each part of a buffer.

use std::collections::hash_map::Entry;
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::thread;
use std::time::{Duration, Instant};

use foldhash::HashMap;

use super::conflicts::Conflicts;
use super::document::Positions;
use super::pages::Version;
use super::repositories::{keep_warning, take_warnings};
use super::settings::Settings;
use crate::git::{
    BlameHunk, BlameOptions, BlameStart, CommitDetails, CommitReader, Error, LineEdit, LiveBlame,
    LiveWords, ObjectId, PreparedBlame, Repository, Uncommitted, as_saved,
};

pub(super) const UNCOMMITTED: &str = "Not committed yet";

/// How long a label lasts, since it may tell an age.
const LABEL_LIFE: Duration = Duration::from_secs(5);

/// Does a whole walk, on a thread of its own. The allocator keeps what a thread has used for as long
/// as that lives, which for each idle worker would be about 12 MB.
fn walk<T: Send>(work: impl FnOnce() -> Result<T, Error> + Send) -> Result<T, Error> {
    thread::scope(|scope| {
        let started = thread::Builder::new().spawn_scoped(scope, || (work(), take_warnings()));
        let thread = started.map_err(|error| Error::other("cannot start a thread", error))?;
        let (outcome, warnings) =
            thread.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic));
        warnings.iter().for_each(|warning| keep_warning(warning));
        outcome
    })
}

/// Consecutive lines, or words, of one commit.
pub(super) struct Run {
    pub(super) bytes: Range<usize>,
    pub(super) commit: ObjectId,
}

/// `runs`, with neighbours of one commit made one.
fn joined(runs: impl Iterator<Item = Run>) -> Vec<Run> {
    let mut joined = Vec::<Run>::new();
    for run in runs {
        match joined.last_mut() {
            Some(last) if last.commit == run.commit => last.bytes.end = run.bytes.end,
            _ => joined.push(run),
        }
    }
    joined
}

enum Source<'r> {
    WorkTree(Box<LiveBlame<'r>>, PathBuf),
    Old(Box<PreparedBlame<'r>>),
}

/// One file, on top of one commit and under one set of settings.
pub(super) struct Origins<'r> {
    pub(super) repository: &'r Repository,
    pub(super) options: BlameOptions,
    /// `HEAD`, or the commit of an old version.
    base: ObjectId,
    path: Vec<u8>,
    source: Source<'r>,
    /// The last text and its blame, since several requests come for each.
    last: Option<(Vec<u8>, Rc<[BlameHunk]>)>,
    pub(super) conflicts: Option<Conflicts>,
    /// Made when words are first asked about.
    words: Option<LiveWords>,
    /// Only during a request, since it holds caches that the next blame could use.
    reader: Option<CommitReader<'r>>,
    details: HashMap<ObjectId, CommitDetails>,
    labels: HashMap<ObjectId, Rc<str>>,
    labelled: Instant,
}

impl<'r> Origins<'r> {
    /// The origins of `file` in the work tree, or of an `old` version.
    pub(super) fn new(
        repository: &'r Repository,
        file: &Path,
        old: Option<Version>,
        settings: &Settings,
    ) -> Result<Self, Error> {
        let options = settings.options(repository, keep_warning)?;
        let (path, base, source) = match old {
            Some(old) => {
                let file = repository.prepare_blame(old.commit, old.path(), &options)?;
                (old.path(), old.commit, Source::Old(Box::new(file)))
            }
            None => {
                let (path, head) =
                    (repository.path_from_top(file)?, repository.resolve_commit("HEAD")?);
                let live = repository.live_blame(&path, head, &options)?;
                (path, head, Source::WorkTree(Box::new(live), file.to_owned()))
            }
        };
        Ok(Self {
            repository,
            source,
            words: None,
            options,
            base,
            path,
            last: None,
            conflicts: None,
            reader: None,
            details: HashMap::default(),
            labels: HashMap::default(),
            labelled: Instant::now(),
        })
    }

    /// The bytes that `text` stands for, unless its file is binary.
    pub(super) fn encode(&mut self, text: &str) -> Result<Option<Vec<u8>>, Error> {
        match &mut self.source {
            Source::WorkTree(live, _) => live.encode(text),
            Source::Old(file) => Ok(as_saved(text, file.text()).map(Vec::from)),
        }
    }

    /// What the work tree has, unless this is an old version.
    pub(super) fn saved(&self) -> Option<Vec<u8>> {
        let Source::WorkTree(_, file) = &self.source else { return None };
        crate::io::read::read_text_file(file).ok()
    }

    /// The blame of `text`. It is empty if a filter, such as that of Git LFS, stores other lines.
    pub(super) fn hunks(
        &mut self,
        text: &str,
        positions: &Positions,
    ) -> Result<Rc<[BlameHunk]>, Error> {
        let Some(bytes) = self.encode(text)? else { return Ok(Rc::default()) };
        let hunks: Rc<[_]> = match (&self.last, &mut self.source) {
            (Some((last, hunks)), _) if *last == bytes => hunks.clone(),
            (None, Source::WorkTree(live, _)) => walk(|| live.blame(&bytes))?.into(),
            (_, Source::WorkTree(live, _)) => live.blame(&bytes)?.into(),
            (_, Source::Old(_)) => {
                let file = self.prepare(text)?;
                walk(|| file.hunks(std::iter::once(0..file.line_count())))?.into()
            }
        };
        self.last = Some((bytes, hunks.clone()));
        let fits = hunks.last().is_some_and(|last| last.range().end == positions.line_count());
        Ok(if fits { hunks } else { Rc::default() })
    }

    /// The line `line` as `commit` wrote it, if it did. A word may be older than its line, and its
    /// commit is then further back in the line's history.
    pub(super) fn written_by(
        &mut self,
        commit: ObjectId,
        text: &str,
        positions: &Positions,
        line: u32,
    ) -> Result<Option<BlameHunk>, Error> {
        let latest = self.hunks(text, positions)?.iter().find_map(|it| it.clipped(line..line + 1));
        if latest.as_ref().is_none_or(|hunk| hunk.commit == commit) {
            return Ok(latest);
        }
        let history = self.prepare(text)?.history(std::iter::once(line..line + 1))?;
        let Some(change) = history.into_iter().find(|it| it.commit == commit && !commit.is_null())
        else {
            return Ok(None);
        };
        let file = self.repository.prepare_blame(commit, &change.path, &self.options)?;
        Ok(file.hunks(change.lines)?.into_iter().find(|hunk| hunk.commit == commit))
    }

    /// The edit that wrote the first line of `hunk`.
    pub(super) fn edit_of(&mut self, text: &str, hunk: &BlameHunk) -> Result<LineEdit, Error> {
        self.prepare(text)?.edit_of(hunk)
    }

    /// The runs of lines that cover `text`, in order.
    pub(super) fn lines(&mut self, text: &str, positions: &Positions) -> Result<Vec<Run>, Error> {
        let run =
            |hunk: &BlameHunk| Run { bytes: positions.bytes(hunk.range()), commit: hunk.commit };
        Ok(joined(self.hunks(text, positions)?.iter().map(run)))
    }

    /// The runs of words that cover `text`, in order, or of lines if the file is not UTF-8.
    pub(super) fn words(&mut self, text: &str, positions: &Positions) -> Result<Vec<Run>, Error> {
        let words = match &self.words {
            Some(words) => words,
            None => {
                let file = match self.repository.prepare_blame(self.base, &self.path, &self.options)
                {
                    // A file that is only staged may yet be an old one, renamed.
                    Err(Error::NoSuchPath { .. }) => self.prepare(text)?,
                    committed => committed?,
                };
                if !file.has_words() {
                    return self.lines(text, positions);
                }
                self.words.insert(walk(|| file.live_words())?)
            }
        };
        let runs = words.runs(text)?.into_iter();
        Ok(joined(runs.map(|run| Run { bytes: run.bytes, commit: run.commit })))
    }

    /// `text`, ready for the history of its lines.
    pub(super) fn prepare(&mut self, text: &str) -> Result<PreparedBlame<'r>, Error> {
        let bytes = self.encode(text)?.unwrap_or_default();
        let start = match &mut self.source {
            Source::WorkTree(live, _) => return live.prepare(&bytes),
            Source::Old(file) if file.text() == bytes => BlameStart::from(self.base),
            Source::Old(_) => Uncommitted::new(bytes, [self.base]).into(),
        };
        self.repository.prepare_blame(start, &self.path, &self.options)
    }

    pub(super) fn path(&self) -> &[u8] {
        &self.path
    }

    /// Forgets the labels if they are old.
    pub(super) fn expire_labels(&mut self) {
        if self.labelled.elapsed() > LABEL_LIFE {
            (self.labels, self.labelled) = (HashMap::default(), Instant::now());
        }
    }

    /// The label of `commit`. Making them all at each keystroke would cost more than the blame.
    pub(super) fn label(
        &mut self,
        commit: ObjectId,
        make: impl FnOnce(&CommitDetails) -> String,
    ) -> Result<Rc<str>, Error> {
        if let Some(label) = self.labels.get(&commit) {
            return Ok(label.clone());
        }
        let label =
            if commit.is_null() { UNCOMMITTED.into() } else { make(self.details(commit)?).into() };
        Ok(self.labels.entry(commit).or_insert(label).clone())
    }

    pub(super) fn details(&mut self, commit: ObjectId) -> Result<&CommitDetails, Error> {
        Ok(match self.details.entry(commit) {
            Entry::Occupied(known) => known.into_mut(),
            Entry::Vacant(free) => {
                let reader = match &mut self.reader {
                    Some(reader) => reader,
                    None => self.reader.insert(self.repository.commit_reader()?),
                };
                free.insert(reader.read(commit)?)
            }
        })
    }

    /// Whether it has yet to walk through history.
    pub(super) fn is_new(&self) -> bool {
        self.last.is_none() && self.words.is_none()
    }

    /// Gives back what is not needed between requests.
    pub(super) fn rest(&mut self) {
        self.reader = None;
    }
}
