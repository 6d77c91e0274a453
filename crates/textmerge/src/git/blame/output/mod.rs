//! Writes a blame in git's formats, byte for byte, and in our own.

mod columns;
mod porcelain;
mod style;
mod words;

use std::collections::hash_map::Entry;
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::io::{self, Write};
use std::ops::Range;

use blame_core::diff::Lines;
use foldhash::{HashMap, HashSet};
use serde::Serialize;
pub use style::{BlameFormat, BlameStyle};

use crate::git::activity::Evidence;
use crate::git::repo::details::Byline;
use crate::git::{
    BlameHunk, CommitDetails, CommitReader, Error, ObjectId, PreparedBlame, WordBlame,
};
use crate::output::json;

/// Writes the hunks of one file's blame. Make one with [`PreparedBlame::writer`].
///
/// ```no_run
/// use textmerge::git::{BlameFormat, BlameOptions, BlameStyle, Repository};
///
/// let repository = Repository::open(".")?;
/// let head = repository.resolve_commit("HEAD")?;
/// let blame = repository.prepare_blame(head, "README.md", &BlameOptions::default())?;
/// let hunks = blame.hunks(blame.line_ranges(&["1,+10"])?)?;
/// let style = BlameStyle::default().format(BlameFormat::Porcelain);
/// blame.writer(&style)?.write(&hunks, &mut std::io::stdout())?;
/// # Ok::<(), textmerge::git::Error>(())
/// ```
pub struct BlameWriter<'a> {
    blame: &'a PreparedBlame<'a>,
    style: &'a BlameStyle,
    reader: CommitReader<'a>,
    details: HashMap<ObjectId, Byline>,
    /// The commits whose details a porcelain format has given.
    described: HashSet<ObjectId>,
}

impl PreparedBlame<'_> {
    /// A writer for this blame's hunks.
    ///
    /// # Errors
    ///
    /// As for [`commit_reader`](crate::git::Repository::commit_reader).
    pub fn writer<'a>(&'a self, style: &'a BlameStyle) -> Result<BlameWriter<'a>, Error> {
        let mut reader = self.repository.commit_reader()?;
        if let Some(encoding) = &style.encoding {
            reader = reader.encoding(encoding);
        }
        let (details, described) = Default::default();
        Ok(BlameWriter { blame: self, style, reader, details, described })
    }

    /// The details of a commit that this blame names, which may be the null one.
    pub(in crate::git) fn details(
        &self,
        reader: &mut CommitReader<'_>,
        id: ObjectId,
    ) -> Result<CommitDetails, Error> {
        if id.is_null() {
            return Ok(reader.uncommitted(id, &self.path, self.source.as_deref()));
        }
        reader.read(id)
    }
}

impl<'a> BlameWriter<'a> {
    /// Writes `hunks`, which must be all that there are, in file order, except in
    /// [`BlameFormat::Incremental`]. That format takes them as they are found, and each call ends
    /// in one write and a flush.
    ///
    /// # Errors
    ///
    /// If a commit cannot be read, a hunk lies outside the text, or `out` fails.
    pub fn write(&mut self, hunks: &[BlameHunk], out: &mut dyn Write) -> Result<(), Error> {
        let commits = hunks.iter().map(|hunk| hunk.commit);
        if self.style.format == BlameFormat::Json {
            let passed = hunks.iter().flat_map(|hunk| &hunk.passed_over).map(|step| step.commit);
            return self.json(&self.blame.row(hunks.to_vec())?, commits.chain(passed), out);
        }
        for commit in commits {
            self.load(commit)?;
        }
        let room = Output::ROOM_PER_HUNK.saturating_mul(hunks.len()).min(2 * Output::CHUNK);
        let mut out = Output { buffer: Vec::with_capacity(room), sink: out };
        let written = match self.style.format {
            BlameFormat::Incremental => self.incremental(hunks, &mut out),
            BlameFormat::Porcelain | BlameFormat::LinePorcelain => {
                self.porcelain(hunks, &self.lines(hunks)?, &mut out)
            }
            _ => self.columns(hunks)?.write(hunks, &self.lines(hunks)?, &mut out),
        };
        written.and_then(|()| out.finish()).map_err(write_error)
    }

