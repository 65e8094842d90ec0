//! A loop of the target's goes round in step with one of the source's. Each of its variables is taken to refine some
//! value that the source has at the head. That is proved for the way in, and assumed to prove it for the way back.

use super::Matcher;
use crate::lockstep::graph::{Node, Operation, SidedType};
use crate::lockstep::paths::Paths;
use crate::lockstep::prover::Effort;
use crate::lockstep::steps::{Event, Occasion};

impl Matcher<'_, '_, '_> {
    /// Binds the variables. One for which nothing is found stays unknown.
    pub(super) fn enter(&mut self, cycle: usize, new: &Event, old: &Event, paths: Paths) {
        let (source, Occasion::Enter(twin)) = (self.prover.source, old.occasion) else { return };
        self.cycles.insert(cycle, twin);
        let (variables, head) = (&self.target.cycles[cycle].variables, &source.trace.cycles[twin]);
        let mut own = self.guesses.in_order(head.variables.iter().copied());
        let graph = &self.prover.graph;
        let turn = graph[head.variables.first().copied().unwrap_or(head.memory)].latest..=graph[head.memory].latest;
        let is_derived = |node: &Node| turn.contains(&graph[*node].latest) && !head.variables.contains(node);
        let derived: Vec<Node> = source.nodes.iter().copied().filter(is_derived).collect();
        let mut arrival = source.arrival(twin, old);
        for variable in self.guesses.in_order(variables.iter().copied()) {
            let first = new.operands[variables.iter().position(|&it| it == variable).expect("it is one of them")];
            let (widened, mut candidates) = (self.widened(&own, first), Vec::new());
            for effort in Effort::ALL {
                for &candidate in own.iter().chain(&derived).chain(&widened) {
                    let prover = &mut *self.prover;
                    if prover.graph[candidate].ty.common == prover.graph[first].ty.common
                        && !candidates.contains(&candidate)
                    {
                        let value = arrival.node(&mut prover.graph, candidate);
                        candidates.extend(prover.refines(first, value, paths, effort).then_some(candidate));
                    }
                }
                if !candidates.is_empty() && effort > Effort::Structure {
                    break;
                }
            }
            // It may never change.
            candidates.push(first);
            if let Some(found) = self.guesses.pick(variable, &candidates) {
                self.bindings.bind(variable, found);
                self.variables.insert(variable, found);
                own.sort_by_key(|&candidate| candidate == found);
            }
        }
    }

    /// Each narrower integer among `variables`, made as wide as `model`.
    fn widened(&mut self, variables: &[Node], model: Node) -> Vec<Node> {
        let (subjects, graph) = (self.prover.subjects, &mut self.prover.graph);
        let width = |ty: SidedType| subjects.of(ty.side).0.types.int_width(ty.own);
        let ty = graph[model].ty;
        let is_narrower =
            |&&it: &&Node| width(graph[it].ty).zip(width(ty)).is_some_and(|(own, wide)| 1 < own && own < wide);
        let narrow: Vec<Node> = variables.iter().filter(is_narrower).copied().collect();
        let both = narrow.into_iter().flat_map(|variable| [(variable, true), (variable, false)]);
        both.map(|(variable, is_signed)| graph.operation(Operation::Widen { is_signed }, vec![variable], ty)).collect()
    }

    /// Whether each variable goes on to refine what it was taken for.
    pub(super) fn repeats_alike(
        &mut self,
        cycle: usize,
        new: &Event,
        old: &Event,
        paths: Paths,
        effort: Effort,
    ) -> bool {
        let mut arrival = self.prover.source.arrival(self.cycles[&cycle], old);
        self.target.cycles[cycle].variables.iter().zip(&new.operands).all(|(variable, &next)| {
            let Some(&taken_for) = self.variables.get(variable) else { return true };
            let value = arrival.node(&mut self.prover.graph, taken_for);
            self.blamed = vec![*variable];
            self.prover.refines(next, value, paths, effort)
        })
    }
}
