//! Spans through edits that are known.

use spanshift_core::{ChangeSet, Edit, Fate, Policy, Stick};
use wasm_bindgen::prelude::*;

use super::Outcome;
use super::anchor::{for_spans, span_with};

#[wasm_bindgen]
#[derive(Debug)]
pub struct Changes(ChangeSet<usize>);

fn stick(is_right: bool) -> Stick {
    if is_right { Stick::Right } else { Stick::Left }
}

#[wasm_bindgen]
impl Changes {
    /// Each edit is three of `numbers`: its start, its end and its new length.
    #[wasm_bindgen(constructor)]
    pub fn new(old_length: usize, numbers: &[usize], is_sequence: bool) -> Outcome<Self> {
        let edit = |(index, &[start, end, len]): (usize, &[usize; 3])| {
            Edit::new(start, end, len).map_err(|it| JsError::new(&format!("edits[{index}]: {it}")))
        };
        let edits: Vec<_> =
            numbers.as_chunks().0.iter().enumerate().map(edit).collect::<Outcome<_>>()?;
        Ok(Self(match is_sequence {
            true => ChangeSet::from_sequence(old_length, edits)?,
            false => ChangeSet::new(old_length, edits)?,
        }))
    }

    #[wasm_bindgen(js_name = oldLength)]
    pub fn old_length(&self) -> usize {
        self.0.old_len()
    }

    #[wasm_bindgen(js_name = newLength)]
    pub fn new_length(&self) -> usize {
        self.0.new_len()
    }

    pub fn edits(&self) -> String {
        let edits = Vec::from_iter(self.0.edits().map(|edit| {
            let (old, len) = (edit.replaced(), edit.new_len());
            format!(r#"{{"start":{},"end":{},"length":{len}}}"#, old.start(), old.end())
        }));
        format!("[{}]", edits.join(","))
    }

    #[wasm_bindgen(js_name = mapOffset)]
    pub fn map_offset(&self, offset: usize, is_right: bool) -> Outcome<usize> {
        Ok(self.0.map_offset(offset, stick(is_right))?)
    }

    #[wasm_bindgen(js_name = mapSpans)]
    pub fn map_spans(
        &self,
        offsets: &[usize],
        start_is_right: bool,
        end_is_right: bool,
    ) -> Outcome<String> {
        let policy = Policy::default().start(stick(start_is_right)).end(stick(end_is_right));
        for_spans(offsets, |span| {
            self.0.map_span(span, policy).map(|mapped| {
                let fate = match mapped.fate {
                    Fate::Intact => "intact",
                    Fate::Edited => "edited",
                    Fate::Deleted => "deleted",
                };
                span_with(mapped.span, "fate", fate)
            })
        })
    }

    pub fn compose(&self, next: &Self) -> Outcome<Self> {
        Ok(Self(self.0.compose(&next.0)?))
    }

    pub fn invert(&self) -> Self {
        Self(self.0.invert())
    }
}
