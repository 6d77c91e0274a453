//! SARIF logs as real tools write them.

use serde_json::{Value, json};

use super::track;
use crate::support::{Commit, Output, Repo, lines, run_with_input, textmerge_command};

pub(super) fn at(uri: &str, region: Value) -> Value {
    json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}})
}

pub(super) fn log(results: Value, more: Value) -> Value {
    let mut run = json!({"tool": {"driver": {"name": "lint"}}, "results": results});
    run.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    json!({"version": "2.1.0", "runs": [run]})
}

pub(super) fn run_of(output: Output) -> Value {
    serde_json::from_slice::<Value>(&output.stdout).unwrap_or_else(|_| panic!("{output:?}"))["runs"]
        [0]
    .take()
}

/// Each of `paths` gains two lines on top.
fn pushed_down(paths: &[&str]) -> Repo {
    let mut repo = Repo::new();
    repo.import([("old", "a b c"), ("new", "p q a b c")].map(|(name, words)| {
        let commit = Commit::new(name, "").file("latin.c", b"/* caf\xe9 */\nint x;\n");
        paths.iter().fold(commit, |commit, path| commit.file(path, lines(words)))
    }));
    repo
}

fn results(locations: impl IntoIterator<Item = Value>) -> Value {
    locations.into_iter().map(|location| json!({"locations": [location]})).collect()
}

fn start_lines(output: Output) -> Vec<u64> {
    let line =
        |result: &Value| result["locations"][0]["physicalLocation"]["region"]["startLine"].as_u64();
    run_of(output)["results"].as_array().unwrap().iter().map(|it| line(it).unwrap()).collect()
}

#[test]
fn an_odd_result_is_passed_through_and_fails_strict() {
    let repo = pushed_down(&["a.c"]);
    for (odd, message) in [
        (at("a.c", json!({"startLine": 0})), "startLine is 0"),
        (at("a.c", json!({"startLine": 1, "startColumn": 0})), "startColumn is 0"),
        (at("a.c", json!({"startLine": -1})), "whole number"),
        (at("a.c", json!({"startLine": 1, "endColumn": 500})), "column 500 is past the end"),
        (at("a.c", json!({"startLine": 9})), "line 9 is past the end"),
        (at("a.c", json!({"charOffset": 9000})), "past the text"),
        (at("latin.c", json!({"startLine": 2})), "0xe9"),
        (at("<stdin>%ff", json!({"startLine": 2})), "outside the old revision"),
        (at("../a.c", json!({"startLine": 2})), "outside the old revision"),
    ] {
        let given = log(results([odd, at("a.c", json!({"startLine": 2}))]), json!({}));
        let output = track(&repo, "--to new", given.to_string());
        output.assert_fails(0, message);
        let moved = &run_of(output)["results"];
        assert_eq!(moved[0], given["runs"][0]["results"][0]);
        assert_eq!(moved[1]["locations"][0], at("a.c", json!({"startLine": 4})));
        track(&repo, "--to new --strict", given.to_string()).assert_fails(1, message);
    }
}

#[test]
fn a_path_outside_the_checkout_is_not_its_namesake() {
    let repo = pushed_down(&["src/a.c", "src/b.c", "include/io.h", "README.md"]);
    let declared = json!({"originalUriBaseIds": {"TOP": {"uri": "file:///ci/app/"}}});
    for (args, run, uris, expected) in [
        ("", json!({}), "/ci/app/src/a.c /ci/app/src/b.c /opt/sdk/include/io.h", vec![3, 3, 1]),
        ("", json!({}), "src/a.c /opt/other/README.md", vec![3, 1]),
        ("", json!({}), "/usr/include/io.h", vec![1]),
        ("", json!({}), "/ci/app/node_modules/x/README.md", vec![1]),
        ("", json!({}), "/ci/app/src/a.c /ci/app/vendor/x/README.md", vec![3, 1]),
        ("", json!({}), "file:///C:/app/src/a.c file:///c%3A/app/src/b.c", vec![3, 3]),
        ("", json!({}), "/ci/app/src/a.c /opt/sdk/include/io.h", vec![1, 1]),
        ("--root /ci/app", json!({}), "/ci/app/src/a.c /opt/sdk/include/io.h", vec![3, 1]),
        ("", declared.clone(), "/ci/app/src/a.c /opt/sdk/include/io.h", vec![3, 1]),
        ("", declared, "/ci/README.md", vec![1]),
    ] {
        let given = log(results(uris.split(' ').map(|uri| at(uri, json!({"startLine": 1})))), run);
        let output = track(&repo, &format!("--to new {args}"), given.to_string());
        assert_eq!(start_lines(output), expected, "{uris}");
    }
    let under = |base: &str, uri: &str| json!({"physicalLocation": {"artifactLocation": {"uri": uri, "uriBaseId": base}, "region": {"startLine": 1}}});
    let given =
        log(results([under("%SRCROOT%", "src/a.c"), under("SDK", "include/io.h")]), json!({}));
    assert_eq!(start_lines(track(&repo, "--to new", given.to_string())), [3, 1]);
}

