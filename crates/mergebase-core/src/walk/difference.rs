//! The commits in one history and not in another.

use foldhash::HashSet;

use super::frontier::{Colors, Frontier, Visit};
use super::reach;
use super::reader::{Reader, Step};
use crate::Graph;

pub(super) const LEFT: Colors = 1;
pub(super) const RIGHT: Colors = 2;

/// The commits that only one side reaches, for each side in `wanted`, with that side as colour.
pub(super) fn exclusive<G: Graph>(
    reader: &mut Reader<G>,
    left: &[G::Id],
    right: &[G::Id],
    wanted: &[Colors],
) -> Step<Vec<Visit<G::Id>>, G> {
    let mut frontier = Frontier::new(|colors| usize::from(wanted.contains(&colors)));
    frontier.start(reader, left, LEFT)?;
    frontier.start(reader, right, RIGHT)?;
    let mut found = Vec::new();
    let mut saw_skew = false;
    loop {
        while frontier.holds(1) || (saw_skew && !frontier.is_ordered()) {
            let Some(visit) = frontier.pop() else { break };
            if wanted.contains(&visit.colors) {
                found.push(visit);
            }
            frontier.spread(reader, &visit, visit.colors)?;
        }
        found.retain(|visit| frontier.colors(visit) == visit.colors);
        if frontier.is_ordered() {
            return Ok(found);
        }
        // Under clock skew, what is still queued may lead to a commit that was counted too soon.
        let queued: Vec<_> = frontier.queued().collect();
        let lowest = lowest(reader, &found)?;
        if lowest.is_empty() || reach::reached(reader, &lowest, &queued, 1)?.is_empty() {
            return Ok(found);
        }
        saw_skew = true;
    }
}

/// Those with no parent among the others. Whatever reaches any of `visits` reaches one of these.
fn lowest<G: Graph>(reader: &mut Reader<G>, visits: &[Visit<G::Id>]) -> Step<Vec<G::Id>, G> {
    let all: HashSet<_> = visits.iter().map(|visit| visit.commit).collect();
    let (mut lowest, mut parents) = (Vec::new(), Vec::new());
    for visit in visits {
        reader.parents(visit.commit, &mut parents)?;
        if !parents.iter().any(|parent| all.contains(parent)) {
            lowest.push(visit.commit);
        }
    }
    Ok(lowest)
}
