//! Numbers that put children before parents under any clock.

use std::collections::HashMap;

use crate::{BlameError, History};

/// Each commit's [`generation`](History::generation), worked out where the history has none.
pub(super) struct Generations<H: History + ?Sized> {
    /// `None` while the commit's ancestors are being numbered.
    known: HashMap<H::Commit, Option<u64>>,
}

impl<H: History + ?Sized> Generations<H> {
    pub(super) fn new() -> Self {
        Self { known: HashMap::new() }
    }

    /// The generation of `commit`, which a history without a cycle has below that of its `child`.
    pub(super) fn below(
        &mut self,
        child: u64,
        history: &mut H,
        commit: &H::Commit,
    ) -> Result<u64, BlameError<H::Error>> {
        let generation = match self.get(history, commit)? {
            Some(generation) => Some(generation),
            None => self.number(history, commit)?,
        };
        generation.filter(|&generation| generation < child).ok_or(BlameError::Cycle)
    }

    fn get(&self, history: &mut H, commit: &H::Commit) -> Result<Option<u64>, H::Error> {
        Ok(history.generation(commit)?.or_else(|| self.known.get(commit).copied().flatten()))
    }

    /// Numbers `tip` and its ancestors, parents first. Gives `None` on a cycle.
    fn number(&mut self, history: &mut H, tip: &H::Commit) -> Result<Option<u64>, H::Error> {
        let (mut path, mut parents) = (vec![tip.clone()], Vec::new());
        'path: while let Some(commit) = path.last().cloned() {
            let mut generation = history.time(&commit)?.max(1) as u64;
            parents.clear();
            history.parents(&commit, &mut parents)?;
            for parent in &parents {
                match self.get(history, parent)? {
                    Some(below) => generation = generation.max(below.saturating_add(1)),
                    None if self.known.insert(parent.clone(), None).is_some() => return Ok(None),
                    None => {
                        path.push(parent.clone());
                        continue 'path;
                    }
                }
            }
            self.known.insert(commit, Some(generation));
            path.pop();
        }
        self.get(history, tip)
    }
}
