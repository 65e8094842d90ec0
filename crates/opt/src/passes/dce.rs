//! `dce`: keeps what has an effect and what that uses, and removes the rest, cycles of phis included.

use llvet_ir::{EntitySet, Inst};

use crate::body::Body;

pub(super) fn run(body: &mut Body) {
    let insts: Vec<Inst> = body.layout().insts().collect();
    let mut live = EntitySet::new();
    let mut pending: Vec<Inst> = insts.iter().copied().filter(|&inst| !body.is_removable(inst)).collect();
    while let Some(inst) = pending.pop() {
        if live.insert(inst) {
            body[inst].kind.for_each_operand(|operand| pending.extend(operand.as_inst()));
        }
    }
    insts.into_iter().rev().filter(|&inst| !live.contains(inst)).for_each(|inst| body.erase(inst));
}
