//! Walks over an index, beside the same walks without one.

use std::collections::BTreeSet;
use std::ops::{ControlFlow, Range};
use std::sync::Arc;

use blame_core::index::{
    BuildError, Builder, Fit, Index, Indexable, Indexed, OpenError, ReportDifference,
};
use blame_core::{FileOf, History, Hunk, Options, SharedWalk, blame, blame_lines};
use fastrand::Rng;

use crate::memory::{Commit, Memory, by_line, chain, grow, random};

impl Indexable for Memory<'_> {
    fn commit_name(&self, commit: &usize, out: &mut Vec<u8>) {
        out.extend((*commit as u32).to_le_bytes());
    }

    fn commit_named(&self, name: &[u8]) -> Option<usize> {
        Some(u32::from_le_bytes(name.try_into().ok()?) as usize)
    }

    fn differences(
        &mut self,
        old: Option<&usize>,
        new: &usize,
        report: &mut ReportDifference<'_, Self>,
    ) -> Result<(), Self::Error> {
        let (old, new) = (old.map(|&old| &self.commits[old].files), &self.commits[*new].files);
        for path in BTreeSet::from_iter(new.keys().chain(old.into_iter().flat_map(|o| o.keys()))) {
            if old.and_then(|old| old.get(path)) != new.get(path) {
                report(&path.to_le_bytes(), new.get(path).cloned());
            }
        }
        Ok(())
    }

    /// Some versions pass for binary, so that lines go in and out of what is stored.
    fn is_text(&mut self, file: &FileOf<Self>) -> Result<bool, Self::Error> {
        Ok(!file.version.starts_with(&[5, 5, 5]))
    }

    fn note(
        &mut self,
        n: &usize,
        shared: &mut Vec<u8>,
        own: &mut Vec<u8>,
    ) -> Result<(), &'static str> {
        shared.push(*n as u8 % 3);
        own.extend(n.to_string().bytes());
        Ok(())
    }
}

/// The layers of an index, as a user would keep them.
#[derive(Clone, Default)]
struct Layers(Vec<Vec<u8>>);

impl Layers {
    fn open(&self) -> Result<Index, OpenError> {
        let mut index = Index::new(7);
        self.0.iter().try_for_each(|layer| index.push(layer.clone())).map(|()| index)
    }

    fn add(&mut self, commits: &[Commit], tip: usize, threads: usize) -> &mut Self {
        let builder = Builder::new(|| Memory::new(commits)).layout(true);
        let builder = builder.threads(threads.try_into().unwrap());
        let update = builder.update(&self.open().unwrap(), &[tip], &[tip], &mut |_, _, _| {});
        if let Some(update) = update.unwrap() {
            self.0.splice(update.kept.., [update.layer]);
        }
        self
    }

    fn of(commits: &[Commit]) -> Self {
        Self::default().add(commits, commits.len() - 1, 1).clone()
    }

    fn over<'a>(&self, commits: &'a [Commit], fit: Fit) -> Indexed<Memory<'a>> {
        Indexed::new(Memory::new(commits), Some(Arc::new(self.open().unwrap())), fit)
    }
}

/// The hunks of `lines`, in the pieces and the order in which they come.
fn pieces<H>(
    history: &mut H,
    file: &FileOf<H>,
    lines: Range<u32>,
    options: &Options,
) -> Vec<Hunk<usize, u32>>
where
    H: History<Commit = usize, Path = u32, Error = &'static str>,
{
    let mut hunks = Vec::new();
    let keep = |hunk| {
        hunks.push(hunk);
        ControlFlow::Continue(())
    };
    blame_lines(history, file, [lines], options, keep).unwrap();
    hunks
}

/// Marks some commits as ignored, and pairs some changed lines as if they were laid out anew.
fn decorate(rng: &mut Rng, commits: &mut [Commit]) {
    for commit in commits {
        commit.is_ignored = rng.u8(..25) == 0;
        commit.is_boundary = false;
        commit.layout = (0..rng.u8(..4)).map(|_| (rng.u32(..12), rng.u32(..3))).collect();
    }
}

