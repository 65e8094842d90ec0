//! Removes what an edit has left unused.
//!
//! What was unused before the edit stays, since a fault may need it: an extra use is often what stops or starts a fold.

use llvet_ir::analysis::Cfg;
use llvet_ir::{Function, Global, Inst, InstData, InstKind, Linkage, Module, Value};
use rustc_hash::{FxHashMap, FxHashSet};

/// What nothing used before an edit.
pub(super) struct Unused {
    globals: FxHashSet<Global>,
    insts: FxHashMap<Global, FxHashSet<Inst>>,
}

impl Unused {
    pub fn of(module: &Module) -> Self {
        let used = used_globals(module, &FxHashSet::default());
        let globals = module.globals.ids().iter().copied().filter(|global| !used.contains(global)).collect();
        let insts = module.functions().map(|(global, function)| {
            let mut unused: FxHashSet<_> = function.layout.insts().collect();
            for operand in function.layout.insts().flat_map(|inst| function[inst].kind.operands()) {
                operand.as_inst().map(|inst| unused.remove(&inst));
            }
            (global, unused)
        });
        Self { globals, insts: insts.collect() }
    }

    pub fn has(&self, global: Global) -> bool {
        self.globals.contains(&global)
    }

    /// Lets `global` go, unless something that stays uses it.
    pub fn release(&mut self, global: Global) {
        self.globals.remove(&global);
    }
}

pub(super) fn sweep(module: &mut Module, spared: &Unused) {
    for (&global, spared) in &spared.insts {
        module.edit_function(global, |module, function| {
            remove_unreachable_blocks(function);
            remove_unused_insts(module, function, spared);
        });
    }
    let used = used_globals(module, &spared.globals);
    module.globals.retain(|global, _| used.contains(&global));
}

/// Whether an instruction does more than give its result.
pub(super) fn has_effect(module: &Module, inst: &InstData) -> bool {
    match &inst.kind {
        InstKind::Call { call } => {
            inst.ty == llvet_ir::Type::VOID || !module.direct_callee(call).is_some_and(|it| module.is_intrinsic(it))
        }
        InstKind::Store { .. } | InstKind::Fence { .. } | InstKind::VaArg { .. } => true,
        InstKind::CmpXchg { .. } | InstKind::AtomicRmw { .. } => true,
        kind => kind.is_terminator() || kind.is_pad(),
    }
}

fn remove_unreachable_blocks(function: &mut Function) {
    if function.is_declaration() {
        return;
    }
    let reachable: FxHashSet<_> = Cfg::new(function).reverse_postorder().into_iter().collect();
    for block in function.layout.blocks().filter(|block| !reachable.contains(block)).collect::<Vec<_>>() {
        function.successors(block).into_iter().for_each(|successor| function.remove_phi_edge(successor, block));
        function.layout.remove_block(block);
    }
}

fn remove_unused_insts(module: &Module, function: &mut Function, spared: &FxHashSet<Inst>) {
    let all: Vec<_> = function.layout.insts().collect();
    let is_root = |inst: &Inst| spared.contains(inst) || has_effect(module, &function[*inst]);
    let mut pending: Vec<_> = all.iter().copied().filter(is_root).collect();
    let mut used = FxHashSet::default();
    while let Some(inst) = pending.pop() {
        if used.insert(inst) {
            pending.extend(function[inst].kind.operands().into_iter().filter_map(Value::as_inst));
        }
    }
    for inst in all {
        let records = &mut function[inst].debug_records;
        records.retain(|record| record.values().filter_map(Value::as_inst).all(|inst| used.contains(&inst)));
        if !used.contains(&inst) {
            function.remove_inst(inst);
        }
    }
}

/// The globals that `main`, the constructors and `roots` lead to.
fn used_globals(module: &Module, roots: &FxHashSet<Global>) -> FxHashSet<Global> {
    let appending = module.globals.iter().filter(|(_, data)| data.linkage == Linkage::Appending).map(|(it, _)| it);
    let mut pending: Vec<_> = appending.chain(module.find_global("main")).chain(roots.iter().copied()).collect();
    let (mut used, mut seen) = (FxHashSet::default(), FxHashSet::default());
    while let Some(global) = pending.pop() {
        if !used.insert(global) {
            continue;
        }
        let mut constants: Vec<_> = module[global].kind.constants().collect();
        if let Some(function) = module.function(global) {
            for kind in function.layout.insts().map(|inst| &function[inst].kind) {
                kind.for_each_operand(|operand| constants.extend(operand.as_constant()));
                kind.for_each_immediate(|constant| constants.push(constant));
            }
        }
        while let Some(constant) = constants.pop() {
            if seen.insert(constant) {
                pending.extend(module[constant].kind.global());
                module[constant].kind.for_each_operand(|part| constants.push(part));
            }
        }
    }
    used
}
