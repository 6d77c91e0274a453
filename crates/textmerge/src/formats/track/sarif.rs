//! SARIF 2.1.0: every physical location of every result, and the regions of its fixes.

use std::borrow::Cow;

use spanshift_core::Unit;

use super::region::{Extent, LineNames, Lines, Region, Spot};
use super::{Answer, Request, Revisions, follow, uri};
use crate::anchor::Status;
use crate::formats::file::SpanFile;
use crate::formats::json::patch::Patch;
use crate::formats::json::{Node, Object, quoted};
use crate::formats::row::{set_status, was_deleted};
use crate::formats::{Error, ErrorKind, Format, Shifted};

const NAMES: LineNames = ["startLine", "startColumn", "endLine", "endColumn"];
/// The longest chain of `uriBaseId`s that is followed, which also ends a cycle.
const MOST_BASES: usize = 16;

/// What a region is to its result.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Role {
    /// In `locations`. These decide the result's status.
    Main,
    Related,
    Context,
    Fix,
}

/// The regions that one `artifactLocation` is the file of. The first decides where it goes.
struct Location<'a> {
    artifact: Object<'a>,
    /// The same location with its `uri`, which may be in the run's `artifacts`.
    named: Object<'a>,
    regions: Vec<(Role, Option<Object<'a>>, Request<'a>)>,
    /// The fix that it is part of.
    fix: Option<Object<'a>>,
}

struct Run<'a, 'p> {
    file: &'a SpanFile<'a>,
    artifacts: Vec<Node<'a>>,
    bases: Option<Object<'a>>,
    unit: Unit,
    paths: &'p mut uri::Paths<'a>,
    /// The files that are not in the repository, such as system headers.
    outside: &'p mut Vec<String>,
}

pub(super) fn track<'a>(
    file: &'a SpanFile<'a>,
    revisions: &'a dyn Revisions,
) -> Result<Shifted, Error> {
    let (mut paths, mut outside, mut results) =
        (uri::Paths::new(revisions), Vec::new(), Vec::new());
    for run in runs(file)? {
        let by_code_point =
            run.string("columnKind").is_some_and(|kind| kind == "unicodeCodePoints");
        let unit =
            file.options.unit.unwrap_or(if by_code_point { Unit::Char } else { Unit::Utf16 });
        let (artifacts, bases) = (run.items("artifacts"), run.object("originalUriBaseIds"));
        let mut reader =
            Run { file, artifacts, bases, unit, paths: &mut paths, outside: &mut outside };
        for result in run.items("results").into_iter().filter_map(Node::object) {
            let mut locations = Vec::new();
            if !result.object("properties").is_some_and(|properties| was_deleted(&properties)) {
                reader.collect(&result, None, None, &mut locations)?;
            }
            results.push((result, locations));
        }
    }
    let locations = results.iter().flat_map(|(_, locations)| locations);
    let requests: Vec<_> =
        locations.flat_map(|at| &at.regions).map(|(.., request)| request).collect();
    let mut shifted = Shifted::new(Format::Sarif);
    if let Some(first) = outside.first() {
        if requests.is_empty() {
            let message =
                format!("the old revision has none of the results' files, such as '{first}'");
            return Err(Error::new(ErrorKind::Texts, message));
        }
        shifted.note(format!(
            "locations outside the old revision were left as they are: {}, such as '{first}'",
            outside.len()
        ));
    }
    let mut answers = follow(&requests, file, revisions)?.into_iter();
    let mut patch = Patch::new(file.text);
    for (result, locations) in &results {
        write_result(&mut patch, result, locations, &mut answers, file, &mut shifted);
    }
    shifted.contents = patch.finish_file();
    Ok(shifted)
}

fn runs<'a>(file: &SpanFile<'a>) -> Result<Vec<Object<'a>>, Error> {
    let mut runs = Vec::new();
    for &node in &file.rows {
        let log = node.object().filter(|log| log.field("runs").is_some());
        let log = log.ok_or_else(|| {
            Error::syntax("a SARIF log needs \"runs\"").on_line(file.line_of(node))
        })?;
        if let Some(version) = log.string("version").filter(|version| !version.starts_with("2.1")) {
            let message = format!("this is SARIF {version}; only 2.1.0 is read");
            return Err(Error::new(ErrorKind::Unsupported, message).on_line(file.line_of(node)));
        }
        runs.extend(log.items("runs").into_iter().filter_map(Node::object));
    }
    Ok(runs)
}

