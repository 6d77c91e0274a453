//! What took the place of text that has no link.

use std::ops::Range;

use super::links::{Gap, Pair};
use super::token::{Break, Texts, Tokens};

/// In a replacement of up to this many words by as many, each word stands for its counterpart.
const WORD_FOR_WORD: usize = 4;

/// A gap of more tokens than this is a rewrite, in which nothing stands for anything.
const LONGEST: usize = 400;

/// The new tokens that replace `part` of `gap`, if the text around them says that any do.
pub(super) fn replacement(texts: &Texts, gap: &Gap, part: &Range<usize>) -> Option<Range<usize>> {
    let Pair { old, new } = facing(texts, gap, part)?;
    if new.is_empty() || old.len().max(new.len()) > LONGEST {
        return None;
    }
    let words = |side: &Tokens, tokens: Range<usize>| -> Vec<usize> {
        tokens.filter(|&at| !texts.is_mark(side.ids[at])).collect()
    };
    let (old_words, new_words) = (words(&texts.old, old.clone()), words(&texts.new, new.clone()));
    let first = old_words.partition_point(|&at| at < part.start);
    let last = old_words.partition_point(|&at| at < part.end);
    if first == last {
        // Punctuation is replaced only by punctuation, and only one for one.
        let at = |token: usize| new.start + (token - old.start);
        let same_shape = old.len() == new.len() && old_words.len() == new_words.len();
        let found = at(part.start)..at(part.end);
        return (same_shape && words(&texts.new, found.clone()).is_empty()).then_some(found);
    }
    let chosen = if last - first == old_words.len() {
        // Far more text than there was is something else.
        let most = if old == *part { 2 * old_words.len() + 2 } else { old_words.len() + 1 };
        let lines = |side: &Tokens, at: &Range<usize>| {
            side.breaks[at.start + 1..at.end].iter().filter(|&&level| level >= Break::Line).count()
        };
        let fits = new_words.len() <= most
            && lines(&texts.new, &new) <= lines(&texts.old, &old) + old.len() / 8;
        fits.then_some(&new_words[..])?
    } else if old_words.len() == new_words.len() && old_words.len() <= WORD_FOR_WORD {
        &new_words[first..last]
    } else {
        return None;
    };
    // Punctuation at an end goes with the words if the span had some there.
    let (&start, &end) = (chosen.first()?, chosen.last()?);
    let whole_start = part.start == old.start && old_words[0] > old.start;
    let whole_end = part.end == old.end && old_words[old_words.len() - 1] + 1 < old.end;
    Some(if whole_start { new.start } else { start }..if whole_end { new.end } else { end + 1 })
}

/// The narrowest stretches of both texts that are known to face each other and hold `part`: the
/// rest of the sentence that a neighbouring link is in, or else the whole of a closed gap.
fn facing(texts: &Texts, gap: &Gap, part: &Range<usize>) -> Option<Pair> {
    let is_stop = |side: &Tokens, at: usize| side.breaks[at] >= Break::Sentence;
    let head = |side: &Tokens, gap: &Range<usize>| {
        let stop = (gap.start..=gap.end).take(LONGEST).find(|&at| is_stop(side, at));
        stop.map(|stop| gap.start..stop)
    };
    let tail = |side: &Tokens, gap: &Range<usize>| {
        let stop = (gap.start..=gap.end).rev().take(LONGEST).find(|&at| is_stop(side, at));
        stop.map(|stop| stop..gap.end)
    };
    let holds = |old: &Range<usize>| old.start <= part.start && part.end <= old.end;
    let left = head(&texts.old, &gap.old).filter(holds).zip(head(&texts.new, &gap.after_left));
    let right = tail(&texts.old, &gap.old).filter(holds).zip(tail(&texts.new, &gap.before_right));
    left.or(right).map(|(old, new)| Pair { old, new }).or_else(|| gap.closed())
}
