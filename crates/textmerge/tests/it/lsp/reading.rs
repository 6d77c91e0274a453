//! Reading history: stepping back, the hover's diff and links, the index, and conflicts.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};

use super::editor::{Editor, range};
use super::{TEXT, by_subject, repo};
use crate::merge_command::fork;
use crate::merge_driver::git;
use crate::support::{Commit, Repo};

/// Opens the file before the change of `line`. Returns it, the line that was shown, and its text.
fn step_back(editor: &mut Editor, file: &Value, line: usize) -> (Value, usize, String) {
    let at = json!({"textDocument": file, "range": range([line, 0], [line, 0])});
    let command = json!({"command": "textmerge.openBefore", "arguments": [at]});
    editor.ask("workspace/executeCommand", command);
    let shown = editor.wait(|message| message["method"] == "window/showDocument")["params"].take();
    let path = Path::new(&shown["uri"].as_str().unwrap()["file://".len()..]);
    let (text, line) = (fs::read_to_string(path).unwrap(), &shown["selection"]["start"]["line"]);
    let line = line.as_u64().unwrap() as usize;
    (editor.open(path, &text), line, text.lines().nth(line).unwrap().to_owned())
}

fn function(limit: u32) -> String {
    format!(
        "def fetch_pages(session, address):\n    pages = session.request_all(address)\n    \
         ordered = sorted(pages, key=page_number)\n    kept = ordered.take(limit={limit})\n    \
         report_progress(session, len(kept))\n    return combine_pages(kept, address)\n"
    )
}

#[test]
fn old_versions_lead_further_back_through_a_split_and_a_rename() {
    let (mut repo, rest) =
        (Repo::new(), String::from_iter((0..40).map(|n| format!("v{n} = {n}\n"))));
    let whole = |above: &str, limit| format!("{above}{rest}{}", function(limit));
    repo.commit("born", "", &[("a.py", &whole("", 1))]);
    repo.commit("two", "born", &[("a.py", &whole("import os\n", 2))]);
    repo.commit("renamed", "two", &[("b.py", &whole("import os\n", 2))]);
    repo.commit("split", "renamed", &[("b.py", &rest), ("c.py", &function(3))]);
    repo.commit("four", "split", &[("b.py", &rest), ("c.py", &function(4))]).checkout("four");

    let mut editor = Editor::start(by_subject(), &[]);
    let (mut file, mut line) = (editor.open(&repo.path().join("c.py"), &function(4)), 3);
    for (limit, place, commit) in [(3, 3, "split"), (2, 44, "two"), (1, 43, "born")] {
        let text;
        (file, line, text) = step_back(&mut editor, &file, line);
        assert_eq!((line, text.trim()), (place, &*format!("kept = ordered.take(limit={limit})")));
        assert!(editor.hover(&file, line).contains(&format!("commit {}", repo.id(commit))));
    }
    // An editor may give a file outside its project to a second server.
    let path = Path::new(&file["uri"].as_str().unwrap()["file://".len()..]);
    let mut second = Editor::start(by_subject(), &[]);
    second.open(path, &whole("", 1));
    assert_eq!(second.labels(&file), ["commit born"]);
    editor.ask("shutdown", Value::Null);
}

#[test]
fn a_hover_shows_the_change_and_what_an_edited_line_was() {
    let repo = repo();
    let mut editor = Editor::start(Value::Null, &[]);
    let file = editor.open(&repo.path().join("f"), &TEXT.replace("four", "four!\nfive"));
    let hover = editor.hover(&file, 1);
    assert!(hover.contains("```diff\n é😀 one\n-two\n-three\n+TWO\n+THREE\n four\n```"), "{hover}");
    let hover = editor.hover(&file, 3);
    assert!(hover.contains("Not committed yet") && hover.contains("-four\n+four!"), "{hover}");
    assert!(hover.contains(&format!("commit {}", repo.id("c1"))), "{hover}");
}

