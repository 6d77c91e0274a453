//! The walk, beside a blame that follows each line by itself.

#[cfg(feature = "index")]
mod index;
mod memory;

use std::ops::{ControlFlow, Range};
use std::thread;

use blame_core::{BlameError, Earlier, HunkOf, Options, SharedWalk, blame, blame_lines, coalesce};
use fastrand::Rng;
use memory::{Commit, Memory, by_line, chain, random};

fn plain(commits: &[Commit], commit: usize, path: u32) -> Vec<HunkOf<Memory<'_>>> {
    blame(&mut Memory::new(commits), commit, path, &Options::default()).unwrap()
}

fn some_lines<'a>(
    history: &mut Memory<'a>,
    commit: usize,
    lines: &[Range<u32>],
) -> Result<Vec<HunkOf<Memory<'a>>>, BlameError<&'static str>> {
    let (file, mut hunks) = (history.file(commit, 0).unwrap(), Vec::new());
    blame_lines(history, &file, lines.to_vec(), &Options::default(), |hunk| {
        hunks.push(hunk);
        ControlFlow::Continue(())
    })?;
    coalesce(&mut hunks);
    Ok(hunks)
}

#[test]
fn every_line_has_the_origin_that_following_it_alone_gives() {
    let mut lines = 0;
    for seed in 0..300 {
        let commits = random(&mut Rng::with_seed(seed), 50);
        let history = Memory::new(&commits);
        for file in (0..6).filter_map(|path| history.file(49, path)) {
            let expected: Vec<_> =
                (0..file.version.len()).map(|n| history.origin(file.clone(), n)).collect();
            assert_eq!(by_line(&plain(&commits, 49, file.path)), expected, "seed {seed}");
            lines += expected.len();
        }
    }
    assert!(lines > 3000, "the generator made only {lines} lines");
}

#[test]
fn the_ancestors_of_a_file_hold_every_origin_and_need_no_diff() {
    for seed in 0..100 {
        let commits = random(&mut Rng::with_seed(seed), 50);
        let mut history = Memory::new(&commits);
        let Some(file) = history.file(49, 0) else { continue };
        let mut met = Vec::new();
        let listed =
            blame_core::ancestors(&mut history, &file, &Options::default(), |_, file, olds| {
                met.push((file.commit, file.path, olds.first().map(|old| (old.commit, old.path))));
                ControlFlow::Continue(())
            });
        assert_eq!((listed, history.diffs), (Ok(()), 0));
        for hunk in plain(&commits, 49, 0) {
            assert!(met.contains(&(hunk.commit, hunk.orig_path, hunk.previous)), "seed {seed}");
        }
    }
}

#[test]
fn threads_that_share_a_walk_get_what_each_file_gets_alone() {
    for seed in 0..60 {
        let commits = random(&mut Rng::with_seed(seed), 200);
        let options = Options::default().first_parent(seed % 4 == 0);
        let walk = SharedWalk::new(options.clone());
        thread::scope(|scope| {
            for path in 0..6 {
                let (walk, options, mut history) = (&walk, &options, Memory::new(&commits));
                scope.spawn(move || {
                    for commit in [150, 199] {
                        let Some(file) = history.file(commit, path) else { continue };
                        let alone = blame(&mut history, commit, path, options);
                        assert_eq!(walk.blame(&mut history, &file), alone, "seed {seed}");
                    }
                });
            }
        });
    }
}

#[test]
fn a_result_of_any_other_commit_changes_no_answer() {
    for seed in 0..300 {
        let mut rng = Rng::with_seed(seed);
        let commits = random(&mut rng, 60);
        let (tip, other) = (rng.usize(45..60), rng.usize(35..60));
        let (walk, mut history) = (SharedWalk::new(Options::default()), Memory::new(&commits));
        for path in 0..6 {
            let Some(file) = history.file(tip, path) else { continue };
            let resumed = walk.resume(&mut history, &file, |history, &path| {
                Earlier::new(history.file(other, path)?, plain(&commits, other, path))
            });
            assert_eq!(resumed.unwrap(), plain(&commits, tip, path), "seed {seed}");
        }
    }
}

#[test]
fn an_earlier_result_spares_the_history_behind_it_even_after_a_rebase() {
    let mut commits = chain((1..=100).map(|len| (0..len).collect::<Vec<u8>>()));
    let rebased = [&commits[97].files[&0][..], &[200]].concat();
    commits.push(Commit {
        parents: vec![97],
        time: 100,
        files: [(0, rebased.into())].into(),
        ..Commit::default()
    });
    for (earlier, diffs) in [(95, 3), (99, 3), (100, 0)] {
        let mut history = Memory::new(&commits);
        let (file, known) = (history.file(100, 0).unwrap(), history.file(earlier, 0).unwrap());
        let result = |_: &mut _, _: &_| Earlier::new(known.clone(), plain(&commits, earlier, 0));
        let hunks = SharedWalk::new(Options::default()).resume(&mut history, &file, result);
        assert_eq!((hunks.unwrap(), history.diffs), (plain(&commits, 100, 0), diffs));
    }
}

