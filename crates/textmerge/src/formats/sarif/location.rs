//! Every location of a result, with its regions.

use std::borrow::Cow;

use spanshift_core::Unit;

use super::checkout::Bases;
use crate::anchor::Status;
use crate::formats::Error;
use crate::formats::json::{Node, Object};
use crate::formats::region::{Dialect, Extent, Followed, LineNames, Lines, Region, from_one};

pub(super) const NAMES: LineNames = ["startLine", "startColumn", "endLine", "endColumn"];

/// What a region is to its result.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    /// In `locations`. These decide the result's status.
    Main,
    Related,
    Context,
    Fix,
}

pub(super) struct Part<'a> {
    pub(super) role: Role,
    pub(super) object: Option<Object<'a>>,
    /// `None` for the file as a whole.
    pub(super) region: Result<Option<Region<'a>>, Error>,
    /// What became of it, once that is known.
    pub(super) followed: Option<Followed>,
}

/// The regions that one `artifactLocation` is the file of. The first decides where it goes.
pub(super) struct Location<'a> {
    pub(super) artifact: Object<'a>,
    /// The `uri` and the `uriBaseId`, which may be those of an entry in the run's `artifacts`.
    pub(super) uri: Cow<'a, str>,
    pub(super) base: Option<Node<'a>>,
    /// `None` if the base is somewhere else than the sources.
    pub(super) address: Option<String>,
    /// Its file in the repository, once that is found.
    pub(super) path: Option<String>,
    /// Why it could not be followed.
    pub(super) error: Option<Error>,
    pub(super) parts: Vec<Part<'a>>,
    /// The fix that it is part of.
    pub(super) fix: Option<Node<'a>>,
}

impl Location<'_> {
    pub(super) fn is_main(&self) -> bool {
        self.parts[0].role == Role::Main
    }

    /// What became of its first region, if it moved.
    pub(super) fn followed(&self) -> Option<&Followed> {
        self.parts[0].followed.as_ref().filter(|_| self.error.is_none())
    }

    pub(super) fn is_whole_file(&self) -> bool {
        matches!(self.parts[0].region, Ok(None))
    }

    /// The line that it starts on, which is worth having even where its columns are wrong.
    pub(super) fn first_line(&self) -> Option<usize> {
        from_one(self.parts[0].object.as_ref().filter(|_| !self.is_whole_file())?, NAMES[0]).ok()?
    }
}

/// How much a result asks of the author, by its `kind` and its `suppressions`.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Verdict {
    /// It passed, does not apply, only informs, or is suppressed.
    Settled,
    /// The tool could not decide.
    Undecided,
    #[default]
    Failed,
}

/// One of a run's `results`.
pub(crate) struct SarifResult<'a> {
    pub(super) object: Object<'a>,
    /// Whether an earlier pass found its text deleted, so that its position means nothing now.
    is_deleted: bool,
    pub(super) locations: Vec<Location<'a>>,
}

impl SarifResult<'_> {
    pub(super) fn is_absent(&self) -> bool {
        self.is_deleted || self.object.string("baselineState").is_some_and(|it| it == "absent")
    }

    /// Whether it was absent already, or its text has now been deleted in all of its places.
    pub(super) fn is_gone(&self) -> bool {
        let is_deleted =
            |it: &Location| it.followed().is_some_and(|it| it.status == Status::Deleted);
        let mut places = self.locations.iter().filter(|location| location.is_main());
        self.is_absent() || self.main().is_some() && places.all(is_deleted)
    }

    pub(super) fn verdict(&self) -> Verdict {
        // A suppression that is under review or rejected hides nothing.
        // Drafts of the standard called that its `state`.
        let is_accepted = |it: Object| {
            it.string("status").or_else(|| it.string("state")).is_none_or(|it| it == "accepted")
        };
        if self.object.items("suppressions").into_iter().filter_map(Node::object).any(is_accepted) {
            return Verdict::Settled;
        }
        match self.object.string("kind").as_deref() {
            Some("pass" | "notApplicable" | "informational") => Verdict::Settled,
            Some("open" | "review") => Verdict::Undecided,
            _ => Verdict::Failed,
        }
    }

    /// The location that it is matched by.
    pub(super) fn main(&self) -> Option<&Location<'_>> {
        self.locations.iter().find(|location| location.is_main())
    }

    /// The path and the line that it starts on.
    pub(crate) fn first_line(&self) -> Option<(&str, usize)> {
        let main = self.main()?;
        main.path.as_deref().zip(main.first_line())
    }
}

/// The object that `value` is, or those that it lists.
pub(super) fn objects_in(value: Node<'_>) -> impl Iterator<Item = Object<'_>> {
    value.array().unwrap_or_else(|| vec![value]).into_iter().filter_map(Node::object)
}

pub(super) struct Reader<'a> {
    pub(super) artifacts: Vec<Node<'a>>,
    pub(super) bases: Bases<'a>,
    pub(super) unit: Unit,
}

