//! `licm`: moves what is the same in every round of a loop to just before it.
//!
//! Outer loops go first, so an instruction moves once, as far as it can. Only blocks that every round passes are
//! searched: hoisting from the rare arms of a large `switch` would cost more than it saves.

use std::cell::OnceCell;

use llvet_ir::{Block, Flags, Inst, InstKind, Value};
use rustc_hash::FxHashSet;

use crate::analysis::flow::{Flow, WALK_BUDGET};
use crate::analysis::speculation::{Speculation, drop_claims};
use crate::body::Body;

/// A natural loop.
struct Loop {
    header: Block,
    blocks: FxHashSet<Block>,
    /// The blocks that every round passes, from the header on.
    spine: Vec<Block>,
}

/// An instruction to move, and whether entering the loop was sure to run it.
type Hoist = (Inst, bool);

pub(super) fn run(body: &mut Body) {
    let (flow, speculation) = (body.flow(), Speculation::new(body));
    for found in flow.order.iter().filter_map(|&header| Loop::at(&flow, header)) {
        let hoists = invariants(body, &speculation, &found);
        let Some(anchor) = hoists.first().and_then(|_| preheader(body, &flow, &found)) else { continue };
        for (inst, was_certain) in hoists {
            body.move_before(inst, anchor);
            if was_certain { body.drop_alias_metadata(inst) } else { drop_claims(body, inst) }
        }
    }
}

impl Loop {
    fn at(flow: &Flow, header: Block) -> Option<Self> {
        let is_inside =
            |block: &Block| flow.dominators.is_reachable(*block) && flow.dominators.dominates(header, *block);
        let latches: Vec<Block> = flow.cfg.predecessors(header).iter().copied().filter(is_inside).collect();
        let above = std::iter::successors(Some(*latches.first()?), |&block| flow.dominators.immediate_dominator(block));
        let is_always_passed = |block: &Block| latches.iter().all(|&latch| flow.dominators.dominates(*block, latch));
        let mut spine: Vec<Block> = above.take_while(is_inside).filter(is_always_passed).collect();
        spine.reverse();
        let (mut blocks, mut pending) = (FxHashSet::from_iter([header]), latches);
        while let Some(block) = pending.pop() {
            if blocks.insert(block) {
                pending.extend(flow.cfg.predecessors(block).iter().copied().filter(is_inside));
            }
        }
        Some(Self { header, blocks, spine })
    }

    fn insts(&self, body: &Body) -> impl Iterator<Item = Inst> {
        self.blocks.iter().flat_map(|&block| body.layout().block_insts(block))
    }
}

fn invariants(body: &Body, speculation: &Speculation, found: &Loop) -> Vec<Hoist> {
    if body.program.has_statepoints && found.insts(body).any(|inst| body.is_statepoint(inst)) {
        return Vec::new();
    }
    let writers = OnceCell::new();
    let is_unchanged = |load: Inst, pointer: Value| {
        let may_write = |&inst: &Inst| {
            !body.is_removable(inst) && !matches!(body[inst].kind, InstKind::Br { .. } | InstKind::CondBr { .. })
        };
        let writers: &Vec<Inst> = writers.get_or_init(|| found.insts(body).filter(may_write).collect());
        let place = body.typed_place(pointer, body[load].ty);
        writers.len() <= WALK_BUDGET && writers.iter().all(|&it| !speculation.memory.access(body, it, place).writes())
    };
    let (mut hoists, mut moved, mut is_certain) = (Vec::new(), FxHashSet::default(), true);
    for inst in body.insts_of(&found.spine) {
        let is_outside = |it: Inst| moved.contains(&it) || !found.blocks.contains(&body.block_of(it));
        let is_invariant = body[inst].kind.operands().into_iter().filter_map(Value::as_inst).all(is_outside)
            && body.plain_load(inst).map_or_else(|| body.is_pure(inst), |pointer| is_unchanged(inst, pointer));
        if is_invariant && (is_certain || speculation.is_safe(body, inst)) {
            moved.insert(inst);
            hoists.push((inst, is_certain));
        }
        is_certain &= body.always_continues(inst);
    }
    hoists
}

/// The branch of a block that runs just before the loop and leads only there, which is made if there is none.
fn preheader(body: &mut Body, flow: &Flow, found: &Loop) -> Option<Inst> {
    let header = found.header;
    let mut entries = flow.cfg.predecessors(header).to_vec();
    entries.retain(|block| !found.blocks.contains(block));
    entries.dedup();
    let branches: Vec<Inst> = entries.iter().map(|&block| body.terminator(block)).collect();
    if let [only] = branches[..]
        && let InstKind::Br { .. } = body[only].kind
    {
        return Some(only);
    }
    let is_fixed = |&inst: &Inst| matches!(body[inst].kind, InstKind::IndirectBr { .. } | InstKind::CallBr { .. });
    if body[body.function().first_non_phi(header)?].kind.is_pad() || branches.iter().any(is_fixed) {
        return None;
    }
    let block = body.insert_block_before(header);
    let anchor = body.terminator(block);
    for branch in branches {
        body.edit(branch, |data| data.kind.for_each_successor_mut(|it| *it = if *it == header { block } else { *it }));
    }
    for phi in body.function().phis(header).collect::<Vec<_>>() {
        let InstKind::Phi { incoming } = &body[phi].kind else { continue };
        let (mut incoming, outer): (Vec<_>, Vec<_>) =
            incoming.iter().partition(|entry| found.blocks.contains(&entry.1));
        let first: Value = match outer[..] {
            [(only, _)] => only,
            _ => body.insert(anchor, InstKind::Phi { incoming: outer }, body[phi].ty, Flags::NONE).into(),
        };
        incoming.insert(0, (first, block));
        body.edit(phi, |data| data.kind = InstKind::Phi { incoming });
    }
    Some(anchor)
}
