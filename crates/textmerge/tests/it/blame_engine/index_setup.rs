//! `textmerge setup index`, under real commits, merges, rebases and fetches.

use std::os::unix::fs::PermissionsExt;
use std::time::Duration;
use std::{fs, thread};

use bstr::ByteSlice;

use super::index::{four_versions, index};
use crate::merge_driver::{git, path, read};
use crate::support::{Output, Repo, git_at_least, git_command, run, textmerge_command};

fn set_up(repo: &Repo, flags: &[&str]) -> Output {
    run(textmerge_command(repo.path()).env("PATH", path(repo)).args(["setup", "index"]).args(flags))
}

fn write_program(repo: &Repo, name: &str, body: &str) {
    repo.write(name, format!("#!/bin/sh\n{body}\n"));
    fs::set_permissions(repo.path().join(name), fs::Permissions::from_mode(0o755)).unwrap();
}

/// Puts a git on the path that does not list hooks, as old ones do not.
fn pretend_git_is_old(repo: &Repo) {
    let real = std::env::var("REF_GIT").unwrap_or_else(|_| "git".into());
    let _ = path(repo);
    let body = format!("test \"$3\" != hook || exit 129\nPATH=${{PATH#*:}} exec '{real}' \"$@\"");
    write_program(repo, ".git/it's bin/git", &body);
}

/// Waits until the layers have the name of `revision`.
#[track_caller]
fn await_indexed(repo: &Repo, revision: &str) {
    let id: textmerge::git::ObjectId = repo.git(&["rev-parse", revision]).parse().unwrap();
    let is_indexed = || {
        let mut files = super::index::index_files(repo).into_iter();
        files.any(|file| fs::read(file).is_ok_and(|bytes| bytes.contains_str(id.as_bytes())))
    };
    let mut tries = (0..1200).inspect(|_| thread::sleep(Duration::from_millis(50)));
    assert!(tries.any(|_| is_indexed()), "{revision}");
    assert!(index(repo, "").contains(" 0 new"));
}

#[test]
fn it_follows_commits_merges_rebases_and_fetches_beside_the_users_hooks() {
    if !git_at_least(2, 56) {
        return;
    }
    let (repo, mut other) = (four_versions(), Repo::new());
    write_program(&repo, "managed/reference-transaction", "echo ran >log");
    repo.config("core.hooksPath", "managed");
    let settings = read(&repo, ".git/config");
    assert!(set_up(&repo, &[]).success().starts_with("4 commits indexed"));
    set_up(&repo, &[]).success();
    other.commit("far", "", &[("g", "g\n")]);
    repo.write("f", "z\na\n b\nc\nd\n");
    for (line, revision) in [
        ("commit -qam Edit", "HEAD"),
        (&format!("fetch -q {} far:refs/remotes/o/far", other.path().display()), "o/far"),
        ("merge -q --allow-unrelated-histories o/far", "HEAD"),
        ("rebase -q --force-rebase --signoff c1", "HEAD"),
        ("checkout -q --detach", "HEAD"),
        ("commit -qm Detached --allow-empty", "HEAD"),
    ] {
        assert_eq!(git(&repo, line).success(), "");
        await_indexed(&repo, revision);
    }
    assert_eq!(read(&repo, "log"), "ran\n");
    index(&repo, "--verify");

    set_up(&repo, &["--undo"]).assert_fails(0, "is no longer");
    assert_eq!(read(&repo, ".git/config"), settings);
    index(&repo, "--refresh");
    assert!(!repo.path().join(".git/textmerge/manifest").exists());
    set_up(&repo, &["--undo"]).assert_fails(0, "was not");
}

#[test]
fn an_old_git_gets_a_script_only_where_the_user_has_none() {
    const HOOK: &str = ".git/hooks/reference-transaction";
    let repo = four_versions();
    pretend_git_is_old(&repo);
    set_up(&repo, &[]).success();
    repo.git(&["config", "--remove-section", "hook.textmerge-index"]);
    repo.git(&["commit", "-qm", "Empty", "--allow-empty"]);
    await_indexed(&repo, "HEAD");
    set_up(&repo, &["--undo"]).assert_fails(0, "is no longer");
    assert!(!repo.path().join(HOOK).exists());

    set_up(&repo, &[]).success();
    let edited = format!("{}; my-policy\n", read(&repo, HOOK).trim_end());
    fs::write(repo.path().join(HOOK), &edited).unwrap();
    set_up(&repo, &["--undo"]).success();
    assert_eq!(read(&repo, HOOK), edited);

    write_program(&repo, HOOK, "true");
    set_up(&repo, &[]).assert_fails(1, "add this line");
    set_up(&repo, &["--undo"]).success();
    assert_eq!(read(&repo, HOOK), "#!/bin/sh\ntrue\n");
}

