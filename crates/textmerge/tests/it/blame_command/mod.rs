//! `textmerge blame` beside `git blame`.
//!
//! Git's column of abbreviated names changed in 2.56, so most comparisons ask for `-l` or `-p`.

mod arguments;
mod contents;
mod dates;
mod differences;
mod formats;
mod ignoring;
mod layouts;
mod line_ranges;
mod people;
#[cfg(unix)]
mod programs;
#[cfg(unix)]
mod settings;
#[cfg(unix)]
mod wrapper;

use crate::support::{Repo, lines};

/// Four commits that each leave lines in `f`.
fn growing() -> Repo {
    let mut repo = Repo::new();
    repo.chain(&["a b c d", "a B c d e", "top a B c d e", "top a B c D e end"].map(lines));
    repo
}

/// Asserts that git agrees on `template` with each of `choices` in place of its `{}`.
#[track_caller]
fn agree_on_each<'a>(repo: &Repo, template: &str, choices: impl IntoIterator<Item = &'a str>) {
    for choice in choices {
        repo.assert_agrees(&template.replace("{}", choice));
    }
}

/// Asserts that git agrees in each output format.
#[track_caller]
fn agree_in_every_format(repo: &Repo, arguments: &str) {
    for format in ["-l", "-l -c", "--porcelain", "--line-porcelain", "--incremental"] {
        repo.assert_agrees(&format!("blame {format} {arguments}"));
    }
}

/// Our output for the words of `line`.
#[track_caller]
fn output(repo: &Repo, line: &str) -> String {
    repo.textmerge(&line.split(' ').collect::<Vec<_>>()).success()
}

/// For each line, which of `c1`, `c2`, ... it comes from, or 0 if it is not committed.
#[track_caller]
fn origins(repo: &Repo, arguments: &str) -> Vec<usize> {
    let origin = |line: &str| match &line[..40] {
        id if id.bytes().all(|digit| digit == b'0') => 0,
        id => (1..).find(|number| repo.id(&format!("c{number}")) == id).unwrap(),
    };
    output(repo, &format!("blame --root -l {arguments}")).lines().map(origin).collect()
}
