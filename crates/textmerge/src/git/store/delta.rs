//! Git's delta format: two sizes, then instructions that copy from a base or insert new bytes.

use std::ops::Range;

const CUT_SHORT: &str = "a delta is cut short";

/// The next bytes of a delta's result.
pub(super) enum Piece<'a> {
    /// These bytes of the base.
    Copy(Range<usize>),
    Insert(&'a [u8]),
}

/// A delta's instructions, each checked against its two sizes.
#[derive(Clone)]
pub(super) struct Pieces<'a> {
    rest: &'a [u8],
    base_size: usize,
    /// How many bytes of the result are still to come.
    pub(super) left: usize,
}

impl<'a> Pieces<'a> {
    /// Fails unless `delta` makes at most `limit` bytes from a base of `base_size`.
    pub(super) fn new(
        mut delta: &'a [u8],
        base_size: usize,
        limit: usize,
    ) -> Result<Self, &'static str> {
        let mut size = || size(&mut delta).ok_or(CUT_SHORT);
        let (declared_base, result_size) = (size()?, size()?);
        if declared_base != base_size as u64 {
            return Err("a delta does not fit its base");
        }
        // No instruction gives more than the whole base, so a false size cannot claim much memory.
        let most = (delta.len() as u64).saturating_mul(declared_base.max(1)).min(limit as u64);
        if result_size > most {
            return Err("a delta's result is too large");
        }
        Ok(Self { rest: delta, base_size, left: result_size as usize })
    }

    /// The next piece, or `None` once the result is whole.
    #[inline]
    pub(super) fn read(&mut self) -> Result<Option<Piece<'a>>, &'static str> {
        let rest = &mut self.rest;
        let (len, piece) = match rest.split_off_first().copied() {
            None => return if self.left == 0 { Ok(None) } else { Err(CUT_SHORT) },
            Some(0) => return Err("a delta has an unknown instruction"),
            Some(len @ 1..0x80) => {
                let len = usize::from(len);
                (len, Piece::Insert(rest.split_off(..len).ok_or(CUT_SHORT)?))
            }
            Some(instruction) => {
                let offset = sparse(rest, instruction & 0xf).ok_or(CUT_SHORT)?;
                let len = sparse(rest, instruction >> 4 & 0x7).ok_or(CUT_SHORT)?;
                let len = if len == 0 { 0x10000 } else { len };
                let end = offset.checked_add(len).filter(|&end| end <= self.base_size);
                (len, Piece::Copy(offset..end.ok_or("a delta copies from outside its base")?))
            }
        };
        self.left = self.left.checked_sub(len).ok_or("a delta gives more than it declares")?;
        Ok(Some(piece))
    }
}

/// Rebuilds an object from `base` and `delta`. The error says what is wrong with the delta.
pub(super) fn apply(base: &[u8], delta: &[u8], limit: usize) -> Result<Vec<u8>, &'static str> {
    let mut pieces = Pieces::new(delta, base.len(), limit)?;
    let mut result = Vec::with_capacity(pieces.left);
    while let Some(piece) = pieces.read()? {
        result.extend_from_slice(match piece {
            Piece::Copy(range) => &base[range],
            Piece::Insert(bytes) => bytes,
        });
    }
    Ok(result)
}

/// Reads a number of seven bits a byte, lowest first.
pub(super) fn size(bytes: &mut &[u8]) -> Option<u64> {
    let mut value = 0;
    for shift in (0..u64::BITS).step_by(7) {
        let byte = *bytes.split_off_first()?;
        value |= u64::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(value);
        }
    }
    None
}

/// Reads a little-endian number of which only the bytes flagged in `present` are stored.
#[inline]
fn sparse(bytes: &mut &[u8], present: u8) -> Option<usize> {
    let mut value = 0;
    for position in 0..4 {
        if present >> position & 1 == 1 {
            value |= usize::from(*bytes.split_off_first()?) << (8 * position);
        }
    }
    Some(value)
}

#[cfg(test)]
mod tests {
    use super::apply;

    /// Copies "cde" from the base, then inserts "XY".
    const DELTA: &[u8] = &[6, 5, 0x91, 2, 3, 2, b'X', b'Y'];

    #[test]
    fn copies_and_inserts() {
        assert_eq!(apply(b"abcdef", DELTA, 100), Ok(b"cdeXY".to_vec()));
    }

    #[test]
    fn a_copy_without_a_length_takes_64_kib() {
        let base = vec![7; 0x10000];
        assert_eq!(apply(&base, &[0x80, 0x80, 4, 0x80, 0x80, 4, 0x80], 1 << 20), Ok(base));
    }

    #[test]
    fn bad_deltas_are_refused() {
        for cut in 0..DELTA.len() {
            assert!(apply(b"abcdef", &DELTA[..cut], 100).is_err(), "cut at {cut}");
        }
        assert_eq!(apply(b"abc", DELTA, 100), Err("a delta does not fit its base"));
        assert_eq!(apply(b"abcdef", DELTA, 4), Err("a delta's result is too large"));
        let outside = [6, 3, 0x91, 5, 3];
        assert_eq!(apply(b"abcdef", &outside, 100), Err("a delta copies from outside its base"));
    }
}
