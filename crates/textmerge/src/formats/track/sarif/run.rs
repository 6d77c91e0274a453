//! The runs of a log, with their results.

use std::borrow::Cow;
use std::collections::BTreeMap;

use rayon::prelude::*;
use spanshift_core::Unit;

use super::bases::Bases;
use super::checkout::{Declared, Evidence};
use super::location::{Finding, Location, Reader, Role, objects_in};
use crate::formats::file::SpanFile;
use crate::formats::json::{Node, Object};
use crate::formats::track::address::is_absolute;
use crate::formats::track::source::Newlines;
use crate::formats::{Error, ErrorKind};

/// The parts of a run, beside its results, that can hold locations.
const SHARED: [&str; 4] = ["threadFlowLocations", "graphs", "invocations", "conversion"];

/// Tools that count code points, and do not say so.
const BY_CODE_POINT: [&str; 1] = ["ruff"];

pub(in crate::formats::track) struct Run<'a> {
    pub(super) object: Object<'a>,
    pub(super) driver: Option<Object<'a>>,
    pub(super) findings: Vec<Finding<'a>>,
    /// The locations outside its results.
    pub(super) shared: Vec<Location<'a>>,
    pub(super) newlines: Newlines,
    /// Whether nothing says what its columns count.
    pub(super) guesses_unit: bool,
    folders: Vec<(String, Declared)>,
}

pub(in crate::formats::track) fn runs<'a>(file: &SpanFile<'a>) -> Result<Vec<Run<'a>>, Error> {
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
        // Properties that a run keeps outside itself have the same names there.
        let objects = ["runs", "inlineExternalProperties"].map(|name| log.items(name)).concat();
        let objects = objects.into_iter().filter_map(Node::object);
        runs.extend(objects.map(|object| Run::new(object, file.options.unit)));
    }
    Ok(runs)
}

impl<'a> Run<'a> {
    fn new(object: Object<'a>, unit: Option<Unit>) -> Self {
        let driver = object.object("tool").and_then(|tool| tool.object("driver"));
        let unit = unit.or_else(|| match object.string("columnKind").as_deref() {
            Some("unicodeCodePoints") => Some(Unit::Char),
            Some(_) => Some(Unit::Utf16),
            None => BY_CODE_POINT.contains(&&*tool_name(driver.as_ref())).then_some(Unit::Char),
        });
        let reader = Reader {
            artifacts: object.items("artifacts"),
            bases: Bases::new(&object),
            unit: unit.unwrap_or(Unit::Utf16),
        };
        let results = object.items("results").into_par_iter().filter_map(Node::object);
        let mut findings: Vec<_> = results.map(|result| reader.finding(result)).collect();
        let mut shared = Vec::new();
        for inner in SHARED.iter().filter_map(|name| object.get(name)).flat_map(objects_in) {
            reader.collect(&inner, Role::Related, None, &mut shared);
        }
        let locations = findings.iter_mut().flat_map(|finding| &mut finding.locations);
        let mut locations: Vec<_> = locations.chain(&mut shared).collect();
        if locations.iter().any(|location| Bases::is_source_root(location.base)) {
            for location in locations.iter_mut().filter(|it| reader.bases.is_elsewhere(it.base)) {
                location.address.take_if(|address| !is_absolute(address));
            }
        }
        let sequences = object.items("newlineSequences").into_iter().filter_map(Node::string);
        Self {
            newlines: Newlines::new(sequences.map(Cow::into_owned)),
            guesses_unit: unit.is_none(),
            folders: reader.bases.folders(&object),
            object,
            driver,
            findings,
            shared,
        }
    }

    pub(super) fn tool(&self) -> String {
        tool_name(self.driver.as_ref())
    }

    /// The `revisionId` of each repository that the run says it scanned.
    pub(super) fn revision_ids(&self) -> impl Iterator<Item = Node<'a>> {
        let repositories = self.object.items("versionControlProvenance").into_iter();
        repositories.filter_map(|details| details.object()?.get("revisionId"))
    }

    /// The findings, but for those that are there only to say that they are gone.
    pub(super) fn standing(&self) -> impl Iterator<Item = &Finding<'a>> {
        self.findings.iter().filter(|finding| !finding.is_absent())
    }

    pub(super) fn locations(&self) -> impl Iterator<Item = &Location<'a>> {
        self.findings.iter().flat_map(|finding| &finding.locations).chain(&self.shared)
    }

    pub(super) fn evidence(&self) -> Evidence<'_> {
        let mut addresses = BTreeMap::new();
        for location in self.locations() {
            if let Some(address) = &location.address {
                *addresses.entry(&**address).or_default() |= location.is_main();
            }
        }
        Evidence { folders: &self.folders, addresses }
    }
}

fn tool_name(driver: Option<&Object>) -> String {
    driver.and_then(|driver| driver.string("name")).unwrap_or_default().to_lowercase()
}