impl<'a> Reader<'a> {
    pub(super) fn result(&self, object: Object<'a>) -> SarifResult<'a> {
        let is_deleted = object.object("properties").is_some_and(|it| it.was_deleted());
        let mut locations = Vec::new();
        for &(key, value) in object.fields.iter().filter(|_| !is_deleted) {
            let key = key.string().unwrap_or_default();
            for inner in objects_in(value) {
                match &*key {
                    // The sources of a conversion are places in another tool's log.
                    "properties" | "provenance" => {}
                    "locations" => self.collect(&inner, Role::Main, None, &mut locations),
                    "fixes" => self.collect(&inner, Role::Fix, Some(inner.node), &mut locations),
                    "analysisTarget" => {
                        locations.push(self.location(inner, vec![(Role::Related, None)], None))
                    }
                    _ => self.collect(&inner, Role::Related, None, &mut locations),
                }
            }
        }
        SarifResult { object, is_deleted, locations }
    }

    /// Finds the locations at any depth of `object`. The limit on nesting bounds the recursion.
    pub(super) fn collect(
        &self,
        object: &Object<'a>,
        role: Role,
        fix: Option<Node<'a>>,
        out: &mut Vec<Location<'a>>,
    ) {
        let physical = object.object("physicalLocation");
        let holder = physical.as_ref().unwrap_or(object);
        let Some(artifact) = holder.object("artifactLocation") else {
            let fields = object.fields.iter().filter(|(key, _)| key.raw() != "\"properties\"");
            for inner in fields.flat_map(|&(_, value)| objects_in(value)) {
                self.collect(&inner, role, fix, out);
            }
            return;
        };
        // An artifact change has replacements, an attachment has regions, and a location the rest.
        let replaced = holder.items("replacements").into_iter();
        let mut regions: Vec<_> = (replaced.filter_map(|item| item.object()?.get("deletedRegion")))
            .chain(holder.items("regions"))
            .map(|region| (role, region.object()))
            .collect();
        if regions.is_empty() {
            regions.push((role, holder.object("region")));
            regions.extend(holder.get("contextRegion").map(|it| (Role::Context, it.object())));
        }
        let annotations = object.items("annotations").into_iter();
        regions.extend(annotations.map(|region| (Role::Related, region.object())));
        out.push(self.location(artifact, regions, fix));
    }

    fn location(
        &self,
        artifact: Object<'a>,
        regions: Vec<(Role, Option<Object<'a>>)>,
        fix: Option<Node<'a>>,
    ) -> Location<'a> {
        let spelling = |named: &Object<'a>| Some((named.string("uri")?, named.get("uriBaseId")));
        let listed = || {
            let entry = self.artifacts.get(artifact.get("index")?.whole_number()?)?;
            spelling(&entry.object()?.object("location")?)
        };
        // With no name at all it is still a location, which then lies outside the repository.
        let named = spelling(&artifact).or_else(listed);
        let address = named.as_ref().map(|(uri, base)| self.bases.address(uri, *base));
        let (uri, base) = named.unwrap_or_default();
        let part = |(role, object): (_, Option<Object<'a>>)| {
            let region = object.as_ref().map_or(Ok(None), |object| self.region(object, role));
            Part { role, object, region, followed: None }
        };
        let parts = regions.into_iter().map(part).collect();
        Location { artifact, uri, base, address, path: None, error: None, parts, fix }
    }

    fn region(&self, object: &Object<'a>, role: Role) -> Result<Option<Region<'a>>, Error> {
        // An offset of -1 says that there is none.
        let offsets = |offset, length, unit| -> Result<_, Error> {
            let Some(start) = object.get(offset).filter(|start| start.raw() != "-1") else {
                return Ok(None);
            };
            let (start, len) = (start.offset(offset)?, object.number(length)?.unwrap_or(0));
            Ok(Some(Extent::Offsets(start..start.saturating_add(len), unit)))
        };
        let extent = (Lines::parse(object, NAMES)?.map(Extent::Lines))
            .or(offsets("charOffset", "charLength", self.unit)?)
            .or(offsets("byteOffset", "byteLength", Unit::Byte)?);
        // Tools give a finding about the whole file the empty region at its top.
        let is_whole_file = |extent: &Extent| match extent {
            _ if role == Role::Fix => false,
            Extent::Lines(lines) => lines.is_top(),
            Extent::Offsets(offsets, _) => *offsets == (0..0),
        };
        let quote = object.object("snippet").and_then(|snippet| snippet.string("text"));
        let region = |extent| Region { extent, unit: self.unit, quote, dialect: Dialect::Sarif };
        Ok(extent.filter(|extent| !is_whole_file(extent)).map(region))
    }
}
