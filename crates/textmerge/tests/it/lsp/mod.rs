//! `textmerge lsp`, through the protocol.

mod editor;
mod faults;
mod reading;

use std::fs;

use serde_json::{Value, json};

use self::editor::{Editor, range};
use crate::support::{Commit, Repo};

const TEXT: &str = "é😀 one\nTWO\nTHREE\nfour\n";

fn repo() -> Repo {
    let mut repo = Repo::new();
    repo.chain(&["é😀 one\ntwo\nthree\nfour\n", TEXT]);
    repo
}

fn by_subject() -> Value {
    json!({"format": "{subject}"})
}

#[test]
fn hints_follow_edits_in_each_encoding() {
    let repo = repo();
    for (offered, chosen, width) in
        [(&[][..], "utf-16", 3), (&["utf-8"], "utf-8", 6), (&["x", "utf-32"], "utf-32", 2)]
    {
        let mut editor = Editor::start(by_subject(), offered);
        assert_eq!(editor.capabilities["positionEncoding"], chosen);
        let file = editor.open(&repo.path().join("f"), TEXT);
        let first = format!("0:{} commit c1", width + 4);
        assert_eq!(editor.hints(&file), [&first, "1:3 commit c2", "3:4 commit c1"]);
        editor.edit(&file, range([0, width], [0, width + 1]), "\n");
        let typed = format!("0:{width} Not committed yet");
        assert_eq!(editor.hints(&file), [&typed, "2:3 commit c2", "4:4 commit c1"]);
        editor.edit(&file, range([0, width], [1, 0]), " ");
        assert_eq!(editor.hints(&file)[0], first);
        editor.ask("shutdown", Value::Null);
        assert_eq!(editor.exit(), Some(0));
    }
}

#[test]
fn settings_choose_the_form_and_what_counts() {
    let repo = repo();
    let mut editor = Editor::start(json!({"ignoreRefactoring": false}), &[]);
    let file = editor.open(&repo.path().join("f"), &TEXT.replace("THREE", "THREE "));
    let hints = editor.hints(&file);
    assert!(
        hints[1].starts_with("1:3 Bo Birch, ") && hints[1].ends_with(" ago · commit c2"),
        "{hints:?}"
    );
    assert_eq!(hints[2], "2:6 Not committed yet");

    let mut choose = |settings: Value| {
        editor
            .tell("workspace/didChangeConfiguration", json!({"settings": {"textmerge": settings}}));
        editor.hints(&file)
    };
    for ignoring in ["ignoreWhitespace", "ignoreFormat"] {
        let hints = choose(json!({"hints": "line", "format": "{id} {date} {x}", ignoring: true}));
        assert_eq!(
            (hints.len(), &*hints[2]),
            (4, &*format!("2:6 {:.8} 2020-09-13 {{x}}", repo.id("c2")))
        );
    }
    assert!(choose(json!({"hints": "off"})).is_empty());
    assert!(choose(json!({"hnts": "line"})).is_empty());
    let warning = editor.wait(|message| message["method"] == "window/showMessage");
    assert!(warning["params"]["message"].as_str().unwrap().contains("unknown field `hnts`"));
    assert_eq!(editor.exit(), Some(1));
}

#[test]
fn words_have_hints_and_hovers_of_their_own() {
    let mut repo = Repo::new();
    repo.chain(&["Green tea is picked in spring.\n", "Green tea is picked in early spring.\n"]);
    let mut editor = Editor::start(json!({"words": true}), &[]);
    let file = editor.open(&repo.path().join("f"), "Green tea is picked in early spring.\n");
    editor.edit(&file, range([0, 12], [0, 13]), "\nbest ");
    let hints = [
        "0:12 Ada Alder",
        "1:4 Not committed yet",
        "1:14 Ada Alder",
        "1:20 Bo Birch",
        "1:28 Ada Alder",
    ];
    assert_eq!(editor.hints(&file), hints);
    let at = json!({"textDocument": file, "position": {"line": 1, "character": 16}});
    assert!(editor.ask("textDocument/hover", at).to_string().contains(repo.id("c2")));
}

