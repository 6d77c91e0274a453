//! `blame-diff`, beside git's diff and a blame for each of its hunks.

use std::collections::BTreeSet;

use serde_json::Value;

use super::{generated, rows};
use crate::support::{Commit, Repo, lines};

#[track_caller]
fn blame_diff(repo: &Repo, line: &str) -> String {
    repo.textmerge(&["blame-diff"].into_iter().chain(line.split(' ')).collect::<Vec<_>>()).success()
}

/// Path, line and commit of each line in the rows for `arguments`.
fn ours(repo: &Repo, arguments: &str) -> BTreeSet<(String, u64, String)> {
    let mut found = BTreeSet::new();
    for row in rows(&blame_diff(repo, &format!("--format=jsonl {arguments}"))) {
        for hunk in row["hunks"].as_array().unwrap() {
            let [start, count] = ["start", "lines"].map(|field| hunk[field].as_u64().unwrap());
            let [path, commit] = [&row["path"], &hunk["commit"]].map(|text| text.as_str().unwrap());
            found.extend((start..start + count).map(|line| (path.into(), line, commit.into())));
        }
    }
    found
}

#[test]
fn the_lines_and_their_origins_are_gits() {
    for (seed, flag) in (0..).zip(["--root", "-w", "--root", "--root"]) {
        let repo = generated(seed, 30);
        let space = if flag == "-w" { flag } else { "-U0" };
        let diff =
            repo.git(&["-c", "core.quotePath=false", "diff", "-M", "-U0", space, "c22", "c29"]);
        let (mut gits, mut path) = (BTreeSet::new(), "");
        for line in diff.lines() {
            path = line.strip_prefix("--- a/").unwrap_or(path);
            let Some(range) = line.strip_prefix("@@ -") else { continue };
            let range = range.split(' ').next().unwrap();
            let (start, count) = range.split_once(',').unwrap_or((range, "1"));
            if count != "0" {
                let range = format!("-L{start},+{count}");
                let blame = repo.git(&["blame", "--root", "-ls", flag, &range, "c22", "--", path]);
                let numbered = (start.parse().unwrap()..).zip(blame.lines());
                gits.extend(
                    numbered.map(|(number, line)| (path.into(), number, line[..40].into())),
                );
            }
        }
        assert!(!gits.is_empty());
        assert_eq!(ours(&repo, &format!("{flag} c22 c29")), gits, "{seed}");
    }
}

/// Whether `new` is `old` with, at most, more fields.
fn holds(new: &Value, old: &Value) -> bool {
    match (new, old) {
        (Value::Object(_), Value::Object(old)) => old.iter().all(|(key, it)| holds(&new[key], it)),
        (Value::Array(new), Value::Array(old)) => {
            new.len() == old.len() && new.iter().zip(old).all(|(new, old)| holds(new, old))
        }
        _ => new == old,
    }
}

/// Ada, Bo and Cyrille write a file. Then Cyrille, on a branch, edits and renames it.
fn pull_request() -> Repo {
    let version = |name, parent, path, words| Commit::new(name, parent).file(path, lines(words));
    let mut repo = Repo::new();
    repo.import([
        version("ada", "", "f", "a b c d e f g h i j k l m n"),
        version("bo", "ada", "f", "A B c d e f g h i j k l m n"),
        version("cy", "bo", "f", "A B C d e f g h i j k l m n"),
        version("bot", "cy", "f", "A B C D e f g h i j k l m n").author("up[bot] <up@example.com>"),
        version("main", "bot", "f", "A B C D e f g h i j k l m N"),
        version("topic", "bot", "g", "x e f g h i new j k l m n").file("added", "text\n"),
    ]);
    repo
}

