//! The choice of a rename's source, where there are many and they tie.

use fastrand::Rng;

use super::{assert_rows_are_gits, jsonl};
use crate::support::{Commit, Repo, lines};

#[test]
fn the_source_among_many_near_equals_is_gits() {
    for seed in 0..8 {
        let mut rng = Rng::with_seed(seed);
        let mut snapshot = |name: &str, parent: &str| {
            (0..14).fold(Commit::new(name, parent), |commit, folder| {
                // Few distinct lines of one length, so that scores tie and sit on the thresholds.
                let end = if rng.u8(..5) == 0 { "\r\n" } else { "\n" };
                let text: String =
                    (0..rng.usize(2..6)).map(|_| format!("line {}{end}", rng.u8(..4))).collect();
                commit.file(format!("{name}{folder}/{}", rng.char('a'..'g')), text)
            })
        };
        let mut repo = Repo::new();
        repo.import([snapshot("old", ""), snapshot("new", "old")]).checkout("new");
        let result = jsonl(&repo, "");
        assert!(result.contains(r#""orig_path":"old"#));
        assert_rows_are_gits(&repo, &result, "");
        for path in super::files(&repo) {
            repo.assert_agrees(&format!("blame -p HEAD -- {path}"));
        }
    }
}

#[test]
fn a_path_can_change_its_type() {
    let text = lines("a b c d");
    let mut repo = Repo::new();
    let submodule = "1".repeat(40);
    repo.import([
        Commit::new("old", "")
            .file("was-folder/inside", &text)
            .file("was-file", lines("e f g h"))
            .entry("was-link", "120000", "target")
            .entry("was-submodule", "160000", &submodule)
            .entry("link", "120000", "elsewhere")
            .file("plain", "target"),
        Commit::new("new", "old")
            .file("was-folder", &text)
            .file("was-file/inside", lines("e f g H"))
            .file("was-link", "target")
            .entry("was-submodule", "100755", &text)
            .entry("moved-link", "120000", "elsewhere")
            .entry("new-link", "120000", "target"),
    ]);
    repo.checkout("new");
    assert_rows_are_gits(&repo, &jsonl(&repo, ""), "");
    for path in super::files(&repo) {
        repo.assert_agrees(&format!("blame -p HEAD -- {path}"));
    }
}
