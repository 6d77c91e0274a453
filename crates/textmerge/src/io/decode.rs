//! From the bytes of a data file to its text.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE};

/// Why bytes are not text.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Malformed {
    /// Only the bytes before this offset are UTF-8.
    Utf8(usize),
    Utf16,
}

/// UTF-8, or the UTF-16 that Windows PowerShell writes. Our formats all start with two ASCII
/// characters, so their zero bytes show UTF-16 that has no byte order mark.
pub(crate) fn encoding(bytes: &[u8]) -> &'static Encoding {
    match bytes {
        [1..=127, 0, 1..=127, 0, ..] => UTF_16LE,
        [0, 1..=127, 0, 1..=127, ..] => UTF_16BE,
        _ => Encoding::for_bom(bytes).map_or(UTF_8, |(encoding, _)| encoding),
    }
}

/// The text of a file in its [`encoding`], without a byte order mark.
pub(crate) fn decode(bytes: &[u8]) -> Result<Cow<'_, str>, Malformed> {
    match encoding(bytes).decode(bytes) {
        (text, _, false) => Ok(text),
        (_, used, _) if used == UTF_8 => Err(Malformed::Utf8(Encoding::utf8_valid_up_to(bytes))),
        _ => Err(Malformed::Utf16),
    }
}

/// The line, from 1, that starts or continues after `before`.
pub(crate) fn line_after(before: &[u8]) -> usize {
    1 + memchr::memchr_iter(b'\n', before).count()
}
