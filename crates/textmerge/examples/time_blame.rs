//! How long a blame takes in a repository that stays open, as an editor or a forge keeps it.
//!
//! `time_blame REV PATH [REV PATH]...` prints, for each pair, the microseconds of its first blame
//! and the median of some more.

#![allow(clippy::print_stdout)]

use std::time::Instant;

use textmerge::git::{BlameOptions, Error, Repository};

fn main() -> Result<(), Error> {
    let repository = Repository::open(".")?;
    let arguments: Vec<_> = std::env::args_os().skip(1).collect();
    for [revision, path] in arguments.as_chunks().0 {
        let commit = repository.resolve_commit(revision.as_encoded_bytes())?;
        let mut times = Vec::new();
        for _ in 0..10 {
            let start = Instant::now();
            repository.blame(commit, path.as_encoded_bytes(), &BlameOptions::default())?;
            times.push(start.elapsed().as_micros());
        }
        times[1..].sort_unstable();
        println!("{} {}", times[0], times[times.len() / 2]);
    }
    Ok(())
}
