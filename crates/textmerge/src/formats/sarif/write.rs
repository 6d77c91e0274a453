//! Writing what became of a log's locations, and warning of those that stayed behind.

use super::Run;
use super::location::{Location, NAMES, Role};
use crate::anchor::Status;
use crate::formats::json::{Node, Object, Patch, brief, quoted};
use crate::formats::region::address::{decode, is_absolute, respell_uri};
use crate::formats::region::{Followed, NewRegion, Skipped};
use crate::formats::{Error, Format, Shifted, SpanFile};

const ELSEWHERE: &str = "if the scan ran in a subfolder, name it with --base; if the checkout was \
                         elsewhere, with --root";

/// Writes a log on the new revision, run by run.
pub(crate) struct Writer<'a> {
    file: &'a SpanFile<'a>,
    patch: Patch<'a>,
    out: Shifted,
    skipped: Skipped,
    /// The locations whose files the old revision does not have.
    outside: Vec<&'a Location<'a>>,
    has_inside: bool,
    /// How many results are gone, and not written.
    left_out: usize,
}

impl<'a> Writer<'a> {
    pub(crate) fn new(file: &'a SpanFile<'a>) -> Self {
        let (patch, out) = (Patch::new(file.text), Shifted::new(Format::Sarif));
        Self {
            file,
            patch,
            out,
            skipped: Skipped::default(),
            outside: Vec::new(),
            has_inside: false,
            left_out: 0,
        }
    }

    /// Writes a run that has received its outcomes.
    pub(crate) fn add(&mut self, run: &'a Run<'a>) {
        let Self { file, patch, out, .. } = self;
        if run.object.get("externalPropertyFileReferences").is_some() {
            out.warn("a run keeps some properties in other files, which were not moved");
        }
        let mut gone = Vec::with_capacity(run.results.len());
        for result in &run.results {
            if let Some(main) = write_locations(patch, &result.locations, Spelling::Own) {
                main.record(out, file.options.review, || file.line_of(result.object.node));
                // One that is left in some of its places is not deleted.
                let is_partial = main.status == Status::Deleted && !result.is_gone();
                mark(patch, &result.object, if is_partial { Status::Edited } else { main.status });
            }
            if result.is_gone() {
                patch.update(&result.object, "baselineState", "\"absent\"");
            }
            gone.push(!file.options.keep_absent && result.is_gone());
        }
        // GitHub's code scanning keeps an alert open for as long as a log has it.
        let nodes: Vec<_> = run.results.iter().map(|result| result.object.node).collect();
        patch.remove_items(&nodes, |index| gone[index]);
        self.left_out += gone.iter().filter(|&&gone| gone).count();
        write_locations(patch, &run.shared, Spelling::Own);
        run.locations().for_each(|location| self.check(run, location));
    }

    /// Puts `commit` in place of a run's `revisionId`.
    pub(crate) fn set_revision(&mut self, id: Node, commit: &str) {
        self.patch.replace(id, quoted(commit));
    }

    /// Notes what the user should know of `location`.
    fn check(&mut self, run: &Run, location: &'a Location<'a>) {
        if location.path.is_none() {
            return self.outside.push(location);
        }
        self.has_inside = true;
        let line = || self.file.line_of(location.artifact.node);
        if let Some(error) = &location.error {
            return self.skipped.add(line(), error);
        }
        for part in &location.parts {
            let Some((followed, first)) = part.followed.as_ref().zip(location.followed()) else {
                continue;
            };
            if followed.new_path != first.new_path && part.role == Role::Related {
                self.skipped.add(line(), "one of its regions went to another file");
            }
            let Some(region) = &followed.region else { continue };
            if region.has_foreign_quote {
                self.out.note("some snippets are not the text of the old revision, and were left as they are; is it the right one?");
            }
            if region.depends_on_unit && run.guesses_unit {
                self.out.note("the log has no columnKind, so columns were taken for UTF-16 units; if the tool counts otherwise, give --unit char or --unit byte");
            }
        }
    }

