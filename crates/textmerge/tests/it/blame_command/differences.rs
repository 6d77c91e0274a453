//! Each difference from git that docs/compatibility.md lists for blame, in the same order.

use bstr::ByteSlice;

use super::{growing, origins, output};
use crate::support::{Output, Repo, git_command, lines, run, run_with_input, textmerge_command};

/// How we and git end on the words of `line`, with `variables` in the environment.
fn both_with(repo: &Repo, variables: &[(&str, &str)], line: &str) -> [Output; 2] {
    [textmerge_command(repo.path()), git_command(repo.path())]
        .map(|mut command| run(command.envs(variables.iter().copied()).args(line.split(' '))))
}

fn both(repo: &Repo, line: &str) -> [Output; 2] {
    both_with(repo, &[], line)
}

#[test]
fn options_of_the_revision_walk_are_refused() {
    let repo = growing();
    for (arguments, name) in [
        ("HEAD --not c2", "--not"),
        ("--ancestry-path c2..c4", "--ancestry-path"),
        ("--reverse --until=now c1..c4", "--until"),
    ] {
        let [ours, gits] = both(&repo, &format!("blame {arguments} -- f"));
        ours.assert_fails(129, name);
        gits.success();
    }
}

const HUGE: usize = 40_000;

fn reindented() -> Repo {
    let old: String = (0..HUGE).map(|n| format!("v{n}\n")).collect();
    let mut repo = Repo::new();
    repo.chain(&[&old, &old.replace('v', "  v")]);
    repo
}

/// How many lines of a blame with `-sn` had the same number in a root commit.
fn lines_in_place(blame: &str) -> usize {
    let is_in_place = |line: &&str| {
        let words: Vec<_> = line.split_whitespace().collect();
        line.starts_with('^') && words[1] == words[2].trim_end_matches(')')
    };
    blame.lines().filter(is_in_place).count()
}

#[test]
fn an_ignored_hunk_of_any_size_is_matched_line_for_line() {
    assert_eq!(lines_in_place(&output(&reindented(), "blame -sn --ignore-rev c2 f")), HUGE);
}

#[test]
#[ignore = "git is slow on a hunk of this size"]
fn git_loses_its_place_in_a_huge_ignored_hunk() {
    assert!(lines_in_place(&reindented().git(&["blame", "-sn", "--ignore-rev", "c2", "f"])) < HUGE);
}

#[test]
fn attributes_do_not_change_the_likeness_of_a_renamed_file() {
    let mut repo = Repo::new();
    let text = lines("a b c");
    repo.commit("c1", "", &[("old", &text.replace('\n', "\r\n"))]);
    repo.commit("c2", "c1", &[("f", &text)]).write(".gitattributes", "* -diff\n");
    let follows = |ended: Output| ended.success().contains("\nfilename old\n");
    assert_eq!(both(&repo, "blame -pw c2 -- f").map(follows), [true, false]);
}

#[test]
fn statistics_count_our_own_work() {
    let mut repo = Repo::new();
    // Git counts `c2`, where there is nothing to compare.
    repo.commit("c1", "", &[("g", "other")]).commit("c2", "c1", &[("f", &lines("a"))]);
    repo.commit("c3", "c2", &[("f", &lines("a b"))]);
    let [ours, gits] = both(&repo, "blame -l --show-stats c3 -- f").map(Output::success);
    let [ours, gits] = [&ours, &gits].map(|text| text.split_once("num read blob: ").unwrap());
    assert_eq!(ours.0, gits.0);
    assert!(ours.1.contains("\nnum get patch: ") && ours.1.contains("\nnum commits: "));
    assert_ne!(ours.1, gits.1);
}

#[test]
fn a_commit_without_lines_is_not_among_the_references() {
    let mut repo = Repo::new();
    repo.chain(&["a", "a b", "a c"].map(lines));
    let references = |ended: Output| ended.success().split_whitespace().nth(2).unwrap().to_owned();
    // `c2` owns no line, but git still counts its link to `c1`.
    assert_eq!(both(&repo, "blame -s --score-debug HEAD f").map(references), ["01", "02"]);
}

#[test]
fn no_color_outranks_the_setting_but_not_the_option() {
    let repo = growing();
    repo.config("blame.coloring", "highlightRecent");
    let is_coloured = |line| {
        both_with(&repo, &[("NO_COLOR", "1")], line).map(|ended| ended.success().contains('\x1b'))
    };
    assert_eq!(is_coloured("blame f"), [false, true]);
    assert_eq!(is_coloured("blame --color-by-age f"), [true, true]);
}

