//! Who made a commit, when, and what they called it.

mod mailmap;
mod note;
mod signature;

use std::borrow::Cow;
use std::fmt;

use bstr::ByteSlice;
use gix::filter::plumbing::encoding::{self, Encoding};
use gix::objs::Kind;
use gix::objs::commit::message::BodyRef;
use mailmap::Mailmap;
pub(in crate::git) use note::{Byline, write_note};
use serde::Serialize;
pub use signature::Signature;

use crate::git::date;
use crate::git::store::Reader;
use crate::git::{Config, Error, ObjectId, Repository};
use crate::output::json;

/// What blame shows of a commit. The text is in the reader's encoding, UTF-8 by default, unless
/// the commit is not in the encoding that it claims.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct CommitDetails {
    /// Who wrote the change.
    pub author: Signature,
    /// Who made the commit.
    pub committer: Signature,
    /// The first line of the message, or the commit's name in parentheses if it has none.
    #[serde(serialize_with = "json::lossy")]
    pub summary: Vec<u8>,
    /// The whole message. See also [`body`](Self::body) and [`trailers`](Self::trailers).
    #[serde(serialize_with = "json::lossy")]
    pub message: Vec<u8>,
    /// The people of its `Co-authored-by` trailers, each once and without the author. They have
    /// the author's date.
    #[serde(skip)]
    pub co_authors: Vec<Signature>,
    /// The parents that it records, whatever grafts or a shallow clone make of them.
    pub parents: Vec<ObjectId>,
}

/// A line such as `Reviewed-by: Ada` at the end of a message.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Trailer {
    /// What stands before the colon.
    pub key: Vec<u8>,
    /// What follows it, on one line.
    pub value: Vec<u8>,
}

impl CommitDetails {
    /// The author, and then the co-authors.
    pub(crate) fn signers(&self) -> impl Iterator<Item = &Signature> {
        [&self.author].into_iter().chain(&self.co_authors)
    }

    /// The message without its first paragraph: git's `%b`.
    pub fn body(&self) -> &[u8] {
        let is_blank = |line: &&[u8]| line.trim_ascii().is_empty();
        let from_subject = self.message.lines_with_terminator().skip_while(is_blank);
        let lines = from_subject.skip_while(|line| !is_blank(line)).skip_while(is_blank);
        &self.message[self.message.len() - lines.map(<[u8]>::len).sum::<usize>()..]
    }

    /// The lines such as `Reviewed-by: Ada` that end the message, in order.
    pub fn trailers(&self) -> Vec<Trailer> {
        let trailers = BodyRef::from_bytes(self.body()).trailers();
        trailers.map(|it| Trailer { key: it.token.to_vec(), value: it.value.to_vec() }).collect()
    }
}

/// Reads [`CommitDetails`]. Make one for each thread with [`Repository::commit_reader`].
///
/// ```no_run
/// let repository = textmerge::git::Repository::open(".")?;
/// let head = repository.commit_reader()?.read(repository.resolve_commit("HEAD")?)?;
/// println!("{}", String::from_utf8_lossy(&head.author.name));
/// # Ok::<(), textmerge::git::Error>(())
/// ```
pub struct CommitReader<'r> {
    objects: Reader<'r>,
    mailmap: Mailmap,
    /// `None` leaves commits as they are stored.
    encoding: Option<Encoding>,
}

impl Repository {
    /// A reader that applies `.mailmap`, `mailmap.blob` and `mailmap.file`, and converts to
    /// `i18n.logOutputEncoding`, or else `i18n.commitEncoding`, or else UTF-8.
    ///
    /// # Errors
    ///
    /// [`Error::InvalidConfig`] if `mailmap.file` cannot be expanded. As in git, a mailmap that
    /// cannot be read is passed over.
    pub fn commit_reader(&self) -> Result<CommitReader<'_>, Error> {
        let mut objects = self.store()?.reader_with_notes();
        let mailmap = Mailmap::load(self, &mut objects)?;
        let reader = CommitReader { objects, mailmap, encoding: Some(Encoding::Utf8) };
        let keys = ["i18n.logOutputEncoding", "i18n.commitEncoding"];
        Ok(match keys.into_iter().find_map(|key| self.config().string(key)) {
            Some(name) => reader.encoding(&name),
            None => reader,
        })
    }
}

