//! Old text must not outlive a de-identification.

use serde_json::{Value, json};

use super::{Folder, correct, rows, sample, shifted};

const OLD: &str = "Nurse Orla Quill is on call.";
const NEW: &str = "Nurse [NAME] is on call.";

/// Documents as several tools write them, with a span on `name`.
fn documents(text: &str, name: &str) -> [(Value, &'static str); 5] {
    let end = 6 + name.len();
    let presidio = json!({"entity_value": name, "start_position": 6, "end_position": end});
    let extraction = json!({
        "extraction_text": name, "char_interval": {"start_pos": 6, "end_pos": end}, "attributes": {"who": [name]},
    });
    [
        (json!({"full_text": text, "spans": [presidio]}), " --text-field full_text"),
        (json!({"text": text, "extractions": [extraction]}), " --span-field extractions"),
        (json!({"text": text, "label": [[6, end, "PER", name]]}), ""),
        (json!({"text": text, "label": [[6, end, name, "PER"]]}), ""),
        (json!({"text": text, "spans": [{"start": 6, "end": end, "meta": {"raw": name}}]}), ""),
    ]
}

#[test]
fn a_copy_beside_its_span_is_rewritten_whatever_its_name() {
    for ((old, options), (new, _)) in
        documents(OLD, "Orla Quill").into_iter().zip(documents(NEW, "[NAME]"))
    {
        assert_eq!(rows(&correct(old, NEW, &format!("--strict{options}")).success()), [new]);
    }
    assert_eq!(
        rows(&shifted(OLD, NEW, r#"{"word": " orla quill", "start": 6, "end": 16}"#)),
        [json!({"word": "[NAME]", "start": 6, "end": 12, "status": "edited"})]
    );
    let brat = |name: &str| {
        format!("T1\tP 6 {}\t{name}\nN1\tReference T1 Staff:7\t{name}\n", 6 + name.len())
    };
    assert_eq!(shifted(OLD, NEW, &brat("Orla Quill")), brat("[NAME]"));
}

#[test]
fn a_label_and_another_span_are_no_copies() {
    let row = |text: &str, end: usize| json!({"text": text, "label": [[2, end, "date"]], "spans": [{"start": 2, "end": end, "label": "date"}]});
    assert_eq!(
        rows(&correct(row("a date here", 6), "a dates here", "--strict").success()),
        [row("a dates here", 7)]
    );

    let pair = |text: &str, [head, tail]: [&str; 2]| {
        let span = |at: usize, word: &str| json!({"start": at, "end": at + 3, "word": word});
        json!({"text": text, "pairs": [{"head": span(0, head), "tail": span(15, tail)}]})
    };
    let new = "Eve then phoned Ian today".replace("phoned", "calls");
    let output = correct(pair("Ann then calls Ann today", ["Ann"; 2]), &new, "--span-field pairs");
    assert_eq!(rows(&output.success()), [pair(&new, ["Eve", "Ian"])]);
}

#[test]
fn a_field_that_equals_a_plain_word_or_a_number_by_chance_is_left_alone() {
    for [old, new] in [["email", "e-mail"], ["2", "3"]] {
        let row = |word: &str| {
            let (end, label) = (3 + word.len(), old.to_uppercase());
            let span = json!({"start": 3, "end": end, "value": word, "entity": old, "page": old});
            json!({"text": format!("My {word} is here"), "spans": [span], "label": [[3, end, label, "kb"]]})
        };
        let output = correct(row(old), &format!("My {new} is here"), "");
        assert_eq!(rows(&output.success()), [row(new)]);
    }
}

#[test]
fn old_text_that_cannot_be_rewritten_fails_strict_until_it_is_skipped() {
    for (name, value) in
        [("summary", json!("On Orla Quill's shift")), ("words", json!(["Nurse", "Orla", "Quill"]))]
    {
        let row = json!({"text": OLD, "label": [[6, 16, "PER"]], name: value});
        correct(&row, NEW, "--strict").assert_fails(1, &format!("is still in \"{name}\""));
        correct(&row, NEW, &format!("--strict --skip-field {name}")).success();
        correct(&row, "Nurse Orla Quills is on call.", "--strict").success();
    }
    let folder = Folder::new();
    folder.write("old.txt", OLD).write("new.txt", NEW);
    for (spans, name) in [
        (r#"{"start": 6, "end": 16, "note": "Ask Orla Quill"}"#, "note"),
        (
            "{\"start\": 0, \"end\": 5, \"near\": \"Orla Quill is\"}\n{\"start\": 6, \"end\": 16}",
            "near",
        ),
        ("T1\tP 6 16\tOrla Quill\n#1\tAnnotatorNotes T1\tAsk Orla Quill\n", "AnnotatorNotes"),
    ] {
        folder.shift("--strict old.txt new.txt -", spans).assert_fails(1, name);
    }
}

/// The status of `--strict` on a row with the fields of `more`, in whose text `old` becomes `new`.
fn strict_status([old, new]: [&str; 2], more: &Value) -> i32 {
    let text = |name| format!("We saw {name} today, who will come to the Annual fair.");
    let end = 7 + old.chars().count();
    let edits = json!({"start": 7, "end": end, "text": new}).to_string();
    let folder = Folder::new();
    folder.write("old", text(old)).write("new", text(new)).write("edits", edits);
    let rows =
        [json!({"start": 7, "end": end}), json!({"text": text(old), "label": [[7, end, "X"]]})];
    let [native, embedded] = rows.map(|mut row| {
        row.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
        let output = folder.shift("--strict --edits edits old new -", row.to_string());
        // A copy may be rewritten in place of being named.
        let is_caught = ["is still in", "were rewritten"]
            .iter()
            .any(|it| String::from_utf8_lossy(&output.stderr).contains(it));
        i32::from(
            is_caught
                && (output.status == 1 || !String::from_utf8_lossy(&output.stdout).contains(old)),
        )
    });
    assert_eq!(native, embedded, "{old} in {more}");
    native
}

#[test]
fn old_text_is_found_however_a_field_spells_it() {
    for (old, more) in [
        ("Orla Quill", json!({"note": "ASK ORLA QUILL"})),
        ("Orla Quill", json!({"note": "ask quill"})),
        ("Orla Quill", json!({"file": "notes_OrlaQuill2.txt"})),
        ("Orla Quill", json!({"contact": "oquill@example.com"})),
        ("Orla Quill", json!({"id": "quill-01"})),
        ("Orla Quill", json!({"scores": {"Orla Quill": 0.5}})),
        ("Orla Quill", json!({"quill": true})),
        ("orla quill", json!({"note": "Ask Quill"})),
        ("Jörg Weiß", json!({"note": "for WEISS"})),
        ("Jörg Weiß", json!({"note": "for Jo\u{308}rg"})),
        ("4711234", json!({"mrn": 4711234})),
        ("555-0142", json!({"phones": [5550142.0]})),
        ("1961", json!({"born": "1961-03-04"})),
        ("92", json!({"age": 92})),
        ("92", json!({"note": "aged 92"})),
        ("Ann", json!({"note": "Ask Ann"})),
        ("Will", json!({"note": "Ask Will"})),
        ("Bo Li", json!({"words": ["saw", "li"]})),
        ("Orla Quill", json!({"pieces": ["saw", "Or", "##la", "today"]})),
        ("Orla Quill", json!({"pieces": ["Ġsaw", "ĠQu", "ill"]})),
        ("José Müller", json!({"meta": r#"{"who": "Jos\u00e9 M\u00fcller"}"#})),
        ("José Müller", json!({"url": "/upload/Jos%C3%A9_M%C3%BCller.txt"})),
        ("(202) 555-0142", json!({"phone": "+12025550142"})),
        ("MRN0048213", json!({"mrn": "0048213"})),
        ("48213", json!({"patient_id": "48213"})),
        ("Li", json!({"created_by": "li"})),
        ("Wu", json!({"note": "Ask Wu"})),
        ("田中太郎", json!({"note": "田中さんに聞く"})),
    ] {
        assert_eq!(strict_status([old, "[X]"], &more), 1, "{old} in {more}");
    }
}

#[test]
fn a_name_that_was_made_up_or_shortened_is_lost_too() {
    for (edit, more) in [
        (["orla quill", "Eva Noor"], json!({"note": "call Quill back"})),
        (["Orla Quill", "Eva Noor"], json!({"note": "call quill back"})),
        (["Orla Quill", "Eva Noor"], json!({"source": "Quill"})),
        (["Orla Quill", "Orla Q."], json!({"note": "call Quill back"})),
        (["Orla Quill", "Orla Q."], json!({"file": "quill.txt"})),
    ] {
        assert_eq!(strict_status(edit, &more), 1, "{edit:?} in {more}");
    }
}

#[test]
fn a_correction_rewrites_quotes_but_not_the_names_of_a_database() {
    let (old, new) = ("He had a heart attack in May.", "He had a MI in May.");
    let row = |text: &str, quote: &str| {
        let span = json!({
            "start": 9, "end": 9 + quote.len(), "mention": quote,
            "preferred_name": "Heart Attack", "normalized_text": "heart attack",
        });
        json!({"text": text, "spans": [span]})
    };
    let output = correct(row(old, "heart attack"), new, "");
    output.assert_fails(0, "still in \"spans.normalized_text\", \"spans.preferred_name\"");
    assert_eq!(rows(&output.success()), [row(new, "MI")]);
    let entry = "N1\tReference T1 UMLS:C0027051\tHeart attack\n";
    let brat = shifted(old, new, &format!("T1\tD 9 21\theart attack\n{entry}"));
    assert_eq!(brat, format!("T1\tD 9 11\tMI\n{entry}"));
}

#[test]
fn what_only_resembles_old_text_passes() {
    for (edit, more) in [
        (["Ann", "[X]"], json!({"note": "an annual plan, Anne says"})),
        (["Ana", "[X]"], json!({"note": "an a is missing"})),
        (["Will", "[X]"], json!({"note": "it will do"})),
        (["Al Ek", "[X]"], json!({"note": "Ray et al. say so", "uid": "xAl3Ek"})),
        (["Mercy Hospital", "Oak Clinic"], json!({"kind": "HOSPITAL"})),
        (["42", "[X]"], json!({"annotator": 42, "seen": "10:42:07", "p": 0.42, "page": "42"})),
        (["May 2024", "[X]"], json!({"created_at": "2024-05-12T10:42:07Z", "id": 2024})),
        (["Old Trafford", "Trafford"], json!({"note": "old export", "status": "old"})),
        (["Product Team", "Design Team"], json!({"tags": ["Product", "B-PRODUCT"]})),
        (["Diabetes Mellitus", "DM"], json!({"type": "DIABETES"})),
        (["2019", "[X]"], json!({"id": 2019})),
        (["555-0142", "[X]"], json!({"p": 0.155501429, "_input_hash": 1555014299})),
        (["very nice", "great"], json!({"note": "Nice work"})),
        (["drug", "medicine"], json!({"type": "DRUG", "drug": true})),
        (["Internet", "internet"], json!({"note": "Is Internet right?"})),
    ] {
        assert_eq!(strict_status(edit, &more), 0, "{edit:?} in {more}");
    }
}

#[test]
fn every_part_of_a_brat_line_is_searched() {
    let folder = Folder::new();
    folder.write("old.txt", OLD).write("new.txt", NEW);
    for (line, kind) in [
        ("A1\tSurname T1 Quill", "Surname"),
        ("N1\tReference T1 Staff:orla_quill\tA nurse", "Reference"),
        ("#1\tAnnotatorNotes T1\task QUILL", "AnnotatorNotes"),
    ] {
        let spans = format!("T1\tP 6 16\tOrla Quill\n{line}\n");
        folder.shift("--strict old.txt new.txt -", &spans).assert_fails(1, kind);
        folder.shift(&format!("--strict --skip-field {kind} old.txt new.txt -"), spans).success();
    }
}

#[test]
fn a_row_gives_away_a_span_that_is_thousands_of_rows_away() {
    let folder = Folder::new();
    folder.write("old.txt", OLD).write("new.txt", NEW);
    let filler = "{\"start\": 0, \"end\": 5}\n".repeat(10_000);
    let (near, span) =
        (json!({"start": 0, "end": 5, "near": "\"quill\""}), json!({"start": 6, "end": 16}));
    folder
        .shift("--strict old.txt new.txt -", format!("{near}\n{filler}{span}"))
        .assert_fails(1, "\"near\"");
}

#[test]
fn rewritten_copies_are_named_but_not_the_quote() {
    let row = json!({"text": OLD, "spans": [{"start": 6, "end": 16, "text": "Orla Quill", "who": "Orla Quill"}]});
    correct(row, NEW, "--strict").assert_fails(0, "were rewritten in \"who\"\n");
}

#[test]
fn tokens_keep_no_old_text_and_make_no_side_file() {
    let words = [(0, "Nurse"), (6, "Orla"), (11, "Quill"), (17, "is"), (20, "on"), (23, "call")];
    let token = |(id, (at, word)): (usize, (usize, &str))| json!({"id": id, "start": at, "end": at + word.len(), "text": word, "lemma": word});
    let tokens: Vec<_> = words.into_iter().enumerate().map(token).collect();
    let row = json!({"text": OLD, "spans": [{"start": 6, "end": 16}], "tokens": tokens});
    for new in [NEW, "Nurse Una Quilt is on call."] {
        let folder = Folder::new();
        folder.write("new.txt", new);
        let output = folder.shift("--strict new.txt -", row.to_string()).success();
        assert!(!output.contains("Orla") && !output.contains("Quill"), "{output}");
        assert!(!folder.path("spans.deleted").exists());
    }
}

#[test]
fn the_side_file_stays_out_of_the_output_folder() {
    for (args, side) in [
        ("was/a.txt new.txt in/a.ann -o out/a.ann", "in/a.ann.deleted"),
        ("was/a.txt new.txt out/a.ann -o out/a.ann", "was/a.ann.deleted"),
        ("was/a.txt new.txt - -o out/a.ann", "was/spans.deleted"),
        ("was/a.txt new.txt - -o a.ann", "was/spans.deleted"),
        ("was out out -o out", "was/a.ann.deleted"),
    ] {
        let folder = Folder::new();
        folder.write("in/a.ann", sample("brat.ann")).write("was/a.txt", sample("old.txt"));
        folder.write("out/a.ann", sample("brat.ann")).write("out/a.txt", sample("new.txt"));
        folder.shift(args, sample("brat.ann")).success();
        assert!(folder.read(side).starts_with("T5"), "{args}");
        assert_eq!(folder.path("out").read_dir().unwrap().count(), 2, "{args}");
    }
}

#[test]
fn with_no_other_place_for_the_side_file_the_user_must_name_one() {
    let row = json!({"text": "Ada met old Bo.", "label": [[8, 11, "X"]]}).to_string();
    let folder = Folder::new();
    folder.write("new.txt", "Ada met Bo.").write("rows", &row).write("out/rows", &row);
    for spans in ["rows", "-"] {
        folder.shift(&format!("new.txt {spans} -o rows"), &row).assert_fails(128, "--deleted FILE");
        assert_eq!(folder.read("rows"), row);
    }
    folder.shift("new.txt out/rows -o out/rows", "").assert_fails(0, "went to rows.deleted");
    folder.shift("new.txt rows -o rows --deleted side", "").assert_fails(0, "went to side");
}
