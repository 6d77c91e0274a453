//! What a finding's message says, apart from what moving or formatting the code changes.

use std::sync::LazyLock;

use regex::Regex;

/// Places that are no word of their own: the number of a link to a related location, Pylint's
/// `module:[10:20]`, and `line=12`.
const EMBEDDED_PLACES: &str = r"\]\([0-9]+\)|:\[[0-9]+:[0-9]+\]|(?-u:\b)[Ll]ine[:=][0-9]+";

/// Signs that mean something in code or in a pattern, and that no formatter adds or removes.
const OPERATORS: &str = "=!<>+-*/%&|^~?@$";

/// A number after one of these is a place.
const PLACES: [&str; 6] = ["line", "lines", "column", "col", "row", "offset"];

/// A number before one of these, or before its plural, is a size.
#[rustfmt::skip]
const UNITS: [&str; 18] = [
    "character", "char", "column", "line", "space", "tab", "blank", "statement", "argument",
    "parameter", "branches", "method", "token", "time", "level", "more", "other", "occurrence",
];

/// A message with one of these says that the code is past some limit.
const LIMITS: [&str; 8] = [
    "too long",
    "too many",
    "too few",
    "too complex",
    "too deep",
    "too large",
    "complexity",
    "indent",
];

/// A `maximum` or a `length` is such a limit only beside one of these, or its plural. That of a password
/// or a key is a setting.
#[rustfmt::skip]
const PARTS_OF_CODE: [&str; 12] = [
    "line", "function", "method", "class", "classes", "file", "module", "block", "statement", "parameter",
    "argument", "depth",
];

/// In such a message, a number after one of these is the measure or the limit.
#[rustfmt::skip]
const BEFORE_MEASURES: [&str; 14] = [
    "of", "is", "was", "from", "to", "the", "than", "found", "expected", "got", "has", "allowed", "max",
    "maximum",
];

pub(super) fn is_in_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The words of `text`, without its punctuation.
pub(super) fn words(text: &str) -> impl DoubleEndedIterator<Item = &str> {
    text.split(|c| !is_in_word(c)).filter(|word| !word.is_empty())
}

/// The words of `text`, and each of its [`OPERATORS`].
fn tokens(text: &str) -> impl Iterator<Item = &str> {
    let pieces = text.split_inclusive(|c| !is_in_word(c)).flat_map(|piece| {
        let (word, sign) = piece.split_at(piece.trim_end_matches(|c| !is_in_word(c)).len());
        [word, if OPERATORS.contains(sign) { sign } else { "" }]
    });
    pieces.filter(|token| !token.is_empty())
}

pub(super) fn is_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
}

/// The words and operators of a message about the file `path`, which its log calls `address`, without
/// that file's name, and without numbers that are places or sizes. Every other number may be all that
/// tells two findings apart.
///
/// ```text
/// Line too long (105 > 88)             Line too long >
/// Redefinition of `f` from line 12     Redefinition of f from line
/// Port 22 is open in src/net.tf:7      Port 22 is open in
/// ```
pub(super) fn gist(message: &str, path: &str, address: &str) -> String {
    static EMBEDDED: LazyLock<Regex> =
        LazyLock::new(|| Regex::new(EMBEDDED_PLACES).expect("the pattern is valid"));
    let message = EMBEDDED.replace_all(message, " ").replace('\\', "/");
    let has_limit = has_limit(&message.to_lowercase());
    let name = path.rsplit('/').next().unwrap_or_default();
    let extension = name.rfind('.').map(|dot| &name[dot..]);
    let parts: Vec<_> = message.split_whitespace().collect();
    let mut gist = Vec::new();
    for (at, &part) in parts.iter().enumerate() {
        // The finding's own file, or a place in another of its kind.
        if let Some(end) = extension.and_then(|it| Some(part.rfind(it)? + it.len()))
            && let (file, place) = part.split_at(end)
            && !place.starts_with(is_in_word)
            && let rest = [address, path].iter().find_map(|own| without_path(file, own))
            && (rest.is_some() || place.starts_with([':', '(', '#']))
        {
            gist.extend(tokens(rest.unwrap_or(file)));
            gist.extend(words(place).filter(|word| !is_number(word)));
            continue;
        }
        let [before, after] = [at.wrapping_sub(1), at + 1].map(|at| *parts.get(at).unwrap_or(&""));
        let is_numeric = words(part).next().is_some() && words(part).all(is_number);
        if !(is_numeric && is_place_or_size([before, part, after], has_limit)) {
            gist.extend(tokens(part));
        }
    }
    gist.join(" ")
}

/// `text` without its end, if that is `path` or the end of it, and not the end of another path.
fn without_path<'a>(text: &'a str, path: &str) -> Option<&'a str> {
    let mut starts = [0].into_iter().chain(path.match_indices('/').map(|(at, _)| at + 1));
    let rest = starts.find_map(|start| text.strip_suffix(&path[start..]))?;
    let rest = rest.trim_end_matches("./");
    let is_after_scheme = rest.trim_end_matches('/').ends_with(':');
    (is_after_scheme || !rest.ends_with(|c| is_in_word(c) || "/.-".contains(c))).then_some(rest)
}

/// Whether a message in lower case says that the code itself is past some limit.
fn has_limit(message: &str) -> bool {
    let is_code = |word: &str| {
        [Some(word), word.strip_suffix('s')].iter().flatten().any(|it| PARTS_OF_CODE.contains(it))
    };
    LIMITS.iter().any(|limit| message.contains(limit))
        || (message.contains("maximum") || message.contains("length"))
            && words(message).any(is_code)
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
    let is_place = words(before).next_back().is_some_and(|word| is_any(word, &PLACES));
    is_whole && (is_place || is_unit || has_limit && is_measure)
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
