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
