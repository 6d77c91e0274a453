//! Replicas of one history, and the exchange of revisions between them.
//!
//! Replicas add the same revisions in different orders. So no answer may depend on that order, and
//! whatever needs one takes [`History::rank`].

use std::borrow::Borrow;
use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

use super::saved::{digest, parts};
use super::store::{Cursor, Index};
use super::{Error, History};

impl<Id> History<Id> {
    /// The revisions that are no other's parent, sorted. With several, there is a merge to make.
    pub fn heads(&self) -> impl DoubleEndedIterator<Item = &Id> + ExactSizeIterator {
        self.heads.iter()
    }

    /// Sorts a revision after its ancestors, and in the same place on every replica.
    pub(super) fn rank(&self, index: Index) -> (u32, &Id) {
        (self.store.revisions[index].depth, &self.ids[index])
    }
}

impl<Id: Ord + Clone + Display> History<Id> {
    /// Adds the revisions of `other` that this history lacks, and returns how many those are.
    ///
    /// Replicas that hold the same revisions give the same answers, in whatever order they got them.
    ///
    /// ```
    /// use textmerge::document::History;
    ///
    /// let mut laptop = History::new();
    /// laptop.add("start", [], "Tea\nis\ngood\n")?;
    /// let mut phone = laptop.clone();
    /// laptop.add("laptop-1", ["start"], "Coffee\nis\ngood\n")?;
    /// phone.add("phone-1", ["start"], "Tea\nis\nhot\n")?;
    ///
    /// assert_eq!((laptop.join(&phone)?, phone.join(&laptop)?), (1, 1));
    /// assert!(phone.heads().eq(&["laptop-1", "phone-1"]));
    /// # Ok::<(), textmerge::document::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`Error::DuplicateRevision`] if the two use one id for different revisions, or
    /// [`Error::OtherPairing`]. Nothing is added then.
    pub fn join(&mut self, other: &Self) -> Result<usize, Error> {
        let saved = other.saved(0..other.ids.len(), Id::clone);
        self.whole_or_not_at_all(|history| history.load(saved, &mut Cursor::default()))
    }

    /// As [`join`](Self::join), for a saved history or for what [`write_log`](Self::write_log) or
    /// [`append_json`](Self::append_json) wrote.
    ///
    /// # Errors
    ///
    /// Those of `join` and of [`read_json`](Self::read_json). Nothing is added then.
    pub fn join_json<'de>(&mut self, log: &'de [u8]) -> Result<usize, Error>
    where
        Id: Deserialize<'de>,
    {
        let cursor = &mut Cursor::default();
        self.whole_or_not_at_all(|history| {
            parts(log).try_for_each(|part| history.load_part(part?, cursor))
        })
    }

    /// Writes, as one line of JSON, the revisions that a replica with the heads `known` may lack.
    /// A head that is not in this history is passed over. The line has digests of those heads and of
    /// the parents that it leaves out, so that a join fails if one id names two texts.
    ///
    /// With no heads that is the whole history, in the same bytes on every replica that has it.
    ///
    /// # Errors
    ///
    /// Those of `out`.
    pub fn write_log<'a, Q: Ord + ?Sized + 'a>(
        &self,
        known: impl IntoIterator<Item = &'a Q>,
        out: impl Write,
    ) -> io::Result<()>
    where
        Id: Borrow<Q> + Serialize,
    {
        let (mut is_known, mut lacking) = (vec![false; self.ids.len()], Vec::new());
        let mut shared = Vec::from_iter(known.into_iter().filter_map(|id| self.indexes.get(id)));
        shared.iter().for_each(|&&index| is_known[index] = true);
        for (index, revision) in self.store.revisions.iter().enumerate().rev() {
            match is_known[index] {
                true => revision.parents.iter().for_each(|&parent| is_known[parent] = true),
                false => lacking.push(index),
            }
        }
        lacking.sort_by_key(|&index| self.rank(index));
        let parents = lacking.iter().flat_map(|&index| &self.store.revisions[index].parents);
        shared.extend(parents.filter(|&&parent| is_known[parent]));
        let shared =
            BTreeMap::from_iter(shared.into_iter().map(|&index| (&self.ids[index], index)));
        let text = |index| self.store.text(index, &mut Cursor::default());
        let shared = shared.into_iter().map(|(id, index)| (id, digest(&text(index)))).collect();
        self.saved(lacking, |id| id).write_line(shared, out)
    }

    /// Returns how many revisions `add` added, and takes them back if it fails.
    fn whole_or_not_at_all(
        &mut self,
        add: impl FnOnce(&mut Self) -> Result<(), Error>,
    ) -> Result<usize, Error> {
        let (len, heads) = (self.ids.len(), self.heads.clone());
        if let Err(error) = add(self) {
            self.ids.drain(len..).for_each(|id| _ = self.indexes.remove(&id));
            self.store.truncate(len);
            self.heads = heads;
            return Err(error);
        }
        Ok(self.ids.len() - len)
    }
}
