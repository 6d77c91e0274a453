//! `blame` and `blame-tree` in each way that a repository can be laid out.

use std::fmt::Write;

use serde_json::Value;

use super::{agree_on_each, output};
use crate::support::{Repo, git_at_least, lines};

/// A rename, a merge, a copy, a move and an empty file.
fn history(flags: &[&str]) -> Repo {
    let mut repo = Repo::init(flags);
    for (name, parents, path, words, other) in [
        ("c1", "", "old", "a b c d e f", "p q r s"),
        ("c2", "c1", "f", "a B c d e f", "p q r s"),
        ("c3", "c2", "f", "a B c d e f p q", "r s"),
        ("c4", "c2", "f", "top a B c d e f", "p q r s"),
        ("c5", "c4 c3", "f", "top a B c d e f p q", "r s"),
        ("c6", "c5", "f", "d e f top a B c p q", "r s t"),
    ] {
        repo.commit(name, parents, &[(path, &lines(words)), ("d/g", &lines(other)), ("nil", "")]);
    }
    repo.checkout("c6");
    repo
}

/// Asserts that `blame-tree` gives each line of each file the commit and line that git does.
#[track_caller]
fn tree_agrees(repo: &Repo, folder: &str, arguments: &str) {
    let rows = output(repo, &format!("-C {folder} blame-tree --format=jsonl {arguments}"));
    assert!(rows.lines().count() >= 2);
    for row in rows.lines().map(|row| serde_json::from_str::<Value>(row).unwrap()) {
        let mut ours = String::new();
        for hunk in row["hunks"].as_array().unwrap() {
            let number = |key: &str| hunk[key].as_u64().unwrap();
            for line in number("orig_start")..number("orig_start") + number("lines") {
                writeln!(ours, "{} {line}", hunk["commit"].as_str().unwrap()).unwrap();
            }
        }
        let line = format!("-C {folder} blame -p {arguments} -- {}", row["path"].as_str().unwrap());
        let mut gits = String::new();
        for line in repo.git(&line.split(' ').collect::<Vec<_>>()).lines() {
            if let [id, number, ..] = line.split(' ').collect::<Vec<_>>()[..]
                && id.len() >= 40
            {
                writeln!(gits, "{id} {number}").unwrap();
            }
        }
        assert_eq!(ours, gits, "{line}");
    }
}

#[track_caller]
fn agree_in(repo: &Repo, folder: &str) {
    for arguments in ["f", "-C -C HEAD~1.. f", "--reverse HEAD~2.. f", "-L:s HEAD d/g"] {
        repo.assert_agrees(&format!("-C {folder} blame -p {arguments}")).success();
    }
    tree_agrees(repo, folder, "-C HEAD");
}

#[test]
fn worktrees_and_clones() {
    let repo = history(&[]);
    let url = format!("file://{}", repo.path().display());
    repo.git(&["worktree", "add", "-q", "linked"]);
    repo.git(&["clone", "-q", "--shared", ".", "borrowing"]);
    repo.git(&["clone", "-q", "--bare", ".", "bare"]);
    repo.git(&["clone", "-q", "--depth=3", &url, "shallow"]);
    repo.git(&["-c", "protocol.file.allow=always", "submodule", "-q", "add", &url, "module"]);
    repo.git(&["update-index", "--split-index"]);
    for folder in [".", "linked", "borrowing", "bare", "shallow", "module"] {
        agree_in(&repo, folder);
    }
    agree_on_each(&repo, "blame {}=>128", ["module", "module/f", "HEAD module/f"]);
}

#[test]
fn sha256_and_reftable() {
    agree_in(&history(&["--object-format=sha256"]), ".");
    if git_at_least(2, 45) {
        agree_in(&history(&["--ref-format=reftable"]), ".");
    }
}

#[test]
fn a_sparse_index_tracks_the_files_of_its_folded_folders() {
    let mut repo = history(&[]);
    repo.commit("c7", "c6", &[("f", "x\n"), ("d/e/new", "n\n")]).checkout("c7");
    repo.git(&["sparse-checkout", "set", "--sparse-index", "elsewhere"]);
    let blame = |path| repo.textmerge(&["blame", "-s", "--contents", "f", "c1", "--", path]);
    assert!(blame("d/e/new").success().ends_with("00 1) x\n"));
    for path in ["d/e/absent", "d/e", "d/"] {
        blame(path).assert_fails(128, "no such path");
    }
    if git_at_least(2, 41) {
        repo.assert_agrees("blame -sl --contents f c1 -- d/e/new");
    }
}

#[test]
fn blame_tree_takes_blames_options() {
    let repo = history(&[]);
    for arguments in [
        "-M c6",
        "-w --first-parent c2..c6",
        "--reverse -C c1..c6",
        "--reverse --first-parent c2..c6",
        "--ignore-rev c6 c6",
        "--no-follow --since=1600001500 c6",
    ] {
        tree_agrees(&repo, ".", arguments);
    }
}

#[test]
fn an_empty_file_has_no_lines_to_select() {
    let options = [
        "-p",
        "--incremental",
        "-L1=>128",
        "-L,1=>128",
        "-L,",
        "-L/^/=>128",
        "-L:x=>128",
        "--reverse c1..",
    ];
    agree_on_each(&history(&[]), "blame {} nil", options);
}
