//! `-L`: the input is a range, a line end, and the text. Ranges lie within the text.
#![no_main]

use std::fs;
use std::sync::LazyLock;

use tempfile::TempDir;
use textmerge::git::{BlameOptions, Repository, Uncommitted};

static EMPTY: LazyLock<(Repository, TempDir)> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    for name in ["objects", "refs"] {
        fs::create_dir(folder.path().join(name)).unwrap();
    }
    fs::write(folder.path().join("HEAD"), "ref: refs/heads/main\n").unwrap();
    (Repository::open(folder.path()).unwrap(), folder)
});

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    let (range, text) = input.split_at(memchr::memchr(b'\n', input).unwrap_or(0));
    let options = BlameOptions::default();
    let blame = EMPTY.0.prepare_blame(Uncommitted::new(text, []), "f", &options).unwrap();
    for lines in blame.line_ranges(&[range, range]).into_iter().flatten() {
        assert!(lines.start <= lines.end && lines.end <= blame.line_count());
    }
});
