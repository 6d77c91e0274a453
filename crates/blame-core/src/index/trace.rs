//! Following lines from node to node, until they meet their origin or a snapshot.
//!
//! Say that node `d` added line 1 of its three, and that its parent `c` has a snapshot:
//!
//! ```text
//! d   0 1 2     the diff keeps 0 and 2, so line 1 is d's
//!     |   /
//! c   0 1       the snapshot says that these are lines 7 and 8 of node a
//! ```
//!
//! The answer has three pieces: `a` 7, `d` 1 and `a` 8. Were a later node to remove line 1, the
//! other two would stay apart, as they do in the walk. So a snapshot is itself such an answer.

use std::collections::BTreeMap;

use super::codec::{Cursor, Damaged, put, put_bytes, put_step};
use super::layer::Section;
use super::node::Node;
use super::stack::Index;
use crate::walk::{Run, sort, take_unchanged};

/// Consecutive lines that one node wrote, or that went into an opaque node.
#[derive(Clone, Copy)]
pub(super) struct Piece {
    /// The first line, as the runs' `start` counts.
    pub start: u32,
    pub len: u32,
    pub node: u32,
    /// The first line's index in that node's file.
    pub source: u32,
}

#[derive(Default)]
pub(super) struct Trace {
    /// In order of `start`.
    pub pieces: Vec<Piece>,
    /// Every path whose text the answer may rest on, sorted.
    pub paths: Vec<u32>,
}

impl Trace {
    /// Appends the trace of a whole file as a snapshot.
    pub(super) fn write(&self, out: &mut Vec<u8>) {
        let (mut record, mut last) = (Vec::new(), 0);
        put(&mut record, self.paths.len() as u64);
        self.paths.iter().for_each(|&path| put(&mut record, path));
        for piece in &self.pieces {
            put(&mut record, piece.len);
            put_step(&mut record, std::mem::replace(&mut last, piece.node), piece.node);
            put(&mut record, piece.source);
        }
        put_bytes(out, &record);
    }

    /// Settles `runs`, which are sorted, from a snapshot of their file.
    fn settle(&mut self, runs: &[Run], mut snapshot: Cursor<'_>) -> Result<(), Damaged> {
        for _ in 0..snapshot.number()? {
            self.paths.push(snapshot.number()?);
        }
        let (mut first, mut end, mut node) = (0, 0, 0);
        while first < runs.len() {
            let start = end;
            (end, node) = (snapshot.past(start)?, snapshot.step(node)?);
            let source = snapshot.number()?;
            for run in runs[first..].iter().take_while(|run| run.source < end) {
                let (from, to) = (run.source.max(start), run.source_end().min(end));
                if from < to {
                    let source = source.checked_add(from - start).ok_or(Damaged)?;
                    let start = run.start + (from - run.source);
                    self.pieces.push(Piece { start, len: to - from, node, source });
                }
            }
            first += runs[first..].iter().take_while(|run| run.source_end() <= end).count();
        }
        Ok(())
    }
}

/// The nodes of an index, and those of a layer that is being written on top of it.
pub(super) struct Nodes<'a> {
    pub index: &'a Index,
    pub new_nodes: &'a [u8],
    pub new_snapshots: &'a [u8],
}

impl<'a> Nodes<'a> {
    pub(super) fn of(index: &'a Index) -> Self {
        Self { index, new_nodes: &[], new_snapshots: &[] }
    }

    /// The node at `address`, and its snapshot unless that is the one being made.
    fn get(&self, address: u32) -> Result<(Node<'a>, Option<Cursor<'a>>), Damaged> {
        let Some(at) = address.checked_sub(self.index.end().nodes) else {
            let (layer, node) = (self.index.layer_of_node(address)?, self.index.node(address)?);
            let snapshot = node.snapshot.map(|at| layer.string(Section::Snapshots, at));
            return Ok((node, snapshot.transpose()?));
        };
        let string = |bytes: &'a [u8], at: u32| {
            Cursor(bytes.get(at as usize..).unwrap_or_default()).bytes().map(Cursor)
        };
        let node = Node::read(address, string(self.new_nodes, at)?)?;
        Ok((node, node.snapshot.and_then(|at| string(self.new_snapshots, at).ok())))
    }

    /// The origins of `runs` of the node at `address`. Their `start`s follow each other from 0.
    pub(super) fn trace(&self, address: u32, runs: Vec<Run>) -> Result<Trace, Damaged> {
        let total = runs.last().map_or(0, |run| run.lines().end);
        let (mut trace, mut changes) = (Trace::default(), Vec::new());
        // The highest address goes first, so all the lines that reach a node are there in its turn.
        let mut waiting = BTreeMap::from([(address, runs)]);
        while let Some((address, mut runs)) = waiting.pop_last() {
            let (node, snapshot) = self.get(address)?;
            sort(&mut runs);
            trace.paths.push(node.path);
            if let Some(snapshot) = snapshot {
                trace.settle(&runs, snapshot)?;
                continue;
            }
            let mut edges = node.edges();
            while !runs.is_empty()
                && let Some(edge) = edges.next().transpose()?
            {
                trace.paths.push(edge.path);
                edge.decode_changes(&mut changes)?;
                let mut passed = take_unchanged(&mut runs, &changes);
                if !passed.is_empty() {
                    passed.extend(waiting.remove(&edge.node).into_iter().flatten());
                    waiting.insert(edge.node, passed);
                }
            }
            let own = |run: &Run| Piece {
                start: run.start,
                len: run.len,
                node: address,
                source: run.source,
            };
            trace.pieces.extend(runs.iter().map(own));
        }
        trace.pieces.sort_by_key(|piece| piece.start);
        trace.paths.sort_unstable();
        trace.paths.dedup();
        let follow = |end, piece: &Piece| (piece.start == end).then_some(end + piece.len);
        (trace.pieces.iter().try_fold(0, follow) == Some(total)).then_some(trace).ok_or(Damaged)
    }
}
