//! SARIF 2.1.0: moving a log to another revision, and comparing it with a later one.
//!
//! A [`Run`] reads each `location` of its results, finds the `checkout` among their paths, and is
//! told where each went, which `write` puts in the log. For a `baseline`, each result of the new
//! scan and of the moved old one is described as a [`Finding`], and `matching` pairs those.
//! What the new scan did not look at is in `gaps`.

mod baseline;
mod checkout;
mod gaps;
mod location;
mod matching;
mod message;
mod scope;
mod severity;
mod write;

use std::borrow::Cow;
use std::collections::BTreeMap;

use foldhash::HashMap;
use rayon::prelude::*;
use spanshift_core::Unit;

pub use self::baseline::{BaselineState, Baselined};
pub(crate) use self::baseline::{Scan, compare};
use self::checkout::{Bases, Checkout, Declared, Evidence, HasFile};
use self::location::{Location, Reader, Role, SarifResult, objects_in};
pub(crate) use self::matching::Finding;
pub(crate) use self::write::Writer;
use super::json::{Node, Object};
use super::region::address::{Folders, is_absolute};
use super::region::{Outcome, Request};
use super::{Error, ErrorKind, SpanFile};
use crate::threads;

/// The parts of a run, beside its results, that can hold locations.
const SHARED: [&str; 4] = ["threadFlowLocations", "graphs", "invocations", "conversion"];

/// Tools that count code points, and do not say so.
const BY_CODE_POINT: [&str; 1] = ["ruff"];

pub(crate) struct Run<'a> {
    object: Object<'a>,
    /// The name of its tool, in small letters.
    tool: String,
    /// Whether it is no run, but the properties that one keeps outside itself.
    is_external: bool,
    rules: Vec<Node<'a>>,
    pub(crate) results: Vec<SarifResult<'a>>,
    /// The locations outside its results.
    shared: Vec<Location<'a>>,
    /// Empty unless it says what ends a line.
    pub(crate) line_ends: Vec<Cow<'a, str>>,
    checkout: Checkout,
    /// Whether nothing says what its columns count.
    guesses_unit: bool,
    folders: Vec<(String, Declared)>,
}

pub(crate) fn runs<'a>(file: &SpanFile<'a>) -> Result<Vec<Run<'a>>, Error> {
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
        if has_results_elsewhere(&log) {
            let message = "\"externalPropertyFileReferences\" names results in another file, which is not read; put them in the log";
            return Err(Error::new(ErrorKind::Unsupported, message).on_line(file.line_of(node)));
        }
        // Properties that a run keeps outside itself have the same names there.
        for (name, is_external) in [("runs", false), ("inlineExternalProperties", true)] {
            let objects = log.items(name).into_iter().filter_map(Node::object);
            runs.extend(objects.map(|it| Run { is_external, ..Run::new(it, file.options.unit) }));
        }
    }
    Ok(runs)
}

/// Whether the runs refer to more lists of results than the log itself holds.
fn has_results_elsewhere(log: &Object) -> bool {
    let objects = |name| log.items(name).into_iter().filter_map(Node::object);
    let references = objects("runs").filter_map(|it| it.object("externalPropertyFileReferences"));
    let inline = objects("inlineExternalProperties").filter(|it| it.get("results").is_some());
    references.flat_map(|it| it.items("results")).count() > inline.count()
}