#[test]
fn an_index_changes_no_answer_while_history_grows_and_is_rewritten() {
    let mut compared = 0;
    for seed in 0..20 {
        let rng = &mut Rng::with_seed(seed);
        let (mut commits, mut layers) = (Vec::new(), Layers::default());
        for round in 0..8 {
            // A rebase goes on from an older commit, and leaves those after it behind.
            let from = commits.len() - if round % 3 == 2 { rng.usize(..20) } else { 0 };
            let (old_len, more) = (commits.len(), if round == 0 { 250 } else { rng.usize(1..40) });
            grow(rng, &mut commits, from, more, false);
            decorate(rng, &mut commits[old_len..]);
            // The index lags, so that some commits are walked until they meet it.
            layers.add(&commits, commits.len() - 1 - rng.usize(..more.min(6)), 1 + round % 2);
            let mut indexed = layers.over(&commits, Fit::WHOLE);
            for commit in [commits.len() - 1, rng.usize(..commits.len())] {
                let mut plain = Memory::new(&commits);
                let Some(file) = plain.file(commit, rng.u32(..6)) else { continue };
                let len = file.version.len() as u32;
                let lines = if rng.bool() { 0..len } else { len / 3..len / 2 };
                let options = Options::default().first_parent(rng.u8(..5) == 0);
                let options = options.ignore_format(rng.u8(..3) == 0);
                let mut expected = pieces(&mut plain, &file, lines.clone(), &options);
                assert_eq!(
                    pieces(&mut indexed, &file, lines.clone(), &options),
                    expected,
                    "{seed}"
                );

                let mut found =
                    pieces(&mut indexed, &file, lines, &options.clone().any_order(true));
                found.sort_by_key(|hunk| hunk.start);
                expected.sort_by_key(|hunk| hunk.start);
                assert_eq!(found, expected, "seed {seed}, round {round}");

                let whole = blame(&mut plain, commit, file.path, &options);
                assert_eq!(SharedWalk::new(options).blame(&mut indexed, &file), whole);
                compared += expected.len();
            }
        }
        let (index, fresh) = (layers.open().unwrap(), Layers::of(&commits).open().unwrap());
        assert_eq!(index.disagreement(&fresh), None, "seed {seed}");
        assert!(!index.is_damaged() && !fresh.is_damaged());
    }
    assert!(compared > 1000, "only {compared} hunks were compared");
}

#[test]
fn a_walk_that_has_boundaries_stops_at_them() {
    for seed in 0..100 {
        let commits = random(&mut Rng::with_seed(seed), 50);
        let mut indexed = Layers::of(&commits).over(&commits, Fit::WHOLE.unbounded(false));
        let plain = Memory::new(&commits);
        for file in (0..6).filter_map(|path| plain.file(49, path)) {
            let expected = (0..file.version.len()).map(|line| plain.origin(file.clone(), line));
            let hunks = blame(&mut indexed, 49, file.path, &Options::default()).unwrap();
            assert_eq!(by_line(&hunks), expected.collect::<Vec<_>>(), "seed {seed}");
        }
    }
}

/// Each commit changes one of 20 lines.
fn busy(length: usize) -> Vec<Commit> {
    let mut text = [0; 20];
    chain((0..length).map(|number| {
        text[number * 7 % 20] = 10 + (number % 211) as u8;
        text
    }))
}

#[test]
fn an_indexed_commit_needs_no_diff_and_no_lookup() {
    let commits = busy(300);
    let layers = Layers::of(&commits[..297]);
    for (commit, work) in [(150, 0), (296, 0), (299, 3)] {
        let mut indexed = layers.over(&commits, Fit::WHOLE);
        let hunks = blame(&mut indexed, commit, 0, &Options::default());
        assert_eq!(hunks, blame(&mut Memory::new(&commits), commit, 0, &Options::default()));
        assert_eq!((indexed.get_mut().diffs, indexed.get_mut().lookups), (work, work));
    }
    let index = layers.open().unwrap();
    assert_eq!(
        index.note(index.find(&200u32.to_le_bytes()).unwrap()),
        Some((&[2][..], &b"200"[..]))
    );
}

#[test]
fn many_small_updates_leave_few_layers_and_drop_what_was_abandoned() {
    let mut commits = busy(100);
    let mut layers = Layers::of(&commits);
    for amended in 0..300 {
        commits.push(Commit { parents: vec![99], ..commits[amended % 50].clone() });
        layers.add(&commits, commits.len() - 1, 1);
    }
    assert_eq!(layers.open().unwrap().commit_count(), 101);

    let (commits, mut layers) = (busy(300), Layers::default());
    for tip in 0..300 {
        assert!(layers.add(&commits, tip, 1).0.len() <= 6);
    }
    assert_eq!(layers.open().unwrap().commit_count(), 300);
}

