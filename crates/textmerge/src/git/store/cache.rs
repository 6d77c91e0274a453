//! A cache with a budget of bytes.

use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;

/// By how many bytes all caches together are over their budgets. They share one allowance, or each
/// further thread that works on large files would add its own.
static OVERDRAFT: AtomicUsize = AtomicUsize::new(0);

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
    /// writes them by default, while the [`OVERDRAFT`] is below [`Self::CEILING`]. That is about
    /// what two threads need for git/git's translations.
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
        self.set_bytes(self.bytes + bytes);
        self.evict(|| {
            if OVERDRAFT.load(Ordering::Relaxed) > Self::CEILING {
                Self::FEWEST
            } else {
                Self::CHAIN
            }
        });
        self.slots.insert(key.clone(), Slot { value, bytes, used: false });
        self.order.push_back(key);
    }

    /// Keeps to `budget` from now on, and gives back its part of the overdraft.
    pub(crate) fn set_budget(&mut self, budget: usize) {
        let bytes = self.bytes;
        self.set_bytes(0);
        self.budget = budget;
        self.set_bytes(bytes);
        self.evict(|| Self::FEWEST);
    }

    /// Evicts until the budget is kept, or fewer than `least` values are left.
    fn evict(&mut self, least: impl Fn() -> usize) {
        while self.bytes > self.budget
            && self.order.len() >= least()
            && let Some(oldest) = self.order.pop_front()
        {
            match self.slots.get_mut(&oldest) {
                Some(slot) if slot.used => {
                    slot.used = false;
                    self.order.push_back(oldest);
                }
                _ => {
                    let freed = self.slots.remove(&oldest).map_or(0, |slot| slot.bytes);
                    self.set_bytes(self.bytes - freed);
                }
            }
        }
    }
}

impl<K, V> Cache<K, V> {
    fn set_bytes(&mut self, bytes: usize) {
        // Small values pass the budget and come back at each insertion, which no other thread
        // needs to hear of.
        let over = |bytes: usize| bytes.saturating_sub(self.budget) & !0xf_ffff;
        let change = over(bytes).wrapping_sub(over(self.bytes));
        if change != 0 {
            OVERDRAFT.fetch_add(change, Ordering::Relaxed);
        }
        self.bytes = bytes;
    }
}

impl<K, V> Drop for Cache<K, V> {
    fn drop(&mut self) {
        self.set_bytes(0);
    }
}
