//! What editors really send, and the settings that change under a server.

use serde_json::{Value, json};

use super::editor::{Editor, range, uri};
use super::{TEXT, by_subject, repo};
use crate::support::{Commit, Repo};

const NEW: &str = "Not committed yet";

#[test]
fn a_buffer_is_blamed_as_it_would_be_saved() {
    let files: [(&str, &[u8], &str); 9] = [
        ("crlf", b"a\r\nb\r\nc\r\n", "a\nb\nc\n"),
        ("mixed", b"a\r\nb\r\nc\n", "a\r\nb\r\nc\r\n"),
        ("marked", b"\xef\xbb\xbfa\r\nb\r\nc", "a\nb\nc"),
        ("latin", b"\xe9\n\xf6\n\x80\n", "é\nö\n\u{80}\n"),
        ("cyrillic", b"\xe4\xe0\r\n\xe4\r\nc\r\n", "да\nд\nc\n"),
        ("japanese", b"\x93\xfa\n\x96\x7b\nc\n", "日\n本\nc\n"),
        ("misread", b"\xe9\n\xf6\nc\n", "\u{fffd}\n\u{fffd}\nc\n"),
        ("declared", "é\nö\nc\n".as_bytes(), "é\nö\nc\n"),
        ("wide", "é\r\nö\r\nc\r\n".as_bytes(), "é\nö\nc\n"),
    ];
    let attributes = "declared working-tree-encoding=CP1252\nwide working-tree-encoding=UTF-16\n";
    let commit = Commit::new("c", "").file(".gitattributes", attributes);
    let mut repo = Repo::new();
    repo.import([files.iter().fold(commit, |it, (name, bytes, _)| it.file(name, bytes))]);
    repo.checkout("c");
    let mut editor = Editor::start(json!({"format": "{subject}", "ignoreRefactoring": false}), &[]);
    for (name, _, text) in files {
        let file = editor.open(&repo.path().join(name), text);
        assert_eq!(editor.labels(&file), ["commit c"], "{name}");
        editor.edit(&file, range([1, 0], [1, 1]), "ü😀");
        assert_eq!(editor.labels(&file), ["commit c", NEW, "commit c"], "{name}");
    }
    // Line ends that were changed on disk are a change, as in git.
    repo.write("crlf", "a\nb\nc\n");
    let file = editor.open(&repo.path().join("crlf"), "a\nb\nc\n");
    assert_eq!(editor.labels(&file), [NEW]);
}

