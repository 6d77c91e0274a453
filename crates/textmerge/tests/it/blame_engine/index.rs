//! `textmerge index`: the same answers with it as without, whatever becomes of the repository.

use std::fs;
use std::path::PathBuf;

use super::damage::remove_object;
use super::{files, generated, jsonl, rows, write_commit_graph};
use crate::support::{Commit, Repo, lines, replace, run, textmerge_command};

#[track_caller]
pub(super) fn index(repo: &Repo, line: &str) -> String {
    repo.textmerge(&["index"].into_iter().chain(line.split_whitespace()).collect::<Vec<_>>())
        .success()
}

pub(super) fn index_files(repo: &Repo) -> Vec<PathBuf> {
    let files = fs::read_dir(repo.path().join(".git/textmerge")).unwrap();
    files.map(|file| file.unwrap().path()).filter(|file| !file.ends_with("lock")).collect()
}

/// Asserts that the command succeeds, warns of nothing, and prints the same without the index.
#[track_caller]
fn assert_unchanged(repo: &Repo, line: &str) {
    let [with, without] = ["textmerge.index=true", "textmerge.index=false"].map(|setting| {
        repo.textmerge(&["-c", setting].into_iter().chain(line.split(' ')).collect::<Vec<_>>())
    });
    assert_eq!((with.status, &with.stderr), (0, &"".into()), "{line}");
    assert_eq!(with, without, "{line}");
}

/// `f` gains a line in each of `c0` to `c3`, whose objects are loose.
pub(super) fn four_versions() -> Repo {
    let mut repo = Repo::new();
    repo.config("fastimport.unpackLimit", "1000");
    let texts = ["a\n", "a\nb\n", "a\n b\nc\n", "a\n b\nc\nd\n"];
    let commit = |(number, text): (usize, _)| {
        let parent = number.checked_sub(1).map_or(String::new(), |parent| format!("c{parent}"));
        Commit::new(&format!("c{number}"), &parent).file("f", text)
    };
    repo.import(texts.into_iter().enumerate().map(commit)).checkout("c3");
    repo
}

#[test]
fn every_option_gives_gits_answer_as_the_index_grows() {
    let options = [
        "--line-porcelain",
        "--incremental",
        "-p -w",
        "-p --ignore-rev c31 --ignore-rev c12",
        "-p --first-parent",
        "-p --no-follow",
        "-p ^c20",
        "-p --since=@1600002000",
        "-p -M -C",
        "--incremental --no-indent-heuristic",
        "--show-stats -s",
    ];
    for seed in 0..4 {
        let repo = generated(seed, 40);
        if seed < 2 {
            write_commit_graph(&repo);
        }
        for tips in ["c25", "c30 c28", "c31", "-w c37", ""] {
            index(&repo, tips);
            let files = files(&repo);
            let paths = files.iter().cycle().skip(tips.len());
            for (path, options) in paths.zip(options).filter(|(_, o)| !o.contains("stats")) {
                repo.assert_agrees(&format!("blame {options} HEAD -- {path}"));
            }
            assert_unchanged(&repo, &format!("blame {} HEAD -- {}", options[10], files[0]));
            assert_unchanged(&repo, "blame-tree --format=jsonl c33");
        }
        index(&repo, "--ignore-format");
        for flags in ["-w", "--ignore-format", "c20..c39", "--ignore-format --ignore-rev c35"] {
            assert_unchanged(&repo, &format!("blame-tree --format=jsonl {flags}"));
        }
        assert!(index(&repo, "--verify").contains("40 commits indexed, all sound"));
    }
}

#[test]
fn history_that_is_indexed_is_not_read() {
    let repo = four_versions();
    repo.write("edited", "new\na\n b\nc\nd\n");
    let lines =
        ["blame -p f", "blame --incremental f", "blame -w -L2,3 f", "blame -s --contents edited f"];
    let lines = lines.into_iter().chain(["blame --ignore-format f", "blame-tree --format=jsonl"]);
    let answer = |line: &str| repo.textmerge(&line.split(' ').collect::<Vec<_>>()).success();
    let before: Vec<_> = lines.clone().map(answer).collect();
    assert!(index(&repo, "-w").starts_with("4 commits indexed, 4 new, "));
    index(&repo, "--ignore-format");
    assert!(index(&repo, "").starts_with("4 commits indexed, 0 new, "));
    for object in ["c0:f", "c1:f", "c2:f", "c1^{tree}", "c1"] {
        remove_object(&repo, object);
    }
    assert_eq!(lines.map(answer).collect::<Vec<_>>(), before);
    repo.textmerge(&["-c", "textmerge.index=false", "blame", "f"]).assert_fails(128, "is missing");
    assert_eq!(index(&repo, "--drop"), "");
    assert!(!repo.path().join(".git/textmerge").exists());
    repo.textmerge(&["blame", "f"]).assert_fails(128, "is missing");
    repo.textmerge(&["index", "--verify"]).assert_fails(128, "cannot find the index");
}

