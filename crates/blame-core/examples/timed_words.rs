//! Finds who wrote each word of some histories, and times it: `cargo xtask bench --only words`.
//!
//! Standard input is a JSON list of histories, each a list of texts. The output has, for each, the
//! seconds that it took, and the offset and the revision of each run of the last text.

use std::io;
use std::time::Instant;

use blame_core::words::Tracker;

fn run(texts: &[String]) -> (f64, Vec<(usize, usize)>) {
    let start = Instant::now();
    let (mut tracker, mut last) =
        (Tracker::default(), texts.first().map_or("", String::as_str).as_bytes());
    let mut authorship = tracker.add(&[], last);
    for text in texts.iter().skip(1) {
        authorship = tracker.add(&[authorship.as_parent(last)], text.as_bytes());
        last = text.as_bytes();
    }
    let runs = authorship.runs(last).iter().map(|run| (run.bytes.start, run.origin)).collect();
    (start.elapsed().as_secs_f64(), runs)
}

fn main() -> io::Result<()> {
    let histories: Vec<Vec<String>> = serde_json::from_str(&io::read_to_string(io::stdin())?)?;
    let answers: Vec<_> = histories.iter().map(|texts| run(texts)).collect();
    Ok(serde_json::to_writer(io::stdout(), &answers)?)
}
