//! The authorship of each revision's words, worked out when it is first asked.

use std::sync::{Mutex, MutexGuard};

use blame_core::words::{Authorship, Syntax, Tracker};

use super::store::{Cursor, Index, Store};

/// The authorship of the first revisions. A history that is never asked for words pays nothing.
#[derive(Debug, Default)]
pub(super) struct Words {
    syntax: Syntax,
    known: Box<Mutex<Option<Known>>>,
}

#[derive(Debug, Clone)]
struct Known {
    tracker: Tracker,
    revisions: Vec<Authorship>,
}

impl Clone for Words {
    fn clone(&self) -> Self {
        Self { syntax: self.syntax, known: Box::new(Mutex::new(self.lock().clone())) }
    }
}

impl Words {
    pub(super) fn new(syntax: Syntax) -> Self {
        Self { syntax, ..Self::default() }
    }

    fn lock(&self) -> MutexGuard<'_, Option<Known>> {
        self.known.lock().unwrap_or_else(std::sync::PoisonError::into_inner)
    }

    /// Revisions are taken in the order of adding, so no answer depends on earlier questions.
    pub(super) fn authorship(&self, store: &Store, wanted: Index) -> Authorship {
        let mut known = self.lock();
        let Known { tracker, revisions } = known.get_or_insert_with(|| Known {
            tracker: Tracker::new(self.syntax),
            revisions: Vec::new(),
        });
        let (mut cursor, mut last) = (Cursor::default(), None::<(Index, String)>);
        for index in revisions.len()..=wanted {
            let parents = &store.revisions[index].parents;
            let text_of = |&parent| match last.take_if(|(index, _)| *index == parent) {
                Some((_, text)) => text,
                None => store.text(parent, &mut cursor),
            };
            let olds: Vec<_> = parents.iter().map(text_of).collect();
            let parents = parents.iter().zip(&olds);
            let parents: Vec<_> =
                parents.map(|(&at, old)| revisions[at].as_parent(old.as_bytes())).collect();
            let text = store.text(index, &mut cursor);
            let authorship = tracker.add(&parents, text.as_bytes());
            revisions.push(authorship);
            last = Some((index, text));
        }
        revisions[wanted].clone()
    }
}
