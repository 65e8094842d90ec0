//! Edits to a function's control flow.

use llvet_ir::analysis::{Cfg, DominatorTree};
use llvet_ir::{Block, CastOp, Constant, Function, Inst, InstData, InstKind, Module, Type, Value};

use super::edit::contains;

/// Makes `terminator` a plain branch to `target`, one of its successors.
pub(super) fn jump(function: &mut Function, terminator: Inst, target: Block) {
    let Some(block) = function.layout.inst_block(terminator) else { return };
    let mut dropped = function.successors(block);
    let Some(kept) = dropped.iter().position(|&successor| successor == target) else { return };
    dropped.remove(kept);
    dropped.into_iter().for_each(|successor| function.remove_phi_edge(successor, block));
    function[terminator] = InstData::new(InstKind::Br { target }, Type::VOID);
}

/// Appends to the block of `branch` the block that it alone leads to. If that only branches on, skips it instead.
pub(super) fn merge(function: &mut Function, branch: Inst) {
    let (InstKind::Br { target }, Some(block)) = (&function[branch].kind, function.layout.inst_block(branch)) else {
        return;
    };
    let (target, cfg) = (*target, Cfg::new(function));
    if target == block {
        return;
    }
    if cfg.predecessors(target).len() > 1 {
        if let (&[from], true) = (cfg.predecessors(block), function.layout.first_inst(block) == Some(branch)) {
            redirect(function, from, block, target);
            copy_phi_entries(function, target, block, from);
        }
        return;
    }
    for inst in function.layout.block_insts(target).collect::<Vec<_>>() {
        function.layout.remove_inst(inst);
        match function[inst].kind {
            InstKind::Phi { ref incoming } => function.replace_uses(inst.into(), incoming[0].0),
            _ => function.layout.insert_inst_before(inst, branch),
        }
    }
    function.layout.remove_inst(branch);
    function.layout.remove_block(target);
    function.successors(block).into_iter().for_each(|next| function.replace_phi_predecessor(next, target, block));
}

fn redirect(function: &mut Function, from: Block, old: Block, new: Block) {
    if let Some(terminator) = function.terminator(from) {
        function[terminator].kind.for_each_successor_mut(|target| *target = if *target == old { new } else { *target });
    }
}

/// Makes the phis of `block` take from `new` what they take from `like`.
fn copy_phi_entries(function: &mut Function, block: Block, like: Block, new: Block) {
    for phi in function.phis(block).collect::<Vec<_>>() {
        if let InstKind::Phi { incoming } = &mut function[phi].kind {
            let value = incoming.iter().find(|&&(_, from)| from == like).map(|&(value, _)| value);
            incoming.extend(value.map(|value| (value, new)));
        }
    }
}

/// The blocks that branch back to `header`.
pub(super) fn latches(cfg: &Cfg, dominators: &DominatorTree, header: Block) -> Vec<Block> {
    let is_latch = |&from: &Block| dominators.is_reachable(from) && dominators.dominates(header, from);
    cfg.predecessors(header).iter().copied().filter(is_latch).collect()
}

/// Leaves one iteration of the loop whose header ends in `terminator`: the one in which its phis have `values`.
pub(super) fn run_once(function: &mut Function, terminator: Inst, values: &[(Inst, Constant)]) {
    let Some(header) = function.layout.inst_block(terminator) else { return };
    let cfg = Cfg::new(function);
    let dominators = DominatorTree::new(&cfg);
    for latch in latches(&cfg, &dominators, header) {
        let Some(back) = function.terminator(latch) else { continue };
        let leaves_loop = |&next: &Block| next != header && !dominators.dominates(next, latch);
        if let Some(exit) = function.successors(latch).into_iter().find(|&next| next != header) {
            jump(function, back, exit);
        } else if let Some(exit) = function.successors(header).into_iter().find(leaves_loop) {
            function.remove_phi_edge(header, latch);
            redirect(function, latch, header, exit);
            copy_phi_entries(function, exit, header, latch);
        }
    }
    for &(phi, value) in values {
        if contains(function, phi) {
            function.replace_uses(phi.into(), value.into());
            function.remove_inst(phi);
        }
    }
}

/// Ends the function at `inst`, with as many of its result's bits as the function's own result holds.
pub(super) fn return_at(module: &mut Module, function: &mut Function, inst: Inst) {
    let Some(block) = function.layout.inst_block(inst) else { return };
    let (ty, result) = (function[inst].ty, function.result);
    let mut casts = Vec::new();
    if ty != result {
        let (Some(bits), Some(wanted)) = (module.types.primitive_bits(ty), module.types.int_width(result)) else {
            return;
        };
        casts.extend(module.types.int_width(ty).is_none().then(|| (CastOp::BitCast, module.types.int(bits))));
        casts.extend((bits != wanted).then_some((if bits < wanted { CastOp::ZExt } else { CastOp::Trunc }, result)));
    }
    function.successors(block).into_iter().for_each(|successor| function.remove_phi_edge(successor, block));
    let later = function.layout.block_insts(block).skip_while(|&other| other != inst).skip(1);
    for other in later.filter(|&other| !function[other].kind.is_phi()).collect::<Vec<_>>() {
        function.layout.remove_inst(other);
    }
    let value = casts.into_iter().fold(Value::Inst(inst), |value, (op, ty)| {
        function.append_inst(block, InstData::new(InstKind::Cast { op, value }, ty)).into()
    });
    function.append_inst(block, InstData::new(InstKind::Ret { value: Some(value) }, Type::VOID));
}
