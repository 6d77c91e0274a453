//! Reading JSON in place, so that a change can leave every other byte as it was.

mod patch;

use std::borrow::Cow;
use std::fmt;
use std::ops::Range;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

pub(crate) use self::patch::{Patch, PatchedRanges};
use super::{Error, ErrorKind};
use crate::anchor::Status;
use crate::io::decode::line_after;
use crate::io::rows::{Broken, exact_integer};
use crate::output::text::shorten;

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

    /// What tells this node from every other in its file, even an equal one.
    pub(crate) fn address(self) -> usize {
        self.0.as_ptr().addr()
    }

    /// Where this node lies in `outer`, which holds it.
    pub(crate) fn range_in(self, outer: &str) -> Range<usize> {
        let start = self.address() - outer.as_ptr().addr();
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
        let parse = |copy: &str| {
            let fields = serde_json::Deserializer::from_str(copy).deserialize_map(FieldsVisitor)?;
            let moved = |node: Node| node.moved(copy, self.0);
            serde_json::Result::Ok(
                fields.into_iter().map(|(key, value)| (moved(key), moved(value))).collect(),
            )
        };
        let fields = self.0.starts_with('{').then(|| allowing_non_finite(self.0, parse))?.ok()?;
        Some(Object { node: self, fields })
    }

    pub(crate) fn array(self) -> Option<Vec<Self>> {
        let parse = |copy: &str| {
            let items: Vec<Node> = serde_json::from_str(copy)?;
            serde_json::Result::Ok(items.into_iter().map(|item| item.moved(copy, self.0)).collect())
        };
        self.0.starts_with('[').then(|| allowing_non_finite(self.0, parse))?.ok()
    }

    /// The object that a row of a file must be.
    pub(crate) fn row(self) -> Result<Object<'a>, Error> {
        self.object()
            .ok_or_else(|| Error::syntax(format!("a row must be an object, not {}", brief(self.0))))
    }

    /// The error that this node breaks `rule`, which reads like "a span needs an end".
    pub(crate) fn unlike(self, rule: &str) -> Error {
        Error::syntax(format!("{rule}, unlike {}", brief(self.0)))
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
        let digits = self.0.trim_matches('"').trim();
        digits.parse().ok().or_else(|| {
            // `"1.000"` may be a thousand.
            let number: f64 = digits.parse().ok().filter(|_| !self.is_string())?;
            exact_integer(number)?.try_into().ok()
        })
    }

    /// As [`Self::whole_number`], for a value that must be one and is called `name`.
    pub(crate) fn offset(self, name: &str) -> Result<usize, Error> {
        self.whole_number().ok_or_else(|| {
            Error::syntax(format!("{name} must be a whole number from 0, not {}", brief(self.0)))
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

    /// Whether any of `names` is a field, even a null one.
    pub(crate) fn has_any(&self, names: &[&str]) -> bool {
        names.iter().any(|name| self.field(name).is_some())
    }

    /// Whether an earlier run found this row's span deleted, which no later edit undoes.
    pub(crate) fn was_deleted(&self) -> bool {
        self.string("status").is_some_and(|status| status == Status::Deleted.as_str())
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
    allowing_non_finite(file, |copy| {
        let check = |row: Result<Node, Broken>| {
            let node = row.map_err(|row| broken(file, row))?.moved(copy, file);
            if is_too_deep(node.0) {
                let message = format!("JSON is nested deeper than the limit of {MAX_DEPTH}");
                return Err(Error::new(ErrorKind::Unsupported, message).on_line(node.line_in(file)));
            }
            Ok(node)
        };
        crate::io::rows::rows(copy, &[]).map(check).collect()
    })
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
    shorten(text, 60).replace(char::is_control, " ")
}

/// The deepest nesting of arrays and objects that is read.
const MAX_DEPTH: usize = 128;

/// Each byte of well-formed JSON, and whether it is outside every string.
fn scan(json: &str) -> impl Iterator<Item = (u8, bool)> {
    let (mut in_string, mut escaped) = (false, false);
    json.bytes().map(move |byte| {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        (byte, !in_string)
    })
}

/// The keys, strings and numbers of well-formed JSON, in order. This is much quicker than parsing it.
pub(crate) fn literals(mut json: &str) -> impl Iterator<Item = Node<'_>> {
    std::iter::from_fn(move || {
        json = &json[json.bytes().position(|byte| byte == b'"' || byte.is_ascii_digit())?..];
        let len = match json.starts_with('"') {
            true => scan(json).position(|(_, is_outside)| is_outside)? + 1,
            false => json.find([',', ']', '}', ' ', '\t', '\r', '\n']).unwrap_or(json.len()),
        };
        let literal;
        (literal, json) = json.split_at(len);
        Some(Node(literal))
    })
}

fn is_too_deep(json: &str) -> bool {
    let mut depth = 0;
    json.len() > 2 * MAX_DEPTH
        && scan(json).any(|step| {
            match step {
                (b'[' | b'{', true) => depth += 1,
                (b']' | b'}', true) => depth -= 1,
                _ => {}
            }
            depth > MAX_DEPTH
        })
}

/// `json` on one line: as it is if it has only one, and otherwise with no white space.
pub(crate) fn one_line(json: &str) -> Cow<'_, str> {
    if memchr::memchr2(b'\n', b'\r', json.as_bytes()).is_none() {
        return json.into();
    }
    let kept = scan(json).filter(|&(byte, outside)| !(outside && byte.is_ascii_whitespace()));
    String::from_utf8_lossy(&kept.map(|(byte, _)| byte).collect::<Vec<_>>()).into_owned().into()
}

/// Runs `parse` on `json`, and if that fails, on a copy that has numbers for `NaN` and `Infinity`.
fn allowing_non_finite<T, E>(json: &str, parse: impl Fn(&str) -> Result<T, E>) -> Result<T, E> {
    parse(json).or_else(|error| parse(&without_non_finite(json).ok_or(error)?))
}

/// `NaN` and `Infinity` are not JSON, but Python writes them. Each has a number of its length here.
const STAND_INS: [(&str, &str); 2] = [("NaN", "0e0"), ("Infinity", "0e000000")];

/// The bytes of each of the [`STAND_INS`] in `json`, with its number.
fn non_finite(json: &str) -> impl Iterator<Item = (Range<usize>, &'static str)> {
    let starts = scan(json).enumerate().filter(|&(at, (byte, is_outside))| {
        is_outside
            && matches!(byte, b'N' | b'I')
            && !json[..at].ends_with(|c: char| c.is_ascii_alphanumeric())
    });
    starts.filter_map(|(at, _)| {
        let (word, number) = STAND_INS.iter().find(|(word, _)| json[at..].starts_with(word))?;
        Some((at..at + word.len(), *number))
    })
}

/// `json` with a number in place of each of the [`STAND_INS`], if it has any. Every value keeps its place, so
/// what is parsed in the copy can be found in the original.
fn without_non_finite(json: &str) -> Option<String> {
    let mut copy = None;
    for (bytes, number) in non_finite(json) {
        copy.get_or_insert_with(|| json.to_owned()).replace_range(bytes, number);
    }
    copy
}

/// `json` as any reader takes it: on one line, and with `null` for what is no finite number.
#[cfg(feature = "git")]
pub(crate) fn standard(json: &str) -> String {
    let (mut out, mut done) = (String::new(), 0);
    for (bytes, _) in non_finite(json) {
        out.extend([json[done..bytes.start].trim_end_matches('-'), "null"]);
        done = bytes.end;
    }
    one_line(&(out + &json[done..])).into_owned()
}
