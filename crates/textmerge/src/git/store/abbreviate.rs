//! How short an object's name can be.

use std::fs;

use super::Store;
use crate::git::ObjectId;

impl Store {
    /// How many objects the packs have, which is git's estimate of the repository's size.
    pub(crate) fn packed_objects(&self) -> usize {
        self.packs.iter().filter_map(|pack| pack.get(self.hash)).map(|pack| pack.index.len()).sum()
    }

    /// The most leading hexadecimal digits that one of `ids` shares with another object. Fewer
    /// than two may be reported as none.
    pub(crate) fn longest_shared_prefix(&self, ids: &mut [ObjectId]) -> usize {
        let mut longest = 0;
        let mut compare = |id: &ObjectId, other: &[u8]| {
            let difference = id.as_bytes().iter().zip(other).map(|(a, b)| a ^ b);
            if let Some((at, bits)) = difference.enumerate().find(|&(_, bits)| bits != 0) {
                longest = longest.max(2 * at + usize::from(bits < 16));
            }
        };
        ids.sort_unstable();
        for pack in self.packs.iter().filter_map(|pack| pack.get(self.hash)) {
            for id in &*ids {
                pack.index.neighbours(id.as_bytes()).for_each(|other| compare(id, other));
            }
        }
        for ids in ids.chunk_by(|a, b| a.as_bytes()[0] == b.as_bytes()[0]) {
            for other in self.loose_names(&format!("{:.2}", ids[0])) {
                ids.iter().for_each(|id| compare(id, other.as_bytes()));
            }
        }
        longest
    }

    /// The loose objects whose names start with these two digits.
    fn loose_names(&self, digits: &str) -> impl Iterator<Item = ObjectId> {
        let folders = self.loose.iter().flat_map(move |db| fs::read_dir(db.path().join(digits)));
        let files = folders.flatten().flatten();
        files.filter_map(move |file| format!("{digits}{}", file.file_name().to_str()?).parse().ok())
    }
}
