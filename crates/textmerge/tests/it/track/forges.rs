//! Comments as GitHub and GitLab send them.

use serde_json::{Value, json};

use super::rows;
use crate::support::{Output, Repo, lines, run_with_input, textmerge_command};

/// A change that was reviewed at `old`, and is at `new` after a rebase from `base` onto `main`,
/// which put two lines on top. It deletes `c`, and its second version renames the file.
fn rebased() -> Repo {
    let mut repo = Repo::new();
    repo.commit("base", "", &[("f", &lines("a b c d e"))]);
    repo.commit("old", "base", &[("f", &(lines("a b d e x y") + "TODO: remove\n"))]);
    repo.commit("main", "base", &[("f", &lines("p q a b c d e"))]);
    repo.commit("new", "main", &[("g", &lines("p q a b d e w x y"))]);
    repo
}

fn track(repo: &Repo, args: &str, input: impl ToString) -> Output {
    let mut command = textmerge_command(repo.path());
    command.args(["track", "--to", "new", "-"]).args(args.split_whitespace());
    run_with_input(&mut command, input.to_string())
}

/// `value` with the fields of `changes`.
fn with(value: &Value, changes: Value) -> Value {
    let mut value = value.clone();
    value.as_object_mut().unwrap().extend(changes.as_object().unwrap().clone());
    value
}

fn rest_comment(repo: &Repo, changes: Value) -> Value {
    let comment = json!({
        "id": 1, "path": "f", "commit_id": repo.id("old"), "original_commit_id": repo.id("old"),
        "start_line": null, "original_start_line": null, "start_side": null,
        "line": 6, "original_line": 6, "side": "RIGHT", "subject_type": "line", "user": {"id": 2},
    });
    with(&comment, changes)
}

#[test]
fn pages_of_github_comments_move_from_their_own_commits() {
    let repo = rebased();
    let cases = [
        (json!({}), json!({"line": 9})),
        (json!({"start_line": 5, "start_side": "RIGHT"}), json!({"start_line": 8, "line": 9})),
        (json!({"line": null, "commit_id": repo.id("base")}), json!({"line": 9})),
        (json!({"line": 4, "commit_id": repo.id("base")}), json!({"line": 5})),
        (json!({"line": 1, "subject_type": "file"}), json!({"status": "edited"})),
    ];
    let moved = json!({"path": "g", "commit_id": repo.id("new"), "status": "moved"});
    let (given, expected): (Vec<_>, Vec<_>) = (cases.into_iter())
        .map(|(before, after)| (rest_comment(&repo, before), after))
        .map(|(comment, after)| (comment.clone(), with(&with(&comment, moved.clone()), after)))
        .unzip();
    let (first, second) = (json!(given[..2]), json!(given[2..]));
    // As `gh api --paginate` prints them, without and with `--slurp`.
    for pages in [format!("{first}{second}[]"), json!([first, second]).to_string()] {
        assert_eq!(rows(track(&repo, "--strict", pages)), expected);
    }
    track(&repo, "--from main", json!(given)).assert_fails(0, "moved from their own");
    let again: Vec<_> = rows(track(&repo, "", json!(expected)));
    assert!(again.iter().zip(&expected).all(|(a, b)| *a == with(b, json!({"status": "kept"}))));
}

#[test]
fn a_range_grows_and_shrinks_as_github_wants_it() {
    let mut repo = Repo::new();
    repo.commit("old", "", &[("f", "top();\nalpha(one, two);\nbeta(three,\n  four);\nend();\n")]);
    repo.commit(
        "new",
        "old",
        &[("f", "top();\nalpha(one,\n  two);\nbeta(three, four);\nend();\n")],
    );
    let range = json!({"start_line": 3, "start_side": "RIGHT", "line": 4});
    let given = [json!({"line": 2}), range].map(|it| rest_comment(&repo, it));
    let places = rows(track(&repo, "", json!(given)));
    let places = places.iter().map(|it| json!([it["start_line"], it["start_side"], it["line"]]));
    assert_eq!(places.collect::<Value>(), json!([[2, "RIGHT", 3], [null, null, 4]]));
}

