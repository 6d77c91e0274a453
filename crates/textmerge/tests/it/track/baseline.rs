//! `track --baseline`.

use fastrand::Rng;
use serde_json::{Value, json};

use super::sarif::{at, log, run_of};
use super::track;
use crate::support::{Commit, Output, Repo, lines};

/// A linter that objects to each `eval`, in a checkout at `root`.
fn scan(root: &str, files: &[(&str, &str)]) -> Value {
    let mut results = Vec::new();
    for (path, text) in files {
        for (line, text) in (1..).zip(text.lines()) {
            results.extend(text.match_indices("eval").map(|(start, _)| {
                let region =
                    json!({"startLine": line, "startColumn": start + 1, "endColumn": start + 5});
                let location = at(&format!("{root}{path}"), region);
                json!({"ruleId": "S1", "message": {"text": "eval"}, "locations": [location]})
            }));
        }
    }
    log(results.into(), json!({}))
}

fn compare(repo: &Repo, args: &str, old: &Value, new: &Value) -> Output {
    repo.write("old.sarif", old.to_string());
    track(repo, &format!("--to new --baseline old.sarif --keep-absent {args}"), format!("{new:#}"))
}

/// Each result as `uri:line state`.
fn states(output: Output) -> Vec<String> {
    let state = |result: &Value| {
        let place = &result["locations"][0]["physicalLocation"];
        let (uri, line) = (&place["artifactLocation"]["uri"], &place["region"]["startLine"]);
        format!("{uri}:{line} {}", result["baselineState"]).replace('"', "")
    };
    run_of(output)["results"].as_array().unwrap().iter().map(state).collect()
}

#[test]
fn findings_survive_a_formatter_a_rename_and_another_checkout() {
    let rest = lines("a b c d e f");
    let old = format!("x = eval( 'one' ); y = 2\n{rest}fixed = eval(data)\nlast = eval(z)\n");
    let new = format!("x = eval(\n    \"one\"\n)\ny = 2\n{rest}last = eval(z) + eval(w)\n");
    let (old, new) = ([("app.py", &*old)], [("src/app.py", &*new)]);
    let mut repo = Repo::new();
    repo.commit("old", "", &old).commit("new", "old", &new);
    let logs = [scan("file:///one/", &old), scan("file:///two/", &new)];
    let output = compare(&repo, "--fail-on-new", &logs[0], &logs[1]);
    output.assert_fails(1, "new: src/app.py:11: S1 eval\n1 new, 2 unchanged, 0 updated, 1 absent");
    let expected = ["1 unchanged", "11 unchanged", "11 new", "11 absent"];
    assert_eq!(states(output), expected.map(|it| format!("file:///two/src/app.py:{it}")));

    compare(&repo, "--root /one --root file:///two", &logs[0], &logs[1])
        .assert_fails(0, "1 new, 2 unchanged");

    // The output serves as the next baseline, and its absent results stay behind.
    let compared = compare(&repo, "", &logs[0], &logs[1]).success().parse().unwrap();
    compare(&repo, "--from new --fail-on-new", &compared, &logs[1])
        .assert_fails(0, "0 new, 3 unchanged, 0 updated, 0 absent");
}

#[test]
fn generated_edits_give_the_findings_that_they_added_and_removed() {
    let mut rng = Rng::with_seed(5);
    let line = |n: u32| {
        format!(
            "{}_{n} = {}(source_{n})\n",
            ["left", "right"][n as usize % 2],
            ["eval", "read", "load"][n as usize % 3]
        )
    };
    let old: Vec<u32> = (0..300).collect();
    let mut new = old.clone();
    // Removed and added lines are kept apart, since one in place of another is an edit.
    new.retain(|n| n % 10 != 0 || rng.bool());
    new = new
        .into_iter()
        .flat_map(|n| [Some(n), (n % 10 == 5 && rng.bool()).then_some(n + 1000)])
        .flatten()
        .collect();
    let [before, after] =
        [&old, &new].map(|numbers| numbers.iter().copied().map(line).collect::<String>());
    let mut repo = Repo::new();
    repo.commit("old", "", &[("f", &before)]).commit("new", "old", &[("f", &after)]);

    let found =
        states(compare(&repo, "", &scan("", &[("f", &before)]), &scan("", &[("f", &after)])));
    let state = |n: u32| if n < 1000 { "unchanged" } else { "new" };
    let expected =
        (1..).zip(&new).filter(|(_, n)| *n % 3 == 0).map(|(at, &n)| format!("f:{at} {}", state(n)));
    let (absent, present): (Vec<_>, Vec<_>) =
        found.into_iter().partition(|it| it.ends_with("absent"));
    assert_eq!(present, expected.collect::<Vec<_>>());
    assert_eq!(absent.len(), old.iter().filter(|n| *n % 3 == 0 && !new.contains(n)).count());
}

