//! Carrying a result that the new scan no longer has over into that scan's run.

use super::follow::Asked;
use super::location::{Finding, Location};
use super::sighting::Describer;
use super::write::{Spelling, write_locations};
use crate::formats::json::patch::Patch;
use crate::formats::json::{Node, quoted};
use crate::formats::track::batch::Answers;

/// These refer to tables of the old run, or would change code that is no longer at fault.
const LEFT_BEHIND: [&str; 11] = [
    "rule",
    "fixes",
    "codeFlows",
    "stacks",
    "graphs",
    "graphTraversals",
    "taxa",
    "webRequest",
    "webResponse",
    "provenance",
    "guid",
];

/// A run that absent results go into.
pub(super) struct Host<'a> {
    describer: &'a Describer<'a>,
    /// One of its locations and that one's path, to show how it names files.
    model: Option<(&'a Location<'a>, &'a str)>,
}

impl<'a> Host<'a> {
    pub(super) fn new(describer: &'a Describer<'a>) -> Self {
        let model = describer.run.locations().find_map(|it| Some((it, describer.files.path(it)?)));
        Self { describer, model }
    }

    /// The JSON of `finding`, from the run of `old`, at its place in the new revision.
    pub(super) fn adopt(
        &self,
        old: &Describer,
        finding: &Finding,
        (asked, answers): (&[Asked], &Answers),
    ) -> String {
        let result = &finding.object;
        let mut patch = Patch::new(result.node.raw());
        write_locations(&mut patch, asked, answers, Spelling::Like(self.model));
        patch.remove_fields(result, &LEFT_BEHIND);
        let locations = [result.items("locations"), result.items("relatedLocations")].concat();
        let logical = locations.into_iter().filter_map(Node::object);
        for logical in logical.flat_map(|it| it.items("logicalLocations")).filter_map(Node::object)
        {
            ["index", "parentIndex"].iter().for_each(|name| patch.update(&logical, name, -1));
        }
        if let Some(id) = old.rule_id(result) {
            // Some tools list only the rules that found something, so this one may be gone.
            let index = self.describer.rule(&id).map_or(-1, |(index, _)| index as i64);
            patch.update(result, "ruleIndex", index);
            patch.set(result, "ruleId", quoted(&id));
            if let Some(message) = result.object("message").filter(|it| it.get("text").is_none())
                && let Some(strings) =
                    old.rule(&id).and_then(|rule| rule.1.object("messageStrings"))
                && let Some(text) =
                    message.string("id").and_then(|id| strings.object(&id)?.get("text"))
            {
                patch.set(&message, "text", text.raw());
            }
        }
        patch.set(result, "baselineState", "\"absent\"");
        patch.finish()
    }
}
