//! `NaN` and `Infinity`, which are not JSON, but which Python writes.

/// Each word, and a number of its length.
const STAND_INS: [(&str, &str); 2] = [("NaN", "0e0"), ("Infinity", "0e000000")];

/// `json` with a number in place of each such word, if it has any. Every value keeps its place, so
/// what is parsed in the copy can be found in the original.
pub(super) fn as_numbers(json: &str) -> Option<String> {
    let mut copy = None;
    let mut previous = b' ';
    for (at, (byte, is_outside)) in super::scan::scan(json).enumerate() {
        if is_outside && matches!(byte, b'N' | b'I') && !previous.is_ascii_alphanumeric() {
            for (word, number) in STAND_INS.iter().filter(|(word, _)| json[at..].starts_with(word))
            {
                copy.get_or_insert_with(|| json.to_owned())
                    .replace_range(at..at + word.len(), number);
            }
        }
        previous = byte;
    }
    copy
}