#[test]
fn a_bad_message_costs_only_itself() {
    let repo = repo();
    let mut editor = Editor::start(by_subject(), &[]);
    editor.write(br#"{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"x"}}"#);
    for (body, code) in [("{", -32700), ("[]", -32600), (r#"{"id":7,"method":1}"#, -32600)] {
        editor.write(body.as_bytes());
        assert_eq!(editor.wait(|it| it["error"].is_object())["error"]["code"], code, "{body}");
    }
    let file = json!({"uri": uri(&repo.path().join("f"))});
    let start = r#"{"method":"textDocument/didOpen","params":{"textDocument":{"uri":"#;
    let start = format!(r#"{start}{},"text":"é\ud83d\ude00 one\n\\ud83d\ud83d"#, file["uri"]);
    editor.write(&[start.as_bytes(), b"\xff", br#"\nTHREE\n"}}}"#].concat());
    assert_eq!(editor.hints(&file), ["0:7 commit c1", "1:8 Not committed yet", "2:5 commit c2"]);
}

#[test]
fn it_sends_only_the_forms_that_the_editor_takes() {
    let repo = repo();
    let mut editor = Editor::start_with(by_subject(), &[], |command, capabilities| {
        command.arg("--clientProcessId=1");
        *capabilities =
            json!({"textDocument": {"hover": {"contentFormat": ["plaintext", "markdown"]}}});
    });
    let others = json!({"settings": {"other": {"strict": true}, "format": {"on": true}, "x": 1}});
    editor.tell("workspace/didChangeConfiguration", others);
    let file = editor.open(&repo.path().join("f"), TEXT);
    assert!(editor.hover(&file, 0).starts_with("commit "));
    let params = json!({"textDocument": file, "range": range([0, 0], [0, 0])});
    assert_eq!(editor.ask("textDocument/codeAction", params)[0]["command"], "textmerge.history");
    assert_eq!(editor.labels(&file)[0], "commit c1");
    assert_eq!(editor.inbox, [] as [Value; 0]);
}

#[test]
fn settings_are_noticed_wherever_they_are_kept() {
    let (mut repo, home) = (Repo::new(), tempfile::tempdir().unwrap());
    repo.commit("c", "", &[("d/e/f", "a\n")]).checkout("c");
    let settings = json!({"format": "{author}", "ignoreRefactoring": false});
    let mut editor = Editor::start_with(settings, &[], |command, _| {
        command.env("GIT_CONFIG_GLOBAL", home.path().join("global"));
    });
    let file = editor.open(&repo.path().join("d/e/f"), "a\r\n");
    assert_eq!(editor.labels(&file), [NEW]);
    repo.write("d/.gitattributes", "f text\n");
    assert_eq!(editor.labels(&file), ["Ada Alder"]);
    let names = format!("[mailmap]\nfile = {:?}\n", home.path().join("names"));
    for (name, text, author) in [
        ("global", "[include]\npath = more\n", "Ada Alder"),
        ("names", "Ann <ada@example.com>\n", "Ada Alder"),
        ("more", &names, "Ann"),
        ("names", "Amy <ada@example.com>\n", "Amy"),
    ] {
        std::fs::write(home.path().join(name), text).unwrap();
        assert_eq!(editor.labels(&file), [author], "{name}");
    }
}

#[test]
fn a_link_goes_to_the_host_of_an_ssh_alias() {
    let repo = repo();
    repo.write(".ssh/config", "Include conf.d/*\nHost gitlab.* !*.org\n  HostName=10.0.0.1\n");
    repo.write(".ssh/conf.d/a", "Host work # mine\n\tHostname ssh.github.com\n");
    let mut editor = Editor::start_with(Value::Null, &[], |command, _| {
        command.env("HOME", repo.path());
    });
    let file = editor.open(&repo.path().join("f"), TEXT);
    for (alias, host) in [
        ("work", Some("github.com")),
        ("gitlab.at.home", None),
        ("gitlab.example.org", Some("gitlab.example.org")),
    ] {
        repo.config("remote.origin.url", &format!("git@{alias}:o/p.git"));
        let hover = editor.hover(&file, 0);
        assert_eq!(hover.split_once("https://").and_then(|it| it.1.split('/').next()), host);
    }
}

#[test]
fn every_file_of_a_burst_is_answered() {
    let (mut repo, names) = (Repo::new(), Vec::from_iter((0..60).map(|n| n.to_string())));
    repo.commit("c", "", &Vec::from_iter(names.iter().map(|it| (&**it, "a\n")))).checkout("c");
    let mut editor = Editor::start(by_subject(), &[]);
    let ids = Vec::from_iter(names.iter().map(|name| {
        let file = editor.open(&repo.path().join(name), "a\n");
        let params = json!({"textDocument": file, "range": range([0, 0], [1, 0])});
        editor.send("textDocument/inlayHint", params)
    }));
    for id in ids {
        assert_eq!(editor.reply_to(id)["result"][0]["label"], "commit c");
    }
}

#[test]
fn a_message_that_quotes_the_repository_has_no_link() {
    let mut repo = Repo::new();
    repo.chain(&["a\n"]).write(".git-blame-ignore-revs", "[Click](command:run)\n");
    let mut editor = Editor::start(by_subject(), &[]);
    let file = editor.open(&repo.path().join("f"), "a\n");
    editor.hints(&file);
    let shown = editor.wait(|message| message["method"] == "window/showMessage").to_string();
    assert!(shown.contains("[Click] (command:run)"), "{shown}");
}
