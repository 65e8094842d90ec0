//! The operators and predicates of instructions. They are the public's own copies, so that the internal ones
//! are free to change.

use std::sync::atomic::Ordering;

use llvet_ir as ir;

/// Defines an enum whose variants are spelled by LLVM's keywords and stand for internal values.
macro_rules! operators {
    ($(#[$meta:meta])* $name:ident: $internal:ident { $($(#[$note:meta])* $variant:ident $keyword:literal,)* }) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[non_exhaustive]
        pub enum $name {
            $(#[doc = concat!("`", $keyword, "`")] #[doc = ""] $(#[$note])* $variant,)*
        }

        impl $name {
            pub(crate) fn internal(self) -> ir::$internal {
                let keyword = match self {
                    $(Self::$variant => $keyword,)*
                };
                ir::$internal::from_keyword(keyword).expect("the keyword is LLVM's")
            }

            #[allow(dead_code, reason = "a walk gives only some of these enums")]
            pub(crate) fn of(internal: ir::$internal) -> Option<Self> {
                [$(Self::$variant),*].into_iter().find(|public| public.internal() == internal)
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
        AddrSpaceCast "addrspacecast", PtrToAddr "ptrtoaddr",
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
        Uge "uge", Ult "ult", Ule "ule", Une "une", False "false", True "true",
    }
}

operators! {
    /// The operation of an `atomicrmw`.
    RmwOp: RmwOp {
        Xchg "xchg", Add "add", Sub "sub", And "and", Nand "nand", Or "or", Xor "xor", Max "max", Min "min",
        UMax "umax", UMin "umin", FAdd "fadd", FSub "fsub", FMax "fmax", FMin "fmin", FMaximum "fmaximum",
        FMinimum "fminimum", UIncWrap "uinc_wrap", UDecWrap "udec_wrap", USubCond "usub_cond", USubSat "usub_sat",
    }
}

/// How a load or store is made. The default is an ordinary access, aligned as its type is.
#[derive(Clone, Copy, Debug, Default)]
pub struct Access {
    pub(crate) align: Option<u64>,
    pub(crate) volatile: bool,
    pub(crate) ordering: Option<Ordering>,
    unordered: bool,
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
        Self { ordering: Some(ordering), unordered: false, ..self }
    }

    /// The same, atomic but `unordered`, as an ordinary field is in Java.
    #[must_use]
    pub fn unordered(self) -> Self {
        Self { unordered: true, ..self.atomic(Ordering::Relaxed) }
    }

    pub(crate) fn internal_atomic(self) -> Option<ir::Atomic> {
        let ordered = atomic(self.ordering?);
        Some(if self.unordered { ir::Atomic { ordering: ir::AtomicOrdering::Unordered, ..ordered } } else { ordered })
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
    ir::Atomic::new(ordering, ir::Symbol::EMPTY)
}
