//! `simplify-cfg`: folds decided branches, removes what cannot be reached, merges and bypasses blocks, and turns small
//! branches into selects, until none of that applies.
//!
//! Changing one edge of a huge switch, or into a block that it joins in, takes as long as all of them. So such a *wide* block
//! is neither bypassed nor bypassed to, and it loses its edges all at once, at the end of a round.

mod bypass;
mod speculate;

use llvet_ir::{Block, Flags, Inst, InstKind, SecondaryMap, Type, Value};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::analysis::flow::MOST_EDGES;
use crate::analysis::speculation::Speculation;
use crate::body::Body;

/// A function whose edges are changing, with the source of each edge into each block.
struct Graph<'g, 'a> {
    body: &'g mut Body<'a>,
    sources: SecondaryMap<Block, SmallVec<[Block; 2]>>,
    /// For each wide block, how many edges it has yet to lose from each source.
    lost: FxHashMap<Block, FxHashMap<Block, usize>>,
    speculation: Speculation,
}

pub(super) fn run(body: &mut Body) {
    let (sources, lost) = Default::default();
    let mut graph = Graph { speculation: Speculation::new(body), body, sources, lost };
    for block in graph.body.layout().blocks() {
        graph.body.function().successors(block).into_iter().for_each(|target| graph.sources[target].push(block));
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let flow = graph.body.flow();
        let dead: Vec<Block> = graph.body.layout().blocks().filter(|&it| !flow.dominators.is_reachable(it)).collect();
        dead.into_iter().for_each(|block| graph.remove_block(block));
        graph.settle_wide_blocks();
        let flow = graph.body.flow();
        // Going forwards, the head of a chain takes in each block of it, and so moves each instruction once.
        for &block in &flow.order {
            while graph.body.layout().contains_block(block) && graph.simplify(block) {
                changed = true;
            }
            // Bypassing is tried once a round: in a cycle of empty blocks, it could go on for ever.
            changed |= graph.body.layout().contains_block(block) && graph.bypass(block, &flow);
        }
        graph.settle_wide_blocks();
    }
}

impl Graph<'_, '_> {
    fn simplify(&mut self, block: Block) -> bool {
        self.fold_branch(block).or_else(|| self.absorb_successor(block)).or_else(|| self.speculate(block)).is_some()
    }

    fn has_many_sources(&self, block: Block) -> bool {
        self.sources[block].len() > MOST_EDGES
    }

    fn has_many_targets(&self, block: Block) -> bool {
        match &self.body[self.body.terminator(block)].kind {
            InstKind::Switch { cases, .. } => cases.len() > MOST_EDGES,
            InstKind::IndirectBr { targets, .. } => targets.len() > MOST_EDGES,
            _ => false,
        }
    }

    /// Gives `block` another terminator. The edges and the phis are the caller's to keep right.
    fn set_terminator(&mut self, block: Block, kind: InstKind) {
        let branch = self.body.terminator(block);
        if std::mem::discriminant(&kind) != std::mem::discriminant(&self.body[branch].kind) {
            self.body.drop_metadata(branch, |kind| !matches!(kind, b"dbg" | b"llvm.loop"));
        }
        self.body.edit(branch, |data| data.kind = kind);
    }

    /// Forgets one edge, with its entry in each phi of `target`.
    fn drop_edge(&mut self, source: Block, target: Block) {
        if self.has_many_sources(target) {
            *self.lost.entry(target).or_default().entry(source).or_default() += 1;
            return;
        }
        self.forget_edge(source, target);
        self.body.edit_phis(target, |incoming| {
            incoming.iter().position(|entry| entry.1 == source).map(|index| incoming.remove(index));
        });
    }

    fn forget_edge(&mut self, source: Block, target: Block) {
        if let Some(index) = self.sources[target].iter().rposition(|&it| it == source) {
            self.sources[target].swap_remove(index);
        }
    }

    /// Takes from each wide block the edges that it has lost.
    fn settle_wide_blocks(&mut self) {
        for (block, lost) in std::mem::take(&mut self.lost) {
            let stays = |left: &mut FxHashMap<Block, usize>, source| {
                left.get_mut(&source).filter(|count| **count > 0).map(|count| *count -= 1).is_none()
            };
            let mut left = lost.clone();
            self.sources[block].retain(|&mut source| stays(&mut left, source));
            if self.body.layout().contains_block(block) {
                self.body.edit_phis(block, |incoming| {
                    let mut left = lost.clone();
                    incoming.retain(|entry| stays(&mut left, entry.1));
                });
            }
        }
    }

