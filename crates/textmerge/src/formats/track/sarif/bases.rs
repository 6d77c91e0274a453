//! The folders that a run's relative URIs start in.

use super::checkout::Declared;
use crate::formats::json::{Node, Object};
use crate::formats::track::address::{is_absolute, join, of_uri};

/// The longest chain of `uriBaseId`s that is followed, which also ends a cycle.
const MOST_BASES: usize = 16;

/// What tools call the top of the sources, in capitals and without marks.
const SOURCE_ROOTS: [&str; 7] =
    ["SRCROOT", "SRC", "SOURCEROOT", "REPOROOT", "PROJECTROOT", "ROOTPATH", "WORKSPACE"];

/// A run's `originalUriBaseIds`.
pub(super) struct Bases<'a>(Option<Object<'a>>);

impl<'a> Bases<'a> {
    pub(super) fn new(run: &Object<'a>) -> Self {
        Self(run.object("originalUriBaseIds"))
    }

    fn get(&self, id: Option<Node>) -> Option<Object<'a>> {
        self.0.as_ref()?.object(&id?.string()?)
    }

    /// The address of `uri` under the base `id`, as far as the run defines that.
    pub(super) fn address(&self, uri: &str, id: Option<Node>) -> String {
        let bases = std::iter::successors(self.get(id), |base| self.get(base.get("uriBaseId")));
        let folders = bases.take(MOST_BASES).filter_map(|base| base.string("uri"));
        folders.fold(of_uri(uri), |address, folder| join(&of_uri(&folder), &address))
    }

    pub(super) fn is_source_root(id: Option<Node>) -> bool {
        let name = id.map_or("", Node::raw).replace(|c: char| !c.is_alphanumeric(), "");
        SOURCE_ROOTS.iter().any(|root| root.eq_ignore_ascii_case(&name))
    }

    /// Whether `id` names some other folder than the sources', and the run does not say which.
    pub(super) fn is_elsewhere(&self, id: Option<Node>) -> bool {
        id.is_some()
            && !Self::is_source_root(id)
            && self.get(id).is_none_or(|base| base.get("uri").is_none())
    }

    /// The absolute folders that `run` declares.
    pub(super) fn folders(&self, run: &Object) -> Vec<(String, Declared)> {
        let ids = self.0.iter().flat_map(|bases| &bases.fields).map(|&(id, _)| {
            let kind = match id.raw() {
                "\"PWD\"" => Declared::WorkingDirectory,
                _ if Self::is_source_root(Some(id)) => Declared::SourceRoot,
                _ => Declared::Base,
            };
            (self.address("", Some(id)), kind)
        });
        let named = [
            ("invocations", "workingDirectory", Declared::WorkingDirectory),
            ("versionControlProvenance", "mappedTo", Declared::SourceRoot),
        ];
        let others = named.into_iter().flat_map(|(list, field, kind)| {
            run.items(list).into_iter().filter_map(move |item| {
                let folder = item.object()?.object(field)?;
                Some((
                    self.address(
                        &folder.string("uri").unwrap_or_default(),
                        folder.get("uriBaseId"),
                    ),
                    kind,
                ))
            })
        });
        ids.chain(others).filter(|(folder, _)| is_absolute(folder)).collect()
    }
}