#[test]
fn a_scan_of_a_subfolder_is_tracked_there_or_with_its_base() {
    let mut repo = Repo::new();
    let top = lines("a b c");
    repo.commit("old", "", &[("main.py", &top), ("top.py", &top), ("shop/main.py", &top)]);
    repo.commit(
        "new",
        "",
        &[("main.py", &top), ("top.py", &lines("p q a b c")), ("shop/main.py", &lines("p a b c"))],
    );
    repo.checkout("new");
    for (folder, args, uri, line) in [
        ("shop", "", "main.py", 2),
        ("", "--base shop", "main.py", 2),
        ("shop", "--base ..", "main.py", 1),
        ("shop", "", "top.py", 3),
        ("shop", "", "../top.py", 3),
        ("shop", "", "file:///mounted/main.py", 2),
        ("", "--base shop", "file:///ci/shop/main.py", 2),
    ] {
        let mut command = textmerge_command(&repo.path().join(folder));
        command.args(["track", "--from", "old", "-"]).args(args.split_whitespace());
        let given = log(results([at(uri, json!({"startLine": 1}))]), json!({}));
        assert_eq!(start_lines(run_with_input(&mut command, given.to_string())), [line], "{uri}");
    }
    let given = log(results([at("none.py", json!({"startLine": 1}))]), json!({}));
    track(&repo, "", given.to_string()).assert_fails(128, "--base");
}

#[test]
fn every_region_moves_but_that_of_a_whole_file() {
    let repo = pushed_down(&["a.c"]);
    let end = lines("a").len() + 1;
    let build = |line: usize, commit: &str| {
        let (region, place) = (json!({"startLine": line}), at("a.c", json!({"startLine": line})));
        let mut annotated = place.clone();
        annotated["annotations"] = json!([region]);
        let result = json!({
            "locations": [at("a.c", json!({"startLine": 1, "startColumn": 1, "endLine": 1, "endColumn": 1}))],
            "relatedLocations": [annotated, at("a.c", json!({"startLine": line, "startColumn": 1, "endColumn": end}))],
            "attachments": [{"artifactLocation": {"uri": "a.c"}, "regions": [region]}],
            "stacks": [{"frames": [{"location": place}]}],
            "suppressions": [{"kind": "inSource", "location": place}],
            "properties": {"status": "edited"},
        });
        let run = json!({
            "threadFlowLocations": [{"location": place}],
            "graphs": [{"nodes": [{"id": "n", "children": [{"id": "m", "location": place}]}]}],
            "invocations": [{"toolExecutionNotifications": [{"locations": [place]}]}],
            "versionControlProvenance": [{"revisionId": repo.id(commit)}],
        });
        log(json!([result]), run)
    };
    let mut command = textmerge_command(repo.path());
    let output =
        run_with_input(command.args(["track", "--to", "new", "-"]), build(2, "old").to_string());
    assert_eq!(run_of(output), build(4, "new")["runs"][0]);
}

#[test]
fn a_run_says_what_its_lines_and_columns_are() {
    let mut repo = Repo::new();
    repo.commit("old", "", &[("a", "one\rtwo\nprint('😀😀', value)\n")]);
    repo.commit("new", "", &[("a", "one\rtwo\nnew\nprint('ab', value)\n")]);
    let given = results([2, 3].map(|line| at("a", json!({"startLine": line}))));
    let given = log(given, json!({"newlineSequences": ["\r\n", "\n", "\r"]}));
    assert_eq!(start_lines(track(&repo, "--to new", given.to_string())), [2, 4]);

    let value = |line, column| {
        at("a", json!({"startLine": line, "startColumn": column, "endColumn": column + 5}))
    };
    let given = log(results([value(2, 13)]), json!({"tool": {"driver": {"name": "ruff"}}}));
    assert_eq!(
        run_of(track(&repo, "--to new", given.to_string()))["results"][0]["locations"][0],
        value(3, 13)
    );
    let output = track(&repo, "--to new", log(results([value(2, 15)]), json!({})).to_string());
    output.assert_fails(0, "--unit char");
    assert_eq!(run_of(output)["results"][0]["locations"][0], value(3, 13));
}

#[test]
fn a_result_whose_code_is_gone_is_left_out() {
    let mut repo = Repo::new();
    repo.commit("old", "", &[("a", &lines("a b c")), ("b", "eval(it)\n")]);
    repo.commit("new", "old", &[("a", &lines("p a b c"))]);
    let [stays, gone] = ["a", "b"].map(|uri| at(uri, json!({"startLine": 1})));
    let given = json!([
        {"locations": [gone]},
        {"locations": [stays, gone]},
        {"locations": [stays], "baselineState": "absent"},
        {"locations": [stays]},
        {"locations": [gone]},
    ]);
    let given = log(given, json!({})).to_string();
    let output = track(&repo, "--to new", &given);
    output.assert_fails(0, "were left out: 3");
    assert_eq!(start_lines(output), [2, 2]);
    assert_eq!(start_lines(track(&repo, "--to new --keep-absent", &given)), [1, 2, 2, 2, 1]);
}
