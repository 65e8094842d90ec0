//! What passes know of the module around the function that they work on.

use std::collections::BTreeMap;

use llvet_ir::{Block, Call, ConstantKind, Function, Global, GlobalData, GlobalKind, Module, SecondaryMap, Type};
use llvet_semantics::Pure;
use llvet_semantics::decoded::{BulkForm, ContractTable, Effect, GcOp, Intrinsic};
use rustc_hash::FxHashSet;

/// What a callee does, whatever attributes its declaration has or lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum CalleeKind {
    /// Only its attributes tell.
    #[default]
    Opaque,
    /// It computes a value, and has no undefined behaviour.
    Total(Pure),
    /// It returns and touches no memory, but must stay where it is.
    Annotation,
    LifetimeStart,
    LifetimeEnd,
    /// `memcpy` or `memmove`
    Copy,
    /// `memset`
    Fill,
    Statepoint,
}

pub(crate) struct ModuleFacts {
    callees: SecondaryMap<Global, CalleeKind>,
    /// The blocks that a `blockaddress` names.
    addressed: FxHashSet<(Global, Block)>,
    /// Whoever makes a new set of attributes must update this.
    pub contracts: ContractTable,
    pub has_statepoints: bool,
    pub rule_counts: BTreeMap<&'static str, u64>,
}

impl ModuleFacts {
    pub fn new(module: &Module) -> Self {
        let mut callees = SecondaryMap::new();
        for (global, _) in module.functions() {
            callees[global] = classify(Intrinsic::of(module, global));
        }
        let addressed = module.constants.iter().filter_map(|(_, data)| match data.kind {
            ConstantKind::BlockAddress { function, block } => Some((function, block)),
            _ => None,
        });
        let has_statepoints = callees.values().any(|&callee| callee == CalleeKind::Statepoint);
        let contracts = ContractTable::new(module);
        Self { callees, addressed: addressed.collect(), contracts, has_statepoints, rule_counts: BTreeMap::new() }
    }

    pub fn callee(&self, module: &Module, call: &Call) -> CalleeKind {
        match module.direct_callee(call).map_or(CalleeKind::Opaque, |global| self.callees[global]) {
            callee @ (CalleeKind::Statepoint | CalleeKind::Annotation) => callee,
            _ if !call.bundles.is_empty() => CalleeKind::Opaque,
            callee => callee,
        }
    }

    pub fn is_addressed(&self, function: Global, block: Block) -> bool {
        self.addressed.contains(&(function, block))
    }

    /// The intrinsic `name` of type `ty`, declared if need be.
    pub fn intrinsic(&mut self, module: &mut Module, name: &str, ty: Type) -> Global {
        module.find_global(name).filter(|&global| module[global].value_type() == ty).unwrap_or_else(|| {
            let (wanted, function) = (module.name(name), Box::new(Function::new(&module.types, ty)));
            let data = GlobalData::new(module.unused_global_name(wanted), GlobalKind::Function(function));
            let global = module.globals.add(data);
            self.callees[global] = classify(Intrinsic::named(name));
            global
        })
    }
}

fn classify(intrinsic: Option<Intrinsic>) -> CalleeKind {
    use Pure::{Fabs, FmulAdd, Int, Sqrt, WithOverflow};
    match intrinsic {
        Some(Intrinsic::Pure(total @ (Int(_) | WithOverflow(_) | Fabs | Sqrt | FmulAdd))) => CalleeKind::Total(total),
        Some(Intrinsic::Effect(effect)) => match effect {
            Effect::LifetimeStart => CalleeKind::LifetimeStart,
            Effect::LifetimeEnd => CalleeKind::LifetimeEnd,
            Effect::MemCopy(BulkForm::Plain) | Effect::MemMove(BulkForm::Plain) => CalleeKind::Copy,
            Effect::MemSet(BulkForm::Plain) => CalleeKind::Fill,
            Effect::Assume | Effect::ScopeDeclaration => CalleeKind::Annotation,
            Effect::Gc(GcOp::Statepoint) => CalleeKind::Statepoint,
            _ => CalleeKind::Opaque,
        },
        _ => CalleeKind::Opaque,
    }
}