#[test]
fn a_file_that_cannot_be_read_has_its_findings_counted() {
    let mut repo = Repo::new();
    repo.commit("old", "", &[("f", "eval(a)\n")]);
    repo.import([Commit::new("new", "old").file("f", b"caf\xe9\neval(a)\neval(b)\n")]);
    let [old, new] = ["eval(a)\n", "\neval(a)\neval(b)\n"].map(|text| scan("", &[("f", text)]));
    let output = compare(&repo, "", &old, &new);
    output.assert_fails(0, "0xe9");
    assert_eq!(states(output), ["f:2 unchanged", "f:3 new"]);
}

#[test]
fn messages_decide_between_updated_and_new() {
    let mut repo = Repo::new();
    repo.commit("old", "", &[("f", "import os\nlong_line()\n")]);
    repo.commit("new", "old", &[("f", "import sys\nlong_line(1)\n")]);
    let result = |rule, text, region| json!({"ruleId": rule, "message": {"text": text}, "locations": [at("f", region)]});
    let build = |module, length| {
        let results = json!([
            result("F", module, json!({"startLine": 1})),
            result("E", length, json!({"startLine": 2, "startColumn": 0})),
            result("D", "No docstring", json!({"startLine": 1, "startColumn": 1, "endColumn": 1})),
            {"ruleId": "L", "message": {"text": "No licence"}},
        ]);
        log(results, json!({}))
    };
    let output = compare(
        &repo,
        "",
        &build("os is unused", "Too long (11 > 9)"),
        &build("sys is unused", "Too long (12 > 9)"),
    );
    let expected = ["f:1 new", "f:2 updated", "f:1 unchanged", "null:null unchanged", "f:1 absent"];
    assert_eq!(states(output), expected);
}

#[test]
fn an_absent_result_refers_to_nothing_in_its_old_run() {
    let mut repo = Repo::new();
    repo.commit("old", "", &[("f", "eval(a)\n")]).commit("new", "old", &[("f", "eval(a)\n")]);
    let place = |artifact| json!([{"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": 1}}}]);
    let rules = json!([{"id": "S1", "messageStrings": {"m": {"text": "No {0}"}}}]);
    let old = log(
        json!([{"ruleIndex": 0, "message": {"id": "m"}, "locations": place(json!({"index": 0})), "codeFlows": []}]),
        json!({"tool": {"driver": {"name": "lint", "rules": rules}}, "artifacts": [{"location": {"uri": "f"}}]}),
    );
    let expected = json!([{
        "ruleId": "S1", "message": {"id": "m", "text": "No {0}"},
        "locations": place(json!({"index": -1, "uri": "f"})), "baselineState": "absent",
    }]);
    assert_eq!(
        run_of(compare(&repo, "--fail-on-new", &old, &log(json!([]), json!({}))))["results"],
        expected
    );

    // A scan that did not run has fixed nothing.
    compare(&repo, "--strict", &old, &log(Value::Null, json!({})))
        .assert_fails(1, "no results of the tool");
    let crashed = json!({"invocations": [{"executionSuccessful": false}]});
    for new in [
        log(Value::Null, json!({})),
        log(json!([]), crashed),
        json!({"version": "2.1.0", "runs": []}),
    ] {
        compare(&repo, "--fail-on-new", &old, &new).assert_fails(1, "the scan did not finish");
    }
    track(&repo, "--baseline old.sarif", "").assert_fails(128, "empty");
    compare(&repo, "", &json!({"path": "f"}), &old)
        .assert_fails(128, "old.sarif:1: a SARIF log needs");
}

