//! The operators, predicates and flags of instructions. They are the public's own copies, so that the internal ones
//! are free to change.

use std::sync::atomic::Ordering;

use llvet_ir as ir;

/// Defines an enum whose variants are spelled by LLVM's keywords and stand for internal values.
macro_rules! operators {
    ($(#[$meta:meta])* $name:ident: $internal:ident { $($variant:ident $keyword:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $keyword, "`")] $variant,)*
        }

        impl $name {
            pub(crate) fn internal(self) -> ir::$internal {
                let keyword = match self {
                    $(Self::$variant => $keyword,)*
                };
                ir::$internal::from_keyword(keyword).expect("the keyword is LLVM's")
            }
        }
    };
}

operators! {
    /// An operation on two integers or two floats, or on vectors of them.
    BinaryOp: BinaryOp {
        Add "add", Sub "sub", Mul "mul", UDiv "udiv", SDiv "sdiv", URem "urem", SRem "srem", Shl "shl", LShr "lshr",
        AShr "ashr", And "and", Or "or", Xor "xor", FAdd "fadd", FSub "fsub", FMul "fmul", FDiv "fdiv", FRem "frem",
    }
}

operators! {
    /// A conversion.
    CastOp: CastOp {
        Trunc "trunc", ZExt "zext", SExt "sext", FpTrunc "fptrunc", FpExt "fpext", FpToUi "fptoui", FpToSi "fptosi",
        UiToFp "uitofp", SiToFp "sitofp", PtrToInt "ptrtoint", IntToPtr "inttoptr", BitCast "bitcast",
        AddrSpaceCast "addrspacecast",
    }
}

operators! {
    /// A comparison of integers or pointers: `U` is unsigned and `S` signed.
    IntPredicate: IntPredicate {
        Eq "eq", Ne "ne", Ugt "ugt", Uge "uge", Ult "ult", Ule "ule", Sgt "sgt", Sge "sge", Slt "slt", Sle "sle",
    }
}

operators! {
    /// A comparison of floats: with a NaN, `O` (ordered) is false and `U` (unordered) true.
    FloatPredicate: FloatPredicate {
        Oeq "oeq", Ogt "ogt", Oge "oge", Olt "olt", Ole "ole", One "one", Ord "ord", Uno "uno", Ueq "ueq", Ugt "ugt",
        Uge "uge", Ult "ult", Ule "ule", Une "une",
    }
}

operators! {
    /// The operation of an `atomicrmw`.
    RmwOp: RmwOp {
        Xchg "xchg", Add "add", Sub "sub", And "and", Nand "nand", Or "or", Xor "xor", Max "max", Min "min",
        UMax "umax", UMin "umin", FAdd "fadd", FSub "fsub", FMax "fmax", FMin "fmin",
    }
}

operators! {
    /// A promise about an instruction's operands. Breaking it makes the result poison.
    Flag: Flags {
        Nsw "nsw", Nuw "nuw", Exact "exact", Disjoint "disjoint", Nneg "nneg", Inbounds "inbounds", Fast "fast",
    }
}

/// How a load or store is made. The default is an ordinary access, aligned as its type is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Access {
    pub(crate) align: Option<u64>,
    pub(crate) volatile: bool,
    pub(crate) ordering: Option<Ordering>,
}

impl Access {
    /// The same, claiming only that the address is a multiple of `bytes`, which is a power of two.
    #[must_use]
    pub fn align(self, bytes: u64) -> Self {
        Self { align: Some(bytes), ..self }
    }

    /// The same, `volatile`.
    #[must_use]
    pub fn volatile(self) -> Self {
        Self { volatile: true, ..self }
    }

    /// The same, atomic. Unless [`align`](Self::align) says otherwise, the address is a multiple of the size.
    #[must_use]
    pub fn atomic(self, ordering: Ordering) -> Self {
        Self { ordering: Some(ordering), ..self }
    }
}

pub(crate) fn atomic(ordering: Ordering) -> ir::Atomic {
    let ordering = match ordering {
        Ordering::Relaxed => ir::AtomicOrdering::Monotonic,
        Ordering::Acquire => ir::AtomicOrdering::Acquire,
        Ordering::Release => ir::AtomicOrdering::Release,
        Ordering::AcqRel => ir::AtomicOrdering::AcqRel,
        _ => ir::AtomicOrdering::SeqCst,
    };
    ir::Atomic { ordering, scope: ir::Symbol::EMPTY }
}
