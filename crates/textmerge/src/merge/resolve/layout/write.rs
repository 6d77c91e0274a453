//! Laying out the tokens of the result.
//!
//! Each piece of each gap is merged on its own. The side that edited beside it has its way only
//! where it differs from the base. So if one side makes `send(host, port)` into `send(host, proxy)`
//! and a formatter wraps the call, the space before `proxy` gives way to a line break, and the
//! empty gap after it to a comma and a line break.

use bstr::ByteSlice;

use super::LayoutMerge;
use super::comma::fits_only_now;
use super::text::Gap;
use super::woven::{Places, Woven, gaps_between};
use crate::merge::resolve::overlap::{BASE, OURS, THEIRS, indentation};
use crate::merge::resolve::tokens::pick;

/// Writes all that lies between the first of `tokens` and the last. Those marked in `as_edited` are
/// laid out as on the edited side. It fails if both sides changed what a gap means.
pub(super) fn write(merge: &LayoutMerge, tokens: &[Places], as_edited: &[bool]) -> Option<Woven> {
    let first_gap = gaps_between(tokens[0], tokens[0])[0][merge.formatted]?;
    let mut writer =
        Writer { merge, first_gap, woven: Woven::default(), shift: None, insertion: None };
    for index in 1..tokens.len() {
        let gaps = gaps_between(tokens[index - 1], tokens[index]);
        if let Some(gap) = gaps[0][BASE] {
            let next_kept = tokens[index..].iter().find_map(|token| token[BASE]);
            let is_insertion = gaps[1][BASE].is_none() && next_kept == Some(gap);
            writer.insertion = is_insertion.then_some(false);
        }
        writer.gap(gaps, [as_edited[index - 1], as_edited[index]])?;
        if index + 1 < tokens.len() {
            writer.token(tokens[index], as_edited[index]);
        }
    }
    Some(writer.woven)
}

struct Writer<'a> {
    merge: &'a LayoutMerge<'a>,
    /// The formatted side's gap at which the text starts.
    first_gap: u32,
    woven: Woven,
    /// If the edited side moved the current statement: its indentation on the formatted side, and
    /// here. The lines into which the formatter broke it move along.
    shift: Option<(&'a [u8], Vec<u8>)>,
    /// Within an insertion, which cuts one gap of the base in two: whether it starts a line.
    insertion: Option<bool>,
}

/// A gap of one of the three texts.
type Source = (usize, u32);