#[test]
fn a_missing_blob_leaves_out_only_what_needs_it() {
    let mut repo = Repo::new();
    repo.config("fastimport.unpackLimit", "1000");
    let (old, new) = (lines("a b c d"), lines("a b c d e"));
    repo.commit("c0", "", &[("f", "1\n"), ("g", "x\n"), ("old", &old)]);
    repo.commit("c1", "c0", &[("f", "1\n2\n"), ("g", "x\ny\n"), ("new", &new)]);
    repo.commit("c2", "c1", &[("f", "1\n2\n3\n"), ("g", "x\ny\nz\n"), ("new", &new)])
        .checkout("c2");
    let expected = repo.assert_agrees("blame -p g");
    remove_object(&repo, "c0:old");
    remove_object(&repo, "c1:f");
    assert!(index(&repo, "").starts_with("3 commits indexed"));
    index(&repo, "--verify");
    for path in ["f", "new"] {
        repo.textmerge(&["blame", path]).assert_fails(128, "is missing");
    }
    remove_object(&repo, "c1:g");
    assert_eq!(repo.textmerge(&["blame", "-p", "g"]), expected);
    for text in ["1\n2\n", &old] {
        repo.write("fetched", text).git(&["hash-object", "-w", "fetched"]);
    }
    repo.assert_agrees("blame -p f");
    repo.assert_agrees("blame --incremental new");
}

#[test]
fn it_is_sound_whether_or_not_a_blob_was_there_at_a_renaming_merge() {
    let mut repo = Repo::new();
    repo.config("fastimport.unpackLimit", "1000");
    let [kept, lost, longer] = ["a b c d", "a b c e", "a b c d f"].map(lines);
    repo.commit("root", "", &[("g", "x\n")]);
    // The search for a rename needs the first parent's blob, and the second has the very file.
    repo.commit("one", "root", &[("g", "x\n"), ("like", &lost)]);
    repo.commit("two", "root", &[("g", "x\n"), ("old", &kept)]);
    repo.commit("merge", "one two", &[("g", "x\n"), ("new", &kept)]);
    repo.commit("tip", "merge", &[("g", "x\n"), ("new", &longer)]).checkout("tip");
    let expected = repo.assert_agrees("blame -p new");
    index(&repo, "");
    remove_object(&repo, "one:like");
    index(&repo, "--verify");
    index(&repo, "--drop");
    index(&repo, "");
    repo.write("fetched", &lost).git(&["hash-object", "-w", "fetched"]);
    index(&repo, "--verify");
    assert_eq!(repo.textmerge(&["blame", "-p", "new"]), expected);
}

#[test]
fn nothing_else_writes_it() {
    let repo = four_versions();
    repo.assert_agrees("blame f");
    jsonl(&repo, "");
    index(&repo, "--drop");
    assert!(!repo.path().join(".git/textmerge").exists());
    assert!(index(&Repo::new(), "").starts_with("0 commits indexed"));
}

#[test]
fn a_rebase_and_a_gc_leave_it_right() {
    let repo = four_versions();
    index(&repo, "");
    repo.git(&["checkout", "-qb", "amended", "c1"]);
    repo.write("f", "z\na\nb\n").git(&["commit", "-qam", "Amend"]);
    repo.git(&["branch", "-D", "c2", "c3", "main"]);
    repo.git(&["reflog", "expire", "--expire=now", "--all"]);
    repo.git(&["gc", "-q", "--prune=now"]);
    for step in ["--verify", "", "--verify"] {
        repo.assert_agrees("blame -p f");
        index(&repo, step);
    }
    repo.textmerge(&["blame", repo.id("c3"), "--", "f"]).assert_fails(128, repo.id("c3"));
}

