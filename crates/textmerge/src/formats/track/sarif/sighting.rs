//! Describing findings for the comparison of two scans.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::follow::Files;
use super::location::{Finding, Location, NAMES};
use super::matching::{Sighting, Words};
use super::run::Run;
use crate::formats::Error;
use crate::formats::file::SpanFile;
use crate::formats::json::{Node, Object, brief};
use crate::formats::track::address::decode;
use crate::formats::track::batch::{Misfit, of_one_file};
use crate::formats::track::passed::PassedOver;
use crate::formats::track::region::{Region, from_one};
use crate::formats::track::source::Source;

/// The location that a finding is matched by.
pub(super) fn main_location<'a>(finding: &'a Finding<'a>) -> Option<&'a Location<'a>> {
    finding.locations.iter().find(|location| location.is_main())
}

/// The line that a location starts on, which is worth having even where its columns are wrong.
pub(super) fn first_line(location: &Location) -> Option<usize> {
    let part = &location.parts[0];
    let is_whole_file = matches!(part.region, Ok(None));
    from_one(part.object.as_ref().filter(|_| !is_whole_file)?, NAMES[0]).ok()?
}

/// The words of `text`, which are what a formatter leaves alone.
fn words(text: &str) -> impl Iterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// How many words from its start on tell a finding from its like, however the lines are wrapped.
/// Eight cover a short statement, so that an edit of the next one seldom counts.
const TELLING_WORDS: usize = 8;
/// How many bytes are searched for words, since a minified line has thousands of findings.
const REACH: usize = 400;

fn first_words(text: &str, count: usize) -> String {
    words(&text[..text.floor_char_boundary(REACH)]).take(count).collect::<Vec<_>>().join(" ")
}

/// Describes the findings of one run.
pub(super) struct Describer<'a> {
    pub(super) run: &'a Run<'a>,
    pub(super) files: Files<'a>,
    pub(super) tool: String,
    rules: Vec<Node<'a>>,
    rule_indices: BTreeMap<String, usize>,
}

impl<'a> Describer<'a> {
    pub(super) fn new(run: &'a Run<'a>, files: Files<'a>) -> Self {
        let rules: Vec<_> =
            run.driver.as_ref().map(|driver| driver.items("rules")).unwrap_or_default();
        let id = |rule: &Node| Some(rule.object()?.string("id")?.into_owned());
        let rule_indices =
            rules.iter().zip(0..).filter_map(|(rule, at)| Some((id(rule)?, at))).collect();
        Self { run, files, tool: run.tool(), rules, rule_indices }
    }

    pub(super) fn rule_id(&self, result: &Object) -> Option<String> {
        let reference = result.object("rule");
        let listed = || {
            let index = result.get("ruleIndex").or_else(|| reference.as_ref()?.get("index"))?;
            self.rules.get(index.whole_number()?)?.object()?.string("id")
        };
        let named = result.string("ruleId").or_else(|| reference.as_ref()?.string("id"));
        named.map(String::from).or_else(|| listed().map(String::from))
    }

    /// The index and the description of the rule `id`.
    pub(super) fn rule(&self, id: &str) -> Option<(usize, Object<'a>)> {
        let index = *self.rule_indices.get(id)?;
        Some((index, self.rules[index].object()?))
    }

    /// A finding by its rule, file and message alone.
    fn unplaced(&self, finding: &Finding) -> Sighting {
        let address = main_location(finding).map(|it| it.address.as_deref().unwrap_or(&it.uri));
        let path = address.map(|it| self.files.checkout.path(it).unwrap_or_else(|| it.to_owned()));
        let path = path.unwrap_or_default();
        let message = finding.object.object("message").map(|message| {
            let text = ["text", "markdown", "id"].iter().find_map(|name| message.string(name));
            let arguments = message.items("arguments").into_iter().filter_map(Node::string);
            text.into_iter().chain(arguments).collect::<Vec<_>>().join(" ")
        });
        let message = message.unwrap_or_default();
        // Messages name lines, lengths and their own file.
        let name = path.rsplit('/').next().filter(|name| name.contains('.'));
        let rest =
            message.split_whitespace().filter(|part| name.is_none_or(|it| !part.contains(it)));
        let is_gist = |word: &&str| !word.bytes().all(|byte| byte.is_ascii_digit());
        let gist = rest.flat_map(words).filter(is_gist).collect::<Vec<_>>().join(" ");
        let rule = self.rule_id(&finding.object).unwrap_or_default();
        Sighting { kind: [self.tool.clone(), rule, path], message, gist, ..Sighting::default() }
    }

    /// Each finding in the revision that was scanned, whose files `text_of` reads. Those that do
    /// not fit it go to `misfits`.
    pub(super) fn sightings(
        &self,
        file: &SpanFile,
        text_of: impl Fn(&[u8]) -> Result<String, Error> + Sync,
        misfits: &mut PassedOver,
    ) -> Result<Vec<Sighting>, Error> {
        let mut misfit = |location: &Location, reason: &str| {
            misfits.add(file.line_of(location.artifact.node), reason)
        };
        let findings: Vec<_> = self.run.standing().collect();
        let mut sightings: Vec<_> = findings.par_iter().map(|it| self.unplaced(it)).collect();
        let mut by_path = BTreeMap::<_, Vec<_>>::new();
        for (finding, sighting) in findings.iter().zip(&mut sightings) {
            let Some(location) = main_location(finding) else { continue };
            match self.files.path(location) {
                None => {
                    let uri = brief(&decode(&location.uri));
                    misfit(location, &format!("its revision has no file '{uri}'"));
                }
                Some(_) if matches!(location.parts[0].region, Ok(None)) => {}
                Some(path) => by_path.entry(path).or_default().push((location, sighting)),
            }
        }
        let unfit = by_path.into_par_iter().map(|(path, found)| {
            let text = of_one_file(text_of(path.as_bytes()))?;
            let source = text.as_ref().map(|text| Source::new(text, &self.run.newlines));
            let placed = found.into_iter().filter_map(|(location, sighting)| {
                let source = source.as_ref().map_err(|&misfit| misfit.clone());
                Some((location, source.and_then(|it| place(sighting, location, it, path)).err()?))
            });
            Ok(placed.collect::<Vec<_>>())
        });
        let unfit: Vec<_> = unfit.collect::<Result<_, Error>>()?;
        unfit.iter().flatten().for_each(|(location, reason)| misfit(location, &reason.message));
        Ok(sightings)
    }
}

/// Where the region does not fit, the start of its line still places `sighting`.
fn place(
    sighting: &mut Sighting,
    location: &Location,
    source: &Source,
    path: &str,
) -> Result<(), Misfit> {
    let start =
        |region: &Region| Ok(region.bounds(source).map_err(|it| it.about(path))?.bytes.start);
    let exact = location.parts[0].region.as_ref().map_err(Misfit::clone);
    let exact = exact.and_then(|region| region.as_ref().map(start).transpose());
    let by_line = || Some(source.line(first_line(location)?)?.start);
    sighting.start = exact.clone().ok().flatten().or_else(by_line);
    sighting.words = sighting.start.map(|at| Words {
        line: first_words(&source.text[source.line_around(at)], usize::MAX),
        onward: first_words(&source.text[at..], TELLING_WORDS),
    });
    exact.map(drop)
}
