//! Taking lines straight to the origins that the history has stored for them.
//!
//! What is stored is a plain blame. Where this walk would look behind such an origin, as it does
//! behind an ignored commit, the lines wait there, and only that one step is taken in full.

use std::collections::HashMap;

use super::Walk;
use super::queue::Suspect;
use super::run::{self, Run};
use crate::{BlameError, File, History, LineNumber};

impl<H: History + ?Sized> Walk<'_, H> {
    /// Settles or sends on the lines of `suspect`. Those that need a step from its own file stay.
    pub(super) fn take_stored(
        &mut self,
        suspect: &mut Suspect<H>,
    ) -> Result<(), BlameError<H::Error>> {
        // A joined line goes by how many diffs each of its parts has crossed, so they cross them.
        let is_sent = |run: &Run| !run.joined;
        if !self.any_order
            || !self.options.follows_plain_blame()
            || !suspect.runs.iter().any(is_sent)
        {
            return Ok(());
        }
        let sent = suspect.runs.iter().copied().filter(is_sent);
        let mut lines = sent.map(|run| run.source..run.source_end());
        let Some(mut hunks) = self.history.stored_origins(&suspect.file, &mut lines)? else {
            return Ok(());
        };
        let sent: Vec<Run> = suspect.runs.extract_if(.., |run| is_sent(run)).collect();

        let (mut sent, mut is_valid) = (sent.into_iter(), true);
        let mut rest = Run::new(0..0);
        let (mut waiting, mut places) = (Vec::new(), HashMap::new());
        hunks.retain_mut(|hunk| {
            if rest.len == 0 {
                rest = sent.next().unwrap_or(rest);
            }
            is_valid &= (1..=rest.len).contains(&hunk.lines);
            let run =
                Run { source: hunk.orig_start.index(), len: hunk.lines.min(rest.len), ..rest };
            (rest.start, rest.len) = (rest.start + run.len, rest.len - run.len);
            if hunk.boundary || self.options.ignore_format || self.history.is_ignored(&hunk.commit)
            {
                let origin = (hunk.commit.clone(), hunk.orig_path.clone());
                let place = *places.entry(origin.clone()).or_insert(waiting.len());
                waiting.resize_with(places.len(), || (origin.clone(), Vec::new()));
                waiting[place].1.push(run);
                return false;
            }
            hunk.start = LineNumber::from_index(run.start);
            (hunk.ignored, hunk.unblamable) = (run.ignored, run.unblamable);
            true
        });
        if !is_valid || rest.len > 0 || sent.next().is_some() {
            return Err(BlameError::InvalidDiff);
        }
        if self.found.is_empty() {
            self.found = hunks;
        } else {
            self.found.append(&mut hunks);
        }

        for ((commit, path), mut runs) in waiting {
            if (&commit, &path) == (&suspect.file.commit, &suspect.file.path) {
                suspect.runs.append(&mut runs);
                run::sort(&mut suspect.runs);
                continue;
            }
            run::sort(&mut runs);
            let version = self.history.version(&commit, &path)?.ok_or(BlameError::NoSuchFile)?;
            let file = File { commit, path, version };
            self.enqueue(Suspect { file, runs, known: Vec::new(), hops: suspect.hops })?;
        }
        Ok(())
    }
}