/// A log of one result on the first line of `f`, with the fields of `more`.
fn one_result(message: &str, more: Value) -> Value {
    let mut result = json!({"ruleId": "R", "message": {"text": message}, "locations": [at("f", json!({"startLine": 1}))]});
    result.as_object_mut().unwrap().extend(more.as_object().unwrap().clone());
    log(json!([result]), json!({}))
}

fn unchanged(text: &str) -> Repo {
    let mut repo = Repo::new();
    repo.commit("old", "", &[("f", text)]).commit("new", "old", &[("f", text)]);
    repo
}

#[test]
fn the_gate_fails_on_what_became_a_problem_and_on_nothing_else() {
    let repo = unchanged("eval(a)\n");
    let kind = |kind: &str| one_result("m", json!({"kind": kind}));
    let hidden = |status: Value| {
        one_result("m", json!({"suppressions": [{"kind": "inSource", "status": status}]}))
    };
    let (none, plain) = (log(json!([]), json!({})), one_result("m", json!({"suppressions": []})));
    for (old, new, status, counts) in [
        (&kind("pass"), &plain, 1, "1 new, 0 unchanged, 0 updated, 0 absent"),
        (&kind("review"), &kind("fail"), 1, "1 new"),
        (&hidden(Value::Null), &plain, 1, "1 new"),
        (&none, &kind("open"), 1, "1 new"),
        (&none, &hidden(json!("rejected")), 1, "1 new"),
        (&none, &one_result("m", json!({"suppressions": [{"state": "rejected"}]})), 1, "1 new"),
        (&none, &hidden(json!("underReview")), 1, "1 new"),
        (&none, &hidden(json!("accepted")), 0, "are suppressed: 1"),
        (&none, &kind("notApplicable"), 0, "1 new"),
        (&plain, &kind("pass"), 0, "1 updated"),
        (&plain, &hidden(Value::Null), 0, "1 updated"),
        (&plain, &kind("fail"), 0, "1 unchanged"),
    ] {
        compare(&repo, "--fail-on-new", old, new).assert_fails(status, counts);
    }
}

#[test]
fn another_finding_on_the_same_line_is_new() {
    let repo = unchanged("FROM debian AS build\n");
    for messages in [
        ["zlib overflows", "curl overflows"],
        ["Action s3:Get", "Action s3:Get*"],
        ["Comparison uses ==", "Comparison uses !="],
        ["zlib: CVE-2023-1", "zlib: CVE-2024-2"],
        ["See https://example.com/1179", "See https://example.com/1500"],
    ] {
        let [old, new] = messages.map(|message| one_result(message, json!({})));
        compare(&repo, "--fail-on-new", &old, &new).assert_fails(1, "1 new");
    }
    let pointed =
        json!({"locations": [at("f", json!({"startLine": 1, "startColumn": 6, "endColumn": 12}))]});
    let [old, new] = ["debian has no tag", "Pin debian"].map(|it| one_result(it, pointed.clone()));
    compare(&repo, "--fail-on-new", &old, &new).assert_fails(0, "1 updated");
}

#[test]
fn a_twin_in_the_handler_of_another_route_is_new() {
    let rest =
        format!("function keep() {{\n{}}}\n", lines("a b c d e f g h i j k l m n o p q r s t"));
    let old = format!("app.get('/old', (req, res) => {{\n  eval(req.q);\n}});\n{rest}");
    let new = format!(
        "{rest}app.get('/public', (req, res) => {{\n  log(user);\n  eval(req.q);\n  done();\n}});\n"
    );
    let mut repo = Repo::new();
    repo.commit("old", "", &[("f", &old)]).commit("new", "old", &[("f", &new)]);
    let [before, after] = [&old, &new].map(|text| scan("", &[("f", text)]));
    compare(&repo, "--fail-on-new", &before, &after).assert_fails(1, "1 new");
}

