//! `--resolve` and `--path` on the command line, and in merges of revisions.

use serde_json::{Value, json};
use textmerge::document::History;
use textmerge::merge::{MergeOptions, RenderOptions, Rule, Rules};

use crate::support::Repo;

/// Only in Python are the quotes mere layout. The version is a conflict of its own.
const TEXTS: [&str; 3] = [
    "name = 'a b'\npass\nversion = \"1.0.0\"\n",
    "name = \"a b\"\npass\nversion = \"1.1.0\"\n",
    "name = 'c'\npass\nversion = \"1.0.1\"\n",
];
const MERGED: &str = "name = 'c'\npass\nversion = \"1.1.0\"\n";
const REPORT: &str = "a.py: line 1 settled by reformatted\na.py: line 3 settled by versions\n";

#[test]
fn merge_file_says_what_it_settled() {
    let repo = Repo::new();
    repo.write("base", TEXTS[0])
        .write("ours", TEXTS[1])
        .write("a.py", TEXTS[1])
        .write("theirs", TEXTS[2]);
    let run = |line: &str| {
        let line = format!("merge-file -p {line} base theirs");
        repo.textmerge(&line.split(' ').collect::<Vec<_>>())
    };
    for line in ["--resolve=all a.py", "--resolve --resolve=versions,reformatted --path a.py ours"]
    {
        let output = run(line);
        assert_eq!(
            (output.status, output.stdout, output.stderr),
            (0, MERGED.into(), REPORT.into())
        );
    }
    let plain = run("--resolve a.py");
    assert_eq!((plain.status, plain.stderr), (1, "a.py: line 1 settled by reformatted\n".into()));
    assert_eq!(run("--resolve=all --path a.sh a.py").status, 1);
    assert_eq!(run("--resolve=all -q a.py").stderr, "");
    assert_eq!(run("--resolve=all --no-resolve a.py").stdout, run("a.py").stdout);
    run("--resolve=union a.py").assert_fails(129, "unknown rule \"union\"");
}

#[test]
fn merge_takes_the_language_from_the_path() {
    let mut repo = Repo::new();
    repo.commit("base", "", &[("a.py", TEXTS[0])]);
    repo.commit("ours", "base", &[("a.py", TEXTS[1])]);
    repo.commit("theirs", "base", &[("a.py", TEXTS[2])]);
    let output =
        repo.textmerge(&["merge", "--resolve=all", "--format=json", "ours", "theirs", "a.py"]);
    assert_eq!((output.status, &output.stderr), (0, &REPORT.into()));
    let report: Value = serde_json::from_slice(&output.stdout).unwrap();
    assert_eq!(report["text"], MERGED);
    let run = json!({"start": 3, "lines": 1});
    let expected = json!({"rule": "versions", "start": 3, "lines": 1, "base": run, "ours": run, "theirs": run});
    assert_eq!(report["resolutions"][1], expected);

    repo.write(".git/info/attributes", "a.py linguist-language=Shell\n");
    assert_eq!(repo.textmerge(&["merge", "--resolve=all", "ours", "theirs", "a.py"]).status, 1);
}

#[test]
fn a_document_merge_reports_its_rules() {
    let mut page = History::new();
    page.add("base", [], TEXTS[0]).unwrap();
    page.add("ours", ["base"], TEXTS[1]).unwrap();
    page.add("theirs", ["base"], TEXTS[2]).unwrap();
    let options = MergeOptions::default().resolve(Rules::ALL).path("a.py");
    let merged = page.merge(&"ours", &"theirs", &options, &RenderOptions::default()).unwrap();
    assert_eq!(merged.text, MERGED);
    let settled: Vec<_> = merged.resolutions.into_iter().map(|it| (it.rule, it.lines)).collect();
    assert_eq!(settled, [(Rule::Reformatted, 0..1), (Rule::Versions, 2..3)]);
}
