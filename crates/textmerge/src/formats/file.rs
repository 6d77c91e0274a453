//! An annotation file, read as far as its format and its rows.

use spanshift_core::{ByteOffset, LineEnds, TextIndex, Unit};

use super::detect;
use super::error::Error;
use super::format::Format;
use super::json::{self, Node};
use super::options::ShiftOptions;

/// An annotation file whose format is known.
pub(crate) struct SpanFile<'a> {
    pub(crate) text: &'a str,
    pub(crate) format: Format,
    /// Empty unless the format is JSON.
    pub(crate) rows: Vec<Node<'a>>,
    pub(crate) options: &'a ShiftOptions,
    lines: TextIndex<'a>,
}

impl<'a> SpanFile<'a> {
    pub(crate) fn parse(text: &'a str, options: &'a ShiftOptions) -> Result<Self, Error> {
        let format = options.format.or_else(|| detect::is_brat(text).then_some(Format::Brat));
        let rows = if format == Some(Format::Brat) { Vec::new() } else { json::rows(text)? };
        let format = format.unwrap_or_else(|| detect::format_of(&rows, options));
        Ok(Self {
            text,
            format,
            rows,
            options,
            lines: TextIndex::with_line_ends(text, LineEnds::Lf),
        })
    }

    pub(crate) fn unit(&self) -> Unit {
        self.options.unit.unwrap_or(self.format.unit())
    }

    /// The line, from 1, that `node` starts on.
    pub(crate) fn line_of(&self, node: Node) -> usize {
        let start = ByteOffset(node.range_in(self.text).start);
        self.lines.position::<_, ByteOffset>(start).map_or(0, |position| position.line) + 1
    }
}