#[test]
fn a_twin_in_another_function_is_new_but_a_function_may_move_or_be_renamed() {
    let call = "    value = eval(expression)\n";
    let load = format!(
        "def load(path):\n    expression = read(path)\n{call}    return cache(path, value)\n"
    );
    let serve =
        format!("def serve(request):\n    expression = request.body\n{call}    send(value)\n");
    let rest = format!(
        "def rest():\n{}",
        lines("a b c d e f g h i j k l m n o p q r s t u v w x y z aa bb cc dd ee ff")
    );
    let old = format!("{load}{rest}");
    for (new, status) in [
        (format!("{rest}{serve}"), 1),
        (format!("{serve}{rest}"), 1),
        (format!("{rest}{load}"), 0),
        (old.replace("load", "fetch"), 0),
        (old.replace(call, &format!("    try:\n    {call}    except Error:\n        pass\n")), 0),
    ] {
        let mut repo = Repo::new();
        repo.commit("old", "", &[("f", &old)]).commit("new", "old", &[("f", &new)]);
        let [before, after] = [&old, &new].map(|text| scan("", &[("f", text)]));
        compare(&repo, "--fail-on-new", &before, &after)
            .assert_fails(status, &format!("{status} new"));
    }
}

#[test]
fn by_default_the_log_has_only_what_is_there_now() {
    let repo = unchanged("eval(a)\n");
    repo.write("old.sarif", one_result("m", json!({})).to_string());
    for new in [log(json!([]), json!({})), one_result("x", json!({"baselineState": "absent"}))] {
        let output = track(&repo, "--to new --baseline old.sarif", new.to_string());
        output.assert_fails(0, " absent");
        assert_eq!(run_of(output)["results"], json!([]));
    }
}

#[test]
fn a_number_tells_findings_apart_unless_it_is_a_place_or_a_size() {
    let repo = unchanged("allow ingress here\n");
    let region = json!({"startLine": 1, "startColumn": 7, "endColumn": 14});
    for (message, status) in [
        ("ingress on port #", 1),
        ("pkg-# is unsafe", 1),
        ("pkg < 1.# is unsafe", 1),
        ("Too many hosts reach port #", 1),
        ("Magic value `#`", 1),
        ("Minimum password length is #", 1),
        ("The maximum age of a session is #", 1),
        ("Null dereference at A.java:[line #]", 0),
        ("Similar lines in 2 files\n==a:[#:500]", 0),
        ("This depends on a [value](#).", 0),
        ("Line too long (# > 9)", 0),
        ("Line too long (#/9)", 0),
        ("This line has a length of #. Maximum allowed is 9.", 0),
        ("Expected 2 blank lines, found # spaces.", 0),
        ("Already declared on line # column 3.", 0),
    ] {
        for more in [json!({}), json!({"locations": [at("f", region.clone())]})] {
            let [old, new] =
                ["443", "22"].map(|it| one_result(&message.replace('#', it), more.clone()));
            compare(&repo, "--fail-on-new", &old, &new)
                .assert_fails(status, &format!("{status} new"));
        }
    }
    let pointed = json!({"locations": [at("f", region)]});
    let [old, new] =
        ["ssh", "rdp"].map(|it| one_result(&format!("ingress lets {it} in"), pointed.clone()));
    compare(&repo, "--fail-on-new", &old, &new).assert_fails(1, "1 new");
}

#[test]
fn a_finding_that_became_more_severe_is_new() {
    let repo = unchanged("eval(a)\n");
    let level = |level: &str| one_result("m", json!({"level": level}));
    let by_rule = |rule: Value| {
        let mut log = one_result("m", json!({}));
        log["runs"][0]["tool"]["extensions"] = json!([{"rules": [rule]}]);
        log
    };
    let score = |it: &str| by_rule(json!({"id": "R", "properties": {"security-severity": it}}));
    let error = by_rule(json!({"id": "R", "defaultConfiguration": {"level": "error"}}));
    let plain = one_result("m", json!({}));
    let thrice = one_result("m", json!({"occurrenceCount": 3}));
    let spread = one_result("m", json!({"locations": vec![at("f", json!({"startLine": 1})); 2]}));
    for (old, new, status, counts) in [
        (&level("note"), &level("warning"), 1, "1 new"),
        (&plain, &level("error"), 1, "1 new"),
        (&plain, &error, 1, "1 new"),
        (&score("5.0"), &score("9.8"), 1, "1 new"),
        (&score("7.1"), &score("7.5"), 0, "1 unchanged"),
        (&level("error"), &plain, 0, "1 updated"),
        (&plain, &level("warning"), 0, "1 unchanged"),
        (&error, &level("error"), 0, "1 unchanged"),
        (&plain, &thrice, 1, "1 new"),
        (&plain, &spread, 1, "1 new"),
        (&thrice, &plain, 0, "1 updated"),
    ] {
        compare(&repo, "--fail-on-new", old, new).assert_fails(status, counts);
    }
}