#[test]
fn the_settings_of_one_git_command_do_not_shape_the_index() {
    let repo = four_versions();
    set_up(&repo, &[]).success();
    git(&repo, "-c diff.algorithm=patience commit -qm Empty --allow-empty").success();
    await_indexed(&repo, "HEAD");
    let mut commit = git_command(repo.path());
    commit.env("PATH", path(&repo)).env("GIT_CONFIG_COUNT", "1");
    commit.env("GIT_CONFIG_KEY_0", "diff.algorithm").env("GIT_CONFIG_VALUE_0", "patience");
    run(commit.args(["commit", "-qm", "Another", "--allow-empty"])).success();
    await_indexed(&repo, "HEAD");
    assert!(!read(&repo, ".git/textmerge/manifest").contains("patience"));
}

#[test]
fn a_linked_work_tree_leaves_the_stored_blame_of_the_main_one() {
    let repo = four_versions();
    index(&repo, "--ignore-refactoring");
    let rows = || fs::read(repo.path().join(".git/textmerge/refactoring")).unwrap();
    let before = rows();
    repo.git(&["worktree", "add", "-q", "--detach", "old", "HEAD~2"]);
    run(textmerge_command(&repo.path().join("old")).arg("index")).success();
    assert_eq!(rows(), before);
}

#[test]
fn a_refresh_keeps_no_lock_of_its_caller() {
    let repo = four_versions();
    index(&repo, "");
    // While the index is locked the refresh cannot end, so only closing its file frees the other.
    let open = |name| fs::File::create(repo.path().join(name)).unwrap();
    let (index_lock, callers) = (open(".git/textmerge/lock"), open("callers"));
    index_lock.lock().unwrap();
    callers.lock().unwrap();
    let mut refresh = std::process::Command::new("sh");
    refresh.args(["-c", "exec \"$0\" index --refresh 7<&0 </dev/null"]);
    refresh.arg(env!("CARGO_BIN_EXE_textmerge")).current_dir(repo.path());
    let mut running = refresh.stdin(callers).spawn().unwrap();
    drop(refresh);
    let mut tries = (0..1200).inspect(|_| thread::sleep(Duration::from_millis(50)));
    assert!(tries.any(|_| open("callers").try_lock().is_ok()));
    assert!(running.try_wait().unwrap().is_none());
    drop(index_lock);
    assert!(running.wait().unwrap().success());
}

#[test]
fn a_disabled_hook_is_no_success() {
    if !git_at_least(2, 56) {
        return;
    }
    for name in ["textmerge-index", "reference-transaction"] {
        let (repo, key) = (four_versions(), format!("hook.{name}.enabled"));
        set_up(repo.config(&key, "false"), &[]).assert_fails(128, &key);
        let settings = read(&repo, ".git/config");
        assert!(settings.contains("enabled = false") && !settings.contains("refresh"));
        set_up(repo.config(&key, "true"), &[]).success();
    }
}

#[test]
fn a_clone_that_is_deepened_is_indexed_anew() {
    if !git_at_least(2, 56) {
        return;
    }
    let (mut source, repo) = (Repo::new(), Repo::new());
    source.chain(&["a\n", "a\nb\n", "a\nb\nc\n"]);
    let fetch = |how| format!("fetch -qn {how} file://{} c3:far", source.path().display());
    git(&repo, &fetch("--depth=1")).success();
    assert!(set_up(&repo, &[]).success().starts_with("1 commit indexed"));
    git(&repo, &fetch("--unshallow")).success();
    await_indexed(&repo, "far~2");
}

#[test]
fn git_goes_on_when_the_command_is_gone() {
    let repo = four_versions();
    set_up(&repo, &[]).success();
    fs::remove_file(repo.path().join(".git/it's bin/textmerge")).unwrap();
    let ended = git(&repo, "commit -qm Empty --allow-empty");
    assert_eq!((ended.status, ended.stderr), (0, "".into()));
}

#[test]
fn its_files_have_the_permissions_that_git_gives_its_own() {
    let repo = four_versions();
    let mode = |path| fs::metadata(repo.path().join(path)).unwrap().permissions().mode();
    for value in ["umask", "group", "true", "all", "2", "0600", "0640", "0666"] {
        repo.config("core.sharedRepository", value).git(&["branch", &format!("{value}/b")]);
        index(&repo, "--drop");
        index(&repo, "--ignore-refactoring");
        index(&repo, "--refresh");
        assert_eq!(mode(".git/textmerge".into()), mode(format!(".git/refs/heads/{value}")));
        for file in fs::read_dir(repo.path().join(".git/textmerge")).unwrap() {
            let own = file.unwrap().metadata().unwrap().permissions().mode();
            assert_eq!(own, mode(format!(".git/refs/heads/{value}/b")), "{value}");
        }
    }
    repo.textmerge(&["-c", "core.sharedRepository=0400", "index"]).assert_fails(128, "0400");
}
