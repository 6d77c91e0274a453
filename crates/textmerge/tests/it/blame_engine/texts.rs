//! `blame-core` alone, given only parents, times and texts.

use textmerge::blame_core::text::{Revisions, TextHistory};
use textmerge::blame_core::{Options, blame, diff};

use super::generated;
use crate::support::{Repo, git_command, run};

/// A commit, its parents, its time and its text.
type Row = (String, Vec<String>, i64, Vec<u8>);

/// The history of `path`, and a repository that has it alone, under the name `f`.
fn alone(source: &Repo, path: &str) -> (Vec<Row>, Repo) {
    let (mut rows, mut repo) = (Vec::new(), Repo::new());
    let list =
        source.git(&["rev-list", "--reverse", "--topo-order", "--timestamp", "--parents", "HEAD"]);
    for line in list.lines() {
        let mut words = line.split(' ').map(str::to_owned);
        let (time, commit) = (words.next().unwrap().parse().unwrap(), words.next().unwrap());
        let show = ["cat-file", "blob", &format!("{commit}:{path}")];
        let text = run(git_command(source.path()).args(show)).stdout.into();
        rows.push((format!("r{commit}"), words.map(|id| format!("r{id}")).collect(), time, text));
    }
    repo.import(rows.iter().map(|(name, parents, time, text): &Row| {
        crate::support::Commit::new(name, &parents.join(" ")).at(*time).file("f", text)
    }));
    (rows, repo)
}

#[test]
fn parents_times_and_texts_give_gits_blame() {
    let mut compared = 0;
    for (seed, path) in (0..4).flat_map(|seed| ["a", "dir/c"].map(|path| (seed, path))) {
        let (rows, repo) = alone(&generated(seed, 30), path);
        let (tip, ignored) = (&rows[rows.len() - 1].0, &rows[rows.len() * 2 / 3].0);
        let mut revisions = Revisions::default();
        for (commit, parents, time, text) in &rows {
            revisions.add(commit, parents, *time, &text[..]);
        }
        for flag in ["--root", "-w", "-M", "--first-parent", &format!("--ignore-rev={ignored}")] {
            let diff = diff::Options::default().ignore_whitespace(flag == "-w");
            let mut history = TextHistory::with_diff(revisions.clone(), &diff)
                .ignore(flag.starts_with("--ignore-rev").then_some(ignored));
            let options = Options::default().first_parent(flag == "--first-parent");
            let options = if flag == "-M" { options.moves(19) } else { options };
            let mut ours = Vec::new();
            for hunk in blame(&mut history, tip, (), &options).unwrap() {
                let lines = (hunk.orig_start.get()..).take(hunk.lines as usize);
                ours.extend(lines.map(|line| format!("{} {line}", repo.id(hunk.commit))));
            }
            let gits = repo.git(&["blame", "--root", "-lsn", flag, tip, "--", "f"]);
            let origin = |line: &str| line.split_whitespace().take(2).collect::<Vec<_>>().join(" ");
            assert_eq!(ours, gits.lines().map(origin).collect::<Vec<_>>(), "{seed} {path} {flag}");
            compared += ours.len();
        }
    }
    assert!(compared > 200, "{compared}");
}

#[test]
fn a_missing_parent_is_named() {
    let mut revisions = Revisions::default();
    revisions.add("second", ["first"], 2, "text\n");
    let error = blame(&mut TextHistory::new(revisions), "second", (), &Options::default());
    assert_eq!(error.unwrap_err().to_string(), "there is no revision \"first\"");
}
