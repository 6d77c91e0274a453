//! The commands that are built on blame.

use textmerge::git::{BlameOptions, FileBlame, Repository, Uncommitted};

use super::{POUR, STEEP, history, json, name, owners, synced};
use crate::support::Repo;

/// `STEEP` is written, edited, reformatted, moved to `b.c`, renamed and edited.
fn travelled() -> Repo {
    let edited = STEEP.replace("80", "90");
    let formatted = edited.replace("    ", "\t");
    let renamed = formatted.replace("minutes_needed", "wait");
    history(&[
        &[("a.c", &format!("{POUR}{POUR}\n{STEEP}"))],
        &[("a.c", &format!("{POUR}{POUR}\n{edited}"))],
        &[("a.c", &format!("{POUR}{POUR}\n{formatted}"))],
        &[("a.c", &POUR.repeat(2)), ("b.c", &formatted)],
        &[("a.c", &POUR.repeat(2)), ("b.c", &renamed)],
        &[("a.c", &POUR.repeat(2)), ("b.c", &renamed.replace('+', "-"))],
    ])
}

fn run(repo: &Repo, line: &str) -> String {
    repo.textmerge(&Vec::from_iter(line.split_whitespace())).success()
}

#[test]
fn history_goes_to_the_birth_and_says_where_the_lines_moved() {
    let repo = travelled();
    for flag in ["--ignore-refactoring", "-M", "-C"] {
        let log = run(&repo, &format!("history {flag} -L 1,5 b.c"));
        let commits = Vec::from_iter(log.lines().map(|it| it.split_once("commit ").unwrap().1));
        assert_eq!(commits, ["f", "e [renamed]", "d [moved from a.c:16]", "b", "a"]);
    }
    let moved = json(&repo, "history --ignore-refactoring --json -L 1,5 c..d -- b.c");
    assert_eq!(moved["refactored"], serde_json::json!(["moved"]));
    assert_eq!((&moved["from"]["path"], &moved["unedited"]), (&"a.c".into(), &true.into()));
    assert!(run(&repo, "history -M -p -L 1,5 b.c").contains("--- a/a.c\n+++ b/b.c\n"));
}

#[test]
fn an_extracted_function_is_born_where_it_was_extracted() {
    let body = &POUR[POUR.find('\n').unwrap() + 1..];
    let extracted = format!(
        "void pour(struct cup *cup) {{\n    fill(cup);\n}}\n\nvoid fill(cup_t cup) {{\n{body}"
    );
    let repo = history(&[&[("a.c", POUR)], &[("a.c", &extracted)]]);
    let births = ["1,3", "5,11", "6,10"].map(|range| {
        let log = run(&repo, &format!("history -M -L {range} a.c"));
        log.trim_end().chars().last().unwrap()
    });
    assert_eq!(births, ['a', 'b', 'a']);
}

#[test]
fn history_keeps_a_commit_that_only_changed_nesting() {
    let [python, c] = [
        ["if a:\n    b()\n    c()\n", "if a:\n    b()\nc()\n"],
        ["if (a) {\n  b();\n  c();\n}\nd();\n", "if (a) {\n  b();\n}\n  c();\nd();\n"],
    ];
    for (path, [old, new], range) in [("f.py", python, "1,3"), ("f.c", c, "1,5")] {
        let repo = history(&[&[(path, old)], &[(path, new)]]);
        for flag in ["--ignore-format", "--ignore-refactoring"] {
            let log = run(&repo, &format!("history {flag} -L {range} {path}"));
            assert_eq!(log.lines().count(), 2, "{path} {flag}");
        }
    }
}

#[test]
fn words_keep_their_authors_from_file_to_file() {
    let repo = travelled();
    let blame = json(&repo, "blame --words --ignore-refactoring --json b.c");
    let text = std::fs::read_to_string(repo.path().join("b.c")).unwrap();
    let later = blame["runs"].as_array().unwrap().iter().filter_map(|run| {
        let [start, end] = ["start", "end"].map(|field| run[field].as_u64().unwrap() as usize);
        Some((name(&blame, &run["commit"]), text[start..end].trim())).filter(|it| it.0 != "a")
    });
    assert_eq!(Vec::from_iter(later), [("b", "90"), ("f", "-")]);
}

#[test]
fn reports_see_through_refactoring_and_rows_stay_gits() {
    let repo = synced();
    for report in ["blame-tree", "blame-tree --format csv", "blame-diff m a", "blame-tree --words"]
    {
        let [default, on, off] = ["", "--ignore-refactoring", "--no-ignore-refactoring"]
            .map(|flag| run(&repo, &format!("{report} {flag}")));
        assert!(default == on && default != off, "{report}");
    }
    let plain = run(&repo, "blame-tree --no-ignore-refactoring");
    assert_eq!(run(&repo, "-c blame.ignoreRefactoring=false blame-tree"), plain);
    assert_eq!(
        run(&repo, "blame-tree --json"),
        run(&repo, "blame-tree --json --no-ignore-refactoring")
    );
    repo.assert_agrees("blame a.c");
    assert_eq!(
        run(&repo, "-c blame.ignoreRefactoring=true blame -p a.c"),
        run(&repo, "blame --ignore-refactoring -p a.c")
    );
}

