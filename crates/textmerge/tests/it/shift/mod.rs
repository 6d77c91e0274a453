//! The `shift` command. Each file in `samples/spans` has beside it what it must become.

mod copies;
mod corpus;
mod edits;
mod fields;
mod leaks;
mod squad;
mod tools;
mod web;

use std::fs;
use std::path::{Path, PathBuf};

use serde_json::{Value, json};
use tempfile::TempDir;
use textmerge::formats::{ErrorKind, ShiftOptions, shift};

use crate::support::{Output, run_with_input, textmerge_command};

const SAMPLES: [&str; 6] = [
    "native.jsonl",
    "brat.ann",
    "spacy.jsonl",
    "prodigy.jsonl",
    "doccano.jsonl",
    "label-studio.json",
];

fn sample(name: &str) -> String {
    fs::read_to_string(Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/samples/spans").join(name))
        .unwrap()
}

struct Folder(TempDir);

impl Folder {
    /// With the samples' `old.txt` and `new.txt`.
    fn new() -> Self {
        let folder = Self(TempDir::new().unwrap());
        folder.write("old.txt", sample("old.txt")).write("new.txt", sample("new.txt"));
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn write(&self, name: &str, contents: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        fs::write(self.path(name), contents).unwrap();
        self
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    fn shift(&self, args: &str, input: impl AsRef<[u8]>) -> Output {
        run_with_input(textmerge_command(self.0.path()).arg("shift").args(args.split(' ')), input)
    }
}

/// Runs the command on one row, whose text becomes `new`.
fn correct(row: impl ToString, new: &str, options: &str) -> Output {
    let folder = Folder::new();
    folder.write("new.json", json!([new]).to_string());
    folder.shift(format!("new.json - {options}").trim_end(), row.to_string())
}

fn rows(text: &str) -> Vec<Value> {
    text.lines().map(|row| serde_json::from_str(row).unwrap()).collect()
}

fn shifted(old: &str, new: &str, spans: &str) -> String {
    shift(old, new, spans.as_bytes(), &ShiftOptions::default()).unwrap().contents().to_owned()
}

#[test]
fn every_format_is_detected_and_rewritten_in_place() {
    for name in SAMPLES {
        let folder = Folder::new();
        folder.write("spans", sample(name)).shift("old.txt new.txt spans -o spans", "").success();
        assert_eq!(folder.read("spans"), sample(&format!("shifted-{name}")), "{name}");
        assert_eq!(folder.path("spans.deleted").exists(), name != "native.jsonl");
    }
}

#[test]
fn files_as_people_save_them_give_the_same_result() {
    let folder = Folder::new();
    for name in SAMPLES {
        let clean = sample(name);
        let utf16 = format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes).collect();
        let mut variants = vec![
            format!("\u{feff}{clean}"),
            clean.replace('\n', "\r\n"),
            format!("\n{clean} \n\n"),
            clean.trim_end().to_owned(),
            clean.replace('\n', "\r"),
            clean.replace("\"start\": 2,", "\"start\": 2.0,"),
        ];
        if name.ends_with("jsonl") {
            variants.push(clean.replace('\n', "\n\n"));
            let array = |rows: &str| format!("[{}]\n", rows.trim_end().replace('\n', ",\n"));
            let output = folder.shift("old.txt new.txt -", array(&clean)).success();
            assert_eq!(output, array(&sample(&format!("shifted-{name}"))));
        }
        for variant in variants.into_iter().map(String::into_bytes).chain([utf16]) {
            let output = folder.shift("old.txt new.txt -", &variant).success();
            assert_eq!(
                output,
                sample(&format!("shifted-{name}")),
                "{}",
                String::from_utf8_lossy(&variant)
            );
        }
    }
    let pretty = serde_json::to_string_pretty(&rows(&sample("native.jsonl"))).unwrap();
    assert_eq!(
        folder.shift("old.txt new.txt -", pretty).success().parse::<Value>().unwrap(),
        json!(rows(&sample("shifted-native.jsonl")))
    );
    assert_eq!(folder.shift("old.txt new.txt -", "").success(), "");
}

#[test]
fn what_a_format_cannot_mark_goes_to_a_side_file() {
    let folder = Folder::new();
    let output = folder.write("a.ann", sample("brat.ann")).shift("old.txt new.txt a.ann", "");
    output.assert_fails(0, "1 deleted span and 5 dependent annotations went to a.ann.deleted");
    let ids: Vec<_> = folder
        .read("a.ann.deleted")
        .lines()
        .map(|line| line.split('\t').next().unwrap().to_owned())
        .collect();
    assert_eq!(ids, ["T5", "R2", "E1", "A1", "#1", "*"]);

    // A side file keeps what earlier runs put there, and takes nothing twice.
    folder.write("side", "{}");
    for _ in 0..2 {
        folder.shift("old.txt new.txt - --deleted side", sample("doccano.jsonl")).success();
    }
    assert_eq!(folder.read("side"), format!("{{}}\n{}", sample("removed-v1.jsonl")));
}

#[test]
fn many_documents_are_matched_by_id_or_by_order() {
    let folder = Folder::new();
    let document =
        |id, text, at: [usize; 2]| json!({"id": id, "text": text, "label": [[at[0], at[1], "X"]]});
    let (first, second) = (document(1, "in Pari", [3, 7]), document(2, "Rome fell", [0, 4]));
    folder.write("all.jsonl", format!("{first}\n{second}\n"));
    let expected = [document(1, "in Paris", [3, 8]), document(2, "Old Rome fell", [4, 8])];
    folder.write(
        "ids.jsonl",
        "{\"id\": \"2\", \"text\": \"Old Rome fell\"}\n{\"id\": 1.0, \"text\": \"in Paris\"}",
    );
    folder
        .write("order.json", "[\"in Paris\", \"Old Rome fell\"]")
        .write("lines.txt", "in Paris\r\nOld Rome fell\r\n");
    folder
        .write("texts/1.txt", "in Paris\n")
        .write("texts/2.txt", "\u{feff}Old Rome fell")
        .write("were.txt", "in Pari\nRome fell\n");
    for texts in [
        "ids.jsonl",
        "order.json",
        "lines.txt",
        "texts",
        "were.txt lines.txt",
        "all.jsonl ids.jsonl",
    ] {
        assert_eq!(
            rows(&folder.shift(&format!("{texts} all.jsonl"), "").success()),
            expected,
            "{texts}"
        );
    }
    let only_one = folder.shift("- all.jsonl", r#"{"id": 1, "text": "in Paris"}"#).success();
    assert_eq!(rows(&only_one), [expected[0].clone(), second]);
    folder
        .shift("- all.jsonl", r#"{"id": 3, "text": ""}"#)
        .assert_fails(128, "no document has the id '3'");
    folder.shift("- all.jsonl", "one line").assert_fails(128, "2 documents but 1 corrected");
    folder.shift("old.txt new.txt all.jsonl", "").assert_fails(128, "old.txt: it is not the text");
}

#[test]
fn documents_never_get_each_others_texts() {
    let run = |documents: [Value; 2], corrected: [Value; 2]| {
        let file = |mut rows: [Value; 2], texts: [&str; 2]| {
            for (row, text) in rows.iter_mut().zip(texts) {
                (row["text"], row["label"]) = (json!(text), json!([]));
            }
            json!(rows).to_string()
        };
        let folder = Folder::new();
        folder.write("new.json", file(corrected, ["first", "second"]));
        folder.shift("new.json -", file(documents, ["one", "two"]))
    };
    let first = |output: Output| output.success().parse::<Value>().unwrap()[0]["text"].clone();
    let ids = |key: &str, values: [u32; 2]| values.map(|value| json!({key: value}));
    assert_eq!(first(run(ids("document_id", [1, 2]), ids("document_id", [2, 1]))), "second");
    assert_eq!(first(run(ids("document_id", [1, 1]), ids("document_id", [1, 1]))), "first");
    let both = [json!({"id": 2, "document_id": 1}), json!({"id": 1, "document_id": 2})];
    assert_eq!(first(run(both, ids("document_id", [1, 2]))), "first");
    for key in ["note_id", "uuid", "noteId"] {
        assert_eq!(first(run(ids(key, [1, 2]), ids(key, [1, 2]))), "first");
        run(ids(key, [1, 2]), ids(key, [2, 1])).assert_fails(128, key);
    }
}

#[test]
fn the_output_is_never_the_side_file() {
    let folder = Folder::new();
    folder.write("in/a.ann", sample("brat.ann"));
    for side in ["out.ann", "./out.ann", "in/../out.ann"] {
        folder
            .shift(&format!("old.txt new.txt in/a.ann -o out.ann --deleted {side}"), "")
            .assert_fails(128, "would overwrite the deleted spans");
        assert!(!folder.path("out.ann").exists());
    }
}

#[test]
fn quotes_that_fit_another_reading_are_named() {
    for (old, row, message) in [
        ("😀 to Paris now", r#"{"start": 6, "end": 11, "text": "Paris"}"#, "--unit utf16"),
        ("é to Paris now", "T1\tX 6 11\tParis", "--unit byte"),
        ("a\r\nb\r\nParis now", "T1\tX 4 9\tParis", "with LF line ends"),
        ("a\nb\nParis", r#"{"start": 6, "end": 11, "quote": "Paris"}"#, "with CRLF line ends"),
        ("\u{feff}Paris", "T1\tX 0 5\tParis", "byte order mark"),
        ("to Rome now", r#"{"start": 3, "end": 7, "text": "Oslo"}"#, "the right old text?"),
        (
            "😀 x",
            r#"{"start": 3, "end": 4}"#,
            "end 4 is past the text (3 characters); are these UTF-16",
        ),
    ] {
        let error = shift(old, "new", row.as_bytes(), &ShiftOptions::default()).unwrap_err();
        assert!(error.to_string().contains(message) && error.line() == Some(1), "{error}");
    }
    let folder = Folder::new();
    for (unit, old, new) in [("utf16", 3, 8), ("byte", 5, 10)] {
        let row = json!({"start": old, "end": old + 7}).to_string();
        let output = folder.shift(&format!("--unit {unit} old.txt new.txt -"), row).success();
        assert_eq!(rows(&output), [json!({"start": new, "end": new + 6, "status": "edited"})]);
    }
}

#[test]
fn fields_that_are_not_ours_survive() {
    let row =
        r#"{"start":0,"end":1,"text":"Please reword.","status":"open","n":1.10,"s":"\u00e9"}"#;
    let expected = r#"{"start":2,"end":3,"text":"Please reword.","status":"kept","n":1.10,"s":"\u00e9","previous_status":"open"}"#;
    assert_eq!(shifted("b c", "a b c", row).trim_end(), expected);
    let deleted = "{\"start\":0,\"end\":0,\"quote\":\"gone\",\"status\":\"deleted\"}\n";
    assert_eq!(shifted("b c", "b c d", deleted), deleted);
}

#[test]
fn brat_fragments_follow_the_line_ends() {
    assert_eq!(
        shifted("New\nYork is", "New York is", "T1\tX 0 3;4 8\tNew York"),
        "T1\tX 0 8\tNew York\n"
    );
    assert_eq!(
        shifted("red and blue cars", "a red and blue cars", "T1\tX 0 3;13 17\tred cars"),
        "T1\tX 2 5;15 19\tred cars\n"
    );
    assert_eq!(
        shifted("red and blue cars", "blue cars", "T1\tX 0 3;13 17\tred cars"),
        "T1\tX 5 9\tcars\n"
    );
}

#[test]
fn stale_token_indices_are_not_left_behind() {
    let row = r#"{"text":"b c","spans":[{"token_start":1,"start":2,"end":3,"token_end":1}]}"#;
    assert_eq!(
        shifted("b c", "a b c", row),
        "{\"text\":\"a b c\",\"spans\":[{\"start\":4,\"end\":5}]}\n"
    );
}

#[test]
fn show_and_strict() {
    let folder = Folder::new();
    let output = folder.shift("--show old.txt new.txt -", sample("native.jsonl"));
    output.assert_fails(0, "-:3: edited\n  - 😀 Barrack Obama met Ann in ⟦Pari⟧.\\nShe");
    output.assert_fails(0, "met Ann in ⟦Paris⟧. She flew");
    folder
        .shift("--strict old.txt new.txt - -o out", sample("brat.ann"))
        .assert_fails(1, "-:5: deleted");
    assert!(!folder.path("out").exists() && !folder.path("out.deleted").exists());
    folder.shift("--strict old.txt new.txt -", r#"{"start": 2, "end": 9}"#).success();
}

#[test]
fn bad_input_names_file_and_line_and_leaves_the_output() {
    let folder = Folder::new();
    let deep = format!(
        "{{\"start\": 0, \"end\": 1, \"x\": {}{}}}",
        "[".repeat(100_000),
        "]".repeat(100_000)
    );
    for (row, message) in [
        (r#"{"start": 0, "end": 999}"#, "end 999 is past the text"),
        (r#"{"start": 5, "end": 2}"#, "start 5 is after end 2"),
        (r#"{"start": -1, "end": 2}"#, "start must be a whole number"),
        (r#"{"start": 1.5, "end": 2}"#, "start must be a whole number"),
        (r#"{"start": 1, "end": 4}"#, "offset 1 is inside a character"),
        (r#"{"start": 0}"#, "\"end\" is missing"),
        (r#"{"start": 0, "end": 2"#, "broken JSON"),
        ("7", "a row must be an object"),
        (&deep, "JSON is nested deeper than the limit of 128"),
    ] {
        folder.write("out", "before").write(
            "s.jsonl",
            format!("{{\"start\": 0, \"end\": 2}}\n\n{row}\n{{\"start\": 0, \"end\": 2}}\n"),
        );
        folder
            .shift("--unit utf16 old.txt new.txt s.jsonl -o out", "")
            .assert_fails(128, &format!("s.jsonl:3: {message}"));
        assert_eq!(folder.read("out"), "before");
    }
    folder.write("latin.txt", b"a\ncaf\xe9").write("wide.txt", b"\xff\xfea\0");
    folder
        .shift("latin.txt new.txt -", "")
        .assert_fails(128, "latin.txt:2: byte 0xe9 is not valid UTF-8");
    folder.shift("old.txt wide.txt -", "").assert_fails(128, "wide.txt:1: this is UTF-16");
    folder.shift("old.txt none.txt -", "").assert_fails(128, "none.txt: cannot read");
    let half = sample("label-studio.json").replace("\"start\": 2,", "\"start\": null,");
    folder.shift("old.txt new.txt -", half).assert_fails(128, "a span needs a start and an end");
    let error = shift("a", "b", b"T1\tX 0 1\ta\nT2 X 0 1", &ShiftOptions::default()).unwrap_err();
    assert_eq!((error.kind(), error.line()), (ErrorKind::Syntax, Some(2)));
}

#[test]
fn no_text_is_overwritten_and_a_failed_write_changes_nothing() {
    let folder = Folder::new();
    folder.write("a.ann", sample("brat.ann"));
    fs::hard_link(folder.path("new.txt"), folder.path("alias")).unwrap();
    for output in ["-o old.txt", "-o ./new.txt", "-o alias", "--deleted old.txt", "--deleted a.ann"]
    {
        folder
            .shift(&format!("old.txt new.txt a.ann {output}"), "")
            .assert_fails(128, "would overwrite");
    }
    folder
        .shift("old.txt new.txt a.ann -o a.ann --deleted none/side", "")
        .assert_fails(128, "cannot write");
    folder
        .shift("old.txt new.txt a.ann -o none/out --deleted side", "")
        .assert_fails(128, "cannot write");
    if cfg!(target_os = "linux") {
        folder
            .shift("old.txt new.txt - -o /dev/full", sample("native.jsonl"))
            .assert_fails(128, "No space left");
    }
    assert_eq!(
        ["old.txt", "new.txt", "a.ann"].map(|name| folder.read(name)),
        ["old.txt", "new.txt", "brat.ann"].map(sample)
    );
    assert_eq!(fs::read_dir(folder.0.path()).unwrap().count(), 4);
}

#[test]
fn a_closed_pipe_is_quiet() {
    let folder = Folder::new();
    folder.write("s.jsonl", sample("native.jsonl"));
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = textmerge_command(folder.0.path());
    let output =
        command.args(["shift", "old.txt", "new.txt", "s.jsonl"]).stdout(writer).output().unwrap();
    // Another test's child may hold the reading end for a moment, and then the write succeeds.
    assert!(
        output.status.success() || (output.status.code(), output.stderr.len()) == (Some(141), 0)
    );
}

#[test]
fn damaged_files_never_panic() {
    let (old, new, mut rng) = (sample("old.txt"), sample("new.txt"), fastrand::Rng::with_seed(1));
    let mut refused = 0;
    for clean in SAMPLES.map(sample) {
        for _ in 0..300 {
            let mut bytes = clean.clone().into_bytes();
            let at = rng.usize(..bytes.len());
            let with =
                ["", "0", "9", "-", "\"", "[", "{}", "\t", "\n", ";", " ", "99999999999999999999"];
            bytes.splice(
                at..bytes.len().min(at + rng.usize(..3)),
                with[rng.usize(..with.len())].bytes(),
            );
            refused += usize::from(
                shift(&old, &new, &bytes, &ShiftOptions::default().review(true)).is_err(),
            );
        }
    }
    assert!((300..1700).contains(&refused), "{refused}");
}

#[test]
fn a_text_past_the_limit_is_unsupported_and_an_absent_one_is_io() {
    use textmerge::formats::{ErrorKind, ShiftOptions, shift_files};

    let folder = tempfile::tempdir().unwrap();
    let [huge, absent, spans] = ["huge", "absent", "spans"].map(|name| folder.path().join(name));
    std::fs::write(&spans, r#"{"start":0,"end":1}"#).unwrap();
    let len = textmerge::anchor::MAX_TEXT_LEN as u64 + 1;
    std::fs::File::create(&huge).unwrap().set_len(len).unwrap();
    let kinds = [&huge, &absent].map(|text| {
        shift_files(Some(text), text, &spans, &ShiftOptions::default()).unwrap_err().kind()
    });
    assert_eq!(kinds, [ErrorKind::Unsupported, ErrorKind::Io]);
}

#[test]
fn a_format_that_is_not_read_is_named() {
    let files: [(&[u8], _); 8] = [
        (b"<?xml version=\"1.0\"?>\n<xmi:XMI/>", "XMI"),
        (b"EU NNP B-ORG\nrejects VBZ O\n", "CoNLL"),
        (b"# sent_id = 1\n1\tHi\thi\tINTJ\t_\t_\t0\troot\t_\t_\n", "CoNLL-U"),
        (b"#FORMAT=WebAnno TSV 3.3\n", "WebAnno"),
        (b"Text,Start,End\nAda,0,3\n", "CSV"),
        (b"\"start\"\t\"end\"\n0\t3\n", "TSV"),
        (b"\x78\x9c\xed\x01", "DocBin"),
        (b"PK\x03\x04", "ZIP"),
    ];
    for (file, name) in files {
        let error = shift("a", "b", file, &ShiftOptions::default()).unwrap_err();
        assert!(
            error.kind() == ErrorKind::Unsupported && error.to_string().contains(name),
            "{error}"
        );
    }
    assert_eq!(shifted("O", "a O", "T1\tX 0 1\tO\n"), "T1\tX 2 3\tO\n");
}

#[test]
fn a_unit_in_doubt_gets_a_message() {
    let (old, new) = ("Hi 😀 Orla met Bo.", "Hi Orla met Bo.");
    let doccano = |start: usize| json!({"text": old, "label": [[start, start + 4, "P"]]});
    correct(doccano(5), new, "--strict").assert_fails(1, "Try --unit char");
    correct(doccano(5), new, "--strict --unit char").success();
    correct(doccano(6), new, "--strict").success();
    let spacy = json!({"text": old, "spans": [{"start": 6, "end": 10}]});
    correct(spacy, new, "--strict").assert_fails(1, "Try --unit utf16");
    let either = json!({"text": "😀東京都に行く", "label": [[2, 4, "P"]]});
    correct(either, "東京都に行く", "--strict").assert_fails(0, "fit two units");
}

#[test]
fn the_links_of_an_entity_linker_follow_their_entities() {
    let old = json!(["Ada met old Bo.", {"entities": [[0, 3, "P"], [8, 11, "A"]], "links": {"(0, 3)": {"Q1": 1}, "(8, 11)": {"Q2": 1}}}]);
    let new =
        json!(["So Ada met Bo.", {"entities": [[3, 6, "P"]], "links": {"(3, 6)": {"Q1": 1}}}]);
    assert_eq!(rows(&correct(old, "So Ada met Bo.", "").success()), [new]);
}
