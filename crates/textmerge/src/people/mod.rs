//! Who is one person, and who is a program. Reports, reviews and the legend of a word blame all ask
//! here, so that they agree.

#[cfg(feature = "git")]
mod aliases;
#[cfg(feature = "git")]
mod bots;
#[cfg(feature = "git")]
mod variants;

use std::ops::Index;

#[cfg(feature = "git")]
pub(crate) use aliases::{Aliases, Joined, Role, Roster};
#[cfg(feature = "git")]
pub(crate) use bots::{is_agent, is_bot};
use foldhash::HashMap;

use crate::output::text::readable;

/// One author among those of a report.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AuthorId(pub(crate) usize);

#[derive(Clone, Debug)]
pub(crate) struct Person {
    pub(crate) name: String,
    /// Sorted, and none of them empty.
    pub(crate) emails: Vec<String>,
}

/// Some people by number. Each has one name, and may have several addresses. For git's signatures,
/// that name comes from `Aliases`.
#[derive(Clone, Debug, Default)]
pub(crate) struct People {
    all: Vec<Person>,
    by_name: HashMap<String, AuthorId>,
}

impl People {
    /// The person who signs as `name` and `email`. A byte that is not UTF-8 becomes text like `\xe9`.
    pub(crate) fn identify(&mut self, name: &[u8], email: &[u8]) -> AuthorId {
        let id = *self.by_name.entry(readable(name)).or_insert_with_key(|name| {
            self.all.push(Person { name: name.clone(), emails: Vec::new() });
            AuthorId(self.all.len() - 1)
        });
        let (emails, email) = (&mut self.all[id.0].emails, readable(email));
        if !email.is_empty()
            && let Err(place) = emails.binary_search(&email)
        {
            emails.insert(place, email);
        }
        id
    }

    /// Everyone, in the order of their [`AuthorId`]s.
    pub(crate) fn all(&self) -> &[Person] {
        &self.all
    }
}

impl Index<AuthorId> for People {
    type Output = Person;

    fn index(&self, id: AuthorId) -> &Person {
        &self.all[id.0]
    }
}
