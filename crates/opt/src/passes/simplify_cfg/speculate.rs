//! Turns a branch around one or two small blocks into selects, by running those blocks whichever way it goes.
//!
//! A `select` ignores poison in the arm that it does not take, so the moved instructions keep their flags, and loads
//! keep `!range`, `!nonnull` and `!align`. They lose whatever would make them undefined, such as `!noundef`.

use llvet_ir::{Block, Flags, Inst, InstKind};

use super::Graph;
use crate::analysis::speculation::drop_claims;
use crate::pattern::Op;

/// The most instructions moved out of one block, and the most selects made.
const MOST_MOVED: usize = 2;
const MOST_SELECTS: usize = 2;

impl Graph<'_, '_> {
    pub(super) fn speculate(&mut self, head: Block) -> Option<()> {
        let branch = self.body.terminator(head);
        let InstKind::CondBr { condition, if_true, if_false } = self.body[branch].kind else { return None };
        // Each way reaches the join either directly from the head, or from an arm.
        let (join, ways) = match (self.after_arm(if_true), self.after_arm(if_false)) {
            (Some(a), Some(b)) if a == b => (a, [if_true, if_false]),
            (Some(join), _) if join == if_false => (join, [if_true, head]),
            (_, Some(join)) if join == if_true => (join, [head, if_false]),
            _ => return None,
        };
        if self.has_many_sources(join) {
            return None;
        }
        let phis = self
            .body
            .function()
            .phis(join)
            .map(|phi| Some((phi, self.entry(phi, ways[0])?, self.entry(phi, ways[1])?)));
        let phis: Vec<_> = phis.collect::<Option<_>>()?;
        if phis.iter().filter(|(_, a, b)| a != b).count() > MOST_SELECTS || [if_true, if_false].contains(&head) {
            return None;
        }
        let arms = || ways.into_iter().filter(move |&way| way != head);
        for inst in arms().flat_map(|arm| self.work(arm)).collect::<Vec<_>>() {
            self.body.move_before(inst, branch);
            drop_claims(self.body, inst);
        }
        for (phi, a, b) in phis {
            let select = Op::Select(condition, a, b).kind();
            let value =
                if a == b { a } else { self.body.insert(branch, select, self.body[phi].ty, Flags::NONE).into() };
            self.body.edit(phi, |data| {
                if let InstKind::Phi { incoming } = &mut data.kind {
                    incoming.retain(|entry| entry.1 != head);
                    incoming.push((value, head));
                }
            });
        }
        [if_true, if_false].into_iter().for_each(|target| self.forget_edge(head, target));
        self.sources[join].push(head);
        self.set_terminator(head, InstKind::Br { target: join });
        arms().for_each(|arm| self.remove_block(arm));
        Some(())
    }

    /// The instructions of `block` apart from its terminator.
    fn work(&self, block: Block) -> impl Iterator<Item = Inst> {
        self.body.layout().block_insts(block).filter(|&inst| !self.body[inst].kind.is_terminator())
    }

    /// Where `block` goes on to, if it has one way in and one way out, and may run when it would not have.
    fn after_arm(&self, block: Block) -> Option<Block> {
        let InstKind::Br { target } = self.body[self.body.terminator(block)].kind else { return None };
        let is_arm = self.sources[block].len() == 1
            && !self.body.is_addressed(block)
            && self.work(block).nth(MOST_MOVED).is_none()
            && self.work(block).all(|inst| self.speculation.is_safe(self.body, inst));
        is_arm.then_some(target)
    }
}
