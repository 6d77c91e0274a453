//! What a finding's message says, apart from what moving or formatting the code changes.

/// A number after one of these is a place.
const PLACES: [&str; 6] = ["line", "lines", "column", "col", "row", "offset"];

/// A number before one of these, or before its plural, is a size.
#[rustfmt::skip]
const UNITS: [&str; 18] = [
    "character", "char", "column", "line", "space", "tab", "blank", "statement", "argument",
    "parameter", "branches", "method", "token", "time", "level", "more", "other", "occurrence",
];

/// A message with one of these says that the code is past some limit.
const LIMITS: [&str; 10] = [
    "too long",
    "too many",
    "too few",
    "too complex",
    "too deep",
    "too large",
    "maximum",
    "complexity",
    "length",
    "indent",
];

/// In such a message, a number after one of these is the measure or the limit.
#[rustfmt::skip]
const BEFORE_MEASURES: [&str; 14] = [
    "of", "is", "was", "from", "to", "the", "than", "found", "expected", "got", "has", "allowed", "max",
    "maximum",
];

/// The words of `text`, without its punctuation.
pub(super) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The words of a message about the file `path`, without that file's name, and without numbers that
/// are places or sizes. Every other number may be all that tells two findings apart.
///
/// ```text
/// Line too long (105 > 88)             Line too long
/// Redefinition of `f` from line 12     Redefinition of f from line
/// Port 22 is open in src/net.tf:7      Port 22 is open in
/// ```
pub(super) fn gist(message: &str, path: &str) -> String {
    let name = path.rsplit('/').next().filter(|name| name.contains('.'));
    let lowercase = message.to_lowercase();
    let has_limit = LIMITS.iter().any(|limit| lowercase.contains(limit));
    let parts: Vec<_> = message.split_whitespace().collect();
    let mut gist = Vec::new();
    for (at, &part) in parts.iter().enumerate() {
        if let Some((_, after)) = name.and_then(|name| part.rsplit_once(name)) {
            gist.extend(words(after).filter(|word| !is_number(word)));
            continue;
        }
        let [before, after] = [at.wrapping_sub(1), at + 1].map(|at| *parts.get(at).unwrap_or(&""));
        if !(words(part).all(is_number) && is_place_or_size([before, part, after], has_limit)) {
            gist.extend(words(part));
        }
    }
    gist.join(" ")
}

/// `number` may have punctuation, as in `(105/100)` or `12:7`.
fn is_place_or_size([before, number, after]: [&str; 3], has_limit: bool) -> bool {
    let is_any = |part: &str, list: &[&str]| {
        let word = part.trim_matches(|c: char| !c.is_alphanumeric());
        list.iter().any(|it| it.eq_ignore_ascii_case(word))
    };
    let is_unit =
        is_any(after, &UNITS) || is_any(after.trim_end_matches(['s', '.', ',', ')']), &UNITS);
    // A version or an address has dots, and may stand on either side of a `<`.
    let is_whole = !number.trim_end_matches('.').contains('.');
    let is_measure = number.starts_with('(')
        || [before, after].iter().any(|it| matches!(*it, ">" | "<" | ">=" | "<="))
        || is_any(before, &BEFORE_MEASURES);
    is_whole && (is_any(before, &PLACES) || is_unit || has_limit && is_measure)
}

/// Whether one gist may be another in new words, as after an upgrade of the tool. One that only fills
/// the same sentence with other names or numbers is about something else.
pub(super) fn is_reworded(old: &str, new: &str) -> bool {
    let numbers = |gist| words(gist).filter(|word| word.contains(|c: char| c.is_ascii_digit()));
    let (old_len, new_len) = (words(old).count(), words(new).count());
    let shared = words(old).zip(words(new)).take_while(|(a, b)| a == b).count()
        + words(old).rev().zip(words(new).rev()).take_while(|(a, b)| a == b).count();
    numbers(old).eq(numbers(new)) && 2 * shared < old_len.min(new_len)
}
