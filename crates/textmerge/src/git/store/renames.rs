//! Finding which deleted file a new file is the rename of.
//!
//! Each new file is matched by itself, as `git blame` and `git log --follow` do it, so two may have
//! the same source. In order: a source with the same content; the only source with the same file
//! name, if it is 75% alike; the most alike of all, from 50%.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use foldhash::HashMap;

use super::similarity::{Fingerprint, IDENTICAL, score};
use super::{Entry, Reader};
use crate::git::{Error, ObjectId};

const LEAST: u32 = IDENTICAL / 2;
const LEAST_FOR_NAMESAKE: u32 = IDENTICAL / 4 * 3;

/// The files that one commit deleted. Keep it to match many new files; threads can share it.
pub(crate) struct RenameSources {
    /// In git's order of paths, which breaks ties.
    files: Vec<(Vec<u8>, Entry)>,
    by_content: HashMap<ObjectId, Vec<usize>>,
    /// `None` where several have the name.
    by_name: HashMap<Vec<u8>, Option<usize>>,
    pieces: OnceLock<PieceIndex>,
    searches: AtomicUsize,
}

/// The fingerprints of all sources turned inside out, so that a match costs what the files share
/// and not the size of every source.
struct PieceIndex {
    /// Hash, source and bytes, sorted.
    pieces: Vec<(u32, u32, u32)>,
    sizes: Vec<u32>,
}

impl RenameSources {
    pub(crate) fn new(files: Vec<(Vec<u8>, Entry)>) -> Self {
        let (mut by_content, mut by_name) = (HashMap::<_, Vec<_>>::default(), HashMap::default());
        for (index, (path, entry)) in files.iter().enumerate() {
            by_content.entry(entry.id).or_default().push(index);
            let only = by_name.entry(file_name(path).to_vec());
            only.and_modify(|only| *only = None).or_insert(Some(index));
        }
        Self { files, by_content, by_name, pieces: OnceLock::new(), searches: AtomicUsize::new(0) }
    }

    /// Roughly how many bytes it holds.
    pub(crate) fn memory(&self) -> usize {
        256 * (self.files.len() + 1) + self.pieces.get().map_or(0, |index| 12 * index.pieces.len())
    }

