//! Words in a history in memory, and loading and appending to a saved one.

use fastrand::Rng;
use serde_json::json;
use textmerge::blame_core::Pairing;
use textmerge::blame_core::words::Syntax;
use textmerge::document::{Error, History, WordRun};
use textmerge::spanshift_core::{ByteOffset, Span, Utf16Offset};

use crate::document::tangle;

fn runs(page: &History<usize>, revision: usize) -> Vec<(usize, String)> {
    let text = page.text(&revision).unwrap();
    let runs = page.words::<_, ByteOffset>(&revision).unwrap();
    runs.iter().map(|run| (*run.revision, text[run.span.range()].to_owned())).collect()
}

#[test]
fn two_hundred_edits_of_one_word_take_one_word_each() {
    let mut words: Vec<_> = (0..2000).map(|nth| (0, format!("word{nth}"))).collect();
    let (mut page, mut rng) = (History::new(), Rng::with_seed(1));
    for revision in 0..=200_usize {
        words[rng.usize(..2000)] = (revision, format!("edit{revision}"));
        let text =
            |words: &[(usize, String)]| words.iter().map(|it| format!("{} ", it.1)).collect();
        let paragraphs: Vec<String> = words.chunks(100).map(text).collect();
        page.add(revision, revision.checked_sub(1), paragraphs.join("\n\n")).unwrap();
    }
    let runs = runs(&page, 200);
    let found = runs.iter().flat_map(|(by, text)| text.split_whitespace().map(|word| (*by, word)));
    assert!(found.eq(words.iter().map(|(by, word)| (*by, &**word))));
}

#[test]
fn a_span_in_any_unit_gets_its_own_runs() {
    let mut page = History::new();
    page.add(0, [], "😀 tea is good").unwrap();
    page.add(1, [0], "😀 tea is very good").unwrap();
    let span = |start, end| Span::between(Utf16Offset(start), Utf16Offset(end));
    let found = page.words_in(&1, span(8, 17)).unwrap();
    let found: Vec<_> =
        found.iter().map(|&WordRun { span, revision, .. }| (span, *revision)).collect();
    assert_eq!(found, [(span(8, 10), 0), (span(10, 15), 1), (span(15, 17), 0)]);
    for misfit in [span(1, 4), span(0, 20)] {
        assert!(matches!(page.words_in(&1, misfit), Err(Error::Spans { .. })));
    }
}

#[test]
fn the_syntax_decides_what_a_word_is() {
    let mut page = History::new();
    page.add(0, [], "call(a, 1,2)").unwrap();
    page.add(1, [0], "call(a, 1,3)").unwrap();
    assert_eq!(runs(&page, 1)[1], (1, "1,3".into()));
    page.set_syntax(Syntax::Code);
    assert_eq!(runs(&page, 1)[1], (1, "3".into()));
}

#[test]
fn a_history_that_was_saved_in_parts_answers_as_before() {
    let mut rng = Rng::with_seed(2);
    for pairing in [Pairing::None, Pairing::Whitespace] {
        let source = tangle(&mut rng, 150);
        let (mut page, mut file, mut saved) = (History::with_pairing(pairing), Vec::new(), 0);
        for id in source.revisions() {
            let mut text = source.text(id).unwrap().replacen(" or ", "  or ", rng.usize(..3));
            text.truncate(text.len().saturating_sub(rng.usize(..2)));
            page.add(id.clone(), source.parents(id).unwrap().into_iter().cloned(), text).unwrap();
            if rng.bool() || id == "r149" {
                page.append_json(saved, &mut file).unwrap();
                saved = page.revisions().len();
            }
        }
        let loaded = History::<String>::read_json(&file).unwrap();
        assert_eq!(json!(loaded), json!(page));
        // One is asked for its latest first, and the other revision by revision.
        loaded.words::<_, ByteOffset>("r149").unwrap();
        for id in page.revisions() {
            assert_eq!((loaded.text(id), loaded.blame(id)), (page.text(id), page.blame(id)));
            assert_eq!(loaded.words::<_, ByteOffset>(id), page.words(id));
        }
    }
}

#[test]
fn edits_that_are_no_diff_load_as_their_text_would() {
    let edit = |start, end, text| json!({"start": start, "end": end, "text": text});
    for (edits, text, authors) in [
        (vec![edit(0, 3, "a\nB\nc")], "a\nB\nc", vec![0, 1, 0]),
        (vec![edit(0, 1, "A")], "Ab\nc", vec![1, 0]),
        (vec![edit(3, 3, "d\n")], "a\nb\ncd\n", vec![0, 0, 1]),
        (vec![edit(0, 1, ""), edit(1, 1, "a\n")], "a\nb\nc", vec![0, 0, 0]),
    ] {
        let page: History<u8> =
            serde_json::from_value(json!({"version": 1, "pairing": "none", "revisions": [
                {"id": 0, "parents": [], "edits": [edit(0, 0, "a\nb\nc")]},
                {"id": 1, "parents": [0], "edits": edits},
            ]}))
            .unwrap();
        assert_eq!(page.text(&1).unwrap(), text);
        assert!(page.blame(&1).unwrap().iter().map(|line| *line.revision).eq(authors), "{text}");
    }
}

const APPENDED: &str = include_str!("../samples/history-v1-appended.jsonl");

#[test]
fn a_released_file_takes_more_revisions() {
    let mut file = include_bytes!("../samples/history-v1.json").to_vec();
    let mut page = History::<String>::read_json(&file).unwrap();
    page.add("di".into(), ["both".into()], "Café\n  is\nvery hot\n").unwrap();
    page.append_json(4, &mut file).unwrap();
    assert!(page.append_json(6, &mut file).is_err());
    let as_saved_on_windows = format!("\u{feff}{}", APPENDED.replace('\n', "\r\n"));
    for file in [&file, APPENDED.as_bytes(), as_saved_on_windows.as_bytes()] {
        assert_eq!(json!(History::<String>::read_json(file).unwrap()), json!(page));
    }
}

#[test]
fn a_write_that_was_cut_short_tells_how_much_is_whole() {
    let read = |file: &[u8]| History::<String>::read_json(file).map(|page| page.revisions().len());
    let first = APPENDED.find('\n').unwrap() + 1;
    for len in first + 1..APPENDED.trim_end().len() {
        let outcome = read(&APPENDED.as_bytes()[..len]);
        assert!(
            matches!(outcome, Err(Error::CutShort { whole, .. }) if whole == first),
            "{outcome:?}"
        );
    }
    assert_eq!(read(&APPENDED.as_bytes()[..first]), Ok(4));
    assert_eq!(read(APPENDED.repeat(2).as_bytes()), read(APPENDED.as_bytes()));
    assert!(matches!(read(&APPENDED.as_bytes()[first..]), Err(Error::UnknownParent { .. })));
    let mixed = APPENDED.replacen("whitespace", "none", 1);
    assert!(read(mixed.as_bytes()).unwrap_err().to_string().contains("pairing"));
}
