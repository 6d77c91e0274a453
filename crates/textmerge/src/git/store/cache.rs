//! A cache with a budget of bytes, and the one in which a repository keeps what blames found out.

use std::any::Any;
use std::collections::VecDeque;
use std::hash::Hash;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use blame_core::{Change, diff};
use foldhash::HashMap;

use super::Entry;
use crate::git::{Error, ObjectId};
use crate::threads::lock;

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

type Path = Arc<[u8]>;

/// The file that another is the rename of.
pub(crate) type RenamedFrom = (Path, Entry);

/// What earlier blames of single files found out, so that an editor's second blame is cheap.
///
/// Every key is made of object names, so no answer goes stale when the repository moves on.
#[derive(Default)]
pub(crate) struct Memo {
    /// What a tree has at a path.
    pub(crate) entries: Answers<(ObjectId, Path), Option<Entry>>,
    /// The source of a path, from an old tree to a new one.
    pub(crate) renames: Answers<([ObjectId; 2], Path), Option<RenamedFrom>>,
    /// The diff from an old blob to a new one, and whether it is that of `--ignore-refactoring`.
    pub(crate) diffs: Answers<([ObjectId; 2], diff::Options, bool), Arc<[Change]>>,
    /// What `--ignore-refactoring` has read, of a type that only blame knows.
    pub(crate) finder: Mutex<Option<Box<dyn Any + Send>>>,
}

pub(crate) struct Answers<K, V>(Mutex<Cache<K, V>>);

impl<K: Clone + Eq + Hash, V: Clone> Default for Answers<K, V> {
    fn default() -> Self {
        Self(Mutex::new(Cache::new(16 << 20)))
    }
}

impl<K: Clone + Eq + Hash, V: Clone> Answers<K, V> {
    /// The known answer for `key`, or what `find` gives along with the bytes that it holds.
    pub(crate) fn get(
        &self,
        key: K,
        find: impl FnOnce() -> Result<(V, usize), Error>,
    ) -> Result<V, Error> {
        if let Some(answer) = lock(&self.0).get(&key) {
            return Ok(answer);
        }
        let (answer, bytes) = find()?;
        lock(&self.0).insert(key, answer.clone(), 2 * size_of::<K>() + bytes);
        Ok(answer)
    }
}
