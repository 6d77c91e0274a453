//! Git's grammar, exit statuses and messages.

use super::{agree_in_every_format, agree_on_each, growing, origins, output};
use crate::support::{EPOCH, Repo, git_at_least, lines};

#[test]
fn revisions_and_the_file_come_in_any_of_gits_orders() {
    let orders = ["f", "-- f", "c2 f", "f c2", "c2 -- f", "-- f c2", "f -w c2", "^c1 c3 f"];
    agree_on_each(&growing(), "blame -p {}", orders);
}

#[test]
fn ranges_and_dates_make_boundaries() {
    let repo = growing();
    let ranges = ["c2..c4", "c2..", "..c3", "^c2", "c3^!", "c3^@", "c3^-", "c2...c4", "c2..c2"];
    agree_on_each(&repo, "blame -p {} -- f", ranges);
    agree_on_each(
        &repo,
        "blame -p --reverse {} -- f",
        ["c1..c4", "c1", "^c2", "c2 c3=>128", "=>128"],
    );
    let limits = ["--since=@{}", "--after {}", "--max-age={}", "--until={}"];
    let limits = limits.map(|limit| limit.replace("{}", &(EPOCH + 2500).to_string()));
    agree_on_each(&repo, "blame -p {} HEAD -- f", limits.iter().map(String::as_str));
    agree_in_every_format(&repo, "-b c2..c4 -- f");
}

#[test]
fn an_age_is_seconds_however_small() {
    let repo = growing();
    let ages = ["--max-age=5", "--max-age 0", "--since=now --max-age=5", "--max-age=5 --since=now"];
    agree_on_each(&repo, "blame -p {} HEAD -- f", ages);
    repo.textmerge(&["blame", "--max-age=x", "f"]).assert_fails(128, "not a number of seconds");
}

#[test]
fn a_final_slash_names_no_file() {
    let repo = growing();
    for arguments in ["f/", "f/.", "HEAD f/", "--contents f f/"] {
        repo.assert_fails_alike(&format!("blame {arguments}"), 128)
            .assert_fails(128, "no such path");
    }
}

#[test]
fn a_failed_search_outranks_bad_syntax_after_it() {
    let ranges = "/nope/,x=>128 /top/,x=>129 :nope:x=>128 :top:x=>129 ::x=>129 0x=>128 99,x=>129";
    agree_on_each(&growing(), "blame -L{} f", ranges.split(' '));
}

#[test]
fn a_negative_abbreviation_is_the_shortest() {
    let repo = growing();
    assert_eq!(output(&repo, "blame --abbrev=-9 f"), output(&repo, "blame --abbrev=4 f"));
}

#[test]
fn long_options_can_be_cut_short_and_undone() {
    let spellings = [
        "--porc",
        "--inc",
        "--line-p --r",
        "--show-nu --show-e",
        "-fne",
        "-nL2,3",
        "-p --no-porcelain",
        "--no-porcelain -p",
        "--line-porcelain --no-porc",
        "--root --no-root",
        "--no-root --root",
        "--ignore-rev c4 --no-ignore-rev",
        "--contents absent --no-contents",
        "--date short --date=raw",
        "--date=short --relative-date --date=unix",
        "--no-merges --no-ext-diff --histogram --follow",
        "--root=yes=>129",
        "--abbrev=x=>129",
    ];
    let repo = growing();
    agree_on_each(&repo, "blame -l {} HEAD -- f", spellings);
    repo.textmerge(&["blame", "--color", "f"]).assert_fails(129, "ambiguous option: color");
}

#[test]
fn scores_attach_to_moves_and_copies() {
    let mut repo = Repo::new();
    let (other, shrunk) = (lines("g1 g2 g3"), lines("g3"));
    repo.commit("c1", "", &[("f", &lines("a b c d e")), ("g", &other), ("h", &lines("h1 h2"))]);
    let moved = lines("d e a b c g1 g2 new h1 h2");
    repo.commit("c2", "c1", &[("f", &moved), ("g", &shrunk), ("h", &lines("h1 h2"))]);
    let flags = "-M -M500 -M0 -Mx -wM -C -C500 -C500,-C -C,-C,-C -CCC --find-copies-harder";
    let flags: Vec<_> = flags.split(' ').map(|flag| flag.replace(',', " ")).collect();
    agree_on_each(&repo, "blame -p {} c2 f", flags.iter().map(String::as_str));
    assert_eq!(origins(&repo, "-C -C -C c2 -- f"), [1, 1, 1, 1, 1, 1, 1, 2, 1, 1]);
}

#[test]
fn a_root_commit_streams_short_and_long_runs_in_order() {
    let mut repo = Repo::new();
    repo.chain(&[lines("a b") + "x\n", lines("a b new") + "x\n"]);
    repo.assert_agrees("blame --incremental -M HEAD f");
}

#[test]
fn the_last_choice_of_algorithm_wins_over_the_setting() {
    let mut repo = Repo::new();
    repo.chain(&["u\nx\nx\nx\ny\ny\ny\n", "x\nx\nx\ny\ny\ny\nu\n"]);
    repo.config("diff.algorithm", "patience");
    let (patience, myers) = ([2, 2, 2, 2, 2, 2, 1], [1, 1, 1, 1, 1, 1, 2]);
    assert_eq!(origins(&repo, "f"), patience);
    assert_eq!(origins(&repo, "--no-minimal f"), myers);
    assert_eq!(origins(&repo, "--diff-algorithm=patience --minimal f"), myers);
    assert_eq!(origins(&repo, "--minimal --diff-algorithm patience f"), patience);
    if git_at_least(2, 56) {
        agree_on_each(&repo, "blame -p {} f", ["", "--no-minimal", "--diff-algorithm=bogus=>129"]);
    }
}

