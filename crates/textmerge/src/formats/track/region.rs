//! A place in a file as review tools name it: by offsets, or by lines and columns.

use std::borrow::Cow;
use std::ops::Range;

use spanshift_core::{ByteOffset, LineEnds, Span, TextIndex, Unit};

use crate::anchor::{Placement, Status};
use crate::formats::json::patch::Patch;
use crate::formats::json::{Object, brief};
use crate::formats::quote::{Offsets, Quote, UNITS, advice};
use crate::formats::text::BOM;
use crate::formats::{Error, ErrorKind};

/// A file's text, with its lines as git counts them. A byte order mark is in no line.
pub(super) struct Source<'a> {
    text: &'a str,
    index: TextIndex<'a>,
    offsets: [Offsets<'a>; UNITS.len()],
}

impl<'a> Source<'a> {
    pub(super) fn new(text: &'a str) -> Self {
        let index = TextIndex::with_line_ends(text, LineEnds::Lf);
        Self { text, index, offsets: UNITS.map(|unit| Offsets::new(text, unit)) }
    }

    fn offsets(&self, unit: Unit) -> &Offsets<'a> {
        &self.offsets[UNITS.iter().position(|&other| other == unit).unwrap_or(0)]
    }

    /// The length of the byte order mark, if there is one.
    fn mark(&self, unit: Unit) -> usize {
        if self.text.starts_with(BOM) { unit.measure("\u{feff}") } else { 0 }
    }

    /// The bytes of `line`, from 1, without its line end.
    fn line(&self, line: usize) -> Option<Range<usize>> {
        let bytes = self.index.line(line.checked_sub(1)?).ok()?.range();
        Some(bytes.start.max(self.mark(Unit::Byte))..bytes.end)
    }

    /// The line that holds `byte`, from 1, and its bytes.
    fn line_at(&self, byte: usize) -> (usize, Range<usize>) {
        let line =
            self.index.position::<_, ByteOffset>(ByteOffset(byte)).map_or(0, |at| at.line) + 1;
        (line, self.line(line).unwrap_or_default())
    }

    fn whole_lines(&self, bytes: &Range<usize>) -> Range<usize> {
        self.line_at(bytes.start).1.start..self.line_at(bytes.end).1.end
    }

    /// The line and the column of `byte`, both from 1.
    fn position(&self, byte: usize, unit: Unit) -> [usize; 2] {
        let (line, bytes) = self.line_at(byte);
        [line, 1 + self.offsets(unit).write(bytes.start..byte.clamp(bytes.start, bytes.end)).len()]
    }
}

/// Lines and columns from 1. The last line is inside the region, and the end column is not.
#[derive(Clone, Copy)]
pub(super) struct Lines {
    line: usize,
    column: Option<usize>,
    end_line: Option<usize>,
    end_column: Option<usize>,
}

