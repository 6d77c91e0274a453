//! Finding an object name in a sorted table of them.

use std::cmp::Ordering;

/// The position of `wanted` among `len` names, or else the position that it would have.
///
/// Hashes are spread evenly, so a name's value tells nearly where it is. That takes three or four
/// probes where bisection takes twenty, and each probe may cost a page fault.
pub(super) fn find<'a>(
    wanted: &[u8],
    len: u32,
    name_at: impl Fn(u32) -> &'a [u8],
) -> Result<u32, u32> {
    let value = |name: &[u8]| name.first_chunk().map_or(0, |start| u32::from_be_bytes(*start));
    let (target, mut start, mut end) = (value(wanted), 0, len);
    let (mut least, mut most) = (0, u32::MAX);
    // After a few guesses, bisection bounds the cost of names that were chosen to be uneven.
    let mut guesses = 0..6;
    while start < end {
        let share =
            u64::from(target - least) * u64::from(end - start) / (u64::from(most - least) + 1);
        let probe = guesses.next().map_or(start.midpoint(end), |_| start + share as u32);
        let name = name_at(probe);
        match value(name).cmp(&target).then_with(|| name.cmp(wanted)) {
            Ordering::Less => (start, least) = (probe + 1, value(name)),
            Ordering::Greater => (end, most) = (probe, value(name)),
            Ordering::Equal => return Ok(probe),
        }
    }
    Err(start)
}

#[cfg(test)]
mod tests {
    #[test]
    fn finds_what_a_binary_search_finds() {
        let mut rng = fastrand::Rng::with_seed(1);
        for spread in [2, 30, 255] {
            let mut name = || [(); 5].map(|()| rng.u8(..=spread) | (255 - spread) & 0x80);
            let mut names: Vec<_> = (0..200).map(|_| name()).collect();
            names.sort_unstable();
            names.dedup();
            for wanted in (0..200).map(|_| name()).chain(names.clone()).chain([[0; 5], [255; 5]]) {
                let found = super::find(&wanted, names.len() as u32, |at| &names[at as usize]);
                assert_eq!(
                    found,
                    names.binary_search(&wanted).map(|at| at as u32).map_err(|at| at as u32)
                );
            }
        }
    }
}