#[test]
fn the_indent_heuristic_follows_its_setting() {
    let functions = |names: &[&str]| -> String {
        names.iter().map(|name| format!("#[test]\nfn {name}() {{\n    run();\n}}\n\n")).collect()
    };
    let mut repo = Repo::new();
    repo.chain(&[functions(&["a", "c"]), functions(&["a", "b", "c"])]);
    let with = output(&repo, "blame -p f");
    repo.config("diff.indentHeuristic", "false");
    assert_ne!(output(&repo, "blame -p f"), with);
    agree_on_each(&repo, "blame -p {} f", ["", "--indent-heuristic"]);
}

#[test]
fn a_file_of_parents_replaces_history() {
    let repo = growing();
    repo.write("grafts", format!("# note\n{} {}\n", repo.id("c4"), repo.id("c1")));
    agree_on_each(&repo, "blame -p -S {} HEAD -- f", ["grafts", "absent=>128"]);
}

#[test]
fn messages_are_the_ones_that_clients_match() {
    let repo = growing();
    repo.write("untracked", "u\n");
    for (line, message) in [
        ("blame untracked", "fatal: no such path 'untracked' in HEAD\n"),
        ("blame c2 -- absent", "fatal: no such path absent in c2\n"),
        ("blame nope -- f", "fatal: bad revision 'nope'\n"),
        ("blame nope..c2 -- f", "fatal: bad revision 'nope..c2'\n"),
        ("blame c2 c3 -- f", "fatal: More than one commit to dig from c3 and c2?\n"),
        ("blame HEAD^{tree} -- f", "fatal: Non commit HEAD^{tree}?\n"),
        ("blame -L 9 f", "fatal: file f has only 7 lines\n"),
        ("blame --ignore-rev nope f", "fatal: cannot find revision nope to ignore\n"),
        ("blame --date=odd f", "fatal: unknown date format odd\n"),
        (
            "blame --reverse --contents f c1 f",
            "fatal: --contents and --reverse do not blend well.\n",
        ),
    ] {
        assert_eq!(repo.assert_fails_alike(line, 128).stderr, message);
    }
    agree_on_each(
        &repo,
        "blame {}",
        "=>129,-- f f f=>129,HEAD --=>129,--progress -p f=>128,../f=>128,-L=>129".split(','),
    );

    repo.assert_fails_alike("-C .git blame f", 128).assert_fails(128, "must be run in a work tree");

    let unborn = Repo::new();
    unborn.write("f", "x\n").git(&["add", "f"]);
    assert_eq!(unborn.assert_fails_alike("blame f", 128).stderr, "fatal: no such ref: HEAD\n");
}

#[test]
fn unsupported_options_are_refused_by_name() {
    let repo = growing();
    for option in ["--all", "--ancestry-path", "--tags", "--bogus", "-x"] {
        repo.textmerge(&["blame", option, "f"]).assert_fails(129, option);
    }
    repo.textmerge(&["blame", "--reverse", "--until=now", "c1", "f"]).assert_fails(129, "--until");
}

#[test]
fn paths_start_from_the_directory_and_other_files_from_the_top() {
    let mut repo = Repo::new();
    repo.commit("c1", "", &[("sub/f", &lines("a b")), ("top", "t\n")]).checkout("c1");
    repo.write("revs", "").write("sub/buffer", lines("b c"));
    let arguments = [
        "f",
        "../top",
        "./../sub//f",
        "sub/f=>128",
        "--ignore-revs-file revs f",
        "--contents sub/buffer f",
    ];
    agree_on_each(&repo, "-C sub blame -slf {}", arguments);
    let absolute = repo.path().join("sub/f");
    assert!(repo.textmerge(&["blame", absolute.to_str().unwrap()]).success().contains("a is"));
}

#[test]
fn a_bare_repository_starts_from_head() {
    let mut repo = Repo::init(&["--bare"]);
    repo.commit("main", "", &[("f", "x\n"), (".mailmap", "Proper <ada@example.com>\n")]);
    agree_on_each(
        &repo,
        "blame -p {}",
        ["f", "main=>128", "main f", "^main f=>128", "absent=>128"],
    );
    assert!(output(&repo, "blame f").contains("(Proper "));
}

#[test]
fn options_that_do_nothing_in_git_are_accepted() {
    let mut repo = Repo::new();
    repo.chain(&["a b\nc\n", "a  b\nc\r\n"]);
    let options = "--ignore-all-space|--ignore-cr-at-eol|--stat=80|--author nobody|--author=nobody|\
        -U3|-sz|-1|-G x|--topo-order|--stat=1 --ignore-all-space=1 =>129";
    agree_on_each(&repo, "blame -l {} f", options.split('|'));
    repo.textmerge(&["blame", "--reverse", "--topo-order", "c1..", "f"]).assert_fails(129, "topo");
    repo.assert_fails_alike("blame --reverse c1..c1 -- f", 128);
}

#[test]
fn nothing_after_the_end_of_options_is_one() {
    let mut repo = Repo::new();
    repo.commit("c1", "", &[("f", "a\n"), ("-s", "b\n")]).checkout("c1");
    repo.assert_agrees("blame -l --end-of-options c1 f");
    for (given, meant) in [("c1 -- f", "c1 -- f"), ("f", "f"), ("-s", "-- -s")] {
        let meant = repo.assert_agrees(&format!("blame -l {meant}")).success();
        assert_eq!(super::output(&repo, &format!("blame -l --end-of-options {given}")), meant);
    }
    repo.textmerge(&["blame", "--end-of-options", "-s", "f"]).assert_fails(128, "revision '-s'");
    repo.assert_agrees("merge-file -p --end-of-options -s f f");
}
