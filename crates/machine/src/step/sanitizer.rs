//! A sanitizer's check that fails without saying of what values: by a trap, or by a handler of the minimal runtime.
//!
//! Clang uses one handler both for UB and for what is only suspicious, such as unsigned overflow. The text of the check
//! tells which it is.

use llvet_semantics::{Context, Rule, Stop, Value};

use crate::boundary::SanitizerCheck;
use crate::program::CallSite;
use crate::state::{Engine, Machine};

/// What the failure of a check shows. Each text completes "a sanitizer's check found ...".
enum Verdict {
    Undefined(Rule, &'static str),
    Defined(&'static str),
    Unknown(&'static str),
}

impl<'m, E: Engine> Machine<'m, E> {
    /// Reports the UB that a trap stands for, if it is known to stand for any.
    pub(super) fn judge_sanitizer_trap(&mut self, site: CallSite<'m>, args: &[Value]) -> Result<(), Stop> {
        let check = args.first().and_then(|number| SanitizerCheck::numbered(number.scalar().bits.low_u64()));
        let check = check.filter(|_| self.program.is_instrumentation(site.function, site.inst));
        match check.map(|check| self.verdict_on(check)) {
            Some(Verdict::Undefined(rule, what)) => {
                self.undefined(rule, format_args!("a sanitizer's check found {what}"))
            }
            _ => Ok(()),
        }
    }

    /// The running call is of a handler of the minimal runtime.
    pub(crate) fn judge_minimal_handler(&mut self, check: SanitizerCheck) -> Result<(), Stop> {
        match self.verdict_on(check) {
            Verdict::Undefined(rule, what) => self.undefined(rule, format_args!("a sanitizer's check found {what}")),
            Verdict::Defined(what) => {
                self.give_hint(format!("a sanitizer's check found {what}, which is not undefined behaviour"));
                Ok(())
            }
            Verdict::Unknown(what) => Err(self.unsupported(format_args!(
                "a sanitizer's check found {what}; build without -fsanitize-minimal-runtime to learn if that is UB"
            ))),
        }
    }

    fn verdict_on(&self, check: SanitizerCheck) -> Verdict {
        use SanitizerCheck as C;
        use Verdict::{Defined, Undefined, Unknown};
        let (program, failure) = (&self.program, self.instruction());
        match check {
            C::AddOverflow | C::SubOverflow | C::MulOverflow | C::NegateOverflow => {
                match failure.and_then(|(function, inst)| program.checks_signed_overflow(function, inst)) {
                    Some(true) => Undefined(Rule::SignedOverflow, "a signed overflow"),
                    Some(false) => Defined("an unsigned overflow"),
                    None => Unknown("an overflow that may be signed or unsigned"),
                }
            }
            C::DivremOverflow
                if failure.is_some_and(|(function, inst)| program.checks_float_division(function, inst)) =>
            {
                Defined("a division of a float by zero")
            }
            C::DivremOverflow => Undefined(Rule::DivisionByZero, "a division by zero, or of the least integer by -1"),
            C::ShiftOutOfBounds
                if failure.is_some_and(|(function, inst)| program.may_check_unsigned_shift(function, inst)) =>
            {
                Unknown("a shift that may be of a signed or an unsigned value")
            }
            C::ShiftOutOfBounds => {
                Undefined(Rule::ShiftOverflow, "a shift that goes too far, or is of a negative value")
            }
            C::BuiltinUnreachable => Undefined(Rule::Unreachable, "that `__builtin_unreachable` was reached"),
            C::CfiCheckFail => Unknown("a call or a cast that breaks control-flow integrity"),
            C::DynamicTypeCacheMiss => Unknown("an object whose class it does not know"),
            C::FloatCastOverflow => {
                Undefined(Rule::FloatToInt, "a float that does not fit the type it is converted to")
            }
            C::FunctionTypeMismatch if program.is_cxx(self.point().routine) == Some(true) => {
                Undefined(Rule::FunctionType, "a call through a pointer of another type")
            }
            C::FunctionTypeMismatch => Unknown("a call through a pointer of another type, which C may allow"),
            C::ImplicitConversion => Defined("an implicit conversion that changes a value"),
            C::InvalidBuiltin => Undefined(Rule::IntrinsicOperand, "an argument that a builtin does not take"),
            C::InvalidObjcCast => Unknown("an invalid cast of Objective-C"),
            C::LoadInvalidValue => Undefined(Rule::InvalidValue, "a `bool` or an enumeration with an invalid value"),
            C::MissingReturn => Undefined(Rule::MissingReturn, "that a function with a result reached its end"),
            C::NullabilityArg | C::NullabilityReturn => Defined("a null pointer that is `_Nonnull`"),
            C::NonnullArg => Undefined(Rule::NonNull, "a null argument that is declared `nonnull`"),
            C::NonnullReturn => Undefined(Rule::NonNull, "a null result that is declared `returns_nonnull`"),
            C::OutOfBounds => Undefined(Rule::ArrayIndex, "an index outside its array"),
            C::PointerOverflow => Undefined(Rule::PointerOverflow, "pointer arithmetic that wraps, or involves null"),
            C::TypeMismatch => {
                Undefined(Rule::Dereferenceable, "a pointer that is null, misaligned or to too few bytes")
            }
            C::AlignmentAssumption => Undefined(Rule::Assume, "a pointer with less alignment than is assumed"),
            C::VlaBoundNotPositive => Undefined(Rule::VlaBound, "a variable-length array whose length is not positive"),
        }
    }
}