#[test]
fn a_report_from_plain_rows_is_right_and_says_how_to_use_a_checkpoint() {
    let repo = synced();
    let fresh = run(&repo, "blame-tree");
    let resume = || repo.textmerge(&["blame-tree", "--checkpoint=.git/rows"]);
    run(&repo, "blame-tree --json -o .git/rows");
    resume().assert_fails(0, "write the rows with --ignore-refactoring");
    assert_eq!(resume().success(), fresh);
    run(&repo, "blame-tree --json --ignore-refactoring -o .git/rows");
    assert_eq!(resume().stderr, "");
    assert_eq!(resume().success(), fresh);
}

#[test]
fn no_shortcut_changes_an_answer() {
    let generated = (0..2).map(|seed| (crate::blame_engine::generated(seed, 60), "HEAD~5"));
    for (repo, earlier) in [(synced(), "s"), (travelled(), "d")].into_iter().chain(generated) {
        let rows =
            |flags: &str| run(&repo, &format!("blame-tree --json --ignore-refactoring {flags}"));
        let fresh = rows("-j1");
        assert_eq!(rows("-j5"), fresh);
        for checkpoint in [rows(earlier), run(&repo, "blame-tree --json"), fresh.clone()] {
            repo.write(".git/rows", checkpoint);
            assert_eq!(rows("--checkpoint .git/rows"), fresh);
        }
        repo.git(&["commit-graph", "write", "--reachable", "--changed-paths"]);
        let path = repo.git(&["ls-files", "[a-z]*.c", "f*"]).lines().last().map(str::to_owned);
        let blames = || {
            let blame = |flags| {
                Some(run(
                    &repo,
                    &format!("blame --ignore-refactoring -p {flags} {}", path.as_ref()?),
                ))
            };
            (rows(""), blame(""), blame("-L1,1 HEAD"))
        };
        let walked = blames();
        assert_eq!(walked.0, fresh);
        for revision in [earlier, ""] {
            run(&repo, &format!("index --ignore-refactoring {revision}"));
            assert_eq!(blames(), walked);
        }
        run(&repo, "index --verify");

        let stored =
            std::fs::read_to_string(repo.path().join(".git/textmerge/refactoring")).unwrap();
        for damaged in [stored.replace("\"orig_start\":1", "\"orig_start\":2"), stored[..50].into()]
        {
            repo.write(".git/textmerge/refactoring", damaged);
            assert_eq!(blames(), walked);
            repo.textmerge(&["index", "--verify"]).assert_fails(128, "--ignore-refactoring");
        }
        run(&repo, "index --drop");
        assert!(!repo.path().join(".git/textmerge").exists());
    }
}

#[test]
fn a_buffer_is_blamed_as_the_command_blames_it() {
    let repo = travelled();
    let saved = std::fs::read_to_string(repo.path().join("b.c")).unwrap();
    let buffer = format!("int cups;\n{}", saved.replace("wait", "pause"));
    repo.write("b.c", &buffer);
    assert_eq!(owners(&repo, "b.c"), "0aabfa");

    let repository = Repository::open(repo.path()).unwrap();
    let options = BlameOptions::default().ignore_refactoring(true);
    let head = repository.resolve_commit("HEAD").unwrap();
    let whole = repository.blame(Uncommitted::new(&*buffer, [head]), "b.c", &options).unwrap();
    let mut live = repository.live_blame(b"b.c", head, &options).unwrap();
    assert_eq!(live.blame(buffer.as_bytes()).unwrap(), whole);
}

#[test]
fn during_a_merge_a_buffer_yields_to_either_parent() {
    let mut repo = synced();
    repo.checkout("s");
    repo.write(".git/MERGE_HEAD", repo.id("c"));
    let repository = Repository::open(repo.path()).unwrap();
    let options = BlameOptions::default().ignore_refactoring(true);
    let [head, other] = ["s", "c"].map(|name| repository.resolve_commit(repo.id(name)).unwrap());
    let mut live = repository.live_blame(b"a.c", head, &options).unwrap();
    for buffer in [format!("{STEEP}{POUR}int cups;\n"), format!("{POUR}int cups;\n{STEEP}")] {
        let start = Uncommitted::new(&*buffer, [head, other]);
        let whole = repository.blame(start, "a.c", &options).unwrap();
        assert!(whole.iter().any(|hunk| hunk.commit == other));
        assert_eq!(live.blame(buffer.as_bytes()).unwrap(), whole);
        repository.rest();
    }
}

#[test]
fn the_stored_sample_of_version_1_opens() {
    let repo = travelled();
    let sample = include_str!("../../samples/refactoring-1");
    let fresh = run(&repo, "blame-tree --json --ignore-refactoring");
    // Only the fingerprint may differ, since it rises with the rules.
    let rows = |text: &str| {
        let rows = text.lines().filter_map(|row| serde_json::from_str::<FileBlame>(row).ok());
        let mut rows = Vec::from_iter(rows.map(|row| (row.path, row.hunks)));
        rows.sort_by(|a, b| a.0.cmp(&b.0));
        rows
    };
    assert_eq!(rows(sample), rows(&fresh));
    repo.write(".git/textmerge/refactoring", sample);
    assert_eq!(run(&repo, "blame-tree --json --ignore-refactoring"), fresh);
}
