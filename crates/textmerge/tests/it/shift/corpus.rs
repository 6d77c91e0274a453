//! Folders of texts and annotation files.

use textmerge::formats::{ErrorKind, ShiftOptions, shift, shift_corpus};

use super::{Folder, sample};

#[test]
fn a_corpus_is_written_whole_or_not_at_all() {
    let folder = Folder::new();
    for (stem, name) in [("a", "brat.ann"), ("深/b.v2", "native.jsonl")] {
        let extension = name.split_once('.').unwrap().1;
        folder
            .write(&format!("old/{stem}.txt"), sample("old.txt"))
            .write(&format!("new/{stem}.txt"), sample("new.txt"));
        folder.write(&format!("old/{stem}.{extension}"), sample(name));
    }
    folder.write("old/z.ann", "T1\tX 0 1\tq\n").write("old/z.txt", "z").write("new/z.txt", "z");
    folder.shift("old new old -o new", "").assert_fails(128, "z.ann:1: the stored quote is 'q'");
    assert!(!folder.path("new/a.ann").exists());

    folder
        .write("old/z.ann", "")
        .shift("old new old -o new", "")
        .assert_fails(0, "10 spans: 2 kept, 6 edited, 2 deleted");
    assert_eq!(folder.read("new/a.ann"), sample("shifted-brat.ann"));
    assert_eq!(folder.read("new/深/b.v2.jsonl"), sample("shifted-native.jsonl"));
    assert!(folder.read("old/a.ann.deleted").starts_with("T5"));
    folder.shift("old new old -o new --deleted gone", "").success();
    assert_eq!(folder.read("gone/a.ann.deleted"), folder.read("old/a.ann.deleted"));
    assert!(!folder.path("new/a.ann.deleted").exists());
    folder.shift("old new old", "").assert_fails(129, "-o FOLDER");
}

/// `a`, `b` and `c` under `old`, each with a span on `Ada`, and a new text for each of `changed`.
fn corpus(changed: &[&str]) -> Folder {
    let folder = Folder::new();
    for name in ["a", "b", "c"] {
        folder.write(&format!("old/{name}.txt"), "Ada met Bo.");
        folder.write(&format!("old/{name}.ann"), "T1\tP 0 3\tAda\n");
    }
    for name in changed {
        folder.write(&format!("new/{name}.txt"), "So Ada met Bo.");
    }
    folder
}

#[test]
fn every_bad_file_is_named_and_the_rest_can_be_written() {
    let folder = corpus(&["a", "b", "c"]);
    folder.write("old/a.ann", "T1\tP 0 3\tEve\n").write("old/c.txt", b"\xe9");
    folder.write("old/orphan.ann", "").write("old/b.jsonl", "{\"start\": 0");
    for (option, is_written) in [("", false), (" --keep-going", true)] {
        let output = folder.shift(&format!("old new old -o out{option}"), "");
        for message in [
            "a.ann:1: the stored",
            "c.txt:1: byte",
            "orphan.ann: its old",
            "b.jsonl:1: broken",
            "4 of 5 files",
        ] {
            output.assert_fails(128, message);
        }
        assert_eq!(folder.path("out").exists(), is_written);
    }
    assert_eq!(folder.read("out/b.ann"), "T1\tP 3 6\tAda\n");
    assert!(!folder.path("out/a.ann").exists());
}

#[test]
fn stray_files_and_unchanged_texts_are_ordinary() {
    let folder = corpus(&["b"]);
    folder.write("old/plain.txt", "No spans.").write("new/plain.txt", "No spans!");
    folder.write("old/meta.json", "{broken").write("old/a.json", r#"{"author": "Bo", "year": 3}"#);
    folder.write("old/annotation.conf", "[entities]").write("old/README.md", "Hello");
    let output = folder.shift("--strict old new old -o out", "");
    for message in ["a.json, meta.json", "2 of 3 texts have no new version"] {
        output.assert_fails(0, message);
    }
    let starts = ["a", "b", "c"].map(|name| folder.read(&format!("out/{name}.ann")));
    assert_eq!(starts, [0, 3, 0].map(|at| format!("T1\tP {at} {}\tAda\n", at + 3)));
    corpus(&["other"]).shift("old new old -o out", "").assert_fails(128, "has none of the texts");
}

#[test]
fn a_misnamed_text_or_annotations_that_were_passed_over_fail_strict() {
    let unmoved = corpus(&["a", "b", "c"]);
    unmoved.write("old/all.jsonl", r#"{"text": "Ada met Bo.", "label": [[0, 3, "P"]]}"#);
    for (folder, name) in [(corpus(&["a", "b_deid"]), "b_deid.txt"), (unmoved, "all.jsonl")] {
        folder.shift("--strict old new old -o out", "").assert_fails(1, name);
        assert!(!folder.path("out").exists());
        folder.shift("old new old -o out", "").assert_fails(0, "warning: ");
    }
}

#[test]
fn edits_name_the_files_of_a_corpus() {
    let folder = corpus(&["b"]);
    folder
        .shift(
            "old new old -o out --edits -",
            r#"{"document": "b", "start": 0, "end": 1, "text": "So A"}"#,
        )
        .success();
    assert_eq!(folder.read("out/b.ann"), "T1\tP 0 6\tSo Ada\n");
}

#[test]
fn the_library_keeps_going_judges_strictly_and_spares_the_texts() {
    let folder = Folder::new();
    folder.write("old/a.ann", sample("brat.ann")).write("old/a.txt", sample("old.txt"));
    folder.write("old/z.ann", "T1\tX 0 1\tq\n").write("old/z.txt", "z");
    folder.write("new/a.txt", sample("new.txt"));
    let (old, new) = (folder.path("old"), folder.path("new"));

    let options = ShiftOptions::default();
    assert_eq!(shift_corpus(&old, &new, &old, &options).unwrap_err().kind(), ErrorKind::Quote);
    let corpus = shift_corpus(&old, &new, &old, &options.clone().keep_going(true)).unwrap();
    assert_eq!((corpus.files().len(), corpus.errors().len()), (1, 1));

    let (_, shifted) = corpus.files().next().unwrap();
    assert!(!shifted.passes_strict());
    assert!(shift("a", "a", b"T1\tX 0 1\ta\n", &options).unwrap().passes_strict());
    assert_eq!(shifted.side_file(None), old.join("a.ann.deleted"));
    assert!(shifted.save(Some(&new.join("a.txt")), &shifted.side_file(None)).is_err());
    assert_eq!(folder.read("new/a.txt"), sample("new.txt"));
}
