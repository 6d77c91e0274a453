//! Histories in memory, beside git on the same history.

use fastrand::Rng;
use serde_json::json;
use textmerge::anchor::Status;
use textmerge::blame_core::Pairing;
use textmerge::document::{Error, History, Origin};
use textmerge::merge::{MergeOptions, RenderOptions};
use textmerge::spanshift_core::{ByteOffset, Span};

use crate::merge::edited;
use crate::merge_command::merge_tree;
use crate::support::{Commit, Repo, git_at_least};

type Page = History<String>;

/// A line that is new, or now and then one of a few that repeat.
fn fresh(rng: &mut Rng) -> String {
    match rng.u32(0..8) {
        0 => "\n".to_owned(),
        _ => format!("w{} and w{} or w{}\n", rng.u16(..), rng.u16(..), rng.u16(..)),
    }
}

fn changed(rng: &mut Rng, text: &str) -> String {
    let mut lines: Vec<String> = text.split_inclusive('\n').map(str::to_owned).collect();
    if let Some(line) = rng.choice(&mut lines) {
        *line = line.replacen(["and", "or"][rng.usize(0..2)], "but", 1);
    }
    edited(rng, &lines, fresh).concat()
}

fn merge_of(page: &Page, ours: &str, theirs: &str) -> String {
    page.merge(ours, theirs, &Default::default(), &Default::default()).unwrap().text
}

/// Revisions `r0`, `r1`, ... on a few branches that often merge each other, crosswise too.
pub(crate) fn tangle(rng: &mut Rng, len: usize) -> Page {
    let mut page = Page::new();
    page.add("r0".into(), [], (0..40).map(|_| fresh(rng)).collect::<String>()).unwrap();
    for index in 1..len {
        let mut parents: Vec<String> = (0..rng.usize(1..3))
            .map(|_| format!("r{}", rng.usize(index.saturating_sub(5)..index)))
            .collect();
        parents.dedup();
        let text = match &parents[..] {
            [ours, theirs] if rng.u32(0..5) > 0 => {
                let merged = merge_of(&page, ours, theirs);
                let lines = merged.split_inclusive('\n');
                lines.filter(|line| !line.starts_with(['<', '=', '>'])).collect()
            }
            [_, theirs] => page.text(theirs).unwrap(),
            _ => changed(rng, &page.text(&parents[0]).unwrap()),
        };
        page.add(format!("r{index}"), parents, text).unwrap();
    }
    page
}

/// The same history in git, with the text in the file `f`. Git orders several merge bases by their
/// dates, so the commits are made in the order of a log, which is the same on every replica.
pub(crate) fn in_git(page: &Page) -> Repo {
    let (mut repo, mut log) = (Repo::new(), Vec::new());
    page.write_log::<str>([], &mut log).unwrap();
    let page = Page::read_json(&log).unwrap();
    repo.import(page.revisions().map(|id| {
        let parents: Vec<&str> = page.parents(id).unwrap().into_iter().map(|p| &**p).collect();
        Commit::new(id, &parents.join(" ")).file("f", page.text(id).unwrap())
    }));
    repo
}

/// The commit and the original line of each line, from git.
pub(crate) fn git_blame(repo: &Repo, revision: &str, path: &str) -> Vec<(String, u32)> {
    let blame = repo.git(&["blame", "--line-porcelain", revision, "--", path]);
    let headers = blame.lines().filter_map(|line| match line.split(' ').collect::<Vec<_>>()[..] {
        [commit, original, _, ..] if commit.len() == 40 && !commit.starts_with('\t') => {
            Some((commit.to_owned(), original.parse().unwrap()))
        }
        _ => None,
    });
    headers.collect()
}

pub(crate) fn late_pair(rng: &mut Rng, len: usize) -> [String; 2] {
    [(); 2].map(|()| format!("r{}", rng.usize(len / 2..len)))
}

#[test]
fn blame_bases_and_merges_are_those_of_git() {
    let mut rng = Rng::with_seed(1);
    let mut criss_cross = 0;
    for _ in 0..4 {
        let page = tangle(&mut rng, 40);
        let repo = in_git(&page);
        for _ in 0..15 {
            let [ours, theirs] = &late_pair(&mut rng, 40);
            let blame = page.blame(ours).unwrap().into_iter();
            let blame: Vec<_> =
                blame.map(|o| (repo.id(o.revision).to_owned(), o.line.get())).collect();
            assert_eq!(blame, git_blame(&repo, ours, "f"));

            let bases = page.merge_bases(ours, theirs).unwrap();
            let gits = repo.git(&["merge-base", "--all", ours, theirs]);
            assert_eq!(bases.len(), gits.lines().count());
            assert!(bases.iter().all(|base| gits.contains(repo.id(base))));
            criss_cross += usize::from(bases.len() > 1);

            let (text, is_clean) = merge_tree(&repo, ours, theirs, "f");
            if is_clean || git_at_least(2, 56) {
                assert_eq!(merge_of(&page, ours, theirs), text, "{ours} {theirs}");
            }
        }
    }
    assert!(criss_cross >= 3, "{criss_cross}");
}

