//! Who made a commit, when, and what they called it.

mod mailmap;

use std::borrow::Cow;
use std::fmt;

use bstr::ByteSlice;
use gix::filter::plumbing::encoding::{self, Encoding};
use gix::objs::Kind;

use crate::git::blame::date;
use crate::git::store::Reader;
use crate::git::{Error, ObjectId, Repository};
use mailmap::Mailmap;

/// What git prints for a part of a signature that is missing.
const UNKNOWN: &str = "(unknown)";

/// The author or the committer of a commit, after the mailmap.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Signature {
    /// The name; `(unknown)` if the commit has no readable signature.
    pub name: Vec<u8>,
    /// The address, without angle brackets; `None` if the commit has no readable signature.
    pub email: Option<Vec<u8>>,
    /// Seconds since 1970; 0 if the commit has no readable date.
    pub time: i64,
    /// The zone as written, such as `+0530`; `None` if the commit has no readable date.
    pub zone: Option<String>,
}

impl Signature {
    /// The zone as [`DateFormat::format`](crate::git::DateFormat::format) takes it; 0 if unknown.
    pub fn zone_number(&self) -> i32 {
        self.zone.as_ref().and_then(|zone| zone.parse().ok()).unwrap_or(0)
    }

    pub(in crate::git) fn zone_text(&self) -> &str {
        self.zone.as_deref().unwrap_or(UNKNOWN)
    }

    pub(in crate::git) fn bracketed_email(&self) -> Vec<u8> {
        self.email.as_ref().map_or(UNKNOWN.into(), |email| [b"<", &email[..], b">"].concat())
    }

    /// Reads `Name <address> seconds zone` as leniently as git: old importers wrote anything.
    fn parse(line: &[u8]) -> Option<Self> {
        let (name, rest) = line.split_once_str("<")?;
        let email = rest.split_once_str(">")?.0;
        let (time, zone) = parse_stamp(rest.rsplit_once_str(">")?.1).unzip();
        Some(Self {
            name: name.trim_ascii_end().to_vec(),
            email: Some(email.to_vec()),
            time: time.unwrap_or(0),
            zone,
        })
    }
}

fn parse_stamp(text: &[u8]) -> Option<(i64, String)> {
    let digits = |text: &[u8]| text.iter().take_while(|byte| byte.is_ascii_digit()).count();
    let text = text.trim_ascii_start();
    let (seconds, zone) = text.split_at(digits(text));
    let zone = zone.trim_ascii_start();
    let size = digits(zone.strip_prefix(b"+").or(zone.strip_prefix(b"-"))?);
    let time = seconds.to_str().ok()?.parse().unwrap_or(i64::MAX);
    (!seconds.is_empty() && size > 0).then(|| (time, zone[..=size].to_str_lossy().into_owned()))
}

/// What blame shows of a commit. The text is in the reader's encoding, UTF-8 by default, unless
/// the commit is not in the encoding that it claims.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct CommitDetails {
    /// Who wrote the change.
    pub author: Signature,
    /// Who made the commit.
    pub committer: Signature,
    /// The first line of the message, or the commit's name in parentheses if it has none.
    pub summary: Vec<u8>,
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
        let mut objects = self.store()?.reader();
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
        CommitDetails {
            author: self.signature(&commit, "author "),
            committer: self.signature(&commit, "committer "),
            summary: summary.map_or_else(|| format!("({id})").into(), <[u8]>::to_vec),
        }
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
            None => Signature { name: UNKNOWN.into(), email: None, time: 0, zone: None },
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
