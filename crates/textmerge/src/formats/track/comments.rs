//! Review comments: native rows that have a `path`.

use super::region::{Extent, LineNames, Lines, Region};
use super::{Answer, Request, Revisions, follow, uri};
use crate::anchor::Status;
use crate::formats::file::SpanFile;
use crate::formats::json::patch::Patch;
use crate::formats::json::{Node, Object, brief};
use crate::formats::row::{row_object, set_status, was_deleted};
use crate::formats::{Error, ErrorKind, Format, Passage, Shifted};

const NAMES: LineNames = ["line", "column", "end_line", "end_column"];

pub(super) fn track(file: &SpanFile, revisions: &dyn Revisions) -> Result<Shifted, Error> {
    let mut paths = uri::Paths::new(revisions);
    let mut rows = Vec::with_capacity(file.rows.len());
    for &node in &file.rows {
        rows.push(
            parse(node, file, &mut paths).map_err(|error| error.on_line(file.line_of(node)))?,
        );
    }
    let requests: Vec<_> = rows.iter().flatten().collect();
    let mut answers = follow(&requests, file, revisions)?.into_iter();

    let mut shifted = Shifted::new(Format::Native);
    for (&node, request) in file.rows.iter().zip(&rows) {
        let mut patch = Patch::new(node.raw());
        if let Some((request, answer)) =
            request.as_ref().and_then(|request| Some((request, answers.next()?)))
        {
            write(&mut patch, &row_object(node)?, request, &answer);
            answer.record(request, file, &mut shifted);
        } else {
            let describe = || (file.line_of(node), Passage::default(), Passage::default());
            shifted.record(Status::Deleted, file.options.review, describe);
        }
        patch.finish_row(&mut shifted.contents);
    }
    Ok(shifted)
}

/// `None` for a row that an earlier run found deleted, whose position may mean nothing now.
fn parse<'a>(
    node: Node<'a>,
    file: &SpanFile,
    paths: &mut uri::Paths,
) -> Result<Option<Request<'a>>, Error> {
    let row = row_object(node)?;
    if was_deleted(&row) {
        return Ok(None);
    }
    let given =
        row.require("path")?.string().ok_or_else(|| Error::syntax("\"path\" must be a string"))?;
    let extent = match (row.number("start")?.zip(row.number("end")?), Lines::parse(&row, NAMES)?) {
        (Some((start, end)), _) => Extent::Offsets(start..end, file.unit()),
        (_, Some(lines)) => Extent::Lines(lines),
        _ => {
            let row = brief(node.raw());
            return Err(Error::syntax(format_args!(
                "a row needs \"line\", or \"start\" and \"end\", unlike {row}"
            )));
        }
    };
    let path = paths.find(&given)?.ok_or_else(|| {
        let message = format!(
            "the old revision has no file '{given}'; paths start at the top of the repository"
        );
        Error::new(ErrorKind::Texts, message)
    })?;
    let region = Region { extent, unit: file.unit(), quote: row.string("quote"), is_sarif: false };
    Ok(Some(Request { node, path, region: Some(region) }))
}

fn write(patch: &mut Patch, row: &Object, request: &Request, answer: &Answer) {
    if let Some((path, node)) = answer.path.as_ref().zip(row.get("path")) {
        let given = node.string().unwrap_or_default();
        patch.replace_string(node, &uri::respell(&given, &request.path, path));
    }
    if let Some(spot) = &answer.spot {
        patch.update(row, "start", spot.offsets.start);
        patch.update(row, "end", spot.offsets.end);
        spot.write_lines(patch, row, NAMES);
        if let Some((quote, node)) = spot.quote.as_ref().zip(row.get("quote")) {
            patch.replace_string(node, quote);
        }
    }
    set_status(patch, row, answer.status);
}