#[test]
fn a_missing_run_fails_the_gate() {
    let repo = unchanged("eval(a)\n");
    let runs = |tools: &str| {
        let run = |tool| json!({"tool": {"driver": {"name": tool}}, "results": []});
        json!({"version": "2.1.0", "runs": Value::from_iter(tools.split(' ').map(run))})
    };
    for (old, new) in [("a b", "a"), ("a b", "a a"), ("a b b", "a b")] {
        compare(&repo, "--fail-on-new", &runs(old), &runs(new))
            .assert_fails(1, "b: the scan did not");
    }
    compare(&repo, "--fail-on-new", &runs("a b"), &runs("c b a")).success();

    let named = |ids: [&str; 2]| {
        let mut log = runs("a a");
        for (run, id) in ids.into_iter().enumerate() {
            log["runs"][run]["automationDetails"] = json!({"id": id});
        }
        log
    };
    let old = named(["py/1", "js/1"]);
    compare(&repo, "--fail-on-new", &old, &named(["js/2", "js/3"]))
        .assert_fails(1, "1 run of 'py'");
    compare(&repo, "--fail-on-new", &old, &named(["js/2", "py/2"])).success();
    compare(&repo, "--fail-on-new", &old, &runs("a a")).success();
}

#[test]
fn a_finding_about_another_logical_location_is_new_unless_that_was_renamed() {
    let named = |name: &str, mut location: Value| {
        location["logicalLocations"] = json!([{"fullyQualifiedName": name}]);
        one_result("m", json!({"locations": [location]}))
    };
    let repo = unchanged("alder birch\n");
    for location in [at("f", json!({"startLine": 1})), json!({})] {
        let [alder, birch] = ["alder", "birch"].map(|name| named(name, location.clone()));
        compare(&repo, "--fail-on-new", &alder, &birch).assert_fails(1, "1 new");
        compare(&repo, "--fail-on-new", &alder, &alder).assert_fails(0, "1 unchanged");
    }
    let text =
        |name| format!("def {name}(path):\n    value = eval(path)\n    return cache(value)\n");
    let mut repo = Repo::new();
    repo.commit("old", "", &[("f", &text("load"))]).commit("new", "old", &[("f", &text("fetch"))]);
    let [old, new] =
        ["app.load", "app.fetch"].map(|it| named(it, at("f", json!({"startLine": 2}))));
    compare(&repo, "--fail-on-new", &old, &new).assert_fails(0, "1 unchanged");
}

#[test]
fn an_error_of_the_scanner_fails_the_gate_unless_the_old_scan_had_it() {
    let repo = unchanged("eval(a)\n");
    for list in ["toolExecutionNotifications", "toolConfigurationNotifications"] {
        let with = |level: &str, text: &str| {
            let all = json!([{"level": level, "message": {"text": text}}]);
            log(json!([]), json!({"invocations": [{"executionSuccessful": true, list: all}]}))
        };
        let (old, broken) = (one_result("m", json!({})), with("error", "Cannot parse a.py:3"));
        let output = compare(&repo, "--fail-on-new", &old, &broken);
        output.assert_fails(1, "the scan did not finish: Cannot parse a.py:3");
        output.assert_fails(1, "0 absent");
        compare(&repo, "--fail-on-new", &old, &with("warning", "Slow")).success();
        compare(&repo, "--fail-on-new", &broken, &with("error", "Cannot parse src/a.py:7"))
            .success();
        compare(&repo, "--fail-on-new", &broken, &with("error", "Cannot parse b.py:3"))
            .assert_fails(1, "b.py");
    }
}

#[test]
fn results_in_another_file_are_refused() {
    let references = json!({"results": [{"location": {"uri": "more.json"}}]});
    let new = log(json!([]), json!({"externalPropertyFileReferences": references}));
    compare(&unchanged("eval(a)\n"), "", &one_result("m", json!({})), &new)
        .assert_fails(128, "another file");
}

