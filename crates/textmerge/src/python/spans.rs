//! Spans from one text to another.

use pyo3::prelude::*;
use spanshift_core::{ByteOffset, CharOffset, Span, TextOffset};

use super::call;
use super::fault::{Fault, Outcome};
use crate::anchor::{self, Placement};

/// Start, end and status.
pub(super) type Placed = (usize, usize, &'static str);

pub(super) fn spans<O: TextOffset>(pairs: &[(i64, i64)]) -> Outcome<Vec<Span<O>>> {
    let span = |&(start, end): &(i64, i64)| match (start.try_into(), end.try_into()) {
        (Ok(start), Ok(end)) => Ok(Span::new(O::new(start), O::new(end))?),
        _ => Err(Fault::input(format_args!("the span ({start}, {end}) has a negative offset"))),
    };
    pairs.iter().map(span).collect()
}

pub(super) fn placed<O: TextOffset>(placements: Vec<Placement<O>>) -> Vec<Placed> {
    let one =
        |one: Placement<O>| (one.span.start().get(), one.span.end().get(), one.status.as_str());
    placements.into_iter().map(one).collect()
}

pub(super) fn text<'a>(bytes: &'a [u8], name: &str) -> Outcome<&'a str> {
    str::from_utf8(bytes)
        .map_err(|error| Fault::input(format_args!("{name} is not UTF-8: {error}")))
}

#[pyfunction]
pub(super) fn reanchor(
    py: Python<'_>,
    old: &[u8],
    new: &[u8],
    pairs: Vec<(i64, i64)>,
    in_bytes: bool,
) -> PyResult<Vec<Placed>> {
    let (old, new) = (old.to_vec(), new.to_vec());
    call::sized(py, old.len() + new.len() + size_of_val(&pairs[..]), move || {
        let (old, new) = (text(&old, "the old text")?, text(&new, "the new text")?);
        Ok(match in_bytes {
            true => placed(anchor::reanchor::<ByteOffset>(old, new, &spans(&pairs)?)?),
            false => placed(anchor::reanchor::<CharOffset>(old, new, &spans(&pairs)?)?),
        })
    })
}
