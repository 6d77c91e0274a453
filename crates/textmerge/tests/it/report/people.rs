//! Who is left out, who is gone, who should review, and what a report warns of.

use serde_json::{Value, json};

use super::{YEAR, report};
use crate::support::{Commit, Repo};

const ADA: &str = "Ada <ada@example.com>";
const BO: &str = "Bo <7+bo@users.noreply.github.com>";
const GONE: &str = "Gus Gone <gus@example.com>";
const BOT: &str = "tidy[bot] <1+tidy[bot]@users.noreply.github.com>";

/// Each step is an author, the years since the first, and a new file with its count of lines.
fn history(steps: &[(&str, i64, &str, usize)]) -> Repo {
    let commits = steps.iter().enumerate().map(|(n, &(author, years, ..))| {
        let parent = n.checked_sub(1).map_or(String::new(), |n| format!("c{n}"));
        let commit =
            Commit::new(&format!("c{n}"), &parent).author(author).at(years * YEAR + n as i64);
        let file = |commit: Commit, &(_, _, path, lines): &(_, _, &str, usize)| {
            commit.file(path, format!("{path}\n").repeat(lines))
        };
        steps[..=n].iter().fold(commit, file)
    });
    let mut repo = Repo::new();
    repo.import(commits).checkout(&format!("c{}", steps.len() - 1));
    repo
}

fn team() -> Repo {
    history(&[
        (GONE, 0, "old/a", 60),
        ("Ada <ada@old.example.com>", 0, "src/a", 40),
        (BO, 3, "user docs/a", 20),
        (BO, 3, "app/[id]/a", 5),
        (ADA, 3, "app/a", 30),
        (BOT, 3, "lock/a", 45),
    ])
}

#[test]
fn what_is_left_out_is_said_in_every_format() {
    let repo = team();
    let note = "left out 105 lines (52.5%) by Gus Gone (60), tidy[bot] (45)";
    for format in ["summary", "html", "codeowners", "csv", "jsonl --authors"] {
        for flags in ["--exclude-bots", "--exclude-author=tidy[bot]"] {
            let line = format!("blame-tree --format {format} {flags} --exclude-author=^GUS@|zzz");
            let output = repo.textmerge(&line.split(' ').collect::<Vec<_>>());
            output.assert_fails(0, note);
            let text = output.success();
            assert_eq!(
                text.contains(note),
                !["csv", "jsonl --authors"].contains(&format),
                "{text}"
            );
            assert!(!text.replace(note, "").contains("Gus"), "{text}");
        }
    }
    assert!(report(&repo, "").contains("bots are counted, with 45 lines (22.5%) by tidy[bot]"));
    assert!(report(&repo, "--exclude-author=Guss").contains("'Guss' matches no author"));
    repo.textmerge(&["blame-tree", "--exclude-author=*a"]).assert_fails(128, "bad author pattern");
}

#[test]
fn a_commit_that_left_no_line_keeps_its_author_active() {
    let mut repo = history(&[(GONE, 0, "a", 3), (GONE, 3, "empty", 0), (ADA, 3, "b", 1)]);
    assert!(report(&repo, "-- a").contains("Inactive: 0.0% of the lines"));
    // Nor does a wrong clock hide that commit.
    let same = |name, parent| Commit::new(name, parent).author(ADA).file("a", "a\n".repeat(3));
    repo.import([same("slow", "c2").at(-YEAR), same("tip", "slow").at(3 * YEAR)]);
    assert!(report(&repo, "tip").contains("Inactive: 0.0% of the lines"));
    let csv = report(&repo, "--format=csv --by=author --active-since=2023-01-01 c2");
    assert_eq!(csv, "\u{feff}author,lines,files,active\r\nGus Gone,3,1,true\r\nAda,1,1,true\r\n");
    assert!(report(&repo, "--active-since=2023-09-14 c2").contains("Inactive: 100.0%"));
    assert!(report(&repo, "--active-since=2023-09-13 c2").contains("Inactive: 0.0%"));
}

#[test]
fn a_date_that_cannot_be_read_is_refused() {
    let since = |date| team().textmerge(&["blame-tree", "--active-since", date]);
    since("lately").assert_fails(129, "give a past date");
    since("2024-02-31").assert_fails(129, "no such day");
    assert!(since("40.years").success().contains("Inactive: 0.0%"));
}

#[test]
fn pictures_and_one_huge_file_do_not_lead_the_folders_at_risk() {
    let repo = history(&[
        (GONE, 0, "img/a.SVG", 9000),
        (GONE, 0, "data/a.json", 5000),
        (GONE, 0, "core/a", 700),
        (GONE, 0, "core/b", 700),
        (ADA, 3, "shared/a", 2000),
        (BO, 3, "shared/b", 2000),
    ]);
    let summary = report(&repo, "");
    let folders = |heading: &str| -> Vec<_> {
        let rows = summary.split_once(heading).unwrap().1.lines().skip(2);
        rows.map_while(|row| row.split_whitespace().nth(4)).collect()
    };
    assert_eq!(folders("Folders at risk"), ["core", "data"]);
    assert_eq!(folders("holds alone"), ["core", "data", "img"]);
}

