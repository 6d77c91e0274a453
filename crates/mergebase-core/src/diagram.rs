//! A drawing of a merge-base query, for Graphviz.

use std::fmt::{self, Display, Write};
use std::hash::Hash;

use foldhash::{HashMap, HashSet};

use crate::{Graph, Walker};

/// The tips of a query, their bases, and the candidates that were pruned.
///
/// The pruned candidates shown are the parents of the bases, and every other common ancestor that
/// a tip reaches without passing a base or one of its ancestors. All that lies below them is
/// pruned too. [`Display`] writes it in Graphviz's DOT language, each commit under its own
/// `Display`. An arrow to a parent is solid, and one to a further ancestor is dashed.
///
/// ```
/// let dag = mergebase_core::Dag::from_parents([("x", ["base"]), ("y", ["base"])])?;
/// let tips = [&"x", &"y"];
/// let dot = dag.diagram(tips, dag.octopus_bases(tips)?)?.to_string();
/// assert!(dot.contains(r#"[label="base\nbase", style=filled, fillcolor=palegreen]"#));
/// # Ok::<(), mergebase_core::Error<&str>>(())
/// ```
#[derive(Clone, Debug)]
pub struct Diagram<K> {
    commits: Vec<(K, Role)>,
    arrows: Vec<Arrow>,
}

#[derive(Clone, Copy, Debug, Default)]
struct Role {
    is_tip: bool,
    is_base: bool,
    is_pruned: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Arrow {
    from: usize,
    to: usize,
    skips_commits: bool,
}

impl<K> Diagram<K> {
    /// The same drawing with other names for its commits.
    pub fn map<L>(self, mut rename: impl FnMut(K) -> L) -> Diagram<L> {
        let commits = self.commits.into_iter().map(|(commit, role)| (rename(commit), role));
        Diagram { commits: commits.collect(), arrows: self.arrows }
    }
}

impl<K: Display> Display for Diagram<K> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "digraph merge_base {{\n    node [shape=box];")?;
        for (index, (commit, role)) in self.commits.iter().enumerate() {
            let (words, style) = match (role.is_tip, role.is_base, role.is_pruned) {
                (true, true, _) => ("tip, base", "style=\"filled,bold\", fillcolor=palegreen"),
                (false, true, _) => ("base", "style=filled, fillcolor=palegreen"),
                (true, false, true) => ("tip, pruned", "style=dashed"),
                (true, false, false) => ("tip", "style=filled, fillcolor=lightblue"),
                (false, false, _) => ("pruned", "style=dashed, color=gray40, fontcolor=gray40"),
            };
            write!(f, "    n{index} [label=\"")?;
            write_escaped(&commit.to_string(), f)?;
            writeln!(f, "\\n{words}\", {style}];")?;
        }
        for Arrow { from, to, skips_commits } in &self.arrows {
            let style = if *skips_commits { " [style=dashed]" } else { "" };
            writeln!(f, "    n{from} -> n{to}{style};")?;
        }
        writeln!(f, "}}")
    }
}

fn write_escaped(label: &str, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    label.chars().try_for_each(|c| match c {
        '"' | '\\' => write!(f, "\\{c}"),
        '&' => f.write_str("&amp;"),
        _ if c.is_control() => f.write_char(char::REPLACEMENT_CHARACTER),
        _ => f.write_char(c),
    })
}

/// A diagram in the making.
struct Sketch<Id> {
    diagram: Diagram<Id>,
    places: HashMap<Id, usize>,
}

impl<Id: Copy + Eq + Hash> Sketch<Id> {
    fn place(&mut self, commit: Id) -> usize {
        *self.places.entry(commit).or_insert_with(|| {
            self.diagram.commits.push((commit, Role::default()));
            self.diagram.commits.len() - 1
        })
    }

    fn role(&mut self, commit: Id) -> &mut Role {
        let place = self.place(commit);
        &mut self.diagram.commits[place].1
    }

    fn arrow(&mut self, from: Id, to: Id, skips_commits: bool) {
        let arrow = Arrow { from: self.place(from), to: self.place(to), skips_commits };
        self.diagram.arrows.push(arrow);
    }

    fn mark_common(&mut self, commit: Id) {
        let role = self.role(commit);
        role.is_pruned = !role.is_base;
    }

    /// Draws arrows from `start` to the tips and common ancestors that it meets first. `apart` is
    /// the commits that are not common.
    fn descend<G: Graph<Id = Id>>(
        &mut self,
        graph: &mut G,
        start: Id,
        apart: &HashSet<Id>,
    ) -> Result<(), G::Error> {
        let (mut stack, mut seen, mut parents) = (vec![start], HashSet::default(), Vec::new());
        while let Some(commit) = stack.pop() {
            parents.clear();
            graph.parents(commit, &mut parents)?;
            for &parent in parents.iter().filter(|&&parent| seen.insert(parent)) {
                if !apart.contains(&parent) {
                    self.mark_common(parent);
                }
                if self.places.contains_key(&parent) {
                    self.arrow(start, parent, commit != start);
                } else {
                    stack.push(parent);
                }
            }
        }
        Ok(())
    }
}

impl<G: Graph> Walker<G> {
    /// A drawing of why `bases`, the answer of a query about `tips`, are their merge bases.
    ///
    /// # Errors
    ///
    /// The graph's.
    pub fn diagram(&mut self, tips: &[G::Id], bases: &[G::Id]) -> Result<Diagram<G::Id>, G::Error> {
        let diagram = Diagram { commits: Vec::new(), arrows: Vec::new() };
        let mut sketch = Sketch { diagram, places: HashMap::default() };
        tips.iter().for_each(|&tip| sketch.role(tip).is_tip = true);
        bases.iter().for_each(|&base| sketch.role(base).is_base = true);

        let apart: HashSet<_> = self.difference(tips, bases)?.into_iter().collect();
        for &start in tips.iter().chain(bases) {
            if !apart.contains(&start) {
                sketch.mark_common(start);
            }
            if !sketch.role(start).is_pruned {
                sketch.descend(self.graph_mut(), start, &apart)?;
            }
        }

        // Each pruned candidate gets an arrow from a base that prunes it.
        let commits = sketch.diagram.commits.iter();
        let mut pruned: Vec<_> = commits.filter(|(_, role)| role.is_pruned).map(|c| c.0).collect();
        for &base in bases {
            let below = self.ancestors_among(&pruned, base)?;
            for commit in pruned.extract_if(.., |commit| below.contains(commit)) {
                sketch.arrow(base, commit, true);
            }
        }
        sketch.diagram.arrows.sort_unstable();
        sketch.diagram.arrows.dedup_by_key(|arrow| (arrow.from, arrow.to));
        Ok(sketch.diagram)
    }
}
