//! The index's reader. The first byte picks a layer of a sound index and says whether its checksums
//! are made right again; each three bytes after it overwrite one. No bytes may cause a panic or a
//! hang, and unless the checksums were forged, the blame must be right.
#![no_main]

use std::convert::Infallible;
use std::sync::{Arc, LazyLock};

use blame_core::index::{Builder, Fit, Index, Indexable, Indexed, ReportDifference};
use blame_core::{Change, FileOf, History, LinePair, Options, blame};

const LINES: u32 = 12;
const TIP: u32 = 99;

/// Commit `n` rewrites one line of path 0. Every fifth is a merge, and every tenth an octopus.
struct Ladder;

impl History for Ladder {
    type Commit = u32;
    type Path = u32;
    type Version = u32;
    type Error = Infallible;

    fn parents(&mut self, commit: &u32, parents: &mut Vec<u32>) -> Result<(), Infallible> {
        let commit = commit % (TIP + 1);
        let steps = [&[3, 1, 2][..], &[2, 1], &[1]];
        let steps =
            steps[usize::from(!commit.is_multiple_of(10)) + usize::from(!commit.is_multiple_of(5))];
        parents.extend(steps.iter().filter_map(|&step| commit.checked_sub(step)));
        Ok(())
    }

    fn time(&mut self, commit: &u32) -> Result<i64, Infallible> {
        Ok((*commit).into())
    }

    fn version(&mut self, commit: &u32, path: &u32) -> Result<Option<u32>, Infallible> {
        Ok((*path == 0).then_some(*commit))
    }

    fn line_count(&mut self, _: &FileOf<Self>) -> Result<u32, Infallible> {
        Ok(LINES)
    }

    fn diff(
        &mut self,
        old: &FileOf<Self>,
        _: &FileOf<Self>,
        changes: &mut Vec<Change>,
    ) -> Result<(), Infallible> {
        let line = old.version % LINES;
        changes.push(Change { old: line..line + 1, new: line..line + 1 });
        Ok(())
    }

    fn reformatted_lines(
        &mut self,
        old: &FileOf<Self>,
        _: &FileOf<Self>,
        _: &[Change],
        _: &[std::ops::Range<u32>],
        pairs: &mut Vec<LinePair>,
    ) -> Result<(), Infallible> {
        pairs.extend(
            (old.version.is_multiple_of(2))
                .then_some(LinePair { new: old.version % LINES, old: 0 }),
        );
        Ok(())
    }
}

impl Indexable for Ladder {
    fn commit_name(&self, commit: &u32, out: &mut Vec<u8>) {
        out.extend(commit.to_le_bytes());
    }

    fn commit_named(&self, name: &[u8]) -> Option<u32> {
        name.try_into().ok().map(u32::from_le_bytes)
    }

    fn differences(
        &mut self,
        _: Option<&u32>,
        new: &u32,
        report: &mut ReportDifference<'_, Self>,
    ) -> Result<(), Infallible> {
        report(&[0; 4], Some(*new));
        Ok(())
    }
}

fn open(layers: &[Vec<u8>]) -> Option<Index> {
    let mut index = Index::new(0);
    layers.iter().try_for_each(|layer| index.push(layer.clone())).ok().map(|()| index)
}

static SOUND: LazyLock<Vec<Vec<u8>>> = LazyLock::new(|| {
    let mut layers = Vec::new();
    for tip in [80, TIP - 1] {
        let builder = Builder::new(|| Ladder).layout(true);
        let update = builder.update(&open(&layers).unwrap(), &[tip], &[], &mut |_, _, _| {});
        layers.push(update.unwrap().unwrap().layer);
    }
    layers
});

fn forge_checksums(layer: &mut [u8]) {
    let (blocks, sums) = layer.split_at_mut(layer.len() / 516 * 512);
    for (block, sum) in blocks.chunks(512).zip(sums.chunks_mut(4)) {
        sum.copy_from_slice(&crc32fast::hash(block).to_le_bytes());
    }
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let Some((mode, edits)) = bytes.split_first() else { return };
    let mut layers = SOUND.clone();
    let (layer, is_forged) = (&mut layers[usize::from(mode & 1)], mode & 2 != 0);
    for &[low, high, byte] in edits.as_chunks().0 {
        let at = usize::from(u16::from_le_bytes([low, high])) % layer.len();
        layer[at] = byte;
    }
    if is_forged {
        forge_checksums(layer);
    }
    let Some(index) = open(&layers).map(Arc::new) else { return };
    for commit in 0..=index.commit_count().min(TIP) {
        let _ = (index.note(commit), index.time(commit), index.parents(commit, drop));
    }
    let plain = Options::default();
    for options in [plain.clone().ignore_format(true), plain.clone().first_parent(true), plain] {
        for commit in [40, TIP] {
            let mut history = Indexed::new(Ladder, Some(index.clone()), Fit::WHOLE);
            let found = blame(&mut history, commit, 0, &options);
            assert!(is_forged || found == blame(&mut Ladder, commit, 0, &options));
        }
    }
    index.disagreement(&open(&SOUND).unwrap());
});
