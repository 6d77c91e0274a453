//! Listing the diffs that a blame will need, so that another thread can prepare them.

use std::ops::ControlFlow;

use super::lineage::{Lineage, Steps};
use super::queue::{Queue, Suspect};
use super::run::Run;
use crate::{FileOf, History, Options};

/// Hands `visit` each file that `file` descends from, newest commit first, until it breaks. With it
/// come the parents' files that a blame would diff it against: none if a parent has the same.
///
/// This is the way of a blame whose lines never run out, so it asks for no text and no diff. It
/// does not end on a history that has a cycle, unless `visit` breaks.
///
/// # Errors
///
/// If the history fails.
pub fn ancestors<H: History + ?Sized>(
    history: &mut H,
    file: &FileOf<H>,
    options: &Options,
    mut visit: impl FnMut(&mut H, &FileOf<H>, &[FileOf<H>]) -> ControlFlow<()>,
) -> Result<(), H::Error> {
    let (mut steps, mut queue) = (Steps::new(options, None, options.any_order), Queue::<H>::new());
    let mut next = Some(file.clone());
    while let Some(file) = next.take().or_else(|| queue.pop().map(|suspect| suspect.file)) {
        let (same, olds) = match steps.lineage(history, &file)? {
            Lineage::Same(same) => (Some(same), Vec::new()),
            Lineage::Changed(parents) => {
                (None, parents.into_iter().filter_map(|parent| parent.file).collect())
            }
            Lineage::Boundary => (None, Vec::new()),
        };
        if visit(history, &file, &olds).is_break() {
            break;
        }
        let is_alone = same.is_some();
        for file in same.into_iter().chain(olds) {
            let time = history.time(&file.commit)?;
            if is_alone && queue.would_lead(time) {
                next = Some(file);
            } else {
                // The queue ends when no suspect has a line.
                let runs = vec![Run::new(0..1)];
                queue.push(Suspect { file, runs, known: Vec::new(), hops: 0 }, time);
            }
        }
    }
    Ok(())
}
