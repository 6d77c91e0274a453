//! What a merge of prose has more often than the changes of its sides allow.
//!
//! It is found by counting, so it does not depend on how the texts were aligned or parsed.

use std::ops::Range;

use bstr::ByteSlice;
use foldhash::HashMap;

use crate::tree::words::runs_of_letters;

/// The first line of the base that meets one of `places`, and of whose words `result` has `percent`
/// too often, with one of those words. `texts` are the base, ours and theirs. `places` are in order.
///
/// One word is no evidence: both sides may delete a `the`, while one writes another elsewhere.
pub(super) fn line<'a>(
    [base, ours, theirs]: [&'a [u8]; 3],
    result: &[u8],
    places: Vec<Range<usize>>,
    percent: usize,
) -> Option<(Range<usize>, &'a [u8])> {
    places.first()?;
    let counts = count([base, ours, theirs, result].map(words));
    let is_surplus = |word: &&[u8]| {
        let [base, ours, theirs, result] = counts[word];
        // Where both have fewer, they may have deleted the same ones.
        result > (ours + theirs).saturating_sub(base).max(ours.min(theirs))
    };
    let mut end = 0;
    base.lines_with_terminator().find_map(|line| {
        let start = end;
        end += line.len();
        places.get(places.partition_point(|it| it.end <= start)).filter(|it| it.start < end)?;
        let surplus: Vec<_> = words(line).filter(is_surplus).collect();
        let word = *surplus.first()?;
        (100 * surplus.len() >= percent * words(line).count()).then_some((start..end - 1, word))
    })
}

/// A key that the front matter of `result` has twice, and that of neither side.
pub(super) fn key<'a>([base, ours, theirs]: [&'a [u8]; 3], result: &'a [u8]) -> Option<&'a [u8]> {
    let counts = count([base, ours, theirs, result].map(keys));
    keys(result).find(|key| matches!(counts[key], [_, 0 | 1, 0 | 1, (2..)]))
}

fn count<'a>(lists: [impl Iterator<Item = &'a [u8]>; 4]) -> HashMap<&'a [u8], [usize; 4]> {
    let mut counts: HashMap<_, [usize; 4]> = HashMap::default();
    for (version, list) in lists.into_iter().enumerate() {
        list.for_each(|word| counts.entry(word).or_default()[version] += 1);
    }
    counts
}

/// The numbers of items and the `x` of a task pass from one line to another, so they are no words.
fn words(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    runs_of_letters(text).filter(|word| *word != b"x" && !word.iter().all(u8::is_ascii_digit))
}

/// The outermost keys of the front matter, each with its colon.
fn keys(text: &[u8]) -> impl Iterator<Item = &[u8]> {
    let mut lines = text.strip_prefix("\u{feff}".as_bytes()).unwrap_or(text).lines();
    let has_head = lines.next() == Some(b"---");
    let head = lines.take_while(move |line| has_head && !matches!(*line, b"---" | b"..."));
    head.filter_map(|line| {
        Some(&line[..=line.find_byte(b':')?]).filter(|key| !b" \t-#".contains(&key[0]))
    })
}
