//! From bytes to text.

use std::borrow::Cow;
use std::io;
use std::path::Path;

use super::{Error, ErrorKind};
use crate::anchor::MAX_TEXT_LEN;

pub(crate) const BOM: char = '\u{feff}';

/// The longest annotation file that is read, in bytes.
pub(crate) const MAX_FILE_LEN: u64 = 4 << 30;

/// The text that spans count in. A byte order mark stays, as offsets count it.
///
/// # Errors
///
/// If `bytes` are not UTF-8. Offsets into another encoding cannot be read safely, so the error
/// names the likely encoding and the line.
pub fn decode(bytes: &[u8]) -> Result<&str, Error> {
    if utf16_order(bytes).is_some() {
        let message = "this is UTF-16, not UTF-8; convert it, as with `iconv -f UTF-16 -t UTF-8`";
        return Err(Error::new(ErrorKind::Encoding, message).on_line(1));
    }
    std::str::from_utf8(bytes).map_err(|error| {
        let (valid, rest) = bytes.split_at(error.valid_up_to());
        let message = format!(
            "byte {:#04x} is not valid UTF-8; if the file is Latin-1 or Windows-1252, convert it, \
             as with `iconv -f WINDOWS-1252 -t UTF-8`",
            rest[0]
        );
        Error::new(ErrorKind::Encoding, message).on_line(line_after(valid))
    })
}

/// An annotation file's text, without a byte order mark. No offset counts in it, so UTF-16, which
/// Windows PowerShell writes, is as good as UTF-8.
pub(crate) fn decode_annotations(bytes: &[u8]) -> Result<Cow<'_, str>, Error> {
    let Some(unit) = utf16_order(bytes) else {
        return Ok(decode(bytes)?.trim_start_matches(BOM).into());
    };
    let (pairs, odd) = bytes.as_chunks();
    let text: Result<String, _> = char::decode_utf16(pairs.iter().copied().map(unit)).collect();
    let text = text.ok().filter(|_| odd.is_empty());
    let text = text.ok_or_else(|| Error::new(ErrorKind::Encoding, "this is broken UTF-16"))?;
    Ok(text.trim_start_matches(BOM).to_owned().into())
}

/// How to read a pair of bytes, if the text has UTF-16's byte order mark or its pattern of zeros.
fn utf16_order(bytes: &[u8]) -> Option<fn([u8; 2]) -> u16> {
    match bytes {
        [0xff, 0xfe, ..] | [1..=255, 0, 1..=255, 0, 1..=255, 0, ..] => Some(u16::from_le_bytes),
        [0xfe, 0xff, ..] | [0, 1..=255, 0, 1..=255, 0, 1..=255, ..] => Some(u16::from_be_bytes),
        _ => None,
    }
}

/// The line, from 1, that starts or continues after `before`.
pub(crate) fn line_after(before: &[u8]) -> usize {
    1 + memchr::memchr_iter(b'\n', before).count()
}

/// A whole file, or standard input for `-`. One over `limit` bytes is refused before it is read.
pub(crate) fn read(path: &Path, limit: u64) -> Result<Vec<u8>, Error> {
    crate::read_limited(path, limit).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => Error::new(ErrorKind::Unsupported, error).in_file(path),
        _ => Error::io("cannot read", path, error),
    })
}

/// Runs `work` on the bytes of an annotation file, and names the file in its errors.
pub(crate) fn with_file<T>(
    path: &Path,
    work: impl FnOnce(&[u8]) -> Result<T, Error>,
) -> Result<T, Error> {
    let name = if path == Path::new("-") { Path::new("<stdin>") } else { path };
    work(&read(path, MAX_FILE_LEN)?).map_err(|error| error.in_file(name))
}

pub(crate) fn read_text(path: &Path) -> Result<String, Error> {
    let bytes = read(path, MAX_TEXT_LEN as u64)?;
    Ok(decode(&bytes).map_err(|error| error.in_file(path))?.to_owned())
}