/// Checks the gate's `status` for a file that was edited, and that has one finding on each side, from
/// its `«` to its `»`. The paths and messages are those of each side too.
#[track_caller]
fn assert_gate(status: i32, texts: [&str; 2], paths: [&str; 2], messages: [&str; 2]) {
    let mut repo = Repo::new();
    let [old, new] = [(0, "old", ""), (1, "new", "old")].map(|(side, name, parent)| {
        let (text, path) = (texts[side], paths[side]);
        repo.commit(name, parent, &[(path, &text.replace(['«', '»'], ""))]);
        let start = text.find('«').unwrap();
        let length = text.find('»').unwrap() - start - '«'.len_utf8();
        let place = at(path, json!({"charOffset": start, "charLength": length}));
        one_result(messages[side], json!({"locations": [place]}))
    });
    compare(&repo, "--fail-on-new", &old, &new).assert_fails(status, &format!("{status} new"));
}

#[track_caller]
fn assert_edit(status: i32, text: &str, edits: &[(&str, &str)]) {
    let new = edits.iter().fold(text.to_owned(), |text, (from, to)| text.replace(from, to));
    assert_gate(status, [text, &new], ["f"; 2], ["m"; 2]);
}

#[test]
fn the_next_function_does_not_vouch_for_a_twin() {
    let text = "def old(x):\n    data = load(x)\n    return «eval(data)»\n\n\ndef keep():\n    return a + b + c + d + e + f\n";
    assert_edit(1, text, &[("old(x)", "serve(request)"), ("load(x)", "request.body")]);
    assert_edit(0, text, &[("old(x)", "renamed(x)")]);
}

#[test]
fn a_finding_whose_text_was_replaced_is_new() {
    let call = "def f(x):\n    a = 1\n    «eval(\"1+1\")»\n    return a\n";
    assert_edit(1, call, &[("\"1+1\"", "request.args[\"cmd\"]")]);
    assert_edit(0, call, &[("\"1+1\"", "\n        '1 + 1',\n    ")]);
    let key = "x = 1\n«KEY = \"EXAMPLEEXAMP»LE\"\ny = 2\n";
    assert_edit(1, key, &[("EXAMPLEEXAMP»LE", "zq81made0up9»value")]);
    assert_edit(0, key, &[(" = \"EXAMPLEEXAMP»LE\"", "='EXAMPLEEXAMPLE»'")]);

    let texts = ["«password.min_length» = 12\n", "«password.min_length» = 4\n"];
    assert_gate(1, texts, ["f"; 2], ["Allows 12 characters", "Allows 4 characters"]);
}

#[test]
fn a_function_is_known_by_its_name() {
    for (old, new, status) in [
        ("fn f(x: u8) {", "pub(crate) async fn f(x: u8) {", 0),
        ("private int f(String x) {", "public Map<A, B> f(String x) {", 0),
        ("class A {", "export default class A {", 0),
        ("pub(crate) fn f(x: u8) {", "pub(crate) fn g(x: u8) {", 1),
        ("void A::f(int x) {", "void B::f(int x) {", 1),
        ("func (a *A) F(x int) {", "func (b *B) F(x int) {", 1),
        ("const a = wrap(x => {", "const b = wrap(x => {", 1),
        ("a: function(x) {", "b: function(x) {", 1),
    ] {
        let text = format!("{old}\n    y = «eval(x)»;\n    first(y);\n}}\n");
        assert_edit(status, &text, &[(old, new), ("first", "second")]);
    }
}

#[test]
fn a_message_may_name_its_own_file_anew_but_no_other() {
    let text = ["«alder» birch\ncedar dogwood elm\n"; 2];
    let copies = ["Copy at node_modules/a/package.json", "Copy at node_modules/b/package.json"];
    assert_gate(1, text, ["package.json"; 2], copies);
    for messages in [
        ["Unused in `a/x.py:1`", "Unused in `src/[b]/x.py:2`"],
        ["Unused in ./a/x.py", "Unused in [b]\\x.py"],
        ["As in y.py:12:3", "As in y.py:14:3"],
    ] {
        assert_gate(0, text, ["a/x.py", "src/[b]/x.py"], messages);
    }
}
