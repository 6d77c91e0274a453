//! Rows of JSON, as people and their tools save them.

use std::fmt;

use serde::de::{self, DeserializeOwned, Deserializer};

/// Reads one value after another, with or without a byte order mark, on lines or in an array.
///
/// A value that cannot be read gives its line, from 1, and the reason. Reading goes on with the
/// next line.
pub(crate) fn rows<T: DeserializeOwned>(
    bytes: &[u8],
) -> impl Iterator<Item = Result<T, (usize, String)>> {
    let is_utf16 = matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, ..] | [0, ..]);
    let refusal = is_utf16.then(|| Err((1, "the file is UTF-16; save it as UTF-8".to_owned())));
    let mut rest =
        if is_utf16 { &[] } else { bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes) };
    let (mut line, mut counted) = (1, bytes.len() - rest.len());
    refusal.into_iter().chain(std::iter::from_fn(move || {
        rest = &rest[rest.iter().position(|byte| !b" \t\r\n[],".contains(byte))?..];
        let mut values = serde_json::Deserializer::from_slice(rest).into_iter();
        let error = match values.next()? {
            Ok(value) => {
                rest = &rest[values.byte_offset()..];
                return Some(Ok(value));
            }
            Err(error) => error.to_string(),
        };
        let at = bytes.len() - rest.len();
        line += memchr::memchr_iter(b'\n', &bytes[std::mem::replace(&mut counted, at)..at]).count();
        rest = &rest[memchr::memchr(b'\n', rest).unwrap_or(rest.len())..];
        // serde_json counts lines from the start of the value.
        let reason = error.rsplit_once(" at line ").map_or(&*error, |(reason, _)| reason);
        Some(Err((line, reason.to_owned())))
    }))
}

/// Reads a count that may be written `3` or, as spreadsheets and data frames write it, `3.0`.
pub(crate) fn whole_number<'de, D: Deserializer<'de>>(deserializer: D) -> Result<u32, D::Error> {
    struct Whole;

    impl de::Visitor<'_> for Whole {
        type Value = u32;

        fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
            f.write_str("a whole number from 0 to 4,294,967,295")
        }

        fn visit_u64<E: de::Error>(self, number: u64) -> Result<u32, E> {
            u32::try_from(number)
                .map_err(|_| E::invalid_value(de::Unexpected::Unsigned(number), &self))
        }

        fn visit_f64<E: de::Error>(self, number: f64) -> Result<u32, E> {
            let whole = Some(number as u32).filter(|&whole| f64::from(whole) == number);
            whole.ok_or_else(|| E::invalid_value(de::Unexpected::Float(number), &self))
        }
    }

    deserializer.deserialize_u32(Whole)
}
