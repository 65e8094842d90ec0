//! The checks of clang's `-fsanitize=undefined` and its kin, for a failure that comes with no operands.

/// A check, in the order in which `llvm.ubsantrap` numbers them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the variants carry the names of clang's handlers")]
pub enum SanitizerCheck {
    AddOverflow,
    BuiltinUnreachable,
    CfiCheckFail,
    DivremOverflow,
    DynamicTypeCacheMiss,
    FloatCastOverflow,
    FunctionTypeMismatch,
    ImplicitConversion,
    InvalidBuiltin,
    InvalidObjcCast,
    LoadInvalidValue,
    MissingReturn,
    MulOverflow,
    NegateOverflow,
    NullabilityArg,
    NullabilityReturn,
    NonnullArg,
    NonnullReturn,
    OutOfBounds,
    PointerOverflow,
    ShiftOutOfBounds,
    SubOverflow,
    TypeMismatch,
    AlignmentAssumption,
    VlaBoundNotPositive,
}

impl SanitizerCheck {
    /// The check that an operand of `llvm.ubsantrap` stands for.
    pub(crate) fn numbered(number: u64) -> Option<Self> {
        use SanitizerCheck::*;
        #[rustfmt::skip]
        const ALL: [SanitizerCheck; 25] = [
            AddOverflow, BuiltinUnreachable, CfiCheckFail, DivremOverflow, DynamicTypeCacheMiss, FloatCastOverflow,
            FunctionTypeMismatch, ImplicitConversion, InvalidBuiltin, InvalidObjcCast, LoadInvalidValue, MissingReturn,
            MulOverflow, NegateOverflow, NullabilityArg, NullabilityReturn, NonnullArg, NonnullReturn, OutOfBounds,
            PointerOverflow, ShiftOutOfBounds, SubOverflow, TypeMismatch, AlignmentAssumption, VlaBoundNotPositive,
        ];
        ALL.get(usize::try_from(number).ok()?).copied()
    }
}

/// How two types of C relate. The greatest among the answers for their parts is that for the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Compatibility {
    /// One may be used for the other.
    Compatible,
    /// The module does not say enough of them.
    Unknown,
    /// Using one for the other is UB.
    Incompatible,
}
