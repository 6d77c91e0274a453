//! The three-way merge.

use std::ops::Range;

use pyo3::prelude::*;

use super::call;
use super::fault::Fault;
use crate::bindings::NamedOptions;
use crate::merge::{Conflict, Merge, Resolution};

/// The lines in the result, the base, ours and theirs; and the rule, where one settled them.
pub(super) type Region = ([(u32, u32); 4], Option<String>);

pub(super) fn regions(conflicts: Vec<Conflict>, resolutions: Vec<Resolution>) -> Vec<Region> {
    let pairs = |ranges: [Range<u32>; 4]| ranges.map(|range| (range.start, range.end));
    let open = conflicts.into_iter().map(|c| (pairs([c.lines, c.base, c.ours, c.theirs]), None));
    let settled =
        |r: Resolution| (pairs([r.lines, r.base, r.ours, r.theirs]), Some(r.rule.to_string()));
    open.chain(resolutions.into_iter().map(settled)).collect()
}

#[pyfunction]
pub(super) fn merge(
    py: Python<'_>,
    base: &[u8],
    ours: &[u8],
    theirs: &[u8],
    options: NamedOptions,
) -> PyResult<(Vec<u8>, Vec<Region>)> {
    let [base, ours, theirs] = [base, ours, theirs].map(<[u8]>::to_vec);
    call::sized(py, base.len() + ours.len() + theirs.len(), move || {
        let (options, render) = options.convert().map_err(Fault::input)?;
        let merged = Merge::new(&base, &ours, &theirs, &options)?.render(&render);
        Ok((merged.text, regions(merged.conflicts, merged.resolutions)))
    })
}
