//! The `track` command.

mod baseline;
mod forges;
mod sarif;

use std::fs;

use serde_json::{Value, json};
use textmerge::anchor::Status;
use textmerge::git::{Repository, Tracker};
use textmerge::spanshift_core::{CharOffset, Span};

use crate::support::{Output, Repo, lines, run_with_input, textmerge_command};

const REPORT: &str = "def report(total):\n    print(\"😀\", total)\n    unused_value = 1\n";
const PARSE: &str = "def parse_header(stream):\n    length = read_varint(stream, signed=False)\n    return stream.read(length)\n";

/// `parse_header` moves to another file, a name is corrected and a line is deleted. The two commits
/// share no history, as after a force-push.
fn refactored() -> Repo {
    let mut repo = Repo::new();
    repo.commit(
        "old",
        "",
        &[("src/a.py", &format!("{REPORT}\n{PARSE}")), ("lib/b é.py", "import io\n")],
    );
    let report = "import sys\n\ndef report(totals):\n    print(\"😀😀\", totals)\n";
    repo.commit(
        "new",
        "",
        &[("src/a.py", report), ("lib/b é.py", &format!("import io\n\n{PARSE}"))],
    );
    repo
}

fn track(repo: &Repo, args: &str, input: impl AsRef<[u8]>) -> Output {
    run_with_input(
        textmerge_command(repo.path())
            .args(["track", "--from", "old", "-"])
            .args(args.split_whitespace()),
        input,
    )
}

fn rows(output: Output) -> Vec<Value> {
    output.success().lines().map(|row| serde_json::from_str(row).unwrap()).collect()
}

/// Where one line goes, as `path:line status`.
fn follow(repo: &Repo, args: &str, path: &str, line: usize) -> String {
    let row = &rows(track(repo, args, json!({"path": path, "line": line}).to_string()))[0];
    format!("{}:{} {}", row["path"], row["line"], row["status"]).replace('"', "")
}

#[test]
fn comments_follow_edits_and_moves_down_to_the_column() {
    let output =
        track(&refactored(), "--to new", include_str!("../../samples/spans/comments.jsonl"));
    let expected = [
        json!({"path": "src/a.py", "line": 4, "body": "Why?", "status": "edited"}),
        json!({"path": "src/a.py", "line": 4, "column": 17, "end_column": 23, "quote": "totals", "status": "edited"}),
        json!({"path": "lib/b é.py", "line": 4, "end_line": 5, "status": "moved"}),
        json!({"path": "./src/a.py", "start": 16, "end": 22, "status": "kept"}),
    ];
    assert_eq!(rows(output), expected);
}

#[test]
fn sarif_locations_snippets_and_fixes_are_rewritten() {
    let output = track(
        &refactored(),
        "--to new --keep-absent",
        include_str!("../../samples/spans/results.sarif"),
    );
    output.assert_fails(0, "left as they are: 1, such as '/usr/lib/os.py'");
    let log: Value = serde_json::from_str(&output.success()).unwrap();
    let [edited, moved, deleted] = [0, 1, 2].map(|index| &log["runs"][0]["results"][index]);
    let location = |result: &Value| result["locations"][0]["physicalLocation"].clone();

    let region = json!({
        "startLine": 4, "startColumn": 19, "endColumn": 25, "snippet": {"text": "totals"},
        "charOffset": 50, "charLength": 6, "byteOffset": 54, "byteLength": 6,
    });
    assert_eq!(location(edited)["region"], region);
    let context = json!({"startLine": 4, "snippet": {"text": "    print(\"😀😀\", totals)\n"}});
    assert_eq!(location(edited)["contextRegion"], context);
    assert_eq!(edited["properties"], json!({"status": "edited"}));

    let artifact = json!({"index": -1, "uri": "../lib/b%20%C3%A9.py", "uriBaseId": "SRC"});
    assert_eq!(location(moved), json!({"artifactLocation": artifact, "region": {"startLine": 4}}));
    assert_eq!(moved["properties"], json!({"rank": 3, "status": "moved"}));
    let change = &moved["fixes"][0]["artifactChanges"][0];
    assert_eq!(change["artifactLocation"]["uri"], "file:///ci/build/lib/b%20%C3%A9.py");
    assert_eq!(change["replacements"][0]["deletedRegion"]["startLine"], 5);

    assert_eq!(
        [&deleted["properties"]["status"], &deleted["baselineState"]],
        ["deleted", "absent"]
    );
}

