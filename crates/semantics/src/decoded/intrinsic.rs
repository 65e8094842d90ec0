//! The intrinsics that llvet knows. `names` has the table that finds them.

use llvet_ir::{Call, Global, Module};

use crate::Pure;

/// An intrinsic, whatever types it is called at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Intrinsic {
    /// One that computes a value from its arguments; [`crate::call_intrinsic`] says which.
    Pure(Pure),
    /// One that touches memory or the machine, or speaks of them. Each tool gives it its meaning.
    Effect(Effect),
}

/// An intrinsic that is more than a function of its arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants carry LangRef's names")]
pub enum Effect {
    MemCopy(BulkForm),
    MemMove(BulkForm),
    MemSet(BulkForm),
    MemSetPattern,
    Masked(Masked),
    VectorAccess(VectorAccess),
    Environment(EnvironmentOp),
    LoadRelative,
    SpeculativeLoad,
    LifetimeStart,
    LifetimeEnd,
    InvariantStart,
    InvariantEnd,
    /// `llvm.experimental.noalias.scope.decl`
    ScopeDeclaration,
    Assume,
    /// `llvm.trap` and `llvm.ubsantrap`, which do not return.
    Trap,
    /// Unlike a trap, this returns if a debugger is there to resume it.
    DebugTrap,
    VaStart,
    VaCopy,
    VaEnd,
    StackSave,
    StackRestore,
    FrameAddress,
    ReturnAddress,
    AddressOfReturnAddress,
    ThreadLocalAddress,
    /// `llvm.eh.typeid.for`
    TypeId,
    /// `llvm.eh.sjlj.setjmp`
    SetJmp,
    /// `llvm.eh.sjlj.longjmp`
    LongJmp,
    Gc(GcOp),
    /// A counter of cycles, or a steady clock.
    CycleCounter,
    /// One of a target's fences, which order the accesses around them.
    Fence,
    /// A hint that the thread is waiting for another.
    Spin,
    /// It does nothing, but an optimiser must take it for progress.
    SideEffect,
    /// It does nothing that a program can see, as `llvm.prefetch` and `llvm.donothing`.
    Nothing,
}

/// The forms that `llvm.memcpy`, `llvm.memmove` and `llvm.memset` come in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum BulkForm {
    /// The fourth argument says whether it is volatile.
    Plain,
    /// The same, but it may not become a call of the library.
    Inline,
    /// Each element is accessed atomically. The fourth argument is the size of one.
    ElementAtomic,
}

impl BulkForm {
    /// Whether `call`, which has this form, is volatile.
    pub fn is_volatile(self, module: &Module, call: &Call) -> bool {
        let flag = call.args.get(3).and_then(|flag| flag.as_constant());
        self != Self::ElementAtomic && flag.is_some_and(|flag| !module.is_zero(flag))
    }
}

/// An access of those lanes that a mask enables.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants carry LangRef's names")]
pub enum Masked {
    Load,
    Store,
    Gather,
    Scatter,
    ExpandLoad,
    CompressStore,
}

/// A load or store that only one target has.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum VectorAccess {
    /// x86's `lddqu`.
    LoadWhole,
    /// x86's `maskload`.
    MaskedLoad,
    /// x86's `maskstore`.
    MaskedStore,
    /// x86's `maskmovdqu`, whose address comes last.
    MaskedByteStore,
    /// x86's gathers, from a base and scaled indices.
    Gather,
    /// x86's `clflush`, which changes no byte.
    FlushLine,
    /// NEON's loads of two to four vectors.
    LoadSeveral {
        /// Whether memory holds a lane of each vector in turn.
        interleaves: bool,
    },
    /// NEON's stores of two to four vectors.
    StoreSeveral {
        /// Whether memory holds a lane of each vector in turn.
        interleaves: bool,
    },
}

/// A use of the floating-point environment.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants carry the names of LangRef and of x86")]
pub enum EnvironmentOp {
    GetRounding,
    SetRounding,
    Reset,
    ResetModes,
    LoadMxcsr,
    StoreMxcsr,
}

/// One of `llvm.experimental.gc.*`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[allow(missing_docs, reason = "the variants carry LangRef's names")]
pub enum GcOp {
    Statepoint,
    Result,
    Relocate,
    PointerBase,
    PointerOffset,
}

impl Intrinsic {
    /// The intrinsic that `global` declares, if llvet knows it. This searches a table, so keep the answer.
    pub fn of(module: &Module, global: Global) -> Option<Self> {
        let is_intrinsic = module.is_intrinsic(global) && module.function(global).is_some();
        is_intrinsic.then(|| Self::named(&module.global_name(global)))?
    }

    /// The intrinsic that `call` calls.
    pub fn called_by(module: &Module, call: &Call) -> Option<Self> {
        Self::of(module, module.direct_callee(call)?)
    }

    /// The pure intrinsic that it is.
    pub fn as_pure(self) -> Option<Pure> {
        if let Self::Pure(pure) = self { Some(pure) } else { None }
    }

    /// The effect that it is.
    pub fn as_effect(self) -> Option<Effect> {
        if let Self::Effect(effect) = self { Some(effect) } else { None }
    }
}

impl Effect {
    /// Whether it neither reads, writes nor stores the pointers that it is given.
    pub fn only_informs(self) -> bool {
        use Effect::*;
        match self {
            LifetimeStart | LifetimeEnd | InvariantStart | InvariantEnd | ScopeDeclaration | Assume => true,
            Trap | DebugTrap | StackSave | StackRestore | ThreadLocalAddress | TypeId | SideEffect | Nothing => true,
            FrameAddress | ReturnAddress | AddressOfReturnAddress | CycleCounter | Fence | Spin => true,
            MemCopy(_) | MemMove(_) | MemSet(_) | MemSetPattern | Masked(_) | LoadRelative | SpeculativeLoad => false,
            VaStart | VaCopy | VaEnd | SetJmp | LongJmp | Gc(_) | VectorAccess(_) => false,
            Environment(op) => !matches!(op, EnvironmentOp::LoadMxcsr | EnvironmentOp::StoreMxcsr),
        }
    }
}
