//! `<math.h>` for `float`, `double` and `long double`, and the floating-point environment.

pub(crate) mod complex;
pub(crate) mod environment;
pub(crate) mod exact;
pub(crate) mod transcendental;

use llvet_machine::Kind;
use llvet_semantics::decoded::Processor;
use llvet_semantics::float::{Exact, Exceptions, FloatClass, Format, Unit};
use llvet_semantics::{Bits, Stop};

use super::number::format_of;
use crate::call::{Call, Errno, FloatBits, LibraryResult, Table};

/// A table in which each name also comes with the suffixes `f` and `l`. In a signature, `Real` stands for the float of
/// each. A body takes a [`Math`].
macro_rules! in_every_precision {
    ($($declare:ident($name:literal, $signature:expr, $body:expr),)*) => {
        &[$(
            {
                use crate::call::Type::Double as Real;
                $declare($name, $signature, |c| Math::run(c, 64, $body))
            },
            {
                use crate::call::Type::Float as Real;
                $declare(concat!($name, "f"), $signature, |c| Math::run(c, 32, $body))
            },
            {
                use crate::call::Type::LongDouble as Real;
                $declare(concat!($name, "l"), $signature, |c| Math::run_long(c, $body))
            },
        )*]
    };
}
use in_every_precision;

pub(crate) const TABLES: &[Table] = &[
    // One line a module.
    complex::OF_TWO,
    complex::TO_COMPLEX,
    complex::TO_REAL,
    environment::FUNCTIONS,
    exact::FUNCTIONS,
    transcendental::FUNCTIONS,
    transcendental::OTHERS,
];

/// What a result of zero means, where the first operand is not zero.
#[derive(Clone, Copy, PartialEq)]
enum Zero {
    IsExact,
    Underflows,
}

/// A call of a function on floats of one format, which are held as their bits.
struct Math<'a, 'c> {
    c: &'a mut Call<'c>,
    format: Format,
}

impl Math<'_, '_> {
    #[inline]
    fn run(c: &mut Call<'_>, width: u32, body: fn(&mut Math<'_, '_>) -> LibraryResult) -> LibraryResult {
        body(&mut Math { c, format: format_of(width) })
    }

    fn run_long(c: &mut Call<'_>, body: fn(&mut Math<'_, '_>) -> LibraryResult) -> LibraryResult {
        let width = c.long_double_width()?;
        Math::run(c, width, body)
    }

    #[inline]
    fn operand(&mut self, index: usize) -> Result<u128, Stop> {
        Ok(self.c.argument(index, Kind::Float(self.format.width()))?.bits.low_u128())
    }

    #[inline]
    fn bits(&self, value: u128) -> Bits {
        Bits::new(self.format.width(), value)
    }

    #[inline]
    fn give(&mut self, value: u128) -> LibraryResult {
        self.c.give(FloatBits(self.bits(value)))
    }

    fn is_finite(&self, value: u128) -> bool {
        matches!(self.format.class(value), FloatClass::Zero | FloatClass::Subnormal | FloatClass::Normal)
    }

    /// The part of the floating-point environment that the function uses, if the machine keeps one.
    #[inline]
    fn unit(&mut self) -> Option<&mut Unit> {
        self.c.guest.float_environment().map(|environment| environment.unit(self.format))
    }

    fn raise(&mut self, exceptions: Exceptions) {
        self.unit().into_iter().for_each(|unit| unit.raised |= exceptions);
    }

    fn other_mode(&mut self) -> Stop {
        self.c.unsupported(format_args!("in a floating-point mode other than the default"))
    }

    /// The result of an operation that is rounded once.
    fn round(&mut self, operation: Exact) -> u128 {
        let format = self.format;
        self.unit().map_or_else(|| operation.by_default(format, format), |unit| unit.compute(operation, format, format))
    }

    /// Returns `result`, which is invalid if it is a NaN that no quiet operand explains. It sets no `errno`.
    #[inline]
    fn give_quietly(&mut self, result: u128, operands: &[u128]) -> LibraryResult {
        let format = self.format;
        if let Some(unit) = self.unit() {
            unit.note_operands(format, operands, format.is_nan(result));
            if unit.flushes_operands && operands.iter().any(|&operand| format.class(operand) == FloatClass::Subnormal) {
                return Err(self.other_mode().into());
            }
        }
        self.give(self.with_native_nan(result, operands))
    }

    /// Only on x86 is a NaN that no operand explains negative.
    #[inline]
    fn with_native_nan(&self, result: u128, operands: &[u128]) -> u128 {
        let is_x86 = matches!(self.c.target().processor, Processor::X86 | Processor::X86_64);
        if !is_x86 && self.is_domain_error(result, operands) { result & !self.format.sign() } else { result }
    }

    #[inline]
    fn is_domain_error(&self, result: u128, operands: &[u128]) -> bool {
        self.format.is_nan(result) && !operands.iter().any(|&operand| self.format.is_nan(operand))
    }

    /// Sets `errno` for a NaN, an infinity or a zero that no operand explains, and gives the error of range.
    #[inline]
    fn report_error(&mut self, result: u128, operands: &[u128], zero: Zero) -> Result<Exceptions, Stop> {
        let is_at_zero = || self.format.class(operands[0]) == FloatClass::Zero;
        let are_finite = || operands.iter().all(|&operand| self.is_finite(operand));
        let (errno, range) = match self.format.class(result) {
            FloatClass::QuietNan if self.is_domain_error(result, operands) => (Errno::DOM, Exceptions::NONE),
            FloatClass::Infinite if are_finite() && is_at_zero() => (Errno::RANGE, Exceptions::DIVIDE_BY_ZERO),
            FloatClass::Infinite if are_finite() => (Errno::RANGE, Exceptions::OVERFLOW),
            FloatClass::Zero if zero == Zero::Underflows && are_finite() && !is_at_zero() => {
                (Errno::RANGE, Exceptions::UNDERFLOW)
            }
            _ => return Ok(Exceptions::NONE),
        };
        self.c.set_errno(errno).map(|()| range)
    }

    /// Returns a result that is exact, or that [`round`](Self::round) gave.
    #[inline]
    fn give_exact(&mut self, result: u128, operands: &[u128], zero: Zero) -> LibraryResult {
        self.report_error(result, operands, zero)?;
        self.give_quietly(result, operands)
    }

    /// Sets `errno` and the flags for a result of the default environment, and gives it as the target would.
    #[inline]
    fn approximation(&mut self, result: u128, operands: &[u128], zero: Zero) -> Result<u128, Stop> {
        let (format, range) = (self.format, self.report_error(result, operands, zero)?);
        if self.unit().is_some_and(|unit| !unit.note_approximation(format, operands, result, range)) {
            return Err(self.other_mode());
        }
        Ok(self.with_native_nan(result, operands))
    }

    #[inline]
    fn give_approximation(&mut self, result: u128, operands: &[u128], zero: Zero) -> LibraryResult {
        let result = self.approximation(result, operands, zero)?;
        self.give(result)
    }

    /// Returns an infinity that is exact.
    fn give_pole(&mut self, result: u128) -> LibraryResult {
        self.c.set_errno(Errno::RANGE)?;
        self.raise(Exceptions::DIVIDE_BY_ZERO);
        self.give(result)
    }
}
