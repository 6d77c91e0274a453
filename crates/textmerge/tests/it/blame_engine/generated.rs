//! Generated histories, under each option that changes the walk.

use super::{assert_rows_are_gits, files, generated, generated_at, jsonl, write_commit_graph};

/// Compares every file under each of `options`, on some histories. Half have a commit-graph. Both
/// programs must succeed.
fn agree(seeds: std::ops::Range<u64>, options: &[&str]) {
    for seed in seeds {
        let repo = generated(seed, 40);
        if seed % 4 < 2 {
            write_commit_graph(&repo);
        }
        for (path, options) in files(&repo).iter().flat_map(|p| options.iter().map(move |o| (p, o)))
        {
            repo.assert_agrees(&format!("blame {options} -- {path}"));
        }
    }
}

#[test]
fn origins_and_their_order_are_gits() {
    agree(0..12, &["--line-porcelain HEAD", "--incremental HEAD", "-w --incremental HEAD"]);
}

#[test]
fn parts_of_history_are_gits() {
    agree(12..16, &["-p --first-parent HEAD", "-p --no-follow HEAD", "-p --root HEAD"]);
    agree(16..20, &["-p c20..", "-p ^c12 ^c15 HEAD", "-p --since=@1600002000 HEAD"]);
}

#[test]
fn ranges_are_gits_under_any_clock() {
    for seed in 0..6 {
        // Half the histories run backward, which makes git give up early.
        let drift = |number: usize| if seed % 2 == 0 { 0 } else { (40 - number) / 3 };
        let repo = generated_at(seed, 40, |number, rng| drift(number) + rng.usize(..12));
        for (path, from) in files(&repo).iter().flat_map(|path| [25, 33, 37].map(|c| (path, c))) {
            for flags in ["-p", "-p --first-parent", "-p --since=@1600000200"] {
                repo.assert_agrees(&format!("blame {flags} c{from}..c38 -- {path}"));
            }
        }
    }
}

#[test]
fn moves_and_copies_are_gits() {
    agree(20..26, &["-p -M HEAD", "-p -C HEAD", "-p -w -C -C HEAD", "-p -M60 -C -C -C30 HEAD"]);
    agree(20..24, &["--incremental -C -C HEAD"]);
}

#[test]
fn ignored_commits_are_gits() {
    let ignore: Vec<_> =
        (1..40).step_by(3).map(|commit| format!("--ignore-rev c{commit}")).collect();
    agree(
        26..30,
        &[&format!("-p {} HEAD", ignore.join(" ")), &format!("-p -M {} HEAD", ignore.join(" "))],
    );
}

#[test]
fn walking_forward_is_gits() {
    for seed in [30, 32, 34] {
        let repo = generated(seed, 40);
        for path in
            repo.git(&["-c", "core.quotePath=false", "ls-tree", "-r", "--name-only", "c0"]).lines()
        {
            // A date that cuts the chain of first parents is refused.
            let late = "-p --first-parent --since=@1600003700=>128";
            for options in ["--incremental", "-p --first-parent", "-p -M", late] {
                repo.assert_agrees(&format!("blame {options} --reverse c0..HEAD -- {path}"));
            }
        }
    }
}

#[test]
fn a_tree_is_gits_whatever_the_threads_and_the_commit_graph() {
    for (seed, flags) in (40..).zip(["", "", "", "-w", "--first-parent", "-C", "--ignore-rev c50"])
    {
        let repo = generated(seed, 80);
        let result = jsonl(&repo, flags);
        assert_eq!(result.lines().count(), files(&repo).len());
        assert_rows_are_gits(&repo, &result, flags);
        assert_eq!(jsonl(&repo, &format!("{flags} --threads 1")), result);
        assert_eq!(jsonl(&repo, &format!("{flags} --threads 7")), result);
        write_commit_graph(&repo);
        assert_eq!(jsonl(&repo, flags), result);
    }
}
