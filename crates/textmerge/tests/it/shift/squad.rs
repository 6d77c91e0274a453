//! Both layouts of SQuAD.

use serde_json::{Value, json};

use super::{Folder, correct, rows};

const OLD: &str = "The old mill is in Tarn, 3 or 12 miles on.";
const NEW: &str = "Today the mill is in Tarnby, 3 or 12 miles on.";

#[test]
fn the_flat_layout_has_its_answers_in_two_arrays() {
    let row = |context: &str, answers: &[&str]| {
        let starts: Vec<_> = answers.iter().map(|answer| context.find(answer)).collect();
        json!({"id": "q", "context": context, "question": "Where?", "answers": {"text": answers, "answer_start": starts}})
    };
    for options in ["", "--text-field context --span-field answers"] {
        let output = correct(row(OLD, &["old", "Tarn", "mill"]), NEW, options).success();
        assert_eq!(rows(&output), [row(NEW, &["Tarnby", "mill"])]);
    }
    correct(row(OLD, &["3", "12"]), NEW, "--strict").success();
    correct(row(OLD, &[]), NEW, "--strict").success();
    correct(row(OLD, &["old"]), NEW, "").assert_fails(0, "lost all its answers");
    let uneven = json!({"context": OLD, "answers": {"text": [], "answer_start": [0]}});
    correct(uneven, NEW, "").assert_fails(128, "a \"text\" for each");
}

#[test]
fn the_nested_layout_stays_one_document() {
    let set = |context: &str, answer: &str| {
        let answers = json!([{"text": answer, "answer_start": context.find(answer)}]);
        let qas = json!([{"id": "a", "answers": answers}, {"id": "b", "answers": [], "plausible_answers": answers}]);
        let other = json!({"paragraphs": [{"context": "No more.", "qas": []}]});
        json!({"version": "v2.0", "data": [other, {"title": "Mills", "paragraphs": [{"context": context, "qas": qas}]}]})
    };
    let folder = Folder::new();
    folder
        .write("old.txt", OLD)
        .write("new.txt", NEW)
        .write("copy.json", set(NEW, "mill").to_string());
    let named = "--text-field data.paragraphs.context --span-field data.paragraphs.qas.answers";
    for texts in ["old.txt new.txt", "copy.json", &format!("{named} old.txt new.txt")] {
        let output =
            folder.shift(&format!("--strict {texts} -"), format!("{:#}", set(OLD, "Tarn")));
        assert_eq!(output.success().parse::<Value>().unwrap(), set(NEW, "Tarnby"));
    }
}

#[test]
fn an_answer_or_a_paragraph_that_cannot_be_read_is_named() {
    let set = |context: Value, start: Value| {
        let qas = json!([{"answers": [{"text": "Tarn", "answer_start": start}]}]);
        json!({"data": [{"paragraphs": [{"context": context, "qas": qas}]}]})
    };
    for start in [Value::Null, json!("n/a"), json!(1.5)] {
        correct(set(OLD.into(), start), NEW, "").assert_fails(128, "an answer needs");
    }
    correct(set(OLD.into(), json!(-1)), NEW, "").success();
    correct(set(Value::Null, json!(19)), NEW, "").assert_fails(128, "needs a \"context\"");
}
