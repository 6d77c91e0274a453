//! Every query beside its definition, on generated graphs.

use std::collections::BTreeSet;
use std::convert::Infallible;

use fastrand::Rng;
use mergebase_core::{Dag, Error, Graph, Index, Walker};

type Set = BTreeSet<usize>;

/// Commits are numbered with parents first.
#[derive(Clone, Debug)]
struct Model {
    parents: Vec<Vec<usize>>,
    times: Vec<i64>,
    generations: Vec<Option<u64>>,
    ancestors: Vec<Set>,
}

impl Model {
    /// A graph with criss-crosses, octopuses and several roots, whose clocks may be right, stopped,
    /// skewed or random, and whose generations cover none, part or all of it.
    fn generate(rng: &mut Rng, size: usize) -> Self {
        let (reach, clock) = (rng.usize(1..=size), rng.u8(..4));
        let numbered = [0, rng.usize(..=size), size][rng.usize(..3)];
        let (parents, times, generations, ancestors) = Default::default();
        let mut model = Self { parents, times, generations, ancestors };
        for commit in 0..size {
            let count =
                if commit == 0 { 0 } else { [0, 1, 1, 1, 2, 2, 2, 2, 3, 5][rng.usize(..10)] };
            let parents: Vec<_> =
                (0..count).map(|_| rng.usize(commit.saturating_sub(reach)..commit)).collect();
            let inherited = parents.iter().flat_map(|&parent| &model.ancestors[parent]);
            model.ancestors.push(inherited.copied().chain([commit]).collect());
            let level = parents.iter().filter_map(|&parent| model.generations[parent]).max();
            model.generations.push((commit < numbered).then(|| level.map_or(0, |l| l + 1)));
            let now = commit as i64;
            model.times.push([now, 0, now + rng.i64(-6..6), rng.i64(-9..9)][usize::from(clock)]);
            model.parents.push(parents);
        }
        model
    }

    fn history(&self, tips: &[usize]) -> Set {
        tips.iter().flat_map(|&tip| &self.ancestors[tip]).copied().collect()
    }

    fn best(&self, set: &Set) -> Vec<usize> {
        let dominated = |c: &usize| set.iter().any(|o| o != c && self.ancestors[*o].contains(c));
        set.iter().copied().filter(|commit| !dominated(commit)).collect()
    }

    fn bases(&self, one: usize, others: &[usize]) -> Vec<usize> {
        self.best(&(&self.ancestors[one] & &self.history(others)))
    }

    fn octopus(&self, tips: &[usize]) -> Vec<usize> {
        let common = tips.iter().map(|&tip| self.ancestors[tip].clone()).reduce(|a, b| &a & &b);
        self.best(&common.unwrap_or_default())
    }

    fn independent(&self, tips: &[usize]) -> Vec<usize> {
        let mut best: Set = self.best(&tips.iter().copied().collect()).into_iter().collect();
        tips.iter().copied().filter(|tip| best.remove(tip)).collect()
    }

    fn difference(&self, include: &[usize], exclude: &[usize]) -> Vec<usize> {
        (&self.history(include) - &self.history(exclude)).into_iter().collect()
    }

    fn counts(&self, x: usize, y: usize) -> (usize, usize) {
        (self.difference(&[x], &[y]).len(), self.difference(&[y], &[x]).len())
    }

    /// Two commits and two lists of commits. Now and then a list outgrows a word of colours.
    fn query(&self, rng: &mut Rng) -> (usize, usize, Vec<usize>, Vec<usize>) {
        let size = self.parents.len();
        let lengths = [if rng.u8(..8) == 0 { rng.usize(..=size) } else { rng.usize(..5) }, 2];
        let [xs, ys] = lengths.map(|length| (0..length).map(|_| rng.usize(..size)).collect());
        (rng.usize(..size), rng.usize(..size), xs, ys)
    }
}

impl Graph for &Model {
    type Id = usize;
    type Error = Infallible;

    fn parents(&mut self, commit: usize, parents: &mut Vec<usize>) -> Result<(), Infallible> {
        parents.extend(&self.parents[commit]);
        Ok(())
    }

    fn generation(&mut self, commit: usize) -> Result<Option<u64>, Infallible> {
        Ok(self.generations[commit])
    }

    fn time(&mut self, commit: usize) -> Result<i64, Infallible> {
        Ok(self.times[commit])
    }
}

fn sorted<E>(answer: Result<Vec<usize>, E>) -> Vec<usize> {
    let mut commits = answer.ok().unwrap();
    commits.sort_unstable();
    commits
}

fn owned(answer: Result<Vec<&usize>, Error<usize>>) -> Vec<usize> {
    answer.unwrap().into_iter().copied().collect()
}

fn models(count: u64) -> impl Iterator<Item = (u64, Rng, Model)> {
    (0..count).map(|seed| {
        let mut rng = Rng::with_seed(seed);
        let size = if seed % 50 == 0 { 160 } else { rng.usize(1..32) };
        let model = Model::generate(&mut rng, size);
        (seed, rng, model)
    })
}

#[test]
fn a_walker_follows_the_definitions() {
    for (seed, mut rng, model) in models(1500) {
        let mut walker = Walker::new(&model);
        for _ in 0..12 {
            let (x, y, xs, ys) = model.query(&mut rng);
            let case = (seed, x, y, &xs, &ys);
            assert_eq!(sorted(walker.merge_bases(x, y)), model.bases(x, &[y]), "{case:?}");
            assert_eq!(sorted(walker.merge_bases_many(x, &xs)), model.bases(x, &xs), "{case:?}");
            let first = walker.merge_bases_many(x, &xs).map(|bases| bases.first().copied());
            assert_eq!(walker.merge_base(x, &xs), first, "{case:?}");
            assert_eq!(sorted(walker.octopus_bases(&xs)), model.octopus(&xs), "{case:?}");
            assert_eq!(walker.is_ancestor(x, y), Ok(model.ancestors[y].contains(&x)), "{case:?}");
            assert_eq!(walker.independent(&xs), Ok(model.independent(&xs)), "{case:?}");
            assert_eq!(sorted(walker.difference(&xs, &ys)), model.difference(&xs, &ys), "{case:?}");
            let Ok(counts) = walker.ahead_behind(x, y);
            assert_eq!((counts.ahead, counts.behind), model.counts(x, y), "{case:?}");
        }
    }
}

