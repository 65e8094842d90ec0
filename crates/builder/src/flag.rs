//! The flags of instructions: which instruction takes which, and where the IR keeps each.

use llvet_ir::{self as ir, Flags, InstData, InstKind, TailKind};

/// A keyword on an instruction. Most are promises about its operands, and breaking one makes the result poison.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each is LangRef's keyword")]
#[rustfmt::skip]
pub enum Flag {
    Nsw, Nuw, Exact, Disjoint, Nneg, Inbounds,
    /// All the fast-math flags, from `Reassoc` to `Afn`.
    Fast,
    Nusw, SameSign, Reassoc, Nnan, Ninf, Nsz, Arcp, Contract, Afn,
    /// On any access to memory.
    Volatile,
    /// On `cmpxchg`.
    Weak,
    /// On `call`.
    Tail,
    /// On `call`.
    NoTail,
    /// On `call`. [`Builder::tail_call`](crate::Builder::tail_call) also checks the callee and adds the `ret`.
    MustTail,
}

impl Flag {
    pub(crate) fn keyword(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn bits(self) -> Option<Flags> {
        Flags::from_keyword(&self.keyword())
    }

    fn tail_kind(self) -> Option<TailKind> {
        TailKind::from_keyword(&self.keyword())
    }

    pub(crate) fn suits(self, module: &ir::Module, data: &InstData) -> bool {
        match (self, &data.kind) {
            (Self::Volatile, InstKind::Load { .. } | InstKind::Store { .. } | InstKind::AtomicRmw { .. })
            | (Self::Volatile | Self::Weak, InstKind::CmpXchg { .. })
            | (Self::Tail | Self::NoTail | Self::MustTail, InstKind::Call { .. }) => true,
            _ => self.bits().is_some_and(|bits| allowed_bits(module, data).contains(bits)),
        }
    }

    pub(crate) fn is_on(self, data: &InstData) -> bool {
        match (self, &data.kind) {
            (
                Self::Volatile,
                InstKind::Load { volatile: marker, .. }
                | InstKind::Store { volatile: marker, .. }
                | InstKind::AtomicRmw { volatile: marker, .. }
                | InstKind::CmpXchg { volatile: marker, .. },
            )
            | (Self::Weak, InstKind::CmpXchg { weak: marker, .. }) => *marker,
            (Self::Tail | Self::NoTail | Self::MustTail, InstKind::Call { call }) => call.tail == self.tail_kind(),
            _ => self.bits().is_some_and(|bits| data.flags.contains(bits)),
        }
    }

    pub(crate) fn set(self, data: &mut InstData, is_on: bool) {
        match (self, &mut data.kind) {
            (
                Self::Volatile,
                InstKind::Load { volatile: marker, .. }
                | InstKind::Store { volatile: marker, .. }
                | InstKind::AtomicRmw { volatile: marker, .. }
                | InstKind::CmpXchg { volatile: marker, .. },
            )
            | (Self::Weak, InstKind::CmpXchg { weak: marker, .. }) => *marker = is_on,
            (Self::Tail | Self::NoTail | Self::MustTail, InstKind::Call { call }) => {
                call.tail = if is_on { self.tail_kind() } else { call.tail.filter(|&it| Some(it) != self.tail_kind()) };
            }
            _ if is_on => data.flags |= self.bits().unwrap_or_default(),
            // `inbounds` implies `nusw`, so it cannot stay when that goes.
            (Self::Nusw, _) => data.flags = data.flags.without(Flags::NUSW | Flags::INBOUNDS),
            _ => data.flags = data.flags.without(self.bits().unwrap_or_default()),
        }
    }
}

fn allowed_bits(module: &ir::Module, data: &InstData) -> Flags {
    match data.kind {
        InstKind::Binary { op, .. } => op.allowed_flags(),
        // Fast-math flags on conversions from integers are newer than LLVM 22.
        InstKind::Cast { op: op @ (ir::CastOp::UiToFp | ir::CastOp::SiToFp), .. } => {
            op.allowed_flags().without(Flags::FAST)
        }
        InstKind::Cast { op, .. } => op.allowed_flags(),
        InstKind::Gep { .. } => Flags::GEP,
        InstKind::ICmp { .. } => Flags::SAMESIGN,
        InstKind::FNeg { .. } | InstKind::FCmp { .. } => Flags::FAST,
        InstKind::Select { .. } | InstKind::Phi { .. } | InstKind::Call { .. } if module.takes_fast_math(data.ty) => {
            Flags::FAST
        }
        _ => Flags::NONE,
    }
}
