//! A span's tokens in the new text.

use std::ops::Range;

use super::links::Pair;
use super::replaced::Cut;
use super::status::Status;
use super::token::Tokens;

/// Where one end of a span went.
#[derive(Clone)]
pub(super) enum Edge {
    /// With its outer tokens, which can be compared letter by letter.
    Linked(Pair),
    /// To the end of other text.
    At(Cut),
}

/// Where a span's tokens went.
pub(super) struct Found {
    pub(super) start: Edge,
    pub(super) end: Edge,
    pub(super) status: Status,
}

impl Found {
    pub(super) fn verbatim(old: &Range<usize>, new: usize, status: Status) -> Self {
        let run = Pair::run(old.start, new, old.len());
        let [start, end] = [0, old.len() - 1].map(|at| Edge::Linked(run.part(at..at + 1)));
        Self { start, end, status }
    }

    pub(super) fn between([start, end]: [Cut; 2]) -> Self {
        Self { start: Edge::At(start), end: Edge::At(end), status: Status::Kept }
    }

    pub(super) fn tokens(&self) -> Range<usize> {
        let [start, end] = [&self.start, &self.end].map(|edge| match edge {
            Edge::Linked(pair) => pair.new.clone(),
            Edge::At(cut) => cut.token..cut.token,
        });
        start.start..end.end
    }

    /// Takes in those of the new `tokens` that lie beyond either end.
    pub(super) fn widen(&mut self, new: &Tokens, tokens: Range<usize>) {
        let (held, [start, end]) = (self.tokens(), Cut::around(new, &tokens));
        if tokens.start < held.start {
            self.start = Edge::At(start);
        }
        if tokens.end > held.end {
            self.end = Edge::At(end);
        }
    }
}
