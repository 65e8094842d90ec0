//! What passes know of the module around the function that they work on.

use std::collections::BTreeMap;

use llvet_ir::{
    Block, Call, ConstantKind, Function, Global, GlobalData, GlobalKind, Module, SecondaryMap, Type, verify,
};
use llvet_semantics::Intrinsic;
use rustc_hash::FxHashSet;

/// What a callee does, whatever attributes its declaration has or lacks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Callee {
    /// Only its attributes tell.
    #[default]
    Opaque,
    /// It computes a value, and has no undefined behaviour.
    Total(Intrinsic),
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

pub(crate) struct Program {
    callees: SecondaryMap<Global, Callee>,
    /// The blocks that a `blockaddress` names.
    addressed: FxHashSet<(Global, Block)>,
    pub has_statepoints: bool,
    pub rule_counts: BTreeMap<&'static str, u64>,
}

impl Program {
    pub fn new(module: &Module) -> Self {
        let mut callees = SecondaryMap::new();
        for (global, _) in module.functions().filter(|&(global, _)| module.is_intrinsic(global)) {
            callees[global] = classify(&module.global_name(global));
        }
        let addressed = module.constants.iter().filter_map(|(_, data)| match data.kind {
            ConstantKind::BlockAddress { function, block } => Some((function, block)),
            _ => None,
        });
        let has_statepoints = callees.values().any(|&callee| callee == Callee::Statepoint);
        Self { callees, addressed: addressed.collect(), has_statepoints, rule_counts: BTreeMap::new() }
    }

    pub fn callee(&self, module: &Module, call: &Call) -> Callee {
        match module.direct_callee(call).map_or(Callee::Opaque, |global| self.callees[global]) {
            callee @ (Callee::Statepoint | Callee::Annotation) => callee,
            _ if !call.bundles.is_empty() => Callee::Opaque,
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
            self.callees[global] = classify(name);
            global
        })
    }
}

fn classify(name: &str) -> Callee {
    use Intrinsic::{Fabs, FmulAdd, Int, Sqrt, WithOverflow};
    match verify::intrinsic_stem(name) {
        Some("lifetime.start") => Callee::LifetimeStart,
        Some("lifetime.end") => Callee::LifetimeEnd,
        Some("memcpy" | "memmove") => Callee::Copy,
        Some("memset") => Callee::Fill,
        Some("assume" | "experimental.noalias.scope.decl") => Callee::Annotation,
        Some("experimental.gc.statepoint") => Callee::Statepoint,
        Some(stem) if !stem.starts_with("experimental.") => match Intrinsic::named(name) {
            Some(total @ (Int(_) | WithOverflow(_) | Fabs | Sqrt | FmulAdd)) => Callee::Total(total),
            _ => Callee::Opaque,
        },
        _ => Callee::Opaque,
    }
}