#[test]
fn the_left_side_moves_with_the_base_or_not_at_all() {
    let repo = rebased();
    let left = rest_comment(&repo, json!({"line": 3, "side": "LEFT"}));
    let across = rest_comment(&repo, json!({"start_line": 3, "start_side": "LEFT", "line": 5}));
    let output = track(&repo, "", json!([left, across]));
    output.assert_fails(0, "--merge-into");
    let moved = rows(output);
    assert_eq!(
        (&moved[0], &moved[1]["start_line"], &moved[1]["line"]),
        (&left, &json!(3), &json!(8))
    );
    track(&repo, "--strict", &left).assert_fails(1, "nothing was written");

    let moved = rows(track(&repo, "--merge-into main --strict", json!([left, across])));
    let places = moved.iter().map(|it| json!([it["path"], it["start_line"], it["line"]]));
    assert_eq!(places.collect::<Value>(), json!([["g", null, 5], ["g", 5, 8]]));
}

#[test]
fn one_bad_comment_stops_no_other() {
    let repo = rebased();
    for (changes, message) in [
        (json!({"line": null, "original_commit_id": "1".repeat(40)}), "fetch it"),
        (json!({"line": null, "original_commit_id": null}), "outdated"),
        (json!({"line": null, "original_line": null}), "no line"),
        (json!({"side": "BOTH"}), "neither LEFT nor RIGHT"),
        (json!({"line": 80}), "past the end"),
        (json!({"path": "none"}), "no file 'none'"),
    ] {
        let given = [rest_comment(&repo, changes), rest_comment(&repo, json!({}))];
        let output = track(&repo, "", json!(given));
        output.assert_fails(0, message);
        let moved = rows(output);
        assert_eq!((&moved[0], &moved[1]["line"]), (&given[0], &json!(9)));
    }
    let lost = rest_comment(&repo, json!({"line": null, "original_line": 7}));
    assert_eq!(rows(track(&repo, "", &lost)), [with(&lost, json!({"status": "deleted"}))]);
    track(&repo, "", json!({"path": "f", "line": 1})).assert_fails(128, "--from");
    track(&repo, "", json!({"message": "Not Found"})).assert_fails(128, "Not Found");
}

#[test]
fn graphql_threads_keep_their_shape() {
    let repo = rebased();
    let response = |path, lines: Value, commit: &str, more: Value| {
        let reply = json!({"body": "Why?", "commit": {"oid": commit}, "originalCommit": {"oid": repo.id("old")}});
        let thread = json!({
            "path": path, "startLine": lines[0], "line": lines[1], "isOutdated": lines[1].is_null(),
            "originalStartLine": 5, "originalLine": 6, "diffSide": "RIGHT", "comments": {"nodes": [reply]},
        });
        json!({"data": {"repository": {"pullRequest": {"reviewThreads": {"nodes": [with(&thread, more)]}}}}})
    };
    let expected = response("g", json!([8, 9]), repo.id("new"), json!({"status": "moved"}));
    let empty = json!({"data": {"repository": {"pullRequest": {"reviewThreads": {"nodes": []}}}}});
    for lines in [json!([5, 6]), json!([null, null])] {
        let given = response("f", lines, repo.id("old"), json!({}));
        assert_eq!(
            rows(track(&repo, "", format!("{empty}{given}"))),
            [empty.clone(), expected.clone()]
        );
    }
}

