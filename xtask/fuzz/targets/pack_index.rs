//! Pack indexes: the input is the file. Whatever opens can be searched, and has an offset only
//! for a name that it holds.
#![no_main]

#[path = "../support/map.rs"]
mod map;
#[path = "../../../crates/textmerge/src/git/store/pack_index.rs"]
mod pack_index;
#[path = "../../../crates/textmerge/src/git/store/sorted.rs"]
mod sorted;

libfuzzer_sys::fuzz_target!(|input: &[u8]| {
    for width in [20, 32] {
        map::INPUT.set(input.to_vec());
        let Some(index) = pack_index::PackIndex::open("".as_ref(), width) else { continue };
        assert!(index.len() * width <= input.len());
        for name in input.windows(width).step_by(4) {
            let is_held = index.neighbours(name).any(|near| near == name);
            assert!(index.offset_of(name).is_none() || is_held);
        }
    }
});