    pub(crate) fn finish(self) -> Result<Shifted, Error> {
        let Self { patch, mut out, skipped, outside, has_inside, left_out, .. } = self;
        if left_out > 0 {
            out.note(format!(
                "results whose code is gone were left out: {left_out}; --keep-absent keeps them"
            ));
        }
        skipped.report("left as it is", &mut out);
        if let Some(first) = outside.first() {
            let (count, first) = (outside.len(), brief(&decode(&first.uri)));
            let mut addresses = outside.iter().filter_map(|location| location.address.as_ref());
            // A log whose paths all lead nowhere is of another project or folder.
            if !has_inside && addresses.any(|address| !is_absolute(address)) {
                let problem = "the old revision has none of the results' files";
                return Err(Error::texts(format!("{problem}, such as '{first}'; {ELSEWHERE}")));
            }
            let note = format!(
                "locations outside the old revision were left as they are: {count}, such as '{first}'"
            );
            // A system header that a result only points to is not stale.
            if outside.iter().any(|location| location.is_main()) {
                out.warn(format!("{note}; {ELSEWHERE}"));
            } else {
                out.note(note);
            }
        }
        out.contents = patch.finish_file();
        Ok(out)
    }
}

/// Whose way of naming files a location takes.
#[derive(Clone, Copy)]
pub(super) enum Spelling<'a> {
    /// Its own, if its file moved.
    Own,
    /// It goes into another run. There it is named as this location names its file, or with `None`
    /// in its own way but with no index.
    Like(Option<&'a Location<'a>>),
}

/// Rewrites `locations`, and marks the fixes among them. Returns what became of the main one that
/// fared worst.
pub(super) fn write_locations<'s>(
    patch: &mut Patch,
    locations: &'s [Location],
    spelling: Spelling,
) -> Option<&'s Followed> {
    let mut main: Option<&Followed> = None;
    let mut fixes: Vec<(Node, Status)> = Vec::new();
    for location in locations {
        let Some(first) = location.followed() else {
            if let Spelling::Like(_) = spelling {
                write_uri(patch, location, &location.uri, location.base);
            }
            continue;
        };
        let model = match spelling {
            Spelling::Own => first.renamed().map(|_| location),
            Spelling::Like(model) => model.or(Some(location)),
        };
        if let Some(Location { uri, base, path: Some(path), .. }) = model {
            write_uri(patch, location, &respell_uri(uri, path, &first.new_path), *base);
        }
        let status = write_regions(patch, location, first);
        match (location.fix, fixes.last_mut()) {
            (Some(fix), Some((last, worst))) if last.address() == fix.address() => {
                *worst = status.max(*worst)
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
fn mark(patch: &mut Patch, object: &Object, status: Status) {
    match object.object("properties").filter(|properties| !properties.fields.is_empty()) {
        Some(properties) => patch.set_status(&properties, status),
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
fn write_regions(patch: &mut Patch, location: &Location, first: &Followed) -> Status {
    let mut worst = Status::Kept;
    for part in &location.parts {
        let followed = part.followed.as_ref().filter(|it| it.new_path == first.new_path);
        worst = worst.max(followed.map_or(Status::Deleted, |it| it.status));
        let Some(object) = &part.object else { continue };
        let region = followed.and_then(|it| it.region.as_ref());
        if part.role == Role::Context {
            // That of a result about the whole file stays with it.
            let Some(NewRegion { bytes, start, end, .. }) = &first.region else { continue };
            // A context must hold its region. The region's own lines do.
            if !region.is_some_and(|it| it.bytes.start <= bytes.start && bytes.end <= it.bytes.end)
            {
                let lines = format!("{{\"startLine\": {}, \"endLine\": {}}}", start.line, end.line);
                patch.replace(object.node, lines);
                continue;
            }
        }
        if let Some(region) = region {
            write_region(patch, object, region);
        }
    }
    worst
}

fn write_region(patch: &mut Patch, object: &Object, region: &NewRegion) {
    region.write_lines(patch, object, NAMES);
    let forms = [
        ("charOffset", "charLength", &region.offsets),
        ("byteOffset", "byteLength", &region.bytes),
    ];
    for (offset, length, at) in forms {
        if let Some(start) = object.get(offset).filter(|start| start.raw() != "-1") {
            patch.replace(start, at.start);
            patch.update(object, length, at.len());
        }
    }
    if let Some((snippet, quote)) = object.object("snippet").zip(region.quote.as_ref()) {
        patch.update(&snippet, "text", quoted(quote));
    }
}
