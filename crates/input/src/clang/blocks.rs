//! Clears away what is left of a check once its handler's call has gone.

use llvet_ir::analysis::Cfg;
use llvet_ir::{Block, Function, Inst, InstData, InstKind, Module, SecondaryMap};

/// Whether an instruction belongs to a sanitizer's check.
pub(super) fn is_instrumentation(module: &Module, data: &InstData) -> bool {
    module.attachment(&data.attachments, "nosanitize").is_some()
}

pub(super) fn callee_starts_with(module: &Module, kind: &InstKind, prefix: &str) -> bool {
    let callee = kind.as_call().and_then(|call| module.direct_callee(call));
    callee.is_some_and(|callee| module.global_name(callee).starts_with(prefix))
}

/// Whether an instruction does no more than give its result.
pub(super) fn only_computes(kind: &InstKind) -> bool {
    use InstKind as K;
    let is_arithmetic = matches!(kind, K::Binary { .. } | K::FNeg { .. } | K::ICmp { .. } | K::FCmp { .. });
    let converts = matches!(kind, K::Cast { .. } | K::Gep { .. } | K::Freeze { .. });
    let chooses = matches!(kind, K::Select { .. } | K::Phi { .. });
    let takes_apart = matches!(kind, K::ExtractValue { .. } | K::ExtractElement { .. });
    let puts_together = matches!(kind, K::InsertValue { .. } | K::InsertElement { .. } | K::ShuffleVector { .. });
    is_arithmetic || converts || chooses || takes_apart || puts_together
}

/// Removes the checks' unused instructions, and the branches of theirs that decide nothing.
pub(super) fn clear_away(module: &Module, function: &mut Function) {
    // A check may lie inside another's branch, as a pointer's alignment is only tested if it is not null.
    loop {
        remove_unused(module, function);
        if !close_detours(module, function) {
            return;
        }
    }
}

fn remove_unused(module: &Module, function: &mut Function) {
    let order: Vec<_> = function.layout.insts().collect();
    let mut uses = SecondaryMap::<Inst, u32>::new();
    for &inst in &order {
        function[inst].kind.for_each_operand(|operand| operand.as_inst().into_iter().for_each(|it| uses[it] += 1));
    }
    // Clang writes each user after its operands, so one walk backward finds all.
    for &inst in order.iter().rev() {
        let data = &function[inst];
        let is_pure = || {
            only_computes(&data.kind)
                || ["llvm.sadd.", "llvm.ssub.", "llvm.smul."]
                    .iter()
                    .any(|it| callee_starts_with(module, &data.kind, it))
        };
        if uses[inst] == 0 && is_instrumentation(module, data) && is_pure() {
            data.kind.for_each_operand(|operand| operand.as_inst().into_iter().for_each(|it| uses[it] -= 1));
            function.remove_inst(inst);
        }
    }
}

/// Joins the blocks before and after each detour that does nothing. Tells whether there was one.
fn close_detours(module: &Module, function: &mut Function) -> bool {
    // Joining two blocks changes the number of predecessors of no other.
    let cfg = Cfg::new(function);
    let (mut next, mut has_closed) = (function.layout.entry(), false);
    while let Some(block) = next {
        let is_empty = |arm: Block| function.layout.first_inst(arm) == function.terminator(arm);
        match Detour::after(module, function, &cfg, block).filter(|detour| is_empty(detour.arm)) {
            Some(detour) => {
                detour.close(function, block);
                has_closed = true;
            }
            None => next = function.layout.next_block(block),
        }
    }
    has_closed
}

/// A check's branch either goes straight to `join`, or first through `arm`. Nothing else leads to either.
pub(super) struct Detour {
    pub branch: Inst,
    pub arm: Block,
    pub join: Block,
}

impl Detour {
    pub fn after(module: &Module, function: &Function, cfg: &Cfg, block: Block) -> Option<Self> {
        let branch = function.terminator(block)?;
        let InstKind::CondBr { if_true, if_false, .. } = function[branch].kind else { return None };
        let fits = |&(arm, join): &(Block, Block)| {
            function.terminator(arm).is_some_and(|jump| function[jump].kind == InstKind::Br { target: join })
                && (cfg.predecessors(arm).len(), cfg.predecessors(join).len()) == (1, 2)
                && function.phis(join).next().is_none()
                && join != block
        };
        let (arm, join) = [(if_false, if_true), (if_true, if_false)].into_iter().find(fits)?;
        is_instrumentation(module, &function[branch]).then_some(Self { branch, arm, join })
    }

    fn close(self, function: &mut Function, block: Block) {
        for successor in function.successors(self.join) {
            function.replace_phi_predecessor(successor, self.join, block);
        }
        while let Some(inst) = function.layout.first_inst(self.join) {
            function.layout.remove_inst(inst);
            function.layout.append_inst(inst, block);
        }
        function.remove_inst(self.branch);
        function.layout.remove_block(self.arm);
        function.layout.remove_block(self.join);
    }
}