#[test]
fn renamed_split_and_deleted_files() {
    let mut repo = Repo::new();
    let (kept, split) = (lines("a b c d"), lines("e f g h i j"));
    repo.commit(
        "old",
        "",
        &[("one", &kept), ("two", &split), ("gone", &lines("x y")), ("copy", &lines("x"))],
    );
    let (left, right) = (lines("e f g"), lines("h i j"));
    repo.commit(
        "new",
        "old",
        &[
            ("dir/uno", &lines("z a b c d")),
            ("left", &left),
            ("right", &right),
            ("copy", &lines("x w")),
        ],
    );
    assert_eq!(follow(&repo, "--to new", "one", 2), "dir/uno:3 moved");
    assert_eq!(follow(&repo, "--to new", "two", 2), "left:2 moved");
    assert_eq!(follow(&repo, "--to new", "two", 6), "right:3 moved");
    // `copy` had the same line all along.
    assert_eq!(follow(&repo, "--to new", "gone", 1), "gone:1 deleted");
    let again = r#"{"path":"never","line":9,"status":"deleted"}"#;
    assert_eq!(track(&repo, "--to new", again).success().trim_end(), again);
}

#[test]
fn names_decide_between_a_grown_file_and_its_copies() {
    let text = |count: u32, mark: &str| -> String {
        (0..count).map(|n| format!("the {mark} entry with the number {n}\n")).collect()
    };
    let grown = text(4, "first") + &text(30, "later");
    let copy = text(7, "first") + &text(3, "other");
    let log = text(9, "log") + "end\n";
    let mut repo = Repo::new();
    repo.commit("old", "", &[("po/de.po", &text(10, "first")), ("t/log_master", &text(9, "log"))]);
    repo.commit(
        "new",
        "old",
        &[
            ("ui/po/de.po", &grown),
            ("ui/po/it.po", &copy),
            ("t/a_main", &log),
            ("t/log_main", &log),
        ],
    );
    assert_eq!(follow(&repo, "--to new", "po/de.po", 2), "ui/po/de.po:2 moved");
    assert_eq!(follow(&repo, "--to new", "t/log_master", 2), "t/log_main:2 moved");
}

