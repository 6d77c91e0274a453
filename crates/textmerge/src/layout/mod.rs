//! Finds the changed lines whose text is old and only laid out anew, for `--ignore-format`.
//!
//! [`blame_core`] knows no language, and takes these verdicts from its caller. A blame in a git
//! repository has them already. Over texts of your own:
//!
//! ```
//! use textmerge::blame_core::text::{Revisions, TextHistory};
//! use textmerge::blame_core::{Options, blame};
//!
//! let mut revisions = Revisions::default();
//! revisions.add("written", [], 1, "f('a',b)\n");
//! revisions.add("formatted", ["written"], 2, "f(\n    \"a\",\n    b,\n)\n");
//!
//! let mut history = TextHistory::new(revisions).reformatted_by(textmerge::layout::for_file("f.py"));
//! let hunks = blame(&mut history, "formatted", (), &Options::default().ignore_format(true))?;
//! assert!(hunks.iter().all(|hunk| hunk.commit == "written"));
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

// Neighbouring hunks form a `region`, and each region goes through three stages:
//
// 1. `excerpt` cuts both sides into pieces, by the rules that `syntax` has for the language.
// 2. `align` pairs the pieces in order, each at most once.
// 3. `edits` gives up every line that an edit touches, and `trace` follows the others.
//
// A language without such rules is left to `lines`.

mod align;
#[cfg(test)]
mod cases;
mod edits;
mod excerpt;
#[cfg(all(test, feature = "grammars"))]
mod grammars;
#[cfg(feature = "git")]
mod headings;
mod lines;
#[cfg(feature = "git")]
mod names;
#[cfg(feature = "git")]
mod nesting;
mod outline;
#[cfg(feature = "git")]
mod qualifiers;
#[cfg(feature = "git")]
mod refactored;
mod region;
#[cfg(test)]
mod tests;
mod trace;

use std::ops::Range;

use blame_core::diff::{Differ, Lines};
use blame_core::words::Syntax;
use blame_core::{Change, LinePair, RangeSet};
use excerpt::Excerpts;
#[cfg(feature = "git")]
pub(crate) use {
    headings::{function_at, function_name, headings},
    refactored::Verdicts,
};

use crate::syntax::Language;
use crate::syntax::skim::Skimmed;

/// The verdicts on a file of this name, for
/// [`TextHistory::reformatted_by`](blame_core::text::TextHistory::reformatted_by). The name, or else
/// the text's `#!` line, tells the language.
pub fn for_file(
    name: impl Into<Vec<u8>>,
) -> impl Fn(&Lines, &Lines, &[Change], &[Range<u32>]) -> Vec<LinePair> + Send + Sync + 'static {
    let name = name.into();
    move |old, new, hunks, wanted| {
        reformatted_lines(Language::detect(&name, new.text(), None), old, new, hunks, wanted)
    }
}

/// What a word is in this file: a name if its path or `#!` line tells a language that is code, and
/// otherwise a word of prose.
pub fn word_syntax(path: &[u8], text: &[u8]) -> Syntax {
    Language::detect(path, text, None).words()
}

/// Pairs each line of `hunks` that changed in layout alone with its old line, in order of new line.
///
/// A joined line has a pair for each of its parts, and the parts of a split line share an old
/// line. Lines outside the sorted ranges `wanted` may be left out.
pub(crate) fn reformatted_lines(
    language: &Language,
    old: &Lines,
    new: &Lines,
    hunks: &[Change],
    wanted: &[Range<u32>],
) -> Vec<LinePair> {
    let (old, new) = ((old, &mut Skimmed::default()), (new, &mut Skimmed::default()));
    reformatted_regions(language, old, new, hunks, wanted, |_| true)
}

/// The same, for only the regions that have a hunk which `is_asked`.
fn reformatted_regions(
    language: &Language,
    (old, old_skimmed): (&Lines, &mut Skimmed),
    (new, new_skimmed): (&Lines, &mut Skimmed),
    hunks: &[Change],
    wanted: &[Range<u32>],
    is_asked: impl Fn(&Change) -> bool,
) -> Vec<LinePair> {
    let wanted: RangeSet = wanted.iter().cloned().collect();
    let is_wanted = |lines: &Range<u32>| !lines.is_empty() && wanted.touches(lines);
    if !language.has_layout_rules() {
        return lines::same_lines(
            language,
            old,
            new,
            hunks.iter().filter(|it| is_wanted(&it.new) && is_asked(it)),
        );
    }
    let mut before = Excerpts::new(language, old, old_skimmed);
    let mut after = Excerpts::new(language, new, new_skimmed);
    let (mut found, mut doubtful) = (Vec::new(), Vec::new());
    let mut later = hunks;
    for region in region::regions(old, new, hunks) {
        later = &later[region.len()..];
        if region.iter().all(|h| h.old.is_empty())
            || !region.iter().any(|h| is_wanted(&h.new))
            || !region.iter().any(&is_asked)
        {
            continue;
        }
        let lines = region::with_context(new, region, later.first());
        let changed = region.iter().flat_map(|hunk| hunk.new.clone());
        if is_reindented(old, new, &lines)
            && before.has_free_margins(&lines.old)
            && after.has_free_margins(&lines.new)
        {
            found.extend(
                changed.map(|new| LinePair { new, old: new - lines.new.start + lines.old.start }),
            );
        } else {
            let sought = changed.filter(|&line| wanted.has(line));
            if region::may_hold(old.slice(lines.old.clone()), sought.map(|line| new.line(line))) {
                doubtful.push((region, lines));
            }
        }
    }

    let before = before.cut(doubtful.iter().map(|(_, lines)| lines.old.clone()));
    let after = after.cut(doubtful.iter().map(|(_, lines)| lines.new.clone()));
    let mut differ = Differ::default();
    for (region, lines) in &doubtful {
        let (old, new) = (excerpt::on(&before, &lines.old), excerpt::on(&after, &lines.new));
        let pairs = align::align(old, new, &mut differ);
        trace::trace(old, new, &pairs, lines, region, &mut found);
    }
    found.sort_unstable();
    found
}

/// Whether only the white space around each line changed, which needs no pieces to see.
fn is_reindented(old: &Lines, new: &Lines, lines: &Change) -> bool {
    let same = |(before, after)| {
        let (old, new) = (old.line(before), new.line(after));
        // A space after a `\` undoes the continuation.
        let is_continued = |line: &[u8]| line.ends_with(b"\\\n") || line.ends_with(b"\\\r\n");
        old.trim_ascii() == new.trim_ascii() && is_continued(old) == is_continued(new)
    };
    lines.old.len() == lines.new.len() && lines.old.clone().zip(lines.new.clone()).all(same)
}
