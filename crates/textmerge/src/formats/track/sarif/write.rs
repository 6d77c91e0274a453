//! Writing what became of a result's locations.

use super::follow::{Asked, Fate};
use super::location::{Location, NAMES, Role};
use crate::anchor::Status;
use crate::formats::json::patch::Patch;
use crate::formats::json::{Node, Object, quoted};
use crate::formats::row::set_status;
use crate::formats::track::address::respell_uri;
use crate::formats::track::batch::{Answer, Answers};
use crate::formats::track::spot::Spot;

/// Whose way of naming files a location takes.
#[derive(Clone, Copy)]
pub(super) enum Spelling<'a> {
    /// Its own, if its file moved.
    Own,
    /// It goes into another run. There it is named as this location names this path, or with
    /// `None` in its own way but with no index.
    Like(Option<(&'a Location<'a>, &'a str)>),
}

/// Rewrites the locations that were `asked` about, and marks the fixes among them. Returns the
/// worst answer of those that are main.
pub(super) fn write_locations<'s>(
    patch: &mut Patch,
    asked: &'s [Asked],
    answers: &'s Answers,
    spelling: Spelling,
) -> Option<&'s Answer> {
    let mut main: Option<&Answer> = None;
    let mut fixes: Vec<(Node, Status)> = Vec::new();
    for asked in asked {
        let location = asked.location;
        let Fate::Followed(first, parts) = asked.fate(answers) else {
            if let Spelling::Like(_) = spelling {
                write_uri(patch, location, &location.uri, location.base);
            }
            continue;
        };
        let [old, new] = &first.paths;
        match spelling {
            Spelling::Own if old == new => {}
            Spelling::Own | Spelling::Like(None) => {
                write_uri(patch, location, &respell_uri(&location.uri, old, new), location.base);
            }
            Spelling::Like(Some((model, path))) => {
                write_uri(patch, location, &respell_uri(&model.uri, path, new), model.base);
            }
        }
        let status = write_regions(patch, location, first, &parts);
        match (location.fix, fixes.last_mut()) {
            (Some(fix), Some((last, worst))) if std::ptr::eq(last.raw(), fix.raw()) => {
                *worst = status.max(*worst);
            }
            (fix, _) => fixes.extend(fix.map(|fix| (fix, status))),
        }
        if location.is_main() && main.is_none_or(|worst| first.status > worst.status) {
            main = Some(first);
        }
    }
    for (fix, status) in fixes {
        fix.object().inspect(|fix| mark(patch, fix, status));
    }
    main
}

/// Puts `status` in the property bag of `object`.
pub(super) fn mark(patch: &mut Patch, object: &Object, status: Status) {
    match object.object("properties").filter(|properties| !properties.fields.is_empty()) {
        Some(properties) => set_status(patch, &properties, status),
        None => patch.set(object, "properties", format_args!("{{\"status\": \"{status}\"}}")),
    }
}

fn write_uri(patch: &mut Patch, location: &Location, uri: &str, base: Option<Node>) {
    // An index into the run's artifacts would name another file, and -1 is no index.
    patch.update(&location.artifact, "index", -1);
    patch.set(&location.artifact, "uri", quoted(uri));
    match base {
        Some(base) => patch.set(&location.artifact, "uriBaseId", base.raw()),
        None => patch.remove_fields(&location.artifact, &["uriBaseId"]),
    }
}

/// Returns the worst status of the regions. One that went to another file than the `first` cannot
/// be written, and counts as deleted.
fn write_regions(
    patch: &mut Patch,
    location: &Location,
    first: &Answer,
    answers: &[Option<&Answer>],
) -> Status {
    let mut worst = Status::Kept;
    for (part, answer) in location.parts.iter().zip(answers) {
        let answer = answer.filter(|answer| answer.paths == first.paths);
        worst = worst.max(answer.map_or(Status::Deleted, |answer| answer.status));
        let (Some(object), spot) = (&part.object, answer.and_then(|it| it.spot.as_ref())) else {
            continue;
        };
        let holds = |main: &Spot| {
            spot.is_some_and(|it| {
                it.bytes.start <= main.bytes.start && main.bytes.end <= it.bytes.end
            })
        };
        match (&first.spot, spot) {
            // A context must hold its region. The region's own lines do.
            (Some(main), _) if part.role == Role::Context && !holds(main) => {
                let (start, end) = (main.start.line, main.end.line);
                patch.replace(
                    object.node,
                    format_args!("{{\"startLine\": {start}, \"endLine\": {end}}}"),
                );
            }
            // That of a finding about the whole file stays with it.
            (None, _) if part.role == Role::Context => {}
            (_, Some(spot)) => write_region(patch, object, spot),
            (_, None) => {}
        }
    }
    worst
}

fn write_region(patch: &mut Patch, region: &Object, spot: &Spot) {
    spot.write_lines(patch, region, NAMES);
    for (offset, length, at) in
        [("charOffset", "charLength", &spot.offsets), ("byteOffset", "byteLength", &spot.bytes)]
    {
        if let Some(start) = region.get(offset).filter(|start| start.raw() != "-1") {
            patch.replace(start, at.start);
            patch.update(region, length, at.len());
        }
    }
    if let Some((snippet, quote)) = region.object("snippet").zip(spot.quote.as_ref()) {
        patch.update(&snippet, "text", quoted(quote));
    }
}
