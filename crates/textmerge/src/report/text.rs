//! Names, paths and counts as reports show them.

use std::fmt::Write as _;
use std::io::{self, Write};

/// `bytes` as text, where one that is not UTF-8 is spelled like `\xe9`.
pub(crate) fn readable(bytes: &[u8]) -> String {
    let mut text = String::with_capacity(bytes.len());
    for chunk in bytes.utf8_chunks() {
        text.push_str(chunk.valid());
        for byte in chunk.invalid() {
            write!(text, "\\x{byte:02x}").expect("a string takes any text");
        }
    }
    text
}

/// `text` as it can stand within one line on a terminal.
pub(super) fn one_line(text: &str) -> String {
    crate::printable(text).replace('\n', "\\n").replace('\t', "\\t")
}

/// Ends a summary with its notes.
pub(super) fn write_notes(notes: &[String], out: &mut impl Write) -> io::Result<()> {
    if !notes.is_empty() {
        writeln!(out)?;
    }
    notes.iter().try_for_each(|note| writeln!(out, "{}", one_line(note)))
}

/// Such as `1 file` or `2 files`.
pub(crate) fn count(number: u64, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

/// A share with one decimal.
pub(crate) fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// A share rounded down, so that only the whole is 100%.
pub(super) fn whole_percent(part: u64, whole: u64) -> String {
    format!("{}%", 100 * part / whole.max(1))
}