    /// Removes a block that never runs. If its address is taken, it stays with nothing but `unreachable` in it.
    fn remove_block(&mut self, block: Block) {
        let insts = self.body.insts_of(&[block]);
        if self.body.is_addressed(block) && self.body[insts[0]].kind == InstKind::Unreachable {
            return;
        }
        self.body.function().successors(block).into_iter().for_each(|target| self.drop_edge(block, target));
        if self.body.is_addressed(block) {
            self.body.insert(insts[0], InstKind::Unreachable, Type::VOID, Flags::NONE);
            insts.into_iter().rev().for_each(|inst| self.body.discard(inst));
            self.body.forget_flow();
        } else {
            self.body.erase_block(block);
        }
    }

    /// Makes a branch that has only one way to go unconditional, and takes the negation off a condition.
    fn fold_branch(&mut self, block: Block) -> Option<()> {
        let branch = self.body.terminator(block);
        let (kind, mut targets) = (&self.body[branch].kind, self.body[branch].kind.successors());
        let target = match *kind {
            InstKind::CondBr { .. } | InstKind::Switch { .. } if targets.iter().all(|&it| it == targets[0]) => {
                targets[0]
            }
            InstKind::CondBr { condition, if_true, if_false } if self.body.negated(condition).is_some() => {
                let operand = self.body.negated(condition).filter(|&operand| self.body.negated(operand).is_none())?;
                self.body.drop_metadata(branch, |kind| kind == b"prof");
                self.set_terminator(
                    block,
                    InstKind::CondBr { condition: operand, if_true: if_false, if_false: if_true },
                );
                return Some(());
            }
            InstKind::CondBr { condition: chooser, .. } | InstKind::Switch { value: chooser, .. } => {
                self.target_for(kind, chooser)?
            }
            _ => return None,
        };
        targets.remove(targets.iter().position(|&it| it == target)?);
        targets.into_iter().for_each(|dropped| self.drop_edge(block, dropped));
        self.set_terminator(block, InstKind::Br { target });
        Some(())
    }

    /// Where a `br` or `switch` goes if `chooser` is its operand, and is a literal.
    fn target_for(&self, branch: &InstKind, chooser: Value) -> Option<Block> {
        let literal = self.body.literal(chooser)?;
        match branch {
            &InstKind::CondBr { if_true, if_false, .. } => Some(if literal.bits == 1 { if_true } else { if_false }),
            InstKind::Switch { default, cases, .. } => {
                Some(cases.iter().find(|case| chooser == case.0.into()).map_or(*default, |case| case.1))
            }
            _ => None,
        }
    }

    /// Merges into `block` the block that it always goes to, if nothing else goes there.
    fn absorb_successor(&mut self, block: Block) -> Option<()> {
        let branch = self.body.terminator(block);
        let InstKind::Br { target } = self.body[branch].kind else { return None };
        if target == block || self.sources[target].len() != 1 || self.body.is_addressed(target) {
            return None;
        }
        let mut onward = self.body.function().successors(target);
        if onward.iter().any(|&next| self.has_many_sources(next)) {
            return None;
        }
        for phi in self.body.function().phis(target).collect::<Vec<_>>() {
            self.body.replace(phi, self.body[phi].kind.operands()[0]);
        }
        onward.sort_unstable();
        onward.dedup();
        let rename = |source: &mut Block| *source = if *source == target { block } else { *source };
        for next in onward {
            self.sources[next].iter_mut().for_each(rename);
            self.body.edit_phis(next, |incoming| incoming.iter_mut().for_each(|entry| rename(&mut entry.1)));
        }
        self.sources[target].clear();
        self.body.inline_block(target, branch);
        Some(())
    }

    /// What `phi` takes from `source`.
    fn entry(&self, phi: Inst, source: Block) -> Option<Value> {
        let InstKind::Phi { incoming } = &self.body[phi].kind else { return None };
        incoming.iter().find(|entry| entry.1 == source).map(|entry| entry.0)
    }
}
