//! SARIF logs and review comments: the input is one, or two logs with a form feed between them. They
//! are tracked from a fixed commit to a fixed work tree, and what is written is JSON again.
#![no_main]

use std::fs;
use std::process::Command;
use std::sync::LazyLock;

use serde_json::value::RawValue;
use tempfile::TempDir;
use textmerge::formats::{ShiftOptions, Shifted};
use textmerge::git::{Repository, Tracker};

const OLD: &str =
    "\u{feff}alpha = first(1)\r\nbeta = '😀 é'\rgamma = third(3)\n\ndelta = fourth_value(4)";
const NEW: &str = "import io\nalpha = first(\n  1)\nbeta = '😀😀'\rgamma = 3\n";

static REPOSITORY: LazyLock<(Repository, TempDir)> = LazyLock::new(|| {
    let folder = TempDir::new().unwrap();
    let write = |name, text: &[u8]| fs::write(folder.path().join(name), text).unwrap();
    write("a.py", OLD.as_bytes());
    write("b.py", b"one file that is renamed\n");
    write("latin.c", b"caf\xe9\n");
    for line in ["init", "add .", "-c user.name=A -c user.email=a@example.com commit -m old"] {
        let git = Command::new("git").args(line.split(' ')).current_dir(&folder).output();
        assert!(git.unwrap().status.success());
    }
    write("a.py", NEW.as_bytes());
    fs::rename(folder.path().join("b.py"), folder.path().join("c.py")).unwrap();
    (Repository::open(folder.path()).unwrap(), folder)
});

fn assert_is_json(shifted: &Shifted) {
    let values = serde_json::Deserializer::from_str(shifted.contents()).into_iter::<&RawValue>();
    values.for_each(|value| _ = value.unwrap());
}

libfuzzer_sys::fuzz_target!(|input: &str| {
    let head = REPOSITORY.0.resolve_commit("HEAD").unwrap();
    let tracker = Tracker::new(&REPOSITORY.0, head, None).unwrap().merge_into(head);
    let options = ShiftOptions::default().review(true);
    let written = match input.split_once('\x0c') {
        Some((old, new)) => {
            tracker.baseline(old.as_bytes(), new.as_bytes(), &options).map(|it| it.log().clone())
        }
        None => tracker.track(input.as_bytes(), &options),
    };
    written.iter().for_each(assert_is_json);
});
