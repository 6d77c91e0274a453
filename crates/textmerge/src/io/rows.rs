//! Rows of JSON, as people and their tools save them.

use std::fmt;

use rayon::prelude::*;
use serde::de::{self, DeserializeOwned, Deserializer};

/// A value, or the line where it starts, from 1, and why it cannot be read.
pub(crate) type Row<T> = Result<T, (usize, String)>;

/// Reads one value after another, with or without a byte order mark, on lines or in an array.
/// After a value that cannot be read, reading goes on with the next line.
pub(crate) fn rows<T: DeserializeOwned + Send>(bytes: &[u8]) -> Vec<Row<T>> {
    if matches!(bytes, [0xff, 0xfe, ..] | [0xfe, 0xff, ..] | [_, 0, ..] | [0, ..]) {
        return vec![Err((1, "the file is UTF-16; save it as UTF-8".to_owned()))];
    }
    let (mut line, mut pieces) = (1, Vec::new());
    let mut rest = bytes.strip_prefix(b"\xef\xbb\xbf").unwrap_or(bytes);
    while !rest.is_empty() {
        // Only an outermost object starts at the margin, so threads can start there.
        let cut = rest.get(PIECE..).and_then(|later| memchr::memmem::find(later, b"}\n{"));
        let (piece, later) = rest.split_at(cut.map_or(rest.len(), |cut| PIECE + cut + 2));
        pieces.push((line, piece));
        (line, rest) = (line + memchr::memchr_iter(b'\n', piece).count(), later);
    }
    match pieces[..] {
        [(line, piece)] => read(piece, line).collect(),
        _ => pieces.into_par_iter().flat_map_iter(|(line, piece)| read(piece, line)).collect(),
    }
}

/// About how many bytes a thread reads at a time.
const PIECE: usize = 1 << 18;

fn read<T: DeserializeOwned>(bytes: &[u8], mut line: usize) -> impl Iterator<Item = Row<T>> {
    let (mut rest, mut counted) = (bytes, 0);
    std::iter::from_fn(move || {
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
    })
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    #[test]
    fn a_file_of_many_pieces_keeps_its_order_and_line_numbers() {
        let row = |line| {
            if line % 30_000 == 0 {
                "{\"n\": \n".to_owned()
            } else {
                format!("{{\"n\": {line}}}\n")
            }
        };
        let text: String = (1..=70_000).map(row).collect();
        let rows = super::rows::<BTreeMap<String, usize>>(text.as_bytes()).into_iter();
        let lines = rows.map(|row| row.map(|fields| fields["n"]).map_err(|(line, _)| line));
        assert!(lines.eq((1..=70_000).map(|line| if line % 30_000 == 0 {
            Err(line)
        } else {
            Ok(line)
        })));
    }
}
