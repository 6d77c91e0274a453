//! The commits of a new layer, numbered so that a chain of first parents is a range of numbers.

use foldhash::HashMap;

use super::pool::{BuildError, Built, Pool};
use crate::index::indexable::Indexable;
use crate::index::layer::{NONE, OCTOPUS};
use crate::index::stack::Index;

/// Reading so many takes some hundredths of a second.
const COMMITS_PER_REPORT: usize = 2048;

pub(super) struct Commit<C> {
    pub id: C,
    pub name: Box<[u8]>,
    pub time: i64,
    pub parents: Box<[C]>,
    pub parent_numbers: Box<[u32]>,
    /// The number of the first commit of its chain.
    pub chain: u32,
    /// Above that of each ancestor in the layer.
    pub rank: u32,
}

pub(super) struct Commits<C> {
    /// The number of the first of `list`.
    pub first: u32,
    pub list: Vec<Commit<C>>,
}

impl<C: Clone + Eq + std::hash::Hash> Commits<C> {
    pub(super) fn get(&self, number: u32) -> &Commit<C> {
        &self.list[(number - self.first) as usize]
    }

    /// `tips` and their ancestors, as far as `base` lacks them. If those are more than `most`, it is
    /// so many of the oldest, of which none lacks an ancestor.
    pub(super) fn find<H>(
        pool: &mut Pool<'_, H>,
        base: &Index,
        tips: &[C],
        most: usize,
    ) -> Built<Self, H>
    where
        H: Indexable<Commit = C, Error: Send>,
    {
        let mut commits = Self { first: base.commit_count(), list: Vec::new() };
        // A commit has `NONE` from when it is read until its ancestors have their numbers.
        let mut numbers = HashMap::<C, u32>::default();
        let mut stack: Vec<_> = tips.iter().rev().map(|tip| (tip.clone(), None)).collect();
        while commits.list.len() < most
            && let Some((id, read)) = stack.pop()
        {
            let history = pool.history();
            if let Some((name, parents)) = read {
                let parents: Box<[C]> = parents;
                let time = history.time(&id).map_err(BuildError::History)?;
                let parent_numbers = parents.iter().map(|parent| numbers[parent]).collect();
                let rank = commits.first + commits.list.len() as u32;
                numbers.insert(id.clone(), rank);
                let chain = NONE;
                commits.list.push(Commit { id, name, time, parents, parent_numbers, chain, rank });
                continue;
            }
            match numbers.get(&id) {
                Some(&NONE) => return Err(BuildError::Invalid("a commit is its own ancestor")),
                Some(_) => continue,
                None if numbers.len() + commits.first as usize >= OCTOPUS as usize => {
                    return Err(BuildError::TooLarge);
                }
                None => {}
            }
            let (mut name, mut parents) = (Vec::new(), Vec::new());
            history.commit_name(&id, &mut name);
            let known = base.find(&name);
            numbers.insert(id.clone(), known.unwrap_or(NONE));
            if known.is_none() {
                history.parents(&id, &mut parents).map_err(BuildError::History)?;
                stack.push((id, Some((name.into(), parents[..].into()))));
                stack.extend(parents.into_iter().rev().map(|parent| (parent, None)));
                if numbers.len().is_multiple_of(COMMITS_PER_REPORT) {
                    pool.report_found(numbers.len().min(most));
                }
            }
        }
        if commits.list.windows(2).any(|pair| pair[0].name.len() != pair[1].name.len()) {
            return Err(BuildError::Invalid("the names of commits differ in length"));
        }
        commits.number_in_chains();
        Ok(commits)
    }

    /// Renumbers commits that are numbered by rank.
    ///
    /// A chain goes on into the child that has the most descendants along first parents: a
    /// heavy-path decomposition. Leaving a chain so at least doubles that count, and the way from
    /// any commit to its root crosses few chains.
    fn number_in_chains(&mut self) {
        let (first, len) = (self.first, self.list.len());
        let (mut sizes, mut heaviest) = (vec![1u32; len], vec![None::<usize>; len]);
        for (child, commit) in self.list.iter().enumerate().rev() {
            if let Some(parent) = commit.parent_numbers.first().and_then(|n| n.checked_sub(first)) {
                let parent = parent as usize;
                sizes[parent] += sizes[child];
                if heaviest[parent].is_none_or(|other| sizes[other] <= sizes[child]) {
                    heaviest[parent] = Some(child);
                }
            }
        }
        let (mut numbers, mut next) = (vec![NONE; len], first);
        for start in 0..len {
            let (chain, unplaced) = (next, (numbers[start] == NONE).then_some(start));
            for nth in std::iter::successors(unplaced, |&nth| heaviest[nth]) {
                (numbers[nth], self.list[nth].chain) = (next, chain);
                next += 1;
            }
        }
        let renumber = |rank: u32| rank.checked_sub(first).map_or(rank, |n| numbers[n as usize]);
        for parent in self.list.iter_mut().flat_map(|commit| &mut commit.parent_numbers) {
            *parent = renumber(*parent);
        }
        self.list.sort_by_cached_key(|commit| renumber(commit.rank));
    }
}
