//! Tags such as `<PERSON>` and masks such as `XXXX`. They tell a de-identification from a
//! correction, and show what it hid even where there is no span.

use std::ops::Range;

use blame_core::diff::{Algorithm, Differ, Interner, Whitespace};
use foldhash::HashMap;
use unicode_segmentation::UnicodeSegmentation;

use super::copies::Replacement;

/// The longest name of a tag, in bytes. `<US_DRIVER_LICENSE_12>` has a third of it.
const LONGEST_TAG: usize = 64;

/// The shortest tag in small letters, as in `[name]`. `[sic]` and `<b>` are none.
const SHORTEST_SMALL_TAG: usize = 4;

/// A longer stretch, such as a paragraph that was also moved, is cut into pieces of so many words.
/// That bounds the time to look for each, and is well over the length of a name.
const LONGEST_STRETCH: usize = 64;

/// The bytes of each tag and mask in `text`, in order.
fn find(text: &str) -> impl Iterator<Item = Range<usize>> {
    let mut end = 0;
    text.match_indices(['<', '[', '{', 'X', 'x', '*', '#', '█', '■', 'R']).filter_map(
        move |(at, _)| {
            let rest = Some(&text[at..]).filter(|_| at >= end)?;
            let starts_word = !text[..at].ends_with(|c: char| c.is_ascii_alphanumeric());
            end = at + tag_len(rest).or_else(|| mask_len(rest).filter(|_| starts_word))?;
            Some(at..end)
        },
    )
}

fn tag_len(text: &str) -> Option<usize> {
    let (_, close) =
        [('<', b'>'), ('[', b']'), ('{', b'}')].into_iter().find(|it| text.starts_with(it.0))?;
    let end = text.bytes().take(LONGEST_TAG).position(|byte| byte == close)?;
    let name = &text[1..end];
    // Words in brackets are also links and asides. MIMIC has `[**First Name 12**]`.
    let is_word = name.len() >= SHORTEST_SMALL_TAG && !name.contains(' ');
    let is_tag = name.contains(char::is_alphabetic)
        && name.chars().all(|c| c.is_alphanumeric() || "_-:* ".contains(c))
        && (!name.contains(char::is_lowercase) || is_word || name.starts_with("**"))
        && !text[end + 1..].starts_with('(');
    is_tag.then_some(end + 1)
}

fn mask_len(text: &str) -> Option<usize> {
    let (after, fewest) = match text.chars().next()? {
        'R' => (text.strip_prefix("REDACTED")?, 1),
        first @ ('█' | '■') => (text.trim_start_matches(first), 1),
        first @ ('X' | 'x') => (text.trim_start_matches(first), 2),
        // Two of these are Markdown.
        first @ ('*' | '#') => (text.trim_start_matches(first), 3),
        _ => return None,
    };
    let len = text.len() - after.len();
    (len >= fewest && !after.starts_with(|c: char| c.is_ascii_alphanumeric())).then_some(len)
}

/// The tags and masks of which `new` has more than `old`.
pub(super) fn added(old: &str, new: &str) -> Vec<Range<usize>> {
    let mut masks: Vec<_> = find(new).collect();
    if !masks.is_empty() {
        let mut surplus = HashMap::<&str, isize>::default();
        masks.iter().for_each(|at| *surplus.entry(&new[at.clone()]).or_default() += 1);
        find(old).for_each(|at| *surplus.entry(&old[at]).or_default() -= 1);
        masks.retain(|at| surplus[&new[at.clone()]] > 0);
    }
    masks
}

/// The stretches of `old` that gave way to a tag or a mask, by a diff of words.
pub(super) fn stretches<'a>(old: &'a str, new: &'a str) -> Vec<Replacement<'a>> {
    let masks = if old == new { Vec::new() } else { added(old, new) };
    if masks.is_empty() {
        return Vec::new();
    }
    let [old_words, new_words] = [old, new].map(|text| {
        Vec::from_iter(text.split_word_bound_indices().filter(|(_, word)| !word.trim().is_empty()))
    });
    let mut interner = Interner::new(Whitespace::Exact);
    let [old_tokens, new_tokens] = [&old_words, &new_words].map(|words| {
        Vec::from_iter(words.iter().map(|(_, word)| interner.intern(word.as_bytes())))
    });
    let bytes = |words: &[(usize, &str)]| {
        let (last, word) = words.last()?;
        Some(words[0].0..last + word.len())
    };
    let mut found = Vec::new();
    for hunk in Differ::default().diff(&old_tokens, &new_tokens, Algorithm::Myers) {
        let [removed, added] = [&hunk.old, &hunk.new].map(|it| it.start as usize..it.end as usize);
        let Some(added) = bytes(&new_words[added]) else { continue };
        let next = masks.get(masks.partition_point(|mask| mask.end <= added.start));
        if let Some(mask) = next.filter(|mask| mask.start < added.end) {
            let pieces = old_words[removed].chunks(LONGEST_STRETCH).filter_map(bytes);
            found.extend(pieces.map(|at| Replacement { old: &old[at], new: &new[mask.clone()] }));
        }
    }
    found
}
