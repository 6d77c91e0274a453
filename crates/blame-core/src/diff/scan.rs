//! Scans of slices, in blocks that the compiler turns into vector instructions.

const BLOCK: usize = 16;

/// How many items `a` and `b` start with in common.
#[inline]
pub fn common_prefix<T: Eq>(a: &[T], b: &[T]) -> usize {
    let blocks = a.as_chunks::<BLOCK>().0.iter().zip(b.as_chunks::<BLOCK>().0);
    let bulk = BLOCK * blocks.take_while(|(a, b)| blocks_equal(a, b)).count();
    bulk + a[bulk..].iter().zip(&b[bulk..]).take_while(|(a, b)| a == b).count()
}

/// How many items `a` and `b` end with in common.
#[inline]
pub fn common_suffix<T: Eq>(a: &[T], b: &[T]) -> usize {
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
