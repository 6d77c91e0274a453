//! A SARIF log that has been compared with an earlier one.

use std::fmt;

use crate::formats::Shifted;

/// How a result stands to the earlier scan. It displays as SARIF's `baselineState`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BaselineState {
    /// The earlier scan did not have it.
    New,
    /// The earlier scan had it, wherever it was then.
    Unchanged,
    /// The earlier scan had it with another message or level.
    Updated,
    /// Only the earlier scan has it.
    Absent,
}

impl fmt::Display for BaselineState {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::New => "new",
            Self::Unchanged => "unchanged",
            Self::Updated => "updated",
            Self::Absent => "absent",
        })
    }
}

/// The result of [`Tracker::baseline`](crate::git::Tracker::baseline).
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Baselined {
    pub(super) log: Shifted,
    pub(super) counts: [usize; 4],
    pub(super) new: Vec<String>,
}

impl Baselined {
    /// The new log, with a `baselineState` on each result, and the notes about both logs.
    pub fn log(&self) -> &Shifted {
        &self.log
    }

    /// How many results have `state`.
    pub fn count(&self, state: BaselineState) -> usize {
        self.counts[state as usize]
    }

    /// Each new result as a compiler would print it: `src/app.py:12: F401 unused import`.
    pub fn new_results(&self) -> impl Iterator<Item = &str> {
        self.new.iter().map(String::as_str)
    }
}
