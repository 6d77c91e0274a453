//! Files as spaCy, doccano, Label Studio and NER Annotator write them.

use serde_json::{Value, json};

use super::{Folder, correct, rows};

fn one(output: &str) -> Value {
    serde_json::from_str(output).unwrap()
}

#[test]
fn a_spacy_doc_stays_one_that_spacy_loads() {
    let token = |id: usize, start: usize, end: usize, pos: &str, head: usize| json!({"id": id, "start": start, "end": end, "pos": pos, "dep": pos, "head": head});
    let old = json!({
        "text": "Ann went to Oslo\n",
        "ents": [{"start": 12, "end": 16, "label": "LOC"}],
        "sents": [{"start": 0, "end": 17}],
        "tokens": [token(0, 0, 3, "N", 1), token(1, 4, 8, "V", 1), token(2, 9, 11, "P", 1), token(3, 12, 16, "N", 2), token(4, 16, 17, "S", 3)],
        "underscore_span": {"note": [{"start": 12, "end": 16, "value": 1}]},
        "underscore_token": {"flag": [{"start": 9, "value": 1}, {"start": 12, "value": 2}]},
    });
    // One space after a token is in no token, and the rest of the white space is one.
    let new = json!({
        "text": "So Ann went  Oslo \n\n",
        "ents": [{"start": 13, "end": 17, "label": "LOC"}],
        "sents": [{"start": 3, "end": 17}],
        "tokens": [token(0, 0, 2, "", 0), token(1, 3, 6, "N", 2), token(2, 7, 11, "V", 2), token(3, 12, 13, "", 3), token(4, 13, 17, "N", 4), token(5, 18, 20, "S", 4)],
        "underscore_span": {"note": [{"start": 13, "end": 17, "value": 1}]},
        "underscore_token": {"flag": [{"start": 13, "value": 2}]},
    });
    assert_eq!(one(&correct(old, new["text"].as_str().unwrap(), "").success()), new);
}

#[test]
fn entities_of_a_spacy_doc_never_overlap() {
    let spans = [(3, 4), (4, 5), (5, 9)].map(|(start, end)| json!({"start": start, "end": end}));
    let old = json!({"text": "an e-mail here", "ents": [spans[0], {"start": 3, "end": 9}], "tokens": spans});
    assert_eq!(
        one(&correct(old, "an email here", "").success())["ents"].as_array().unwrap().len(),
        1
    );
}

#[test]
fn tools_that_run_in_a_browser_count_utf16() {
    let intent = json!({"text": "😀 to Oslo", "cats": ["trip"], "entities": [[6, 10, "City"]]});
    assert_eq!(
        one(&correct(intent, "Go to Oslo!", "").success())["entities"],
        json!([[6, 10, "City"]])
    );

    let export = |text: &str, at: usize| json!({"classes": ["City"], "annotations": [null, [text, {"entities": [[at, at + 4, "City"]]}]]});
    let (folder, new) = (Folder::new(), export("😀😀 Oslo", 5));
    folder.write("export.json", export("😀 Oslo", 3).to_string());
    for texts in ["😀😀 Oslo", "skipped\n😀😀 Oslo", &export("😀😀 Oslo", 3).to_string()]
    {
        let texts = if texts.contains('\n') {
            json!(texts.lines().collect::<Vec<_>>()).to_string()
        } else {
            texts.into()
        };
        assert_eq!(one(&folder.shift("- export.json", texts).success()), new);
    }
}

fn region(at: usize, len: usize, quote: Option<&str>) -> Value {
    let mut region = json!({"start": at, "end": at + len, "labels": ["X"]});
    region.as_object_mut().unwrap().extend(quote.map(|quote| ("text".into(), quote.into())));
    region
}

fn task(data: Value, regions: &[Value]) -> Value {
    let results: Vec<_> =
        regions.iter().map(|value| json!({"to_name": "t", "value": value})).collect();
    json!({"data": data, "annotations": [{"result": results, "prediction": {"result": results}}]})
}

#[test]
fn label_studio_quotes_show_which_field_is_the_text() {
    let title = "A title that is longer than the text";
    let full = |text, at| {
        let regions = [region(at, 8, Some("Ada Lee")), region(2, 5, Some("title"))];
        json!([task(json!({"title": title, "body": text}), &regions)])
    };
    let min =
        |text, at| json!([{"title": title, "body": text, "who": [region(at, 8, Some("Ada Lee"))]}]);
    for export in [&full as &dyn Fn(&'static str, usize) -> Value, &min] {
        let output = correct(export("Ada  Lee left", 0), "So Ada  Lee left", "--strict").success();
        assert_eq!(one(&output), export("So Ada  Lee left", 3));
    }
}

#[test]
fn label_studio_uploads_are_matched_to_files() {
    let folder = Folder::new();
    let export = |a, b| {
        let addresses = ["/data/upload/3/0a1b2c3d-a.txt", "s3://bucket/b%20c.txt?signed=1"];
        json!(
            addresses
                .iter()
                .zip([a, b])
                .map(|(url, at)| task(json!({"text": url}), &[region(at, 3, None)]))
                .collect::<Vec<_>>()
        )
    };
    folder.write("export.json", export(0, 0).to_string());
    folder.write("old/a.txt", "Ada left").write("new/a.txt", "So Ada left");
    folder.write("old/b c.txt", "Bob left").write("new/b c.txt", "Then Bob left");
    assert_eq!(rows(&folder.shift("old new export.json", "").success()), [export(3, 5)]);
    assert_eq!(
        rows(&folder.shift("old/a.txt new/a.txt export.json", "").success()),
        [export(3, 0)]
    );
    folder.shift("old.txt new.txt export.json", "").assert_fails(128, "the old text could be");
    folder.shift("- export.json", "one\ntwo").assert_fails(128, "holds only the address");
}
