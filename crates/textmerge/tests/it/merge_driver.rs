//! `textmerge setup merge-driver`, under real merges, rebases and cherry-picks.

use std::fs;

use fastrand::Rng;

use crate::document::{in_git, late_pair, tangle};
use crate::merge_command::{Files, criss_cross, fork, merge_tree};
use crate::support::{Commit, Output, Repo, git_at_least, git_command, run, textmerge_command};

const BASE: &str = "A red hat and a blue coat.\n";
const OURS: &str = "A pink hat and a blue coat.\n";
const THEIRS: &str = "A red hat and a teal coat.\n";
const MERGED: &str = "A pink hat and a teal coat.\n";

fn git(repo: &Repo, line: &str) -> Output {
    run(git_command(repo.path()).args(line.split(' ')))
}

fn set_up(repo: &Repo, flags: &[&str]) -> Output {
    let output = repo.textmerge(&[&["setup", "merge-driver"], flags].concat());
    assert_eq!(output.status, 0, "{output:?}");
    output
}

fn read(repo: &Repo, path: &str) -> String {
    String::from_utf8_lossy(&fs::read(repo.path().join(path)).unwrap()).into_owned()
}

/// Both sides edit other words of the one line of `name`.
fn hats(name: &str) -> Repo {
    let mut repo = fork(&[(name, BASE)], &[(name, OURS)], &[(name, THEIRS)]);
    repo.checkout("ours");
    repo
}

#[test]
fn merge_rebase_and_cherry_pick_settle_and_say_so() {
    let name = "-it's $(a) 100%.md";
    let mut repo = hats(name);
    set_up(&repo, &[]).assert_fails(0, "-Xours");
    for command in ["merge --no-edit theirs", "rebase theirs", "cherry-pick theirs"] {
        git(repo.checkout("ours"), command)
            .assert_fails(0, &format!("{name}: line 1 settled by words"));
        assert_eq!(read(&repo, name), MERGED);
    }
    assert_eq!(repo.git(&["status", "--porcelain"]), "");
}

#[test]
fn a_branch_is_rebased_across_a_formatter_in_the_declared_language() {
    let base = "def f(a,b):\n    return g('x',a,b)\n";
    let formatted = "def f(a, b):\n    return g(\"x\", a, b)\n";
    let edited = base.replace("'x'", "'y'");
    let mut repo =
        fork(&[("BUILD.in", base)], &[("BUILD.in", &edited)], &[("BUILD.in", formatted)]);
    repo.checkout("ours").write(".git/info/attributes", "*.in linguist-language=Python\n");
    set_up(&repo, &["--resolve=reformatted"]);
    git(&repo, "rebase theirs").assert_fails(0, "settled by reformatted");
    assert_eq!(read(&repo, "BUILD.in").replace('\'', "\""), formatted.replace('x', "y"));
}

#[test]
fn with_no_rules_it_gives_the_trees_of_git() {
    let mut rng = Rng::with_seed(11);
    for style in ["merge", "diff3", "zdiff3"] {
        let repo = in_git(&tangle(&mut rng, 40));
        repo.config("merge.conflictStyle", style);
        let pairs: Vec<_> = (0..12).map(|_| late_pair(&mut rng, 40)).collect();
        let merges = || pairs.iter().map(|[ours, theirs]| merge_tree(&repo, ours, theirs, "f"));
        let gits: Vec<_> = merges().collect();
        for rules in ["none", "all"] {
            set_up(&repo, &["--resolve", rules]);
            for (ours, gits) in merges().zip(&gits) {
                if gits.1 || rules == "none" && git_at_least(2, 56) {
                    assert_eq!(ours, *gits);
                }
            }
        }
    }
}

#[test]
fn what_cannot_be_merged_is_an_ordinary_conflict() {
    let mut repo = Repo::new();
    repo.import([("base", "", BASE), ("ours", "base", OURS), ("theirs", "base", THEIRS)].map(
        |(name, parents, text)| {
            let utf16: Vec<_> = text.encode_utf16().flat_map(u16::to_le_bytes).collect();
            let commit = Commit::new(name, parents).file("words", text).file("utf16", utf16);
            commit.file("binary", format!("\0{name}")).file("rival", format!("{name}\n"))
        },
    ));
    repo.config("merge.conflictStyle", "diff3")
        .write(".git/info/attributes", "rival conflict-marker-size=9\n");
    let outcome = |repo: &mut Repo| {
        assert_eq!(git(repo.checkout("ours"), "merge theirs").status, 1);
        let unmerged = repo.git(&["ls-files", "-u", "binary", "rival", "utf16"]);
        let rival = if git_at_least(2, 44) {
            read(repo, "rival")
        } else {
            read(repo, "rival")[..10].into()
        };
        (unmerged, read(repo, "binary"), read(repo, "utf16"), rival)
    };
    let gits = outcome(&mut repo);
    set_up(&repo, &[]);
    assert_eq!(outcome(&mut repo), gits);
    assert_eq!(read(&repo, "words"), MERGED);
}

