//! Programs that the settings name.

use std::fs;
use std::process::Command;

use super::{agree_in_every_format, agree_on_each, growing, origins};
use crate::support::{Repo, run};

fn with_attributes(attributes: &str) -> Repo {
    let mut repo = Repo::new();
    repo.commit("c1", "", &[("sub/old", "one\ntwo\nsix\nten\n"), (".gitattributes", attributes)]);
    let text = "ONE\ntwo\nsix\nten\nend\n";
    repo.commit("c2", "c1", &[("sub/f", text), (".gitattributes", attributes)]).checkout("c2");
    repo
}

#[test]
fn textconv_applies_to_each_version_under_its_own_path() {
    let repo = with_attributes("f diff=upper\nold diff=upper\n");
    repo.config("diff.upper.textconv", "tr a-z A-Z <");
    agree_in_every_format(&repo, "HEAD sub/f");
    assert_eq!(origins(&repo, "sub/f"), [1, 1, 1, 1, 2]);
    agree_on_each(
        &repo,
        "-C sub blame -sl {} f",
        ["", "--no-textconv", "--no-textconv --textconv"],
    );
    repo.write(".gitattributes", "f diff=upper\n").assert_agrees("blame -p HEAD sub/f");
    repo.config("diff.upper.textconv", "false").assert_fails_alike("blame -p HEAD sub/f", 128);
}

#[test]
fn a_clean_filter_runs_at_the_top_and_may_fail_unless_it_is_required() {
    let repo = with_attributes("f filter=mark\n");
    repo.write("clean.sed", "s/^> //\n").write("sub/f", "> ONE\n> new\n");
    repo.config("filter.mark.clean", "sed -f clean.sed");
    repo.assert_agrees("-C sub blame -sl f");
    assert_eq!(origins(&repo, "sub/f"), [2, 0]);
    repo.config("filter.mark.clean", "cat >/dev/null; echo partial; false");
    repo.assert_agrees("blame -sl sub/f");
    repo.config("filter.mark.required", "true");
    repo.assert_fails_alike("blame -sl sub/f", 128);
}

/// Only the superuser can give a repository away, so for others this checks half.
#[test]
fn another_users_programs_are_not_run() {
    let repo = with_attributes("f diff=spy filter=spy\n");
    let trace = repo.path().join("ran");
    let spy = format!("touch '{}'; cat", trace.display());
    for key in ["diff.spy.textconv", "filter.spy.clean", "filter.spy.smudge"] {
        repo.config(key, &spy);
    }
    assert_eq!(origins(&repo, "sub/f"), [2, 1, 1, 1, 2]);
    fs::remove_file(&trace).expect("the owner's programs run");

    let give_away = |path| std::os::unix::fs::chown(repo.path().join(path), Some(54_321), None);
    if give_away(".git").and_then(|()| give_away("")).is_ok() {
        assert_eq!(origins(&repo, "sub/f"), [2, 1, 1, 1, 2]);
        assert!(!trace.exists());
    }
}

/// util-linux's `script` provides the terminal, where it is installed.
#[cfg(target_os = "linux")]
#[test]
fn a_terminal_gets_the_pager() {
    if Command::new("script").arg("--version").output().is_err() {
        return;
    }
    let repo = growing();
    repo.config("core.pager", "sed s/^/paged/");
    let is_paged = |arguments: &str| {
        let mut script = Command::new("script");
        script.current_dir(repo.path()).env_remove("GIT_PAGER").arg("-qec");
        script.arg(format!("'{}' {arguments} f", env!("CARGO_BIN_EXE_textmerge"))).arg("/dev/null");
        run(&mut script).success().starts_with("paged")
    };
    assert!(is_paged("blame") && is_paged("blame -p"));
    for arguments in ["--no-pager blame", "-c pager.blame=false blame", "blame --incremental"] {
        assert!(!is_paged(arguments), "{arguments}");
    }
}
