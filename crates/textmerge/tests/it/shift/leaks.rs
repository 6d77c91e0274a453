//! Old text that no span of its own row covers.

use serde_json::{Value, json};

use super::{Folder, correct};

const OLD: &str = "Patient Orla Quill was seen on Monday for a cough.";
const NEW: &str = "Patient <PERSON> was seen on Monday for a cough.";
const MADE_UP: &str = "Patient Eva Noor was seen on Monday for a cough.";

fn start(quote: &str) -> usize {
    OLD.find(quote).unwrap()
}

fn folder(new: &str) -> Folder {
    let folder = Folder::new();
    folder.write("old.txt", OLD).write("new.txt", new);
    folder
}

fn question(question: &str, answer: &str) -> Value {
    json!({"question": question, "answers": [{"text": answer, "answer_start": start(answer)}]})
}

fn annotation(quote: &str) -> Value {
    json!({"target": {"selector": {"type": "TextQuoteSelector", "exact": quote}}})
}

#[test]
fn masked_text_is_sought_where_no_span_was_on_it() {
    let (at, note) = (start("cough"), "Quill says it is dry");
    let end = at + "cough".len();
    let mut web = annotation("cough");
    web["note"] = json!(note);
    let files = [
        json!({"text": OLD, "label": [[at, end, "S"]], "note": note}).to_string(),
        json!({"start": at, "end": end, "note": note}).to_string(),
        format!("T1\tS {at} {end}\tcough\n#1\tnote T1\t{note}\n"),
        web.to_string(),
    ];
    for file in &files {
        let run = |name| {
            folder(&OLD.replace("Orla Quill", name)).shift("--strict old.txt new.txt -", file)
        };
        for mask in ["<PERSON>", "{{name}}", "[**Last Name 4**]", "XXXX XXXXX", "███", "REDACTED"]
        {
            run(mask).assert_fails(1, "still in \"note\"");
        }
        for correction in ["Orla Quilt [sic]", "**Orla Quilt**", "[Quilt](q.html)", "Orla [Quill]"]
        {
            run(correction).success();
        }
    }
}

#[test]
fn a_copy_of_the_old_text_is_named_if_a_word_of_it_is_gone() {
    let row = json!({"text": OLD, "spans": [], "html": format!("<p>{OLD}</p>")});
    correct(&row, MADE_UP, "--strict").assert_fails(1, "still in \"html\"");
    correct(&row, MADE_UP, "--strict --skip-field html").success();
    correct(&row, &OLD.replace("a cough.", "a dry cough!"), "--strict").success();
}

#[test]
fn rows_with_the_same_text_give_away_each_others_spans() {
    let rows = [question("Who?", "Orla Quill"), question("What did Quill have?", "cough")];
    let rows = rows.map(|question| json!({"context": OLD, "qas": [question]}));
    folder(MADE_UP)
        .shift("--strict old.txt new.txt -", json!(rows).to_string())
        .assert_fails(1, "still in \"qas.question\"");

    let rows = json!([1, 2].map(|id| json!({"id": id, "text": OLD, "spans": []})));
    for (new, status) in [(NEW, 1), (&OLD.replace("Monday", "Sunday"), 0)] {
        let folder = Folder::new();
        folder.write("new.json", json!({"id": 1, "text": new}).to_string());
        folder.shift("--strict new.json -", rows.to_string()).assert_fails(status, "1 of 2");
    }
}

#[test]
fn the_objects_around_a_document_are_searched() {
    let set = |own: &str, other: &str| {
        let paragraph = json!({"context": OLD, "qas": [question("Who?", "Orla Quill")]});
        json!({"data": [
            {"title": other, "paragraphs": [{"context": "No more.", "qas": []}]},
            {"title": own, "paragraphs": [paragraph]},
        ]})
    };
    let collection =
        json!({"title": "On Orla Quill", "first": {"items": [annotation("Orla Quill")]}});
    let folder = folder(MADE_UP);
    for file in [set("Orla_Quill", "Pens"), collection].map(|file| file.to_string()) {
        folder.shift("--strict old.txt new.txt -", &file).assert_fails(1, "still in \"title\"");
        folder.shift("--strict --skip-field title old.txt new.txt -", &file).success();
    }
    folder.shift("--strict old.txt new.txt -", set("Coughs", "Quill").to_string()).success();
}
