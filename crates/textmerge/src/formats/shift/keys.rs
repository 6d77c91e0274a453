//! What the name of a field says about its values.

/// A key with one of these words may hold offsets: those of starts, of ends, or of both.
const START_WORDS: [&str; 3] = ["start", "starts", "begin"];
const END_WORDS: [&str; 3] = ["end", "ends", "stop"];
const OFFSET_WORDS: [&str; 4] = ["offset", "offsets", "span", "spans"];
/// So may one with these, unless it is a field of the row itself, where it more likely numbers rows.
const PLACE_WORDS: [&str; 12] = [
    "from",
    "to",
    "pos",
    "position",
    "positions",
    "index",
    "indices",
    "idx",
    "loc",
    "location",
    "range",
    "char",
];
/// A key with one of these counts something else.
const OTHER_WORDS: [&str; 9] =
    ["id", "time", "ms", "date", "year", "page", "line", "count", "version"];
/// Beside `index`, one of these says that it numbers records, as LangExtract's `group_index` does.
const RECORD_WORDS: [&str; 9] =
    ["extraction", "group", "row", "doc", "document", "chunk", "class", "label", "annotator"];

/// A key with one of these words classifies or identifies a span. The label `date` on the word
/// "date" is no copy of it.
const LABEL_WORDS: [&str; 17] = [
    "label", "labels", "type", "tag", "tags", "class", "classes", "category", "group", "id",
    "status", "path", "source", "ner", "role", "choices", "taxonomy",
];

/// A key with one of these words quotes its span, however plain the text is.
const QUOTE_WORDS: [&str; 10] =
    ["text", "word", "quote", "value", "exact", "surface", "mention", "raw", "string", "content"];
/// Unless it has one of these, and so holds a database's name for the span.
const NORMAL_WORDS: [&str; 5] = ["norm", "normalized", "normalised", "canonical", "preferred"];

/// A key with one of these words holds what a tool made up or counted.
#[rustfmt::skip]
const BOOKKEEPING_WORDS: [&str; 22] = [
    "id", "ids", "uuid", "hash", "created", "updated", "timestamp", "version", "line", "page", "count",
    "score", "length", "len", "index", "idx", "head", "child", "links", "task", "project", "by",
];

/// Under a key with one of these words, even a small number is a fact from the text.
const FACT_WORDS: [&str; 9] =
    ["age", "day", "month", "room", "bed", "ward", "number", "num", "code"];

/// A key with one of these words may tell one document from another.
const ID_WORDS: [&str; 7] = ["id", "ids", "uid", "uuid", "guid", "docid", "pmid"];

pub(super) fn is_label(key: &str) -> bool {
    key == "entity" || has_word(key)(&LABEL_WORDS)
}

pub(super) fn is_quote(key: &str) -> bool {
    let has = has_word(key);
    has(&QUOTE_WORDS) && !has(&NORMAL_WORDS)
}

pub(super) fn is_id(key: &str) -> bool {
    has_word(key)(&ID_WORDS)
}

/// Whether a key says that it holds offsets.
pub(super) fn names_offsets(key: &str, is_nested: bool) -> bool {
    let has = has_word(key);
    let numbers_records = has(&["index", "idx"]) && has(&RECORD_WORDS) && !has(&["char", "token"]);
    let is_place = is_nested && has(&PLACE_WORDS) && !numbers_records;
    (has(&START_WORDS) || has(&END_WORDS) || has(&OFFSET_WORDS) || is_place) && !has(&OTHER_WORDS)
}

/// Whether a key says that it holds only starts, or only ends.
pub(super) fn names_one_end(key: &str) -> bool {
    let has = has_word(key);
    has(&START_WORDS) != has(&END_WORDS)
}

/// Tells whether a key, in snake case or camel case, has any of some words.
fn has_word(key: &str) -> impl Fn(&[&str]) -> bool + use<> {
    let mut spaced = String::new();
    for (before, c) in std::iter::once(' ').chain(key.chars()).zip(key.chars()) {
        spaced.extend((c.is_uppercase() && before.is_lowercase()).then_some(' '));
        spaced.push(c.to_ascii_lowercase());
    }
    move |words| spaced.split(|c: char| !c.is_alphabetic()).any(|word| words.contains(&word))
}

/// What a value is to its row.
#[derive(Clone, Copy, Default)]
pub(super) struct Field {
    /// It is a key or a label, from a vocabulary that has ordinary words.
    pub(super) is_vocabulary: bool,
    /// It is a tool's own id, time or count.
    pub(super) is_bookkeeping: bool,
    /// It is a quote, a token or a fact such as an age, so that even a small number counts.
    pub(super) is_telling: bool,
    pub(super) is_id: bool,
    pub(super) is_number: bool,
}

/// What the values under `key` are.
pub(super) fn under(key: &str) -> Field {
    let has = has_word(key);
    Field {
        is_vocabulary: is_label(key) || has(&["pos", "dep", "morph"]),
        is_bookkeeping: has(&BOOKKEEPING_WORDS) || names_offsets(key, false) && !has(&QUOTE_WORDS),
        is_telling: has(&QUOTE_WORDS) || has(&FACT_WORDS),
        is_id: has(&ID_WORDS),
        is_number: false,
    }
}