    /// The source of the new file `entry` at `path`. `text` gives its content, if that is needed.
    pub(crate) fn find(
        &self,
        reader: &mut Reader<'_>,
        path: &[u8],
        entry: Entry,
        text: impl FnOnce(&mut Reader<'_>) -> Result<super::Bytes, Error>,
    ) -> Result<Option<(&[u8], Entry)>, Error> {
        let name = file_name(path);
        let mut found = self.identical(name, entry);
        if found.is_none() && entry.mode.is_regular() && !self.files.is_empty() {
            let print = Fingerprint::new(&text(reader)?);
            found = match self.namesake(reader, name, &print)? {
                None => self.most_alike(reader, name, &print)?,
                namesake => namesake,
            };
        }
        Ok(found.map(|index| (&*self.files[index].0, self.files[index].1)))
    }

    fn is_named(&self, index: usize, name: &[u8]) -> bool {
        file_name(&self.files[index].0) == name
    }

    /// The first with the same content, or one with the same name too. Git tries 100.
    fn identical(&self, name: &[u8], entry: Entry) -> Option<usize> {
        let is_like =
            |mode: super::Mode| mode == entry.mode || mode.is_regular() && entry.mode.is_regular();
        let same = self.by_content.get(&entry.id)?.iter().copied();
        let mut same = same.filter(|&index| is_like(self.files[index].1.mode)).take(100);
        same.clone().find(|&index| self.is_named(index, name)).or_else(|| same.next())
    }

    fn namesake(
        &self,
        reader: &mut Reader<'_>,
        name: &[u8],
        print: &Fingerprint,
    ) -> Result<Option<usize>, Error> {
        let Some(&Some(index)) = self.by_name.get(name) else { return Ok(None) };
        let alike = self.likeness(reader, index, print, LEAST_FOR_NAMESAKE)?;
        Ok((alike >= LEAST_FOR_NAMESAKE).then_some(index))
    }

    /// The score of one source, which is not read if its size rules it out.
    fn likeness(
        &self,
        reader: &mut Reader<'_>,
        index: usize,
        print: &Fingerprint,
        least: u32,
    ) -> Result<u32, Error> {
        let size = reader.packed_size(self.files[index].1.id).and_then(|s| u32::try_from(s).ok());
        if size.is_some_and(|size| score(size, [size, print.size], least) == 0) {
            return Ok(0);
        }
        let source = self.fingerprint(reader, index)?;
        Ok(score(print.shared(&source), [source.size, print.size], least))
    }

    /// Only regular files are ever alike, and none that is too large to read.
    fn fingerprint(&self, reader: &mut Reader<'_>, index: usize) -> Result<Fingerprint, Error> {
        let (_, entry) = self.files[index];
        match entry.mode.is_regular().then(|| reader.blob(entry.id)) {
            None | Some(Err(Error::ObjectTooLarge { .. })) => Ok(Fingerprint::new(&[])),
            Some(text) => Ok(Fingerprint::new(&text?)),
        }
    }

    fn piece_index(&self, reader: &mut Reader<'_>) -> Result<&PieceIndex, Error> {
        if let Some(index) = self.pieces.get() {
            return Ok(index);
        }
        let (mut pieces, mut sizes) = (Vec::new(), Vec::new());
        for source in 0..self.files.len() {
            let print = self.fingerprint(reader, source)?;
            pieces.extend(print.pieces.iter().map(|&(hash, bytes)| (hash, source as u32, bytes)));
            sizes.push(print.size);
        }
        pieces.sort_unstable_by_key(|&(hash, ..)| hash);
        Ok(self.pieces.get_or_init(|| PieceIndex { pieces, sizes }))
    }

    /// The score of each source.
    fn likenesses(&self, reader: &mut Reader<'_>, print: &Fingerprint) -> Result<Vec<u32>, Error> {
        // The index reads every source, which pays only where several files were renamed.
        if self.searches.fetch_add(1, Ordering::Relaxed) < 2 {
            return (0..self.files.len()).map(|n| self.likeness(reader, n, print, LEAST)).collect();
        }
        let PieceIndex { pieces, sizes } = self.piece_index(reader)?;
        let mut shared = vec![0; sizes.len()];
        let mut rest = &pieces[..];
        for &(hash, bytes) in &print.pieces {
            rest = &rest[rest.partition_point(|piece| piece.0 < hash)..];
            for &(_, source, its_bytes) in rest.iter().take_while(|piece| piece.0 == hash) {
                shared[source as usize] += bytes.min(its_bytes);
            }
        }
        let alike = |(shared, &size)| score(shared, [size, print.size], LEAST);
        Ok(shared.into_iter().zip(sizes).map(alike).collect())
    }

    fn most_alike(
        &self,
        reader: &mut Reader<'_>,
        name: &[u8],
        print: &Fingerprint,
    ) -> Result<Option<usize>, Error> {
        // Git keeps four candidates. A better one takes the seat of the worst, and of the best at
        // the end the one in the first seat wins, so all sources have a say in a tie.
        let mut seats: [(Option<(u32, bool)>, usize); 4] = [(None, 0); 4];
        let mut worst = 0;
        for (index, alike) in self.likenesses(reader, print)?.into_iter().enumerate() {
            if seats[worst].0 < Some((alike, true)) {
                let rank = Some((alike, self.is_named(index, name)));
                if seats[worst].0 < rank {
                    seats[worst] = (rank, index);
                    worst = (0..seats.len()).min_by_key(|&seat| seats[seat].0).unwrap_or(0);
                }
            }
        }
        let best = seats.into_iter().rev().max_by_key(|&(rank, _)| rank);
        Ok(best.filter(|&(rank, _)| rank >= Some((LEAST, false))).map(|(_, index)| index))
    }
}

pub(crate) fn file_name(path: &[u8]) -> &[u8] {
    path.rsplit(|&byte| byte == b'/').next().unwrap_or(path)
}
