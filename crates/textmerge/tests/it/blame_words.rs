//! `blame --words`, `blame --json` and `blame-tree --words`.

use fastrand::Rng;
use serde_json::{Value, json};
use textmerge::git::{BlameOptions, Repository, Uncommitted};
use textmerge::spanshift_core::ByteOffset;

use crate::document::{in_git, tangle};
use crate::support::{Commit, EPOCH, Repo, run_with_input, textmerge_command};

const LAST: &str = "It comes from southwest China.\n\nTea is a hot\ndrink.\n";

/// A page that is edited, renamed, vandalized, restored, and then reordered and re-wrapped.
fn wiki() -> Repo {
    let edited = "Tea is a hot drink. It comes from China.\n";
    let mut repo = Repo::new();
    repo.import(
        [
            ("ada", "", "Ada Lovelace", "old.md", "Tea is a drink. It comes from China.\n"),
            ("bo", "ada", "Bo", "old.md", edited),
            ("rename", "bo", "Bo", "tea.md", edited),
            ("vandal", "rename", "Vandal", "tea.md", "Coffee is better!\n"),
            ("revert", "vandal", "Admin", "tea.md", edited),
            ("cy", "revert", "Cy Young", "tea.md", LAST),
        ]
        .map(|(name, parents, author, path, text)| {
            let commit =
                Commit::new(name, parents).author(format!("{author} <{name}@example.com>"));
            commit.message(format!("{name}\n\nThe reason.\n")).file(path, text)
        }),
    );
    repo.checkout("cy");
    repo
}

fn parsed(repo: &Repo, line: &str) -> Value {
    serde_json::from_str(&repo.textmerge(&line.split(' ').collect::<Vec<_>>()).success()).unwrap()
}

/// The runs of `blame`, each as `summary:text`.
fn runs(blame: &Value, text: &str) -> Vec<String> {
    let show = |run: &Value| {
        let [start, end] = ["start", "end"].map(|key| run[key].as_u64().unwrap() as usize);
        let summary = &blame["commits"][run["commit"].as_str().unwrap()]["summary"];
        format!("{}:{}", summary.as_str().unwrap(), &text[start..end])
    };
    blame["runs"].as_array().unwrap().iter().map(show).collect()
}

#[test]
fn words_pass_through_a_rename_a_revert_and_a_move() {
    let blame = parsed(&wiki(), "blame --words --json tea.md");
    let expected = [
        "ada:It comes from ",
        "cy:southwest ",
        "ada:China.\n\nTea is a ",
        "bo:hot\n",
        "ada:drink.\n",
    ];
    assert_eq!(runs(&blame, LAST), expected);
    assert_eq!(
        [&blame["runs"][0]["orig_path"], &blame["runs"][1]["orig_path"]],
        ["old.md", "tea.md"]
    );
}

#[test]
fn lines_ranges_and_contents_are_taken() {
    let repo = wiki();
    let blame = parsed(&repo, "blame --words --json -L4,4 -L3,4 tea.md");
    assert_eq!(runs(&blame, LAST), ["ada:Tea is a ", "bo:hot\n", "ada:drink.\n"]);

    let blame = parsed(&repo, "blame --words --json revert..cy -- tea.md");
    assert_eq!(runs(&blame, LAST)[..2], ["revert:It comes from ", "cy:southwest "]);
    assert_eq!(
        (&blame["runs"][0]["boundary"], &blame["runs"][1]["boundary"]),
        (&json!(true), &Value::Null)
    );
    let shown = repo.textmerge(&["blame", "--words", "revert..cy", "tea.md"]).success();
    assert!(shown.contains("(before the range)") && !shown.contains("Admin"), "{shown}");

    let buffer = LAST.replace("hot", "warm");
    let mut command = textmerge_command(repo.path());
    command.args(["blame", "--words", "--json", "--contents", "-", "tea.md"]);
    let blame = serde_json::from_str(&run_with_input(&mut command, &buffer).success()).unwrap();
    assert_eq!(runs(&blame, &buffer)[3], "Version of tea.md from standard input:warm\n");
    assert_eq!(blame["runs"][3]["commit"], "0".repeat(40));
}

