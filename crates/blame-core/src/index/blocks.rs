//! Bytes with a checksum for each block, so that a query checks what it reads and no more.

use std::ops::Range;
use std::panic::RefUnwindSafe;
use std::sync::atomic::{AtomicU64, Ordering};

use super::codec::{Damaged, put_words};

/// A query reads a thousand scattered records of some 50 bytes. At this size checking one takes
/// about as long as fetching it from memory, and the checksums add under 1%.
const BLOCK: usize = 512;

pub(super) type Storage =
    Box<dyn AsRef<[u8]> + Send + Sync + RefUnwindSafe + std::panic::UnwindSafe>;

/// Pads `bytes` to whole blocks, and appends the CRC-32 of each.
pub(super) fn seal(bytes: &mut Vec<u8>) {
    bytes.resize(bytes.len().next_multiple_of(BLOCK), 0);
    let sums: Vec<u32> = bytes.chunks(BLOCK).map(crc32fast::hash).collect();
    put_words(bytes, sums);
}

/// What [`seal`] made.
pub(super) struct Blocks {
    storage: Storage,
    count: usize,
    /// A bit for each block that was found sound.
    checked: Box<[AtomicU64]>,
}

impl Blocks {
    pub(super) fn new(storage: Storage) -> Result<Self, Damaged> {
        let len = (*storage).as_ref().len();
        let count = len / (BLOCK + 4);
        let checked = (0..count.div_ceil(64)).map(|_| AtomicU64::new(0)).collect();
        len.is_multiple_of(BLOCK + 4).then_some(Self { storage, count, checked }).ok_or(Damaged)
    }

    /// How many bytes the blocks have.
    pub(super) fn len(&self) -> usize {
        self.count * BLOCK
    }

    #[inline]
    pub(super) fn get(&self, range: Range<usize>) -> Result<&[u8], Damaged> {
        let wanted = self.get_again(range.clone())?;
        for block in range.start / BLOCK..range.end.div_ceil(BLOCK) {
            if self.checked[block / 64].load(Ordering::Relaxed) >> (block % 64) & 1 == 0 {
                self.check(block)?;
            }
        }
        Ok(wanted)
    }

    /// A range that [`get`](Self::get) gave before.
    #[inline]
    pub(super) fn get_again(&self, range: Range<usize>) -> Result<&[u8], Damaged> {
        (*self.storage).as_ref()[..self.len()].get(range).ok_or(Damaged)
    }

    fn check(&self, block: usize) -> Result<(), Damaged> {
        let (blocks, sums) = (*self.storage).as_ref().split_at(self.len());
        let sum = crc32fast::hash(&blocks[block * BLOCK..][..BLOCK]);
        if sums.as_chunks().0[block] != sum.to_le_bytes() {
            return Err(Damaged);
        }
        self.checked[block / 64].fetch_or(1 << (block % 64), Ordering::Relaxed);
        Ok(())
    }
}
