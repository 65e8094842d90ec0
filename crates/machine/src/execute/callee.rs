//! What the name of a declared function stands for.

use llvet_semantics::Intrinsic;

use crate::{Host, HostFunction};

#[derive(Clone, Copy, Debug)]
pub(crate) enum Callee {
    Defined,
    Host(HostFunction),
    Pure(Intrinsic),
    Builtin(Builtin),
    /// Calling it is unsupported.
    Unknown,
}

/// An intrinsic that touches memory or the machine.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Builtin {
    MemCopy,
    MemMove,
    MemSet,
    MemSetPattern,
    LifetimeStart,
    LifetimeEnd,
    InvariantStart,
    InvariantEnd,
    ScopeDeclaration,
    Assume,
    Trap,
    VaStart,
    VaCopy,
    VaEnd,
    StackSave,
    StackRestore,
    LoadRelative,
    ThreadLocalAddress,
    TypeId,
    Masked(Masked),
    /// An address that cannot be accessed, in place of a frame's or a caller's.
    FrameAddress,
    CycleCounter,
    /// A hint that the thread is waiting.
    Spin,
    Statepoint(crate::statepoint::Hook),
    Nothing,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Masked {
    Load,
    Store,
    Gather,
    Scatter,
    ExpandLoad,
    CompressStore,
}

/// Names without `llvm.` and without the suffixes that spell types. A longer name comes before its prefix.
const BUILTINS: &[(&str, Builtin)] = &[
    ("memcpy", Builtin::MemCopy),
    ("memmove", Builtin::MemMove),
    ("memset", Builtin::MemSet),
    ("experimental.memset.pattern", Builtin::MemSetPattern),
    ("lifetime.start", Builtin::LifetimeStart),
    ("lifetime.end", Builtin::LifetimeEnd),
    ("invariant.start", Builtin::InvariantStart),
    ("invariant.end", Builtin::InvariantEnd),
    ("experimental.noalias.scope.decl", Builtin::ScopeDeclaration),
    ("assume", Builtin::Assume),
    ("trap", Builtin::Trap),
    ("debugtrap", Builtin::Trap),
    ("ubsantrap", Builtin::Trap),
    ("va_start", Builtin::VaStart),
    ("va_copy", Builtin::VaCopy),
    ("va_end", Builtin::VaEnd),
    ("stacksave", Builtin::StackSave),
    ("stackrestore", Builtin::StackRestore),
    ("load.relative", Builtin::LoadRelative),
    ("threadlocal.address", Builtin::ThreadLocalAddress),
    ("eh.typeid.for", Builtin::TypeId),
    ("masked.load", Builtin::Masked(Masked::Load)),
    ("masked.store", Builtin::Masked(Masked::Store)),
    ("masked.gather", Builtin::Masked(Masked::Gather)),
    ("masked.scatter", Builtin::Masked(Masked::Scatter)),
    ("masked.expandload", Builtin::Masked(Masked::ExpandLoad)),
    ("masked.compressstore", Builtin::Masked(Masked::CompressStore)),
    ("frameaddress", Builtin::FrameAddress),
    ("returnaddress", Builtin::FrameAddress),
    ("readcyclecounter", Builtin::CycleCounter),
    ("readsteadycounter", Builtin::CycleCounter),
    ("x86.rdtsc", Builtin::CycleCounter),
    ("x86.sse2.pause", Builtin::Spin),
    ("x86.sse2.lfence", Builtin::Nothing),
    ("x86.sse.sfence", Builtin::Nothing),
    ("x86.avx.vzeroupper", Builtin::Nothing),
    ("dbg", Builtin::Nothing),
    ("donothing", Builtin::Nothing),
    ("sideeffect", Builtin::Nothing),
    ("prefetch", Builtin::Nothing),
    ("fake.use", Builtin::Nothing),
    ("pseudoprobe", Builtin::Nothing),
    ("var.annotation", Builtin::Nothing),
    ("codeview.annotation", Builtin::Nothing),
];

impl Builtin {
    fn named(name: &str) -> Option<Self> {
        let name = name.strip_prefix("llvm.")?;
        let matches = |base: &str| name.strip_prefix(base).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
        BUILTINS.iter().find(|(base, _)| matches(base)).map(|&(_, builtin)| builtin)
    }

    /// Whether it neither accesses nor keeps the pointers that it is given.
    pub fn only_informs(self) -> bool {
        matches!(
            self,
            Self::LifetimeStart
                | Self::LifetimeEnd
                | Self::InvariantStart
                | Self::InvariantEnd
                | Self::ScopeDeclaration
                | Self::Assume
                | Self::Trap
                | Self::StackSave
                | Self::StackRestore
                | Self::ThreadLocalAddress
                | Self::TypeId
                | Self::Nothing
        )
    }
}

impl Callee {
    pub fn external(name: &str, host: &mut dyn Host) -> Self {
        if name.starts_with("llvm.") {
            let pure = || Intrinsic::named(name).map(Self::Pure);
            return Builtin::named(name).map(Self::Builtin).or_else(pure).unwrap_or(Self::Unknown);
        }
        // A leading 1 tells the back end not to decorate the name.
        host.function(name.trim_start_matches('\u{1}')).map_or(Self::Unknown, Self::Host)
    }
}
