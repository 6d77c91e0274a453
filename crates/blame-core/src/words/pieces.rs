//! The identity of every token of a text, as a piece table whose chunks revisions share.

use std::ops::Range;
use std::sync::Arc;

use super::token::{Token, is_space};

/// A token's identity: the revision that wrote it, and its offset in that revision's text.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct Id {
    pub(super) revision: u32,
    pub(super) offset: u32,
}

impl Id {
    /// Stands before the first token and after the last.
    pub(super) const EDGE: Self = Self { revision: u32::MAX, offset: 0 };

    fn plus(self, bytes: usize) -> Self {
        Self { offset: self.offset + bytes as u32, ..self }
    }
}

/// A token that starts `n` bytes into a piece has the identity `id.plus(n)`. White space goes
/// with the token before it.
#[derive(Clone, Copy, Debug)]
struct Piece {
    len: u32,
    id: Id,
}

#[derive(Clone, Debug)]
struct Chunk {
    bytes: Range<u32>,
    pieces: Arc<[Piece]>,
}

/// An edit copies one chunk and the list of all, so this is about the square root of the number
/// of pieces in a much-edited text.
const CHUNK: usize = 96;

#[derive(Clone, Debug, Default)]
pub(super) struct Pieces(Vec<Chunk>);

impl Pieces {
    pub(super) fn len(&self) -> usize {
        self.0.last().map_or(0, |chunk| chunk.bytes.end as usize)
    }

    fn chunks(&self, range: &Range<usize>) -> &[Chunk] {
        let rest = &self.0[self.0.partition_point(|c| c.bytes.end as usize <= range.start)..];
        &rest[..rest.partition_point(|chunk| (chunk.bytes.start as usize) < range.end)]
    }

    /// The pieces within `range`, cut to it.
    pub(super) fn within(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, Id)> {
        self.chunks(&range).iter().flat_map(move |chunk| chunk.within(range.clone()))
    }

    /// The identity of each of `tokens`, which are in order.
    pub(super) fn identify(&self, tokens: &[Token]) -> Vec<Id> {
        let mut ids = Vec::with_capacity(tokens.len());
        let mut rest = tokens;
        while let [open, after @ ..] = rest {
            let (inner, after) = after.split_at(after.iter().take_while(|t| !t.is_edge()).count());
            let mut starts = inner.iter().map(|token| token.start as usize).peekable();
            ids.push(Id::EDGE);
            for (bytes, id) in self.within(open.start as usize..after[0].start as usize) {
                while let Some(start) = starts.next_if(|&start| start < bytes.end) {
                    ids.push(id.plus(start - bytes.start));
                }
            }
            ids.push(Id::EDGE);
            rest = &after[1..];
        }
        ids
    }

    /// The tokens of `text` that one of `revisions` wrote, and perhaps others.
    pub(super) fn present<'a>(
        &self,
        text: &'a [u8],
        revisions: impl Iterator<Item = u32>,
    ) -> Present<'a> {
        // Most pieces are from other revisions, and a small filter turns them away.
        let mut filter = [false; 4096];
        let slot = |revision: u32| revision as usize % 4096;
        revisions.for_each(|revision| filter[slot(revision)] = true);
        let (mut pieces, mut start) = (Vec::new(), 0);
        for piece in self.0.iter().flat_map(|chunk| &*chunk.pieces) {
            if filter[slot(piece.id.revision)] {
                pieces.push((piece.id, &text[start..][..piece.len as usize]));
            }
            start += piece.len as usize;
        }
        pieces.sort_by_key(|(id, _)| *id);
        Present(pieces)
    }
}

/// Pieces with their text, in order of identity.
pub(super) struct Present<'a>(Vec<(Id, &'a [u8])>);

impl Present<'_> {
    pub(super) fn contains(&self, id: Id) -> bool {
        let passed = self.0.partition_point(|(first, _)| *first <= id);
        let piece = self.0[..passed].last().filter(|(first, _)| first.revision == id.revision);
        let byte = piece.and_then(|(first, text)| text.get((id.offset - first.offset) as usize));
        // White space may have grown over the place of a deleted token.
        byte.is_some_and(|&byte| !is_space(byte))
    }
}

impl Chunk {
    fn within(&self, range: Range<usize>) -> impl Iterator<Item = (Range<usize>, Id)> {
        let mut end = self.bytes.start as usize;
        self.pieces.iter().filter_map(move |piece| {
            let start = end;
            end += piece.len as usize;
            let cut = start.max(range.start)..end.min(range.end);
            (!cut.is_empty()).then(|| (cut.clone(), piece.id.plus(cut.start - start)))
        })
    }
}

/// Writes [`Pieces`] from the start of a text to its end.
#[derive(Default)]
pub(super) struct Builder {
    done: Pieces,
    pending: Vec<Piece>,
}

impl Builder {
    pub(super) fn push(&mut self, len: usize, id: Id) {
        match self.pending.last_mut() {
            _ if len == 0 => {}
            Some(last) if last.id.plus(last.len as usize) == id => last.len += len as u32,
            _ => self.pending.push(Piece { len: len as u32, id }),
        }
    }

    /// Appends the bytes `range` of another text.
    pub(super) fn copy(&mut self, from: &Pieces, range: Range<usize>) {
        for chunk in from.chunks(&range) {
            let is_whole =
                range.start <= chunk.bytes.start as usize && chunk.bytes.end as usize <= range.end;
            // A few pending pieces take in the next chunk, or small chunks would pile up.
            if is_whole && !(1..CHUNK / 4).contains(&self.pending.len()) {
                self.flush();
                self.append(chunk.bytes.len() as u32, chunk.pieces.clone());
            } else {
                chunk.within(range.clone()).for_each(|(bytes, id)| self.push(bytes.len(), id));
            }
        }
    }

    pub(super) fn finish(mut self) -> Pieces {
        self.flush();
        self.done.0.shrink_to_fit();
        self.done
    }

    fn flush(&mut self) {
        if self.pending.is_empty() {
            return;
        }
        let pending = std::mem::take(&mut self.pending);
        for pieces in pending.chunks(pending.len().div_ceil(pending.len().div_ceil(CHUNK))) {
            self.append(pieces.iter().map(|piece| piece.len).sum(), pieces.into());
        }
    }

    fn append(&mut self, len: u32, pieces: Arc<[Piece]>) {
        let start = self.done.len() as u32;
        self.done.0.push(Chunk { bytes: start..start + len, pieces });
    }
}
