//! What holds at the head of one of the source's loops on every turn.

use super::graph::{Node, Replacement};
use super::prover::{Effort, Prover};
use super::steps::{Action, Claim, Occasion, Property};
use crate::term::Term;

/// How many inductions may be under way at once.
const MOST_HYPOTHESES: usize = 3;

impl Prover<'_, '_> {
    /// Whether `old` is a variable of a loop, and `new` refines it on the first turn and so on every other.
    pub(super) fn stays_alike(&mut self, new: Node, old: Node, effort: Effort) -> bool {
        let cycles = &self.source.trace.cycles;
        let Some(cycle) = cycles.iter().position(|cycle| cycle.variables.contains(&old)) else { return false };
        self.graph[new].latest <= self.graph[cycles[cycle].memory].latest
            && self.induce(cycle, new, Property::Refines(old), effort)
    }

    /// Proves a property of `node`, which has its value by the head of the loop, and learns it.
    fn induce(&mut self, cycle: usize, node: Node, property: Property, effort: Effort) -> bool {
        let (source, mark) = (self.source, self.mark());
        let holds_on = |prover: &mut Self, occasion| {
            let Some((paths, event)) = source.trace.event(occasion) else { return true };
            let mut arrival = source.arrival(cycle, event);
            let property = match property {
                Property::Refines(old) => Property::Refines(arrival.node(&mut prover.graph, old)),
                _ => property.clone(),
            };
            let claim = Claim::That(arrival.node(&mut prover.graph, node), property);
            prover.proves(&claim, paths, effort)
        };
        if self.hypotheses == MOST_HYPOTHESES {
            return false;
        }
        self.hypotheses += 1;
        let holds = holds_on(self, Occasion::Enter(cycle)) && {
            self.learn(Claim::That(node, property.clone()), source.paths_of(cycle));
            holds_on(self, Occasion::Repeat(cycle))
        };
        self.hypotheses -= 1;
        if !holds {
            self.go_back(mark);
        }
        holds
    }

    /// What the branches on the way back say of the variables' next values, said of the variables themselves.
    fn conditions_to_repeat(&mut self, cycle: usize) -> Vec<(Node, Property)> {
        let (trace, mut conditions) = (&self.source.trace, Vec::new());
        let Some((paths, event)) = trace.event(Occasion::Repeat(cycle)) else { return conditions };
        let (variables, head) = (&trace.cycles[cycle].variables, self.graph[trace.cycles[cycle].memory].latest);
        let changing = event.operands.iter().copied().zip(variables.iter().copied());
        let mut earlier = Replacement::of(changing.filter(|&(next, _)| !self.graph.is_constant(next)));
        for step in &trace.steps {
            let Action::Branch(branch) = &step.action else { continue };
            let Some(way) = branch.ways.iter().find(|way| paths.is_within(way.paths)) else { continue };
            let condition = earlier.node(&mut self.graph, branch.value);
            if condition != branch.value && self.graph[condition].latest <= head {
                conditions.push((condition, Property::Among(way.cases.clone())));
            }
        }
        conditions
    }

    /// Learns the kinds of thing that an optimiser works out of a variable: its bounds, its size and its alignment.
    pub(super) fn find_invariants(&mut self) {
        if self.has_invariants || self.hypotheses > 0 {
            return;
        }
        self.has_invariants = true;
        for (cycle, variables) in self.source.trace.cycles.iter().map(|cycle| &cycle.variables).enumerate() {
            for (condition, property) in self.conditions_to_repeat(cycle) {
                self.induce(cycle, condition, property, Effort::Thorough);
            }
            for &variable in variables {
                let ty = self.graph[variable].ty;
                let width = self.subjects.of(ty.side).0.types.int_width(ty.own);
                let mut ladders = vec![vec![Property::NotPoison, Property::Defined], vec![Property::NotZero]];
                ladders.extend(width.into_iter().flat_map(clear_bits));
                for ladder in ladders {
                    let _ = ladder.into_iter().all(|property| self.induce(cycle, variable, property, Effort::Thorough));
                }
            }
        }
    }
}

/// Ever more high bits, and ever more low ones.
fn clear_bits(width: u32) -> [Vec<Property>; 2] {
    let kept = [width - 1, 32, 31, 16, 15, 8, 7, 1].into_iter().filter(|&kept| kept < width);
    let high = kept.map(|kept| Term::ones(width).shl_by(kept));
    let low = (1..width.min(5)).map(|count| !Term::ones(width).shl_by(count));
    [high.map(Property::Clear).collect(), low.map(Property::Clear).collect()]
}
