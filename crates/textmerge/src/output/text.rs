//! Other people's text made safe to show, and counts in words.

use std::borrow::Cow;
use std::fmt::{Display, Write as _};

/// Whether `c` is a control character other than a line end or a tab, or reorders the text around it.
pub(super) fn steers_terminal(c: char) -> bool {
    let reorders_text = matches!(c, '\u{202a}'..='\u{202e}' | '\u{2066}'..='\u{2069}');
    reorders_text || c.is_control() && !matches!(c, '\n' | '\t')
}

/// `text` with whatever would steer a terminal spelled out, as in `\u{1b}`. Line ends and tabs stay.
pub(crate) fn printable(text: &str) -> String {
    let mut safe = String::with_capacity(text.len());
    for c in text.chars() {
        if steers_terminal(c) {
            safe.extend(c.escape_default());
        } else {
            safe.push(c);
        }
    }
    safe
}

/// The message of `error`, followed by those of its causes.
pub(crate) fn with_causes(error: &dyn std::error::Error) -> String {
    let chain = std::iter::successors(Some(error), |error| error.source());
    chain.map(ToString::to_string).collect::<Vec<_>>().join(": ")
}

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
pub(crate) fn one_line(text: &str) -> String {
    printable(text).replace('\n', "\\n").replace('\t', "\\t")
}

/// A path as git shows it: in C's quotes if it needs them. `raw` is `core.quotePath=false`.
pub(crate) fn quoted_path(path: &[u8], raw: bool) -> Cow<'_, [u8]> {
    let is_special =
        |byte: u8| matches!(byte, ..b' ' | b'"' | b'\\' | 0x7f) || byte >= 0x80 && !raw;
    if !path.iter().copied().any(is_special) {
        return path.into();
    }
    let mut quoted = vec![b'"'];
    for &byte in path {
        match byte {
            b'"' | b'\\' => quoted.extend([b'\\', byte]),
            7..=13 => quoted.extend([b'\\', b"abtnvfr"[usize::from(byte - 7)]]),
            _ if is_special(byte) => quoted.extend(format!("\\{byte:03o}").bytes()),
            _ => quoted.push(byte),
        }
    }
    quoted.push(b'"');
    quoted.into()
}

/// The first `most` characters of `text`, and `…` if it has more.
pub(crate) fn shorten(text: &str, most: usize) -> String {
    match text.char_indices().nth(most) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// Such as `1 file` or `2 files`.
pub(crate) fn count(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    format!("{number} {noun}{}", if number == "1" { "" } else { "s" })
}

/// A share with one decimal.
pub(crate) fn percent(part: u64, whole: u64) -> String {
    format!("{:.1}%", 100.0 * part as f64 / whole.max(1) as f64)
}

/// A share rounded down, so that only the whole is 100%.
pub(crate) fn whole_percent(part: u64, whole: u64) -> String {
    format!("{}%", 100 * part / whole.max(1))
}