#[test]
fn a_hover_links_the_pull_request_of_the_commit_or_its_merge() {
    let mut repo = Repo::new();
    let commit = |name, parents, text: &str, message| {
        Commit::new(name, parents).file("f", text).message(message)
    };
    repo.import([
        commit("root", "", "a\n", "See #1"),
        commit("squash", "root", "a\nb\n", "Add b (#2)"),
        commit("topic", "squash", "a\nb\nc\n", "Add c"),
        commit("inner", "squash topic", "a\nb\nc\n", "Merge pull request #3 from o/topic"),
        commit("fix", "inner", "a\nb\nc\nd\n", "Add d"),
        commit("outer", "squash fix", "a\nb\nc\nd\n", "Merge\n\nSee merge request o/p!4\n"),
        commit("last", "outer", "a\nb\nc\nd\ne\n", "Add e"),
    ]);
    repo.checkout("last").git(&["remote", "add", "origin", "https://github.com/o/p"]);
    let mut editor = Editor::start(Value::Null, &[]);
    let file = editor.open(&repo.path().join("f"), "a\nb\nc\nd\ne\n");
    let numbers = [0, 1, 2, 3, 4].map(|line| {
        editor
            .hover(&file, line)
            .split_once("github.com/o/p/pull/")
            .and_then(|it| it.1.chars().next())
    });
    assert_eq!(numbers, [None, Some('2'), Some('3'), Some('4'), None]);
}

#[test]
fn hints_see_through_refactorings_and_listed_commits_unless_told_not_to() {
    let mut repo = Repo::new();
    repo.chain(&["one\ntwo\n", "one \ntwo\n", "one \ntwo!\n"]);
    repo.write(".git-blame-ignore-revs", repo.id("c3"));
    let labels = |settings: Value| {
        let mut editor = Editor::start(settings, &[]);
        let file = editor.open(&repo.path().join("f"), "one \ntwo!\n");
        editor.labels(&file)
    };
    assert_eq!(labels(by_subject()), ["commit c1"]);
    let plain = json!({"format": "{subject}", "ignoreRefactoring": false});
    assert_eq!(labels(plain), ["commit c2", "commit c3"]);
    repo.write(".git-blame-ignore-revs", "not a name");
    assert_eq!(labels(by_subject()), ["commit c1", "commit c3"]);
}

#[test]
fn the_index_is_built_and_follows_commits_with_progress() {
    let repo = repo();
    let mut editor = Editor::start_with(Value::Null, &[], |_, capabilities| {
        capabilities["window"]["workDoneProgress"] = true.into();
    });
    let file = editor.open(&repo.path().join("f"), TEXT);
    for commits in [2, 3] {
        editor.hints(&file);
        let asked = editor.wait(|it| it["method"] == "window/workDoneProgress/create");
        editor.write(json!({"id": asked["id"], "result": null}).to_string().as_bytes());
        editor.wait(|it| it["params"]["value"]["kind"] == "end");
        let summary = repo.textmerge(&["index", "--verify"]).success();
        assert!(summary.starts_with(&format!("{commits} commits")), "{summary}");
        repo.git(&["commit", "-q", "--allow-empty", "-m", "more"]);
    }
}

#[test]
fn a_conflict_names_its_sides_and_offers_to_resolve() {
    let [base, ours, theirs] = ["host, 30", "host, 60", "proxy, 30"].map(|it| format!("f({it})\n"));
    let mut repo = fork(&[("a.py", &base)], &[("a.py", &ours)], &[("a.py", &theirs)]);
    assert_eq!(git(repo.checkout("ours"), "merge theirs").status, 1);
    let (path, mut editor) = (repo.path().join("a.py"), Editor::start(Value::Null, &[]));
    let file = editor.open(&path, &fs::read_to_string(&path).unwrap());
    let hover = editor.hover(&file, 0);
    for side in ["ours", "theirs"] {
        assert!(hover.contains(&format!("{side:8}{:.8}", repo.id(side))), "{hover}");
    }
    let lenses = editor.ask("textDocument/codeLens", json!({"textDocument": file}));
    assert_eq!(lenses[1]["command"]["title"], "Resolve and stage this file");

    // What is not saved would be lost, so the offer goes and the explanation moves.
    editor.edit(&file, range([0, 0], [0, 0]), "typed\n");
    let moved = editor.ask("textDocument/codeLens", json!({"textDocument": file}));
    assert_eq!((&moved[0]["range"]["start"]["line"], &moved[1]), (&json!(1), &Value::Null));
    let refused = editor.send("workspace/executeCommand", lenses[1]["command"].clone());
    assert!(editor.reply_to(refused)["error"].to_string().contains("not saved"));

    editor.edit(&file, range([0, 0], [1, 0]), "");
    editor.ask("workspace/executeCommand", lenses[1]["command"].clone());
    assert_eq!(repo.git(&["show", ":a.py"]), "f(proxy, 60)");
}