#[test]
fn the_merged_blame_is_the_blame_after_adding_the_merge() {
    let mut rng = Rng::with_seed(2);
    let page = tangle(&mut rng, 40);
    for _ in 0..100 {
        let [ours, theirs] = late_pair(&mut rng, 40);
        let options = MergeOptions::default().words(rng.bool());
        let merged = page.merge(&ours, &theirs, &options, &RenderOptions::default()).unwrap();
        let mut later = page.clone();
        later.add("merge".into(), [ours, theirs], &merged.text).unwrap();
        let blame = later.blame("merge").unwrap().into_iter();
        let inherited = |origin: &Origin<&String>| origin.revision != "merge";
        assert_eq!(merged.origins, blame.map(|o| Some(o).filter(inherited)).collect::<Vec<_>>());
    }
}

/// One span on each `w123` of `text`.
fn word_spans(text: &str) -> Vec<Span<ByteOffset>> {
    let span = |(start, _)| {
        let len = text[start..].find([' ', '\n']).unwrap();
        Span::between(ByteOffset(start), ByteOffset(start + len))
    };
    text.match_indices('w').map(span).collect()
}

#[test]
fn an_intact_span_covers_the_same_text() {
    let mut rng = Rng::with_seed(3);
    let page = tangle(&mut rng, 30);
    let mut intact = 0;
    for _ in 0..40 {
        let [ours, theirs] = &late_pair(&mut rng, 30);
        let texts = [ours, theirs].map(|id| page.text(id).unwrap());
        let spans = texts.each_ref().map(|text| word_spans(text));
        let (options, render) = (MergeOptions::default().words(rng.bool()), Default::default());
        let result = page
            .annotated_merge((ours, &spans[0]), (theirs, &spans[1]), &options, &render)
            .unwrap();
        let merged = &result.merged.text;
        for (side, placed) in [result.our_spans, result.their_spans].into_iter().enumerate() {
            for (old, new) in spans[side].iter().zip(placed) {
                let quote = &texts[side][old.range()];
                if matches!(new.status, Status::Kept | Status::Moved) {
                    assert_eq!(&merged[new.span.range()], quote);
                    intact += 1;
                } else if new.status == Status::Deleted {
                    assert!(!merged.split([' ', '\n']).any(|word| word == quote), "{quote}");
                }
            }
        }
    }
    assert!(intact > 4000, "{intact}");
}

#[test]
fn a_span_in_a_conflict_stays_on_its_own_side() {
    let mut page = Page::new();
    page.add("base".into(), [], "Intro.\nWe flew to Paris in May.\nEnd.\n").unwrap();
    for (id, month) in [("a", "June"), ("b", "July")] {
        page.add(
            id.into(),
            ["base".into()],
            format!("Intro.\nWe flew to Paris in {month}.\nEnd.\n"),
        )
        .unwrap();
    }
    let paris = [Span::between(ByteOffset(18), ByteOffset(23))];
    let (options, render) = Default::default();
    let result = page.annotated_merge(("a", &paris), ("b", &paris), &options, &render).unwrap();
    let text = &result.merged.text;
    assert!(text[result.our_spans[0].span.range().start..].starts_with("Paris in June"));
    assert!(text[result.their_spans[0].span.range().start..].starts_with("Paris in July"));
}

#[test]
fn spans_in_generated_conflicts_stay_on_their_own_lines() {
    let line_of = |text: &str, at: usize| text[..at].matches('\n').count() as u32;
    let mut rng = Rng::with_seed(6);
    let page = tangle(&mut rng, 30);
    let (mut inside, mut strayed) = (0, Vec::new());
    for _ in 0..60 {
        let [ours, theirs] = &late_pair(&mut rng, 30);
        let texts = [ours, theirs].map(|id| page.text(id).unwrap());
        let spans = texts.each_ref().map(|text| word_spans(text));
        let (options, render) = Default::default();
        let result = page
            .annotated_merge((ours, &spans[0]), (theirs, &spans[1]), &options, &render)
            .unwrap();
        for conflict in &result.merged.conflicts {
            let their_start = conflict.lines.end - 1 - conflict.theirs.len() as u32;
            let sides = [
                (&conflict.ours, conflict.lines.start + 1, &result.our_spans),
                (&conflict.theirs, their_start, &result.their_spans),
            ];
            for (side, (lines, start, placed)) in sides.into_iter().enumerate() {
                for (old, new) in spans[side].iter().zip(placed) {
                    let line = line_of(&texts[side], old.range().start);
                    if lines.contains(&line) {
                        inside += 1;
                        let found = line_of(&result.merged.text, new.span.range().start);
                        strayed.extend((found != start + line - lines.start).then_some(*new));
                    }
                }
            }
        }
    }
    assert!(inside > 500 && strayed.is_empty(), "{} of {inside}: {strayed:?}", strayed.len());
}

