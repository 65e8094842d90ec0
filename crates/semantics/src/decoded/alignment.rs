//! The alignment that an object has or an access claims, also where the text states none.

use llvet_ir::{Access, Align, Atomic, Function, Global, Inst, InstKind, Linkage, Module, Type, Value};

/// The alignment of an `alloca`. LLVM's reader gives one without `align` its type's preferred alignment.
pub fn alloca_align(module: &Module, allocated: Type, stated: Option<Align>) -> Align {
    stated.or_else(|| Some(module.layout_of(allocated)?.preferred_align)).unwrap_or(Align::ONE)
}

/// The alignment that an access of type `ty` claims. Without `align`, an atomic one claims its own size, and any other
/// its type's ABI alignment.
pub fn access_align(module: &Module, ty: Type, stated: Option<Align>, atomic: Option<Atomic>) -> Align {
    let implied = || {
        let layout = module.layout_of(ty)?;
        Some(if atomic.is_some() { Align::at_least(layout.store_size) } else { layout.align })
    };
    stated.or_else(implied).unwrap_or(Align::ONE)
}

/// The alignment of a global variable. Without `align` it has what LLVM's optimisers assume that a definition will get:
/// its type's preferred alignment, and at least 16 if it is larger than 16 bytes.
pub fn variable_align(module: &Module, variable: Global) -> Align {
    let large = Align::at_least(16);
    let data = &module[variable];
    data.align.unwrap_or_else(|| match module.layout_of(data.value_type()) {
        Some(layout) if layout.size > 16 => layout.preferred_align.max(large),
        Some(layout) => layout.preferred_align,
        None => large,
    })
}

/// The alignment that code may rely on a global variable to have. If another module may give the definition, and no
/// `align` is stated, that is only the type's ABI alignment.
pub fn guaranteed_variable_align(module: &Module, variable: Global) -> Align {
    let data = &module[variable];
    if !data.is_declaration() && (data.linkage.is_local() || data.linkage == Linkage::External) {
        return variable_align(module, variable);
    }
    access_align(module, data.value_type(), data.align, None)
}

/// What a `load`, `store`, `atomicrmw` or `cmpxchg` does to memory.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemoryOperation {
    /// The address.
    pub pointer: Value,
    /// The type of the value in memory.
    pub ty: Type,
    /// The alignment that it claims.
    pub align: Align,
    /// Whether it reads, writes or may do both.
    pub access: Access,
    /// Whether it is `volatile`.
    pub volatile: bool,
    /// Its ordering and scope, if it is atomic. For `cmpxchg` that is the ordering on success.
    pub atomic: Option<Atomic>,
}

impl MemoryOperation {
    /// `None` for any other instruction.
    pub fn of(module: &Module, function: &Function, inst: Inst) -> Option<Self> {
        let operation = |access, pointer, ty, stated, volatile, atomic| {
            Some(Self { pointer, ty, align: access_align(module, ty, stated, atomic), access, volatile, atomic })
        };
        match function[inst].kind {
            InstKind::Load { pointer, align, volatile, atomic } => {
                operation(Access::Read, pointer, function[inst].ty, align, volatile, atomic)
            }
            InstKind::Store { value, pointer, align, volatile, atomic } => {
                operation(Access::Write, pointer, module.type_of(function, value), align, volatile, atomic)
            }
            InstKind::AtomicRmw { value, pointer, align, volatile, atomic, .. }
            | InstKind::CmpXchg { expected: value, pointer, align, volatile, atomic, .. } => {
                operation(Access::ReadWrite, pointer, module.type_of(function, value), align, volatile, Some(atomic))
            }
            _ => None,
        }
    }
}
