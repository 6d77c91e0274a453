//! A span as a document stores it.

use std::ops::Range;

use crate::formats::error::Error;
use crate::formats::json::{Node, Object};

/// A span in a document: an object with offsets, or an array that starts with them.
pub(crate) struct Stored<'a> {
    pub(crate) node: Node<'a>,
    pub(crate) object: Option<Object<'a>>,
    pub(super) start: Node<'a>,
    pub(super) end: Node<'a>,
}

impl<'a> Stored<'a> {
    pub(crate) fn parse(node: Node<'a>) -> Option<Self> {
        let object = node.object();
        let (start, end) = match (&object, node.array().as_deref()) {
            (Some(span), _) => {
                [("start", "end"), ("start_offset", "end_offset"), ("start_char", "end_char")]
                    .iter()
                    .rev()
                    .find_map(|(start, end)| span.get(start).zip(span.get(end)))?
            }
            (_, Some(&[start, end, ..]))
                if !start.is_string() || start.whole_number().is_some() =>
            {
                (start, end)
            }
            _ => return None,
        };
        Some(Self { node, object, start, end })
    }

    pub(crate) fn offsets(&self) -> Result<Range<usize>, Error> {
        Ok(self.start.offset("start")?..self.end.offset("end")?)
    }

    pub(crate) fn get(&self, name: &str) -> Option<Node<'a>> {
        self.object.as_ref()?.get(name)
    }
}
