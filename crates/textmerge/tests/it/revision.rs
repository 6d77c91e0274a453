//! Revision expressions beside `git rev-parse`, in every kind of repository.

use std::path::Path;

use textmerge::git::{Error, Repository};

use crate::support::{Commit, Repo, git_at_least, git_command, run};

const REVISIONS: &str = "HEAD @ main heads/main refs/heads/main origin origin/up v1 v1^{} v1^0 \
    v1^{tag} v1^{commit} v1^{tree} v1^{blob} v1^{object} v1^{nope} v2 v2^{} v2~1 both HEAD^ HEAD^^ \
    HEAD^2 HEAD^3 @~ HEAD~0 HEAD~2 HEAD~3 HEAD~4 HEAD^2~1^0 HEAD~99999999999999999999 HEAD^{tree}^ \
    HEAD: HEAD:f HEAD:d HEAD:d/ HEAD:f/ HEAD:./f HEAD:nope v2:d/g HEAD~1:f :f :0:f :1:f :./f :nope \
    HEAD^{/commit.b} HEAD^{/commit.b}~1 HEAD^{/nope} :/commit.b main@{0} main@{1} main@{1}^ @{1} \
    HEAD^{/} HEAD^{/!-m} HEAD^{/!!} HEAD^{/!x} HEAD^{/(a|b).$} HEAD^{/[[:space:]]b} :/ :/^commit \
    main@{99} @{u} main@{upstream}~1 FETCH_HEAD MERGE_HEAD ORIG_HEAD nope a..b -x --all ^ ~ a^{ }";

fn history(flags: &[&str]) -> Repo {
    let mut repo = Repo::init(flags);
    let commits = [("a", ""), ("b", "a"), ("c", "b"), ("side", "a"), ("m", "c side")];
    repo.import(commits.map(|(c, parents)| Commit::new(c, parents).file("f", c).file("d/g", "g")));
    repo.checkout("b").checkout("m");
    repo.git(&["tag", "-am", "one", "v1", "c"]);
    repo.git(&["tag", "-am", "two", "v2", "v1"]);
    repo.git(&["tag", "both", "a"]);
    repo.git(&["branch", "both", "b"]);
    repo.git(&["remote", "add", "origin", "."]);
    repo.git(&["update-ref", "refs/remotes/origin/up", "b"]);
    repo.git(&["symbolic-ref", "refs/remotes/origin/HEAD", "refs/remotes/origin/up"]);
    repo.git(&["branch", "-u", "origin/up"]);
    repo.write(".git/FETCH_HEAD", format!("{}\t\tbranch 'c' of .\n", repo.id("c")));
    repo.write(".git/MERGE_HEAD", format!("{}\n{}\n", repo.id("a"), repo.id("b")));
    repo
}

#[track_caller]
fn assert_resolves_as_git(directory: &Path, revisions: &str) {
    let repository = Repository::open(directory).unwrap();
    for revision in revisions.split_whitespace() {
        let args = ["rev-parse", "--verify", "--quiet", "--end-of-options", revision];
        let gits = run(git_command(directory).args(args));
        let gits = (gits.status == 0).then(|| gits.stdout.to_string());
        let ours = repository.resolve(revision).map(|id| format!("{id}\n"));
        assert_eq!(ours.as_ref().ok(), gits.as_ref(), "{revision}: {ours:?}");
    }
}

#[test]
fn a_search_reads_past_an_odd_author_line() {
    let repo = history(&[]);
    let (tree, parent, who) = (repo.git(&["write-tree"]), repo.id("m"), "Ed 1700000000 +0000");
    repo.write(
        "odd",
        format!("tree {tree}\nparent {parent}\nauthor {who}\ncommitter {who}\n\nodd\n"),
    );
    let id = repo.git(&["hash-object", "-wt", "commit", "--literally", "odd"]);
    repo.write(".git/refs/heads/main", id + "\n");
    assert_resolves_as_git(repo.path(), "HEAD^{/odd} HEAD^{/side} HEAD^{/Ed} :/odd :/side");
}

#[test]
fn every_form_in_every_format() {
    let mut formats = vec!["--object-format=sha1", "--object-format=sha256"];
    formats.extend(git_at_least(2, 45).then_some("--ref-format=reftable"));
    for format in formats {
        let repo = history(&[format]);
        let (id, described) = (repo.id("c"), repo.git(&["describe"]));
        let names =
            format!("{id} {id:.7} {id:.7}^ {id:.3} {id}1 {} {described}", id.to_uppercase());
        assert_resolves_as_git(repo.path(), &format!("{REVISIONS} {names}"));
        assert_resolves_as_git(&repo.path().join("d"), "HEAD:./g HEAD:../f HEAD:./ HEAD:g :./g");
    }
}

#[test]
fn packed_references_and_a_commit_graph() {
    let repo = history(&[]);
    repo.git(&["gc", "--quiet"]);
    assert_resolves_as_git(repo.path(), REVISIONS);
}

#[test]
fn steps_see_grafts_replacements_and_shallow_cuts() {
    let steps = "HEAD^ HEAD^2 HEAD~2 HEAD~3 c^ c^2 c~2 c:f c^{tree}";
    let grafted = history(&[]);
    grafted.write(".git/info/grafts", format!("{} {}\n", grafted.id("c"), grafted.id("side")));
    assert_resolves_as_git(grafted.path(), steps);
    let shallow = history(&[]);
    shallow.write(".git/shallow", format!("{}\n", shallow.id("c")));
    assert_resolves_as_git(shallow.path(), steps);
    let reftable = git_at_least(2, 45).then(|| history(&["--ref-format=reftable"]));
    for replaced in [history(&[])].into_iter().chain(reftable) {
        replaced.git(&["replace", "c", "side"]);
        assert_resolves_as_git(replaced.path(), steps);
    }
}

#[test]
fn a_linked_worktree_has_its_own_head() {
    let repo = history(&[]);
    repo.git(&["worktree", "add", "-q", "linked", "c"]);
    let revisions = "HEAD HEAD^ main :f v1 MERGE_HEAD main-worktree/HEAD worktrees/linked/HEAD";
    assert_resolves_as_git(&repo.path().join("linked"), revisions);
}

#[test]
fn a_step_settles_an_abbreviation_that_fits_a_commit_and_a_blob() {
    let mut repo = Repo::new();
    repo.import((0..300).map(|n| {
        (0..4)
            .fold(Commit::new(&format!("c{n}"), ""), |c, k| c.file([b'a' + k], format!("{n} {k}")))
    }));
    let objects = repo.git(&["cat-file", "--batch-all-objects", "--batch-check"]);
    let objects: Vec<_> = objects.lines().collect();
    let [a, _] = (objects.array_windows())
        .find(|[a, b]| a[..4] == b[..4] && a.contains("commit") != b.contains("commit"))
        .unwrap();
    assert_resolves_as_git(repo.path(), &format!("{a:.4} {a:.4}^0 {a:.4}^{{commit}} x-1-g{a:.4}"));
    let error = Repository::open(repo.path()).unwrap().resolve(&a[..4]).unwrap_err();
    assert!(matches!(error, Error::AmbiguousObjectId { .. }), "{error}");
}
