//! Reading JSON in place, so that a change can leave every other byte as it was.

mod non_finite;
pub(super) mod patch;
mod scan;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

pub(crate) use self::scan::one_line;
use self::scan::{MAX_DEPTH, is_too_deep};
use super::error::{Error, ErrorKind};
use super::text::line_after;
use crate::io::rows::Broken;

/// One well-formed value, as a slice of its file.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Node<'a>(&'a str);

/// An object's keys and values, in order.
#[derive(Clone, Debug)]
pub(crate) struct Object<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) fields: Fields<'a>,
}

type Fields<'a> = Vec<(Node<'a>, Node<'a>)>;

impl<'de> Deserialize<'de> for Node<'de> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        <&RawValue>::deserialize(deserializer).map(|raw| Self(raw.get()))
    }
}

struct FieldsVisitor;

impl<'de> Visitor<'de> for FieldsVisitor {
    type Value = Fields<'de>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        std::iter::from_fn(|| map.next_entry().transpose()).collect()
    }
}

impl<'a> Node<'a> {
    pub(crate) fn raw(self) -> &'a str {
        self.0
    }

    /// Where this node lies in `outer`, which holds it.
    pub(crate) fn range_in(self, outer: &str) -> Range<usize> {
        let start = self.0.as_ptr().addr() - outer.as_ptr().addr();
        start..start + self.0.len()
    }

    /// The line of `file` that this node starts on, from 1.
    pub(crate) fn line_in(self, file: &str) -> usize {
        line_after(&file.as_bytes()[..self.range_in(file).start])
    }

    /// This node of `copy`, in the `original` that has every value in the same place.
    fn moved<'b>(self, copy: &str, original: &'b str) -> Node<'b> {
        Node(&original[self.range_in(copy)])
    }

    pub(crate) fn object(self) -> Option<Object<'a>> {
        fn parse(json: &str) -> Option<Fields<'_>> {
            serde_json::Deserializer::from_str(json).deserialize_map(FieldsVisitor).ok()
        }
        let leniently = || {
            let copy = non_finite::as_numbers(self.0)?;
            let moved = |node: Node| node.moved(&copy, self.0);
            Some(parse(&copy)?.into_iter().map(|(key, value)| (moved(key), moved(value))).collect())
        };
        let fields = self.0.starts_with('{').then(|| parse(self.0).or_else(leniently))??;
        Some(Object { node: self, fields })
    }

    pub(crate) fn array(self) -> Option<Vec<Self>> {
        let leniently = || {
            let copy = non_finite::as_numbers(self.0)?;
            let items: Vec<Node> = serde_json::from_str(&copy).ok()?;
            Some(items.into_iter().map(|item| item.moved(&copy, self.0)).collect())
        };
        self.0.starts_with('[').then(|| serde_json::from_str(self.0).ok().or_else(leniently))?
    }

    pub(crate) fn is_string(self) -> bool {
        self.0.starts_with('"')
    }

    /// A string's value, unless it has half a surrogate pair.
    pub(crate) fn string(self) -> Option<Cow<'a, str>> {
        let inner = self.0.strip_prefix('"')?.strip_suffix('"')?;
        if inner.contains('\\') {
            serde_json::from_str(self.0).ok().map(Cow::Owned)
        } else {
            Some(inner.into())
        }
    }

    /// A whole number from 0, also as `3.0` or `"3"`.
    pub(crate) fn whole_number(self) -> Option<usize> {
        const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        let digits = self.0.trim_matches('"').trim();
        digits.parse().ok().or_else(|| {
            // `"1.000"` may be a thousand.
            let number: f64 = digits.parse().ok().filter(|_| !self.is_string())?;
            (number.fract() == 0.0 && (0.0..EXACT).contains(&number)).then_some(number as usize)
        })
    }

    /// As [`Self::whole_number`], for a value that must be one and is called `name`.
    pub(crate) fn offset(self, name: &str) -> Result<usize, Error> {
        self.whole_number().ok_or_else(|| {
            Error::syntax(format_args!(
                "{name} must be a whole number from 0, not {}",
                brief(self.0)
            ))
        })
    }

    /// An id as text, so that `7`, `7.0` and `"7"` are one.
    pub(crate) fn id(self) -> Cow<'a, str> {
        let number = || self.whole_number().map_or(self.0.into(), |id| id.to_string().into());
        self.string().unwrap_or_else(number)
    }

    fn is(self, name: &str) -> bool {
        self.0.len() == name.len() + 2 && self.0[1..].starts_with(name)
            || self.0.len() > name.len() + 6 && self.string().is_some_and(|key| key == name)
    }
}