#[test]
fn other_parents_than_it_was_built_under_set_it_aside() {
    let repo = four_versions();
    index(&repo, "");
    repo.git(&["replace", "--graft", "c2", "c0"]);
    repo.assert_agrees("blame -p f");
    repo.textmerge(&["index", "--verify"]).assert_fails(128, "other grafts, replace refs");
    index(&repo, "");
    repo.assert_agrees("blame -p f");
    repo.assert_agrees("--no-replace-objects blame -p f");
    repo.git(&["replace", "-d", repo.id("c2")]);

    let shallow = repo.path().join(".git/shallow");
    fs::write(&shallow, format!("{}\n", repo.id("c2"))).unwrap();
    index(&repo, "HEAD");
    repo.assert_agrees("blame -p f");
    fs::remove_file(shallow).unwrap();
    repo.assert_agrees("blame -p f");
    index(&repo, "");
    repo.write("ancestry", format!("{} {}\n", repo.id("c3"), repo.id("c0")));
    repo.assert_agrees("blame -p -S ancestry HEAD -- f");
    repo.assert_agrees("blame -p --reverse c1..c3 -- f");
}

#[test]
fn people_are_read_under_todays_mailmap_and_encoding() {
    let mut repo = Repo::new();
    let latin = Commit::new("c1", "c0").author(b"Ren\xe9 <r@example.com>").encoding("ISO-8859-1");
    let first = Commit::new("c0", "").author("Zo\u{eb} <z@example.com>").message("\n\nFirst\nmore");
    repo.import([first.file("f", "a\n"), latin.file("f", "a\nb\n")]).checkout("c1");
    index(&repo, "");
    repo.assert_agrees("blame -p f");
    repo.assert_agrees("blame -p --encoding=ISO-8859-1 f");
    repo.write(".mailmap", "Proper Name <proper@example.com> <z@example.com>\n");
    assert!(repo.assert_agrees("blame -p f").success().contains("Proper Name"));
}

/// The lines of `last` were in `first` and then in `middle`, which owns none of them.
fn renamed_twice() -> Repo {
    let text = |case: &str| format!("{}{case}\n", "the same long line of text\n".repeat(5));
    let mut repo = Repo::new();
    repo.import([
        Commit::new("c0", "").file("first", text("word")),
        Commit::new("c1", "c0").file("middle", text("word") + "gone\n"),
        Commit::new("c2", "c1").file("last", text("word")),
        Commit::new("c3", "c2").file("last", text("WORD")),
    ]);
    repo.checkout("c3").config("diff.upper.textconv", "tr a-z A-Z <");
    repo
}

#[cfg(unix)]
#[test]
fn a_textconv_program_on_any_of_a_files_names_is_applied() {
    let repo = renamed_twice();
    index(&repo, "");
    let mut answers = std::collections::BTreeSet::new();
    for path in ["none", "first", "middle", "last", "*"] {
        repo.write(".gitattributes", format!("{path} diff=upper\n"));
        answers.insert(repo.assert_agrees("blame -p HEAD -- last").success());
        assert_unchanged(&repo, "blame-tree --format=jsonl");
    }
    assert_eq!(answers.len(), 5);
}

#[cfg(unix)]
#[test]
fn a_checkpoint_is_not_trusted_under_other_attributes() {
    let repo = renamed_twice();
    for paths in [["none", "first"], ["none", "middle"], ["none", "last"], ["*", "none"]] {
        repo.write(".gitattributes", format!("{} diff=upper\n", paths[0]));
        let stored = jsonl(&repo, "");
        repo.write("stored", &stored).write(".gitattributes", format!("{} diff=upper\n", paths[1]));
        assert_eq!(jsonl(&repo, "--checkpoint stored"), jsonl(&repo, ""), "{paths:?}");
    }
}

