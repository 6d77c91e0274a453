//! Pack indexes: the sorted names of a pack's objects, and where each one is.
//!
//! gix reads every offset when it opens an index, which in a large repository takes longer than a
//! whole blame of a young file. Here each read is checked instead.

use std::path::Path;

use super::map::{Mmap, map};
use super::sorted;

const MAGIC: &[u8] = b"\xfftOc\0\0\0\x02";
const FAN_OUT_BYTES: usize = 256 * 4;

/// Where the entries of a column start, and how far apart they are.
#[derive(Clone, Copy)]
struct Column {
    start: usize,
    stride: usize,
}

pub(super) struct PackIndex {
    data: Mmap,
    len: usize,
    hash_len: usize,
    names: Column,
    offsets: Column,
    /// The table of 64-bit offsets, which version 1 lacks.
    large_offsets: Option<usize>,
}

impl PackIndex {
    /// `None` if the file is unreadable or too short for its objects.
    pub(super) fn open(path: &Path, hash_len: usize) -> Option<Self> {
        let data = map(path).ok()?;
        let is_version_2 = data.starts_with(MAGIC);
        let start = FAN_OUT_BYTES + if is_version_2 { MAGIC.len() } else { 0 };
        let len = word(&data, start - 4)? as usize;
        let row = hash_len + if is_version_2 { 8 } else { 4 };
        let end = len.checked_mul(row)?.checked_add(start)?;
        data.get(end..)?.get(..2 * hash_len)?;
        let (names, offsets) = if is_version_2 {
            (Column { start, stride: hash_len }, Column { start: end - 4 * len, stride: 4 })
        } else {
            (Column { start: start + 4, stride: row }, Column { start, stride: row })
        };
        let large_offsets = is_version_2.then_some(end);
        Some(Self { data, len, hash_len, names, offsets, large_offsets })
    }

    pub(super) fn len(&self) -> usize {
        self.len
    }

    fn name(&self, position: usize) -> Option<&[u8]> {
        let start = self.names.start + position * self.names.stride;
        (position < self.len).then(|| &self.data[start..start + self.hash_len])
    }

    /// The position of `name`, or else the position that it would have.
    fn search(&self, name: &[u8]) -> Result<u32, u32> {
        sorted::find(name, self.len as u32, |position| self.name(position as usize).unwrap_or(&[]))
    }

    pub(super) fn offset_of(&self, name: &[u8]) -> Option<u64> {
        let position = self.search(name).ok()? as usize;
        let offset = word(&self.data, self.offsets.start + position * self.offsets.stride)?;
        match self.large_offsets.filter(|_| offset >> 31 == 1) {
            Some(table) => {
                let nth = (offset & !(1 << 31)) as usize;
                let bytes = self.data.get(table..)?.as_chunks().0.get(nth)?;
                Some(u64::from_be_bytes(*bytes))
            }
            None => Some(offset.into()),
        }
    }

    /// The names next to `name` in order, which share the most digits with it.
    pub(super) fn neighbours(&self, name: &[u8]) -> impl Iterator<Item = &[u8]> {
        let rank = self.search(name).unwrap_or_else(|rank| rank) as usize;
        (rank.saturating_sub(1)..rank + 2).filter_map(|position| self.name(position))
    }
}

fn word(data: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_be_bytes(*data.get(at..)?.first_chunk()?))
}
