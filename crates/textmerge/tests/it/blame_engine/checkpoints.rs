//! `blame-tree --checkpoint`: the result of a fresh run, whatever the checkpoint holds.

use std::fs;

use super::{assert_rows_are_gits, generated, jsonl, rows};
use crate::support::{Commit, Repo, git_command, run};

/// Resumes from `checkpoint`, checks the result against a fresh run, and returns the warnings.
#[track_caller]
fn resume(repo: &Repo, checkpoint: impl AsRef<[u8]>, arguments: &str) -> String {
    repo.write("checkpoint", checkpoint);
    let mut args = vec!["blame-tree", "--format=jsonl", "--checkpoint=checkpoint"];
    args.extend(arguments.split_whitespace());
    let output = repo.textmerge(&args);
    let warnings = output.stderr.to_string();
    assert_eq!(output.success(), jsonl(repo, arguments));
    warnings
}

#[test]
fn any_commit_serves_be_it_an_ancestor_or_not() {
    let options = ["", "", "-w", "-M", "-C -C", "--ignore-format", "--ignore-rev c44", "^c10"];
    for (seed, flags) in (0..).zip(options) {
        let repo = generated(seed, 60);
        for old in ["c20", "c41", "c52", "c53", "c59"] {
            let checkpoint = jsonl(&repo, &format!("{flags} {old}"));
            assert_eq!(
                resume(&repo, checkpoint, &format!("{flags} c55")),
                "",
                "{flags} from {old}"
            );
        }
    }
}

#[test]
fn history_behind_the_checkpoint_is_not_read() {
    let mut repo = Repo::new();
    repo.config("fastimport.unpackLimit", "1000");
    repo.import([
        Commit::new("root", "").file("f", "a\n").file("g", "1\n"),
        Commit::new("fork", "root").file("f", "a\nb\n").file("g", "1\n2\n"),
        Commit::new("stored", "fork").file("f", "a\nb\nc\n").file("g", "1\n2\n"),
        Commit::new("topic", "fork").file("f", "a\nb\n").file("moved", "1\n2\n3\n"),
        Commit::new("main", "stored topic").file("f", "a\nb\nc\n").file("moved", "1\n2\n3\n"),
    ]);
    let fresh = jsonl(&repo, "");
    assert_rows_are_gits(&repo, &fresh, "");
    jsonl(&repo, "-o blame.jsonl stored");
    for blob in ["root:f", "root:g"] {
        super::damage::remove_object(&repo, blob);
    }
    repo.textmerge(&["blame-tree"]).assert_fails(128, "is missing");
    jsonl(&repo, "--checkpoint blame.jsonl -o blame.jsonl");
    assert_eq!(fs::read_to_string(repo.path().join("blame.jsonl")).unwrap(), fresh);
}

#[test]
fn rows_that_cannot_be_trusted_are_named_and_recomputed() {
    let repo = generated(2, 40);
    let stored = jsonl(&repo, "c30");
    let warns = |checkpoint: &[u8], reason: &str| {
        let warnings = resume(&repo, checkpoint, "");
        assert!(warnings.contains(reason), "{warnings:?} lacks {reason:?}");
    };
    let edited = |edit: &dyn Fn(&mut serde_json::Value)| {
        let mut rows = rows(&stored);
        rows.iter_mut().for_each(edit);
        rows.iter().flat_map(|row| format!("{row}\n").into_bytes()).collect::<Vec<u8>>()
    };
    warns(jsonl(&repo, "-w c30").as_bytes(), "made with other options");
    warns(
        &stored.as_bytes()[..stored.len() - 40],
        &format!("damaged (line {}", stored.lines().count()),
    );
    warns(&edited(&|row| drop(row["hunks"].as_array_mut().unwrap().pop())), "do not cover");
    warns(&edited(&|row| row["rev"] = "1".repeat(40).into()), "that this repository lacks");
    warns(&edited(&|row| row["rev"] = "1".repeat(64).into()), "that this repository lacks");
    warns(&edited(&|row| row["rev"] = repo.id("c2").into()), "that this repository lacks");
    warns(&edited(&|row| row["version"] = 2.into()), "a later textmerge");
    let utf16: Vec<_> = stored.encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(resume(&repo, utf16, ""), "");
    warns(b"", "empty");
    let absent = repo.textmerge(&["blame-tree", "--checkpoint=absent"]);
    assert!(absent.status == 0 && absent.stderr.to_string().contains("no such checkpoint"));
}

#[test]
fn rows_of_a_shallow_clone_do_not_outlive_its_depth() {
    let source = generated(4, 30);
    let clone = Repo::new();
    let url = format!("file://{}", source.path().display());
    clone.git(&["pull", "-q", "--depth=2", &url, "main"]);
    let shallow = jsonl(&clone, "");
    run(git_command(clone.path()).args(["fetch", "-q", "--unshallow", &url, "main"])).success();
    assert!(resume(&clone, shallow, "").contains("another depth of history"));
}

#[test]
fn rows_are_not_trusted_where_wrong_clocks_move_the_end_of_a_range() {
    let mut repo = Repo::new();
    repo.import([Commit::new("root", "").file("f", "a\n").at(500)]);
    repo.import([Commit::new("old0", "root").file("f", "a\nb\n").at(600)]);
    let old = |n: i64| Commit::new(&format!("old{n}"), &format!("old{}", n - 1)).at(10 + n);
    repo.import((1..10).map(old));
    // From `stored`, git gives up before it learns that `old9` reaches `old0`. The early date of
    // `main` keeps it going.
    repo.import([Commit::new("stored", "old0").file("f", "a\nb\nc\n").at(700)]);
    repo.import([Commit::new("early", "").at(1)]);
    repo.import([Commit::new("main", "stored early").file("f", "a\nb\nc\n").at(800)]);
    let [stored, main] = ["stored", "main"]
        .map(|tip| repo.assert_agrees(&format!("blame -s old9..{tip} -- f")).success());
    assert_ne!(stored, main);
    assert!(resume(&repo, jsonl(&repo, "old9..stored"), "old9..main").contains("another depth"));
}

#[test]
fn a_checkpoint_is_read_as_people_save_it() {
    let repo = generated(6, 30);
    let stored = jsonl(&repo, "c25");
    let pretty = serde_json::to_string_pretty(&rows(&stored)).unwrap();
    let windows = format!("\u{feff}{}", stored.trim_end().replace('\n', "\r\n\r\n"));
    for saved in [pretty, windows, stored.replace(r#","commit""#, r#".0,"commit""#)] {
        assert_eq!(resume(&repo, saved, ""), "");
    }
}

/// Rows as the first release wrote them must be trusted by every later one.
#[test]
fn the_stored_sample_of_version_1_is_trusted() {
    let mut repo = Repo::new();
    repo.commit("c1", "", &[("old", "a\nb\nc\n"), ("kept", "k\n")]);
    repo.commit("c2", "c1", &[("new", "a\nb\nc\nd\n"), ("kept", "k\n")]);
    repo.commit("main", "c2", &[("new", "a\nB\nc\nd\n"), ("kept", "k\n")]);
    let sample = include_str!("../../samples/blame-tree-1.jsonl");
    assert_eq!(sample.lines().count(), 2);
    assert_rows_are_gits(&repo, sample, "");
    assert_eq!(resume(&repo, sample, ""), "");
}
