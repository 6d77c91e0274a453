//! The conventions that every JSON format shares.
//!
//! A format is a type that derives `Serialize`, with its fields in the order of the output:
//!
//! - Its first field is a [`Version`].
//! - Paths and the contents of files are [`Bytes`], which lose nothing. Names and messages are only
//!   there to be read, and are [`lossy`].
//! - Lines count from 1, as in [`Lines`].
//! - A flag that is seldom set is left out while it [`is_false`].
//! - [`write_line`] writes it, so one value is a document, and several are JSON Lines.

use std::borrow::Cow;
use std::io::{self, Write};
use std::ops::{Deref, Range};

use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use super::text::steers_terminal;

/// Writes `value` on one line, with escapes for whatever would steer a terminal.
pub(crate) fn write_line(mut out: impl Write, value: &impl Serialize) -> io::Result<()> {
    // Serde writes token by token, which is slow on anything but a buffer.
    let mut line = serde_json::to_string(value)?;
    // Serde escapes only what is below a space. The rest can stand nowhere but in a string.
    let is_raw = |c| c > ' ' && steers_terminal(c);
    if (!line.is_ascii() || line.contains('\x7f')) && line.contains(is_raw) {
        for c in std::mem::take(&mut line).chars() {
            if is_raw(c) {
                line.push_str(&format!("\\u{:04x}", u32::from(c)));
            } else {
                line.push(c);
            }
        }
    }
    line.push('\n');
    out.write_all(line.as_bytes())
}

/// The field `version`, which is always `N`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Version<const N: u32>;

impl<const N: u32> Serialize for Version<N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_u32(N)
    }
}

/// A range of lines.
#[derive(Serialize)]
pub(crate) struct Lines {
    start: u32,
    lines: u32,
}

impl From<&Range<u32>> for Lines {
    fn from(indexes: &Range<u32>) -> Self {
        Self { start: indexes.start + 1, lines: indexes.end - indexes.start }
    }
}

/// A key and bytes that may not be UTF-8, to be flattened into a row. It gives `"path": "café"`,
/// or for the same name in Latin-1, `"path": "caf\u{fffd}", "path_hex": "636166e9"`.
pub(crate) struct Bytes<'a>(pub(crate) &'static str, pub(crate) &'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let Self(key, bytes) = self;
        let (text, hex) = encode(bytes);
        let mut fields = serializer.serialize_map(None)?;
        fields.serialize_entry(key, &text)?;
        if let Some(hex) = hex {
            fields.serialize_entry(&format!("{key}_hex"), &hex)?;
        }
        fields.end()
    }
}

/// The two fields of [`Bytes`]: the text, and if that loses anything, the bytes in hexadecimal.
pub(crate) fn encode(bytes: &[u8]) -> (Cow<'_, str>, Option<String>) {
    match str::from_utf8(bytes) {
        Ok(text) => (text.into(), None),
        Err(_) => {
            let hex = bytes.iter().map(|byte| format!("{byte:02x}")).collect();
            (String::from_utf8_lossy(bytes), Some(hex))
        }
    }
}

/// Undoes [`encode`]. `None` if `hex` is not hexadecimal.
pub(crate) fn decode<'a>(text: &'a str, hex: Option<&str>) -> Option<Cow<'a, [u8]>> {
    let Some(hex) = hex else { return Some(text.as_bytes().into()) };
    let byte = |at| u8::from_str_radix(hex.get(at..at + 2)?, 16).ok();
    (0..hex.len()).step_by(2).map(byte).collect()
}

// The rest is for serde's field attributes.

/// Serializes a flattened field as the [`Bytes`] called `path`.
pub(crate) fn path<S: Serializer>(path: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    Bytes("path", path).serialize(serializer)
}

/// Serializes a flattened field as the [`Bytes`] called `orig_path`.
pub(crate) fn orig_path<S: Serializer>(path: &[u8], serializer: S) -> Result<S::Ok, S::Error> {
    Bytes("orig_path", path).serialize(serializer)
}

/// Serializes text, with U+FFFD for what is not UTF-8.
pub(crate) fn lossy<S: Serializer>(
    text: &impl Deref<Target: AsRef<[u8]>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    serializer.serialize_str(&String::from_utf8_lossy(text.as_ref()))
}

/// As [`lossy`], or `null`.
pub(crate) fn lossy_or_null<S: Serializer>(
    text: &Option<Vec<u8>>,
    serializer: S,
) -> Result<S::Ok, S::Error> {
    text.as_deref().map(String::from_utf8_lossy).serialize(serializer)
}

/// Serializes ranges of indexes as [`Lines`].
pub(crate) fn lines<S: Serializer>(all: &[Range<u32>], serializer: S) -> Result<S::Ok, S::Error> {
    serializer.collect_seq(all.iter().map(Lines::from))
}

pub(crate) fn is_false(flag: &bool) -> bool {
    !flag
}

#[cfg(test)]
mod tests {
    #[test]
    fn nothing_in_a_line_steers_a_terminal() {
        let (text, mut line) = ("é\u{1b}\u{7f}\u{9b}\u{202e}", Vec::new());
        super::write_line(&mut line, &text).unwrap();
        assert_eq!(str::from_utf8(&line), Ok("\"é\\u001b\\u007f\\u009b\\u202e\"\n"));
        assert_eq!(serde_json::from_slice::<String>(&line).unwrap(), text);
    }
}
