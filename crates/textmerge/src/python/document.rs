//! Histories and graphs that are held in memory, with revisions that Python names.

use std::sync::{Arc, RwLock};

use mergebase_core::Dag;
use pyo3::prelude::*;
use spanshift_core::{CharOffset, Span};

use super::call;
use super::fault::{Fault, Outcome};
use super::merge::{Region, regions};
use super::spans::{Placed, placed, spans};
use crate::bindings::{Key, NamedOptions};
use crate::blame_core::words::Syntax;
use crate::document;
use crate::threads::unpoisoned;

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

#[pyclass(frozen, module = "textmerge._native")]
pub(super) struct History(Arc<RwLock<document::History<Key>>>);

impl History {
    fn ask<T: Send + 'static>(
        &self,
        py: Python<'_>,
        question: impl FnOnce(&document::History<Key>) -> Outcome<T> + Send + 'static,
    ) -> PyResult<T> {
        let history = self.0.clone();
        call::on_thread(py, move |_| {
            let history = unpoisoned(history.read());
            question(&history)
        })
    }
}

fn owned(keys: Vec<&Key>) -> Vec<Key> {
    keys.into_iter().cloned().collect()
}

#[pymethods]
impl History {
    #[new]
    fn new(py: Python<'_>, saved: &[u8], is_code: bool) -> PyResult<Self> {
        let saved = saved.to_vec();
        call::sized(py, saved.len(), move || {
            let mut history = document::History::read_json(&saved)?;
            history.set_syntax(if is_code { Syntax::Code } else { Syntax::Prose });
            Ok(Self(Arc::new(RwLock::new(history))))
        })
    }

    fn add(
        &self,
        py: Python<'_>,
        id: Key,
        parents: Option<Vec<Key>>,
        text: String,
        last: Option<Key>,
    ) -> PyResult<()> {
        call::inline(py, || {
            let mut history = unpoisoned(self.0.write());
            Ok(match (parents, last) {
                (Some(parents), _) => history.add(id, parents, text),
                (None, Some(last)) if !history.contains(&id) => history.add(id, [last], text),
                (None, _) => history.add_to_head(id, text),
            }?)
        })
    }

    fn join(&self, py: Python<'_>, log: &[u8]) -> PyResult<usize> {
        call::inline(py, || Ok(unpoisoned(self.0.write()).join_json(log)?))
    }

    fn log(&self, py: Python<'_>, known: Vec<Key>) -> PyResult<Vec<u8>> {
        self.ask(py, move |history| {
            let mut json = Vec::new();
            history.write_log(&known, &mut json).map_err(Fault::input)?;
            Ok(json)
        })
    }

    fn heads(&self, py: Python<'_>) -> PyResult<Vec<Key>> {
        self.ask(py, |history| Ok(history.heads().cloned().collect()))
    }

    fn revisions(&self, py: Python<'_>) -> PyResult<Vec<Key>> {
        self.ask(py, |history| Ok(history.revisions().cloned().collect()))
    }

    fn text(&self, py: Python<'_>, id: Key) -> PyResult<String> {
        self.ask(py, move |history| Ok(history.text(&id)?))
    }

    fn parents(&self, py: Python<'_>, id: Key) -> PyResult<Vec<Key>> {
        self.ask(py, move |history| Ok(owned(history.parents(&id)?)))
    }

    fn blame(&self, py: Python<'_>, id: Key) -> PyResult<Vec<(Key, u32)>> {
        self.ask(py, move |history| {
            let lines = history.blame(&id)?.into_iter();
            Ok(lines.map(|one| (one.revision.clone(), one.line.get())).collect())
        })
    }

    fn words(
        &self,
        py: Python<'_>,
        id: Key,
        span: Option<(i64, i64)>,
    ) -> PyResult<Vec<(usize, usize, Key)>> {
        self.ask(py, move |history| {
            let span: Option<Span<CharOffset>> = spans(span.as_slice())?.pop();
            let runs = match span {
                Some(span) => history.words_in(&id, span)?.into_iter(),
                None => history.words(&id)?.into_iter(),
            };
            Ok(runs
                .map(|run| (run.span.start().0, run.span.end().0, run.revision.clone()))
                .collect())
        })
    }

    fn merge_bases(&self, py: Python<'_>, a: Key, b: Key) -> PyResult<Vec<Key>> {
        self.ask(py, move |history| Ok(owned(history.merge_bases(&a, &b)?)))
    }

    fn merge(
        &self,
        py: Python<'_>,
        ours: Key,
        theirs: Key,
        options: NamedOptions,
    ) -> PyResult<(String, Vec<Region>)> {
        self.ask(py, move |history| {
            let (options, render) = options.convert().map_err(Fault::input)?;
            let merged = history.merge(&ours, &theirs, &options, &render)?;
            Ok((merged.text, regions(merged.conflicts, merged.resolutions)))
        })
    }

    fn reanchor(
        &self,
        py: Python<'_>,
        old: Key,
        new: Key,
        pairs: Vec<(i64, i64)>,
    ) -> PyResult<Vec<Placed>> {
        self.ask(py, move |history| {
            Ok(placed(history.carry_spans(&old, &new, &spans::<CharOffset>(&pairs)?)?))
        })
    }

    fn to_json(&self, py: Python<'_>, start: usize) -> PyResult<Vec<u8>> {
        self.ask(py, move |history| {
            let mut json = Vec::new();
            history.append_json(start, &mut json).map_err(Fault::input)?;
            Ok(json)
        })
    }

    fn save(&self, py: Python<'_>, path: std::path::PathBuf) -> PyResult<()> {
        let json = self.to_json(py, 0)?;
        call::inline(py, || {
            let named = |error: std::io::Error| {
                std::io::Error::other(format!("cannot write '{}': {error}", path.display()))
            };
            Ok(crate::io::atomic::write_atomically(&path, &json).map_err(named)?)
        })
    }
}
