//! GitHub's review comments, from the REST API, and its comments and threads from GraphQL.

use std::borrow::Cow;

use super::{DiffSide, MovedThread, Thread, native, or_null};
use crate::anchor::Status;
use crate::formats::Error;
use crate::formats::json::{Node, Object, Patch, quoted};
use crate::formats::region::{LineRange, from_one};

/// What one of the two APIs calls the fields. Pairs are for the first line and the last.
struct Names {
    lines: [&'static str; 2],
    original_lines: [&'static str; 2],
    sides: [&'static str; 2],
    /// The commit of `lines`, and that of `original_lines`.
    commits: [&'static str; 2],
    subject: &'static str,
}

static REST: Names = Names {
    lines: ["start_line", "line"],
    original_lines: ["original_start_line", "original_line"],
    sides: ["start_side", "side"],
    commits: ["commit_id", "original_commit_id"],
    subject: "subject_type",
};

static GRAPHQL: Names = Names {
    lines: ["startLine", "line"],
    original_lines: ["originalStartLine", "originalLine"],
    sides: ["startDiffSide", "diffSide"],
    commits: ["commit", "originalCommit"],
    subject: "subjectType",
};

impl Names {
    /// Whether `object` has a field that only this API has.
    fn fit(&self, object: &Object) -> bool {
        [[self.lines[0], self.subject], self.original_lines, self.sides]
            .iter()
            .any(|names| object.has_any(names))
            || self.commits.iter().any(|name| commit_node(object, self, name).is_some())
    }

    fn is_rest(&self) -> bool {
        std::ptr::eq(self, &REST)
    }
}

/// The value that names a commit, which GraphQL wraps in an object.
fn commit_node<'a>(object: &Object<'a>, names: &Names, field: &str) -> Option<Node<'a>> {
    if names.is_rest() { object.field(field) } else { object.object(field)?.field("oid") }
}

/// The comments of a GraphQL thread.
fn replies<'a>(thread: &Object<'a>) -> Vec<Object<'a>> {
    let Some(comments) = thread.object("comments") else { return Vec::new() };
    let edges = comments.items("edges").into_iter().filter_map(|edge| edge.object()?.get("node"));
    comments.items("nodes").into_iter().chain(edges).filter_map(Node::object).collect()
}

pub(crate) struct Comment<'a> {
    pub(super) object: Object<'a>,
    names: &'static Names,
    /// A GraphQL thread has the path and the sides, and its comments have the commits.
    thread: Option<Object<'a>>,
}

impl<'a> Comment<'a> {
    /// The comment or the thread that `object` is, and the comments in it that have lines. A row
    /// with just `path` and `line` is one of our own, unless it `is_nested` in a response.
    pub(super) fn all(object: &Object<'a>, is_nested: bool) -> Vec<Self> {
        let is_rest =
            REST.fit(object) || !GRAPHQL.fit(object) && object.field("position").is_some();
        let names = if is_rest { &REST } else { &GRAPHQL };
        let replies = replies(object);
        let has_lines = |object: &Object| {
            object.has_any(&[names.lines[1], names.original_lines[1], names.subject])
        };
        let fits = names.fit(object)
            || is_nested
            || !replies.is_empty()
            || object.field("line").is_some_and(|it| it.raw() == "null");
        let is_left = object.string(names.sides[1]).is_some_and(|side| side == "LEFT");
        let is_native =
            native::has_own_field(object) && object.get(names.lines[0]).is_none() && !is_left;
        let is_placed = has_lines(object) || object.field("position").is_some();
        if !fits || is_native || !is_placed || object.string("path").is_none() {
            return Vec::new();
        }
        let mut all = vec![Self { object: object.clone(), names, thread: None }];
        for reply in replies.into_iter().filter(has_lines) {
            all.push(Self { object: reply, names, thread: Some(object.clone()) });
        }
        all
    }