#[test]
fn a_virtual_base_settles_nothing() {
    let [base, x, y, merged]: [Files; 4] =
        [&[("f", BASE)], &[("f", OURS)], &[("f", THEIRS)], &[("f", MERGED)]];
    // Were the bases settled to `MERGED`, their side would seem to have changed nothing.
    let mut repo = criss_cross([base, x, y, x, merged]);
    set_up(&repo, &[]);
    assert_eq!(git(repo.checkout("ours"), "merge theirs").status, 1);
    assert!(read(&repo, "f").starts_with("<<<<<<< "));

    // One side kept only our line of the bases' conflict, and the other kept both.
    let mut repo = criss_cross([base, x, y, x, &[("f", &[OURS, THEIRS].concat())]]);
    set_up(&repo, &["--resolve=all"]);
    assert_eq!(git(repo.checkout("ours"), "merge theirs").status, 1);
}

#[test]
fn attributes_and_settings_have_the_last_word() {
    let mut repo = hats("f");
    set_up(&repo, &[]);
    for (attribute, status, text) in
        [("merge=union", 0, [OURS, THEIRS].concat()), ("-merge", 1, OURS.into())]
    {
        repo.write(".git/info/attributes", format!("f {attribute}\n"));
        assert_eq!(git(repo.checkout("ours"), "merge --no-edit theirs").status, status);
        assert_eq!(read(&repo, "f"), text);
    }
    repo.write(".git/info/attributes", "");
    assert_eq!(git(repo.checkout("ours"), "-c textmerge.resolve=none merge theirs").status, 1);
    git(repo.checkout("ours"), "-c textmerge.resolve=nonsense merge theirs")
        .assert_fails(1, "unknown rule");
    assert!(read(&repo, "f").starts_with("<<<<<<< "));

    // The manual says both of these.
    git(repo.checkout("ours"), "merge --no-edit -Xtheirs theirs").success();
    assert_eq!(read(&repo, "f"), MERGED);
    git(repo.checkout("ours"), "-c merge.default=text merge --no-edit -Xtheirs theirs").success();
    assert_eq!(read(&repo, "f"), THEIRS);
}

#[test]
fn undo_leaves_the_settings_as_they_were() {
    let repo = hats("f");
    repo.config("merge.default", "union");
    let before = read(&repo, ".git/config");
    set_up(&repo, &["--resolve=none"]).assert_fails(0, "merge.default was 'union'");
    set_up(&repo, &[]);
    assert_eq!(repo.git(&["config", "textmerge.resolve"]), "none");
    set_up(&repo, &["--undo"]).assert_fails(0, "no longer");
    assert_eq!(read(&repo, ".git/config"), before);
    set_up(&repo, &["--undo"]).assert_fails(0, "was not");

    repo.write(".git/config.lock", "");
    repo.textmerge(&["setup", "merge-driver"]).assert_fails(128, "could not lock");
}

#[test]
fn the_global_driver_needs_no_repository() {
    let (repo, home) = (hats("f"), tempfile::tempdir().unwrap());
    let settings = home.path().join("gitconfig");
    let set_up = |flags: &[&str]| {
        let mut command = textmerge_command(home.path());
        run(command.env("GIT_CONFIG_GLOBAL", &settings).args(["setup", "merge-driver"]).args(flags))
    };
    set_up(&[]).assert_fails(128, "not a git repository");
    set_up(&["--global"]).success();
    run(git_command(repo.path()).env("GIT_CONFIG_GLOBAL", &settings).args([
        "merge",
        "--no-edit",
        "theirs",
    ]))
    .success();
    assert_eq!(read(&repo, "f"), MERGED);
    set_up(&["--global", "--undo"]).success();
    assert_eq!(fs::read_to_string(&settings).unwrap(), "");
}

#[test]
fn a_missing_program_stops_the_merge() {
    let repo = hats("f");
    let repository = textmerge::git::Repository::open(repo.path()).unwrap();
    let program = repo.path().join("it's 100% gone");
    textmerge::git::DriverSetup::for_repository(&repository).install(&program, None).unwrap();
    let status = if git_at_least(2, 42) { 2 } else { 1 };
    git(&repo, "merge theirs").assert_fails(status, "it's 100% gone");
}