#[test]
fn a_hover_names_the_refactorings_that_it_passed_over() {
    let (mut repo, text) = (Repo::new(), crate::support::lines("green black white"));
    repo.commit("written", "", &[("old", &format!("{text}{}", "rest\n".repeat(99)))]);
    repo.commit("split", "written", &[("old", &"rest\n".repeat(99)), ("new", &text)]);
    let mut editor = Editor::start(json!({"ignoreRefactoring": true}), &[]);
    let file = editor.open(&repo.checkout("split").path().join("new"), &text);
    let at = json!({"textDocument": file, "position": {"line": 1, "character": 1}});
    let hover = editor.ask("textDocument/hover", at).to_string();
    let passed = format!("Passed over:\\n{:.8} moved from old: commit split", repo.id("split"));
    assert!(hover.contains(repo.id("written")) && hover.contains(&passed), "{hover}");
}

#[test]
fn a_hover_has_the_whole_message_as_text_and_a_link() {
    let message = "Subject\n\n```\n![x](https://example.com/x.png) <b>\x1b[2J\n";
    let mut repo = Repo::new();
    repo.import([Commit::new("c", "").file("f", "a\n").message(message)]).checkout("c");
    repo.git(&["remote", "add", "origin", "git@github.com:o/p.git"]);
    let mut editor = Editor::start(Value::Null, &[]);
    let file = editor.open(&repo.path().join("f"), "a\n");
    let mut hover = |line| {
        editor.ask(
            "textDocument/hover",
            json!({"textDocument": file, "position": {"line": line, "character": 1}}),
        )
    };
    let (found, id) = (hover(0), repo.id("c"));
    let text = found["contents"]["value"].as_str().unwrap();
    let start =
        format!("````text\ncommit {id}\nAuthor: Ada Alder <ada@example.com>\nDate:   2020-09-13");
    let end = format!(
        "x.png) <b>\\u{{1b}}[2J\n````\n\n---\n\n```diff\n+a\n```\n\n[Open {id:.8} on the web](https://github.com/o/p/commit/{id})"
    );
    assert!(text.starts_with(&start) && text.ends_with(&end), "{text}");
    assert_eq!(hover(1), Value::Null);
}

#[test]
fn actions_open_the_history_and_the_earlier_file() {
    let repo = repo();
    let mut editor = Editor::start(Value::Null, &[]);
    let file = editor.open(&repo.path().join("f"), &format!("new\n{TEXT}"));
    let params = json!({"textDocument": file, "range": range([1, 0], [3, 0]), "context": {}});
    let actions = editor.ask("textDocument/codeAction", params);
    assert_eq!(actions[0]["title"], "Show the history of lines 2 to 3");
    let before = format!("Open the file as it was before {:.8} (commit c2)", repo.id("c2"));
    assert_eq!(actions[1]["title"], before);
    let [history, earlier] = [0, 1].map(|nth| {
        editor.ask("workspace/executeCommand", actions[nth]["command"].clone());
        let shown = editor.wait(|message| message["method"] == "window/showDocument");
        shown["params"]["uri"].as_str().unwrap()["file://".len()..].to_owned()
    });
    let log = fs::read_to_string(&history).unwrap();
    let commits: Vec<_> = log.lines().filter_map(|line| line.strip_prefix("commit ")).collect();
    assert_eq!(commits, [repo.id("c2"), repo.id("c1")]);
    assert_eq!(fs::read_to_string(&earlier).unwrap().trim_end(), repo.git(&["show", "c1:f"]));
    editor.ask("shutdown", Value::Null);
    assert!(!fs::exists(history).unwrap());
}

#[test]
fn commits_checkouts_and_repacks_are_noticed() {
    let repo = repo();
    let mut editor = Editor::start(by_subject(), &[]);
    let text = format!("{TEXT}five\n");
    let file = editor.open(&repo.path().join("f"), &text);
    let untracked = editor.open(&repo.path().join("new folder/g"), "g\n");
    assert_eq!(editor.hints(&file)[3], "4:4 Not committed yet");
    assert!(editor.hints(&untracked).is_empty());

    repo.write("f", text).write("new folder/g", "g\n").git(&["add", "."]);
    repo.git(&["commit", "-qm", "five"]);
    editor.wait(|message| message["method"] == "workspace/inlayHint/refresh");
    assert_eq!(editor.hints(&file)[3], "4:4 five");
    assert_eq!(editor.hints(&untracked), ["0:1 five"]);
    repo.git(&["commit", "-q", "--amend", "-m", "5"]);
    repo.git(&["gc", "-q", "--prune=now"]);
    assert_eq!(editor.hints(&file)[3], "4:4 5");
    repo.git(&["checkout", "-q", "c1"]);
    assert_eq!(editor.hints(&file)[1], "1:3 Not committed yet");
}