#[test]
fn codeowners_names_active_people_by_their_latest_address() {
    let repo = team();
    insta::assert_snapshot!(report(&repo, "--format=codeowners"), @r"
    # A draft, from who wrote the lines. Every owner is active since 2022-09-13.
    # Check that each has write access. The last rule that matches counts.
    # note: bots are counted, with 45 lines (22.5%) by tidy[bot] (45)
    # No pattern can name the folder app/[id]

    # Ada (35%), Bo (12%)
    * ada@example.com @bo

    # Ada (85%)
    /app/ ada@example.com

    # Ada (100%)
    /src/ ada@example.com

    # Bo (100%)
    /user\ docs/ @bo
    ");
    let rules = |flags: &str| -> Vec<String> {
        let text = report(&repo, &format!("--format=codeowners {flags}"));
        text.lines().filter(|line| line.starts_with(['*', '/'])).map(str::to_owned).collect()
    };
    assert_eq!(rules("--top=2"), ["* ada@example.com @bo", "/src/ ada@example.com"]);
    assert_eq!(rules("-- src"), ["/src/ ada@example.com"]);
    let nobody = repo.textmerge(&["blame-tree", "--format=codeowners", "--", "old", "lock"]);
    nobody.assert_fails(128, "needs an author who is active since 2022-09-13");
    assert_eq!(nobody.stdout, "");
}

#[test]
fn rows_with_authors_are_still_a_checkpoint() {
    let repo = team();
    let rows = report(&repo, "--format=jsonl --authors -- src");
    let mut row: Value = serde_json::from_str(&rows).unwrap();
    let authors =
        json!([{"name": "Ada", "email": "ada@old.example.com", "year": 2020, "lines": 40}]);
    assert_eq!(row.as_object_mut().unwrap().remove("authors"), Some(authors));
    assert_eq!(format!("{row}\n"), report(&repo, "--format=jsonl -- src"));
    repo.write("rows", rows);
    let resumed = ["blame-tree", "--no-ignore-refactoring", "--checkpoint=rows", "--", "src"];
    assert_eq!(repo.textmerge(&resumed).stderr, "");
}

#[test]
fn every_format_warns_of_a_shallow_history() {
    let repo = history(&[(ADA, 0, "a", 1), (BO, 0, "b", 1)]);
    repo.git(&["clone", "-q", "--no-local", "--depth=1", ".", "shallow"]);
    let warning = "warning: the history is shallow";
    for format in ["summary", "html", "codeowners", "csv", "jsonl"] {
        let output = repo.textmerge(&["-C", "shallow", "blame-tree", "--format", format]);
        output.assert_fails(0, warning);
        assert_eq!(output.success().contains(warning), !["csv", "jsonl"].contains(&format));
        assert_eq!(repo.textmerge(&["blame-tree", "--format", format]).stderr, "");
    }
}

#[test]
fn a_list_of_revisions_to_ignore_is_mentioned_until_it_is_used() {
    const FILE: &str = ".git-blame-ignore-revs";
    let mut repo = history(&[(ADA, 0, "a", 1), (BO, 0, "b", 1)]);
    let list = format!("\u{feff}{} # black\r\n# {}\r\n", repo.id("c1"), repo.id("c0"));
    repo.commit("listed", "c1", &[(FILE, &list)]).checkout("listed");
    let is_mentioned = |flags: &str| report(&repo, flags).contains("is not in use");
    assert!(is_mentioned("") && is_mentioned("--ignore-rev=c0"));
    assert!(!is_mentioned(&format!("--ignore-revs-file={FILE}")));
    repo.textmerge(&["-C", ".git", "blame-tree"]).assert_fails(0, "is not in use");
    repo.config("blame.ignoreRevsFile", FILE);
    assert!(!is_mentioned(""));
}

#[test]
fn an_author_with_two_addresses_is_one_row_everywhere() {
    let version =
        |name, parent, author, text| Commit::new(name, parent).author(author).file("f", text);
    let mut repo = Repo::new();
    repo.import([
        version("old", "", "Ada <ada@old.example.com>", "one\n"),
        version("new", "old", ADA, "one\ntwo\n"),
        version("other", "new", BO, "three\n"),
        version("own", "new", "Ada <ada@home.example.com>", "three\n"),
        version("alias", "new", "A. <ADA@example.com>", "one\n"),
    ]);
    let run = |line: &str| repo.textmerge(&line.split(' ').collect::<Vec<_>>()).success();
    assert!(run("blame-tree new").contains("2 lines in 1 file by 1 author"));
    assert!(run("blame --words new -- f").ends_with("\n\nAd  2 words 100.0%  Ada\n"));
    let by_address = run("blame --words -e new -- f");
    assert!(by_address.ends_with("100.0%  ada@example.com ada@old.example.com\n"), "{by_address}");

    let review = run("blame-diff new other");
    assert_eq!(review.matches("Ada <").count(), 1, "{review}");
    assert!(review.contains("2        0  2020-09-13  Ada <ada@example.com>"), "{review}");
    assert!(run("blame-diff new own").contains("2 lines by the change's own authors"));
    assert!(run("blame-diff new alias").contains("1 line by the change's own authors"));
}

#[test]
fn names_that_share_an_address_are_one_person_in_every_command() {
    let version =
        |name, parent, author, text| Commit::new(name, parent).author(author).file("f", text);
    let mut repo = Repo::new();
    repo.import([
        version("a", "", "Ann Alder <ann@example.com>", "one\n"),
        version("b", "a", "ann77 <ANN@example.com>", "one\ntwo\n"),
        version("c", "b", "Cy <root@localhost>", "one\ntwo\nthree\n"),
        version("d", "c", "Di <root@localhost>", "one\ntwo\nthree\nfour\n"),
        version("e", "d", "Ed <root@localhost>", ""),
    ]);
    let commands = [
        "blame-tree d",
        "blame-tree --format=csv d",
        "blame-tree --json --authors d",
        "blame --words d -- f",
        "blame-diff d e",
    ];
    for line in commands {
        let output = repo.textmerge(&line.split(' ').collect::<Vec<_>>());
        assert!(format!("{output:?}").contains("Ann Alder = ann77"), "{output:?}");
        let text = output.success();
        // The table of commits names each author as the commit does.
        let people = text.split("Corrects").next().unwrap();
        assert!(["Ann Alder", "Cy", "Di"].iter().all(|name| people.contains(name)), "{text}");
        assert!(!people.replace("Ann Alder = ann77", "").contains("ann77"), "{text}");
    }
    assert!(report(&repo, "--exclude-author=Alder d").contains("2 lines in 1 file by 2 authors"));
}

#[test]
fn agents_own_nothing_and_their_share_is_given() {
    let helped = "Two\n\nCo-authored-by : Claude\n <noreply@anthropic.com>\n";
    let first = Commit::new("a", "").author("Codex <codex@openai.com>").file("a", "a\n".repeat(5));
    let next = |name, parent| Commit::new(name, parent).file("a", "a\n".repeat(5));
    let second = next("b", "a").author(ADA).message(helped).file("b", "b\nb\n");
    let third = next("c", "b").author("teapot bot <teapotbot@users.noreply.github.com>");
    let mut repo = Repo::new();
    repo.import([first, second, third.file("b", "b\nb\n").file("c", "c\nc\nc\n")]).checkout("c");
    let note = "coding agents wrote or co-wrote 7 lines (70.0%): 5 as author, 2 as co-author";
    for flags in ["", "--exclude-bots", "--co-authors"] {
        assert!(report(&repo, flags).contains(note), "{flags}");
    }
    let owners = report(&repo, "--format=codeowners --co-authors");
    assert!(owners.ends_with("\n* ada@example.com\n"), "{owners}");
}

#[test]
fn a_path_starts_no_line_of_a_history() {
    let path = "f\ncommit 1\x1b";
    let mut repo = Repo::new();
    repo.import([Commit::new("a", "").file(path, "1\n"), Commit::new("b", "a").file(path, "2\n")]);
    let ours = repo.textmerge(&["history", "-p", "-L1,1", "b", "--", path]).success();
    let gits = repo.git(&["diff", "a", "b"]);
    let names = gits.lines().filter(|line| line.starts_with("--- ") || line.starts_with("+++ "));
    assert_eq!(names.filter(|name| ours.lines().any(|line| line == name.trim_end())).count(), 2);
}

#[test]
fn commits_that_are_old_and_not_blamed_still_tell_who_is_one_person() {
    // Only the first commit has the full name, and only the next two show that `lab@` is shared.
    let mut authors = vec!["Ann Alder <ann@x>", "Eve Elm <lab@x>", "Flo Fir <lab@x>"];
    authors.extend(["ann77 <ann@x>", "Cy Cedar <lab@x>", "Di Daisy <lab@x>"]);
    authors.extend([BO; 300]);
    let commits = authors.iter().enumerate().map(|(n, author)| {
        let parent = n.checked_sub(1).map_or(String::new(), |n| format!("c{n}"));
        let text: String = (3..=n.min(5)).map(|line| format!("word{line}\n")).collect();
        let commit = Commit::new(&format!("c{n}"), &parent).author(author).at(n as i64);
        commit.file("f", text)
    });
    let mut repo = Repo::new();
    let last = Commit::new("tip", "c305").author(BO).at(3 * YEAR);
    let change = Commit::new("next", "tip").author(BO).at(3 * YEAR).file("f", "");
    repo.import(commits.chain([last.file("f", "word3\nword4\nword5\n"), change]));
    for line in ["blame-tree tip", "blame --words tip -- f", "blame-diff --json tip next"] {
        let text = repo.textmerge(&line.split(' ').collect::<Vec<_>>()).success();
        assert!(["Ann Alder", "Cy Cedar", "Di Daisy"].iter().all(|it| text.contains(it)), "{text}");
        assert!(!text.contains("= Cy") && !text.contains("[\"Cy"), "{text}");
    }
}
