//! Changelogs, in which an entry must stay under the release that it was written for.

use bstr::ByteSlice;
use foldhash::HashMap;

use crate::merge::resolve::overlap::{BASE, OURS, THEIRS};
use crate::merge::resolve::version::Version;
use crate::tree::words::{runs_of_letters, split};
use crate::tree::{Id, ROOT, Traits, Tree};

/// What a heading says of a release that has not shipped.
const UNSHIPPED: [&str; 6] = ["unreleased", "development", "upcoming", "head", "next", "tbd"];

/// Sorts as a release does: one with no number yet comes after all others.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Release {
    Numbered(Version),
    Unreleased,
}

impl Release {
    /// The release that the section `id` is about: `## [1.2.0] - 2020-01-02`, or `Version 1.2`.
    pub(super) fn of(tree: &Tree, id: Id) -> Option<Self> {
        let heading = tree[id].is(Traits::SECTION).then(|| tree.text(id + 1))?;
        let tokens =
            split(heading).into_iter().map(|span| &heading[span.start as usize..span.end as usize]);
        // A heading names its release at once: after a word or two, such as `Rails` or `Version`.
        let mut words = tokens.filter(|token| token.iter().any(u8::is_ascii_alphanumeric)).take(3);
        let numbered = words.find_map(Version::find).map(|(_, version)| Self::Numbered(version));
        numbered.or(is_unshipped(heading).then_some(Self::Unreleased))
    }

    pub(super) fn is_other_stage(&self, other: &Self) -> bool {
        matches!((self, other), (Self::Numbered(a), Self::Numbered(b)) if a != b && a.is_same_release(b))
    }
}

fn is_unshipped(heading: &[u8]) -> bool {
    let heading = heading.to_ascii_lowercase();
    runs_of_letters(&heading).any(|word| UNSHIPPED.iter().any(|it| word == it.as_bytes()))
}

/// Whether the file is a changelog, by its name or by having sections for numbered releases.
pub(super) fn is_changelog(path: &[u8], tree: &Tree) -> bool {
    let path = path.to_ascii_lowercase();
    let names = ["change", "history", "news", "release", "relnotes", "whatsnew"];
    let is_prose = tree.subtree(ROOT).take(8).any(|id| tree[id].is(Traits::PROSE));
    let name = path.rsplit_str("/").take(2).collect::<Vec<_>>().concat();
    is_prose && (names.iter().any(|it| name.contains_str(it)) || has_releases(tree))
}

/// Whether some sections are about numbered releases. `1.1 Scope` and then `1.2 Terms` are an outline.
fn has_releases(tree: &Tree) -> bool {
    let releases = tree.subtree(ROOT).filter_map(|id| Some((Release::of(tree, id)?, id)));
    let releases: Vec<_> = releases.filter(|(it, _)| *it != Release::Unreleased).collect();
    let is_outline = releases.len() > 1
        && releases.is_sorted()
        && releases.iter().all(|&(_, id)| tree[id + 2].is(Traits::MARKER));
    !releases.is_empty() && !is_outline
}

/// Whether a side of a changelog in XML or the like took away a mark of an unshipped release. Its
/// entries are not known as such, so nothing shows that the other side's stay out of that release.
pub(super) fn ships_unseen(path: &[u8], trees: [&Tree; 3]) -> bool {
    let name = path.rsplit_str("/").next().unwrap_or(path).to_ascii_lowercase();
    let is_mark = |word: &&[u8]| {
        [&b"unreleased"[..], b"tbd", b"snapshot"].iter().any(|it| word.eq_ignore_ascii_case(it))
    };
    let marks = |version: usize| runs_of_letters(trees[version].source).filter(is_mark).count();
    name.starts_with(b"change") && marks(OURS).min(marks(THEIRS)) < marks(BASE)
}

/// Whether `result` has an entry under a release that has shipped, and that is not the one under
/// which a side added it. The other side then cut the release in the meantime.
pub(super) fn misfiles_an_entry(trees: [&Tree; 3], result: &Tree) -> bool {
    let [base, ours, theirs] = [BASE, OURS, THEIRS].map(|version| entries(trees[version]));
    entries(result).iter().filter(|(entry, _)| !base.contains_key(*entry)).any(
        |(entry, headings)| {
            let is_given = |heading| {
                [&ours, &theirs]
                    .iter()
                    .filter_map(|side| side.get(entry))
                    .any(|own| own.contains(heading))
            };
            // An entry that neither side has was edited by both, and stays where it was.
            let is_new = ours.contains_key(entry) || theirs.contains_key(entry);
            let has_shipped = |heading: &Option<&[u8]>| heading.is_some_and(|it| !is_unshipped(it));
            // One side shipped what the other still announces.
            let is_doubled = [&ours, &theirs]
                .iter()
                .all(|side| side.get(entry).is_some_and(|own| own.len() < headings.len()))
                && !headings.iter().all(has_shipped);
            is_new
                && headings
                    .iter()
                    .any(|heading| (is_doubled || !is_given(heading)) && has_shipped(heading))
        },
    )
}

/// For the hash of each entry, what names the release above each place that it has.
fn entries<'a>(tree: &Tree<'a>) -> HashMap<u64, Vec<Option<&'a [u8]>>> {
    let (mut entries, mut release) = (HashMap::<_, Vec<_>>::default(), None);
    let is_text =
        |&id: &Id| tree[id].is(Traits::PROSE) && !tree[tree[id].parent()].is(Traits::PROSE);
    for id in tree.subtree(ROOT).filter(is_text) {
        if Release::of(tree, id.saturating_sub(1)).is_some() || names_release(tree.text(id)) {
            release = Some(tree.text(id));
        } else {
            entries.entry(tree[id].hash).or_default().push(release);
        }
    }
    entries
}

/// Whether a paragraph does the work of a heading: `**1.2.0**`, `Unreleased` or `Released 2020-01-02`.
fn names_release(text: &[u8]) -> bool {
    let text = text.to_ascii_lowercase();
    let text = text.trim_start_with(|it| !it.is_alphanumeric());
    let rest = ["version ", "released ", "release ", "v"]
        .iter()
        .find_map(|cue| text.strip_prefix(cue.as_bytes()));
    let number = rest.unwrap_or(text);
    let digits = number.iter().take_while(|it| it.is_ascii_digit()).count();
    let starts_with_number =
        digits > 0 && matches!(number[digits..], [b'.' | b'-', b'0'..=b'9', ..]);
    text.len() < 60
        && (starts_with_number
            || ["unreleased", "released", "tbd", "upcoming"]
                .iter()
                .any(|it| text.starts_with_str(it)))
}
