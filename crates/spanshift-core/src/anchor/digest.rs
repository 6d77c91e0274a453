//! Telling whether two stretches of text are the same, in a time that does not grow with them.
//!
//! Many long spans over one text would otherwise each read all that they cover.

use std::ops::Range;
use std::sync::OnceLock;

/// A stretch of up to this many bytes is quicker to compare than to hash.
const SHORT: usize = 1 << 14;
/// The hash of every prefix that is a multiple of this long is stored.
const STRIDE: usize = 64;
/// A Mersenne prime. Stretches of n bytes that differ have the same hash for at most n of its bases.
const MODULUS: u64 = (1 << 61) - 1;
const BASE: u64 = 0x1e37_79b9_7f4a_7c15;

/// Polynomial hashes of the prefixes of two texts, made when a long span first needs them.
#[derive(Default)]
pub(super) struct Digests(OnceLock<[Vec<u64>; 2]>);

impl Digests {
    pub(super) fn are_equal(&self, texts: [&str; 2], bytes: [&Range<usize>; 2]) -> bool {
        let [old, new] = [0, 1].map(|side| &texts[side].as_bytes()[bytes[side].clone()]);
        if old.len() != new.len() || old.len() <= SHORT {
            return old == new;
        }
        let prefixes = self.0.get_or_init(|| texts.map(prefixes));
        let shift = power(old.len());
        let [old, new] = [0, 1].map(|side| {
            let prefix = |end: usize| {
                let rest = &texts[side].as_bytes()[end - end % STRIDE..end];
                extend(prefixes[side][end / STRIDE], rest)
            };
            (prefix(bytes[side].end) + MODULUS - times(prefix(bytes[side].start), shift)) % MODULUS
        });
        old == new
    }
}

fn prefixes(text: &str) -> Vec<u64> {
    let mut hashes = vec![0];
    for stride in text.as_bytes().as_chunks::<STRIDE>().0 {
        hashes.push(extend(hashes[hashes.len() - 1], stride));
    }
    hashes
}

fn extend(hash: u64, bytes: &[u8]) -> u64 {
    bytes.iter().fold(hash, |hash, &byte| (times(hash, BASE) + u64::from(byte)) % MODULUS)
}

fn times(a: u64, b: u64) -> u64 {
    let product = u128::from(a) * u128::from(b);
    ((product as u64 & MODULUS) + (product >> 61) as u64) % MODULUS
}

fn power(exponent: usize) -> u64 {
    let bits = (0..=exponent.ilog2()).rev().map(|bit| exponent >> bit & 1 == 1);
    bits.fold(1, |power, is_set| times(times(power, power), if is_set { BASE } else { 1 }))
}
