//! Reads the checks that clang's `-fsanitize=undefined` puts into a function.
//!
//! A check is a conditional branch to a block that calls a handler or traps. Its instructions have `!nosanitize`.

use llvet_ir::{BinaryOp, Block, Function, Inst, InstKind, Type};
use llvet_memory::Routine;

use super::{Operand, Program};

/// How many instructions lie between a check's branch and the operation that it is about, at most.
const DEEPEST_CONDITION: u32 = 6;

impl Program<'_> {
    /// Whether an instruction belongs to a sanitizer's check.
    pub(crate) fn is_instrumentation(&self, function: &Function, inst: Inst) -> bool {
        self.nosanitize.is_some_and(|kind| function[inst].attachments.get(kind).is_some())
    }

    /// Whether a routine is what a check calls when it fails.
    pub(crate) fn is_sanitizer_handler(&self, routine: Routine) -> bool {
        self.declaration(routine).is_some_and(Function::is_declaration)
            && self.module.global_name(routine.global()).starts_with("__ubsan_handle_")
    }

    /// The handler's call, if a check has just judged the operands of an instruction. Clang puts the handler's block right
    /// before the one that goes on.
    pub(crate) fn handler_before(&self, function: &Function, inst: Inst) -> Option<Inst> {
        let layout = &function.layout;
        let mut earlier = std::iter::successors(layout.previous_inst(inst), |&inst| layout.previous_inst(inst));
        if !earlier.all(|inst| {
            matches!(function[inst].kind, InstKind::Cast { .. } | InstKind::Binary { .. } | InstKind::Gep { .. })
        }) {
            return None;
        }
        let before = layout.blocks().find(|&block| layout.next_block(block) == layout.inst_block(inst))?;
        layout.block_insts(before).find(|&inst| {
            let callee = function[inst].kind.as_call().and_then(|call| self.module.direct_callee(call));
            callee.is_some_and(|callee| self.is_sanitizer_handler(callee.into()))
        })
    }

    /// Whether the overflow whose check failed at `failure` is of signed integers. `None` if the text does not show it.
    pub(crate) fn checks_signed_overflow(&self, function: &Function, failure: Inst) -> Option<bool> {
        let conditions = conditions_of_check(function, failure);
        let names: Vec<_> = conditions.into_iter().filter_map(|inst| self.name_of_callee(function, inst)).collect();
        let has = |prefix| names.iter().any(|name| name.starts_with(prefix) && name.contains(".with.overflow."));
        (has("llvm.s") != has("llvm.u")).then(|| has("llvm.s"))
    }

    /// Whether the check that failed at `failure` is of a division of floats.
    pub(crate) fn checks_float_division(&self, function: &Function, failure: Inst) -> bool {
        let kind_is = |test: fn(&InstKind) -> bool| move |inst: Inst| test(&function[inst].kind);
        let compares_floats = kind_is(|kind| matches!(kind, InstKind::FCmp { .. }));
        let divides_floats = kind_is(|kind| matches!(kind, InstKind::Binary { op: BinaryOp::FDiv, .. }));
        // The comparison of a constant divisor is folded away.
        let mut guarded = branches_to(function, failure).filter_map(|(_, passed)| function.layout.first_inst(passed));
        conditions_of_check(function, failure).into_iter().any(compares_floats) || guarded.any(divides_floats)
    }

    /// Whether the check that failed at `failure` lets a shift reach the top bit. Those for unsigned values do, and so
    /// do those for signed ones in C++.
    pub(crate) fn may_check_unsigned_shift(&self, function: &Function, failure: Inst) -> bool {
        let shifted = |inst: Inst| match function[inst].kind {
            InstKind::Binary { op: BinaryOp::LShr, lhs, .. } => Some(lhs),
            _ => None,
        };
        conditions_of_check(function, failure)
            .into_iter()
            .any(|inst| shifted(inst).and_then(|it| shifted(it.as_inst()?)).is_some())
    }

    fn name_of_callee(&self, function: &Function, inst: Inst) -> Option<String> {
        let callee = self.module.direct_callee(function[inst].kind.as_call()?)?;
        Some(self.module.global_name(callee).into_owned())
    }
}

/// Each branch to the block of `failure`: its condition, and where it goes otherwise.
fn branches_to(function: &Function, failure: Inst) -> impl Iterator<Item = (Operand, Block)> {
    let target = function.layout.inst_block(failure);
    function.layout.insts().filter_map(move |inst| match function[inst].kind {
        InstKind::CondBr { condition, if_true, if_false } if Some(if_false) == target => Some((condition, if_true)),
        InstKind::CondBr { condition, if_true, if_false } if Some(if_true) == target => Some((condition, if_false)),
        _ => None,
    })
}

/// The instructions that work out whether the block of `failure` runs, back to the values that they test.
fn conditions_of_check(function: &Function, failure: Inst) -> Vec<Inst> {
    let mut found = Vec::new();
    let mut work: Vec<_> = branches_to(function, failure).map(|(condition, _)| (condition, 0)).collect();
    while let Some((operand, depth)) = work.pop() {
        let Some(inst) = operand.as_inst().filter(|inst| depth < DEEPEST_CONDITION && !found.contains(inst)) else {
            continue;
        };
        found.push(inst);
        let kind = &function[inst].kind;
        let joins_tests = match kind {
            InstKind::Binary { .. } | InstKind::Phi { .. } => function[inst].ty == Type::I1,
            InstKind::ExtractValue { .. } | InstKind::ICmp { .. } => true,
            _ => false,
        };
        if joins_tests {
            kind.for_each_operand(|operand| work.push((operand, depth + 1)));
        }
    }
    found
}