/// What a format calls a region's line, column, end line and end column.
pub(super) type LineNames = [&'static str; 4];

impl Lines {
    pub(super) fn parse(object: &Object, names: LineNames) -> Result<Option<Self>, Error> {
        let [line, column, end_line, end_column] = names.map(|name| match object.number(name)? {
            Some(0) => {
                Err(Error::new(ErrorKind::Offset, format_args!("{name} is 0, but counts from 1")))
            }
            number => Ok(number),
        });
        let (column, end_line, end_column) = (column?, end_line?, end_column?);
        Ok(line?.map(|line| Self { line, column, end_line, end_column }))
    }

    /// With `clamps`, a column past the end of its line is that end.
    fn bytes(&self, source: &Source, unit: Unit, clamps: bool) -> Result<Range<usize>, Error> {
        let bad = |message: String| Error::new(ErrorKind::Offset, message);
        let count = source.index.line_count() - usize::from(source.text.ends_with('\n'));
        let byte = |line: usize, column: Option<usize>, default: fn(Range<usize>) -> usize| {
            // Only a column can name the place after the last line end.
            let bytes = source.line(line).filter(|_| line <= count || column.is_some());
            let bytes =
                bytes.ok_or_else(|| bad(format!("line {line} is past the end ({count} lines)")))?;
            let Some(column) = column else { return Ok(default(bytes)) };
            let units = source.offsets(unit).write(bytes);
            if column - 1 > units.len() && !clamps {
                return Err(bad(format!(
                    "column {column} is past the end of line {line} ({} {unit})",
                    units.len()
                )));
            }
            let at = units.start + units.len().min(column - 1);
            let inside = |_| {
                bad(format!(
                    "column {column} of line {line} is inside a character, counting {unit}"
                ))
            };
            Ok(source.offsets(unit).read(at..at, None).map_err(inside)?.start().0)
        };
        let start = byte(self.line, self.column, |line| line.start)?;
        let end = byte(self.end_line.unwrap_or(self.line), self.end_column, |line| line.end)?;
        if end < start {
            Err(bad("the region ends before it starts".into()))
        } else {
            Ok(start..end)
        }
    }
}

pub(super) enum Extent {
    Lines(Lines),
    Offsets(Range<usize>, Unit),
}

pub(super) struct Region<'a> {
    pub(super) extent: Extent,
    /// What columns count, and the offsets of the result.
    pub(super) unit: Unit,
    pub(super) quote: Option<Cow<'a, str>>,
    /// Whether SARIF's customs hold: character offsets leave out a byte order mark, columns may
    /// reach into the line end, and a snippet may be no quote at all.
    pub(super) is_sarif: bool,
}

/// What a stored quote turned out to hold.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Quoted {
    Span,
    /// The span's whole lines, perhaps without their indent, and perhaps with the last line end.
    Lines {
        indent: bool,
        end: bool,
    },
}

/// A region in its old text.
pub(super) struct Reading<'a> {
    region: &'a Region<'a>,
    pub(super) bytes: Range<usize>,
    /// What is aligned. Whole lines are followed by their words, and then made whole again.
    pub(super) followed: Span<ByteOffset>,
    quoted: Option<Quoted>,
}

/// A region in its new text, in every form that a format may store.
pub(super) struct Spot {
    pub(super) start: [usize; 2],
    pub(super) end: [usize; 2],
    pub(super) offsets: Range<usize>,
    pub(super) bytes: Range<usize>,
    /// The new quote, if there was one and it is stale.
    pub(super) quote: Option<String>,
    /// Whether a stored quote was not the old text, and so was left alone.
    pub(super) has_foreign_quote: bool,
}

impl Region<'_> {
    fn skipped(&self, source: &Source, unit: Unit) -> usize {
        if self.is_sarif && unit != Unit::Byte { source.mark(unit) } else { 0 }
    }

    /// Whether the region starts with its line, and whether it ends with its line.
    fn is_whole(&self) -> [bool; 2] {
        match self.extent {
            Extent::Lines(lines) => [lines.column.is_none(), lines.end_column.is_none()],
            Extent::Offsets(..) => [false; 2],
        }
    }

    pub(super) fn read(&self, source: &Source) -> Result<Reading<'_>, Error> {
        let bytes = match &self.extent {
            Extent::Lines(lines) => lines.bytes(source, self.unit, self.is_sarif)?,
            Extent::Offsets(stored, unit) => {
                let [start, end] = [stored.start, stored.end]
                    .map(|at| at.saturating_add(self.skipped(source, *unit)));
                let quote = self.quote.as_deref().filter(|_| !self.is_sarif).map(Quote::exact);
                source.offsets(*unit).read(start..end, quote)?.range()
            }
        };
        let quoted = self.check_quote(source, &bytes)?;
        let ([starts_line, ends_line], text) = (self.is_whole(), &source.text[bytes.clone()]);
        let end = bytes.start + if ends_line { text.trim_end() } else { text }.len();
        let start = bytes.end - if starts_line { text.trim_start() } else { text }.len();
        let followed = Span::between(ByteOffset(start.min(end)), ByteOffset(end));
        Ok(Reading { region: self, bytes, followed, quoted })
    }

    fn check_quote(&self, source: &Source, bytes: &Range<usize>) -> Result<Option<Quoted>, Error> {
        let Some(quote) = self.quote.as_deref() else { return Ok(None) };
        let same = |a: &str, b: &str| a.lines().eq(b.lines());
        let (text, lines) = (&source.text[bytes.clone()], &source.text[source.whole_lines(bytes)]);
        if same(quote, text) && quote.ends_with('\n') == text.ends_with('\n') {
            return Ok(Some(Quoted::Span));
        }
        if same(quote.trim(), lines.trim()) {
            let indent = same(quote.trim_end(), lines.trim_end());
            return Ok(Some(Quoted::Lines { indent, end: quote.ends_with('\n') }));
        }
        let fits = |&unit: &Unit| match self.extent {
            Extent::Lines(lines) => {
                lines.bytes(source, unit, true).is_ok_and(|at| same(quote, &source.text[at]))
            }
            Extent::Offsets(..) => false,
        };
        let hint = match UNITS.into_iter().find(fits) {
            Some(unit) => format!("it fits another unit: are these {}", advice(unit)),
            None if self.is_sarif => return Ok(None),
            None => "is this the right revision?".into(),
        };
        let (quote, text) = (brief(quote), brief(text));
        Err(Error::new(
            ErrorKind::Quote,
            format_args!(
                "the stored quote is '{quote}', but the old text there is '{text}'; {hint}"
            ),
        ))
    }
}