#[test]
fn a_dag_follows_the_definitions_however_it_was_built() {
    for (seed, mut rng, model) in models(600) {
        let mut entries: Vec<_> = model.parents.iter().cloned().enumerate().collect();
        match rng.u8(..4) {
            0 => {}
            1 => entries.reverse(),
            _ => rng.shuffle(&mut entries),
        }
        let later = entries.split_off([0, entries.len() / 2, entries.len()][rng.usize(..3)]);
        let mut dag = Dag::from_parents(entries).unwrap();
        later.into_iter().for_each(|(commit, parents)| dag.insert(commit, parents).unwrap());
        for _ in 0..12 {
            let (x, y, xs, ys) = model.query(&mut rng);
            let case = (seed, x, y, &xs, &ys);
            assert!(dag.parents(&x).unwrap().eq(&model.parents[x]), "{case:?}");
            assert_eq!(owned(dag.merge_bases(&x, &y)), model.bases(x, &[y]), "{case:?}");
            assert_eq!(owned(dag.merge_bases_many(&x, &xs)), model.bases(x, &xs), "{case:?}");
            assert_eq!(owned(dag.octopus_bases(&xs)), model.octopus(&xs), "{case:?}");
            assert_eq!(dag.is_ancestor(&x, &y), Ok(model.ancestors[y].contains(&x)), "{case:?}");
            assert_eq!(owned(dag.independent(&xs)), model.independent(&xs), "{case:?}");
            let counts = dag.ahead_behind(&x, &y).unwrap();
            assert_eq!((counts.ahead, counts.behind), model.counts(x, y), "{case:?}");

            let only = owned(dag.difference(&xs, &ys));
            for (place, &commit) in only.iter().enumerate() {
                assert!(
                    !only[..place].iter().any(|c| model.parents[commit].contains(c)),
                    "{case:?}"
                );
            }
            assert_eq!(sorted(Ok::<_, ()>(only)), model.difference(&xs, &ys), "{case:?}");
        }
    }
}

#[test]
fn an_index_follows_the_definitions_as_it_grows() {
    for (seed, mut rng, model) in models(600) {
        let mut index = Index::new();
        for _ in 0..12 {
            let (x, y, xs, _) = model.query(&mut rng);
            let case = (seed, x, y, &xs);
            let Ok(()) = [x, y].iter().chain(&xs).try_for_each(|&tip| index.add(&model, tip));
            let bases = index.merge_bases_many(x, &xs).ok_or(());
            assert_eq!(sorted(bases), model.bases(x, &xs), "{case:?}");
            assert_eq!(index.is_ancestor(x, y), Some(model.ancestors[y].contains(&x)), "{case:?}");
        }
    }
}

#[test]
fn an_index_leaves_out_what_leads_to_a_cycle() {
    let mut model = Model::generate(&mut Rng::with_seed(0), 5);
    model.parents = vec![vec![], vec![0, 2], vec![1], vec![2], vec![0]];
    let mut index = Index::new();
    let Ok(()) = [3, 4, 1].into_iter().try_for_each(|tip| index.add(&model, tip));
    assert_eq!([1, 2, 3, 4].map(|tip| index.is_ancestor(0, tip)), [None, None, None, Some(true)]);
}

#[test]
fn every_cycle_is_named_and_changes_nothing() {
    for (seed, mut rng, model) in models(600) {
        let tip = rng.usize(..model.parents.len());
        let root = *model.ancestors[tip].first().unwrap();
        let mut parents = model.parents.clone();
        let mut dag = Dag::from_parents(parents.iter().cloned().enumerate()).unwrap();
        let before = format!("{dag:?}");
        parents[root] = vec![usize::MAX, tip];

        let inserted = dag.insert(root, parents[root].clone()).unwrap_err();
        assert_eq!(format!("{dag:?}"), before, "{seed}");
        assert_eq!(owned(dag.merge_bases(&root, &tip)), [root], "{seed}");
        let built = Dag::from_parents(parents.iter().cloned().enumerate()).unwrap_err();
        for error in [inserted, built] {
            let Error::Cycle(cycle) = error else { panic!("{seed}: {error}") };
            assert_eq!(cycle[0], root, "{seed}");
            let next = cycle.iter().cycle().skip(1);
            assert!(cycle.iter().zip(next).all(|(&c, next)| parents[c].contains(next)), "{seed}");
        }
    }
}

#[test]
fn generations_seen_to_be_wrong_are_ignored() {
    for (seed, mut rng, mut model) in models(200) {
        // The walk must begin with the last commit, which is not above its parent.
        let (last, (_, y, ..)) = (model.parents.len() - 1, model.query(&mut rng));
        let Some(&parent) = model.parents[last].first().filter(|&&p| y != last && y != p) else {
            continue;
        };
        model.generations.iter_mut().for_each(|generation| *generation = Some(rng.u64(..9)));
        model.generations[last] = Some(9);
        model.generations[parent] = Some(9);
        let mut walker = Walker::new(&model);
        assert_eq!(sorted(walker.merge_bases(last, y)), model.bases(last, &[y]), "{seed}");
        assert!(!walker.trusts_generations(), "{seed}");
    }
}
