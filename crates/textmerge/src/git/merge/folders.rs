//! Where deleted folders went, judging by where their files went.

use std::cmp::Reverse;

use foldhash::HashMap;

use super::paths::{Path, ancestors, in_hash_order, join, parent};
use super::survey::Need;
use crate::git::store::file_name;

/// For each folder that one side deleted, how many of its files went to each other folder.
pub(super) struct Votes<'a> {
    deleted: &'a HashMap<Path, Need>,
    counts: HashMap<&'a [u8], Tally<'a>>,
}

/// For each new folder, its votes and the turn at which it got the first.
type Tally<'a> = HashMap<&'a [u8], (usize, usize)>;

impl<'a> Votes<'a> {
    pub(super) fn new(deleted: &'a HashMap<Path, Need>) -> Self {
        Self { deleted, counts: HashMap::default() }
    }

    /// Counts a renamed file. `a/b/c/f` to `x/c/g` is a vote for `a/b/c` to `x/c` and, since the
    /// folder `c` kept its name, for `a/b` to `x`. It says nothing of `a`.
    pub(super) fn count(&mut self, source: &'a [u8], target: &'a [u8]) {
        let (mut old, mut new, mut holds_file) = (parent(source), parent(target), true);
        while let Some(&need) = self.deleted.get(old) {
            if holds_file || need == Need::ForItself {
                let counts = self.counts.entry(old).or_default();
                let turn = counts.len();
                counts.entry(new).or_insert((0, turn)).0 += 1;
            }
            if need == Need::No || file_name(old) != file_name(new) {
                break;
            }
            (old, new, holds_file) = (parent(old), parent(new), false);
        }
    }

    /// Each folder, with those that it may have become and their votes, most first.
    fn rankings(&self) -> impl Iterator<Item = (&'a [u8], Vec<(&'a [u8], usize)>)> {
        self.counts.iter().map(|(&old, counts)| {
            let mut counts: Vec<_> = counts.iter().collect();
            counts.sort_unstable_by_key(|&(_, &(_, turn))| turn);
            let counts = counts.into_iter().map(|(&new, &(votes, _))| (new, votes)).collect();
            let mut ranking = in_hash_order(counts, |&(new, _)| new);
            ranking.sort_by_key(|&(_, votes)| Reverse(votes));
            (old, ranking)
        })
    }

    /// The likeliest new name of each folder so far.
    pub(super) fn guesses(&self) -> HashMap<&'a [u8], &'a [u8]> {
        self.rankings().map(|(old, ranking)| (old, ranking[0].0)).collect()
    }

    /// The renames that the other side's new files may follow. A folder that was split evenly has
    /// none.
    pub(super) fn finish(self) -> FolderRenames {
        let decided = self.rankings().filter(|(old, ranking)| {
            self.deleted[*old] != Need::No
                && ranking.get(1).is_none_or(|next| next.1 < ranking[0].1)
        });
        FolderRenames(decided.map(|(old, ranking)| (old.to_vec(), ranking[0].0.to_vec())).collect())
    }
}

/// The new path of each folder that one side renamed.
#[derive(Default)]
pub(super) struct FolderRenames(HashMap<Path, Path>);

impl FolderRenames {
    /// Where both sides renamed a folder, neither's files follow the other's.
    pub(super) fn drop_shared([ours, theirs]: &mut [Self; 2]) {
        ours.0.retain(|old, _| theirs.0.remove(old).is_none());
    }

    pub(super) fn has(&self, folder: &[u8]) -> bool {
        self.0.contains_key(folder)
    }

    /// The new name of the nearest renamed folder above `path`, and the path in it.
    pub(super) fn apply(&self, path: &[u8]) -> Option<(&[u8], Path)> {
        let (old, new) = ancestors(path).find_map(|folder| self.0.get_key_value(folder))?;
        Some((new, join(new, &path[old.len() + 1..])))
    }
}
