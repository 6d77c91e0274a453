//! Stands in for the store's `map`, and gives the fuzzer's input for any path.

use std::cell::RefCell;
use std::io;
use std::path::Path;

pub type Mmap = Vec<u8>;

thread_local! {
    pub static INPUT: RefCell<Mmap> = RefCell::default();
}

pub fn map(_: &Path) -> io::Result<Mmap> {
    Ok(INPUT.take())
}
