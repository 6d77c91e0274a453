//! Files of review comments: our own rows, and whatever GitHub and GitLab send.
//!
//! A forge's comment is on a diff, which has two sides. Lines on the right are those of the head of
//! the change. Lines on the left are those of its base, so they move only when the change is
//! rebased, and then as the base does.

mod github;
mod gitlab;
pub(crate) mod native;

use std::borrow::Cow;

use super::json::{Node, Object, Patch, quoted};
use super::region::{Followed, LineRange};
use super::{Error, Shifted};

/// A comment's place on one side of its diff.
pub(crate) struct DiffSide<'a> {
    pub(crate) commit: Option<Cow<'a, str>>,
    pub(crate) path: Cow<'a, str>,
    pub(crate) lines: Option<LineRange>,
}

/// A comment's place in its diff. With no lines on either side, it is about the whole file.
pub(crate) struct Thread<'a> {
    pub(crate) left: DiffSide<'a>,
    pub(crate) right: DiffSide<'a>,
    /// Whether its lines are those of its own commit and no other, whatever the user gives.
    pub(crate) is_outdated: bool,
    /// Whether it has been moved before, which leaves the user to know its revision best.
    pub(crate) was_moved: bool,
}

/// What became of a [`Thread`].
pub(crate) struct MovedThread<'a> {
    /// The side that has its worst status.
    pub(crate) worst: &'a Followed,
    pub(crate) right: &'a Followed,
    pub(crate) left: Option<&'a Followed>,
    /// The new head. The work tree has no name.
    pub(crate) head: Option<&'a str>,
    /// If the left side moved, the new base and the tip of the branch that the change is for.
    pub(crate) base: Option<&'a [String; 2]>,
}

pub(crate) enum ForgeComment<'a> {
    GitHub(github::Comment<'a>),
    GitLab(gitlab::Note<'a>),
}

impl<'a> ForgeComment<'a> {
    /// The comments at any depth of `row`, or `None` if it is no forge's.
    pub(crate) fn all(row: Node<'a>) -> Option<Vec<Self>> {
        let mut comments = Vec::new();
        Self::collect(row, false, &mut comments);
        let is_forge = !comments.is_empty() || row.object().is_some_and(|row| is_response(&row));
        is_forge.then_some(comments)
    }

    /// The limit on nesting bounds the recursion.
    fn collect(node: Node<'a>, is_nested: bool, out: &mut Vec<Self>) {
        let Some(object) = node.object() else {
            return node.array().into_iter().flatten().for_each(|it| Self::collect(it, true, out));
        };
        let before = out.len();
        match gitlab::Note::new(&object) {
            Some(note) => out.push(Self::GitLab(note)),
            None => {
                out.extend(github::Comment::all(&object, is_nested).into_iter().map(Self::GitHub))
            }
        }
        // One of our own rows may carry anything.
        let is_own = !is_nested
            && object.get("path").is_some()
            && object.get("comments").is_none_or(|it| !it.raw().starts_with('{'));
        if out.len() == before && !is_own {
            object.fields.iter().for_each(|&(_, value)| Self::collect(value, true, out));
        }
    }

    pub(crate) fn object(&self) -> &Object<'a> {
        match self {
            Self::GitHub(comment) => &comment.object,
            Self::GitLab(note) => &note.object,
        }
    }

    pub(crate) fn thread(&self) -> Result<Thread<'a>, Error> {
        match self {
            Self::GitHub(comment) => comment.thread(),
            Self::GitLab(note) => note.thread(),
        }
    }

    pub(crate) fn write(&self, patch: &mut Patch, moved: &MovedThread, out: &mut Shifted) {
        let describes_diff = match self {
            Self::GitHub(comment) => {
                comment.write(patch, moved);
                comment.has_diff_position()
            }
            Self::GitLab(note) => {
                note.write(patch, moved);
                if note.has_stale_range() {
                    out.note("where GitLab had left \"line_range\" on an earlier commit, only the note's own line was moved");
                }
                note.has_suggestions()
            }
        };
        patch.set_status(self.object(), moved.worst.status);
        if describes_diff {
            out.note(
                "GitHub's \"position\" and GitLab's \"suggestions\" still describe the old diff",
            );
        }
    }
}

/// `nodes`, with each array, such as a page of a response, replaced by its items.
pub(crate) fn rows<'a>(nodes: &[Node<'a>]) -> Vec<Node<'a>> {
    nodes.iter().flat_map(|node| node.array().map_or(vec![*node], |items| rows(&items))).collect()
}

/// Whether `row` is a forge's, even if no comment in it is on a diff.
fn is_response(row: &Object) -> bool {
    let is_graphql =
        |(key, _): &(Node, Node)| matches!(key.raw(), "\"data\"" | "\"errors\"" | "\"extensions\"");
    let has_answer = row.object("data").is_some() || row.list("errors").is_some();
    row.get("path").is_none()
        && (gitlab::is_discussion(row) || has_answer && row.fields.iter().all(is_graphql))
}

/// What went wrong, if `row` is the response to a GraphQL request that failed in whole or in part.
pub(crate) fn failure(row: Node) -> Option<String> {
    let error = *row.object().filter(is_response)?.items("errors").first()?;
    let message = error.object().and_then(|it| it.string("message"));
    Some(format!("the GraphQL request failed: {}", message.as_deref().unwrap_or(error.raw())))
}

/// The JSON for the name of a commit.
pub(crate) fn or_null(commit: Option<&str>) -> String {
    commit.map_or("null".into(), quoted)
}
