//! Descriptions of functions and variables, which a builder checks when it is given them.

use llvet_ir as ir;

use crate::{Type, Value};

operators! {
    /// Who can see a function or variable, and what a linker does with two of one name (LangRef, "Linkage Types").
    Linkage: Linkage {
        /// Every module. Such a function may be left without a body, to be defined elsewhere.
        External "external",
        /// This module alone.
        Internal "internal",
        /// This module alone, and it has no entry in the symbol table.
        Private "private",
        AvailableExternally "available_externally", LinkOnce "linkonce", LinkOnceOdr "linkonce_odr", Weak "weak",
        WeakOdr "weak_odr", Common "common", Appending "appending", ExternWeak "extern_weak",
    }
}

operators! {
    /// A calling convention. [`Signature::numbered_convention`](crate::Signature::numbered_convention) gives any other.
    Convention: Convention {
        /// The platform's C convention.
        C "ccc",
        Fast "fastcc",
        /// It allows tail calls between functions of different parameters.
        Tail "tailcc",
        Cold "coldcc", Ghc "ghccc", PreserveMost "preserve_mostcc", PreserveAll "preserve_allcc",
        PreserveNone "preserve_nonecc", Swift "swiftcc", SwiftTail "swifttailcc", SystemV "x86_64_sysvcc",
        Win64 "win64cc", StdCall "x86_stdcallcc", FastCall "x86_fastcallcc", ThisCall "x86_thiscallcc",
        VectorCall "x86_vectorcallcc", Aapcs "arm_aapcscc", AapcsVfp "arm_aapcs_vfpcc",
    }
}

operators! {
    /// How a thread-local variable is found. The first is right anywhere, and the others are faster.
    TlsModel: ThreadLocal {
        GeneralDynamic "generaldynamic", LocalDynamic "localdynamic", InitialExec "initialexec", LocalExec "localexec",
    }
}

operators! {
    /// How a linker chooses among comdats of one name.
    ComdatKind: ComdatKind {
        Any "any", ExactMatch "exactmatch", Largest "largest", NoDeduplicate "nodeduplicate", SameSize "samesize",
    }
}

/// Something that a global may have besides its linkage, for [`Builder::add_property`](crate::Builder::add_property).
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Property {
    /// `hidden`
    Hidden,
    /// `protected`
    Protected,
    /// `dso_local`
    DsoLocal,
    /// `dllimport`
    DllImport,
    /// `dllexport`
    DllExport,
    /// `unnamed_addr`
    UnnamedAddr,
    /// `local_unnamed_addr`
    LocalUnnamedAddr,
    /// `constant`, on a variable.
    Constant,
    /// `externally_initialized`, on a variable.
    ExternallyInitialized,
    /// `thread_local`. Code should take the address through `llvm.threadlocal.address`.
    ThreadLocal(TlsModel),
    /// `section`
    Section(String),
    /// `comdat`. The globals that give one name are in one comdat, and must agree on its kind.
    Comdat(String, ComdatKind),
}

/// A global variable, for [`Builder::variable`](crate::Builder::variable).
#[derive(Clone, Debug)]
pub struct Variable {
    pub(crate) ty: Type,
    pub(crate) initial: Option<Value>,
    pub(crate) linkage: Linkage,
    pub(crate) constant: bool,
    pub(crate) address_space: u32,
    pub(crate) align: Option<u64>,
}

impl Variable {
    /// A mutable variable that starts as the constant `initial`.
    pub fn new(initial: Value, linkage: Linkage) -> Self {
        Self { initial: Some(initial), linkage, ..Self::external(initial.ty) }
    }

    /// A variable that another module defines.
    pub fn external(ty: Type) -> Self {
        Self { ty, initial: None, linkage: Linkage::External, constant: false, address_space: 0, align: None }
    }

    /// The same, never written.
    #[must_use]
    pub fn constant(self) -> Self {
        Self { constant: true, ..self }
    }

    /// The same, in another address space.
    #[must_use]
    pub fn address_space(self, address_space: u32) -> Self {
        Self { address_space, ..self }
    }

    /// The same, at a multiple of `bytes`, which is a power of two.
    #[must_use]
    pub fn align(self, bytes: u64) -> Self {
        Self { align: Some(bytes), ..self }
    }
}
