//! Copies of a span's old text in other fields, which would undo a de-identification.
//!
//! A copy that belongs to one span is rewritten if its key says that it is a quote. Under another
//! key it may be a label or a database's name for the span, which a correction must not touch, so it
//! is rewritten only if the span was masked. `leaks` finds the others.

use std::collections::BTreeSet;

use super::keys::{is_label, is_quote};
use super::masks;
use super::stored::StoredSpan;
use crate::formats::ShiftOptions;
use crate::formats::json::{Node, Patch};

/// A span's text, before and after an edit.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Replacement<'a> {
    pub(super) old: &'a str,
    pub(super) new: &'a str,
}

impl Replacement<'_> {
    /// Whether the text gave way to a tag or a mask. A word that was put in brackets did not.
    pub(super) fn is_masked(&self) -> bool {
        !self.new.contains(self.old) && !masks::added(self.old, self.new).is_empty()
    }

    /// Whether `value` is the old text, perhaps as a tokenizer gives it back: in small letters, or
    /// spaced in another way.
    pub(super) fn is_copy(&self, value: &str) -> bool {
        fn folded(text: &str) -> impl Iterator<Item = char> {
            text.chars().filter(|c| !c.is_whitespace()).flat_map(char::to_lowercase)
        }
        let is_alike = || folded(value).eq(folded(self.old)) && !folded(value).eq(folded(self.new));
        !value.trim().is_empty() && (value == self.old || is_alike())
    }

    /// Whether `value` is a copy by more than chance: a phrase, or a name as it was written. A plain
    /// word or a number may as well be a label, a page or a version.
    fn is_sure_copy(&self, value: &str) -> bool {
        let is_name = value == self.old
            && value.starts_with(|c: char| c.is_alphabetic() && !c.is_lowercase())
            && !value.chars().all(|c| c.is_uppercase() || c == '_');
        is_name || self.old.split_whitespace().nth(1).is_some() && self.is_copy(value)
    }

    /// The copies in `item`, which is the `span` or holds it, each with its key. Other spans keep
    /// their own.
    fn copies<'a>(
        &self,
        (key, item): Keyed<'a>,
        span: Node,
        options: &ShiftOptions,
        found: &mut Vec<Keyed<'a>>,
    ) {
        let is_copy = |node: Node| node.string().is_some_and(|value| self.is_copy(&value));
        if item.string().is_some_and(|value| self.is_sure_copy(&value)) && self.is_masked() {
            return found.push((key, item));
        }
        let is_own = item.address() == span.address();
        if !is_own && StoredSpan::parse(item).is_some() {
            return;
        }
        let items = item.array().unwrap_or_default();
        // In `[0, 4, "date"]`, the only string is the label.
        if !is_own || items.iter().any(|&item| item.is_string() && !is_copy(item)) {
            items.into_iter().for_each(|item| self.copies((key, item), span, options, found));
        }
        for (key, value) in item.object().into_iter().flat_map(|object| object.fields) {
            let name = key.string().unwrap_or_default();
            if is_label(&name) || options.skips_key(&name) {
                continue;
            } else if is_copy(value) && is_quote(&name) {
                found.push((Some(key), value));
            } else {
                self.copies((Some(key), value), span, options, found);
            }
        }
    }

    /// Rewrites the copies in `item`, which is the `span` or holds it, and adds their keys to `names`.
    pub(super) fn rewrite(
        &self,
        [item, span]: [Node; 2],
        options: &ShiftOptions,
        patch: &mut Patch,
        names: &mut BTreeSet<String>,
    ) {
        let mut found = Vec::new();
        self.copies((None, item), span, options, &mut found);
        // The format's own quote has been rewritten, which needs no mention.
        found.retain(|&(_, copy)| {
            copy.string().is_some_and(|it| it != self.new) && !patch.has_just_replaced(copy)
        });
        for (key, copy) in found {
            patch.replace_string(copy, self.new);
            names.insert(key.and_then(Node::string).map_or("[start, end, ...]".into(), Into::into));
        }
    }
}

/// A string, and the nearest key above it within its span.
type Keyed<'a> = (Option<Node<'a>>, Node<'a>);