#[test]
fn whole_lines() {
    let mut repo = Repo::new();
    repo.commit(
        "old",
        "",
        &[("f", "\u{feff}alpha();\n\nbeta(1, 2);\n\ngamma();\ndelta();\nomega();\n")],
    );
    repo.commit(
        "new",
        "old",
        &[(
            "f",
            "first();\r\nalpha();\r\n\r\nbeta(1,\r\n  2);\r\n  gamma();\r\nomega(); // Why\r\n",
        )],
    );
    let found = [1, 2, 3, 4, 5, 6, 7].map(|line| follow(&repo, "--to new", "f", line));
    assert_eq!(
        found,
        [
            "f:2 kept",
            "f:3 kept",
            "f:4 edited",
            "f:6 deleted",
            "f:6 edited",
            "f:7 deleted",
            "f:7 edited"
        ]
    );
    assert_eq!(rows(track(&repo, "--to new", r#"{"path": "f", "line": 3}"#))[0]["end_line"], 5);
}

#[test]
fn the_work_tree_is_the_default_with_its_untracked_files() {
    let mut repo = refactored();
    repo.checkout("old").write("src/a.py", format!("# New\n{REPORT}"));
    repo.write(".gitignore", "build/\n").write("build/a.py", PARSE);
    assert_eq!(follow(&repo, "", "src/a.py", 1), "src/a.py:2 kept");
    assert!(follow(&repo, "", "src/a.py", 6).ends_with("deleted"));
    repo.write("new/parse.py", PARSE);
    assert_eq!(follow(&repo, "", "src/a.py", 6), "new/parse.py:2 moved");
    fs::rename(repo.path().join("lib/b é.py"), repo.path().join("c.py")).unwrap();
    assert_eq!(follow(&repo, "", "lib/b é.py", 1), "c.py:1 moved");
    track(&repo, "-o src/a.py", r#"{"path": "src/a.py", "line": 1}"#)
        .assert_fails(128, "would overwrite");
}

#[test]
fn code_that_went_to_two_files_is_ambiguous() {
    let mut repo = Repo::new();
    repo.commit("old", "", &[("a", &format!("{REPORT}\n{PARSE}"))]);
    repo.commit("new", "old", &[("a", REPORT), ("b", PARSE), ("c", PARSE)]);
    assert!(follow(&repo, "--to new", "a", 6).ends_with(":2 ambiguous"));
}

#[test]
fn bad_rows_name_their_line() {
    let mut repo = refactored();
    for (row, message) in [
        (r#"{"path": "none", "line": 1}"#, "the old revision has no file 'none'"),
        (r#"{"path": "../src/a.py", "line": 1}"#, "the old revision has no file"),
        (r#"{"path": "src/a.py"}"#, "a row needs \"line\""),
        (r#"{"path": "src/a.py", "line": 0}"#, "line is 0, but counts from 1"),
        (r#"{"path": "src/a.py", "line": 8}"#, "src/a.py: line 8 is past the end (7 lines)"),
        (r#"{"path": "src/a.py", "line": 1, "column": 30}"#, "src/a.py: column 30 is past the end"),
        (r#"{"path": "src/a.py", "line": 2, "end_line": 1}"#, "src/a.py: the region ends before"),
        (
            r#"{"path": "src/a.py", "line": 2, "column": 17, "end_column": 22, "quote": "total"}"#,
            "src/a.py: the stored quote",
        ),
    ] {
        let input = format!("{{\"path\": \"src/a.py\", \"line\": 1}}\n{row}\n");
        track(&repo, "--to new", input).assert_fails(128, &format!("<stdin>:2: {message}"));
    }
    repo.import([crate::support::Commit::new("latin", "").file("src/a.py", b"a\ncaf\xe9")]);
    let output = track(&repo, "--to latin", r#"{"path": "src/a.py", "line": 1}"#);
    output.assert_fails(128, "in the new revision, src/a.py:2: byte 0xe9");
}

#[test]
fn the_library_tracks_spans_in_any_unit() {
    let repo = refactored();
    let repository = Repository::open(repo.path()).unwrap();
    let [from, to] = ["old", "new"].map(|name| repository.resolve_commit(name).unwrap());
    let start = REPORT.chars().count() + "\ndef ".len();
    let name = Span::between(CharOffset(start), CharOffset(start + 12));
    let tracked = Tracker::new(&repository, from, Some(to))
        .unwrap()
        .track_spans(b"src/a.py", &[name])
        .unwrap();
    assert_eq!(
        (&*tracked[0].path, tracked[0].span.range(), tracked[0].status),
        ("lib/b é.py".as_bytes(), 15..27, Status::Moved)
    );
}

#[test]
fn the_work_tree_is_read_as_git_would_read_it() {
    let mut repo = Repo::new();
    let (text, far) = (lines("a b c"), lines("x y z"));
    repo.commit("old", "", &[("f", &text), ("far/g", &far), ("far/h", &lines("k l m"))]);
    repo.commit("new", "old", &[("f", &text), ("far/g", &far), ("far/i", &lines("j k l m"))]);
    repo.config("core.autocrlf", "true").git(&["checkout", "-q", "new"]);
    repo.git(&["sparse-checkout", "set", "--cone", "--sparse-index", "near"]);
    assert!(!repo.path().join("far").exists());
    assert_eq!(follow(&repo, "", "far/g", 2), "far/g:2 kept");
    assert_eq!(follow(&repo, "", "far/h", 2), "far/i:3 moved");
    repo.write("f", lines("top a b c").replace('\n', "\r\n"));
    let moved = rows(track(&repo, "", r#"{"path": "f", "line": 1, "end_line": 2}"#));
    assert_eq!(moved, [json!({"path": "f", "line": 2, "end_line": 3, "status": "kept"})]);
}