impl<'a> Run<'a, '_> {
    /// Finds the locations at any depth of `object`. The limit on nesting bounds the recursion.
    /// `role` is `None` for the result itself.
    fn collect(
        &mut self,
        object: &Object<'a>,
        role: Option<Role>,
        fix: Option<&Object<'a>>,
        out: &mut Vec<Location<'a>>,
    ) -> Result<(), Error> {
        if let Some(artifact) = object.object("artifactLocation") {
            let location = self.location(object, artifact, role.unwrap_or(Role::Related), fix);
            out.extend(location.map_err(|error| error.on_line(self.file.line_of(object.node)))?);
            return Ok(());
        }

        for &(key, value) in object.fields.iter().filter(|(key, _)| key.raw() != "\"properties\"") {
            let role = role.or(Some(if key.raw() == "\"locations\"" {
                Role::Main
            } else {
                Role::Related
            }));
            for inner in
                value.array().unwrap_or_else(|| vec![value]).into_iter().filter_map(Node::object)
            {
                let fix = if key.raw() == "\"fixes\"" { Some(&inner) } else { fix };
                self.collect(&inner, role, fix, out)?;
            }
        }
        Ok(())
    }

    fn location(
        &mut self,
        holder: &Object<'a>,
        artifact: Object<'a>,
        role: Role,
        fix: Option<&Object<'a>>,
    ) -> Result<Option<Location<'a>>, Error> {
        let listed = || {
            self.artifacts.get(artifact.get("index")?.whole_number()?)?.object()?.object("location")
        };
        let Some(named) = artifact.get("uri").map(|_| artifact.clone()).or_else(listed) else {
            return Ok(None);
        };
        let given = uri::decode(&named.string("uri").unwrap_or_default());
        let Some(path) =
            self.paths.find(&self.with_base(&named, &given))?.or(self.paths.find(&given)?)
        else {
            self.outside.push(given);
            return Ok(None);
        };
        let replaced = holder
            .items("replacements")
            .into_iter()
            .filter_map(|item| item.object()?.object("deletedRegion"));
        let mut objects: Vec<_> = replaced.map(|region| (Role::Fix, Some(region))).collect();
        if objects.is_empty() {
            objects.push((role, holder.object("region")));
            objects
                .extend(holder.object("contextRegion").map(|region| (Role::Context, Some(region))));
        }
        let mut regions = Vec::new();
        for (role, object) in objects {
            let region = object.as_ref().map(|object| self.region(object)).transpose()?.flatten();
            let node = object.as_ref().map_or(holder.node, |object| object.node);
            regions.push((role, object, Request { node, path: path.clone(), region }));
        }
        Ok(Some(Location { artifact, named, regions, fix: fix.cloned() }))
    }

    fn with_base(&self, location: &Object<'a>, given: &str) -> String {
        let base_of =
            |location: &Object<'a>| self.bases.as_ref()?.object(&location.string("uriBaseId")?);
        let mut path = given.to_owned();
        for base in std::iter::successors(base_of(location), base_of).take(MOST_BASES) {
            if let Some(base) = base.string("uri").filter(|_| !uri::is_absolute(&path)) {
                path = format!("{}/{path}", uri::decode(&base));
            }
        }
        path
    }

    fn region(&self, object: &Object<'a>) -> Result<Option<Region<'a>>, Error> {
        // An offset of -1 says that there is none.
        let offsets = |offset, length, unit| -> Result<_, Error> {
            let start = object
                .get(offset)
                .filter(|start| start.raw() != "-1")
                .map(|start| start.offset(offset))
                .transpose()?;
            let len = object.number(length)?.unwrap_or(0);
            Ok(start.map(|start| Extent::Offsets(start..start.saturating_add(len), unit)))
        };
        let extent = (Lines::parse(object, NAMES)?.map(Extent::Lines))
            .or(offsets("charOffset", "charLength", self.unit)?)
            .or(offsets("byteOffset", "byteLength", Unit::Byte)?);
        let quote: Option<Cow<str>> =
            object.object("snippet").and_then(|snippet| snippet.string("text"));
        Ok(extent.map(|extent| Region { extent, unit: self.unit, quote, is_sarif: true }))
    }
}

