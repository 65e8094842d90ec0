//! `simplify-cfg`: folds decided branches, removes what cannot be reached, merges and bypasses blocks, and turns small
//! branches into selects, until none of that applies.

mod bypass;
mod speculate;

use llvet_ir::{Block, Flags, Inst, InstKind, SecondaryMap, Type, Value};
use smallvec::SmallVec;

use crate::analysis::speculation::Speculation;
use crate::body::Body;

/// A function whose edges are changing, with the source of each edge into each block.
struct Graph<'g, 'a> {
    body: &'g mut Body<'a>,
    sources: SecondaryMap<Block, SmallVec<[Block; 2]>>,
    speculation: Speculation,
}

pub(super) fn run(body: &mut Body) {
    let mut graph = Graph { speculation: Speculation::new(body), body, sources: SecondaryMap::new() };
    for block in graph.body.layout().blocks() {
        graph.body.function().successors(block).into_iter().for_each(|target| graph.sources[target].push(block));
    }
    let mut changed = true;
    while std::mem::take(&mut changed) {
        let flow = graph.body.flow();
        let dead: Vec<Block> = graph.body.layout().blocks().filter(|&it| !flow.dominators.is_reachable(it)).collect();
        dead.into_iter().for_each(|block| graph.remove_block(block));
        let flow = graph.body.flow();
        // Going forwards, the head of a chain takes in each block of it, and so moves each instruction once.
        for &block in &flow.order {
            while graph.body.layout().contains_block(block) && graph.simplify(block) {
                changed = true;
            }
            // Bypassing is tried once a round: in a cycle of empty blocks, it could go on for ever.
            changed |= graph.body.layout().contains_block(block) && graph.bypass(block, &flow);
        }
    }
}

impl Graph<'_, '_> {
    fn simplify(&mut self, block: Block) -> bool {
        self.fold_branch(block).or_else(|| self.absorb_successor(block)).or_else(|| self.speculate(block)).is_some()
    }

    /// Gives `block` another terminator. Phis are the caller's to keep right.
    fn set_terminator(&mut self, block: Block, kind: InstKind) {
        let branch = self.body.terminator(block);
        self.forget_edges(block);
        kind.for_each_successor(|target| self.sources[target].push(block));
        if std::mem::discriminant(&kind) != std::mem::discriminant(&self.body[branch].kind) {
            self.body.drop_metadata(branch, |kind| !matches!(kind, b"dbg" | b"llvm.loop"));
        }
        self.body.edit(branch, |data| data.kind = kind);
    }

    fn forget_edges(&mut self, block: Block) {
        for target in self.body.function().successors(block) {
            if let Some(index) = self.sources[target].iter().rposition(|&source| source == block) {
                self.sources[target].swap_remove(index);
            }
        }
    }

    /// Drops from the phis of `target` one entry for `source`.
    fn drop_entry(&mut self, source: Block, target: Block) {
        self.body.edit_phis(target, |incoming| {
            incoming.iter().position(|entry| entry.1 == source).map(|index| incoming.remove(index));
        });
    }

    /// Removes a block that never runs. If its address is taken, it stays with nothing but `unreachable` in it.
    fn remove_block(&mut self, block: Block) {
        let insts = self.body.insts_of(&[block]);
        if self.body.is_addressed(block) && self.body[insts[0]].kind == InstKind::Unreachable {
            return;
        }
        self.body.function().successors(block).into_iter().for_each(|target| self.drop_entry(block, target));
        self.forget_edges(block);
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
        targets.into_iter().for_each(|dropped| self.drop_entry(block, dropped));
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
        for phi in self.body.function().phis(target).collect::<Vec<_>>() {
            self.body.replace(phi, self.body[phi].kind.operands()[0]);
        }
        let mut onward = self.body.function().successors(target);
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
