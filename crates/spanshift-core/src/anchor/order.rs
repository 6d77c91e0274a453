//! Which links kept their order, and which moved.

use super::links::Link;

/// Marks as moved every link outside the chain, in order in both texts, that holds the most tokens.
/// `links` are in the order of the old text.
pub(super) fn mark_moved(links: &mut [Link]) {
    let mut starts: Vec<_> = links.iter().map(|link| link.at.new.start).collect();
    if starts.is_sorted() {
        return links.iter_mut().for_each(|link| link.moved = false);
    }
    starts.sort_unstable();
    // A Fenwick tree over the order in the new text: the heaviest chain that ends before a rank,
    // and its last link.
    let mut tree = vec![(0, None); links.len() + 1];
    let heaviest_before = |tree: &[(usize, Option<usize>)], rank: usize| {
        let nodes = std::iter::successors(Some(rank), |&at| (at > 0).then(|| at & (at - 1)));
        nodes.map(|at| tree[at]).max().unwrap_or_default()
    };
    let mut previous = Vec::with_capacity(links.len());
    for (index, link) in links.iter_mut().enumerate() {
        link.moved = true;
        let rank = starts.partition_point(|&start| start < link.at.new.start);
        let (weight, last) = heaviest_before(&tree, rank);
        previous.push(last);
        let mut at = rank + 1;
        while let Some(node) = tree.get_mut(at) {
            *node = (weight + link.at.old.len(), Some(index)).max(*node);
            at += at & at.wrapping_neg();
        }
    }
    let last = heaviest_before(&tree, links.len()).1;
    for index in std::iter::successors(last, |&index| previous[index]) {
        links[index].moved = false;
    }
}
