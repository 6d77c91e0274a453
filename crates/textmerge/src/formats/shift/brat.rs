//! brat's standoff format: one annotation a line, as `id<TAB>fields<TAB>quote`.

use std::borrow::Cow;
use std::ops::Range;

use foldhash::{HashMap, HashSet};
use spanshift_core::{ByteOffset, Span};

use super::copies::Replacement;
use super::keys::Field;
use super::lost::LostText;
use super::{Mover, leaks};
use crate::anchor::Status;
use crate::formats::format::is_brat;
use crate::formats::json::brief;
use crate::formats::quote::Quote;
use crate::formats::{Error, Format, Shifted, SpanFile};

struct Line<'a> {
    /// From 1.
    number: usize,
    raw: &'a str,
    id: &'a str,
    fields: &'a str,
    quote: Option<&'a str>,
}

impl<'a> Line<'a> {
    fn parse(number: usize, raw: &'a str) -> Result<Self, Error> {
        let mut columns = raw.splitn(3, '\t');
        match (columns.next(), columns.next()) {
            (Some(id), Some(fields)) if is_brat(id) && !id.trim().contains(' ') => {
                let quote = columns.next().filter(|quote| !quote.is_empty());
                Ok(Self { number, raw, id: id.trim(), fields, quote })
            }
            _ => {
                let message =
                    format!("a brat line has an id, a tab and its fields, unlike '{}'", brief(raw));
                Err(Error::syntax(message).on_line(number))
            }
        }
    }

    /// An attribute's value, or the entry that a normalization names.
    fn values(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        self.fields
            .trim()
            .splitn(3, ' ')
            .nth(2)
            .filter(|_| self.id.starts_with(['A', 'M', 'N']))
            .into_iter()
    }

    /// The ids of the annotations that this one is about.
    fn references(&self) -> impl Iterator<Item = &'a str> + use<'a> {
        let (skip, take) = match self.id.as_bytes()[0] {
            b'T' => (0, 0),
            b'E' => (0, usize::MAX),
            b'R' | b'*' => (1, usize::MAX),
            _ => (1, 1),
        };
        let words = self.fields.split_whitespace().skip(skip).take(take);
        words.map(|word| word.rsplit_once(':').map_or(word, |(_, id)| id))
    }
}

/// The old text and the new of each span that was edited or deleted, by its id.
type Replacements<'a> = HashMap<&'a str, Replacement<'a>>;

pub(super) fn shift<'a>(file: &SpanFile<'a>, mover: &Mover<'a>) -> Result<Shifted, Error> {
    let line_end = if file.text.contains('\n') { '\n' } else { '\r' };
    let lines = file.text.split(line_end).map(|line| line.trim_end_matches('\r'));
    let lines = lines.zip(1..).filter(|(raw, _)| !raw.trim().is_empty());
    let lines: Vec<_> =
        lines.map(|(raw, number)| Line::parse(number, raw)).collect::<Result<_, _>>()?;
    let mut shifted = Shifted::new(Format::Brat);
    let mut rewritten = Vec::with_capacity(lines.len());
    let mut replacements = Replacements::default();
    for line in &lines {
        rewritten.push(match line.id.starts_with('T') {
            true => shift_span(line, mover, &mut replacements, &mut shifted)
                .map_err(|e| e.on_line(line.number))?
                .map(Cow::Owned),
            false => Some(Cow::Borrowed(line.raw)),
        });
    }
    let deleted = lines.iter().zip(&rewritten).filter(|(_, new)| new.is_none());
    let gone = with_dependents(&lines, deleted.map(|(line, _)| line.id).collect());

    let mut lost = LostText::new(mover.old.text(), mover.new.text());
    replacements.values().for_each(|&span| lost.add(span));
    for (line, mut new) in lines.iter().zip(rewritten) {
        let depends = line.references().any(|id| gone.contains(id));
        if new.is_none() || depends {
            shifted.removed.extend([line.raw, "\n"]);
            shifted.dependents += usize::from(depends);
        }
        let kind = line.fields.split(' ').next().unwrap_or_default();
        if new.is_some() && !depends && !lost.is_empty() && !file.options.skips(kind) {
            // Notes and normalizations have free text, which may repeat their span. It may as well be a
            // database's name for it, which only a mask replaces.
            let mut text = line.quote.filter(|_| !line.id.starts_with('T'));
            let own = line.references().find_map(|id| replacements.get(id));
            if let Some(own) =
                own.filter(|own| text.is_some_and(|it| own.is_copy(it) && own.is_masked()))
            {
                let copy = own.new.replace(['\r', '\n'], " ");
                (new, text) = (Some(format!("{}\t{}\t{copy}", line.id, line.fields).into()), None);
                shifted.copies.insert(kind.to_owned());
            }
            let label = Field { is_vocabulary: true, ..Field::default() };
            let value = Field { is_telling: true, ..Field::default() };
            if lost.is_in(kind, label) || line.values().chain(text).any(|it| lost.is_in(it, value))
            {
                shifted.leaks.insert(kind.to_owned());
            }
        }
        let new = if depends { remaining_equivalence(line, &gone).map(Cow::Owned) } else { new };
        if let Some(new) = new {
            shifted.contents.extend([&*new, "\n"]);
        }
    }
    leaks::report(&mut shifted);
    Ok(shifted)
}