#[test]
fn an_author_has_one_shade_by_lines_and_by_words() {
    let (mut repo, text) = (Repo::new(), "Green tea is picked in early spring.\nYes.\n");
    repo.chain(&["Green tea is picked in spring.\nYes.\n", text]);
    let mut editor = Editor::start(Value::Null, &[]);
    let file = editor.open(&repo.path().join("f"), text);
    for words in [false, true] {
        let blame = editor.ask("textmerge/blame", json!({"textDocument": file, "words": words}));
        assert_eq!(blame["runs"].as_array().unwrap().len(), 2 + usize::from(words));
        for commit in blame["commits"].as_array().unwrap() {
            assert_eq!(commit["authorShade"], u8::from(commit["author"] == "Ada Alder"));
        }
    }
}

/// The title of the action that steps back from `selection`.
fn step_title(editor: &mut Editor, file: &Value, selection: Value) -> String {
    let params = json!({"textDocument": file, "range": selection, "context": {}});
    editor.ask("textDocument/codeAction", params)[1]["title"].as_str().unwrap().to_owned()
}

#[test]
fn of_two_commits_in_one_second_the_descendant_is_the_latest() {
    for texts in [["1\nb\n", "1\n2\n"], ["a\n2\n", "1\n2\n"]] {
        let mut repo = Repo::new();
        repo.import([
            Commit::new("root", "").file("f", "a\nb\n").at(1_000),
            Commit::new("older", "root").file("f", texts[0]).at(2_000),
            Commit::new("newer", "older").file("f", texts[1]).at(2_000),
        ]);
        let mut editor = Editor::start(Value::Null, &[]);
        let file = editor.open(&repo.checkout("newer").path().join("f"), texts[1]);
        assert!(step_title(&mut editor, &file, range([0, 0], [2, 0])).contains("commit newer"));
    }
}

#[test]
fn with_words_on_a_step_goes_before_the_word() {
    let texts = ["f(alpha, beta, gamma)\n", "f(one, beta, gamma)\n", "f(one, beta, two)\n"];
    let (mut repo, mut editor) = (Repo::new(), Editor::start(json!({"words": true}), &[]));
    let file = editor.open(&repo.chain(&texts).path().join("f"), texts[2]);
    let at = range([0, 3], [0, 3]);
    assert!(step_title(&mut editor, &file, at.clone()).contains("commit c2"));
    let hover = json!({"textDocument": file, "position": at["start"]});
    assert!(editor.ask("textDocument/hover", hover).to_string().contains("-f(alpha, beta"));
    let arguments = json!([{"textDocument": file, "range": at}]);
    let command = json!({"command": "textmerge.openBefore", "arguments": arguments});
    let page = editor.ask("workspace/executeCommand", command);
    let path = Path::new(&page["uri"].as_str().unwrap()["file://".len()..]);
    assert_eq!((&*fs::read_to_string(path).unwrap(), path.ends_with("f")), (texts[0], true));
    editor.ask("shutdown", Value::Null);
}

#[test]
fn the_end_of_a_trail_is_named_for_what_it_is() {
    let mut repo = Repo::new();
    let path = repo.chain(&["a\nb\n", "a\nnew\nb\n"]).path().join("f");
    let mut editor = Editor::start(Value::Null, &[]);
    let file = editor.open(&path, "a\nnew\nb\n");
    step_back(&mut editor, &file, 1);
    editor.wait(|it| it["params"]["message"].as_str().is_some_and(|it| it.contains("line began")));
    editor.ask("shutdown", Value::Null);

    repo.write(".git/shallow", format!("{}\n", repo.id("c2")));
    let mut editor = Editor::start(Value::Null, &[]);
    let file = editor.open(&path, "a\nnew\nb\n");
    let hover = editor.hover(&file, 0);
    assert!(hover.contains("--unshallow") && !hover.contains("+a"), "{hover}");
}

#[test]
fn a_conflict_keeps_its_explanation_when_another_is_settled_and_saved() {
    let text = |first, last| format!("{first}\n1\n2\n3\n4\n5\n6\n7\n8\n{last}\n");
    let [base, ours, theirs] = [text("a", "x"), text("b", "y"), text("c", "z")];
    let mut repo = fork(&[("f", &base)], &[("f", &ours)], &[("f", &theirs)]);
    assert_eq!(git(repo.checkout("ours"), "merge theirs").status, 1);
    let path = repo.path().join("f");
    let marked = fs::read_to_string(&path).unwrap();
    let saved = format!("settled\n{}", marked.split_once(">>>>>>> theirs\n").unwrap().1);
    repo.write("f", &saved);
    let mut editor = Editor::start(Value::Null, &[]);
    let file = editor.open(&path, &saved);
    let lenses = editor.ask("textDocument/codeLens", json!({"textDocument": file}));
    assert_eq!((&lenses[0]["range"]["start"]["line"], &lenses[1]), (&json!(9), &Value::Null));
}
