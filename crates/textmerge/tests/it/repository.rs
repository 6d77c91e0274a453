//! Opening repositories, and the paths and settings in them.

use textmerge::git::{Error, OpenOptions, Repository};

use crate::support::Repo;

#[test]
fn threads_can_share_a_repository() {
    let mut repo = Repo::new();
    repo.chain(&["a\n", "b\n"]);
    let repository = Repository::open(repo.path()).unwrap();
    let id = std::thread::scope(|s| s.spawn(|| repository.resolve_commit("HEAD^")).join());
    assert_eq!(id.unwrap().unwrap().to_string(), repo.id("c1"));
    assert!(repository.is_trusted());
}

#[test]
fn paths_are_taken_from_the_opening_directory() {
    let repo = Repo::new();
    repo.write("sub/f", "");
    let repository = Repository::open(repo.path().join("sub")).unwrap();
    assert_eq!(repository.prefix(), b"sub/");
    for (given, expected) in [("f", "sub/f"), ("./../sub//f", "sub/f"), ("..", ""), (".", "sub")] {
        assert_eq!(repository.path_from_top(given).unwrap(), expected.as_bytes());
    }
    assert_eq!(repository.path_from_top(repo.path().join("a/b")).unwrap(), b"a/b");
    assert!(matches!(repository.path_from_top("../.."), Err(Error::OutsideRepository { .. })));
}

#[test]
fn a_named_git_dir_makes_the_directory_the_work_tree() {
    let repo = Repo::new();
    repo.write("sub/f", "");
    let options = OpenOptions::default().directory(repo.path().join("sub")).git_dir("../.git");
    assert_eq!(options.open().unwrap().prefix(), b"");
    assert_eq!(options.work_tree("..").open().unwrap().prefix(), b"sub/");
    assert_eq!(Repository::open(repo.path().join(".git")).unwrap().work_tree(), None);
    assert_eq!(Repository::open(Repo::init(&["--bare"]).path()).unwrap().work_tree(), None);
}

#[test]
fn overrides_outrank_files_and_work_outside_a_repository() {
    let repo = Repo::new();
    repo.config("a.b", "file").config("a.n", "2k");
    let options = OpenOptions::default().config("a.b=given").config("a.flag");
    let inside = options.clone().directory(repo.path()).load_config().unwrap();
    assert_eq!(inside.string("a.b").as_deref(), Some("given"));
    assert_eq!(inside.integer("a.n").unwrap(), Some(2048));
    assert!(matches!(inside.boolean("a.b"), Err(Error::InvalidConfig { .. })));

    let empty = tempfile::tempdir().unwrap();
    let outside = options.directory(empty.path());
    assert!(matches!(outside.open(), Err(Error::NoRepository { .. })));
    assert_eq!(outside.load_config().unwrap().boolean("a.flag").unwrap(), Some(true));
}
