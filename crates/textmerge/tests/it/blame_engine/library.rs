//! Blame as library calls.

use std::ops::ControlFlow;

use textmerge::git::{BlameOptions, Error, Repository, Uncommitted};

use super::generated;
use crate::support::{Repo, lines};

#[test]
fn an_open_repository_answers_a_second_blame_from_memory_and_sees_new_commits() {
    let mut repo = Repo::new();
    repo.chain(&[lines("a"), lines("a b"), lines("a b c")]);
    let repository = Repository::open(repo.path()).unwrap();
    let blame = |text: &str| {
        let buffer = Uncommitted::new(lines(text), [repository.resolve_commit("HEAD").unwrap()]);
        let blame = repository.prepare_blame(buffer, "f", &BlameOptions::default()).unwrap();
        let hunks = blame.hunks(std::iter::once(0..blame.line_count())).unwrap();
        (hunks.iter().map(|hunk| hunk.commit.to_string()).collect::<Vec<_>>(), blame.work().diffs)
    };
    let mut expected = ["c1", "c2", "c3"].map(|name| repo.id(name).to_owned()).to_vec();
    expected.push("0".repeat(40));
    assert_eq!(blame("a b c typ"), (expected.clone(), 3));
    assert_eq!(blame("a b c typed"), (expected.clone(), 1));

    repo.commit("c4", "c3", &[("f", &lines("a b c typed"))]).checkout("c4");
    repo.git(&["repack", "-adq"]);
    expected[3] = repo.id("c4").to_owned();
    assert_eq!(blame("a b c typed"), (expected, 0));
}

#[test]
fn results_serve_as_a_checkpoint_without_a_file() {
    let repo = generated(3, 40);
    let repository = Repository::open(repo.path()).unwrap();
    let tree = |name| {
        repository.blame_tree(repo.id(name).parse().unwrap(), &BlameOptions::default()).unwrap()
    };
    let earlier = tree("c30").files().unwrap();
    let mut resumed = tree("c39");
    let used = resumed.resume_from(earlier.iter().cloned().collect()).unwrap();
    assert_eq!((used.trusted, used.distrusted), (earlier.len(), vec![]));
    assert_eq!(resumed.files().unwrap(), tree("c39").files().unwrap());
}

#[test]
fn a_caller_can_stop_early_and_gets_typed_errors() {
    let repo = generated(5, 20);
    let repository = Repository::open(repo.path()).unwrap();
    let (head, options) = (repository.resolve_commit("HEAD").unwrap(), BlameOptions::default());
    let mut items = 0;
    let stop = |_| {
        items += 1;
        ControlFlow::Break(())
    };
    repository.blame_tree(head, &options).unwrap().stream(stop).unwrap();
    assert_eq!(items, 1);
    assert!(matches!(repository.blame(head, "absent", &options), Err(Error::NoSuchPath { .. })));
    assert!(matches!(repository.blame(head, "", &options), Err(Error::NoSuchPath { .. })));
}