#[test]
fn an_ignored_commit_takes_the_origins_of_what_it_replaced() {
    let mut repo = Repo::new();
    repo.chain(&["say('hi', 1)\n", "say(\"hi\", 1)\n"]);
    assert_eq!(parsed(&repo, "blame --words --json f")["runs"].as_array().unwrap().len(), 5);
    let blame = parsed(&repo, "blame --words --json --ignore-rev c2 f");
    assert_eq!(
        (&blame["runs"][0]["commit"], &blame["runs"][0]["end"]),
        (&json!(repo.id("c1")), &json!(13))
    );
}

#[test]
fn the_plain_form_has_tags_and_the_coloured_one_has_none() {
    let repo = wiki();
    let plain = "\
AL 1) It comes from ⟦CY⟧southwest ⟦AL⟧China.
   2) 
AL 3) Tea is a ⟦Bo⟧hot
AL 4) drink.

AL  8 words  80.0%  Ada Lovelace
Bo  1 word   10.0%  Bo
CY  1 word   10.0%  Cy Young
";
    let show = |line: &str| repo.textmerge(&line.split(' ').collect::<Vec<_>>()).success();
    assert_eq!(show("blame --words tea.md"), plain);
    assert_eq!(show("-c color.ui=always blame --words=plain tea.md"), plain);
    let coloured = show("blame --words=color tea.md");
    let third = "\x1b[34mAL\x1b[m 3) \x1b[34mTea is a \x1b[m\x1b[32mhot\x1b[m";
    assert_eq!(coloured.lines().nth(2), Some(third));
    assert!(coloured.contains("\x1b[32mBo\x1b[m  1 word") && !coloured.contains('⟦'));
    assert_eq!(show("-c color.ui=always blame --words tea.md"), coloured);
}

#[test]
fn many_authors_stay_apart_and_text_stays_text() {
    let (mut repo, mut text) = (Repo::new(), String::new());
    repo.import((0..14).map(|nth: usize| {
        text += &format!("word{nth} \x1b[31m");
        let parent = nth.checked_sub(1).map(|parent| format!("c{parent}")).unwrap_or_default();
        Commit::new(&format!("c{nth}"), &parent)
            .author(format!("A {nth:02}\x07 B <a@b>"))
            .file("f", &text)
    }));
    let shown = repo.textmerge(&["blame", "--words=color", "c13", "--", "f"]).success();
    assert!(
        shown.contains("⟦AB14⟧") && shown.contains("\\u{1b}") && !shown.contains('\x07'),
        "{shown}"
    );
}

#[test]
fn a_file_that_is_not_utf8_is_blamed_by_lines() {
    let mut repo = Repo::new();
    repo.chain(&[
        &b"caf\xe9 noir\nthe\n"[..],
        b"caf\xe9 noir\nthe vert\n",
        b"caf\xc3\xa9 noir\nthe vert\n",
    ]);
    let [words, lines] =
        [&["--words"][..], &[]].map(|flag| repo.textmerge(&[&["blame", "c2", "f"], flag].concat()));
    words.assert_fails(0, "is not UTF-8");
    assert_eq!(words.stdout, lines.stdout);
    let blame = parsed(&repo, "blame --words --json c2 f");
    assert_eq!((&blame["by_lines"], &blame["runs"][1]["start"]), (&json!(true), &json!(10)));
    // Older versions may be in any encoding.
    let blame = parsed(&repo, "blame --words --json c3 f");
    assert_eq!(
        runs(&blame, "café noir\nthe vert\n"),
        ["commit c3:café ", "commit c1:noir\nthe ", "commit c2:vert\n"]
    );
}

#[test]
fn options_that_words_cannot_honour_are_refused() {
    let repo = wiki();
    for (line, status, message) in [
        ("blame --words -C tea.md", 128, "-C"),
        ("blame --words --reverse rename..cy tea.md", 128, "--reverse"),
        ("blame --words -p tea.md", 129, "cannot be used with"),
        ("blame --json --incremental tea.md", 129, "cannot be used with"),
        ("blame-tree --words -C", 128, "-C"),
        ("blame-tree --words --checkpoint x", 129, "cannot be used with"),
    ] {
        repo.textmerge(&line.split(' ').collect::<Vec<_>>()).assert_fails(status, message);
    }
}