impl CommitReader<'_> {
    /// Converts to the encoding called `name`. With `none`, or any unknown name, nothing is
    /// converted.
    #[must_use]
    pub fn encoding(mut self, name: &str) -> Self {
        self.encoding = Encoding::for_label(name.as_bytes());
        self
    }

    /// The details of the commit `id`.
    ///
    /// # Errors
    ///
    /// If the object is missing or damaged, or is not a commit.
    pub fn read(&mut self, id: ObjectId) -> Result<CommitDetails, Error> {
        let commit = self.objects.read(id, Kind::Commit)?;
        Ok(self.parse(id, &commit))
    }

    /// Who would be the author of the next commit, with no date.
    pub(in crate::git) fn user(&self, config: &Config) -> Signature {
        let part = |key: &str| {
            let set = std::env::var_os(format!("GIT_AUTHOR_{}", key.to_ascii_uppercase()));
            set.map(std::ffi::OsString::into_encoded_bytes)
                .or_else(|| config.bytes(&format!("author.{key}")))
                .or_else(|| config.bytes(&format!("user.{key}")))
        };
        let name = part("name").unwrap_or_default();
        self.mailmap.apply(Signature { name, email: part("email"), time: 0, zone: None })
    }

    /// The details that git makes up for the uncommitted `path`, read from `source` or else from
    /// the work tree.
    pub(in crate::git) fn uncommitted(
        &self,
        id: ObjectId,
        path: &[u8],
        source: Option<&[u8]>,
    ) -> CommitDetails {
        let person = match source {
            Some(_) => "External file (--contents) <external.file>",
            None => "Not Committed Yet <not.committed.yet>",
        };
        let now = jiff::Timestamp::now().as_second();
        let signature = format!("{person} {now} {:+05}", date::local_zone(now));
        let head = format!("\nauthor {signature}\ncommitter {signature}\n\nVersion of ");
        self.parse(id, &[head.as_bytes(), path, b" from ", source.unwrap_or(path)].concat())
    }

    fn parse(&self, id: ObjectId, commit: &[u8]) -> CommitDetails {
        // Git reads a commit as a C string.
        let commit = self.convert(&commit[..commit.find_byte(0).unwrap_or(commit.len())]);
        let message = commit.split_once_str("\n\n").map_or(&[][..], |(_, message)| message);
        let summary = message.split(|&b| b == b'\n').find(|line| !line.trim_ascii().is_empty());
        let author = self.signature(&commit, "author ");
        let parents = commit.lines().skip(1).map_while(|line| line.strip_prefix(b"parent "));
        CommitDetails {
            co_authors: self.co_authors(message, &author),
            author,
            message: message.to_vec(),
            parents: parents.filter_map(|id| id.to_str().ok()?.parse().ok()).collect(),
            committer: self.signature(&commit, "committer "),
            summary: summary.map_or_else(|| format!("({id})").into(), <[u8]>::to_vec),
        }
    }

    /// Forges count a `Co-authored-by` line anywhere in the body, where a squashed merge leaves them.
    fn co_authors(&self, message: &[u8], author: &Signature) -> Vec<Signature> {
        let mut people = Vec::<Signature>::new();
        let mut lines = message.lines().skip(1).peekable();
        while let Some(line) = lines.next() {
            let Some((key, value)) = line.split_once_str(":") else { continue };
            if !key.trim_ascii_end().eq_ignore_ascii_case(b"co-authored-by") {
                continue;
            }
            // A trailer goes on in the indented lines after it.
            let mut value = value.trim_ascii().to_vec();
            while let Some(rest) = lines.next_if(|line| matches!(line, [b' ' | b'\t', ..])) {
                value.push(b' ');
                value.extend(rest.trim_ascii());
            }
            if let Some(person) = Signature::parse(value.trim_ascii()) {
                let person = self.mailmap.apply(person);
                if !people.iter().chain([author]).any(|other| other.has_address_of(&person)) {
                    people.push(Signature {
                        time: author.time,
                        zone: author.zone.clone(),
                        ..person
                    });
                }
            }
        }
        people
    }

    fn convert<'a>(&self, commit: &'a [u8]) -> Cow<'a, [u8]> {
        let stored = header(commit, "encoding ").map_or(Some(Encoding::Utf8), Encoding::for_label);
        match stored.zip(self.encoding) {
            Some((from, to)) if from != to => {
                encoding::convert(commit, from, to).map_or(commit.into(), Cow::Owned)
            }
            _ => commit.into(),
        }
    }

    fn signature(&self, commit: &[u8], field: &str) -> Signature {
        match header(commit, field).and_then(Signature::parse) {
            Some(signature) => self.mailmap.apply(signature),
            None => Signature::unknown(),
        }
    }
}

impl fmt::Debug for CommitReader<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("CommitReader").field("encoding", &self.encoding).finish_non_exhaustive()
    }
}

fn header<'a>(commit: &'a [u8], field: &str) -> Option<&'a [u8]> {
    let mut lines = commit.split_str("\n").skip(1).take_while(|line| !line.is_empty());
    lines.find_map(|line| line.strip_prefix(field.as_bytes()))
}
