//! The commits that changed a file, found backward and listed forward.

use std::collections::BinaryHeap;
use std::collections::hash_map::Entry;

use foldhash::HashMap;

use crate::changes::Changes;
use crate::walk::{Lineage, Steps};
use crate::{BlameError, FileOf, History, Options};

/// A file as a commit left it that changed it, or at which the walk stopped.
pub(super) struct Version<H: History + ?Sized> {
    pub(super) file: FileOf<H>,
    /// The places of its predecessors in the list.
    pub(super) parents: Vec<usize>,
    pub(super) is_boundary: bool,
}

/// What is known of a file that the walk has met.
enum Visit<H: History + ?Sized> {
    Waiting(FileOf<H>),
    /// It is unchanged since that other visit.
    Same(usize),
    /// Its parents are visits too.
    Changed(Box<Version<H>>),
    /// Its predecessors are being listed.
    Open,
    /// It has this place in the list.
    Listed(usize),
}

struct Walk<'a, H: History + ?Sized> {
    history: &'a mut H,
    visits: Vec<Visit<H>>,
    numbers: HashMap<(H::Commit, H::Path), usize>,
    /// Newest first, as the caches of a history expect.
    queue: BinaryHeap<(i64, usize)>,
}

/// Every version that `file` descends from, parents first, and last its own. The way from each to
/// the next is that of a blame by lines, but is followed whether or not any line takes it.
pub(super) fn versions<H: History + ?Sized>(
    history: &mut H,
    file: &FileOf<H>,
    options: &Options,
    changes: Option<&Changes<H>>,
) -> Result<Vec<Version<H>>, BlameError<H::Error>> {
    let (visits, numbers, queue) = Default::default();
    let mut walk = Walk { history, visits, numbers, queue };
    let mut steps = Steps::new(options, changes, true);
    walk.meet(file.clone())?;
    while let Some((_, number)) = walk.queue.pop() {
        let Visit::Waiting(file) = std::mem::replace(&mut walk.visits[number], Visit::Open) else {
            unreachable!("a file is queued once");
        };
        let lineage = steps.lineage(walk.history, &file)?;
        let is_boundary = matches!(lineage, Lineage::Boundary);
        let olds = match lineage {
            Lineage::Same(same) => {
                walk.visits[number] = Visit::Same(walk.meet(same)?);
                continue;
            }
            Lineage::Changed(parents) => parents,
            Lineage::Boundary => Vec::new(),
        };
        let olds = olds.into_iter().filter_map(|parent| parent.file);
        let parents = olds.map(|old| walk.meet(old)).collect::<Result<_, _>>()?;
        walk.visits[number] = Visit::Changed(Box::new(Version { file, parents, is_boundary }));
    }
    parents_first(walk.visits).ok_or(BlameError::Cycle)
}

impl<H: History + ?Sized> Walk<'_, H> {
    fn meet(&mut self, file: FileOf<H>) -> Result<usize, H::Error> {
        Ok(match self.numbers.entry((file.commit.clone(), file.path.clone())) {
            Entry::Occupied(known) => *known.get(),
            Entry::Vacant(entry) => {
                let number = self.visits.len();
                self.queue.push((self.history.time(&file.commit)?, number));
                self.visits.push(Visit::Waiting(file));
                *entry.insert(number)
            }
        })
    }
}

/// The versions in the order in which a depth-first search from the first visit leaves them, or
/// `None` if there is a cycle. That order depends on no clock, and on no shortcut of the walk.
fn parents_first<H: History + ?Sized>(mut visits: Vec<Visit<H>>) -> Option<Vec<Version<H>>> {
    let mut list = Vec::new();
    // Each open visit, and how many of its predecessors have their place.
    let mut stack = vec![(0, std::mem::replace(&mut visits[0], Visit::Open), 0)];
    while let Some((_, visit, done)) = stack.last_mut() {
        let predecessors = match visit {
            Visit::Same(same) => std::slice::from_mut(same),
            Visit::Changed(version) => &mut version.parents[..],
            _ => return None,
        };
        match predecessors.get_mut(*done) {
            Some(next) => match visits[*next] {
                Visit::Listed(place) => (*next, *done) = (place, *done + 1),
                _ => {
                    let next = *next;
                    stack.push((next, std::mem::replace(&mut visits[next], Visit::Open), 0));
                }
            },
            None => match stack.pop()? {
                (number, Visit::Same(place), _) => visits[number] = Visit::Listed(place),
                (number, Visit::Changed(version), _) => {
                    visits[number] = Visit::Listed(list.len());
                    list.push(*version);
                }
                _ => return None,
            },
        }
    }
    Some(list)
}
