//! The copy of a region's text that a file stores beside it.

use std::ops::Range;

use super::region::{Dialect, Extent, Region};
use super::source::Source;
use crate::formats::json::brief;
use crate::formats::quote::{UNITS, advice};
use crate::formats::{Error, ErrorKind};

/// What a stored quote turned out to hold.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Snippet {
    Span,
    /// The span's whole lines, perhaps without their indent, and perhaps with the last line end.
    Lines {
        indent: bool,
        end: bool,
    },
    /// Something that is not the old text, and so is left alone.
    Foreign,
}

/// Whether two texts differ at most in their line ends.
fn is_same(one: &str, other: &str) -> bool {
    one.lines().eq(other.lines())
}

impl Snippet {
    /// Compares the quote of `region`, if it has one, with its `bytes` in `source`.
    pub(super) fn check(
        region: &Region,
        source: &Source,
        bytes: &Range<usize>,
    ) -> Result<Option<Self>, Error> {
        let Some(quote) = region.quote.as_deref() else { return Ok(None) };
        let (text, lines) = (&source.text[bytes.clone()], &source.text[source.whole_lines(bytes)]);
        if is_same(quote, text) && quote.ends_with('\n') == text.ends_with('\n') {
            return Ok(Some(Self::Span));
        }
        if is_same(quote.trim(), lines.trim()) {
            let indent = is_same(quote.trim_end(), lines.trim_end());
            return Ok(Some(Self::Lines { indent, end: quote.ends_with('\n') }));
        }
        let fits = |&unit: &_| {
            let other = Region { unit, ..region.clone() }.bounds(source);
            other.is_ok_and(|other| {
                other.bytes != *bytes && is_same(quote, &source.text[other.bytes])
            })
        };
        let has_columns = matches!(region.extent, Extent::Lines(_));
        let hint = match UNITS.into_iter().filter(|_| has_columns).find(fits) {
            Some(unit) => format!("it fits another unit: are these {}", advice(unit)),
            None if region.dialect == Dialect::Sarif => return Ok(Some(Self::Foreign)),
            None => "is this the right revision?".into(),
        };
        let (quote, text) = (brief(quote), brief(text));
        let message =
            format!("the stored quote is '{quote}', but the old text there is '{text}'; {hint}");
        Err(Error::new(ErrorKind::Quote, message))
    }

    /// What such a quote of `bytes` in `source` would hold.
    pub(super) fn of(self, source: &Source, bytes: &Range<usize>) -> Option<String> {
        match self {
            Self::Span => Some(source.text[bytes.clone()].to_owned()),
            Self::Lines { indent, end } => {
                let lines = &source.text[source.whole_lines(bytes)];
                Some(
                    [if indent { lines } else { lines.trim() }, if end { "\n" } else { "" }]
                        .concat(),
                )
            }
            Self::Foreign => None,
        }
    }
}
