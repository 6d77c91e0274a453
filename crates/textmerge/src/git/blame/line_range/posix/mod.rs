//! POSIX regular expressions with GNU's extensions, as git's `-L` and diff drivers take them.
//!
//! The `regex` crate has another syntax and no back-references. Only whether and where a match
//! starts is ever asked, so POSIX's rule of the longest match does not come into it.

mod compile;
#[cfg(test)]
mod tests;

use std::ops::Range;

use foldhash::HashSet;

/// Which of POSIX's two syntaxes a pattern is in.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Syntax {
    Basic,
    Extended,
}

/// Why a pattern was refused, in the C library's words.
pub(super) type Refusal = &'static str;

/// A character, or a byte that is not part of one, moved past the last code point.
type Unit = u32;

const STRAY_BYTES: Unit = 0x11_0000;
const NEWLINE: Unit = b'\n' as Unit;

/// The most states that a search may hold for one line.
const MAX_STATES: usize = 4_000_000;

/// A set of units.
#[derive(Clone, Default)]
struct Class {
    ranges: Vec<(Unit, Unit)>,
    properties: Vec<fn(char) -> bool>,
    negated: bool,
}

impl Class {
    fn contains(&self, unit: Unit) -> bool {
        let listed = self.ranges.iter().any(|&(low, high)| (low..=high).contains(&unit))
            || char::from_u32(unit).is_some_and(|c| self.properties.iter().any(|has| has(c)));
        if self.negated { !listed && unit != NEWLINE } else { listed }
    }
}

#[derive(Clone, Copy)]
enum Anchor {
    LineStart,
    LineEnd,
    TextStart,
    TextEnd,
    WordStart,
    WordEnd,
    WordEdge,
    NotWordEdge,
}

/// One step of a program. Jumps are relative, so that a piece can be copied.
#[derive(Clone)]
enum Step {
    Unit(Unit),
    Class(Class),
    Anchor(Anchor),
    Jump(isize),
    /// Go on with the next step, and also with the one this far away.
    Fork(isize),
    /// Note the position: slot `2 n` for the start of group `n + 1`, the next for its end.
    Save(usize),
    /// Match the text of group `n + 1` again.
    Again(usize),
}

/// A compiled pattern. `.` and negated sets never match a line's end.
pub(super) struct Regex {
    steps: Vec<Step>,
    /// How many positions must be remembered; 0 without back-references.
    slots: usize,
}

#[derive(Clone, PartialEq, Eq, Hash)]
struct State {
    step: usize,
    at: usize,
    saved: Vec<Option<usize>>,
}

impl Regex {
    pub(super) fn new(pattern: &[u8], syntax: Syntax) -> Result<Self, Refusal> {
        compile::compile(pattern, syntax)
    }

    /// The offset at which the first match starts.
    pub(super) fn find(&self, text: &[u8]) -> Result<Option<usize>, Refusal> {
        // A state that failed once fails again, which makes backtracking polynomial.
        let mut tried = HashSet::default();
        let mut pending = Vec::new();
        let mut start = 0;
        loop {
            // Most patterns start with a letter, and most places then need no attempt.
            if let Some(&Step::Unit(first @ ..0x80)) = self.steps.first() {
                start += memchr::memchr2(first as u8, b'\n', &text[start..])
                    .unwrap_or(text.len() - start);
            }
            pending.push(State { step: 0, at: start, saved: vec![None; self.slots] });
            while let Some(state) = pending.pop() {
                if self.run(state, text, &mut tried, &mut pending) {
                    return Ok(Some(start));
                }
                if tried.len() > MAX_STATES {
                    return Err("Memory exhausted");
                }
            }
            let Some((unit, length)) = unit_at(text, start) else { return Ok(None) };
            if unit == NEWLINE || tried.len() > MAX_STATES / 2 {
                tried.clear();
                tried.shrink_to(1024);
            }
            start += length;
        }
    }

    /// Follows one path to a match or a failure, leaving its forks in `pending`.
    fn run(
        &self,
        mut state: State,
        text: &[u8],
        tried: &mut HashSet<State>,
        pending: &mut Vec<State>,
    ) -> bool {
        while let Some(step) = self.steps.get(state.step) {
            let taking = |wanted: &dyn Fn(Unit) -> bool| {
                unit_at(text, state.at).filter(|next| wanted(next.0)).map(|next| next.1)
            };
            let consumed = match step {
                Step::Unit(unit) => taking(&|next| next == *unit),
                Step::Class(class) => taking(&|next| class.contains(next)),
                Step::Anchor(anchor) => anchor.holds(text, state.at).then_some(0),
                Step::Jump(distance) => {
                    state.step = state.step.wrapping_add_signed(*distance);
                    continue;
                }
                Step::Fork(distance) => tried.insert(state.clone()).then(|| {
                    let step = state.step.wrapping_add_signed(*distance);
                    pending.push(State { step, ..state.clone() });
                    0
                }),
                Step::Save(slot) => {
                    if let Some(saved) = state.saved.get_mut(*slot) {
                        *saved = Some(state.at);
                    }
                    Some(0)
                }
                Step::Again(group) => (state.group(*group).and_then(|range| text.get(range)))
                    .filter(|earlier| text[state.at..].starts_with(earlier))
                    .map(<[u8]>::len),
            };
            let Some(length) = consumed else { return false };
            state.at += length;
            state.step += 1;
        }
        true
    }
}

impl State {
    fn group(&self, group: usize) -> Option<Range<usize>> {
        Some(self.saved[2 * group]?..self.saved[2 * group + 1]?)
    }
}

impl Anchor {
    fn holds(self, text: &[u8], at: usize) -> bool {
        let before = || bstr::decode_last_utf8(&text[..at]).0.is_some_and(is_word);
        let after = || bstr::decode_utf8(&text[at..]).0.is_some_and(is_word);
        match self {
            Self::LineStart => at == 0 || text[at - 1] == b'\n',
            Self::LineEnd => text.get(at).is_none_or(|&byte| byte == b'\n'),
            Self::TextStart => at == 0,
            Self::TextEnd => at == text.len(),
            Self::WordStart => !before() && after(),
            Self::WordEnd => before() && !after(),
            Self::WordEdge => before() != after(),
            Self::NotWordEdge => before() == after(),
        }
    }
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

/// The unit at an offset, and its length.
fn unit_at(text: &[u8], at: usize) -> Option<(Unit, usize)> {
    let byte = *text.get(at)?;
    Some(match bstr::decode_utf8(&text[at..]) {
        (Some(c), length) => (c.into(), length),
        (None, _) => (STRAY_BYTES + Unit::from(byte), 1),
    })
}