#[test]
fn git_a_document_the_index_and_a_tree_agree_across_merges() {
    let page = tangle(&mut Rng::with_seed(7), 60);
    let repo = in_git(&page);
    let expected = page.words::<_, ByteOffset>("r59").unwrap().into_iter();
    let expected: Vec<_> =
        expected.map(|run| json!([run.span.range().end, repo.id(run.revision)])).collect();
    assert!(expected.len() > 10);
    for _ in ["without the index", "with it"] {
        for line in ["blame --words --json r59 -- f", "blame-tree --words --format jsonl r59"] {
            let blame = parsed(&repo, line);
            let runs = blame["runs"].as_array().unwrap().iter();
            assert_eq!(
                runs.map(|run| json!([run["end"], run["commit"]])).collect::<Vec<_>>(),
                expected
            );
        }
        repo.textmerge(&["index", "r59"]).success();
    }
}

#[test]
fn a_live_buffer_is_blamed_as_contents_would_be() {
    let repo = wiki();
    let (repository, options) = (Repository::open(repo.path()).unwrap(), BlameOptions::default());
    let head = repository.resolve_commit("HEAD").unwrap();
    let live = repository.prepare_blame(head, "tea.md", &options).unwrap().live_words().unwrap();
    for buffer in [LAST, "", "Tea is a cold drink.", "Coffee is better!\n"] {
        let blame =
            repository.prepare_blame(Uncommitted::new(buffer, [head]), "tea.md", &options).unwrap();
        assert_eq!(
            live.runs(buffer).unwrap(),
            blame.words(Some(0..blame.line_count())).unwrap().runs
        );
    }
    assert_eq!(live.runs("Coffee is better!\n").unwrap()[0].commit.to_string(), repo.id("vandal"));
}

#[test]
fn reports_count_words() {
    let repo = wiki();
    let summary = repo.textmerge(&["blame-tree", "--words"]).success();
    assert!(
        summary.starts_with("Words") && summary.contains("10 words in 1 file by 3 authors"),
        "{summary}"
    );
    let csv = repo.textmerge(&["blame-tree", "--words", "--format=csv", "--by=author"]).success();
    assert!(csv.contains("author,words,") && csv.contains("\nAda Lovelace,8,1"), "{csv}");
}

#[test]
fn json_is_a_row_of_the_tree_with_its_commits() {
    let repo = wiki();
    let mut blame = parsed(&repo, "blame --json cy -- tea.md");
    let commits = blame.as_object_mut().unwrap().shift_remove("commits").unwrap();
    assert_eq!(blame, parsed(&repo, "blame-tree --format jsonl cy"));
    let porcelain = repo.git(&["blame", "--porcelain", "cy", "--", "tea.md"]);
    for (id, commit) in commits.as_object().unwrap() {
        assert!(porcelain.contains(id) && commit["author"]["time"].as_i64().unwrap() > EPOCH);
        let ours = ["/author/name", "/author/email", "/summary", "/message"]
            .map(|key| commit.pointer(key).unwrap().as_str().unwrap());
        assert_eq!(ours.join("|") + "|", repo.git(&["log", "-1", "--format=%an|%ae|%s|%B|", id]));
    }
    assert_eq!(parsed(&repo, "blame --json -L2,3 tea.md")["hunks"][0]["start"], 2);
}

#[test]
fn version_1_is_what_the_samples_hold() {
    let repo = wiki();
    for (line, sample) in [
        ("blame --json cy -- tea.md", "tests/samples/blame-1.json"),
        ("blame --words --json cy -- tea.md", "tests/samples/blame-words-1.json"),
    ] {
        let (ours, sample) = (parsed(&repo, line), std::fs::read(sample).unwrap());
        assert!(serde_json::from_slice::<Value>(&sample).unwrap() == ours, "{ours}");
    }
}
