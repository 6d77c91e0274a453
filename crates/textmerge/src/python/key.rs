//! Revisions that Python names, and graphs of them.

use std::fmt;

use mergebase_core::Dag;
use pyo3::prelude::*;
use serde::{Deserialize, Serialize};

use super::call;
use super::fault::Fault;

#[derive(
    Clone, PartialEq, Eq, PartialOrd, Ord, Deserialize, Serialize, FromPyObject, IntoPyObject,
)]
#[serde(untagged)]
pub(super) enum Key {
    #[pyo3(annotation = "str")]
    Text(String),
    #[pyo3(annotation = "int")]
    Number(i64),
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Text(text) => text.fmt(f),
            Self::Number(number) => number.fmt(f),
        }
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "'{self}'")
    }
}

#[pyfunction]
pub(super) fn merge_bases(
    py: Python<'_>,
    parents: Vec<(Key, Vec<Key>)>,
    a: Key,
    b: Key,
) -> PyResult<Vec<Key>> {
    call::sized(py, size_of_val(&parents[..]), move || {
        let dag = Dag::from_parents(parents).map_err(Fault::input)?;
        Ok(dag.merge_bases(&a, &b).map_err(Fault::not_found)?.into_iter().cloned().collect())
    })
}
