//! Changing JSON in place.

use std::fmt::Display;
use std::ops::Range;

use super::{Node, Object, one_line, quoted};
use crate::anchor::Status;

/// Changes to one piece of JSON, in any order. A change inside a removed part is dropped.
pub(crate) struct Patch<'a> {
    json: &'a str,
    edits: Vec<(Range<usize>, String)>,
}

/// The parts of a piece of JSON that a [`Patch`] replaces or removes.
pub(crate) struct PatchedRanges<'a> {
    json: &'a str,
    /// In order, and apart.
    ranges: Vec<Range<usize>>,
}

impl PatchedRanges<'_> {
    /// The range of `node`, and the first change that ends after its start.
    fn next(&self, node: Node) -> Option<(Range<usize>, &Range<usize>)> {
        let node = node.range_in(self.json);
        let next = self.ranges.get(self.ranges.partition_point(|range| range.end <= node.start))?;
        Some((node, next))
    }

    pub(crate) fn covers(&self, node: Node) -> bool {
        self.next(node)
            .is_some_and(|(node, range)| range.start <= node.start && node.end <= range.end)
    }

    pub(crate) fn touches(&self, node: Node) -> bool {
        self.next(node).is_some_and(|(node, range)| range.start < node.end)
    }
}

impl<'a> Patch<'a> {
    pub(crate) fn new(json: &'a str) -> Self {
        Self { json, edits: Vec::new() }
    }

    /// Puts the JSON `value` in place of `node`.
    pub(crate) fn replace(&mut self, node: Node, value: impl Display) {
        self.edits.push((node.range_in(self.json), value.to_string()));
    }

    /// Sets a string, which keeps its escapes if it keeps its value.
    pub(crate) fn replace_string(&mut self, node: Node, value: &str) {
        if node.string().is_none_or(|old| old != value) {
            self.replace(node, quoted(value));
        }
    }

    /// Whether one of the last few changes, such as those of one span, replaced `node`.
    pub(crate) fn has_just_replaced(&self, node: Node) -> bool {
        self.edits.iter().rev().take(4).any(|(range, _)| *range == node.range_in(self.json))
    }

    /// Sets the field `name` if `object` has it.
    pub(crate) fn update(&mut self, object: &Object, name: &str, value: impl Display) {
        if let Some(node) = object.get(name) {
            self.replace(node, value);
        }
    }

    /// Sets the field `name`, and adds it, spaced as the last field is, if it is not there.
    /// `object` must have a field.
    pub(crate) fn set(&mut self, object: &Object, name: &str, value: impl Display) {
        if let Some(node) = object.field(name) {
            return self.replace(node, value);
        }
        let Some(&(key, last)) = object.fields.last() else { return };
        let (key, last) = (key.range_in(self.json), last.range_in(self.json));
        let colon = &self.json[key.end..last.start];
        let before = &self.json[..key.start];
        let indent = &before[before.trim_end().len()..];
        let indent = if indent.is_empty() && colon.ends_with(' ') { " " } else { indent };
        self.edits.push((last.end..last.end, format!(",{indent}\"{name}\"{colon}{value}")));
    }

    /// Sets `status`. A value that is none of ours, such as a comment's `open`, is kept beside it.
    pub(crate) fn set_status(&mut self, row: &Object, status: Status) {
        self.set(row, "status", format_args!("\"{status}\""));
        let is_foreign = |old: &Node| serde_json::from_str::<Status>(old.raw()).is_err();
        if let Some(old) = row.get("status").filter(is_foreign) {
            self.set(row, "previous_status", old.raw());
        }
    }

    /// Removes the items of an array, by index, that are `gone`.
    pub(crate) fn remove_items(&mut self, items: &[Node], gone: impl Fn(usize) -> bool) {
        let ranges: Vec<_> = items.iter().map(|item| item.range_in(self.json)).collect();
        self.remove(&ranges, gone);
    }

    pub(crate) fn remove_fields(&mut self, object: &Object, names: &[&str]) {
        let gone: Vec<_> = names.iter().filter_map(|name| object.position(name)).collect();
        let ranges: Vec<_> = (object.fields.iter())
            .map(|(key, value)| key.range_in(self.json).start..value.range_in(self.json).end)
            .collect();
        self.remove(&ranges, |index| gone.contains(&index));
    }

    /// Removes each element with the comma before it, or after it if nothing stays before it.
    fn remove(&mut self, elements: &[Range<usize>], gone: impl Fn(usize) -> bool) {
        let mut any_kept = false;
        for (index, element) in elements.iter().enumerate() {
            if !gone(index) {
                any_kept = true;
            } else if any_kept {
                self.edits.push((elements[index - 1].end..element.end, String::new()));
            } else {
                let end = elements.get(index + 1).map_or(element.end, |next| next.start);
                self.edits.push((element.start..end, String::new()));
            }
        }
    }

    pub(crate) fn changed(&self) -> PatchedRanges<'a> {
        let mut ranges: Vec<_> = self.edits.iter().map(|(range, _)| range.clone()).collect();
        ranges.sort_unstable_by_key(|range| (range.start, usize::MAX - range.end));
        ranges.dedup_by(|inner, outer| inner.end <= outer.end);
        PatchedRanges { json: self.json, ranges }
    }

    pub(crate) fn finish(mut self) -> String {
        self.edits
            .sort_by_key(|(range, _)| (range.start, !range.is_empty(), usize::MAX - range.end));
        let mut out = String::with_capacity(self.json.len() + 32);
        let mut done = 0;
        for (range, text) in &self.edits {
            if range.start >= done {
                out.push_str(&self.json[done..range.start]);
                out.push_str(text);
                done = range.end;
            }
        }
        out + &self.json[done..]
    }

    /// The result as a whole file, with LF line ends. JSON has no raw line end inside a string.
    pub(crate) fn finish_file(self) -> String {
        self.finish().trim().replace("\r\n", "\n").replace('\r', "\n") + "\n"
    }

    /// Appends the result as one row of JSON Lines.
    pub(crate) fn finish_row(self, out: &mut String) {
        out.push_str(&one_line(&self.finish()));
        out.push('\n');
    }
}
