//! Reading a gap as a row of substitutions.
//!
//! Where several neighbouring names are replaced, what survives between them is too slight for
//! `local` to link: a comma, an `and`, a line end. It is evidence all the same if it comes in the
//! same order, starting from a link, with something short in the place of each thing that is gone:
//!
//! ```text
//! ... home with  Ben  ,  Lia        and  Tom  on Monday ...
//! =============  ~~~  =  ~~~~~~~~~  ===  ~~~  =============
//! ... home with  Al   ,  Eva Marie  and  Ian  on Monday ...
//! ```
//!
//! So this alignment has no insertions and no deletions, and is trusted only if it reaches the next
//! link and every substitute is short. In text that was rewritten, it ends within a few words.

use std::ops::Range;

use super::links::Pair;
use super::row_alignment::{self, Step, Symbol};
use super::token::{Break, Texts, Tokens};
use super::words::Kind;

/// The most words in a substitute that the row goes on after. A full name or a date has no more.
const LONGEST_SUBSTITUTE: usize = 4;
/// The same for names and numbers with only spaces between them, as in an address.
pub(super) const LONGEST_NAMES: usize = 20;

/// A list with bullets has a match for every second pair. This leaves room for lines without one.
const PAIRS_PER_MATCH: usize = 3;

/// How many tokens of each text are aligned at a time, so that a long row takes linear time.
const WINDOW: usize = 200;
/// A window that is tried first. It is enough up to where this many tokens in a row match.
const SMALL_WINDOW: usize = 32;
const SETTLING: usize = 4;
/// In a row of more tokens than this, such as a table, it is also enough if it has many matches.
const LONG_ROW: usize = 2000;

/// A gap as pairs of stretches in order, each a match or a substitution. It is empty unless they
/// make one row from link to link.
pub(super) fn row(texts: &Texts, gap: &Pair) -> Vec<Pair> {
    align_windows(texts, gap.clone())
        .filter(|pairs| is_parallel(texts, gap, pairs))
        .unwrap_or_default()
}

/// Whether `tokens` could be names, numbers, addresses or masks. Of the pieces that spaces divide
/// them into, at most half, rounded up, start in lower case, as in `van der Berg`.
pub(super) fn is_name(side: &Tokens, tokens: Range<usize>) -> bool {
    let start = tokens.start;
    let pieces = tokens.filter(|&at| at == start || side.breaks[at] > Break::Joined);
    let lower = pieces.clone().filter(|&at| side.token(at).starts_with(char::is_lowercase)).count();
    2 * lower <= pieces.count() + 1
}

/// Whether a row has more to show than that both texts have short lines, as any two lists do: as
/// many lines in both, or a match among every few pairs.
fn is_parallel(texts: &Texts, gap: &Pair, pairs: &[Pair]) -> bool {
    let lines = |side: &Tokens, tokens: &Range<usize>| {
        side.breaks[tokens.clone()].iter().filter(|level| level.ends_line()).count()
    };
    let matches = pairs.iter().filter(|pair| is_match(texts, pair)).count();
    pairs.len() <= 1 + PAIRS_PER_MATCH * matches
        || lines(&texts.old, &gap.old) == lines(&texts.new, &gap.new)
}

fn is_match(texts: &Texts, pair: &Pair) -> bool {
    texts.old.ids[pair.old.clone()] == texts.new.ids[pair.new.clone()]
}

/// The matches and substitutions that make up `rest`, unless a substitute is long.
///
/// Aligning a whole gap would take quadratic time, so it is aligned a window at a time. The last
/// steps in a window were chosen without knowing what follows them. So only the steps up to a safe
/// place are kept, and the next window starts there. With windows of nine tokens:
///
/// ```text
/// old  Ben  ,  born  in  the  city  Rome  ,   Lia  |  ,  born ...
///      ~~~  =  ====  ==  ===  ====  ~~~~  ?   ?
/// new  Al   ,  born  in  the  city  New   York  ,  |  Eva  ,  born ...
/// ```
///
/// The first window cannot see what became of `Lia`. Its last four matches in a row end at `city`,
/// so six steps are kept, and the second window starts with `Rome` and `New`.
fn align_windows(texts: &Texts, mut rest: Pair) -> Option<Vec<Pair>> {
    let mut pairs = Vec::new();
    while !rest.is_one_sided() {
        let steps = Some(safe_steps(texts, &rest)).filter(|steps| !steps.is_empty())?;
        for step in steps {
            let (old, new) = (take(&mut rest.old, step.old), take(&mut rest.new, step.new));
            let words = texts.count_words(&texts.new, new.clone());
            if words > LONGEST_SUBSTITUTE
                && (words > LONGEST_NAMES || !is_name(&texts.new, new.clone()))
            {
                return None;
            }
            pairs.push(Pair { old, new });
        }
    }
    (rest.old.is_empty() && rest.new.is_empty()).then_some(pairs)
}

/// The steps of the next window that later text cannot change.
fn safe_steps(texts: &Texts, rest: &Pair) -> Vec<Step> {
    let left = rest.old.len().max(rest.new.len());
    let align = |window| {
        let old = take(&mut rest.old.clone(), window);
        let new = take(&mut rest.new.clone(), window);
        let old = symbols(texts, &texts.old, old);
        let new = symbols(texts, &texts.new, new);
        row_alignment::align(&old, &new, left <= window)
    };
    let mut steps = align(SMALL_WINDOW);
    if left <= SMALL_WINDOW {
        return steps;
    }
    let settled = steps.windows(SETTLING).rposition(|run| run.iter().all(|step| step.is_match));
    if let Some(run) = settled {
        steps.truncate(run + SETTLING);
    } else if left > LONG_ROW && steps.len() >= 2 * SETTLING {
        steps.truncate(steps.len() / 2);
    } else {
        // The small window has no safe place, so the first half of a large one stands for that.
        steps = align(WINDOW);
        if left <= WINDOW {
            return steps;
        }
        steps.truncate(steps.len().div_ceil(2));
    }
    steps
}

/// Takes up to `len` tokens off the start of `range`.
fn take(range: &mut Range<usize>, len: usize) -> Range<usize> {
    let start = range.start;
    range.start = range.end.min(start + len);
    start..range.start
}

/// The tokens of `window`, with the line ends among and around them.
fn symbols(texts: &Texts, side: &Tokens, window: Range<usize>) -> Vec<Symbol> {
    let line_end = |at: usize| {
        let spacing = [side.breaks[at] == Break::Paragraph; 2];
        side.breaks[at].ends_line().then_some(Symbol { token: None, spacing, is_word: false })
    };
    let token = |at: usize| Symbol {
        token: Some(side.ids[at]),
        spacing: [at, at + 1].map(|at| side.breaks[at] > Break::Joined),
        is_word: texts.word(side.ids[at]).kind == Kind::Word,
    };
    let mut symbols: Vec<_> = line_end(window.start).into_iter().collect();
    symbols.extend(window.flat_map(|at| [Some(token(at)), line_end(at + 1)]).flatten());
    symbols
}