impl<'a> Writer<'a> {
    fn pieces(&self, (version, at): Source) -> Gap<'a> {
        self.merge.texts[version].pieces(at)
    }

    /// Writes the gap between two tokens, given the gaps `after` the first and `before` the second.
    fn gap(&mut self, [after, before]: [Places; 2], as_edited: [bool; 2]) -> Option<()> {
        let &LayoutMerge { formatted, edited, ref texts, .. } = self.merge;
        let whole = |version: usize| after[version].filter(|_| after[version] == before[version]);
        // The side on which the two tokens are neighbours. If both made one edit, it is the formatted.
        let order = if whole(BASE).is_some() { [edited, formatted] } else { [formatted, edited] };
        let own: Source = order.into_iter().find_map(|side| Some((side, whole(side)?)))?;
        let meaning = |version: usize| Some(texts[version].meanings[whole(version)? as usize]);
        let meanings = [BASE, OURS, THEIRS].map(meaning);
        let is_unedited = meanings.iter().all(Option::is_some);
        self.woven.meanings.push(if is_unedited { pick(meanings)? } else { meanings[own.0] }?);

        let other = OURS + THEIRS - own.0;
        // The other side's gap at one of the two ends, if `piece` is as in the base there.
        let yielded = |end: Places, piece: fn(Gap<'a>) -> &'a [u8]| {
            let is_unchanged = piece(self.pieces((BASE, end[BASE]?))) == piece(self.pieces(own));
            end[other].filter(|_| is_unchanged).map(|at| (other, at))
        };
        let is_closed =
            |at: u32| at < texts[own.0].len() && b")]}".contains(&texts[own.0].token(at)[0]);
        let breaks =
            self.pieces(own).line_breaks() > 0 && (before[BASE].is_some() || !is_closed(own.1));
        // Whole lines come between the pieces of a gap, and words go inside its brackets.
        let [outer, inner] = if breaks { [after, before] } else { [before, after] };
        let [closing, opening] = match (after[BASE], before[BASE], self.insertion) {
            (Some(_), None, Some(_)) => [outer, inner],
            (None, Some(_), Some(true)) => [[None; 3], before],
            (None, Some(_), Some(false)) => [before, [None; 3]],
            (Some(_), None, None) => [after; 2],
            (None, _, _) => [before; 2],
            _ => [outer, inner],
        };
        let mut closing = yielded(closing, |gap| gap.closing).unwrap_or(own);
        let mut opening = yielded(opening, |gap| gap.opening).unwrap_or(own);
        let mut space =
            yielded(before, |gap| gap.space).or(yielded(after, |gap| gap.space)).unwrap_or(own);
        if before[BASE].is_none() && after[BASE].is_some() && self.insertion.is_some() {
            self.insertion = Some(breaks);
        }
        // A blank line that only the formatter wrote was meant for two other statements.
        let has_new_neighbours =
            self.insertion.is_some() || after[BASE].is_some() && before[BASE].is_some();
        let line_breaks = [own, space].map(|source| self.pieces(source).line_breaks());
        if has_new_neighbours && !is_unedited && line_breaks[0] == 1 && line_breaks[1] > 1 {
            space = own;
        }
        // In `{ a }`, the space belongs to the brace, and does not part `a` from a new `, b`.
        if before[BASE].is_none() && self.insertion.is_some() && texts[own.0].token(own.1) == b"," {
            space = own;
        }
        if is_unedited && meanings[other] != meanings[BASE] && meanings[own.0] == meanings[BASE] {
            space = (other, whole(other)?);
        }
        let in_edited = whole(edited).map(|at| (edited, at));
        for (piece, is_edited) in [
            (&mut closing, as_edited[0]),
            (&mut opening, as_edited[1]),
            (&mut space, as_edited == [true; 2]),
        ] {
            *piece = in_edited.filter(|_| is_edited).unwrap_or(*piece);
        }
        if !self.is_stale_comma(closing, own) {
            self.text(self.pieces(closing).closing, closing.0, None);
        }
        self.space(space, before);
        self.text(self.pieces(opening).opening, opening.0, None);
        Some(())
    }

    /// Whether `closing` has a trailing comma that the formatter would no longer add.
    fn is_stale_comma(&self, closing: Source, own: Source) -> bool {
        let formatted = &self.merge.texts[self.merge.formatted];
        let before = |gap: u32| &formatted.text[..formatted.bytes_with_gaps(&(gap..gap)).start];
        self.merge.language.name().eq_ignore_ascii_case("python")
            && closing.0 == self.merge.formatted
            && closing != own
            && self.pieces(closing).closing == b","
            && fits_only_now(before(closing.1), [before(self.first_gap), &self.woven.text])
    }

    /// Writes the white space of `source`, before the token `next`.
    fn space(&mut self, (version, at): Source, next: Places) {
        let LayoutMerge { formatted, edited, texts, margins, .. } = self.merge;
        let space = self.pieces((version, at)).space;
        let Some(old) = texts[version].indentation(at) else {
            return self.text(space, version, None);
        };
        let new = if version == *edited {
            let new = margins.of(at).unwrap_or(old);
            let formatted = next[*formatted].and_then(|at| texts[*formatted].indentation(at));
            self.shift = formatted.filter(|&it| it != new).map(|it| (it, new.to_vec()));
            Some((old, new))
        } else {
            if next[*edited].is_some_and(|at| texts[*edited].indentation(at).is_some()) {
                self.shift = None;
            }
            None
        };
        self.text(space, version, new);
    }

    fn token(&mut self, places: Places, as_edited: bool) {
        let &LayoutMerge { formatted, edited, ref texts, .. } = self.merge;
        let spelling = |version: usize| places[version].map(|at| texts[version].token(at));
        let is_respelled = places[BASE].is_some() && spelling(edited) != spelling(BASE);
        let version = if places[formatted].is_none() || is_respelled { edited } else { formatted };
        let Some(at) = places[version] else { return };
        self.woven.keys.push(texts[version].keys[at as usize]);
        let token = texts[version].token(at);
        let is_new = places[formatted].is_none();
        let token = self.merge.respelled(at).filter(|_| is_new).unwrap_or(token);
        if as_edited && version == edited || !token.contains(&b'\n') {
            return self.woven.text.extend_from_slice(token);
        }
        // A comment or a docstring moves with its first line. Any other string then fails to read
        // back, and is written again as it is.
        let moved =
            texts[edited].indentation(at.min(texts[edited].len())).zip(self.merge.margins.of(at));
        self.text(token, version, moved.filter(|_| version == edited));
    }

    /// Writes `text` of the text `version`. The lines that start in it change their indentation
    /// from one to the other of `moved`, or else go with the current statement.
    fn text(&mut self, text: &[u8], version: usize, moved: Option<(&[u8], &[u8])>) {
        let is_edited = version == self.merge.edited;
        let shift = self.shift.as_ref().filter(|_| !is_edited).map(|(old, new)| (*old, &new[..]));
        let out = &mut self.woven.text;
        let last = text.find_iter("\n").count();
        for (index, line) in text.split_str("\n").enumerate() {
            if index > 0 {
                if let Some(end) = self.merge.margins.line_end.filter(|_| is_edited) {
                    out.pop_if(|last| *last == b'\r');
                    out.extend_from_slice(end);
                } else {
                    out.push(b'\n');
                }
            }
            let has_text = index == last || !line.trim_ascii().is_empty();
            match moved
                .or(shift)
                .filter(|(old, _)| index > 0 && has_text && indentation(line).starts_with(old))
            {
                Some((old, new)) => out.extend([new, &line[old.len()..]].into_iter().flatten()),
                None => out.extend_from_slice(line),
            }
        }
    }
}
