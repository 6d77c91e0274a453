//! Fields that no format knows.

use serde_json::{Value, json};

use super::{Folder, correct, rows};

const OLD: &str = "Ada met Bo.";
const NEW: &str = "So Ada met Bo.";

/// Each is a field, and its value for a span of three characters at `at`.
fn shapes(at: usize) -> [(&'static str, Value); 8] {
    let end = at + 3;
    [
        ("mentions", json!([{"start": at, "end": end}])),
        ("ner", json!([[at, end, "P"]])),
        ("tags", json!([["P", at, end]])),
        ("found", json!([{"offset": at, "length": 3}])),
        ("denotations", json!([{"id": "T1", "span": {"begin": at, "end": end}}])),
        ("Entities", json!([{"BeginOffset": at, "EndOffset": end}])),
        ("subject", json!({"char_start": at, "char_end": end})),
        ("qas", json!([{"answers": [{"text": "Ada", "answer_start": at}]}])),
    ]
}

#[test]
fn offsets_in_unknown_fields_are_named_until_they_are_moved_or_skipped() {
    for ((name, old), (_, new)) in shapes(0).into_iter().zip(shapes(3)) {
        let row = json!({"text": OLD, name: old});
        correct(&row, NEW, "").assert_fails(0, &format!("was not moved in \"{name}"));
        correct(&row, NEW, "--strict").assert_fails(1, name);
        correct(&row, OLD, "--strict").success();
        for (option, value) in [("span", new), ("skip", old)] {
            let output = correct(&row, NEW, &format!("--strict --{option}-field {name}")).success();
            assert_eq!(rows(&output), [json!({"text": NEW, name: value})]);
        }
    }
}

#[test]
fn what_is_left_beside_a_moved_span_is_named_too() {
    for (row, options, path) in [
        (
            json!({"text": OLD, "ents": [{"start_char": 4, "end_char": 7, "start": 1, "end": 2}]}),
            "",
            "ents.start",
        ),
        (
            json!({"text": OLD, "answers": {"answer_start": [0, 8]}}),
            " --span-field answers",
            "answers.answer_start",
        ),
        (
            json!({"text": OLD, "tokens": [{"text": "Ada", "start": 0, "end": 3, "idx": 0}]}),
            "",
            "tokens.idx",
        ),
    ] {
        correct(row, NEW, &format!("--strict{options}")).assert_fails(1, &format!("\"{path}\""));
    }
    let row = r#"{"start": 2, "end": 9, "head": {"start": 10, "end": 15}}"#;
    Folder::new().shift("--strict old.txt new.txt -", row).assert_fails(1, "\"head\"");
}

#[test]
fn numbers_that_are_no_offsets_raise_no_warning() {
    let meta =
        json!({"start_time": 3, "end": 1_700_000_000, "vector": [0.1, 0.5], "classes": [0, 1, 2]});
    let row = json!({"id": 1, "index": 2, "text": OLD, "spans": [{"start": 0, "end": 3, "score": 1}], "meta": meta});
    correct(row, NEW, "--strict").success();
}

#[test]
fn langextract_numbers_its_records_and_quotes_its_spans() {
    let row = json!({"text": OLD, "extractions": [{
        "extraction_text": "Ada", "char_interval": {"start_pos": 0, "end_pos": 3},
        "extraction_index": 1, "group_index": 0,
    }]});
    correct(&row, "[NAME] met Bo.", "--strict --span-field extractions").success();
    correct(&row, "[NAME] met Bo.", "").assert_fails(0, "still in \"extractions.extraction_text");
}

#[test]
fn options_name_the_text_and_deleted_items_are_set_aside() {
    let folder = Folder::new();
    let row =
        |text: &str, marks: Value| json!({"doc": {"body": text}, "marks": marks, "title": "Bo"});
    let mark =
        |at: usize, word: &str| json!({"at": {"from": at, "to": at + word.len(), "word": word}});
    folder.write(
        "rows.jsonl",
        row("Ada met old Bo.", json!([mark(0, "Ada"), mark(8, "old")])).to_string(),
    );
    folder.write("new.jsonl", row("[NAME] met Bo.", json!([])).to_string());
    folder.shift("new.jsonl rows.jsonl", "").assert_fails(128, "--text-field");
    let output = folder.shift("new.jsonl rows.jsonl --text-field doc.body --span-field marks", "");
    assert_eq!(rows(&output.success()), [row("[NAME] met Bo.", json!([mark(0, "[NAME]")]))]);
    assert_eq!(rows(&folder.read("rows.jsonl.deleted"))[0]["item"], mark(8, "old"));
}

#[test]
fn what_python_writes_for_missing_numbers_passes_through() {
    let folder = Folder::new();
    let spans = r#"[{"start": 0, "end": 3, "p": -Infinity}, {"start": 4, "end": 7, "p": NaN}]"#;
    folder
        .write("rows.jsonl", format!(r#"{{"id": NaN, "text": "Ada NaN met", "spans": {spans}}}"#));
    let output = folder.shift("- rows.jsonl", "So Ada met").success();
    let spans = r#"[{"start": 3, "end": 6, "p": -Infinity}]"#;
    assert_eq!(
        output.trim_end(),
        format!(r#"{{"id": NaN, "text": "So Ada met", "spans": {spans}}}"#)
    );
    assert!(
        folder.read("rows.jsonl.deleted").contains(r#""item":{"start": 4, "end": 7, "p": NaN}"#)
    );
    folder
        .shift("old.txt new.txt -", r#"{"start": NaN, "end": 2}"#)
        .assert_fails(128, "\"start\" is missing");
}