impl<'a> Run<'a> {
    fn new(object: Object<'a>, unit: Option<Unit>) -> Self {
        let driver = object.object("tool").and_then(|tool| tool.object("driver"));
        let tool = driver.as_ref().and_then(|driver| driver.string("name"));
        let tool = tool.unwrap_or_default().to_lowercase();
        let unit = unit.or_else(|| match object.string("columnKind").as_deref() {
            Some("unicodeCodePoints") => Some(Unit::Char),
            Some(_) => Some(Unit::Utf16),
            None => BY_CODE_POINT.contains(&&*tool).then_some(Unit::Char),
        });
        let reader = Reader {
            artifacts: object.items("artifacts"),
            bases: Bases::new(&object),
            unit: unit.unwrap_or(Unit::Utf16),
        };
        let results = object.items("results").into_par_iter().filter_map(Node::object);
        let mut results: Vec<_> =
            threads::install(|| results.map(|it| reader.result(it)).collect());
        let mut shared = Vec::new();
        for inner in SHARED.iter().filter_map(|name| object.get(name)).flat_map(objects_in) {
            reader.collect(&inner, Role::Related, None, &mut shared);
        }
        let locations = results.iter_mut().flat_map(|result| &mut result.locations);
        let mut locations: Vec<_> = locations.chain(&mut shared).collect();
        if locations.iter().any(|location| Bases::is_source_root(location.base)) {
            for location in locations.iter_mut().filter(|it| reader.bases.is_elsewhere(it.base)) {
                location.address.take_if(|address| !is_absolute(address));
            }
        }
        let sequences = object.items("newlineSequences").into_iter().filter_map(Node::string);
        Self {
            line_ends: sequences.filter(|sequence| !sequence.is_empty()).collect(),
            guesses_unit: unit.is_none(),
            folders: reader.bases.folders(&object),
            rules: driver.map(|driver| driver.items("rules")).unwrap_or_default(),
            checkout: Checkout::default(),
            is_external: false,
            object,
            tool,
            results,
            shared,
        }
    }

    /// The `revisionId` of each repository that the run says it scanned.
    pub(crate) fn revision_ids(&self) -> impl Iterator<Item = Node<'a>> {
        let repositories = self.object.items("versionControlProvenance").into_iter();
        repositories.filter_map(|details| details.object()?.get("revisionId"))
    }

    /// The results, but for those that are there only to say that they are gone.
    fn standing(&self) -> impl Iterator<Item = &SarifResult<'a>> {
        self.results.iter().filter(|result| !result.is_absent())
    }

    fn locations(&self) -> impl Iterator<Item = &Location<'a>> {
        self.results.iter().flat_map(|result| &result.locations).chain(&self.shared)
    }

    fn locations_mut(&mut self) -> impl Iterator<Item = &mut Location<'a>> {
        self.results.iter_mut().flat_map(|result| &mut result.locations).chain(&mut self.shared)
    }

    /// Finds the checkout among the run's paths, and gives its path to each location whose file
    /// the scanned revision `has`.
    pub(crate) fn find_files(&mut self, user: &Folders, has: HasFile) -> Result<(), Error> {
        let mut addresses = BTreeMap::new();
        for location in self.locations() {
            if let Some(address) = &location.address {
                *addresses.entry(&**address).or_default() |= location.is_main();
            }
        }
        let evidence = Evidence { folders: &self.folders, addresses };
        let checkout = Checkout::infer(&evidence, user, has)?;
        let mut paths = HashMap::default();
        for address in evidence.addresses.into_keys() {
            if let Some(path) = checkout.path(address)
                && has(&path)?
            {
                paths.insert(address.to_owned(), path);
            }
        }
        for location in self.locations_mut() {
            location.path = location.address.as_ref().and_then(|it| paths.get(it)).cloned();
        }
        self.checkout = checkout;
        Ok(())
    }

    /// Drops all but the [`standing`](Self::standing) results.
    pub(crate) fn keep_standing(&mut self) {
        self.results.retain(|result| !result.is_absent());
        self.shared.clear();
    }

    /// A request for each region that could be read, and whose file was found.
    pub(crate) fn requests(&self) -> Vec<Request<'_>> {
        let mut requests = Vec::new();
        for location in self.locations() {
            let Some(path) = &location.path else { continue };
            let regions = location.parts.iter().filter_map(|part| part.region.as_ref().ok());
            requests.extend(regions.map(|it| Request { path: path.into(), region: it.clone() }));
        }
        requests
    }

    /// Takes the outcomes of the [`requests`](Self::requests), in their order.
    pub(crate) fn receive(&mut self, outcomes: Vec<Outcome>) {
        let mut outcomes = outcomes.into_iter();
        for location in self.locations_mut().filter(|location| location.path.is_some()) {
            for part in &mut location.parts {
                let outcome = match &part.region {
                    Ok(_) => outcomes.next().expect("each request has an outcome"),
                    Err(error) => Err(error.clone()),
                };
                match outcome {
                    Ok(followed) => part.followed = Some(followed),
                    // A location moves whole or not at all, but for its context, which can be made anew.
                    Err(_) if part.role == Role::Context => {}
                    Err(error) => _ = location.error.get_or_insert(error),
                }
            }
        }
    }
}
