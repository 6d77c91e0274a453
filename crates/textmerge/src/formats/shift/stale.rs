//! Offsets in fields that no format knows. They cannot be moved on a guess, so they are named.

use super::keys::names_offsets;
use crate::formats::json::{Node, Object, Patch, PatchedRanges};
use crate::formats::shifted::first_few;
use crate::formats::{Format, ShiftOptions, Shifted};

/// An array of more items than this is data, not a span with its labels.
const LONGEST_TUPLE: usize = 6;

/// How many fields a warning names. Where keys are data, there is no end to them.
const MOST_NAMED: usize = 10;

/// A search of one row for what looks like an offset and was left as it was.
pub(super) struct StaleSearch<'a> {
    pub(super) options: &'a ShiftOptions,
    pub(super) patch: &'a Patch<'a>,
    /// Whether the row is itself a span.
    pub(super) is_span: bool,
    /// The length of the old text in bytes, which no offset exceeds in any unit.
    pub(super) limit: usize,
}

impl StaleSearch<'_> {
    /// Adds the paths of such fields to `out`.
    pub(super) fn run(&self, row: &Object, out: &mut Shifted) {
        // Most rows have no numbers but their own start and end.
        let is_other = |key: Node| !matches!(key.raw(), "\"start\"" | "\"end\"") || !self.is_span;
        if row.fields.iter().any(|&(key, value)| is_other(key) && self.may_hold_offsets(value)) {
            self.object(row, &mut String::new(), &self.patch.changed(), out);
        }
    }

    fn may_hold_offsets(&self, value: Node) -> bool {
        value.raw().starts_with(['{', '[']) || self.offset(value).is_some()
    }

    fn offset(&self, value: Node) -> Option<usize> {
        let raw = value.raw().trim_start_matches('"');
        let number = raw.starts_with(|c: char| c.is_ascii_digit()).then(|| value.whole_number())?;
        number.filter(|&number| number <= self.limit)
    }

    fn object(
        &self,
        object: &Object,
        path: &mut String,
        changed: &PatchedRanges,
        out: &mut Shifted,
    ) {
        let outer = path.len();
        for &(key, value) in &object.fields {
            if changed.covers(value) || !self.may_hold_offsets(value) {
                continue;
            }
            let key = key.string().unwrap_or_default();
            path.extend((outer > 0).then_some('.').into_iter().chain(key.chars()));
            let names_offsets = names_offsets(&key, outer > 0);
            let is_wanted = !self.options.skips(path);
            if is_wanted && self.offset(value).is_none() {
                self.value(value, names_offsets, path, changed, out);
            } else if is_wanted && names_offsets {
                // The user can name a span that was not moved at all, but not a field of one that was.
                let is_unmoved = outer > 0 && !changed.touches(object.node);
                out.stale.insert(path[..if is_unmoved { outer } else { path.len() }].to_owned());
            }
            path.truncate(outer);
        }
    }

    fn value(
        &self,
        value: Node,
        names_offsets: bool,
        path: &mut String,
        changed: &PatchedRanges,
        out: &mut Shifted,
    ) {
        if changed.covers(value) {
            return;
        }
        if let Some(object) = value.object() {
            return self.object(&object, path, changed, out);
        }
        let items = value.array().unwrap_or_default();
        let offset = |&item: &Node| self.offset(item).filter(|_| !changed.covers(item));
        let numbers: Vec<_> = items.iter().map(offset).collect();
        let is_range = |pair: &[Option<usize>]| pair[0].is_some() && pair[0] < pair[1];
        // Class numbers and vectors are arrays of numbers too, but have no label among them.
        let is_tuple = items.len() == 2
            || items.len() <= LONGEST_TUPLE && items.iter().any(|item| item.is_string());
        if names_offsets && numbers.iter().any(Option::is_some)
            || is_tuple && numbers.windows(2).any(is_range)
        {
            out.stale.insert(path.clone());
        }
        items.into_iter().for_each(|item| self.value(item, names_offsets, path, changed, out));
    }
}

/// Whether anything in `rows` looks like an offset into some text.
pub(super) fn has_offsets(rows: &[Node]) -> bool {
    let (options, mut out) = (ShiftOptions::default(), Shifted::new(Format::Native));
    for &row in rows {
        let patch = Patch::new(row.raw());
        let search =
            StaleSearch { options: &options, patch: &patch, is_span: false, limit: usize::MAX };
        search.value(row, false, &mut String::new(), &patch.changed(), &mut out);
    }
    !out.stale.is_empty()
}

/// Turns the fields that were found in a whole file into one warning.
pub(super) fn warn(shifted: &mut Shifted) {
    let stale = std::mem::take(&mut shifted.stale);
    if stale.is_empty() {
        return;
    }
    let names = first_few(stale.iter().map(|path| format!("\"{path}\"")), MOST_NAMED);
    let moving = if shifted.format.embeds_documents() {
        "move spans and their quotes with --span-field NAME, or "
    } else {
        ""
    };
    shifted.warn(format!(
        "warning: what looks like offsets was not moved in {names}; {moving}pass over a field with --skip-field NAME"
    ));
}
