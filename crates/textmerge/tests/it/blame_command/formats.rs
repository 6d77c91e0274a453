//! Columns, names, colours, quoting and progress.

use std::fs;

use super::{agree_in_every_format, agree_on_each, growing, output};
use crate::support::{
    Commit, EPOCH, Repo, git_at_least, git_command, lines, run, run_with_input, textmerge_command,
};

#[test]
fn every_column_is_gits() {
    let repo = growing();
    agree_in_every_format(&repo, "f");
    let flags = ["-s", "-e", "-f", "-n", "-t", "-b", "--root", "-c -e", "-c -t", "-c -b", "-sfn"];
    agree_on_each(&repo, "blame -l {} f", flags);
    repo.config("blame.showEmail", "true").config("blame.showRoot", "true");
    repo.config("blame.date", "short").config("blame.blankBoundary", "true");
    agree_on_each(&repo, "blame -l {} f", ["", "--no-show-email", "--no-root", "--date=iso"]);
}

#[test]
fn marks_widen_the_column_of_names() {
    let repo = growing();
    let name = |flags: &str| {
        output(&repo, &format!("blame -s {flags} f")).split(' ').next().unwrap().to_owned()
    };
    assert_eq!(name("--root"), repo.id("c3")[..7]);
    assert_eq!(name("-w"), repo.id("c3")[..8]);
    assert_eq!(name("-L2,2"), format!("^{:.7}", repo.id("c1")));
    assert_eq!(name("--root --abbrev=1"), repo.id("c3")[..4]);
    if git_at_least(2, 56) {
        let flags = ["", "--abbrev", "--abbrev=0", "--abbrev=39", "--abbrev=99", "--no-abbrev"];
        agree_on_each(&repo, "blame {} f", flags);
        agree_on_each(&repo, "-c core.abbrev={} blame f", ["12", "auto", "no", "3=>128"]);
    }
}

#[test]
fn names_grow_until_they_are_unique() {
    // Among the 1,800 objects of this history, some share four digits with a commit.
    let mut repo = Repo::new();
    let version = |count| (0..count).map(|n| format!("{n}\n")).collect::<String>();
    repo.chain(&(1..600).map(version).collect::<Vec<_>>());
    let blame = repo.assert_agrees("-c core.abbrev=4 blame -s f").success();
    assert!(blame.find(' ') > Some("^abcd".len()));

    // The oldest form of pack index, and the one for packs of over 2 GiB.
    let pack =
        fs::read_dir(repo.path().join(".git/objects/pack")).unwrap().next().unwrap().unwrap();
    for version in ["--index-version=1", "--index-version=2,64"] {
        fs::remove_file(pack.path().with_extension("idx")).unwrap();
        repo.git(&["index-pack", version, pack.path().with_extension("pack").to_str().unwrap()]);
        assert_eq!(output(&repo, "-c core.abbrev=4 blame -s f"), blame);
    }
    let objects = fs::read(pack.path().with_extension("pack")).unwrap();
    fs::remove_dir_all(repo.path().join(".git/objects/pack")).unwrap();
    run_with_input(git_command(repo.path()).args(["unpack-objects", "-q"]), objects).success();
    assert_eq!(output(&repo, "-c core.abbrev=4 blame -s f"), blame);
}

#[test]
fn a_renamed_file_shows_its_paths() {
    let mut repo = Repo::new();
    repo.commit("c1", "", &[("old name", &lines("a b c d"))]);
    repo.commit("c2", "c1", &[("f", &lines("a b c d e"))]).checkout("c2");
    agree_in_every_format(&repo, "f");
    agree_in_every_format(&repo, "--no-follow f");
}

#[test]
fn porcelain_quotes_awkward_paths() {
    let paths = ["say\"hi\"", "tab\there", "back\\slash", "über", "bell\u{7}\u{1}\u{7f}"];
    let mut repo = Repo::new();
    repo.import([paths.iter().fold(Commit::new("c1", ""), |commit, path| commit.file(path, path))]);
    for (path, quote) in paths.into_iter().flat_map(|path| [(path, true), (path, false)]) {
        let setting = format!("core.quotePath={quote}");
        let args = ["-c", &setting, "blame", "-p", "c1", "--", path];
        crate::support::assert_agrees(repo.path(), &args, b"");
    }
}

#[test]
fn text_is_copied_as_it_is() {
    let mut repo = Repo::new();
    repo.chain(&[&b""[..], b"a\0b\nc\rd\n\xff", b"a\0b\nc\rd\n\xff\r\nlast"]);
    for commit in ["c1", "c2", "c3"] {
        agree_in_every_format(&repo, &format!("{commit} f"));
    }
}

#[test]
fn colours_are_gits() {
    let repo = growing();
    let flags =
        ["--color-lines", "--color-by-age", "--color-lines --color-by-age", "-c --color-lines"];
    agree_on_each(&repo, "blame -l {} c2 f", flags);
    let ages =
        format!("bold red,{},#ff8000 17 no-ul,{},reset brightblue", EPOCH + 1500, EPOCH + 3500);
    repo.config("color.blame.highlightRecent", &ages);
    repo.config("color.blame.repeatedLines", "normal default dim");
    agree_on_each(&repo, "blame -l {} f", flags);
    agree_on_each(&repo, "blame -l {} c1 f", flags);
    let colorings = ["repeatedLines", "highlightRecent", "none"];
    agree_on_each(&repo, "-c blame.coloring={} blame -l c1 f", colorings);
    repo.assert_fails_alike(
        "-c color.blame.highlightRecent=red,yesterday blame --color-by-age f",
        128,
    );
}

#[test]
fn scores_and_statistics() {
    let repo = growing();
    repo.assert_agrees("blame -l --score-debug HEAD f");
    repo.assert_agrees("blame -l --show-stats HEAD f");
}

#[test]
fn progress_goes_to_standard_error_only_when_asked_for() {
    let repo = growing();
    let blame = |flag| {
        run(textmerge_command(repo.path())
            .env("GIT_PROGRESS_DELAY", "0")
            .args(["blame", flag, "f"]))
    };
    let (shown, silent) = (blame("--progress"), blame("--no-progress"));
    assert!(shown.stderr.ends_with(b"Blaming lines: 100% (7/7), done.\n"), "{shown:?}");
    assert_eq!((shown.stdout, silent.stderr), (silent.stdout, "".into()));
}

#[test]
fn a_closed_pipe_is_quiet() {
    let repo = growing();
    for format in ["-p", "--incremental"] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = textmerge_command(repo.path());
        let ended = command.args(["blame", format, "f"]).stdout(writer).output().unwrap();
        assert_eq!((ended.status.code(), ended.stderr), (Some(141), Vec::new()));
    }
}
