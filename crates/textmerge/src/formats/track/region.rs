//! A place in a file as review tools name it, by offsets or by lines and columns, and its bytes.

use std::borrow::Cow;
use std::ops::Range;

use spanshift_core::Unit;

use super::source::Source;
use crate::formats::json::Object;
use crate::formats::quote::Quote;
use crate::formats::{Error, ErrorKind};

/// The most columns that a line end takes up, which is for CRLF.
const LINE_END_COLUMNS: usize = 2;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Dialect {
    Native,
    /// Character offsets leave out a byte order mark, columns may reach through the line end, and
    /// a snippet may be no quote at all.
    Sarif,
}

/// Lines and columns from 1. The last line is inside the region, and the end column is not.
#[derive(Debug, Clone, Copy)]
pub(super) struct Lines {
    line: usize,
    column: Option<usize>,
    end_line: usize,
    end_column: Option<usize>,
}

/// What a format calls a region's line, column, end line and end column.
pub(super) type LineNames = [&'static str; 4];

impl Lines {
    pub(super) fn parse(object: &Object, names: LineNames) -> Result<Option<Self>, Error> {
        let [line, column, end_line, end_column] = names.map(|name| from_one(object, name));
        let (column, end_line, end_column) = (column?, end_line?, end_column?);
        Ok(line?.map(|line| Self { line, column, end_line: end_line.unwrap_or(line), end_column }))
    }

    /// Whether it is the empty region before the first character.
    pub(super) fn is_top(&self) -> bool {
        (self.line, self.column.unwrap_or(1), self.end_line, self.end_column) == (1, 1, 1, Some(1))
    }
}

/// The line or column number `name`, if `object` has it.
pub(super) fn from_one(object: &Object, name: &str) -> Result<Option<usize>, Error> {
    match object.number(name)? {
        Some(0) => Err(misfit(format!("{name} is 0, but counts from 1"))),
        number => Ok(number),
    }
}

fn misfit(message: String) -> Error {
    Error::new(ErrorKind::Offset, message)
}

#[derive(Debug, Clone)]
pub(super) enum Extent {
    Lines(Lines),
    Offsets(Range<usize>, Unit),
}

#[derive(Debug, Clone)]
pub(super) struct Region<'a> {
    pub(super) extent: Extent,
    /// What columns count, and the offsets of the result.
    pub(super) unit: Unit,
    pub(super) quote: Option<Cow<'a, str>>,
    pub(super) dialect: Dialect,
}

/// What holds one end of a region in its place.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Edge {
    /// The text beside it.
    Text,
    LineStart,
    /// The end of its line, and this many columns beyond it.
    LineEnd(usize),
}

/// A region in a text. `bytes` stop short of a line end that an edge reaches into.
pub(super) struct Bounds {
    pub(super) bytes: Range<usize>,
    pub(super) edges: [Edge; 2],
}

impl Region<'_> {
    pub(super) fn whole_lines([line, end_line]: [usize; 2]) -> Self {
        let extent = Extent::Lines(Lines { line, column: None, end_line, end_column: None });
        Self { extent, unit: Unit::Char, quote: None, dialect: Dialect::Native }
    }

    /// How many units at the start of `source` its offsets leave out.
    pub(super) fn uncounted(&self, source: &Source, unit: Unit) -> usize {
        if self.dialect == Dialect::Sarif && unit != Unit::Byte { source.mark(unit) } else { 0 }
    }

    pub(super) fn bounds(&self, source: &Source) -> Result<Bounds, Error> {
        match &self.extent {
            Extent::Lines(lines) => {
                let start = self.edge(source, lines.line, lines.column, Edge::LineStart)?;
                let end = self.edge(source, lines.end_line, lines.end_column, Edge::LineEnd(0))?;
                if end.0 < start.0 {
                    return Err(misfit("the region ends before it starts".into()));
                }
                Ok(Bounds { bytes: start.0..end.0, edges: [start.1, end.1] })
            }
            Extent::Offsets(stored, unit) => {
                let counted = |offset: usize| offset.saturating_add(self.uncounted(source, *unit));
                let quote = self.quote.as_deref().filter(|_| self.dialect == Dialect::Native);
                let stored = counted(stored.start)..counted(stored.end);
                let span = source.offsets(*unit).read(stored, quote.map(Quote::exact))?;
                Ok(Bounds { bytes: span.range(), edges: [Edge::Text; 2] })
            }
        }
    }

    /// The byte at `column` of `line`, or with no column at the line's `default` edge.
    fn edge(
        &self,
        source: &Source,
        line: usize,
        column: Option<usize>,
        default: Edge,
    ) -> Result<(usize, Edge), Error> {
        let (count, unit) = (source.line_count(), self.unit);
        // Only a column can name the place after the last line end.
        let Some(bytes) = source.line(line).filter(|_| line <= count || column.is_some()) else {
            return Err(misfit(format!("line {line} is past the end ({count} lines)")));
        };
        let Some(column) = column else {
            return Ok((if default == Edge::LineStart { bytes.start } else { bytes.end }, default));
        };
        let units = source.offsets(unit).write(bytes.clone());
        match (column - 1).saturating_sub(units.len()) {
            0 => {
                let at = units.start + column - 1;
                let found = source.offsets(unit).read(at..at, None).map_err(|_| {
                    misfit(format!(
                        "column {column} of line {line} is inside a character, counting {unit}"
                    ))
                })?;
                Ok((found.start().0, Edge::Text))
            }
            beyond @ ..=LINE_END_COLUMNS if self.dialect == Dialect::Sarif => {
                Ok((bytes.end, Edge::LineEnd(beyond)))
            }
            _ => {
                let len = units.len();
                Err(misfit(format!(
                    "column {column} is past the end of line {line} ({len} {unit})"
                )))
            }
        }
    }
}
