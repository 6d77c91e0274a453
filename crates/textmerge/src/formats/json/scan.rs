//! What can be told of JSON without parsing it.

use std::borrow::Cow;

/// The deepest nesting of arrays and objects that is read.
pub(super) const MAX_DEPTH: usize = 128;

/// Each byte of well-formed JSON, and whether it is outside every string.
pub(super) fn scan(json: &str) -> impl Iterator<Item = (u8, bool)> {
    let (mut in_string, mut escaped) = (false, false);
    json.bytes().map(move |byte| {
        in_string ^= byte == b'"' && !escaped;
        escaped = byte == b'\\' && !escaped;
        (byte, !in_string)
    })
}

pub(super) fn is_too_deep(json: &str) -> bool {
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
