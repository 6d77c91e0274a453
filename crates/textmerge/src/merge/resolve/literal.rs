//! A string or a comment that both sides changed. Its lines may merge as git merges them, and its
//! words only if it is prose.

use blame_core::diff::Lines;
use bstr::ByteSlice;

use super::judge::{Judge, Side};
use super::overlap::Overlap;
use super::rules::words;
use super::site::Site;
use crate::merge::{Merge, MergeOptions, RegionKind, RenderOptions, Rules};
use crate::tree::{Parser, Reader};

/// A shorter string is a value or a command more often than a sentence.
const SENTENCE_WORDS: usize = 4;

/// Prose has at least so many words for each number, path or option. Commands have fewer.
const WORDS_PER_OTHER: usize = 4;

/// A string of so many lines is a document. Queries and commands are nearly always shorter.
const DOCUMENT_LINES: usize = 20;

/// The merge of the base, ours and theirs, if it is safe to make.
pub(super) fn merge(texts: [&[u8]; 3], is_comment: bool) -> Option<Vec<u8>> {
    let [base, ours, theirs] = texts;
    let by_lines = Merge::new(base, ours, theirs, &MergeOptions::default()).ok()?;
    if by_lines.is_clean() {
        return Some(by_lines.render(&RenderOptions::default()).text);
    }
    let files = texts.map(Lines::new);
    let merged = (is_comment || is_prose(texts, &by_lines))
        .then(|| words::settle(&Site::new(Overlap::whole(&files))))??;
    has_merged_words(texts, &merged).then_some(merged)
}

/// Whether `result` is their merge. In a comment, white space does not count.
pub(super) fn is_merge(texts: [&[u8]; 3], is_comment: bool, result: &[u8]) -> bool {
    is_comment && has_merged_words(texts, result)
        || merge(texts, is_comment).is_some_and(|merged| merged == result)
}

/// Whether a string is words with spaces between, and has no place for a value, nor any code.
///
/// A document may have many names in it, such as `utf8`. But the lines in conflict must be mostly
/// words themselves: `add r1, r2` is code, whatever stands around it.
fn is_prose(texts: [&[u8]; 3], by_lines: &Merge<'_>) -> bool {
    let is_text = |text: &[u8]| {
        let Census { words, names, others } = Census::of(text);
        let others = others + if text.lines().count() < DOCUMENT_LINES { names } else { 0 };
        words >= SENTENCE_WORDS
            && words >= WORDS_PER_OTHER * others
            && !text.iter().any(|byte| b"%{$\\=<|".contains(byte))
    };
    let is_mostly_words = |text: &[u8]| {
        let Census { words, names, others } = Census::of(text);
        words > names + others || names + others == 0
    };
    let conflicts = by_lines.regions().filter(|region| region.kind == RegionKind::Conflict);
    texts.into_iter().all(is_text)
        && conflicts
            .flat_map(|it| [it.base.text, it.ours.text, it.theirs.text])
            .all(is_mostly_words)
}

/// What stands between the spaces of a text.
#[derive(Default)]
struct Census {
    words: usize,
    /// Words with digits after their first letter.
    names: usize,
    /// Numbers, paths, options, keywords in capitals and all else.
    others: usize,
}

impl Census {
    fn of(text: &[u8]) -> Self {
        let mut census = Self::default();
        for word in text.split(u8::is_ascii_whitespace).filter(|word| !word.is_empty()) {
            let word = word.trim_with(|it| "\"'().,:;!?".contains(it));
            let is_letters = word.chars().all(|it| it.is_alphabetic() || "'’-".contains(it));
            let is_name = word.first().is_some_and(u8::is_ascii_lowercase)
                && word.iter().all(u8::is_ascii_alphanumeric);
            if is_letters && !word.starts_with(b"-") && !word.iter().all(u8::is_ascii_uppercase) {
                census.words += 1;
            } else if is_name {
                census.names += 1;
            } else {
                census.others += 1;
            }
        }
        census
    }
}

fn has_merged_words(texts: [&[u8]; 3], result: &[u8]) -> bool {
    let mut parser = Parser::new(Reader::Words);
    let ([Some(base), Some(ours), Some(theirs)], Some(result)) =
        (texts.map(|text| parser.read(text)), parser.read(result))
    else {
        return false;
    };
    let sides = [ours, theirs].map(|tree| Side::new(&base, tree));
    Judge::new(&base, sides.each_ref(), Rules::NONE, b"").check(&result).is_ok()
}

#[cfg(all(test, feature = "grammars"))]
mod tests {
    use super::*;
    use crate::tree::BYTES_READ;

    #[test]
    fn many_conflicts_in_one_long_string_are_read_a_few_times_in_all() {
        let text = |first: &str, last: &str| {
            let lines = (0..300).map(|n| format!("{first}{n} is one and {last}{n}\nthen {n}th\n"));
            format!("x = \"\"\"{}\n{}\"\"\"\n", "word ".repeat(300), String::from_iter(lines))
        };
        let [base, ours, theirs] = [text("a", "b"), text("x", "b"), text("a", "y")];
        let options = MergeOptions::default().resolve(Rules::KEEPING).path("a.py");
        BYTES_READ.set(0);
        let merge = Merge::new(base.as_bytes(), ours.as_bytes(), theirs.as_bytes(), &options);
        assert_eq!(
            merge.unwrap().render(&RenderOptions::default()).text,
            text("x", "y").as_bytes()
        );
        assert!((4..20).contains(&(BYTES_READ.get() / base.len())), "{}", BYTES_READ.get());
    }
}
