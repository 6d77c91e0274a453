//! Text that is not committed.

use std::fs;

use super::{agree_on_each, growing, origins, output};
use crate::support::{Commit, Repo, git_command, lines, run, run_with_input, textmerge_command};

#[test]
fn unsaved_staged_and_moved_files() {
    let mut repo = Repo::new();
    repo.commit("c1", "", &[("f", &lines("a b")), ("old", &lines("o p q r")), ("gone", "g\n")]);
    repo.checkout("c1").git(&["mv", "old", "moved"]);
    repo.write("staged", "s\n").git(&["add", "staged"]);
    repo.write("f", lines("a dirty b")).write("buffer", lines("b typed"));
    fs::remove_file(repo.path().join("gone")).unwrap();
    let files = [
        "f",
        "moved",
        "staged",
        "gone=>128",
        "buffer=>128",
        "--contents buffer f",
        "--contents x f=>128",
    ];
    agree_on_each(&repo, "blame -slf {}", files);
    assert!(
        output(&repo, "blame -p f")
            .contains("\ncommitter-tz +0000\nsummary Version of f from f\nprevious ")
    );
    assert!(output(&repo, "blame f").contains("(Not Committed Yet 2"));
}

#[test]
fn an_editors_buffer_comes_on_standard_input() {
    let repo = growing();
    let mut command = textmerge_command(repo.path());
    command.args(["blame", "--incremental", "--contents", "-", "-L", "2,+1", "c1", "--", "f"]);
    let ended = run_with_input(&mut command, lines("a typed b"));
    assert_eq!(ended.stderr, "");
    let entry = ended.success();
    let expected =
        "0".repeat(40) + " 2 2 1\nauthor External file (--contents)\nauthor-mail <external.file>\n";
    assert!(entry.starts_with(&expected), "{entry}");
    let expected = format!("f from standard input\nprevious {} f\nfilename f\n", repo.id("c1"));
    assert!(entry.ends_with(&expected), "{entry}");
}

#[test]
fn a_merge_in_progress_has_two_parents() {
    let mut repo = Repo::new();
    repo.commit("c1", "", &[("f", &lines("a b c d"))]);
    repo.commit("c2", "c1", &[("f", &lines("X b c d"))]);
    repo.commit("c3", "c1", &[("f", &lines("Y b c d theirs"))]).checkout("c2");
    assert_eq!(run(git_command(repo.path()).args(["merge", "c3"])).status, 1);
    repo.write("f", lines("X Y resolved b c d theirs")).assert_agrees("blame -sl f");
    assert_eq!(origins(&repo, "f"), [2, 3, 0, 1, 1, 1, 3]);
}

#[test]
fn a_clean_checkout_has_no_changes_whatever_its_line_ends() {
    let mut repo = Repo::new();
    repo.config("core.autocrlf", "true").config("core.safecrlf", "true");
    repo.commit("c1", "", &[("f", "a\nb\n"), ("crlf", "x\r\ny\r\n")]).checkout("c1");
    repo.write("mixed", "a\r\nb\nnew\r\n");
    assert_eq!((origins(&repo, "f"), origins(&repo, "crlf")), (vec![1, 1], vec![1, 1]));
    agree_on_each(&repo, "blame -sl {}", ["f", "crlf", "--contents mixed f"]);
}

#[test]
fn attributes_are_undone_even_if_only_the_index_has_them() {
    let attributes = "f text eol=crlf\nid ident\nwide working-tree-encoding=UTF-16LE\n";
    let mut repo = Repo::new();
    let files = [(".gitattributes", attributes), ("f", "a\n"), ("id", "$Id$\n"), ("wide", "w\n")];
    repo.commit("c1", "", &files).checkout("c1");
    fs::remove_file(repo.path().join(".gitattributes")).unwrap();
    for file in ["f", "id", "wide"] {
        assert_eq!(origins(&repo, file), [1]);
    }
    repo.write("wide", "odd").assert_agrees("blame -sl wide");
}

#[test]
fn a_link_is_blamed_as_its_target() {
    let mut repo = Repo::new();
    repo.import([Commit::new("c1", "").file("f", "x\n").entry("link", "120000", "f")])
        .checkout("c1");
    agree_on_each(&repo, "blame -sl {} link", ["", "HEAD"]);
    repo.config("core.symlinks", "false");
    fs::remove_file(repo.path().join("link")).unwrap();
    repo.write("link", "f").assert_agrees("blame -sl link");
}

#[test]
fn only_a_regular_file_is_read() {
    let repo = growing();
    repo.write("folder/x", "");
    for file in ["folder"].into_iter().chain(cfg!(unix).then_some("/dev/null")) {
        let ended = repo.assert_fails_alike(&format!("blame --contents {file} f"), 128);
        ended.assert_fails(128, &format!("fatal: unsupported file type {file}"));
    }
}
