//! The annotations that could not be moved, and are passed through as they are.

use std::fmt::Display;

use crate::formats::Shifted;

/// How many are named. A log on the wrong revision would otherwise fill the screen.
const NAMED: usize = 10;

#[derive(Default)]
pub(super) struct PassedOver {
    named: Vec<String>,
    count: usize,
}

impl PassedOver {
    /// `line` is the annotation's line in its file.
    pub(super) fn add(&mut self, line: usize, reason: impl Display) {
        self.count += 1;
        if self.named.len() < NAMED {
            self.named.push(format!("line {line}: {reason}"));
        }
    }

    /// `fate` says what became of them, as in "left as it is".
    pub(super) fn report(self, fate: &str, out: &mut Shifted) {
        self.named.iter().for_each(|reason| out.warn(format!("{reason}; {fate}")));
        if self.count > NAMED {
            out.warn(format!("and {} more, {} in all", self.count - NAMED, self.count));
        }
    }
}
