//! Annotations that name their files: review comments and SARIF results.

mod comments;
mod region;
mod sarif;
mod uri;

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;
use spanshift_core::{ByteOffset, Span};

use self::region::{Region, Source, Spot};
use super::file::SpanFile;
use super::json::Node;
use super::text::decode_annotations;
use super::{Error, ErrorKind, Format, Passage, ShiftOptions, Shifted};
use crate::anchor::{Placement, Status};

/// One version of a file.
#[derive(Debug)]
pub(crate) struct Version {
    pub(crate) path: Vec<u8>,
    pub(crate) text: String,
}

/// Where a span went, unless its file is gone.
pub(crate) type Destination = Option<(Arc<Version>, Placement)>;

/// Two versions of a set of files.
pub(crate) trait Revisions: Sync {
    /// Whether the old version has a file at `path`.
    fn has(&self, path: &[u8]) -> Result<bool, Error>;

    fn old_text(&self, path: &[u8]) -> Result<String, Error>;

    /// The path that a file has now, unless it is gone, and whether its contents changed.
    fn follow_file(&self, path: &[u8]) -> Result<Option<(Vec<u8>, bool)>, Error>;

    /// Follows `spans`, which fit `old`, the old text of `path`.
    fn follow(
        &self,
        path: &[u8],
        old: &str,
        spans: &[Span<ByteOffset>],
    ) -> Result<Vec<Destination>, Error>;
}

pub(crate) fn track(
    revisions: &dyn Revisions,
    spans: &[u8],
    options: &ShiftOptions,
) -> Result<Shifted, Error> {
    let text = decode_annotations(spans)?;
    let file = SpanFile::parse(&text, options)?;
    match file.format {
        Format::Native => comments::track(&file, revisions),
        Format::Sarif => sarif::track(&file, revisions),
        other => {
            let message =
                format!("a {other} file names no files of a repository; use `textmerge shift`");
            Err(Error::new(ErrorKind::Unsupported, message))
        }
    }
}

/// One place to follow.
struct Request<'a> {
    /// What errors and the review point at.
    node: Node<'a>,
    path: String,
    /// `None` for the file as a whole.
    region: Option<Region<'a>>,
}

struct Answer {
    status: Status,
    /// The new path, if it is another.
    path: Option<String>,
    /// `None` if the file is gone, or was asked for as a whole.
    spot: Option<Spot>,
    passages: Option<Box<[Passage; 2]>>,
}

impl Answer {
    fn of_file(status: Status, path: Option<String>) -> Self {
        Self { status, path, spot: None, passages: None }
    }

    fn record(&self, request: &Request, file: &SpanFile, out: &mut Shifted) {
        out.paths.extend([&request.path].into_iter().chain(&self.path).cloned());
        out.record(self.status, file.options.review, || {
            let [old, new] = self.passages.as_deref().cloned().unwrap_or_default();
            (file.line_of(request.node), old, new)
        });
    }
}

/// Answers each request, aligning each file once and all of them in parallel.
fn follow(
    requests: &[&Request],
    file: &SpanFile,
    revisions: &dyn Revisions,
) -> Result<Vec<Answer>, Error> {
    let mut by_path = BTreeMap::<&str, Vec<usize>>::new();
    for (index, request) in requests.iter().enumerate() {
        by_path.entry(&request.path).or_default().push(index);
    }
    let groups: Vec<Result<Vec<_>, Error>> = (by_path.into_par_iter())
        .map(|(path, indices)| {
            let group: Vec<_> = indices.iter().map(|&index| requests[index]).collect();
            let answers = follow_in(path, &group, file, revisions);
            Ok(indices
                .into_iter()
                .zip(answers.map_err(|error| error.on_line(file.line_of(group[0].node)))?)
                .collect())
        })
        .collect();
    let mut answers: Vec<_> =
        groups.into_iter().collect::<Result<Vec<_>, _>>()?.into_iter().flatten().collect();
    answers.sort_by_key(|&(index, _)| index);
    Ok(answers.into_iter().map(|(_, answer)| answer).collect())
}

fn follow_in(
    path: &str,
    requests: &[&Request],
    file: &SpanFile,
    revisions: &dyn Revisions,
) -> Result<Vec<Answer>, Error> {
    let renamed =
        |new: &[u8]| (new != path.as_bytes()).then(|| String::from_utf8_lossy(new).into_owned());
    let regions: Vec<_> = requests
        .iter()
        .filter_map(|request| Some((request.node, request.region.as_ref()?)))
        .collect();
    // A file that is only named need not be text.
    let text =
        if regions.is_empty() { String::new() } else { revisions.old_text(path.as_bytes())? };
    let old = Source::new(&text);
    let readings = regions.iter().map(|&(node, region)| {
        region.read(&old).map_err(|error| error.about(path).on_line(file.line_of(node)))
    });
    let readings: Vec<_> = readings.collect::<Result<_, _>>()?;
    let spans: Vec<_> = readings.iter().map(|reading| reading.followed).collect();
    let destinations = if spans.is_empty() {
        Vec::new()
    } else {
        revisions.follow(path.as_bytes(), &text, &spans)?
    };

    let mut sources = BTreeMap::new();
    let mut answers = readings.iter().zip(&destinations).map(|(reading, destination)| {
        let before = || Passage::new(&text, reading.bytes.clone());
        let Some((version, placed)) = destination else {
            let passages = file.options.review.then(|| Box::new([before(), Passage::default()]));
            return Answer { passages, ..Answer::of_file(Status::Deleted, None) };
        };
        let new = sources.entry(&version.path).or_insert_with(|| Source::new(&version.text));
        let (spot, status) = reading.land(&old, new, *placed);
        let passages = file
            .options
            .review
            .then(|| Box::new([before(), Passage::new(&version.text, spot.bytes.clone())]));
        Answer { status, path: renamed(&version.path), spot: Some(spot), passages }
    });
    let of_file = || {
        Ok(match revisions.follow_file(path.as_bytes())? {
            None => Answer::of_file(Status::Deleted, None),
            Some((new, true)) => Answer::of_file(Status::Edited, renamed(&new)),
            Some((new, false)) if new == path.as_bytes() => Answer::of_file(Status::Kept, None),
            Some((new, false)) => Answer::of_file(Status::Moved, renamed(&new)),
        })
    };
    requests
        .iter()
        .map(|request| {
            request.region.as_ref().and_then(|_| answers.next()).map_or_else(of_file, Ok)
        })
        .collect()
}