#[cfg(unix)]
#[test]
fn nor_under_other_attributes_for_a_former_name_that_owns_no_line() {
    let text = |last: &str| format!("{}{last}", "the_same(long, line, of, code)\n".repeat(9));
    let cases = [
        ("", "diff=upper", ["x = 1\n", "x = 1\ngone\n", "x = 1\n"]),
        (
            "--ignore-format",
            "linguist-language=Python",
            ["x = 'a'\n", "x = \"a\"\n", "x = \"a\"\n"],
        ),
    ];
    for (flags, attribute, [first, second, third]) in cases {
        let mut repo = Repo::new();
        repo.commit("c0", "", &[("a.py", &text(first)), ("kept/k", "k\n")]);
        repo.commit("c1", "c0", &[("kept/gone/b", &text(second)), ("kept/k", "k\n")]);
        repo.commit("c2", "c1", &[("c", &text(third)), ("kept/k", "k\n")]).checkout("c2");
        repo.config("diff.upper.textconv", "tr a-z A-Z <").config("core.attributesFile", "global");
        let mut files = vec![".gitattributes", "kept/.gitattributes", "global"];
        files.extend(flags.is_empty().then_some("kept/gone/.gitattributes"));
        let hunks =
            |more: &str| rows(&jsonl(&repo, &format!("{flags} {more}")))[0]["hunks"].clone();
        for file in files {
            let without = hunks("");
            jsonl(&repo, &format!("{flags} -o without"));
            repo.write(file, format!("b {attribute}\n"));
            assert_ne!(hunks(""), without, "{file}");
            assert_eq!(hunks("--checkpoint without"), hunks(""), "{file}");
            jsonl(&repo, &format!("{flags} -o with"));
            repo.write(file, "");
            assert_eq!(hunks("--checkpoint with"), without, "{file}");
        }
    }
}

#[test]
fn verdicts_on_layout_hold_only_for_the_language_that_they_were_made_for() {
    let mut repo = Repo::new();
    repo.chain(&["x = 'a'\n", "x = \"a\"\n"]);
    index(&repo, "--ignore-format");
    let blame = || repo.textmerge(&["blame", "-s", "--ignore-format", "HEAD", "--", "f"]).success();
    let unknown = blame();
    repo.write(".gitattributes", "f linguist-language=Python\n");
    assert_ne!(blame(), unknown);
    assert_unchanged(&repo, "blame --ignore-format HEAD -- f");
}

#[test]
fn links_binary_files_and_long_hashes_are_indexed() {
    let mut repo = Repo::init(&["--object-format=sha256"]);
    repo.import([
        Commit::new("c0", "").file("f", "a\n\0\n").file("l", "f").file("d/e", "1\n"),
        Commit::new("c1", "c0").file("f", "a\nb\n").entry("l", "120000", "f").file("d", "1\n"),
        Commit::new("c2", "c1").entry("f", "100755", "a\nb\n").file("l", "f").file("d", "\0"),
        Commit::new("c3", "c2").file("f", "a\nb\nc").file("l", "f").file("d", "\0"),
    ]);
    index(&repo, "");
    for (commit, path) in [("c3", "f"), ("c1", "l"), ("c3", "l"), ("c1", "d"), ("c3", "d")] {
        repo.assert_agrees(&format!("blame -p {commit} -- {path}"));
    }
    assert_eq!(jsonl(&repo, "c3").lines().count(), 2);
    index(&repo, "--verify");
}

#[test]
fn linked_worktrees_share_it() {
    let repo = four_versions();
    repo.git(&["worktree", "add", "-q", "--detach", "linked", "c2"]);
    repo.textmerge(&["-C", "linked", "index"]).success();
    assert_eq!(index_files(&repo).len(), 2);
    let expected = repo.assert_agrees("-C linked blame -p f");
    remove_object(&repo, "c0:f");
    assert_eq!(repo.textmerge(&["-C", "linked", "blame", "-p", "f"]), expected);
}