fn write_result(
    patch: &mut Patch,
    result: &Object,
    locations: &[Location],
    answers: &mut impl Iterator<Item = Answer>,
    file: &SpanFile,
    out: &mut Shifted,
) {
    let mut main: Option<(&Request, Answer)> = None;
    let mut fixes: Vec<(&Object, Status)> = Vec::new();
    for location in locations {
        let answers: Vec<_> = answers.take(location.regions.len()).collect();
        let status = write_location(patch, location, &answers, out);
        match (&location.fix, fixes.last_mut()) {
            (Some(fix), Some((last, worst))) if std::ptr::eq(last.node.raw(), fix.node.raw()) => {
                *worst = status.max(*worst)
            }
            (Some(fix), _) => fixes.push((fix, status)),
            _ => {}
        }
        if let Some(((Role::Main, _, request), answer)) =
            location.regions.iter().zip(answers).next()
            && main.as_ref().is_none_or(|(_, worst)| answer.status > worst.status)
        {
            main = Some((request, answer));
        }
    }
    fixes.into_iter().for_each(|(fix, status)| mark(patch, fix, status));
    if let Some((request, answer)) = main {
        answer.record(request, file, out);
        mark(patch, result, answer.status);
        if answer.status == Status::Deleted {
            patch.update(result, "baselineState", "\"absent\"");
        }
    }
}

/// Puts `status` in the property bag of `object`.
fn mark(patch: &mut Patch, object: &Object, status: Status) {
    match object.object("properties").filter(|properties| !properties.fields.is_empty()) {
        Some(properties) => set_status(patch, &properties, status),
        None => patch.set(object, "properties", format_args!("{{\"status\": \"{status}\"}}")),
    }
}

/// Returns the worst status of its regions.
fn write_location(
    patch: &mut Patch,
    location: &Location,
    answers: &[Answer],
    out: &mut Shifted,
) -> Status {
    let first = &answers[0];
    if let Some(path) = &first.path {
        let given = location.named.string("uri").unwrap_or_default();
        let uri =
            uri::encode(&uri::respell(&uri::decode(&given), &location.regions[0].2.path, path));
        // An index into the run's artifacts would name the old file, and -1 is no index.
        patch.update(&location.artifact, "index", -1);
        patch.set(&location.artifact, "uri", quoted(&uri));
        if let Some(base) = location.named.get("uriBaseId") {
            patch.set(&location.artifact, "uriBaseId", base.raw());
        }
    }
    let mut worst = Status::Kept;
    for ((role, object, _), answer) in location.regions.iter().zip(answers) {
        let is_apart = answer.path != first.path;
        worst = worst.max(if is_apart { Status::Deleted } else { answer.status });
        let Some((object, (spot, main))) =
            object.as_ref().zip(answer.spot.as_ref().zip(first.spot.as_ref()))
        else {
            continue;
        };
        let holds_main =
            !is_apart && spot.bytes.start <= main.bytes.start && main.bytes.end <= spot.bytes.end;
        if *role == Role::Context && !holds_main {
            // A context must hold its region. The region's own lines do.
            let lines =
                format_args!("{{\"startLine\": {}, \"endLine\": {}}}", main.start[0], main.end[0]);
            patch.replace(object.node, lines);
        } else if !is_apart {
            write_region(patch, object, spot, out);
        }
    }
    worst
}

fn write_region(patch: &mut Patch, region: &Object, spot: &Spot, out: &mut Shifted) {
    spot.write_lines(patch, region, NAMES);
    for (offset, length, at) in
        [("charOffset", "charLength", &spot.offsets), ("byteOffset", "byteLength", &spot.bytes)]
    {
        if let Some(start) = region.get(offset).filter(|start| start.raw() != "-1") {
            patch.replace(start, at.start);
            patch.update(region, length, at.len());
        }
    }
    if let Some((text, quote)) =
        region.object("snippet").and_then(|snippet| snippet.get("text")).zip(spot.quote.as_ref())
    {
        patch.replace_string(text, quote);
    }
    if spot.has_foreign_quote {
        out.note("some snippets are not the text of the old revision, and were left as they are; is it the right one?");
    }
}