    /// Writes the words of this blame: as JSON in [`BlameFormat::Json`], and else for people.
    ///
    /// # Errors
    ///
    /// If a commit cannot be read, the runs are not those of this text, or `out` fails.
    pub fn write_words(&mut self, words: &WordBlame, out: &mut dyn Write) -> Result<(), Error> {
        let (runs, text) = (&words.runs, self.blame.text());
        let commits = runs.iter().map(|run| run.commit);
        if self.style.format == BlameFormat::Json {
            return self.json(words, commits, out);
        }
        let offsets = runs.iter().flat_map(|run| [run.bytes.start, run.bytes.end]);
        if !offsets.chain([text.len()]).is_sorted() {
            return Err(Error::LineRange { message: "the runs do not fit the text".into() });
        }
        let PreparedBlame { repository, commit, parents, .. } = self.blame;
        // Uncommitted text has no commit of its own, and on a new branch no parent.
        let tip = parents.iter().chain([commit]).copied().find(|it| !it.is_null());
        let (details, mut evidence) = (self.utf8_details(commits)?, Evidence::default());
        details.iter().for_each(|(&commit, details)| evidence.add(commit, details));
        let aliases = evidence.aliases(repository, tip.as_slice())?;
        let legend = words::Legend::new(runs, &details, &aliases, self.style);
        let mut out = Output { buffer: Vec::new(), sink: out };
        let written = legend.write(text, runs, &mut out).and_then(|()| out.finish());
        written.map_err(write_error)
    }

    /// Writes a row of `blame-tree`, with the details of the `commits` that it names.
    fn json(
        &self,
        row: &impl Serialize,
        commits: impl Iterator<Item = ObjectId>,
        out: &mut dyn Write,
    ) -> Result<(), Error> {
        #[derive(Serialize)]
        struct Document<'a, R> {
            #[serde(flatten)]
            row: &'a R,
            commits: BTreeMap<ObjectId, CommitDetails>,
        }
        let document = Document { row, commits: self.utf8_details(commits)? };
        json::write_line(&mut *out, &document).and_then(|()| out.flush()).map_err(write_error)
    }

    /// Our own formats are in UTF-8, whatever encoding git's settings ask for.
    fn utf8_details(
        &self,
        commits: impl Iterator<Item = ObjectId>,
    ) -> Result<BTreeMap<ObjectId, CommitDetails>, Error> {
        let mut reader = self.blame.repository.commit_reader()?.encoding("UTF-8");
        let commits = BTreeSet::from_iter(commits).into_iter();
        commits.map(|id| Ok((id, self.blame.details(&mut reader, id)?))).collect()
    }

    fn lines(&self, hunks: &[BlameHunk]) -> Result<Lines<'a>, Error> {
        let lines = Lines::new(self.blame.text());
        match hunks.iter().map(BlameHunk::range).find(|range| range.end > lines.len()) {
            Some(Range { end, .. }) => {
                Err(Error::LineRange { message: format!("the text has no line {end}") })
            }
            None => Ok(lines),
        }
    }

    fn load(&mut self, id: ObjectId) -> Result<(), Error> {
        if let Entry::Vacant(entry) = self.details.entry(id) {
            entry.insert(if id.is_null() {
                self.blame.details(&mut self.reader, id)?.into()
            } else {
                self.reader.byline(id)?
            });
        }
        Ok(())
    }
}

impl fmt::Debug for BlameWriter<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("BlameWriter").field("style", self.style).finish_non_exhaustive()
    }
}

/// Collects output, and hands it on only between whole entries: clients parse each read alone.
struct Output<'a> {
    buffer: Vec<u8>,
    sink: &'a mut dyn Write,
}

impl Output<'_> {
    const CHUNK: usize = 60 << 10;
    /// Enough for the details of most commits.
    const ROOM_PER_HUNK: usize = 512;

    fn put(&mut self, bytes: impl AsRef<[u8]>) {
        self.buffer.extend_from_slice(bytes.as_ref());
    }

    fn pad(&mut self, count: usize) {
        self.buffer.resize(self.buffer.len() + count, b' ');
    }

    /// A space, then `number` at the right of `width` columns. This runs for every line, and
    /// `write!` would be most of the cost.
    fn number(&mut self, mut number: u32, width: usize) {
        let length = digits(number);
        self.pad(1 + width.max(length));
        for place in self.buffer.iter_mut().rev().take(length) {
            *place = b'0' + (number % 10) as u8;
            number /= 10;
        }
    }

    /// A line of the file, which ends an entry.
    fn line(&mut self, line: &[u8]) -> io::Result<()> {
        self.put(line);
        if !line.ends_with(b"\n") {
            self.put("\n");
        }
        if self.buffer.len() >= Self::CHUNK {
            self.sink.write_all(&self.buffer)?;
            self.buffer.clear();
        }
        Ok(())
    }

    fn finish(&mut self) -> io::Result<()> {
        self.sink.write_all(&self.buffer)?;
        self.sink.flush()
    }
}

fn write_error(error: io::Error) -> Error {
    Error::other("cannot write the blame", error)
}

fn digits(number: u32) -> usize {
    number.checked_ilog10().unwrap_or(0) as usize + 1
}
