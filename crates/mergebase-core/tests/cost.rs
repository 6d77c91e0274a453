//! Bounds on work, counted in commits visited, and graphs too deep or wide for a naive method.

use std::convert::Infallible;

use mergebase_core::{Dag, Graph, Walker};

/// A graph given by a rule, in which parents have lower numbers than their children.
struct Rule<F> {
    parents: F,
    has_generations: bool,
}

impl<F: Fn(u64) -> Vec<u64>> Graph for Rule<F> {
    type Id = u64;
    type Error = Infallible;

    fn parents(&mut self, commit: u64, parents: &mut Vec<u64>) -> Result<(), Infallible> {
        parents.extend((self.parents)(commit));
        Ok(())
    }

    fn generation(&mut self, commit: u64) -> Result<Option<u64>, Infallible> {
        Ok(self.has_generations.then_some(commit))
    }

    fn time(&mut self, commit: u64) -> Result<i64, Infallible> {
        Ok(commit as i64)
    }
}

fn chain(commit: u64) -> Vec<u64> {
    commit.checked_sub(1).into_iter().collect()
}

/// Each of a rung's two commits has both of the rung below as parents.
fn ladder(commit: u64) -> Vec<u64> {
    if commit < 2 { vec![] } else { vec![commit / 2 * 2 - 2, commit / 2 * 2 - 1] }
}

#[test]
fn queries_near_the_tips_do_not_read_a_huge_history() {
    const TOP: u64 = 1 << 40;
    for has_generations in [true, false] {
        let mut walker = Walker::new(Rule { parents: ladder, has_generations });
        assert_eq!(walker.merge_bases(TOP, TOP + 1), Ok(vec![TOP - 1, TOP - 2]));
        assert_eq!(walker.octopus_bases(&[TOP, TOP + 1, TOP - 1]), Ok(vec![TOP - 1]));
        assert_eq!(walker.is_ancestor(TOP, TOP + 1), Ok(false));
        assert_eq!(walker.is_ancestor(TOP + 1, TOP - 4), Ok(false));
        assert_eq!(walker.independent(&[TOP - 3, TOP, TOP + 1]), Ok(vec![TOP, TOP + 1]));
        assert_eq!(walker.difference(&[TOP], &[TOP - 2]), Ok(vec![TOP, TOP - 1]));
        assert_eq!(walker.ahead_behind(TOP, TOP + 1).unwrap().behind, 1);
        assert!(walker.visited() < 60, "{}", walker.visited());
    }
}

#[test]
fn the_walk_stops_when_one_side_has_nothing_left() {
    // 1002 merges 1000 with the ancient commit 1, and 1001 is a topic on 1000.
    let parents = |commit| if commit == 1002 { vec![1000, 1] } else { chain(commit) };
    let mut walker = Walker::new(Rule { parents, has_generations: true });
    assert_eq!(walker.merge_bases(1002, 1001), Ok(vec![1000]));
    assert_eq!(walker.visited(), 3);
}

#[test]
fn many_candidates_are_pruned_in_one_walk() {
    const WIDTH: u64 = 20_000;
    let parents = |commit| match commit {
        0 => vec![],
        1..=WIDTH => vec![0],
        _ => (1..=WIDTH).collect(),
    };
    let middle: Vec<_> = (1..=WIDTH).collect();
    for has_generations in [true, false] {
        let mut walker = Walker::new(Rule { parents, has_generations });
        assert_eq!(walker.merge_bases(WIDTH + 1, WIDTH + 2).unwrap().len(), middle.len());
        assert_eq!(walker.independent(&middle).as_ref(), Ok(&middle));
        assert!(walker.visited() < 4 * WIDTH, "{}", walker.visited());
    }
}

#[test]
fn an_octopus_of_many_tips_does_not_walk_from_each_to_the_base() {
    let tips: Vec<_> = (0..4096).collect();
    let mut walker = Walker::new(Rule { parents: chain, has_generations: true });
    assert_eq!(walker.octopus_bases(&tips), Ok(vec![0]));
    assert!(walker.visited() < 4096 * 12, "{}", walker.visited());
}

#[test]
fn a_deep_history_can_be_added_in_any_order() {
    const DEPTH: u64 = 40_000;
    let orders: [fn(u64) -> u64; 4] =
        [|i| i, |i| DEPTH - 1 - i, |i| i ^ 1, |i| (DEPTH - 1 - i) ^ 1];
    for order in orders {
        let mut dag = Dag::new();
        (0..DEPTH).map(order).for_each(|commit| dag.insert(commit, chain(commit)).unwrap());
        assert_eq!(dag.ahead_behind(&(DEPTH - 1), &0).unwrap().ahead as u64, DEPTH - 1);
        let message = dag.insert(0, [DEPTH - 1]).unwrap_err().to_string();
        assert!(message.ends_with("39981 -> (39980 more) -> 0"), "{message}");
    }
}