impl<'a> Object<'a> {
    /// The value of `name`, even if it is null. Of two, it is the last, as most readers have it.
    pub(crate) fn field(&self, name: &str) -> Option<Node<'a>> {
        self.fields.iter().rfind(|(key, _)| key.is(name)).map(|&(_, value)| value)
    }

    /// The value of `name`, unless it is null or, as pandas has it, `NaN`.
    pub(crate) fn get(&self, name: &str) -> Option<Node<'a>> {
        self.field(name).filter(|value| !matches!(value.0, "null" | "NaN"))
    }

    pub(crate) fn object(&self, name: &str) -> Option<Self> {
        self.get(name)?.object()
    }

    /// The items of the array `name`, or none.
    pub(crate) fn items(&self, name: &str) -> Vec<Node<'a>> {
        self.get(name).and_then(Node::array).unwrap_or_default()
    }

    /// The array `name`: its key and its items.
    pub(crate) fn list(&self, name: &str) -> Option<(Node<'a>, Vec<Node<'a>>)> {
        let (key, list) = self.fields[self.position(name)?];
        Some((key, list.array()?))
    }

    pub(crate) fn string(&self, name: &str) -> Option<Cow<'a, str>> {
        self.get(name)?.string()
    }

    /// The whole number `name`, if the field is there.
    #[cfg(feature = "git")]
    pub(crate) fn number(&self, name: &str) -> Result<Option<usize>, Error> {
        self.get(name).map(|value| value.offset(name)).transpose()
    }

    pub(crate) fn require(&self, name: &str) -> Result<Node<'a>, Error> {
        self.get(name).ok_or_else(|| {
            Error::syntax(format_args!("\"{name}\" is missing from {}", brief(self.node.0)))
        })
    }

    pub(crate) fn position(&self, name: &str) -> Option<usize> {
        self.fields.iter().rposition(|(key, _)| key.is(name))
    }
}

/// The values of a file, one after another, as JSON Lines has them.
pub(crate) fn values(file: &str) -> Result<Vec<Node<'_>>, Error> {
    strict_values(file, file).or_else(|error| {
        let copy = non_finite::as_numbers(file).ok_or(error)?;
        Ok(strict_values(&copy, file)?.into_iter().map(|value| value.moved(&copy, file)).collect())
    })
}

/// The values of `file`. An error quotes the `original`.
fn strict_values<'a>(file: &'a str, original: &str) -> Result<Vec<Node<'a>>, Error> {
    let check = |row: Result<Node<'a>, Broken>| match row {
        Ok(node) if is_too_deep(node.0) => {
            let message = format!("JSON is nested deeper than the limit of {MAX_DEPTH}");
            Err(Error::new(ErrorKind::Unsupported, message).on_line(node.line_in(file)))
        }
        row => row.map_err(|row| broken(original, row)),
    };
    crate::io::rows::rows(file, &[]).map(check).collect()
}

/// The rows of a file: its values, or the items of the one array that stands for them.
pub(crate) fn rows(file: &str) -> Result<Vec<Node<'_>>, Error> {
    let values = values(file)?;
    let [only] = values[..] else { return Ok(values) };
    // spaCy's `["text", {...}]` is one row.
    let is_row = |items: &[Node]| matches!(items, [a, b] if a.is_string() && b.0.starts_with('{'));
    Ok(only.array().filter(|items| !is_row(items)).unwrap_or(values))
}

fn broken(file: &str, Broken { line, column, reason }: Broken) -> Error {
    let text = file.lines().nth(line - 1).unwrap_or_default();
    let near = brief(&text[text.floor_char_boundary(column.saturating_sub(20))..]);
    Error::syntax(format_args!("broken JSON: {reason} at column {column}, near '{near}'"))
        .on_line(line)
}

/// `text` as a JSON string.
pub(crate) fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string()
}

/// The start of `text`, short enough for a message.
pub(crate) fn brief(text: &str) -> String {
    let mut chars = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let start: String = chars.by_ref().take(60).collect();
    if chars.next().is_some() { start + "…" } else { start }
}
