//! A cache with a budget of bytes.

use std::collections::VecDeque;
use std::hash::Hash;

use foldhash::HashMap;

/// Evicts in order of arrival, but gives a value that was used since a second round.
pub(crate) struct Cache<K, V> {
    slots: HashMap<K, Slot<V>>,
    order: VecDeque<K>,
    bytes: usize,
    budget: usize,
}

struct Slot<V> {
    value: V,
    bytes: usize,
    used: bool,
}

impl<K: Clone + Eq + Hash, V: Clone> Cache<K, V> {
    /// What a slot costs beside its value's bytes.
    const OVERHEAD: usize = 128;

    /// A cache goes over its budget to keep so many values, which is a whole chain of deltas as git
    /// writes them by default, unless they take more than [`Self::CEILING`].
    const CHAIN: usize = 64;
    const CEILING: usize = 128 << 20;

    /// So many stay however large they are: the next version of a huge file needs the last.
    const FEWEST: usize = 3;

    pub(crate) fn new(budget: usize) -> Self {
        Self { slots: HashMap::default(), order: VecDeque::new(), bytes: 0, budget }
    }

    pub(crate) fn get(&mut self, key: &K) -> Option<V> {
        let slot = self.slots.get_mut(key)?;
        slot.used = true;
        Some(slot.value.clone())
    }

    /// Adds a value of `bytes`, unless the key is there already.
    pub(crate) fn insert(&mut self, key: K, value: V, bytes: usize) {
        if self.slots.contains_key(&key) {
            return;
        }
        let bytes = bytes + Self::OVERHEAD;
        self.bytes += bytes;
        while self.bytes > self.budget
            && self.order.len()
                >= if self.bytes > Self::CEILING { Self::FEWEST } else { Self::CHAIN }
            && let Some(oldest) = self.order.pop_front()
        {
            match self.slots.get_mut(&oldest) {
                Some(slot) if slot.used => {
                    slot.used = false;
                    self.order.push_back(oldest);
                }
                _ => self.bytes -= self.slots.remove(&oldest).map_or(0, |slot| slot.bytes),
            }
        }
        self.slots.insert(key.clone(), Slot { value, bytes, used: false });
        self.order.push_back(key);
    }
}
