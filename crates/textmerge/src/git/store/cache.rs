//! Recently rebuilt objects, so that a delta's base is at hand.

use std::collections::VecDeque;

use foldhash::HashMap;

use super::Object;

/// An entry's place: the number of its pack, and its offset there.
pub(super) type Key = (u32, u64);

/// Evicts in order of arrival, but gives an object that was used since a second round.
#[derive(Default)]
pub(super) struct Cache {
    objects: HashMap<Key, (Object, bool)>,
    order: VecDeque<Key>,
    bytes: usize,
    pub(super) budget: usize,
}

impl Cache {
    /// What an entry costs beside its object's bytes.
    const OVERHEAD: usize = 128;

    pub(super) fn get(&mut self, key: Key) -> Option<Object> {
        let (object, used) = self.objects.get_mut(&key)?;
        *used = true;
        Some(object.clone())
    }

    /// Adds an object that is not there yet. The newest stays even if it alone is over budget,
    /// because the next version of a huge file is probably a delta against it.
    pub(super) fn insert(&mut self, key: Key, object: Object) {
        self.bytes += object.data.len() + Self::OVERHEAD;
        while self.bytes > self.budget
            && let Some(oldest) = self.order.pop_front()
        {
            match self.objects.get_mut(&oldest) {
                Some((_, used @ true)) => {
                    *used = false;
                    self.order.push_back(oldest);
                }
                _ => {
                    let evicted = self.objects.remove(&oldest);
                    self.bytes -= evicted.map_or(0, |(old, _)| old.data.len() + Self::OVERHEAD);
                }
            }
        }
        self.objects.insert(key, (object, false));
        self.order.push_back(key);
    }
}