/// `deleted`, and the ids of all that depends on them at any remove.
fn with_dependents<'a>(lines: &[Line<'a>], mut deleted: Vec<&'a str>) -> HashSet<&'a str> {
    let mut dependents = HashMap::<&str, Vec<&str>>::default();
    for line in lines.iter().filter(|_| !deleted.is_empty()) {
        line.references().for_each(|id| dependents.entry(id).or_default().push(line.id));
    }
    let mut gone = HashSet::default();
    while let Some(id) = deleted.pop() {
        gone.insert(id);
        deleted.extend(dependents.remove(id).into_iter().flatten());
    }
    gone
}

/// An equivalence still holds among the members that are left, if two are.
fn remaining_equivalence(line: &Line, gone: &HashSet<&str>) -> Option<String> {
    let words: Vec<_> =
        line.fields.split_whitespace().filter(|word| !gone.contains(word)).collect();
    (line.id == "*" && words.len() > 2).then(|| format!("*\t{}", words.join(" ")))
}

/// The new line of a text-bound annotation, unless it is deleted.
fn shift_span<'a>(
    line: &Line<'a>,
    mover: &Mover<'a>,
    replacements: &mut Replacements<'a>,
    out: &mut Shifted,
) -> Result<Option<String>, Error> {
    let (label, stored) = parse_fragments(line.fields).ok_or_else(|| {
        let expected = "expected a type and offsets, as in 'City 0 5;9 12'";
        Error::syntax(format_args!("{expected}, not '{}'", brief(line.fields)))
    })?;
    // A quote cannot hold a line end, and editors trim the ends of lines.
    let fits = |stored: &str, text: &str| stored.split_whitespace().eq(text.split_whitespace());
    let old = mover.old.read_pieces(&stored, line.quote.map(|stored| Quote { stored, fits }))?;
    let (new, status) = place_fragments(&old, mover)?;
    let (was, is) = (hull(old.iter().map(|span| span.range())), hull(new.iter().cloned()));
    if status >= Status::Edited {
        let (old, new) = (&mover.old.text()[was.clone()], &mover.new.text()[is.clone()]);
        replacements.insert(line.id, Replacement { old, new });
    }
    out.record(status, mover.review, || mover.passages(line.number, was, is));
    if status == Status::Deleted {
        return Ok(None);
    }
    let offsets = new.iter().map(|bytes| mover.new.write(bytes.clone()));
    let offsets: Vec<_> = offsets.map(|at| format!("{} {}", at.start, at.end)).collect();
    let quote: Vec<_> = new.into_iter().map(|bytes| &mover.new.text()[bytes]).collect();
    let quote = quote.join(" ").replace(['\r', '\n'], " ");
    Ok(Some(format!("{}\t{label} {}\t{quote}", line.id, offsets.join(";"))))
}

fn hull(pieces: impl Iterator<Item = Range<usize>>) -> Range<usize> {
    pieces.reduce(|a, b| a.start.min(b.start)..a.end.max(b.end)).unwrap_or_default()
}

fn parse_fragments(fields: &str) -> Option<(&str, Vec<Range<usize>>)> {
    let (label, offsets) = fields.trim().split_once(' ')?;
    let number = |word: &str| word.strip_suffix(".0").unwrap_or(word).parse().ok();
    let fragment = |fragment: &str| match *fragment.split_whitespace().collect::<Vec<_>>() {
        [start, end] => Some(number(start)?..number(end)?),
        _ => None,
    };
    Some((label, offsets.split(';').map(fragment).collect::<Option<_>>()?))
}

/// The new bytes of each fragment. Fragments that only a line end divides are one stretch of text,
/// which is divided again wherever the new text has its line ends.
fn place_fragments(
    old: &[Span<ByteOffset>],
    mover: &Mover,
) -> Result<(Vec<Range<usize>>, Status), Error> {
    let wraps = |a: &Span<ByteOffset>, b: &Span<ByteOffset>| {
        let between = mover.old.text().get(a.end().0..b.start().0);
        between.is_some_and(|between| between.trim().is_empty() && between.contains(['\n', '\r']))
    };
    let (mut new, mut status, mut lost) = (Vec::new(), Status::Kept, None);
    for group in old.chunk_by(wraps) {
        let whole = Span::between(group[0].start(), group[group.len() - 1].end());
        let placed = mover.place(whole)?;
        let bytes = placed.span.range();
        if placed.status == Status::Deleted {
            lost = Some(bytes);
            continue;
        }
        status = status.max(placed.status);
        if placed.status < Status::Edited {
            let shift = |at: ByteOffset| at.0 - whole.start().0 + bytes.start;
            new.extend(group.iter().map(|piece| shift(piece.start())..shift(piece.end())));
        } else {
            new.extend(lines_of(mover.new.text(), bytes));
        }
    }
    if status != Status::Kept {
        new.sort_by_key(|bytes| bytes.start);
    }
    Ok(match lost {
        Some(place) if new.is_empty() => (vec![place], Status::Deleted),
        Some(_) => (new, status.max(Status::Edited)),
        None => (new, status),
    })
}

/// `bytes` divided at line ends, without the white space around them.
fn lines_of(text: &str, bytes: Range<usize>) -> Vec<Range<usize>> {
    let within = |line: &str| {
        let start = line.as_ptr().addr() - text.as_ptr().addr();
        start..start + line.len()
    };
    let whole = &text[bytes.clone()];
    if !whole.contains(['\n', '\r']) || whole.trim().is_empty() {
        return vec![bytes];
    }
    whole.split(['\n', '\r']).map(str::trim).filter(|line| !line.is_empty()).map(within).collect()
}
