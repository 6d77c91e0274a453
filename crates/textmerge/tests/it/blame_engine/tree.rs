//! `blame-tree`: which files it takes, and its rows.

use serde_json::json;

use super::{jsonl, rows};
use crate::support::{Commit, Repo};

fn mixed() -> Repo {
    let commit = |name, parent, text| {
        Commit::new(name, parent)
            .file("src/main.rs", text)
            .file("src/notes.md", "notes")
            .file("empty", "")
            .file("image.png", b"\x89PNG\0")
            .entry("link", "120000", "src/main.rs")
            .entry("vendor", "160000", "1".repeat(40))
    };
    let mut repo = Repo::new();
    repo.import([commit("c1", "", "a\nb\n"), commit("c2", "c1", "new\na\nb\n")]).checkout("c2");
    repo
}

fn paths(jsonl: &str) -> Vec<String> {
    rows(jsonl).iter().map(|row| row["path"].as_str().unwrap().to_owned()).collect()
}

#[test]
fn a_row_has_the_documented_fields() {
    let repo = mixed();
    let mut row = rows(&jsonl(&repo, "-- src/main.rs")).remove(0);
    assert!(row["options"].take().is_string());
    let path = "src/main.rs";
    let hunks = json!([
        {"start": 1, "lines": 1, "commit": repo.id("c2"), "orig_path": path, "orig_start": 1},
        {"start": 2, "lines": 2, "commit": repo.id("c1"), "orig_path": path, "orig_start": 1, "boundary": true},
    ]);
    let blob = repo.git(&["rev-parse", "HEAD:src/main.rs"]);
    let expected = json!({
        "version": 1, "rev": repo.id("c2"), "path": path, "blob": blob, "lines": 3, "options": null, "hunks": hunks,
    });
    assert_eq!(row, expected);
}

#[test]
fn binary_files_and_submodules_are_skipped_and_counted() {
    let output = mixed().textmerge(&["blame-tree", "--format=jsonl"]);
    assert_eq!(output.stderr, "skipped 1 binary file and 1 submodule\n");
    assert_eq!(paths(&output.success()), ["empty", "link", "src/main.rs", "src/notes.md"]);
}

#[test]
fn pathspecs_start_from_the_directory() {
    let repo = mixed();
    assert_eq!(paths(&jsonl(&repo, "c1 -- src src/main.rs")), ["src/main.rs", "src/notes.md"]);
    assert_eq!(paths(&jsonl(&repo, "-- *.md link")), ["link", "src/notes.md"]);
    assert_eq!(paths(&jsonl(&repo, "-- src :!*.md")), ["src/main.rs"]);
    assert_eq!(paths(&jsonl(&repo, "-- :!src :!e*")), ["link"]);
    assert_eq!(
        paths(&jsonl(&repo, "-- :(icase)SRC/ l?nk :!src/m :^src/n*")),
        ["link", "src/main.rs"]
    );
    let below =
        repo.textmerge(&["-C", "src", "blame-tree", "--format=jsonl", "--", "main.rs", "../empty"]);
    assert_eq!(paths(&below.success()), ["empty", "src/main.rs"]);
    repo.textmerge(&["blame-tree", "--", "src", "absent"])
        .assert_fails(128, "'absent' matches no file");
    repo.textmerge(&["--literal-pathspecs", "blame-tree", "--", "*.md"])
        .assert_fails(128, "no file");
}

#[test]
fn a_path_that_is_not_utf8_keeps_its_bytes_through_a_checkpoint() {
    let mut repo = Repo::new();
    repo.import([Commit::new("main", "").file(b"caf\xe9", "a\n").file(b"caf\xe8", "b\n")]);
    let result = jsonl(&repo, "-o stored.jsonl") + &jsonl(&repo, "");
    let row = &rows(&result)[1];
    assert_eq!([&row["path_hex"], &row["hunks"][0]["orig_path_hex"]], ["636166e9"; 2]);
    let resumed = repo.textmerge(&["blame-tree", "--format=jsonl", "--checkpoint=stored.jsonl"]);
    assert_eq!(resumed.stderr, "");
    assert_eq!(resumed.success(), result);
}

#[test]
fn an_output_that_cannot_be_written_is_named() {
    mixed()
        .textmerge(&["blame-tree", "-o", "absent/out"])
        .assert_fails(128, "cannot write 'absent/out'");
}