#[test]
fn the_summary_ranks_other_people_and_the_corrected_commits() {
    let repo = pull_request();
    let summary: Value =
        serde_json::from_str(&blame_diff(&repo, "--format=json main...topic")).unwrap();
    let sample = include_str!("../../samples/blame-diff-1.json");
    assert!(holds(&summary, &serde_json::from_str(sample).unwrap()), "{summary}");
    let counts = |person: &Value| {
        format!("{} {} {}", person["name"], person["removed_lines"], person["nearby_lines"])
    };
    let people: Vec<_> = summary["reviewers"].as_array().unwrap().iter().map(counts).collect();
    assert_eq!(people, [r#""Ada Alder" 0 6"#, r#""Bo Birch" 2 0"#]);
    assert_eq!([&summary["own_lines"], &summary["bot_lines"]], [1, 1]);
    assert_eq!(summary["corrected"][0]["commit"], repo.id("bo"));

    let table = blame_diff(&repo, "bot..topic");
    assert!(table.starts_with("The change removes or rewrites 4 lines in 1 file.\n"), "{table}");
    assert!(table.contains("      2        0  2020-09-13  Bo Birch <bo@example.com>\n"), "{table}");
    repo.textmerge(&["blame-diff", "main", "topic"]).assert_fails(0, "use main...topic");
}

#[test]
fn paths_narrow_it_and_layout_can_be_left_out() {
    let mut repo = pull_request();
    assert_eq!(ours(&repo, "bot topic -- f").len(), 4);
    assert_eq!(ours(&repo, "bot topic -- added").len(), 0);
    repo.textmerge(&["blame-diff", "bot", "topic", "--", "typo"]).assert_fails(128, "typo");

    repo.commit("plain", "", &[("f.py", "f(1,2)\n\nx = 'a'\ny = 1\n"), ("logo", "\0a")]);
    repo.commit("black", "plain", &[("f.py", "f(1, 2)\nx = \"a\"\ny = 2\n"), ("logo", "\0b")]);
    assert_eq!(ours(&repo, "plain black").len(), 4);
    let real = ours(&repo, "--ignore-format plain black");
    assert_eq!(Vec::from_iter(real), [("f.py".into(), 4, repo.id("plain").into())]);
    repo.textmerge(&["blame-diff", "plain", "black"]).assert_fails(0, "binary files");
}

/// The names of the reviewers, with a `?` after those who are not active.
fn reviewers(repo: &Repo, arguments: &str) -> String {
    let line = format!("--json {arguments}");
    let summary: Value = serde_json::from_str(&blame_diff(repo, line.trim_end())).unwrap();
    let names = summary["reviewers"].as_array().unwrap().iter().map(|one| {
        format!("{}{}", one["name"].as_str().unwrap(), if one["active"] == true { "" } else { "?" })
    });
    names.collect::<Vec<_>>().join(" ")
}

#[test]
fn active_people_are_asked_first_and_co_authors_count() {
    const YEAR: i64 = 365 * 86_400;
    let version = |name, parent, author: &str, years, words| {
        let commit = Commit::new(name, parent).author(format!("{author} <{author}@example.com>"));
        commit.at(years * YEAR).file("f", lines(words))
    };
    let helped = "Add\n\nCo-authored-by: Di <di@example.com>\n";
    let mut repo = Repo::new();
    repo.import([
        version("old", "", "Ann", 0, "a b c d e"),
        version("new", "old", "agent[bot]", 5, "a b c d e f").message(helped),
        version("both", "new", "Cy", 5, "1 2 3 4 5 6"),
        version("top", "new", "Cy", 5, "1 b c d e f"),
        version("guard", "old", "Cy", 5, "a b check c d e"),
        version("main", "old", "Ann", 7, "a b c d e z"),
        version("again", "top", "Cy", 5, "2 b c d e f"),
        version("bumped", "new", "up[bot]", 5, "3 b c d e f"),
        version("fixed", "bumped", "Cy", 5, "4 b c d e f"),
    ]);
    assert_eq!(reviewers(&repo, "new both"), "Di Ann?");
    assert_eq!(reviewers(&repo, "--active-since=2000-01-01 new both"), "Ann Di");
    assert_eq!(reviewers(&repo, "new top"), "Di Ann?");
    // Ann came back after the branch began.
    assert_eq!([reviewers(&repo, "old guard"), reviewers(&repo, "main...guard")], ["Ann?", "Ann"]);
    // The touched line is the author's own, or a bot's.
    assert_eq!([reviewers(&repo, "top again"), reviewers(&repo, "bumped fixed")], ["Di", "Di"]);
    let table = blame_diff(&repo, "new top");
    assert!(table.contains("(1 line elsewhere in these files)") && table.contains("(inactive)"));

    let summary: Value = serde_json::from_str(&blame_diff(&repo, "--json old guard")).unwrap();
    assert_eq!(summary["nearby"][0]["commit"], repo.id("old"));
    assert!(blame_diff(&repo, "old guard").contains(&repo.id("old")[..12]));
}

#[test]
fn a_staged_change_is_blamed_as_its_commit_would_be() {
    let mut repo = pull_request();
    repo.checkout("bot").git(&["read-tree", "-mu", "topic"]);
    repo.write("g", "not staged\n").write("later", "text\n").git(&["add", "-N", "later"]);
    let committed = ours(&repo, "bot topic");
    for arguments in ["HEAD", "--staged", "--cached bot", "--staged main...", "HEAD -- f added"] {
        assert_eq!(ours(&repo, arguments), committed, "{arguments}");
    }
    assert!(ours(&repo, "HEAD HEAD").is_empty());
    repo.textmerge(&["blame-diff", "--", "typo"]).assert_fails(128, "typo");
    repo.textmerge(&["blame-diff", "--staged", "ada..bo"]).assert_fails(129, "end at HEAD");
    assert!(reviewers(&repo, "").contains("Bo Birch"));
}