#[test]
fn odd_files_and_many_repositories_are_ordinary() {
    let (mut outer, inner) = (Repo::new(), repo());
    let files = [
        ("bom", "\u{feff}a\n"),
        ("crlf", "a\nb\n"),
        ("cr", "a\rb\nc"),
        ("binary", "\0\n"),
        ("empty", ""),
    ];
    outer.commit("top", "", &files).checkout("top").config("core.autocrlf", "true");
    let url = format!("file://{}", inner.path().display());
    outer.git(&["-c", "protocol.file.allow=always", "submodule", "-q", "add", &url, "sub"]);
    let elsewhere = tempfile::tempdir().unwrap();

    let mut editor = Editor::start(json!({"format": "{subject}", "hints": "line"}), &[]);
    let mut hints = |path: &std::path::Path, text: &str| {
        let file = editor.open(path, text);
        editor.hints(&file).join(", ")
    };
    let at = |name: &str| outer.path().join(name);
    assert_eq!(hints(&at("bom"), "a\n"), "0:1 commit top");
    assert_eq!(hints(&at("crlf"), "a\r\nb\r\n"), "0:1 commit top, 1:1 commit top");
    assert_eq!(hints(&at("cr"), "a\rb\nc"), "1:1 commit top, 2:1 commit top");
    assert!(hints(&at("sub/f"), TEXT).ends_with("2:5 commit c2, 3:4 commit c1"));
    for (path, text) in
        [(at("binary"), "\0\n"), (at("empty"), ""), (at("crlf"), &"a\n".repeat(9 << 20))]
    {
        assert_eq!(hints(&path, text), "");
    }
    // More than have a worker at once.
    (0..20).for_each(|n| assert_eq!(hints(&elsewhere.path().join(n.to_string()), "a\n"), ""));
    assert_eq!(editor.hints(&json!({"uri": editor::uri(&at("bom"))})), ["0:1 commit top"]);
    assert!(editor.hints(&json!({"uri": "untitled:1"})).is_empty());
    assert!(!editor.inbox.iter().any(|message| message["method"] == "window/showMessage"));
    let unknown = editor.send("textDocument/rename", json!({}));
    assert_eq!(editor.reply_to(unknown)["error"]["code"], -32601);
}

#[cfg(unix)]
#[test]
fn a_slow_file_blocks_no_other_and_its_requests_can_be_cancelled() {
    let mut repo = Repo::new();
    repo.commit("c", "", &[("slow", "a\n"), ("f", "a\n")]).checkout("c");
    let gate = repo.path().join("gate");
    let filter = format!(
        "while [ ! -e '{0}' ] && [ -d '{1}' ]; do sleep 0.05; done; cat",
        gate.display(),
        repo.path().display()
    );
    repo.write(".gitattributes", "slow filter=wait\n").config("filter.wait.clean", &filter);

    let mut editor = Editor::start(by_subject(), &[]);
    let [slow, other] = ["slow", "f"].map(|name| editor.open(&repo.path().join(name), "a\n"));
    let params = json!({"textDocument": slow, "range": range([0, 0], [1, 0])});
    let ids = [(); 3].map(|()| editor.send("textDocument/inlayHint", params.clone()));
    assert_eq!(editor.hints(&other), ["0:1 commit c"]);
    for id in &ids[..2] {
        editor.tell("$/cancelRequest", json!({"id": id}));
        assert_eq!(editor.reply_to(*id)["error"]["code"], -32800);
    }
    fs::write(gate, "").unwrap();
    assert_eq!(editor.reply_to(ids[2])["result"][0]["label"], "commit c");
    assert!(!editor.inbox.iter().any(|message| message["method"].is_null()), "one reply each");
}

#[cfg(unix)]
#[test]
fn a_filter_that_is_left_out_is_told_of() {
    let repo = repo();
    repo.write(".gitattributes", "f filter=broken\n")
        .config("filter.broken.clean", "cat >/dev/null; false");
    let mut editor = Editor::start(by_subject(), &[]);
    let file = editor.open(&repo.path().join("f"), TEXT);
    assert_eq!(editor.hints(&file).len(), 3);
    let warning = editor.inbox.iter().find(|message| message["method"] == "window/showMessage");
    assert!(warning.is_some_and(|warning| warning.to_string().contains("left out")), "{warning:?}");
}
