//! The fields of a finished row that still have text which the document has lost. They cannot be
//! rewritten on a guess, so they are named in a warning.

use std::collections::BTreeSet;

use foldhash::HashMap;

use super::keys::{Field, under};
use super::lost::LostText;
use crate::formats::json::{self, Node};
use crate::formats::shifted::first_few;
use crate::formats::{Error, ShiftOptions, Shifted};

/// How many fields a message names.
const MOST_NAMED: usize = 10;

/// How many strings a search remembers. That holds a file's keys and labels, and need not hold its ids.
const REMEMBERED: usize = 1 << 12;

/// The paths of the fields of `rows` that have any of `lost`. All are on one document, so any row
/// can give away the span of another.
pub(super) fn search<'r>(
    rows: impl IntoIterator<Item = &'r str>,
    lost: &LostText,
    options: &ShiftOptions,
) -> Result<BTreeSet<String>, Error> {
    let mut search = Search { lost, options, path: String::new(), found: BTreeSet::new() };
    let mut verdicts = HashMap::default();
    for row in rows.into_iter().take_while(|_| !lost.is_empty()) {
        if verdicts.len() > REMEMBERED {
            verdicts.clear();
        }
        // Few rows have a term anywhere, and only those are parsed.
        let mut before = "";
        let is_suspect = json::literals(row).any(|literal| {
            let key = std::mem::replace(&mut before, literal.raw());
            let is_offset = !literal.is_string() && matches!(key, "\"start\"" | "\"end\"");
            let may_leak = || is_piece(literal.raw()) || lost.may_be_in(&literal.id());
            !is_offset && *verdicts.entry(literal.raw()).or_insert_with(may_leak)
        });
        if is_suspect {
            json::values(row)?.into_iter().for_each(|node| search.visit(node, Field::default()));
        }
    }
    Ok(search.found)
}

struct Search<'a> {
    lost: &'a LostText<'a>,
    options: &'a ShiftOptions,
    /// Of the field that is being visited.
    path: String,
    found: BTreeSet<String>,
}

impl Search<'_> {
    fn check(&mut self, value: &str, field: Field) {
        if !self.found.contains(&self.path) && self.lost.is_in(value, field) {
            self.found.insert(self.path.clone());
        }
    }

    fn visit(&mut self, node: Node, field: Field) {
        let is_number =
            |node: &Node| node.raw().starts_with(|c: char| c.is_ascii_digit() || c == '-');
        if node.is_string() || is_number(&node) {
            return self.check(&node.id(), Field { is_number: is_number(&node), ..field });
        }
        let items = node.array().unwrap_or_default();
        if let Some(text) = joined_pieces(&items) {
            self.check(&text, field);
        }
        // Beside two numbers, a string is the label of a span. Among strings, it may be a token.
        let has_offsets = items.windows(2).any(|pair| pair.iter().all(is_number));
        for item in items {
            let field = Field {
                is_vocabulary: field.is_vocabulary || has_offsets,
                is_bookkeeping: field.is_bookkeeping || has_offsets && is_number(&item),
                is_telling: field.is_telling || item.is_string(),
                is_id: field.is_id,
                is_number: false,
            };
            self.visit(item, field);
        }
        let outer = self.path.len();
        for (key, value) in node.object().into_iter().flat_map(|object| object.fields) {
            let key = key.string().unwrap_or_default();
            let as_key = Field { is_vocabulary: true, is_telling: false, ..field };
            // Where keys are data, it is their object that the user would name.
            if outer > 0 {
                self.check(&key, as_key);
                self.path.push('.');
            }
            self.path.push_str(&key);
            if !self.options.skips(&self.path) {
                if outer == 0 {
                    self.check(&key, as_key);
                }
                self.visit(value, under(&key));
            }
            self.path.truncate(outer);
        }
    }
}

/// Whether `json` is a tokenizer's marked piece of a word, as in `["Qu", "##ill"]` or `["ĠQu", "ill"]`.
fn is_piece(json: &str) -> bool {
    ["\"##", "\"Ġ", "\"▁", "\"\\u0120", "\"\\u2581"].iter().any(|mark| json.starts_with(mark))
}

/// The text of `items`, if they are such pieces.
fn joined_pieces(items: &[Node]) -> Option<String> {
    let first = items.iter().find(|item| is_piece(item.raw()))?;
    let pieces: Vec<_> = items.iter().filter_map(|item| item.string()).collect();
    Some(match first.raw().starts_with("\"##") {
        true => pieces.join(" ").replace(" ##", ""),
        false => pieces.concat().replace(['Ġ', '▁'], " "),
    })
}

/// Names the fields of a whole file in which old text was rewritten, and those in which it is left.
pub(super) fn report(shifted: &mut Shifted) {
    let names = |paths: BTreeSet<String>| {
        let names = first_few(paths.iter().map(|path| format!("\"{path}\"")), MOST_NAMED);
        (!paths.is_empty()).then_some(names)
    };
    if let Some(names) = names(std::mem::take(&mut shifted.copies)) {
        shifted.note(format!("copies of a span's old text were rewritten in {names}"));
    }
    if let Some(names) = names(std::mem::take(&mut shifted.leaks)) {
        shifted.warn(format!(
            "warning: old text, which the new text does not have, is still in {names}; pass over a field with --skip-field NAME"
        ));
    }
}