#[test]
fn patterns_read_utf8_in_any_locale() {
    let mut repo = Repo::new();
    repo.chain(&[b"<\xc3\xa9>\n<\xff>\n"]);
    let [ours, gits] = both(&repo, "blame -s -L/<.>/,+1 f");
    assert!(ours.stdout.ends_with_str("1) <é>\n"), "{ours:?}");
    assert!(gits.stdout.ends_with(b"2) <\xff>\n"), "{gits:?}");
    let [ours, _] = both_with(&repo, &[("LC_ALL", "C.UTF-8")], "blame -s -L1,/<.>/ f");
    assert!(ours.stdout.ends_with(b"2) <\xff>\n"), "{ours:?}");
}

#[test]
fn a_repetition_can_be_repeated() {
    let repo = growing();
    assert_eq!(output(&repo, "blame -L/^Bx**/,+1 f"), output(&repo, "blame -L3,+1 f"));
}

/// What git says here depends on the locales that are installed.
#[test]
fn messages_and_dates_are_english() {
    let repo = growing();
    let german = [("LC_ALL", "de_DE.UTF-8"), ("LANGUAGE", "de")];
    let [ours, _] = both_with(&repo, &german, "blame --date=format:%A f");
    assert!(ours.success().contains(" Sunday "));
    let [ours, _] = both_with(&repo, &german, "blame -L9 f");
    ours.assert_fails(128, "fatal: file f has only 7 lines");
}

#[test]
fn a_fatal_line_may_add_the_cause() {
    let [ours, gits] = both(&growing(), "blame --ignore-revs-file absent f");
    assert_eq!(gits.stderr, "fatal: could not open object name list: absent\n");
    ours.assert_fails(128, "fatal: could not open object name list: absent: ");
}

#[test]
fn a_date_before_1970_in_its_own_zone_is_printed() {
    let repo = growing();
    let (tree, person) = (repo.git(&["rev-parse", "HEAD^{tree}"]), "A <a@example.com> 0 -0100");
    let commit = format!("tree {tree}\nauthor {person}\ncommitter {person}\n\nearly\n");
    let mut git = git_command(repo.path());
    let id = run_with_input(git.args(["hash-object", "-wt", "commit", "--stdin"]), commit);
    let [ours, gits] = both(&repo, &format!("blame {} f", id.success().trim()));
    assert!(ours.success().contains("1969-12-31 23:00:00 -0100"));
    gits.assert_fails(128, "before Unix epoch");
}

#[test]
fn a_list_of_revisions_may_start_with_a_byte_order_mark() {
    let repo = growing();
    repo.write("revs", format!("\u{feff}{}\n", repo.id("c2")));
    let [ours, gits] = both(&repo, "blame -l --ignore-revs-file revs f");
    assert_eq!(ours.success().trim_end(), repo.git(&["blame", "-l", "--ignore-rev", "c2", "f"]));
    gits.assert_fails(128, "invalid object name");
}

#[test]
fn a_bad_mailmap_is_passed_over_in_silence() {
    let [ours, gits] = both(&growing(), "-c mailmap.blob=HEAD^{tree} blame -l f");
    assert!(ours.stderr.is_empty() && !gits.stderr.is_empty(), "{ours:?}\n{gits:?}");
    assert_eq!(ours.success(), gits.success());
}

#[test]
fn an_encoding_that_we_lack_is_refused_by_name() {
    let repo = growing();
    repo.write(".gitattributes", "f working-tree-encoding=IBM037\n");
    repo.textmerge(&["blame", "f"]).assert_fails(128, "working-tree-encoding 'IBM037'");
    repo.assert_agrees("blame -l HEAD f");
}

#[cfg(unix)]
#[test]
fn textconv_is_never_cached() {
    let repo = growing();
    repo.write(".gitattributes", "f diff=upper\n").config("diff.upper.textconv", "tr a-z A-Z <");
    repo.config("diff.upper.cachetextconv", "true");
    assert_eq!(origins(&repo, "HEAD f"), [3, 1, 1, 1, 1, 2, 4]);
    assert_eq!(repo.git(&["for-each-ref", "refs/notes"]), "");
    repo.assert_agrees("blame -p HEAD f");
    assert!(repo.git(&["for-each-ref", "refs/notes"]).ends_with("refs/notes/textconv/upper"));
}
