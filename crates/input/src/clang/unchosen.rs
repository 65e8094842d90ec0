//! Silences the checks in the arms of a conditional that clang computes before it chooses.
//!
//! If both arms of `flag ? 1 << 31 : 0` are constants, clang writes a `select`, and their checks run whatever `flag` is.
//! The IR does not show which arm a check is of, so none may report.

use std::collections::HashMap;

use llvet_ir::{Block, CastOp, Function, InstKind, Module, Type, Value};

use super::blocks::{callee_starts_with, is_instrumentation};

pub(super) fn silence_checks(module: &mut Module, function: &mut Function) {
    let reports = |block: Block| {
        let is_report =
            |kind| ["__ubsan_handle_", "llvm.ubsantrap"].iter().any(|it| callee_starts_with(module, kind, it));
        function.layout.block_insts(block).any(|inst| is_report(&function[inst].kind))
    };
    // Clang widens the condition just before the arms, for a profile's counter. `starts` has how many checks came before.
    let (mut checks, mut starts, mut unchosen) = (Vec::new(), HashMap::new(), Vec::new());
    for inst in function.layout.insts() {
        let data = &function[inst];
        match data.kind {
            InstKind::Cast { op: CastOp::ZExt, value: value @ Value::Inst(_) } => {
                starts.insert(value, checks.len());
            }
            InstKind::CondBr { if_false, .. } if is_instrumentation(module, data) => checks.push((inst, if_false)),
            InstKind::Select { condition, .. } if !is_instrumentation(module, data) => {
                let in_arms = starts.get(&condition).map_or(&[][..], |&start| &checks[start..]);
                unchosen.extend(in_arms.iter().filter(|(_, failure)| reports(*failure)).map(|&(branch, _)| branch));
            }
            _ => {}
        }
    }
    for branch in unchosen {
        if let InstKind::CondBr { condition, .. } = &mut function[branch].kind {
            *condition = module.int(Type::I1, 1).into();
        }
    }
}
