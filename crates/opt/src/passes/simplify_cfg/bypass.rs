//! Sends a branch past a block that would do nothing but branch on: one that holds only phis and a plain `br`, or
//! whose `br` or `switch` is on a phi that has a literal for that edge.

use llvet_ir::{Block, Inst, InstKind, Value};

use super::Graph;
use crate::analysis::flow::Flow;

impl Graph<'_, '_> {
    /// Takes every edge that it can past `block`. `flow` is the graph at the start of the round.
    pub(super) fn bypass(&mut self, block: Block, flow: &Flow) -> bool {
        let branch = self.body.terminator(block);
        // Going past the head of a cycle would give that a second entry, or go round it.
        if flow.heads_cycle(block)
            || self.body.function().first_non_phi(block) != Some(branch)
            || self.is_beside_wide_block(block)
            || !self.phis_stay_near(block)
        {
            return false;
        }
        let mut sources = self.sources[block].clone();
        sources.sort_unstable();
        sources.dedup();
        let moved = sources.into_iter().filter(|&source| self.redirect(source, block).is_some()).count();
        if moved > 0 && self.sources[block].is_empty() {
            self.remove_block(block);
        }
        moved > 0
    }

    fn is_beside_wide_block(&self, block: Block) -> bool {
        self.has_many_sources(block)
            || self.has_many_targets(block)
            || self.body.function().successors(block).into_iter().any(|target| self.has_many_sources(target))
    }

    /// Whether the phis of `block` are used only by its branch, and by other phis on its own edges.
    fn phis_stay_near(&self, block: Block) -> bool {
        let is_near = |phi: Inst, user: Inst| match &self.body[user].kind {
            InstKind::Phi { incoming } => incoming.iter().all(|entry| entry.0 != phi.into() || entry.1 == block),
            _ => user == self.body.terminator(block),
        };
        self.body.function().phis(block).all(|phi| self.body.users(phi).iter().all(|&user| is_near(phi, user)))
    }

    fn redirect(&mut self, source: Block, block: Block) -> Option<()> {
        let on_edge = |value: Value| match value {
            Value::Inst(phi) if self.body.block_of(phi) == block => self.entry(phi, source),
            _ => Some(value),
        };
        let target = match &self.body[self.body.terminator(block)].kind {
            InstKind::Br { target } => *target,
            kind @ (InstKind::CondBr { condition: chooser, .. } | InstKind::Switch { value: chooser, .. }) => {
                self.target_for(kind, on_edge(*chooser)?)?
            }
            _ => return None,
        };
        if self.has_many_targets(source) {
            return None;
        }
        let mut kind = self.body[self.body.terminator(source)].kind.clone();
        let is_free = matches!(
            kind,
            InstKind::Br { .. } | InstKind::CondBr { .. } | InstKind::Switch { .. } | InstKind::Invoke { .. }
        );
        // A phi has one value for each predecessor, however many edges come from there.
        let passed = self.body.function().phis(target).map(|phi| {
            on_edge(self.entry(phi, block)?).filter(|&value| self.entry(phi, source).is_none_or(|own| own == value))
        });
        let mut passed = passed.collect::<Option<Vec<Value>>>().filter(|_| is_free && target != block)?.into_iter();
        let mut edges = 0;
        kind.for_each_successor_mut(|successor| {
            if *successor == block {
                (*successor, edges) = (target, edges + 1);
            }
        });
        self.body.edit_phis(target, |incoming| {
            incoming.extend(passed.next().into_iter().flat_map(|value| std::iter::repeat_n((value, source), edges)));
        });
        self.body.edit_phis(block, |incoming| incoming.retain(|entry| entry.1 != source));
        self.sources[block].retain(|it| *it != source);
        self.sources[target].extend(std::iter::repeat_n(source, edges));
        self.set_terminator(source, kind);
        Some(())
    }
}
