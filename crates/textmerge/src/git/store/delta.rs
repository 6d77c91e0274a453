//! Git's delta format: two sizes, then instructions that copy from a base or insert new bytes.

/// Rebuilds an object from `base` and `delta`. The error says what is wrong with the delta.
pub(super) fn apply(base: &[u8], mut delta: &[u8], limit: usize) -> Result<Vec<u8>, &'static str> {
    const CUT_SHORT: &str = "a delta is cut short";
    let mut size = || size(&mut delta).ok_or(CUT_SHORT);
    let (base_size, result_size) = (size()?, size()?);
    if base_size != base.len() as u64 {
        return Err("a delta does not fit its base");
    }
    // No instruction gives more than the whole base, so a false size cannot claim much memory.
    let most = (delta.len() as u64).saturating_mul(base_size.max(1)).min(limit as u64);
    if result_size > most {
        return Err("a delta's result is too large");
    }
    let mut result = Vec::with_capacity(result_size as usize);
    while let Some(&instruction) = delta.split_off_first() {
        let piece = match instruction {
            0 => return Err("a delta has an unknown instruction"),
            1..0x80 => delta.split_off(..usize::from(instruction)).ok_or(CUT_SHORT)?,
            _ => {
                let offset = sparse(&mut delta, instruction & 0xf).ok_or(CUT_SHORT)?;
                let len = sparse(&mut delta, instruction >> 4 & 0x7).ok_or(CUT_SHORT)?;
                let len = if len == 0 { 0x10000 } else { len };
                let piece = base.get(offset..).and_then(|rest| rest.get(..len));
                piece.ok_or("a delta copies from outside its base")?
            }
        };
        if (result.len() + piece.len()) as u64 > result_size {
            return Err("a delta gives more than it declares");
        }
        result.extend_from_slice(piece);
    }
    if result.len() as u64 == result_size { Ok(result) } else { Err(CUT_SHORT) }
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
