//! Checking an index against another that was just built from the history.

use super::codec::Damaged;
use super::node::Node;
use super::stack::{Entry, Index};
use super::trace::Nodes;
use crate::walk::Run;

/// Where two indexes of one history disagree.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Disagreement {
    /// The name of a commit.
    pub commit: Vec<u8>,
    /// The name of a path in it, or `None` if they disagree on the commit itself.
    pub path: Option<Vec<u8>>,
}

impl Index {
    /// The first thing that this index and `other` say differently of a commit that both have,
    /// however each is cut into layers. Ask both [whether they are damaged](Self::is_damaged) after.
    pub fn disagreement(&self, other: &Self) -> Option<Disagreement> {
        let in_commits = (0..self.commit_count()).find_map(|ours| {
            let commit = self.name(ours)?;
            let differs = self.facts(ours) != other.facts(other.find(commit)?);
            differs.then(|| Disagreement { commit: commit.to_vec(), path: None })
        });
        in_commits
            .or_else(|| self.sound(self.disagreement_in_files(other))?)
            .or_else(|| other.sound(other.disagreement_in_files(self))?)
    }

    fn facts(&self, commit: u32) -> impl PartialEq + use<'_> {
        let mut parents = Vec::new();
        self.parents(commit, |parent| parents.push(self.name(parent)));
        // The chain is what a lookup trusts in place of the parents.
        let record = self.record(commit);
        let is_chained = record.is_some_and(|record| {
            let below = commit.checked_sub(1).filter(|&below| record.parents[0] == below);
            let chain_below = below.and_then(|below| Some(self.record(below)?.chain));
            record.chain == commit || chain_below == Some(record.chain)
        });
        (parents, self.time(commit), self.note(commit), is_chained)
    }

    /// Looks up each entry of this index in `other`.
    fn disagreement_in_files(&self, other: &Self) -> Result<Option<Disagreement>, Damaged> {
        for layer in &self.layers {
            for path in layer.first.paths..layer.end.paths {
                let name = layer.path_name(path)?;
                let (ours, theirs) = (self.entries(name)?, other.entries(name)?);
                for row in layer.blocks.get(layer.entries(path)?)?.as_chunks().0 {
                    let number = Entry::read(row).commit;
                    let commit = self.name(number).ok_or(Damaged)?;
                    let Some(other_number) = other.find(commit) else { continue };
                    let entries =
                        (self.last_entry(&ours, number)?, other.last_entry(&theirs, other_number)?);
                    let agree = match entries {
                        (Some(ours), Some(theirs)) => {
                            let (ours, theirs) = (self.node(ours.node)?, other.node(theirs.node)?);
                            self.corresponds(&ours, other, &theirs)?
                                && (ours.commit != number || self.agrees(&ours, other, &theirs)?)
                        }
                        (ours, theirs) => ours.is_none() && theirs.is_none(),
                    };
                    if !agree {
                        let (commit, path) = (commit.to_vec(), Some(name.to_vec()));
                        return Ok(Some(Disagreement { commit, path }));
                    }
                }
            }
        }
        Ok(None)
    }

    /// The names of a node's commit, path and version.
    fn head<'a>(&'a self, node: &Node<'a>) -> Result<[&'a [u8]; 3], Damaged> {
        Ok([self.name(node.commit).ok_or(Damaged)?, self.path_name(node.path)?, node.version])
    }

    /// Whether a node of this index and one of `other` stand for the same file.
    ///
    /// A build that lacked a blob could not tell if a file was only renamed, and gave it an opaque
    /// node. That stands for whichever node the other index has for its commit and path.
    fn corresponds(
        &self,
        ours: &Node<'_>,
        other: &Self,
        theirs: &Node<'_>,
    ) -> Result<bool, Damaged> {
        Ok(self.head(ours)? == other.head(theirs)?
            || self.stands_in(ours, other, theirs)?
            || other.stands_in(theirs, self, ours)?)
    }

    fn stands_in(&self, ours: &Node<'_>, other: &Self, theirs: &Node<'_>) -> Result<bool, Damaged> {
        let [commit, path, version] = self.head(ours)?;
        let Some(commit) = other.find(commit) else { return Ok(false) };
        let entry = other.last_entry(&other.entries(path)?, commit)?;
        Ok(ours.lines.is_none()
            && version == theirs.version
            && entry.is_some_and(|entry| entry.node == theirs.address))
    }

    /// Whether two nodes hold the same. Which are opaque depends on the layers, and is not compared.
    fn agrees(&self, ours: &Node<'_>, other: &Self, theirs: &Node<'_>) -> Result<bool, Damaged> {
        let Some((lines, their_lines)) = ours.lines.zip(theirs.lines) else { return Ok(true) };
        let with_pairs = ours.layout == theirs.layout;
        if lines != their_lines
            || self.edges(ours, with_pairs)? != other.edges(theirs, with_pairs)?
        {
            return Ok(false);
        }
        for (our_edge, their_edge) in ours.edges().zip(theirs.edges()) {
            let (old, their_old) = (self.node(our_edge?.node)?, other.node(their_edge?.node)?);
            if !self.corresponds(&old, other, &their_old)? {
                return Ok(false);
            }
        }
        if ours.snapshot.is_none() || lines == 0 {
            return Ok(true);
        }
        let origins = self.origins(ours, lines)?.zip(other.origins(theirs, lines)?);
        Ok(origins.is_none_or(|(ours, theirs)| ours == theirs))
    }

    fn edges<'a>(&'a self, node: &Node<'a>, with_pairs: bool) -> Result<Vec<&'a [u8]>, Damaged> {
        let mut facts = Vec::new();
        for edge in node.edges() {
            let edge = edge?;
            facts.extend([self.name(edge.commit).ok_or(Damaged)?, self.path_name(edge.path)?]);
            facts.extend([edge.changes, if with_pairs { edge.pairs } else { &[] }]);
        }
        Ok(facts)
    }

    /// `None` if some line goes into an opaque node.
    fn origins(&self, node: &Node<'_>, lines: u32) -> Result<Option<Vec<Origin<'_>>>, Damaged> {
        let mut origins = Vec::new();
        for piece in Nodes::of(self).trace(node.address, vec![Run::new(0..lines)])?.pieces {
            let origin = self.node(piece.node)?;
            if origin.lines.is_none() {
                return Ok(None);
            }
            origins.push((piece.len, piece.source, self.head(&origin)?));
        }
        Ok(Some(origins))
    }
}

/// A piece's length, its first line in its node, and that node's [`head`](Index::head).
type Origin<'a> = (u32, u32, [&'a [u8]; 3]);