impl Reading<'_> {
    pub(super) fn land(&self, old: &Source, new: &Source, placed: Placement) -> (Spot, Status) {
        let (region, mut bytes, mut status) = (self.region, placed.span.range(), placed.status);
        let ([starts_line, ends_line], lines) = (region.is_whole(), new.whole_lines(&bytes));
        let was = &old.text[self.bytes.clone()];
        if starts_line
            && ends_line
            && self.followed.is_empty()
            && !new.text[lines.clone()].trim().is_empty()
        {
            // A blank line follows its neighbour, and is gone if no blank line is there.
            status = Status::Deleted;
        }
        if status != Status::Deleted {
            let start = if starts_line { lines.start } else { bytes.start };
            bytes = start..if ends_line { lines.end.max(start) } else { bytes.end };
            if new.text[bytes.clone()] != *was {
                status = status.max(Status::Edited);
            }
        }
        let quote =
            self.quoted.filter(|_| status != Status::Deleted).and_then(|quoted| match quoted {
                Quoted::Span => {
                    (status >= Status::Edited).then(|| new.text[bytes.clone()].to_owned())
                }
                Quoted::Lines { indent, end } => {
                    let is = &new.text[lines];
                    let stale = *is != old.text[old.whole_lines(&self.bytes)];
                    stale.then(|| {
                        [if indent { is } else { is.trim() }, if end { "\n" } else { "" }].concat()
                    })
                }
            });
        let (offsets, skipped) =
            (new.offsets(region.unit).write(bytes.clone()), region.skipped(new, region.unit));
        let spot = Spot {
            start: new.position(bytes.start, region.unit),
            end: new.position(bytes.end, region.unit),
            offsets: offsets.start.saturating_sub(skipped)..offsets.end.saturating_sub(skipped),
            bytes,
            quote,
            has_foreign_quote: region.quote.is_some() && self.quoted.is_none(),
        };
        (spot, status)
    }
}

impl Spot {
    /// Updates the lines and columns that `object` has, and adds those that it now needs.
    pub(super) fn write_lines(&self, patch: &mut Patch, object: &Object, names: LineNames) {
        let [line, column, end_line, end_column] = names;
        if object.get(line).is_none() {
            return;
        }
        patch.update(object, line, self.start[0]);
        patch.update(object, column, self.start[1]);
        if object.get(end_line).is_some() || self.end[0] != self.start[0] {
            patch.set(object, end_line, self.end[0]);
        }
        patch.update(object, end_column, self.end[1]);
    }
}