#[test]
fn damage_gives_one_warning_and_the_right_answer() {
    let repo = generated(2, 40);
    index(&repo, "c35");
    index(&repo, "");
    let path = files(&repo).remove(0);
    let lines =
        [vec!["blame", "-p", &path], vec!["blame", "--incremental", &path], vec!["blame-tree"]];
    let expected = lines.each_ref().map(|line| repo.textmerge(line).success());
    let mut warned = 0;
    for file in index_files(&repo) {
        let sound = fs::read(&file).unwrap();
        let flips = (0..sound.len())
            .step_by(sound.len() / 9)
            .map(|at| [&sound[..at], &[sound[at] ^ 1], &sound[at + 1..]].concat());
        for damaged in flips.chain([Vec::new(), sound[..sound.len() / 2].to_vec()]) {
            replace(&file, &damaged);
            for (line, expected) in lines.iter().zip(&expected) {
                let output = repo.textmerge(line);
                let warnings = output.stderr.to_string();
                assert!(warnings.lines().count() <= 1, "{warnings}");
                warned += usize::from(warnings.contains("`textmerge index` builds it anew"));
                assert_eq!(&output.success(), expected);
            }
            repo.textmerge(&["index", "--verify"]).assert_fails(128, "cannot trust the index");
        }
        replace(&file, &sound);
    }
    assert!(warned > 50, "{warned}");

    let layer = index_files(&repo).into_iter().find(|file| !file.ends_with("manifest"));
    fs::remove_file(layer.unwrap()).unwrap();
    assert!(repo.textmerge(&lines[0]).stderr.starts_with(b"warning: did without the index"));
    index(&repo, "");
    assert_unchanged(&repo, "blame-tree");
}

#[test]
fn a_later_version_is_named_and_replaced() {
    let repo = four_versions();
    repo.write(".git/textmerge/manifest", "{\"version\":2,\"indexes\":{}}\n");
    repo.assert_agrees("blame f").assert_fails(0, "version 2");
    index(&repo, "");
    assert_unchanged(&repo, "blame f");
}

#[test]
fn writers_take_turns_and_readers_go_on() {
    let repo = generated(4, 40);
    let expected = jsonl(&repo, "");
    std::thread::scope(|scope| {
        for first in 0..2 {
            let repo = &repo;
            scope.spawn(move || {
                (first..40).step_by(3).for_each(|n| _ = index(repo, &format!("c{n}")))
            });
        }
        for _ in 0..20 {
            let output = repo.textmerge(&["blame-tree", "--format=jsonl"]);
            assert_eq!((&output.stderr, &output.stdout), (&"".into(), &expected.as_str().into()));
        }
    });
    index(&repo, "--verify");
    assert!(index_files(&repo).len() <= 5);
}

#[cfg(unix)]
#[test]
fn a_full_disk_leaves_it_as_it_was_and_what_a_kill_left_is_swept() {
    let repo = generated(6, 40);
    index(&repo, "c3");
    let before = index_files(&repo);
    repo.write(".git/textmerge/0123456789abcdef.layer", "half")
        .write(".git/textmerge/.textmerge-x", "");
    let ours = textmerge_command(repo.path());
    let mut limited = std::process::Command::new("sh");
    limited.args(["-c", "ulimit -f 2 && exec \"$0\" index"]).arg(ours.get_program());
    run(limited.current_dir(repo.path())).assert_fails(128, "cannot write the index");
    assert_eq!(index_files(&repo), before);
    index(&repo, "--verify");
}

#[test]
fn an_open_repository_sees_an_index_come_and_go() {
    let repo = four_versions();
    let repository = textmerge::git::Repository::open(repo.path()).unwrap();
    let head = repository.resolve_commit("HEAD").unwrap();
    let blame = |path| repository.blame(head, path, &Default::default());
    let walked = blame("f").unwrap();
    assert_eq!(repository.indexer().update(|_, _, _| {}).unwrap().added, 4);
    let prepared = repository.prepare_blame(head, "f", &Default::default()).unwrap();
    let diffs = || prepared.hunks([0..4, 0..1]).map(|_| prepared.work().diffs).unwrap();
    assert_eq!((blame("f").unwrap(), diffs()), (walked.clone(), 0));
    assert!(matches!(blame("g"), Err(textmerge::git::Error::NoSuchPath { .. })));
    index(&repo, "--drop");
    assert_eq!(blame("f").unwrap(), walked);
}

/// The sample was written by the first release that had an index, for [`four_versions`].
#[test]
fn version_1_of_the_format_opens() {
    let repo = four_versions();
    let expected = repo.assert_agrees("blame -p f");
    for file in
        fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/tests/samples/index-v1")).unwrap()
    {
        let file = file.unwrap();
        repo.write(
            PathBuf::from(".git/textmerge").join(file.file_name()),
            fs::read(file.path()).unwrap(),
        );
    }
    index(&repo, "--verify");
    for object in ["c0:f", "c2:f", "c1"] {
        remove_object(&repo, object);
    }
    assert_eq!(repo.textmerge(&["blame", "-p", "f"]), expected);
}