#[test]
fn the_bytes_do_not_depend_on_the_threads() {
    let mut commits = Vec::new();
    grow(&mut Rng::with_seed(1), &mut commits, 0, 300, false);
    assert!(Layers::of(&commits).0 == Layers::default().add(&commits, 299, 4).0);
}

#[test]
fn a_changed_byte_is_noticed_and_changes_no_answer() {
    let commits = busy(80);
    let expected = blame(&mut Memory::new(&commits), 79, 0, &Options::default());
    let sound = Layers::of(&commits);
    for at in (0..sound.0[0].len()).step_by(37) {
        let mut layers = sound.clone();
        layers.0[0][at] ^= 0x10;
        let Ok(index) = layers.open().map(Arc::new) else { continue };
        let mut indexed = Indexed::new(Memory::new(&commits), Some(index.clone()), Fit::WHOLE);
        assert_eq!(blame(&mut indexed, 79, 0, &Options::default()), expected, "byte {at}");
        assert!(!index.is_intact(), "byte {at}");
    }
}

#[test]
fn a_layer_opens_only_where_it_was_made() {
    let commits = busy(80);
    let mut layers = Layers::of(&commits[..70]);
    let [bottom, top] = layers.add(&commits, 79, 1).0.clone().try_into().unwrap();
    assert_eq!(Index::new(8).push(bottom.clone()), Err(OpenError::Damaged));
    assert_eq!(Index::new(7).push(top), Err(OpenError::Damaged));
    assert_eq!(Index::new(7).push(bottom[..516].to_vec()), Err(OpenError::Damaged));
    let later = [&bottom[..8], &[2], &bottom[9..]].concat();
    assert_eq!(Index::new(7).push(later), Err(OpenError::Version(2)));
}

#[test]
fn an_index_of_another_history_is_told_apart() {
    let (commits, mut other) = (busy(80), busy(80));
    other[40].files.insert(0, [1, 2, 3].into());
    let found =
        Layers::of(&commits).open().unwrap().disagreement(&Layers::of(&other).open().unwrap());
    let found = found.expect("they differ");
    assert_eq!((found.commit, found.path), (vec![40, 0, 0, 0], Some(vec![0; 4])));
}

#[test]
fn a_cycle_is_refused() {
    let mut commits = busy(5);
    commits[1].parents = vec![3];
    let update =
        Builder::new(|| Memory::new(&commits)).update(&Index::new(0), &[4], &[], &mut |_, _, _| {});
    assert_eq!(update, Err(BuildError::Invalid("a commit is its own ancestor")));
}

#[test]
fn layers_of_a_bounded_size_say_what_one_large_layer_does() {
    for seed in 0..10 {
        let (rng, mut commits) = (&mut Rng::with_seed(seed), Vec::new());
        let (mut layers, mut sizes) = (Layers::default(), Vec::new());
        for more in [300, 5, 20, 45, 2, 130] {
            let from = commits.len();
            grow(rng, &mut commits, from, more, false);
            commits.iter_mut().for_each(|commit| commit.is_boundary = false);
            let builder = Builder::new(|| Memory::new(&commits)).layout(true);
            let (builder, tips) =
                (builder.max_commits(50.try_into().unwrap()), [commits.len() - 1]);
            while let Some(update) =
                builder.update(&layers.open().unwrap(), &tips, &tips, &mut |_, _, _| {}).unwrap()
            {
                sizes.truncate(update.kept);
                sizes.push(update.commits - sizes.iter().sum::<usize>());
                layers.0.splice(update.kept.., [update.layer]);
            }
            let [sliced, whole] = [&layers, &Layers::of(&commits)].map(|it| it.open().unwrap());
            assert!(sizes.iter().all(|&size| size <= 50), "{sizes:?}");
            assert!(
                (0..whole.commit_count()).all(|n| sliced.find(whole.name(n).unwrap()).is_some())
            );
            assert_eq!(sliced.disagreement(&whole), None);
        }
        assert!(sizes.len() > 3, "{sizes:?}");
    }
}
