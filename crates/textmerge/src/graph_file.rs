//! Commit graphs in JSON: `{"commit": ["parent", ...], ...}`.

use std::fmt;

use mergebase_core::Dag;
use serde::de::{self, Deserialize, Deserializer, Visitor};

use crate::io::decode::{Malformed, decode, line_after};

/// Why a graph file was refused.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// The file is not Unicode text.
    #[error("line {line} is not UTF-8; is the file in Latin-1 or another legacy encoding?")]
    Encoding {
        /// The first line that is not, from 1.
        line: usize,
    },

    /// The file is not JSON of the right shape.
    #[error("{0}")]
    Syntax(String),

    /// The parents do not form a history.
    #[error(transparent)]
    Graph(#[from] mergebase_core::Error<String>),
}

/// Reads a graph file, in UTF-8 or UTF-16, with or without a byte-order mark.
///
/// A parent with no entry of its own is a root. A parent may be written as a whole number, so that
/// `3`, `3.0` and `"3"` are one commit, and `null` stands for no parents.
///
/// ```
/// let dag = textmerge::graph_file::parse(br#"{"a": ["root"], "b": ["root"]}"#)?;
/// assert_eq!(dag.merge_bases("a", "b")?, ["root"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
///
/// # Errors
///
/// If it is not such a file, has a cycle, or gives a commit two lists of parents.
pub fn parse(bytes: &[u8]) -> Result<Dag<String>, Error> {
    let text = decode(bytes).map_err(|fault| match fault {
        Malformed::Utf8(valid) => Error::Encoding { line: line_after(&bytes[..valid]) },
        Malformed::Utf16 => Error::Syntax("it is neither UTF-8 nor UTF-16".to_owned()),
    })?;
    let mut json = serde_json::Deserializer::from_str(text.trim_start_matches('\u{feff}'));
    let dag = json.deserialize_map(Commits).and_then(|dag| json.end().map(|()| dag));
    Ok(dag.map_err(|error| Error::Syntax(error.to_string()))??)
}

struct Commits;

impl<'de> Visitor<'de> for Commits {
    type Value = Result<Dag<String>, mergebase_core::Error<String>>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(r#"an object like {"commit": ["parent", ...]}"#)
    }

    fn visit_map<A: de::MapAccess<'de>>(self, mut map: A) -> Result<Self::Value, A::Error> {
        let mut entries = Vec::new();
        while let Some((commit, parents)) = map.next_entry::<String, Option<Vec<Name>>>()? {
            entries.push((commit, parents.unwrap_or_default().into_iter().map(|name| name.0)));
        }
        Ok(Dag::from_parents(entries))
    }
}

/// A parent: a string, or a whole number.
struct Name(String);

impl<'de> Deserialize<'de> for Name {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        use serde_json::Value;
        /// Above this, a float no longer holds the whole number that was written.
        const EXACT: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;
        let value = Value::deserialize(deserializer)?;
        let whole = value.as_f64().filter(|float| float.fract() == 0.0 && float.abs() < EXACT);
        match (value, whole) {
            (Value::String(name), _) => Ok(Self(name)),
            (Value::Number(number), _) if !number.is_f64() => Ok(Self(number.to_string())),
            (_, Some(float)) => Ok(Self((float as i64).to_string())),
            _ => Err(de::Error::custom("a parent must be a string or a whole number")),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(bytes: impl AsRef<[u8]>) -> String {
        parse(bytes.as_ref()).map_or_else(|error| error.to_string(), |dag| format!("{dag:?}"))
    }

    #[test]
    fn files_as_people_save_them_give_the_same_graph() {
        let clean = r#"{"3": [], "é日": ["3"]}"#;
        let utf16 = |text: &str, order: fn(u16) -> [u8; 2]| {
            text.encode_utf16().flat_map(order).collect::<Vec<_>>()
        };
        let variants: [Vec<u8>; 4] = [
            "\u{feff}\r\n{\r\n\"é日\": [3],\r\n\r\n\"3\": null}\r\n".into(),
            r#"{"\u00e9日": [3.0], "é日": ["3"]}"#.into(),
            utf16(&format!("\u{feff}{clean}"), u16::to_le_bytes),
            utf16(clean, u16::to_be_bytes),
        ];
        for variant in variants {
            assert_eq!(read(variant), clean);
        }
    }

    #[test]
    fn each_fault_is_named() {
        let cases: [(&[u8], &str); 8] = [
            (b"{\n\"\xe9\": []}", "line 2 is not UTF-8"),
            (b"\xff\xfe{", "neither UTF-8 nor UTF-16"),
            (b"[]", "expected an object like"),
            (br#"{"a": [1.5]}"#, "a string or a whole number at line 1"),
            (br#"{"a": "b"}"#, "expected a sequence at line 1"),
            (br#"{"a": []} {}"#, "trailing characters"),
            (br#"{"a": ["b"], "b": ["a"]}"#, r#"cycle: "a" -> "b" -> "a""#),
            (br#"{"a": ["b"], "a": ["c"]}"#, "listed twice"),
        ];
        for (bytes, cause) in cases {
            assert!(read(bytes).contains(cause), "{}", read(bytes));
        }
    }
}