    fn string(&self, name: &str) -> Option<Cow<'a, str>> {
        self.object.string(name).or_else(|| self.thread.as_ref()?.string(name))
    }

    fn is_whole_file(&self) -> bool {
        self.string(self.names.subject).is_some_and(|subject| subject.eq_ignore_ascii_case("file"))
    }

    /// GitHub drops `line` when it loses track, and keeps where the comment was first made. That
    /// place also serves where only the commit of `line` is null, unless we wrote that for the work tree.
    fn is_outdated(&self) -> bool {
        let [own, original] = self.names.commits;
        let has_only_original = || {
            self.object.get("status").is_none()
                && self.object.get(self.names.original_lines[1]).is_some()
                && self.holders().any(|it| it.field(own).is_some())
                && self.commit(own).is_none()
                && self.commit(original).is_some()
                && self.thread.as_ref().is_none_or(|thread| thread.get("status").is_none())
        };
        !self.is_whole_file()
            && (self.object.get(self.names.lines[1]).is_none() || has_only_original())
    }

    /// What may name its commits: itself, or in GraphQL the comments of its thread.
    fn holders(&self) -> impl Iterator<Item = Object<'a>> + use<'a> {
        std::iter::once(self.object.clone())
            .chain(replies(self.thread.as_ref().unwrap_or(&self.object)))
    }

    fn commit(&self, field: &str) -> Option<Cow<'a, str>> {
        self.holders().find_map(|it| commit_node(&it, self.names, field)?.string())
    }

    /// Whether its first line is on the left, and whether its last is.
    fn is_left(&self) -> [bool; 2] {
        let is_left = |name| self.string(name).map(|side| side.eq_ignore_ascii_case("left"));
        let [first, last] = self.names.sides.map(is_left);
        [first.or(last).unwrap_or(false), last.unwrap_or(false)]
    }

    /// Its first line, if it has several, and its last.
    fn lines(&self) -> Result<(Option<usize>, usize), Error> {
        let names = if self.is_outdated() { self.names.original_lines } else { self.names.lines };
        let last = from_one(&self.object, names[1])?;
        let last = last.ok_or_else(|| Error::syntax("it has no line, and no original line"))?;
        Ok((from_one(&self.object, names[0])?, last))
    }

    pub(super) fn thread(&self) -> Result<Thread<'a>, Error> {
        for side in self.names.sides.iter().filter_map(|name| self.string(name)) {
            if !matches!(&*side.to_ascii_lowercase(), "left" | "right") {
                return Err(Error::syntax(format!("the side '{side}' is neither LEFT nor RIGHT")));
            }
        }
        let is_outdated = self.is_outdated();
        let commit = self.commit(self.names.commits[usize::from(is_outdated)]);
        let path = self.string("path").unwrap_or_default();
        // By side, the right one first.
        let mut lines: [Option<LineRange>; 2] = [None; 2];
        if !self.is_whole_file() {
            let ((first, last), sides) = (self.lines()?, self.is_left().map(usize::from));
            lines[sides[0]] = first.map(|first| [first; 2]);
            lines[sides[1]] = Some([lines[sides[1]].map_or(last, |range| range[0]), last]);
        }
        Ok(Thread {
            left: DiffSide { commit: None, path: path.clone(), lines: lines[1] },
            right: DiffSide { commit, path, lines: lines[0] },
            is_outdated,
            was_moved: self.object.get("status").is_some(),
        })
    }

    /// Whether it has a place that counts the lines of a diff, which is not brought up to date.
    pub(super) fn has_diff_position(&self) -> bool {
        self.object.get("position").is_some()
    }

    pub(super) fn write(&self, patch: &mut Patch, moved: &MovedThread) {
        if self.is_outdated() && moved.worst.status == Status::Deleted {
            return;
        }
        // Replies with no lines of their own still share the thread's file and commit.
        for object in std::iter::once(self.object.clone()).chain(replies(&self.object)) {
            if let Some(node) = object.get("path").filter(|_| moved.right.renamed().is_some()) {
                patch.replace_string(node, &moved.right.new_path);
            }
            if let Some(node) = commit_node(&object, self.names, self.names.commits[0]) {
                patch.replace(node, or_null(moved.head));
            } else if let Some(head) = moved.head
                && let Some(null) =
                    object.field(self.names.commits[0]).filter(|it| it.raw() == "null")
            {
                patch.replace(null, format_args!("{{\"oid\":{}}}", quoted(head)));
            }
            if self.is_outdated() {
                patch.update(&object, "isOutdated", false);
                patch.update(&object, "outdated", false);
            }
        }
        if !self.is_whole_file() {
            self.write_lines(patch, moved);
        }
    }

    fn write_lines(&self, patch: &mut Patch, moved: &MovedThread) {
        let Ok((old_first, old_last)) = self.lines() else { return };
        let (object, names, is_left) = (&self.object, self.names, self.is_left());
        let new = |end: usize| {
            let side = if is_left[end] { moved.left? } else { moved.right };
            Some(side.lines()?[end])
        };
        let last = new(1).unwrap_or(old_last);
        let first = new(0).or(old_first).unwrap_or(last);
        patch.set(object, names.lines[1], last);
        // GitHub refuses a range that starts on its last line, though GraphQL reports one.
        let is_range = first != last || is_left[0] != is_left[1];
        if is_range || old_first == Some(old_last) {
            patch.set(object, names.lines[0], first);
        } else {
            patch.update(object, names.lines[0], "null");
            patch.update(object, names.sides[0], "null");
        }
        if is_range
            && object.get(names.sides[0]).is_none()
            && object.get(names.sides[1]).is_some()
            && (old_first.is_none() || object.field(names.sides[0]).is_some())
        {
            patch.set(object, names.sides[0], quoted(if is_left[0] { "LEFT" } else { "RIGHT" }));
        }
    }
}
