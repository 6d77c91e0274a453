//! What it costs to add, load and append to a long history of a wiki page.
#![allow(clippy::print_stdout)]

use std::hint::black_box;
use std::time::{Duration, Instant};

use fastrand::Rng;
use textmerge::document::History;
use textmerge::spanshift_core::ByteOffset;

const REVISIONS: usize = 5000;

fn timed<T>(work: impl FnOnce() -> T) -> (T, Duration) {
    let start = Instant::now();
    (black_box(work()), start.elapsed())
}

/// Each revision replaces one word of a 50 KB page. One in `merges` also merges an earlier one.
fn measure(words_per_line: usize, merges: Option<usize>) -> Result<(), Box<dyn std::error::Error>> {
    let mut rng = Rng::with_seed(1);
    let word = |rng: &mut Rng| (0..rng.usize(2..9)).map(|_| rng.lowercase()).collect::<String>();
    let mut words: Vec<_> = (0..8400).map(|_| word(&mut rng)).collect();
    let (mut page, mut adding) = (History::new(), Duration::ZERO);
    for id in 0..REVISIONS {
        let at = rng.usize(..words.len());
        words[at] = word(&mut rng);
        let text: String =
            words.chunks(words_per_line).map(|line| line.join(" ") + ".\n").collect();
        let merged = id.checked_sub(3).filter(|_| merges.is_some_and(|every| id % every == 0));
        let (added, time) =
            timed(|| page.add(id, id.checked_sub(1).into_iter().chain(merged), text));
        added?;
        adding += time;
    }
    let (last, mut file, mut appended) = (REVISIONS - 1, Vec::new(), Vec::new());
    page.append_json(0, &mut file)?;
    page.append_json(last, &mut appended)?;
    let (loaded, loading) = timed(|| {
        let loaded = History::<usize>::read_json(&file)?;
        black_box(loaded.blame(&last)?);
        Ok::<_, textmerge::document::Error>(loaded)
    });
    let loaded = loaded?;
    assert_eq!(loaded.blame(&last)?, page.blame(&last)?);
    let [first, again] = [(); 2].map(|()| timed(|| loaded.words::<_, ByteOffset>(&last).is_ok()).1);

    let merges = merges.map_or("no merges".into(), |every| format!("a merge in every {every}"));
    println!("{REVISIONS} revisions of 50 KB, {words_per_line} words to a line, {merges}");
    let ratio = adding.div_duration_f64(loading);
    println!("  adding {adding:.0?}; loading and one blame {loading:.1?}: {ratio:.0} times faster");
    println!("  words {first:.0?} at first, and then {again:.1?}");
    println!("  saved in {} bytes; one more revision appends {}", file.len(), appended.len());
    Ok(())
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    measure(12, None)?;
    measure(100, None)?;
    measure(12, Some(10))
}
