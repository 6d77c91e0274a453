//! Scans of slices, in blocks that the compiler turns into vector instructions.

const BLOCK: usize = 16;

/// A run that is longer than this goes on in chunks of this length, which `memcmp` compares with
/// the widest instructions that the processor has.
const CHUNK: usize = 256;

/// How many items `a` and `b` start with in common.
#[inline]
pub fn common_prefix<T: Eq>(a: &[T], b: &[T]) -> usize {
    let near = short_prefix(&a[..a.len().min(CHUNK)], b);
    if near < CHUNK {
        return near;
    }
    let chunks = a.chunks_exact(CHUNK).zip(b.chunks_exact(CHUNK)).skip(1);
    let bulk = CHUNK * (1 + chunks.take_while(|(a, b)| a == b).count());
    bulk + short_prefix(&a[bulk..], &b[bulk..])
}

/// How many items `a` and `b` end with in common.
#[inline]
pub fn common_suffix<T: Eq>(a: &[T], b: &[T]) -> usize {
    let near = short_suffix(&a[a.len().saturating_sub(CHUNK)..], b);
    if near < CHUNK {
        return near;
    }
    let chunks = a.rchunks_exact(CHUNK).zip(b.rchunks_exact(CHUNK)).skip(1);
    let bulk = CHUNK * (1 + chunks.take_while(|(a, b)| a == b).count());
    bulk + short_suffix(&a[..a.len() - bulk], &b[..b.len() - bulk])
}

#[inline]
fn short_prefix<T: Eq>(a: &[T], b: &[T]) -> usize {
    let blocks = a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0);
    let bulk = BLOCK * blocks.take_while(|(a, b)| blocks_equal(a, b)).count();
    bulk + a[bulk..].iter().zip(&b[bulk..]).take_while(|(a, b)| a == b).count()
}

#[inline]
fn short_suffix<T: Eq>(a: &[T], b: &[T]) -> usize {
    let blocks = a.as_rchunks::<BLOCK>().1.iter().rev().zip(b.as_rchunks::<BLOCK>().1.iter().rev());
    let bulk = BLOCK * blocks.take_while(|(a, b)| blocks_equal(a, b)).count();
    let (a, b) = (&a[..a.len() - bulk], &b[..b.len() - bulk]);
    bulk + a.iter().rev().zip(b.iter().rev()).take_while(|(a, b)| a == b).count()
}

/// Has no early exit, unlike `==`, which would call `memcmp` for each block.
#[inline]
fn blocks_equal<T: Eq>(a: &[T; BLOCK], b: &[T; BLOCK]) -> bool {
    a.iter().zip(b).fold(true, |equal, (a, b)| equal & (a == b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_difference_is_found_wherever_it_lies() {
        let same = vec![7u8; 3 * CHUNK + 21];
        for at in 0..same.len() {
            let mut other = same.clone();
            other[at] = 8;
            assert_eq!(common_prefix(&same, &other), at);
            assert_eq!(common_suffix(&same, &other), same.len() - 1 - at);
            for [a, b] in [[&same[..at], &same], [&same, &same[..at]]] {
                assert_eq!([common_prefix(a, b), common_suffix(a, b)], [at; 2]);
            }
        }
    }
}
