//! Our own review comments: rows with a `path`, and lines and columns or offsets.

use super::address::{is_absolute, is_inside, join, of_path, readings, respell, within};
use super::batch::{Answer, Batch, Ticket};
use super::region::{Dialect, Extent, LineNames, Lines, Region};
use super::revisions::{History, Job, Revisions};
use crate::formats::file::SpanFile;
use crate::formats::json::patch::Patch;
use crate::formats::json::{Object, brief, quoted};
use crate::formats::row::set_status;
use crate::formats::{Error, ErrorKind};

const NAMES: LineNames = ["line", "column", "end_line", "end_column"];

/// Whether `row` has a field that only our rows have.
pub(super) fn has_own_field(row: &Object) -> bool {
    NAMES[1..].iter().chain(&["start", "end", "quote"]).any(|name| row.get(name).is_some())
}

pub(super) fn ask<'a>(
    row: &Object<'a>,
    file: &SpanFile,
    (job, history): (&Job, &dyn History),
    batch: &mut Batch<'a>,
) -> Result<Ticket, Error> {
    let given =
        row.require("path")?.string().ok_or_else(|| Error::syntax("\"path\" must be a string"))?;
    let extent = match (row.number("start")?.zip(row.number("end")?), Lines::parse(row, NAMES)?) {
        (Some((start, end)), _) => Extent::Offsets(start..end, file.unit()),
        (_, Some(lines)) => Extent::Lines(lines),
        _ => {
            let row = brief(row.node.raw());
            return Err(Error::syntax(format_args!(
                "a row needs \"line\", or \"start\" and \"end\", unlike {row}"
            )));
        }
    };
    let step = job.step(job.start(history, row.string("commit").as_deref())?);
    let path = find(&given, job, &*batch.revisions(&step)?)?.ok_or_else(|| {
        let message = format!(
            "the old revision has no file '{given}'; paths start at the top of the repository"
        );
        Error::new(ErrorKind::Texts, message)
    })?;
    let (unit, quote) = (file.unit(), row.string("quote"));
    Ok(batch.ask(&step, &path, Some(Region { extent, unit, quote, dialect: Dialect::Native })))
}

/// The file that `given` names. Each row may come from another checkout, so of an absolute path
/// the longest tail that is a file is taken.
fn find(given: &str, job: &Job, revisions: &dyn Revisions) -> Result<Option<String>, Error> {
    let (address, base) = (of_path(given), job.base.as_deref().unwrap_or_default());
    let paths: Vec<_> = match &job.roots[..] {
        // A backslash can be part of a name.
        _ if !is_absolute(&address) && base.is_empty() => vec![given.to_owned(), address],
        _ if !is_absolute(&address) => vec![join(base, &address)],
        [] => readings(&address).map(|(_, path)| path.to_owned()).collect(),
        roots => roots.iter().filter_map(|root| within(&address, root)).map(String::from).collect(),
    };
    for path in paths.into_iter().filter(|path| is_inside(path)) {
        if revisions.has_old(path.as_bytes())? {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

pub(super) fn write(patch: &mut Patch, row: &Object, answer: &Answer, job: &Job) {
    if let Some((path, node)) = answer.renamed().zip(row.get("path")) {
        patch.replace_string(
            node,
            &respell(&node.string().unwrap_or_default(), &answer.paths[0], path),
        );
    }
    if let Some(spot) = &answer.spot {
        patch.update(row, "start", spot.offsets.start);
        patch.update(row, "end", spot.offsets.end);
        spot.write_lines(patch, row, NAMES);
        if let Some((quote, node)) = spot.quote.as_ref().zip(row.get("quote")) {
            patch.replace_string(node, quote);
        }
    }
    // With `--from`, the field may mean something else to its owner.
    if job.from.is_none() {
        patch.update(row, "commit", job.to.as_deref().map_or("null".into(), quoted));
    }
    set_status(patch, row, answer.status);
}
