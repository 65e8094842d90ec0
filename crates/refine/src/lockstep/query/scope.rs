//! Which nodes and which facts a query takes in. Fewer cost a proof, and never soundness.

use rustc_hash::FxHashSet;

use super::Query;
use crate::lockstep::graph::{Form, Node, Operation, Replacement};
use crate::lockstep::paths::{Moment, Paths};
use crate::lockstep::prover::Effort;
use crate::lockstep::source::Fact;
use crate::lockstep::steps::{Claim, Property};

const MOST_FACTS: usize = 60;
/// How far what only one side computes is followed.
const DEEPEST_DIFFERENCE: u32 = 12;

impl Effort {
    /// How many levels of what both sides share are spelt out.
    fn depth(self) -> u32 {
        match self {
            Self::Structure | Self::Differences => 0,
            Self::Nearby => 2,
            Self::Thorough => 6,
        }
    }
}

impl Query<'_, '_, '_> {
    /// The nodes that `node` can be computed from here.
    pub(super) fn parts(&self, node: Node) -> Vec<Node> {
        let graph = &self.prover.graph;
        match &graph[node].form {
            Form::Operation(Operation::Load, _) => Vec::new(),
            Form::Choice(options) => {
                options.iter().filter(|&&(paths, _)| paths & self.paths != Paths::NONE).map(|&(_, it)| it).collect()
            }
            Form::Symbol(_) => graph.frozen.get(&node).copied().into_iter().collect(),
            _ => graph.operands(node),
        }
    }

    fn cone(&self, root: Node, depth: u32) -> FxHashSet<Node> {
        let (mut cone, mut level) = (FxHashSet::from_iter([root]), vec![root]);
        for _ in 0..depth {
            level = level.iter().flat_map(|&node| self.parts(node)).filter(|&part| cone.insert(part)).collect();
        }
        cone
    }

    /// Opens `root` down to where `is_shared` holds, and `depth` levels further.
    fn open_from(&mut self, root: Node, depth: u32, is_shared: &dyn Fn(Node) -> bool) {
        let (mut level, mut visited) = (vec![(root, depth)], FxHashSet::default());
        for _ in 0..DEEPEST_DIFFERENCE + depth {
            let mut next = Vec::new();
            for (node, left) in level.into_iter().filter(|&entry| visited.insert(entry)) {
                self.seen.insert(node);
                let cost = u32::from(left < depth || is_shared(node));
                if let Some(left) = left.checked_sub(cost) {
                    self.open.insert(node);
                    next.extend(self.parts(node).into_iter().map(|part| (part, left)));
                }
            }
            level = next;
        }
        self.seen.extend(level.into_iter().map(|(node, _)| node));
    }

    /// Picks the nodes to spell out. Gives the claim with the source's nodes in the place of those that refine them.
    pub(super) fn spell_out(&mut self, claim: &Claim, effort: Effort) -> Claim {
        let depth = effort.depth();
        let Claim::That(node, property) = claim else {
            let mut atoms: Vec<Moment> = self.paths.atoms().into_iter().collect();
            atoms.sort_unstable();
            let tested = atoms.iter().rev().filter_map(|atom| self.prover.tests.get(atom).copied());
            for value in tested.take(2 + 2 * depth as usize).collect::<Vec<_>>() {
                self.open_from(value, depth + 1, &|_| true);
            }
            return Claim::Impossible;
        };
        let old = if let Property::Refines(old) = property { Some(*old) } else { None };
        let others = old.map(|old| self.cone(old, DEEPEST_DIFFERENCE));
        let may_stand_in = property.survives_refinement() && effort < Effort::Thorough;
        let stand_in = |part: Node| {
            let known = self.prover.refinements.get(&part).filter(|_| part != *node && may_stand_in)?;
            let is_wanted = |other: Node| others.as_ref().is_none_or(|cone| cone.contains(&other));
            let fits = |&&(other, paths): &&(Node, Paths)| {
                !self.prover.graph.is_constant(other) && is_wanted(other) && self.paths.is_within(paths)
            };
            Some((part, known.iter().find(fits)?.0))
        };
        let stand_ins: Vec<_> = self.cone(*node, DEEPEST_DIFFERENCE).into_iter().filter_map(stand_in).collect();
        let node =
            if stand_ins.is_empty() { *node } else { Replacement::of(stand_ins).node(&mut self.prover.graph, *node) };
        match old.zip(others) {
            Some((old, others)) => {
                let own = self.cone(node, DEEPEST_DIFFERENCE);
                self.open_from(node, depth, &|part| others.contains(&part));
                self.open_from(old, depth, &|part| own.contains(&part));
            }
            None => {
                let source = self.prover.source;
                self.open_from(node, depth, &|part| part != node && source.nodes.contains(&part));
            }
        }
        Claim::That(node, property.clone())
    }

    /// Opens the way from `node` to the nodes that are `wanted`, and says whether there is one.
    fn connect(&mut self, node: Node, depth: u32, wanted: &FxHashSet<Node>) -> bool {
        if wanted.contains(&node) || depth == 0 {
            return wanted.contains(&node);
        }
        let parts = self.parts(node);
        let is_connected = parts.iter().filter(|&&part| self.connect(part, depth - 1, wanted)).count() > 0;
        if is_connected {
            self.open.insert(node);
            self.seen.extend(parts.into_iter().chain([node]));
        }
        is_connected
    }

    pub(super) fn related_facts(&mut self, effort: Effort) -> Vec<Fact> {
        let mut left: Vec<Fact> =
            self.prover.facts.iter().filter(|fact| fact.paths & self.paths != Paths::NONE).cloned().collect();
        // Those that hold on all the paths tell the most.
        left.sort_by_key(|fact| self.paths.is_within(fact.paths));
        let (mut facts, passes) = (Vec::new(), if effort == Effort::Thorough { 2 } else { 1 });
        for _ in 0..passes {
            let wanted = self.seen.iter().copied().filter(|&node| !self.prover.graph.is_constant(node)).collect();
            for fact in std::mem::take(&mut left).into_iter().rev() {
                let bears = match fact.claim {
                    // An index is seldom known by the object that it is used in.
                    Claim::That(pointer, Property::Within(_) | Property::Aligned(_)) => {
                        self.seen.contains(&pointer) || self.seen.contains(&self.prover.graph.root(pointer))
                    }
                    _ => true,
                };
                let is_related =
                    |node| bears && facts.len() < MOST_FACTS && self.connect(node, 3 + effort.depth() / 2, &wanted);
                if fact.claim.subject().is_some_and(is_related) { facts.push(fact) } else { left.insert(0, fact) }
            }
        }
        facts
    }
}
