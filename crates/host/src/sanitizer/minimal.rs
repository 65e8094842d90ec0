//! The handlers of `-fsanitize-minimal-runtime`, which take no arguments.

use llvet_machine::SanitizerCheck;

use super::Afterwards;
use crate::call::{Call, LibraryResult, Table, portable, sig};

macro_rules! minimal_handlers {
    ($($name:literal $check:ident,)*) => {
        &[$(
            portable(
                concat!("__ubsan_handle_", $name, "_minimal __ubsan_handle_", $name, "_minimal_preserve"),
                sig!(fn()),
                |c| handle(c, SanitizerCheck::$check, Afterwards::Return),
            ),
            portable(concat!("__ubsan_handle_", $name, "_minimal_abort"), sig!(fn()), |c| {
                handle(c, SanitizerCheck::$check, Afterwards::Abort)
            }),
        )*]
    };
}

pub(super) const FUNCTIONS: Table = minimal_handlers! {
    "add_overflow" AddOverflow,
    "alignment_assumption" AlignmentAssumption,
    "builtin_unreachable" BuiltinUnreachable,
    "cfi_check_fail" CfiCheckFail,
    "divrem_overflow" DivremOverflow,
    "float_cast_overflow" FloatCastOverflow,
    "function_type_mismatch" FunctionTypeMismatch,
    "implicit_conversion" ImplicitConversion,
    "invalid_builtin" InvalidBuiltin,
    "invalid_objc_cast" InvalidObjcCast,
    "load_invalid_value" LoadInvalidValue,
    "local_out_of_bounds" OutOfBounds,
    "missing_return" MissingReturn,
    "mul_overflow" MulOverflow,
    "negate_overflow" NegateOverflow,
    "nonnull_arg" NonnullArg,
    "nonnull_return" NonnullReturn,
    "nullability_arg" NullabilityArg,
    "nullability_return" NullabilityReturn,
    "out_of_bounds" OutOfBounds,
    "pointer_overflow" PointerOverflow,
    "shift_out_of_bounds" ShiftOutOfBounds,
    "sub_overflow" SubOverflow,
    "type_mismatch" TypeMismatch,
    "vla_bound_not_positive" VlaBoundNotPositive,
};

fn handle(c: &mut Call<'_>, check: SanitizerCheck, afterwards: Afterwards) -> LibraryResult {
    c.guest.sanitizer_check_failed(check)?;
    afterwards.proceed(c, format_args!("a sanitizer's check failed"))
}
