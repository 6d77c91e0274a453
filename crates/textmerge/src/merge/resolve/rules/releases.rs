//! Both sides added the section of a release to a changelog, or entries to one: keep all.

use bstr::ByteSlice;
use foldhash::HashSet;

use crate::merge::resolve::items::slide_down;
use crate::merge::resolve::overlap::{BASE, Overlap, indentation, is_blank};
use crate::merge::resolve::version::Version;
use crate::merge::resolve::words::split;

/// How far up a heading is sought.
const MAX_SECTION_LINES: usize = 1000;

/// Sorts as a release does: one with no number yet comes after all others.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Release {
    Numbered(Version),
    Unreleased,
}

pub(super) fn settle(overlap: &Overlap) -> Option<Vec<u8>> {
    sections(overlap).or_else(|| entries(overlap))
}

/// Both sides added to the list of changes of one release: ours, then theirs.
fn entries(overlap: &Overlap) -> Option<Vec<u8>> {
    let is_entry = |line: &[u8]| matches!(line.trim_ascii_start(), [b'-' | b'*', b' ', ..]);
    let (shift, [ours, theirs]) = overlap.whole_insertions(|lines| {
        let mut lines = lines.iter().filter(|line| !is_blank(line));
        lines.next().is_some_and(|first| {
            let is_inside = |line: &[u8]| indentation(line).len() > indentation(first).len();
            is_entry(first) && lines.all(|line| is_entry(line) || is_inside(line))
        })
    })?;
    release_above(overlap)?;
    // An entry that both have would be there twice.
    let our_entries: HashSet<&[u8]> = ours.iter().copied().filter(|line| is_entry(line)).collect();
    if theirs.iter().any(|line| our_entries.contains(line)) {
        return None;
    }
    // A blank line that only one side has after its entries ends the list, so it comes last.
    let ends_list = |lines: &[&[u8]]| lines.last().is_some_and(|line| is_blank(line));
    let blanks = ours.iter().rev().take_while(|line| is_blank(line)).count();
    let (first, last) = ours.split_at(ours.len() - if ends_list(&theirs) { 0 } else { blanks });
    slide_down([first, &theirs, last].into_iter().flatten().copied(), shift)
}

fn sections(overlap: &Overlap) -> Option<Vec<u8>> {
    let (shift, blocks) = overlap.whole_insertions(|lines| heading(lines).is_some())?;
    let mut sections = Vec::new();
    for block in &blocks {
        let starts: Vec<usize> =
            (0..block.len()).filter(|&at| heading(&block[at..]).is_some()).collect();
        let ends = starts.iter().skip(1).copied().chain([block.len()]);
        for (&start, end) in starts.iter().zip(ends) {
            sections.push((heading(&block[start..])?, &block[start..end]));
        }
    }
    sections.sort_by(|a, b| b.0.cmp(&a.0));
    sections.dedup();
    if sections.array_windows().any(|[a, b]| a.0 == b.0) {
        return None;
    }
    if release_above(overlap).is_some_and(|release| release < sections[0].0) {
        sections.reverse();
    }
    slide_down(sections.into_iter().flat_map(|(_, lines)| lines).copied(), shift)
}

fn release_above(overlap: &Overlap) -> Option<Release> {
    let mut above: Vec<&[u8]> = overlap.above(BASE).take(MAX_SECTION_LINES).collect();
    above.reverse();
    (0..above.len()).rev().find_map(|at| heading(&above[at..]))
}

/// The release that the first of `lines` is the heading of: `## [1.2.0] - 2020-01-02`, or
/// `Version 1.2` above a rule.
fn heading(lines: &[&[u8]]) -> Option<Release> {
    let line = lines.first()?.trim_ascii_end();
    let is_rule = |next: &&[u8]| {
        let next = next.trim_ascii_end();
        next.len() >= 3 && next.iter().all(|it| *it == next[0] && b"=-~^*#".contains(it))
    };
    let is_marked =
        line.starts_with(b"#") || line.starts_with(b"=") || lines.get(1).is_some_and(is_rule);
    if !is_marked && !line.first().is_some_and(u8::is_ascii_alphanumeric) {
        return None;
    }
    let tokens = split(line).into_iter().map(|span| &line[span.start as usize..span.end as usize]);
    // A heading names its release at once: after its marks, and a word such as `Version` at most.
    let mut words = tokens.filter(|token| token.iter().any(u8::is_ascii_alphanumeric));
    let first = words.next()?;
    let is_named = [&b"version"[..], b"release"].iter().any(|it| first.eq_ignore_ascii_case(it));
    let is_plain = (is_named || Version::find(first).is_some()) && line.starts_with(first);
    if is_marked && first.to_ascii_lowercase().starts_with_str("unreleased") {
        return Some(Release::Unreleased);
    }
    let mut versions = [first].into_iter().chain(words.take(1)).filter_map(Version::find);
    versions.next().filter(|_| is_marked || is_plain).map(|(_, version)| Release::Numbered(version))
}