#[test]
fn an_earlier_result_with_a_gap_is_refused() {
    let commits = chain(["a", "ab"]);
    let file = Memory::new(&commits).file(1, 0).unwrap();
    assert!(Earlier::<Memory<'_>>::new(file, plain(&commits, 1, 0)[1..].to_vec()).is_none());
}

#[test]
fn files_that_share_a_walk_do_not_look_at_commits_that_leave_them_alone() {
    let mut commits = chain(["a"; 100]);
    for (number, commit) in commits.iter_mut().enumerate() {
        commit.files =
            (0..100).map(|path| (path, [u8::from(path < number as u32)].into())).collect();
    }
    let (walk, mut history) = (SharedWalk::new(Options::default()), Memory::new(&commits));
    for path in 8..99 {
        let file = history.file(99, path).unwrap();
        assert_eq!(
            by_line(&walk.blame(&mut history, &file).unwrap()),
            [(path as usize + 1, path, 0)]
        );
    }
    assert_eq!((history.lookups, history.diffs), (0, 91));
}

#[test]
fn a_large_merge_on_a_side_branch_is_listed_once_enough_files_have_stopped_there() {
    let commit = |parents: &[usize], text: &[u8]| Commit {
        parents: parents.to_vec(),
        files: (0..200).map(|path| (path, text.into())).collect(),
        ..Commit::default()
    };
    let commits =
        [commit(&[], b"a"), commit(&[0], b"ab"), commit(&[0, 1], b"abc"), commit(&[0, 2], b"abc")];
    let (walk, mut history) = (SharedWalk::new(Options::default()), Memory::new(&commits));
    for path in 0..200 {
        let file = history.file(3, path).unwrap();
        let hunks = walk.blame(&mut history, &file).unwrap();
        assert_eq!(by_line(&hunks), [(0, path, 0), (1, path, 1), (2, path, 2)]);
    }
    assert!((2..100).contains(&history.lookups), "{} lookups", history.lookups);
}

#[test]
fn a_million_commits_need_no_deep_stack() {
    let commits = chain((0..1_000_000).map(|number| if number < 500_000 { "a" } else { "ab" }));
    let expected = [(0, 0, 0), (500_000, 0, 1)];
    assert_eq!(by_line(&plain(&commits, 999_999, 0)), expected);
}

#[test]
fn the_walk_goes_no_further_than_the_chosen_lines_need() {
    let commits = chain(["a", "ab", "abc", "abcd", "abcde"]);
    let mut history = Memory::new(&commits);
    let hunks = some_lines(&mut history, 4, &[4..5, 3..5]).unwrap();
    let found: Vec<_> =
        hunks.iter().map(|hunk| (hunk.range(), hunk.commit, hunk.previous)).collect();
    assert_eq!(found, [(3..4, 3, Some((2, 0))), (4..5, 4, Some((3, 0)))]);
    assert_eq!(history.diffs, 2);
}

#[test]
fn a_joined_line_takes_the_newest_origin_of_its_parts_even_within_one_second() {
    for pace in [0, 1] {
        let mut commits = chain(["ac", "abc", "J", "xyz", "K"]);
        commits.iter_mut().for_each(|commit| commit.time *= pace);
        commits[2].layout = vec![(0, 0), (0, 1), (0, 2)];
        commits[3].layout = vec![(0, 0), (1, 0), (2, 0)];
        commits[4].layout = vec![(0, 0), (0, 1), (0, 2)];
        let hunks =
            blame(&mut Memory::new(&commits), 4, 0, &Options::default().ignore_format(true));
        assert_eq!(by_line(&hunks.unwrap()), [(1, 0, 1)]);
    }
}

#[test]
fn bad_input_gets_a_typed_error() {
    let mut commits = chain(["a", "ab"]);
    let options = Options::default();
    assert_eq!(blame(&mut Memory::new(&commits), 1, 9, &options), Err(BlameError::NoSuchFile));
    assert_eq!(
        blame(&mut Memory::new(&commits), 9, 0, &options),
        Err(BlameError::History("no such commit"))
    );
    let lines =
        |start, end| some_lines(&mut Memory::new(&commits), 1, &[0..1, Range { start, end }]);
    assert!(matches!(lines(2, 1), Err(BlameError::ReversedRange { start: 2, end: 1, .. })));
    assert!(matches!(lines(0, 3), Err(BlameError::PastTheEnd { end: 3, lines: 2, .. })));

    commits[0].parents = vec![1];
    let mut history = Memory::new(&commits);
    assert_eq!(blame(&mut history, 1, 0, &options), Err(BlameError::Cycle));
    let file = history.file(1, 0).unwrap();
    assert_eq!(SharedWalk::new(options).blame(&mut history, &file), Err(BlameError::Cycle));
}

#[test]
fn a_log_that_ignores_format_compares_each_of_many_edits_twice_at_most() {
    let version = |parents: &[usize], edited: u8| Commit {
        parents: parents.to_vec(),
        files: [(0, (0..200).flat_map(|line| [line, edited]).collect())].into(),
        ..Commit::default()
    };
    let commits = [version(&[], 250), version(&[0], 251)];
    let mut history = Memory::new(&commits);
    let (file, options) = (history.file(1, 0).unwrap(), Options::default().ignore_format(true));
    let entries = blame_core::log(&mut history, &file, std::iter::once(0..400), &options).unwrap();
    assert_eq!(entries[0].changes.len(), 200);
    assert!((200..=400).contains(&history.laid_out), "{}", history.laid_out);
    assert_eq!(history.diffs, 1);
}