#[test]
fn gitlab_positions_move_on_both_sides() {
    let repo = rebased();
    // The SHA-1 of each path, from `sha1sum`.
    let [f, g] =
        ["4a0a19218e082a343a1b17e5333409af9d98f0f5", "54fd1711209fb1c0781092374132c66e79e2241b"];
    let discussion = |commits: [&str; 2], (path, hash), [old, new]: [u32; 2], more| {
        let end = json!({"line_code": format!("{hash}_0_{}", new + 1), "type": "new", "old_line": null, "new_line": new + 1});
        let start = json!({"line_code": format!("{hash}_{old}_{}", old - 1), "type": null, "old_line": old, "new_line": old - 1});
        let position = json!({
            "base_sha": repo.id(commits[0]), "start_sha": repo.id(commits[0]), "head_sha": repo.id(commits[1]),
            "old_path": "f", "new_path": path, "position_type": "text", "old_line": null,
            "new_line": new + 1, "line_range": {"start": start, "end": end},
        });
        json!({"id": "d", "notes": [with(&json!({"type": "DiffNote", "position": position}), more)]})
    };
    let general = json!({"id": "e", "notes": [{"type": null, "body": "Thanks"}]});
    let given = json!([general, discussion(["base", "old"], ("f", f), [5, 5], json!({}))]);
    let expected = discussion(["main", "new"], ("g", g), [7, 8], json!({"status": "edited"}));
    assert_eq!(rows(track(&repo, "--merge-into main", given)), [general, expected]);

    let note = |head, path, line, more| {
        let references = json!({"baseSha": repo.id("base"), "headSha": repo.id(head)});
        with(
            &json!({"position": {"diffRefs": references, "oldPath": "f", "newPath": path, "newLine": line}}),
            more,
        )
    };
    let moved = rows(track(&repo, "", note("old", "f", 5, json!({}))));
    assert_eq!(moved, [note("new", "g", 8, json!({"status": "moved"}))]);
}

#[test]
fn our_own_rows_can_name_their_commit() {
    let repo = rebased();
    let moved = rows(track(&repo, "", json!({"path": "f", "line": 3, "commit": "old"})));
    assert_eq!(
        moved,
        [json!({"path": "g", "line": 5, "commit": repo.id("new"), "status": "moved"})]
    );
}

#[test]
fn a_null_commit_falls_back_on_the_original_and_stops_no_other() {
    let repo = rebased();
    let thread = |line: u32, commit: &Value, original: &Value| {
        let reply = json!({"commit": commit, "originalCommit": original});
        json!({"path": "f", "line": line, "originalLine": 6, "diffSide": "RIGHT", "comments": {"nodes": [reply]}})
    };
    let (old, null) = (json!({"oid": repo.id("old")}), Value::Null);
    let output = track(
        &repo,
        "",
        json!([thread(5, &old, &old), thread(1, &null, &old), thread(2, &null, &null)]),
    );
    output.assert_fails(0, "names no commit");
    assert_eq!(
        rows(output).iter().map(|it| it["line"].clone()).collect::<Value>(),
        json!([8, 9, 2])
    );
    track(&repo, "", thread(2, &null, &null)).assert_fails(128, "--from");

    let moved = rows(track(&repo, "", thread(1, &null, &old))).remove(0);
    assert_eq!(moved["comments"]["nodes"][0]["commit"], json!({"oid": repo.id("new")}));
    assert_eq!(rows(track(&repo, "--strict", moved))[0]["line"], 9);
}

#[test]
fn a_failed_graphql_request_is_named() {
    let repo = rebased();
    let response = |data| json!({"data": data, "errors": [{"message": "rate limit"}]});
    for data in [Value::Null, json!({"repository": null})] {
        track(&repo, "", response(data)).assert_fails(128, "request failed: rate limit");
    }
    let comment = json!({"path": "f", "line": 6, "commit": {"oid": repo.id("old")}});
    let partial = response(json!({"nodes": [comment, null]}));
    track(&repo, "", &partial).assert_fails(0, "rate limit");
    track(&repo, "--strict", &partial).assert_fails(1, "rate limit");
}

#[test]
fn a_range_that_gitlab_left_behind_is_not_joined_to_the_line() {
    let repo = rebased();
    for [start, end] in [[1, 1], [1, 2], [40, 41]] {
        let range = json!({"start": {"new_line": start}, "end": {"new_line": end}});
        let position = json!({"head_sha": repo.id("old"), "new_path": "f", "new_line": 6, "line_range": range});
        let moved = &rows(track(&repo, "--strict", json!({"position": position})))[0];
        let found =
            [&moved["position"]["new_line"], &moved["position"]["line_range"], &moved["status"]];
        assert_eq!(found, [&json!(9), &range, &json!("moved")]);
    }
}
