//! A document's revisions. Ids cross as JSON, since they are strings or integers.

use std::error::Error;

use blame_core::words::Syntax;
use serde::Serialize;
use spanshift_core::Utf16Offset;
use wasm_bindgen::prelude::*;

use super::Outcome;
use super::merge::{merged, read_options};
use crate::bindings::Key;
use crate::document;

#[wasm_bindgen]
#[derive(Debug)]
pub struct Revisions(document::History<Key>);

fn key(json: &str) -> Outcome<Key> {
    Ok(serde_json::from_str(json)?)
}

fn keys(json: &str) -> Outcome<Vec<Key>> {
    Ok(serde_json::from_str(json)?)
}

fn json(items: impl IntoIterator<Item: Serialize>) -> Outcome<String> {
    Ok(serde_json::to_string(&Vec::from_iter(items))?)
}

fn with_cause(error: document::Error) -> JsError {
    JsError::new(&error.source().map_or_else(|| error.to_string(), |it| format!("{error}: {it}")))
}

#[wasm_bindgen]
impl Revisions {
    #[wasm_bindgen(constructor)]
    pub fn new(saved: &[u8], is_code: bool) -> Outcome<Self> {
        let mut history = document::History::read_json(saved).map_err(with_cause)?;
        history.set_syntax(if is_code { Syntax::Code } else { Syntax::Prose });
        Ok(Self(history))
    }

    pub fn add(&mut self, id: &str, parents: Option<String>, text: String) -> Outcome<()> {
        let added = match parents {
            Some(parents) => self.0.add(key(id)?, keys(&parents)?, text),
            None => self.0.add_to_head(key(id)?, text),
        };
        added.map_err(with_cause)
    }

    pub fn join(&mut self, log: &[u8]) -> Outcome<usize> {
        self.0.join_json(log).map_err(with_cause)
    }

    pub fn log(&self, known: &str) -> Outcome<String> {
        let mut log = Vec::new();
        self.0.write_log(&keys(known)?, &mut log)?;
        Ok(String::from_utf8(log)?)
    }

    pub fn save(&self, start: usize) -> Outcome<String> {
        let mut line = Vec::new();
        self.0.append_json(start, &mut line)?;
        Ok(String::from_utf8(line)?)
    }

    pub fn size(&self) -> usize {
        self.0.revisions().len()
    }

    pub fn has(&self, id: &str) -> Outcome<bool> {
        Ok(self.0.contains(&key(id)?))
    }

    pub fn revisions(&self) -> Outcome<String> {
        json(self.0.revisions())
    }

    pub fn heads(&self) -> Outcome<String> {
        json(self.0.heads())
    }

    pub fn text(&self, id: &str) -> Outcome<String> {
        Ok(self.0.text(&key(id)?)?)
    }

    pub fn parents(&self, id: &str) -> Outcome<String> {
        json(self.0.parents(&key(id)?)?)
    }

    /// For each line, its revision and its number there.
    pub fn blame(&self, id: &str) -> Outcome<String> {
        json(self.0.blame(&key(id)?)?.into_iter().map(|it| (it.revision, it.line.get())))
    }

    /// For each run, its start, its end and its revision.
    pub fn words(&self, id: &str) -> Outcome<String> {
        let runs = self.0.words::<_, Utf16Offset>(&key(id)?).map_err(with_cause)?;
        json(runs.into_iter().map(|run| (run.span.start().0, run.span.end().0, run.revision)))
    }

    #[wasm_bindgen(js_name = mergeBases)]
    pub fn merge_bases(&self, a: &str, b: &str) -> Outcome<String> {
        json(self.0.merge_bases(&key(a)?, &key(b)?)?)
    }

    pub fn merge(&self, ours: &str, theirs: &str, options: &str) -> Outcome<String> {
        let (options, render) = read_options(options)?;
        let result = self.0.merge(&key(ours)?, &key(theirs)?, &options, &render)?;
        merged(&result.text, result.conflicts, result.resolutions)
    }
}