#[test]
fn white_space_pairing_is_an_option() {
    for (pairing, author) in [(Pairing::None, 2), (Pairing::Whitespace, 1)] {
        let mut page = History::with_pairing(pairing);
        page.add(1, [], "f(a,b)\n").unwrap();
        page.add(2, [1], "f(a, b)\n").unwrap();
        let page: History<u32> = serde_json::from_value(json!(page)).unwrap();
        assert_eq!(*page.blame(&2).unwrap()[0].revision, author);
    }
}

#[test]
fn a_long_history_is_read_back_and_survives_saving() {
    let mut rng = Rng::with_seed(4);
    let (mut page, mut texts) = (History::new(), vec![String::new()]);
    for id in 0..300_usize {
        texts.push(changed(&mut rng, &texts[id]));
        page.add(id, id.checked_sub(1), &texts[id + 1]).unwrap();
    }
    let loaded: History<usize> = serde_json::from_value(json!(page)).unwrap();
    for (id, text) in texts[1..].iter().enumerate() {
        assert_eq!((&page.text(&id).unwrap(), &loaded.text(&id).unwrap()), (text, text));
        assert_eq!(loaded.blame(&id), page.blame(&id));
    }
}

/// Each round, every replica merges the others' last revisions, and then edits its own line.
fn replicas(count: usize, rounds: usize) -> History<usize> {
    let text = |versions: &[usize]| -> String {
        let line = |(replica, version)| format!("replica {replica} at {version}\n{replica}\n");
        versions.iter().enumerate().map(line).collect()
    };
    let mut page = History::new();
    page.add(0, [], text(&vec![0; count])).unwrap();
    for round in 1..=rounds {
        for replica in 0..count {
            let mut versions = vec![round - 1; count];
            versions[replica] = round;
            let parents = (0..count).map(|p| if round == 1 { 0 } else { (round - 1) * count + p });
            page.add(round * count + replica, parents, text(&versions)).unwrap();
        }
    }
    page
}

#[test]
fn endless_criss_crosses_neither_overflow_nor_explode() {
    for (count, rounds) in [(2, 3000), (3, 100)] {
        let page = replicas(count, rounds);
        let (ours, theirs) = (rounds * count, rounds * count + 1);
        let merged = page.merge(&ours, &theirs, &Default::default(), &Default::default()).unwrap();
        let expected = format!("replica 0 at {rounds}\n0\nreplica 1 at {rounds}\n1\n");
        assert!(merged.text.starts_with(&expected) && merged.conflicts.is_empty());
        assert_eq!(merged.bases.len(), count);
    }
}

#[test]
fn bad_revisions_and_spans_are_named() {
    let mut page = History::new();
    page.add(1, [], "a\n").unwrap();
    assert_eq!(page.add(1, [], "b\n"), Err(Error::DuplicateRevision { revision: "1".into() }));
    assert!(matches!(page.add(2, [2], "b\n"), Err(Error::UnknownParent { .. })));
    assert_eq!(page.text(&2).unwrap_err().to_string(), "unknown revision '2'");
    let past_the_end = [Span::between(ByteOffset(0), ByteOffset(9))];
    assert!(matches!(page.carry_spans(&1, &1, &past_the_end), Err(Error::Spans { .. })));
    assert_eq!(page.revisions().len(), 1);
}

const SAMPLE: &str = include_str!("../samples/history-v1.json");

#[test]
fn the_stored_sample_opens_and_is_what_is_written() {
    let page: Page = serde_json::from_str(SAMPLE).unwrap();
    assert_eq!(page.text("both").unwrap(), "Café\n  is\nhot\n");
    let authors: Vec<_> = page.blame("both").unwrap().iter().map(|o| o.revision).collect();
    assert_eq!(authors, ["bo", "ada", "cy"]);
    assert_eq!(json!(page), serde_json::from_str::<serde_json::Value>(SAMPLE).unwrap());
}

#[test]
fn a_damaged_or_newer_file_is_refused() {
    let cases = [
        (r#""version": 1"#, r#""version": 2"#, "format version 2"),
        (r#""end": 3"#, r#""end": 4"#, "edits of revision 'cy'"),
        (r#""start": 2"#, r#""start": 9"#, "edits of revision 'cy'"),
        (r#"["bo", "cy"]"#, r#"["bo", "di"]"#, "unknown parent 'di'"),
        (r#""id": "cy""#, r#""id": "bo""#, "'bo' has already been added"),
    ];
    for (good, bad, message) in cases {
        let error = serde_json::from_str::<Page>(&SAMPLE.replacen(good, bad, 1)).unwrap_err();
        assert!(error.to_string().contains(message), "{error}");
    }
}
